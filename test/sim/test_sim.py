import math
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from rpca_map_cleaner.cleaning.masks import Groups
from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN, Grid, Pose
from rpca_map_cleaner.sim.buildings import DEPOT, depot, office, random_building
from rpca_map_cleaner.sim.lidar import NO_FAULTS, Label, Lidar, sweeps
from rpca_map_cleaner.sim.pictures import beam_pixels, render
from rpca_map_cleaner.sim.routes import Route, open_spot, tour
from rpca_map_cleaner.sim.survey import surveyed_map
from rpca_map_cleaner.sim.world import Surface, World, cells_holding, clearance

ORIGIN = Pose(3, -2, 0.7)


def square_room():
    """Four metres between the walls; its centre is (2.1, 2.1) from the origin."""
    cells = np.pad(np.zeros((40, 40), int), 1, constant_values=OCCUPIED)
    return World.from_grid(Grid(cells, 0.1, ORIGIN))


def test_ranges_are_exact_in_a_turned_room():
    angles = np.linspace(0, math.tau, 720)
    starts = np.tile(ORIGIN.apply(np.array([2.1, 2.1])), (720, 1))
    ranges, _ = square_room().cast(starts, angles + ORIGIN.yaw, reach=2.5)
    expected = 2 / np.maximum(abs(np.cos(angles)), abs(np.sin(angles)))
    assert ranges == pytest.approx(np.where(expected <= 2.5, expected, np.inf), abs=1e-5)


def test_a_sweep_takes_time():
    world = square_room()
    route = Route.standing(open_spot(world), turn_rate=1.5)
    stream = sweeps(world, route, Lidar(rate=5.5, range_noise=0), NO_FAULTS)
    sweep = next(islice(stream, 100, None))
    assert sweep.pose.yaw == pytest.approx(1.5 * sweep.scan.stamp)
    assert np.ptp(sweep.beam_poses[:, 2]) == pytest.approx(1.5 / 5.5, rel=0.01)
    from_centre = abs(ORIGIN.inverse().apply(sweep.points()) - 2.1).max(axis=1)
    assert from_centre == pytest.approx(2, abs=1e-4)


def test_labels_tell_the_truth_and_the_seed_decides():
    world = office(0.4)
    route = tour(world)
    first, again, other = (
        list(islice(sweeps(world, route, seed=seed, interval=2), 60)) for seed in (1, 1, 2)
    )
    assert np.array_equal(first[-1].scan.ranges, again[-1].scan.ranges)
    assert not np.array_equal(first[-1].scan.ranges, other[-1].scan.ranges)
    assert all(np.array_equal(s.scan.valid, s.labels != Label.NOTHING) for s in first)
    points = np.vstack([s.points() for s in first])
    labels = np.concatenate([s.labels[s.scan.valid] for s in first])
    like = world.blank_map()
    to_solid = clearance(world.truth(like).cells != OCCUPIED)
    assert to_solid[cells_holding(points[labels == Label.STATIC], like)].max() < 2
    for label in (Label.MOVING, Label.STRAY):
        assert np.median(to_solid[cells_holding(points[labels == label], like)]) > 5


@pytest.mark.parametrize("seed", range(4))
def test_a_faultless_survey_sees_every_room_and_no_ghost(seed):
    world = random_building(seed)
    surveyed = surveyed_map(world, NO_FAULTS)
    truth = world.truth(surveyed).cells
    # A cell is known only after several beams, which corners and shadows may not get.
    assert np.mean(surveyed.cells[truth == FREE] != UNKNOWN) > 0.97
    assert clearance(truth != OCCUPIED)[surveyed.cells == OCCUPIED].max() < 2
    assert not (surveyed.cells[truth == UNKNOWN] == FREE).any()


def test_a_usual_survey_has_ghosts_and_leaks():
    world = office()
    surveyed = surveyed_map(world)
    truth = world.truth(surveyed).cells
    in_the_open = (truth == FREE) & (clearance(truth != OCCUPIED) > 4)
    assert np.sum(surveyed.cells[in_the_open] == OCCUPIED) > 20
    assert np.sum(surveyed.cells[truth == UNKNOWN] == FREE) > 1000


def test_a_map_with_no_room_to_drive_is_refused():
    with pytest.raises(InputError, match="no free place"):
        tour(World.from_grid(Grid(np.full((50, 50), UNKNOWN), 0.05)))


def test_a_rendered_scan_has_x_to_the_right_and_y_up():
    world = square_room()
    x, y = ORIGIN.apply(np.array([1.1, 1.6]))
    route = Route.standing(Pose(x, y, ORIGIN.yaw))
    scan = next(sweeps(world, route, Lidar(beams=4, range_noise=0), NO_FAULTS)).scan
    behind, right, ahead, left = beam_pixels(scan, resolution=0.1, size=101)
    assert np.array([behind, right, ahead, left]).tolist() == [
        [50, 40],
        [65, 50],
        [50, 80],
        [25, 50],
    ]
    assert np.argwhere(render(scan, 0.1, 101) == 0).tolist() == [
        [25, 50],
        [50, 40],
        [50, 80],
        [65, 50],
    ]


def test_the_depot_has_thin_posts_clear_glass_and_a_room_that_nobody_enters():
    world = depot(0.3)
    grid = surveyed_map(world, replace(NO_FAULTS, glass=0.95))
    truth = world.truth(grid).cells
    posts = Groups.of(world.mark(world.surfaces == Surface.POST, grid))
    assert posts.count - 1 == len(DEPOT.thin_posts())
    assert ((grid.cells == FREE) & (truth == UNKNOWN)).sum() * grid.resolution**2 > 5
    unvisited = world.mark(world.unvisited, grid) & (truth == FREE)
    assert 0.05 < (grid.cells[unvisited] == UNKNOWN).mean() < 0.6
