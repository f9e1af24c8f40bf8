"""A scan placed in a fixed frame, with the lidar's motion during it taken out."""

import cmath
import math
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property, lru_cache

import numpy as np

from ...arrays import Floats, Integers, Points
from ...scan import Scan
from ...transforms import Rigid

MAX_SWEEP_TIME = 0.5  # seconds; a driver that claims more has its units wrong
BEARINGS = 1440  # entries around a horizon: as fine as common lidars
TELLING_TURN = 0.02  # radians in a sweep; with less, every beam order looks alike
TRIAL_INTERVAL = 0.3  # seconds between trials of the beam order
SETTLING_TURN = 8.0  # radians within the sweeps tried, after which the order is known
MISFIT_CAP = 0.15  # metres; a larger difference is another object, not a worse fit
DRIVER_CREDIT = 0.01  # metres of summed misfit by which another order must beat the declared one


class BeamOrder(Enum):
    """When in a sweep each beam was measured."""

    FIRST_TO_LAST = 1
    LAST_TO_FIRST = -1
    AT_ONCE = 0


@dataclass(frozen=True, eq=False)
class Sweep:
    """Places are x + iy in metres. `points` has one for each beam, NaN where nothing returned."""

    origin: complex
    heading: float
    points: Points
    spacing: float  # radians between beams
    is_guess: bool = False  # it turned, before the beam order was put to the test

    @cached_property
    def rays(self) -> Points:
        """From the lidar to each return."""
        return self.points - self.origin

    @cached_property
    def returns(self) -> Points:
        """The points that are not NaN."""
        return self.points[~np.isnan(self.points.real)]

    @cached_property
    def outline(self) -> tuple[Floats, Floats]:
        """The bearings of the returns, in rising order, and their ranges."""
        rays = self.returns - self.origin
        bearings = np.angle(rays)
        order = bearings.argsort(kind="stable")
        return bearings[order], abs(rays)[order]

    def horizon(self) -> Floats:
        """Return the range at each of `BEARINGS` bearings: its nearest beam's, or inf if silent."""
        bearings, ranges = self.outline
        if len(ranges) == 0:
            return np.full(BEARINGS, np.inf, np.float32)
        around = np.concatenate([bearings[-1:] - math.tau, bearings, bearings[:1] + math.tau])
        wanted = (np.arange(BEARINGS) + 0.5) * (math.tau / BEARINGS) - math.pi
        nearest = np.searchsorted((around[1:] + around[:-1]) / 2, wanted)
        covered = abs(around[nearest] - wanted) <= 0.6 * self.spacing
        return np.where(covered, ranges.take(nearest - 1, mode="wrap"), np.inf).astype(np.float32)

    def apart(self, other: "Sweep") -> tuple[float, float]:
        """Return the metres and the radians between the lidar's two poses."""
        turn = math.remainder(self.heading - other.heading, math.tau)
        return abs(self.origin - other.origin), abs(turn)


def bearing_index(rays: Points) -> Integers:
    """Return the entry of a horizon that each ray points at."""
    turns = (np.angle(rays) + math.pi) * (BEARINGS / math.tau)
    return np.asarray(np.minimum(turns.astype(np.intp), BEARINGS - 1))


def sweep_time(scan: Scan) -> float:
    """Return the seconds from the first beam to the last."""
    fan_share = min(abs(scan.angle_increment) * len(scan.ranges) / math.tau, 1.0)
    seconds = abs(scan.time_increment) * len(scan.ranges) or scan.scan_time * fan_share
    return seconds if 0 < seconds <= MAX_SWEEP_TIME else 0.0


def place(scan: Scan, start: Rigid, end: Rigid, order: BeamOrder) -> Sweep:
    """Project `scan` onto the floor, from a lidar that moved from `start` to `end` during it."""
    count = len(scan.ranges)
    cos, sin, progress = _fan(scan.angle_min, scan.angle_increment, count)
    origin, ahead, left = _flattened(start)
    rays = np.where(scan.valid, scan.ranges, np.nan) * (cos * ahead + sin * left)
    heading, spacing = cmath.phase(ahead), abs(scan.angle_increment)
    if order is BeamOrder.AT_ONCE or start == end:
        return Sweep(origin, heading, origin + rays, spacing)
    progress = progress if order is BeamOrder.FIRST_TO_LAST else progress[::-1]
    last_origin, last_ahead, _ = _flattened(end)
    shift, turn = last_origin - origin, cmath.phase(last_ahead * ahead.conjugate())
    points = origin + shift * progress + rays * np.exp(1j * turn * progress)
    return Sweep(origin + shift / 2, heading + turn / 2, points, spacing)


class Deskewer:
    """Places scans, and learns their beam order from how well they fit while the lidar turns.

    The message cannot be trusted on this: RPLIDAR drivers reverse the array but not the times.
    """

    def __init__(self) -> None:
        self._misfits = dict.fromkeys(BeamOrder, 0.0)
        self._last: dict[BeamOrder, Sweep] = {}
        self._last_stamp, self._trials, self._turned = -math.inf, 0, 0.0

    def place(self, scan: Scan, start: Rigid, end: Rigid) -> Sweep:
        """Place `scan` by the beam order that has fitted best so far."""
        turn = start.apart(end)[1]
        is_due = self._turned < SETTLING_TURN and scan.stamp - self._last_stamp >= TRIAL_INTERVAL
        if is_due and turn >= TELLING_TURN:
            self._try_orders(scan, start, end)
            self._turned += turn
        declared = BeamOrder((scan.time_increment > 0) - (scan.time_increment < 0))
        best = min(BeamOrder, key=lambda o: self._misfits[o] - DRIVER_CREDIT * (o is declared))
        sweep = place(scan, start, end, best)
        if self._trials < 2 and scan.time_increment and turn >= TELLING_TURN:
            return replace(sweep, is_guess=True)
        return sweep

    def _try_orders(self, scan: Scan, start: Rigid, end: Rigid) -> None:
        sweeps = {order: place(scan, start, end, order) for order in BeamOrder}
        for order, earlier in self._last.items():
            self._misfits[order] += _misfit(sweeps[order], earlier)
        self._last, self._last_stamp, self._trials = sweeps, scan.stamp, self._trials + 1


def _misfit(sweep: Sweep, earlier: Sweep) -> float:
    if len(sweep.returns) == 0 or len(earlier.returns) == 0:
        return 0.0
    rays = sweep.returns - earlier.origin
    expected = np.interp(np.angle(rays), *earlier.outline)
    return float(np.minimum(abs(abs(rays) - expected), MISFIT_CAP).mean())


def _flattened(pose: Rigid) -> tuple[complex, complex, complex]:
    """Return the pose's origin, x axis and y axis as seen from above."""
    origin, ahead, left = pose.translation, pose.rotate((1, 0, 0)), pose.rotate((0, 1, 0))
    return complex(*origin[:2]), complex(*ahead[:2]), complex(*left[:2])


@lru_cache(maxsize=4)
def _fan(first: float, step: float, count: int) -> tuple[Floats, Floats, Floats]:
    """Return each beam's cosine, sine and share of the way through the array."""
    index = np.arange(count)
    return np.cos(first + step * index), np.sin(first + step * index), index / max(count, 1)
