"""Read a bag's scans and poses as one stream, on one clock."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from statistics import median, mode

from tqdm import tqdm

from ..formats.bags.copying import BagCopy
from ..formats.bags.reader import Bag, Record, Topic
from ..scan import Scan, frame_name, stamp_seconds
from ..transforms import Rigid, Transform
from .poses import FIRST_FEW, PoseSource

OTHER_CLOCK = 2.0  # seconds by which two streams' stamps may lag the recorder differently

log = logging.getLogger(__name__)


def replay(
    bag: Bag, topics: list[Topic], mount: Rigid | None, copy: BagCopy | None
) -> Iterator[Scan | Transform]:
    """Yield the scans on `topics`, with their records as `source`, and their robot's TF.

    `mount` is that of the first topic's lidar. `copy` gets all records but those scans.
    """
    bag.mind_the_clock(topics[0])
    poses = PoseSource(bag, topics[0], frame_of(bag, topics[0]), mount)
    lag = _common_lag([poses.early, *(_early_scans(bag, topic) for topic in topics)])
    if lag is None:
        log.info("the stamps are missing or on different clocks, so the record times are used")

    def stamp(stated: float, record: Record) -> float:
        return stated if stated and lag is not None else record.time * 1e-9 - (lag or 0)

    yield from poses.static
    read = bag.topics if copy else [*topics, *poses.topics]
    for record in records_with_bar(bag, read):
        if record.topic in topics and (message := bag.intact(record)):
            scan = Scan.from_message(message)
            yield replace(scan, stamp=stamp(scan.stamp, record), source=record)
            continue
        if copy:
            copy.write(record)
        if record.topic in poses.topics:
            yield from (
                link._replace(stamp=stamp(link.stamp, record)) for link in poses.transforms(record)
            )


def records_with_bar(bag: Bag, topics: list[Topic]) -> Iterable[Record]:
    """Return the records of `topics`, which show their progress if stderr is a terminal."""
    total = sum(topic.size for topic in topics)
    return tqdm(bag.records(topics), total=total, disable=None, leave=False, unit=" messages")


def frame_of(bag: Bag, topic: Topic) -> str:
    """Return the frame of most of the topic's first scans."""
    scans = [bag.first(topic), *islice(bag.messages(topic), 1, FIRST_FEW)]
    return mode(frame_name(scan.header.frame_id) for scan in scans)


def _early_scans(bag: Bag, topic: Topic) -> list[tuple[float, int]]:
    records = bag.records([topic])
    times = ((stamp_seconds(scan.header), r.time) for r in records if (scan := bag.intact(r)))
    return list(islice(times, FIRST_FEW))


def _common_lag(streams: list[list[tuple[float, int]]]) -> float | None:
    """Return the seconds from stamp to record time, if all streams' stamps run and agree."""
    streams = [stream for stream in streams if stream]
    is_stuck = any(
        len(stream) > 2 and len({stamp for stamp, _ in stream}) == 1 for stream in streams
    )
    lags = [median(time * 1e-9 - stamp for stamp, time in stream) for stream in streams]
    return None if is_stuck or max(lags) - min(lags) > OTHER_CLOCK else lags[-1]
