"""The edit that takes back what cleaning did at a place."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..cleaning.edits.entries import Edit, Place
from ..cleaning.masks import Groups, corners_of, grow, points_of
from ..cleaning.pipeline import Cleaned
from ..errors import InputError
from ..grid import FREE, OCCUPIED, UNKNOWN

Cell = tuple[int, int]


def restoring_edits(cleaned: Cleaned, place: Place, reach: float) -> tuple[Cell, list[Edit]]:
    """Find a removed obstacle within `reach` metres, or else lost floor, or else an added wall.

    Return its row and column, and the edits that may bring it back. The last is sure to.
    """
    grid, before, after = cleaned.grid, cleaned.source.cells, cleaned.grid.cells
    click = complex(*grid.to_cells(np.array(place)) - 0.5)
    was_wall, is_wall = before == OCCUPIED, after == OCCUPIED
    lost_floor = (before == FREE) & (after == UNKNOWN)

    def edit(kind: str, corners: ArrayLike) -> Edit:
        places = grid.to_world(np.add(corners, 0.5)).round(3).tolist()
        return Edit(kind, tuple(map(tuple, places)))

    for changed in (was_wall & ~is_wall, lost_floor, is_wall & ~was_wall):
        cells = points_of(changed)
        if len(cells) and abs(cells - click).min() <= max(reach / grid.resolution, 1):
            column, row = corners_of(cells[abs(cells - click).argmin()]).tolist()
            labels = Groups.of(grow(changed)).labels  # a cell to spare: a growing map's cells shift
            patch = (labels == labels[row, column]).view(np.uint8)
            outline = cv2.findContours(patch, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0]
            room = [edit("inside", [(column, row)])] * (changed is lost_floor)
            return (row, column), [*room, edit("keep", outline[:, 0])]
    raise InputError("cleaning changed nothing there; the view of the changes shows where it did")
