"""Dots outside the floor: keep what may be a far wall or post, drop what no honest ray made."""

import numpy as np

from ..arrays import Floats, Mask
from .layers import Layers
from .leaks import Leaks
from .marks import Marks
from .masks import Groups, grow, rough_distance

STEP = 0.1  # metres; the precision of the distances here
FAN_REACH = 2.5  # metres past a fan's free cells in which its rays still end
LONE_REACH = 0.4  # metres with no other mark
DASH_GAP = 0.3  # metres between the dashes of a far ray
VIEW_SLOPE, VIEW_SLACK = 1.3, 0.3  # a dot in view is hardly further from a frontier than from floor


def find_strays(layers: Layers, marks: Marks, standing: Mask, leaks: Leaks) -> Mask:
    """Tell which marks lie out of any view, or at the end of a leak."""
    outlines = marks.outlines

    def metres_to(mask: Mask) -> Floats:
        return rough_distance(mask, outlines.anchors, layers.cells(STEP)) * layers.resolution

    views = _views(layers, standing, leaks)
    to_free, to_rooms, to_fans = map(metres_to, (views, leaks.rooms, leaks.fans))
    frontier = views & grow(layers.unexplored) & ~grow(standing, 2 * layers.grain)
    hidden = (metres_to(frontier) >= VIEW_SLOPE * to_free + VIEW_SLACK) & (to_free > STEP)

    past_fan = (to_fans < np.minimum(to_rooms, FAN_REACH)) & (to_rooms > STEP)
    past_glass = past_fan & (metres_to(leaks.glazed) < np.minimum(to_rooms, FAN_REACH))
    alone = ~outlines.near_others(np.ones_like(hidden), layers.cells(LONE_REACH))
    alone &= outlines.sizes <= layers.grain
    dots = marks.speck & marks.at_edge & (hidden | past_glass | past_fan & alone)
    beside_rooms = outlines.touching(grow(leaks.rooms, 2 * layers.grain))
    clumps = marks.clump & ~beside_rooms & (past_glass | (past_fan | hidden) & marks.short)
    return np.asarray(dots | clumps)


def _views(layers: Layers, standing: Mask, leaks: Leaks) -> Mask:
    """Return the free cells that rays made, and not the white specks that noise left outside."""
    joined = Groups.of(grow(layers.free, layers.cells(DASH_GAP / 2)) & ~standing, connectivity=4)
    return np.asarray(layers.free & joined.paint(joined.touching(leaks.rooms | leaks.fans)))
