"""A small TF buffer that needs no ROS."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from .arrays import Floats
from .errors import InputError
from .grid import MAX_COORDINATE
from .scan import frame_name, stamp_seconds

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]  # x, y, z, w

KEPT_SECONDS = 30.0
MAX_SAMPLES, MAX_FRAMES = 10_000, 1_000  # bound the memory, whatever the stamps and names are
TIME_JUMP = 1.0  # seconds back; less is only messages out of order
SAME_TIME = 1e-3  # seconds; stamps lose digits as floats
MAX_SILENCE = 2.0  # seconds; nobody knows where a frame went during a longer gap...
AT_REST = 0.1  # ...unless it ends within this many metres and radians of where it began


class Rigid(NamedTuple):
    """A rotation followed by a translation, as messages hold them."""

    translation: Vector = (0.0, 0.0, 0.0)
    rotation: Quaternion = (0.0, 0.0, 0.0, 1.0)

    @classmethod
    def from_euler(
        cls, x: float, y: float, z: float = 0, roll: float = 0, pitch: float = 0, yaw: float = 0
    ) -> "Rigid":
        """Build one from metres and radians, as URDF gives them."""
        turn = Rotation.from_euler("xyz", (roll, pitch, yaw))
        return cls((x, y, z), tuple(turn.as_quat().tolist()))

    @classmethod
    def from_matrix(cls, matrix: Floats) -> "Rigid":
        """Build one from a (4, 4) matrix."""
        turn = Rotation.from_matrix(matrix[:3, :3])
        return cls(tuple(matrix[:3, 3].tolist()), tuple(turn.as_quat().tolist()))

    @property
    def matrix(self) -> Floats:
        """The same motion as a (4, 4) matrix, which must not be changed."""
        return _matrix(self)

    def apart(self, other: "Rigid") -> tuple[float, float]:
        """Return the metres and the radians between two poses."""
        start, end = map(Rotation.from_quat, (self.rotation, other.rotation))
        return math.dist(self.translation, other.translation), (start.inv() * end).magnitude()

    def towards(self, other: "Rigid", share: float) -> "Rigid":
        """Go `share` of the way to `other`, by the shorter turn."""
        start, end = np.array([pose.translation + pose.rotation for pose in (self, other)])
        end[3:] *= math.copysign(1, start[3:] @ end[3:])
        blend = (start + share * (end - start)).tolist()  # scipy brings it back to unit length
        return Rigid(tuple(blend[:3]), tuple(blend[3:]))


class Transform(NamedTuple):
    """Where the frame `child` is in the frame `parent`. A static one holds at all times."""

    stamp: float
    parent: str
    child: str
    pose: Rigid
    static: bool = False

    @classmethod
    def from_message(cls, message: Any, static: bool = False) -> "Transform":
        """Read a geometry_msgs/TransformStamped as rclpy or rosbags gives it."""
        t, q = message.transform.translation, message.transform.rotation
        header, pose = message.header, Rigid((t.x, t.y, t.z), (q.x, q.y, q.z, q.w))
        return cls(stamp_seconds(header), header.frame_id, message.child_frame_id, pose, static)


class NoTransformError(InputError):
    """TF does not say where the frame `source` is in the frame `target`."""

    def __init__(self, target: str, source: str, cause: str) -> None:
        super().__init__(f"no transform from '{target}' to '{source}': {cause}")


class MissingLinkError(NoTransformError):
    """The two frames are in separate trees."""


class LateTransformError(NoTransformError):
    """The transform for this time may yet arrive."""


@dataclass
class _Link:
    parent: str
    static: bool
    stamps: list[float] = field(default_factory=list)
    poses: list[Rigid] = field(default_factory=list)

    @property
    def freshness(self) -> float:
        return math.inf if self.static else self.stamps[-1]

    def add(self, stamp: float, pose: Rigid) -> None:
        if self.static or (self.stamps and stamp < self.stamps[-1] - TIME_JUMP):
            self.stamps, self.poses = [], []
        index = bisect_left(self.stamps, stamp)
        self.stamps.insert(index, stamp)
        self.poses.insert(index, pose)
        # Two samples always stay, so that a slow link can be interpolated.
        while len(self.stamps) > MAX_SAMPLES or (
            len(self.stamps) > 2 and self.stamps[1] < stamp - KEPT_SECONDS
        ):
            del self.stamps[0], self.poses[0]

    def at(self, stamp: float) -> Rigid | None:
        if self.static:
            return self.poses[0]
        index = bisect_left(self.stamps, stamp - SAME_TIME)
        if index == len(self.stamps):
            return None
        if self.stamps[index] <= stamp + SAME_TIME:
            return self.poses[index]
        if index == 0:
            return None
        (start, end), (a, b) = self.stamps[index - 1 : index + 1], self.poses[index - 1 : index + 1]
        if end - start > MAX_SILENCE and max(a.apart(b)) > AT_REST:
            return None
        return a.towards(b, (stamp - start) / (end - start))


class TransformBuffer:
    """The last `KEPT_SECONDS` of a TF tree. Poses come out as (4, 4) matrices."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}  # by child

    def add(self, transform: Transform) -> None:
        """Store `transform`, or refuse one that no robot could have meant."""
        stamp, parent, child, (translation, (x, y, z, w)), static = transform
        parent, child = frame_name(parent), frame_name(child)
        norm, distance = math.hypot(x, y, z, w), math.hypot(*translation)
        if not (math.isfinite(stamp + distance) and 0.5 < norm < 2):
            raise InputError(f"transform '{parent}' -> '{child}' holds NaN or is no rotation")
        if distance > MAX_COORDINATE:
            raise InputError(f"transform '{parent}' -> '{child}' is over {MAX_COORDINATE:g} m long")
        link = self._links.get(child)
        if link is None or (link.parent, link.static) != (parent, static):
            if child in self.ancestry(parent):
                raise InputError(f"transform '{parent}' -> '{child}' would close a loop of frames")
            if len(self._links) >= MAX_FRAMES:  # such as a tracker's, one for each person ever seen
                del self._links[min(self._links, key=lambda name: self._links[name].freshness)]
            link = self._links[child] = _Link(parent, static)
        link.add(stamp, Rigid(translation, (x / norm, y / norm, z / norm, w / norm)))

    def ancestry(self, frame: str) -> list[str]:
        """Return `frame`, its parent, and so on up to the root of its tree."""
        frames = [frame]
        while link := self._links.get(frames[-1]):
            frames.append(link.parent)
        return frames

    def root(self, frame: str) -> str:
        """Return the top of the tree that holds `frame`."""
        return self.ancestry(frame)[-1]

    def connects(self, target: str, source: str) -> bool:
        """Say whether two frames are in one tree."""
        return self.root(target) == self.root(source)

    def moving_links(self) -> list[tuple[str, str]]:
        """Return the parent and the child of each link that is not static."""
        return [(link.parent, child) for child, link in self._links.items() if not link.static]

    def latest(self, target: str, source: str) -> Floats:
        """Return the pose of `source` in `target` by the newest sample of each link."""
        return self._pose(target, source, lambda _, link: link.poses[-1])

    def newest(self, target: str, source: str) -> float:
        """Return the last time for which `lookup` has data: inf if the way is all static."""
        return min((link.freshness for _, link, _ in self._way(target, source)), default=math.inf)

    def lookup(self, target: str, source: str, stamp: float) -> Floats:
        """Return the pose of `source` in `target` at `stamp`, or raise a `NoTransformError`."""

        def sample(child: str, link: _Link) -> Rigid:
            if pose := link.at(stamp):
                return pose
            name = f"'{link.parent}' -> '{child}'"
            if stamp > link.stamps[-1]:
                raise LateTransformError(target, source, f"{name} is late or has stopped")
            raise NoTransformError(target, source, f"{name} was not sent at the scan's time")

        return self._pose(target, source, sample)

    def _pose(self, target: str, source: str, sample: Callable[[str, _Link], Rigid]) -> Floats:
        total = Rigid().matrix
        for child, link, is_reversed in self._way(target, source):
            step = sample(child, link).matrix
            total = np.linalg.solve(step, total) if is_reversed else step @ total
        return total

    def _way(self, target: str, source: str) -> Iterator[tuple[str, _Link, bool]]:
        """Yield the links up from `source`, then down to `target`."""
        up, down = self.ancestry(source), self.ancestry(target)
        if up[-1] != down[-1]:
            raise MissingLinkError(target, source, f"nothing links '{up[-1]}' to '{down[-1]}'")
        yield from ((child, self._links[child], False) for child in up if child not in down)
        yield from ((child, self._links[child], True) for child in down[::-1] if child not in up)


@lru_cache(maxsize=64)  # mounts are asked for at every scan
def _matrix(pose: Rigid) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(pose.rotation).as_matrix()
    matrix[:3, 3] = pose.translation
    return matrix
