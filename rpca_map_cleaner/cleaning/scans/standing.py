"""What a lidar sees while its pose does not change."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from .sweep import BEARINGS, Sweep, bearing_index

SAMPLES, INTERVAL = 15, 1.0  # horizons kept, and seconds between them
STANDING_METRES, STANDING_RADIANS = 0.03, 0.01  # the jitter of a pose at rest
SAME_RANGE, SAME_RANGE_SHARE = 0.05, 0.01  # metres, and share of the range: sensor noise
MIN_COMPARED = 0.1  # share of a sweep's returns; with fewer, people may be all that it sees
# Shares of the unblocked returns that must reach past the background to show motion: by any
# length, or by less than CREEP metres, which a person who walks off seldom uncovers.
MOVED_SHARE, CREPT_SHARE, CREEP = 0.4, 0.15, 0.5
SILENCE_SWEEPS, OPEN_SHARE = 100, 0.25  # a bearing is open if silent in this share of recent sweeps


class Background:
    """The running median of each bearing's range. It starts over when the pose changes."""

    def __init__(self) -> None:
        self._anchor: Sweep | None = None
        self.has_moved = False  # ever, by its poses
        self._start_over(-math.inf)

    def _start_over(self, time: float) -> None:
        self._horizons: deque[Floats] = deque(maxlen=SAMPLES)
        self._median = self._latest = _silence()
        self._silent_share, self._sweeps = np.zeros(BEARINGS), 0
        self._sampled_at = time

    def add(self, sweep: Sweep, time: float) -> None:
        """Take in the next sweep."""
        self._anchor = self._anchor or sweep
        metres, radians = sweep.apart(self._anchor)
        if metres > STANDING_METRES or radians > STANDING_RADIANS:
            self._anchor, self.has_moved = sweep, True
            self._start_over(time)
            return
        if len(sweep.returns) == 0:
            return
        # A dark wall is silent in most sweeps, but seldom for a whole interval.
        horizon = sweep.horizon()
        self._latest = np.where(np.isinf(horizon), self._latest, horizon)
        self._sweeps = min(self._sweeps + 1, SILENCE_SWEEPS)
        self._silent_share += (np.isinf(horizon) - self._silent_share) / self._sweeps
        if time - self._sampled_at >= INTERVAL:
            self._horizons.append(self._latest)
            self._median = np.sort(self._horizons, axis=0)[(len(self._horizons) - 1) // 2]
            self._latest, self._sampled_at = _silence(), time

    def shows_motion(self, sweep: Sweep) -> bool:
        """Say whether `sweep` was taken from another place than the background.

        People only shorten ranges, however many they are. Motion lengthens about as many.
        """
        rays = sweep.returns - sweep.origin
        expected = self._median.take(bearing_index(rays))
        known = np.isfinite(expected)
        excess, expected = abs(rays[known]) - expected[known], expected[known]
        slack = _slack(expected)
        unblocked, beyond = np.sum(excess > -slack), excess[excess > slack]
        crept = np.sum(beyond < CREEP) > CREPT_SHARE * unblocked
        moved = crept or len(beyond) > MOVED_SHARE * unblocked
        return bool(moved and unblocked > MIN_COMPARED * len(rays))

    def without_passers_by(self, sweep: Sweep) -> Sweep:
        """Drop the returns that come and go on bearings with nothing behind them.

        No later beam would clear their place, so they count only once they are the usual range.
        """
        if not self._horizons:
            return sweep
        rays = np.nan_to_num(sweep.rays)
        bearings, ranges = bearing_index(rays), abs(rays)
        past = np.take(self._horizons, bearings, axis=1)
        is_usual = (abs(past - ranges) < _slack(ranges)).mean(axis=0) >= 0.5
        is_open = self._silent_share[bearings] >= OPEN_SHARE
        return replace(sweep, points=np.where(is_open & ~is_usual, np.nan, sweep.points))


def _slack(ranges: Floats) -> Floats:
    return np.asarray(SAME_RANGE + SAME_RANGE_SHARE * ranges)


def _silence() -> Floats:
    return np.full(BEARINGS, np.inf, np.float32)
