"""A scan projected onto the floor."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ..arrays import Floats, Mask, Points
from ..scan import Scan
from .planar import AT_REST, Planar

CLEAR_MARGIN, CLEAR_SHARE = 0.2, 0.02  # metres, and share of the range: noise and pose error
LONG_SURFACE, SURFACE_GAP = 1.2, 0.08  # metres: longer than a cart; the gap that ends a surface


@dataclass(frozen=True, eq=False)
class Sweep:
    """Places are x + iy in metres. `points` has one for each beam, NaN where nothing returned."""

    pose: Planar  # of the lidar, with the turn of its first beam
    points: Points
    increment: float  # radians from beam to beam, anticlockwise as seen from above
    passing: Mask | None = None  # the beams that met a passer-by, if that was looked for

    @classmethod
    def of(cls, scan: Scan, mount: Floats, frame: Planar = AT_REST) -> "Sweep":
        """Project `scan` into `frame` from a (4, 4) `mount` that may be tilted or upside down."""
        origin, ahead, left = flattened(mount)
        back = frame.inverse()
        cos, sin = _fan(scan.angle_min, scan.angle_increment, len(scan.ranges))
        ahead, left = (axis * np.exp(1j * back.turn) for axis in (ahead, left))
        rays = np.where(scan.valid, scan.ranges, np.nan) * (cos * ahead + sin * left)
        first = np.angle(math.cos(scan.angle_min) * ahead + math.sin(scan.angle_min) * left)
        pose = Planar((back @ Planar(origin)).shift, float(first))
        return cls(
            pose,
            rays + pose.shift,
            math.copysign(1, (left * ahead.conjugate()).imag) * scan.angle_increment,
        )

    @property
    def origin(self) -> complex:
        return complex(self.pose.shift)

    @property
    def spacing(self) -> float:
        """Radians between beams."""
        return abs(self.increment)

    @property
    def phases(self) -> Floats:
        """Each beam's place in the array, from -0.5 to 0.5."""
        return _phases(len(self.points))

    @cached_property
    def rays(self) -> Points:
        """From the lidar to each return."""
        return self.points - self.origin

    @cached_property
    def returned(self) -> Mask:
        """The beams that have a point."""
        return ~np.isnan(self.points.real)

    @cached_property
    def returns(self) -> Points:
        """The points that are not NaN."""
        return self.points[self.returned]

    @property
    def staying(self) -> Points:
        """The returns that are not known to be `passing`."""
        return self.returns if self.passing is None else self.points[self.returned & ~self.passing]

    @cached_property
    def outline(self) -> tuple[Floats, Floats]:
        """The bearings of the returns, in rising order, and their ranges."""
        rays = self.returns - self.origin
        bearings = np.angle(rays)
        order = bearings.argsort(kind="stable")
        return bearings[order], abs(rays)[order]

    def placed(self, pose: Planar, motion: Planar = AT_REST) -> "Sweep":
        """Move the sweep to `pose`, which it passes halfway through its own `motion`."""
        if motion == AT_REST:
            return Sweep(pose @ self.pose, pose.apply(self.points), self.increment)
        shift = (Planar(0j, pose.turn) @ motion).shift
        poses = Planar(pose.shift + shift * self.phases, pose.turn + motion.turn * self.phases)
        return Sweep(pose @ self.pose, poses.apply(self.points), self.increment)

    def mirrored(self) -> "Sweep":
        """Return the sweep of the same lidar hanging upside down."""
        return Sweep(
            Planar(self.origin.conjugate(), -self.pose.turn), self.points.conj(), -self.increment
        )

    def without(self, beams: Mask) -> "Sweep":
        """Return the sweep with no return on `beams`."""
        return replace(self, points=np.where(beams, np.nan, self.points)) if beams.any() else self

    def sees_through(self, points: Points) -> Mask:
        """Tell which `points` lie well before the returns on both sides of them."""
        bearings, ranges = self.outline
        clear = np.minimum(ranges[1:], ranges[:-1]) * (np.diff(bearings) < 2 * self.spacing)
        rays = points - self.origin
        clear = np.concatenate([[0], clear, [0]])[bearings.searchsorted(np.angle(rays))]
        return np.asarray((1 + CLEAR_SHARE) * abs(rays) + CLEAR_MARGIN < clear)

    def surface_lengths(self) -> Floats:
        """Return the extent of the unbroken surface that each of `returns` lies on."""
        points = self.returns
        beam_gaps = self.spacing * abs(points - self.origin)
        starts = np.flatnonzero(abs(np.diff(points, prepend=np.inf)) > SURFACE_GAP + 3 * beam_gaps)
        extents = [
            np.maximum.reduceat(axis, starts) - np.minimum.reduceat(axis, starts)
            for axis in (points.real, points.imag)
        ]
        return np.repeat(np.hypot(*extents), np.diff(starts, append=len(points)))


Timed = tuple[str, Sweep, float]  # a sweep between its lidar and its time


def flattened(pose: Floats) -> tuple[complex, complex, complex]:
    """Return the pose's origin, x axis and y axis as seen from above."""
    ahead, left, _, origin = map(complex, *pose[:2].tolist())
    return origin, ahead, left


@lru_cache(maxsize=4)
def _fan(first: float, step: float, count: int) -> tuple[Floats, Floats]:
    angles = first + step * np.arange(count)
    return np.cos(angles), np.sin(angles)


@lru_cache(maxsize=4)
def _phases(count: int) -> Floats:
    return (np.arange(count) + 0.5) / max(count, 1) - 0.5
