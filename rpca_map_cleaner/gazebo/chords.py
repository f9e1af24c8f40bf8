"""Whether straight edges may replace runs of an outline's corners. Lengths are in cells.

Each chord is judged against the outline as it was, so all are judged at once. Two chords can cross,
or come near, only where one passes over or near a corner that the other starts from.
"""

from itertools import chain

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Integers, Mask, Points

THINNEST = 0.25  # no wall or crack is squeezed to less
WIDEST_DOOR = 6.0  # robot widths; a narrower passage loses at most a cell on each side
NUDGE = 2**-10  # parts the two passes of an outline through a diagonal touch
SLACK = 4 * NUDGE  # what nudging can add to a distance


class Corners:
    """The corners that `rings` gives, each moved a hair away from the solid."""

    def __init__(self, points: Points, firsts: Integers, lasts: Integers) -> None:
        leaving = np.exp(1j * np.angle(np.diff(points, append=0)))
        leaving[lasts] = leaving[firsts]
        arriving = np.roll(leaving, 1)
        arriving[firsts] = arriving[lasts]
        self.points = points - 1j * NUDGE * (leaving + arriving)
        self._tree = KDTree(self.points.view(float).reshape(-1, 2), balanced_tree=False)

    def near(self, points: Points, radii: Floats) -> tuple[Integers, Integers]:
        """Return the indices of each point and corner that lie within that point's radius."""
        places = points.view(float).reshape(-1, 2)
        found = self._tree.query_ball_point(places, radii, return_sorted=False)
        owners, _ = _spread(np.fromiter(map(len, found), int))
        return owners, np.fromiter(chain.from_iterable(found), int)


class Chords:
    """The chords of (n, 2) `runs`. In a chord's own frame, +x is along it and -y is the floor."""

    def __init__(self, corners: Corners, runs: Integers) -> None:
        self._corners, self._runs = corners, runs
        self._start, end = corners.points[runs].T
        self._length = abs(end - self._start)
        self._heading = (end - self._start) / self._length
        owners, steps = _spread(runs[:, 1] - runs[:, 0] + 1)
        self._firsts = np.flatnonzero(steps == 0)
        self._skipped = self._in_frame(corners.points[runs[owners, 0] + steps], owners)
        gaps = _distances(self._skipped, 0, self._length[owners])
        self.deviation = np.maximum.reduceat(gaps, self._firsts)
        self._growth = np.maximum.reduceat(gaps * (self._skipped.imag > 0), self._firsts)

    def samples(self, spacing: Floats | float) -> tuple[Integers, Points]:
        """Return points along the chords, each with its chord's index."""
        counts = np.ceil(self._length / spacing).astype(np.intp)
        owners, steps = _spread(counts)
        strides = self._heading * self._length / counts
        return owners, self._start[owners] + (steps + 0.5) * strides[owners]

    def any_of(self, owners: Integers) -> Mask:
        """Tell which chords are among `owners`."""
        return np.bincount(owners, minlength=len(self._runs)) > 0

    def are_clear(self, robot_width: float) -> Mask:
        """Tell which chords keep every other corner on its side, and at the distance it needs."""
        widest = WIDEST_DOOR * robot_width
        door = np.select([self._growth > 1 + SLACK, self._growth > SLACK], [widest, robot_width])
        owners, others, after = self._corners_within(self.deviation + THINNEST, door)
        before, is_enclosed = self._from_runs(owners, others)
        is_door = before >= robot_width - SLACK
        needed = np.where(is_door, np.clip(before - 1, robot_width, widest), 0).clip(THINNEST)
        is_squeezed = after < needed - SLACK
        touches_an_end = np.minimum(abs(others), abs(others - self._length[owners])) < SLACK
        return ~self.any_of(owners[is_enclosed | is_squeezed & ~touches_an_end])

    def _corners_within(self, margin: Floats, ahead: Floats) -> tuple[Integers, Points, Floats]:
        """Return the chord, place and distance of each corner that is not of a chord's own run.

        They lie within `margin` of it, or up to `ahead` before it on the floor's side.
        """
        depth = np.maximum(ahead - margin, 0) / 2
        owners, points = self.samples(spacing := margin + depth)
        centres = points - 1j * (depth * self._heading)[owners]
        radii = np.hypot(depth, np.minimum(spacing, self._length) / 2) + margin
        samples, found = self._corners.near(centres, radii[owners])
        owners = owners[samples]
        (first, last), length = self._runs[owners].T, self._length[owners]
        others = self._in_frame(self._corners.points[found], owners)
        after = abs(others - others.real.clip(0, length))
        is_own = (first <= found) & (found <= last)
        is_own |= np.minimum(abs(others), abs(others - length)) < NUDGE / 2  # a loop's other end
        is_ahead = (others.imag < 0) & (others.real > 0) & (others.real < length)
        wanted = ~is_own & ((after < margin[owners]) | is_ahead & (after < ahead[owners]))
        return owners[wanted], others[wanted], after[wanted]

    def _from_runs(self, owners: Integers, others: Points) -> tuple[Floats, Mask]:
        """Return each corner's distance from a run, and whether it lies between run and chord."""
        pairs, steps = _spread(self._runs[owners, 1] - self._runs[owners, 0])
        edges = self._firsts[owners][pairs] + steps
        tails, heads = (self._skipped[edges + end] - others[pairs] for end in (0, 1))
        turns = np.bincount(pairs, np.angle(heads / tails), len(owners))
        turns = turns + np.angle(others / (others - self._length[owners]))
        distances = np.minimum.reduceat(_distances(0, tails, heads), np.flatnonzero(steps == 0))
        return distances, abs(turns) > np.pi

    def _in_frame(self, points: Points, owners: Integers) -> Points:
        return np.asarray((points - self._start[owners]) * self._heading[owners].conj())


def _spread(counts: Integers) -> tuple[Integers, Integers]:
    """Return, for groups of these sizes laid end to end, each item's group and its place in it."""
    groups = np.repeat(np.arange(len(counts)), counts)
    return groups, np.arange(len(groups)) - (counts.cumsum() - counts)[groups]


def _distances(points: Points | int, tails: Points | int, heads: Points | Floats) -> Floats:
    """Return the distance from each of `points` to its own segment."""
    offsets, steps = np.subtract(points, tails), heads - tails
    return np.asarray(abs(offsets - steps * (offsets / steps).real.clip(0, 1)))
