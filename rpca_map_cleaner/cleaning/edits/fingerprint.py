"""Tell whether a map still lies in the frame in which its edits were made."""

import numpy as np

from ...arrays import Floats, Mask
from ...errors import InputError
from ...grid import OCCUPIED, UNKNOWN, Grid
from ..evidence import Scale
from ..marks import LONG, Marks
from ..masks import DIAGONAL, grow, points_of, sample, shrink
from .entries import Edits, Place

POINTS, FEWEST = 64, 12
TOLERANCE = 0.15  # metres by which a loop closure may move a wall
LEAST_FIT = 0.7  # of the points that lie where the map is known
SHIFTS = np.arange(-30, 31) * 0.1  # metres; along a corridor, most points fit at any shift
CLEARLY_MORE = 3  # points


class MisfitError(InputError):
    """The edits were made on a map in another frame."""

    def __init__(self, found: int, total: int) -> None:
        super().__init__(
            f"the edits do not fit this map: its walls lie elsewhere ({found} of {total} points "
            "match), as after a new SLAM run. Make them anew, or delete their 'fingerprint'"
        )


def fingerprint_of(grid: Grid) -> tuple[Place, ...]:
    """Return points on the long walls, each as far from the earlier ones as can be."""
    occupied = grid.trinary().cells == OCCUPIED
    marks = Marks.of(occupied & ~shrink(occupied))
    walls = points_of(marks.paint(marks.sizes >= Scale(grid.resolution).span(LONG)))
    if len(walls) < POINTS:
        return ()
    walls = walls[:: len(walls) // POINTS**2 + 1]
    chosen, gaps = [], np.full(len(walls), np.inf)
    for _ in range(POINTS):
        chosen.append(walls[gaps.argmax()])
        gaps = np.minimum(gaps, abs(walls - chosen[-1]))
    places = grid.to_world(np.column_stack([np.real(chosen), np.imag(chosen)]) + 0.5)
    return tuple((x, y) for x, y in places.round(2).tolist())


def check_fit(edits: Edits, grid: Grid) -> None:
    """Raise a `MisfitError` unless the fingerprint lies on walls, and at no other shift better."""
    if not edits.fingerprint:
        return
    cells, places = grid.trinary().cells, np.array(edits.fingerprint)
    walls = grow(cells == OCCUPIED, max(TOLERANCE / grid.resolution, DIAGONAL))
    shifts = np.stack(np.meshgrid(SHIFTS, SHIFTS), axis=-1).reshape(-1, 1, 2)
    found, known = (int(_count(mask, grid, places)) for mask in (walls, walls | (cells != UNKNOWN)))
    best = _count(walls, grid, places + shifts).max()
    if found < max(FEWEST, LEAST_FIT * known, best - CLEARLY_MORE):
        raise MisfitError(found, len(places))


def _count(mask: Mask, grid: Grid, places: Floats) -> Floats:
    # The blank rim stands for all that lies off the canvas.
    return np.asarray(sample(np.pad(mask, 1), (grid.to_cells(places) + 0.5) @ (1, 1j)).sum(axis=-1))
