"""Read a bag as an input: its scans, its last grid or its rendered scans."""

import logging
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ..errors import InputError
from ..evidence.pictures.cleaner import HISTORY, ImageCleaner
from ..evidence.scans.cleaner import ScanCleaner
from ..evidence.scans.recorded import map_recording
from ..evidence.scans.settings import ScanSettings
from ..evidence.source import Source
from ..formats.bags.copying import BagCopy, copy_of
from ..formats.bags.reader import GRID, SCAN, Bag, Topic, open_bag
from ..formats.messages import grid_from_message, picture_from_message
from ..formats.reading import reading
from ..grid import read_numbers
from ..loading.replay import frame_of, records_with_bar, replay
from ..scan import Scan
from ..tracking.alignment import Target
from ..transforms import Rigid, Transform
from .flags import read_settings
from .loaded import Loaded
from .picture_input import split_frames

log = logging.getLogger(__name__)


def read_bag(path: Path, arguments: Namespace, copy: Path | None, target: Target | None) -> Loaded:
    """Read the chosen topics. A bag of scans is also written, cleaned, to `copy`."""
    with reading(path), open_bag(path) as bag:
        topics = list(dict.fromkeys(map(bag.choose_topic, arguments.topic or [""])))
        topic, *others = topics
        if all(each.kind == SCAN for each in topics):
            return _read_scans(bag, topics, arguments, copy, target)
        if others:
            raise InputError("only topics of scans can make one map together; give one --topic")
        if copy:
            raise InputError(f"--write-bag needs scans, which {topic.name} does not hold")
        if topic.kind == GRID:
            last = bag.first(topic)
            for record in records_with_bar(bag, topics):
                last = bag.intact(record) or last
            return Loaded(f"last grid on {topic.name}", Source(grid_from_message(last)))
        cleaner = ImageCleaner()
        for record in islice(records_with_bar(bag, topics), max(topic.size - HISTORY, 0), None):
            if image := bag.intact(record):
                cleaner.add(picture_from_message(image))
        loaded = split_frames(cleaner, arguments)
        return loaded._replace(kind=f"{loaded.kind} on {topic.name}")


def _read_scans(
    bag: Bag,
    topics: list[Topic],
    arguments: Namespace,
    copy_path: Path | None,
    target: Target | None,
) -> Loaded:
    settings, mount = _scan_settings(arguments, target), _mount(arguments.mount)
    lead = frame_of(bag, topics[0])
    with copy_of(bag, copy_path) if copy_path else nullcontext() as copy:
        messages = replay(bag, topics, mount, copy)
        snapshot, track, notes, moved = map_recording(
            _copied(messages, settings, copy) if copy else messages, settings, lead, target
        )
        source = snapshot.source()
    for note in notes:
        log.info("%s", note.text)
    kind = f"scans on {' and '.join(topic.name for topic in topics)} in '{track.frame}'"
    return Loaded(kind, source, track=track, moved=moved)


def _copied(
    messages: Iterable[Scan | Transform], settings: ScanSettings, copy: BagCopy
) -> Iterator[Scan | Transform]:
    """Pass `messages` on, and write each scan to `copy` as the node would publish it."""
    cleaner = ScanCleaner(
        settings, lambda clean: copy.write_scan(clean.scan.source, clean.ranges), None
    )
    for message in messages:
        if isinstance(message, Scan):
            cleaner.add_scan(message)
        else:
            cleaner.add_transform(message)
        yield message
    cleaner.flush()


def _scan_settings(arguments: Namespace, target: Target | None) -> ScanSettings:
    """Without --cell-size, take --resolution, or the cells of a finer `target`."""
    settings = read_settings(arguments, ScanSettings)
    if "cell_size" in arguments:
        return settings
    if "resolution" in arguments:
        return replace(settings, cell_size=arguments.resolution)
    return settings.as_fine_as(target.known.grid.resolution) if target else settings


def _mount(words: list[str] | None) -> Rigid | None:
    if words is None:
        return None
    form = "--mount takes X Y YAW, or X Y Z ROLL PITCH YAW, in metres and radians"
    x, y, *between, yaw = read_numbers(words, (3, 6), form)
    z, roll, pitch = between or (0.0, 0.0, 0.0)
    return Rigid.from_euler(x, y, z, roll, pitch, yaw)
