"""Open one file of a bag, in whatever state its recorder left it."""

import errno
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...errors import InputError, OutputError
from .files import REPAIR_TOOLS, is_ros1, storage_format
from .library import rosbag1, rosbag2, zstd

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # no CDR message starts so
# The encoding of a type that the recorder could not find. rosbags fails on it.
UNRESOLVED = "unknown"


class _Schemas(dict[int, Any]):
    """An MCAP reader's table of types, in which an unresolved one has no definition."""

    def __setitem__(self, key: int, schema: Any) -> None:
        blank = schema._replace(encoding="")
        super().__setitem__(key, blank if schema.encoding == UNRESOLVED else schema)


def open_split(file: Path, stack: ExitStack) -> rosbag1.Reader | rosbag2.Reader:
    """Return a reader that `stack` closes. The file and its folder are never written to."""
    if is_ros1(file):
        return stack.enter_context(rosbag1.Reader(file))
    # rosbags goes by the suffix, and takes the path of a database for a URL: give it a plain one.
    plain = Path(stack.enter_context(TemporaryDirectory()), "split" + storage_format(file))
    if file.suffix == ".zstd":
        with zstd.open(file) as packed, plain.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    else:
        plain.symlink_to(file.resolve())
    if plain.suffix == ".db3":
        _repair_database(plain)
    reader = rosbag2.Reader(plain)
    if plain.suffix == ".mcap":
        vars(reader.storage)["schemas"] = _Schemas()
    return stack.enter_context(reader)


def as_written(split: Any, connections: list[Any]) -> Iterator[tuple[Any, int, bytes]]:
    """Yield messages in the file's own order. rosbags sorts them by their record times."""
    by_id = {connection.id: connection for connection in connections}
    if isinstance(split, rosbag1.Reader):
        entries = [entry for key in by_id for entry in split.indexes[key]]
        indexes, first = split.indexes, connections[0]
        ordered = sorted(entries, key=lambda entry: (entry.chunk_pos, entry.offset))
        split.indexes = {first.id: ordered}
        messages = split.messages([first])
        head = list(islice(messages, 1))  # by now it holds that index
        split.indexes = indexes
        yield from chain(head, messages)
    elif hasattr(split.storage, "messages_scan"):
        yield from split.storage.messages_scan(connections)
    else:
        wanted = f"topic_id IN ({', '.join(map(str, by_id))})"
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE {wanted} ORDER BY id"
        yield from (
            (by_id[key], time, data) for key, time, data in split.storage.dbconn.execute(query)
        )


def unpacked(data: bytes) -> bytes:
    """Return a ROS 2 message, which may have been compressed on its own."""
    return zstd.decompress(data) if data[:4] == ZSTD_MAGIC else data


@contextmanager
def damage_reported(file: Path) -> Iterator[None]:
    """Turn any failure to read `file` into an error that names its repair tool."""
    try:
        yield
    except Exception as error:  # three parsers and their decompressors share no error type
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise OutputError(f"{file}: no room to unpack it; set TMPDIR") from error
        tool = REPAIR_TOOLS[storage_format(file)]
        raise InputError(f"{file.name} is cut off or damaged; repair a copy with {tool}") from error


def _repair_database(plain: Path) -> None:
    """If need be, make `plain` a copy that holds the write-ahead log and no unresolved type."""
    source = plain.resolve()
    unresolved = f"FROM message_definitions WHERE encoding = '{UNRESOLVED}'"
    log = Path(f"{source}-wal")
    needs_repair = log.exists() and log.stat().st_size > 0
    with (
        closing(sqlite3.connect(f"{source.as_uri()}?immutable=1", uri=True)) as database,
        suppress(sqlite3.Error),
    ):
        needs_repair |= bool(database.execute(f"SELECT 1 {unresolved}").fetchone())
    if not needs_repair:
        return
    if plain.is_symlink():
        plain.unlink()
        shutil.copyfile(source, plain)
        if log.exists():
            shutil.copyfile(log, f"{plain}-wal")
    with closing(sqlite3.connect(plain, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = DELETE")
        with suppress(sqlite3.OperationalError):  # bags before Iron have no such table
            database.execute(f"DELETE {unresolved}")
