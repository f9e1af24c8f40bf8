"""The node over real DDS: its delay on maps, and its load and delay on scans."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"  # as in the node

import cv2
import numpy as np
import rclpy
from nav_msgs.msg import OccupancyGrid
from rclpy.executors import ExternalShutdownException
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from rpca_map_cleaner import Grid, clean
from rpca_map_cleaner.ros.messages import grid_message, header_message, scan_message, tf_message
from rpca_map_cleaner.ros.topics import LATCHED, TF
from rpca_map_cleaner.scan import stamp_seconds
from rpca_map_cleaner.sim.buildings import office
from rpca_map_cleaner.sim.lidar import Lidar, sweeps
from rpca_map_cleaner.sim.odometry import Odometer
from rpca_map_cleaner.sim.routes import tour
from rpca_map_cleaner.sim.survey import surveyed_map
from rpca_map_cleaner.transforms import Rigid, Transform
from test.node_rig import Rig

from .measure import best_seconds, print_table

REPEATS = 7
TF_RATE, BEAMS = 50, 720
DISCOVERY = 2.0  # seconds for both sides to have seen each other
WARM_UP = 100  # seconds of driving before the timing, so that there is a map to solve
IN_FLIGHT = 5  # scans sent ahead of the node when replaying as fast as it goes


class Robot:
    """Plays a simulated drive into a node with `input: scan`, and notes when each scan returns."""

    def __init__(self, rig: Rig, rate: float) -> None:
        self.rig, self.route = rig, tour(world := office())
        self.sweeps = sweeps(world, self.route, Lidar(BEAMS, rate))
        self.sent: dict[float, float] = {}  # the time of sending, by stamp
        self.delays: list[float] = []
        self.process = start_node(rig, input="scan")
        self.scans = rig.node.create_publisher(LaserScan, "scan", 100)
        self.poses = rig.node.create_publisher(TFMessage, "/tf", TF)
        rig.node.create_subscription(LaserScan, "scan_clean", self._receive, 100)
        rig.wait("the node", self.scans.get_subscription_count)
        rig.spin(DISCOVERY)
        self.steps, self.odometer = 0, Odometer()

    def messages(self, count: int, tf_rate: float) -> Iterator[tuple[float, object]]:
        """Yield messages with their times. A scan is sent once TF covers its whole sweep."""
        for sweep in islice(self.sweeps, count):
            while (self.steps - 1) / tf_rate < sweep.scan.stamp + sweep.scan.scan_time:
                x, y, yaw = self.odometer.read(self.route.at([now := self.steps / tf_rate]))[0]
                pose = Transform(now, "odom", "laser", Rigid.from_euler(x, y, yaw=yaw))
                self.steps += 1
                yield now, tf_message(pose)
            yield (self.steps - 1) / tf_rate, scan_message(sweep.scan)

    def send(self, message) -> None:
        if isinstance(message, LaserScan):
            self.sent[stamp_seconds(message.header)] = time.perf_counter()
            self.scans.publish(message)
        else:
            self.poses.publish(message)

    def hurry(self, count: int, tf_rate: float) -> None:
        """Send `count` scans as fast as the node takes them."""
        for _, message in self.messages(count, tf_rate):
            self.send(message)
            self.rig.wait("scan_clean", lambda: len(self.sent) < IN_FLIGHT)

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")  # user and system

    def resident_mib(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def _receive(self, message) -> None:
        self.delays.append(time.perf_counter() - self.sent.pop(stamp_seconds(message.header)))


def start_node(rig: Rig, **parameters: object):
    return rig.start("map_cleaner", "--log-level", "warn", parameters=parameters)


def round_trip(rig: Rig, publisher, answers: list, grid: Grid) -> float:
    """Return the shortest time from publishing `grid` to having an answer."""
    times = []
    for repeat in range(REPEATS):
        moved = Grid(grid.cells, grid.resolution, (repeat, 0, 0))  # a repeat would be skipped
        message, start = grid_message(moved, header_message("map", 1)), time.perf_counter()
        answers.clear()
        publisher.publish(message)
        rig.wait("an answer", lambda: answers)
        times.append(time.perf_counter() - start)
        rig.spin(0.1)
    return min(times)


def map_rows() -> Iterator[tuple[object, ...]]:
    building = surveyed_map(office(0.3))
    with Rig() as rig:
        start_node(rig)
        maps, cleaned = (
            rig.node.create_publisher(OccupancyGrid, "map", LATCHED),
            rig.listen(OccupancyGrid, "map_clean"),
        )
        rig.run([sys.executable, "-m", "bench.node", "relay"])
        pings, pongs = (
            rig.node.create_publisher(OccupancyGrid, "ping", LATCHED),
            rig.listen(OccupancyGrid, "pong"),
        )
        rig.wait(
            "both nodes", lambda: maps.get_subscription_count() and pings.get_subscription_count()
        )
        rig.spin(DISCOVERY)
        for copies in (1, 2, 4):
            grid = building.with_cells(np.tile(building.cells, (copies, copies)))
            alone = best_seconds(partial(clean, grid), REPEATS)
            transport = round_trip(rig, pings, pongs, grid)
            node = round_trip(rig, maps, cleaned, grid)
            size = " x ".join(map(str, grid.cells.shape[::-1]))
            yield size, 1e3 * alone, 1e3 * transport, 1e3 * node, (node - transport) / alone


def scan_row(rate: float, seconds: float) -> tuple[object, ...]:
    with Rig() as rig:
        robot = Robot(rig, rate)
        robot.hurry(round(WARM_UP * rate), TF_RATE)
        timed = list(robot.messages(round(seconds * rate), TF_RATE))
        rig.spin(1)
        robot.delays.clear()
        cpu, start = robot.cpu_seconds(), time.perf_counter()
        for when, message in timed:
            rig.spin(start + when - timed[0][0] - time.perf_counter())
            robot.send(message)
        load = (robot.cpu_seconds() - cpu) / (time.perf_counter() - start)
        rig.spin(1)
        median, tail = np.percentile(robot.delays, [50, 99]) * 1e3
        return (
            f"{rate:g} Hz",
            f"{load:.1%}",
            median,
            tail,
            f"{len(robot.sent)} of {seconds * rate:g}",
        )


def relay() -> None:
    """Send each grid straight back, to time the transport alone."""
    rclpy.init()
    node = rclpy.create_node("relay")
    node.create_subscription(
        OccupancyGrid, "ping", node.create_publisher(OccupancyGrid, "pong", LATCHED).publish, 1
    )
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


def main() -> None:
    cv2.setNumThreads(1)
    print_table(
        "Node: map in to map_clean out, in ms",
        ["Cells", "clean()", "Transport, there and back", "Node", "(Node - transport) / clean()"],
        map_rows(),
    )
    print_table(
        f"Node: {BEAMS}-beam scans with {TF_RATE} Hz TF, after {WARM_UP} s of driving",
        ["Scans", "Share of a core", "scan_clean median (ms)", "99th percentile (ms)", "Dropped"],
        (scan_row(rate, seconds) for rate, seconds in ((10, 30), (40, 10))),
    )


if __name__ == "__main__":
    relay() if sys.argv[1:] == ["relay"] else main()
