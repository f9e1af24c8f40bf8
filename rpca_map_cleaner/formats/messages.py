"""ROS grids and images to the package's own types.

rclpy's and rosbags' messages have the same fields, so the node and the bag reader share this.
A malformed message raises `InputError`.
"""

import math
from typing import Any, TypeAlias

import cv2
import numpy as np

from ..arrays import Pixels
from ..errors import InputError
from ..grid import Grid
from .pictures import decode_picture, to_eight_bits

Message: TypeAlias = Any  # the classes are generated at run time, by either library

QUATERNION_SLACK = 0.01  # lets through one that was typed with three digits
MAX_TILT = 0.01  # sine of half the angle: about a degree

_CHANNELS = {"mono8": 1, "mono16": 1, "rgb8": 3, "bgr8": 3, "rgba8": 4, "bgra8": 4}
_TO_BGR = {"rgb8": cv2.COLOR_RGB2BGR, "rgba8": cv2.COLOR_RGBA2BGRA}


def grid_from_message(message: Message) -> Grid:
    """Return a nav_msgs/OccupancyGrid's grid, which shares the message's memory."""
    info = message.info
    cells = np.frombuffer(message.data, np.int8)
    if cells.size != info.height * info.width:
        raise InputError(f"the grid is {info.width} x {info.height} but has {cells.size} cells")
    place = info.origin.position
    # The field is float32: this gives back the 0.05 that was meant, not 0.05000000074505806.
    resolution = float(f"{info.resolution:.7g}")
    origin = (place.x, place.y, _yaw(info.origin.orientation))
    return Grid(cells.reshape(info.height, info.width), resolution, origin)


def picture_from_message(message: Message) -> Pixels:
    """Return a sensor_msgs/Image or CompressedImage as `read_picture` returns a file."""
    data = np.frombuffer(message.data, np.uint8)
    if not hasattr(message, "encoding"):
        return decode_picture(data)
    encoding, height, width, step = message.encoding, message.height, message.width, message.step
    if encoding not in _CHANNELS:
        raise InputError(f"the image's encoding {encoding!r} is not one of {', '.join(_CHANNELS)}")
    channels = _CHANNELS[encoding]
    depth = np.dtype((">u2" if message.is_bigendian else "<u2") if encoding == "mono16" else "u1")
    row_bytes = width * channels * depth.itemsize
    if not 0 < row_bytes <= step or not 0 < data.size == height * step:
        raise InputError(
            f"the {width} x {height} {encoding} image has {data.size} bytes in rows of {step}"
        )
    rows = np.ascontiguousarray(data.reshape(height, step)[:, :row_bytes]).view(depth)
    if channels == 1:
        return to_eight_bits(rows.astype(depth.newbyteorder("="), copy=False))
    pixels = rows.reshape(height, width, channels)
    return cv2.cvtColor(pixels, _TO_BGR[encoding]) if encoding in _TO_BGR else pixels


def _yaw(turn: Message) -> float:
    """Return the heading of a level quaternion. All zeros, as ROS 1 leaves it, is no turn."""
    length = math.hypot(turn.x, turn.y, turn.z, turn.w)
    if length != 0 and not abs(length - 1) <= QUATERNION_SLACK:
        raise InputError(f"the origin's quaternion has length {length:g}, not 1")
    if math.hypot(turn.x, turn.y) > MAX_TILT:
        raise InputError("the origin's quaternion tilts the grid out of the ground plane")
    return math.remainder(2 * math.atan2(turn.z, turn.w), math.tau)
