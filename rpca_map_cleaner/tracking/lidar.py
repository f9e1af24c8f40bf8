"""What is learned of each lidar: its sweep's timing, and the robot's body around it."""

import math

from .body import Body
from .matching import Doubt, match
from .odometry import Reading
from .planar import Planar
from .surfaces import surfaces_of
from .sweep import Sweep

TRIALS = 12
TRIAL_RADIANS, TRIAL_METRES = 0.6, 1.0  # between the two sweeps of a trial: at least, and at most
TELLING_SKEW = 0.02  # radians in a sweep; with less, every timing looks alike
CREDIT = 0.03  # summed fit by which another timing must beat the present one
LONGEST = 0.25  # seconds that a lidar takes for a turn


class Lidar:
    """Drivers misstate how long a sweep takes, and RPLIDAR's lists the beams against time.

    So `sweep_time`, from the array's first beam to its last, is found by trial during the first
    turns: forwards, backwards or all at once, as stated or as long as the scans' period.
    """

    def __init__(self, first: Reading) -> None:
        self.body, self.usual_fit = Body(), 0.0
        self.sweep_time = first.duration * first.is_timed
        self._stated, self._fits = first.duration, dict[float, float]()
        self._trials = 0
        self._earlier: tuple[Sweep, Planar, Planar] | None = None

    def start_over(self) -> None:
        """Forget the poses, but not the timing."""
        self.body, self.usual_fit, self._earlier = Body(), 0.0, None

    @property
    def time_doubt(self) -> float:
        """The seconds by which `sweep_time` may be off."""
        return LONGEST / (2 + self._trials)

    def motion(self, rate: Planar) -> Planar:
        """Return the motion from the array's first beam to its last."""
        return Planar(rate.shift * self.sweep_time, rate.turn * self.sweep_time)

    def halfway(self, pose: Planar, reading: Reading) -> Planar:
        """Return a pose at the reading's stamp as it is halfway through the sweep."""
        return pose @ reading.rate.times(abs(self.sweep_time) / 2) if reading.rate else pose

    def is_untested(self, rate: Planar) -> bool:
        """Say whether a sweep at this `rate` depends on a timing that has not been tried yet."""
        return bool(self._trials < 2 and abs(rate.turn) * self._stated > TELLING_SKEW)

    def try_timings(self, sweep: Sweep, pose: Planar, rate: Planar, period: float) -> bool:
        """Match `sweep` to an earlier one under each timing, and say if `sweep_time` changed."""
        if self._trials >= TRIALS:
            return False
        earlier, earlier_pose, earlier_rate = self._earlier or (sweep, pose, rate)
        step = earlier_pose.to(pose)
        if not self._earlier or abs(step.shift) > TRIAL_METRES or abs(step.turn) > TRIAL_RADIANS:
            self._earlier = sweep, pose, rate
        if abs(step.turn) <= TRIAL_RADIANS:
            return False
        whole = min(period, LONGEST) * min(len(sweep.points) * sweep.spacing / math.tau, 1)
        longest = self._stated if self._stated > whole / 4 else whole
        self._fits = self._fits or dict.fromkeys((self.sweep_time, longest, -longest, 0.0), 0.0)
        if max(abs(rate.turn), abs(earlier_rate.turn)) * longest < TELLING_SKEW:
            return False
        for seconds in self._fits:
            now, before = (
                surfaces_of(each, Planar(speed.shift * seconds, speed.turn * seconds))[0]
                for each, speed in ((sweep, rate), (earlier, earlier_rate))
            )
            self._fits[seconds] += match(now, before, step, Doubt(0.1, 0.05)).fit
        self._trials += 1
        present = self.sweep_time
        self.sweep_time = max(
            self._fits, key=lambda each: self._fits[each] + CREDIT * (each == present)
        )
        return self.sweep_time != present
