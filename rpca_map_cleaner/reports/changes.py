"""Say and show what cleaning changed."""

from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Mask, Pixels, Points
from ..cleaning.masks import draw_lines, grow
from ..cleaning.pipeline import Cleaned
from ..formats.pictures import WHITE
from ..formats.shades import UNKNOWN_SHADE, to_shades
from ..grid import FREE, OCCUPIED, UNKNOWN, Grid

PANEL_SIDES = (600, 1600)  # pixels: a smaller map is enlarged, a larger one reduced
MARGIN = 8  # cells around the known area
LINE = 30  # pixels for a line of text
PALE_BLUE, MAGENTA = (250, 230, 210), (200, 0, 200)  # BGR
FONT, FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.55


class Change(NamedTuple):
    """One kind of changed cell."""

    label: str
    before: tuple[int, ...]
    after: tuple[int, ...]
    colour: tuple[int, int, int]  # BGR, told apart by the colour-blind too


CHANGES = {
    "floor_to_unknown": Change("floor made unknown", (FREE,), (UNKNOWN,), (66, 215, 240)),
    "unknown_to_floor": Change("unknown made floor", (UNKNOWN,), (FREE,), (115, 180, 0)),
    "obstacles_added": Change("wall added", (FREE, UNKNOWN), (OCCUPIED,), (230, 114, 0)),
    "obstacles_removed": Change("obstacle removed", (OCCUPIED,), (FREE, UNKNOWN), (30, 40, 225)),
}


def count_changes(cleaned: Cleaned) -> dict[str, int]:
    """Count the cells of each kind in `CHANGES`."""
    changed = cleaned.source.cells != cleaned.grid.cells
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
    result = _panel(to_shades(after))
    openings, changes = result.copy(), result.copy()
    if track is not None:
        cells = cleaned.grid.to_cells(np.column_stack([track.real, track.imag])) @ (1, 1j)
        _paint(
            result, draw_lines(cleaned.grid.cells.shape, [cells - (0.5 + 0.5j)])[window], MAGENTA
        )
    _paint(openings, _outline(after)[1], MAGENTA)
    for change in CHANGES.values():
        _paint(changes, _is(change, before, after), change.colour)
    noise = _panel(np.full(before.shape, WHITE, np.uint8))
    _paint(noise, sparse < -0.5, PALE_BLUE)
    _paint(noise, sparse > 0.5, CHANGES["obstacles_removed"].colour)
    walls = cv2.convertScaleAbs(1 - cleaned.low_rank[window][::-1].clip(0, 1), alpha=WHITE)
    panels = [
        _titled(_panel(to_shades(before)), "Input"),
        _titled(_panel(walls), "L: low rank, the structure"),
        _titled(noise, "S: sparse (red: extra, blue: missing)"),
        _titled(result, "Result" + ", and the lidar's track" * (track is not None)),
        _titled(openings, "Open outline"),
        _titled(changes, "Changes"),
    ]
    picture = np.vstack([np.hstack(panels[:3]), np.hstack(panels[3:])])
    return np.vstack([picture, _legend(count_changes(cleaned), picture.shape[1])])


def _outline(cells: Pixels) -> tuple[Mask, Mask]:
    """Return the floor at an edge of the floor, and that at the unknown or the canvas's edge."""
    padded = np.pad(cells, 1, constant_values=UNKNOWN)
    rim, opened = (grow(edge, 1)[1:-1, 1:-1] for edge in (padded != FREE, padded == UNKNOWN))
    return rim & (cells == FREE), opened & (cells == FREE)


def _is(change: Change, before: Pixels, after: Pixels) -> Mask:
    was = np.logical_or.reduce([before == value for value in change.before])
    return np.asarray(was & np.logical_or.reduce([after == value for value in change.after]))


def window_around(cells: Mask) -> tuple[slice, slice]:
    """Return the rows and columns that hold `cells`, with a margin."""
    x, y, width, height = cv2.boundingRect(cells.view(np.uint8))
    return (
        slice(max(y - MARGIN, 0), y + height + MARGIN),
        slice(max(x - MARGIN, 0), x + width + MARGIN),
    )


def _fitted(pixels: Pixels) -> Pixels:
    """Scale by a whole number, so that cells stay square and sharp."""
    longest, (smallest, largest) = max(pixels.shape), PANEL_SIDES
    if longest <= largest:
        factor = -(-smallest // longest)
        return pixels.repeat(factor, axis=0).repeat(factor, axis=1)
    step = -(-longest // largest)
    darkest = cv2.erode(pixels, np.ones((step, step), np.uint8), anchor=(0, 0))  # keeps thin walls
    return np.ascontiguousarray(darkest[::step, ::step])


def _panel(shades: Pixels) -> Pixels:
    return cv2.cvtColor(_fitted(shades), cv2.COLOR_GRAY2BGR)


def _paint(panel: Pixels, cells: Mask, colour: tuple[int, int, int]) -> None:
    panel[_fitted((~cells[::-1]).view(np.uint8)) == 0] = colour


def _titled(panel: Pixels, title: str) -> Pixels:
    spare = max(PANEL_SIDES[0] - panel.shape[1], 0)
    framed = np.pad(panel, ((1, 1), (1, 1), (0, 0)), constant_values=UNKNOWN_SHADE)
    framed = np.pad(framed, ((LINE, 4), (4, 4 + spare), (0, 0)), constant_values=WHITE)
    _write(framed, title, 6)
    return framed


def _legend(counts: dict[str, int], width: int) -> Pixels:
    strip = np.full((LINE, width, 3), WHITE, np.uint8)
    for index, (name, change) in enumerate(reversed(CHANGES.items())):
        left = 6 + index * PANEL_SIDES[0] // 2
        strip[8:22, left : left + 14] = change.colour
        _write(strip, f"{change.label}: {counts[name]:,}", left + 20)
    return strip


def _write(picture: Pixels, text: str, left: int) -> None:
    cv2.putText(picture, text, (left, LINE - 9), FONT, FONT_SCALE, (0, 0, 0), 1, cv2.LINE_AA)
