"""Small drawn maps. Places are in metres, and the whole scene can be turned."""

import cv2
import numpy as np

from rpca_map_cleaner import Grid, clean
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN


class Scene:
    """A square canvas centred on (0, 0)."""

    def __init__(self, resolution=0.05, degrees=0, side=20.0):
        self.resolution, self.turn = resolution, np.exp(1j * np.radians(degrees))
        self.cells = np.full((round(side / resolution),) * 2, UNKNOWN, np.int8)

    def index(self, *places):
        turned = np.array([complex(*place) for place in places]) * self.turn / self.resolution
        return np.rint(np.column_stack([turned.real, turned.imag]) + len(self.cells) / 2).astype(
            int
        )

    def area(self, corners, value=FREE):
        cv2.fillPoly(self.cells, [self.index(*corners).astype(np.int32)], value)

    def line(self, start, end, value=OCCUPIED):
        cv2.line(self.cells, *map(tuple, self.index(start, end).tolist()), value)

    def dots(self, places, value=OCCUPIED):
        columns, rows = self.index(*places).T
        self.cells[rows, columns] = value

    def block(self, place, cells=2, value=OCCUPIED):
        column, row = self.index(place)[0]
        self.cells[row : row + cells, column : column + cells] = value

    def room(self, left, bottom, right, top):
        corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
        self.area(corners)
        for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
            self.line(start, end)
        return self

    def opening(self, x, width, value=FREE):
        """Cut `width` out of the wall that runs through (x, 0) along y."""
        reach, half = 1.2 * self.resolution, width / 2
        cut = Scene(self.resolution, np.degrees(np.angle(self.turn)), self.side)
        cut.area([(x - reach, -half), (x + reach, -half), (x + reach, half), (x - reach, half)])
        self.cells[(cut.cells == FREE) & (self.cells == OCCUPIED)] = value

    def fan(self, x, width, depth=3.0, spread=1.5):
        """Add free space that widens from an opening at (x, 0) towards +x."""
        walls, half = self.cells == OCCUPIED, width / 2
        self.area([(x, -half), (x + depth, -spread), (x + depth, spread), (x, half)])
        self.cells[walls] = OCCUPIED
        self.opening(x, width)

    @property
    def side(self):
        return len(self.cells) * self.resolution

    @property
    def grid(self):
        return Grid(self.cells, self.resolution)

    def cleaned(self, *settings):
        return clean(self.grid, *settings).grid.cells

    def read(self, cells, *places):
        columns, rows = self.index(*places).T
        return cells[rows, columns]

    def connects(self, passable, start, end, radius=0.0):
        """Whether a disc of `radius` can move from `start` to `end` within `passable`."""
        labels = regions(passable, radius / self.resolution)
        first, second = self.read(labels, start, end)
        return first == second != 0


def scattered(count, left, bottom, right, top, seed=0):
    return np.random.default_rng(seed).uniform((left, bottom), (right, top), (count, 2))


def regions(passable, radius_cells):
    clearance = cv2.distanceTransform(np.uint8(passable), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    connectivity = 8 if radius_cells >= 1 else 4
    return cv2.connectedComponents(np.uint8(clearance > radius_cells), connectivity=connectivity)[1]
