"""A stream of scans on a saved map, at poses that AMCL gives."""

import math

import numpy as np
import pytest
from scan_rig import Robot, covered, flat, room, shuttle, standing, straightness

from rpca_map_cleaner import clean
from rpca_map_cleaner.evidence.scans.cleaner import ScanCleaner
from rpca_map_cleaner.evidence.scans.settings import ScanSettings
from rpca_map_cleaner.grid import OCCUPIED, UNKNOWN
from rpca_map_cleaner.sim.buildings import random_building
from rpca_map_cleaner.sim.lidar import NO_FAULTS
from rpca_map_cleaner.sim.routes import tour
from rpca_map_cleaner.sim.survey import surveyed_map
from rpca_map_cleaner.tracking.reference import Reference

WORLD = random_building(1)


@pytest.fixture(scope="module")
def drive():
    """Drives for 40 s, with `error` giving AMCL's error at each time."""
    base = Reference(clean(surveyed_map(WORLD, NO_FAULTS)).grid)

    def run(error):
        robot, times = Robot(), iter(range(10**4))
        robot.cleaner = ScanCleaner(ScanSettings(grid_frame="map"), base=base)

        def tf(pose):
            return {("map", "odom"): flat(*error(next(times) / 20)), ("odom", "base"): pose}

        return robot.mount().run(WORLD, tour(WORLD), 40, tf=tf)

    return run


def test_poses_that_are_a_little_off_are_refined(drive):
    robot = drive(lambda time: (0.15 * math.sin(time), 0.15 * math.cos(time / 2), 0.02))
    assert not robot.notes()
    assert straightness(robot.solve().grid, WORLD, 1.5) > 0.99


@pytest.mark.parametrize(
    "error",
    [
        lambda time: (3 * (time > 15), 2 * (time > 15), 0),
        lambda time: (0, 0, math.pi * (time > 15)),
        lambda time: (time / 15, 0, time / 100),
        lambda time: (100 * (time > 15), 0, 0),
    ],
    ids=["jumps", "turns round", "creeps away", "leaves the map"],
)
def test_lost_localisation_is_named_and_leaves_no_trace(drive, error):
    robot = drive(error)
    assert "localisation may be lost" in str(robot.cleaner.problem)
    assert straightness(robot.solve().grid, WORLD) > 0.99


def test_updating_goes_on_once_the_robot_is_found_and_keeps_what_it_had(drive):
    robot = drive(lambda time: (3 * (10 < time < 25), 2 * (10 < time < 25), 0))
    assert "localisation may be lost" in robot.notes()
    assert robot.cleaner.problem is None
    grid, later = robot.solve().grid, drive(lambda time: (3 * (time < 25), 2 * (time < 25), 0))
    assert straightness(grid, WORLD) > 0.99
    assert (grid.cells == 0).sum() > 1.1 * (later.solve().grid.cells == 0).sum()


def robot_on(base, world, route, seconds):
    robot = Robot()
    robot.cleaner = ScanCleaner(ScanSettings(grid_frame="map"), base=Reference(base))
    links = lambda pose: {("map", "odom"): flat(0, 0), ("odom", "base"): pose}  # noqa: E731
    return robot.mount().run(world, route, seconds, tf=links)


def map_of(world):
    return Robot().mount().run(world, standing(), 3).solve().grid


def test_scans_are_not_mapped_until_they_have_fitted_for_a_while():
    base = map_of(room())
    assert robot_on(base, room(), standing(), 1.6).cleaner.snapshot() is None
    assert robot_on(base, room(), standing(), 4).cleaner.snapshot()


def test_a_small_room_does_not_fit_into_the_corner_of_a_hall():
    cell = room((0, 0, 0.4, 6), (3.5, 0, 8, 6), (0, 4.5, 8, 6), (1.5, 0, 8, 1.5))
    robot = robot_on(map_of(room()), cell, standing(), 8)
    assert "localisation may be lost" in robot.notes()


def test_a_hall_does_not_fit_into_a_map_whose_inner_walls_it_sees_through():
    base = map_of(room())
    for x in 3.0, 4.0, 5.0:
        base.cells[20:-20, int(base.to_cells(np.array([x, 0]))[0])] = OCCUPIED
    assert "localisation may be lost" in robot_on(base, room(), standing(), 3).notes()


def test_a_robot_that_drives_off_the_map_maps_the_new_room():
    world = room(
        (7.9, 0, 8.1, 2.5), (7.9, 3.5, 8.1, 6), (10, 0, 10.2, 2.5), (10, 3.5, 10.2, 6), width=16
    )
    base = map_of(world)
    base.cells[:, int(base.to_cells(np.array([8.0, 0]))[0]) :] = UNKNOWN
    robot = robot_on(base, world, shuttle((2, 3), (14, 3), 24), 24)
    assert not robot.notes()
    assert covered(robot.solve().grid, (15.9, 0.5, 16.1, 5.5)) > 0.9
