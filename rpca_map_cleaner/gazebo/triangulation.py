"""Fill an outline with the fewest triangles, in one sweep from left to right.

The edges that cross the sweep line are kept from bottom to top, so every even one has solid above
it. That edge holds the front of the part still to fill: the corners from its own start up to the
start of the next edge. Whole-number corners keep every test exact.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..arrays import Integers, Points

Point = tuple[int, int]
Front = deque[Point]


@dataclass(slots=True)
class _Edge:
    """It lies above (x, y) if rise * x - run * y + offset is positive."""

    rise: int
    run: int
    offset: int
    front: Front


def triangulate(outline: Integers) -> Integers:
    """Return (n, 3, 2) anticlockwise triangles on the corners of `outline`.

    It may have holes and corners that touch, but no edge may cross another.
    """
    corners, ends = np.unique(outline @ np.array([1, 1j]), return_inverse=True)
    left, right = np.sort(ends.reshape(-1, 2)).T
    steps = corners[right] - corners[left]
    steps = steps[np.lexsort((np.angle(steps), left))]
    arriving, leaving = (np.bincount(end, minlength=len(corners)).tolist() for end in (right, left))
    sweep, waiting = _Sweep(), _pairs(steps)
    for point, ending, starting in zip(_pairs(corners), arriving, leaving, strict=True):
        sweep.advance(point, ending, islice(waiting, starting))
    return np.array(sweep.coordinates, np.intp).reshape(-1, 3, 2)


class _Sweep:
    def __init__(self) -> None:
        self.coordinates: list[int] = []
        self._edges: list[_Edge] = []

    def advance(self, point: Point, arriving: int, steps: Iterator[Point]) -> None:
        """Pass a corner where `arriving` edges end, and others leave by `steps`, lowest first."""
        edges, (x, y) = self._edges, point
        first = bisect_left(edges, 0, key=lambda edge: edge.rise * x - edge.run * y + edge.offset)
        last = first + arriving
        for closed in edges[first + first % 2 : last - 1 : 2] if arriving else ():
            self._join_top(closed.front, point)
        solid_below, solid_above = first % 2, last % 2
        above = edges[last - 1].front if solid_above else deque()
        if solid_below and not arriving:  # the corner splits the solid: share out its front
            corners = list(above)
            latest = corners.index(max(corners))
            edges[first - 1].front, above = deque(corners[: latest + 1]), deque(corners[latest:])
        if solid_below:
            self._join_top(edges[first - 1].front, point)
        if solid_above:
            self._join_bottom(above, point)

        leaving = [_Edge(rise, run, run * y - rise * x, deque([point])) for run, rise in steps]
        if leaving:
            leaving[-1].front = above
        elif solid_above:  # the solid above and the solid below become one
            above.popleft()
            edges[first - 1].front += above
        edges[first:last] = leaving

    def _join_top(self, front: Front, point: Point) -> None:
        while len(front) > 1 and _turn(front[-2], point, front[-1]) > 0:
            self.coordinates += (*front[-2], *point, *front.pop())
        front.append(point)

    def _join_bottom(self, front: Front, point: Point) -> None:
        while len(front) > 1 and _turn(front[0], point, front[1]) > 0:
            self.coordinates += (*front.popleft(), *point, *front[0])
        front.appendleft(point)


def _turn(a: Point, b: Point, c: Point) -> int:
    """Positive when a, b and c run anticlockwise."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _pairs(points: Points) -> Iterator[Point]:
    return zip(points.real.astype(int).tolist(), points.imag.astype(int).tolist(), strict=True)
