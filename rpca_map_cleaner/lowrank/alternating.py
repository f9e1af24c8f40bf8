"""The default solver, inexact ALM, and its ancestor with a fixed penalty.

With the threshold t = 1 / mu and the scaled multiplier C = t Y, an iteration is

    L = shrink_singular_values(X - S + C, t)
    S = shrink_entries(X - L + C, lambda t)
    C = C + X - L - S, which is just what the second shrinkage took away.

S is held as the inliers X - S, in which a huge outlier costs no digits. With dense noise allowed
for, the second shrinkage is that of Huber's loss, and S here holds the noise too.
"""

import math

import numpy as np

from ..arrays import Floats, Mask
from . import noise, subspace
from .schedule import FASTEST_DECAY, Schedule, recovering
from .shrinkage import clip_entries, shrink_singular_values
from .solver import Problem, Residuals, Solver
from .stacks import chosen, norms, ratio, squared_norms

FIRST_THRESHOLD = 3.0  # in root-mean-square singular values: above the noise, below structure
BLOCK_ENTRIES = 100_000  # a block's arrays stay in the cache through all passes
SINGLE_NOISE = 1e-6  # of |L|: two to seven times the misfit that float32 rounding leaves

Block = tuple[slice, slice]


class InexactAlm(Solver):
    """Inexact augmented Lagrange multipliers (Lin, Chen and Ma), in float32 while that will do."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, np.float32)
        self.threshold = self.first_threshold()
        self.multiplier = clip_entries(self.data, self.weight * self.threshold, None)
        self.inliers = self.multiplier.copy()
        self.stride: Floats | None = None  # what over-relaxing adds to the last step
        self.decay = np.ones_like(self.threshold)
        self.follow = subspace.follower(self.data.shape, problem.max_rank)
        self.low_rank = subspace.start(self.data, problem.max_rank)
        self.schedule = Schedule.start(self.tol, len(self.data))
        self.is_capped, self.estimates_noise = bool(problem.max_rank), problem.noise is None
        if problem.noise is None:
            self.noise = noise.estimated_level(self.data, self.seen, self.low_rank, self.noise)

    @staticmethod
    def works_alone(shape: tuple[int, ...], max_rank: int | None) -> bool:
        return subspace.follower(shape, max_rank) is subspace.shrink_any_rank

    def first_threshold(self) -> Floats:
        """Return the first 1 / mu."""
        return FIRST_THRESHOLD / math.sqrt(min(self.data.shape[1:])) * self.size

    def step(self) -> tuple[Residuals, Mask]:
        self._update_low_rank()
        if self.estimates_noise:
            level = noise.estimated_level(self.data, self.seen, self.low_rank, self.allowance)
            self.noise = np.minimum(self.noise, level)  # only falling, it settles
        misfit, gap, subgradient = self._update_entries()
        residuals = self.residuals(misfit, gap, subgradient)
        blurred = self._blurred_by_rounding(misfit)
        converged = self._confirm(residuals.meet(self.tol) & ~blurred, gap)
        converged |= self.schedule.closing & (residuals.primal <= self.tol) & ~blurred
        self.decay = self.next_decay(residuals, gap, ratio(misfit, subgradient))
        if blurred.any():
            self._use_double_precision()
        return residuals, converged

    def next_decay(self, residuals: Residuals, gap: Floats, drift: Floats) -> Floats:
        """Return the next threshold over this one."""
        if self.is_capped:  # that problem is not convex, so longer steps are not safe
            decay = recovering(residuals, self.tol)
        else:
            self.schedule.closing |= self._confirm(self.schedule.observe(residuals), gap)
            decay = self.schedule.decay(residuals, drift, self.noise > 0)
        decay[~self.low_rank.values.any(axis=1)] = FASTEST_DECAY  # no L to freeze yet
        return decay

    def support(self, which: Mask) -> Mask:
        multiplier, bound = chosen(self.multiplier, which), self.weight * self.threshold[which]
        return (multiplier >= bound) | (multiplier <= -bound)

    def keep(self, which: Mask) -> None:
        super().keep(which)
        self.multiplier, self.inliers = self.multiplier[which], self.inliers[which]
        self.stride = None if self.stride is None else self.stride[which]
        self.threshold, self.decay = self.threshold[which], self.decay[which]
        self.schedule = self.schedule.subset(which)

    def _confirm(self, which: Mask, gap: Floats) -> Mask:
        """Prove |Y|_2 <= 1 within tolerance, which a missed singular value would break."""
        if not (self.follow and which.any()):
            return which
        limit, asked = self.threshold * (1 + self.tol**0.5) + gap, which.ravel()
        confirmed = which.copy()
        confirmed[which] = subspace.spectral_norms_below(
            chosen(self.multiplier, asked), limit[asked]
        )
        return confirmed

    def _update_low_rank(self) -> None:
        """Update mu and L. This leaves X - S + C in `inliers`."""
        for rows in self._blocks():
            multiplier, inliers = self.multiplier[rows], self.inliers[rows]
            if self.stride is not None:
                self._over_relax(rows, self.stride[rows])
            multiplier *= self.decay
            inliers += multiplier
        self.threshold *= self.decay
        if self.follow:
            self.low_rank = self.follow(self.inliers, self.threshold, self.low_rank)
        else:
            self.low_rank = shrink_singular_values(self.inliers, self.threshold)

    def _over_relax(self, rows: Block, stride: Floats) -> None:
        """Move S + C further along its last step, and split it anew."""
        multiplier, inliers = self.multiplier[rows], self.inliers[rows]
        inliers -= multiplier
        inliers -= stride
        self._clip(np.subtract(self.data[rows], inliers, out=multiplier), rows)
        inliers += multiplier

    def _update_entries(self) -> Floats:
        """Update S and C; return the norms of X - L - S, of the change in S, and of C."""
        factors = self.low_rank.trimmed()
        columns = factors.columns()
        squares = np.zeros((3, *self.size.shape), self.data.dtype)
        if self.stride is None and self.schedule.settling.any():
            self.stride = np.empty_like(self.data)
        for rows in self._blocks():
            multiplier, inliers = self.multiplier[rows], self.inliers[rows]
            estimate = columns[rows] @ factors.right  # L
            if self.stride is not None:
                stride = np.subtract(inliers, multiplier, out=self.stride[rows])
                stride -= estimate
                stride *= self.schedule.overshoot(self.decay)
            updated = self.data[rows] - estimate
            updated += multiplier
            self._clip(updated, rows)  # the new C
            estimate += updated
            inliers -= estimate  # the new S minus the old
            squares[1] += squared_norms(inliers)
            np.subtract(estimate, multiplier, out=inliers)  # X minus the new S
            multiplier -= updated  # L + S - X
            squares[0] += squared_norms(multiplier)
            multiplier[:] = updated
            squares[2] += squared_norms(multiplier)
        return np.sqrt(squares)

    def _clip(self, entries: Floats, rows: Block) -> None:
        """Turn S + C into C, in place."""
        if self.noise.any():
            entries *= self.threshold / (self.threshold + self.allowance)
        seen = None if self.seen is None else self.seen[rows]
        clip_entries(entries, self.weight * self.threshold, seen, out=entries)

    def _blocks(self) -> list[Block]:
        _, m, n = self.data.shape
        height = max(1, BLOCK_ENTRIES // n)
        return [np.s_[:, top : top + height] for top in range(0, m, height)]

    def _blurred_by_rounding(self, misfit: Floats) -> Mask:
        """Return the matrices that float32 can take no further, though `tol` asks for more."""
        if self.data.dtype == np.float64:
            return np.zeros(misfit.shape, bool)
        rounding = SINGLE_NOISE * norms(self.low_rank.values)
        rounded: Mask = np.maximum(misfit, self.tol * self.reference_size()) < rounding
        # Beside a huge outlier, the squares of all other entries can vanish.
        underflown: Mask = misfit + rounding == 0
        underflown[underflown] = self.inliers[underflown.ravel()].any(axis=(1, 2))
        return rounded | underflown

    def _use_double_precision(self) -> None:
        self.data = self.normalised(np.float64)
        self.multiplier, self.inliers = self.multiplier.astype(float), self.inliers.astype(float)
        self.threshold, self.decay = self.threshold.astype(float), self.decay.astype(float)


class AlternatingDirections(InexactAlm):
    """The same iteration with mu fixed at m n / (4 |X|_1) (Candes, Li, Ma and Wright)."""

    def first_threshold(self) -> Floats:
        mean = np.abs(self.data).mean(axis=(1, 2), keepdims=True)
        return np.where(mean > 0, 4 * mean, 1)

    def next_decay(self, residuals: Residuals, gap: Floats, drift: Floats) -> Floats:
        return self.decay
