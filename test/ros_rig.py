"""The cleaner as a separate process, over real DDS on loopback. Import it before any ROS module."""

import os
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # or an int in a float field passes unseen
pytest.importorskip("rclpy", reason="needs ROS 2; `make test` sets it up")

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import OccupancyGrid
from node_rig import Rig
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.serialization import serialize_message
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from rpca_map_cleaner.formats.messages import grid_from_message
from rpca_map_cleaner.ros.messages import scan_message, tf_message
from rpca_map_cleaner.ros.topics import STATIC_TF, TF
from rpca_map_cleaner.scan import stamp_seconds
from rpca_map_cleaner.sim.buildings import office
from rpca_map_cleaner.sim.lidar import sweeps
from rpca_map_cleaner.sim.routes import tour
from rpca_map_cleaner.transforms import Rigid, Transform

MOUNT = tf_message(Transform(0, "base_link", "laser", Rigid((0, 0, 0.2))))
IN_FLIGHT = 20  # scans sent ahead of the node, so that none is dropped however slow the machine


class Cleaner:
    """A running `map_cleaner`, and everything that it has published."""

    def __init__(self, rig: Rig, folder: Path, *ros_arguments, **parameters):
        self.rig, self.output_dir, self._log = rig, folder / "saved maps", folder / "node.log"
        parameters.setdefault("output_dir", str(self.output_dir))
        with self._log.open("wb") as log:
            self.process = rig.start("map_cleaner", *ros_arguments, parameters=parameters, log=log)
        self.maps = rig.listen(OccupancyGrid, "map_clean")
        self.noise = rig.listen(OccupancyGrid, "map_noise")
        self.reports = rig.listen(DiagnosticArray, "/diagnostics", 10)
        rig.wait("the node to start", lambda: self.reports)

    @property
    def log(self):
        return self._log.read_text()

    def connect(self, kind, topic, qos):
        """Return a publisher that the node is listening to."""
        publisher = self.rig.node.create_publisher(kind, topic, qos)
        self.rig.wait(f"a subscriber to {topic}", publisher.get_subscription_count)
        self.rig.spin(0.3)
        self.next_report()  # by now the node has seen the publisher too
        return publisher

    def wait_for_map(self, accept, what="the expected map"):
        """Return the newest `map_clean` message, once `accept(grid)` holds for it."""
        self.rig.wait(what, lambda: self.maps and accept(grid_from_message(self.maps[-1])))
        return self.maps[-1]

    def next_report(self, accept=lambda status: True):
        """Return the first status from now on for which `accept` holds."""
        self.rig.spin(0.02)
        self.reports.clear()
        statuses = lambda: (report.status[0] for report in self.reports)  # noqa: E731
        return self.rig.wait("a report", lambda: next(filter(accept, statuses()), None))

    def wait_for_warning(self, *words):
        status = self.next_report(lambda status: all(word in status.message for word in words))
        assert status.level == DiagnosticStatus.WARN

    def wait_for_log(self, words, times=1):
        self.rig.wait(f"{words!r} in the log", lambda: self.log.count(words) >= times)

    def set(self, **values):
        """Set one parameter, and return the node's verdict."""
        wanted = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        response = self.rig.call("map_cleaner/set_parameters", SetParameters, parameters=wanted)
        return response.results[0]

    def call(self, service):
        return self.rig.call(f"map_cleaner/{service}")


class Robot:
    """A lidar driver and odometry, connected to a cleaner with `input: scan`."""

    def __init__(self, cleaner, scan_qos=100):
        self.cleaner, self.rig, self.sent = cleaner, cleaner.rig, []
        self.cleaned = self.rig.listen(LaserScan, "scan_clean", 100)
        self.tf = self.rig.node.create_publisher(TFMessage, "/tf", TF)
        self.static = self.rig.node.create_publisher(TFMessage, "/tf_static", STATIC_TF)
        self.scans = cleaner.connect(LaserScan, "scan", scan_qos)

    def play(self, pairs):
        """Publish (/tf, /scan) pairs, and wait until every scan has come back."""
        for poses, scan in pairs:
            if poses:
                self.tf.publish(poses)
            self.scans.publish(scan)
            self.sent.append(scan)
            self.rig.wait("scan_clean", lambda: len(self.sent) - len(self.cleaned) < IN_FLIGHT)
        self.rig.wait("the last scan_clean", lambda: len(self.cleaned) == len(self.sent))

    def mount_lidar(self):
        self.static.publish(MOUNT)
        self.cleaner.next_report()

    def wait_for_map(self, frame):
        """Return the grid in `frame` that has one of the last scans in it."""
        end, maps = stamp_seconds(self.sent[-1].header), self.cleaner.maps
        self.rig.wait(
            f"a map in {frame}",
            lambda: (
                maps
                and maps[-1].header.frame_id == frame
                and end - 3 < stamp_seconds(maps[-1].header) <= end
            ),
        )
        return grid_from_message(maps[-1])


def figure(status, key):
    """Return one of the values of a diagnostic status."""
    return next(entry.value for entry in status.values if entry.key == key)


def drive(count, start=100.0):
    """Yield (/tf, /scan) pairs from the office. Each /tf covers the whole of its scan's sweep."""
    route = tour(world := office())
    for sweep in islice(sweeps(world, route), count):
        times = sweep.scan.stamp + np.array([0.05, 0.1] if sweep.scan.stamp else [0, 0.05, 0.1])
        poses = (
            Transform(start + time, "odom", "base_link", Rigid.from_euler(x, y, yaw=yaw))
            for time, (x, y, yaw) in zip(times, route.at(times), strict=True)
        )
        yield tf_message(*poses), scan_message(replace(sweep.scan, stamp=start + sweep.scan.stamp))


def record(path, pairs):
    """Write what `drive` gave as a bag."""
    rosbag2 = pytest.importorskip("rosbags.rosbag2")
    from rosbags.typesys import Stores, get_typestore

    store, tf = get_typestore(Stores.ROS2_JAZZY), "tf2_msgs/msg/TFMessage"
    kinds = {"/tf_static": tf, "/tf": tf, "/scan": "sensor_msgs/msg/LaserScan"}
    with rosbag2.Writer(path, version=8) as bag:
        static, *streams = (bag.add_connection(*kind, typestore=store) for kind in kinds.items())
        for index, pair in enumerate(pairs):
            time = round(1e9 * stamp_seconds(pair[1].header))
            if index == 0:
                bag.write(static, time, serialize_message(MOUNT))
            for order, (stream, message) in enumerate(zip(streams, pair, strict=True)):
                bag.write(stream, time + order, serialize_message(message))
    return path
