"""Rules that later steps often hide, each tested at the step that applies it."""

from dataclasses import replace

import numpy as np
import pytest
from scenes import Scene

from rpca_map_cleaner import Settings
from rpca_map_cleaner.cleaning.barriers import find_barriers
from rpca_map_cleaner.cleaning.closing import Trial, square_off
from rpca_map_cleaner.cleaning.debris import _around, _in_sight
from rpca_map_cleaner.cleaning.evidence import Evidence
from rpca_map_cleaner.cleaning.finishing import finish
from rpca_map_cleaner.cleaning.glass import _outdoors
from rpca_map_cleaner.cleaning.marks import Marks
from rpca_map_cleaner.cleaning.masks import grow, shrink
from rpca_map_cleaner.cleaning.mending import _unseen_walls, mend_walls
from rpca_map_cleaner.cleaning.noise import _fleeting, sort_marks
from rpca_map_cleaner.cleaning.openings import Openings
from rpca_map_cleaner.cleaning.outline import Building, connected_ways, find_building
from rpca_map_cleaner.cleaning.patterns import nearest_posts
from rpca_map_cleaner.cleaning.streaks import _dark_faces, fill_streaks, narrow_parts
from rpca_map_cleaner.cleaning.structure import low_rank_structure
from rpca_map_cleaner.cleaning.views import (
    _closed_sites,
    _mouths,
    _reachable,
    _with_own_walls,
    floor_around,
    judge_views,
)
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN


def box(left, bottom, right, top):
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def mask(*sides):
    scene = Scene()
    scene.area(box(*sides))
    return scene.cells == FREE


def studied(scene, **masks):
    """Return the evidence of `scene`, its sorted marks and L."""
    evidence = replace(Evidence.of(scene.grid), **masks)
    structure = low_rank_structure(evidence.obstacle, 2.4 / scene.resolution)
    return evidence, sort_marks(evidence, structure, Settings()), structure


def without_walls(structure):
    return replace(structure, levels=np.zeros_like(structure.levels))


def judged(scene, settings):
    evidence, marks, structure = studied(scene)
    return judge_views(evidence, find_building(evidence, marks, structure), marks, settings)


def stretch(*cells):
    return Trial.of(Openings(np.array(cells, complex), np.array([0]), np.array([len(cells) - 1])))


@pytest.fixture
def room():
    return Scene().room(-6, -2.5, 0, 2.5)


def closes_bay(ends=(0, 40), direction=1, screen=np.s_[:0], unseen=np.s_[:0]):
    """Say whether a wall along row 20 may cut off a deep bay. `ends` are columns with a wall."""
    bay = stretch(*(x + 1j * (20 + min(x, 40 - x, 10)) for x in range(41)))
    walls, seen = np.zeros((40, 41), bool), np.ones((40, 41), bool)
    walls[20, ends], walls[screen], seen[unseen] = True, True, False
    evidence = Evidence(0.05, walls, ~walls, *np.zeros((3, 40, 41), bool))
    return bay.best_wall(np.array([direction], complex), ~walls, seen, evidence, 0.1)[1][0]


@pytest.mark.parametrize("row", [10, 15])
def test_a_closing_wall_does_not_cut_off_the_way_round_a_screen(row):
    assert not closes_bay(screen=np.s_[row, 12:29])
    assert closes_bay(screen=np.s_[row, :5])


@pytest.mark.parametrize("doubt", [{"ends": 0}, {"ends": 40}, {"direction": 0}], ids=str)
def test_a_deep_bay_is_cut_off_only_by_a_wall_that_carries_on_at_both_ends(doubt):
    assert not closes_bay(**doubt)


def test_a_closing_wall_crosses_no_unseen_ground_even_near_its_end():
    assert not closes_bay(unseen=np.s_[20, 2:5])


def test_an_outline_all_round_a_hole_is_not_closed_by_a_single_cell():
    ring, floor = stretch(5 + 4j, 4 + 5j, 5 + 6j, 6 + 5j, 5 + 4j), np.ones((20, 20), bool)
    evidence = Evidence(0.05, ~floor, floor, ~floor, ~floor, ~floor)
    assert not ring.best_wall(np.zeros(1, complex), floor, floor, evidence, 0.1)[1][0]


def test_a_stretch_with_no_notch_is_split_where_it_bulges_most():
    bulge = stretch(0, 1 + 1j, 2 + 2j, 3 + 3j, 4 + 2j, 5 + 1j, 6)
    assert bulge.worst_points(np.zeros((9, 9), bool)).tolist() == [3]


def test_a_stretch_is_never_split_at_its_end_which_would_go_on_for_ever():
    dent = stretch(3j, 1 + 2j, 2 + 2j, 3 + 3j)
    assert dent.worst_points(np.ones((9, 9), bool))[0] in (1, 2)


def test_squaring_off_keeps_no_floor_that_holds_no_way(room):
    room.room(1, 0, 2, 1)
    evidence, _, structure = studied(room)
    floor = square_off(evidence.floor, mask(-5, -2, -1, 2), evidence, structure, 0.1)
    assert list(room.read(floor, (-3, 0), (1.5, 0.5))) == [True, False]


def test_squaring_off_gains_no_floor_in_a_notch_too_short_for_a_wall():
    scene = Scene(side=5).room(-2, -2, 2, 2)
    evidence, _, structure = studied(scene)
    floor = (mask(-1, -1, 1, 0) | mask(0.9, 0, 0.95, 0.1))[150:250, 150:250]
    floor = square_off(floor, shrink(floor, 2), evidence, structure, 0.1)
    assert list(scene.read(floor, (0.8, 0.05), (0.85, 0.05))) == [True, False]


def test_a_mark_that_is_no_post_does_not_become_part_of_the_fence_beside_it(room):
    room.dots([*((x, 0) for x in np.arange(-5, -2, 0.2)), (-4, 0.1)])
    evidence = Evidence.of(room.grid)
    marks = Marks.of(evidence.obstacle)
    walls = marks.sizes > 1
    posts = ~walls & marks.touching(mask(-6, 0, 0, 0))
    assert np.array_equal(find_barriers(marks, posts, walls, evidence, Settings()), posts)


@pytest.mark.parametrize(("x", "is_recess"), [(0.05, True), (0.3, False), (1.5, False)])
def test_a_small_fan_keeps_its_walls_only_beside_the_floor(room, x, is_recess):
    around = _around(mask(-6, -2, 0, 2), mask(x, 0, x + 0.5, 0.5), Evidence.of(room.grid))
    assert room.read(around, (x + 0.55, 0.25)) == is_recess


def test_floor_is_in_sight_only_as_far_as_a_lidar_sees():
    floor, walls = np.zeros((9, 99), bool), np.pad(np.zeros((7, 97), bool), 1, constant_values=True)
    floor[2:7, 2:9] = True
    assert _in_sight(np.array([20 + 4j, 80 + 4j]), floor, walls, 40).tolist() == [True, False]


def test_finishing_keeps_a_speck_within_the_building_that_no_ray_could_reach(room):
    room.room(-4, -1, -2, 1).area(box(-3.95, -0.95, -2.05, 0.95), UNKNOWN)
    room.dots([(-3, 0)])
    assert room.read(room.cleaned(), (-3, 0)) == UNKNOWN
    assert room.read(room.cleaned(Settings(finish=True)), (-3, 0)) == OCCUPIED


@pytest.mark.parametrize("is_sure", [False, True])
def test_a_wall_that_was_not_seen_is_drawn_only_beside_sure_floor(room, is_sure):
    room.opening(0, 0.4, UNKNOWN)
    sure = (room.cells == OCCUPIED) | mask(-5, -2, -0.05 if is_sure else -4, 2)
    evidence, _, structure = studied(room, sure=sure)
    assert _unseen_walls(evidence, structure).any() == is_sure


def test_a_wall_that_sure_floor_stops_just_short_of_is_not_thickened(room):
    room.line((-0.05, -1), (-0.05, 1), UNKNOWN)
    evidence, _, structure = studied(room, sure=room.cells == FREE)
    assert not _unseen_walls(evidence, structure.holding(grow(evidence.obstacle))).any()


@pytest.mark.parametrize(
    ("beside", "size", "is_noisy"), [([], 1, True), ([], 2, False), ([3], 1, False)]
)
def test_only_many_lone_cells_show_that_a_coarse_map_is_noisy(beside, size, is_noisy):
    evidence = Evidence.of(Scene(0.1).room(-3, -3, 3, 3).grid)
    posts = np.append(50j, np.add.outer(20 * np.arange(12), [0, *beside]))
    sizes, asked = np.append(1, np.full(len(posts) - 1, size)), np.ones(len(posts), bool)
    assert _fleeting(sizes, posts, nearest_posts(posts), asked, evidence)[0] == is_noisy


def test_a_noisy_coarse_map_loses_its_lone_cells_but_keeps_a_lone_piece_of_two():
    scene = Scene(0.1).room(-6, -2.5, 0, 2.5)
    noise = [(x, y + 0.3 * np.sin(5 * x * y)) for x in np.arange(-5.5, -1, 0.9) for y in (-2, 0, 1)]
    scene.dots([*noise, (-0.6, 2), (-0.6, 1.9)])
    assert list(scene.read(scene.cleaned(), noise[0], (-0.6, 2))) == [FREE, OCCUPIED]


@pytest.mark.parametrize("resolution", [0.05, 0.1])
def test_marks_that_are_held_as_wall_make_no_thicket(resolution):
    scene = Scene(resolution).room(-6, -2.5, 0, 2.5)
    scene.dots(np.random.default_rng(0).uniform((-4, -1), (-2, 1), (110, 2)))
    evidence, marks, structure = studied(scene)
    assert marks.thickets.any()
    assert not sort_marks(evidence, structure.holding(evidence.obstacle), Settings()).thickets.any()


def test_long_marks_make_no_thicket_however_close_they_lie(room):
    for x in np.arange(-5, -3, 0.45):
        for y in np.arange(-1, 1, 0.1):
            room.line((x, y), (x + 0.35, y))
    evidence, _, structure = studied(room)
    assert not sort_marks(evidence, without_walls(structure), Settings()).thickets.any()


def test_a_hollow_wall_does_not_vouch_for_its_own_inside(room):
    room.room(0, -2.5, 3, 2.5).area(box(-0.1, -1, 0.1, 1), UNKNOWN)
    evidence, marks, structure = studied(room)
    structure = structure.holding(mask(-0.1, -1, 0.1, 1))
    filled = fill_streaks(evidence, np.zeros_like(marks.walls), structure)
    assert not room.read(filled.floor, (0, 0))


def test_a_short_dark_break_in_a_wall_of_l_is_no_streak(room):
    room.room(0, -2.5, 3, 2.5).opening(0, 0.2, UNKNOWN)
    evidence, marks, structure = studied(room)
    assert not room.read(
        fill_streaks(evidence, np.zeros_like(marks.walls), structure).floor, (0, 0)
    )


def test_the_narrow_parts_of_a_mask_lie_within_it(room):
    strip = mask(0, 0, 3, 0.1)
    assert np.array_equal(narrow_parts(strip, Evidence.of(room.grid)), strip)


def test_the_inside_of_a_black_area_is_no_wall_of_l(room):
    room.area(box(0, -5, 8, 5), OCCUPIED)
    assert not studied(room)[2].above(0)[mask(2, -3, 6, 3)].any()


def test_glass_pays_for_an_outline_as_a_wall_does():
    scene = Scene()
    scene.area(box(-3.5, -3.5, 3.5, 3.5))
    panes = grow(scene.cells == FREE) & (scene.cells != FREE)
    assert not find_building(*studied(scene)).inside.any()
    assert scene.read(find_building(*studied(scene, glass=panes)).inside, (0, 0))


def test_l_pays_for_no_outline_where_no_wall_was_seen():
    scene = Scene()
    scene.area(box(-3.5, -3.5, 3.5, 3.5))
    evidence, marks, structure = studied(scene)
    assert not find_building(evidence, marks, structure.holding(evidence.unknown)).inside.any()


@pytest.mark.parametrize("resolution", [0.05, 0.025])
def test_one_wall_does_not_pay_for_three_open_sides_however_small_the_cells(resolution):
    scene = Scene(resolution, side=8)
    scene.area(box(-2, -1, 2, 1))
    scene.line((-2, 1), (2, 1))
    assert not find_building(*studied(scene)).inside.any()


def test_a_scrap_of_floor_beside_the_view_through_a_pane_goes_with_it(room):
    room.fan(0, 1, spread=0.5)
    room.area(box(0.35, 1, 0.45, 1.1))
    evidence = replace(Evidence.of(room.grid), glass=mask(0, -0.5, 0, 0.5))
    assert room.read(_outdoors(evidence, mask(-6, -2.5, -0.05, 2.5)), (0.4, 1.05))


def test_floor_is_not_made_where_a_way_has_since_been_barred(room):
    ways = shrink(room.cells == FREE, 2)
    room.dots([(-3, 0)])
    floor = floor_around(ways, Evidence.of(room.grid), np.zeros_like(ways))
    assert not room.read(floor, (-3, 0))


def sites(scene):
    evidence, marks, structure = studied(scene)
    return _closed_sites(evidence, find_building(evidence, marks, structure), marks.walls)


def test_ground_behind_a_thick_wall_is_part_of_the_closed_site(room):
    room.area(box(0, -1, 0.3, 1), OCCUPIED)
    room.area(box(0.35, -0.3, 2, 0.3))
    assert room.read(sites(room), (1.5, 0))


def test_ground_a_little_way_behind_a_thin_wall_is_a_site_of_its_own(room):
    room.area(box(0.35, -0.3, 2, 0.3))
    assert not room.read(sites(room), (1.5, 0))


def test_ground_that_only_a_long_wall_leads_to_is_a_site_of_its_own(room):
    room.line((0, 0), (2, 0))
    room.area(box(2.05, -0.3, 4, 0.3))
    assert list(room.read(sites(room), (-3, 0), (3, 0))) == [True, False]


def test_a_room_keeps_its_narrow_parts_but_a_touch_of_it_keeps_no_view(room):
    room.area(box(1, -1, 4, 1))
    evidence = Evidence.of(room.grid)
    ways = shrink(evidence.floor, 2)
    rooms = ways & mask(-6, -3, 1.5, 3) & ~mask(0, 0.2, 2, 3)
    kept = _reachable(evidence, Building(ways, rooms, rooms, rooms), np.ones_like(ways), 6)
    assert list(room.read(kept, (-0.2, 0), (1.45, 0))) == [True, False]


@pytest.mark.parametrize(
    ("top", "gap", "is_mended"), [(0, UNKNOWN, True), (0.4, UNKNOWN, False), (0, FREE, False)]
)
def test_only_an_unseen_pinhole_is_mended_where_no_wall_runs_on(room, top, gap, is_mended):
    room.line((0, 0), (0, top), gap)
    evidence, marks, structure = studied(room)
    mended = mend_walls(evidence, marks, without_walls(structure), Settings())
    assert room.read(mended.obstacle, (0, 0)) == is_mended


def test_the_hollow_of_a_post_is_no_streak_though_no_wall_runs_through_it(room):
    room.block((-3, 0), 5)
    room.block((-2.95, 0.05), 3, UNKNOWN)
    evidence, marks, structure = studied(room)
    filled = fill_streaks(evidence, marks.walls, without_walls(structure))
    assert np.array_equal(filled.floor, evidence.floor)


def test_only_the_walls_that_l_holds_pay_for_an_open_side():
    scene = Scene().room(-2, -1, 0, 1)
    scene.opening(0, 1.9)
    evidence, marks, structure = studied(scene)
    assert find_building(evidence, marks, structure).inside.any()
    assert not find_building(evidence, marks, without_walls(structure)).inside.any()


@pytest.mark.parametrize("seen_as", [None, "rays", "floor"])
def test_finishing_drops_what_frayed_rays_or_floor_with_no_way_met_in_a_courtyard(seen_as):
    scene = Scene().room(-8, -8, 8, 8).room(-2, -2, 2, 2)
    scene.area(box(-1.95, -1.95, 1.95, 1.95), UNKNOWN)
    scene.block((0, 0), 3)
    evidence, marks, structure = studied(scene)
    building, views = find_building(evidence, marks, structure), judged(scene, Settings())
    yard = mask(-1.5, -1.5, 1.5, 1.5) & evidence.unknown
    if seen_as == "rays":
        views = replace(views, rays=yard)
    if seen_as == "floor":
        evidence = evidence.with_floor(yard)
    done = finish(evidence, building, views, marks, structure, Settings())
    assert scene.read(done.obstacle, (0, 0)) == (not seen_as)


@pytest.mark.parametrize("is_seen", [False, True])
def test_an_alcove_ends_on_a_wall_that_was_seen_and_not_on_l_alone(room, is_seen):
    room.fan(0, 0.8, depth=1.5, spread=0.4)
    room.line((1.55, -1), (1.55, 1), OCCUPIED if is_seen else UNKNOWN)
    evidence, marks, structure = studied(room)
    ways = shrink(evidence.floor, 2)
    building = Building(ways, *[ways & mask(-6, -3, 0, 3)] * 3)
    views = judge_views(evidence, building, marks, Settings())
    structure = structure.holding(mask(1.55, -1, 1.55, 1))
    done = finish(evidence, building, views, marks, structure, Settings())
    assert room.read(done.floor, (1.2, 0)) == is_seen


def test_a_view_that_the_user_rejects_takes_no_deep_slot_elsewhere_with_it(room):
    room.room(0, -0.1, 1.5, 0.1).opening(0, 0.1)
    evidence, marks, structure = studied(room)
    building, views = find_building(evidence, marks, structure), judged(room, Settings())
    done = finish(evidence, building, views, marks, structure, Settings(), mask(-9, 0, -7, 1))
    assert room.read(done.floor, (1.2, 0))


def test_a_closet_that_a_wide_robot_cannot_enter_is_no_fan(room):
    room.room(0, -0.5, 2, 0.5).opening(0, 0.1)
    room.line((3.2, 0.4), (3.2, 1.8))
    assert room.read(room.cleaned(Settings(robot_radius=0.3)), (3.2, 1)) == OCCUPIED


def test_a_room_that_is_too_narrow_for_a_wide_robot_stays(room):
    room.room(0, -0.45, 4, 0.45)
    assert room.read(room.cleaned(Settings(robot_radius=0.5)), (3, 0)) == FREE


def test_the_rays_through_a_crack_that_a_tiny_robot_can_pass_are_no_fan(room):
    room.fan(0, 0.05, depth=3, spread=0.3)
    room.line((0, -0.3), (3.6, 1.9), UNKNOWN)
    assert not judged(room, Settings(robot_radius=0.03)).fans.any()


def test_a_small_robot_gains_no_ground_that_it_cannot_reach(room):
    room.area(box(0.05, -1, 2, 1))
    assert not room.read(judged(room, Settings(robot_radius=0.05)).floor, (1, 0))


def test_the_walls_of_one_glimpsed_room_do_not_vouch_for_a_patch_elsewhere(room):
    room.room(0, -1.5, 3, 1.5).area(box(-0.1, -0.5, 0.15, 0.5), UNKNOWN)
    room.area(box(-8, -0.5, -6, 0.5))
    room.area(box(-6.15, -0.5, -5.9, 0.5), UNKNOWN)
    evidence, marks, _ = studied(room)
    ways = shrink(evidence.floor, 2)
    rooms = ways & mask(-6, -3, 0, 3)
    views = judge_views(evidence, Building(ways, rooms, rooms, ways), marks, Settings())
    assert list(room.read(views.ways, (2, 0), (-7, 0))) == [True, False]
    assert not (views.ways & ~ways).any()


def test_a_scrap_of_floor_among_clutter_is_no_room_with_walls_of_its_own(room):
    scrap, clutter = mask(1, 0, 1.5, 0.5), mask(0.8, -0.2, 1.7, 0.7)
    evidence = Evidence.of(room.grid)
    assert not _with_own_walls(scrap, evidence.floor, clutter & ~scrap, 6, evidence).any()


def test_a_crack_right_behind_a_post_is_no_passage(room):
    room.opening(0, 0.2)
    room.line((0, 0), (1, 0), FREE)
    room.block((-0.15, 0))
    assert room.read(mend_walls(*studied(room), Settings()).obstacle, (0, 0))


def test_a_dark_break_between_two_rooms_is_no_passage(room):
    room.room(0, -2.5, 3, 2.5).opening(0, 0.3, UNKNOWN)
    assert room.read(mend_walls(*studied(room), Settings()).obstacle, (0, 0))


@pytest.mark.parametrize(("radius", "is_joined"), [(0.5, False), (1, True)])
def test_a_diagonal_step_is_a_way_only_for_a_robot_that_cannot_slip_through_a_wall(
    radius, is_joined
):
    labels = connected_ways(np.eye(2, dtype=bool), radius).labels
    assert (labels[0, 0] == labels[1, 1]) == is_joined


def test_a_huddle_of_lone_cells_is_noise_even_on_a_tidy_coarse_map():
    scene = Scene(0.1).room(-6, -2.5, 0, 2.5)
    scene.dots([(-3.3, 0), (-3, 0), (-3, 0.3)])
    assert scene.read(studied(scene)[1].noise, (-3, 0))


def test_lone_cells_outside_a_coarse_building_do_not_make_noise_of_a_leg_in_it():
    scene = Scene(0.1).room(-6, -2.5, 0, 2.5)
    scene.dots([(-3, 0), *np.random.default_rng(0).uniform((1, -9), (9, 9), (30, 2))])
    assert scene.read(scene.cleaned(), (-3, 0)) == OCCUPIED


def test_a_gap_in_a_lattice_does_not_make_a_speck_elsewhere_regular(room):
    lattice = [(x, y) for x in (-5, -4.5, -4, -3.5) for y in (-2, -1.5, -1, -0.5)]
    room.dots([*lattice[:5], *lattice[6:], (-1.2, 1.85)])
    assert list(room.read(studied(room)[1].regular, lattice[0], (-1.2, 1.85))) == [True, False]


def test_sure_floor_out_of_reach_is_no_fan_and_a_sure_wall_is_no_floor(room):
    room.line((0.1, 0), (2, 0), FREE)
    evidence, marks, structure = studied(room, sure=room.cells != UNKNOWN)
    views = judge_views(evidence, find_building(evidence, marks, structure), marks, Settings())
    assert list(room.read(views.floor, (1, 0), (0, 1))) == [True, False]


def test_a_row_of_specks_bounds_no_room():
    scene = Scene().room(-3, -3, 0, 3)
    scene.opening(0, 5.9)
    scene.dots([(0, y) for y in np.arange(-2.8, 3, 0.25)])
    evidence, marks, structure = studied(scene)
    for specks, is_closed in (np.zeros_like(marks.specks), True), (mask(0, -3, 0, 3), False):
        building = find_building(evidence, replace(marks, specks=specks), structure)
        assert building.closed_rooms.any() == is_closed


def test_finishing_keeps_a_small_building_of_which_only_two_walls_were_seen():
    scene = Scene()
    scene.area(box(-2, -2, 2, 2))
    scene.line((-2, -2), (2, -2))
    scene.line((2, -2), (2, 2))
    scene.area(box(4, 0, 6, 1))
    cells = scene.cleaned(Settings(finish=True))
    assert list(scene.read(cells, (0, 0), (5, 0.5))) == [FREE, UNKNOWN]


def test_finishing_drops_a_scrap_of_floor_that_ends_on_a_wall_apart_from_the_building(room):
    room.area(box(3, -0.5, 4, 0.5))
    room.line((4, -1.5), (4, 1.5))
    assert room.read(room.cleaned(Settings(finish=True)), (3.5, 0)) == UNKNOWN


def test_a_doorway_that_the_robot_fits_into_is_not_mended_for_a_shadow_behind_it(room):
    room.room(0, -2, 0.4, 2).opening(0, 0.4)
    room.line((0.15, -1), (0.15, 1), UNKNOWN)
    assert not room.read(mend_walls(*studied(room), Settings()).obstacle, (0, 0))


@pytest.mark.parametrize("is_sure", [False, True])
def test_ground_out_of_reach_stays_if_it_was_seen_through_a_door_that_has_shut(room, is_sure):
    room.area(box(0.05, -1, 3, 1))
    evidence, marks, structure = studied(room, sure=mask(1, 0, 2, 1) & is_sure)
    views = judge_views(evidence, find_building(evidence, marks, structure), marks, Settings())
    assert room.read(views.ways, (2, -0.5)) == is_sure


def test_a_crack_that_was_not_mended_is_sealed_with_its_fan(room):
    room.fan(0, 0.08)
    assert room.read(judged(room, Settings()).seals, (0, 0))


@pytest.mark.parametrize("is_fan", [False, True])
def test_a_frosted_window_is_sealed_only_with_a_fan_behind_it(room, is_fan):
    room.fan(0, 0.8)
    evidence, marks, _ = studied(room)
    view = evidence.floor & mask(0, -2, 3, 2)
    mouths = _mouths(evidence.floor & ~view, view & is_fan, view, evidence, marks, Settings())
    assert len(mouths.widths) == is_fan


def test_a_hole_in_the_floor_is_no_mouth_of_a_fan(room):
    evidence, marks, _ = studied(room)
    hole = mask(-3, 0, -2.9, 0.1)
    assert not len(_mouths(evidence.floor & ~hole, hole, hole, evidence, marks, Settings()).widths)


@pytest.mark.parametrize(("depth", "is_face"), [(0, True), (0.6, False)])
def test_a_dark_face_needs_floor_that_ends_straight_along_it(room, depth, is_face):
    room.area(box(-depth, -0.5, 0, 0.5), UNKNOWN)
    evidence, marks, _ = studied(room)
    assert _dark_faces(evidence, marks.walls).any() == is_face
