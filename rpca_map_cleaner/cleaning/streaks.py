"""Fill the unknown streaks between rays, and the small holes in the floor."""

from itertools import product

import numpy as np

from ..arrays import Mask, Points
from .evidence import NEAR, Evidence, Scale
from .marks import LONG
from .masks import Groups, draw_lines, grow, points_of, sample, shrink, wide_parts
from .mending import ALONG
from .openings import Openings
from .structure import RUNS_ON, Structure

STREAK = 0.3  # metres; anything wider may be a stairwell


def fill_streaks(evidence: Evidence, walls: Mask, structure: Structure) -> Evidence:
    """Make floor of the narrow unknown that has seen floor on both sides, unless it is a wall."""
    floor, unknown, too_wide = evidence.floor, evidence.unknown, _too_wide(evidence)
    # A disc does not reach into the corners of what is too wide, so those are given back.
    unexplored = grow(wide_parts(unknown, too_wide), max(1, too_wide / 4))
    narrow = unknown & narrow_parts(~floor, evidence) & ~(unexplored | evidence.sure)
    on_wall = narrow & structure.above(RUNS_ON)
    narrow[on_wall] = _crossed(points_of(on_wall), floor | narrow & ~on_wall, structure, too_wide)
    narrow &= ~_dark_faces(evidence, walls)
    return evidence.with_floor(Groups.of(narrow, connectivity=4).joined_to(narrow & grow(floor, 1)))


def narrow_parts(mask: Mask, scale: Scale) -> Mask:
    """Return the parts of `mask` that are no wider than a streak."""
    return mask & ~wide_parts(mask, _too_wide(scale))


def _too_wide(scale: Scale) -> int:
    return int(scale.span(STREAK)) + 1


def _crossed(points: Points, floor: Mask, structure: Structure, reach: int) -> Mask:
    """Tell a door with streaks from a dark or hollow wall, which has floor on two sides only."""
    heading, points = structure.direction_at(points), points.astype(np.complex64)
    sides = np.zeros((4, len(points)), bool)
    for (side, turn), step in product(enumerate((1, 1j, -1, -1j)), range(1, reach)):
        # Three probes abreast cannot slip past a thin wall.
        probes = (points + (step + aside) * turn * heading for aside in (-0.6j, 0, 0.6j))
        sides[side] |= np.all([sample(floor, probe) for probe in probes], axis=0)
    return np.asarray(sides.sum(axis=0) > 2)


def _dark_faces(evidence: Evidence, walls: Mask) -> Mask:
    """Return where the floor's edge runs straight from wall to wall, even if L does not."""
    edges = Openings.beside(shrink(evidence.floor, 1), walls, 1)
    is_straight = edges.lengths <= edges.widths + 4 * evidence.grain
    edges = edges[is_straight & (edges.widths >= evidence.cells(NEAR))]
    thick = grow(walls)
    beyond = (sample(thick, edges.at(end, (2 * end - 1) * evidence.span(STREAK))) for end in (0, 1))
    # A streak across a corridor continues no wall, and the long shadow of a wall's end only one.
    edges = edges[sum(beyond) > (edges.widths > evidence.span(LONG + NEAR))]
    # A chord may run over the last of the floor, so the cells just behind it count too.
    on_floor = [
        [sample(evidence.floor, edges.at(share, behind)) for behind in (0, 1j)] for share in ALONG
    ]
    edges = edges[np.all(on_floor, axis=1).mean(axis=0) < 0.25]
    behind = np.column_stack([edges.at(0, 1j), edges.at(1, 1j)])
    return draw_lines(walls.shape, np.vstack([edges.chords, behind]))
