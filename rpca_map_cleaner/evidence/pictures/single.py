"""Clean one rendered scan by its structure: walls are dotted lines, and those are low-rank."""

import cv2
import numpy as np

from ...arrays import Mask
from ...cleaning.evidence import GRAIN, Evidence
from ...cleaning.masks import Groups, distance_to, grow
from ...cleaning.noise import sort_marks
from ...cleaning.settings import DEFAULTS, Settings
from ...cleaning.streaks import STREAK
from ...cleaning.structure import HELD, Structure, low_rank_structure
from ...grid import OCCUPIED, Grid

SMALL_SHARE = 0.1  # of the pieces, which may be smaller than one dot


def supported_dots(dots: Mask, resolution: float, settings: Settings) -> Mask:
    """Return the dots that would stay in a map, if it showed floor all around each."""
    returns = _centres(dots)
    evidence = Evidence.of(Grid(returns * np.int8(OCCUPIED), resolution))
    marks = sort_marks(evidence, _structure(returns, resolution), settings)
    strays = marks.noise & ~marks.barriers
    return dots & (distance_to(returns & ~strays) <= distance_to(strays))


def longest_wall(dots: Mask, resolution: float) -> float:
    """Return the length in metres of the longest dotted line."""
    reach = STREAK / 2 / resolution  # across the gap between two beams
    returns = _centres(dots)
    walls = returns & _structure(returns, resolution).above(HELD)
    outlines, _ = cv2.findContours(
        grow(walls, reach).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    radii = [cv2.minEnclosingCircle(outline)[1] - reach for outline in outlines]
    return 2 * max(radii, default=0.0) * resolution


def _structure(returns: Mask, resolution: float) -> Structure:
    dots = grow(returns, GRAIN / resolution)  # so that a far wall's dots fill enough of their row
    return low_rank_structure(dots, DEFAULTS.tile_size / resolution)


def _centres(dots: Mask) -> Mask:
    """Undo the size at which dots were drawn, or each would be a little wall of its own."""
    if not dots.any():
        return dots
    pieces = Groups.of(dots)
    depth, labels = distance_to(~dots)[dots], pieces.labels[dots]
    deepest = np.zeros(pieces.count, np.float32)
    np.maximum.at(deepest, labels, depth)
    is_deep = depth >= np.minimum(np.quantile(deepest[1:], SMALL_SHARE), deepest[labels])
    centres = np.zeros_like(dots)
    centres[dots] = is_deep
    # A dot of an even size has four pixels at its centre.
    corners = cv2.erode(centres.view(np.uint8), np.ones((2, 2), np.uint8)).view(np.bool_)
    return corners if pieces.touching(corners)[1:].mean() > 1 - SMALL_SHARE else centres
