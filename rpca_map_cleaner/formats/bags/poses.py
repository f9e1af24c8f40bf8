"""Find where a bag keeps the lidar's poses: in TF, or else on an Odometry topic."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from ...errors import InputError
from ...scan import frame_name, stamp_seconds
from ...transforms import Rigid, Transform, TransformBuffer
from ..messages import Message
from .reader import ODOMETRY, TRANSFORMS, Bag, Record, Topic

SURVEYED_MESSAGES = 3000  # of /tf: enough to meet every link of a robot that is running
BASE_FRAMES = ("base_link", "base_footprint")
WORLD_FRAMES = ("map", "world", "odom")

log = logging.getLogger(__name__)


class PoseSource:
    """Turns the records of `topics` into transforms. `static` is to be applied before them."""

    def __init__(self, bag: Bag, laser: str, mount: Rigid | None = None) -> None:
        self._bag, self._replaced = bag, laser if mount else None
        tf = [topic for topic in bag.topics if topic.kind in TRANSFORMS]
        static = [topic for topic in tf if topic.name.endswith("tf_static")]
        self.topics = [topic for topic in tf if topic.name.endswith("/tf")]
        # Read ahead, since a recorder may get /tf_static long after the first scan.
        self.static = self._links(bag.records(static), static=True)
        moving = self._links(islice(bag.records(self.topics), SURVEYED_MESSAGES))
        odometry = _odometry_topic(bag)
        driven = [_odometry_link(bag.first(odometry))] if odometry else []
        self.base = _base_frame(self.static + moving, driven + moving)
        if mount and self.base in (None, laser):
            raise InputError("has no poses of a robot's base to which --mount could add the lidar")
        if mount and self.base:
            self.static.append(Transform(0.0, self.base, laser, mount, static=True))
        self._tree = TransformBuffer()
        for link in self.static + moving:
            with suppress(InputError):  # reported when the cleaner meets it
                self._tree.add(link)
        if odometry and not self._reaches_world(driven[0], laser):
            log.info("poses come from %s, since TF has none", odometry.name)
            self.topics.append(odometry)

    def transforms(self, record: Record, static: bool = False) -> list[Transform]:
        """Return the transforms in a record of one of `topics`."""
        message = self._bag.decode(record)
        if record.topic.kind == ODOMETRY:
            return [self._from_odometry(_odometry_link(message))]
        return [
            Transform.from_message(link, static)
            for link in message.transforms
            if frame_name(link.child_frame_id) != self._replaced
        ]

    def _links(self, records: Iterable[Record], static: bool = False) -> list[Transform]:
        """Return the last transform to each frame."""
        links = (link for record in records for link in self.transforms(record, static))
        return list({link.child: link for link in links}.values())

    def _reaches_world(self, odometry: Transform, laser: str) -> bool:
        above = self._tree.ancestry(laser)[1:] + self._tree.ancestry(odometry.child)[1:]
        return any(frame == odometry.parent or _is_world(frame) for frame in above)

    def _from_odometry(self, link: Transform) -> Transform:
        """Move the top of the robot's tree, since a frame cannot have two parents."""
        top = self._tree.ancestry(link.child)[-1]
        offset = self._tree.lookup(link.child, top, self._tree.newest(link.child, top))
        return link._replace(child=top, pose=link.pose @ offset)


def _odometry_topic(bag: Bag) -> Topic | None:
    """Prefer a filter's output to the wheels', and those to any other."""
    found = {topic.name: topic for topic in bag.topics if topic.kind == ODOMETRY}
    return found.get("/odometry/filtered") or found.get("/odom") or next(iter(found.values()), None)


def _odometry_link(message: Message) -> Transform:
    p, q = message.pose.pose.position, message.pose.pose.orientation
    return Transform(
        stamp_seconds(message.header),
        frame_name(message.header.frame_id) or "odom",
        frame_name(message.child_frame_id) or BASE_FRAMES[0],
        Rigid((p.x, p.y, p.z), (q.x, q.y, q.z, q.w)),
    )


def _base_frame(links: list[Transform], moving: list[Transform]) -> str | None:
    """Return the robot's own frame: one of the usual names, else the one that odometry moves."""
    children = [frame_name(link.child) for link in links + moving]
    driven = [frame_name(link.child) for link in moving if _is_world(link.parent)]
    usual = [frame for frame in BASE_FRAMES if frame in children]
    return next((frame for frame in usual + driven if not _is_world(frame)), None)


def _is_world(frame: str) -> bool:
    return frame.rpartition("/")[2].startswith(WORLD_FRAMES)
