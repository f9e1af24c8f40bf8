"""The `world_map` node: a Gazebo world's map, and its frame. It needs no part of Nav2."""

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from ..cleaning.straighten import turned
from ..grid import Pose
from ..loading.maps import load_map
from ..transforms import Rigid, Transform
from .clock import TICK, steady_timer
from .messages import grid_message, header_message, tf_message
from .parameters import Parameters, path_of
from .settings import WorldMapSettings
from .topics import LATCHED, STATIC_TF


def serve_world_map(node: Node) -> None:
    """The exported robot's odometry is its true pose, so `odom` lies exactly on `map`."""
    path = path_of(Parameters(node, [WorldMapSettings])[WorldMapSettings].map)
    grid = turned(load_map(path).trinary(), Pose())  # Nav2 ignores an origin's yaw
    link = tf_message(Transform(0.0, "map", "odom", Rigid()))
    node.create_publisher(TFMessage, "/tf_static", STATIC_TF).publish(link)
    message = grid_message(grid, header_message("map", 0.0))
    node.create_publisher(OccupancyGrid, "map", LATCHED).publish(message)
    steady_timer(node, TICK, lambda: None)  # so that spinning notices a signal
