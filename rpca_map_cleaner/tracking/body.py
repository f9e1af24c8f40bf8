"""The robot's own posts and mast: what stays in one place beside the lidar, wherever it goes."""

from collections import deque

import numpy as np

from ..arrays import Integers, Mask, Points
from ..cleaning.masks import grow
from .planar import Planar
from .sweep import LONG_SURFACE, Sweep

REACH, CELL = 1.0, 0.025  # metres
SIDE = 2 * round(REACH / CELL) + 1
SAMPLE_METRES, SAMPLE_RADIANS = 0.7, 0.25  # between samples; along a wall, only turns tell
SAMPLES, SEEN = 10, 7  # remembered, and those of them in which the body shows


class Body:
    """Remembers which places around one lidar held a return in the last few samples."""

    def __init__(self) -> None:
        self.cells: Mask | None = None
        self._samples: deque[Mask] = deque(maxlen=SAMPLES)
        self._sampled_at: Planar | None = None

    def add(self, sweep: Sweep, pose: Planar) -> Mask | None:
        """Take in a sweep in the lidar's frame, if `pose` is new enough, and return `cells`."""
        if self._sampled_at and self._sampled_at.is_near(pose, SAMPLE_METRES, SAMPLE_RADIANS):
            return self.cells
        hit = np.zeros((SIDE, SIDE), bool)
        if len(sweep.returns):
            rays = sweep.returns[sweep.surface_lengths() < LONG_SURFACE] - sweep.origin
            hit.put(_cells(rays[abs(rays) < REACH]), True)
        self._samples.append(grow(hit))
        is_body = np.sum(self._samples, axis=0) >= SEEN
        self._sampled_at, self.cells = pose, grow(is_body) if is_body.any() else None
        return self.cells


def without_body(sweep: Sweep, cells: Mask | None) -> Sweep:
    """Return `sweep` without the returns from the `cells` of a `Body`."""
    if cells is None:
        return sweep
    is_near: Mask = abs(sweep.rays) < REACH
    return sweep.without(is_near & cells.take(_cells(np.where(is_near, sweep.rays, 0))))


def _cells(rays: Points) -> Integers:
    x, y = (np.rint(part / CELL + SIDE // 2).astype(int) for part in (rays.real, rays.imag))
    return np.asarray(y * SIDE + x)
