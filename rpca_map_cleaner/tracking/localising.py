"""Match sweeps to a saved map, and tell when they do not fit it."""

import math
from typing import NamedTuple

from ..errors import InputError
from .anchoring import JUMP
from .contradictions import SIGHT
from .matching import Match, match
from .planar import AT_REST, Planar
from .reference import Reference
from .surfaces import SPACING, surfaces_of
from .sweep import Sweep
from .tracker import ENOUGH, WIDE

TELLING = 2.0  # metres of wall; a sweep that meets fewer in the map says nothing of its pose
AGREED = 0.4  # the least share of them that are the map's; the rest may be new furniture
SEEN_THROUGH = 0.3  # the most of the map's walls that it may see through, for each that it meets
SETTLED = 2.0  # seconds for which sweeps must fit before they are believed


class Located(NamedTuple):
    """Where a sweep fits best. `fits` is None if the map has too little there to say."""

    found: Match
    net: float  # metres of wall that agree, less those that do not
    fits: bool | None
    agreed: float = 0.0


def locate(sweep: Sweep, guess: Planar, known: Reference) -> Located:
    """Match `sweep` near `guess`, which is the pose in `known` of the sweep's own `pose`."""
    seen = surfaces_of(sweep, AT_REST)[0].moved(sweep.pose.inverse())
    found = match(seen[:: 1 + len(seen) // ENOUGH], known.walls, guess, WIDE).firmly(guess)
    fit = known.fit_of(seen[seen.normals != 0].moved(found.pose), SPACING)
    near = known.walls[abs(known.walls.points - found.pose.shift) < SIGHT]
    facing = near.points[((found.pose.shift - near.points) * near.normals.conj()).real > 0]
    through = (
        known.step * sweep.sees_through((sweep.pose @ found.pose.inverse()).apply(facing)).sum()
    )
    if fit.agreed + fit.disputed + through < TELLING:
        return Located(found, 0.0, None)
    fits = bool(fit.share > AGREED and through < SEEN_THROUGH * fit.agreed)
    return Located(found, fit.net - through, fits, fit.agreed)


class Localiser:
    """Checks and refines the poses that AMCL gives to a stream."""

    def __init__(self, known: Reference) -> None:
        self._known, self._fits_since = known, math.inf
        self._frame = AT_REST  # the smooth frame in the map's, at the last sweep

    def placed(self, smooth: Sweep, told: Sweep, time: float) -> Sweep | None:
        """Return `told` where it fits, or None until that can be believed."""
        if not len(self._known.walls):
            raise InputError("the base map has no walls to match scans to, so it is not updated")
        has_jumped = (self._frame @ smooth.pose).to(told.pose).size() > JUMP
        self._frame = told.pose @ smooth.pose.inverse()
        found, _, fits, _ = locate(told, told.pose, self._known)
        if has_jumped or fits is False:
            self._fits_since = math.inf
        if fits:
            self._fits_since = min(self._fits_since, time)
        if self._fits_since == math.inf:
            raise InputError(
                "the scans do not fit the base map, so it is not being updated; "
                "localisation may be lost: give AMCL the robot's pose"
            )
        pose = found.pose if fits else told.pose
        return (
            told.placed(pose @ told.pose.inverse()) if time - self._fits_since >= SETTLED else None
        )
