"""A small TF buffer that needs no ROS. Plain floats: at this size numpy is the slower choice."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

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
    """A rotation followed by a translation. `a @ b` applies `b` first."""

    translation: Vector = (0.0, 0.0, 0.0)
    rotation: Quaternion = (0.0, 0.0, 0.0, 1.0)

    @classmethod
    def from_euler(
        cls, x: float, y: float, z: float = 0, roll: float = 0, pitch: float = 0, yaw: float = 0
    ) -> "Rigid":
        """Build one from metres and radians, as URDF gives them."""
        return (
            cls((x, y, z), (0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2)))
            @ cls(rotation=(0.0, math.sin(pitch / 2), 0.0, math.cos(pitch / 2)))
            @ cls(rotation=(math.sin(roll / 2), 0.0, 0.0, math.cos(roll / 2)))
        )

    def rotate(self, vector: Vector) -> Vector:
        """Turn `vector` without moving it."""
        (x, y, z, w), (a, b, c) = self.rotation, vector
        p, q, r = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
        return a + w * p + y * r - z * q, b + w * q + z * p - x * r, c + w * r + x * q - y * p

    def __matmul__(self, other: "Rigid") -> "Rigid":
        (x, y, z, w), (a, b, c, d) = self.rotation, other.rotation
        moved, start = self.rotate(other.translation), self.translation
        return Rigid(
            (start[0] + moved[0], start[1] + moved[1], start[2] + moved[2]),
            (
                w * a + x * d + y * c - z * b,
                w * b + y * d + z * a - x * c,
                w * c + z * d + x * b - y * a,
                w * d - x * a - y * b - z * c,
            ),
        )

    def inverse(self) -> "Rigid":
        """Return the motion that undoes this one."""
        x, y, z, w = self.rotation
        a, b, c = Rigid(rotation=(-x, -y, -z, w)).rotate(self.translation)
        return Rigid((-a, -b, -c), (-x, -y, -z, w))

    def apart(self, other: "Rigid") -> tuple[float, float]:
        """Return the metres and the radians between two poses."""
        cosine = min(abs(_dot(self.rotation, other.rotation)), 1.0)
        return math.dist(self.translation, other.translation), 2 * math.acos(cosine)

    def towards(self, other: "Rigid", share: float) -> "Rigid":
        """Go `share` of the way to `other`, at a steady speed and by the shorter turn."""
        cosine = _dot(self.rotation, other.rotation)
        arc = math.acos(min(abs(cosine), 1.0))
        keep, take = 1 - share, share
        if arc > 1e-6:
            keep, take = math.sin(keep * arc) / math.sin(arc), math.sin(take * arc) / math.sin(arc)
        take = -take if cosine < 0 else take
        (x, y, z), (a, b, c) = self.translation, other.translation
        p, q = self.rotation, other.rotation
        return Rigid(
            (x + share * (a - x), y + share * (b - y), z + share * (c - z)),
            (
                keep * p[0] + take * q[0],
                keep * p[1] + take * q[1],
                keep * p[2] + take * q[2],
                keep * p[3] + take * q[3],
            ),
        )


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
    """The last `KEPT_SECONDS` of a TF tree."""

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

    def latest(self, target: str, source: str) -> Rigid:
        """Return the pose of `source` in `target` by the newest sample of each link."""
        total = Rigid()
        for _, link, is_reversed in self._way(target, source):
            total = (link.poses[-1].inverse() if is_reversed else link.poses[-1]) @ total
        return total

    def newest(self, target: str, source: str) -> float:
        """Return the last time for which `lookup` has data: inf if the way is all static."""
        return min((link.freshness for _, link, _ in self._way(target, source)), default=math.inf)

    def lookup(self, target: str, source: str, stamp: float) -> Rigid:
        """Return the pose of `source` in `target` at `stamp`, or raise a `NoTransformError`."""
        total = None
        for child, link, is_reversed in self._way(target, source):
            pose = link.at(stamp)
            if pose is None:
                name = f"'{link.parent}' -> '{child}'"
                if stamp > link.stamps[-1]:
                    raise LateTransformError(target, source, f"{name} is late or has stopped")
                raise NoTransformError(target, source, f"{name} was not sent at the scan's time")
            pose = pose.inverse() if is_reversed else pose
            total = pose if total is None else pose @ total
        return total or Rigid()

    def _way(self, target: str, source: str) -> Iterator[tuple[str, _Link, bool]]:
        """Yield the links up from `source`, then down to `target`."""
        up, down = self.ancestry(source), self.ancestry(target)
        if up[-1] != down[-1]:
            raise MissingLinkError(target, source, f"nothing links '{up[-1]}' to '{down[-1]}'")
        yield from ((child, self._links[child], False) for child in up if child not in down)
        yield from ((child, self._links[child], True) for child in down[::-1] if child not in up)


def _dot(p: Quaternion, q: Quaternion) -> float:
    return p[0] * q[0] + p[1] * q[1] + p[2] * q[2] + p[3] * q[3]
