"""A map's files as a grid, on request with the faint marks that nav2 would miss."""

import os
from pathlib import Path

import numpy as np

from ..arrays import Cells, Pixels
from ..cleaning.evidence import Scale
from ..cleaning.streaks import narrow_parts
from ..evidence.pictures.settings import IMAGE_DEFAULTS
from ..formats import map_yaml, shades
from ..formats.pictures import JPEG_NOISE, read_picture, to_grey
from ..formats.reading import reading
from ..grid import FREE, OCCUPIED, UNKNOWN, Grid


def load_map(
    path: str | os.PathLike[str],
    *,
    resolution: float = IMAGE_DEFAULTS.resolution,
    faint_marks: bool = False,
) -> Grid:
    """Read a map's YAML with its image, or a bare image at `resolution` metres a cell.

    nav2 reads a dark grey as unknown. With `faint_marks`, it is an obstacle where it lies amid the
    floor, so that cleaning does not take a faint wall for a streak between rays.
    """
    path = Path(path)
    if path.suffix.lower() not in map_yaml.SUFFIXES:
        pixels = read_picture(path)
        with reading(path):
            return bare_map(pixels, resolution, faint_marks=faint_marks)
    keys = map_yaml.read_map_yaml(path)
    pixels = read_picture(keys.image)
    grey = shades.stated_grey(pixels, keys)
    table = shades.stated_reading(grey, keys)
    grid = Grid(shades.to_cells(pixels, grey, table), keys.resolution, keys.origin)
    return _with_faint_marks(grid, grey, table) if faint_marks and keys.mode == "trinary" else grid


def bare_map(pixels: Pixels, resolution: float, *, faint_marks: bool = False) -> Grid:
    """Read a picture that has no YAML. Its lower left corner is the origin."""
    grey = to_grey(pixels)
    table = shades.guessed_reading(grey)
    grid = Grid(shades.to_cells(pixels, grey, table), resolution)
    return _with_faint_marks(grid, grey, table) if faint_marks else grid


def _with_faint_marks(grid: Grid, grey: Pixels, table: Cells) -> Grid:
    """A faint shade is read as unknown, yet is clearly darker than the unexplored space."""
    is_faint = (table == UNKNOWN) & (shades.count_shades(grey) > 0)
    is_faint[(shades.unknown_paint(grey) or shades.UNKNOWN_SHADE) - JPEG_NOISE :] = False
    if not is_faint.any():
        return grid
    marks = is_faint[grey[::-1]] & narrow_parts(grid.cells != FREE, Scale(grid.resolution))
    return grid.with_cells(np.where(marks, OCCUPIED, grid.cells))
