"""Read a bag as an input: its scans, its last grid or its rendered scans."""

from argparse import Namespace
from collections import deque
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from ..cleaning.images.cleaner import HISTORY, ImageCleaner
from ..cleaning.images.settings import IMAGE_DEFAULTS
from ..cleaning.scans.settings import SCAN_DEFAULTS, ScanSettings
from ..cleaning.settings import Settings
from ..errors import InputError
from ..formats.bags.copying import copy_of
from ..formats.bags.reader import GRID, SCAN, Bag, Record, Topic, open_bag
from ..formats.bags.replay import replay_scans
from ..formats.messages import grid_from_message, picture_from_message
from ..formats.reading import reading
from ..grid import MAX_COORDINATE
from ..transforms import Rigid
from .flags import read_settings
from .picture_input import solve_frames
from .source import Source


def read_bag(path: Path, arguments: Namespace, copy: Path | None) -> Source:
    """Read the chosen topic. A bag of scans is also written, cleaned, to `copy`."""
    with reading(path), open_bag(path) as bag:
        topic = bag.choose_topic(arguments.topic)
        if topic.kind == SCAN:
            return _read_scans(bag, topic, arguments, copy)
        if copy:
            raise InputError(f"--write-bag needs scans, which {topic.name} does not hold")
        records = _with_bar(bag.records([topic]), topic.size)
        if topic.kind == GRID:
            grid = grid_from_message(bag.decode(deque(records, maxlen=1).pop()))
            return Source(f"last grid on {topic.name}", grid)
        cleaner = ImageCleaner()
        for record in islice(records, max(topic.size - HISTORY, 0), None):
            cleaner.add(picture_from_message(bag.decode(record)))
        source = solve_frames(cleaner, arguments)
        return replace(source, kind=f"{source.kind} on {topic.name}")


def _read_scans(bag: Bag, topic: Topic, arguments: Namespace, copy_path: Path | None) -> Source:
    settings, mount = _scan_settings(arguments), _mount(arguments.mount)
    with copy_of(bag, copy_path) if copy_path else nullcontext() as copy:
        evidence = replay_scans(bag, topic, settings, progress=_with_bar, mount=mount, copy=copy)
        result = evidence.solve(read_settings(arguments, Settings))
    return Source(f"scans on {topic.name} in '{evidence.frame}'", result.uncleaned, result.grid)


def _with_bar(records: Iterable[Record], total: int) -> Iterable[Record]:
    """Show progress, if stderr is a terminal."""
    return tqdm(records, total=total, disable=None, leave=False, unit=" messages")


def _scan_settings(arguments: Namespace) -> ScanSettings:
    """Let --resolution stand for --cell-size, rather than be silently ignored."""
    settings = read_settings(arguments, ScanSettings)
    is_asked = arguments.resolution != IMAGE_DEFAULTS.resolution
    if is_asked and settings.cell_size == SCAN_DEFAULTS.cell_size:
        return replace(settings, cell_size=arguments.resolution)
    return settings


def _mount(numbers: list[float] | None) -> Rigid | None:
    if numbers is None:
        return None
    if len(numbers) not in (3, 6) or not all(abs(value) <= MAX_COORDINATE for value in numbers):
        raise InputError("--mount takes X Y YAW, or X Y Z ROLL PITCH YAW, in metres and radians")
    x, y, *between, yaw = numbers
    z, roll, pitch = between or (0.0, 0.0, 0.0)
    return Rigid.from_euler(x, y, z, roll, pitch, yaw)
