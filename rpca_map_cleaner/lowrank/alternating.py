"""The default solver, inexact ALM, and its ancestor with a fixed penalty.

With the threshold t = 1 / mu and the scaled multiplier C = t Y, an iteration is

    L = shrink_singular_values(X - S + C, t)
    S = shrink_entries(X - L + C, lambda t)
    C = C + X - L - S, which is just what the second shrinkage took away.

S is held as the inliers X - S, in which a huge outlier costs no digits.
"""

import math

import numpy as np

from ..arrays import Floats, Mask
from . import subspace
from .shrinkage import clip_entries, shrink_singular_values
from .solver import Problem, Residuals, Solver
from .stacks import chosen, norms, ratio, squared_norms

FIRST_THRESHOLD = 3.0  # in root-mean-square singular values: above the noise, below structure
FASTEST_GROWTH = 3.0  # of mu in one iteration; faster lets noise into L
PATIENCE = 30  # iterations in which a matrix that really is low-rank plus sparse is solved
OVERSHOT = 4.0  # the dual residual over the drift of C, where the best mu makes them alike
EASING = 1.05  # of the threshold in one iteration; faster makes it swing
BLOCK_ENTRIES = 100_000  # a block's arrays stay in the cache through all passes
SINGLE_NOISE = 1e-6  # of |L|: two to seven times the misfit that float32 rounding leaves


class InexactAlm(Solver):
    """Inexact augmented Lagrange multipliers (Lin, Chen and Ma), in float32 while that will do."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, np.float32)
        self.steps = 0
        self.threshold = self.first_threshold()
        self.bound = self.weight * self.threshold
        self.multiplier = clip_entries(self.data, self.bound, None)
        self.inliers = self.multiplier.copy()
        self.decay = np.ones_like(self.threshold)
        self.gap = np.zeros_like(self.threshold)
        self.blurred = np.zeros(len(self.data), bool)
        self.follow = subspace.follower(self.data.shape, problem.max_rank)
        self.low_rank = subspace.start(self.data, problem.max_rank)

    @staticmethod
    def works_alone(shape: tuple[int, ...], max_rank: int | None) -> bool:
        return subspace.follower(shape, max_rank) is subspace.shrink_any_rank

    def first_threshold(self) -> Floats:
        """Return the first 1 / mu."""
        return FIRST_THRESHOLD / math.sqrt(min(self.data.shape[1:])) * self.size

    def next_decay(self, residuals: Residuals, drift: Floats) -> Floats:
        """Return the next threshold over this one; `drift` is the relative change in C.

        mu rises only while the primal residual lags, as blind growth freezes a wrong answer.
        On a matrix that is far from low rank even that overshoots, and mu is eased back.
        """
        primal, dual = residuals
        balance = np.maximum(ratio(dual, np.sqrt(primal)), 1 / FASTEST_GROWTH)
        balance[self.low_rank.values.max(axis=1) == 0] = 1 / FASTEST_GROWTH  # no L to freeze yet
        decay = np.where(primal > self.tol, balance, 1)
        if self.steps > PATIENCE:
            lagging = dual > math.sqrt(self.tol)
            decay[lagging & (dual > drift)] = 1
            decay[lagging & (dual > OVERSHOT * drift)] = EASING
        return decay

    def step(self) -> Residuals:
        self.steps += 1
        self._update_low_rank()
        misfit, self.gap, subgradient = self._update_entries()
        residuals = self.residuals(misfit, self.gap, subgradient)
        self.decay = self.next_decay(residuals, ratio(misfit, subgradient))
        self.blurred = self._blurred_by_rounding(misfit)
        if self.blurred.any():
            self._use_double_precision()
        return residuals

    def support(self, which: Mask) -> Mask:
        multiplier, bound = chosen(self.multiplier, which), self.bound[which]
        return (multiplier >= bound) | (multiplier <= -bound)

    def confirm(self, which: Mask) -> Mask:
        """Prove |Y|_2 <= 1 within tolerance, which a missed singular value would break."""
        which = which & ~self.blurred
        if not (self.follow and which.any()):
            return which
        limit = self.threshold * (1 + self.tol**0.5) + self.gap
        confirmed = which.copy()
        confirmed[which] = subspace.spectral_norms_below(
            chosen(self.multiplier, which), limit[which]
        )
        return confirmed

    def _update_low_rank(self) -> None:
        """Update mu and L. This leaves X - S + C in `inliers`."""
        self.threshold = self.threshold * self.decay
        self.bound = self.bound * self.decay
        for rows in self._blocks():
            multiplier, inliers = self.multiplier[rows], self.inliers[rows]
            multiplier *= self.decay
            inliers += multiplier
        if self.follow:
            self.low_rank = self.follow(self.inliers, self.threshold, self.low_rank)
        else:
            self.low_rank = shrink_singular_values(self.inliers, self.threshold)

    def _update_entries(self) -> Floats:
        """Update S and C; return the norms of X - L - S, of the change in S, and of C."""
        factors = self.low_rank.trimmed()
        columns = factors.columns()
        squares = np.zeros((3, *self.size.shape), self.data.dtype)
        for rows in self._blocks():
            multiplier, inliers = self.multiplier[rows], self.inliers[rows]
            seen = None if self.seen is None else self.seen[rows]
            estimate = columns[rows] @ factors.right  # L
            updated = self.data[rows] - estimate
            updated += multiplier
            clip_entries(updated, self.bound, seen, out=updated)  # the new C
            estimate += updated
            inliers -= estimate  # the new S minus the old
            squares[1] += squared_norms(inliers)
            np.subtract(estimate, multiplier, out=inliers)  # X minus the new S
            multiplier -= updated  # L + S - X
            squares[0] += squared_norms(multiplier)
            multiplier[:] = updated
            squares[2] += squared_norms(multiplier)
        return np.sqrt(squares)

    def _blocks(self) -> list[tuple[slice, slice]]:
        _, m, n = self.data.shape
        height = max(1, BLOCK_ENTRIES // n)
        return [np.s_[:, top : top + height] for top in range(0, m, height)]

    def _blurred_by_rounding(self, misfit: Floats) -> Mask:
        """Return the matrices that float32 can take no further, though `tol` asks for more."""
        if self.data.dtype == np.float64:
            return np.zeros(len(misfit), bool)
        noise = SINGLE_NOISE * norms(self.low_rank.values)
        rounded: Mask = np.maximum(misfit, self.tol * self.reference_size()) < noise
        # Beside a huge outlier, the squares of all other entries can vanish.
        underflown: Mask = (misfit + noise == 0).ravel()
        underflown[underflown] = self.inliers[underflown].any(axis=(1, 2))
        return rounded.ravel() | underflown

    def _use_double_precision(self) -> None:
        self.data = self.normalised(np.float64)
        for name in ("multiplier", "inliers", "threshold", "bound", "decay", "size"):
            setattr(self, name, getattr(self, name).astype(np.float64))


class AlternatingDirections(InexactAlm):
    """The same iteration with mu fixed at m n / (4 |X|_1) (Candes, Li, Ma and Wright)."""

    def first_threshold(self) -> Floats:
        mean = np.abs(self.data).mean(axis=(1, 2), keepdims=True)
        return np.where(mean > 0, 4 * mean, 1)

    def next_decay(self, residuals: Residuals, drift: Floats) -> Floats:
        return self.decay
