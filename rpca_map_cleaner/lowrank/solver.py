"""What the solvers have in common: their state, and how progress is measured."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from .checks import require_finite
from .noise import allowance_for, unshrunk
from .shrinkage import Shrunk
from .stacks import norms, ratio

# |X| counts as at most this many |L|, so that huge outliers cannot hide an error in L.
LARGEST_SIZE = 100.0


class Residuals(NamedTuple):
    """How far each matrix is from the two conditions of optimality, both relative."""

    primal: Floats  # |X - L - S|
    dual: Floats  # the gap between the subgradients of |L|_* and of lambda |S|_1

    def meet(self, tol: float) -> Mask:
        """The objective's error is first order in the primal residual, second in the dual."""
        return (self.primal <= tol) & (self.dual <= math.sqrt(tol))


class Problem(NamedTuple):
    """A stack of matrices to split, and how."""

    data: Floats  # X, with zero where it was not observed
    mask: Mask | None
    weight: float
    tol: float
    max_rank: int | None
    noise: float | None  # the standard deviation of the dense noise; None to estimate it


class Solver(ABC):
    """One algorithm at work on a stack. Each array attribute has one entry for each matrix."""

    low_rank: Shrunk

    def __init__(self, problem: Problem, precision: type[np.floating] = np.float64) -> None:
        self.source = problem.data
        self.unit = _unit_of(problem.data)
        self.data = self.normalised(precision)
        self.seen = None if problem.mask is None else problem.mask.astype(precision)
        self.weight = problem.weight
        self.tol = problem.tol
        size = norms(self.data)
        self.size: Floats = np.where(size > 0, size, 1)
        level = np.float64(problem.noise or 0) / self.unit.astype(float)
        self.noise: Floats = level.clip(max=1 / np.finfo(np.float32).eps).astype(precision)

    @property
    def allowance(self) -> Floats:
        """The tau of the noise's term."""
        return allowance_for(self.noise, self.data.shape)

    @staticmethod
    def works_alone(shape: tuple[int, ...], max_rank: int | None) -> bool:
        """Say whether matrices of this shape must be solved one at a time."""
        return True

    @abstractmethod
    def step(self) -> tuple[Residuals, Mask]:
        """Run one iteration, and say which matrices have converged."""

    @abstractmethod
    def support(self, which: Mask) -> Mask:
        """Return where S is not zero, for the chosen matrices."""

    def normalised(self, precision: type[np.floating]) -> Floats:
        """Return X in `unit`, in which all the work is done."""
        return np.divide(self.source, self.unit, out=np.empty(self.source.shape, precision))

    def low_rank_part(self, which: Mask) -> Shrunk:
        """Return L for the chosen matrices, in the unit and precision of X."""
        left, values, right = (part[which].astype(self.source.dtype) for part in self.low_rank[:3])
        values = unshrunk(values, self.allowance[which])
        return Shrunk(left, values, right * self.unit[which], values > 0)

    def keep(self, which: Mask) -> None:
        """Go on with the chosen matrices only."""
        self.source, self.data, self.unit = self.source[which], self.data[which], self.unit[which]
        self.seen = None if self.seen is None else self.seen[which]
        self.size, self.noise = self.size[which], self.noise[which]
        self.low_rank = self.low_rank.sliced(which)

    def residuals(self, misfit: Floats, gap: Floats, subgradient: Floats) -> Residuals:
        """Make relative residuals from the norms of X - L - S, the dual gap and a subgradient."""
        return Residuals(ratio(misfit, self.reference_size()), ratio(gap, subgradient))

    def reference_size(self) -> Floats:
        """Return the norm to which the primal residual is relative."""
        explained = norms(self.low_rank.values) + self.allowance  # L may be zero under noise
        return np.asarray(np.minimum(self.size, LARGEST_SIZE * explained))


def _unit_of(stack: Floats) -> Floats:
    """Return a power of two near each largest entry: exact to divide by, and safe to square."""
    largest = np.maximum(stack.max(axis=(1, 2)), -stack.min(axis=(1, 2)))
    require_finite(largest)
    unit: Floats = np.ldexp(np.ones_like(largest), np.frexp(largest)[1] - 1)
    return unit[:, None, None]
