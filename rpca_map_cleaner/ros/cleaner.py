"""The `map_cleaner` node: one input, one worker, and the services and reports around them."""

import time
from concurrent.futures import Future
from functools import partial

from rclpy.node import Node

from ..cleaning.settings import Settings
from ..declaration import SettingGroup
from .clock import TICK, poll_simulated_time, steady_timer
from .edits_file import EditsFile
from .image_input import ImageInput
from .input import Input, Result, run_job
from .map_input import MapInput
from .parameters import Parameters
from .scan_input import ScanInput
from .services import Services
from .settings import CLEANER_GROUPS, NodeSettings
from .status import Status
from .update_input import UpdateInput
from .worker import Worker

INPUTS: dict[str, type[Input]] = {"map": MapInput, "scan": ScanInput, "image": ImageInput}


class MapCleaner:
    """All state lives on the executor's thread. The worker gets copies, so nothing needs a lock."""

    def __init__(self, node: Node) -> None:
        self._node, self._status = node, Status(node)
        self._parameters = Parameters(node, CLEANER_GROUPS, self._retune)
        self._worker = Worker(node, self._finish)
        self._services = Services(node, self._parameters, lambda: self._input.latest, self._reset)
        self._edits = EditsFile()
        self._input = self._open_input()
        self._solved, self._solved_at, self._failure = 0, -float("inf"), ""
        self._follow_edits()
        steady_timer(node, TICK, self._tick)

    def close(self) -> None:
        """Let a save or an export finish."""
        self._services.close()

    def _solve_if_due(self) -> None:
        rested = time.monotonic() - self._solved_at >= self._input.pause(self._worker.cpu_seconds)
        if self._worker.is_idle and rested and not self._input.is_solved:
            self._input.is_solved = True
            if job := self._input.job():
                are_named = self._parameters[NodeSettings].edits
                edits = self._edits.edits if are_named else self._input.own_edits
                self._worker.start(partial(run_job, job, self._parameters[Settings], edits))

    def _finish(self, outcome: Future[Result]) -> None:
        # One map that is too large, or meets a fault of ours, must not cost the robot the next.
        if error := outcome.exception():
            self._failure = f"cleaning failed: {type(error).__name__}: {error}"
        else:
            self._input.publish(outcome.result())
            self._solved, self._failure = self._solved + 1, outcome.result().problem
        self._solved_at = time.monotonic()
        self._solve_if_due()

    def _tick(self) -> None:
        poll_simulated_time(self._node)
        self._input.tick()
        self._follow_edits()
        self._solve_if_due()
        figures = {
            "messages received": self._input.received,
            "messages skipped": self._input.skipped,
            "maps solved": self._solved,
            "last solve (CPU s)": f"{self._worker.cpu_seconds:.3f}",
            "solving": not self._worker.is_idle,
        }
        state = f"{'cleaning' if self._input.received else 'waiting for'} {self._input.source}"
        problem = self._edits.problem or self._input.problem() or self._failure
        self._status.report(state, problem or self._parameters.misspelt, figures)

    def _follow_edits(self) -> None:
        name = self._parameters[NodeSettings].edits
        if self._edits.refresh(name):
            self._status.inform(f"applying {len(self._edits.edits.entries)} edits")
            self._input.is_solved, self._solved_at = False, -float("inf")

    def _open_input(self) -> Input:
        settings = self._parameters[NodeSettings]
        kind = UpdateInput if settings.base_map else INPUTS[settings.input]
        opened = kind(self._node, self._parameters, self._status, self._solve_if_due)
        self._status.inform(f"listening on {opened.source}")
        return opened

    def _retune(self, changed: set[type[SettingGroup]]) -> None:
        self._worker.abandon()
        if self._input.chosen == self._parameters[NodeSettings].source:
            self._input.retune(changed)
        else:
            self._input.topics.close()
            self._input = self._open_input()

    def _reset(self) -> None:
        self._worker.abandon()
        self._input.reset()
