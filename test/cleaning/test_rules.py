"""Small scenes for the finer rules: streaks, mends, views, debris and finishing."""

from dataclasses import replace

import numpy as np
import pytest
from scenes import Scene, scattered

from rpca_map_cleaner import Grid, Settings, clean
from rpca_map_cleaner.cleaning.evidence import Evidence
from rpca_map_cleaner.cleaning.noise import sort_marks
from rpca_map_cleaner.cleaning.pipeline import decide
from rpca_map_cleaner.cleaning.structure import low_rank_structure
from rpca_map_cleaner.cleaning.windows import known_windows
from rpca_map_cleaner.cleaning.zones import has_zones
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN

FINISH = Settings(finish=True)


def box(left, bottom, right, top):
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


@pytest.fixture
def room():
    return Scene(side=30).room(-6, -2.5, 0, 2.5)


def test_a_streak_between_two_parallel_walls_is_no_wall(room):
    for y in (-0.4, 0.4):
        room.line((-4.5, y), (-1.5, y))
    room.area(box(-3, -0.35, -2.95, 0.35), UNKNOWN)
    assert room.read(room.cleaned(), (-3, 0)) == FREE


def test_a_long_shadow_from_the_end_of_a_wall_is_no_wall(room):
    room.line((-3, -2.5), (-3, -1))
    room.line((-3, -0.95), (-3, 2.45), UNKNOWN)
    assert room.connects(room.cleaned() == FREE, (-4, 1), (-2, 1), 0.3)


def test_a_bent_streak_between_the_ends_of_two_walls_is_no_wall(room):
    room.line((-3, -2.5), (-3, -0.5))
    room.line((-3, 2.5), (-3, 0.5))
    for y in (-0.45, 0.45):
        room.line((-3, y), (-2.3, 0), UNKNOWN)
    assert room.connects(room.cleaned() == FREE, (-4, 0), (-1, 0), 0.15)


def test_a_pinhole_is_closed_even_where_no_wall_runs_on():
    scene = Scene(side=10)
    angles = np.linspace(0, 2 * np.pi, 200)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    scene.area(2 * ring)
    scene.area(0.35 * ring, OCCUPIED)
    scene.area(0.27 * ring, UNKNOWN)
    scene.line((0, 0), (0.35, 0), UNKNOWN)
    assert not scene.connects(scene.cleaned() != OCCUPIED, (0, 0), (1, 0))


def test_a_gap_of_just_the_robots_width_is_not_mended(room):
    room.room(0, -2.5, 3, 2.5)
    room.line((0, 0), (0, 0.15), FREE)
    assert np.array_equal(room.cleaned(), room.cells)


def test_one_cell_at_the_tip_of_a_shadow_is_still_noise(room):
    room.dots([(-3, 0)])
    room.dots([(-3.05, 0)], UNKNOWN)
    assert room.read(room.cleaned(), (-3, 0)) == FREE


@pytest.mark.parametrize("resolution", [0.05, 0.1])
def test_a_dense_lattice_in_a_view_is_no_scatter(resolution):
    scene = Scene(resolution).room(-6, -2.5, 0, 2.5)
    scene.fan(0, 0.35, depth=2.5, spread=1.2)
    scene.dots([(x, y) for x in np.arange(0.9, 2.5, 0.3) for y in np.arange(-1.2, 1.3, 0.3)])
    assert scene.connects(scene.cleaned() == FREE, (-1, 0), (0.4, 0), 0.05)


def test_on_a_coarse_map_a_pair_goes_but_a_lone_piece_of_two_cells_stays():
    scene = Scene(0.1).room(-6, -2.5, 0, 2.5)
    piece, pair = [(-5, 0), (-5, 0.1)], [(-2, 0), (-2, 0.3)]
    scene.dots([*piece, *pair, *scattered(40, -5.7, 1, -0.3, 2.2)[::3] * (1, -1)])
    cells = scene.cleaned()
    assert list(scene.read(cells, piece[0], pair[0])) == [OCCUPIED, FREE]


def test_a_pair_of_specks_bars_no_wide_robot(room):
    room.dots([(-3, 0), (-3, 0.6)])
    assert room.read(room.cleaned(Settings(robot_radius=0.5)), (-3, 0)) == FREE


def test_a_room_beyond_a_thinly_seen_passage_stays_beside_a_large_building():
    scene = Scene(side=40).room(-18, -9, 0, 9)
    scene.area(box(-0.1, -0.05, 1.5, 0.05))
    scene.opening(0, 1)
    scene.area(box(1.5, -1, 5, 1))
    scene.line((1.5, -1), (5, -1))
    scene.line((5, -1), (5, 1))
    for radius in (0.1, 0.3):
        assert scene.read(scene.cleaned(Settings(robot_radius=radius)), (3, 0)) == FREE


def test_a_hall_out_of_reach_stays_beside_a_larger_building():
    scene = Scene(side=60).room(-25, -12, 0, 12)
    scene.area(box(0.1, -6, 12, 6))
    assert scene.read(scene.cleaned(), (6, 0)) == FREE


def test_scatter_seals_no_opening_wider_than_max_gap(room):
    room.fan(0, 0.9, depth=1.8, spread=0.9)
    room.dots(scattered(150, 0.4, -0.9, 2, 0.9))
    assert room.read(room.cleaned(Settings(max_gap=0.6)), (0.25, 0)) == FREE


def test_a_door_is_not_sealed_for_a_robot_that_it_is_too_narrow_for(room):
    room.fan(0, 0.8)
    cells = room.cleaned(Settings(robot_radius=0.5))
    assert room.read(cells, (2, 0)) == UNKNOWN
    assert room.connects(cells != OCCUPIED, (-1, 0), (2, 0), 0.3)


def test_a_wide_robot_keeps_the_corners_of_a_view(room):
    room.fan(0, 1.5, depth=3, spread=1.5)
    assert room.read(room.cleaned(Settings(robot_radius=0.3)), (2.7, 1.15)) == FREE


@pytest.mark.parametrize(("y", "cell"), [(0, OCCUPIED), (1.1, UNKNOWN)])
def test_a_wall_in_sight_of_a_door_is_debris_only_where_a_fan_reaches_it(room, y, cell):
    room.area([(0, 2), (3, 1.2), (3, 2.8)])
    room.area(box(0, -2.5, 0.1, 2.5), OCCUPIED)
    room.area(box(0, -0.45, 0.1, 0.45), UNKNOWN)
    room.line((3, y), (3, y + 0.5))
    assert list(room.read(room.cleaned(), (2, 2), (3, y))) == [UNKNOWN, cell]


def test_a_scrap_of_fan_far_from_the_building_is_no_recess(room):
    room.fan(0, 0.08)
    room.line((3.6, 0), (4, 0), FREE)
    room.block((4.05, 0))
    assert room.read(room.cleaned(), (4.05, 0)) == UNKNOWN


def test_scatter_behind_a_fan_goes_even_in_sight_of_a_door(room):
    room.area([(0, 2), (3, 1.2), (3, 2.8)])
    room.area(box(0, -2.5, 0.1, 2.5), OCCUPIED)
    room.area(box(0, -0.45, 0.1, 0.45), UNKNOWN)
    room.dots(dots := scattered(50, 3.4, 0.8, 4.6, 2))
    assert (room.read(room.cleaned(), *dots) == UNKNOWN).all()


def test_a_wall_apart_from_the_building_is_no_stray(room):
    room.line((-5, 6), (-2, 6))
    assert np.array_equal(room.cleaned(), room.cells)


def test_sure_floor_stays_where_no_robot_could_get(room):
    room.line((0.1, 0), (2, 0), FREE)
    evidence = Evidence.of(room.grid)
    assert room.read(decide(evidence, Settings())[0], (1, 0)) == UNKNOWN
    sure = replace(evidence, sure=evidence.floor)
    assert room.read(decide(sure, Settings())[0], (1, 0)) == FREE


def test_finishing_keeps_paint_that_is_joined_to_the_building(room):
    room.area(box(0, -2.5, 4, 2.5), OCCUPIED)
    assert np.array_equal(room.cleaned(FINISH), room.cells)


def test_finishing_keeps_the_outer_face_of_a_thick_wall(room):
    room.line((0.6, -2.5), (0.6, 2.5))
    assert room.read(room.cleaned(FINISH), (0.6, 0)) == OCCUPIED


def test_finishing_keeps_a_walled_room_that_only_a_view_leads_to(room):
    room.room(5, -1, 7, 1).opening(5, 0.8)
    room.fan(0, 0.8, depth=5, spread=0.4)
    assert room.read(room.cleaned(FINISH), (6, 0)) == FREE


def test_finishing_keeps_a_small_alcove_only_if_it_ends_on_a_wall(room):
    room.fan(0, 0.6, depth=2.2, spread=0.5)
    assert room.read(room.cleaned(FINISH), (1.5, 0)) == UNKNOWN


def test_finishing_keeps_ground_that_was_seen_from_no_building(room):
    room.area(box(3, -2, 7, 2))
    room.line((3, -2), (3, 2))
    assert room.read(room.cleaned(FINISH), (5, 0)) == FREE


def test_finishing_keeps_a_view_as_large_as_a_yard():
    scene = Scene(side=70).room(-6, -2.5, 0, 2.5)
    scene.fan(0, 2.5, depth=33, spread=1.5)
    assert scene.read(scene.cleaned(FINISH), (20, 0)) == FREE


def test_finishing_keeps_a_hall_beyond_an_open_passage():
    scene = Scene(side=60).room(-25, -12, 0, 12)
    scene.fan(0, 0.8, depth=4, spread=0.4)
    scene.area(box(4, -8, 20, 8))
    assert scene.read(scene.cleaned(FINISH), (12, 0)) == FREE


def test_finishing_drops_what_was_seen_between_two_wings():
    scene = Scene().room(-6, -3.5, 0, 3.5).room(0, 2, 6, 3.5).room(0, -3.5, 6, -2)
    scene.fan(0, 0.7, depth=4, spread=1)
    scene.block((2, 0), 3)
    assert scene.read(scene.cleaned(FINISH), (2, 0)) == UNKNOWN


def test_finishing_adds_no_floor_that_was_never_seen(fine):
    fine.area([(-1.5, 1), (0.2, 1), (0.2, 2.7), (-1.5, 2.7)], UNKNOWN)
    cells = fine.cleaned(FINISH)
    assert fine.read(cells, (-0.3, 2.2)) == UNKNOWN
    assert (cells == OCCUPIED)[fine.cells == UNKNOWN].sum() < 70  # one wall along 2 x 1.5 m


def test_finishing_does_not_narrow_a_corridor_whose_open_side_bulges():
    scene = Scene().room(-8, -2.5, -3, 2.5).room(3, -2.5, 8, 2.5)
    scene.area([(-3, -0.3), (0, -0.6), (3, -0.3), (3, 0.3), (0, 0), (-3, 0.3)])
    assert scene.connects(scene.cleaned(FINISH) == FREE, (-5, 0), (5, 0), 0.2)


def test_a_short_mark_in_a_dotted_wall_is_wall_and_the_break_beside_it_is_mended(room):
    for y in np.arange(-1, 1, 0.4):
        room.line((0, y), (0, y + 0.1), UNKNOWN)
    assert not room.connects(room.cleaned() != OCCUPIED, (-1, 0), (1, 0))


def test_a_few_lone_cells_on_a_coarse_map_are_legs():
    scene = Scene(0.1).room(-6, -2.5, 0, 2.5)
    scene.dots([(-4, 0), (-2, 1.3)])
    assert np.array_equal(scene.cleaned(), scene.cells)


def test_many_lone_cells_in_a_large_coarse_hall_may_all_be_legs():
    scene = Scene(0.1, side=30).room(-12, -8, 12, 8)
    scene.dots(scattered(14, -11, -7, 11, 7))
    assert np.array_equal(scene.cleaned(), scene.cells)


def test_finishing_keeps_a_corridor_of_which_only_one_wall_was_seen(room):
    room.area(box(0.05, -1, 9, 1))
    room.line((0, -1), (9, -1))
    room.opening(0, 1)
    assert room.read(room.cleaned(FINISH), (6, 0)) == FREE


def test_finishing_takes_no_corner_of_a_yard_for_a_room(room):
    room.fan(0, 0.8, depth=4, spread=0.4)
    room.area(box(4, -2, 8, 2))
    room.line((4, -2), (8, -2))
    room.line((8, -2), (8, 2))
    assert room.read(room.cleaned(FINISH), (6, 0)) == UNKNOWN


def test_a_dense_cloud_is_no_wall(room):
    room.dots(scattered(2500, 3, -3, 9, 3))
    (left, bottom), (right, top) = room.index((4.5, -1.5), (7.5, 1.5))
    assert (clean(room.grid).low_rank[bottom:top, left:right] > 0.9).mean() < 0.1


def test_the_empty_canvas_between_far_buildings_is_not_cleaned():
    scene = Scene(0.2, side=60).room(-28, -28, -22, -23).room(20, 21, 26, 25)
    windows = known_windows(scene.cells != UNKNOWN, scene.resolution)
    assert sum(scene.cells[window].size for window in windows) < 0.05 * scene.cells.size


@pytest.mark.parametrize(("side", "is_painted"), [(6, False), (40, True)])
def test_a_small_flat_patch_among_measured_greys_is_no_zone(side, is_painted):
    cells = np.random.default_rng(0).integers(0, 101, (80, 80))
    cells[:side, :side] = 40
    assert has_zones(Grid(cells, 0.05)) == is_painted


def test_finishing_keeps_a_half_walled_hall_that_only_a_view_leads_to():
    scene = Scene(side=40).room(-14, -6, 0, 6)
    scene.fan(0, 0.8, depth=4, spread=0.4)
    scene.area(box(4, -3.5, 11, 3.5))
    scene.line((4, -3.5), (11, -3.5))
    scene.line((11, -3.5), (11, 3.5))
    assert scene.read(scene.cleaned(FINISH), (8, 0)) == FREE


def test_finishing_drops_paint_that_lies_apart(room):
    room.block((6, 0), 12)
    assert room.read(room.cleaned(FINISH), (6.2, 0.2)) == UNKNOWN


def test_finishing_keeps_the_floor_of_a_map_that_is_all_rays():
    scene = Scene(side=8)
    for end in (3, 0), (0, 3), (-3, 0):
        scene.line((0, 0), end, FREE)
    assert np.array_equal(scene.cleaned(FINISH) == FREE, scene.cells == FREE)


def test_a_hall_full_of_scatter_is_no_fan():
    scene = Scene(side=40).room(-14, -6, 0, 6)
    scene.fan(0, 0.35, depth=12, spread=5)
    scene.dots(scattered(2500, 1, -5, 12, 5))
    assert scene.read(scene.cleaned(), (0.4, 0)) == FREE


def test_a_break_is_not_mended_across_sure_floor(room):
    room.opening(0, 0.3)
    evidence = Evidence.of(room.grid)
    assert room.read(decide(replace(evidence, sure=evidence.floor), Settings())[0], (0, 0)) == FREE


def test_a_sure_obstacle_is_no_debris_of_a_fan(room):
    room.fan(0, 0.08)
    room.block((2, 0.3), 3)
    evidence = Evidence.of(room.grid)
    cells = decide(replace(evidence, sure=evidence.obstacle), Settings())[0]
    assert list(room.read(cells, (2, 0.3), (2, -0.3))) == [OCCUPIED, UNKNOWN]


def test_sure_floor_that_ends_beside_a_post_gets_no_wall(room):
    room.area(box(-4, -1, -2, 1), UNKNOWN)
    room.block((-4, 0))
    evidence = Evidence.of(room.grid)
    assert np.array_equal(decide(replace(evidence, sure=evidence.floor), Settings())[0], room.cells)


def test_a_speck_in_line_with_a_wall_is_part_of_it(room):
    room.line((-3, -2.5), (-3, -0.15))
    room.line((-3, 2.5), (-3, 0.15))
    room.dots([(-3, 0)])
    assert room.read(room.cleaned(Settings(robot_radius=0.02)), (-3, 0)) == OCCUPIED


def test_two_solid_legs_are_no_pair_of_shins(room):
    for x in -3, -2.75:
        room.block((x, 0))
    assert np.array_equal(room.cleaned(), room.cells)


def test_a_strip_of_unknown_along_a_wall_does_not_become_floor(room):
    room.area(box(-0.4, -2.5, 0, 2.5), OCCUPIED)
    room.line((-0.45, -1), (-0.45, 1), UNKNOWN)
    room.line((-0.5, 0), (-0.5, 0), UNKNOWN)
    assert room.read(room.cleaned(), (-0.45, 0.5)) == UNKNOWN


def test_finishing_squares_off_a_bay_within_the_floor_that_was_seen(room):
    room.area([(-0.1, -1.9), (1.8, -0.9), (1.8, 0.8), (-0.1, 2.1)])
    assert list(room.read(room.cleaned(FINISH), (0.15, -1.6), (1.35, -0.95))) == [FREE, UNKNOWN]


def test_finishing_cuts_deep_only_from_wall_to_wall(room):
    room.area([(-1, 2.4), (0.6, 3.7), (0.5, 1.7), (-0.1, 0.3)])
    assert room.read(room.cleaned(FINISH), (0.1, 2.55)) == FREE


def test_finishing_draws_no_wall_across_a_shadow(room):
    room.area([(-0.5, 2.6), (-2.2, 0.3), (0.1, 1), (0.1, 2.6)], UNKNOWN)
    assert room.read(room.cleaned(FINISH), (-0.85, 2.15)) == UNKNOWN


def test_finishing_takes_no_floor_from_the_sharp_corners_beside_a_shadow(room):
    room.area([(-2.2, 2.6), (-2.5, 0.2), (0.1, 1.8), (0.1, 2.6)], UNKNOWN)
    assert room.read(room.cleaned(FINISH), (-1.3, 0.9)) == FREE


@pytest.mark.parametrize(
    ("view", "place"),
    [
        ([(-0.7, 2.4), (0.7, 3.7), (0.9, 2.5), (-0.1, 0.9)], (0.55, 2.25)),
        ([(-2.5, 2.4), (-0.6, 3.6), (1.2, 1.9), (-0.1, 1.7)], (0.55, 1.9)),
    ],
)
def test_the_walls_at_its_mouth_make_a_view_neither_an_alcove_nor_a_nook(room, view, place):
    room.area(view)
    assert room.read(room.cleaned(FINISH), place) == UNKNOWN


def test_a_short_mark_that_is_not_low_rank_makes_a_view_no_part_of_the_building(room):
    room.fan(0, 0.3, depth=1, spread=1.5)
    room.line((0.7, -0.2), (0.7, 0.3))
    room.line((0, 0.3), (0.2, -0.8), FREE)
    assert room.read(room.cleaned(FINISH), (0.9, -1.05)) == UNKNOWN


def test_finishing_drops_the_wall_that_ended_a_view_even_near_the_building(room):
    room.fan(0, 0.9, depth=5, spread=0.8)
    room.area(box(-1.4, -0.6, -0.1, -0.4), UNKNOWN)
    room.line((1.7, -0.7), (1.7, 0.9))
    assert room.read(room.cleaned(FINISH), (1.7, 0.7)) == UNKNOWN


def test_a_small_fan_that_is_all_scatter_is_no_recess(room):
    room.fan(0, 0.35, depth=1, spread=0.3)
    room.dots(scattered(150, 0.4, -1, 2, 1))
    assert list(room.read(room.cleaned(), (0.45, -0.1), (0.55, 0.3))) == [UNKNOWN, UNKNOWN]


def test_a_room_with_large_shadows_does_not_show_where_the_outside_is(room):
    room.area([(-1.7, 2.6), (-1.5, 0.8), (0.1, 1.6), (0.1, 2.6)], UNKNOWN)
    room.area(box(-1, 0.6, -0.1, 0.9), UNKNOWN)
    assert room.read(room.cleaned(), (-0.35, 1.1)) == FREE


def test_the_floor_before_a_dotted_wall_is_not_sealed_off_with_the_fan_behind_it(room):
    room.fan(0, 0.3, depth=5, spread=0.3)
    room.dots([(1.2, y) for y in np.arange(-1.5, 1.5, 0.15)])
    room.dots([(1, 0.8)])
    assert room.read(room.cleaned(), (1, -0.05)) == FREE


def test_a_short_streak_between_two_walls_in_line_is_no_dark_face(room):
    for side in -1, 1:
        room.line((-3, 0.1 * side), (-3, 0.6 * side))
    room.line((-3, -0.05), (-3, 0.05), UNKNOWN)
    assert room.read(room.cleaned(), (-3, 0)) != UNKNOWN


def test_the_walls_of_the_room_do_not_vouch_for_the_fan_beside_them():
    scene = Scene(side=40).room(-18, -9, 0, 9)
    scene.area(box(0.05, -2, 0.6, 2))
    scene.area(box(0.3, 2, 0.35, 5))
    scene.opening(0, 0.05)
    scene.line((0, 4), (0, 5), UNKNOWN)
    scene.line((0, 4.5), (0.3, 4.5), FREE)
    assert scene.read(scene.cleaned(), (0.3, -1)) == UNKNOWN


def test_a_small_robot_keeps_a_narrow_way_to_its_end(room):
    room.area(box(0, -0.05, 4, 0.05))
    assert room.read(room.cleaned(Settings(robot_radius=0.03)), (3.5, 0)) == FREE


def test_a_glint_of_a_pane_is_wall_and_no_speck(room):
    tidy = room.cells.copy()
    room.dots([(-3, 0)])
    evidence = replace(Evidence.of(room.grid), glass=room.cells != tidy)
    marks = sort_marks(evidence, low_rank_structure(evidence.obstacle, 48), Settings())
    assert (room.read(marks.walls, (-3, 0)), room.read(marks.noise, (-3, 0))) == (True, False)


def test_a_view_that_is_too_frayed_to_stay_is_no_fan_to_be_sealed_off(room):
    room.area([(-1.2, 2.4), (-0.8, 2.7), (0.5, 1.3), (-0.1, 1.4)])
    assert room.read(room.cleaned(FINISH), (0.15, 1.45)) == FREE


def test_a_solid_wall_is_low_rank_along_its_face(room):
    room.area(box(0, -2.5, 3, 2.5), OCCUPIED)
    assert list(room.read(clean(room.grid).low_rank, (0, 0), (1.5, 0)) > 0.5) == [True, False]


def test_scatter_that_a_wide_opening_shows_is_no_frosted_glass(room):
    room.area([(-0.1, -0.9), (0.7, -0.9), (2.6, 0.6), (-0.1, 0.9)])
    room.dots(scattered(150, 0.4, -1, 2, 1))
    assert room.read(room.cleaned(FINISH), (0.55, 0)) == FREE


def test_a_lattice_is_no_cloud():
    lattice = [(x, y) for x in np.arange(-4, -2, 0.3) for y in np.arange(-1, 1, 0.3)]
    for resolution in 0.05, 0.1:
        scene = Scene(resolution).room(-6, -2.5, 0, 2.5)
        scene.dots(lattice)
        evidence = Evidence.of(scene.grid)
        structure = low_rank_structure(evidence.obstacle, 2.4 / resolution)
        assert not sort_marks(evidence, structure, Settings()).clouds.any()


def test_a_long_mark_amid_scatter_is_no_far_wall_of_an_alcove(room):
    room.fan(0, 0.6, depth=2.2, spread=0.5)
    room.line((2.2, -0.7), (2.2, 0.7))
    room.dots(scattered(100, 2.35, -1, 3.2, 1))
    assert room.read(room.cleaned(FINISH), (1.5, 0)) == UNKNOWN


def test_a_trace_of_a_wall_in_low_rank_does_not_keep_its_shadow_unknown(room):
    room.line((-3, -1.6), (-3, 0))
    tidy = room.cells.copy()
    room.line((-3, 0.05), (-3, 1), UNKNOWN)
    assert np.array_equal(room.cleaned(), tidy)


def test_with_no_gap_allowed_the_crack_of_a_fan_is_not_sealed(room):
    room.fan(0, 0.08)
    assert np.array_equal(room.cleaned(Settings(max_gap=0)) == OCCUPIED, room.cells == OCCUPIED)


def test_finishing_keeps_the_posts_and_scatter_of_a_bay_that_stays(room):
    room.area([(-0.1, -0.7), (2.2, -0.3), (1.1, 0.5), (-0.1, 1.6)])
    room.dots([(x, y) for x in np.arange(0.9, 2.5, 0.3) for y in np.arange(-1.2, 1.3, 0.3)])
    room.dots(scattered(150, 1.2, -1, 2, 1))
    assert list(room.read(room.cleaned(FINISH), (1.4, -0.3), (1.75, -0.65))) == [FREE, OCCUPIED]


def test_a_patchy_map_has_no_fans_and_so_loses_no_marks(room):
    room.area([(-0.1, -1), (1.2, -2.3), (0.4, 2.7), (-0.1, 1.6)])
    room.dots(scattered(150, 1.2, -1, 2, 1))
    room.line((0, 0.5), (2.4, -1.4), FREE)
    assert room.read(room.cleaned(), (1.75, -0.65)) == OCCUPIED
