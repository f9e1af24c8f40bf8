"""Frames, and all that goes wrong with TF, time and drivers."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scan_rig import EAST_WALL, Robot, cells_in, covered, flat, no_tf, room, shuttle, standing

from rpca_map_cleaner.grid import FREE
from rpca_map_cleaner.sim.lidar import Faults, Lidar
from rpca_map_cleaner.transforms import MissingLinkError, Rigid, Transform

WORLD = room((4.02, 1, 4.4, 1.6))
BOX_FRONT = (3.9, 1, 4.1, 1.6)
DRIVE = shuttle((2, 3), (3, 4), 2)


def slam(x):
    return lambda pose: {("odom", "base"): pose, ("map", "odom"): flat(x, 0)}


def shifted(metres):
    return lambda pose: {("odom", "base"): flat(metres, metres) @ pose}


def test_the_grid_is_in_odom_until_map_appears_and_then_starts_over():
    robot = Robot().mount().run(WORLD, DRIVE, 4)
    assert robot.cleaner.snapshot().frame == "odom"
    assert robot.notes() == ""
    grid = robot.run(WORLD, DRIVE, 4, tf=slam(20)).solve().grid
    assert robot.cleaner.snapshot().frame == "map"
    assert robot.notes() == "TF now reaches 'map': the grid starts over in that frame"
    assert covered(grid, EAST_WALL) == 0
    assert covered(grid, (27.9, 1, 28.1, 5)) > 0.9


def test_a_chosen_frame_is_kept_and_waited_for():
    assert (
        Robot(grid_frame="/odom").mount().run(WORLD, DRIVE, 2, tf=slam(1)).cleaner.frame == "odom"
    )
    cleaner = Robot(grid_frame="map").mount().run(WORLD, DRIVE, 2).cleaner
    assert cleaner.snapshot() is None
    assert "from 'map' to 'laser'" in str(cleaner.problem)


def test_odometry_of_another_name_is_used():
    robot = Robot().mount().run(WORLD, DRIVE, 4, tf=lambda pose: {("r1/odom", "base"): pose})
    assert robot.cleaner.frame == "r1/odom"
    assert covered(robot.solve().grid, BOX_FRONT) > 0.9


def test_an_upside_down_lidar_gives_the_same_map():
    def mirror(scan):
        return replace(scan, angle_min=-scan.angle_min, angle_increment=-scan.angle_increment)

    upright = Robot().mount().run(WORLD, DRIVE, 4).solve().grid
    hanging = Robot().mount(Rigid.from_euler(0, 0, 1, roll=math.pi))
    assert (
        np.mean(hanging.run(WORLD, DRIVE, 4, edit=mirror).solve().grid.cells != upright.cells)
        < 1e-3
    )


@pytest.mark.parametrize(("is_mounted", "frame"), [(False, "laser"), (True, "base")])
def test_without_motion_in_tf_the_lidar_stands_still_even_in_a_crowd(is_mounted, frame):
    robot = Robot().mount() if is_mounted else Robot()
    robot.run(WORLD, standing(), 20, faults=Faults(people=15), tf=no_tf)
    assert (robot.cleaner.is_still, robot.cleaner.frame) == (True, frame)
    assert robot.notes() == "TF has no motion for 'laser': it is taken as standing still"
    assert covered(robot.solve().grid, (-2.1, -2, -1.9, 2)) > 0.9


@pytest.mark.parametrize("route", [DRIVE, shuttle((2, 3), (3, 3), 20), standing(turn_rate=0.1)])
def test_a_lidar_that_moves_without_poses_gives_no_map_until_it_rests(route):
    robot = Robot().run(WORLD, route, 12, tf=no_tf)
    assert robot.cleaner.snapshot() is None
    assert "poses are needed" in str(robot.cleaner.problem)
    assert "poses are needed" in robot.notes()
    robot.run(WORLD, standing(6, 3), 45, tf=no_tf)
    assert robot.cleaner.problem is None
    assert covered(robot.solve().grid, (1.9, -2, 2.1, 2)) > 0.9


def test_a_missing_mount_is_named_and_a_late_one_loses_no_scan():
    robot = Robot().run(WORLD, DRIVE, 4)
    assert isinstance(robot.cleaner.problem, MissingLinkError)
    assert "from 'odom' to 'laser'" in robot.notes()
    assert robot.cleaner.snapshot() is None
    robot.mount()
    assert robot.cleaner.problem is None
    assert robot.solve() == Robot().mount().run(WORLD, DRIVE, 4).solve()


def test_scans_that_come_just_before_the_first_transform_are_not_taken_as_still():
    robot = Robot().mount().run(WORLD, standing(), 0.4, tf=no_tf).run(WORLD, DRIVE, 2)
    assert (robot.cleaner.frame, robot.notes()) == ("odom", "")


@pytest.mark.parametrize(
    ("tf", "words"),
    [
        (no_tf, "late or has stopped"),
        (shifted(math.nan), "NaN"),
        (shifted(1e9), "m long"),
        (shifted(1e5), "jumped"),
    ],
)
def test_the_map_outlasts_a_spell_of_bad_odometry(tf, words):
    robot = Robot().mount().run(WORLD, DRIVE, 8).run(WORLD, DRIVE, 4, tf=tf)
    assert robot.cleaner.problem is not None
    assert words in robot.notes()
    grid = robot.run(room((3.5, 0, 3.6, 6)), DRIVE, 4).solve().grid
    assert robot.cleaner.problem is None
    assert max(grid.cells.shape) < 200
    assert covered(grid, EAST_WALL) > 0.9


def test_poses_that_stay_far_away_start_a_new_map():
    robot = Robot().mount().run(WORLD, DRIVE, 4).run(WORLD, DRIVE, 8, tf=shifted(1e6))
    assert "starting over" in robot.notes()
    grid = robot.solve().grid
    assert max(grid.cells.shape) < 200
    assert covered(grid, np.add(BOX_FRONT, 1e6)) > 0.9


def test_a_loop_closure_is_reported_and_revisits_correct_the_map():
    robot = Robot().mount().run(WORLD, DRIVE, 40, tf=slam(0)).run(WORLD, DRIVE, 4, tf=slam(0.1))
    assert robot.notes() == ""
    grid = robot.run(WORLD, DRIVE, 20, tf=slam(0.7)).solve().grid
    assert "input: map" in robot.notes()
    assert (cells_in(grid, EAST_WALL) == FREE).all()
    assert covered(grid, (8.6, 2, 8.8, 5)) > 0.9


def test_time_jumping_back_resets_the_map_but_keeps_the_mount():
    robot = Robot().mount().run(WORLD, DRIVE, 4)
    robot.time -= 4
    robot.run(room(), DRIVE, 4)
    assert robot.notes() == "time jumped back: starting over"
    assert robot.solve() == Robot().mount().run(room(), DRIVE, 4).solve()


@pytest.mark.parametrize("stamp", [0.0, 2e9])
def test_one_wrong_stamp_does_not_cost_the_map(stamp):
    robot = Robot().mount().run(WORLD, DRIVE, 4)
    robot.run(WORLD, standing(), 0.2, edit=lambda scan: replace(scan, stamp=stamp))
    grid = robot.run(room((3.5, 0, 3.6, 6)), DRIVE, 12).solve().grid
    assert covered(grid, EAST_WALL) > 0.9
    assert covered(grid, (3.4, 1, 3.6, 5)) > 0.9


def test_a_drive_past_the_size_limit_is_refused_and_the_map_stays():
    robot = Robot().mount().run(WORLD, DRIVE, 4)
    robot.time += 3600
    robot.run(WORLD, DRIVE, 4, tf=shifted(5000))
    assert "past the limit" in str(robot.cleaner.problem)
    assert covered(robot.solve().grid, BOX_FRONT) > 0.9


def test_reset_forgets_the_map_and_loses_no_scan():
    robot = Robot().mount().run(WORLD, DRIVE, 4).run(WORLD, DRIVE, 0.2, tf=no_tf)
    robot.cleaner.reset()
    assert robot.cleaner.snapshot() is None
    assert len(robot.cleaned) == 21
    assert covered(robot.run(room(), DRIVE, 4).solve().grid, BOX_FRONT) == 0


def test_scans_whose_stamps_never_advance_are_mapped():
    robot = Robot().run(WORLD, standing(), 4, tf=no_tf, edit=lambda scan: replace(scan, stamp=0.0))
    assert covered(robot.solve().grid, (-2.1, -2, -1.9, 2)) > 0.9


def test_beam_counts_may_vary_or_be_zero():
    robot = Robot().mount()
    for beams in (360, 1, 723, 2, 90):
        robot.run(WORLD, DRIVE, 4, Lidar(beams, rate=1, sweep_share=0))
        robot.run(WORLD, DRIVE, 4, Lidar(rate=1), edit=lambda s: replace(s, ranges=s.ranges[:0]))
    assert covered(robot.solve().grid, BOX_FRONT) > 0.9
    assert all(len(clean.ranges) == len(clean.scan.ranges) for clean in robot.cleaned)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(6))
def test_mutated_messages_raise_nothing_and_every_scan_comes_back_in_order(seed):
    rng, sent = np.random.default_rng(seed), []
    odd = [math.nan, math.inf, -math.inf, 0.0, -1.0, 1e-30, 1e30, 3.0]
    names = [
        "stamp",
        "angle_min",
        "angle_increment",
        "range_min",
        "range_max",
        "time_increment",
        "scan_time",
    ]
    robot = Robot().mount()

    def mutate(scan):
        if rng.random() < 0.3:
            scan = replace(scan, **{str(rng.choice(names)): float(rng.choice(odd))})
        if rng.random() < 0.2:
            noise = rng.choice(odd, len(scan.ranges)).astype(np.float32)
            ranges = np.where(rng.random(len(noise)) < rng.random(), noise, scan.ranges)
            scan = replace(scan, ranges=ranges, range_min=0.0, range_max=math.inf)
        if rng.random() < 0.1:
            pose = Rigid(tuple(rng.choice(odd, 3).tolist()), tuple(rng.normal(size=4).tolist()))
            frames = rng.choice(["map", "odom", "base", "laser", ""], 2).tolist()
            robot.cleaner.add_transform(Transform(scan.stamp, *frames, pose))
        if rng.random() < 0.1 and (snapshot := robot.cleaner.snapshot()):
            snapshot.solve()
        sent.append(scan)
        return scan

    robot.run(WORLD, DRIVE, 20, edit=mutate).cleaner.flush()
    assert [clean.scan for clean in robot.cleaned] == sent
