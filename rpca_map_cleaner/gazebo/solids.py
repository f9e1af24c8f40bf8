"""A lidar sees only the faces of walls and pillars. Find what lies between those faces."""

import math

import numpy as np

from ..arrays import Mask
from ..cleaning.evidence import Evidence
from ..cleaning.masks import Groups, fill_bays, grow, shrink
from ..cleaning.windows import known_windows
from ..grid import UNKNOWN, Grid

THICKEST_WALL = 1.0  # metres
WIDEST_BLOCK = 3.0  # metres; a wider pocket is a yard or a room that was not entered


def interiors(grid: Grid) -> Mask:
    """Return the unknown cells inside walls and pillars. None of them is beside floor."""
    inside = np.zeros(grid.cells.shape, bool)
    for window in known_windows(grid.cells != UNKNOWN, grid.resolution):
        inside[window] = _interiors(Evidence.of(grid.with_cells(grid.cells[window])))
    return inside


def _interiors(seen: Evidence) -> Mask:
    radius, unknown = seen.cells(THICKEST_WALL / 2), seen.unknown
    open_space = ~fill_bays(~unknown, radius)
    # A wall's cavity often opens to the outdoors, whose corners no disc reaches either.
    inner = unknown & ~grow(open_space, (math.sqrt(2) - 1) * radius + 1)
    pockets, rim = Groups.of(unknown, 4), unknown.copy()
    rim[1:-1, 1:-1] = False
    roomy = shrink(unknown, seen.span(WIDEST_BLOCK / 2))
    parts = Groups.of(inner | pockets.paint(~pockets.touching(rim | roomy)), 4)
    return parts.paint(~parts.touching(grow(seen.floor, 1)))
