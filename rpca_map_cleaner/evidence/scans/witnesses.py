"""Find the moving returns of each scan as it comes, by a vote of the recent scans."""

import math
from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from ...arrays import Floats, Integers, Mask, Points
from ...cleaning.evidence import GRAIN
from ...cleaning.marks import STRIDE
from ...tracking.sweep import LONG_SURFACE, Sweep

BEARINGS = 1440  # entries around a horizon: as fine as common lidars
WITNESSES = 16
# A scan becomes a witness after this many seconds, metres or radians. So a standing lidar looks
# back 16 s, and a moving one no further than its poses hold.
WITNESS_SECONDS, WITNESS_METRES, WITNESS_RADIANS = 1.0, 0.3, 0.4
NOISE_SHARE = 0.01  # of the range, by which the noise grows beyond GRAIN
DRIFT_SHARE = 0.03  # of the distance from a witness: pose error
BEARING_MARGIN = math.radians(0.5)  # beyond the next beam on either side
FAR = 1e6  # metres; stands for silence
MAX_MOVING_SHARE = 0.6  # past this the pose has slipped, not the whole scene
FAINTER = 0.5  # metres; from so much further away, a faint thing may return nothing
IN_REACH = 0.95  # of the furthest return so far; beyond it, silence may be a matter of range


class Votes(NamedTuple):
    """By witness and return."""

    saw_it: Mask
    saw_through: Mask
    heard_nothing: Mask  # from where they should have seen it


class Witnesses:
    """A few recent sweeps of one lidar, as ranges by bearing."""

    def __init__(self) -> None:
        self._sweeps: deque[Sweep] = deque(maxlen=WITNESSES)
        self._last_time, self._reach = -math.inf, 0.0
        # Per witness and bearing, the range straight ahead and the least one around it.
        self._ahead = self._around = np.zeros((0, BEARINGS), np.float32)

    def moving(self, sweep: Sweep) -> Mask:
        """Return the beams that met something which more witnesses saw through than saw."""
        moving = np.zeros(len(sweep.points), bool)
        if self._sweeps and len(sweep.returns):
            votes = self._votes(sweep, sweep.returns)
            found = votes.saw_through.sum(axis=0) > votes.saw_it.sum(axis=0)
            if any(each.pose != sweep.pose for each in self._sweeps):
                found &= sweep.surface_lengths() < LONG_SURFACE  # a wrong pose shifts whole walls
            moving[sweep.returned] = found & (found.mean() <= MAX_MOVING_SHARE)
        return moving

    def passing(self, sweep: Sweep) -> Mask:
        """Return the beams that met something small before open space, where nothing was before.

        No later return would clear its place.
        """
        passing = np.zeros(len(sweep.points), bool)
        if self._sweeps:
            passing[sweep.returned] = sweep.surface_lengths() < STRIDE
            votes = self._votes(sweep, sweep.points[passing])
            passing[passing] = votes.heard_nothing.sum(axis=0) > votes.saw_it.sum(axis=0)
        return passing

    def add(self, sweep: Sweep, time: float) -> None:
        """Make `sweep` a witness, if its view is new."""
        is_soon = time - self._last_time < WITNESS_SECONDS
        if is_soon and self._sweeps[-1].pose.is_near(sweep.pose, WITNESS_METRES, WITNESS_RADIANS):
            return
        ahead = _horizon(sweep)
        reach = round(min(sweep.spacing + BEARING_MARGIN, 1) * BEARINGS / math.tau)
        ring = np.pad(ahead, reach, mode="wrap")
        around = cv2.erode(ring[None], np.ones((1, 2 * reach + 1), np.uint8))[0, reach:-reach]
        self._sweeps.append(sweep)
        self._ahead = np.vstack([self._ahead, ahead])[-WITNESSES:]
        self._around = np.vstack([self._around, around])[-WITNESSES:]
        self._last_time, self._reach = time, float(sweep.outline[1].max(initial=self._reach))

    def _votes(self, sweep: Sweep, points: Points) -> Votes:
        offsets = np.array([[sweep.origin - each.origin] for each in self._sweeps], np.complex64)
        own = (points - sweep.origin).astype(np.complex64)
        rays = own + offsets
        entries = _bearing_index(rays) + np.arange(len(rays))[:, None] * BEARINGS
        ranges, ahead, around = abs(rays), self._ahead.take(entries), self._around.take(entries)
        # From the very same pose a beam meets the same place, and needs no margin at its sides.
        same_pose = np.array([[each.pose == sweep.pose] for each in self._sweeps])
        clear_to = np.where(same_pose & (ahead < FAR), ahead, around)
        margin = NOISE_SHARE * ranges + (GRAIN + DRIFT_SHARE * abs(offsets))
        is_silent = clear_to >= FAR
        in_reach = ranges < np.maximum(
            np.minimum(abs(own) + FAINTER, IN_REACH * self._reach), abs(own) + GRAIN
        )
        return Votes(
            np.minimum(abs(ranges - ahead), abs(ranges - clear_to)) <= margin,
            (ranges + margin < clear_to) & ~is_silent,
            is_silent & in_reach,
        )


def _horizon(sweep: Sweep) -> Floats:
    """Return the range at each bearing: its nearest beam's, `FAR` if silent, 0 if out of view."""
    wanted = (np.arange(BEARINGS) + 0.5) * (math.tau / BEARINGS) - math.pi
    along = (wanted - sweep.pose.turn) * math.copysign(1, sweep.increment) + sweep.spacing
    blank = FAR * (along % math.tau <= (len(sweep.points) + 1) * sweep.spacing)
    bearings, ranges = sweep.outline
    if len(ranges) == 0:
        return np.asarray(blank, np.float32)
    around = np.concatenate([bearings[-1:] - math.tau, bearings, bearings[:1] + math.tau])
    nearest = np.searchsorted((around[1:] + around[:-1]) / 2, wanted)
    covered = abs(around[nearest] - wanted) <= 0.6 * sweep.spacing
    return np.where(covered, ranges.take(nearest - 1, mode="wrap"), blank).astype(np.float32)


def _bearing_index(rays: Points) -> Integers:
    """Return the entry of a horizon that each ray points at."""
    turns = (np.angle(rays) + math.pi) * (BEARINGS / math.tau)
    return np.asarray(np.minimum(turns.astype(np.intp), BEARINGS - 1))
