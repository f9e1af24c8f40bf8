"""Fill the unknown streaks between rays, and the small holes in the floor."""

import numpy as np

from ..arrays import Mask, Points
from .evidence import Evidence
from .masks import Groups, grow, points_of, sample, wide_parts
from .structure import RUNS_ON, Structure

STREAK = 0.3  # metres; anything wider may be a stairwell


def fill_streaks(evidence: Evidence, structure: Structure) -> Evidence:
    """Make floor of the narrow unknown that has seen floor on both sides."""
    floor, unknown = evidence.floor, evidence.unknown
    too_wide = int(evidence.span(STREAK)) + 1
    # A disc does not reach into the corners of what is too wide, so those are given back.
    unexplored = grow(wide_parts(unknown, too_wide), max(1, too_wide / 4))
    narrow = unknown & ~(unexplored | evidence.sure | wide_parts(~floor, too_wide))
    on_wall = narrow & structure.above(RUNS_ON)
    narrow[on_wall] = _crossed(points_of(on_wall), floor | narrow & ~on_wall, structure, too_wide)
    return evidence.with_floor(Groups.of(narrow, connectivity=4).joined_to(narrow & grow(floor, 1)))


def _crossed(points: Points, floor: Mask, structure: Structure, reach: int) -> Mask:
    """Tell a door with streaks from a dark or hollow wall, which has floor on two sides only."""
    steps = np.arange(1, reach) * structure.direction_at(points)[:, None]
    sides = [sample(floor, points[:, None] + steps * turn).any(axis=1) for turn in (1, 1j, -1, -1j)]
    return np.asarray(np.sum(sides, axis=0) > 2)
