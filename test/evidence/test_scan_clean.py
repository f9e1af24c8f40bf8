"""The scans that go on to SLAM."""

from dataclasses import replace

import numpy as np
import pytest
from scan_rig import Robot, flat, no_tf, room, shuttle, standing

from rpca_map_cleaner.grid import OCCUPIED
from rpca_map_cleaner.sim.lidar import Faults, Label, Lidar
from rpca_map_cleaner.transforms import Rigid, Transform

WORLD = room((4, 1, 4.4, 1.4), (5, 4, 5.07, 4.07), (0, 4.5, 1, 4.6))
WALKERS = Faults(people=4)


def test_a_still_lidar_loses_its_walkers_and_keeps_the_rest():
    robot = Robot().run(WORLD, standing(), 40, faults=WALKERS, tf=no_tf)
    assert robot.flagged(Label.STATIC) < 0.005
    assert robot.flagged(Label.MOVING, skip=25) > 0.98
    last = robot.cleaned[-1]
    assert np.isnan(last.ranges[last.moving]).all()
    assert np.array_equal(last.ranges[~last.moving], last.scan.ranges[~last.moving])


def reverse_the_array(scan):
    """As RPLIDAR drivers do: the last beam comes first, and time_increment stays positive."""
    first, step = scan.angles[-1], -scan.angle_increment
    return replace(scan, ranges=scan.ranges[::-1], angle_min=first, angle_increment=step)


@pytest.mark.parametrize(
    ("edit", "sweep_share"),
    [
        (None, 1),
        (reverse_the_array, 1),
        (lambda scan: replace(scan, time_increment=5e-4), 0),
    ],
    ids=["in order", "reversed", "a false time_increment"],
)
def test_turning_during_a_sweep_costs_no_wall_and_leaves_no_smear(edit, sweep_share):
    lidar = Lidar(rate=5.5, sweep_share=sweep_share)
    robot = Robot().mount().run(WORLD, standing(turn_rate=1.5), 20, lidar, edit=edit)
    assert np.mean([clean.moving.mean() for clean in robot.cleaned]) < 0.01
    grid = robot.solve().grid
    x, y = grid.to_world(np.argwhere(grid.cells == OCCUPIED)[:, ::-1] + 0.5).T
    assert np.mean((abs(x - 4) > 4.1) | (abs(y - 3) > 3.1)) < 0.02


def test_a_sweep_that_the_driver_does_not_declare_is_found():
    robot = Robot().mount()
    robot.run(
        WORLD,
        standing(turn_rate=1.5),
        20,
        Lidar(rate=5.5),
        WALKERS,
        edit=lambda s: replace(s, time_increment=0.0),
    )
    assert robot.flagged(Label.STATIC) < 0.01
    assert robot.flagged(Label.MOVING, skip=25) > 0.9


def test_a_driving_robot_loses_most_walkers():
    robot = Robot().mount().run(WORLD, shuttle((1, 3), (7, 3), 10), 20, faults=WALKERS)
    assert robot.flagged(Label.STATIC) < 0.005
    assert robot.flagged(Label.MOVING, skip=25) > 0.8


def test_drifting_odometry_costs_no_wall():
    def overcounting(pose):
        x, y, _ = pose.translation
        return {("odom", "base"): flat(1.15 * x, y)}

    robot = Robot().mount().run(WORLD, shuttle((1, 3), (7, 3), 10), 20, tf=overcounting)
    assert robot.flagged(Label.STATIC) < 0.005


def test_the_map_frame_plays_no_part():
    jumps = np.random.default_rng(0)

    def wild_slam(pose):
        return {("odom", "base"): pose, ("map", "odom"): flat(*jumps.normal(size=3))}

    plain, with_slam = (
        Robot().mount().run(WORLD, shuttle((1, 3), (7, 3), 10), 5, faults=WALKERS, tf=tf).cleaned
        for tf in (None, wild_slam)
    )
    assert any(clean.moving.any() for clean in plain)
    assert all(np.array_equal(a.moving, b.moving) for a, b in zip(plain, with_slam, strict=True))


def test_space_not_seen_before_passes_unchanged():
    robot = Robot().mount().run(room((3, 0, 3.1, 6)), standing(), 5)
    robot.run(room((5, 2, 5.2, 2.2)), standing(), 1)
    assert np.mean([clean.moving for clean in robot.cleaned]) == 0


def test_a_scan_waits_for_its_transform_and_then_does_without():
    robot = Robot(transform_wait=0.3).mount().run(WORLD, standing(), 5)
    intruded = room((3, 3, 3.2, 3.2))
    robot.run(intruded, standing(), 0.2, tf=no_tf)
    assert len(robot.cleaned) == 25
    robot.cleaner.add_transform(Transform(robot.time - 0.2, "odom", "base", Rigid((2, 3, 0))))
    assert robot.cleaned[25].moving.any()

    robot.run(intruded, standing(), 1, tf=no_tf)
    assert len(robot.cleaned) == 29
    robot.cleaner.flush()
    assert all(clean.moving.any() for clean in robot.cleaned[26:])
    assert np.diff([clean.scan.stamp for clean in robot.cleaned]) == pytest.approx([0.2] * 30)
