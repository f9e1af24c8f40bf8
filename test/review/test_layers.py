import numpy as np
import pytest

from rpca_map_cleaner.cleaning.edits.entries import NO_EDITS, Edits
from rpca_map_cleaner.cleaning.pipeline import Cleaned
from rpca_map_cleaner.grid import FREE, OCCUPIED, Grid
from rpca_map_cleaner.review.layers import REACH_COLOURS, cell_codes, palettes

REACHED, CUT_OFF, _ = REACH_COLOURS
KEEPOUT = Edits.of({"edits": [{"keepout": [[3.8, 0], [4.2, 0], [4.2, 3], [3.8, 3]]}]})


@pytest.mark.parametrize(
    ("radius", "edits", "small_room"),
    [(0.2, NO_EDITS, REACHED), (0.5, NO_EDITS, CUT_OFF), (0.2, KEEPOUT, CUT_OFF)],
    ids=["the door is wide enough", "too narrow", "kept out of"],
)
def test_the_view_of_where_the_robot_gets_to(radius, edits, small_room):
    cells = np.full((30, 62), OCCUPIED)
    cells[1:-1, 1:40] = cells[1:-1, 41:-1] = cells[12:19, 40] = FREE
    grid = Grid(cells, 0.1)
    codes = cell_codes(Cleaned(grid, grid, [], edits), radius)
    wall, beside_it, beyond_the_door = (palettes()["reach"][c] for c in codes[15, [0, 1, 50]])
    assert (wall, beside_it, beyond_the_door) == ((0, 0, 0), REACHED, small_room)
