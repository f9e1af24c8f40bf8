"""A spinning lidar like the RPLIDAR, with the faults of a real one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import count

import numpy as np

from ..arrays import Floats, Integers
from ..grid import Pose
from ..scan import Scan
from .routes import Route, walkers
from .world import Surface, World

RAYS_PER_BATCH = 2**14  # cast together, to spread numpy's cost per call
LEG_RADIUS, HIP, STRIDE, STRIDES_PER_METRE = 0.06, 0.1, 0.15, 0.8
PERSONAL_SPACE = 0.35  # metres; walkers do not dodge the robot, so they vanish as they pass it
OUTDOOR_RETURNS, OUTDOOR_DEPTH = 0.5, 1.5  # share of beams through glass that meet foliage; metres


class Label(IntEnum):
    """What a beam really met."""

    NOTHING = 0
    STATIC = 1
    MOVING = 2
    STRAY = 3  # dust, or something outdoors seen through glass


@dataclass(frozen=True)
class Lidar:
    """The sensor. Beams run anticlockwise from straight behind, in the order of time."""

    beams: int = 360
    rate: float = 10.0  # sweeps a second
    range_min: float = 0.15
    range_max: float = 12.0
    range_noise: float = 0.01  # standard deviation in metres
    sweep_share: float = 1.0  # of the period that a sweep takes; 0 takes all beams at once
    frame: str = "laser"


@dataclass(frozen=True)
class Faults:
    """How many people walk about, and the chance of each fault for a beam."""

    people: int = 4
    linger: float = 3.0  # the longest that a person stands still, in seconds
    dust: float = 0.004
    dropouts: float = 0.02
    dark: float = 0.99  # that a dark surface sends nothing back
    glass: float = 0.95  # that glass lets the beam through

    def scaled(self, factor: float) -> "Faults":
        """Return these faults with `factor` times the people, dust and dropouts."""
        people = round(factor * self.people)
        return replace(
            self, people=people, dust=factor * self.dust, dropouts=factor * self.dropouts
        )


RPLIDAR = Lidar()
NO_FAULTS = Faults(people=0, dust=0, dropouts=0, dark=0, glass=0)
TYPICAL_FAULTS = Faults()
BUSY_DAY = Faults(people=14, linger=30)  # people who stand this long leave ghosts in a SLAM map


@dataclass(frozen=True, eq=False)
class SimulatedScan:
    """A scan, and the truth about it. `beam_poses` is the lidar's (x, y, yaw) for each beam."""

    scan: Scan
    beam_poses: Floats
    labels: Integers

    @property
    def pose(self) -> Pose:
        """The lidar's pose in the map frame at the scan's stamp, which is its first beam."""
        return Pose(*self.beam_poses[0].tolist())

    def points(self) -> Floats:
        """Return the map-frame end of each valid beam."""
        valid = self.scan.valid
        headings = self.beam_poses[valid, 2] + self.scan.angles[valid]
        reach = (
            np.column_stack([np.cos(headings), np.sin(headings)]) * self.scan.ranges[valid, None]
        )
        return np.asarray(self.beam_poses[valid, :2] + reach)


def sweeps(
    world: World,
    route: Route,
    lidar: Lidar = RPLIDAR,
    faults: Faults = TYPICAL_FAULTS,
    *,
    seed: int = 0,
    interval: float | None = None,
) -> Iterator[SimulatedScan]:
    """Yield sweeps without end, stamped from 0, every `interval` seconds or at the lidar's rate."""
    rng = np.random.default_rng(seed)
    people = walkers(world, faults.people, faults.linger, rng)
    period, turn = 1 / lidar.rate, math.tau / lidar.beams
    beam_time = period * lidar.sweep_share / lidar.beams
    beams, batch = np.arange(lidar.beams), max(1, RAYS_PER_BATCH // lidar.beams)
    geometry = -math.pi, turn, lidar.range_min, lidar.range_max, beam_time, period
    for first in count(0, batch):
        stamps = (first + np.arange(batch)) * (interval or period)
        poses = route.at(np.add.outer(stamps, beams * beam_time))
        headings = poses[..., 2] - math.pi + beams * turn
        starts, bearings = poses[..., :2].reshape(-1, 2), headings.ravel()
        to_solid, met = world.cast(starts, bearings, lidar.range_max)
        if len(at_pane := np.flatnonzero(met == Surface.CLEAR)):
            past = at_pane[rng.random(len(at_pane)) < faults.glass]
            beyond = world.without_panes.cast(starts[past], bearings[past], lidar.range_max)
            to_solid[past], met[past] = beyond
        to_people = _ranges_to_people(people, stamps, poses[..., :2], headings)
        ranges, labels = _measure(to_solid, met, to_people.ravel(), lidar, faults, rng)
        for index, stamp in enumerate(stamps.tolist()):
            own = slice(index * lidar.beams, (index + 1) * lidar.beams)
            scan = Scan(stamp, lidar.frame, ranges[own].copy(), *geometry)
            yield SimulatedScan(scan, poses[index], labels[own])


def _ranges_to_people(
    people: list[Route], stamps: Floats, starts: Floats, headings: Floats
) -> Floats:
    """Return each ray's range to the nearest leg, by sweep and beam."""
    nearest = np.full(headings.shape, np.inf)
    dx, dy = np.cos(headings), np.sin(headings)
    for person in people:
        x, y, yaw = person.at(stamps[:, None]).transpose(2, 0, 1)
        swing = STRIDE * np.sin(math.tau * STRIDES_PER_METRE * (x * np.cos(yaw) + y * np.sin(yaw)))
        for side in (-1, 1):
            to_x = x + side * (swing * np.cos(yaw) - HIP * np.sin(yaw)) - starts[..., 0]
            to_y = y + side * (swing * np.sin(yaw) + HIP * np.cos(yaw)) - starts[..., 1]
            along, across = to_x * dx + to_y * dy, to_x * dy - to_y * dx
            met = (abs(across) < LEG_RADIUS) & (along > PERSONAL_SPACE)
            entry = along[met] - np.sqrt(LEG_RADIUS**2 - across[met] ** 2)
            nearest[met] = np.minimum(nearest[met], entry)
    return nearest


def _measure(
    to_solid: Floats,
    met: Integers,
    to_people: Floats,
    lidar: Lidar,
    faults: Faults,
    rng: np.random.Generator,
) -> tuple[Floats, Integers]:
    """Turn exact ranges into what the driver reports, and label each."""
    surface_luck, dust_luck, dropout_luck, outdoor_luck = rng.random((4, len(met)))
    ranges, labels = to_solid.copy(), np.full(len(met), Label.STATIC, np.uint8)
    ranges[(met == Surface.DARK) & (surface_luck < faults.dark)] = np.inf

    through = (met == Surface.GLASS) & (surface_luck < faults.glass)
    depth = rng.gamma(2, OUTDOOR_DEPTH / 2, through.sum())
    ranges[through] += np.where(outdoor_luck[through] < OUTDOOR_RETURNS, depth, np.inf)
    labels[through] = Label.STRAY

    blocked = to_people < to_solid
    ranges[blocked], labels[blocked] = to_people[blocked], Label.MOVING

    dusty = dust_luck < faults.dust
    air = np.minimum(np.minimum(to_solid, to_people), lidar.range_max)[dusty]
    ranges[dusty], labels[dusty] = air * rng.random(len(air)), Label.STRAY

    ranges += rng.normal(0, lidar.range_noise, len(met))
    lost = (
        (dropout_luck < faults.dropouts) | (ranges < lidar.range_min) | (ranges > lidar.range_max)
    )
    ranges[lost], labels[lost] = np.inf, Label.NOTHING
    return ranges.astype(np.float32), labels
