"""Start a node, spin it, and stop cleanly. Nothing heavy is imported before signals are caught."""

import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module

from ..errors import MapCleanerError, MissingExtraError

# Seconds. With Python's 5 ms, a scan would wait that long for the solver after each numpy call.
SWITCH_INTERVAL = 5e-5


def map_cleaner() -> None:
    """Run the cleaner."""
    _run("map_cleaner", ".cleaner", "MapCleaner")


def sim_lidar() -> None:
    """Run the simulated lidar."""
    _run("sim_lidar", ".sim_lidar", "SimLidar")


def world_map() -> None:
    """Serve the map of a Gazebo world."""
    _run("world_map", ".world_map", "serve_world_map")


def _run(name: str, module: str, starter: str) -> None:
    """`starter` takes a bare node. It adds a timer, so that spinning notices a signal."""
    # rclpy's own handlers raise in the middle of callbacks, and twice under `ros2 launch`.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda caught, _: signals.append(caught))
    _use_one_thread()
    sys.setswitchinterval(SWITCH_INTERVAL)
    try:
        _spin(name, module, starter, until=lambda: bool(signals))
    except MapCleanerError as error:
        sys.exit(f"{name}: {error}")
    # A solve cannot be interrupted, and Python's own exit can crash while one is inside OpenCV.
    os._exit(0)


def _use_one_thread() -> None:
    """Leave the robot's other cores alone, unless OMP_NUM_THREADS says otherwise."""
    if os.environ.setdefault("OMP_NUM_THREADS", "1") == "1":  # BLAS reads it as numpy loads
        import cv2

        cv2.setNumThreads(1)


def _spin(name: str, module: str, starter: str, until: Callable[[], bool]) -> None:
    try:
        import rclpy
        from rclpy.executors import SingleThreadedExecutor
        from rclpy.signals import SignalHandlerOptions
    except ImportError as error:
        raise MissingExtraError(f"needs ROS 2 ({error}); source its setup.bash first") from error

    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node, executor = rclpy.create_node(name), SingleThreadedExecutor()
    try:
        executor.add_node(node)
        started = getattr(import_module(module, __package__), starter)(node)
        while not until():
            executor.spin_once()
        if hasattr(started, "close"):
            started.close()
    finally:
        node.destroy_node()
        rclpy.shutdown()
