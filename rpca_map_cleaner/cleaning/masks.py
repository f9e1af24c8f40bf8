"""Morphology on boolean masks. Lengths are in cells."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Integers, Mask, Pixels, Points

DIAGONAL = 1.5  # cells; the radius that takes in all eight neighbours
BAND_CELLS = 2**16
WIDEST_KERNEL = 12  # past this radius a distance transform is the faster way to grow a mask


def grow(mask: Mask, radius: float = DIAGONAL) -> Mask:
    """Add every cell within `radius`; by default the eight neighbours."""
    if not mask.any():
        return mask.copy()
    if radius > WIDEST_KERNEL:
        return distance_to(mask) <= radius
    steps = np.arange(-int(radius), int(radius) + 1)
    disc = np.hypot(steps, steps[:, None]) <= radius
    return cv2.dilate(mask.view(np.uint8), disc.view(np.uint8)).view(np.bool_)


def shrink(mask: Mask, radius: float = DIAGONAL) -> Mask:
    """Keep the cells whose whole disc lies in `mask`."""
    return ~grow(~mask, radius)


def fill_bays(mask: Mask, radius: int) -> Mask:
    """Add the holes and bays of `mask` into which no disc of `radius` fits."""
    radius = min(radius, max(mask.shape) // 3) + 1  # bounds the padding
    padded = shrink(grow(np.pad(mask, radius), radius - 1), radius - 1)
    return padded[radius:-radius, radius:-radius] | mask


def wide_parts(mask: Mask, width: int) -> Mask:
    """Keep what discs of `width` cells across can cover. Unlike a radius, a width may be even."""
    steps = np.arange(width) - (width - 1) / 2
    disc = (np.hypot(steps, steps[:, None]) <= np.hypot(steps[0], 0.9)).view(np.uint8)
    centres = cv2.erode(mask.view(np.uint8), disc, anchor=(width // 2,) * 2)
    return cv2.dilate(centres, disc, anchor=((width - 1) // 2,) * 2).view(np.bool_)


def spread(mask: Mask, within: Mask, steps: int) -> Mask:
    """Grow `mask` a step at a time, so that it does not jump a wall."""
    for _ in range(steps):
        mask = mask | grow(mask, 1) & within
    return mask


def reduced(mask: Mask, factor: int) -> Mask:
    """Turn each square of side `factor` into a cell, which is set if any of it was."""
    widened = cv2.dilate(mask.view(np.uint8), np.ones((factor, factor), np.uint8), anchor=(0, 0))
    return np.ascontiguousarray(widened[::factor, ::factor]).view(np.bool_)


def enlarged(mask: Mask, factor: int) -> Mask:
    """Turn each cell into a square of side `factor`."""
    return mask.repeat(factor, axis=1).repeat(factor, axis=0)


def points_of(mask: Mask) -> Points:
    """Return the cells of `mask` as x + iy, in the order of `array[mask]`."""
    rows, columns = np.divmod(np.flatnonzero(mask), mask.shape[1])
    return np.asarray(columns + 1j * rows)


def outline_of(mask: Mask) -> Points:
    """Return the cells on the rim of `mask`, which are all that a lidar could have seen."""
    return points_of(mask & ~shrink(mask))


def linked_outline(mask: Mask) -> Points:
    """Return the rim of `mask` and the points between its cells: turned, they leave no gap."""
    rim = outline_of(mask)
    links = [rim[sample(mask, rim + step)] + step / 2 for step in (1, 1j, 1 + 1j, 1 - 1j)]
    return np.concatenate([rim, *links])


def rims_of(mask: Mask) -> tuple[Points, Integers]:
    """Return the cells along each outer and inner rim of `mask` in turn, and each rim's length."""
    rims = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    cells = np.concatenate([np.zeros((0, 1, 2), np.float32), *rims], dtype=np.float32)
    return cells.view(np.complex64).ravel(), np.array([len(rim) for rim in rims], np.intp)


def one_cell_each(mask: Mask) -> Points:
    """Return a cell of each connected group. For a few small groups, labelling is much slower."""
    rims = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return np.array([complex(*rim[0, 0]) for rim in rims], complex)


def sample(image: Pixels, points: Points) -> Pixels:
    """Return the value of the cell nearest to each point."""
    return np.asarray(image.take(_nearest_cells(points, image.shape)))


def mask_of(points: Points, shape: tuple[int, ...]) -> Mask:
    """Return the cell nearest to each point."""
    mask = np.zeros(shape, bool)
    mask.put(_nearest_cells(points, shape), True)
    return mask


def _nearest_cells(points: Points, shape: tuple[int, ...]) -> Integers:
    rows, columns = (np.rint(part).astype(np.intp) for part in (points.imag, points.real))
    return np.asarray(np.ravel_multi_index((rows, columns), shape, mode="clip"))


def count_around(mask: Mask, radius: int) -> Pixels:
    """Count the cells of `mask` in the square around each cell."""
    size = (2 * radius + 1, 2 * radius + 1)
    return cv2.boxFilter(mask.view(np.uint8), cv2.CV_16U, size, normalize=False)


def distance_to(mask: Mask) -> Floats:
    """Return each cell's distance to the nearest cell of `mask`."""
    distance = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.asarray(distance, np.float32)


def draw_lines(shape: tuple[int, ...], lines: Iterable[Points]) -> Mask:
    """Return the cells of the polylines. No four-connected path crosses them."""
    image = np.zeros(shape, np.uint8)
    cv2.polylines(image, [corners_of(line) for line in lines], False, 1)
    return image.view(np.bool_)


def corners_of(points: Points) -> Integers:
    """Return `points` as the (n, 2) array that OpenCV draws."""
    return np.asarray(np.rint(np.stack([points.real, points.imag], axis=-1)), np.int32)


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
        # Labels come in long runs, so only each run's first cell and length are counted.
        labels = self.labels[mask]
        starts = np.flatnonzero(np.append(True, labels[1:] != labels[:-1])[: len(labels)])
        lengths = np.diff(starts, append=len(labels))
        return np.bincount(labels[starts], lengths, self.count).astype(np.intp)

    def touching(self, mask: Mask) -> Mask:
        """Tell which groups hold a cell of `mask`."""
        return np.asarray(self.tally(mask) > 0)

    def centres(self, mask: Mask) -> Points:
        """Return the mean of the cells of `mask` in each group."""
        sums = np.zeros(self.count, complex)
        np.add.at(sums, self.labels[mask], points_of(mask))
        return np.asarray(sums / np.maximum(self.tally(mask), 1))

    def directions(self, mask: Mask) -> Floats:
        """Return the angle along which the cells of `mask` stretch in each group."""
        labels, squares = self.labels[mask], np.zeros(self.count, complex)
        np.add.at(squares, labels, (points_of(mask) - self.centres(mask)[labels]) ** 2)
        return np.asarray(np.angle(squares) / 2)

    def extents(self, mask: Mask) -> tuple[Floats, Floats]:
        """Return the length and the width of the cells of `mask` in each group, at any angle."""
        turned = np.outer(points_of(mask), np.exp(1j * np.linspace(0, np.pi, 16, False))).real
        low, high = np.full((self.count, 16), np.inf), np.full((self.count, 16), -np.inf)
        np.minimum.at(low, self.labels[mask], turned)
        np.maximum.at(high, self.labels[mask], turned)
        spans = np.maximum(high - low + 1, 0)
        return spans.max(axis=1), spans.min(axis=1)

    def paint(self, chosen: Mask) -> Mask:
        """Return the cells of the `chosen` groups."""
        table, mask = np.append(False, chosen[1:]), np.zeros(self.labels.shape, bool)
        for rows in self._bands() if table.any() else ():
            table.take(self.labels[rows], out=mask[rows], mode="wrap")
        return mask

    def joined_to(self, mask: Mask) -> Mask:
        """Return the cells of the groups that hold a cell of `mask`."""
        return self.paint(self.touching(mask))

    def is_largest_in(self, wholes: "Groups", mask: Mask) -> Mask:
        """Tell which groups are the largest in their one of `wholes`. `mask` holds their cells."""
        whole_of, largest = np.zeros(self.count, np.intp), np.zeros(wholes.count, np.intp)
        whole_of[self.labels[mask]] = wholes.labels[mask]
        np.maximum.at(largest, whole_of, sizes := self.tally(mask))
        return np.asarray(sizes == largest[whole_of])

    def _bands(self) -> Iterator[slice]:
        """numpy widens every label that it indexes with; a band at a time, that stays in cache."""
        height, width = self.labels.shape
        step = max(1, BAND_CELLS // width)
        return (slice(top, top + step) for top in range(0, height, step))
