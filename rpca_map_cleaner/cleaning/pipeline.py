"""Clean one map. docs/method.md explains each step."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Cells, Floats, Mask
from ..errors import InputError
from ..grid import FREE, OCCUPIED, UNKNOWN, Grid, trinary_cells
from .bridges import bridge_gaps
from .floor import observed_floor
from .gates import openings
from .layers import Layers
from .leaks import find_leaks
from .marks import sort_marks
from .masks import grow, points_of
from .settings import DEFAULTS, Settings
from .strays import find_strays
from .structure import Structure, low_rank_structure
from .windows import MARGIN, Window, known_windows

EVEN_ODDS = 50  # percent


@dataclass(frozen=True)
class Cleaned:
    """A cleaned map, and the decomposition behind it."""

    grid: Grid
    source: Grid  # the input, with only -1, 0 and 100
    _structures: list[tuple[Window, Structure]]

    @property
    def changed(self) -> Mask:
        """The cells that cleaning changed."""
        return np.asarray(self.grid.cells != self.source.cells)

    @cached_property
    def low_rank(self) -> Floats:
        """L around the obstacles, as `[y, x]`: 1 is wall and 0 is none."""
        picture = np.zeros(self.grid.cells.shape, np.float32)
        for window, structure in self._structures:
            near = grow(self.source.cells[window] == OCCUPIED, MARGIN / self.grid.resolution)
            picture[window][near] = structure.at(points_of(near)).clip(0, 1)
        return picture

    @property
    def sparse(self) -> Floats:
        """S, the obstacles less L: positive at noise and small objects, negative in wall gaps."""
        return np.asarray((self.source.cells == OCCUPIED) - self.low_rank)


def clean(grid: Grid, settings: Settings = DEFAULTS, *, protect: Mask | None = None) -> Cleaned:
    """Return `grid` without its sparse noise, in the same frame and size.

    Cells where `protect` is True stay as they are.
    """
    if protect is not None and np.shape(protect) != grid.cells.shape:
        raise InputError(f"protect has shape {np.shape(protect)}, the map {grid.cells.shape}")
    source = grid.trinary()
    cells, structures = source.cells.copy(), []
    for window in known_windows(cells != UNKNOWN, grid.resolution):
        layers = Layers.of(source.cells[window], grid.resolution, settings.robot_radius)
        structure = low_rank_structure(layers.occupied, settings.tile_size / grid.resolution)
        decided = _decide(layers, structure, settings.max_gap / grid.resolution)
        # A cell that is more likely taken than not is a faint obstacle, and no hole in the floor.
        decided[(grid.cells[window] > EVEN_ODDS) & layers.pinholes & (decided == FREE)] = UNKNOWN
        cells[window] = decided
        structures.append((window, structure))
    if protect is not None:
        np.copyto(cells, source.cells, where=np.asarray(protect, bool))
    return Cleaned(source.with_cells(cells), source, structures)


def _decide(layers: Layers, structure: Structure, max_gap: float) -> Cells:
    marks = sort_marks(layers, structure)
    paint = marks.outlines.paint
    cuts = openings(paint(marks.firm), max_gap, layers)
    ghost = marks.ghost & ~marks.outlines.touching(cuts)  # in a break, it is the last of the wall
    standing = paint(~ghost & ~(marks.speck & marks.at_edge))

    leaks = find_leaks(layers, marks, standing, cuts)
    floor = observed_floor(layers, layers.free | paint(ghost), paint(~ghost), leaks)
    obstacles = paint(~ghost & ~find_strays(layers, marks, standing, leaks))
    walls = obstacles & standing & ~paint(marks.clump & ~marks.firm)
    obstacles |= bridge_gaps(layers, structure, walls, floor, leaks, max_gap)
    return trinary_cells(obstacles, floor)
