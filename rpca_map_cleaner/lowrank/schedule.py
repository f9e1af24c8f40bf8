"""How inexact ALM moves its threshold t = 1 / mu, in up to three stages.

1. Recovering. t falls for as long as the dual residual keeps up. That solves a matrix which really
   is low-rank plus sparse.
2. Settling. Any other matrix stalls. Its steps are then over-relaxed, and t goes where both
   residuals fall together, until they are below sqrt(tol) at once and so bound the objective.
3. Closing. What is left is a cascade of ever smaller singular values and entries, too small to
   sway the objective. t falls steadily, which shares them out until the misfit is below tol.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from .solver import Residuals
from .stacks import ratio

FASTEST_DECAY = 1 / 3  # of t in one iteration; faster lets noise into L
GENTLE_DECAY = 23 / 32  # the most that over-relaxed steps follow without swinging
ROUGH = 0.1  # a residual above this says that L is not near its answer
STALLED = 0.6  # of the misfit, left after two iterations
RELAXATION = 1.7  # 2 is the limit of stability
BALANCE = 0.8  # of the dual residual to the change in Y, at which they fall fastest
SLACK = 5.0  # of the dual to the primal residual, once the primal is small enough
DAMPING = 0.2  # the power of a mismatch in those ratios by which t moves
PATIENCE = 100  # iterations, after which t comes to rest: moving it can keep a swing going


@dataclass
class Schedule:
    """The stage of each matrix of a stack. Arrays are shaped (count, 1, 1)."""

    tol: float
    settling: Mask  # or closing
    closing: Mask
    primals: Floats  # (2, count, 1, 1), of the last two iterations
    steps: int = 0

    @classmethod
    def start(cls, tol: float, count: int) -> "Schedule":
        """Return the schedule of a stack before its first iteration."""
        settling, closing = np.zeros((2, count, 1, 1), bool)
        return cls(tol, settling, closing, np.ones((2, count, 1, 1)))

    def subset(self, which: Mask) -> "Schedule":
        """Return the schedule of the chosen matrices."""
        stages = self.settling[which], self.closing[which]
        return Schedule(self.tol, *stages, self.primals[:, which], self.steps)

    def observe(self, residuals: Residuals) -> Mask:
        """Take in an iteration, and return the matrices that are ready for closing."""
        primal, dual = residuals
        stalled = (self.primals.max(axis=0) < ROUGH) & (primal > STALLED * self.primals[0])
        self.primals = np.stack([self.primals[1], primal])
        self.settling |= stalled
        self.steps += 1
        return np.asarray(stalled & ~self.closing & (np.maximum(primal, dual) <= self.tol**0.5))

    def decay(self, residuals: Residuals, drift: Floats, noisy: Mask) -> Floats:
        """Return the next threshold over this one; `drift` is the relative change in Y.

        A `noisy` matrix is allowed dense noise, and so has no cascade to put off.
        """
        primal, dual = residuals
        enough = np.where(noisy, self.tol, self.tol**0.5)
        slack = np.where(primal <= enough, SLACK * primal, np.inf)
        wanted = np.maximum(np.minimum(BALANCE * drift, slack), primal)  # dual residual
        damping = DAMPING / (1 + (self.steps / PATIENCE) ** 2)
        mismatch = dual / wanted.clip(np.finfo(np.float32).tiny)
        settling = (mismatch**damping).clip(GENTLE_DECAY, 1 / GENTLE_DECAY)
        closing = (dual / ROUGH).clip(FASTEST_DECAY, GENTLE_DECAY)
        later = np.where(self.closing, closing, settling)
        return np.where(self.settling, later, recovering(residuals, self.tol))

    def overshoot(self, decay: Floats) -> Floats:
        """Return the share of itself that is added to a step that began with this decay."""
        return (self.settling & (decay >= GENTLE_DECAY)) * np.float32(RELAXATION - 1)


def recovering(residuals: Residuals, tol: float) -> Floats:
    """Return the first stage's decay. t falls only while the misfit lags, or an error freezes."""
    primal, dual = residuals
    return np.where(primal > tol, np.maximum(ratio(dual, np.sqrt(primal)), FASTEST_DECAY), 1)
