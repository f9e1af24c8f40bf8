"""Find scatter: clouds of specks that follow no line, as returns through frosted glass make."""

import cv2
import numpy as np

from ..arrays import Floats, Mask, Points

BIN, BINS = 0.25, 5  # each place is judged in a square of 5 x 0.25 metres around it
FEWEST = 5  # places in that square
NARROWEST = 0.13  # metres of deviation from the best line; a dotted wall has far less


def in_scatter(places: Points, weight: float) -> Mask:
    """Tell which `places`, in metres and each counting `weight`, lie in a wide cloud."""
    if len(places) == 0:
        return np.zeros(0, bool)
    x, y = places.real, places.imag
    rows, columns = (y // BIN).astype(int), (x // BIN).astype(int)
    shape = (rows.max() + 1, columns.max() + 1)
    bins = rows * shape[1] + columns

    def total(values: Floats) -> Floats:
        binned = np.bincount(bins, values, shape[0] * shape[1]).reshape(shape)
        sums = cv2.boxFilter(binned, -1, (BINS, BINS), None, (-1, -1), False, cv2.BORDER_CONSTANT)
        return np.asarray(sums.take(bins))

    count = total(np.ones(len(places))).round()
    mean_x, mean_y = total(x) / count, total(y) / count
    xx, yy = total(x * x) / count - mean_x**2, total(y * y) / count - mean_y**2
    xy = total(x * y) / count - mean_x * mean_y
    least_variance = (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)
    return np.asarray((count * weight >= FEWEST) & (least_variance > NARROWEST**2))
