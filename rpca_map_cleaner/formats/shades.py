"""What a map picture's shades mean. Each reading is a table from shade to cell value."""

import logging

import cv2
import numpy as np

from ..arrays import Cells, Pixels
from ..grid import FREE, OCCUPIED, UNKNOWN
from .map_yaml import OCCUPIED_THRESH, MapYaml
from .pictures import JPEG_SUFFIXES, WHITE, to_grey

WALL_SHADE, UNKNOWN_SHADE, FLOOR_SHADE = 0, 205, 254  # as nav2's saver writes them
LIGHTEST_PAINT = 240  # anything lighter is off-white floor
SAVED_GREY_DRIFT = 3  # shades by which an editor, JPEG or another bit depth moves grey 205
MASK_FREE_THRESH = 0.01  # Nav2's masks have at most this, so that every shade is a value
MIN_PAINT_SHARE = 0.005  # of the picture; soft edges spread over many shades and stay below it

_SHADES = np.arange(WHITE + 1)
_DARKNESS = 1 - _SHADES / WHITE

log = logging.getLogger(__name__)


def stated_grey(pixels: Pixels, keys: MapYaml) -> Pixels:
    """Return the shades with `negate` undone. nav2 ignores it in raw mode."""
    return ~to_grey(pixels) if keys.negate and keys.mode != "raw" else to_grey(pixels)


def stated_reading(grey: Pixels, keys: MapYaml) -> Cells:
    """Return nav2's reading of `stated_grey`, except that the unexplored space is unknown."""
    if keys.mode == "raw":
        return np.where(_SHADES <= OCCUPIED, _SHADES, UNKNOWN).astype(np.int8)
    table = np.full(WHITE + 1, UNKNOWN, np.int8)
    free, occupied = keys.free_thresh, keys.occupied_thresh
    if keys.mode == "scale" and free < occupied:
        table[:] = np.rint(np.clip((_DARKNESS - free) / (occupied - free), 0, 1) * OCCUPIED)
    table[free >= _DARKNESS] = FREE
    table[occupied <= _DARKNESS] = OCCUPIED
    if keys.mode == "trinary":
        _keep_saved_grey_unknown(table, count_shades(grey), keys)
    elif (paint := _unexplored_grey(grey, free)) is not None:
        log.warning("%s: grey %d fills the unexplored space, so it is unknown", keys.image, paint)
        table[paint] = UNKNOWN
    return table


def guessed_reading(grey: Pixels) -> Cells:
    """Read a picture without a YAML: dark is wall, white is floor, its main grey is unknown."""
    paint = unknown_paint(grey) or UNKNOWN_SHADE
    table = np.full(WHITE + 1, UNKNOWN, np.int8)
    table[_halfway_to_floor(paint) + 1 :] = FREE
    table[_DARKNESS >= OCCUPIED_THRESH] = OCCUPIED
    return table


def unknown_paint(grey: Pixels) -> int | None:
    """Return the grey that fills the unexplored space, if the picture has one."""
    return _main_grey(count_shades(grey))


def to_cells(pixels: Pixels, grey: Pixels, reading: Cells) -> Pixels:
    """Return the cells of a map's picture, lowest y first. What is not opaque is unknown."""
    cells: Pixels = cv2.LUT(grey, reading)
    if pixels.shape[2:] == (4,):
        cells[pixels[..., 3] < WHITE] = UNKNOWN
    return cv2.flip(cells, 0, cells)


def to_shades(cells: Cells) -> Pixels:
    """Return trinary cells in the shades of nav2's saver, with the highest y in the top row."""
    table = np.full(WHITE + 1, UNKNOWN_SHADE, np.uint8)
    table[[FREE, OCCUPIED]] = FLOOR_SHADE, WALL_SHADE
    shades: Pixels = cv2.LUT(cells.view(np.uint8), table)
    return cv2.flip(shades, 0, shades)


def _keep_saved_grey_unknown(table: Cells, counts: Pixels, keys: MapYaml) -> None:
    """Humble's saver writes a `free_thresh` under which its own unknown grey is free."""
    is_grey = _SHADES == UNKNOWN_SHADE
    paint = _main_grey(counts)
    if paint and abs(paint - UNKNOWN_SHADE) <= SAVED_GREY_DRIFT:
        is_lossy = keys.image.suffix.lower() in JPEG_SUFFIXES
        is_grey[: (_halfway_to_floor(paint) if is_lossy else paint) + 1] = True
    misread = is_grey & (table == FREE)
    table[misread] = UNKNOWN
    if counts[misread].any():
        log.warning(
            "%s: grey %d is read as unknown, although free_thresh %g would make it free",
            keys.image,
            _SHADES[misread][counts[misread].argmax()],
            keys.free_thresh,
        )


def _unexplored_grey(grey: Pixels, free_thresh: float) -> int | None:
    """In scale mode any grey is a value, but for the saver's own and one that surrounds the map."""
    if _main_grey(count_shades(grey), min_share=0) == UNKNOWN_SHADE:
        return UNKNOWN_SHADE
    edge = count_shades(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])[None])
    return _main_grey(edge, min_share=0.5) if free_thresh > MASK_FREE_THRESH else None


def _halfway_to_floor(paint: int) -> int:
    return (paint + FLOOR_SHADE) // 2


def _main_grey(counts: Pixels, min_share: float = MIN_PAINT_SHARE) -> int | None:
    greys = counts * ((_DARKNESS < OCCUPIED_THRESH) & (_SHADES <= LIGHTEST_PAINT))
    return int(greys.argmax()) if greys.max() > min_share * counts.sum() else None


def count_shades(grey: Pixels) -> Pixels:
    """Return how many pixels have each shade."""
    return cv2.calcHist([grey], [0], None, [WHITE + 1], [0, WHITE + 1]).ravel()
