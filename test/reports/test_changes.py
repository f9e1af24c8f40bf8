import numpy as np
import pytest
from scenes import Scene

from rpca_map_cleaner import Grid, clean
from rpca_map_cleaner.cleaning.pipeline import Cleaned
from rpca_map_cleaner.reports.changes import (
    CHANGES,
    PALE_BLUE,
    count_changes,
    draw_report,
    open_share,
)


def test_each_kind_of_change_is_counted():
    before = Grid([[100, 100, 0, -1, -1, -1, 0, 0]], 0.05)
    after = before.with_cells([[0, -1, 100, 100, 100, 0, -1, 0]])
    assert count_changes(Cleaned(after, before, [])) == {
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
    picture = draw_report(Cleaned(after, before, []))[:-30]  # without the legend
    rows, columns = np.nonzero((picture == CHANGES["floor_to_unknown"].colour).all(axis=2))
    assert rows.min() > picture.shape[0] / 2
    assert columns.min() > picture.shape[1] * 0.9


def test_the_result_is_also_shown_plain():
    before = Grid(np.zeros((50, 50), np.int8), 0.05)
    after = before.with_cells(np.pad(np.zeros((30, 30), np.int8), 10, constant_values=100))
    picture = draw_report(Cleaned(after, before, []))[:-30]
    plain = picture[len(picture) // 2 + 40 : -10, 10 : picture.shape[1] // 3 - 10]
    assert set(np.unique(plain)) == {0, 254}


@pytest.mark.parametrize("grids", [np.s_[:], np.s_[::-1]], ids=["added", "removed"])
def test_a_change_far_from_all_else_is_in_the_picture(grids):
    cells = np.full((2, 60, 60), -1)
    cells[:, :5, :5], cells[0, 50, 50] = 0, 100
    picture = draw_report(Cleaned(*(Grid(each, 0.05) for each in cells[grids]), []))[:-30]
    changes = picture[len(picture) // 2 + 40 :, picture.shape[1] * 2 // 3 :]
    assert changes.min(axis=2).min() < 50


def test_the_sparse_panel_shows_a_speck_and_a_gap_in_a_wall():
    scene = Scene(side=8).room(-3, -2, 3, 2)
    scene.dots([(0, 0)])
    scene.opening(3, 0.1)
    picture = draw_report(clean(scene.grid))
    sparse = picture[: len(picture) // 2 - 30, picture.shape[1] * 2 // 3 :]
    for colour in CHANGES["obstacles_removed"].colour, PALE_BLUE:
        assert (sparse == colour).all(axis=2).any()


def test_the_edge_of_the_canvas_is_open_outline():
    cells = np.zeros((20, 20), np.int8)
    assert open_share(Grid(cells, 0.05)) == 1
    assert open_share(Grid(np.pad(cells, 1, constant_values=100), 0.05)) == 0


def test_a_map_with_nothing_known_can_be_drawn():
    assert draw_report(clean(Grid([[-1]], 0.05))).shape[2] == 3
