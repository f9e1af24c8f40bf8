"""Thin walls down to the cells that hold them together."""

import numpy as np

from ..arrays import Mask

# A cell's neighbours as (row, column) steps, anticlockwise from the east. Even ones share a side.
AROUND = np.array([(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)])


def thinned(solid: Mask, layers: int) -> Mask:
    """Peel up to `layers` of cells off `solid`, never parting or piercing a wall. A post may go."""
    padded = np.pad(solid, 1)
    steps, flat = AROUND @ (padded.shape[1], 1), padded.ravel()
    cells = np.flatnonzero(flat)
    for side in [0, 4, 2, 6] * layers:  # one side at a time, or a wall two cells thick would go
        exposed = cells[flat[cells] & ~flat[cells + steps[side]]]
        around = flat[exposed[:, None] + steps]
        # Yokoi's connectivity number: the count of separate pieces among the neighbours.
        pieces = (~around & (np.roll(around, -1, 1) | np.roll(around, -2, 1)))[:, ::2].sum(axis=1)
        flat[exposed[pieces == 1]] = False
    return padded[1:-1, 1:-1]
