"""What is used of rosbags, which is optional."""

import re
import sys
from importlib.metadata import version

from ...errors import optional_import

OLDEST = "0.11.7"  # earlier ones fail in many ways, and some call a sound bag damaged


def _numbers(release: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", release)]


with optional_import(f"rosbags>={OLDEST}", "reading a bag"):
    if _numbers(installed := version("rosbags")) < _numbers(OLDEST):
        raise ImportError(f"{installed} is installed")
    from rosbags import rosbag1, rosbag2
    from rosbags.interfaces import Connection, ConnectionExtRosbag1, ConnectionExtRosbag2
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

__all__ = [
    "Connection",
    "ConnectionExtRosbag1",
    "ConnectionExtRosbag2",
    "Stores",
    "get_types_from_msg",
    "get_typestore",
    "rosbag1",
    "rosbag2",
    "zstd",
]
