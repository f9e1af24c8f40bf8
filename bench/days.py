"""A simulated building from day to day, and the map or recording that each day's visit brings.

Between visits, boxes of 0.3 to 1.2 m are moved and a door may be shut. Each visit tours a half
or more of the building among people. Its map is bent, and lies in a frame of its own.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from rpca_map_cleaner import Grid
from rpca_map_cleaner.evidence.scans.recorded import map_recording
from rpca_map_cleaner.evidence.scans.settings import ScanSettings
from rpca_map_cleaner.evidence.source import Source
from rpca_map_cleaner.evidence.visits.upkeep import Upkeep
from rpca_map_cleaner.grid import FREE, Pose
from rpca_map_cleaner.sim.buildings import DOOR, Plan, build, random_plan
from rpca_map_cleaner.sim.lidar import BUSY_DAY, Lidar, SimulatedScan, sweeps
from rpca_map_cleaner.sim.odometry import Odometer
from rpca_map_cleaner.sim.routes import tour
from rpca_map_cleaner.sim.survey import slam_map, survey
from rpca_map_cleaner.sim.world import World, cells_holding, clearance
from rpca_map_cleaner.tracking.alignment import Target
from rpca_map_cleaner.transforms import Rigid, Transform

SIZE, BOXES, MOVED = (16, 11), 10, 3
BEND = 0.1  # metres by which a visit's map is off, in waves as long as the building
LIDAR = Lidar(rate=5)

Box = tuple[Pose, tuple[float, float]]


class Day(NamedTuple):
    """The building on one visit, and what was recorded there."""

    plan: Plan
    world: World
    tour: list[SimulatedScan]


def days(seed: int, count: int, as_bags: bool) -> Iterator[Day]:
    """Yield the day of the base map, and `count` later ones."""
    rng = np.random.default_rng(seed)
    plan, angle = random_plan(rng, SIZE), rng.uniform(-np.pi, np.pi)
    for day in range(count + 1):
        plan = replace(
            plan, boxes=[plan.boxes[i] for i in rng.permutation(len(plan.boxes))[MOVED:]]
        )
        while len(plan.boxes) < BOXES:
            plan.boxes.append(_free_place(plan, rng))
        shut = rng.integers(2 * len(plan.doors)) if day else -1
        today = replace(plan, doors=[door for i, door in enumerate(plan.doors) if i != shut])
        world, lidar_seed = build(today, angle), 100 * seed + day
        if as_bags and day:
            stream = sweeps(world, route := tour(world), LIDAR, BUSY_DAY, seed=lidar_seed)
            whole = list(islice(stream, int(route.duration * LIDAR.rate)))
        else:
            whole = survey(world, seed=lidar_seed)
        length = int(len(whole) * (rng.uniform(0.5, 1) if day else 1))
        start = rng.integers(len(whole) - length + 1)
        yield Day(today, world, whole[start : start + length])


def _free_place(plan: Plan, rng: np.random.Generator) -> Box:
    """Return a box that stands free or against a wall, and leaves the doors and the ways clear."""
    world = build(plan)
    room = clearance(world.grid.cells == FREE) * world.grid.resolution
    while True:
        x, y = rng.uniform(0, SIZE)
        sides, yaw = rng.uniform(0.3, 1.2, 2), rng.uniform(0, np.pi)
        free = room[
            tuple(world.grid.to_cells(np.array([x, y]) - np.divide(SIZE, 2)).astype(int)[::-1])
        ]
        if min(np.hypot(x - a, y - b) for a, b in plan.doors) < 2 * DOOR:
            continue
        if free > np.hypot(*sides) / 2 + 0.1:
            return Pose(x, y, yaw), tuple(sides)
        walls = [(x, (0.1 + sides[1] / 2)), (0.1 + sides[0] / 2, y)]
        if y < 0.5 and 1 < x < SIZE[0] - 3 and _has_room(plan, walls[0]):
            return Pose(*walls[0]), tuple(sides)
        if x < 0.5 and 1 < y < SIZE[1] - 1 and _has_room(plan, walls[1]):
            return Pose(*walls[1]), tuple(sides)


def _has_room(plan: Plan, place: tuple[float, float]) -> bool:
    ends = [end for wall in plan.walls for end in wall]
    others = [*ends, *plan.windows, *(pose[:2] for pose, _ in plan.boxes)]
    return np.hypot(*np.subtract(others, place).T).min() > 1.7


def cells_of(day: Day, box: Box, like: Grid) -> np.ndarray:
    pose, sides = box
    steps = [np.linspace(-side / 2, side / 2, 50) for side in sides]
    points = pose.apply(np.dstack(np.meshgrid(*steps)).reshape(-1, 2)) - np.divide(SIZE, 2)
    return cells_holding(Pose(yaw=day.world.grid.origin.yaw).apply(points), like)


def bent(tour: list[SimulatedScan], rng: np.random.Generator) -> list[SimulatedScan]:
    """Move each sweep as SLAM's drift would, by a smooth field and its turn."""
    waves, phases = rng.normal(0, 0.2, (2, 2)), rng.uniform(0, 2 * np.pi, 2)

    def moved(sweep: SimulatedScan) -> SimulatedScan:
        angles = waves @ sweep.pose[:2] + phases
        turn = (np.cos(angles[1]) * waves[1, 0] - np.cos(angles[0]) * waves[0, 1]) / 2
        return replace(sweep, beam_poses=sweep.beam_poses + BEND * np.append(np.sin(angles), turn))

    return list(map(moved, tour))


def _in_frame(poses: np.ndarray, frame: Pose) -> np.ndarray:
    return np.column_stack([frame.apply(poses[:, :2]), poses[:, 2] + frame.yaw])


def mapped(tour: list[SimulatedScan], frame: Pose, world: World) -> Source:
    """Return SLAM's map of `tour`, in which the world's frame lies at `frame`."""
    x, y, yaw = _in_frame(np.array([world.grid.origin]), frame)[0]
    blank = replace(
        world, grid=Grid(world.grid.cells, world.grid.resolution, (x, y, yaw))
    ).blank_map()
    moved = [replace(sweep, beam_poses=_in_frame(sweep.beam_poses, frame)) for sweep in tour]
    return Source(slam_map(moved, blank))


def recorded(day: Day, frame: Pose, upkeep: Upkeep) -> Source:
    """Return the day's scans, with drifting odometry, as tracked against the current map."""
    odometer, messages = Odometer(), []
    for sweep in day.tour:
        x, y, yaw = _in_frame(odometer.read(np.array([sweep.pose])), frame)[0]
        pose = Rigid.from_euler(x, y, yaw=yaw)
        messages += [Transform(sweep.scan.stamp, "odom", sweep.scan.frame, pose), sweep.scan]
    return map_recording(messages, ScanSettings(), target=Target(upkeep.current)).snapshot.source()
