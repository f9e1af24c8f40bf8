"""Fill an outline with the fewest triangles, in one sweep from left to right.

The edges that cross the sweep line are kept from bottom to top, so every even one has solid above
it. That edge holds the front of the part still to fill: the corners from its own start up to the
start of the next edge. Whole-number corners keep every test exact.
"""

from bisect import bisect_left
from collections import defaultdict, deque
from dataclasses import dataclass

import numpy as np

from ..arrays import Integers

Point = tuple[int, int]
Front = deque[Point]


@dataclass(slots=True)
class _Edge:
    start: Point
    end: Point
    front: Front


def triangulate(outline: Integers) -> Integers:
    """Return (n, 3, 2) anticlockwise triangles on the corners of `outline`.

    It may have holes and corners that touch, but no edge may cross another.
    """
    ends_from: dict[Point, list[Point]] = defaultdict(list)
    arriving: dict[Point, int] = defaultdict(int)
    for x0, y0, x1, y1 in outline.reshape(-1, 4).tolist():
        start, end = sorted([(x0, y0), (x1, y1)])
        ends_from[start].append(end)
        arriving[end] += 1
    sweep = _Sweep()
    for point in sorted({*ends_from, *arriving}):
        sweep.advance(point, arriving[point], ends_from[point])
    return np.array(sweep.coordinates, np.intp).reshape(-1, 3, 2)


class _Sweep:
    def __init__(self) -> None:
        self.coordinates: list[int] = []
        self._edges: list[_Edge] = []

    def advance(self, point: Point, arriving: int, ends: list[Point]) -> None:
        """Pass a corner at which `arriving` edges end and from which edges leave for `ends`."""
        edges = self._edges
        first = bisect_left(edges, 0, key=lambda edge: _turn(edge.end, edge.start, point))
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

        ends.sort(key=lambda end: _steepness(point, end))
        leaving = [_Edge(point, end, deque([point])) for end in ends]
        if solid_above and leaving:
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


def _steepness(start: Point, end: Point) -> float:
    rise = end[1] - start[1]
    return rise / (end[0] - start[0] + abs(rise))
