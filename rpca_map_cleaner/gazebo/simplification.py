"""Straight walls in place of staircases. Lengths are in cells.

No wall opens, since no edge crosses another, and none tapers, since edges spare its core.
No door closes, since an edge may not come much nearer to the far side of a passage than it was.
"""

import math

import cv2
import numpy as np

from ..arrays import Floats, Integers, Mask, Points
from .outline import exact_outline
from .shortcuts import rings, shortcuts
from .skeleton import thinned

LARGEST_TOLERANCE = 8.0  # anything larger is a shape of the building, not a staircase
THINNEST = 0.25  # no wall or crack is squeezed to less
WIDEST_DOOR = 6.0  # robot widths; a narrower passage loses at most a cell on each side
NUDGE = 2**-10  # parts the two passes of an outline through a diagonal touch
SLACK = 4 * NUDGE  # what nudging can add to a distance


def simplified_outline(solid: Mask, tolerance: float, robot_width: float) -> Integers:
    """Return an outline with few edges that lies within `tolerance` of the `solid` cells."""
    # A resolution from a ROS message is a float32, which makes one cell a hair less than 1.
    tolerance = min(round(tolerance, 6), LARGEST_TOLERANCE)
    sealed = _seal_cracks(solid, tolerance, robot_width)
    loops, core = rings(exact_outline(sealed)), thinned(sealed, math.ceil(tolerance))
    choices = shortcuts(loops, core, tolerance)
    hops = _hops_to_the_end(choices)
    outline = _Outline(loops, solid, tolerance, robot_width)
    edges, start = [], 0
    for loop in loops:
        first, last = start, start + len(loop) - 1
        while start < last:
            best_first = choices[start][np.lexsort((-choices[start], hops[choices[start]]))]
            end = next(end for end in best_first.tolist() if outline.cut(start, end, first, last))
            edges.append((start, end))
            start = end
        start += 1
    return np.take(np.concatenate(loops), edges, axis=0)


def _seal_cracks(solid: Mask, tolerance: float, robot_width: float) -> Mask:
    """Fill the cracks that are too narrow for the robot, where that keeps within the tolerance."""
    side = int(min(2 * tolerance + 1, robot_width / math.sqrt(2)))
    if side < 2:
        return solid
    square, padded = np.ones((side, side), np.uint8), np.pad(solid, side).view(np.uint8)
    closed = cv2.erode(cv2.dilate(padded, square, anchor=(0, 0)), square, anchor=(side - 1,) * 2)
    rows, columns = np.nonzero(closed[side:-side, side:-side] > solid)
    near = np.ones(len(rows), bool)
    for within in np.ndindex(3, 3):
        points = columns + within[0] / 2 + 1j * (rows + within[1] / 2)
        near &= _near_solid(points, solid, tolerance)
    sealed = solid.copy()
    sealed[rows[near], columns[near]] = True
    return sealed


def _near_solid(points: Points, solid: Mask, tolerance: float) -> Mask:
    """Tell which complex `points` lie within `tolerance` of a solid cell."""
    steps = np.arange(-int(tolerance) - 1, int(tolerance) + 2)
    cells, gaps = [], []
    for values, size in zip((points.imag, points.real), solid.shape, strict=True):
        cells.append(np.clip(values.astype(np.intp)[:, None] + steps, 0, size - 1))
        gaps.append(np.maximum(abs(cells[-1] + 0.5 - values[:, None]) - 0.5, 0) ** 2)
    within = gaps[0][:, :, None] + gaps[1][:, None] <= (tolerance + SLACK) ** 2
    return np.asarray((within & solid[cells[0][:, :, None], cells[1][:, None]]).any(axis=(1, 2)))


def _hops_to_the_end(choices: list[Integers]) -> Integers:
    """Return the fewest edges from each corner to the end of its loop."""
    hops = np.zeros(len(choices), np.intp)
    for corner in reversed(range(len(choices))):
        if choices[corner].size:
            hops[corner] = 1 + hops[choices[corner]].min()
    return hops


class _Outline:
    """The corners that are left, as complex numbers, and the test of whether more may go."""

    def __init__(
        self, loops: list[Integers], solid: Mask, tolerance: float, robot_width: float
    ) -> None:
        self._solid, self._tolerance, self._robot_width = solid, tolerance, robot_width
        self._corners = np.concatenate([_nudged(loop @ np.array([1, 1j])) for loop in loops])
        self._left = np.ones(len(self._corners), bool)
        self._left[np.cumsum([len(loop) for loop in loops]) - 1] = False  # the repeated ones
        self._by_x = np.argsort(self._corners.real)
        self._x, self._y = self._corners.real[self._by_x], self._corners.imag[self._by_x]

    def cut(self, start: int, end: int, first: int, last: int) -> bool:
        """Drop the corners between two of the loop from `first` to `last`, if that is safe."""
        if end == start + 1:
            return True
        self._left[start + 1 : end] = False
        run = self._corners[start : end + 1]
        safe = self._left[first:last].sum() >= 3 and self._is_clear(run) and self._is_close(run)
        self._left[start + 1 : end] = not safe
        return bool(safe)

    def _is_close(self, run: Points) -> bool:
        count = int(4 * abs(run[-1] - run[0])) + 2
        samples = np.linspace(run[0], run[-1], count, dtype=complex)
        return bool(
            _distances(run, run[[0, -1]]).max() <= self._tolerance + SLACK
            and _near_solid(samples, self._solid, self._tolerance).all()
        )

    def _is_clear(self, run: Points) -> bool:
        """Tell whether the straight edge keeps every other corner on its side and at a distance."""
        widest = WIDEST_DOOR * self._robot_width
        others = self._corners_around(run, widest + THINNEST)
        others = others[(others != run[0]) & (others != run[-1])]
        after = _distances(others, run[[0, -1]])
        near = after <= widest + self._tolerance + THINNEST
        others, after = others[near], after[near]
        turns = np.angle((np.roll(run, -1) - others[:, None]) / (run - others[:, None]))
        is_enclosed = abs(turns.sum(axis=1)) > np.pi
        touches = abs(others[:, None] - run[[0, -1]]) < SLACK
        if is_enclosed.any() or touches.any(axis=0).all():  # touching at both ends leaves no wall
            return False
        before = _distances(others, run)
        faces_floor = ((others - run[0]) / (run[-1] - run[0])).imag < 0
        is_door = faces_floor & (before >= self._robot_width - SLACK)
        needed = np.where(is_door, np.clip(before - 1, self._robot_width, widest), 0).clip(THINNEST)
        return bool((touches.any(axis=1) | (after >= needed - SLACK)).all())

    def _corners_around(self, run: Points, margin: float) -> Points:
        band = slice(*np.searchsorted(self._x, [run.real.min() - margin, run.real.max() + margin]))
        y = self._y[band]
        found = self._by_x[band][(y >= run.imag.min() - margin) & (y <= run.imag.max() + margin)]
        return np.asarray(self._corners[found[self._left[found]]])


def _nudged(loop: Points) -> Points:
    """Move each corner of a closed loop a hair away from the solid."""
    along = np.diff(loop) / abs(np.diff(loop))
    moved = loop[:-1] - 1j * NUDGE * (along + np.roll(along, 1))
    return np.append(moved, moved[0])


def _distances(points: Points, path: Points) -> Floats:
    """Return the distance from each of `points` to the nearest edge of `path`."""
    steps = np.diff(path)
    offsets = points[:, None] - path[:-1]
    return np.asarray(abs(offsets - steps * (offsets / steps).real.clip(0, 1)).min(axis=1))
