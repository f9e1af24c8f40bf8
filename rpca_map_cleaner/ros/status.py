"""Tell the user how the node is doing, in the log and on /diagnostics."""

import time
from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

REPORT_PERIOD = 1.0  # seconds, as is usual on /diagnostics
WARNING_LIFE = 10.0  # seconds for which a warning is shown, and not logged again


class Status:
    """A warning is an event and fades. A problem is a state, and lasts while it is reported."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._warnings: dict[str, float] = {}  # when each fades
        self._problem = ""
        self._next_report = 0.0

    def inform(self, text: str) -> None:
        """Log `text`."""
        self._node.get_logger().info(text)

    def warn(self, text: str) -> None:
        """Log `text` unless it was just logged, and show it in the next reports."""
        if text not in self._warnings:
            self._warnings[text] = time.monotonic() + WARNING_LIFE
            self._node.get_logger().warning(text)

    def report(self, state: str, problem: str, figures: Mapping[str, object]) -> None:
        """Publish the problem, or else the last warning, or else `state`, if a report is due."""
        now = time.monotonic()
        if now < self._next_report:
            return
        self._next_report = now + REPORT_PERIOD
        if problem != self._problem:
            self._warnings.pop(self._problem, None)
            self._problem = problem
            if problem:
                self.warn(problem)
        trouble = problem or next(reversed(self._warnings), "")
        self._warnings = {text: end for text, end in self._warnings.items() if end > now}
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if trouble else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name().lstrip("/"),
            message=trouble or state,
            hardware_id="none",
            values=[KeyValue(key=key, value=str(value)) for key, value in figures.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)
