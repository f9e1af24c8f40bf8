"""What the node needs from each kind of input."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from nav_msgs.msg import MapMetaData, OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import Header

from ..arrays import Pixels
from ..cleaning.edits.drawing import keepout_mask, notes_on
from ..cleaning.edits.entries import NO_EDITS, Edits
from ..cleaning.edits.fingerprint import MisfitError
from ..cleaning.settings import Settings
from ..declaration import SettingGroup
from ..errors import InputError
from ..formats.messages import Message
from ..grid import Grid
from .messages import grid_message
from .parameters import Parameters
from .settings import NodeSettings
from .status import Status
from .topics import LATCHED, Topics

PATIENCE = 5.0  # seconds without input before that is a problem; discovery can take this long
# A stream's map is solved again and again: resting this many solves' time between two of them
# keeps the solver at about 6% of a core, however large the map grows.
REST = 15


class Result(NamedTuple):
    """One solved map, and what goes out with it."""

    header: Header
    grid: Grid
    noise: Grid
    info: MapMetaData | None = None
    picture: Pixels | None = None
    edits: Edits = NO_EDITS
    keepout: Grid | None = None
    notes: tuple[str, ...] = ()
    problem: str = ""
    finish: "Callable[[], Result] | None" = None  # solves it anew; None if it is finished


Cleaning = Callable[[Settings, Edits], Result]


def run_job(job: Cleaning, settings: Settings, edits: Edits) -> Result:
    """Run `job`, but without `edits` that were made in another frame."""
    try:
        result = job(settings, edits)
    except MisfitError as error:
        return run_job(job, settings, NO_EDITS)._replace(problem=str(error))
    finish = partial(run_job, job, replace(settings, finish=True), edits)
    return result._replace(
        edits=edits,
        keepout=keepout_mask(edits, result.grid),
        notes=tuple(notes_on(edits, result.grid)),
        finish=None if settings.finish else finish,
    )


class Input(ABC):
    """Collects one kind of message on the executor's thread, and makes jobs for the worker's.

    `wake` tells the node that there may be a new job.
    """

    topic: str
    own_edits = NO_EDITS  # apply while the parameter `edits` names no others

    def __init__(
        self, node: Node, parameters: Parameters, status: Status, wake: Callable[[], None]
    ) -> None:
        self.parameters, self.status, self.topics = parameters, status, Topics(node)
        self.node, self.chosen = node, parameters[NodeSettings].source
        self.source = self.topics.full_name(self.topic)
        self.latest: Result | None = None
        self.received = self.skipped = 0
        self.is_solved = True
        self._wake, self._last_arrival = wake, time.monotonic()
        self._refusal = ""
        self.open()
        self._publish_grid = self.topics.publisher(OccupancyGrid, "map_clean", LATCHED)
        self._publish_noise = self.topics.publisher(OccupancyGrid, "map_noise", LATCHED)
        self._publish_keepout = self.topics.publisher(OccupancyGrid, "map_keepout", LATCHED)
        self._keepout: tuple[str, Grid] | None = None  # as last published, with its frame

    @abstractmethod
    def open(self) -> None:
        """Set up the state, and subscribe to `receive`."""

    @abstractmethod
    def add(self, message: Message) -> None:
        """Take one message in, and clear `is_solved` if it may change the map."""

    @abstractmethod
    def job(self) -> Cleaning | None:
        """Return a function that solves a copy of the present state, if there is any."""

    def receive(self, message: Message) -> None:
        """Add `message`, or skip it with a warning if it is malformed."""
        self.received += 1
        self._last_arrival, self._refusal = time.monotonic(), ""
        try:
            self.add(message)
        except InputError as error:
            self.skipped += 1
            self._refusal = f"skipped a message on {self.source}: {error}"
            self.status.warn(self._refusal)
        self._wake()

    def publish(self, result: Result) -> None:
        """Publish the grids that changed: AMCL rebuilds its model on every message."""
        if not result.header.frame_id:
            self.status.warn(f"{self.source} has no frame_id, so Nav2 and RViz will drop the map")
        last, self.latest = self.latest, result
        if last and last.header.frame_id != result.header.frame_id:
            last = None
        if not last or last.grid != result.grid:
            self._publish_grid(grid_message(result.grid, result.header, result.info))
        if not last or last.noise != result.noise:
            self._publish_noise(grid_message(result.noise, result.header, result.info))
        for note in result.notes:
            if not last or note not in last.notes:
                self.status.inform(note)
        # Nav2's filter warns until it has a mask, and keeps the last one: so send a blank one too.
        if self.parameters[NodeSettings].edits or result.keepout or self._keepout:
            mask = result.keepout or result.grid.with_cells(np.zeros_like(result.grid.cells))
            if self._keepout != (result.header.frame_id, mask):
                self._keepout = result.header.frame_id, mask
                self._publish_keepout(grid_message(mask, result.header, result.info))

    def pause(self, solve_seconds: float) -> float:
        """Return the seconds to leave between the end of a solve and the next one."""
        return max(self.parameters[NodeSettings].publish_period, REST * solve_seconds)

    def tick(self) -> None:
        """Do what no message triggers. Called several times a second."""
        self.topics.match_publishers()

    def retune(self, changed: set[type[SettingGroup]]) -> None:
        """Apply changed settings."""
        self.is_solved = False

    def reset(self) -> None:
        """Forget what has been received."""
        self.latest = None

    def silence(self) -> float:
        """Return the seconds for which an expected message has not come."""
        return time.monotonic() - self._last_arrival

    def problem(self) -> str:
        """Say why no map is being made now, if that is so."""
        if self.silence() > PATIENCE:
            return (
                f"no input on {self.source}; check the publisher, "
                "the remapping and the parameter 'input'"
            )
        return self._refusal or self.topics.problem
