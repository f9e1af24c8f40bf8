"""Stream the messages of a bag."""

import errno
import logging
import shutil
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ...errors import InputError, OutputError, optional_import
from ..messages import Message
from .files import REPAIR_TOOLS, storage_files, storage_format

with optional_import("rosbags", "reading a bag"):
    from rosbags import rosbag1, rosbag2
    from rosbags.interfaces import Connection
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

SCAN, GRID, ODOMETRY = "LaserScan", "OccupancyGrid", "Odometry"
IMAGES, TRANSFORMS = ("Image", "CompressedImage"), ("TFMessage", "tfMessage")
STANDARD_PACKAGES = ("sensor_msgs", "nav_msgs", "tf2_msgs", "tf")
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # no CDR message starts so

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
        self.is_ros1 = _is_ros1(next(iter(splits)))
        if any(_is_ros1(file) != self.is_ros1 for file in splits):
            raise InputError("holds both ROS 1 and ROS 2 bags; name one file")
        self.types = get_typestore(Stores.ROS1_NOETIC if self.is_ros1 else Stores.ROS2_HUMBLE)
        for name in ("tf/msg/tfMessage", "tf2_msgs/msg/TFMessage"):
            fields = "geometry_msgs/TransformStamped[] transforms"
            self.types.register(get_types_from_msg(fields, name))
        self._decode = self.types.deserialize_ros1 if self.is_ros1 else self.types.deserialize_cdr
        self.connections = [entry for split in splits.values() for entry in split.connections]
        sizes: Counter[tuple[str, str]] = Counter()
        for connection in self.connections:
            sizes[_name_and_kind(connection)] += connection.msgcount
        self._topics = {key: Topic(*key, size) for key, size in sorted(sizes.items()) if size}

    @property
    def topics(self) -> list[Topic]:
        """The topics that have messages, by name."""
        return list(self._topics.values())

    def records(self, topics: Collection[Topic]) -> Iterator[Record]:
        """Yield the messages of `topics` undecoded, in the order in which they were recorded."""
        for file, split in self._splits.items():
            by_id = {c.id: self._topics.get(_name_and_kind(c)) for c in split.connections}
            wanted = {key: topic for key, topic in by_id.items() if topic and topic in topics}
            if not wanted:
                continue
            with _damage_reported(file):
                connections = [entry for entry in split.connections if entry.id in wanted]
                for connection, time, data in split.messages(connections):
                    if data[:4] == ZSTD_MAGIC and not self.is_ros1:
                        data = zstd.decompress(data)
                    yield Record(wanted[connection.id], connection, time, data)

    def decode(self, record: Record) -> Message:
        """Return the message that `record` holds."""
        try:
            return self._decode(record.data, record.connection.msgtype)
        except Exception as error:  # generated code, which fails in any way on wrong bytes
            raise InputError(f"a message on {record.topic.name} is damaged") from error

    def messages(self, topic: Topic) -> Iterator[Message]:
        """Yield the decoded messages of one topic."""
        return map(self.decode, self.records([topic]))

    def first(self, topic: Topic) -> Message:
        """Return a topic's first message."""
        for message in self.messages(topic):
            return message
        raise InputError(f"the index lists messages on {topic.name} that are not there")

    def choose_topic(self, name: str = "") -> Topic:
        """Return the topic `name`, else the sole scan topic, /scan, /map or the sole usable one."""
        usable = [topic for topic in self.topics if topic.kind in (SCAN, GRID, *IMAGES)]
        if not usable:
            raise InputError(f"has no scans, grids or images; its topics: {_listed(self.topics)}")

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
                with _damage_reported(file):
                    splits[file] = _open_split(file, stack)
            except InputError as error:
                damage.append(error)
        if not splits:
            raise damage[0] if damage else InputError("holds no .mcap, .db3 or .bag file")
        for problem in damage:
            log.warning("%s: using the other files, since %s", path, problem)
        yield Bag(splits)


def _open_split(file: Path, stack: ExitStack) -> rosbag1.Reader | rosbag2.Reader:
    if _is_ros1(file):
        return stack.enter_context(rosbag1.Reader(file))
    # rosbags goes by the suffix, and takes the path of a database for a URL: give it a plain one.
    plain = Path(stack.enter_context(TemporaryDirectory()), "split" + storage_format(file))
    if file.suffix == ".zstd":
        with zstd.open(file) as packed, plain.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    else:
        plain.symlink_to(file.resolve())
    return stack.enter_context(rosbag2.Reader(plain))


@contextmanager
def _damage_reported(file: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # three parsers and their decompressors share no error type
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise OutputError(f"{file}: no room to unpack it; set TMPDIR") from error
        tool = REPAIR_TOOLS[storage_format(file)]
        raise InputError(f"{file.name} is cut off or damaged; repair a copy with {tool}") from error


def _is_ros1(file: Path) -> bool:
    return storage_format(file) in (".bag", ".active")


def _name_and_kind(connection: Connection) -> tuple[str, str]:
    package, _, kind = connection.msgtype.partition("/msg/")
    return _absolute(connection.topic), kind if package in STANDARD_PACKAGES else connection.msgtype


def _absolute(topic: str) -> str:
    return "/" + topic.lstrip("/")


def _listed(topics: list[Topic]) -> str:
    return ", ".join(f"{topic.name} ({topic.size} x {topic.kind})" for topic in topics) or "none"
