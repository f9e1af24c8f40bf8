"""The one object that the node and the bag command feed, so that both give the same map."""

import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Mask
from ...errors import InputError
from ...scan import Scan, frame_name
from ...transforms import TIME_JUMP, NoTransformError, Rigid, Transform, TransformBuffer
from .mapper import Mapper, PosesNeededError, Snapshot
from .moving import MotionFilter
from .notes import Note, Notes
from .placing import Placed, WaitingRoom, fixed_frame
from .settings import SCAN_DEFAULTS, ScanSettings
from .sweep import Sweep

MAP_FRAME = "map"
MAP_PATIENCE = 10.0  # seconds; the map is in no hurry, and /tf_static may come late
GRACE = 1.0  # seconds without a transform before that means anything
CLOSURE_METRES, CLOSURE_RADIANS = 0.3, 0.1  # a correction that shows as doubled walls


class CleanScan(NamedTuple):
    """A scan, and which of its returns came from moving things."""

    scan: Scan
    moving: Mask

    @property
    def ranges(self) -> Floats:
        """The scan's ranges with the moving returns set to NaN."""
        return np.where(self.moving, np.float32("nan"), self.scan.ranges)


class ScanCleaner:
    """Feed it scans and transforms in order of arrival, from one thread.

    `on_clean` gets each scan once, in order, before any time is spent on the map; without it the
    moving returns are not looked for. Bad input raises nothing: it is left out and noted.
    """

    def __init__(
        self,
        settings: ScanSettings = SCAN_DEFAULTS,
        on_clean: Callable[[CleanScan], object] | None = None,
    ) -> None:
        self.settings, self._on_clean = settings, on_clean
        self._tf, self._notes = TransformBuffer(), Notes()
        self._recent: deque[Scan] = deque(maxlen=2)
        self._filter_room = WaitingRoom(self._tf, settings.transform_wait, whole_sweep=False)
        self.reset()

    def reset(self, settings: ScanSettings | None = None) -> None:
        """Forget all scans, but not TF."""
        self._filter(flush=True)
        self.settings = settings = settings or self.settings
        self._filter_room = WaitingRoom(self._tf, settings.transform_wait, whole_sweep=False)
        self._map_room = WaitingRoom(self._tf, MAP_PATIENCE, whole_sweep=True)
        self._motion, self._motion_frame = MotionFilter(), ""
        self._mapper = Mapper("", settings, self._notes)
        self._correction: Rigid | None = None
        self._recent.clear()
        self._stray: Scan | None = None
        self.is_still = False  # TF has no motion for the lidar
        self.scans_mapped = self.scans_skipped = 0
        self.problem: InputError | None = None  # why scans are being left out of the map now

    @property
    def frame(self) -> str:
        """The grid's frame; empty until there is one."""
        return self._mapper.frame

    def add_transform(self, transform: Transform) -> None:
        """Take in a link of TF."""
        try:
            self._tf.add(transform)
        except InputError as error:
            self._notes.warn(f"{error}; ignored")
        self._advance()

    def add_scan(self, scan: Scan) -> None:
        """Take in a scan."""
        try:
            scan.check()
        except InputError as error:
            self._skip(error)
            self._pass_unchanged(scan)
            return
        # One wrong stamp, too early or too late, must not cost the map: it takes two.
        stray, self._stray = self._stray, None
        if self._recent and scan.stamp < min(last.stamp for last in self._recent) - TIME_JUMP:
            if stray is None:
                self._stray = scan
                self._pass_unchanged(scan)
                return
            self._notes.warn("time jumped back: starting over")
            self.reset()
            self._map_room.add(stray)
        self._recent.append(scan)
        self._notes.now = scan.stamp
        if self._on_clean:
            self._filter_room.add(scan)
        self._map_room.add(scan)
        self._advance()

    def flush(self) -> None:
        """Stop waiting for transforms: the recording has ended, or the scans have paused."""
        self._advance(flush=True)

    def snapshot(self) -> Snapshot | None:
        """Return the evidence so far, at almost no cost, or None if there is no map to show."""
        return self._mapper.snapshot()

    def take_notes(self) -> list[Note]:
        """Return what there is to tell the user since the last call."""
        return self._notes.take()

    def _advance(self, *, flush: bool = False) -> None:
        self._filter(flush=flush)
        self._map(flush=flush)

    def _filter(self, *, flush: bool) -> None:
        if not self._filter_room:
            return
        odom = frame_name(self.settings.odom_frame)
        frame = fixed_frame(self._tf, self._recent[-1].frame, [odom])
        if frame != self._motion_frame:
            self._motion, self._motion_frame = MotionFilter(), frame
        for scan, time, sweep in self._filter_room.release(frame, flush=flush):
            moving = self._motion.moving(sweep, time) if isinstance(sweep, Sweep) else None
            self._finish(scan, moving)

    def _pass_unchanged(self, scan: Scan) -> None:
        self._filter(flush=True)  # the scans before it go first
        self._finish(scan)

    def _finish(self, scan: Scan, moving: Mask | None = None) -> None:
        if self._on_clean:
            unchanged = np.zeros(len(scan.ranges), bool)
            self._on_clean(CleanScan(scan, unchanged if moving is None else moving))

    def _map(self, *, flush: bool) -> None:
        room = self._map_room
        if not room:
            return
        frame = self._grid_frame(self._recent[-1].frame)
        if not self.frame and not self._tf.moving_roots() and room.waited < GRACE and not flush:
            return  # the first transforms may be just behind the first scans
        for placed in room.release(frame, flush=flush):
            self._add_to_map(placed, frame, flush)
        if room.holdup and room.waited >= GRACE:
            self._report(room.holdup)

    def _grid_frame(self, lidar: str) -> str:
        chosen = frame_name(self.settings.grid_frame)
        if chosen and self._tf.moving_roots():
            return chosen
        wanted = [chosen] if chosen else [MAP_FRAME, frame_name(self.settings.odom_frame)]
        return fixed_frame(self._tf, lidar, wanted)

    def _add_to_map(self, placed: Placed, frame: str, flush: bool) -> None:
        scan, time, sweep = placed
        if not isinstance(sweep, Sweep):
            # TF seldom starts and ends with the scans.
            at_an_end = time < GRACE or (flush and self._map_room.waited < GRACE)
            self._skip(sweep, quietly=at_an_end)
            return
        self._follow_frame(frame, scan)
        try:
            self._mapper.add(sweep, time, scan.stamp)
        except InputError as error:
            self._skip(error, quietly=isinstance(error, PosesNeededError) and not error.is_certain)
        else:
            self.scans_mapped, self.problem = self.scans_mapped + 1, None
            self._watch_correction(scan.stamp, sweep)

    def _follow_frame(self, frame: str, scan: Scan) -> None:
        if frame != self.frame:
            if self.frame:
                self._notes.add(f"TF now reaches '{frame}': the grid starts over in that frame")
            self._mapper, self._correction = Mapper(frame, self.settings, self._notes), None
        was_still, self.is_still = self.is_still, self._tf.newest(frame, scan.frame) == math.inf
        if self.is_still and not was_still:
            self._notes.add(f"TF has no motion for '{scan.frame}': it is taken as standing still")

    def _watch_correction(self, stamp: float, sweep: Sweep) -> None:
        """Warn when SLAM moves the lidar's place in the grid's frame against the odometry."""
        odom, before = frame_name(self.settings.odom_frame), self._correction
        with suppress(NoTransformError):
            self._correction = now = self._tf.lookup(self.frame, odom, stamp)
            if before is None or before == now:
                return
            here = Rigid((sweep.origin.real, sweep.origin.imag, 0.0))
            metres, radians = here.apart(before @ now.inverse() @ here)
            if metres > CLOSURE_METRES or radians > CLOSURE_RADIANS:
                self._notes.warn(
                    f"'{self.frame}' jumped against '{odom}', as at a loop closure. Places correct "
                    "themselves when seen again; cleaning the SLAM map (input: map) avoids this"
                )

    def _skip(self, reason: InputError, *, quietly: bool = False) -> None:
        self.scans_skipped += 1
        if not quietly:
            self._report(reason)
        elif self.snapshot() is None:
            self.problem = reason

    def _report(self, problem: InputError) -> None:
        self.problem = problem
        self._notes.warn(str(problem))
