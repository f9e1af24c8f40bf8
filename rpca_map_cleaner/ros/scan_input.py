"""`input: scan`: pass scans on without their moving returns, and map what stays."""

from functools import partial

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from ..cleaning.scans.cleaner import CleanScan, ScanCleaner
from ..cleaning.scans.settings import ScanSettings
from ..cleaning.settings import Settings
from ..declaration import SettingGroup
from ..formats.messages import Message
from ..scan import Scan
from ..transforms import Transform
from .input import Input, Job, Result
from .messages import header_message, replace_ranges
from .topics import STATIC_TF, TF, OnlyWhile, drain

# A best-effort subscription connects to every driver, and never holds one up.
SCANS_IN = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
SCANS_OUT = QoSProfile(depth=100)
LIDAR_STOPPED = 1.0  # seconds of silence after which waiting scans are passed on


class ScanInput(Input):
    """Feeds a `ScanCleaner`, as the command does from a bag."""

    topic = "scan"

    def open(self) -> None:
        self._cleaner = ScanCleaner(self.parameters[ScanSettings], self._pass_on)
        self._scans_mapped = self._passed_on = 0
        self.topics.subscribe(LaserScan, self.topic, self.receive, SCANS_IN)
        # Waking the executor costs more than a transform does, so TF is read in batches: before
        # each scan, and as it comes only while a scan is waiting.
        awaited = OnlyWhile(lambda: self._passed_on < self.received)
        self._tf = self.topics.subscribe(
            TFMessage, "/tf", partial(self._add_transforms, False), TF, awaited
        )
        self.topics.subscribe(
            TFMessage, "/tf_static", partial(self._add_transforms, True), STATIC_TF
        )
        self._publish_scan = self.topics.publisher(LaserScan, "scan_clean", SCANS_OUT)

    def add(self, message: Message) -> None:
        drain(self._tf)
        self._cleaner.add_scan(Scan.from_message(message))
        self._notice_new_evidence()

    def job(self) -> Job | None:
        snapshot, settings = self._cleaner.snapshot(), self.parameters[Settings]
        if snapshot is None:
            return None

        def solve() -> Result:
            solved = snapshot.solve(settings)
            return Result(header_message(snapshot.frame, snapshot.stamp), solved.grid, solved.noise)

        return solve

    def tick(self) -> None:
        drain(self._tf)
        if self.silence() > LIDAR_STOPPED:
            self._cleaner.flush()
        self._notice_new_evidence()
        for note in self._cleaner.take_notes():
            (self.status.warn if note.is_warning else self.status.inform)(note.text)

    def retune(self, changed: set[type[SettingGroup]]) -> None:
        super().retune(changed)
        if ScanSettings in changed:
            self.reset()

    def reset(self) -> None:
        super().reset()
        self._cleaner.reset(self.parameters[ScanSettings])
        self._scans_mapped = 0

    def problem(self) -> str:
        return super().problem() or str(self._cleaner.problem or "")

    def _add_transforms(self, static: bool, message: Message) -> None:
        for link in message.transforms:
            self._cleaner.add_transform(Transform.from_message(link, static))

    def _pass_on(self, cleaned: CleanScan) -> None:
        self._publish_scan(replace_ranges(cleaned.scan.source, cleaned.ranges))
        self._passed_on += 1

    def _notice_new_evidence(self) -> None:
        if self._scans_mapped != self._cleaner.scans_mapped:
            self._scans_mapped, self.is_solved = self._cleaner.scans_mapped, False
