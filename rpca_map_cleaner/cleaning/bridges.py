"""Mend breaks in walls. L says where a wall runs on; the gates say exactly where to draw it."""

from itertools import product

import numpy as np

from ..arrays import Floats, Mask
from .gates import Gates, find_gates
from .layers import SLACK, Layers
from .leaks import Leaks
from .masks import Groups, grow, sample
from .structure import Structure

BLIND_WIDTH = 0.55  # metres; a dark patch of wall. A wider break may be a door to the unexplored
CRACK_WIDTH = 0.3  # metres; the most that is closed with floor on both sides, whatever the robot
PIECE_ENDS = (0.1, 0.25)  # metres past a gate's end at which its wall must go on

# How high L must be all along a break. The more a bridge could harm, the more it needs.
AT_FLOOR_EDGE, BEYOND_FLOOR, ACROSS_FLOOR, CROSSED_BY_RAYS = 0.1, 0.3, 0.5, 0.5
GOES_ON = 0.5


def bridge_gaps(
    layers: Layers, structure: Structure, walls: Mask, floor: Mask, leaks: Leaks, max_gap: float
) -> Mask:
    """Return the cells that close breaks of up to `max_gap` cells in `walls`."""
    gates = find_gates(walls, max_gap)
    widths = gates.widths
    crack = widths < min(2 * layers.robot_radius, CRACK_WIDTH / layers.resolution) - SLACK
    short = widths < BLIND_WIDTH / layers.resolution
    in_line, (start_goes_on, end_goes_on) = _support(gates, structure, layers)
    left, right = _sides(gates, floor, layers)
    glass_behind = np.any(_sides(gates, leaks.glazed, layers), axis=0)

    crossed = sample(layers.free, gates.at(0.5))
    needed = np.where(crossed & ~crack, CROSSED_BY_RAYS, AT_FLOOR_EDGE)
    # A hole of one cell, or a crack that no ray went through, needs no word from L.
    slight = (widths < max(2 - SLACK, layers.grain)) | ~crossed
    on_way = np.any([sample(leaks.ways, gates.at(share)) for share in np.linspace(0.2, 0.8, 7)], 0)
    blind = crack & slight | (crack | short & ~on_way) & (in_line > needed)
    at_edge = (left != right) & (blind | glass_behind)

    pieces = Groups.of(walls).labels
    beyond = ~left & ~right & short & (in_line > BEYOND_FLOOR) & (start_goes_on | end_goes_on)
    beyond &= (sample(pieces, gates.starts) != sample(pieces, gates.ends)) & ~glass_behind

    across = left & right & crack & (in_line > ACROSS_FLOOR) & start_goes_on & end_goes_on

    chosen = (at_edge | beyond | across) & ~_is_dent(gates, walls)
    bridges = gates[chosen & gates.narrowest(1.5 * layers.grain)].draw()
    # Behind the floor a bridge may be as thick as the wall that it mends.
    return np.asarray(bridges | gates[chosen].draw() & grow(bridges) & ~floor)


def _is_dent(gates: Gates, walls: Mask) -> Mask:
    """Tell which gates have wall right behind them, as in a corner or on a rough face."""
    probes = product((-0.35, 0.35), (-1.6, -1, 1, 1.6))  # two abreast cannot miss a thin wall
    return np.asarray(np.any([sample(walls, gates.at(0.5, *probe)) for probe in probes], axis=0))


def _support(gates: Gates, structure: Structure, layers: Layers) -> tuple[Floats, Mask]:
    """Return the least L within each gate, and whether L goes on past its start and its end."""
    inside = [gates.at(share) for share in (0.3, 0.5, 0.7)]
    before = [gates.at(0, -metres / layers.resolution) for metres in PIECE_ENDS]
    after = [gates.at(1, metres / layers.resolution) for metres in PIECE_ENDS]
    values = structure.at(np.concatenate(inside + before + after)).reshape(7, -1)
    return values[:3].min(axis=0), values[3:].reshape(2, 2, -1).min(axis=1) > GOES_ON


def _sides(gates: Gates, mask: Mask, layers: Layers) -> Mask:
    """Tell whether `mask` lies just to the left of each gate, and just to the right."""
    steps = np.outer([1, -1], [2, 3]) * layers.grain
    found = [[sample(mask, gates.at(0.5, across=step)) for step in side] for side in steps]
    return np.asarray(np.any(found, axis=1))
