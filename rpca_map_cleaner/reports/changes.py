"""Say and show what cleaning changed."""

from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Mask, Pixels, Points
from ..cleaning.masks import draw_lines, grow
from ..cleaning.pipeline import Cleaned
from ..formats.pictures import WHITE
from ..formats.shades import to_shades
from ..grid import FREE, OCCUPIED, UNKNOWN, Grid
from .panels import MAGENTA, Colour, legend, paint, panel_of, titled

MARGIN = 8  # cells around the known area
PALE_BLUE = (250, 230, 210)


class Change(NamedTuple):
    """One kind of changed cell."""

    label: str
    before: tuple[int, ...]
    after: tuple[int, ...]
    colour: Colour  # told apart by the colour-blind too


CHANGES = {
    "floor_to_unknown": Change("floor made unknown", (FREE,), (UNKNOWN,), (66, 215, 240)),
    "unknown_to_floor": Change("unknown made floor", (UNKNOWN,), (FREE,), (115, 180, 0)),
    "obstacles_added": Change("wall added", (FREE, UNKNOWN), (OCCUPIED,), (230, 114, 0)),
    "obstacles_removed": Change("obstacle removed", (OCCUPIED,), (FREE, UNKNOWN), (30, 40, 225)),
}


def count_changes(cleaned: Cleaned) -> dict[str, int]:
    """Count the cells of each kind in `CHANGES`."""
    changed = cleaned.changed
    before, after = cleaned.source.cells[changed], cleaned.grid.cells[changed]
    return {name: int(_is(change, before, after).sum()) for name, change in CHANGES.items()}


def floor_areas(cleaned: Cleaned) -> tuple[float, float]:
    """Return the square metres of the input's floor, and of that which is floor no more."""
    after = cleaned.grid.cells[cleaned.source.cells == FREE]
    area = cleaned.source.resolution**2
    return len(after) * area, int(np.count_nonzero(after != FREE)) * area


def open_share(grid: Grid) -> float:
    """Return the share of the floor's outline that runs along no obstacle."""
    rim, opened = _outline(grid.cells[window_around(grid.cells == FREE)])
    return int(opened.sum()) / max(int(rim.sum()), 1)


def draw_report(cleaned: Cleaned, track: Points | None = None) -> Pixels:
    """Return a BGR picture of the input, L and S, over the result, its openings and its changes.

    A recording's `track`, in metres, is drawn on the result.
    """
    window = window_around((cleaned.source.cells != UNKNOWN) | (cleaned.grid.cells != UNKNOWN))
    before, after = cleaned.source.cells[window], cleaned.grid.cells[window]
    sparse = cleaned.sparse[window]
    result = panel_of(to_shades(after))
    openings, changes = result.copy(), result.copy()
    if track is not None:
        line = draw_lines(cleaned.grid.cells.shape, [cleaned.grid.cells_at(track)])
        paint(result, line[window], MAGENTA)
    paint(openings, _outline(after)[1], MAGENTA)
    for change in CHANGES.values():
        paint(changes, _is(change, before, after), change.colour)
    noise = panel_of(np.full(before.shape, WHITE, np.uint8))
    paint(noise, sparse < -0.5, PALE_BLUE)
    paint(noise, sparse > 0.5, CHANGES["obstacles_removed"].colour)
    walls = cv2.convertScaleAbs(1 - cleaned.low_rank[window][::-1], alpha=WHITE)
    panels = [
        titled(panel_of(to_shades(before)), "Input"),
        titled(panel_of(walls), "L: low rank, the structure"),
        titled(noise, "S: sparse (red: extra, blue: missing)"),
        titled(result, "Result" + ", and the lidar's track" * (track is not None)),
        titled(openings, "Open outline"),
        titled(changes, "Changes"),
    ]
    picture = np.vstack([np.hstack(panels[:3]), np.hstack(panels[3:])])
    counts = count_changes(cleaned)
    keys = {
        f"{each.label}: {counts[name]:,}": each.colour for name, each in reversed(CHANGES.items())
    }
    return np.vstack([picture, legend(keys, picture.shape[1])])


def _outline(cells: Pixels) -> tuple[Mask, Mask]:
    """Return the floor at an edge of the floor, and that at the unknown or the canvas's edge."""
    padded = np.pad(cells, 1, constant_values=UNKNOWN)
    rim, opened = (grow(edge, 1)[1:-1, 1:-1] for edge in (padded != FREE, padded == UNKNOWN))
    return rim & (cells == FREE), opened & (cells == FREE)


def _is(change: Change, before: Pixels, after: Pixels) -> Mask:
    """Return the cells with this `change`. np.isin takes ten times as long."""
    was = np.logical_or.reduce([before == value for value in change.before])
    return np.asarray(was & np.logical_or.reduce([after == value for value in change.after]))


def window_around(cells: Mask) -> tuple[slice, slice]:
    """Return the rows and columns that hold `cells`, with a margin."""
    x, y, width, height = cv2.boundingRect(cells.view(np.uint8))
    return (
        slice(max(y - MARGIN, 0), y + height + MARGIN),
        slice(max(x - MARGIN, 0), x + width + MARGIN),
    )
