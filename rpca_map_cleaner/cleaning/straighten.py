"""Turn a map so that its walls follow the axes. AMCL and costmaps ignore origin yaw."""

import math

import cv2
import numpy as np

from ..arrays import Cells, Points
from ..grid import OCCUPIED, UNKNOWN, Grid, Pose, check_size
from .masks import linked_outline, outline_of

SEARCH_STEPS = np.radians([0.5, 0.02])  # a quarter turn coarsely, then finely around the best
SEARCH_POINTS = 20_000  # more wall cells add time and no precision


def straighten(grid: Grid) -> tuple[Grid, Pose]:
    """Return `grid` resampled with zero yaw, and the pose that takes old map points to new ones.

    The map turns about its frame's origin by at most 45 degrees.
    """
    source = grid.trinary()
    heading = _wall_direction(outline_of(source.cells == OCCUPIED)) + grid.origin.yaw
    transform = Pose(yaw=-math.remainder(heading, math.pi / 2))
    if abs(transform.yaw) * max(grid.cells.shape) < 1:  # under a cell
        transform = Pose()
    return turned(source, transform), transform


def turned(grid: Grid, transform: Pose, unknown: int = UNKNOWN) -> Grid:
    """Resample a trinary `grid` into the frame that `transform` turns it to, with zero yaw."""
    if transform.yaw == grid.origin.yaw == 0:
        return grid
    turn, (height, width) = Pose(yaw=grid.origin.yaw + transform.yaw), grid.cells.shape
    corners = turn.apply(np.array([[0.0, 0], [width, 0], [0, height], [width, height]]))
    low = corners.min(axis=0)
    columns, rows = np.ceil(corners.max(axis=0) - low - 1e-6).astype(int)
    check_size(int(rows), int(columns))
    x, y = transform.apply(np.array(grid.origin[:2])) + low * grid.resolution
    placement = Pose(-low[0], -low[1], turn.yaw)
    cells = _resample(grid.cells, placement, (int(columns), int(rows)))
    cells[cells == UNKNOWN] = unknown
    return Grid(cells, grid.resolution, (x, y, 0.0))


def _wall_direction(points: Points) -> float:
    """Return the angle at which the points' row and column sums are most concentrated."""
    if len(points) < 2:
        return 0.0
    points = points[:: len(points) // SEARCH_POINTS + 1]

    def sharpness(angle: float) -> float:
        turned = points * np.exp(-1j * angle)
        total = 0.0
        for across in (turned.real, turned.imag):
            quarter_cells = np.bincount(((across - across.min()) * 4).astype(np.intp))
            total += float(np.square(np.convolve(quarter_cells, np.bartlett(9))).sum())
        return total

    best, span = 0.0, math.pi / 4
    for step in SEARCH_STEPS:
        count = round(span / step)
        nearest_first = sorted(np.arange(-count, count + 1) * step, key=abs)
        best, span = max((best + change for change in nearest_first), key=sharpness), step
    return float(best)


def _resample(cells: Cells, placement: Pose, size: tuple[int, int]) -> Cells:
    """Place `cells` in a new array of `size` so that no obstacle is lost and no wall is opened."""
    centre = placement.apply(np.array([0.5, 0.5])) - 0.5
    axes = Pose(yaw=placement.yaw).apply(np.eye(2))
    matrix = np.column_stack([axes.T, centre])

    nearest = cv2.warpAffine(
        (cells - UNKNOWN).view(np.uint8), matrix, size, flags=cv2.INTER_NEAREST
    )
    result: Cells = np.asarray(nearest).view(np.int8) + np.int8(UNKNOWN)
    # Sampling alone skips cells of a thin wall, so its cells and their links are carried over.
    walls = linked_outline(cells == OCCUPIED)
    placed = placement.apply(np.column_stack([walls.real, walls.imag]) + 0.5)
    columns, rows = np.clip(placed.astype(int), 0, np.subtract(size, 1)).T
    result[rows, columns] = OCCUPIED
    return result
