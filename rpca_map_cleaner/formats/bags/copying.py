"""Write a copy of a bag, in its own format, in which scans can be replaced."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from ...arrays import Floats
from ...errors import OutputError
from ..atomic import new_path
from .library import Connection, ConnectionExtRosbag1, ConnectionExtRosbag2, rosbag1, rosbag2
from .reader import Bag, Record

METADATA_VERSION: Final = 8  # the last that Humble reads


class _NoHash(str):
    """An empty type hash, as bags before Iron have. rosbags only writes one that is true."""

    def __bool__(self) -> bool:
        return True


class BagCopy:
    """Takes the records of `bag` in any order; each keeps its recording time."""

    def __init__(self, bag: Bag, writer: rosbag1.Writer | rosbag2.Writer) -> None:
        self._bag, self._writer = bag, writer
        alike = {_identity(connection): connection for connection in bag.connections}
        added = {key: self._add(connection) for key, connection in alike.items()}
        self._copies = {id(entry): added[_identity(entry)] for entry in bag.connections}

    def write(self, record: Record) -> None:
        """Copy a message byte for byte."""
        self._writer.write(self._copies[id(record.connection)], record.time, record.data)

    def write_scan(self, record: Record, ranges: Floats) -> None:
        """Copy a LaserScan with other ranges."""
        types, scan = self._bag.types, replace(self._bag.decode(record), ranges=ranges)
        encode = types.serialize_ros1 if self._bag.is_ros1 else types.serialize_cdr
        self.write(record._replace(data=bytes(encode(scan, record.connection.msgtype))))

    def _add(self, source: Connection) -> Connection:
        topic, kind, definition = source.topic, source.msgtype, source.msgdef.data
        match self._writer, source.ext:
            case rosbag1.Writer() as writer1, ConnectionExtRosbag1(caller, latching):
                return writer1.add_connection(
                    topic,
                    kind,
                    msgdef=definition,
                    md5sum=source.digest,
                    callerid=caller,
                    latching=latching,
                )
            case rosbag2.Writer() as writer2, ConnectionExtRosbag2(encoding, profiles):
                if not definition and kind in self._bag.types.types:
                    definition, _ = self._bag.types.generate_msgdef(kind, ros_version=2)
                added = writer2.add_connection(
                    topic,
                    kind,
                    msgdef=definition,
                    rihs01=source.digest or _NoHash(),
                    serialization_format=encoding,
                    offered_qos_profiles=profiles,
                )
                writer2.connections[-1] = added._replace(digest=source.digest)  # plain, for YAML
                return writer2.connections[-1]
        raise TypeError(f"{source.topic} is not of the writer's ROS version")


@contextmanager
def copy_of(bag: Bag, path: Path) -> Iterator[BagCopy]:
    """Yield an empty copy, which appears at `path` if the block succeeds."""
    if bag.is_ros1 != (path.suffix == ".bag"):
        form = "a file that ends in .bag" if bag.is_ros1 else "a folder, without .bag"
        raise OutputError(f"{path}: the copy is in the input's format, so name {form}")
    storage = rosbag2.StoragePlugin["MCAP" if bag.format == ".mcap" else "SQLITE3"]
    with new_path(path) as final, TemporaryDirectory() as scratch:
        # rosbags takes the path of a database for a URL, so it gets one without their signs.
        Path(scratch, "folder").symlink_to(final.parent.resolve())
        draft = Path(scratch, "folder", re.sub("[#?%]", "_", final.name))
        try:
            with (
                rosbag1.Writer(draft)
                if bag.is_ros1
                else rosbag2.Writer(draft, version=METADATA_VERSION, storage_plugin=storage)
            ) as writer:
                yield BagCopy(bag, writer)
        except (sqlite3.Error, rosbag1.WriterError, rosbag2.WriterError) as error:
            raise OutputError(f"{path}: cannot be written ({error})") from error
        (final.parent / draft.name).rename(final)


def _identity(connection: Connection) -> tuple[str, str, str]:
    """Splits repeat their connections, which a writer takes only once."""
    return connection.topic, connection.msgtype, repr(connection.ext)
