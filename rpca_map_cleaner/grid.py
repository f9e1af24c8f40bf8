"""The occupancy grid, and the limits within which the package accepts one."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Cells, Floats, Mask, Points
from .errors import InputError

UNKNOWN, FREE, OCCUPIED = -1, 0, 100
OCCUPIED_FROM, FREE_UP_TO = 65, 25  # percent: the defaults of nav2's map saver

MAX_CELLS = 2**30  # 32,768 x 32,768
MIN_RESOLUTION, MAX_RESOLUTION = 0.001, 10.0  # metres a cell
MAX_COORDINATE = 2e7  # metres; leaves room for UTM coordinates


class Pose(NamedTuple):
    """A place in metres and a heading in radians."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    def apply(self, points: Floats) -> Floats:
        """Move (..., 2) `points` from this pose's own frame into its parent's."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]) + (self.x, self.y))

    def inverse(self) -> "Pose":
        """Return the parent frame as seen from this pose."""
        x, y = Pose(yaw=-self.yaw).apply(np.array([-self.x, -self.y]))
        return Pose(float(x), float(y), -self.yaw)


@dataclass(frozen=True, eq=False, init=False)
class Grid:
    """An occupancy grid, laid out as in nav_msgs/OccupancyGrid.

    `cells` is int8 `[y, x]` with y up: -1 is unknown, 0 to 100 the percent chance of an obstacle.
    `resolution` is in metres a cell. `origin` is the pose of the outer corner of cell (0, 0).
    """

    cells: Cells
    resolution: float
    origin: Pose

    def __init__(
        self, cells: ArrayLike, resolution: float, origin: tuple[float, float, float] = (0, 0, 0)
    ) -> None:
        pose = Pose(*map(float, origin))
        check_placement(resolution, pose)
        object.__setattr__(self, "cells", _checked_cells(cells))
        object.__setattr__(self, "resolution", float(resolution))
        object.__setattr__(self, "origin", pose)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Grid)
            and (self.resolution, self.origin) == (other.resolution, other.origin)
            and np.array_equal(self.cells, other.cells)
        )

    def with_cells(self, cells: ArrayLike) -> "Grid":
        """Return a grid in the same place that holds `cells`."""
        return Grid(cells, self.resolution, self.origin)

    def trinary(self) -> "Grid":
        """Return the grid with only -1, 0 and 100, as nav2 would save it."""
        # UNKNOWN is -1, so each class is a step up from it.
        is_free = (self.cells.view(np.uint8) <= FREE_UP_TO).view(np.int8)
        is_occupied = (self.cells >= OCCUPIED_FROM).view(np.int8)
        return self.with_cells(is_occupied * np.int8(OCCUPIED - UNKNOWN) + is_free + UNKNOWN)

    def to_world(self, columns_rows: Floats) -> Floats:
        """Return metres in the map frame for (..., 2) cell coordinates; centres lie at n + 0.5."""
        return self.origin.apply(columns_rows * self.resolution)

    def to_cells(self, points: Floats) -> Floats:
        """Invert `to_world`."""
        return self.origin.inverse().apply(points) / self.resolution

    def places(self, cells: Points) -> Points:
        """Return the centres of `cells` in the map frame. Both are x + iy."""
        x, y, yaw = self.origin
        return np.asarray(
            (cells + (0.5 + 0.5j)) * (self.resolution * np.exp(1j * yaw)) + x + 1j * y
        )

    def cells_at(self, places: Points) -> Points:
        """Invert `places`."""
        x, y, yaw = self.origin
        return np.asarray(
            (places - complex(x, y)) * (np.exp(-1j * yaw) / self.resolution) - (0.5 + 0.5j)
        )

    def cut(self, bottom: int, left: int, top: int, right: int) -> "Grid":
        """Return these rows and columns, in the same frame. Those past the edge are unknown."""
        check_size(top - bottom, right - left)
        height, width = self.cells.shape
        margins = np.maximum([[-bottom, top - height], [-left, right - width]], 0)
        cells = np.pad(self.cells, margins, constant_values=UNKNOWN)[
            max(bottom, 0) :, max(left, 0) :
        ]
        corner = self.to_world(np.array([left, bottom], float))
        x, y = corner.round(9) if left or bottom else self.origin[:2]
        return Grid(cells[: top - bottom, : right - left], self.resolution, (x, y, self.origin.yaw))


def trinary_cells(occupied: Mask, free: Mask) -> Cells:
    """Return 100 where `occupied`, else 0 where `free`, else -1."""
    cells = free.view(np.int8) + np.int8(UNKNOWN)
    cells[occupied] = OCCUPIED
    return cells


def check_size(height: int, width: int) -> None:
    """Refuse a size past the limit. Call it before allocating."""
    if height * width > MAX_CELLS:
        raise InputError(f"{width} x {height} cells is past the limit of {MAX_CELLS:,} cells")


def check_placement(resolution: float, origin: Pose) -> None:
    """Refuse a resolution or an origin that no real map has."""
    if not MIN_RESOLUTION <= resolution <= MAX_RESOLUTION:
        raise InputError(
            f"resolution {resolution:g} is not between {MIN_RESOLUTION:g} and "
            f"{MAX_RESOLUTION:g} metres a cell"
        )
    if not all(abs(value) <= MAX_COORDINATE for value in origin):
        raise InputError(f"origin {list(origin)} is not within {MAX_COORDINATE:g} m of (0, 0)")


def read_numbers(words: list[str], counts: tuple[int, ...], form: str) -> list[float]:
    """Return the numbers of a pose, or raise the `form` that they should have had."""
    numbers = [float(word) if is_number(word) else math.nan for word in words]
    if len(numbers) not in counts or not all(abs(value) <= MAX_COORDINATE for value in numbers):
        raise InputError(form)
    return numbers


def is_number(word: str) -> bool:
    """Say whether `float` takes `word`."""
    try:
        float(word)
    except ValueError:
        return False
    return True


def _checked_cells(cells: ArrayLike) -> Cells:
    array = np.asarray(cells)
    if array.ndim != 2 or array.size == 0:
        raise InputError(f"cells must be a 2D array that is not empty, not of shape {array.shape}")
    if array.dtype.kind not in "iu":
        raise InputError(f"cells must be integers from -1 to 100, not {array.dtype}")
    check_size(*array.shape)
    low, high = int(array.min()), int(array.max())
    if low < UNKNOWN or high > OCCUPIED:
        raise InputError(f"cells must be from -1 to 100, but run from {low} to {high}")
    return np.ascontiguousarray(array, np.int8)
