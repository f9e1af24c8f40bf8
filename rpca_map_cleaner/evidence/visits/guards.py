"""The changes that a visit shows but must not make: they would open a drop or shut a door."""

import numpy as np

from ...arrays import Floats, Mask
from ...cleaning.evidence import NEAR, Evidence
from ...cleaning.masks import DIAGONAL, Groups, distance_to, grow, shrink, spread
from ...cleaning.outline import connected_ways
from ...cleaning.settings import CRACK
from ...cleaning.windows import widened
from .visit import Layers

FOOTPRINT = 1.5  # m2 that furniture may hide; a flight of stairs takes more
FURNITURE = 2.0  # metres across a thing, past which it is a wall
DRIVEN = 1.5  # metres behind a wall within which the robot's track shows that there is floor
DOORWAY = 0.25  # metres; a door that leaves no way for this radius is as good as shut
DETOUR = 2.0  # metres around a new obstacle within which there must be a way past it
DEEP = 0.8  # of its length, or in metres: what lies deeper behind it is not just its footprint


def contested(gone: Mask, old: Evidence, seen: Layers) -> tuple[Mask, Mask]:
    """Return the walls in `gone` that part the floor from what may be none, and that space."""
    radius, beside, steps = old.span(CRACK), 2 * DIAGONAL * old.grain, old.cells(DRIVEN)
    beyond = seen.floor & ~(old.obstacle | _home(old))
    parts, unseen = Groups.of(beyond, 4), old.unknown & ~(seen.floor | seen.obstacle)
    areas = parts.tally(beyond) * old.resolution**2
    areas[parts.touching(_frontier(seen.floor, unseen, old))] = np.inf
    pieces = Groups.of(grow(gone, radius))
    lengths, widths = pieces.extents(gone)

    def borders(space: Mask) -> Mask:
        return pieces.touching(gone & grow(space, beside))

    is_short = lengths < old.span(FURNITURE)
    is_wall = np.where(
        is_short & ~_is_straight(lengths, widths, old),
        borders(parts.paint(areas > 2 * FOOTPRINT)),  # it has a footprint and a shadow
        borders(parts.paint(areas > FOOTPRINT)),
    )
    is_wall &= ~is_short | pieces.touching(grow(old.obstacle & ~gone, radius))
    is_wall &= ~borders(spread(seen.driven & beyond, beyond, steps))
    walls = gone & pieces.paint(is_wall)
    return walls, spread(beyond & grow(walls, beside), beyond, steps)


def _is_straight(lengths: Floats, widths: Floats, scale: Evidence) -> Mask:
    return np.asarray(widths < scale.span(NEAR) + lengths / 10)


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

    shut, things = np.zeros_like(appeared), Groups.of(appeared)
    leaves = things.paint(_is_straight(*things.extents(appeared), scale))
    for cells, radius in (appeared, scale.span(robot_radius)), (leaves, scale.span(DOORWAY)):
        before, taken = shrink(floor, radius), grow(cells, radius)
        pieces = Groups.of(taken)
        depths = DEEP * np.maximum(pieces.extents(cells)[0], scale.span(1.0))
        for number, box in enumerate(find_objects(pieces.labels), 1):
            window = widened(box, int(max(scale.span(DETOUR), 1.5 * depths[number])))
            piece, ways = pieces.labels[window] == number, before[window]
            after = connected_ways(ways & ~taken[window], radius)
            is_deep = after.touching(distance_to(piece) + radius > depths[number])
            sides = after.paint(is_deep & after.touching(grow(piece & ways)))
            # It closes a way if two of its sides were joined before.
            joined = connected_ways(ways, radius).labels[sides]
            if len(np.unique(after.labels[sides])) > len(np.unique(joined)):
                shut[window] |= piece & cells[window]
    return shut
