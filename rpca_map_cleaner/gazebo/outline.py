"""The exact outline of a set of cells, in cell coordinates.

An outline is an (n, 2, 2) array of edges, each a start and an end, with the solid on its left.
"""

import numpy as np

from ..arrays import Integers, Mask, Points
from ..errors import InputError

# The four cells around a lattice point, as bits.
SOUTH_WEST, SOUTH_EAST, NORTH_WEST, NORTH_EAST = 1, 2, 4, 8
STRAIGHT = (0, 3, 5, 10, 12, 15)  # no corner: empty, full, or halved by a straight edge
MAX_CORNERS = 3_000_000  # some 12 million triangles, which take 6 GB to make
ROWS_AT_ONCE = 256  # keeps the working arrays in the cache, however large the map


def exact_outline(solid: Mask) -> Integers:
    """Return the longest straight edges that bound the `solid` cells."""
    x, y, around = _corners(solid)
    points = np.column_stack([x, y])
    # Along a row or a column of corners, an edge that leaves one ends at the next.
    by_column = np.argsort(x, kind="stable")
    return np.concatenate(
        [
            _edges(points, around, left=NORTH_EAST, right=SOUTH_EAST),
            _edges(points[by_column], around[by_column], left=NORTH_WEST, right=NORTH_EAST),
        ]
    )


def rings(outline: Integers) -> tuple[Points, Integers]:
    """Return the corners as x + iy, loop by loop, and each loop's size. Its first also ends it.

    Cells that touch only at a corner share one loop, so that a thin diagonal wall is one piece.
    """
    starts, ends = (outline @ np.array([1, 1j])).T
    headings = (ends - starts) / abs(ends - starts)
    # Where two edges leave a corner, the right turn follows: sort both by place, then by heading.
    following = np.empty(len(outline), np.intp)
    following[np.lexsort((headings / 1j, ends))] = np.lexsort((headings, starts))
    order: list[int] = []
    after, sizes = following.tolist(), []
    for first in np.argsort(starts, kind="stable").tolist():
        edge, begun = first, len(order)
        while after[edge] >= 0:
            order.append(edge)
            after[edge], edge = -1, after[edge]
        if len(order) > begun:
            sizes.append(len(order) - begun)
            order.append(first)
    return starts[order], np.array(sizes)


def _corners(solid: Mask) -> Integers:
    """Return x, y and the bits of each lattice point where the outline turns, row by row."""
    found, count = [], 0
    for first in range(0, len(solid) + 1, ROWS_AT_ONCE):
        rows = solid[max(first - 1, 0) : first + ROWS_AT_ONCE].view(np.uint8)
        rows = np.pad(rows, ((int(first == 0), int(first + ROWS_AT_ONCE > len(solid))), (1, 1)))
        pairs = rows[:, :-1] + SOUTH_EAST * rows[:, 1:]
        around = pairs[:-1] + NORTH_WEST * pairs[1:]
        touched = np.flatnonzero(around != 0)
        turning = touched[~np.isin(around.flat[touched], STRAIGHT)]
        if (count := count + len(turning)) > MAX_CORNERS:
            raise InputError(
                f"the walls have over {MAX_CORNERS:,} corners, too many for a mesh; "
                "clean or crop the map"
            )
        y, x = np.divmod(turning, around.shape[1])
        found.append([x, y + first, around.flat[turning]])
    return np.concatenate(found, axis=1)


def _edges(points: Integers, around: Integers, left: int, right: int) -> Integers:
    """Join each point to the next where just one of the cells beside that step is solid."""
    on_left, on_right = around & left > 0, around & right > 0
    leaving = np.flatnonzero(on_left != on_right)
    edges = np.stack([points[leaving], points[leaving + 1]], axis=1)
    return np.where(on_left[leaving, None, None], edges, edges[:, ::-1])
