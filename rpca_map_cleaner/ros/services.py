"""The node's services: ~/save, ~/export and ~/reset. They take no path from their caller."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import numpy as np
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import Trigger

from ..cleaning.settings import Settings
from ..formats.edits import edits_path_of, save_edited
from ..formats.messages import Message
from ..gazebo.export import export_world
from ..gazebo.settings import ExportSettings
from .input import Result
from .parameters import Parameters, path_of
from .settings import NodeSettings


class Services:
    """Files are written on a thread of their own, so that scans keep flowing meanwhile."""

    def __init__(
        self,
        node: Node,
        parameters: Parameters,
        latest: Callable[[], Result | None],
        reset: Callable[[], None],
    ) -> None:
        self._node, self._parameters, self._latest, self._reset = node, parameters, latest, reset
        self._thread = ThreadPoolExecutor(1, "writer")
        node.create_service(Trigger, "~/reset", self._answer_reset)
        self._offer("~/save", self._save)
        self._offer("~/export", self._export)

    def close(self) -> None:
        """Wait for the files that are being written."""
        self._thread.shutdown()

    def _answer_reset(self, request: Message, response: Message) -> Message:
        self._reset()
        return Trigger.Response(success=True, message="starting over")

    def _save(self, result: Result) -> Path:
        path = self._unused_path("map").with_suffix(".yaml")
        edits = result.edits if result.edits.entries else None
        save_edited(
            result.grid,
            result.keepout,
            path,
            edits,
            finished=not result.finish,
            edits_path=edits_path_of(path),
            overwrite=False,
        )
        return path

    def _export(self, result: Result) -> Path:
        settings, radius = self._parameters[ExportSettings], self._parameters[Settings].robot_radius
        live = result.grid
        if result.finish and self._parameters[NodeSettings].export_finish:
            result = result.finish()
        folder, mask = self._unused_path("world"), result.keepout
        world = export_world(
            result.grid,
            folder,
            settings,
            robot_radius=radius,
            fill=True,
            keepout=mask,
            finished=not result.finish,
        )
        changed = np.count_nonzero(live.cells != result.grid.cells)
        self._node.get_logger().info(
            f"{world.sdf}: {world.summary}; finishing changed {changed:,} cells"
        )
        return world.sdf

    def _offer(self, name: str, write: Callable[[Result], Path]) -> None:
        """Offer a service that writes the latest map, and answers with the path or the error."""

        async def answer(request: Message, response: Message) -> Message:
            if (result := self._latest()) is None:
                return Trigger.Response(success=False, message="no map has been cleaned yet")
            written = self._thread.submit(write, result)
            done = Future(executor=self._node.executor)  # rclpy can await only its own kind
            written.add_done_callback(done.set_result)
            await done
            if error := written.exception():
                self._node.get_logger().warning(f"{name} failed: {error}")
                return Trigger.Response(success=False, message=str(error))
            return Trigger.Response(success=True, message=str(written.result()))

        # In the node's own group, a waiting answer would hold up every other callback.
        self._node.create_service(Trigger, name, answer, callback_group=ReentrantCallbackGroup())

    def _unused_path(self, kind: str) -> Path:
        """Return a name with the time in it that nothing in `output_dir` has, with any suffix."""
        folder = path_of(self._parameters[NodeSettings].output_dir).absolute()
        taken = {path.stem for path in folder.glob("*")}
        stem = time.strftime(f"{kind}_%Y%m%d_%H%M%S")
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        return folder / next(name for name in names if name not in taken)
