"""Find what a bag says of one lidar's poses: in its robot's TF, or else on an Odometry topic."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import PurePosixPath

from ..errors import InputError
from ..formats.bags.reader import ODOMETRY, TRANSFORMS, Bag, Record, Topic
from ..formats.messages import Message
from ..scan import frame_name, stamp_seconds
from ..tracking.frames import is_world, of_same_robot
from ..transforms import Rigid, Transform, TransformBuffer

SURVEYED_MESSAGES = 3000  # of /tf: enough to meet every link of a robot that is running
FIRST_FEW = 25  # messages of a stream, which tell its clock and its frame
BASE_FRAMES = ("base_link", "base_footprint")

log = logging.getLogger(__name__)


class PoseSource:
    """Turns the records of `topics` into transforms. `static` is to be applied before them.

    `early` holds the stamp and the record time of the robot's first poses.
    """

    def __init__(self, bag: Bag, scans: Topic, laser: str, mount: Rigid | None = None) -> None:
        self._bag, self._replaced, self._tree = bag, laser if mount else None, TransformBuffer()
        tf = [topic for topic in bag.topics if topic.kind in TRANSFORMS]
        self.topics = _of_robot(scans, [topic for topic in tf if topic.name.endswith("/tf")], bag)
        static = _of_robot(scans, [topic for topic in tf if topic.name.endswith("/tf_static")], bag)
        # Read ahead, since a recorder may get /tf_static long after the first scan.
        self.static = _last(
            link for record in bag.records(static) for link in self.transforms(record, True)
        )
        early = self._first_links(self.topics, SURVEYED_MESSAGES)
        moving = _last(link for link, _ in early)
        odometry = _odometry_topic(bag, scans)
        driven = [_odometry_link(bag.first(odometry))] if odometry else []
        if mount:
            base = _base_frame(self.static + moving, driven + moving, laser)
            self.static.append(Transform(0.0, base, laser, mount, static=True))
        for link in self.static + moving:
            with suppress(InputError):  # reported when the cleaner meets it
                self._tree.add(link)
        if odometry and not self._reaches_world(driven[0], laser):
            log.info("poses come from %s, since TF has none", odometry.name)
            self.topics.append(odometry)
            early = self._first_links([odometry], FIRST_FEW)
        self.early = [
            (link.stamp, time)
            for link, time in early
            if is_world(link.parent) and not is_world(link.child)
        ]

    def transforms(self, record: Record, static: bool = False) -> list[Transform]:
        """Return the transforms in a record of one of `topics`."""
        if (message := self._bag.intact(record)) is None:
            return []
        if record.topic.kind == ODOMETRY:
            return [self._from_odometry(_odometry_link(message))]
        return [
            Transform.from_message(link, static)
            for link in message.transforms
            if frame_name(link.child_frame_id) != self._replaced
        ]

    def _first_links(self, topics: list[Topic], count: int) -> list[tuple[Transform, int]]:
        """Return the transforms in the first `count` records, each with its record time."""
        records = islice(self._bag.records(topics), count)
        return [(link, record.time) for record in records for link in self.transforms(record)]

    def _reaches_world(self, odometry: Transform, laser: str) -> bool:
        """Say whether TF moves the robot. A link from `map` to the odometry's frame does not."""
        above = self._tree.ancestry(laser)[1:] + self._tree.ancestry(odometry.child)[1:]
        return any(frame == odometry.parent or is_world(frame) for frame in above)

    def _from_odometry(self, link: Transform) -> Transform:
        """Move the top of the robot's tree, since a frame cannot have two parents."""
        top = self._tree.root(link.child)
        if top == link.child:
            return link
        try:
            TransformBuffer().add(link)
        except InputError:  # it is no pose, which is reported when the cleaner meets it
            return link
        pose = Rigid.from_matrix(link.pose.matrix @ self._tree.latest(link.child, top))
        return link._replace(child=top, pose=pose)


def _last(links: Iterable[Transform]) -> list[Transform]:
    """Return the last transform to each frame."""
    return list({link.child: link for link in links}.values())


def _of_robot(scans: Topic, topics: list[Topic], bag: Bag) -> list[Topic]:
    """Return the `topics` nearest to the scans' namespace, but none nearer to another lidar's."""

    def shared(topic: Topic, lidar: Topic) -> int:
        return len(set(PurePosixPath(topic.name).parents) & set(PurePosixPath(lidar.name).parents))

    lidars = [topic for topic in bag.topics if topic.kind == scans.kind]
    own = [t for t in topics if shared(t, scans) == max(shared(t, lidar) for lidar in lidars)]
    return [topic for topic in own if shared(topic, scans) == max(shared(t, scans) for t in own)]


def _odometry_topic(bag: Bag, scans: Topic) -> Topic | None:
    """Prefer a filter's output to the wheels', and those to any other."""
    topics = _of_robot(scans, [topic for topic in bag.topics if topic.kind == ODOMETRY], bag)
    usual = [t for name in ("/odometry/filtered", "/odom") for t in topics if t.name.endswith(name)]
    return min(usual[:1] or topics, default=None)


def _odometry_link(message: Message) -> Transform:
    p, q = message.pose.pose.position, message.pose.pose.orientation
    return Transform(
        stamp_seconds(message.header),
        frame_name(message.header.frame_id) or "odom",
        frame_name(message.child_frame_id) or BASE_FRAMES[0],
        Rigid((p.x, p.y, p.z), (q.x, q.y, q.z, q.w)),
    )


def _base_frame(links: list[Transform], moving: list[Transform], laser: str) -> str:
    """Return the robot's own frame: one of the usual names, else the one that odometry moves."""
    children = [frame_name(link.child) for link in links + moving]
    if laser in children:  # of an Odometry topic: the mount has replaced TF's links to it
        raise InputError(
            f"has poses of '{laser}' itself, and of no base that --mount could put it on"
        )
    driven = [frame_name(link.child) for link in moving if is_world(link.parent)]
    usual = [frame for frame in BASE_FRAMES if frame in children]
    found = [frame for frame in usual + driven if not is_world(frame)]
    return of_same_robot(found, laser)[0] if found else f"{laser}_base"
