from dataclasses import replace

import numpy as np
import pytest

from rpca_map_cleaner.evidence.visits.upkeep import Upkeep
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN, Grid
from rpca_map_cleaner.reports import updates
from rpca_map_cleaner.reports.panels import LINE
from rpca_map_cleaner.reports.updates import (
    KINDS,
    LABELLED,
    NEW_FLOOR,
    draw_update,
    list_changes,
    new_floor_area,
)

FLOOR = Grid(np.full((100, 100), FREE), 0.1)
BLANK = FLOOR.with_cells(np.full((100, 100), UNKNOWN))


def painted(grid, where, value=OCCUPIED):
    cells = grid.cells.copy()
    cells[where] = value
    return grid.with_cells(cells)


def test_near_cells_are_one_change_and_the_longest_comes_first():
    updated = painted(painted(FLOOR, np.s_[10, 10:15]), np.s_[50, 10:31:2])
    appeared = list_changes(Upkeep.of(FLOOR), updated, updated)["appeared"]
    assert [thing["length"] for thing in appeared] == [2.1, 0.5]


@pytest.mark.parametrize(
    ("kind", "kept", "other"),
    [("contested", OCCUPIED, FREE), ("unfit", OCCUPIED, FREE), ("kept_open", FREE, OCCUPIED)],
)
def test_what_was_held_back_is_listed_until_an_edit_settles_it(kind, kept, other):
    base = painted(FLOOR, np.s_[:], kept)
    upkeep = replace(Upkeep.of(base), **{kind: np.array([2.05 + 1.05j])})
    assert list_changes(upkeep, base, base)[kind] == [{"x": 2.05, "y": 1.05, "length": 0.1}]
    assert not list_changes(upkeep, base, painted(base, (10, 20), other))[kind]


def test_new_floor_is_what_was_unknown():
    base, updated = (painted(BLANK, np.s_[:rows], FREE) for rows in (10, 30))
    assert new_floor_area(Upkeep.of(base), updated) == pytest.approx(20)


@pytest.mark.parametrize("panel", range(3), ids=["base", "result", "changes"])
def test_the_picture_takes_in_all_that_any_panel_knows(panel):
    grids = [painted(BLANK, np.s_[:10, :10], FREE)] * 3
    grids[panel] = painted(grids[panel], (90, 90))
    base, result, updated = grids
    maps = draw_update(Upkeep.of(base), updated, result)[LINE:-LINE]
    assert not np.array_split(maps, 3, axis=1)[panel].min()


def test_the_legend_has_every_colour():
    strip = draw_update(Upkeep.of(FLOOR), FLOOR, FLOOR)[-LINE:]
    for colour in NEW_FLOOR, *(kind.colour for kind in KINDS.values()):
        assert (strip == colour).all(axis=2).any()


def test_a_crowd_of_changes_is_not_buried_in_labels(monkeypatch):
    labels, updated = [], painted(FLOOR, np.s_[::10, ::10])
    monkeypatch.setattr(updates, "label", lambda *arguments: labels.append(arguments))
    draw_update(Upkeep.of(FLOOR), updated, updated)
    assert len(labels) == LABELLED
