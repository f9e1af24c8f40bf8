"""Choose the frames of TF that serve as odometry and as the map's frame."""

import math
from typing import NamedTuple

from ..scan import frame_name
from ..transforms import TransformBuffer

MAP = "map"
WORLDS = (MAP, "world", "odom")  # how the names of frames that stand still begin


class FrameChain(NamedTuple):
    """The frames above the leading `lidar`."""

    lidar: str
    odom: str  # in which it moves smoothly, or else the top of its tree
    moves: bool  # whether TF has any motion between those two
    world: str  # SLAM's frame or the chosen one, if TF reaches it
    is_slam: bool  # whether poses in `world` are free of drift
    assumed: str  # the frame that TF does not link to the robot, if any

    @property
    def fixed(self) -> str:
        """The frame that a map is anchored in."""
        return self.world or self.odom

    def has_odometry_of(self, other: "FrameChain") -> bool:
        """Say whether the odometry's poses mean the same in both."""
        return self[:3] == other[:3] and self.assumed == other.assumed

    @property
    def lack(self) -> str:
        """What to tell the user, if anything."""
        if not self.moves:
            return (
                f"TF has no motion for '{self.lidar}': the scans alone place it, "
                "and it is taken as upright unless TF has its mount"
            )
        if self.assumed:
            return (
                f"TF does not link '{self.assumed}' to '{self.odom}': "
                "the scans and the odometry show how it is mounted"
            )
        return ""


def choose_frames(
    tf: TransformBuffer, lidar: str, odom_frame: str, grid_frame: str, assumed: str
) -> FrameChain:
    """Go by the names given, then by the usual ones under any prefix, then by the tree's root."""
    above = tf.ancestry(lidar)

    def reached(*names: str) -> list[str]:
        return [name for name in map(frame_name, names) if name and tf.connects(name, lidar)]

    def moves(target: str, source: str) -> bool:
        return tf.newest(target, source) < math.inf

    maps = (
        reached(grid_frame)
        if grid_frame
        else reached(MAP, *(f for f in above if f.endswith("/" + MAP)))
    )
    odoms = reached(
        odom_frame, *(frame for frame in above if frame.endswith("/odom")), *maps, above[-1]
    )
    odom = next((frame for frame in odoms if moves(frame, lidar)), (maps + odoms)[0])
    world = maps[0] if maps else ""
    # A `map` that is fixed to the odometry, or to the lidar, is no SLAM's and may drift.
    is_odometry = (
        not moves(world, lidar) or (world != odom and not moves(world, odom)) if world else False
    )
    if is_odometry and (not grid_frame or not moves(world, lidar)):
        odom, world = world, ""
    return FrameChain(
        lidar,
        odom,
        moves(odom, lidar),
        world,
        bool(world) and not (world == frame_name(odom_frame) or world.endswith("odom")),
        assumed,
    )


def loose_base(tf: TransformBuffer, lidar: str, odom_frame: str) -> str:
    """Return the frame that odometry moves, if there is one only, and TF lacks its lidar's link."""
    top = tf.root(lidar)
    if is_world(top) or top == frame_name(odom_frame):
        return ""
    bases = {
        parent: child
        for parent, child in sorted(tf.moving_links())
        if (is_world(parent) or parent == frame_name(odom_frame))
        and not is_world(child)
        and not tf.connects(child, lidar)
    }
    found = of_same_robot(list(bases.values()), lidar)
    return found[0] if len(found) == 1 else ""


def of_same_robot(frames: list[str], lidar: str) -> list[str]:
    """Return the `frames` that have the prefix of `lidar`, or all if none has."""
    return [f for f in frames if f.rpartition("/")[0] == lidar.rpartition("/")[0]] or frames


def is_world(frame: str) -> bool:
    """Say whether `frame` is named as one that stands still."""
    return frame.rpartition("/")[2].startswith(WORLDS)
