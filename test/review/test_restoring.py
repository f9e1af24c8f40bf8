import numpy as np
import pytest

from rpca_map_cleaner.cleaning.pipeline import Cleaned
from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN, Grid
from rpca_map_cleaner.review.restoring import restoring_edits

CELL, CENTRE = (4, 6), (6.5, 4.5)


def changed(before, after):
    """Return a floor in cells of a metre, of which `CELL` went from `before` to `after`."""
    cells = np.full((2, 12, 12), FREE)
    cells[:, CELL[0], CELL[1]] = after, before
    return Cleaned(Grid(cells[0], 1), Grid(cells[1], 1), [])


@pytest.mark.parametrize(
    ("before", "after", "kinds"),
    [
        (OCCUPIED, FREE, ["keep"]),
        (FREE, OCCUPIED, ["keep"]),
        (FREE, UNKNOWN, ["inside", "keep"]),
    ],
)
def test_a_change_is_kept_with_a_cell_to_spare_and_floor_is_first_tried_as_a_room(
    before, after, kinds
):
    cell, edits = restoring_edits(changed(before, after), CENTRE, 0)
    assert (cell, [edit.kind for edit in edits]) == (CELL, kinds)
    assert set(edits[-1].points) == {(5.5, 3.5), (7.5, 3.5), (7.5, 5.5), (5.5, 5.5)}


@pytest.mark.parametrize("value", [FREE, OCCUPIED, UNKNOWN])
def test_what_did_not_change_is_not_restored(value):
    with pytest.raises(InputError, match="changed nothing there"):
        restoring_edits(changed(value, value), CENTRE, 0)


def test_a_click_finds_the_cell_under_it_or_one_within_its_reach():
    cleaned = changed(OCCUPIED, FREE)
    assert restoring_edits(cleaned, (6.9, 4.9), 0.01)[0] == CELL
    assert restoring_edits(cleaned, (3.5, 4.5), 3.1)[0] == CELL
    with pytest.raises(InputError, match="changed nothing there"):
        restoring_edits(cleaned, (3.5, 4.5), 2.9)
