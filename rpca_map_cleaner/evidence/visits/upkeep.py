"""A map that later visits keep current, in its own frame and cells. docs/update.md explains it."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from ...arrays import Cells, Mask, Points
from ...cleaning.edits.drawing import Drawing
from ...cleaning.edits.entries import NO_EDITS, Edits
from ...cleaning.edits.fingerprint import check_fit
from ...cleaning.evidence import NEAR, Evidence
from ...cleaning.masks import DIAGONAL, Groups, grow, points_of, shrink, spread
from ...cleaning.outline import connected_ways
from ...cleaning.pipeline import clean
from ...cleaning.settings import CRACK, Settings
from ...grid import FREE, UNKNOWN, Grid, trinary_cells
from ...tracking.bending import Placement
from ...tracking.reference import Reference
from .changes import SWAY, changes
from .guards import DETOUR, WALL_GAP, contested, shut_doors, unfit
from .visit import Layers, Visit

BED = 4.5  # m2; floor that a new thing shuts in is its footprint, up to this
NOWHERE = np.zeros(0, complex)


@dataclass(frozen=True)
class Upkeep:
    """`base`, `current` and `permanent` share one canvas, which grows with what is seen."""

    base: Grid
    current: Reference
    permanent: Grid  # without what stands where there was floor at any time
    visits: tuple[Reference, ...] = ()  # what each showed to be there, and to be empty
    # The places of what the guards held back.
    contested: Points = field(default_factory=NOWHERE.copy)
    kept_open: Points = field(default_factory=NOWHERE.copy)
    unfit: Points = field(default_factory=NOWHERE.copy)

    @classmethod
    def of(cls, base: Grid) -> "Upkeep":
        """Start from a saved map."""
        base = base.trinary()
        return cls(base, Reference(base), base)

    def after(
        self, visit: Visit, placement: Placement, settings: Settings, edits: Edits = NO_EDITS
    ) -> "Upkeep":
        """Return the map with `visit` in it. The `inside` points of `edits` count as driven."""
        outline = self.base.cells_at(visit.outline(placement))
        if not len(outline):
            return self
        old = Reference(self.current.grid.cut(*_box(outline, DETOUR / self.base.resolution)))
        seen, evidence = visit.laid_on(old.grid, placement), Evidence.of(old.grid)
        driven = Drawing.of(edits, old.grid).driven_in(replace(evidence, driven=seen.driven)).driven
        torn = unfit(old, Reference(old.grid.with_cells(trinary_cells(seen.obstacle, seen.floor))))
        seen = Layers(*(layer & ~torn for layer in seen._replace(driven=driven)))
        # A mark that cleaning removed speaks neither for a thing nor against it.
        empty = seen.crossed & ~grow(seen.hit, evidence.wobble)
        report = Reference(old.grid.with_cells(trinary_cells(seen.obstacle & seen.hit, empty)))

        appeared, gone = changes(old, seen, (*self.visits, report), settings)
        walls, behind = contested(gone, evidence, seen)
        # Were it floor behind a contested wall, the next update would clear that wall.
        seen = seen._replace(floor=seen.floor & ~behind)
        grown = _grown(evidence, gone & ~walls, seen, SWAY * evidence.span(settings.max_speck))
        doors = shut_doors(appeared, grown, settings.robot_radius)
        cells = _furnished(grown, appeared & ~doors, seen)

        return replace(
            self._with(old.grid.with_cells(cells)),
            visits=(*self.visits, report),
            contested=np.append(self.contested, old.grid.places(points_of(walls))),
            kept_open=np.append(self.kept_open, old.grid.places(points_of(doors))),
            unfit=np.append(self.unfit, old.grid.places(points_of(torn & old.obstacle))),
        )

    def corrected(self, grid: Grid, settings: Settings, edits: Edits) -> Grid:
        """Finish and edit one of the two maps. It is not cleaned: what no visit saw stays."""
        check_fit(edits, self.base)
        if not (settings.finish or edits.entries):
            return grid
        kept = np.full(grid.cells.shape, not settings.finish)
        return clean(grid, settings, kept, replace(edits, fingerprint=())).grid

    def _with(self, part: Grid) -> "Upkeep":
        """Paste `part` into the current map, on a canvas that holds all its known cells."""
        left, bottom, width, height = cv2.boundingRect((part.cells != UNKNOWN).view(np.uint8))
        part = part.cut(bottom, left, bottom + height, left + width)
        first = self.base.cells_at(part.places(np.zeros(1, complex))).round()
        size = complex(*self.base.cells.shape[::-1])
        box = _box(np.array([0, size - 1 - 1j, *first, *first + complex(width - 1, height - 1)]), 0)
        base, current, permanent = (
            each.cut(*box) for each in (self.base, self.current.grid, self.permanent)
        )
        row, column = int(first[0].imag) - box[0], int(first[0].real) - box[1]
        current.cells[row : row + height, column : column + width] = part.cells
        lasting = current.with_cells(np.where(permanent.cells == FREE, FREE, current.cells))
        return replace(self, base=base, current=Reference(current), permanent=lasting)


def _box(cells: Points, margin: float) -> tuple[int, int, int, int]:
    """Return the bottom, left, top and right of the whole cells around `cells`."""
    bottom, left = (round(part.min() - margin) for part in (cells.imag, cells.real))
    top, right = (round(part.max() + margin) + 1 for part in (cells.imag, cells.real))
    return bottom, left, top, right


def _grown(old: Evidence, gone: Mask, seen: Layers, speck: float) -> Evidence:
    """Clear what is `gone`, and add the new floor that a robot could reach, with its walls."""
    radius, floor = old.span(CRACK), old.floor | gone
    # What only the visit's cleaning has filled in is no news.
    passable = floor | seen.floor & old.unknown & grow(seen.crossed & ~old.floor, old.span(NEAR))
    reached = connected_ways(shrink(passable, radius), radius).joined_to(floor | seen.driven)
    floor |= spread(reached | gone, passable, 2 * round(radius) + 1)
    # Beside old floor, an obstacle near a known wall is that wall, and would thicken it.
    beside = grow(floor & ~old.floor, DIAGONAL * old.grain)
    beside |= seen.hit & grow(old.floor) & ~grow(old.obstacle, old.span(NEAR))
    found = seen.obstacle & old.unknown & beside
    # A small mark where a thing stood may be a person. It stays unknown until it is seen again.
    marks, vacated = Groups.of(seen.obstacle), spread(gone, old.unknown, old.cells(WALL_GAP / 2))
    is_small = marks.extents(seen.obstacle)[0] < speck
    found &= ~marks.paint(is_small & marks.touching(vacated))
    return replace(old, obstacle=old.obstacle & ~gone | found, floor=floor)


def _furnished(grown: Evidence, appeared: Mask, seen: Layers) -> Cells:
    """Put down what has `appeared`. The floor that it hides is floor no longer."""
    floor = grown.floor & ~appeared
    parts = Groups.of(floor, 4)
    is_hidden = parts.touching(grow(appeared, 1)) & ~parts.touching(seen.floor)
    is_hidden &= parts.tally(floor) * grown.resolution**2 <= BED
    return trinary_cells(grown.obstacle | appeared, floor & ~parts.paint(is_hidden))
