"""The evidence of all tiles, split across time and laid out as one grid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Integers, Mask
from ...cleaning.evidence import Scale
from ...grid import Pose


@dataclass(frozen=True)
class Survey(Scale):
    """Arrays are `[y, x]`. `Persistence` explains the first four, and `Tile` the others."""

    origin: Pose
    stays: Mask
    looks: Integers
    lately: Mask
    brief: Mask
    returns: Floats
    glints: Floats
    passes: Floats
    cleared: Integers
    track: Mask

    @classmethod
    def blank(cls, shape: tuple[int, int], resolution: float, origin: Pose) -> "Survey":
        """Return a survey in which nothing was seen."""
        stays, lately, brief, track = np.zeros((4, *shape), bool)
        returns, glints, passes = np.zeros((3, *shape), np.float32)
        looks = np.zeros(shape, np.uint8)
        return cls(
            resolution,
            origin,
            stays,
            looks,
            lately,
            brief,
            returns,
            glints,
            passes,
            looks.copy(),
            track,
        )

    @cached_property
    def share(self) -> Floats:
        """The share of the beams that reached each cell which ended in it."""
        return self.returns / (self.returns + self.passes + np.float32(1e-9))
