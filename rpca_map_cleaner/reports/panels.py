"""The parts that a report's picture is made of."""

from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from ..arrays import Mask, Pixels
from ..errors import InputError, OutputError
from ..formats.atomic import has_content
from ..formats.pictures import JPEG_NOISE, WHITE, read_picture, to_grey
from ..formats.shades import UNKNOWN_SHADE

PANEL_SIDES = (600, 1600)  # pixels: a smaller map is enlarged, a larger one reduced
LINE = 30  # pixels for a line of text
GAP = 4  # pixels beside a panel's frame
MAGENTA = (200, 0, 200)
FONT, FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.55

Colour = tuple[int, int, int]  # BGR


def _fitted(pixels: Pixels) -> Pixels:
    """Scale by a whole number, so that cells stay square and sharp."""
    longest, (smallest, largest) = max(pixels.shape), PANEL_SIDES
    if longest <= largest:
        factor = -(-smallest // longest)
        return pixels.repeat(factor, axis=0).repeat(factor, axis=1)
    step = -(-longest // largest)
    darkest = cv2.erode(pixels, np.ones((step, step), np.uint8), anchor=(0, 0))  # keeps thin walls
    return np.ascontiguousarray(darkest[::step, ::step])


def panel_of(shades: Pixels) -> Pixels:
    """Return `shades` in colour, at a size that can be read."""
    return cv2.cvtColor(_fitted(shades), cv2.COLOR_GRAY2BGR)


def paint(panel: Pixels, cells: Mask, colour: Colour) -> None:
    """Colour the `cells` of the map that `panel` shows."""
    panel[_fitted((~cells[::-1]).view(np.uint8)) == 0] = colour


def titled(panel: Pixels, title: str) -> Pixels:
    """Return `panel` in a frame, under `title`."""
    spare = max(PANEL_SIDES[0] - panel.shape[1], 0)
    framed = np.pad(panel, ((1, 1), (1, 1), (0, 0)), constant_values=UNKNOWN_SHADE)
    framed = np.pad(framed, ((LINE, GAP), (GAP, GAP + spare), (0, 0)), constant_values=WHITE)
    _write(framed, title, 6)
    return framed


def refuse_replacing_other_picture(path: Path) -> None:
    """Raise unless `path` is free or an earlier report, known by the corner of its first frame."""
    if not has_content(path):
        return
    window = np.s_[: LINE + 2, : GAP + 1]
    ours = to_grey(titled(np.zeros((1, 1, 3), np.uint8), ""))[window]
    with suppress(InputError):
        found = to_grey(read_picture(path))[window]
        if found.shape == ours.shape and cv2.absdiff(found, ours).max() < JPEG_NOISE:
            return
    raise OutputError(f"{path}: is not a report, so it is not replaced; choose another name")


def legend(keys: dict[str, Colour], width: int) -> Pixels:
    """Return a strip that names each colour."""
    strip = np.full((LINE, width, 3), WHITE, np.uint8)
    for index, (text, colour) in enumerate(keys.items()):
        left = 6 + index * PANEL_SIDES[0] // 2
        strip[8:22, left : left + 14] = colour
        _write(strip, text, left + 20)
    return strip


def label(panel: Pixels, text: str, at: complex, colour: Colour) -> None:
    """Write `text` just above the pixel `at`, and within `panel`."""
    (width, height), _ = cv2.getTextSize(text, FONT, 0.7 * FONT_SCALE, 1)
    corner = (
        int(np.clip(at.real - width / 2, 0, panel.shape[1] - width)),
        max(int(at.imag) - 8, height),
    )
    cv2.putText(panel, text, corner, FONT, 0.7 * FONT_SCALE, colour, 1, cv2.LINE_AA)


def _write(picture: Pixels, text: str, left: int) -> None:
    cv2.putText(picture, text, (left, LINE - 9), FONT, FONT_SCALE, (0, 0, 0), 1, cv2.LINE_AA)
