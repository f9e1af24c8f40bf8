"""The edit that takes back what cleaning did at a place."""

import cv2
import numpy as np

from ..cleaning.edits.entries import Edit, Place
from ..cleaning.masks import Groups, grow, points_of
from ..cleaning.pipeline import Cleaned
from ..errors import InputError
from ..grid import FREE, OCCUPIED


def restoring_edit(cleaned: Cleaned, place: Place, reach: float) -> Edit:
    """Bring back a removed obstacle within `reach` metres, or else lost floor, or open a seal."""
    grid, before, after = cleaned.grid, cleaned.source.cells, cleaned.grid.cells
    click = complex(*grid.to_cells(np.array(place)) - 0.5)
    was_wall, is_wall = before == OCCUPIED, after == OCCUPIED
    lost_floor = (before == FREE) & (after != FREE) & ~is_wall
    for changed in (was_wall & ~is_wall, lost_floor, is_wall & ~was_wall):
        cells = points_of(changed)
        if not len(cells) or abs(cells - click).min() > max(reach / grid.resolution, 1):
            continue
        cell = cells[abs(cells - click).argmin()]
        if changed is lost_floor:
            kind, corners = "inside", np.array([[cell.real, cell.imag]])
        else:  # with a cell to spare, as a growing map's cells shift
            labels = Groups.of(grow(changed)).labels
            mark = (labels == labels[int(cell.imag), int(cell.real)]).view(np.uint8)
            outlines = cv2.findContours(mark, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
            kind, corners = "keep", outlines[0][:, 0]
        return Edit(kind, tuple(map(tuple, grid.to_world(corners + 0.5).round(3).tolist())))
    raise InputError("cleaning changed nothing there; the view of the changes shows where it did")
