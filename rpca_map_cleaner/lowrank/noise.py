"""The dense noise of stable principal component pursuit: its weight, and its level."""

import math

import numpy as np

from ..arrays import Floats
from .shrinkage import Shrunk

DEVIATIONS = 3.0  # an entry this far out goes to S, and L's threshold clears the noise's spectrum
BARELY = 1 / 3  # of L's threshold: how far past it many clipped errors lift a singular value
MEDIAN_DEVIATION = 0.6745  # of a normal distribution
SAMPLE = 2048  # entries, whose median is within about 3% of that of all
STRIDE = 2**31 - 1  # a prime, so that the sample is in step with no row or column


def allowance_for(level: Floats, shape: tuple[int, ...]) -> Floats:
    """Return tau of the term |X - L - S|^2 / (2 tau), for noise of this standard deviation."""
    return DEVIATIONS * math.sqrt(max(shape[1:])) * level


def unshrunk(values: Floats, allowance: Floats) -> Floats:
    """Return L's singular values without the bias of the noise's term, and those of noise as 0."""
    return np.asarray((values + allowance) * (values > BARELY * allowance), values.dtype)


def estimated_level(data: Floats, seen: Floats | None, fit: Shrunk, allowance: Floats) -> Floats:
    """Return the standard deviation of what `fit` leaves of `data`, gross errors aside."""
    _, m, n = data.shape
    rows, columns = np.divmod(np.arange(min(SAMPLE, m * n)) * STRIDE % (m * n), n)
    left = fit.left[..., rows] * (fit.values + allowance) * (fit.values > 0)  # unbiased
    sizes = np.abs(data[:, rows, columns] - np.einsum("bks,bks->bs", left, fit.right[..., columns]))
    if seen is not None:
        sizes[seen[:, rows, columns] == 0] = np.inf
    gross = np.where(allowance > 0, allowance / math.sqrt(max(m, n)), np.inf)[:, 0]
    middle = (sizes < gross).sum(axis=1, keepdims=True) // 2
    median = np.take_along_axis(np.sort(sizes), middle, axis=1)[..., None]
    return np.asarray(np.nan_to_num(median, posinf=0) / MEDIAN_DEVIATION, data.dtype)
