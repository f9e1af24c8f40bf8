"""The changes that a visit must not make: they would double a wall, open a drop or shut a door."""

import numpy as np

from ...arrays import Floats, Mask
from ...cleaning.evidence import NEAR, Evidence
from ...cleaning.marks import LONG
from ...cleaning.masks import (
    DIAGONAL,
    Groups,
    count_around,
    distance_to,
    grow,
    mask_of,
    sample,
    shrink,
    spread,
    wide_parts,
)
from ...cleaning.outline import connected_ways
from ...cleaning.settings import CRACK, DEFAULTS
from ...cleaning.windows import widened
from ...tracking.reference import Reference
from .visit import Layers

FOOTPRINT = 1.5  # m2 that furniture may hide against a wall; a flight of stairs takes more
STAIRWELL = 2.5  # m2 that furniture may hide if it stands free, as a sofa does
FURNITURE = 2.0  # metres across a thing, past which it is a wall
DRIVEN = 1.5  # metres behind a wall within which the robot's track shows that there is floor
TORN = 3.0  # metres around a place within which its walls say whether a visit fits there
WALL_GAP = DEFAULTS.max_gap  # metres; a wall goes on past gaps of this width in all
DOORWAY = 0.25  # metres; a door that leaves no way for this radius is as good as shut
DETOUR = 2.0  # metres around a new obstacle within which there must be a way past it
DEEP = 0.8  # of its length, or of LONG: what lies deeper behind it is not just its footprint


def unfit(old: Reference, new: Reference) -> Mask:
    """Return where the outer walls of each map run over the other's floor, as one of them is torn.

    A change to the building disputes the walls of one map alone.
    """
    radius, agreed, disputed = round(TORN / old.grid.resolution), [], []
    for own, other in (old, new), (new, old):
        shell = mask_of(own.grid.cells_at(own.walls.points[own.is_shell]), own.floor.shape)
        agreed.append(count_around(shell & other.near_walls, radius))
        disputed.append(count_around(shell & other.open_floor, radius))
    return grow(2 * np.minimum(*disputed) > np.minimum(*agreed) + TORN / old.step, radius)


def contested(gone: Mask, old: Evidence, seen: Layers) -> tuple[Mask, Mask]:
    """Return the walls in `gone` that part the floor from what may be none, and that space."""
    radius, beside, steps = old.span(CRACK), 2 * DIAGONAL * old.grain, old.cells(DRIVEN)
    stays = old.obstacle & ~gone
    pieces, rest = Groups.of(grow(gone, radius)), Groups.of(grow(stays, radius))
    lengths, widths = pieces.extents(gone)
    is_straight = _is_straight(lengths, widths, old)
    is_attached = pieces.touching(rest.paint(rest.tally(stays) > old.span(WALL_GAP) * old.grain))

    painted = gone & pieces.paint(is_attached)  # a stair may have been filled with black
    hidden = ~(old.obstacle | seen.obstacle | _home(old))
    hidden |= wide_parts(painted, old.cells(WALL_GAP / 2))
    rooms = Groups.of(roomy := wide_parts(hidden, old.cells(2 * CRACK)), 4)
    areas, beyond = rooms.tally(roomy) * old.resolution**2, hidden & seen.floor

    def borders(space: Mask) -> Mask:
        return pieces.touching(gone & grow(space & beyond, beside))

    is_wall = is_straight & _is_in_line(_lines_from(pieces, gone, old), old) & borders(roomy)
    is_wall |= is_attached & ~is_straight & borders(rooms.paint(areas > FOOTPRINT))
    is_wall |= (lengths > old.span(FURNITURE)) & borders(rooms.paint(areas > STAIRWELL))
    is_wall &= ~borders(spread(seen.driven & beyond, beyond, steps))
    walls = gone & pieces.paint(is_wall)
    return walls, spread(beyond & grow(walls, beside), beyond, steps)


def _lines_from(pieces: Groups, cells: Mask, old: Evidence) -> Mask:
    """Tell where the line of each piece meets an obstacle, as (end, step from it, piece)."""
    centres, axes = pieces.centres(cells), np.exp(1j * pieces.directions(cells))
    reach = pieces.extents(cells)[0] / 2 + np.arange(old.cells(WALL_GAP))[:, None]
    places = centres + np.multiply.outer([1, -1], reach * axes)
    met, near = sample(pieces.labels, places), old.span(NEAR / 2)
    is_other = met != np.arange(pieces.count)  # a piece takes in all that is `near` its own cells
    is_other |= sample(grow(old.obstacle & ~cells, near), places)
    return np.asarray(is_other & sample(grow(old.obstacle, near), places))


def _is_in_line(lines: Mask, scale: Evidence) -> Mask:
    """Tell which pieces lead to an obstacle at both ends, as a part of a wall does."""
    gaps = np.where(lines.any(axis=1), lines.argmax(axis=1) + scale.span(NEAR / 2), np.inf)
    return np.asarray(gaps.sum(axis=0) < scale.span(WALL_GAP))


def _is_straight(lengths: Floats, widths: Floats, scale: Evidence) -> Mask:
    return np.asarray(widths < scale.span(NEAR) + lengths / 10)


def _home(old: Evidence) -> Mask:
    """Return the floor that a robot can use, less the parts that are walled off but lie open."""
    radius = old.span(CRACK)
    parts = connected_ways(ways := shrink(old.floor, radius), radius)
    frontier = old.floor & grow(old.unknown, 1) & shrink(~old.obstacle, radius)
    is_home = ~parts.touching(grow(frontier, radius + 1))
    is_home[parts.tally(ways).argmax()] = True
    return spread(parts.paint(is_home), old.floor, 2 * round(radius) + 1)


def shut_doors(appeared: Mask, old: Evidence, robot_radius: float) -> Mask:
    """Return the pieces of `appeared` that close a way."""
    from scipy.ndimage import find_objects  # slow to import

    things = Groups.of(appeared)
    leaves = things.paint(_is_straight(*things.extents(appeared), old))
    # Of a dark door the lidar shows a part: it carries a wall on into the doorway.
    lines = _lines_from(things, appeared, old)
    carries_on = lines[:, old.cells(NEAR) : old.cells(3 * NEAR)].all(axis=1).any(axis=0)
    shut = leaves & things.paint(carries_on & _is_in_line(lines, old))
    for cells, radius in (appeared, old.span(robot_radius)), (leaves, old.span(DOORWAY)):
        before, taken = shrink(old.floor, radius), grow(cells, radius)
        pieces = Groups.of(taken)
        depths = DEEP * np.maximum(pieces.extents(cells)[0], old.span(LONG))
        for number, box in enumerate(find_objects(pieces.labels), 1):
            window = widened(box, int(max(old.span(DETOUR), 1.5 * depths[number])))
            piece, ways = pieces.labels[window] == number, before[window]
            deep = distance_to(piece) + radius > depths[number]
            # With the others, or two shut doors would each count as the way round the other.
            # Alone too, or the two faces of a box would each hide what the other cuts off.
            if any(_parts(ways, rest, piece, deep, radius) for rest in (taken[window], piece)):
                shut[window] |= piece & appeared[window]
    return shut


def _parts(ways: Mask, taken: Mask, piece: Mask, deep: Mask, radius: float) -> bool:
    """Say whether two `deep` sides of `piece` are joined by `ways`, but not without `taken`."""
    after = connected_ways(ways & ~taken, radius)
    sides = after.paint(after.touching(deep) & after.touching(grow(piece)))
    before = connected_ways(ways, radius)
    return len(np.unique(after.labels[sides])) > len(np.unique(before.labels[sides]))
