"""Clean a live stream of scans: pass each on without its moving returns, and map what stays."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Mask
from ...errors import InputError
from ...scan import Scan, frame_name
from ...tracking.live import LiveTracker
from ...tracking.localising import Localiser
from ...tracking.notes import Note, Notes
from ...tracking.odometry import GRACE, Odometry, Reading
from ...tracking.reference import Reference
from ...tracking.sweep import Sweep
from ...transforms import TIME_JUMP, MissingLinkError, Rigid, Transform
from .mapper import Mapper, Snapshot
from .settings import SCAN_DEFAULTS, ScanSettings
from .witnesses import Witnesses

REPEAT_AFTER = 60.0  # seconds of scans before the same words are worth saying again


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
    moving returns are not looked for. Once the odometry has drifted, the map is in the frame
    `leaf`; without one there is no map. Bad input raises nothing: it is left out and noted.

    With a `base`, only the scans that fit that map are mapped, and no jump of TF starts over.
    """

    def __init__(
        self,
        settings: ScanSettings = SCAN_DEFAULTS,
        on_clean: Callable[[CleanScan], object] | None = None,
        leaf: str | None = "map_clean",
        base: Reference | None = None,
    ) -> None:
        self.settings, self._on_clean, self._leaf, self._base = settings, on_clean, leaf, base
        self._notes = Notes(REPEAT_AFTER)
        self._odometry = Odometry(
            settings.transform_wait, settings.odom_frame, settings.grid_frame, self._notes
        )
        self._tracker = LiveTracker(Notes(0) if base else self._notes)  # it would tell of restarts
        self._stamps: deque[float] = deque(maxlen=2)
        self._tracks = self._maps = 0
        self._filters: dict[str, Witnesses] = {}
        self.reset()

    def reset(self, settings: ScanSettings | None = None) -> None:
        """Forget all scans, but not TF."""
        self.flush()
        self.settings = settings = settings or self.settings
        odometry = self._odometry
        odometry.patience, odometry.odom_frame = settings.transform_wait, settings.odom_frame
        odometry.grid_frame, odometry.lidar = settings.grid_frame, ""
        self._tracker.reset()
        self._mapper, self._localiser = Mapper(settings), self._base and Localiser(self._base)
        self._stamps.clear()
        self._is_behind, self._failing_since = False, np.inf
        self._stamp = 0.0  # of the last scan that was placed
        self.scans_mapped = self.scans_skipped = 0
        self.problem: InputError | None = None  # why scans are being left out of the map now

    @property
    def frame(self) -> str:
        """The grid's frame; empty until there is one."""
        link, frames = self.link, self._tracker.frames
        return link.child if link else frames.fixed if frames else ""

    @property
    def link(self) -> Transform | None:
        """The place of the grid's frame in TF at the last scan, if TF does not have that frame."""
        frames, correction = self._tracker.frames, self._tracker.correction
        if not (frames and correction and self._leaf) or frames.world:
            return None
        pose = Rigid.from_euler(correction.shift.real, correction.shift.imag, yaw=correction.turn)
        return Transform(self._stamp, frames.odom, self._leaf, pose)

    def add_transform(self, transform: Transform) -> None:
        """Take in a link of TF."""
        if frame_name(transform.child) != self._leaf:
            self._odometry.add_transform(transform)
            self._advance()

    def add_scan(self, scan: Scan) -> None:
        """Take in a scan."""
        try:
            scan.check()
        except InputError as error:
            self.flush()  # the scans before it go first
            self._pass_on(scan)
            self._skip(error)
            return
        # One wrong stamp, too early or too late, must not cost the map: it takes two.
        was_behind = self._is_behind
        self._is_behind = bool(self._stamps) and scan.stamp < min(self._stamps) - TIME_JUMP
        if self._is_behind and was_behind:
            self._notes.warn("time jumped back: starting over")
            self.reset()
        if not self._is_behind:
            self._stamps.append(scan.stamp)
        self._odometry.add_scan(scan)
        self._advance()

    def flush(self) -> None:
        """Stop waiting for transforms: the scans have paused."""
        self._advance(flush=True)

    def snapshot(self) -> Snapshot | None:
        """Return the evidence so far, at almost no cost, or None if there is no map to show."""
        return (
            self._mapper.snapshot(self.frame, self._stamp)
            if self._maps == self._tracker.maps or self._base
            else None
        )

    def take_notes(self) -> list[Note]:
        """Return what there is to tell the user since the last call."""
        return self._notes.take()

    def _advance(self, *, flush: bool = False) -> None:
        for scan, reading in self._odometry.release(flush=flush):
            if isinstance(reading, InputError):
                self._pass_on(scan)
                self._skip(reading)
            else:
                self._place(scan, reading)
                self._tracker.catch_up()

    def _place(self, scan: Scan, reading: Reading) -> None:
        try:
            scan.check_returns()
            placed = self._tracker.add(reading)
        except InputError as error:
            self._pass_on(scan)
            self._skip(error, reading)
            return
        if placed is None:
            self._pass_on(scan)
            return
        smooth, mapped = placed
        if self._tracks != self._tracker.tracks:
            self._tracks, self._filters = self._tracker.tracks, {}
        if self._on_clean:
            witnesses = self._filters.setdefault(reading.lidar, Witnesses())
            self._pass_on(scan, witnesses.moving(smooth))
            witnesses.add(smooth, reading.time)
        try:
            self._map(smooth, mapped, reading)
        except InputError as error:
            self._skip(error, reading)
        else:
            self.scans_mapped, self.problem = self.scans_mapped + 1, None
            self._stamp, self._failing_since = scan.stamp, np.inf

    def _map(self, smooth: Sweep, sweep: Sweep | None, reading: Reading) -> None:
        if self._maps != self._tracker.maps and not self._base:
            self._maps, self._mapper = self._tracker.maps, Mapper(self.settings)
        frames = reading.frames
        wanted = frame_name(self.settings.grid_frame) or frames.fixed
        if sweep is None or wanted != frames.fixed:
            raise MissingLinkError(wanted, reading.lidar, "TF does not reach it yet")
        if self._localiser:
            sweep = self._localiser.placed(smooth, sweep, reading.time)
        if sweep and self._leaf:
            self._mapper.add(reading.lidar, sweep, reading.time)

    def _pass_on(self, scan: Scan, moving: Mask | None = None) -> None:
        if self._on_clean:
            unchanged = np.zeros(len(scan.ranges), bool)
            self._on_clean(CleanScan(scan, unchanged if moving is None else moving))

    def _skip(self, reason: InputError, reading: Reading | None = None) -> None:
        """Leave a scan out. A `reading` that fails for only a moment is not worth a word."""
        self.scans_skipped += 1
        if reading:
            self._failing_since = min(self._failing_since, reading.time)
        if reading is None or reading.time - self._failing_since >= GRACE:
            self.problem = reason
            self._notes.warn(str(reason))
