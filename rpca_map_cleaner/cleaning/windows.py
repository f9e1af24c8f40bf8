"""The parts of a canvas that hold a map, so that the empty rest costs nothing."""

from typing import TypeAlias

import numpy as np

from ..arrays import Mask

Window: TypeAlias = tuple[slice, slice]

WHOLE: Window = slice(0, None), slice(0, None)
MARGIN = 0.5  # metres of unknown canvas around each part
APART = 10.0  # metres; parts with so wide an empty band between them are cleaned separately


def known_windows(known: Mask, resolution: float, *, as_one: bool = False) -> list[Window]:
    """Return rectangles that do not overlap and that hold every known cell.

    Finishing needs them `as_one`, since only the whole map shows what is debris.
    """
    margin = int(MARGIN / resolution) + 2
    apart = np.inf if as_one else max(APART / resolution, 4 * margin)
    return [
        widened((rows, columns), margin)
        for rows in _runs(np.asarray(known.any(axis=1)), apart)
        for columns in _runs(np.asarray(known[rows].any(axis=0)), apart)
    ]


def _runs(used: Mask, apart: float) -> list[slice]:
    places = np.flatnonzero(used)
    runs = np.split(places, np.flatnonzero(np.diff(places) > apart) + 1)
    return [slice(int(run[0]), int(run[-1]) + 1) for run in runs if len(run)]


def widened(window: Window, margin: int) -> Window:
    """Return `window` with `margin` cells more on each side, as far as the array goes."""
    rows, columns = (slice(max(span.start - margin, 0), span.stop + margin) for span in window)
    return rows, columns
