"""Tell whether a map still lies in the frame in which its edits were made.

A fingerprint is pairs of points: one on a wall, then one on the open floor before it.
"""

import numpy as np

from ...arrays import Mask, Points
from ...errors import InputError
from ...grid import FREE, OCCUPIED, UNKNOWN, Grid
from ..evidence import Scale
from ..marks import LONG, Marks
from ..masks import DIAGONAL, distance_to, grow, points_of, sample, shrink
from .entries import Edits, Place

PAIRS, FEWEST = 48, 8
TOLERANCE = 0.15  # metres by which a loop closure may move a wall
LEAST_FIT = 0.8  # of the pairs that lie where the map is known
SHIFTS = np.arange(-30, 31) * 0.1  # metres; along a corridor, most pairs fit at any shift
TURNS = np.radians([-4, -2, 2, 4])  # and in a small building, at a slight turn
CLEARLY_MORE = 4  # pairs that fit, less twice those that do not


class MisfitError(InputError):
    """The edits were made on a map in another frame, or may have been."""


def fingerprint_of(grid: Grid) -> tuple[Place, ...]:
    """Choose pairs on the long walls, each as far from the earlier ones as can be."""
    cells, step = grid.trinary().cells, 3 * _tolerance(grid)
    occupied = cells == OCCUPIED
    marks = Marks.of(occupied & ~shrink(occupied))
    is_long = marks.sizes >= Scale(grid.resolution).span(LONG)
    walls = points_of(marks.paint(is_long | (marks.sizes[is_long].sum() < PAIRS)))
    walls = walls[:: len(walls) // PAIRS**2 + 1]
    around = (walls[:, None] + step * np.exp(2j * np.pi * np.arange(16) / 16)).round()
    room = sample(np.pad(distance_to(occupied) * (cells == FREE), 1), around + 1 + 1j)
    pairs = np.column_stack([walls, around[np.arange(len(walls)), room.argmax(axis=1)]])
    pairs = pairs[room.max(axis=1) > 0.7 * step]
    if len(pairs) < PAIRS:
        return ()
    chosen, gaps = [], np.full(len(pairs), np.inf)
    for _ in range(PAIRS):
        chosen += [*pairs[gaps.argmax()]]
        gaps = np.minimum(gaps, abs(pairs[:, 0] - chosen[-2]))
    places = grid.to_world(np.column_stack([np.real(chosen), np.imag(chosen)]) + 0.5)
    return tuple((x, y) for x, y in places.round(2).tolist())


def check_fit(edits: Edits, grid: Grid) -> None:
    """Raise a `MisfitError` unless the fingerprint fits, and does so in no other place better."""
    if not edits.fingerprint:
        return
    cells, pairs = grid.trinary().cells, np.reshape(edits.fingerprint, (-1, 2, 2)) @ (1, 1j)
    shifts, centre = (SHIFTS + 1j * SHIFTS[:, None]).reshape(-1, 1, 1), pairs.mean()
    turned = centre + (pairs - centre) * np.exp(1j * TURNS)[:, None, None, None]
    nearby = (turned + shifts[abs(shifts.ravel()) < 1]).reshape(-1, *pairs.shape)
    on_wall, on_floor = np.vstack([[pairs], pairs + shifts, nearby]).transpose(2, 0, 1)
    walls = grow(cells == OCCUPIED, _tolerance(grid))
    fits = _lie_in(walls, grid, on_wall) & _lie_in((cells == FREE) & ~walls, grid, on_floor)
    is_mapped = _lie_in(walls | (cells != UNKNOWN), grid, np.stack([on_wall, on_floor]))
    found, known = fits.sum(axis=1), is_mapped.all(axis=0).sum(axis=1)
    scores = found - 2 * (known - found)
    is_beaten = found[0] < known[0] and scores[0] < scores.max() - CLEARLY_MORE
    if known[0] < FEWEST:
        cause = f"only {known[0]} places of their fingerprint lie in what is mapped"
    elif found[0] < LEAST_FIT * known[0] or is_beaten:
        cause = f"its walls lie elsewhere ({found[0]} of {known[0]} places match)"
    else:
        return
    raise MisfitError(
        f"the edits do not fit this map: {cause}. If it is from a new SLAM run, make them anew; "
        "to apply them anyway, delete their 'fingerprint'"
    )


def _tolerance(grid: Grid) -> float:
    return max(TOLERANCE / grid.resolution, DIAGONAL)


def _lie_in(mask: Mask, grid: Grid, places: Points) -> Mask:
    # The blank rim stands for all that lies off the canvas.
    cells = grid.to_cells(np.stack([places.real, places.imag], axis=-1)) + 0.5
    return sample(np.pad(mask, 1), cells @ (1, 1j))
