"""Marks: the connected groups of obstacle cells."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Integers, Mask, Points
from .masks import Groups, points_of
from .settings import DEFAULTS

# A mark's length is its cell count times the resolution, as a lidar draws only outlines.
STANCE = DEFAULTS.max_speck  # metres: the most that a person's leg leaves, and from leg to leg
LONG = 1.0  # metres; a mark or a line of marks this long is no chance cluster


@dataclass(frozen=True)
class Marks:
    """Held as lists of cells, so that the cost follows the walls and not the canvas."""

    cells: Mask
    points: Points  # every cell
    owners: Integers  # the mark of each point
    sizes: Integers
    centres: Points

    @classmethod
    def of(cls, cells: Mask) -> "Marks":
        """Group the `cells` that touch, also at a corner."""
        points, owners = points_of(cells), Groups.of(cells).labels[cells] - 1
        sizes = np.bincount(owners)
        sums = np.bincount(owners, points.real) + 1j * np.bincount(owners, points.imag)
        return cls(cells, points, owners, sizes, np.asarray(sums / sizes, complex))

    def any(self, flags: Mask) -> Mask:
        """Tell which marks have a flagged point."""
        return np.bincount(self.owners[flags], minlength=len(self.sizes)) > 0

    def touching(self, mask: Mask) -> Mask:
        """Tell which marks hold a cell of `mask`."""
        return self.any(mask[self.cells])

    def paint(self, chosen: Mask) -> Mask:
        """Return the cells of the `chosen` marks."""
        mask = np.zeros_like(self.cells)
        mask[self.cells] = chosen[self.owners]
        return mask
