"""Where the robot stands when the world opens."""

import numpy as np

from ..cleaning.masks import Groups, distance_to, points_of
from ..errors import InputError
from ..grid import FREE, Grid, Pose
from .robot import RADIUS


def start_pose(grid: Grid, wanted: Pose | None) -> Pose:
    """Return `wanted` if the robot fits there, or without one the place with the most room.

    That is within walls if any such place is wide enough: some maps paint the outdoors as free too.
    """
    free = grid.cells == FREE
    room = distance_to(~np.pad(free, 1))[1:-1, 1:-1]
    fits = (room - 1) * grid.resolution >= RADIUS
    if not fits.any():
        raise InputError(f"the map has no free place {2 * RADIUS:g} m wide for the robot")
    if wanted:
        column, row = np.floor(grid.to_cells(np.array(wanted[:2]))).astype(int)
        if not (0 <= row < len(fits) and 0 <= column < fits.shape[1] and fits[row, column]):
            places = grid.places(points_of(fits))
            nearest = places[abs(places - complex(wanted.x, wanted.y)).argmin()]
            raise InputError(
                f"the robot has no free floor at the start {wanted.x:g} {wanted.y:g}; "
                f"the nearest is at {nearest.real:.3f} {nearest.imag:.3f}"
            )
        return wanted
    areas = Groups.of(np.pad(free, 1, constant_values=True))
    indoors = fits & (areas.labels[1:-1, 1:-1] != areas.labels[0, 0])
    row, column = divmod(int((room * (indoors if indoors.any() else fits)).argmax()), room.shape[1])
    return Pose(*grid.to_world(np.array([column, row]) + 0.5).round(3).tolist())
