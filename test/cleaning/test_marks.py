"""Small marks on the floor: which are furniture, and which are noise."""

from itertools import product

import numpy as np
import pytest
from scenes import Scene, scattered

from rpca_map_cleaner import Settings, clean
from rpca_map_cleaner.cleaning.masks import Groups, grow
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN
from rpca_map_cleaner.sim.buildings import depot
from rpca_map_cleaner.sim.survey import slam_map, survey
from rpca_map_cleaner.sim.world import Surface


def all_stay(scene, places, *settings):
    scene.dots(places)
    return (scene.read(scene.cleaned(*settings), *places) == OCCUPIED).all()


@pytest.mark.parametrize("radius", [0.02, 0.1, 0.4])
@pytest.mark.parametrize("pitch", [0.15, 0.3, 0.45, 0.8])
def test_a_regular_row_stays_whatever_the_radius(fine, pitch, radius):
    row = [(-3, y) for y in np.arange(-2, 2.01, pitch)]
    assert all_stay(fine, row, Settings(robot_radius=radius))


def test_low_rank_holds_a_row_and_not_the_speck_beside_it(fine):
    row = [(-3, y) for y in np.arange(-2, 2.01, 0.5)]
    fine.dots([*row, (-2.35, 0.2)])
    result = clean(fine.grid)
    assert (fine.read(result.low_rank, *row) == 1).all()
    assert fine.read(result.grid.cells, (-2.35, 0.2)) == FREE


def test_the_one_cell_legs_of_a_lone_chair_stay(fine):
    assert all_stay(fine, list(product((-3, -2.6), (0, 0.4))))


def test_rows_of_chairs_stay(fine):
    columns, rows = (
        np.add.outer(at, [0, 0.4]).ravel() for at in ([-5, -4, -3, -2], [-2, -1, 0, 1])
    )
    assert all_stay(fine, list(product(columns, rows)))


@pytest.mark.parametrize("degrees", [0, 25])
@pytest.mark.parametrize("resolution", [0.05, 0.1, 0.15, 0.2])
def test_the_uprights_of_racks_stay(resolution, degrees):
    hall = Scene(resolution, degrees, side=40).room(-14, -9, 14, 9)
    rows = np.add.outer(np.arange(-7, 7, 4.2), [0, 1.1]).ravel()
    assert all_stay(hall, list(product(np.arange(-12, 12, 2.7), rows)))


@pytest.mark.parametrize("seed", range(4))
def test_a_crooked_line_that_the_robot_cannot_pass_stays(fine, seed):
    random = np.random.default_rng(seed)
    ys = -2.2 + np.cumsum(random.uniform(0.25, 0.5, 10))
    line = np.column_stack([-3 + np.cumsum(random.uniform(-0.2, 0.2, 10)), ys])
    assert all_stay(fine, line[ys < 2.2], Settings(robot_radius=0.3))


@pytest.mark.parametrize("pitch", [0.25, 0.3])
def test_a_round_cage_stays(fine, pitch):
    angles = np.arange(0, 2 * np.pi, pitch / 1.5)
    assert all_stay(fine, 1.5 * np.column_stack([np.cos(angles) - 2, np.sin(angles)]))


def test_one_post_that_bars_a_door_stays(fine):
    fine.room(0, -2.5, 3, 2.5).room(0, -2.5, 0.6, -0.5).room(0, 0.5, 0.6, 2.5)
    fine.line((0, -0.4), (0, 0.4), FREE)
    fine.opening(0, 0.9)
    assert all_stay(fine, [(0.3, 0)], Settings(robot_radius=0.3))
    assert not all_stay(fine, [(0.3, 0)])


def test_a_leg_that_is_drawn_in_two_pieces_is_no_pair_of_shins():
    scene = Scene().room(-6, -2.5, 0, 2.5)
    arc = [(-3, 0), (-3, 0.05), (-2.95, 0.1)]
    scene.dots([(-2.9, 0)])
    assert all_stay(scene, arc)


def test_what_casts_a_shadow_is_no_passer_by():
    scene = Scene().room(-6, -2.5, 0, 2.5)
    shins = [(x, y) for x in (-3, -2.75) for y in (0, 0.05, 0.1)]
    assert not all_stay(scene, shins)
    scene.line((-3, 0.15), (-3, 1), UNKNOWN)
    assert all_stay(scene, shins[:3])


@pytest.mark.parametrize("seed", range(4))
def test_with_no_speck_allowed_every_obstacle_on_the_floor_stays(fine, seed):
    dots = scattered(10 * 3**seed, -5.8, -2.3, -0.2, 2.3, seed)
    assert all_stay(fine, dots, Settings(max_speck=0))


def test_max_speck_bounds_what_goes():
    scene = Scene().room(-6, -2.5, 0, 2.5)
    shins = [(x, y) for x in (-3, -2.75) for y in (0, 0.05, 0.1)]
    scene.dots([(-5, 1)])
    assert all_stay(scene, shins, Settings(max_speck=0.1))
    assert scene.read(scene.cleaned(Settings(max_speck=0.1)), (-5, 1)) == FREE


@pytest.mark.parametrize(("degrees", "seed"), [(0, 0), (23, 1)])
def test_chairs_fences_and_racks_do_not_blink_as_the_map_grows(degrees, seed):
    world = depot(np.radians(degrees))
    recording, blank = survey(world, seed=seed), world.blank_map()
    posts = Groups.of(grow(world.mark(world.surfaces == Surface.POST, blank)))
    mapped = lost = 0
    for scans in np.linspace(20, len(recording), 6).astype(int):
        result = clean(slam_map(recording[:scans], blank))
        was, now = (posts.touching(g.cells == OCCUPIED)[1:] for g in (result.source, result.grid))
        mapped, lost = mapped + was.sum(), lost + (was & ~now).sum()
    assert mapped > 250
    assert lost <= 0.005 * mapped  # a leg is no pattern until the others have been seen
