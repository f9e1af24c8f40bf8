"""Gates: the straight lines across the narrowest places between obstacles."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Mask, Points
from .layers import Layers
from .masks import points_of, sample


@dataclass(frozen=True)
class Gates:
    """Line segments whose ends are obstacle cells. Lengths are in cells."""

    shape: tuple[int, ...]
    starts: Points
    ends: Points

    def __getitem__(self, chosen: Mask) -> "Gates":
        return Gates(self.shape, self.starts[chosen], self.ends[chosen])

    @property
    def widths(self) -> Floats:
        """The room between the two end cells."""
        return np.asarray(abs(self.ends - self.starts) - 1)

    def at(self, share: float, along: float = 0, across: float = 0) -> Points:
        """Return the points at `share` of each gate's length, moved by `along` and `across`."""
        span = self.ends - self.starts
        return np.asarray(self.starts + share * span + complex(along, across) * span / abs(span))

    def draw(self) -> Mask:
        """Return the cells that the gates cover. No four-connected path crosses them."""
        image = np.zeros(self.shape, np.uint8)
        lines = np.stack([self.starts, self.ends], axis=1)
        cv2.polylines(
            image, list(np.stack([lines.real, lines.imag], -1).astype(np.int32)), False, 1
        )
        return image.view(np.bool_)

    def narrowest(self, reach: float) -> Mask:
        """Tell which gates have no narrower one within about `reach` of their middle."""
        rank = self.widths.argsort(kind="stable").argsort()
        blocks = np.floor(self.at(0.5).real / reach) + 2**20 * np.floor(self.at(0.5).imag / reach)
        order = np.lexsort((rank, blocks))
        blocks, rank = blocks[order], rank[order]
        best = np.ones(len(rank), bool)
        for dy, dx in np.ndindex(3, 3):
            wanted = blocks + (dx - 1) + 2**20 * (dy - 1)
            first = np.minimum(np.searchsorted(blocks, wanted), len(rank) - 1)
            best[order] &= (blocks[first] != wanted) | (rank[first] >= rank)
        return best


def openings(walls: Mask, widest: float, layers: Layers) -> Mask:
    """Return a line across each door or passage between `walls`, and every line across a crack."""
    gates = find_gates(walls, widest)
    is_crack = gates.widths <= 2 * layers.robot_radius
    return gates[is_crack | gates.narrowest(1.5 * layers.grain)].draw()


def find_gates(obstacles: Mask, widest: float) -> Gates:
    """Join each two obstacle cells whose midpoint is nearer to them than to any other.

    These are the edges of the Gabriel graph. They cross openings and never cut corners.
    """
    points, width = points_of(obstacles), obstacles.shape[1]
    if len(points) == 0:
        return Gates(obstacles.shape, points, points)
    distance, labels = cv2.distanceTransformWithLabels(
        (~obstacles).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5, labelType=cv2.DIST_LABEL_PIXEL
    )
    nearest = np.asarray(labels, np.int32).ravel()
    close = ((distance <= widest / 2 + 1.5) & ~obstacles).ravel()
    compact = points.astype(np.complex64)  # most borders part two neighbours; reject those cheaply
    pairs = []
    for step, half_step in [(1, 0.5), (width, 0.5j)]:
        cells = np.flatnonzero(close[:-step] & (nearest[:-step] != nearest[step:]))
        one, other = nearest[cells] - 1, nearest[cells + step] - 1
        apart = abs(compact.take(one) - compact.take(other))
        fits = np.flatnonzero((apart >= 2) & (apart <= widest + 1))
        cells, one, other = cells[fits], one[fits], other[fits]
        border = cells % width + 1j * (cells // width) + half_step
        midway = abs((points[one] + points[other]) / 2 - border) <= 0.75
        low, high = np.sort([one[midway], other[midway]], axis=0).astype(np.int64)
        pairs.append(low * len(points) + high)
    codes = np.sort(np.concatenate(pairs))
    starts, ends = np.divmod(codes[np.diff(codes, prepend=-1) > 0], len(points))
    gates = Gates(obstacles.shape, points[starts], points[ends])
    # The labels are approximate, and pair the steps of one slanted wall.
    return gates[
        ~sample(obstacles, gates.at(0.5, across=0.3))
        & ~sample(obstacles, gates.at(0.5, across=-0.3))
    ]
