"""A scan drawn as a lidar viewer draws it."""

import numpy as np

from ..arrays import Integers, Pixels
from ..scan import Scan


def beam_pixels(scan: Scan, resolution: float = 0.05, size: int = 480) -> Integers:
    """Return the (row, column) of each beam's end in `render`'s picture, or -1 if it has none."""
    ranges = np.where(scan.valid, scan.ranges, 0) / resolution
    offsets = np.column_stack([-np.sin(scan.angles), np.cos(scan.angles)]) * ranges[:, None]
    pixels: Integers = np.floor(offsets + size / 2).astype(np.intp)
    pixels[~scan.valid | ((pixels < 0) | (pixels >= size)).any(axis=1)] = -1
    return pixels


def render(scan: Scan, resolution: float = 0.05, size: int = 480) -> Pixels:
    """Return black dots on white, with the lidar in the middle, its x to the right and its y up."""
    picture = np.full((size, size), 255, np.uint8)
    pixels = beam_pixels(scan, resolution, size)
    rows, columns = pixels[pixels[:, 0] >= 0].T
    picture[rows, columns] = 0
    return picture
