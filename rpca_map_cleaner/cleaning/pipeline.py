"""Clean one map."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask
from ..grid import FREE, OCCUPIED, UNKNOWN, Grid
from .masks import Groups, grow
from .settings import DEFAULTS, Settings
from .structure import Structure, low_rank_structure, points_of


@dataclass(frozen=True)
class Cleaned:
    grid: Grid
    source: Grid
    structure: Structure

    @property
    def changed(self) -> Mask:
        return np.asarray(self.grid.cells != self.source.cells)

    @cached_property
    def low_rank(self) -> Floats:
        near = grow(self.source.cells == OCCUPIED, 4)
        picture = np.zeros(near.shape, np.float32)
        picture[near] = self.structure.at(points_of(near))
        return picture

    @property
    def sparse(self) -> Floats:
        return np.asarray((self.source.cells == OCCUPIED) - self.low_rank)


def clean(grid: Grid, settings: Settings = DEFAULTS, *, protect: Mask | None = None) -> Cleaned:
    source = grid.trinary()
    cells = source.cells.copy()
    occupied = cells == OCCUPIED
    structure = low_rank_structure(occupied, settings.tile_size / grid.resolution)
    walls = occupied.copy()
    walls[occupied] = structure.at(points_of(occupied)) > 0.4
    marks = Groups.of(occupied)
    loose = (marks.tally(walls) == 0) & (marks.tally(occupied) < 3)
    cells[marks.paint(loose & (marks.tally(grow(cells == UNKNOWN)) == 0))] = FREE
    if protect is not None:
        cells[protect] = source.cells[protect]
    return Cleaned(source.with_cells(cells), source, structure)
