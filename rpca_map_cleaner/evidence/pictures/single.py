"""Clean one rendered scan by its structure: walls are dotted lines, and those are low-rank."""

import cv2
import numpy as np

from ...arrays import Integers, Mask
from ...cleaning.masks import Groups, distance_to, grow, points_of
from ...cleaning.settings import DEFAULTS
from ...cleaning.structure import HELD, low_rank_structure

DOT_RADIUS = 0.05  # metres; at this size a far wall's dots fill enough of their row to stay in L
MAX_DOT_AREA = 81  # pixels; viewers draw a return no larger
MIN_ALIKE_DOTS = 5  # fewer pieces of one size may be the legs of a table
MIN_CLUSTER = 1.5  # times a dot's area: more than one return
WALL_DOT_SPACING = 0.3  # metres; a degree between beams leaves less, out to 17 m


def supported_dots(dots: Mask, resolution: float) -> Mask:
    """Keep walls and clusters. One picture cannot tell a table's leg from a person's."""
    returns = _centres(dots)
    pieces = Groups.of(returns)
    areas = pieces.tally(returns)
    on_wall = pieces.tally(_wall_dots(returns, resolution)) > 0
    kept = pieces.paint(on_wall | (areas >= MIN_CLUSTER * _dot_area(areas[1:])))
    return dots & (distance_to(kept) <= distance_to(returns & ~kept))


def longest_wall(dots: Mask, resolution: float) -> float:
    """Return the length in metres of the longest dotted line."""
    reach = WALL_DOT_SPACING / 2 / resolution
    walls = _wall_dots(_centres(dots), resolution)
    outlines, _ = cv2.findContours(
        grow(walls, reach).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    radii = [cv2.minEnclosingCircle(outline)[1] - reach for outline in outlines]
    return 2 * max(radii, default=0.0) * resolution


def _wall_dots(dots: Mask, resolution: float) -> Mask:
    """Return the dots that are part of L."""
    structure = low_rank_structure(
        grow(dots, DOT_RADIUS / resolution), DEFAULTS.tile_size / resolution
    )
    walls = np.zeros_like(dots)
    walls[dots] = structure.at(points_of(dots)) > HELD
    return walls


def _dot_area(areas: Integers) -> int:
    """Return the pixels that one return covers: the commonest size of a small piece."""
    counts = np.bincount(areas[areas <= MAX_DOT_AREA], minlength=1)
    return int(counts.argmax()) if counts.max() >= MIN_ALIKE_DOTS else 1


def _centres(dots: Mask) -> Mask:
    """Undo the size at which dots were drawn, or each would be a little wall of its own."""
    if not dots.any():
        return dots
    pieces = Groups.of(dots)
    depth, labels = distance_to(~dots)[dots], pieces.labels[dots]
    deepest = np.zeros(pieces.count, np.float32)
    np.maximum.at(deepest, labels, depth)
    is_deep = depth >= np.minimum(np.quantile(deepest[1:], 0.1), deepest[labels])
    centres = np.zeros_like(dots)
    centres[dots] = is_deep
    return centres
