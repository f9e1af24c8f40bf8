"""Mend the breaks in walls. The floor's outline finds them, and L says where a wall runs on."""

from itertools import product

import numpy as np

from ..arrays import Mask
from .evidence import NEAR, Evidence
from .masks import DIAGONAL, Groups, draw_lines, grow, sample, shrink
from .noise import Sorted
from .openings import Openings
from .outline import is_nook
from .settings import CRACK, Settings
from .structure import RUNS_ON, Structure

DOOR = 0.55  # metres; a wider opening may be a door
ALONG = np.linspace(0.2, 0.8, 7)  # the shares of a chord at which it is looked at


def mend_walls(
    evidence: Evidence, marks: Sorted, structure: Structure, settings: Settings
) -> Evidence:
    """Close the breaks in walls through which the floor leaves the robot no way."""
    floor, radius = evidence.floor, evidence.span(min(settings.robot_radius, CRACK))
    ways, ends = shrink(floor, radius), marks.standing(evidence)
    breaks = Openings.beside(ways, ends, radius)
    breaks = breaks[
        (breaks.widths >= 1) & (breaks.widths < evidence.span(min(DOOR, settings.max_gap)))
    ]
    on_way = np.any([sample(ways, breaks.at(share)) for share in ALONG], axis=0)
    breaks = breaks[~on_way & ~_is_dent(breaks, ends, evidence.grain)]

    level = np.min([structure.at(breaks.at(share)) for share in ALONG[1::2]], axis=0)
    crossed = sample(floor, breaks.at(0.5))
    pinhole = ~crossed & (breaks.widths < 2 * evidence.grain)
    front, back = (sample(floor, breaks.at(0.5, side * evidence.grain)) for side in (3j, -3j))
    passage = crossed & front & back & (breaks.widths >= round(2 * radius, 2))
    # A sharp corner has L across it too, but no wall that carries on at both ends.
    beyond = (structure.at(breaks.at(end, (end - 0.5) * evidence.span(DOOR))) for end in (0, 1))
    in_line = np.where(crossed, np.min([level, *beyond], axis=0) > RUNS_ON, level > 0)
    breaks = breaks[(pinhole | in_line) & ~passage]
    if len(breaks.firsts):
        breaks = breaks[~_lead_to_nooks(breaks, evidence)]
    chords = draw_lines(floor.shape, breaks.chords)
    return evidence.with_obstacles(chords | _unseen_walls(evidence, structure))


def _unseen_walls(evidence: Evidence, structure: Structure) -> Mask:
    """Return where L runs on past sure floor. Many beams got that far, so a trace of L will do."""
    grain, sure = evidence.grain, evidence.floor & evidence.sure
    if not sure.any():
        return sure
    edge = evidence.unknown & grow(evidence.floor, 1) & ~grow(evidence.obstacle, grain)
    edge &= grow(evidence.obstacle, evidence.span(NEAR))  # any further, it could close a door
    return edge & structure.above(RUNS_ON / 2) & grow(sure, 3 * grain)


def _lead_to_nooks(breaks: Openings, evidence: Evidence) -> Mask:
    """Tell which breaks lead only to a little floor that is mostly walled."""
    floor = evidence.floor & ~draw_lines(evidence.floor.shape, breaks.chords)
    parts = Groups.of(floor, connectivity=4)
    nooks = is_nook(parts, floor, evidence)
    front, back = (sample(parts.labels, breaks.at(0.5, side * DIAGONAL)) for side in (1j, -1j))
    return np.asarray(nooks[front] | nooks[back])


def _is_dent(breaks: Openings, walls: Mask, grain: float) -> Mask:
    """Tell which breaks have wall right behind them, as in a corner or on a rough face."""
    # Two probes abreast cannot miss a thin wall.
    probes = product(
        (-1 / 3, 1 / 3), np.linspace(-DIAGONAL, DIAGONAL, 4 * round(grain) + 1) * grain
    )
    hits = [sample(walls, breaks.at(0.5, complex(*probe))) for probe in probes]
    return np.asarray(np.any(hits, axis=0))
