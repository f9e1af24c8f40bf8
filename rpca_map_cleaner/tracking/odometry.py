"""What TF says of each scan: how the lidar is mounted, and where it may have been."""

import cmath
import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..arrays import Floats
from ..errors import InputError
from ..scan import Scan, frame_name
from ..transforms import (
    TIME_JUMP,
    LateTransformError,
    NoTransformError,
    Rigid,
    Transform,
    TransformBuffer,
)
from .frames import FrameChain, choose_frames, loose_base
from .notes import Notes
from .planar import Planar
from .sweep import Sweep, flattened

MAX_WAITING = 500  # scans; bounds the queue whatever their stamps are
USUAL_PERIOD = 0.1  # seconds between scans if their stamps do not say; speeds are measured over it
GRACE = 2.0  # seconds for which TF may lack a link before that means anything
SLAM_SILENCE = 5.0  # seconds after which SLAM's last correction is out of date


class Reading(NamedTuple):
    """A scan's `sweep`, in the level frame of the leading lidar, and that lidar's poses by TF.

    The poses are those at the stamp, and None where TF has none.
    """

    lidar: str
    stamp: float
    time: float  # seconds since the first scan; it advances even if the stamps do not
    sweep: Sweep
    duration: float  # of the sweep, as the driver states it
    is_timed: bool  # whether it states the time between beams too
    frames: FrameChain
    odometry: Planar | None = None  # in `frames.odom`
    rate: Planar | None = None  # the odometry's motion in a second
    located: Planar | None = None  # in `frames.world`


class Odometry:
    """Gives each scan back once, in order, when its transforms are in or `patience` has run out.

    The first lidar to send a scan leads, unless another's frame is put in `lidar`.
    """

    def __init__(self, patience: float, odom_frame: str, grid_frame: str, notes: Notes) -> None:
        self.patience, self.odom_frame, self.grid_frame = patience, odom_frame, grid_frame
        self.lidar = ""
        self._tf, self._notes = TransformBuffer(), notes
        self._scans: deque[tuple[Scan, float]] = deque()
        self._stamp, self._time = math.nan, 0.0
        self._assumed = ""  # the frame that was put on the robot's base for want of a mount
        self._attitude: Floats | None = None
        self._frames: FrameChain | None = None
        self._framed_at, self._silent_since = 0.0, math.inf

    def add_transform(self, transform: Transform) -> None:
        """Take in a link of TF."""
        try:
            self._tf.add(transform)
        except InputError as error:
            self._notes.warn(f"{error}; ignored")
        if frame_name(transform.child) == self._assumed:
            self._assumed = ""

    def add_scan(self, scan: Scan) -> None:
        """Put `scan` at the back."""
        self.lidar = self.lidar or scan.frame
        step = scan.stamp - self._stamp
        # Lidars interleave, so a small step back takes no time. A large one is the clock's.
        if not -TIME_JUMP < step <= 0 or (step == 0 and scan.frame == self.lidar):
            self._time += step if step > 0 else USUAL_PERIOD
            self._stamp = scan.stamp
        self._notes.now = self._time
        self._scans.append((scan, self._time + scan.stamp - self._stamp))

    def release(self, *, flush: bool = False) -> Iterator[tuple[Scan, Reading | InputError]]:
        """Yield the scans that need wait no longer, each with its reading or why it has none."""
        frames = self._choose_frames(self._scans[0][1]) if self._scans else None
        while frames and self._scans:
            scan, time = self._scans[0]
            is_urgent = flush or len(self._scans) >= MAX_WAITING
            may_wait = not is_urgent and self._time - time < self.patience
            try:
                reading = self._read(scan, time, frames, may_wait)
            except InputError as error:
                yield self._scans.popleft()[0], error
            else:
                if reading is None:
                    return
                yield self._scans.popleft()[0], reading

    def _read(self, scan: Scan, time: float, frames: FrameChain, may_wait: bool) -> Reading | None:
        """Return None to wait."""
        is_whole = frames.moves and not frames.assumed and self._tf.connects(self.lidar, scan.frame)
        if may_wait and not is_whole and self._time < GRACE:
            return None  # the first transforms may be just behind the first scans
        odometry = rate = located = None
        try:
            pose, rate = self._motion(frames.odom, scan, may_wait)
        except NoTransformError as error:
            if may_wait and isinstance(error, LateTransformError):
                return None
            self._silent_since = min(self._silent_since, time)
            if time - self._silent_since > GRACE:
                self._notes.warn(f"{error}; the scans alone place the lidar")
        else:
            self._silent_since = math.inf
            odometry, located = _planar(pose), self._located(frames, pose, scan)
        return Reading(
            scan.frame,
            scan.stamp,
            time,
            self._level_sweep(scan),
            scan.duration,
            bool(scan.time_increment),
            frames,
            odometry,
            rate,
            located,
        )

    def _choose_frames(self, time: float) -> FrameChain:
        if base := loose_base(self._tf, self.lidar, self.odom_frame):
            self._assumed = self._tf.root(self.lidar)
            self._tf.add(Transform(0.0, base, self._assumed, Rigid(), static=True))
        frames = choose_frames(
            self._tf, self.lidar, self.odom_frame, self.grid_frame, self._assumed
        )
        if frames != self._frames:
            self._frames, self._framed_at, self._attitude = frames, time, None
        if self._time - self._framed_at >= GRACE and frames.lack:
            self._framed_at = math.inf
            self._notes.add(frames.lack)
        return frames

    def _motion(self, frame: str, scan: Scan, may_wait: bool) -> tuple[Floats, Planar | None]:
        """Return the pose, and its rate during the sweep, or before it if that is not known yet."""
        start = self._attitude = self._tf.lookup(frame, self.lidar, scan.stamp)
        span = scan.duration or USUAL_PERIOD
        known = self._tf.newest(frame, self.lidar) - scan.stamp
        if may_wait and known < span and self.patience > GRACE:
            # With time to spare, wait, so that the result owes nothing to the order of arrival.
            raise LateTransformError(frame, self.lidar, "it ends during the sweep")
        span = min(span, known) if known > span / 4 else -span
        with suppress(NoTransformError):
            other = self._tf.lookup(frame, self.lidar, scan.stamp + span)
            return start, _planar(start).to(_planar(other)).times(1 / span)
        return start, None

    def _located(self, frames: FrameChain, pose: Floats, scan: Scan) -> Planar | None:
        """SLAM's correction changes slowly and comes late, so its newest will do."""
        if not frames.world:  # or every scan would raise and catch an error
            return None
        with suppress(NoTransformError):
            stamp = min(scan.stamp, self._tf.newest(frames.world, frames.odom))
            if scan.stamp - stamp < SLAM_SILENCE:
                return _planar(self._tf.lookup(frames.world, frames.odom, stamp) @ pose)
        return None

    def _level_sweep(self, scan: Scan) -> Sweep:
        if (attitude := self._attitude) is None:
            attitude = self._tf.latest(self._tf.root(self.lidar), self.lidar)
        mount = attitude @ self._tf.latest(self.lidar, scan.frame)
        return Sweep.of(scan, mount, _planar(attitude))


def _planar(pose: Floats) -> Planar:
    origin, ahead, _ = flattened(pose)
    return Planar(origin, cmath.phase(ahead))
