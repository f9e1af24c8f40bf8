"""Which floor goes with a point or a drawn wall, on masks that no earlier step has shaped."""

from dataclasses import replace

import numpy as np
import pytest
from scenes import Scene

from rpca_map_cleaner import Settings
from rpca_map_cleaner.cleaning.edits.drawing import Drawing, Pin
from rpca_map_cleaner.cleaning.edits.pins import Rejected, claim_of, rejected_floor, without_views
from rpca_map_cleaner.cleaning.evidence import Evidence
from rpca_map_cleaner.cleaning.masks import shrink
from rpca_map_cleaner.cleaning.noise import sort_marks
from rpca_map_cleaner.cleaning.outline import Building, Claim
from rpca_map_cleaner.cleaning.structure import low_rank_structure
from rpca_map_cleaner.cleaning.views import Views
from rpca_map_cleaner.grid import FREE

CANVAS = Scene(side=24)
NOTHING = np.zeros(CANVAS.cells.shape, bool)


def mask(left, bottom, right, top):
    scene = Scene(side=CANVAS.side)
    scene.area([(left, bottom), (right, bottom), (right, top), (left, top)])
    return scene.cells == FREE


ROOM, VIEW, CLICK = mask(-6, -2.5, 0, 2.5), mask(0.05, -1, 3, 1), mask(1.8, -0.2, 2.2, 0.2)


def known(floor, obstacle=NOTHING, driven=NOTHING):
    return Evidence(0.05, obstacle, floor & ~obstacle, NOTHING, NOTHING, driven)


def given_up(floor, *, drawn=NOTHING, walls=NOTHING, inside=NOTHING, rooms=NOTHING, **more):
    """Return the ways that go. `ROOM` is a closed room, and `inside` is what else the cut chose."""
    evidence = known(ROOM | floor, drawn | walls, more.get("driven", NOTHING))
    marks = sort_marks(evidence, low_rank_structure(evidence.obstacle, 48), Settings())
    ways = shrink(evidence.floor, 2)
    closed = ROOM | more.get("closed", NOTHING)
    building = Building(ways, ways & (ROOM | inside), ways & (ROOM | rooms), ways & closed)
    seed = np.flatnonzero(more.get("outside", NOTHING))
    rejected = rejected_floor([Claim(seed, seed, False)], drawn, evidence, building, marks)
    return rejected.ways if rejected else NOTHING


DOOR = mask(0, -2.5, 0, 2.5)


def test_ground_behind_a_drawn_wall_goes_though_it_is_the_largest_part_of_the_cut():
    ground = mask(0, -2.4, 11, 2.4)
    assert CANVAS.read(given_up(ground, drawn=DOOR, inside=ground), (5, 0))


@pytest.mark.parametrize("is_driven", [False, True])
def test_ground_behind_a_drawn_wall_stays_if_the_robot_drove_there(is_driven):
    ways = given_up(VIEW, drawn=DOOR, driven=CLICK & is_driven)
    assert CANVAS.read(ways, (1, 0)) != is_driven


def test_a_room_that_the_user_has_walled_in_stays():
    assert not given_up(VIEW, drawn=DOOR, inside=VIEW, rooms=VIEW).any()


def test_a_drawn_wall_does_not_make_a_room_of_the_shallow_view_behind_it():
    ways = given_up(mask(0, -2, 0.9, 2), drawn=DOOR, walls=mask(0.9, -0.75, 0.9, 0.75))
    assert CANVAS.read(ways, (0.4, 0))


def test_a_room_behind_a_wide_drawn_door_is_told_by_its_walls_near_that_door():
    sides = mask(0, -2, 2.2, -2) | mask(0, 2, 2.2, 2)
    assert not given_up(mask(0, -2, 9, 2), drawn=DOOR, walls=sides).any()


def test_a_far_wall_makes_no_room_of_the_view_behind_a_drawn_wall():
    ways = given_up(mask(0, -2, 9, 2), drawn=DOOR, walls=mask(9, -2, 9, 2) | mask(7, 2, 9, 2))
    assert CANVAS.read(ways, (4, 0))


def test_one_side_wall_makes_no_room_of_a_view_however_small_the_cells():
    scene, door = Scene(0.025, side=10).room(-4, -2, 0, 2), Scene(0.025, side=10)
    scene.area([(0.025, -1), (3, -1), (3, 1), (0.025, 1)])
    scene.line((0, 1), (3, 1))
    door.line((0, -1), (0, 1), FREE)
    evidence = Evidence.of(scene.grid)
    marks = sort_marks(evidence, low_rank_structure(evidence.obstacle, 96), Settings())
    ways = shrink(evidence.floor, 4)
    building = Building(ways, *[ways & (np.arange(400) < 200)] * 3)
    rejected = rejected_floor([], door.cells == FREE, evidence, building, marks)
    assert scene.read(rejected.ways, (2, 0))


def test_an_inside_point_sees_from_just_where_it_is():
    evidence = known(ROOM, mask(-4, -1, -4, 1))
    marks = sort_marks(evidence, low_rank_structure(evidence.obstacle, 48), Settings())
    seen = NOTHING.copy()
    seen.put(claim_of(Pin(complex(*CANVAS.index((-3.8, 0))[0]), True, 1), evidence, marks).seen, 1)
    assert list(CANVAS.read(seen, (-1, 0), (-4.8, 2.3))) == [True, False]


@pytest.mark.parametrize("is_closed", [False, True])
def test_a_room_apart_outlasts_the_cut_of_its_view_only_if_it_is_closed(is_closed):
    shed = mask(4, -1.5, 7, 1.5)
    ways = given_up(
        mask(1, -1, 4, 1) | shed, inside=shed, rooms=shed, closed=shed & is_closed, outside=CLICK
    )
    assert CANVAS.read(ways, (6, 0)) != is_closed


def test_open_ground_beyond_a_cut_goes_however_large_it_is():
    hall, ground = mask(-11, -6, 0, 6), mask(4, -4, 11, 4)
    ways = given_up(hall | mask(0, -1, 4, 1) | ground, inside=hall | ground, outside=CLICK)
    assert CANVAS.read(ways, (8, 0))


def cut(evidence, seeds=CLICK, fans=NOTHING, painted=NOTHING):
    """Cut the view at `seeds` from `ROOM`. Return what is left, what went, and the paint left."""
    pin = Pin(complex(*CANVAS.index((2, 0))[0]), False, 2)
    drawing = Drawing(painted.astype(np.uint8), np.array([-9, FREE, -9], np.int8), [pin])
    views = Views(NOTHING, NOTHING, evidence.floor, NOTHING, fans, NOTHING)
    finished = replace(evidence, floor=ROOM, obstacle=NOTHING)
    left, gone = without_views(evidence, finished, Rejected(seeds, NOTHING), views, drawing)
    return left, gone, drawing.painted(FREE)


def test_a_cut_takes_no_floor_of_the_building_even_under_the_click():
    left, _, _ = cut(known(ROOM | VIEW), mask(-0.3, -0.3, 0.5, 0.3))
    assert np.array_equal(left.floor, ROOM)


def test_a_cut_takes_only_floor_and_not_the_unknown_around_it():
    assert np.array_equal(cut(known(ROOM | VIEW))[1], VIEW)


def test_a_view_that_is_hardly_deeper_than_the_click_goes():
    sill = mask(0.05, -0.2, 0.15, 0.2)
    assert np.array_equal(cut(known(ROOM | sill), sill)[0].floor, ROOM)


@pytest.mark.parametrize(
    ("fans", "x"), [(NOTHING, 2.5), (mask(1, -1, 9, 1), 11)], ids=["click", "fan"]
)
def test_a_cut_takes_the_debris_of_a_view_that_cleaning_has_already_dropped(fans, x):
    assert not cut(known(ROOM, mask(x, 0, x + 0.2, 0.2)), fans=fans)[0].obstacle.any()


def test_a_cut_leaves_the_paint_beside_its_view():
    beside = mask(1, 1.1, 2, 2)
    assert np.array_equal(cut(known(ROOM | VIEW), painted=beside | CLICK)[2], beside)


def test_a_cut_seals_its_opening_and_changes_no_other_obstacle():
    post = mask(-3, 0, -2.9, 0.1)
    left, _, _ = cut(known(ROOM | VIEW, post))
    assert np.array_equal(left.obstacle, post | mask(0.05, -1, 0.05, 1))


def test_a_drawn_wall_takes_no_floor_that_stops_short_of_it():
    assert not given_up(mask(0.1, -1, 3, 1), drawn=DOOR).any()


def test_the_largest_part_of_the_cut_outlasts_its_view_though_it_is_no_room():
    ground = mask(4, -4, 11, 4)
    ways = given_up(mask(1, -1, 4, 1) | ground, inside=ground, outside=CLICK)
    assert list(CANVAS.read(ways, (2, 0), (8, 0))) == [True, False]
