"""`input: scan`: pass scans on without their moving returns, and map what stays."""

from collections.abc import Callable
from functools import partial

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from ..cleaning.edits.entries import Edits
from ..cleaning.settings import Settings
from ..declaration import SettingGroup
from ..evidence.scans.cleaner import CleanScan, ScanCleaner
from ..evidence.scans.settings import ScanSettings
from ..formats.messages import Message
from ..scan import Scan, frame_name
from ..tracking.reference import Reference
from ..transforms import Transform
from .input import Cleaning, Input, Result
from .messages import header_message, replace_ranges, tf_message
from .settings import NodeSettings
from .topics import STATIC_TF, TF, OnlyWhile, drain

# A best-effort subscription connects to every driver, and never holds one up.
SCANS_IN = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
SCANS_OUT = QoSProfile(depth=100)
LIDAR_STOPPED = 1.0  # seconds of silence after which waiting scans are passed on


class ScanInput(Input):
    """Feeds a `ScanCleaner`, and publishes the link to the map's frame once there is one."""

    topic = "scan"

    def open(self) -> None:
        # No other node has this name, so none can own a link to this frame.
        leaf = f"{self.node.get_fully_qualified_name().lstrip('/')}_map"
        self._cleaner = ScanCleaner(self.scan_settings(), self._pass_on, leaf, self.base())
        self._scans_mapped = self._passed_on = 0
        self._linked_at = 0.0
        self._outputs: dict[str, Callable[[Message], None]] = {}  # by frame
        names = self.parameters[NodeSettings].scan_topics.split()
        for name in names:
            self.topics.subscribe(LaserScan, name, partial(self._receive_on, name), SCANS_IN)
        self.source = " and ".join(map(self.topics.full_name, names))
        # Waking the executor costs more than a transform does, so TF is read in batches: before
        # each scan, and as it comes only while a scan is waiting.
        awaited = OnlyWhile(lambda: self._passed_on < self.received)
        self._tf = self.topics.subscribe(
            TFMessage, "/tf", partial(self._add_transforms, False), TF, awaited
        )
        self.topics.subscribe(
            TFMessage, "/tf_static", partial(self._add_transforms, True), STATIC_TF
        )
        outputs = ["scan_clean", *(f"{name}_clean" for name in names[1:])]
        self._publishers = {
            name: self.topics.publisher(LaserScan, output, SCANS_OUT)
            for name, output in zip(names, outputs, strict=True)
        }
        self._publish_link = self.topics.publisher(TFMessage, "/tf", TF, may_be_input=True)

    def base(self) -> Reference | None:
        """Return the saved map that the scans must fit, if there is one."""
        return None

    def scan_settings(self) -> ScanSettings:
        """Return how the scans become a map."""
        return self.parameters[ScanSettings]

    def add(self, message: Message) -> None:
        drain(self._tf)
        self._cleaner.add_scan(Scan.from_message(message))
        self._notice_new_evidence()

    def job(self) -> Cleaning | None:
        snapshot = self._cleaner.snapshot()
        if snapshot is None:
            return None

        def solve(settings: Settings, edits: Edits) -> Result:
            solved = snapshot.solve(settings, edits)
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
        self._cleaner.reset(self.scan_settings())
        self._scans_mapped = 0

    def problem(self) -> str:
        return super().problem() or str(self._cleaner.problem or "")

    def _receive_on(self, topic: str, message: Message) -> None:
        self._outputs[frame_name(message.header.frame_id)] = self._publishers[topic]
        self.receive(message)

    def _add_transforms(self, static: bool, message: Message) -> None:
        for link in message.transforms:
            self._cleaner.add_transform(Transform.from_message(link, static))

    def _pass_on(self, cleaned: CleanScan) -> None:
        self._outputs[cleaned.scan.frame](replace_ranges(cleaned.scan.source, cleaned.ranges))
        self._passed_on += 1

    def _notice_new_evidence(self) -> None:
        if self._scans_mapped != self._cleaner.scans_mapped:
            self._scans_mapped, self.is_solved = self._cleaner.scans_mapped, False
            if (link := self._cleaner.link) and link.stamp != self._linked_at:
                self._linked_at = link.stamp
                self._publish_link(tf_message(link))
