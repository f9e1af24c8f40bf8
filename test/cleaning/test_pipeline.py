"""What cleaning removes and what it must leave, on drawn maps."""

import numpy as np
import pytest
from scenes import Scene, scattered

from rpca_map_cleaner import Grid, MapCleanerError, Settings, clean
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN

CELLS_AND_ANGLES = [(0.05, 0), (0.05, 17), (0.05, 45), (0.025, 63), (0.01, 30), (0.1, 28), (0.2, 0)]
SPECKLES = [(-5.3, -1.8), (-5, 0.5), (-4.6, 1.9), (-4.2, -0.7), (-3.6, 1), (-3.2, -1.9)]
SPECKLES += [(-2.9, -0.1), (-2.4, 1.8), (-2.2, -1.1), (-1.4, -0.2)]


@pytest.fixture(params=CELLS_AND_ANGLES, ids=str)
def scene(request):
    """A room of 6 x 5 m whose right wall runs through (0, 0)."""
    return Scene(*request.param, side=14).room(-6, -2.5, 0, 2.5)


def changes(scene, cells, tidy, opening):
    """Count the changes, but for the seal of the `opening`: a turned wall may step another way."""
    rows, columns = np.nonzero(cells != tidy)
    places = (columns + 1j * rows - len(cells) / 2 * (1 + 1j)) * scene.resolution / scene.turn
    return np.count_nonzero((abs(places.real) > 0.05) | (abs(places.imag) > opening / 2 + 0.08))


def test_a_faultless_room_is_untouched(scene):
    assert np.array_equal(scene.cleaned(), scene.cells)


def test_speckles_go_and_objects_stay(scene):
    scene.block((-1, 1), max(2, round(0.05 / scene.resolution)))
    scene.block((-1.2, -1.5), round(0.4 / scene.resolution))
    tidy = scene.cells.copy()
    scene.dots(SPECKLES)
    assert np.array_equal(scene.cleaned(), tidy)


def test_heavy_speckle_goes_without_costing_a_room(fine):
    fine.room(0, -2.5, 3, 2.5).opening(0, 0.8)
    tidy = fine.cells.copy()
    fine.dots(scattered(250, -5.7, -2.2, 2.7, 2.2))
    cells = fine.cleaned()
    assert (cells != tidy).sum() < 0.2 * (fine.cells != tidy).sum()  # some line up by chance
    assert fine.connects(cells == FREE, (-5.85, 0), (2.85, 0), 0.1)


def test_a_passer_by_goes(fine):
    tidy = fine.cells.copy()
    fine.line((-3, 0), (-3, 0.1))
    fine.line((-2.8, 0.2), (-2.7, 0.25))
    assert np.array_equal(fine.cleaned(), tidy)


@pytest.mark.parametrize("resolution", [0.05, 0.025])
def test_the_thin_legs_of_a_chair_stay(resolution):
    scene = Scene(resolution).room(-6, -2.5, 0, 2.5)
    arc = np.array([(0, 0), (0, 1), (1, 2), (2, 2), (3, 1)]) * resolution
    for corner in [(-3, 0), (-3, 0.4), (-2.6, 0), (-2.6, 0.4)]:
        scene.dots(arc + corner)
    assert np.array_equal(scene.cleaned(), scene.cells)


def test_one_cell_may_be_a_table_leg_on_a_coarse_map():
    scene = Scene(0.1).room(-6, -2.5, 0, 2.5)
    scene.dots([(-4, 0), (-4, 0.8), (-2.8, 0), (-2.8, 0.8)])
    assert np.array_equal(scene.cleaned(), scene.cells)


def test_dots_outside_a_closed_building_go(scene):
    tidy = scene.cells.copy()
    scene.dots([(2, 1), (4.2, -3), (-3, 4.5), (-1, -4)])
    assert np.array_equal(scene.cleaned(), tidy)


def test_white_specks_outside_do_not_vouch_for_black_ones(fine):
    tidy = fine.cells.copy()
    fine.dots(scattered(20, 1, -3, 4, 3))
    fine.dots(scattered(20, 1, -3, 4, 3, seed=1), FREE)
    assert np.array_equal(fine.cleaned(), tidy)


def test_pinholes_are_filled_and_larger_unknowns_are_not(fine):
    fine.block((-2, 1), 8, UNKNOWN)
    tidy = fine.cells.copy()
    fine.block((-4, 0), 2, UNKNOWN)
    assert np.array_equal(fine.cleaned(), tidy)


@pytest.mark.parametrize("value", [UNKNOWN, FREE])
def test_a_short_break_in_an_outer_wall_is_bridged(fine, value):
    fine.opening(0, 0.3, value)
    assert fine.connects(fine.cells != OCCUPIED, (-1, 0), (1, 0))
    cells = fine.cleaned()
    assert not fine.connects(cells != OCCUPIED, (-1, 0), (1, 0))
    assert changes(fine, cells, fine.cells, 0.3) == 0


def test_a_crack_between_two_rooms_is_bridged(fine):
    fine.room(0, -2.5, 3, 2.5).opening(0, 0.08)
    assert fine.connects(fine.cells == FREE, (-1, 0), (1, 0))
    cells = fine.cleaned()
    assert not fine.connects(cells == FREE, (-1, 0), (1, 0))
    assert list(fine.read(cells, (-1, 0), (1, 0))) == [FREE, FREE]


@pytest.mark.parametrize("width", [0.25, 0.5, 0.9])
def test_a_door_that_the_robot_fits_stays_open(fine, width):
    fine.room(0, -1, 2, 1).opening(0, width)
    assert fine.connects(fine.cells == FREE, (-1, 0), (1, 0), 0.1)
    assert np.array_equal(fine.cleaned(), fine.cells)


def test_a_door_to_the_unexplored_stays_open(scene):
    scene.opening(0, 0.8)
    assert np.array_equal(scene.cleaned(), scene.cells)


def test_a_door_seen_through_by_a_few_rays_stays_open(fine):
    fine.opening(0, 0.8, UNKNOWN)
    for y in np.arange(-0.3, 0.31, 0.15):
        fine.line((-0.1, y), (4, 3 * y), FREE)
    assert np.array_equal(fine.cleaned() == OCCUPIED, fine.cells == OCCUPIED)


def test_a_fan_through_a_crack_becomes_unknown(fine):
    tidy = fine.cells.copy()
    fine.fan(0, 0.08)
    cells = fine.cleaned()
    assert changes(fine, cells, tidy, 0.08) == 0
    assert not fine.connects(cells != OCCUPIED, (-1, 0), (1, 0))


def test_a_fan_that_ends_in_scatter_is_sealed_off(fine):
    tidy = fine.cells.copy()
    fine.fan(0, 0.3, depth=2.5, spread=1.2)
    fine.dots(scattered(60, 1.2, -1, 3, 1))
    cells = fine.cleaned()
    assert changes(fine, cells, tidy, 0.3) <= 2  # the fan's neck passes for a recess, with dots
    assert not fine.connects(cells != OCCUPIED, (-1, 0), (1, 0))


def test_a_door_with_walkers_beyond_it_stays_open(fine):
    fine.fan(0, 0.7, depth=2.5, spread=1.2)
    fine.dots(scattered(60, 1.2, -1, 3, 1))
    assert fine.connects(fine.cleaned() == FREE, (-1, 0), (0.8, 0), 0.25)


def test_a_narrow_door_onto_many_chair_legs_stays_open(fine):
    fine.fan(0, 0.45, depth=2.5, spread=1.2)
    for place in scattered(40, 1.2, -1, 2.5, 1):
        fine.line(place, place + np.array([0, 0.06]))
    assert fine.connects(fine.cleaned() == FREE, (-1, 0), (0.6, 0), 0.1)


def test_a_wide_window_onto_dense_scatter_is_sealed(fine):
    fine.fan(0, 0.9, depth=1.8, spread=0.9)
    fine.dots(scattered(150, 0.4, -0.9, 2, 0.9))
    assert not fine.connects(fine.cleaned() != OCCUPIED, (-1, 0), (3, 0))


def test_a_view_that_ends_on_a_dotted_wall_stays(scene):
    scene.fan(0, 0.8)
    wall = [(3, y) for y in np.arange(-1.5, 1.5, 0.2)]
    scene.dots(wall)
    cells = scene.cleaned()
    assert (scene.read(cells, *wall) == OCCUPIED).all()
    assert scene.connects(cells == FREE, (-1, 0), (2.5, 0), 0.1)


def test_a_corridor_with_clutter_at_its_end_stays(fine):
    fine.room(0, -0.7, 6, 0.7).opening(0, 0.8)
    fine.dots(scattered(40, 4.8, -0.5, 5.8, 0.5))
    assert fine.connects(fine.cleaned() == FREE, (-1, 0), (4, 0), 0.1)


@pytest.mark.parametrize("resolution", [0.025, 0.05])
def test_an_open_door_in_the_same_thin_wall_saves_no_debris(resolution):
    scene = Scene(resolution).room(-6, -2.5, 0, 2.5)
    scene.fan(0, 0.08)
    scene.line((3, -1.5), (3, 0))
    scene.area([(-0.1, 1.5), (1, 1.5), (1, 2.3), (-0.1, 2.3)])
    assert list(scene.read(scene.cleaned(), (3, -1), (0.5, 1.9))) == [UNKNOWN, FREE]


def test_a_fan_takes_its_debris_along(fine):
    tidy = fine.cells.copy()
    fine.fan(0, 0.08)
    fine.line((3, -1.5), (3, 1.5))
    fine.block((2, 0.3), 3)
    assert changes(fine, fine.cleaned(), tidy, 0.08) == 0


def test_paint_beside_a_fan_stays(fine):
    fine.fan(0, 0.08)
    fine.block((4.5, 0), 12)
    assert fine.read(fine.cleaned(), (2, 0)) == UNKNOWN
    assert fine.read(fine.cleaned(), (4.5, 0)) == OCCUPIED


def test_the_walls_of_a_slit_stay(fine):
    fine.fan(0, 0.08, depth=0.8, spread=0.06)
    fine.dots([(0.85, 0)])
    assert fine.read(fine.cleaned(), (0.85, 0)) == OCCUPIED


def test_a_nook_is_not_walled_up():
    scene = Scene().room(-6, -2.5, 0, 2.5).room(0, -0.3, 0.6, 0.3)
    scene.opening(0, 0.1)
    assert np.array_equal(scene.cleaned(), scene.cells)


def test_a_corridor_beyond_an_unseen_stretch_stays(fine):
    fine.area([(0, -0.6), (6, -0.6), (6, 0.6), (0, 0.6)])
    fine.line((0, -0.6), (6, -0.6))
    fine.area([(0.8, -0.45), (1.6, -0.45), (1.6, 0.7), (0.8, 0.7)], UNKNOWN)
    fine.area([(0.8, -0.1), (1.6, -0.1), (1.6, 0), (0.8, 0)])
    fine.opening(0, 1)
    assert fine.read(fine.cleaned(), (4, 0)) == FREE


def test_single_rays_go(fine):
    tidy = fine.cells.copy()
    for end in [(4, 3), (5, -1), (3, -4)]:
        fine.line((0.1, end[1] / 4), end, FREE)
    assert np.array_equal(fine.cleaned(), tidy)


def test_a_dotted_wall_across_the_floor_stays(fine):
    wall = [(-3, y) for y in np.arange(-2.4, 2.5, 0.2)]
    fine.dots(wall)
    assert (fine.read(fine.cleaned(), *wall) == OCCUPIED).all()


@pytest.mark.parametrize("radius", [1.0, 1.5, 2.0])
def test_a_dotted_round_wall_stays(radius):
    scene = Scene().room(-3, -3, 3, 3)
    angles = np.arange(0, 2 * np.pi, 0.15 / radius)
    scene.dots(radius * np.column_stack([np.cos(angles), np.sin(angles)]))
    assert not scene.connects(scene.cleaned() == FREE, (0, 0), (2.5, 2.5), 0.1)


def test_a_room_with_no_way_in_stays(scene):
    scene.room(2, -1, 4, 1)
    assert np.array_equal(scene.cleaned(), scene.cells)


def test_a_half_seen_room_behind_a_shut_door_stays(fine):
    fine.room(0, -2.5, 5, 2.5).opening(5, 4.8, UNKNOWN)
    assert np.array_equal(fine.cleaned(), fine.cells)


def test_a_yard_beside_a_shed_is_no_fan(fine):
    fine.area([(0.1, -3), (6, -3), (6, 3), (0.1, 3)])
    assert fine.read(fine.cleaned(), (3, 0)) == FREE


def test_a_fan_larger_than_its_room_goes():
    scene = Scene().room(-3, -1.5, 0, 1.5)
    scene.fan(0, 0.08, depth=7, spread=2.5)
    assert scene.read(scene.cleaned(), (4, 0)) == UNKNOWN


def test_a_patchy_map_shows_no_outside():
    scene = Scene().room(-6, -2.5, 0, 2.5)
    scene.area([(0.1, -0.7), (8, -0.7), (8, 0.7), (0.1, 0.7)])
    scene.line((0.1, 0.75), (8, 0.75))
    assert scene.read(scene.cleaned(), (7, 0)) == FREE


def test_open_floor_apart_from_every_room_stays(fine):
    fine.area([(1, -2), (5, -2), (5, 2), (1, 2)])
    fine.line((1, -2), (5, -2))
    assert np.array_equal(fine.cleaned(), fine.cells)


def test_a_wider_robot_allows_wider_cracks_to_be_sealed(fine):
    fine.fan(0, 0.4)
    assert fine.read(fine.cleaned(), (2, 0)) == FREE
    assert fine.read(fine.cleaned(Settings(robot_radius=0.3)), (2, 0)) == UNKNOWN


def test_a_small_robot_keeps_what_lies_beyond_a_crack(fine):
    fine.fan(0, 0.15)
    cells = fine.cleaned(Settings(robot_radius=0.03))
    assert fine.connects(cells == FREE, (-1, 0), (2, 0), 0.03)


def test_far_apart_buildings_are_each_cleaned():
    scene = Scene(side=60).room(-28, -28, -22, -23).room(20, 21, 26, 25)
    tidy = scene.cells.copy()
    scene.dots([(-25, -25), (23, 23), (-20, 20)])
    assert np.array_equal(scene.cleaned(), tidy)


def test_a_probability_grid_is_cleaned_like_its_trinary_map(fine):
    fine.dots([(-3, 1), (-4, -1)])
    cells = np.select([fine.cells == OCCUPIED, fine.cells == FREE], [80, 12], UNKNOWN)
    assert np.array_equal(clean(Grid(cells, 0.05)).grid.cells, fine.cleaned())


def test_a_faint_obstacle_does_not_become_floor(fine):
    fine.block((-3, 1), 2, 60)
    assert fine.read(fine.cleaned(), (-3, 1)) == UNKNOWN


@pytest.mark.parametrize("value", [UNKNOWN, FREE, OCCUPIED])
@pytest.mark.parametrize("shape", [(1, 60), (60, 1), (3, 3), (90, 70)])
def test_a_uniform_map_comes_back_as_it_is(value, shape):
    grid = Grid(np.full(shape, value), 0.05, (1.5, -2.0, 0.3))
    assert clean(grid).grid == grid


def test_protected_cells_stay(fine):
    fine.dots([(-3, 1), (-4, -1)])
    protect = np.zeros(fine.cells.shape, bool)
    protect[tuple(fine.index((-3, 1))[0, ::-1])] = True
    result = clean(fine.grid, protect=protect)
    assert list(fine.read(result.grid.cells, (-3, 1), (-4, -1))) == [OCCUPIED, FREE]
    assert result.changed.sum() == 1
    with pytest.raises(MapCleanerError, match="protect has shape"):
        clean(fine.grid, protect=protect[1:])


def test_walls_are_low_rank_and_speckles_sparse(fine):
    walls = fine.cells == OCCUPIED
    fine.dots([(-3, 1)])
    result = clean(fine.grid)
    assert np.mean(result.low_rank[walls] > 0.7) > 0.95
    assert fine.read(result.sparse, (-3, 1)) > 0.7
