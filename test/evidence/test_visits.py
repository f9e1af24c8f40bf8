"""What a visit changes in a map, once it is aligned."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scenes import Scene

from rpca_map_cleaner import Grid, Settings
from rpca_map_cleaner.cleaning.edits.entries import NO_EDITS, Edit, Edits
from rpca_map_cleaner.cleaning.evidence import Evidence
from rpca_map_cleaner.cleaning.masks import grow, sample
from rpca_map_cleaner.evidence.source import Source
from rpca_map_cleaner.evidence.visits.changes import _regular, changes
from rpca_map_cleaner.evidence.visits.guards import contested, shut_doors
from rpca_map_cleaner.evidence.visits.upkeep import Upkeep, _grown
from rpca_map_cleaner.evidence.visits.visit import Layers, Visit
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN
from rpca_map_cleaner.tracking.bending import Placement
from rpca_map_cleaner.tracking.planar import AT_REST
from rpca_map_cleaner.tracking.reference import Reference


@pytest.fixture(params=[(0.05, 0), (0.05, 27), (0.025, 62)], ids=str)
def hall(request):
    """Draws a hall of 10 x 6 m with boxes in it, each as left, bottom, right and top."""

    def draw(*boxes):
        scene = Scene(*request.param).room(-5, -3, 5, 3)
        for box in boxes:
            put(scene, *box)
        return scene

    return draw


def put(scene, left, bottom, right, top):
    corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
    scene.area(corners, UNKNOWN)
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        scene.line(start, end)


def with_annex(scene, width=1.0, depth=3.0, *, is_open=True):
    """Add a room behind the east wall, as the lidar sees it through an opening."""
    scene.room(5, -width / 2 - 0.1, 5 + depth, width / 2 + 0.1)
    if is_open:
        scene.opening(5, width)
    return scene


def updated(base, *visits, driven=(), sure=False, edits=NO_EDITS):
    """`driven` are places of the robot, and `sure` makes the visits count as recordings."""
    upkeep = Upkeep.of(base.grid)
    for scene in visits:
        visit, track = Visit.of(Source(scene.grid), Settings()), np.zeros(scene.cells.shape, bool)
        for place in driven:
            track[tuple(scene.index(place)[0, ::-1])] = True
        layers = visit.layers._replace(driven=track, sure=np.full_like(track, sure))
        upkeep = upkeep.after(replace(visit, layers=layers), Placement(AT_REST), Settings(), edits)
    return upkeep


def cells_after(*scenes, **options):
    return updated(*scenes, **options).current.grid.cells


def same(cells, scene):
    return np.array_equal(cells, scene.cells)


def alike(cells, scene):
    """A new slanted wall gains the cells that link its steps, so that no resampling opens it."""
    walls = scene.cells == OCCUPIED
    linked = (cells == OCCUPIED) & grow(walls)
    return ((cells == scene.cells) | linked | walls & grow(linked)).all()


def test_a_visit_that_shows_the_same_changes_nothing(hall):
    assert same(cells_after(hall((0, 0, 1, 1)), hall((0, 0, 1, 1))), hall((0, 0, 1, 1)))


@pytest.mark.parametrize(
    "box", [(0, 0, 0.3, 0.3), (0, 0, 2.2, 0.9), (0, -3, 1.2, -2.3), (4, 2, 5, 3)], ids=str
)
def test_a_box_appears_and_goes_after_one_visit(hall, box):
    assert alike(cells_after(hall(), hall(box)), hall(box))
    after, empty = cells_after(hall(box), hall()), hall()
    # Stubs beside a wall are taken for that wall, mapped a little off.
    assert (after == empty.cells)[~grow(empty.cells == OCCUPIED, 0.15 / empty.resolution)].all()


def test_the_floor_under_a_new_bed_is_floor_no_longer(hall):
    assert alike(cells_after(hall(), hall((0, 0, 2, 2))), hall((0, 0, 2, 2)))


def test_the_floor_in_a_new_pen_is_too_large_to_be_a_footprint(hall):
    assert hall().read(cells_after(hall(), hall((-1, -1.5, 2, 1.5))), (0.5, 0)) == FREE


def test_an_uncleaned_map_is_no_news_to_itself(hall):
    scene = hall()
    for y in np.arange(-2, 2, 0.4):
        scene.line((1, y), (4.8, y), UNKNOWN)
    scene.opening(5, 0.6, UNKNOWN)
    assert same(cells_after(scene, scene), scene)


def test_what_a_visit_did_not_see_stays(hall):
    base, part = hall((3, 0, 4, 1)), hall()
    base.dots([(2, 2), (2, -1)])
    part.area([(1, -4), (6, -4), (6, 4), (1, 4)], UNKNOWN)
    assert same(cells_after(base, part), base)


def test_a_box_seen_from_one_side_appears_with_its_dotted_face(hall):
    visit = hall()
    visit.area([(0, 0), (1, 0), (1, 1), (0, 1)], UNKNOWN)
    visit.line((0, 0), (1, 0))
    visit.dots([(0, y) for y in (0.15, 0.3, 0.45)])
    assert (cells_after(hall(), visit)[visit.cells == OCCUPIED] == OCCUPIED).all()


def test_echoes_behind_a_wall_do_not_appear(hall):
    base, visit = hall(), hall()
    for scene in base, visit:
        scene.line((0, -3), (0, 1))
    visit.area([(0.1, -2.9), (4.9, -2.9), (4.9, 2.9), (0.1, 2.9)], UNKNOWN)
    visit.line((0, 0), (0.7, 0))
    assert base.read(cells_after(base, visit), (0.6, 0)) == FREE


@pytest.mark.parametrize("sure", [False, True])
def test_a_small_mark_enters_only_when_two_visits_see_it(hall, sure):
    marked = hall()
    marked.line((1, 1), (1.35, 1))
    assert same(cells_after(hall(), marked, sure=sure), hall())
    assert same(cells_after(hall(), marked, hall(), hall(), marked, sure=sure), hall())
    assert alike(cells_after(hall(), marked, marked, sure=sure), marked)


def test_a_speck_that_cleaning_removes_is_no_second_sighting(hall):
    speck, marked = hall(), hall()
    speck.dots([(1.2, 1)])
    marked.line((1, 1), (1.35, 1))
    assert same(cells_after(hall(), speck, marked), hall())


def test_a_post_goes_when_two_maps_or_one_recording_miss_it(hall):
    base = hall()
    base.block((1, 1))
    assert same(cells_after(base, hall()), base)
    assert same(cells_after(base, hall(), hall()), hall())
    assert same(cells_after(base, hall(), sure=True), hall())


def test_the_legs_of_a_table_appear_at_once(hall):
    table = hall()
    for leg in (0, 0), (1.2, 0), (0, 0.7), (1.2, 0.7):
        table.block(leg, round(0.1 / table.resolution))
    assert same(cells_after(hall(), table), table)


def test_people_in_a_queue_are_no_pattern_of_posts(hall):
    queue = hall()
    for x in range(-3, 3):
        queue.line((x, 1), (x + 0.35, 1))
    assert same(cells_after(hall(), queue), hall())


def test_a_person_beside_a_wall_is_no_solid_thing(hall):
    base, visit = hall((0, 0, 2, 2)), hall((0, 0, 2, 2))
    visit.line((1, -0.05), (1, -0.45))
    assert same(cells_after(base, visit), base)


def test_a_person_does_not_enter_where_a_box_stood(hall):
    visit = hall()
    visit.line((0.4, 0.6), (0.8, 0.6))
    after = cells_after(hall((0, 0, 1.2, 1.2)), visit)
    assert np.array_equal(after == OCCUPIED, hall().cells == OCCUPIED)


def test_a_wall_that_is_mapped_a_little_off_is_neither_doubled_nor_lost(hall):
    base, visit = hall(), hall()
    base.line((0, -3), (0, 1))
    visit.line((0.08, -3), (0.12, 1))
    visit.line((-5, 2.92), (5, 2.92))
    assert same(cells_after(base, *[visit] * 3), base)


def test_a_bulge_in_a_wall_that_is_a_little_off_is_no_new_thing(hall):
    base, visit = hall(), hall()
    base.line((0, -3), (0, 2))
    for ends in pairwise(
        [(0.15, -3), (0.15, -0.5), (0.27, -0.3), (0.27, 0), (0.15, 0.2), (0.15, 2)]
    ):
        visit.line(*ends)
    assert same(cells_after(base, visit, visit), base)


def test_a_thin_leg_stays_though_cleaning_takes_it_from_the_visit(hall):
    base = hall()
    base.dots([(1, 1)])
    assert same(cells_after(base, base, base, sure=True), base)


def test_a_mark_that_cleaning_removes_does_not_speak_against_a_thing():
    marked, speck = (Scene().room(-5, -3, 5, 3) for _ in range(2))
    marked.block((1, 1))
    speck.dots([(1, 1)])
    empty = Scene().room(-5, -3, 5, 3)
    assert same(cells_after(marked, speck, speck, empty), marked)


def test_a_wall_that_the_base_missed_is_added(hall):
    base = hall()
    base.opening(5, 2.0, UNKNOWN)
    assert not base.connects(cells_after(base, hall()) != OCCUPIED, (0, 0), (7, 0), 0.15)


def test_a_part_in_which_a_map_is_torn_is_left_alone(hall):
    base, visit = hall(), hall((0, 0, 1, 1))
    for scene, y in (base, 0), (visit, 0.6):
        scene.room(-9, y - 1, -5, y + 1)
        scene.line((-5, y - 0.9), (-5, y + 0.9), FREE)
    upkeep = updated(base, visit)
    put(base, 0, 0, 1, 1)
    assert alike(upkeep.current.grid.cells, base)
    assert len(upkeep.unfit)


@pytest.mark.parametrize("gap", [0, 0.7])
def test_a_shut_door_stays_open_with_its_room(hall, gap):
    base, shut = with_annex(hall(), 1.2), hall()
    shut.opening(5, 1.2)
    shut.line((5, -0.6), (5, 0.6 - gap))
    upkeep = updated(base, shut, shut)
    assert same(upkeep.current.grid.cells, base)
    assert len(upkeep.kept_open)


def test_a_door_across_a_corridor_stays_open_though_the_lidar_missed_its_edge(hall):
    base, shut = with_annex(hall(), 1.2, 4), with_annex(hall(), 1.2, 4)
    shut.line((7, -0.7), (7, 0.35))
    assert same(cells_after(base, shut), base)


def test_a_thing_that_only_narrows_a_corridor_appears(hall):
    base, visit = with_annex(hall(), 1.4, 4), with_annex(hall(), 1.4, 4)
    visit.line((7, -0.8), (7, 0.05))
    assert not base.connects(cells_after(base, visit) == FREE, (0, 0), (8.2, 0), 0.5)


def test_a_box_that_blocks_a_corridor_is_not_added(hall):
    base = with_annex(hall(), 1.2, 4)
    blocked = with_annex(hall(), 1.2, 4)
    put(blocked, 6.5, -0.6, 7.3, 0.6)
    assert base.connects(cells_after(base, blocked) == FREE, (0, 0), (8.5, 0), 0.2)


def test_two_doors_of_one_room_that_are_both_shut_stay_open(hall):
    base, shut = (hall((1, -3, 3, -1.3), (1, -0.4, 3, 0.4), (1, 1.3, 3, 3)) for _ in range(2))
    shut.line((2, -1.3), (2, -0.4))
    shut.line((2, 0.4), (2, 1.3))
    assert same(cells_after(base, shut), base)


def test_a_new_room_is_added_through_a_door_that_was_open(hall):
    base, visit = hall(), with_annex(hall())
    base.opening(5, 1.0)
    assert alike(cells_after(base, visit), visit)


def test_the_map_grows_by_whole_cells_on_any_side():
    base, visit = Scene().room(-5, -3, 5, 3), with_annex(Scene().room(-5, -3, 5, 3))
    base.opening(5, 1.0)
    for turns in range(4):
        small, whole = (np.rot90(each.cells, turns) for each in (base, visit))
        rows, columns = np.nonzero(small != UNKNOWN)
        start = Grid(small, 0.05).cut(rows.min(), columns.min(), rows.max() + 1, columns.max() + 1)
        seen = Visit.of(Source(Grid(whole, 0.05)), Settings())
        grid = Upkeep.of(start).after(seen, Placement(AT_REST), Settings()).current.grid
        left, bottom = np.round(np.divide(grid.origin[:2], 0.05), 6).astype(int)
        assert np.array_equal(grid.cut(-bottom, -left, 400 - bottom, 400 - left).cells, whole)


@pytest.mark.parametrize(("width", "depth"), [(1.0, 1.0), (1.0, 3.0), (4.0, 3.0)])
def test_a_wall_before_unknown_space_is_contested_however_often_it_is_seen_through(
    hall, width, depth
):
    base, visit = hall(), with_annex(hall(), width, depth)
    upkeep = updated(base, visit)
    assert len(upkeep.contested)
    for _ in range(2):  # as from saved files
        again = hall()
        again.cells = upkeep.current.grid.cells
        upkeep = updated(again, visit)
    assert (upkeep.current.grid.cells[base.cells == OCCUPIED] == OCCUPIED).all()


def test_a_pane_of_glass_between_gaps_is_contested(hall):
    base = hall()
    base.opening(5, 1.6)
    base.line((5, -0.4), (5, 0.4))
    for _ in range(2):  # as from saved files
        base.cells = cells_after(base, with_annex(hall(), 1.6))
    assert base.read(base.cells, (5, 0)) == OCCUPIED


@pytest.mark.parametrize("paint", [(4.9, -0.6, 5.3, 0.6), (5, -0.8, 8, 0.8)], ids=["bar", "all"])
def test_a_stair_that_is_blocked_with_a_broad_brush_is_contested(hall, paint):
    base, (left, bottom, right, top) = hall(), paint
    base.opening(5, 1.5, UNKNOWN)
    base.area([(left, bottom), (right, bottom), (right, top), (left, top)], OCCUPIED)
    after = cells_after(base, with_annex(hall(), 1.4))
    assert (after[base.cells == OCCUPIED] == OCCUPIED).all()


def test_each_pane_in_a_row_of_them_is_contested(hall):
    base = hall()
    base.opening(5, 4.4)
    for y in -1.8, -0.4, 1.0:
        base.line((5, y), (5, y + 0.9))
    after = cells_after(base, with_annex(hall(), 4.4))
    assert (after[base.cells == OCCUPIED] == OCCUPIED).all()


def test_a_wall_drawn_across_a_corridor_is_contested(hall):
    base = with_annex(hall(), 1.0, 4)
    base.area([(7, -0.5), (9.2, -0.5), (9.2, 0.5), (7, 0.5)], UNKNOWN)
    base.line((7, -0.6), (7, 0.6))
    after = cells_after(base, with_annex(hall(), 1.0, 4))
    assert (after[base.cells == OCCUPIED] == OCCUPIED).all()


def test_a_wall_drawn_across_a_fan_is_contested(hall):
    base, visit = hall(), hall()
    for scene in base, visit:
        scene.fan(5, 1.0)
    base.line((5, -1), (5, 1))
    assert base.read(cells_after(base, visit, sure=True), (5, 0)) == OCCUPIED


@pytest.mark.parametrize("well", [(0, 0, 1.2, 2.6), (3.6, 1.6, 5, 3)], ids=["free", "in a corner"])
def test_a_rail_around_a_stairwell_is_contested(hall, well):
    base = hall(well)
    assert (cells_after(base, hall())[base.cells == OCCUPIED] == OCCUPIED).all()


def test_a_box_with_a_long_shadow_goes(hall):
    base = hall()
    base.area([(2, -0.5), (4.9, -1), (4.9, 1), (2, 0.5)], UNKNOWN)
    base.line((2, -0.5), (2, 0.5))
    assert (base.read(cells_after(base, hall()), (2, 0), (4, 0)) == FREE).all()


def test_a_wall_between_two_known_rooms_goes(hall):
    base = with_annex(hall(), 2, is_open=False)
    assert base.read(cells_after(base, with_annex(hall(), 2)), (5, 0)) == FREE


@pytest.mark.parametrize("by_edit", [False, True])
def test_a_wall_goes_where_the_robot_drove_behind_it_or_an_edit_says_so(hall, by_edit):
    base, visit = hall(), with_annex(hall())
    inside = Edit.of({"inside": (base.index((6, 0))[0] * base.resolution).tolist()})
    proof = {"edits": Edits((inside,))} if by_edit else {"driven": [(6, 0)]}
    assert base.connects(cells_after(base, visit, **proof) == FREE, (0, 0), (7.5, 0), 0.2)


def test_a_room_that_is_seen_only_through_a_crack_is_not_added(hall):
    base, visit = hall(), with_annex(hall(), 3, is_open=False)
    for scene in base, visit:
        scene.opening(5, 0.1)
    assert base.read(cells_after(base, visit), (7, 0)) == UNKNOWN


def test_the_permanent_map_has_only_what_never_moved(hall):
    fixed, first, second = (-3, 0, -2, 1), (0, 0, 1, 1), (2, -2, 3, -1)
    upkeep = updated(hall(fixed, first), hall(fixed, second), hall(fixed, first))
    assert same(upkeep.permanent.cells, hall(fixed))
    assert alike(upkeep.current.grid.cells, hall(fixed, first))


def test_a_visit_that_fits_reports_no_wall_as_torn():
    assert not len(updated(plain(), plain()).unfit)


def test_a_closet_that_the_visit_did_not_see_is_no_footprint():
    base = plain().room(5, 0, 6.5, 1.5)
    assert same(cells_after(base, plain()), base)


def test_a_visit_that_did_not_see_a_post_does_not_speak_against_it():
    base, hidden = plain(), plain()
    base.block((1, 1))
    hidden.area([(0, 0), (2, 0), (2, 2), (0, 2)], UNKNOWN)
    assert same(cells_after(base, hidden, plain()), base)


def test_a_visit_that_shows_nothing_changes_nothing(hall):
    assert same(cells_after(hall(), Scene()), hall())


def test_new_floor_with_no_wall_around_it_is_added():
    base, visit = Scene(side=30).room(-5, -3, 5, 3), Scene(side=30).room(-5, -3, 5, 3)
    base.opening(5, 1.0)
    visit.fan(5, 1.0, depth=6)
    assert base.read(cells_after(base, visit), (10, 0)) == FREE


def test_a_room_apart_is_added_only_if_the_robot_drove_in_it(hall):
    base, visit = hall(), hall().room(6, -1, 8, 1)
    assert base.read(cells_after(base, visit), (7, 0)) == UNKNOWN
    assert base.read(cells_after(base, visit, driven=[(7, 0)]), (7, 0)) == FREE


def test_a_small_post_in_a_new_room_is_added_with_it(hall):
    base, visit = hall(), with_annex(hall(), 2)
    base.opening(5, 2.0)
    visit.block((7, 0))
    assert base.read(cells_after(base, visit), (7, 0)) == OCCUPIED


def test_floor_that_the_visit_saw_in_a_new_pen_is_no_footprint():
    base, visit = Scene().room(-5, -3, 5, 3), Scene().room(-5, -3, 5, 3).room(0, 0, 1.5, 1.5)
    assert base.read(cells_after(base, visit), (0.7, 0.7)) == FREE


def test_driving_up_to_a_wall_does_not_show_that_there_is_floor_behind_it(hall):
    base = hall()
    assert base.read(cells_after(base, with_annex(hall()), driven=[(4.95, 0)]), (5, 0)) == OCCUPIED


def test_a_screen_that_leads_to_no_other_wall_is_no_door(hall):
    base, visit = hall(), hall()
    for scene in base, visit:
        scene.line((0, -3), (0, -1))
    visit.line((0, -1), (0, 0))
    assert not len(updated(base, visit).kept_open)


def test_a_recordings_sure_obstacles_count_as_hit_and_mended_walls_do_not():
    scene = Scene().room(-5, -3, 5, 3)
    scene.opening(5, 0.3, UNKNOWN)
    raw = Scene().room(-5, -3, 5, 3)
    raw.opening(5, 0.3, UNKNOWN)
    scene.block((1, 1))
    known = Evidence.of(scene.grid)
    sure = known.obstacle | known.floor & ~grow(known.obstacle, 10)
    source = Source(raw.grid, lambda _: replace(known, sure=sure))
    layers = Visit.of(source, Settings()).layers
    assert scene.read(layers.obstacle, (1, 1), (5, 0)).all()
    assert list(scene.read(layers.hit, (1, 1), (5, 0), (0, 0))) == [True, False, False]


def test_a_fine_visit_leaves_no_gap_in_the_walls_of_a_coarse_map():
    visit, canvas = Scene(0.025, 20).room(-5, -3, 5, 3), Scene(0.1, 20)
    layers = Visit.of(Source(visit.grid), Settings()).laid_on(canvas.grid, Placement(AT_REST))
    assert not canvas.connects(~layers.obstacle, (0, 0), (7, 0))
    assert not (layers.obstacle & layers.floor | layers.hit & layers.crossed).any()


def test_an_updated_map_is_edited_but_not_cleaned():
    base = Scene().room(-5, -3, 5, 3)
    base.dots([(1, 1)])
    upkeep, wall = Upkeep.of(base.grid), Edit.of({"wall": [(10, 10), (10, 10.5)]})
    cells = upkeep.corrected(base.grid, Settings(), Edits((wall,))).cells
    assert list(base.read(cells, (1, 1), (0, 0))) == [OCCUPIED, OCCUPIED]


def test_a_thing_that_blocks_one_side_of_a_pillar_appears():
    base, visit = (Scene().room(-5, -3, 5, 3) for _ in range(2))
    for scene in base, visit:
        put(scene, -0.2, -2.4, 0.2, -1.0)
    visit.line((0, -3), (0, -2.4))
    assert not len(updated(base, visit, visit).kept_open)


def test_only_walls_and_doors_are_reported_and_not_the_floor_around_them():
    base, shut, torn = (Scene().room(-5, -3, 5, 3) for _ in range(3))
    with_annex(base, 1.2)
    shut.opening(5, 1.2)
    shut.line((5, -0.6), (5, 0.6))
    for scene, y in (base, 0), (torn, 0.6):
        scene.room(-9, y - 1, -5, y + 1)
        scene.line((-5, y - 0.9), (-5, y + 0.9), FREE)
    walls, door = updated(base, torn).unfit, updated(base, shut).kept_open
    pane = updated(plain(), with_annex(plain())).contested
    for scene, places in (base, walls), (shut, door), (plain(), pane):
        assert set(sample(scene.cells, scene.grid.cells_at(places))) == {OCCUPIED}


def plain():
    return Scene().room(-5, -3, 5, 3)


def test_a_box_against_a_wall_that_is_a_little_off_appears_without_that_wall():
    visit = plain()
    visit.line((-5, 2.9), (5, 2.9))
    put(visit, 0, 2.2, 0.6, 2.9)
    assert list(visit.read(cells_after(plain(), visit), (0.3, 2.2), (3, 2.9))) == [OCCUPIED, FREE]


def test_a_room_behind_a_chink_that_only_the_visit_shows_is_not_added():
    visit = with_annex(plain(), 2, is_open=False)
    visit.opening(5, 0.3)
    assert same(cells_after(plain(), visit), plain())


def test_a_wall_does_not_go_unless_floor_was_seen_behind_it():
    visit = plain()
    visit.opening(5, 2)
    assert same(cells_after(plain(), visit), plain())


def test_a_solid_black_thing_in_the_open_appears_and_goes():
    visit = plain()
    visit.block((-1, -1), 40)
    assert same(cells_after(plain(), visit), visit)
    assert same(cells_after(visit, plain()), plain())


def test_a_black_area_against_a_wall_may_be_a_stair_and_is_contested():
    base = plain()
    base.block((0, -3), 32)
    assert same(cells_after(base, plain()), base)


def test_a_black_box_against_a_wall_goes_if_it_is_too_small_for_a_stair():
    base = plain()
    base.block((0, -3), 22)
    assert base.read(cells_after(base, plain()), (0.5, -2.4)) == FREE


def test_a_screen_that_stands_out_from_a_wall_goes_with_its_shadow():
    base = plain()
    base.area([(2, -2.95), (4, -2.95), (4, -1.5), (2, -1.5)], UNKNOWN)
    base.line((2, -3), (2, -1.5))
    assert (base.read(cells_after(base, plain()), (2, -2), (3, -2)) == FREE).all()


def test_a_cupboard_goes_though_the_base_lacks_the_wall_behind_it():
    base = plain()
    put(base, 0, -3, 1.2, -2.3)
    base.line((0.05, -3), (1.15, -3), UNKNOWN)
    assert list(base.read(cells_after(base, plain()), (0.6, -2.3), (0.6, -3))) == [FREE, OCCUPIED]


def test_a_track_that_strays_onto_a_wall_does_not_show_floor_behind_it():
    after = cells_after(plain(), with_annex(plain()), driven=[(5, 0)])
    assert plain().read(after, (5, 0)) == OCCUPIED


def test_new_screens_in_a_row_are_no_wall_with_a_door():
    visit = plain()
    for x in -2, -0.85, 0.3:
        visit.line((x, 0), (x + 1, 0))
    screens = visit.cells != plain().cells
    assert not shut_doors(screens, Evidence.of(plain().grid), 0.1).any()


def test_a_box_in_line_with_a_wall_is_no_door():
    base, visit = plain(), plain()
    for scene in base, visit:
        scene.line((0, -3), (0, -0.45))
        scene.line((0, 1), (0, 2))
    put(visit, -0.2, -0.4, 0.2, 0.5)
    box = (visit.cells == OCCUPIED) & (base.cells == FREE)
    assert not shut_doors(box, Evidence.of(base.grid), 0.1).any()


def test_a_room_with_a_pinhole_in_its_wall_is_still_a_known_room():
    base = with_annex(plain(), 2, is_open=False)
    base.dots([(8, 0)], UNKNOWN)
    assert base.read(cells_after(base, with_annex(plain(), 2)), (5, 0)) == FREE


def test_a_room_whose_floor_runs_into_a_chink_is_still_a_known_room():
    base = with_annex(plain(), 2, is_open=False)
    base.line((8, -0.05), (8, 0.05), FREE)
    assert base.read(cells_after(base, with_annex(plain(), 2)), (5, 0)) == FREE


def test_a_box_near_a_shut_door_appears():
    base, visit = with_annex(plain(), 1.2), with_annex(plain(), 1.2, is_open=False)
    put(visit, 3.7, -0.3, 4.2, 0.3)
    assert list(base.read(cells_after(base, visit), (3.7, 0), (5, 0))) == [OCCUPIED, FREE]


def test_a_thing_that_has_gone_from_where_no_robot_fits_leaves_no_hole():
    visit = plain().room(5, -0.1, 7, 0.1)
    old = Evidence.of(visit.grid)
    gone, hole = np.zeros((2, *visit.cells.shape), bool)
    gone[199:202, 320], hole[199:202, 321:323] = True, True
    old = replace(old, obstacle=old.obstacle | gone, floor=old.floor & ~(gone | hole))
    seen = Visit.of(Source(visit.grid), Settings()).layers._replace(floor=visit.cells == FREE)
    assert _grown(old, gone, seen, 12).floor[hole].all()


def test_a_thing_that_was_glimpsed_outside_the_walls_is_not_added():
    visit = plain()
    put(visit, 6.8, -2.5, 8.5, -2.2)
    assert same(cells_after(plain(), visit), plain())


def test_a_mark_that_only_cleaning_drew_is_no_sighting():
    marked = plain()
    marked.line((1, 1), (1.35, 1))
    seen = Visit.of(Source(marked.grid), Settings())
    drawn = replace(seen, layers=seen.layers._replace(hit=plain().cells == OCCUPIED))
    upkeep = Upkeep.of(plain().grid)
    for visit in drawn, seen:
        upkeep = upkeep.after(visit, Placement(AT_REST), Settings())
    assert same(upkeep.current.grid.cells, plain())


@pytest.mark.parametrize(
    "wall", [[(1, -1), (1, 1)], [(5, -1), (5, 1)]], ids=["on floor", "in a gap"]
)
def test_a_wall_that_only_cleaning_drew_is_not_added(wall):
    base, visit = plain(), plain()
    for scene in base, visit:
        scene.opening(5, 2, UNKNOWN)
    visit.line(*wall)
    seen = Visit.of(Source(visit.grid), Settings())
    drawn = replace(seen, layers=seen.layers._replace(hit=base.cells == OCCUPIED))
    upkeep = Upkeep.of(base.grid).after(drawn, Placement(AT_REST), Settings())
    assert same(upkeep.current.grid.cells, base)


def test_the_legs_of_a_table_appear_though_one_stands_close_to_a_new_screen():
    table, legs = plain(), [(0, 0), (1.2, 0), (0, 0.7), (1.2, 0.7)]
    for leg in legs:
        table.block(leg)
    table.line((-0.15, 0), (-1.5, 0))
    assert (table.read(cells_after(plain(), table), *legs) == OCCUPIED).all()


def test_the_legs_of_a_table_go_after_one_visit():
    table = plain()
    for leg in (0, 0), (1.2, 0), (0, 0.7), (1.2, 0.7):
        table.block(leg)
    assert same(cells_after(table, plain()), plain())


def test_two_posts_along_a_wall_are_not_one_large_change():
    base = plain()
    base.dots([(-2, 2.75), (2, 2.75)])
    assert same(cells_after(base, plain()), base)


def as_drawn(scene):
    """Return the layers of a visit that cleaning has left as it was."""
    walls, floor = scene.cells == OCCUPIED, scene.cells == FREE
    return Layers(walls, floor, walls, floor, *np.zeros((2, *floor.shape), bool))


@pytest.mark.parametrize("is_sure", [False, True])
def test_a_post_is_proved_gone_by_its_own_cells_and_not_by_the_floor_around(is_sure):
    base = plain()
    base.block((0, 0))
    seen = as_drawn(plain())._replace(sure=(base.cells == FREE) | is_sure)
    _, gone = changes(Reference(base.grid), seen, [Reference(plain().grid)], Settings())
    assert gone.any() == is_sure


def test_a_speck_that_no_beam_hit_does_not_appear_with_the_screen_beside_it():
    visit = plain()
    visit.line((0, -1), (0, 1))
    hit = visit.cells == OCCUPIED
    visit.dots([(0.1, 0)])
    seen, visits = as_drawn(visit)._replace(hit=hit), [Reference(visit.grid)] * 2
    appeared, _ = changes(Reference(plain().grid), seen, visits, Settings())
    assert list(visit.read(appeared, (0, 0), (0.1, 0))) == [True, False]


@pytest.mark.parametrize("posts", [3, 4])
def test_it_takes_four_posts_to_make_a_row_even_from_the_corner_of_the_map(posts):
    scene = plain()
    marks, places = np.zeros(scene.cells.shape, bool), 10 * np.arange(1, posts + 1)
    marks[places, places] = True
    assert _regular(marks, Evidence.of(scene.grid), as_drawn(scene)).any() == (posts == 4)


def contested_by(visit):
    """Return what is contested if `visit` shows floor in place of a wall of the plain hall."""
    old, seen = Evidence.of(plain().grid), as_drawn(visit)
    return contested(old.obstacle & seen.floor, old, seen)


def test_only_the_space_behind_a_contested_wall_is_withheld():
    _, space = contested_by(with_annex(plain()))
    assert list(plain().read(space, (4.9, 0), (5.1, 0))) == [False, True]


def test_a_wall_is_not_contested_for_floor_that_begins_well_behind_it():
    visit = with_annex(plain())
    visit.area([(5.05, -1), (5.15, -1), (5.15, 1), (5.05, 1)], UNKNOWN)
    assert not contested_by(visit)[0].any()
