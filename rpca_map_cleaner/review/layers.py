"""All that the page shows of a cell, in one byte, and the colour of each byte in each view."""

from itertools import product

import numpy as np

from ..arrays import Pixels
from ..cleaning.masks import grow, shrink
from ..cleaning.outline import connected_ways
from ..cleaning.pipeline import Cleaned
from ..formats.shades import to_shades
from ..grid import FREE, OCCUPIED, UNKNOWN
from ..reports.changes import CHANGES

STATES = (UNKNOWN, FREE, OCCUPIED)
# Where the robot gets to, where it fits but cannot get to, and neither.
REACH_COLOURS = ((150, 220, 170), (250, 190, 110), None)
MEANINGS = list(product(STATES, STATES, REACH_COLOURS))  # by byte: before, after, reach
LEGENDS = {
    "changes": [(change.label, change.colour[::-1]) for change in reversed(CHANGES.values())],
    "reach": list(zip(("the robot gets here", "cut off from that"), REACH_COLOURS, strict=False)),
}


def cell_codes(cleaned: Cleaned, robot_radius: float) -> Pixels:
    """Return each cell's index in `MEANINGS`."""
    floor, radius = cleaned.grid.cells == FREE, robot_radius / cleaned.grid.resolution
    if cleaned.keepout:
        floor &= cleaned.keepout.cells == FREE
    ways = shrink(floor, radius)
    parts = connected_ways(ways, radius)
    sizes = parts.tally(ways)
    reached = grow(parts.paint(sizes == sizes.max()), radius)
    reach = 2 - reached.view(np.uint8) - grow(ways, radius)
    before, after = (
        np.sign(grid.cells).view(np.uint8) + np.uint8(1) for grid in (cleaned.source, cleaned.grid)
    )
    return np.asarray((before * len(STATES) + after) * len(REACH_COLOURS) + reach, np.uint8)


def palettes() -> dict[str, list[tuple[int, ...]]]:
    """Return each view's RGB colours, by byte."""
    shades = to_shades(np.array([STATES], np.int8))[0].tolist()
    grey = {state: (shade,) * 3 for state, shade in zip(STATES, shades, strict=True)}
    changed = {
        pair: change.colour[::-1]
        for change in CHANGES.values()
        for pair in product(change.before, change.after)
    }
    return {
        "input": [grey[before] for before, _, _ in MEANINGS],
        "result": [grey[after] for _, after, _ in MEANINGS],
        "changes": [changed.get((before, after), grey[after]) for before, after, _ in MEANINGS],
        "reach": [reach or grey[after] for _, after, reach in MEANINGS],
    }
