"""Tell a painted mask, such as Nav2's speed limits, from a map of measured probabilities."""

import cv2
import numpy as np

from ..grid import OCCUPIED, Grid
from .evidence import NEAR, Scale

FLAT_SHARE = 0.1  # measured maps have up to a fiftieth of their greys in flat patches


def has_zones(grid: Grid) -> bool:
    """Say whether many values between the floor's and a wall's lie in flat patches."""
    values = grid.cells.view(np.uint8)  # unknown is 255
    graded = cv2.inRange(values, np.array(int(values.min()) + 1), np.array(OCCUPIED - 1))
    if not (count := cv2.countNonZero(graded)):
        return False
    patch = np.ones((2 * Scale(grid.resolution).cells(NEAR / 2) + 1,) * 2, np.uint8)
    centres = graded * (cv2.morphologyEx(values, cv2.MORPH_GRADIENT, patch) == 0)
    return cv2.countNonZero(cv2.dilate(centres, patch)) > FLAT_SHARE * count
