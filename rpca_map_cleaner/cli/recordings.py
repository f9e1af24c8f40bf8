"""Read the inputs that run over time: bags, and folders of rendered scans."""

from argparse import Namespace
from collections import deque
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from tqdm import tqdm

from ..cleaning.images.cleaner import HISTORY, ImageCleaner
from ..cleaning.images.settings import IMAGE_DEFAULTS, ImageSettings
from ..cleaning.scans.settings import SCAN_DEFAULTS, ScanSettings
from ..cleaning.settings import Settings
from ..errors import InputError
from ..formats.messages import grid_from_message, picture_from_message
from ..formats.pictures import pictures_in, read_picture, to_grey
from ..formats.reading import reading
from ..formats.shades import UNKNOWN_SHADE, unknown_paint
from ..grid import MAX_COORDINATE
from ..transforms import Rigid
from .flags import read_settings
from .source import Source

if TYPE_CHECKING:
    from ..formats.bags.reader import Bag, Topic

Item = TypeVar("Item")


def read_frames(folder: Path, arguments: Namespace) -> Source:
    """Read a folder of rendered scans, in the order of their names."""
    paths = pictures_in(folder)[-HISTORY:]
    if not paths:
        raise InputError(f"{folder}: holds neither a bag nor pictures")
    cleaner = ImageCleaner()
    for count, path in enumerate(progress(paths, len(paths)), 1):
        pixels = read_picture(path)
        with reading(path):
            if unknown_paint(to_grey(pixels)) == UNKNOWN_SHADE:
                raise InputError("is a map, not a rendered scan; name each map, not their folder")
            cleaner.add(pixels)
            if len(cleaner) != count:
                raise InputError(f"differs in size from {paths[0].name}")
    return Source.of_frames(cleaner.snapshot(), read_settings(arguments, ImageSettings))


def read_bag(path: Path, arguments: Namespace, copy: Path | None) -> Source:
    """Read a bag's scans, its last grid or its rendered scans."""
    from ..formats.bags.reader import GRID, SCAN, open_bag  # frames need no rosbags

    with reading(path), open_bag(path) as bag:
        topic = bag.choose_topic(arguments.topic)
        if topic.kind == SCAN:
            return _read_scans(bag, topic, arguments, copy)
        if copy:
            raise InputError(f"--write-bag needs scans, which {topic.name} does not hold")
        newest = deque(
            progress(bag.records([topic]), topic.size), 1 if topic.kind == GRID else HISTORY
        )
        if topic.kind == GRID:
            return Source(f"last grid on {topic.name}", grid_from_message(bag.decode(newest[0])))
        cleaner = ImageCleaner()
        for record in newest:
            cleaner.add(picture_from_message(bag.decode(record)))
        source = Source.of_frames(cleaner.snapshot(), read_settings(arguments, ImageSettings))
        return replace(source, kind=f"{source.kind} on {topic.name}")


def progress(items: Iterable[Item], total: int) -> Iterable[Item]:
    """Show a bar while `items` are used, if stderr is a terminal."""
    return tqdm(items, total=total, disable=None, leave=False, unit="")


def _read_scans(bag: "Bag", topic: "Topic", arguments: Namespace, path: Path | None) -> Source:
    from ..formats.bags.copying import copy_of
    from ..formats.bags.replay import replay_scans

    settings, mount = _scan_settings(arguments), _mount(arguments.mount)
    with copy_of(bag, path) if path else nullcontext() as copy:
        evidence = replay_scans(bag, topic, settings, progress=progress, mount=mount, copy=copy)
        result = evidence.solve(read_settings(arguments, Settings))
    return Source(f"scans on {topic.name} in '{evidence.frame}'", result.uncleaned, result.grid)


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
