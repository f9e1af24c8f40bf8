"""During a gap in the scans, the wheels may have veered, or the robot may have been carried."""

import numpy as np

from .anchoring import ASKEW
from .contradictions import SIGHT
from .matching import PINNED, Match
from .planar import Planar
from .surfaces import Surfaces
from .sweep import Sweep

LEEWAY = 0.3  # share of a step, and of a metre more, by which poor wheels err
SAME_PLACE = 0.75  # the fit of a view that was seen before; like corners reach 0.7
CHANCE = 0.12  # share of a scan's points that agree, or see through walls, by chance


def is_possible(found: Match, last: Planar, driven: Planar) -> bool:
    """Say whether the lidar can have got to `found`. A like corner elsewhere often fits better.

    It is near where it was `driven`, unless it is clearly at a place that it has seen.
    """
    is_near = (last @ driven).to(found.pose).size(1) < LEEWAY * (driven.size(1) + 1)
    return bool(is_near or (found.fit > SAME_PLACE and found.pinned > PINNED))


def is_vouched_for(found: Match, sweep: Sweep, count: int, known: Surfaces, veered: float) -> bool:
    """Say whether a `sweep` of `count` points may lie where the wheels put it.

    It must fit more `known` walls than it sees through. If it does hardly either, the wheels
    must have `veered` little.
    """
    walls = known.points[(known.normals != 0) & (abs(known.points - found.pose.shift) < SIGHT)]
    disputed = np.count_nonzero(sweep.placed(found.pose).sees_through(walls))
    return bool(
        disputed < max(found.fit, CHANCE) * count and (found.fit > CHANCE or veered < ASKEW)
    )
