"""Openings: the stretches of a floor's outline that run along no obstacle."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Integers, Mask, Points
from .masks import DIAGONAL, corners_of, grow, points_of, rims_of, sample


@dataclass(frozen=True)
class Openings:
    """Each runs from one obstacle cell to another, or is a whole loop. Lengths are in cells.

    Going along one, the floor lies on the side of -i.
    """

    loops: Points  # the cells of the outline, each loop twice so that no stretch wraps
    firsts: Integers
    lasts: Integers

    @classmethod
    def of(cls, floor: Mask, obstacles: Mask) -> "Openings":
        """Walk over the cells just outside `floor`, and just inside each hole in it."""
        return cls.seen_from(grow(floor, 1), obstacles, np.zeros(1, complex))

    @classmethod
    def beside(cls, ways: Mask, obstacles: Mask, radius: float) -> "Openings":
        """Follow the walls as a robot on `ways` would, which also finds cracks in thin ones."""
        reach = int(radius + DIAGONAL)
        steps = points_of(np.ones((2 * reach + 1,) * 2, bool)) - reach * (1 + 1j)
        steps = steps[(abs(steps) > radius) & (abs(steps) <= radius + DIAGONAL)]
        return cls.seen_from(ways, obstacles, steps[abs(steps).argsort(kind="stable")])

    @classmethod
    def seen_from(cls, region: Mask, obstacles: Mask, steps: Points) -> "Openings":
        """Walk around `region`, and step onto an obstacle wherever one of `steps` leads to one."""
        cells, sizes = rims_of(region)
        points, is_end = _onto_obstacles(cells, obstacles, steps)
        starts = sizes.cumsum() - sizes
        is_bare = ~np.logical_or.reduceat(is_end, starts)
        is_end[starts[is_bare]] = True

        shifts = np.column_stack([starts, starts + sizes]).astype(np.int32).ravel()
        twice = np.arange(2 * len(points), dtype=np.int32) - shifts.repeat(sizes.repeat(2))
        loops, ends = points[twice], np.flatnonzero(is_end[twice])
        is_open = (np.diff(ends) > 1) | (abs(np.diff(loops[ends])) >= 2)
        firsts, lasts = ends[:-1][is_open], ends[1:][is_open]
        on_first_lap = firsts < (2 * starts + sizes)[(2 * starts).searchsorted(firsts, "right") - 1]
        return cls(loops, firsts[on_first_lap], lasts[on_first_lap])

    def __getitem__(self, chosen: Mask) -> "Openings":
        return Openings(self.loops, self.firsts[chosen], self.lasts[chosen])

    def __add__(self, other: "Openings") -> "Openings":
        ends = np.append(self.firsts, other.firsts), np.append(self.lasts, other.lasts)
        return Openings(self.loops, *ends)

    def split(self, indices: Integers) -> "Openings":
        """Part each opening at its index in `loops`. The first parts come first."""
        return Openings(self.loops, np.append(self.firsts, indices), np.append(indices, self.lasts))

    @property
    def chords(self) -> Points:
        """The two ends of each opening, as (n, 2)."""
        return np.column_stack([self.loops[self.firsts], self.loops[self.lasts]]).astype(complex)

    @property
    def widths(self) -> Floats:
        """The room between the two end cells."""
        return np.asarray(abs(self.loops[self.lasts] - self.loops[self.firsts]) - 1)

    @property
    def lengths(self) -> Integers:
        """The steps along the outline from end to end."""
        return self.lasts - self.firsts

    def at(self, share: float, offset: complex = 0) -> Points:
        """Return the point at `share` of each chord, moved by `offset` along and across it."""
        start, end = self.chords.T
        return np.asarray(
            start + (end - start) * (share + offset / np.maximum(abs(end - start), 1))
        )

    def cells(self) -> tuple[Integers, Integers, Integers]:
        """Return each cell's opening and index in `loops`, and where each opening's cells begin."""
        counts = self.lengths + 1
        owners, offsets = np.arange(len(counts)).repeat(counts), counts.cumsum() - counts
        return owners, np.arange(len(owners)) + (self.firsts - offsets)[owners], offsets

    def touching(self, mask: Mask) -> Mask:
        """Tell which openings run over a cell of `mask`."""
        owners, indices, _ = self.cells()
        return np.bincount(owners[sample(mask, self.loops[indices])], None, len(self.firsts)) > 0

    def enclosed(self, shape: tuple[int, ...], corners: Points) -> Mask:
        """Return the cells between each opening and the two lines from its ends to its corner."""
        points = corners_of(self.loops)
        ends = zip(self.firsts, self.lasts, corners_of(corners), strict=True)
        image = np.zeros(shape, np.uint8)
        cv2.fillPoly(image, [np.vstack([points[a : b + 1], corner]) for a, b, corner in ends], 1)
        return image.view(np.bool_)


def _onto_obstacles(cells: Points, obstacles: Mask, steps: Points) -> tuple[Points, Mask]:
    """Move each cell by the first of `steps` that ends on an obstacle, and tell which moved."""
    margin = int(abs(steps).max()) + 1
    padded, found = np.pad(obstacles, margin), np.zeros(len(cells), bool)
    points, waiting = cells.copy(), np.arange(len(cells))
    places = (corners_of(cells) + margin) @ np.array([1, padded.shape[1]])
    for step in steps:
        hit = padded.take(places + int(step.imag * padded.shape[1] + step.real))
        points[waiting[hit]] += step
        found[waiting[hit]] = True
        waiting, places = waiting[~hit], places[~hit]
    return points, found
