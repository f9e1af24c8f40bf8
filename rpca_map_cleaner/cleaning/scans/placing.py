"""Scans wait here for their transforms, and leave placed in a fixed frame."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...scan import Scan
from ...transforms import (
    LateTransformError,
    MissingLinkError,
    NoTransformError,
    Rigid,
    TransformBuffer,
)
from .sweep import Deskewer, Sweep, sweep_time

MAX_WAITING = 500  # scans; bounds the queue whatever their stamps are
USUAL_PERIOD = 0.1  # seconds; taken to pass between two scans that carry one stamp
TELLING_SHARE = 0.25  # of a sweep that TF must cover to give the motion during all of it


class Placed(NamedTuple):
    """A scan with its sweep, or with the reason why it has none."""

    scan: Scan
    time: float  # seconds since the first scan; it advances even if the stamps do not
    sweep: Sweep | NoTransformError


def fixed_frame(tf: TransformBuffer, lidar: str, wanted: Sequence[str]) -> str:
    """Return the first `wanted` frame that TF reaches, else the best frame that it has.

    Where things move in TF but not with the lidar, a link is missing: the frame returned is then
    one that the lidar cannot be placed in, rather than its own, in which it would seem to stand.
    """
    for frame in wanted:
        if tf.connects(frame, lidar):
            return frame
    moving, own = tf.moving_roots(), tf.root(lidar)
    for frame in reversed(wanted):
        if tf.root(frame) in moving:
            return frame
    return own if own in moving or not moving else moving[0]


class WaitingRoom:
    """Gives each scan back once, in order: placed, or unplaced after `patience` seconds of scans.

    With `whole_sweep` a scan waits for TF up to its last beam, so the result does not depend on the
    order of arrival. Without, the motion so far is taken to go on.
    """

    def __init__(self, tf: TransformBuffer, patience: float, *, whole_sweep: bool) -> None:
        self._tf, self._patience, self._whole_sweep = tf, patience, whole_sweep
        self._scans: deque[tuple[Scan, float]] = deque()
        self._deskewer = Deskewer()
        self._last_stamp: float | None = None
        self._time = 0.0
        self.holdup: NoTransformError | None = None  # what the oldest scan waits for

    def __len__(self) -> int:
        return len(self._scans)

    def add(self, scan: Scan) -> None:
        """Put `scan` at the back."""
        if self._last_stamp is not None:
            self._time += max(scan.stamp - self._last_stamp or USUAL_PERIOD, 0)
        self._last_stamp = scan.stamp
        self._scans.append((scan, self._time))

    @property
    def waited(self) -> float:
        """Seconds for which the oldest scan has waited."""
        if len(self._scans) >= MAX_WAITING:
            return math.inf
        return self._time - self._scans[0][1] if self._scans else 0.0

    def release(self, frame: str, *, flush: bool = False) -> Iterator[Placed]:
        """Yield the scans that need wait no longer, placed in `frame`."""
        while self._scans:
            may_wait = not flush and self.waited < self._patience
            try:
                sweep = self._place(self._scans[0][0], frame, may_wait)
            except NoTransformError as error:
                self.holdup = error.with_traceback(None)
                if may_wait and isinstance(error, LateTransformError | MissingLinkError):
                    return
                yield Placed(*self._scans.popleft(), error)
            else:
                self.holdup = None
                yield Placed(*self._scans.popleft(), sweep)

    def _place(self, scan: Scan, frame: str, may_wait: bool) -> Sweep:
        def pose_at(offset: float) -> Rigid:
            return self._tf.lookup(frame, scan.frame, scan.stamp + offset)

        duration = sweep_time(scan)
        try:
            end = pose_at(duration)
        except NoTransformError as error:
            if self._whole_sweep and may_wait and isinstance(error, LateTransformError):
                raise
            end = start = pose_at(0)
            known = self._tf.newest(frame, scan.frame) - scan.stamp
            span = known if TELLING_SHARE * duration <= known < duration else -duration
            with suppress(NoTransformError):  # with no other pose, the sweep counts as instant
                end = start.towards(pose_at(span), duration / span)
        return self._deskewer.place(scan, pose_at(0), end)
