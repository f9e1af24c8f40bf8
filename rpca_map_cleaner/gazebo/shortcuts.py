"""Which runs of an outline's corners could be replaced by one straight edge."""

import numpy as np

from ..arrays import Floats, Integers, Mask, Points

LONGEST_RUN = 400  # corners; bounds the work on a long slanted wall, at one more edge for each
ROUNDING = 1e-9


def rings(outline: Integers) -> list[Integers]:
    """Return each loop of corners, with its first repeated at the end.

    Cells that touch only at a corner share one loop, so that a thin diagonal wall is one piece.
    """
    leaving: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for x0, y0, x1, y1 in sorted(outline.reshape(-1, 4).tolist()):
        leaving.setdefault((x0, y0), []).append((x1, y1))
    loops = []
    for start, ends in leaving.items():
        while ends:
            loop = [start, ends.pop()]
            while loop[-1] != start:
                (x0, y0), (x, y) = loop[-2:]
                choices = leaving[x, y]
                choices.sort(key=lambda end: (y - y0) * (end[0] - x) - (x - x0) * (end[1] - y))
                loop.append(choices.pop())  # the right turn
            loops.append(np.array(loop))
    return loops


def shortcuts(loops: list[Integers], core: Mask, tolerance: float) -> list[Integers]:
    """Return, for each corner of the joined `loops`, the later ones that it could lead straight to.

    Such an edge passes within `tolerance` of the corners that it skips, and leaves the `core`
    cells behind them on its left. Each corner and centre narrows the cone of directions that do.
    """
    corners = np.concatenate(loops) @ np.array([1, 1j])
    lengths = np.array([len(loop) for loop in loops])
    last = np.repeat(lengths.cumsum() - 1, lengths)
    steps = np.append(np.diff(corners), 0) * (np.arange(len(corners)) < last)
    along = np.exp(1j * np.angle(steps))
    behind = _core_behind(corners, steps, core, tolerance)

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
        going = (low <= high + ROUNDING) & (ends < last[starts])
        starts, low, high = starts[going], low[going], high[going]
        if not starts.size:
            break
    pairs = np.concatenate(found)
    counts = np.bincount(pairs[:, 0], minlength=len(corners))
    return np.split(pairs[np.argsort(pairs[:, 0], kind="stable"), 1], counts.cumsum()[:-1])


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
