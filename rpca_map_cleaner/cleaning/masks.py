"""Morphology on boolean masks. Lengths are in cells."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Integers, Mask, Pixels


def disc(radius: float) -> Pixels:
    """Return the cells within `radius` of a centre cell."""
    steps = np.arange(-int(radius), int(radius) + 1)
    return np.asarray(np.hypot(*np.meshgrid(steps, steps)) <= radius, np.uint8)


def grow(mask: Mask, radius: float = 1.5) -> Mask:
    """Add every cell within `radius`; by default the eight neighbours."""
    return cv2.dilate(mask.view(np.uint8), disc(radius)).view(np.bool_)


def shrink(mask: Mask, radius: float = 1.5) -> Mask:
    """Keep the cells whose whole disc lies in `mask`."""
    return cv2.erode(mask.view(np.uint8), disc(radius)).view(np.bool_)


def count_around(mask: Mask, radius: int) -> Pixels:
    """Count the cells of `mask` in the square around each cell."""
    size = (2 * radius + 1, 2 * radius + 1)
    return cv2.boxFilter(mask.view(np.uint8), cv2.CV_16U, size, normalize=False)


def distance_to(mask: Mask) -> Floats:
    """Return each cell's distance to the nearest cell of `mask`."""
    distance = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.asarray(distance, np.float32)


@dataclass(frozen=True)
class Groups:
    """The connected groups of a mask. Per-group arrays hold the background at index 0."""

    labels: Integers
    count: int

    @classmethod
    def of(cls, mask: Mask, connectivity: int = 8) -> "Groups":
        count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)
        return cls(np.asarray(labels, np.int32), count)

    def tally(self, mask: Mask) -> Integers:
        """Count the cells of `mask` in each group."""
        return np.bincount(self.labels[mask], minlength=self.count)

    def paint(self, chosen: Mask) -> Mask:
        """Return the cells of the `chosen` groups."""
        return np.take(np.append(False, chosen[1:]), self.labels)
