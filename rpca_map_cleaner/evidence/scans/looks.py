"""A look: what a few successive sweeps saw of each cell."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Integers, Pixels, Points
from ...cleaning.evidence import GRAIN, Scale
from ...cleaning.masks import DIAGONAL, shrink
from ...scan import MIN_RANGE
from ...tracking.sweep import Sweep

SUBCELL_BITS = 4
SAME_SURFACE = 0.03  # share of the range, beyond the noise, by which beams on one surface differ
GLINT_DEPTH = 0.3  # metres by which a lone return stands before the beams beside it
LEG_BEAMS = 0.07  # metres between beams, up to which a person's leg returns more than one


@dataclass(frozen=True)
class Look:
    """Counts over a window of the map whose lowest cell is (`left`, `bottom`)."""

    left: int
    bottom: int
    returns: Pixels  # beams that ended in the cell
    hits: Pixels  # true where one of them was not known to be passing
    glints: Pixels  # the beams that stood alone, as returns from glass do
    crossings: Pixels  # sweeps that saw across the cell
    seen_through: Pixels  # true where they saw across every cell around it too, and hit none
    track: Pixels  # 1 where the lidar itself went
    viewpoint: complex  # in cells of the map
    spacing: float  # radians between beams

    @classmethod
    def of(cls, sweeps: Sequence[Sweep], resolution: float) -> "Look":
        """Draw `sweeps` into cells of side `resolution`."""
        ends = np.concatenate([sweep.returns for sweep in sweeps]) / resolution
        path = np.array([sweep.origin for sweep in sweeps]) / resolution
        extent = np.concatenate([ends, path])
        left, bottom = int(extent.real.min() // 1) - 1, int(extent.imag.min() // 1) - 1
        shape = int(extent.imag.max() - bottom) + 2, int(extent.real.max() - left) + 2
        corner = complex(left, bottom)

        crossings, swept, track = np.zeros((3, *shape), np.uint8)
        glints = []
        for sweep in sweeps:
            outline, lone = _read_beams(sweep, resolution / 2)
            swept.fill(0)
            cv2.fillPoly(
                swept, [_vertices(outline / resolution - corner)], (1,), shift=SUBCELL_BITS
            )
            crossings += swept
            glints.append(lone)
        line = _vertices(np.append(path, path[-1]) - corner)
        cv2.polylines(track, [line], False, (1,), shift=SUBCELL_BITS)
        staying = np.concatenate([each.staying for each in sweeps]) / resolution
        hits = _counts(staying - corner, shape)
        lone = _counts(np.concatenate(glints) / resolution - corner, shape)
        return cls(
            left,
            bottom,
            np.maximum(hits, lone),  # a pane before open sky returns as rarely as a passer-by
            hits > 0,
            lone,
            crossings,
            # The margin of a cell absorbs pose error, or grazing beams would wear walls away.
            shrink((crossings > 0) & (hits == 0), DIAGONAL * Scale(resolution).grain),
            track,
            complex(path.mean()),
            sweeps[0].spacing,
        )


def _read_beams(sweep: Sweep, margin: float) -> tuple[Points, Points]:
    """Return the outline of the space that `sweep` shows to be empty, and its lone returns.

    Only a beam that agrees with a neighbour clears space, and no further than either reaches.
    """
    ranges: Floats = np.maximum(abs(sweep.rays), MIN_RANGE)  # a beam may point straight down
    padded = np.concatenate([[np.nan], ranges, [np.nan]])
    before, after = padded[:-2], padded[2:]
    slack = GRAIN + SAME_SURFACE * ranges
    in_line = 2 * before * after / (before + after)  # the range to a flat wall through both
    mismatch = np.fmin(np.fmin(abs(before - ranges), abs(after - ranges)), abs(in_line - ranges))
    beside = np.fmin(before, after)
    reach = np.fmin(beside, ranges) - margin
    outline = np.where((mismatch < slack) & (reach > 0), sweep.rays * (reach / ranges), 0)
    is_lone = (ranges > 0) & ~(beside < ranges + GLINT_DEPTH)
    is_lone &= (ranges * sweep.spacing < LEG_BEAMS) | np.isnan(before + after)
    return np.append(outline, 0) + sweep.origin, sweep.points[is_lone]


def _counts(points: Points, shape: tuple[int, int]) -> Pixels:
    flat = points.imag.astype(np.intp) * shape[1] + points.real.astype(np.intp)
    counts = np.zeros(shape, np.uint16)
    counts.put(*np.unique(flat, return_counts=True))
    return counts


def _vertices(points: Points) -> Integers:
    """Return cell coordinates as OpenCV draws them: from cell centres, in fixed point."""
    scaled = (points - (0.5 + 0.5j)) * 2**SUBCELL_BITS
    return np.asarray(np.rint(scaled.view(np.float64)), np.int32).reshape(-1, 2)
