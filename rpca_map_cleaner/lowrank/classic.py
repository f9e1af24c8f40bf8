"""Three older solvers, kept for comparison. Each follows its formulas, in float64."""

from abc import abstractmethod

import numpy as np

from ..arrays import Floats, Mask
from .shrinkage import shrink_entries, shrink_singular_values
from .solver import Problem, Residuals, Solver
from .stacks import norms

EALM_GROWTH = 6.0  # of mu after each solved subproblem, as Lin, Chen and Ma have it
EALM_PASSES = 100  # the most alternations spent on one subproblem
APG_DECAY = 0.9  # of the threshold in each iteration of the continuation
IT_THRESHOLD = 0.5  # in |X|; a larger one solves a nearer problem, but more slowly
IT_STEP = 0.9  # the dual ascent converges for steps under 1
IT_SOLVED = 0.1  # primal over dual residual at which only the quadratic term is in the way


class ShrinkingSolver(Solver):
    """A solver whose iterations shrink one matrix into L and another into S."""

    threshold: Floats

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.dense = np.zeros_like(self.data)  # L, multiplied out
        self.sparse = np.zeros_like(self.data)

    @abstractmethod
    def iterate(self) -> Residuals:
        """Run one iteration."""

    def step(self) -> tuple[Residuals, Mask]:
        residuals = self.iterate()
        return residuals, residuals.meet(self.tol)

    def support(self, which: Mask) -> Mask:
        outliers: Mask = (self.sparse if self.seen is None else self.sparse * self.seen) != 0
        return outliers[which]

    def shrink_low_rank(self, target: Floats) -> Floats:
        """Set L; return what was taken away, which is the threshold times a subgradient."""
        self.low_rank = shrink_singular_values(target, self.threshold)
        self.dense = self.low_rank.matrices()
        return target - self.dense

    def shrink_sparse(self, target: Floats) -> Floats:
        """Set S; return what was taken away, which is the threshold times a subgradient."""
        self.sparse = shrink_entries(target, self.weight * self.threshold, self.seen)
        return target - self.sparse

    def misfit(self) -> Floats:
        """Return X - L - S."""
        return self.data - self.dense - self.sparse

    def measure(self, from_low_rank: Floats, from_sparse: Floats) -> Residuals:
        """Return the residuals, given what the two shrinkages took away."""
        gap = from_low_rank - from_sparse
        return self.residuals(norms(self.misfit()), norms(gap), norms(from_sparse))


class ExactAlm(ShrinkingSolver):
    """Exact augmented Lagrange multipliers: minimise over L and S before each multiplier step."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.threshold = self.size
        self.multiplier = np.zeros_like(self.data)

    def iterate(self) -> Residuals:
        target = self.data + self.threshold * self.multiplier
        for _ in range(EALM_PASSES):
            from_low_rank = self.shrink_low_rank(target - self.sparse)
            from_sparse = self.shrink_sparse(target - self.dense)
            residuals = self.measure(from_low_rank, from_sparse)
            solved = residuals.dual <= self.tol**0.5
            if solved.all():
                break
        self.multiplier = from_sparse / self.threshold
        grow = solved & (residuals.primal > self.tol)
        self.threshold = np.where(grow, self.threshold / EALM_GROWTH, self.threshold)
        return residuals


class ProximalGradient(ShrinkingSolver):
    """Accelerated proximal gradient on t (|L|_* + lambda |S|_1) + |X - L - S|^2 / 2, t falling."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.threshold = self.size / 2
        self.momentum = np.ones_like(self.size)
        self.dense_ahead, self.sparse_ahead = self.dense, self.sparse

    def iterate(self) -> Residuals:
        last_dense, last_sparse, last_momentum = self.dense, self.sparse, self.momentum
        descent = (self.data - self.dense_ahead - self.sparse_ahead) / 2
        residuals = self.measure(
            self.shrink_low_rank(self.dense_ahead + descent),
            self.shrink_sparse(self.sparse_ahead + descent),
        )
        self.momentum = (1 + np.sqrt(1 + 4 * last_momentum**2)) / 2
        reach = (last_momentum - 1) / self.momentum
        self.dense_ahead = self.dense + reach * (self.dense - last_dense)
        self.sparse_ahead = self.sparse + reach * (self.sparse - last_sparse)
        self.threshold = self.threshold * np.where(residuals.primal > self.tol, APG_DECAY, 1)
        return residuals


class IterativeThresholding(ShrinkingSolver):
    """Dual ascent on the problem plus (|L - L0|^2 + |S - S0|^2) / 2t.

    The classic method leaves L0 = S0 = 0, so it solves a nearby problem and cannot tell how near.
    Here they move to each solution, until the added term vanishes.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.threshold = IT_THRESHOLD * self.size
        self.multiplier = np.zeros_like(self.data)
        self.dense_centre, self.sparse_centre = self.dense, self.sparse

    def iterate(self) -> Residuals:
        residuals = self.measure(
            self.shrink_low_rank(self.dense_centre + self.multiplier),
            self.shrink_sparse(self.sparse_centre + self.multiplier),
        )
        self.multiplier = self.multiplier + IT_STEP * self.misfit()
        solved = residuals.primal <= IT_SOLVED * residuals.dual
        self.dense_centre = np.where(solved, self.dense, self.dense_centre)
        self.sparse_centre = np.where(solved, self.sparse, self.sparse_centre)
        return residuals


CLASSIC_SOLVERS: dict[str, type[Solver]] = {
    "ealm": ExactAlm,
    "apg": ProximalGradient,
    "it": IterativeThresholding,
}
