"""Straight walls in place of staircases. Lengths are in cells.

No wall opens, since no edge crosses another, and none tapers, since edges spare its core.
No door closes, since an edge may not come much nearer to the far side of a passage than it was.
"""

import math
from collections.abc import Callable
from itertools import count

import cv2
import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import breadth_first_order

from ..arrays import Integers, Mask, Points
from ..cleaning.masks import grow, sample
from .chords import SLACK, Chords, Corners
from .outline import exact_outline, rings
from .shortcuts import shortcuts
from .skeleton import thinned

LARGEST_TOLERANCE = 8.0  # anything larger is a shape of the building, not a staircase
PATIENCE = 10**6  # choices searched; after that, an unsafe edge also bars all that span its middle
AT_ONCE = 2000  # edges; bounds the memory of judging them


def simplified_outline(solid: Mask, tolerance: float, robot_width: float) -> Integers:
    """Return an outline with few edges that lies within `tolerance` of the `solid` cells."""
    # A resolution from a ROS message is a float32, which makes one cell a hair less than 1.
    tolerance = min(round(tolerance, 6), LARGEST_TOLERANCE)
    sealed, surely_near = _seal_cracks(solid, tolerance, robot_width), grow(solid, tolerance)
    points, sizes = rings(exact_outline(sealed))
    lasts = np.cumsum(sizes + 1) - 1
    corners = Corners(points, lasts - sizes, lasts)

    def are_safe(runs: Integers) -> Mask:
        chords = Chords(corners, runs)
        owners, samples = chords.samples(0.25)
        is_far = ~sample(surely_near, samples - (0.5 + 0.5j))
        is_far[is_far] = ~_near_solid(samples[is_far], solid, tolerance)
        is_close = (chords.deviation <= tolerance + SLACK) & ~chords.any_of(owners[is_far])
        return is_close & chords.are_clear(robot_width)

    choices = shortcuts(points, sizes, thinned(sealed, math.ceil(tolerance)), tolerance)
    path = _fewest_safe_edges(choices, points, are_safe)
    ends = points[path[~np.isin(path[:, 0], lasts)]]
    return np.stack([ends.real, ends.imag], axis=-1).astype(np.intp)


def _fewest_safe_edges(
    choices: Integers, points: Points, are_safe: Callable[[Integers], Mask]
) -> Integers:
    """Return a path through all loops. Only the `choices` that a shortest path takes are judged."""
    corners, place = len(points), np.unique(points, return_inverse=True)[1]
    steps = np.arange(corners - 1)[:, None] + [0, 1]  # also from each loop to the next
    keys = np.sort(np.vstack([steps, choices[choices[:, 1] > choices[:, 0] + 1]]) @ [corners, 1])
    edges = np.column_stack(np.divmod(keys, corners))
    is_chord = edges[:, 1] > edges[:, 0] + 1
    is_allowed, is_judged = np.ones(len(keys), bool), ~is_chord
    for attempt in count():
        path = _shortest_path(edges[is_allowed], corners)
        taken = keys.searchsorted(path @ [corners, 1])
        new = taken[~is_judged[taken]]
        is_judged[new] = True
        for batch in np.array_split(new, len(new) // AT_ONCE + 1) if len(new) else ():
            is_allowed[batch] = are_safe(edges[batch])
        # Two edges between the same places would be a wall of no thickness.
        is_flat = np.isin(place[path] @ [corners, 1], place[path] @ [1, corners])
        is_allowed[taken[is_flat & is_chord[taken]]] = False
        if not len(unsafe := taken[~is_allowed[taken]]):
            break
        if attempt * len(keys) > PATIENCE:
            passed = np.bincount(edges[unsafe].sum(axis=1) // 2, minlength=corners).cumsum()
            is_allowed &= passed[edges[:, 1] - 1] == passed[edges[:, 0]]
    return path


def _shortest_path(edges: Integers, corners: int) -> Integers:
    graph = csr_matrix((np.ones(len(edges)), edges.T), (corners, corners))
    # Back from the last corner, each has one predecessor, so a second search lists the path.
    before = breadth_first_order(graph, 0)[1].clip(0)
    back = csr_matrix((np.ones(corners), before, np.arange(corners + 1)), (corners, corners))
    path = breadth_first_order(back, corners - 1)[0].astype(np.intp)
    return np.column_stack([path[:0:-1], path[-2::-1]])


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
