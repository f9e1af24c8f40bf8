"""Feed a bag's scans and poses to the cleaner that the node also uses."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace

from ...cleaning.scans.cleaner import ScanCleaner
from ...cleaning.scans.mapper import Snapshot
from ...cleaning.scans.settings import ScanSettings
from ...errors import InputError
from ...scan import Scan
from ...transforms import MissingLinkError, Rigid
from .copying import BagCopy
from .poses import PoseSource
from .reader import Bag, Record, Topic

log = logging.getLogger(__name__)


def replay_scans(
    bag: Bag,
    topic: Topic,
    settings: ScanSettings,
    *,
    progress: Callable[[Iterable[Record], int], Iterable[Record]],
    mount: Rigid | None = None,
    copy: BagCopy | None = None,
) -> Snapshot:
    """Return the evidence of all scans on `topic`. `copy` gets the bag with those scans cleaned."""
    laser = Scan.from_message(bag.first(topic)).frame
    poses = PoseSource(bag, laser, mount)
    cleaner = ScanCleaner(
        settings, (lambda clean: copy.write_scan(clean.scan.source, clean.ranges)) if copy else None
    )
    for link in poses.static:
        cleaner.add_transform(link)
    topics = bag.topics if copy else [topic, *poses.topics]
    for record in progress(bag.records(topics), sum(entry.size for entry in topics)):
        if record.topic == topic:
            cleaner.add_scan(replace(Scan.from_message(bag.decode(record)), source=record))
            _log_notes(cleaner)
            continue
        if copy:
            copy.write(record)
        if record.topic in poses.topics:
            for link in poses.transforms(record):
                cleaner.add_transform(link)
    cleaner.flush()
    return _finish(cleaner, topic, laser, poses.base)


def _log_notes(cleaner: ScanCleaner) -> None:
    for note in cleaner.take_notes():
        log.log(logging.WARNING if note.is_warning else logging.INFO, "%s", note.text)


def _finish(cleaner: ScanCleaner, topic: Topic, laser: str, base: str | None) -> Snapshot:
    snapshot, problem = cleaner.snapshot(), cleaner.problem
    if snapshot is None and isinstance(problem, MissingLinkError) and base:
        raise InputError(f"{problem}; give the place of '{laser}' on '{base}' with --mount X Y YAW")
    if snapshot is None:
        raise problem or InputError(f"no scan on {topic.name} has a valid return")
    _log_notes(cleaner)
    if cleaner.scans_skipped:
        log.warning("%d of %d scans could not be placed", cleaner.scans_skipped, topic.size)
    return snapshot
