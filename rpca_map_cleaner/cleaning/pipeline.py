"""Clean one map. docs/method.md explains each step."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Cells, Floats, Mask
from ..errors import InputError
from ..grid import OCCUPIED, Grid
from .debris import drop_fans
from .edits.drawing import Drawing, keepout_mask, notes_on
from .edits.entries import NO_EDITS, Edits
from .edits.fingerprint import check_fit
from .edits.pins import claim_of, rejected_floor, without_views
from .edits.reach import own_changes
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
from .windows import WHOLE, Window, known_windows

Remember = Callable[..., Any]


def compute(step: Callable[..., Any], *arguments: object) -> Any:
    """Run a `step` that no edit bears on. Who cleans one map often can remember them instead."""
    return step(*arguments)


def decide(
    evidence: Evidence, settings: Settings, drawing: Drawing | None = None, run: Remember = compute
) -> tuple[Cells, Structure, Mask | None]:
    """Return what stays of `evidence`, its low-rank part, and the cells that edits decided."""
    sealed = seal_windows(evidence)
    structure = run(low_rank_structure, sealed.obstacle, settings.tile_size / evidence.resolution)
    plain, regular, _ = run(_decided, sealed, structure, settings)
    if drawing is None:
        return plain, structure.holding(regular), None
    drawn = drawing.drawn_into(seal_windows(drawing.driven_in(evidence)))
    with_walls = structure.holding(drawing.walls)
    edited, regular, gone = _decided(drawn, with_walls, settings, drawing)
    theirs = own_changes(plain, edited, drawing.touched | gone, evidence)
    return np.where(theirs, edited, plain), with_walls.holding(regular), theirs


def _decided(
    evidence: Evidence, structure: Structure, settings: Settings, drawing: Drawing | None = None
) -> tuple[Cells, Mask, Mask | bool]:
    """Return the cells, the regular posts, and the views that the `drawing` puts outside."""
    marks = sort_marks(evidence, structure, settings)
    evidence = evidence.with_floor(marks.noise)
    evidence = fill_streaks(evidence, marks.walls, structure)
    evidence = mend_walls(evidence, marks, structure, settings)
    claims = [claim_of(pin, evidence, marks) for pin in drawing.pins] if drawing else []
    building = find_building(evidence, marks, structure, claims)
    rejected = drawing and rejected_floor(claims, drawing.walls, evidence, building, marks)
    evidence = evidence.with_obstacles(marks.barriers)
    views = judge_views(evidence, building, marks, settings)
    evidence = drop_fans(evidence, views, marks, settings)
    if not (settings.finish or rejected):
        return evidence.trinary, marks.regular, False
    given_up = rejected.ways if rejected else None
    finished = finish(evidence, building, views, marks, structure, settings, given_up)
    gone: Mask | bool = False
    if drawing and rejected:
        evidence, gone = without_views(evidence, finished, rejected, views, drawing)
    return (finished if settings.finish else evidence).trinary, marks.regular, gone


@dataclass(frozen=True)
class Cleaned:
    """A cleaned map, and the decomposition behind it."""

    grid: Grid
    source: Grid  # the input, with only -1, 0 and 100
    _structures: list[tuple[Window, Structure]]
    _edits: Edits = NO_EDITS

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

    @cached_property
    def keepout(self) -> Grid | None:
        """The mask for Nav2's keep-out filter, if the edits have a keep-out."""
        return keepout_mask(self._edits, self.grid)

    @property
    def notes(self) -> list[str]:
        """A line for each edit that lies off the map, or has not done its job."""
        return notes_on(self._edits, self.grid)


def clean(
    grid: Grid,
    settings: Settings = DEFAULTS,
    protect: Mask | None = None,
    edits: Edits = NO_EDITS,
    evidence: Evidence | None = None,
    run: Remember = compute,
) -> Cleaned:
    """Clean `grid`, or the surer `evidence` of the recording that it is the uncleaned map of."""
    if protect is not None and np.shape(protect) != grid.cells.shape:
        raise InputError(f"protect has shape {np.shape(protect)}, the map {grid.cells.shape}")
    check_fit(edits, grid)
    source, drawing = grid.trinary(), Drawing.of(edits, grid) if edits.entries else None
    cells, structures = source.cells.copy(), []
    for window in (
        [WHOLE] if evidence else known_windows(cells >= 0, grid.resolution, as_one=settings.finish)
    ):
        known = evidence or Evidence.of(grid.with_cells(grid.cells[window]))
        part = drawing and drawing.within(window)
        cells[window], structure, edited = decide(known, settings, part, run)
        structures.append((window, structure))
        if protect is not None:
            kept = np.asarray(protect, bool)[window] & (True if edited is None else ~edited)
            np.copyto(cells[window], source.cells[window], where=kept)
    if drawing:
        drawing.paint_over(cells, source.cells, closed=settings.finish)
    return Cleaned(source.with_cells(cells), source, structures, edits)
