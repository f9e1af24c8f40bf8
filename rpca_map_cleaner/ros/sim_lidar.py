"""The `sim_lidar` node: a robot with an RPLIDAR-like sensor tours a building among people."""

import math
import time
from dataclasses import replace

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from sensor_msgs.msg import Image, LaserScan
from tf2_msgs.msg import TFMessage

from ..loading.maps import load_map
from ..sim.buildings import office
from ..sim.lidar import BUSY_DAY, Lidar, SimulatedScan, sweeps
from ..sim.odometry import Odometer
from ..sim.pictures import render
from ..sim.routes import Route, open_spot, tour
from ..sim.survey import KEY_SCAN_INTERVAL, slam_map
from ..sim.world import World
from ..transforms import Rigid, Transform
from .clock import steady_timer
from .messages import grid_message, header_message, image_message, scan_message, tf_message
from .parameters import Parameters, path_of
from .settings import SimSettings
from .topics import LATCHED, STATIC_TF, TF

ODOM, BASE = "odom", "base_link"
MOUNT = Rigid((0.0, 0.0, 0.2))
STEP = 0.02  # seconds between two poses
MAX_STEPS = 100  # at a time, so that a node that has fallen behind still hears Ctrl-C
MAP_PERIOD = 5.0  # real seconds, as slam_toolbox has it
MAX_KEY_SCANS = 1000  # the uncleaned map stops growing after about a quarter of an hour


class SimLidar:
    """Publishes scan, /tf and /tf_static, and on request scan_image and map."""

    def __init__(self, node: Node) -> None:
        self._settings = settings = Parameters(node, [SimSettings])[SimSettings]
        path = path_of(settings.world)
        self._world = world = World.from_grid(load_map(path)) if settings.world else office()
        speed = settings.speed
        self._route = tour(world, speed) if speed else Route.standing(open_spot(world))
        self._odometer = Odometer(settings.drift)
        lidar = Lidar(settings.beams, settings.rate)
        faults = replace(BUSY_DAY, people=settings.people)
        self._sweeps = sweeps(world, self._route, lidar, faults, seed=settings.seed)
        self._next_sweep = next(self._sweeps)
        self._key_scans: list[SimulatedScan] = []

        self._scans = node.create_publisher(LaserScan, "scan", 100)
        self._poses = node.create_publisher(TFMessage, "/tf", TF)
        if settings.publish_image:
            self._images = node.create_publisher(Image, "scan_image", 10)
        if settings.publish_map:
            self._maps = node.create_publisher(OccupancyGrid, "map", LATCHED)
            steady_timer(node, MAP_PERIOD, self._publish_map)

        self._epoch = node.get_clock().now().nanoseconds * 1e-9
        self._started, self._steps = time.monotonic(), 0
        mount = Transform(self._epoch, BASE, lidar.frame, MOUNT)
        node.create_publisher(TFMessage, "/tf_static", STATIC_TF).publish(tf_message(mount))
        steady_timer(node, STEP, self._advance)

    def _advance(self) -> None:
        """Publish the poses up to now, and the sweeps that have ended."""
        due = math.ceil((time.monotonic() - self._started) * self._settings.time_factor / STEP)
        times = STEP * np.arange(self._steps, min(due, self._steps + MAX_STEPS))
        if not len(times):
            return
        self._steps += len(times)
        readings = self._odometer.read(self._route.at(times))
        poses = (
            Transform(self._epoch + seconds, ODOM, BASE, Rigid.from_euler(x, y, yaw=yaw))
            for seconds, (x, y, yaw) in zip(times, readings, strict=True)
        )
        self._poses.publish(tf_message(*poses))
        while self._next_sweep.scan.stamp + self._next_sweep.scan.scan_time <= times[-1]:
            self._publish_sweep(self._next_sweep)
            self._next_sweep = next(self._sweeps)

    def _publish_sweep(self, sweep: SimulatedScan) -> None:
        message = scan_message(replace(sweep.scan, stamp=self._epoch + sweep.scan.stamp))
        self._scans.publish(message)
        if self._settings.publish_image:
            self._images.publish(image_message(render(sweep.scan), message.header))
        if len(self._key_scans) < min(1 + sweep.scan.stamp // KEY_SCAN_INTERVAL, MAX_KEY_SCANS):
            self._key_scans.append(sweep)

    def _publish_map(self) -> None:
        grid = slam_map(self._key_scans, self._world.blank_map())
        header = header_message(ODOM, self._epoch + self._steps * STEP)
        self._maps.publish(grid_message(grid, header))
