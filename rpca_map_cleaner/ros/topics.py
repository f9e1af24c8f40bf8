"""Subscriptions that suit any publisher, and publishers that cannot feed back."""

from collections.abc import Callable

from rclpy.callback_groups import CallbackGroup, ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from ..formats.messages import Message

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
TF = QoSProfile(depth=1000)  # a robot can send this many in the time of a few scans
STATIC_TF = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Topics:
    """The topics of one input, which are closed together when the node takes another."""

    def __init__(self, node: Node) -> None:
        self.problem = ""
        self._node = node
        self._followed: list[tuple[type, str, Callable[[Message], None], int]] = []
        self._subscriptions: dict[tuple[str, int, int], Subscription] = {}  # by topic and QoS
        self._publishers: list[Publisher] = []

    def subscribe(
        self,
        kind: type,
        topic: str,
        receive: Callable[[Message], None],
        qos: QoSProfile,
        group: CallbackGroup | None = None,
    ) -> Subscription:
        """Subscribe to `topic`, unless that has been done with the same policies."""
        key = (topic, qos.reliability, qos.durability)
        if key not in self._subscriptions:
            self._subscriptions[key] = self._node.create_subscription(
                kind, topic, receive, qos, callback_group=group
            )
        return self._subscriptions[key]

    def follow(
        self, kind: type, topic: str, receive: Callable[[Message], None], depth: int
    ) -> None:
        """Subscribe reliably, and also as each latched or best-effort publisher needs it.

        No single subscription suits them all, so a message can arrive twice.
        """
        self.subscribe(kind, topic, receive, QoSProfile(depth=depth))
        self._followed.append((kind, topic, receive, depth))

    def match_publishers(self) -> None:
        """Add the subscriptions that new publishers of the followed topics need."""
        for kind, topic, receive, depth in self._followed:
            for publisher in self._node.get_publishers_info_by_topic(topic):
                offered = publisher.qos_profile
                qos = QoSProfile(depth=depth)
                if offered.reliability == ReliabilityPolicy.BEST_EFFORT:
                    qos.reliability = offered.reliability
                elif offered.durability == DurabilityPolicy.TRANSIENT_LOCAL:
                    qos.durability = offered.durability
                self.subscribe(kind, topic, receive, qos)

    def publisher(
        self, kind: type, topic: str, qos: QoSProfile, *, may_be_input: bool = False
    ) -> Callable[[Message], None]:
        """Return a function that publishes on `topic`, or does nothing if that is an input."""
        name = self.full_name(topic)
        if not may_be_input and any(
            name == self.full_name(subscribed) for subscribed, *_ in self._subscriptions
        ):
            self.problem = f"{topic} is not published, as {name} is also the input; remap one"
            return lambda _: None
        publisher = self._node.create_publisher(kind, topic, qos)
        self._publishers.append(publisher)
        return lambda message: publisher.publish(message)

    def full_name(self, topic: str) -> str:
        """Return the name of `topic` in the node's namespace, after remapping."""
        return str(self._node.resolve_topic_name(topic))

    def close(self) -> None:
        """Leave all the topics."""
        for subscription in self._subscriptions.values():
            self._node.destroy_subscription(subscription)
        for publisher in self._publishers:
            self._node.destroy_publisher(publisher)


class OnlyWhile(ReentrantCallbackGroup):  # type: ignore[misc]  # rclpy has no types here
    """A group whose subscriptions wake the executor only while `is_awaited()`. See `drain`."""

    def __init__(self, is_awaited: Callable[[], bool]) -> None:
        super().__init__()
        self._is_awaited = is_awaited

    def can_execute(self, entity: object) -> bool:
        return self._is_awaited()


def drain(subscription: Subscription) -> None:
    """Deliver all that is queued. The executor takes just one message from each topic in turn."""
    for _ in range(subscription.qos_profile.depth):
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if taken is None:
            return
        subscription.callback(taken[0])
