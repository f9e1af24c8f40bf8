"""The changes that a visit shows but must not make: they would open a drop or shut a door."""

import numpy as np

from ...arrays import Mask
from ...cleaning.evidence import Evidence
from ...cleaning.masks import DIAGONAL, Groups, distance_to, grow, shrink, spread
from ...cleaning.outline import connected_ways
from ...cleaning.settings import CRACK
from ...cleaning.windows import widened
from .visit import Layers

FOOTPRINT = 1.5  # m2 that furniture may hide; a flight of stairs takes more
FURNITURE = 2.5  # metres across a thing that stands free, past which it is a wall
DRIVEN = 1.5  # metres behind a wall within which the robot's track shows that there is floor
DOORWAY = 0.25  # metres; a door that leaves no way for this radius is as good as shut
DETOUR = 2.0  # metres around a new obstacle within which there must be a way past it
DEEP = 0.8  # of its length, or in metres: what lies deeper behind it is not just its footprint


def contested(gone: Mask, old: Evidence, seen: Layers) -> Mask:
    """Return the walls among `gone` that part the floor from space which may be no floor."""
    radius, beside = old.span(CRACK), 2 * DIAGONAL * old.grain
    beyond = seen.floor & ~(old.obstacle | _home(old))
    parts = Groups.of(beyond, 4)
    is_open = parts.touching(
        _frontier(seen.floor, ~(seen.floor | seen.obstacle) & old.unknown, old)
    )
    unproved = parts.paint(is_open | (parts.tally(beyond) * old.resolution**2 > FOOTPRINT))
    proved = spread(seen.driven & unproved, unproved, old.cells(DRIVEN))
    pieces = Groups.of(grow(gone, radius))
    is_wall = pieces.touching(grow(old.obstacle & ~gone, radius))
    is_wall |= pieces.lengths(gone) > old.span(FURNITURE)
    is_wall &= pieces.touching(gone & grow(unproved, beside))
    return gone & pieces.paint(is_wall & ~pieces.touching(gone & grow(proved, beside)))


def _home(old: Evidence) -> Mask:
    """Return the floor that a robot can use, less the parts that are walled off but lie open."""
    radius = old.span(CRACK)
    parts = connected_ways(ways := shrink(old.floor, radius), radius)
    is_home = ~parts.touching(grow(_frontier(old.floor, old.unknown, old), radius + 1))
    is_home[parts.tally(ways).argmax()] = True
    return spread(parts.paint(is_home), old.floor, 2 * round(radius) + 1)


def _frontier(floor: Mask, unknown: Mask, scale: Evidence) -> Mask:
    """Return the `floor` from which a robot could go on into the `unknown`."""
    return floor & grow(unknown, 1) & shrink(floor | unknown, scale.span(CRACK))


def shut_doors(appeared: Mask, floor: Mask, scale: Evidence, robot_radius: float) -> Mask:
    """Return the pieces of `appeared` that close a way over `floor`."""
    from scipy.ndimage import find_objects  # slow to import

    shut = np.zeros_like(appeared)
    for radius in map(scale.span, {robot_radius, max(robot_radius, DOORWAY)}):
        before, taken = shrink(floor, radius), grow(appeared, radius)
        pieces = Groups.of(taken)
        depths = DEEP * np.maximum(pieces.lengths(appeared), scale.span(1.0))
        for number, box in enumerate(find_objects(pieces.labels), 1):
            window = widened(box, int(max(scale.span(DETOUR), 1.5 * depths[number])))
            piece, ways = pieces.labels[window] == number, before[window]
            after = connected_ways(ways & ~taken[window], radius)
            is_deep = after.touching(distance_to(piece) + radius > depths[number])
            sides = after.paint(is_deep & after.touching(grow(piece & ways)))
            # It closes a way if two of its sides were joined before.
            joined = connected_ways(ways, radius).labels[sides]
            if len(np.unique(after.labels[sides])) > len(np.unique(joined)):
                shut[window] |= piece
    return shut & appeared
