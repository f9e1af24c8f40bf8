"""Clean one map. docs/method.md explains each step."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask
from ..errors import InputError
from ..grid import OCCUPIED, Grid
from .debris import drop_fans
from .evidence import Evidence
from .finishing import finish
from .glass import seal_windows
from .mending import mend_walls
from .noise import sort_marks
from .outline import find_building
from .settings import DEFAULTS, Settings
from .streaks import fill_streaks
from .structure import FULL, Structure, low_rank_structure
from .views import judge_views
from .windows import Window, known_windows


def decide(evidence: Evidence, settings: Settings) -> tuple[Evidence, Structure]:
    """Return what stays of `evidence`, and its low-rank part."""
    evidence = seal_windows(evidence)
    structure = low_rank_structure(evidence.obstacle, settings.tile_size / evidence.resolution)
    marks = sort_marks(evidence, structure, settings)
    evidence = evidence.with_floor(marks.noise)
    evidence = fill_streaks(evidence, marks.walls, structure)
    evidence = mend_walls(evidence, marks, structure, settings)
    building = find_building(evidence, marks, structure)
    evidence = evidence.with_obstacles(marks.barriers)
    views = judge_views(evidence, building, marks, settings)
    evidence = drop_fans(evidence, views, marks, settings)
    if settings.finish:
        evidence = finish(evidence, building, views, marks, structure, settings)
    return evidence, structure.holding(marks.regular)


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
        """L, as `[y, x]`: 1 is a wall or a regular post, and 0 is none."""
        picture = np.zeros(self.grid.cells.shape, np.float32)
        for window, structure in self._structures:
            picture[window] = structure.levels / np.float32(FULL)
        return picture

    @property
    def sparse(self) -> Floats:
        """S, the obstacles less L: positive at noise and small objects, negative in wall gaps."""
        return np.asarray((self.source.cells == OCCUPIED) - self.low_rank)


def clean(grid: Grid, settings: Settings = DEFAULTS, *, protect: Mask | None = None) -> Cleaned:
    """Return `grid` without its sparse noise, in the same frame and size.

    Cells where `protect` is True stay as they are, even where that leaves a finished outline open.
    """
    if protect is not None and np.shape(protect) != grid.cells.shape:
        raise InputError(f"protect has shape {np.shape(protect)}, the map {grid.cells.shape}")
    source = grid.trinary()
    cells, structures = source.cells.copy(), []
    for window in known_windows(cells >= 0, grid.resolution, as_one=settings.finish):
        decided, structure = decide(Evidence.of(grid.with_cells(grid.cells[window])), settings)
        cells[window] = decided.trinary
        structures.append((window, structure))
    if protect is not None:
        np.copyto(cells, source.cells, where=np.asarray(protect, bool))
    return Cleaned(source.with_cells(cells), source, structures)
