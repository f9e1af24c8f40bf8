"""The evidence of all tiles, split across time and laid out as one grid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Integers, Mask
from ...grid import Pose
from ..evidence import Scale

GLINT_SHARE = 1 / 3  # of a cell's returns
GLASS_SHARE = 0.015  # of the beams: glass returns a few in a hundred, dust far fewer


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
    track: Mask

    @classmethod
    def blank(cls, shape: tuple[int, int], resolution: float, origin: Pose) -> "Survey":
        """Return a survey in which nothing was seen."""
        stays, present, lately, brief, track = np.zeros((5, *shape), bool)
        returns, glints, passes = np.zeros((3, *shape), np.float32)
        looks = np.zeros(shape, np.uint8)
        return cls(
            resolution, origin, stays, looks, present, lately, brief, returns, glints, passes, track
        )

    @cached_property
    def share(self) -> Floats:
        """The share of the beams that reached each cell which ended in it."""
        return self.returns / (self.returns + self.passes + np.float32(1e-9))

    @cached_property
    def glinting(self) -> Mask:
        """The cells in which lone returns are common, as they are not on people or walls."""
        return np.asarray(self.glints > GLINT_SHARE * np.maximum(self.returns, 1))

    @cached_property
    def glassy(self) -> Mask:
        """The cells that glint more often than dust does."""
        return np.asarray(self.glinting & (self.share > GLASS_SHARE))

    def outline_cells(self, metres: float) -> float:
        """Return about how many cells the hits on `metres` of a surface cover."""
        return self.cells(metres) * self.grain
