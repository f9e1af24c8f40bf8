"""What each kind of edit does. `fine` is a room whose right wall runs through (0, 0)."""

from dataclasses import replace

import numpy as np
import pytest
from scenes import Scene, scattered

from rpca_map_cleaner import Grid, MapCleanerError, Settings, clean
from rpca_map_cleaner.cleaning import pipeline
from rpca_map_cleaner.cleaning.edits.drawing import Drawing, Pin, footprint
from rpca_map_cleaner.cleaning.edits.entries import Edit, Edits
from rpca_map_cleaner.cleaning.edits.fingerprint import MisfitError, check_fit, fingerprint_of
from rpca_map_cleaner.cleaning.edits.pins import _to_openings, claim_of
from rpca_map_cleaner.cleaning.edits.reach import own_changes
from rpca_map_cleaner.cleaning.evidence import Evidence, Scale
from rpca_map_cleaner.cleaning.masks import Groups
from rpca_map_cleaner.cleaning.noise import sort_marks
from rpca_map_cleaner.cleaning.outline import Claim, _claimed
from rpca_map_cleaner.cleaning.structure import low_rank_structure
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN, Pose
from rpca_map_cleaner.reports.changes import open_share
from rpca_map_cleaner.sim.buildings import office
from rpca_map_cleaner.sim.survey import surveyed_map

either_way = pytest.mark.parametrize("finish", [False, True])
BLANK = Grid(np.full((40, 60), UNKNOWN), 0.05, (-1, -1, 0))


def box(left, bottom, right, top):
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def placed(scene, *edits):
    """Turn (kind, places in the scene) into entries in the map's frame."""

    def metres(places):
        return scene.grid.to_world(scene.index(*places) + 0.5).tolist()

    return [
        {kind: metres([at])[0] if kind in ("inside", "outside") else metres(at)}
        for kind, at in edits
    ]


def edited(scene, *edits, **settings):
    return clean(scene.grid, Settings(**settings), edits=placed(scene, *edits)).grid.cells


def is_closed(scene, cells):
    return open_share(scene.grid.with_cells(cells)) == 0


@either_way
def test_painted_cells_are_as_asked(fine, finish):
    fine.block((-2, 1), 4)
    fine.dots([(-4, -1), (-5, 1)])
    cells = edited(
        fine,
        ("wall", [(-3, -2.5), (-3, -1), (-2, -1)]),
        ("floor", box(-2.4, 0.6, -1.4, 1.6)),
        ("unknown", box(-5.5, -2, -4.6, -1.2)),
        ("keep", box(-4.2, -1.2, -3.8, -0.8)),
        finish=finish,
    )
    found = fine.read(cells, (-3, -1), (-2, 1), (-5, -1.6), (-4, -1), (-5, 1))
    assert list(found) == [OCCUPIED, FREE, UNKNOWN, OCCUPIED, FREE]
    assert is_closed(fine, cells) == finish


def test_cleaning_builds_on_painted_cells_whatever_the_recording_says():
    paints = [{kind: box(x, 0, x + 1, 1)} for x, kind in [(0, "floor"), (1, "unknown")]]
    drawing = Drawing.of(
        Edits.of({"edits": [*paints, {"wall": [(2.5, 0), (2.5, 0.9)]}]}), Grid([[0] * 4], 1)
    )
    yes, no = np.ones((1, 4), bool), np.zeros((1, 4), bool)
    for obstacle, floor, last in (yes, no, OCCUPIED), (no, yes, FREE):
        drawn = drawing.drawn_into(Evidence(1, obstacle, floor, no, yes, yes))
        assert drawn.trinary.tolist() == [[FREE, UNKNOWN, OCCUPIED, last]]
        assert drawn.sure.tolist() == (~drawn.glass).tolist() == [[True, True, True, False]]
        assert drawn.driven.tolist() == [[True, False, False, True]]
    assert drawing.drawn_into(Evidence(1, yes, no, yes, no, no)).sure.all()


def test_a_wall_with_corners_is_not_filled():
    cells = clean(BLANK, edits=[{"wall": [(0, 0), (1, 0), (1, 0.9)]}]).grid.cells
    assert (cells == OCCUPIED).sum() == 39


def test_finishing_walls_in_the_paint_but_never_paints_over_it(fine):
    floor, unknown = ("floor", box(-0.5, -1, 2, 1)), ("unknown", box(1, -0.5, 1.5, 0.5))
    plain, cells = (edited(fine, floor, unknown, finish=each) for each in (False, True))
    painted = (plain == FREE) & (fine.cells == UNKNOWN)
    assert (cells[painted] == FREE).all()


def test_finishing_draws_no_wall_around_paint_that_borders_no_floor():
    cells = clean(BLANK, Settings(finish=True), edits=[{"unknown": box(0, 0, 1, 0.5)}]).grid.cells
    assert (cells == UNKNOWN).all()


def test_a_polygon_takes_the_cells_whose_centres_it_holds():
    cells = clean(BLANK, edits=[{"floor": box(0, 0, 1, 0.5)}]).grid.cells
    assert (cells[20:30, 20:40] == FREE).all()
    assert (cells == FREE).sum() == 200


def test_a_slanting_wall_has_no_diagonal_gap():
    grid = BLANK.with_cells(np.zeros((40, 60), int))
    wall = clean(grid, edits=[{"wall": [(-1.2, -1.2), (1.2, 1.2)]}]).grid.cells == OCCUPIED
    assert (wall.sum(axis=1)[1:-1] == 2).all()


def test_later_edits_win_and_all_win_over_protect(fine):
    wall, floor = ("wall", [(-3, -1), (-3, 1)]), ("floor", box(-4, -2, -2, 2))
    keep, everything = ("keep", floor[1]), np.ones(fine.cells.shape, bool)
    assert fine.read(edited(fine, wall, floor), (-3, -1)) == FREE
    assert np.array_equal(edited(fine, wall, keep), fine.cells)
    result = clean(fine.grid, protect=everything, edits=placed(fine, floor, wall))
    assert fine.read(result.grid.cells, (-3, -1)) == OCCUPIED


@either_way
def test_a_door_that_is_painted_into_a_wall_is_not_mended(fine, finish):
    fine.room(0, -2.5, 3, 2.5)
    cells = edited(fine, ("floor", box(-0.2, -0.2, 0.2, 0.2)), finish=finish)
    assert fine.connects(cells == FREE, (-1, 0), (1, 0), 0.1)


def test_floor_that_is_painted_beyond_a_finished_outline_is_walled_in(fine):
    cells = edited(fine, ("floor", box(-0.5, -1, 3, 1)), finish=True)
    assert fine.read(cells, (2.5, 0)) == FREE
    assert is_closed(fine, cells)


@either_way
@pytest.mark.parametrize("click", [(0.6, 0), (3, 1), (4.8, -1.8)])
def test_outside_removes_a_view_with_its_far_wall_and_seals_it(fine, finish, click):
    fine.fan(0, 1.6, depth=5, spread=2.5)
    fine.line((5, -2.5), (5, 2.5))
    cells = edited(fine, ("outside", click), finish=finish)
    assert list(fine.read(cells, (-0.3, 0), (0.8, 0), (5, 2.5))) == [FREE, UNKNOWN, UNKNOWN]
    assert is_closed(fine, cells)
    assert (cells == FREE).sum() == pytest.approx(6 * 5 / 0.05**2, rel=0.04)


@either_way
@pytest.mark.parametrize("click", [(0.8, 0), (2, 1), (3.7, -1.7)])
def test_outside_removes_a_walled_yard_that_would_pass_for_a_room(fine, finish, click):
    fine.room(0, -2, 4, 2).opening(0, 1.8)
    assert fine.read(edited(fine, finish=finish), (2, 0)) == FREE
    cells = edited(fine, ("outside", click), finish=finish)
    assert list(fine.read(cells, (-0.4, 0), (0.8, 0), (4, 2))) == [FREE, UNKNOWN, UNKNOWN]
    assert is_closed(fine, cells)
    assert (cells == FREE).sum() == pytest.approx(6 * 5 / 0.05**2, rel=0.04)


def test_outside_stops_where_a_corridor_meets_the_room(fine):
    fine.room(0, -0.8, 4.5, 0.8).opening(0, 1.5)
    cells = edited(fine, ("outside", (2, 0)))
    assert (
        list(fine.read(cells, (-0.5, 0), (-4, 0), (0.8, 0), (4, 0))) == [FREE] * 2 + [UNKNOWN] * 2
    )


@pytest.mark.parametrize(("half", "is_seen"), [(2.4, True), (4, False)])
def test_an_outside_view_ends_only_where_the_floor_widens_clearly(half, is_seen):
    scene = Scene(side=30).room(-6, -2, 0, 2).room(0, -half, 9, half)
    scene.opening(0, 3.9)
    evidence, pin = Evidence.of(scene.grid), Pin(complex(*scene.index((-3, 0))[0]), False, 1)
    marks = sort_marks(evidence, low_rank_structure(evidence.obstacle, 48), Settings())
    seen = np.zeros(scene.cells.shape, bool)
    seen.put(claim_of(pin, evidence, marks).seen, True)
    assert scene.read(seen, (5, 0)) == is_seen


def test_outside_leaves_other_views_and_the_rest_of_the_map_alone(fine):
    fine.fan(0, 1.2)
    fine.area([(-3.5, 2.4), (-4.5, 4.5), (-1.5, 4.5), (-2.5, 2.4)])
    before, after = edited(fine), edited(fine, ("outside", (2, 0)))
    assert list(fine.read(after, (-3, 4), (2, 0))) == [FREE, UNKNOWN]
    x = (np.argwhere(before != after) - 140) @ (1j, 1) / fine.turn * 0.05
    assert x.real.min() > -0.3


@pytest.mark.parametrize("click", [(0.15, 1), (4, 4), (0, 2.5)])
def test_outside_on_no_floor_changes_nothing(fine, click):
    assert np.array_equal(edited(fine, ("outside", click)), edited(fine))


def test_inside_rescues_a_glimpsed_room_from_finishing(fine):
    fine.fan(0, 0.9, depth=4)
    assert fine.read(edited(fine, finish=True), (3, 0)) == UNKNOWN
    cells = edited(fine, ("inside", (2, 0)), finish=True)
    assert fine.connects(cells == FREE, (-1, 0), (3.5, 0.8), 0.2)
    assert is_closed(fine, cells)


@either_way
def test_inside_rescues_what_was_seen_through_a_crack(fine, finish):
    fine.fan(0, 0.05, depth=4, spread=1)
    assert fine.read(edited(fine, finish=finish), (3, 0)) == UNKNOWN
    assert fine.read(edited(fine, ("inside", (2.5, 0)), finish=finish), (3.5, 0.3)) == FREE


@either_way
def test_the_later_of_two_points_wins_and_so_does_a_point_over_earlier_paint(fine, finish):
    fine.fan(0, 1.2, depth=4)
    inside, outside, floor = (
        ("inside", (2, 0)),
        ("outside", (3, 0)),
        ("floor", box(1, -0.2, 2, 0.2)),
    )
    for first, second, state in [
        (inside, outside, UNKNOWN),
        (outside, inside, FREE),
        (floor, outside, UNKNOWN),
        (outside, floor, FREE),
    ]:
        assert fine.read(edited(fine, first, second, finish=finish), (1.5, 0)) == state


@either_way
@pytest.mark.parametrize(("width", "depth", "spread"), [(1, 3, 1.5), (4, 5.5, 3.5)])
def test_a_wall_across_a_window_takes_the_fan_along(fine, finish, width, depth, spread):
    fine.fan(0, width, depth, spread)
    fine.line((depth, -1), (depth, 1))
    fine.area([(-6.1, -2), (-6.1, 2), (-5.9, 2), (-5.9, -2)], UNKNOWN)  # so the site is not closed
    cells = edited(fine, ("wall", [(0, -width / 2 - 0.1), (0, width / 2 + 0.1)]), finish=finish)
    assert list(fine.read(cells, (-0.2, 0), (0.3, 0), (depth, 1))) == [FREE, UNKNOWN, UNKNOWN]


@either_way
def test_a_wall_across_a_door_keeps_the_room_behind_it(fine, finish):
    fine.room(0, -1.5, 3, 1.5).opening(0, 0.9)
    cells = edited(fine, ("wall", [(0, -0.5), (0, 0.5)]), finish=finish)
    assert fine.read(cells, (2, 0)) == FREE
    assert not fine.connects(cells == FREE, (-1, 0), (2, 0))


@either_way
def test_a_room_behind_a_drawn_door_outlasts_the_cut_of_its_own_fan(fine, finish):
    fine.room(0, -1.5, 3, 1.5).opening(0, 0.9)
    fine.fan(3, 1)
    cells = edited(fine, ("wall", [(0, -0.5), (0, 0.5)]), ("outside", (5, 0)), finish=finish)
    assert list(fine.read(cells, (1.5, 0), (4.5, 0))) == [FREE, UNKNOWN]


def test_a_wall_on_open_ground_does_not_take_that_ground(fine):
    fine.area(box(1.5, -3, 4.8, 3))
    assert fine.read(edited(fine, ("wall", [(3, -1), (3, 1)])), (4, 2)) == FREE


@pytest.mark.parametrize(
    ("side", "points", "state"), [(3, [], UNKNOWN), (3, [("inside", (6, 0))], FREE), (7, [], FREE)]
)
def test_what_lies_beyond_a_cut_goes_unless_it_is_a_wing_or_inside(side, points, state):
    scene = Scene(side=24).room(-9, -4, 0, 4).room(0, -0.8, 4, 0.8)
    scene.opening(0, 1.4)
    scene.room(4, -side / 2, 4 + side, side / 2).opening(4, 1.4)
    cells = edited(scene, *points, ("outside", (2, 0)))
    assert list(scene.read(cells, (-2, 0), (2, 0), (6, 1))) == [FREE, UNKNOWN, state]


def test_inside_keeps_the_view_behind_a_drawn_wall(fine):
    fine.fan(0, 1)
    cells = edited(fine, ("wall", [(0, -0.6), (0, 0.6)]), ("inside", (2, 0)))
    assert fine.read(cells, (2.5, 0.8)) == FREE


def test_a_wall_across_open_ground_takes_the_smaller_side(fine):
    fine.area(box(1, -3.5, 4.8, 3.5))
    cells = edited(fine, ("wall", [(0.8, 2), (5, 2)]))
    assert list(fine.read(cells, (3, 0), (3, 3))) == [FREE, UNKNOWN]


def test_a_room_with_a_glass_front_outlasts_its_cut_behind_a_drawn_door():
    scene = Scene(side=20).room(-6, -2.5, 0, 2.5).room(0, -2, 3, 2)
    scene.opening(0, 0.9)
    scene.fan(3, 2.4, depth=5, spread=2.5)
    door = "wall", [(0, -0.5), (0, 0.5)]
    assert scene.read(edited(scene, door), (1.5, 0)) == FREE
    cells = edited(scene, door, ("outside", (6.5, 0)))
    assert list(scene.read(cells, (1.5, 0), (6, 0))) == [FREE, UNKNOWN]


def test_a_cut_takes_the_debris_in_its_sight_but_not_the_outer_face_of_a_wall():
    scene = Scene(side=30).room(-6, -2.5, 0, 2.5)
    scene.line((0.15, 1), (0.15, 2.5))
    scene.fan(0, 1.2)
    for place in ((6, 0), (14, 0)):
        scene.block(place, 3)
    cells = edited(scene, ("outside", (2, 0)))
    assert list(scene.read(cells, (0.15, 1.5), (6, 0), (14, 0))) == [OCCUPIED, UNKNOWN, OCCUPIED]


@pytest.mark.filterwarnings("error")
def test_outside_copes_with_a_map_that_is_all_floor():
    floor = BLANK.with_cells(np.zeros((40, 60), int))
    assert clean(floor, edits=[{"outside": (0, 0)}]).grid.cells.shape == (40, 60)


def test_points_win_over_protect(fine):
    fine.fan(0, 1.2)
    edits, everything = placed(fine, ("outside", (2, 0))), np.ones(fine.cells.shape, bool)
    assert is_closed(fine, clean(fine.grid, protect=everything, edits=edits).grid.cells)


def test_inside_takes_a_room_back_from_an_earlier_unknown(fine):
    fine.room(0, -2.5, 2, 0).room(0, 0, 2, 2.5)
    cells = edited(fine, ("unknown", box(0.2, -3, 3, 3)), ("inside", (1, 1)))
    assert list(fine.read(cells, (1.5, 2), (2, 1), (1, -1))) == [FREE, OCCUPIED, UNKNOWN]


def test_inside_takes_nothing_back_from_other_paint(fine):
    fine.dots([(-3, 1)])
    keep, cut = ("keep", box(-4, -2, -2, 2)), ("unknown", box(-5.5, -2, -5, 2))
    cells = edited(fine, keep, ("inside", (-3, 0)), ("inside", (-1, 0)), cut)
    assert list(fine.read(cells, (-3, 1), (-5.2, 0))) == [OCCUPIED, UNKNOWN]


def test_inside_takes_back_neither_the_other_end_of_a_cut_nor_a_wall_drawn_in_it():
    scene = Scene().room(-6, -2.5, 2, 2.5)
    scene.line((-1, 0), (2, 0))
    cut, wall = ("unknown", box(0, -3, 3, 3)), ("wall", [(1.5, 1), (1.5, 2)])
    cells = edited(scene, cut, wall, ("inside", (1, 1)))
    assert list(scene.read(cells, (0.5, 2), (1.5, 1.5), (1, -1))) == [FREE, OCCUPIED, UNKNOWN]


def test_outside_takes_nothing_back_from_an_earlier_unknown(fine):
    cut = "unknown", box(-3, -3, 1, 3)
    assert np.array_equal(edited(fine, cut, ("outside", (-1, 0))), edited(fine, cut))


def test_outside_leaves_later_paint_in_the_view_of_an_earlier_point():
    scene = Scene().room(-6, -2.5, 0, 2.5)
    scene.fan(0, 1.2)
    scene.fan(-6, 1.2, depth=-3)
    floor = "floor", box(1, -0.2, 2, 0.2)
    cells = edited(scene, ("outside", (2.5, 0)), floor, ("outside", (-8, 0)))
    assert list(scene.read(cells, (1.5, 0), (-8, 0))) == [FREE, UNKNOWN]


def test_inside_in_a_room_does_not_keep_the_view_from_it(fine):
    fine.fan(0, 0.9, depth=4)
    assert fine.read(edited(fine, ("inside", (-1, 0)), finish=True), (3, 0)) == UNKNOWN


def test_outside_takes_earlier_floor_with_its_view_but_no_drawn_wall(fine):
    fine.fan(0, 1.2, depth=4)
    floor, wall = ("floor", box(1, -0.2, 2, 0.2)), ("wall", [(2.5, 0.3), (2.5, 0.8)])
    cells = edited(fine, floor, wall, ("outside", (3, 0)))
    assert list(fine.read(cells, (1.5, 0), (2.5, 0.3))) == [UNKNOWN, OCCUPIED]


def test_outside_leaves_the_paint_in_the_room(fine):
    fine.fan(0, 1.2, depth=4)
    fine.block((-0.5, 0), 3)
    cells = edited(fine, ("floor", box(-1, -0.5, 1, 0.5)), ("outside", (3, 0)))
    assert list(fine.read(cells, (-0.5, 0), (0.8, 0))) == [FREE, UNKNOWN]


def test_finishing_walls_in_only_the_paint_on_a_protected_map(fine):
    fine.opening(0, 1)
    edits, everything = placed(fine, ("floor", box(-4, -1, -3, 1))), np.ones(fine.cells.shape, bool)
    result = clean(fine.grid, Settings(finish=True), protect=everything, edits=edits)
    assert np.array_equal(result.grid.cells, fine.cells)


def test_the_reach_of_an_edit_ends_with_the_debris_in_sight_of_its_changes():
    plain = np.full((20, 300), UNKNOWN, np.int8)
    plain[10, :100], plain[10, [150, 250]] = FREE, OCCUPIED
    touched = np.zeros(plain.shape, bool)
    touched[10, 0] = True
    changes = own_changes(plain, np.full_like(plain, UNKNOWN), touched, Scale(0.1))
    assert list(changes[10, [99, 100, 150, 250]]) == [True, False, True, False]


def test_an_edit_that_changes_nothing_beside_itself_still_takes_the_debris_in_its_sight():
    plain, touched = np.full((20, 60), UNKNOWN, np.int8), np.zeros((20, 60), bool)
    plain[10, 50], touched[10, 0] = OCCUPIED, True
    assert own_changes(plain, np.full_like(plain, UNKNOWN), touched, Scale(0.1))[10, 50]


def test_outside_leaves_the_outer_face_of_the_wall_beside_the_view():
    scene = Scene().room(-6, -2.5, 0, 2.5)
    scene.area(box(0.1, -2.5, 0.2, 2.5), OCCUPIED)
    scene.area(box(-0.1, -0.6, 0.25, 0.6))
    scene.area(box(0.25, -2, 3, 2))
    assert scene.read(edited(scene, ("outside", (2, 0))), (0.15, 1.5)) == OCCUPIED


def test_outside_seals_all_of_a_window_that_few_rays_left_through():
    scene = Scene().room(-6, -2.5, 0, 2.5)
    scene.fan(0, 0.05, depth=4, spread=1)
    scene.opening(0, 0.8, UNKNOWN)
    scene.area(box(0.15, -0.6, 1, 0.6))
    scene.line((-0.1, 0), (0.2, 0), FREE)
    assert is_closed(scene, edited(scene, ("outside", (2, 0))))


def test_inside_keeps_a_large_view_behind_a_wall_that_is_drawn_later():
    scene = Scene().room(-6, -2.5, 0, 2.5)
    scene.fan(0, 1, depth=8, spread=1)
    cells = edited(scene, ("inside", (7, 0)), ("wall", [(0, -0.6), (0, 0.6)]))
    assert scene.read(cells, (1, 0)) == FREE


def test_a_wall_across_a_window_takes_a_fan_that_is_larger_than_the_room():
    scene = Scene().room(-3, -1.5, 0, 1.5)
    scene.fan(0, 1, depth=7, spread=2.5)
    assert scene.read(edited(scene, ("wall", [(0, -0.6), (0, 0.6)])), (4, 0)) == UNKNOWN


def test_points_that_have_done_their_job_get_no_note(fine):
    fine.fan(0, 1.2)
    edits = placed(fine, ("inside", (-3, 0)), ("outside", (2, 0)))
    assert clean(fine.grid, edits=edits).notes == []


def test_an_edit_changes_nothing_far_from_itself(fine):
    """With its window walled up, the room would count as closed, and lose the fan at its crack."""
    fine.area([(-6.1, -2), (-6.1, 2), (-5.9, 2), (-5.9, -2)], UNKNOWN)
    fine.fan(0, 0.05, depth=4, spread=1)
    plain, cells = edited(fine), edited(fine, ("wall", [(-6, -2.1), (-6, 2.1)]))
    assert fine.read(plain, (3, 0)) == fine.read(cells, (3, 0)) == FREE
    assert np.array_equal(edited(fine, ("inside", (-3, 0))), plain)


def test_a_point_that_has_not_done_its_job_gets_a_note(fine):
    edits = placed(fine, ("inside", (3, 3)), ("outside", (-3, 0)), ("floor", box(-4, -1, -2, 1)))
    first, second = clean(fine.grid, edits=edits).notes
    assert "has found no room" in first
    assert "still on floor" in second


def test_points_overrule_what_a_recording_is_sure_of(fine):
    fine.room(0, -2, 4, 2).opening(0, 1)
    known, driven = Evidence.of(fine.grid), np.zeros(fine.cells.shape, bool)
    driven[tuple(fine.index(*((x, 0) for x in np.arange(-3, 3.5, 0.05))).T[::-1])] = True
    known = replace(known, sure=~known.unknown, driven=driven)
    edits = Edits.of({"edits": placed(fine, ("outside", (2, 1)))})
    cells = pipeline.clean(fine.grid, edits=edits, evidence=known).grid.cells
    assert list(fine.read(cells, (-1, 0), (1, 0), (3, 0))) == [FREE, UNKNOWN, UNKNOWN]


def test_a_keepout_leaves_the_map_alone_and_is_never_too_thin_for_the_mask(fine):
    zones = placed(fine, ("keepout", box(-3, -1, -2, 1)))
    result = clean(fine.grid, edits=[*zones, {"keepout": box(1, 1.001, 2, 1.002)}])
    assert result.grid == clean(fine.grid).grid
    assert list(fine.read(result.keepout.cells, (-2.5, 0), (-1, 0))) == [OCCUPIED, FREE]
    assert (result.keepout.cells[20, 20:40] == OCCUPIED).all()
    assert clean(fine.grid).keepout is None


@pytest.mark.parametrize("origin", [(-1.35, -2.0, 0), (-1.013, -1.021, 0), (0.5, -1.5, 0.6)])
def test_edits_stay_in_place_when_the_canvas_moves(origin):
    grid = Grid(np.full((90, 90), UNKNOWN), 0.05, origin)
    cells = clean(grid, edits=[{"floor": box(0, 0, 1, 0.5)}]).grid.cells
    places = grid.to_world(np.argwhere(cells == FREE)[:, ::-1] + 0.5)
    assert places.mean(axis=0) == pytest.approx((0.5, 0.25), abs=0.03)


@pytest.mark.filterwarnings("error")
def test_an_edit_off_the_map_gets_a_note_and_one_across_it_is_cut_to_size():
    edits = [
        {"wall": [(-1e7, 0.01), (1e7, 0.01)]},
        {"outside": (50, 0)},
        {"floor": box(9, 9, 1e7, 10)},
    ]
    result = clean(BLANK, edits=edits)
    assert [note[:6] for note in result.notes] == ["edit 2", "edit 3"]
    assert (result.grid.cells == OCCUPIED).sum() == 60


@pytest.mark.filterwarnings("error")
def test_a_wall_may_end_more_cells_away_than_32_bits_hold():
    result = clean(Grid(BLANK.cells, 0.001), edits=[{"wall": [(-1e7, 0.01), (1e7, 0.01)]}])
    assert (result.grid.cells[10] == OCCUPIED).all()


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"wal": [[0, 0], [1, 1]]}, "must be one of wall"),
        ({"wall": [[0, 0]]}, "at least 2"),
        ({"floor": [[0, 0], [1, 1], [0, 0]]}, "at least 3 different"),
        ({"wall": [0, 0, 1, 1]}, "0 is not a point"),
        ({"wall": None}, "list of points"),
        ({"inside": [[1, 2]]}, "not a point"),
        ({"inside": [1, "two"]}, "not a point"),
        ({"inside": [1, float("nan")]}, "not a point"),
        ({"inside": [True, 0]}, "not a point"),
        ({"inside": [0, 10**400]}, "not a point"),
        ({"inside": [0, 0], "outside": [1, 1]}, "one kind"),
        ("wall", "one kind"),
        (["wall"], "one kind"),
    ],
)
def test_a_wrong_entry_is_named(entry, words):
    with pytest.raises(MapCleanerError, match=f"^edit 2, .*{words}"):
        clean(BLANK, edits=[{"inside": [0, 0]}, entry])


@pytest.fixture(scope="module")
def building():
    return surveyed_map(office(0.3))


def fits(made_on, grid):
    try:
        check_fit(Edits(fingerprint=fingerprint_of(made_on)), grid)
    except MisfitError:
        return False
    return True


def test_a_fingerprint_fits_the_same_frame_as_the_map_grows_or_is_made_again(building):
    early = building.with_cells(building.cells[:, : building.cells.shape[1] // 2])
    x, y, _ = building.origin
    assert fits(early, building)
    assert fits(building, early)
    assert not fits(building, early.with_cells(np.full(early.cells.shape, OCCUPIED)))
    assert fits(building, surveyed_map(office(0.3), seed=5))
    assert fits(building, Grid(building.cells, 0.05, (x + 0.07, y - 0.05, 0)))


@pytest.mark.parametrize(
    "frame", [Pose(0.4), Pose(0, -2), Pose(yaw=0.05), Pose(yaw=3.14), Pose(99)]
)
def test_a_fingerprint_fits_no_other_frame(building, frame):
    corner = frame.apply(np.array(building.origin[:2]))
    assert not fits(building, Grid(building.cells, 0.05, (*corner, frame.yaw)))


def test_a_fingerprint_notices_a_shift_along_a_corridor():
    cells = np.pad(np.zeros((40, 600), int), 1, constant_values=OCCUPIED)
    cells[:8, 30::97] = cells[-8:, 60::83] = OCCUPIED
    assert not fits(Grid(cells, 0.05), Grid(cells, 0.05, (0.6, 0, 0)))


def test_a_fingerprint_fits_where_all_that_is_mapped_matches_though_a_shift_overlaps_more():
    cells = np.pad(np.zeros((40, 240), int), ((1, 1), (0, 0)), constant_values=OCCUPIED)
    assert fits(Grid(cells, 0.05), Grid(cells, 0.05, (8, 0, 0)))


def test_a_fingerprint_does_not_fit_open_ground(building):
    assert not fits(building, building.with_cells(np.zeros_like(building.cells)))


def test_a_fingerprint_notices_a_slight_turn_of_a_small_building():
    straight, turned = (Scene(degrees=each).room(-4, -3, 4, 3).grid for each in (0, 3))
    assert not fits(straight, turned)


def test_a_fingerprint_does_not_fit_a_map_with_walls_everywhere(building):
    hatched = np.zeros_like(building.cells)
    hatched[::4] = OCCUPIED
    assert not fits(building, building.with_cells(hatched))


def test_a_map_with_too_little_wall_has_no_fingerprint():
    assert fingerprint_of(Scene().room(0, 0, 0.4, 0.4).grid) == ()


def test_a_map_of_posts_alone_has_a_fingerprint():
    scene = Scene()
    scene.area(box(-8, -8, 8, 8))
    scene.dots(scattered(100, -7, -7, 7, 7))
    assert fingerprint_of(scene.grid)


@pytest.mark.parametrize(
    ("document", "words"),
    [
        ({"version": 1}, "not an edits file"),
        (None, "not an edits file"),
        ({"edits": 5}, "must be a list"),
        ({"version": 2, "edits": []}, "has version 2"),
        ({"edits": [], "setings": {}}, "is no key"),
        ({"edits": [], "settings": [1]}, "names with their values"),
        ({"edits": [], "fingerprint": [[0, 0]]}, "has lost a point"),
    ],
)
def test_a_wrong_document_is_refused(document, words):
    with pytest.raises(MapCleanerError, match=words):
        Edits.of(document)


def test_a_document_keeps_the_edits_the_chosen_settings_and_the_fingerprint():
    entries = Edit("wall", ((0, 0), (1, 0))), Edit("inside", ((2, 2),))
    edits = Edits(entries, Settings(finish=True), ((0, 0), (1, 1)))
    assert Edits.of(edits.document) == edits


def test_points_may_be_given_as_tuples():
    assert Edits.of({"edits": [{"wall": ((0, 0), (1, 0))}]}) == Edits.of(
        {"edits": [{"wall": [[0, 0], [1, 0]]}]}
    )


@pytest.mark.parametrize("kind", ["wall", "keepout"])
def test_a_line_above_the_map_covers_no_cell(kind):
    edit = Edit(kind, ((1, 50), (2, 50), (2, 51)))
    assert not footprint(edit, Scene().grid)[1].any()


def test_a_map_whose_outside_is_painted_black_has_a_fingerprint():
    scene = Scene(side=30).room(-3, -2, 3, 2)
    scene.cells[scene.cells == UNKNOWN] = OCCUPIED
    assert fingerprint_of(scene.grid)


def test_a_fingerprint_does_not_fit_a_map_with_specks_everywhere(building):
    specks = np.zeros_like(building.cells)
    specks[::4, ::4] = OCCUPIED
    edits = Edits(fingerprint=fingerprint_of(building))
    with pytest.raises(MisfitError, match=r"\(0 of"):
        check_fit(edits, building.with_cells(specks))


def test_a_point_never_takes_back_a_drawn_wall():
    drawing = Drawing.of(Edits.of({"edits": [{"wall": [(0, 0), (1, 0)]}]}), BLANK)
    drawing.erase(np.ones(BLANK.cells.shape, bool), before=2)
    assert drawing.painted(OCCUPIED).any()


def test_outside_on_no_floor_takes_no_obstacle_near_it(fine):
    fine.block((4, 3), 3)
    assert np.array_equal(edited(fine, ("outside", (4, 4))), edited(fine))


def test_an_outside_view_ends_at_a_wall_however_wide_the_floor_behind_it_is():
    room = np.array([[9.0, 9, 9, 5, 5, 5, 5, 30]])
    assert _to_openings(room, np.array([3]), slack=4).tolist() == [3]


def test_inside_in_a_room_does_not_lean_on_the_floor_beyond_its_windows():
    patches = Groups(np.array([[0, 1, 2]]), 3)
    claim, chosen = Claim(np.array([1]), np.array([1, 2]), True), np.array([False, True, False])
    gain, is_claimed = _claimed(np.array([0.0, 1, -1]), chosen, [claim], patches, 1)
    assert (gain[2], is_claimed[2]) == (-1, False)


def test_outside_where_no_robot_fits_does_not_lean_on_the_room_in_its_sight():
    patches = Groups(np.array([[0, 1]]), 2)
    claim = Claim(np.array([0]), np.array([0, 1]), False)
    gain, is_claimed = _claimed(np.array([0.0, 1]), np.array([False, True]), [claim], patches, 1)
    assert (gain[1], is_claimed[1]) == (1, False)
