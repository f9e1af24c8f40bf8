"""A map's cells as masks, with the scale that turns metres into cells."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Cells, Mask
from ..grid import FREE, OCCUPIED, UNKNOWN
from .masks import Groups

GRAIN = 0.05  # metres; a lidar's noise blurs any finer detail, however small the cells
SLACK = 1e-3  # cells; keeps a length of whole cells on one side of a limit despite rounding


@dataclass(frozen=True)
class Scale:
    """Turns metres into cells."""

    resolution: float

    def cells(self, metres: float) -> int:
        """Return a length in whole cells, at least one."""
        return max(1, round(metres / self.resolution))

    @property
    def grain(self) -> float:
        """The size in cells of the finest detail that can be trusted."""
        return max(1.0, GRAIN / self.resolution)

    @property
    def coarseness(self) -> float:
        """How many specks one mark may stand for, as large cells run them together."""
        return min(max(1.0, self.resolution / GRAIN), 2.0)


@dataclass(frozen=True)
class Layers(Scale):
    """The masks that every cleaning step reads."""

    robot_radius: float  # in cells
    occupied: Mask
    free: Mask
    pinholes: Mask  # unknown specks smaller than the robot: cells that fell between two rays
    unexplored: Mask  # all other unknown cells

    @classmethod
    def of(cls, cells: Cells, resolution: float, robot_radius: float) -> "Layers":
        """Split trinary `cells`; the lengths are in metres."""
        unknown = cells == UNKNOWN
        count, labels, boxes, _ = cv2.connectedComponentsWithStats(unknown.view(np.uint8))
        corners, sides = boxes[:, :2], boxes[:, 2:4]
        inside = ((corners > 0) & (corners + sides < cells.shape[::-1])).all(axis=1)
        radius = robot_radius / resolution
        small = sides.max(axis=1) < 2 * radius - SLACK
        pinholes = Groups(np.asarray(labels), count).paint(small & inside)
        return cls(
            resolution, radius, cells == OCCUPIED, cells == FREE, pinholes, unknown & ~pinholes
        )
