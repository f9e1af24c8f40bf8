"""Solve beside the executor, one job at a time."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Generic, TypeVar

from rclpy.exceptions import InvalidHandle
from rclpy.node import Node

Outcome = TypeVar("Outcome")


class Worker(Generic[Outcome]):
    """Runs a job on its own thread and hands the outcome to `on_done` on the executor's.

    It has no queue. Whoever feeds it picks the newest input once it is idle.
    """

    def __init__(self, node: Node, on_done: Callable[[Future[Outcome]], None]) -> None:
        self.is_idle = True
        self.cpu_seconds = 0.0  # of the last job
        self._on_done = on_done
        self._thread = ThreadPoolExecutor(1, "solver")
        self._wanted: Future[Outcome] | None = None
        self._finished = node.create_guard_condition(self._deliver)

    def start(self, job: Callable[[], Outcome]) -> None:
        """Begin `job`. The worker must be idle."""
        self.is_idle = False
        self._wanted = self._thread.submit(self._timed, job)
        self._wanted.add_done_callback(lambda _: self._wake())

    def abandon(self) -> None:
        """Throw away the outcome of the job under way, if any."""
        self._wanted = None

    def _timed(self, job: Callable[[], Outcome]) -> Outcome:
        start = time.thread_time()
        try:
            return job()
        finally:
            self.cpu_seconds = time.thread_time() - start

    def _wake(self) -> None:
        with suppress(InvalidHandle):  # the node has been shut down meanwhile
            self._finished.trigger()

    def _deliver(self) -> None:
        outcome, self._wanted, self.is_idle = self._wanted, None, True
        if outcome:
            self._on_done(outcome)
