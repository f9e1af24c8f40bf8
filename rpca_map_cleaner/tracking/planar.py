"""Rigid motions of the floor's plane, with places as x + iy."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Points
from ..grid import Pose

ARM = 3.0  # metres; a typical range, by which turns compare with shifts


class Planar(NamedTuple):
    """A turn in radians, then a shift in metres. `a @ b` applies `b` first.

    Both fields may be arrays of one length, for as many poses. Turns are not wrapped.
    """

    shift: Any = 0j
    turn: Any = 0.0

    @classmethod
    def stack(cls, poses: "list[Planar]") -> "Planar":
        """Return `poses` as one pair of arrays."""
        shifts, turns = zip(*poses, strict=True)
        return cls(np.array(shifts, complex), np.array(turns, float))

    def pick(self, index: Any) -> "Planar":
        """Return the poses at `index` of the arrays."""
        return Planar(self.shift[index], self.turn[index])

    def appended(self, pose: "Planar") -> "Planar":
        """Return the arrays with `pose` at their end."""
        return Planar(np.append(self.shift, pose.shift), np.append(self.turn, pose.turn))

    def steps(self) -> "Planar":
        """Return the motion from each pose of the arrays to the next."""
        return self.pick(slice(-1)).to(self.pick(slice(1, None)))

    def apply(self, points: Points) -> Points:
        """Move `points` from this pose's own frame into its parent's."""
        return np.asarray(points * np.exp(1j * self.turn) + self.shift)

    def __matmul__(self, other: "Planar") -> "Planar":
        return Planar(other.shift * np.exp(1j * self.turn) + self.shift, self.turn + other.turn)

    def moved_by(self, pose: Pose) -> "Planar":
        """Return these poses in the parent frame of `pose`."""
        return Planar(complex(pose.x, pose.y), pose.yaw) @ self

    def inverse(self) -> "Planar":
        """Return the motion that undoes this one."""
        return Planar(-self.shift * np.exp(-1j * self.turn), -self.turn)

    def to(self, other: "Planar") -> "Planar":
        """Return `other` as seen from this pose, by the shorter turn."""
        turn = (other.turn - self.turn + math.pi) % math.tau - math.pi
        return Planar((other.shift - self.shift) * np.exp(-1j * self.turn), turn)

    def is_near(self, other: "Planar", metres: float, radians: float) -> bool:
        """Say whether `other` is within both limits of this pose."""
        step = self.to(other)
        return bool(abs(step.shift) < metres and abs(step.turn) < radians)

    def times(self, factor: Any) -> "Planar":
        """Return this motion kept up for `factor` times as long, along its arc."""
        turn = self.turn * factor
        return Planar(self.shift * factor * np.exp(0.5j * (turn - self.turn)), turn)

    def size(self, arm: float = ARM) -> Any:
        """Return about how many metres this motion moves a point that is `arm` metres away."""
        return abs(self.shift) + arm * abs(self.turn)


AT_REST = Planar()
