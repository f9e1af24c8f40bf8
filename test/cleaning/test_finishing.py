"""`finish`: the building alone, with a closed outline."""

from itertools import pairwise

import numpy as np
import pytest
from scenes import Scene, scattered

from rpca_map_cleaner import Grid, Settings, clean
from rpca_map_cleaner.cleaning.masks import grow
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN
from rpca_map_cleaner.reports.changes import open_share

FINISH = Settings(finish=True)


def finished(scene):
    grid = clean(scene.grid, FINISH).grid
    assert open_share(grid) == 0
    return grid.cells


def is_within_a_cell(cells, wanted):
    walls, expected = cells == OCCUPIED, wanted == OCCUPIED
    return grow(expected)[walls].all() and grow(walls)[expected].all()


def test_a_closed_room_is_untouched(fine):
    assert np.array_equal(finished(fine), fine.cells)


def test_a_view_goes_with_what_was_seen_in_it(fine):
    tidy = fine.cells.copy()
    fine.fan(0, 0.9, depth=5, spread=2)
    fine.line((5, -2), (5, 2))
    fine.block((3, 0), 3)
    assert fine.read(fine.cleaned(), (2, 0)) == FREE
    assert is_within_a_cell(finished(fine), tidy)


def test_a_missing_stretch_of_wall_is_drawn_straight(fine):
    tidy = fine.cells.copy()
    fine.opening(0, 3, UNKNOWN)
    for y in np.arange(-1.4, 1.4, 0.35):
        fine.line((-0.1, y), (0.15, y), FREE)
    assert is_within_a_cell(finished(fine), tidy)


def test_a_missing_corner_follows_its_two_walls(fine):
    tidy = fine.cells.copy()
    fine.area([(-1.5, 1), (0.06, 1), (0.06, 2.56), (-1.5, 2.56)])
    assert is_within_a_cell(finished(fine), tidy)


def test_fuzz_and_fragments_outside_go(fine):
    tidy = fine.cells.copy()
    fine.dots(scattered(12, 0.3, -2.3, 0.9, 2.3))
    fine.line((2, -1), (2, 1))
    fine.block((-3, 4.5), 3)
    assert (finished(fine) != tidy).sum() <= 3  # dots that L has a trace of may be a wall


def test_doors_between_rooms_stay_open(fine):
    fine.room(0, -1.5, 3, 1.5).opening(0, 0.7)
    fine.opening(3, 0.9, UNKNOWN)
    assert fine.connects(finished(fine) == FREE, (-1, 0), (2, 0), 0.3)


def test_an_open_passage_between_two_buildings_stays():
    scene = Scene(side=30).room(-12, -3, -5, 3).room(5, -3, 12, 3)
    scene.area([(-5, -0.5), (5, -0.5), (5, 0.5), (-5, 0.5)])
    assert scene.connects(finished(scene) == FREE, (-8, 0), (8, 0), 0.3)


@pytest.mark.parametrize("degrees", [0, 17, 45])
def test_a_corridor_that_leads_back_in_stays(degrees):
    scene = Scene(degrees=degrees).room(-6, -5, 0, 5)
    for left, low, right, high in (-0.2, 2.5, 5, 4), (-0.2, -4, 5, -2.5), (3.5, -4, 5, 4):
        scene.area([(left, low), (right, low), (right, high), (left, high)])
    for start, end in pairwise([(0, 2.5), (3.5, 2.5), (3.5, -2.5), (0, -2.5)]):
        scene.line(start, end)
    assert scene.read(finished(scene), (4.2, 0)) == FREE


def test_debris_goes_however_far_it_lies():
    scene = Scene(side=50).room(-8, -3, 0, 3)
    tidy = scene.cells.copy()
    scene.line((15, -1), (15, 1))
    scene.block((16, 0), 15, FREE)
    assert np.array_equal(finished(scene), tidy)


def test_an_alcove_that_ends_on_a_wall_stays(fine):
    fine.fan(0, 0.6, depth=2.2, spread=0.5)
    fine.line((2.2, -0.7), (2.2, 0.7))
    assert fine.connects(finished(fine) == FREE, (-1, 0), (1.9, 0), 0.1)


def test_the_shallow_end_of_a_corridor_stays(fine):
    fine.room(0, -0.95, 4, 0.95).opening(0, 1.2)
    fine.line((4, -0.9), (4, 0.9), FREE)
    fine.area([(4, -0.95), (5.3, -0.95), (5.3, 0.95), (4, 0.95)])
    fine.line((5.3, -0.95), (5.3, 0.95))
    assert fine.connects(finished(fine) == FREE, (-1, 0), (5, 0), 0.1)


def test_the_floor_between_shadows_stays(fine):
    for x in (-4.6, -3.7, -2.8, -1.9):
        fine.area([(x - 0.4, 0), (x, 0.45), (x + 0.4, 0), (x, -0.45)], UNKNOWN)
    between = [(x, y) for x in (-4.15, -3.25, -2.35) for y in (-0.35, 0.35)]
    assert (fine.read(finished(fine), *between) == FREE).all()


def test_a_small_robot_keeps_its_narrow_corridor():
    scene = Scene(0.025).room(-6, -2.5, 0, 2.5).room(0, -0.09, 6, 0.09)
    scene.opening(0, 0.1)
    cells = scene.cleaned(Settings(finish=True, robot_radius=0.04))
    assert scene.connects(cells == FREE, (-1, 0), (5.5, 0), 0.04)


def test_a_second_building_stays(fine):
    fine.room(2, -1, 4, 1)
    assert np.array_equal(finished(fine), fine.cells)


@pytest.mark.parametrize("with_shed", [False, True])
def test_open_ground_stays(with_shed):
    scene = Scene(side=30)
    scene.area([(-5, -4), (6, -5), (7, 4), (-4, 5)])
    for place in scattered(12, -3, -3, 5, 3):
        scene.block(place, 4)
    if with_shed:
        scene.room(-11, -2, -8, 2)
    cells = finished(scene)
    assert (cells == FREE).sum() > 0.9 * (scene.cells == FREE).sum()
    assert (cells[scene.cells == OCCUPIED] == OCCUPIED).all()


def test_a_corridor_with_a_grey_band_along_its_walls_is_no_view():
    scene = Scene(side=30).room(-6, -2.5, 0, 2.5).room(0, -0.85, 9, 0.85)
    scene.area([(0.05, -0.8), (8.95, -0.8), (8.95, 0.8), (0.05, 0.8)], UNKNOWN)
    scene.area([(-0.1, -0.7), (8.85, -0.7), (8.85, 0.7), (-0.1, 0.7)])
    assert scene.connects(finished(scene) == FREE, (-1, 0), (8, 0), 0.3)


def test_what_stands_between_the_wings_stays():
    scene = Scene().room(-6, -2.5, 0, 2.5).room(0, 1, 5, 2.5).room(0, -2.5, 5, -1)
    scene.block((2, 0))
    assert np.array_equal(finished(scene), scene.cells)


def test_a_painted_surround_stays():
    cells = np.pad(np.zeros((80, 100), np.int8), 60, constant_values=OCCUPIED)
    assert np.array_equal(clean(Grid(cells, 0.05), FINISH).grid.cells, cells)


def test_floor_at_the_edge_of_the_canvas_is_closed_too():
    assert open_share(clean(Grid(np.zeros((200, 240), np.int8), 0.05), FINISH).grid) == 0
