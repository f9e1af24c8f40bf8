"""Tell which files make up a bag. Light enough to run on every input."""

from pathlib import Path

from ..reading import reading

# By storage format: what rebuilds a file that a power loss cut off.
REPAIR_TOOLS = {
    ".bag": "rosbag reindex",
    ".active": "rosbag reindex",
    ".mcap": "mcap recover",
    ".db3": "sqlite3's .recover, then ros2 bag reindex",
}
METADATA = "metadata.yaml"


def storage_files(path: Path) -> list[Path]:
    """Return the files that hold the messages of the bag at `path`, or none if it is no bag.

    They describe themselves, so metadata.yaml, which is written last, is never needed.
    """
    folder = path.parent if path.name == METADATA else path
    with reading(path):
        path.stat()  # a missing input is named before any optional library is asked for
        paths = sorted(folder.iterdir()) if folder.is_dir() else [path]
    found = [file for file in paths if storage_format(file) and not file.name.startswith(".")]
    # A recorder that was stopped while compressing leaves a split twice.
    return [file for file in found if file.suffix != ".zstd" or file.with_suffix("") not in found]


def storage_format(file: Path) -> str:
    """Return the file's key in `REPAIR_TOOLS`, or an empty string."""
    suffix = Path(file.name.lower().removesuffix(".zstd")).suffix
    return suffix if suffix in REPAIR_TOOLS else ""


def is_ros1(file: Path) -> bool:
    """Say whether `file` is of a ROS 1 bag."""
    return storage_format(file) in (".bag", ".active")
