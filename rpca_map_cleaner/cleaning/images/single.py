"""Clean one rendered scan by its structure."""

import numpy as np

from ...arrays import Mask
from ..structure import low_rank_structure, points_of


def wall_dots(dots: Mask, resolution: float) -> Mask:
    walls = np.zeros_like(dots)
    walls[dots] = low_rank_structure(dots, 2.4 / resolution).at(points_of(dots)) > 0.4
    return walls


def supported_dots(dots: Mask, walls: Mask, resolution: float) -> Mask:
    return walls
