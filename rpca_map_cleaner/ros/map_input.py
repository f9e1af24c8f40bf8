"""`input: map`: clean each grid on its own, as the command does."""

import math

import numpy as np
from nav_msgs.msg import OccupancyGrid

from ..cleaning.edits.entries import Edits
from ..cleaning.pipeline import clean
from ..cleaning.settings import Settings
from ..formats.messages import Message, grid_from_message
from ..grid import OCCUPIED, Grid
from .input import Cleaning, Input, Result
from .messages import heading_message

UNIT_SLACK = 1e-6  # nav2 drops a grid whose quaternion is not of unit length


class MapInput(Input):
    """Keeps only the newest grid: a SLAM map already holds all the earlier ones."""

    topic = "map"

    def open(self) -> None:
        self._newest: tuple[Grid, Message] | None = None
        self.topics.follow(OccupancyGrid, self.topic, self.receive, depth=1)

    def add(self, message: Message) -> None:
        grid, frame = grid_from_message(message), message.header.frame_id
        if self._newest and (self._newest[0], self._newest[1].header.frame_id) == (grid, frame):
            return
        turn = message.info.origin.orientation
        if abs(math.hypot(turn.x, turn.y, turn.z, turn.w) - 1) > UNIT_SLACK:
            message.info.origin.orientation = heading_message(grid.origin.yaw)
        self._newest, self.is_solved = (grid, message), False

    def job(self) -> Cleaning | None:
        if self._newest is None:
            return None
        grid, message = self._newest

        def solve(settings: Settings, edits: Edits) -> Result:
            cleaned = clean(grid, settings, edits=edits)
            noise = grid.with_cells(cleaned.changed * np.int8(OCCUPIED))
            return Result(message.header, cleaned.grid, noise, message.info)

        return solve

    def pause(self, solve_seconds: float) -> float:
        return 0.0

    def reset(self) -> None:
        super().reset()
        self._newest = None

    def silence(self) -> float:
        return 0.0 if self.received else super().silence()  # a map server publishes only once
