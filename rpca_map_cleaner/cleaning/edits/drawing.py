"""Lay edits onto the cells of one grid."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from ...arrays import Cells, Floats, Integers, Mask
from ...grid import FREE, OCCUPIED, UNKNOWN, Grid
from ..evidence import NEAR, Evidence, Scale
from ..masks import Groups, grow
from ..windows import Window
from .entries import POINT_KINDS, Edit, Edits

UNPAINTED, AS_INPUT = -2, -3
PAINTS = {"wall": OCCUPIED, "floor": FREE, "unknown": UNKNOWN, "keep": AS_INPUT}
FAR_OFF = 2**30  # cells; OpenCV draws with 32 bits


class Pin(NamedTuple):
    """A cell, as x + iy, that the edit `number` puts inside the building or outside it."""

    cell: complex
    is_inside: bool
    number: int


@dataclass(frozen=True)
class Drawing:
    """For each cell, the number of the last edit that painted it, or 0."""

    numbers: Integers
    paints: Cells  # by number
    pins: list[Pin]

    @classmethod
    def of(cls, edits: Edits, grid: Grid) -> "Drawing":
        """Draw all but the keep-outs."""
        numbers, pins = np.zeros(grid.cells.shape, np.min_scalar_type(len(edits.entries))), []
        paints = [UNPAINTED, *(PAINTS.get(edit.kind, UNPAINTED) for edit in edits.entries)]
        for number, edit in enumerate(edits.entries, 1):
            window, cells = footprint(edit, grid)
            if edit.kind in PAINTS:
                numbers[window][cells] = number
            elif edit.kind in POINT_KINDS and cells.any():
                cell = complex(window[1].start, window[0].start)
                pins.append(Pin(cell, edit.kind == "inside", number))
                under = int(numbers[window][0, 0])
                if edit.kind == "inside" and paints[under] == UNKNOWN:
                    _give_back(numbers, under, window, grid)
        return cls(numbers, np.array(paints, np.int8), pins)

    def within(self, window: Window) -> "Drawing":
        """Return the part in `window`, whose `numbers` are shared with the whole."""
        numbers, corner = self.numbers[window], complex(window[1].start, window[0].start)
        pins = [pin._replace(cell=pin.cell - corner) for pin in self.pins]
        height, width = numbers.shape
        pins = [pin for pin in pins if 0 <= pin.cell.real < width and 0 <= pin.cell.imag < height]
        return Drawing(numbers, self.paints, pins)

    def painted(self, value: int) -> Mask:
        """Return the cells that are painted as `value`."""
        return np.asarray((self.paints == value)[self.numbers])

    @cached_property
    def walls(self) -> Mask:
        """The cells of the drawn walls."""
        return self.painted(OCCUPIED)

    @property
    def touched(self) -> Mask:
        """The cells that are painted, or hold a point."""
        touched = self.numbers > 0
        for pin in self.pins:
            touched[int(pin.cell.imag), int(pin.cell.real)] = True
        return touched

    def driven_in(self, evidence: Evidence) -> Evidence:
        """Return `evidence` as if the robot had been at the `inside` points."""
        driven = evidence.driven.copy()
        for pin in self.pins:
            driven[int(pin.cell.imag), int(pin.cell.real)] = pin.is_inside
        return replace(evidence, driven=driven)

    def drawn_into(self, evidence: Evidence) -> Evidence:
        """Return `evidence` with the painted cells as sure, so that cleaning builds on them."""
        walls, floor, unknown = self.walls, self.painted(FREE), self.painted(UNKNOWN)
        fixed = walls | floor | unknown
        return replace(
            evidence,
            obstacle=evidence.obstacle & ~fixed | walls,
            floor=evidence.floor & ~fixed | floor,
            sure=evidence.sure | fixed,
            glass=evidence.glass & ~fixed,
            driven=evidence.driven & ~(walls | unknown),
        )

    def erase(self, cells: Mask, before: int) -> None:
        """Take back what the edits `before` that number painted as floor or kept in `cells`."""
        self.numbers[cells & (self.numbers < before) & ~self.walls] = 0

    def paint_over(self, cells: Cells, source: Cells, *, closed: bool) -> None:
        """Have the last word on `cells`. An outline that is `closed` stays so around the paint."""
        paint = self.paints[self.numbers]
        fixed = paint != UNPAINTED
        np.copyto(cells, np.where(paint == AS_INPUT, source, paint), where=fixed)
        if closed:
            floor, unknown = cells == FREE, cells == UNKNOWN
            gaps = unknown & grow(floor & fixed, 1) | floor & grow(unknown & fixed, 1)
            cells[gaps & ~fixed] = OCCUPIED


def keepout_mask(edits: Edits, grid: Grid) -> Grid | None:
    """Return 100 in the keep-outs and 0 elsewhere, if there are any."""
    zones = [edit for edit in edits.entries if edit.kind == "keepout"]
    if not zones:
        return None
    mask = np.zeros_like(grid.cells)
    for zone in zones:
        window, cells = footprint(zone, grid)
        mask[window][cells] = OCCUPIED
    return grid.with_cells(mask)


def notes_on(edits: Edits, result: Grid) -> list[str]:
    """Return a line for each edit that covers no cell, or is a point on the wrong kind of cell."""
    notes = []
    for number, edit in enumerate(edits.entries, 1):
        window, cells = footprint(edit, result)
        name = f"edit {number}, {edit.kind} at {list(edit.points[0])},"
        if not cells.any():
            notes.append(f"{name} covers no cell of the map")
        elif edit.kind == "outside" and result.cells[window] == FREE:
            notes.append(f"{name} is still on floor; an 'unknown' polygon cuts anything away")
        elif edit.kind == "inside" and result.cells[window] == UNKNOWN:
            notes.append(f"{name} has found no room; a 'keep' polygon brings anything back")
    return notes


def footprint(edit: Edit, grid: Grid) -> tuple[Window, Mask]:
    """Return the cells that a line or a point touches, or whose centres a polygon holds."""
    points = grid.to_cells(np.array(edit.points)).round(6).clip(-FAR_OFF, FAR_OFF)
    size = grid.cells.shape[::-1]
    left, bottom = low = np.floor(points.min(axis=0)).clip(0, size).astype(int)
    right, top = (np.floor(points.max(axis=0)) + 1).clip(0, size).astype(int)
    cells = np.zeros((top - bottom, right - left), np.uint8)
    if edit.kind != "wall":
        cells[:] = edit.kind in POINT_KINDS or _windings(points - low, *cells.shape) != 0
    # A keep-out that is narrower than a cell still bars the way, and no diagonal step crosses it.
    if cells.size and edit.kind in ("wall", "keepout"):
        line = np.floor(points - low).astype(np.int32)
        cv2.polylines(cells, [line], edit.kind == "keepout", 1, lineType=cv2.LINE_4)
    return (slice(int(bottom), int(top)), slice(int(left), int(right))), cells.view(np.bool_)


def _give_back(numbers: Integers, cut: int, point: Window, grid: Grid) -> None:
    """Take the edit `cut` off the floor that holds `point`, and off the walls of that floor."""
    floor = Groups.of((numbers == cut) & (grid.trinary().cells == FREE), 4).labels
    if label := floor[point][0, 0]:
        numbers[(numbers == cut) & grow(floor == label, Scale(grid.resolution).span(NEAR))] = 0


def _windings(corners: Floats, height: int, width: int) -> Integers:
    """Count how often a polygon winds around each cell's centre. OpenCV would add its rim."""
    steps = np.zeros((height, width + 1), np.int16)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        rows = np.arange(*np.ceil(np.sort([y0, y1]) - 0.5).clip(0, height).astype(int))
        if len(rows):
            crossings = x0 + (rows + 0.5 - y0) * (x1 - x0) / (y1 - y0)
            steps[rows, np.ceil(crossings - 0.5).clip(0, width).astype(int)] += 1 if y1 > y0 else -1
    return steps.cumsum(axis=1, dtype=np.int16)[:, :-1]
