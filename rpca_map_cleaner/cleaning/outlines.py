"""Connected groups of occupied cells."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers, Mask, Points
from .masks import Groups, count_around, grow, points_of, sample


@dataclass(frozen=True)
class Outlines:
    """Groups held as lists of cells, so that the cost follows the walls and not the canvas."""

    shape: tuple[int, ...]
    points: Points  # every occupied cell
    owners: Integers  # the group of each point
    anchors: Points  # one point of each group
    sizes: Integers

    @classmethod
    def of(cls, occupied: Mask, link: float = 0) -> "Outlines":
        """Group the cells that touch after each has grown by `link` cells."""
        groups = Groups.of(grow(occupied, link) if link >= 1 else occupied)
        points, owners = points_of(occupied), groups.labels[occupied] - 1
        anchors = np.zeros(groups.count - 1, complex)
        anchors[owners] = points
        return cls(occupied.shape, points, owners, anchors, np.bincount(owners))

    def any(self, flags: Mask) -> Mask:
        """Tell which groups have a flagged point."""
        return np.bincount(self.owners[flags], minlength=len(self.sizes)) > 0

    def share(self, flags: Mask) -> Floats:
        """Return the share of each group's points that are flagged."""
        return np.bincount(self.owners[flags], minlength=len(self.sizes)) / self.sizes

    def touching(self, mask: Mask) -> Mask:
        """Tell which groups hold a cell of `mask`."""
        return self.any(sample(mask, self.points))

    def paint(self, chosen: Mask) -> Mask:
        """Return the cells of the `chosen` groups."""
        mask, points = np.zeros(self.shape, bool), self.points[chosen[self.owners]]
        mask[points.imag.astype(np.intp), points.real.astype(np.intp)] = True
        return mask

    def near_others(self, chosen: Mask, reach: int) -> Mask:
        """Tell which of the `chosen` groups have another of them within `reach` cells."""
        around = sample(count_around(self.paint(chosen), reach), self.points)
        return self.any(around > self.sizes[self.owners])
