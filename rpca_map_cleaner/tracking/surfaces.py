"""Surfaces: evenly spaced points with their normals, which is what scans are matched by."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats, Integers, Mask, Points
from .planar import AT_REST, Planar
from .sweep import Sweep

SPACING = 0.07  # metres between points
RANGE_NOISE = 0.015  # metres
WIDEST_GAP = 1.0  # metres between two beams on a wall that they graze
GRAZING = 0.5  # the sine of the angle between a beam and a wall


@dataclass(frozen=True, eq=False)
class Surfaces:
    """A normal points to the side from which it was seen. It is 0 at a post or a corner."""

    points: Points
    normals: Points

    @classmethod
    def joined(cls, parts: "list[Surfaces]") -> "Surfaces":
        """Return all points of `parts`."""
        return cls(
            *(np.concatenate(x) for x in zip(*((p.points, p.normals) for p in parts), strict=True))
        )

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, chosen: Any) -> "Surfaces":
        return Surfaces(self.points[chosen], self.normals[chosen])

    def moved(self, pose: Planar) -> "Surfaces":
        """Return these surfaces in the parent frame of `pose`."""
        return Surfaces(pose.apply(self.points), self.normals * np.exp(1j * pose.turn))

    def thinned(self, spacing: float = SPACING) -> "Surfaces":
        """Keep the first point in each square of side `spacing`."""
        x, y = np.floor(_pairs(self.points) / spacing).T
        return self[np.unique(x * 2**26 + y, return_index=True)[1]]

    def nearest(self, points: Points, reach: float) -> tuple[Integers, Mask]:
        """Return the index of the nearest to each of `points`, and if that is within `reach`."""
        indices = self.tree.query(_pairs(points), distance_upper_bound=reach)[1]
        found = indices < len(self.points)
        return indices * found, found

    @cached_property
    def tree(self) -> Any:
        """The k-d tree of the points."""
        from scipy.spatial import cKDTree  # a slow import, which saved maps may do without

        return cKDTree(_pairs(self.points), balanced_tree=False, compact_nodes=False)


def extent_of(points: Points) -> tuple[complex, Floats]:
    """Return the lowest corner of the box around `points`, and its height and width."""
    return complex(points.real.min(), points.imag.min()), np.ptp([points.imag, points.real], axis=1)


def _pairs(points: Points) -> Floats:
    return np.ascontiguousarray(points, complex).view(float).reshape(-1, 2)


def surfaces_of(sweep: Sweep, motion: Planar) -> tuple[Surfaces, Floats]:
    """Return what `sweep` shows with its `motion` taken out, and each point's phase."""
    returns = sweep.placed(AT_REST, motion).returns
    points, phases = _evenly_spaced(returns, sweep.phases[sweep.returned])
    return _with_normals(points, sweep.origin), phases


def _evenly_spaced(returns: Points, phases: Floats) -> tuple[Points, Floats]:
    """Average each run of successive `returns` that spans about `SPACING`, and their `phases`."""
    if len(returns) < 5:
        return returns, phases
    chords = abs(returns[4:] - returns[:-4]) / 4  # over several beams, or noise would add length
    steps = abs(np.diff(returns))
    steps[2:-1] = np.where(steps[2:-1] < SPACING, np.minimum(steps[2:-1], chords), steps[2:-1])
    runs = steps.cumsum() // SPACING
    starts = np.flatnonzero(np.diff(runs, prepend=(-1, 0)))
    counts = np.diff(starts, append=len(returns))
    points, phases = (np.add.reduceat(each, starts) / counts for each in (returns, phases))
    return np.asarray(points, complex), np.asarray(phases, float)


def _with_normals(points: Points, origin: complex) -> Surfaces:
    """Fit a line through each of a sweep's `points` and those beside it: five, or else three."""
    rays = points - origin
    normals = _grazed_normals(rays)
    for half in (1, 2):
        count = len(points) - 2 * half
        if count < 1:
            break
        windows = np.array([points[first : first + count] for first in range(2 * half + 1)])
        gaps = abs(np.diff(windows, axis=0))
        windows -= windows.mean(axis=0)
        moment, spread = (windows * windows).sum(axis=0), (abs(windows) ** 2).sum(axis=0)
        # Any two things lie on a line. Beams on one surface land at gaps that change slowly.
        is_line = spread - abs(moment) < 2 * len(windows) * (RANGE_NOISE * half / 2) ** 2
        is_line &= (gaps.max(axis=0) < 2.5 * gaps.min(axis=0)) & (gaps.max(axis=0) < WIDEST_GAP)
        normals[half:-half][is_line] = 1j * np.exp(0.5j * np.angle(moment[is_line]))
    normals[(normals * rays.conj()).real > 0] *= -1
    return Surfaces(points, normals)


def _grazed_normals(rays: Points) -> Points:
    """Find three returns in a line along their beams. Far apart, they would pass for posts.

    Those would travel with the lidar, and so hold it back in a corridor.
    """
    normals, chords = np.zeros(len(rays), complex), rays[2:] - rays[:-2]
    along = chords / np.maximum(abs(chords), RANGE_NOISE)
    aside, distance = (abs((to * along.conj()).imag) for to in (rays[1:-1] - rays[:-2], rays[1:-1]))
    # Any three neighbouring beams are nearly in line, so the middle one's range must be right.
    is_grazed = aside * abs(rays[1:-1]) < 4 * RANGE_NOISE * distance
    is_grazed &= (distance < GRAZING * abs(rays[1:-1])) & (abs(chords) > 2 * SPACING)
    for first in (0, 2, 1):
        normals[first : first + len(chords)][is_grazed] = 1j * along[is_grazed]
    return normals
