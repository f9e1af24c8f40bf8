import numpy as np
import pytest

from rpca_map_cleaner import Grid, clean
from rpca_map_cleaner.formats.report import CHANGES, BeforeAfter, count_changes, draw_report


def test_each_kind_of_change_is_counted():
    before = Grid([[100, 100, 0, -1, -1, -1, 0, 0]], 0.05)
    after = before.with_cells([[0, -1, 100, 100, 100, 0, -1, 0]])
    assert count_changes(BeforeAfter(before, after)) == {
        "obstacles_removed": 2,
        "obstacles_added": 3,
        "unknown_to_floor": 1,
        "floor_to_unknown": 1,
    }


@pytest.mark.parametrize("width", [50, 5001])
def test_one_changed_cell_shows_in_the_result_panel_at_any_scale(width):
    before = Grid(np.zeros((50, width), np.int8), 0.05)
    after = before.with_cells(before.cells.copy())
    after.cells[43, width - 4] = -1
    picture = draw_report(BeforeAfter(before, after))[:-30]  # without the legend
    rows, columns = np.nonzero((picture == CHANGES["floor_to_unknown"].colour).all(axis=2))
    assert rows.min() > picture.shape[0] / 2
    assert columns.min() > picture.shape[1] * 0.9


def test_a_map_with_nothing_known_can_be_drawn():
    assert draw_report(clean(Grid([[-1]], 0.05))).shape[2] == 3
