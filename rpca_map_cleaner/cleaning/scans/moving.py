"""Find the moving returns of each scan as it comes, by what recent scans saw in their place."""

import math
from collections import deque

import cv2
import numpy as np

from ...arrays import Mask
from .sweep import BEARINGS, Sweep, bearing_index

WITNESSES = 16
# A scan becomes a witness after this many seconds, metres or radians. So a standing lidar looks
# back 16 s, and a moving one no further than its odometry holds.
WITNESS_SECONDS, WITNESS_METRES, WITNESS_RADIANS = 1.0, 0.3, 0.4
RANGE_MARGIN, RANGE_MARGIN_SHARE = 0.05, 0.01  # metres, and share of the range: sensor noise
DRIFT_SHARE = 0.03  # of the distance from a witness: odometry error
BEARING_MARGIN = math.radians(0.5)  # beyond the next beam on either side
SAME_POSE = 1e-3  # metres and radians
FAR = 1e6  # metres; OpenCV's minimum of inf is the largest finite float
LONG_SURFACE, SURFACE_GAP = 1.2, 0.08  # metres: longer than a cart; the gap that ends a surface
MAX_MOVING_SHARE = 0.6  # past this the odometry has slipped, not the whole scene


class MotionFilter:
    """A return is moving if more witnesses saw through its place than saw something there."""

    def __init__(self) -> None:
        self._witnesses: deque[Sweep] = deque(maxlen=WITNESSES)
        self._last_time = -math.inf
        # Per witness and bearing, the range straight ahead and the least one around it.
        self._ahead = self._around = np.zeros((0, BEARINGS), np.float32)

    def moving(self, sweep: Sweep, time: float) -> Mask:
        """Return which beams of `sweep` met something that moves."""
        moving = np.zeros(len(sweep.points), bool)
        if self._witnesses and len(sweep.returns):
            found = self._contradicted(sweep)
            if found.sum() <= MAX_MOVING_SHARE * len(found):
                moving[~np.isnan(sweep.points.real)] = found
        if self._is_new_view(sweep, time):
            self._add_witness(sweep, time)
        return moving

    def _contradicted(self, sweep: Sweep) -> Mask:
        offsets = np.array([[sweep.origin - w.origin] for w in self._witnesses], np.complex64)
        rays = (sweep.returns - sweep.origin).astype(np.complex64) + offsets
        entries = bearing_index(rays) + np.arange(len(rays))[:, None] * BEARINGS
        ranges, ahead, around = abs(rays), self._ahead.take(entries), self._around.take(entries)
        # From the very same pose a beam meets the same place, and needs no margin at its sides.
        same_pose = np.array([[max(sweep.apart(w)) < SAME_POSE] for w in self._witnesses])
        clear_to = np.where(same_pose & (ahead < np.inf), ahead, around)
        margin = RANGE_MARGIN_SHARE * ranges + (RANGE_MARGIN + DRIFT_SHARE * abs(offsets))
        saw_through = ranges + margin < clear_to
        saw_it = np.minimum(abs(ranges - ahead), abs(ranges - clear_to)) <= margin
        contradicted = np.asarray(saw_through.sum(axis=0) > saw_it.sum(axis=0))
        # Odometry that drifts shifts whole walls into space that was empty.
        return contradicted if same_pose.all() else contradicted & ~_on_long_surface(sweep)

    def _is_new_view(self, sweep: Sweep, time: float) -> bool:
        if not self._witnesses or time - self._last_time >= WITNESS_SECONDS:
            return True
        metres, radians = sweep.apart(self._witnesses[-1])
        return metres > WITNESS_METRES or radians > WITNESS_RADIANS

    def _add_witness(self, sweep: Sweep, time: float) -> None:
        ahead = sweep.horizon()
        reach = round(min(sweep.spacing + BEARING_MARGIN, 1) * BEARINGS / math.tau)
        ring = np.pad(ahead, reach, mode="wrap")
        around = cv2.erode(ring[None], np.ones((1, 2 * reach + 1), np.uint8))[0, reach:-reach]
        around[around > FAR] = 0  # silence clears nothing
        self._witnesses.append(sweep)
        self._ahead = np.vstack([self._ahead, ahead])[-WITNESSES:]
        self._around = np.vstack([self._around, around])[-WITNESSES:]
        self._last_time = time


def _on_long_surface(sweep: Sweep) -> Mask:
    points = sweep.returns
    beam_gaps = sweep.spacing * abs(points - sweep.origin)
    starts = np.flatnonzero(abs(np.diff(points, prepend=np.inf)) > SURFACE_GAP + 3 * beam_gaps)
    counts = np.diff(starts, append=len(points))
    extents = [
        np.maximum.reduceat(axis, starts) - np.minimum.reduceat(axis, starts)
        for axis in (points.real, points.imag)
    ]
    return np.repeat(np.hypot(*extents) > LONG_SURFACE, counts)
