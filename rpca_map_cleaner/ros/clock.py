"""Keep the nodes independent of simulated time, which may be absent or very fast."""

from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rosgraph_msgs.msg import Clock as ClockMessage

from .topics import OnlyWhile, drain

TICK = 0.2  # seconds between two looks at what no message announces


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> None:
    """Call `callback` every `period` real seconds."""
    node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def poll_simulated_time(node: Node) -> None:
    """Read /clock now, and not otherwise: waking for Gazebo's 1000 Hz would take most of a core."""
    for subscription in node.subscriptions:
        if subscription.msg_type is ClockMessage:
            # Under Fast DDS, a message also wakes whoever waits for the topic's QoS events.
            for entity in (subscription, *subscription.event_handlers):
                entity.callback_group = OnlyWhile(lambda: False)
            drain(subscription)
