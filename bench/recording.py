"""Write simulated drives as rosbags, for the benchmarks and the tests."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from rpca_map_cleaner.sim.lidar import RPLIDAR, TYPICAL_FAULTS, Faults, Lidar, sweeps
from rpca_map_cleaner.sim.odometry import Odometer
from rpca_map_cleaner.sim.routes import Route
from rpca_map_cleaner.sim.world import World

START = 1_700_000_000  # seconds; stamps of today's size, with the digits that costs
TF_PER_SCAN = 5
LASER_AHEAD = 0.2  # metres from base_link
CUSTOM_TYPE = "robot_msgs/msg/Battery"


class Entry(NamedTuple):
    """One message to record. `fields` nests as the type does; what it leaves out is zero."""

    topic: str
    kind: str
    seconds: float
    fields: dict[str, Any]


def header(seconds: float, frame: str) -> dict[str, Any]:
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return {"stamp": {"sec": START + sec, "nanosec": nanosec}, "frame_id": frame}


def link(topic: str, seconds: float, parent: str, child: str, pose: Iterable[float]) -> Entry:
    x, y, yaw = pose
    turn = {"z": np.sin(yaw / 2), "w": np.cos(yaw / 2)}
    stamped = {
        "header": header(seconds, parent),
        "child_frame_id": child,
        "transform": {"translation": {"x": x, "y": y}, "rotation": turn},
    }
    return Entry(topic, "tf2_msgs/msg/TFMessage", seconds, {"transforms": [stamped]})


def drive(
    world: World,
    route: Route,
    seconds: float,
    lidar: Lidar = RPLIDAR,
    faults: Faults = TYPICAL_FAULTS,
    drift: float = 1.0,
) -> Iterator[Entry]:
    """Yield /tf_static, then /scan with odom -> base_link on /tf at five times its rate."""
    odometer = Odometer(drift)
    yield link("/tf_static", 0, "base_link", lidar.frame, (LASER_AHEAD, 0, 0))
    for sweep in islice(sweeps(world, route, lidar, faults), round(seconds * lidar.rate)):
        scan = sweep.scan
        times = scan.stamp + np.arange(TF_PER_SCAN) / TF_PER_SCAN / lidar.rate
        for time, (x, y, yaw) in zip(times, odometer.read(route.at(times)), strict=True):
            base = x - LASER_AHEAD * np.cos(yaw), y - LASER_AHEAD * np.sin(yaw), yaw
            yield link("/tf", time, "odom", "base_link", base)
        fields = vars(scan) | {"header": header(scan.stamp, scan.frame)}
        yield Entry("/scan", "sensor_msgs/msg/LaserScan", times[-1] + 1e-3, fields)


def write_bag(
    path: Path, entries: Iterable[Entry], storage: str = "MCAP", compression: str = "NONE"
) -> Path:
    """Write a ROS 1 bag if `path` ends in .bag, else a ROS 2 folder."""
    is_ros1 = path.suffix == ".bag"
    types = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_JAZZY)
    transforms = "geometry_msgs/TransformStamped[] transforms"
    types.register(get_types_from_msg(transforms, "tf2_msgs/msg/TFMessage"))
    types.register(get_types_from_msg("float32 volts", CUSTOM_TYPE))
    if is_ros1:
        writer, encode = rosbag1.Writer(path), types.serialize_ros1
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
        encode = types.serialize_cdr
    connections = {}
    with writer:
        for topic, kind, seconds, fields in entries:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=types)
            if fields is not None:  # None leaves the topic empty
                data = encode(build(types, kind, fields), kind)
                writer.write(connections[topic], START * 10**9 + round(seconds * 1e9), data)
    return path


def build(types: Any, kind: str, fields: dict[str, Any]) -> Any:
    """Return the message of type `kind` that has `fields`."""
    values = []
    for name, (node, detail) in types.fielddefs[kind][1]:
        given = fields.get(name)
        if node.name == "NAME":
            values.append(build(types, detail, given or {}))
        elif node.name == "BASE":
            values.append(given or ("" if detail[0] == "string" else 0))
        else:
            (item_node, item), length = detail
            if item_node.name == "NAME":
                values.append([build(types, item, entry) for entry in given or []])
            else:
                values.append(np.asarray(np.zeros(length) if given is None else given, item[0]))
    return types.types[kind](*values)
