"""One sweep of a planar lidar."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .arrays import Floats, Mask
from .errors import InputError

MIN_RANGE, MAX_RANGE = 1e-3, 1e4  # metres, whatever limits a driver states
MAX_SWEEP_TIME = 0.5  # seconds; a driver that claims more has its units wrong
MIN_INCREMENT = 1e-5  # radians


@dataclass(frozen=True, eq=False)
class Scan:
    """The fields of a sensor_msgs/LaserScan, in metres, radians and seconds.

    `source` is the caller's own: it comes back with the cleaned scan, to be published or saved.
    """

    stamp: float
    frame: str
    ranges: Floats
    angle_min: float
    angle_increment: float
    range_min: float = 0.0
    range_max: float = math.inf
    time_increment: float = 0.0
    scan_time: float = 0.0
    source: Any = field(default=None, repr=False)

    @classmethod
    def from_message(cls, message: Any) -> "Scan":
        """Read a LaserScan as rclpy or rosbags gives it."""
        return cls(
            stamp_seconds(message.header),
            frame_name(message.header.frame_id),
            np.asarray(message.ranges, np.float32),
            message.angle_min,
            message.angle_increment,
            message.range_min,
            message.range_max,
            message.time_increment,
            message.scan_time,
            message,
        )

    @property
    def angles(self) -> Floats:
        """Each beam's direction in the scan's own frame."""
        return self.angle_min + self.angle_increment * np.arange(len(self.ranges), dtype=float)

    @property
    def valid(self) -> Mask:
        """The beams that returned. Drivers mark a miss as inf, NaN, 0 or exactly `range_max`."""
        limit = np.float32(min(self.range_max, MAX_RANGE))
        return (self.ranges >= max(self.range_min, MIN_RANGE)) & (self.ranges < limit)

    @property
    def duration(self) -> float:
        """The seconds from the first beam to the last, as the driver states them."""
        fan_share = min(abs(self.angle_increment) * len(self.ranges) / math.tau, 1.0)
        seconds = abs(self.time_increment) * len(self.ranges) or self.scan_time * fan_share
        return seconds if 0 < seconds <= MAX_SWEEP_TIME else 0.0

    def check(self) -> None:
        """Refuse a scan whose beams have no time or no direction."""
        if not math.isfinite(self.stamp):
            raise InputError(f"a scan in '{self.frame}' has the stamp {self.stamp}")
        fans_out = MIN_INCREMENT <= abs(self.angle_increment) < math.tau or len(self.ranges) == 0
        if not (fans_out and abs(self.angle_min) <= 2 * math.tau):
            raise InputError(
                f"a scan in '{self.frame}' has angle_min {self.angle_min:g} and angle_increment "
                f"{self.angle_increment:g}, which are not a fan of beams in radians"
            )

    def check_returns(self) -> None:
        """Refuse a scan that has seen nothing, or whose limits hide all that it has seen."""
        if not self.valid.any():
            raise InputError(
                f"the scans in '{self.frame}' have no valid return: no range lies between "
                f"range_min {self.range_min:g} and range_max {self.range_max:g}"
            )


def stamp_seconds(header: Any) -> float:
    """Return the stamp of a std_msgs/Header."""
    return float(header.stamp.sec + header.stamp.nanosec * 1e-9)


def frame_name(frame_id: str) -> str:
    """Return the name without the leading slash that ROS 1 allowed."""
    return frame_id.lstrip("/")
