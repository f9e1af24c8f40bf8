"""The package's own types to ROS messages. `formats.messages` reads them."""

from array import array

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from nav_msgs.msg import MapMetaData, OccupancyGrid
from sensor_msgs.msg import Image, LaserScan
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from ..arrays import Floats, Pixels
from ..grid import Grid
from ..scan import Scan
from ..transforms import Rigid, Transform

NANOSECONDS = 10**9
ENCODINGS = {1: "mono8", 3: "bgr8", 4: "bgra8"}


def header_message(frame: str, seconds: float) -> Header:
    """Return a header stamped at `seconds`."""
    sec, nanosec = divmod(round(seconds * NANOSECONDS), NANOSECONDS)
    return Header(frame_id=frame, stamp=Time(sec=sec, nanosec=nanosec))


def grid_message(grid: Grid, header: Header, info: MapMetaData | None = None) -> OccupancyGrid:
    """Return `grid` as a message. With `info`, its geometry is that one's to the last digit."""
    if info is None:
        height, width = grid.cells.shape
        info = MapMetaData(
            map_load_time=header.stamp, resolution=grid.resolution, width=width, height=height
        )
        info.origin.position.x, info.origin.position.y = grid.origin.x, grid.origin.y
        info.origin.orientation = heading_message(grid.origin.yaw)
    return OccupancyGrid(header=header, info=info, data=_packed("b", grid.cells))


def heading_message(yaw: float) -> Quaternion:
    """Return a turn about z."""
    return _quaternion(Rigid.from_euler(0, 0, yaw=yaw))


def image_message(pixels: Pixels, header: Header) -> Image:
    """Return uint8 grey, BGR or BGRA `pixels` as a message."""
    height, width, channels = np.atleast_3d(pixels).shape
    return Image(
        header=header,
        height=height,
        width=width,
        encoding=ENCODINGS[channels],
        step=width * channels,
        data=_packed("B", pixels),
    )


def scan_message(scan: Scan) -> LaserScan:
    """Return `scan` as a driver would publish it."""
    return LaserScan(
        header=header_message(scan.frame, scan.stamp),
        angle_min=scan.angle_min,
        angle_max=scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1),
        angle_increment=scan.angle_increment,
        time_increment=scan.time_increment,
        scan_time=scan.scan_time,
        range_min=scan.range_min,
        range_max=scan.range_max,
        ranges=_packed("f", scan.ranges),
    )


def replace_ranges(message: LaserScan, ranges: Floats) -> LaserScan:
    """Give `message` new ranges and return it. Its `Scan` keeps the old ones, to be mapped."""
    message.ranges = _packed("f", ranges)
    return message


def tf_message(*transforms: Transform) -> TFMessage:
    """Return a message for /tf or /tf_static."""
    message = TFMessage()
    for stamp, parent, child, pose, _ in transforms:
        link = TransformStamped(header=header_message(parent, stamp), child_frame_id=child)
        x, y, z = map(float, pose.translation)
        link.transform.translation = Vector3(x=x, y=y, z=z)
        link.transform.rotation = _quaternion(pose)
        message.transforms.append(link)
    return message


def _quaternion(pose: Rigid) -> Quaternion:
    x, y, z, w = map(float, pose.rotation)
    return Quaternion(x=x, y=y, z=z, w=w)


def _packed(code: str, values: Pixels) -> object:
    """Return an `array`, which a message takes as it is. Anything else it copies item by item."""
    return array(code, np.asarray(values, code).tobytes())
