"""Timers that run whether or not anybody publishes simulated time."""

from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> None:
    """Call `callback` every `period` real seconds."""
    node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))
