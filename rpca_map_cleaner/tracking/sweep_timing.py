"""What is learned of each lidar: its sweep's timing, and the robot's body around it."""

import math
from typing import NamedTuple

from .body import Body
from .matching import Doubt, match
from .odometry import Reading
from .planar import AT_REST, Planar
from .surfaces import Surfaces, surfaces_of
from .sweep import Sweep

TRIALS, MOST_TRIALS = 12, 36  # the further ones are made while no timing is clearly the best
TRIAL_RADIANS, TRIAL_METRES = 0.6, 1.0  # between the two sweeps of a trial: at least, and at most
TELLING_SKEW = 0.02  # radians in a sweep; with less, every timing looks alike
CREDIT = 0.03  # summed fit by which another timing must beat the present one
CLEARLY = 0.3  # and by which the best must lead, to end the trials
LONGEST = 0.25  # seconds that a lidar takes for a turn


class View(NamedTuple):
    """A skewed sweep, its tracked pose, and its motion in a second."""

    sweep: Sweep
    pose: Planar
    rate: Planar

    def surfaces(self, sweep_time: float) -> Surfaces:
        """Return what it shows if the sweep took `sweep_time`."""
        return surfaces_of(self.sweep, _motion(self.rate, sweep_time))[0]


class SweepTimer:
    """Drivers misstate how long a sweep takes, and RPLIDAR's lists the beams against time.

    So `sweep_time`, from the array's first beam to its last, is found by trial during the first
    turns: forwards, backwards or all at once, as stated or as long as the scans' period.
    """

    def __init__(self, first: Reading) -> None:
        self.sweep_time = first.duration * first.is_timed
        self._stated, self._fits = first.duration, dict[float, float]()
        self._trials = 0
        self.start_over()

    def start_over(self) -> None:
        """Forget the poses, but not the timing."""
        self.body, self.usual_fit = Body(), 0.0
        self._last: View | None = None
        self._earlier: View | None = None

    @property
    def time_doubt(self) -> float:
        """The seconds by which `sweep_time` may be off."""
        return LONGEST / (2 + min(self._trials, TRIALS))

    def motion(self, rate: Planar) -> Planar:
        """Return the motion from the array's first beam to its last."""
        return _motion(rate, self.sweep_time)

    def halfway(self, pose: Planar, reading: Reading) -> Planar:
        """Return a pose at the reading's stamp as it is halfway through the sweep."""
        return pose @ reading.rate.times(abs(self.sweep_time) / 2) if reading.rate else pose

    def is_untested(self, rate: Planar) -> bool:
        """Say whether a sweep at this `rate` depends on a timing that has not been tried yet."""
        return bool(self._trials < 2 and abs(rate.turn) * self._stated > TELLING_SKEW)

    def try_timings(self, newest: View, period: float) -> bool:
        """Match the last sweep to an earlier one under each timing. Say if `sweep_time` changed."""
        last, self._last = self._last, newest
        if last is None or last.rate == AT_REST or self._is_timed():  # a first scan has no rate
            return False
        # The steps before and after a sweep show its motion best: odometry may lag.
        rate = Planar(*((a + b) / 2 for a, b in zip(last.rate, newest.rate, strict=True)))
        view = last._replace(rate=rate)
        earlier = self._earlier or view
        step = earlier.pose.to(view.pose)
        if not self._earlier or abs(step.shift) > TRIAL_METRES or abs(step.turn) > TRIAL_RADIANS:
            self._earlier = view
        if abs(step.turn) <= TRIAL_RADIANS:
            return False
        fan = len(view.sweep.points) * view.sweep.spacing / math.tau
        whole = min(period, LONGEST) * min(fan, 1)
        longest = self._stated if self._stated > whole / 4 else whole
        self._fits = self._fits or dict.fromkeys((self.sweep_time, longest, -longest, 0.0), 0.0)
        if max(abs(view.rate.turn), abs(earlier.rate.turn)) * longest < TELLING_SKEW:
            return False
        for seconds in self._fits:
            now, before = view.surfaces(seconds), earlier.surfaces(seconds)
            self._fits[seconds] += match(now, before, step, Doubt(0.1, 0.05)).fit
        self._trials += 1
        present = self.sweep_time
        self.sweep_time = max(
            self._fits, key=lambda each: self._fits[each] + CREDIT * (each == present)
        )
        return self.sweep_time != present

    def _is_timed(self) -> bool:
        if self._trials < TRIALS:
            return False
        *_, second, best = sorted(self._fits.values())
        return best - second > CLEARLY or self._trials >= MOST_TRIALS


def _motion(rate: Planar, seconds: float) -> Planar:
    return Planar(rate.shift * seconds, rate.turn * seconds)
