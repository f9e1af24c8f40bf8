"""The evidence of all tiles, split across time and laid out as one grid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Integers, Mask
from ...cleaning.evidence import Scale
from ...grid import Pose

GLINT_SHARE = 1 / 3  # of a cell's returns


@dataclass(frozen=True)
class Survey(Scale):
    """Arrays are `[y, x]`. `Verdict` explains the first five, and `Tile` the others."""

    origin: Pose
    stays: Mask
    looks: Integers
    present: Mask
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
        stays, present, lately, brief, track = np.zeros((5, *shape), bool)
        returns, glints, passes = np.zeros((3, *shape), np.float32)
        looks = np.zeros(shape, np.uint8)
        return cls(
            resolution,
            origin,
            stays,
            looks,
            present,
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

    @cached_property
    def glinting(self) -> Mask:
        """The cells in which lone returns are common, as they are not on people or walls."""
        return np.asarray(self.glints > GLINT_SHARE * np.maximum(self.returns, 1))
