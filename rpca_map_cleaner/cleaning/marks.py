"""Marks: the connected groups of obstacle cells."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Integers, Mask, Points
from .masks import Groups, points_of
from .settings import DEFAULTS

# A mark's length is its cell count times the resolution, as a lidar draws only outlines.
STANCE = DEFAULTS.max_speck  # metres: the most that a person's leg leaves, and from leg to leg
STRIDE = 2 * STANCE  # metres across a walker
LONG = 1.0  # metres; a mark or a line of marks this long is no chance cluster


@dataclass(frozen=True)
class Marks:
    """Held as lists of cells, so that the cost follows the walls and not the canvas."""

    shape: tuple[int, ...]
    indices: Integers  # of every cell, in the flattened canvas
    points: Points  # the same cells
    owners: Integers  # the mark of each
    sizes: Integers
    centres: Points

    @classmethod
    def of(cls, cells: Mask) -> "Marks":
        """Group the `cells` that touch, also at a corner."""
        indices, points = np.flatnonzero(cells), points_of(cells)
        owners = Groups.of(cells).labels.take(indices) - 1
        sizes = np.bincount(owners)
        sums = np.bincount(owners, points.real) + 1j * np.bincount(owners, points.imag)
        return cls(cells.shape, indices, points, owners, sizes, np.asarray(sums / sizes, complex))

    def any(self, flags: Mask) -> Mask:
        """Tell which marks have a flagged point."""
        return np.bincount(self.owners[flags], minlength=len(self.sizes)) > 0

    def touching(self, mask: Mask) -> Mask:
        """Tell which marks hold a cell of `mask`."""
        return self.any(mask.take(self.indices))

    def paint(self, chosen: Mask) -> Mask:
        """Return the cells of the `chosen` marks."""
        mask = np.zeros(self.shape, bool)
        mask.put(self.indices, chosen[self.owners])
        return mask
