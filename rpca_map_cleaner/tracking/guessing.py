"""Guess the next step, from the odometry or by coasting, whichever has been right lately."""

import cmath
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .matching import EXACT, Doubt
from .odometry import USUAL_PERIOD
from .planar import ARM, AT_REST, Planar

LEAST_DOUBT = np.array([0.02, 0.01])  # metres and radians
FIRST_MISSES = {"odometry": (0.03, 0.02), "coasting": (0.1, 0.1)}
WORST_MISS, MISS_MEMORY = 0.3, 10  # one jump must not discredit the odometry for over so many steps
RELUCTANCE, LEAST_MISS = 1.3, 0.03  # a factor and metres that are held against coasting
COASTING = 1.0  # seconds for which a speed is taken to last
JUMP_METRES, MAX_SPEED = 3.0, 10.0  # no robot moves further than this, plus this in each second
SHORT_STEP = 1.0  # metres or radians; a longer one may have been matched wrongly
TELLING_TURN = 0.7  # radians, with or against the odometry, that show which side is up
MOUNT_PRIOR = np.array([0.02, 0.3])  # the squared metres and radians that TF's mount is worth
WRONG_MOUNT = 0.5  # metres by which a mount moves a typical return


class Guess(NamedTuple):
    """A step in the lidar's own frame, its motion in a second, and how far off they may be."""

    step: Planar
    rate: Planar
    doubt: Doubt
    is_odometry: bool

    def turning(self, factor: float) -> "Guess":
        """Return this guess with `factor` times its turn."""
        step, rate = (each._replace(turn=factor * each.turn) for each in (self.step, self.rate))
        return self._replace(step=step, rate=rate)


class Guesser:
    """Learns how far each guess can be trusted, and how the odometry relates to the true steps.

    A true shift is `gain x the odometry's shift + lever x (exp(i turn) - 1)`, in complex numbers.
    That covers a wrong wheel size, a wrong mount and odometry that runs backwards.
    """

    def __init__(self) -> None:
        self.rate = AT_REST
        self._squares = {name: np.square(misses) for name, misses in FIRST_MISSES.items()}
        self._fitted = np.array([1, 0], complex)
        self._gram, self._moments = np.diag(MOUNT_PRIOR).astype(complex), MOUNT_PRIOR * self._fitted
        self._agreement, self.has_odometry = 0.0, False
        self._veered, self._way, self._veers = 0.0, 0.0, deque[float](maxlen=MISS_MEMORY)

    def is_mirrored(self, flips: int) -> bool:
        """Say whether the scans turn against the odometry, as those of an upside-down lidar do.

        So does lagging odometry for a while. Each of the `flips` so far takes more to undo.
        """
        return bool(self._agreement < -TELLING_TURN * 4**flips)

    @property
    def mount(self) -> Planar:
        """The lidar's true pose in the frame that TF gives it, where that is clearly another."""
        gain, lever = self._fitted
        mount = Planar(lever / gain, -cmath.phase(gain)) if abs(gain) > 0.5 else AT_REST
        return mount if mount.size() > WRONG_MOUNT else AT_REST

    @property
    def veer(self) -> float:
        """The radians by which the odometry has lately erred for each metre or radian."""
        return float(np.mean(self._veers or WORST_MISS))

    def guesses(self, driven: Planar | None, rate: Planar | None, seconds: float) -> list[Guess]:
        """Return the steps that may have been made in `seconds`, the likeliest first."""
        # Odometry that has never moved may be a stand-in, on a lidar that is carried.
        self.has_odometry |= any(motion and motion.size() > EXACT for motion in (driven, rate))
        found = []
        for name, step in self._steps(driven, seconds).items():
            metres, radians = misses = np.sqrt(self._squares[name])
            doubt, miss = Doubt(*(1.5 * misses + LEAST_DOUBT).tolist()), metres + ARM * radians
            if name == "odometry":
                usual = self._rate_after(step, seconds)
                during = rate and self._corrected(rate.times(USUAL_PERIOD)).times(1 / USUAL_PERIOD)
                if not during or abs(during.shift - usual.shift) > MAX_SPEED / 4:  # it jumped
                    during = usual
                found.append((miss, Guess(step, during, doubt, True)))
            else:  # coasting is right until the robot stops, which a bare corridor does not show
                miss = RELUCTANCE * miss + LEAST_MISS if seconds <= COASTING else math.inf
                found.append((miss, Guess(step, self.rate, doubt, False)))
        return [guess for _, guess in sorted(found, key=lambda each: each[0])]

    def learn(self, step: Planar, driven: Planar | None, seconds: float) -> None:
        """Take in the `step` that was really made."""
        steps = self._steps(driven, seconds)
        for name, guess in steps.items():
            miss = guess.to(step)
            squares = np.minimum([abs(miss.shift), abs(miss.turn)], WORST_MISS) ** 2
            self._squares[name] += (squares - self._squares[name]) / MISS_MEMORY
        self.rate = self._rate_after(step, seconds)
        if driven:
            self._veered, self._way = self._veered + driven.to(step).turn, self._way + step.size(1)
        if self._way > SHORT_STEP:  # over less, the noise of each match would swamp it
            self._veers.append(abs(self._veered) / self._way)
            self._veered = self._way = 0.0
        if driven and (longer := max(step.size(1), driven.size(1))) < SHORT_STEP:
            # After a jump or a slip, the two lengths have nothing to do with each other.
            weight = (min(step.size(1), driven.size(1)) / (longer + EXACT)) ** 4
            terms = _terms(driven)
            self._gram += weight * np.outer(terms.conj(), terms)
            self._moments += weight * terms.conj() * step.shift
            self._fitted = np.linalg.solve(self._gram, self._moments)
            shared = min(abs(step.turn), abs(driven.turn))
            self._agreement += math.copysign(shared, step.turn * driven.turn)

    def _steps(self, driven: Planar | None, seconds: float) -> dict[str, Planar]:
        steps = {"coasting": self.rate.times(min(seconds, COASTING))}
        if driven and self.has_odometry and abs(driven.shift) < JUMP_METRES + MAX_SPEED * seconds:
            steps["odometry"] = self._corrected(driven)
        return steps

    def _corrected(self, driven: Planar) -> Planar:
        return Planar(complex(_terms(driven) @ self._fitted), driven.turn)

    def _rate_after(self, step: Planar, seconds: float) -> Planar:
        """Two lidars may scan at one moment, so a short step only adds to what went before."""
        span = max(seconds, USUAL_PERIOD)
        return (self.rate.times(span - seconds) @ step).times(1 / span)


def _terms(driven: Planar) -> Floats:
    return np.array([driven.shift, cmath.exp(1j * driven.turn) - 1])
