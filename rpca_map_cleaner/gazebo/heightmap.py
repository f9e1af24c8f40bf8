"""Walls, or any relief, as the square picture that Gazebo takes for terrain."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Pixels
from ..errors import InputError
from ..formats.pictures import WHITE
from ..grid import Grid

SIDES = [(1 << n) + 1 for n in range(5, 13)]  # Gazebo takes only 2^n + 1 samples
MARGIN = 2  # cells of floor around the outermost wall, for its outer face


@dataclass(frozen=True)
class Heightmap:
    """`samples` span `size` metres around `centre` along the map's axes; row 0 is the highest y."""

    samples: Pixels
    centre: tuple[float, float]
    size: float


def sample_heights(heights: Pixels, grid: Grid, *, smooth: bool) -> Heightmap:
    """Resample the 8-bit `heights` of the cells of `grid`, since Gazebo cannot turn a heightmap."""
    left, bottom, width, depth = cv2.boundingRect(heights)
    box = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * (np.array([width, depth]) + 2.0 * MARGIN)
    corners = grid.to_world(box + np.array([left, bottom]) - MARGIN)
    # A quarter of a cell aside, the samples of an unturned map are clear of the cells' borders.
    centre = (corners.min(axis=0) + corners.max(axis=0)) / 2 + grid.resolution / 4
    side, spacing = _sampling(2 * float(abs(corners - centre).max()), grid.resolution)
    size = spacing * (side - 1)

    top_left = centre + np.array([-size, size]) / 2
    first, right, down = grid.to_cells(top_left + spacing * np.array([[0, 0], [1, 0], [0, -1]]))
    to_cells = np.column_stack([right - first, down - first, first - 0.5])
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST)
    samples = cv2.warpAffine(heights, to_cells, (side, side), flags=flags)
    if not smooth:  # a turned cell can fall between four samples
        centres = grid.to_world(np.argwhere(heights)[:, ::-1] + 0.5)
        columns, rows = np.rint(abs(centres - top_left) / spacing).astype(np.intp).T
        samples[rows, columns] = WHITE
    return Heightmap(samples, (float(centre[0]), float(centre[1])), size)


def _sampling(size: float, resolution: float) -> tuple[int, float]:
    """Return samples a side and their spacing: two to a cell, or one on the largest maps.

    Harmonic drops every second sample a few metres from the viewer; with two, each cell keeps one.
    """
    for spacing in (resolution / 2, resolution):
        for side in SIDES:
            if spacing * (side - 1) >= size:
                return side, spacing
    raise InputError(
        f"a heightmap of {size:.0f} m at {resolution:g} m a cell is past the limit of "
        f"{SIDES[-1]} samples a side; export a mesh instead"
    )
