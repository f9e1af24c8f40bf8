"""What ends up in the map, and when."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from scan_rig import EAST_WALL, Robot, cells_in, covered, no_tf, room, shuttle, standing

from rpca_map_cleaner import Settings
from rpca_map_cleaner.cleaning.masks import Groups, grow
from rpca_map_cleaner.evidence.scans.settings import SCAN_DEFAULTS
from rpca_map_cleaner.evidence.scans.split import LOOKS, split
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN
from rpca_map_cleaner.reports.changes import open_share
from rpca_map_cleaner.sim.buildings import depot, office
from rpca_map_cleaner.sim.lidar import Faults, Lidar
from rpca_map_cleaner.sim.routes import tour
from rpca_map_cleaner.sim.world import Surface

EMPTY = room()
BOX, BOX_FRONT = (4.02, 2.8, 4.32, 3.1), (3.9, 2.8, 4.1, 3.1)
OPEN_FLOOR = (0.3, 0.3, 7.7, 5.7)


@pytest.mark.parametrize(
    ("cell_size", "lidar", "speed"),
    [(0.05, Lidar(rate=5.5), 0.8), (0.025, Lidar(rate=5), 1.0), (0.1, Lidar(720, rate=20), 2.0)],
)
def test_a_tour_among_people_gives_the_building(cell_size, lidar, speed):
    world = office(0.4)
    route = tour(world, speed, turn_rate=2.0)
    robot = Robot(cell_size=cell_size).mount()
    grid = robot.run(world, route, route.duration, lidar, Faults(people=6)).solve().grid
    truth, occupied, free = world.truth(grid).cells, grid.cells == OCCUPIED, grid.cells == FREE
    near, far = max(1.5, 0.075 / cell_size), 0.5 / cell_size

    faces = (truth == OCCUPIED) & grow(truth == FREE, 1)
    legs = Groups.of(world.mark(world.surfaces == Surface.LEG, grid))
    assert grow(occupied, near)[faces].mean() > 0.96
    assert legs.touching(grow(occupied, near))[1:].all()
    assert free[(truth == FREE) & ~grow(truth == OCCUPIED, 2 * near)].mean() > 0.99
    ghosts = occupied & (truth == FREE) & ~grow(truth == OCCUPIED, 2 * near)
    assert ghosts.sum() * cell_size**2 < 0.05
    outdoors = ~grow(truth != UNKNOWN, far)
    assert (grid.cells != UNKNOWN)[outdoors].sum() * cell_size**2 < 0.1


def test_walkers_go_to_the_noise_grid():
    robot = Robot().mount().run(EMPTY, standing(), 20, faults=Faults(people=5))
    grid, _, noise = robot.solve()
    assert (cells_in(grid, OPEN_FLOOR) == OCCUPIED).sum() <= 2  # dots on a busy lane: docs/scans.md
    assert (cells_in(noise, OPEN_FLOOR) == OCCUPIED).sum() > 100
    assert covered(noise, EAST_WALL) < 0.1 < covered(grid, EAST_WALL)


@pytest.mark.parametrize("settle_time", [SCAN_DEFAULTS.settle_time, 6.0])
def test_a_box_appears_and_clears_within_the_settle_time(settle_time):
    robot = Robot(settle_time=settle_time).mount().run(EMPTY, standing(), 2 * settle_time)
    assert covered(robot.run(room(BOX), standing(), settle_time / 5).solve().grid, BOX_FRONT) == 0
    robot.run(room(BOX), standing(), 4 * settle_time / 5)
    assert covered(robot.solve().grid, BOX_FRONT) > 0.8
    robot.run(room(BOX), standing(), settle_time).run(EMPTY, standing(), settle_time)
    assert (cells_in(robot.solve().grid, BOX_FRONT) == FREE).all()


def test_a_box_put_down_where_the_robot_drove_appears():
    robot = Robot().mount().run(EMPTY, shuttle((2, 2.95), (6, 2.95), 4), 8)
    assert covered(robot.run(room(BOX), standing(), 20).solve().grid, BOX_FRONT) == 1


def test_cells_that_change_together_are_believed_before_a_majority_of_their_looks():
    def stay(cells, history):
        return split(np.full(cells, history, np.uint32), np.full(cells, LOOKS, np.uint8)).stays

    arrived, left = 2**8 - 1, 2**LOOKS - 2**8
    assert stay(80, arrived).all()
    assert not stay(80, left).any()
    assert not stay(4, arrived).any()
    assert stay(4, left).all()


def test_what_is_out_of_view_is_not_forgotten():
    screened = room((3, 0, 3.1, 6))
    robot = Robot(settle_time=4.0).mount().run(room(BOX), shuttle((2, 1), (2, 5), 4), 8)
    grid = robot.run(screened, standing(), 30).solve().grid
    assert covered(grid, (2.9, 1, 3.1, 5)) > 0.9
    assert covered(grid, BOX_FRONT) == 1
    assert covered(grid, EAST_WALL) > 0.9
    assert (cells_in(grid, (5, 1, 7, 2)) == FREE).all()


def test_a_room_that_was_never_entered_stays_when_its_door_shuts():
    wall, door = [(4, 0, 4.1, 2.55), (4, 3.45, 4.1, 6)], (4, 2.55, 4.05, 3.45)
    robot = Robot(settle_time=4.0).mount().run(room(*wall), standing(3), 8, faults=Faults(people=0))
    grid = robot.run(room(*wall, door), standing(3), 30, faults=Faults(people=0)).solve().grid
    assert covered(grid, (3.9, 2.6, 4.1, 3.4)) > 0.9
    assert (cells_in(grid, (5, 2.5, 7.5, 3.5)) == FREE).all()
    assert covered(grid, (7.9, 2, 8.1, 4)) > 0.5


def test_a_thin_leg_outlasts_a_long_stand_where_the_beams_miss_it():
    world, leg = room((1.99, 3.54, 2.02, 3.57), width=10), (1.9, 3.45, 2.1, 3.65)
    robot = Robot().mount().run(world, shuttle((1, 2.6), (9, 3), 16), 16)
    assert covered(robot.solve().grid, leg) > 0
    robot.run(world, standing(9, 3), 45)
    assert not (abs(robot.sweeps[-1].points() - (2, 3.55)).max(axis=1) < 0.2).any()
    assert covered(robot.solve().grid, leg) > 0


def test_an_hour_of_standing_neither_erodes_the_map_nor_grows():
    world, lidar, faults = room(BOX), Lidar(180, rate=0.5, sweep_share=0), Faults(people=3)
    robot = Robot().mount().run(world, shuttle((2, 1), (6, 5), 8), 16)
    before, sizes = robot.solve().grid, []
    for seconds in (600, 3000):
        robot.run(world, standing(2, 1), seconds, lidar, faults)
        robot.cleaned.clear()
        sizes.append(len(pickle.dumps(robot.cleaner)))
    after = robot.solve().grid
    whole = (-0.5, -0.5, 8.5, 6.5)
    was, now = (cells_in(grid, whole) == OCCUPIED for grid in (before, after))
    assert grow(now)[was].mean() > 0.995
    assert grow(was)[now].mean() > 0.98
    assert sizes[1] < 1.05 * sizes[0]


@pytest.mark.parametrize("failure", [np.inf, -np.inf, np.nan, 0.0, -1.0, 0.05, 13.0])
def test_failed_beams_clear_nothing(failure):
    def fail_ahead(scan):
        return replace(scan, ranges=np.where(abs(scan.angles) < 0.5, failure, scan.ranges))

    robot = Robot(settle_time=2.0).mount().run(room(BOX), standing(), 2)
    grid = robot.run(EMPTY, standing(), 6, edit=fail_ahead).solve().grid
    assert covered(grid, BOX_FRONT) > 0.8
    assert (cells_in(grid, (5, 2.85, 14, 3)) != FREE).all()


def test_walkers_with_nothing_behind_them_leave_no_smear():
    robot = Robot().run(
        room(width=20, depth=4),
        standing(10, 2),
        60,
        Lidar(rate=5, range_max=4),
        Faults(8),
        tf=no_tf,
    )
    # No beam clears open space, so one who stood there for seconds, or in the first scan, stays.
    assert (cells_in(robot.solve().grid, (-4, -1.7, 4, 1.7)) == OCCUPIED).sum() < 40


def test_a_walker_leaves_no_trail_before_a_short_sighted_lidar_that_drives():
    hall, route = room(width=20, depth=12), shuttle((2, 2), (18, 2), 64)

    def with_walker(scan):
        seconds = scan.stamp - 1000
        leg = complex(18 - 1.2 * (seconds - 24), 3.5) - complex(2 + seconds / 4, 2)
        is_met = abs(np.angle(leg * np.exp(-1j * scan.angles))) * abs(leg) < 0.1
        return replace(scan, ranges=np.where(is_met, np.float32(abs(leg)), scan.ranges))

    robot = Robot().mount().run(hall, route, 45, Lidar(rate=5, range_max=3.5), edit=with_walker)
    # Where it first comes into range, no earlier scan could have seen its place.
    assert (cells_in(robot.solve().grid, (1, 1, 19, 6)) == OCCUPIED).sum() <= 5


def test_a_window_with_nothing_behind_it_is_sealed():
    luck = np.random.default_rng(0)

    def to_the_sky(scan):
        at_pane = abs(scan.angles) < 0.25
        return replace(
            scan, ranges=np.where(at_pane & (luck.random(360) > 0.05), np.inf, scan.ranges)
        )

    grid = Robot().mount().run(EMPTY, standing(6), 30, edit=to_the_sky).solve().grid
    assert covered(grid, (7.9, 2.5, 8.1, 3.5)) > 0.8


@pytest.mark.parametrize("x", [0.5, 3.0])
def test_a_busy_doorway_is_not_taken_for_glass(x):
    doorway = room((4, 0, 4.1, 2.55), (4, 3.45, 4.1, 6))
    grid = Robot().mount().run(doorway, standing(x), 60, faults=Faults(people=8)).solve().grid
    assert (cells_in(grid, (3.8, 2.7, 7.5, 3.3)) == FREE).mean() > 0.95


def test_the_first_scan_gives_floor_around_the_lidar():
    robot = Robot().mount().run(EMPTY, standing(), 0.2)
    robot.cleaner.flush()
    assert (cells_in(robot.solve().grid, (0.5, 0.5, 7, 5.5)) == FREE).all()


def test_snapshots_neither_change_the_map_nor_are_changed_by_it():
    watched, alone = Robot().mount(), Robot().mount()
    for robot in (watched, alone):
        robot.run(room(BOX), standing(), 3)
    snapshot = watched.cleaner.snapshot()
    early = snapshot.solve()
    for robot in (watched, alone):
        robot.run(EMPTY, shuttle((2, 3), (3, 1), 3), 6)
    assert watched.solve() == alone.solve()
    assert snapshot.solve() == early != watched.solve()


def test_returns_past_max_range_are_not_mapped():
    grid = Robot(max_range=4.0).mount().run(EMPTY, standing(), 2).solve().grid
    assert covered(grid, EAST_WALL) == 0 < covered(grid, (-0.1, 1, 0.1, 5))


def test_a_recording_can_be_finished():
    world = depot(0.2)
    route = tour(world, 2.0, turn_rate=2.0)
    snapshot = Robot().mount().run(world, route, route.duration, Lidar(rate=5)).cleaner.snapshot()
    live, finished = (snapshot.solve(Settings(finish=each)).grid for each in (False, True))
    indoors = (live.cells == FREE) & (world.truth(live).cells == FREE)
    assert open_share(live) > open_share(finished) == 0
    assert (finished.cells[indoors] == FREE).mean() > 0.98
