"""What the simulated lidar looks at: a grid of solid cells, and what each is made of."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import cv2
import numpy as np

from ..arrays import Floats, Integers, Mask
from ..grid import FREE, OCCUPIED, UNKNOWN, Grid

PAST_THE_EDGE = 1e-6  # cells; carries a ray from a cell's edge into the next cell
CELL_DIAGONAL = 1.42  # two points lie at most this much nearer than the centres of their cells


class Surface(IntEnum):
    """What a cell of a world is made of."""

    NONE = 0
    WALL = 1
    DARK = 2
    GLASS = 3
    PILLAR = 4
    LEG = 5
    CLEAR = 6  # glass that does not scatter
    POST = 7  # thinner than a cell: a chair's leg, a fence's post or a rack's upright


@dataclass(frozen=True, eq=False)
class World:
    """`grid` has the floor free, solids occupied and the outdoors unknown; rays cross the last."""

    grid: Grid
    surfaces: Integers
    unvisited: Mask | bool = False  # floor that can be seen, but that nobody enters

    @classmethod
    def from_grid(cls, grid: Grid) -> "World":
        """Return the world whose plain walls are the occupied cells of `grid`."""
        grid = grid.trinary()
        return cls(grid, (grid.cells == OCCUPIED).view(np.uint8))

    def blank_map(self, resolution: float = 0.05, margin: float = 2.0) -> Grid:
        """Return an unknown grid along the map's axes that covers the world and `margin` metres."""
        height, width = self.surfaces.shape
        corners = self.grid.to_world(np.array([[0.0, 0], [width, 0], [0, height], [width, height]]))
        low = np.floor((corners.min(0) - margin) / resolution)
        columns, rows = (np.ceil((corners.max(0) + margin) / resolution) - low).astype(int)
        x, y = low * resolution
        return Grid(np.full((rows, columns), UNKNOWN, np.int8), resolution, (x, y, 0))

    def mark(self, chosen: Mask, like: Grid) -> Mask:
        """Return the cells of `like` that hold the centre of a `chosen` cell of this world."""
        centres = self.grid.to_world(np.argwhere(chosen)[:, ::-1] + 0.5)
        return cells_holding(centres, like)

    def truth(self, like: Grid) -> Grid:
        """Return the true map in the cells of `like`: any cell with a solid in it is occupied."""
        cells = np.full_like(like.cells, UNKNOWN)
        for value in (FREE, OCCUPIED):
            cells[self.mark(self.grid.cells == value, like)] = value
        return like.with_cells(cells)

    def cast(self, starts: Floats, headings: Floats, reach: float) -> tuple[Floats, Integers]:
        """Return each ray's exact range (inf past `reach`) and the `Surface` that it meets.

        Rays leap by their distance to the nearest solid, and go cell by cell when close to one.
        """
        height, width = self.surfaces.shape
        x0, y0 = self.grid.to_cells(starts).T
        turned = headings - self.grid.origin.yaw + 1e-12  # never exactly along an axis
        ranges, met = np.full(len(x0), np.inf), np.zeros(len(x0), np.uint8)
        rays = np.stack([x0, y0, np.cos(turned), np.sin(turned), np.zeros_like(x0)])
        flying = np.arange(len(x0))
        while flying.size:
            x0, y0, dx, dy, flown = rays
            x, y = x0 + flown * dx, y0 + flown * dy
            column, row = np.floor(x), np.floor(y)
            inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
            inside &= flown <= reach / self.grid.resolution
            cell = ((row * width + column) * inside).astype(np.intp)
            leap = self._leaps[cell]
            landed = inside & (leap < 0)
            ranges[flying[landed]] = flown[landed] * self.grid.resolution
            met[flying[landed]] = self.surfaces.ravel()[cell[landed]]
            to_edge = np.minimum((column + (dx > 0) - x) / dx, (row + (dy > 0) - y) / dy)
            flown += np.maximum(leap, to_edge + PAST_THE_EDGE)
            onward = np.flatnonzero(inside & ~landed)
            rays, flying = rays.take(onward, axis=1), flying[onward]
        return ranges, met

    @cached_property
    def without_panes(self) -> "World":
        """What a ray meets if it goes through clear glass."""
        return replace(self, surfaces=self.surfaces * (self.surfaces != Surface.CLEAR))

    @cached_property
    def _leaps(self) -> Floats:
        """How far a ray can safely go from anywhere in each cell; negative within a solid."""
        solid = self.surfaces > 0
        leaps = np.clip(clearance(~solid) - CELL_DIAGONAL, 0, math.hypot(*solid.shape))
        return np.where(solid, np.float32(-1), leaps).ravel()


def clearance(open_cells: Mask) -> Floats:
    """Return the distance in cells from each cell to the nearest one that is not open."""
    distances = cv2.distanceTransform(open_cells.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(distances, np.float32)


def cells_holding(points: Floats, like: Grid) -> Mask:
    """Return the cells of `like` in which any of the (n, 2) map-frame `points` lies."""
    held = np.zeros(like.cells.shape, bool)
    places = np.floor(like.to_cells(points)).astype(np.intp)
    columns, rows = places[((places >= 0) & (places < held.shape[::-1])).all(axis=1)].T
    held[rows, columns] = True
    return held
