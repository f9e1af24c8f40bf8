"""Sort a map's obstacles into what L explains, what is solid, and the sparse rest."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Mask
from .layers import Layers
from .masks import count_around, grow, sample, shrink
from .outlines import Outlines
from .scatter import in_scatter
from .structure import Structure

# A mark's length is its cell count times the resolution, as a lidar draws only outlines.
SPECK_LENGTH = 0.3  # metres; the most that a person's leg leaves
POST_LENGTH = 0.1  # metres; from here, and three cells, a mark that stands alone may be a thin post
SOLID_SIDE = 0.03  # metres; a filled square of this side, and of two cells at least, is an object
LEG_WIDTH, FEW_LEGS = 0.07, 8  # metres, and how many lone cells even a small room may hold
SPECKLED_SHARE = 0.0015  # of the floor's cells; more lone ones than this cannot all be legs
STRIDE = 0.2  # metres; people leave pairs and trails of marks this close together

# How high L must be for a mark to be wall. Marks at the edge of the known need less, since far
# walls are dotted and no ray has passed through them.
WALL_AT_EDGE, WALL_ON_FLOOR = 0.7, 0.95
EDGE_REACH, EDGE_SHARE = 0.1, 0.35  # at the edge, this share within these metres is unexplored
CHAIN_LENGTH, CHAIN_GAP = 1.0, 0.2  # metres; so long a row of so close specks is a barrier

# Dense scatter runs together into short clumps, and into longer tangles that L does not explain.
CLUMP_REACH, CLUMP_LENGTH, TANGLE_LENGTH = 0.25, 1.0, 8.0  # metres
WALL_SHARE = 0.7  # of a wall's cells are in L


@dataclass(frozen=True)
class Marks:
    """What is known of each connected obstacle. The masks have an entry per mark."""

    outlines: Outlines
    short: Mask  # no longer than what a person's leg leaves
    firm: Mask  # longer, and no tangle of scatter
    speck: Mask  # short, not solid and not in L: the sparse noise, or too little to tell
    at_edge: Mask  # beside unexplored space
    scattered: Mask  # one of a cloud of specks that follows no line
    clump: Mask  # a short mark amid scatter, which may be its specks run together
    ghost: Mask  # a speck that rays have passed on every side


def sort_marks(layers: Layers, structure: Structure) -> Marks:
    """Describe every connected obstacle of the map."""
    outlines = Outlines.of(layers.occupied)
    length = outlines.sizes * layers.resolution
    short = outlines.sizes <= layers.cells(SPECK_LENGTH * layers.coarseness)
    at_edge = _at_edge(outlines, layers)
    in_low_rank = _share_in_low_rank(outlines, structure, at_edge, length < TANGLE_LENGTH)
    speck = short & ~outlines.touching(_solid(layers)) & (in_low_rank == 0)

    scattered = np.zeros_like(speck)
    scattered[speck] = in_scatter(outlines.anchors[speck] * layers.resolution, layers.coarseness)
    amid_scatter = outlines.touching(grow(outlines.paint(scattered), layers.cells(CLUMP_REACH)))
    tangle = amid_scatter & (in_low_rank < WALL_SHARE)
    clump = tangle | amid_scatter & (length < CLUMP_LENGTH)
    firm = ~short & ~tangle
    speck &= ~outlines.touching(_chains(outlines.paint(~firm & ~amid_scatter), layers))

    ghost = speck & ~at_edge
    ghost &= ~_posts(outlines, ghost, layers)
    return Marks(outlines, short, firm, speck, at_edge, scattered, clump, ghost)


def _share_in_low_rank(
    outlines: Outlines, structure: Structure, at_edge: Mask, asked: Mask
) -> Floats:
    """Return the share of each `asked` mark's cells that L holds, and 1 for the others."""
    chosen = asked[outlines.owners]
    needed = np.where(at_edge, WALL_AT_EDGE, WALL_ON_FLOOR)[outlines.owners[chosen]]
    held = ~chosen
    held[chosen] = structure.at(outlines.points[chosen]) > needed
    return outlines.share(held)


def _posts(outlines: Outlines, specks: Mask, layers: Layers) -> Mask:
    """Tell which `specks` may be thin posts. When in doubt, the obstacle stays."""
    alone = specks & ~outlines.near_others(specks, layers.cells(STRIDE))
    if layers.resolution <= LEG_WIDTH:
        return np.asarray(alone & (outlines.sizes >= max(3, layers.cells(POST_LENGTH))))
    # One cell can hold a whole leg, so only their number shows lone cells to be noise.
    large = outlines.sizes > 1
    plausible = max(FEW_LEGS, SPECKLED_SHARE * np.count_nonzero(layers.free))
    return np.asarray(large | alone & (np.count_nonzero(alone & ~large) <= plausible))


def _at_edge(outlines: Outlines, layers: Layers) -> Mask:
    reach = layers.cells(EDGE_REACH)
    unexplored = sample(count_around(layers.unexplored, reach), outlines.points)
    casts_shadow = outlines.touching(grow(layers.unexplored)) & (outlines.sizes > 2 * layers.grain)
    return outlines.any(unexplored > EDGE_SHARE * (2 * reach + 1) ** 2) | casts_shadow


def _solid(layers: Layers) -> Mask:
    """Find small discs of hits, and small squares that are mostly hits and that no ray crossed."""
    side = max(2, layers.cells(SOLID_SIDE))
    hits, crossed = (
        cv2.boxFilter(mask.view(np.uint8), cv2.CV_16U, (side, side), normalize=False)
        for mask in (layers.occupied, layers.free)
    )
    squares = (crossed == 0) & (hits >= int(np.ceil(0.75 * side**2)))
    return np.asarray(squares | shrink(layers.occupied, side / 2))


def _chains(specks: Mask, layers: Layers) -> Mask:
    """Find dotted barriers that bend too sharply for a tile to hold."""
    chains = Outlines.of(specks, link=layers.cells(CHAIN_GAP / 2))
    spread = abs(chains.points - chains.anchors[chains.owners])
    return chains.paint(chains.any(spread * layers.resolution >= CHAIN_LENGTH))
