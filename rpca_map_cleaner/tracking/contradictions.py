"""Find where a finished route is wrong: there, other scans see through its walls."""

import numpy as np

from ..arrays import Mask, Points
from .planar import AT_REST
from .surfaces import surfaces_of
from .sweep import Sweep

SIGHT = 9.0  # metres; further off, a small error of heading moves a wall too far
WITNESSES, POINTS = 24, 100  # for each view, at most
FEWEST = 20  # points; what a view lacks of them counts as undisputed
STRETCH = 5  # views in a row; an opened door or a moved cart fills fewer
DISPUTED = 0.4  # share of their walls; on real drives with true poses it stays under 0.3


def contradicted(views: list[Sweep]) -> tuple[Mask, Mask]:
    """Tell which `views`, a metre apart, are contradicted: alone, and as part of a stretch."""
    origins, shares = np.array([view.origin for view in views]), []
    for view in views:
        near = np.flatnonzero(abs(origins - view.origin) < SIGHT)
        walls = _walls(view)
        doubts = sum(
            views[other].sees_through(walls) & (abs(walls - origins[other]) < SIGHT)
            for other in near[:: 1 + len(near) // WITNESSES]
        )
        shares.append(np.count_nonzero(doubts > 1) / max(len(walls), FEWEST))
    is_disputed = np.convolve(shares, np.ones(STRETCH) / STRETCH) > DISPUTED
    # The fault lies somewhere after the view before a stretch, so that one belongs to it.
    in_stretch = np.convolve(np.append(is_disputed, False), np.ones(STRETCH + 1), "valid") > 0
    return np.greater(shares, DISPUTED), in_stretch


def _walls(view: Sweep) -> Points:
    seen = surfaces_of(view, AT_REST)[0]
    walls = seen.points[(seen.normals != 0) & (abs(seen.points - view.origin) < SIGHT)]
    return np.asarray(walls[:: 1 + len(walls) // POINTS])
