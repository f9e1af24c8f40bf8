"""One minimum cut finds the building. It chooses the floor that maximises

    area + WALL_GAIN x the outline along walls - OPEN_COST x the open outline

A room pays for its doors and windows. A fan, with long open sides and few walls, does not.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers, Mask
from .evidence import NEAR, Evidence, Scale
from .masks import DIAGONAL, Groups, grow, shrink
from .noise import Sorted
from .settings import CRACK
from .structure import RUNS_ON, Structure

WALL_GAIN, OPEN_COST = 1.5, 2.5  # m2 for a metre of outline
PATCH = 2 * NEAR  # the side of the patches of floor that are in or out as a whole
ENCLOSED, CLOSED = 0.7, 0.85  # the walled share of a room's outline: three sides, or nearly all
SMALLEST = 1.0  # m2 of a room; less is a recess
STEPS = 16  # the flow is in integers; so many make the cost of one cell of open outline


@dataclass(frozen=True)
class Building:
    """Masks of the places where the robot's centre fits, so that no crack joins two of them."""

    ways: Mask  # all such places
    inside: Mask  # those that the cut chose
    rooms: Mask  # the parts of `inside` that walls enclose
    closed_rooms: Mask  # those with few openings, which show where the outside is


class Claim(NamedTuple):
    """The user's word on some floor, and all that is seen from there, as flat indices."""

    seed: Integers
    seen: Integers
    is_inside: bool


def find_building(
    evidence: Evidence, marks: Sorted, structure: Structure, claims: Sequence[Claim] = ()
) -> Building:
    """Cut the floor of `evidence` into the building and the rest."""
    radius, cell = evidence.span(CRACK), evidence.resolution
    ways = shrink(evidence.floor, radius)
    rim = ways & grow(~ways, 1)
    rim[[0, -1]], rim[:, [0, -1]] = ways[[0, -1]], ways[:, [0, -1]]
    beside = wall_reach(evidence)
    walled = rim & grow(marks.walls & structure.above(RUNS_ON) | evidence.glass, beside)
    # A blurred map has a grey band between its floor and its walls. Scatter bounds nothing.
    bounds = evidence.obstacle & ~(marks.specks | marks.thickets)
    opened = rim & ~grow(bounds, beside + evidence.span(NEAR / 2))

    side = max(evidence.cells(PATCH), 5)  # smaller patches would cost more memory than the map
    patches = _patches(ways, side)
    outline = WALL_GAIN * patches.tally(walled) - OPEN_COST * patches.tally(opened)
    gain: Floats = patches.tally(ways) * cell**2 + outline * cell
    gain[patches.touching(evidence.driven)] = np.inf
    # Borders run along the axes, which makes a line 4 / pi times as long on average.
    cost = OPEN_COST * cell * np.pi / 4
    borders = _borders(patches, side)
    chosen = _minimum_cut(gain / cost, borders)
    if claims:
        gain, is_claimed = _claimed(gain, chosen, claims, patches, cell)
        chosen = np.where(is_claimed, _minimum_cut(gain / cost, borders), chosen)
    inside = patches.paint(chosen)

    parts = connected_ways(inside, radius)
    opened |= grow(ways & ~inside, 1)
    shut, gaps = parts.tally(rim & ~opened), parts.tally(opened)
    share = shut / np.maximum(shut + gaps, 1) * (parts.tally(inside) * cell**2 > SMALLEST)
    share[parts.touching(evidence.driven)] = 1
    return Building(ways, inside, parts.paint(share > ENCLOSED), parts.paint(share > CLOSED))


def connected_ways(ways: Mask, radius: float) -> Groups:
    """Group `ways`. A robot smaller than a cell must not slip through a diagonal wall."""
    return Groups.of(ways, 8 if radius >= 1 else 4)


def wall_reach(scale: Scale) -> float:
    """Return the cells from the rim of a building's ways to a wall that runs along it."""
    return scale.span(CRACK) + DIAGONAL * scale.grain


def is_nook(parts: Groups, floor: Mask, evidence: Evidence, roomy: Mask | bool = False) -> Mask:
    """Tell which `parts` of `floor` are mostly walled, and either small or `roomy`."""
    frontier = grow(evidence.unknown, 1) & ~grow(evidence.obstacle, DIAGONAL * evidence.grain)
    is_walled = parts.tally(floor & grow(evidence.obstacle, 1)) > parts.tally(floor & frontier)
    return is_walled & (roomy | (parts.tally(floor) * evidence.resolution**2 <= SMALLEST / 2))


def _claimed(
    gain: Floats, chosen: Mask, claims: Sequence[Claim], patches: Groups, cell: float
) -> tuple[Floats, Mask]:
    """Tie each seed to its side. Alone it would be cut out, so its view leans that way too."""
    is_claimed = np.zeros_like(chosen)
    for seed, seen, is_inside in claims:
        sign, seeds = 1 if is_inside else -1, np.setdiff1d(patches.labels.take(seed), 0)
        areas = np.bincount(patches.labels.take(seen), minlength=patches.count) * cell**2
        # From a room that is inside already, what else is seen lies beyond its windows.
        in_view = (
            (areas > 0) & (np.isin(chosen, chosen[seeds]) | (not is_inside)) & (len(seeds) > 0)
        )
        in_view[0] = False
        gain[in_view] = sign * np.maximum(sign * gain, areas)[in_view]
        gain[seeds], in_view[seeds] = sign * np.inf, True
        is_claimed |= in_view
    return gain, is_claimed


def _patches(ways: Mask, side: int) -> Groups:
    """Label what is connected within each square, so that no patch reaches through a wall."""
    height, width = ways.shape
    rows, columns = -(-height // side), -(-width // side)
    padded = np.pad(ways, ((0, -height % side), (0, -width % side)))
    apart = np.zeros((rows, side + 1, columns, side + 1), bool)
    apart[:, :side, :, :side] = padded.reshape(rows, side, columns, side)
    groups = Groups.of(apart.reshape(rows * (side + 1), -1), 4)
    # Each row of a square is copied as one item, which is several times faster.
    row_and_gap = np.dtype([("row", f"V{4 * side}"), ("gap", np.int32)])
    lines = groups.labels.view(row_and_gap).reshape(rows, side + 1, columns)[:, :side]
    labels = lines["row"].copy().view(np.int32).reshape(padded.shape)
    return Groups(labels[:height, :width], groups.count)


def _borders(patches: Groups, side: int) -> Integers:
    """Return the two patches, as (2, n), at each side of a cell that parts them."""
    before, after = (
        np.append(patches.labels[cut], patches.labels.T[cut])
        for cut in (slice(side - 1, -1, side), slice(side, None, side))
    )
    pairs = np.stack([before, after])
    return np.asarray(pairs.compress((pairs[0] > 0) & (pairs[1] > 0), axis=1))


def _minimum_cut(gain: Floats, borders: Integers) -> Mask:
    """Choose the nodes with the most `gain`, less 1 for each border to a node left out."""
    from scipy.sparse import csgraph, csr_matrix  # slow to import, like scipy.spatial

    nodes = np.arange(len(gain), dtype=np.int32)
    source, sink = len(gain), len(gain) + 1
    tails = np.concatenate([*borders, np.where(gain > 0, source, nodes)])
    heads = np.concatenate([*borders[::-1], np.where(gain > 0, nodes, sink)])
    weights = np.full(len(tails), STEPS, np.int32)
    weights[borders.size :] = np.minimum(STEPS * abs(gain), 2**24).round()
    graph = csr_matrix((weights, (tails, heads)), (sink + 1, sink + 1))
    result = csgraph.maximum_flow(graph, source, sink)
    spare = graph - (result.flow if hasattr(result, "flow") else result.residual)  # Humble's scipy
    chosen = np.zeros(sink + 1, bool)
    chosen[csgraph.breadth_first_order(spare > 0, source, return_predecessors=False)] = True
    return chosen[:source]
