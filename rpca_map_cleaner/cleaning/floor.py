"""The floor that remains: no fans, no single rays, no pinholes."""

import numpy as np

from ..arrays import Mask
from .layers import SLACK, Layers
from .leaks import Leaks
from .masks import Groups, grow, shrink

RAY_WIDTH = 0.2  # metres; thinner free space with the unknown on both sides is a few rays
PATCH_AREA = 2.0  # m2; a smaller patch cut off from every room is what is left of a fan,
PATCH_WALLS = 0.2  # unless this share of it lies along a wall


def observed_floor(layers: Layers, free: Mask, standing: Mask, leaks: Leaks) -> Mask:
    """Return the well-observed part of `free`, with its pinholes filled."""
    floor = free & ~leaks.fans
    holes = Groups.of(layers.pinholes)
    floor |= layers.pinholes & ~holes.paint(holes.touching(grow(~floor & ~layers.pinholes)))
    solid = _without_rays(layers, floor, standing)
    patches = Groups.of(solid)
    sizes = patches.tally(solid)
    drivable = patches.tally(leaks.ways & solid)
    keep = (sizes * layers.resolution**2 > PATCH_AREA) | (drivable == max(drivable.max(), 1))
    along_walls = patches.tally(solid & grow(standing, 1.5 * layers.grain))
    keep |= (along_walls > PATCH_WALLS * sizes) & ~patches.touching(grow(leaks.glazed, 3))
    # A first scan may be all rays, and is still the robot's only floor.
    return patches.paint(keep) if keep[1:].any() else floor


def _without_rays(layers: Layers, floor: Mask, standing: Mask) -> Mask:
    """Drop floor that is thin between unknown cells; never so much that the robot fits in it."""
    radius = min(layers.robot_radius, RAY_WIDTH / 2 / layers.resolution) + SLACK
    wide = grow(shrink(floor | standing | layers.pinholes, max(radius, 1)), max(radius, 1) + 1)
    skirting = grow(standing, 2 * layers.grain) & grow(wide & floor, 3 * layers.grain)
    return np.asarray(floor & (wide | skirting))
