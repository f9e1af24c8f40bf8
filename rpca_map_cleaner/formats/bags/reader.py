"""Stream the messages of a bag."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError
from ..messages import Message
from .files import is_ros1, storage_files, storage_format
from .library import Connection, Stores, get_types_from_msg, get_typestore, rosbag1, rosbag2
from .splits import as_written, damage_reported, open_split, unpacked

SCAN, GRID, ODOMETRY = "LaserScan", "OccupancyGrid", "Odometry"
IMAGES, TRANSFORMS = ("Image", "CompressedImage"), ("TFMessage", "tfMessage")
CLOCK_STEP = 10**8  # nanoseconds
STANDARD_PACKAGES = ("sensor_msgs", "nav_msgs", "tf2_msgs", "tf")

log = logging.getLogger(__name__)


class Topic(NamedTuple):
    """A topic that has messages. `kind` is a standard type's short name, else the full name."""

    name: str
    kind: str
    size: int


class Record(NamedTuple):
    """One message as it is stored, with the time at which it was recorded, in nanoseconds."""

    topic: Topic
    connection: Connection
    time: int
    data: bytes


class Bag:
    """The intact files of one recording. Only the standard types are ever decoded."""

    def __init__(self, splits: dict[Path, rosbag1.Reader | rosbag2.Reader]) -> None:
        self._splits = dict(sorted(splits.items(), key=lambda item: item[1].start_time))
        self.format = storage_format(next(iter(splits)))
        self.is_ros1 = is_ros1(next(iter(splits)))
        if any(is_ros1(file) != self.is_ros1 for file in splits):
            raise InputError("holds both ROS 1 and ROS 2 bags; name one file")
        self.types = get_typestore(Stores.ROS1_NOETIC if self.is_ros1 else Stores.ROS2_HUMBLE)
        for name in ("tf/msg/tfMessage", "tf2_msgs/msg/TFMessage"):
            fields = "geometry_msgs/TransformStamped[] transforms"
            self.types.register(get_types_from_msg(fields, name))
        self._decode = self.types.deserialize_ros1 if self.is_ros1 else self.types.deserialize_cdr
        self.connections = [entry for split in splits.values() for entry in split.connections]
        self._is_clock_wrong = False
        self.damaged: set[tuple[str, int]] = set()  # by topic and record time
        sizes: Counter[tuple[str, str]] = Counter()
        for connection in self.connections:
            sizes[_name_and_kind(connection)] += connection.msgcount
        self._topics = {key: Topic(*key, size) for key, size in sorted(sizes.items()) if size}
        self.topics = list(self._topics.values())

    def records(self, topics: Collection[Topic]) -> Iterator[Record]:
        """Yield the messages of `topics` undecoded, in the order in which they were recorded."""
        for file, split in self._splits.items():
            by_id = {c.id: self._topics.get(_name_and_kind(c)) for c in split.connections}
            wanted = {key: topic for key, topic in by_id.items() if topic and topic in topics}
            if not wanted:
                continue
            with damage_reported(file):
                connections = [entry for entry in split.connections if entry.id in wanted]
                read: Any = as_written if self._is_clock_wrong else type(split).messages
                for connection, time, data in read(split, connections):
                    content = data if self.is_ros1 else unpacked(data)
                    yield Record(wanted[connection.id], connection, time, content)

    def mind_the_clock(self, topic: Topic) -> None:
        """Go by the order of writing from now on, if the record times of `topic` ever step back."""
        self._is_clock_wrong = True
        times = (record.time for record in self.records([topic]))
        self._is_clock_wrong = any(b < a - CLOCK_STEP for a, b in pairwise(times))

    def decode(self, record: Record) -> Message:
        """Return the message that `record` holds."""
        try:
            return self._decode(record.data, record.connection.msgtype)
        except Exception as error:  # generated code, which fails in any way on wrong bytes
            raise InputError(f"a message on {record.topic.name} is damaged") from error

    def intact(self, record: Record) -> Message | None:
        """Return the message that `record` holds, or None if it is damaged. `damaged` has those."""
        try:
            return self.decode(record)
        except InputError:
            self.damaged.add((record.topic.name, record.time))
            return None

    def messages(self, topic: Topic, every: int = 1) -> Iterator[Message]:
        """Yield the intact messages of one topic. Those that are skipped are not decoded."""
        return filter(None, map(self.intact, islice(self.records([topic]), 0, None, every)))

    def first(self, topic: Topic) -> Message:
        """Return a topic's first message."""
        for message in self.messages(topic):
            return message
        raise InputError(f"every message on {topic.name} is damaged or missing")

    def choose_topic(self, name: str = "") -> Topic:
        """Return the topic `name`, else the sole scan topic, /scan, /map or the sole usable one."""
        usable = [topic for topic in self.topics if topic.kind in (SCAN, GRID, *IMAGES)]
        if not usable:
            has_clouds = any(topic.kind == "PointCloud2" for topic in self.topics)
            advice = "; pointcloud_to_laserscan turns a point cloud into scans" * has_clouds
            raise InputError(
                f"has no scans, grids or images; its topics: {_listed(self.topics)}{advice}"
            )

        def named(wanted: str) -> list[Topic]:
            return [topic for topic in usable if topic.name == _absolute(wanted)]

        scans = [topic for topic in usable if topic.kind == SCAN]
        for found in [named(name)] if name else [scans, named("scan"), named("map"), usable]:
            if len(found) == 1:
                return found[0]
        problem = f"has no scans, grids or images on {name}" if name else "has several topics"
        raise InputError(f"{problem}; choose one with --topic: {_listed(usable)}")


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    """Open a bag's folder or one of its files. Damaged splits are left out, with a warning."""
    with ExitStack() as stack:
        splits, damage = {}, []
        for file in storage_files(path):
            file.open("rb").close()  # a missing or forbidden file is not a damaged one
            try:
                with damage_reported(file):
                    splits[file] = open_split(file, stack)
            except InputError as error:
                damage.append(error)
        if not splits:
            raise damage[0] if damage else InputError("holds no .mcap, .db3 or .bag file")
        for problem in damage:
            log.warning("%s: using the other files, since %s", path, problem)
        bag = Bag(splits)
        yield bag
        for name, count in Counter(name for name, _ in bag.damaged).items():
            log.warning("%s: left out %d damaged message(s) on %s", path, count, name)


def _name_and_kind(connection: Connection) -> tuple[str, str]:
    package, _, kind = connection.msgtype.partition("/msg/")
    return _absolute(connection.topic), kind if package in STANDARD_PACKAGES else connection.msgtype


def _absolute(topic: str) -> str:
    return "/" + topic.lstrip("/")


def _listed(topics: list[Topic]) -> str:
    return ", ".join(f"{topic.name} ({topic.size} x {topic.kind})" for topic in topics) or "none"
