"""The evidence of all tiles, split across time and laid out as one grid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Integers, Mask
from ...cleaning.evidence import Scale
from ...grid import Pose


@dataclass(frozen=True)
class Survey(Scale):
    """Arrays are `[y, x]`. `Persistence` and `Tile` explain them."""

    origin: Pose
    stays: Mask
    lately: Mask
    brief: Mask
    track: Mask
    looks: Integers
    cleared: Integers
    returns: Floats
    glints: Floats
    passes: Floats

    @classmethod
    def blank(cls, shape: tuple[int, int], resolution: float, origin: Pose) -> "Survey":
        """Return a survey in which nothing was seen."""
        masks = np.zeros((4, *shape), bool)
        counts, beams = np.zeros((2, *shape), np.uint8), np.zeros((3, *shape), np.float32)
        return cls(resolution, origin, *masks, *counts, *beams)

    @cached_property
    def share(self) -> Floats:
        """The share of the beams that reached each cell which ended in it."""
        return self.returns / (self.returns + self.passes + np.float32(1e-9))
