"""Which runs of an outline's corners could be replaced by one straight edge."""

import numpy as np

from ..arrays import Floats, Integers, Mask, Points
from .chords import THINNEST

LONGEST_RUN = 400  # corners; bounds the work on a long slanted wall, at one more edge for each
ROUNDING = 1e-9


def shortcuts(corners: Points, sizes: Integers, core: Mask, tolerance: float) -> Integers:
    """Return the pairs of `corners`, in loops of these `sizes`, that a straight edge could join.

    Such an edge passes within `tolerance` of the corners that it skips, and leaves the `core`
    cells behind them on its left. Each corner and centre narrows the cone of directions that do.
    """
    last = np.repeat(np.cumsum(sizes + 1) - 1, sizes + 1)
    steps = np.append(np.diff(corners), 0) * (np.arange(len(corners)) < last)
    along = np.exp(1j * np.angle(steps))
    behind = _core_behind(corners, steps, core, tolerance)

    _, place, passes = np.unique(corners, return_inverse=True, return_counts=True)
    is_neck = passes[place] > 1

    starts = np.flatnonzero(np.arange(len(corners)) < last)
    low, high = np.full(len(starts), -np.pi), np.full(len(starts), np.pi)
    found = []
    for run in range(1, LONGEST_RUN + 1):
        ends = starts + run
        end = (corners[ends] - corners[starts]) / along[starts]
        centres = (behind[:, ends - 1] - corners[starts]) / along[starts]
        high = np.minimum(high, np.angle(centres).min(axis=0))
        heading = np.angle(end)
        fits = (low <= heading + ROUNDING) & (heading <= high + ROUNDING) & (abs(end) > 0)
        found.append(np.column_stack([starts[fits], ends[fits]]))
        spread = _half_angle(tolerance, abs(end))
        low, high = np.maximum(low, heading - spread), np.minimum(high, heading + spread)
        necks = is_neck[ends]  # where cells touch diagonally, the wall has no thickness to lose
        high[necks] = np.minimum(high, heading - _half_angle(THINNEST, abs(end)))[necks]
        going = (low <= high + ROUNDING) & (ends < last[starts])
        starts, low, high = starts[going], low[going], high[going]
        if not starts.size:
            break
    return np.concatenate(found)


def _core_behind(starts: Points, steps: Points, core: Mask, tolerance: float) -> Points:
    """Return the first and the last centre among the nearest core cells behind each edge.

    An edge with none within the tolerance gets two places further in.
    """
    lengths = abs(steps).astype(np.intp).clip(1)
    firsts = lengths.cumsum() - lengths
    edge = np.repeat(np.arange(len(steps)), lengths)
    along = np.exp(1j * np.angle(steps))[edge]
    places = np.arange(len(edge)) - firsts[edge] + 0.5
    depths = np.arange(int(tolerance) + 2) + 0.5
    centres = starts[edge, None] + along[:, None] * (places[:, None] + 1j * depths)
    rows = centres.imag.astype(np.intp).clip(0, core.shape[0] - 1)
    columns = centres.real.astype(np.intp).clip(0, core.shape[1] - 1)
    depth = (core[rows, columns] | (depths == depths[-1])).argmax(axis=1)
    nearest = np.flatnonzero(depth == np.minimum.reduceat(depth, firsts)[edge])
    bounds = np.stack([nearest.searchsorted(firsts), nearest.searchsorted(firsts + lengths) - 1])
    return np.asarray(centres[nearest[bounds], depth[nearest[bounds]]])


def _half_angle(radius: float, distances: Floats) -> Floats:
    """Return how far a ray may turn from a disc's centre and still touch the disc."""
    sines = radius / np.maximum(distances, radius)
    return np.where(distances > radius, np.arcsin(sines), 2 * np.pi)
