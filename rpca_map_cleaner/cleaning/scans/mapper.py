"""Gather placed sweeps into looks, and keep out those whose pose cannot be right."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...grid import Grid
from ..settings import DEFAULTS, Settings
from .grids import clean_grid, noise_grid, uncleaned_grid
from .history import History
from .looks import Look
from .notes import Notes
from .settings import ScanSettings
from .standing import Background
from .sweep import Sweep

LOOKS_TO_SETTLE = 20  # a majority of a cell's 32 looks, and time to spare
LOOK_METRES = 0.5  # a look also ends after this drive: a new viewpoint is new evidence
# A sweep adds little unless this share of a look has passed, or the lidar has gone this far.
SWEEP_SHARE, SWEEP_METRES, SWEEP_RADIANS = 0.175, 0.12, 0.3
MAX_SWEEPS = 32  # in a look
JUMP_METRES, MAX_SPEED = 3.0, 10.0  # no robot moves further than this, plus this in each second
ELSEWHERE = 50.0  # metres; after a longer jump the old map has nothing to do with the new poses
# Seconds until a jump is believed: one that keeps the map, and one that would end it.
JUMP_DOUBT, ELSEWHERE_DOUBT = 1.0, 10.0
MOTION_DOUBT, REST_DOUBT = 2.0, 30.0  # seconds until scans prove a lidar moving, or at rest again


class ScanMap(NamedTuple):
    """Three grids of one place and size."""

    grid: Grid  # what stays
    uncleaned: Grid  # by the share of beams that end in each cell, as SLAM maps are made
    noise: Grid  # 100 where something was hit lately that is not in `grid`, else 0


@dataclass(frozen=True)
class Snapshot:
    """The evidence at one moment. Nothing in it will change, so any thread may solve it."""

    frame: str
    stamp: float
    history: History
    open_look: tuple[Sweep, ...]

    def solve(self, settings: Settings = DEFAULTS) -> ScanMap:
        """Split the evidence across time, then clean what stays by its wall structure."""
        look = Look.of(self.open_look, self.history.resolution)
        survey = self.history.after(look).survey()
        grid = clean_grid(survey, settings)
        return ScanMap(grid, uncleaned_grid(survey), noise_grid(survey, grid))


class Mapper:
    """The map in one frame."""

    def __init__(self, frame: str, settings: ScanSettings, notes: Notes) -> None:
        self.frame, self._settings, self._notes = frame, settings, notes
        self._look_time = settings.settle_time / LOOKS_TO_SETTLE
        self._background = Background()
        self._moving_since = self._moved_at = self._jumped_at = math.inf
        self._lacks_poses = False
        self._start_over()

    def _start_over(self) -> None:
        self._history = History(self._settings.cell_size)
        self._look: list[Sweep] = []
        self._last: Sweep | None = None
        self._last_time = self._kept_at = self._stamp = 0.0
        self._began = math.inf

    def add(self, sweep: Sweep, time: float, stamp: float) -> None:
        """Take in a sweep, or raise the reason why it is left out."""
        self._check_jump(sweep, time)
        self._last, self._last_time = sweep, time
        if sweep.is_guess or self._adds_little(sweep, time):
            return
        self._history.check_room(sweep.origin, self._settings.max_range)
        self._check_motion(sweep, time)
        sweep = self._background.without_passers_by(sweep)
        too_far = abs(sweep.rays) > self._settings.max_range
        if too_far.any():
            sweep = replace(sweep, points=np.where(too_far, np.nan, sweep.points))
        if len(sweep.returns) == 0:
            return
        if self._look and self._ends_look(sweep, time):
            look, self._look = self._look, []
            self._history = self._history.after(Look.of(look, self._history.resolution))
        self._look.append(sweep)
        self._kept_at, self._stamp, self._began = time, stamp, min(self._began, time)

    def snapshot(self) -> Snapshot | None:
        """Return the evidence so far, if there is any."""
        if not self._look:
            return None
        return Snapshot(self.frame, self._stamp, self._history, tuple(self._look))

    def _adds_little(self, sweep: Sweep, time: float) -> bool:
        if not self._look or time - self._kept_at >= SWEEP_SHARE * self._look_time:
            return False
        metres, radians = sweep.apart(self._look[-1])
        return metres < SWEEP_METRES and radians < SWEEP_RADIANS

    def _ends_look(self, sweep: Sweep, time: float) -> bool:
        # Half a millisecond keeps a scan that falls on the boundary from going by its last digit.
        was, now = ((t + 5e-4) // self._look_time for t in (self._kept_at, time))
        is_far = sweep.apart(self._look[0])[0] > LOOK_METRES
        return now > was or is_far or len(self._look) >= MAX_SWEEPS

    def _check_jump(self, sweep: Sweep, time: float) -> None:
        """Refuse a pose that no drive could reach, until it has lasted."""
        metres = sweep.apart(self._last or sweep)[0]
        if metres <= JUMP_METRES + MAX_SPEED * (min(time, self._jumped_at) - self._last_time):
            self._jumped_at = math.inf
            return
        self._jumped_at = min(self._jumped_at, time)
        doubt = JUMP_DOUBT if metres < ELSEWHERE else ELSEWHERE_DOUBT
        if time - self._jumped_at < min(doubt, self._last_time - self._began):
            raise InputError(f"the lidar's pose in '{self.frame}' jumped; check the odometry")
        self._jumped_at = math.inf
        if metres >= ELSEWHERE:
            self._notes.warn(f"the lidar stayed {metres:.0f} m from where it was: starting over")
            self._start_over()

    def _check_motion(self, sweep: Sweep, time: float) -> None:
        """Refuse the scans of a lidar that moves while its pose never has."""
        background = self._background
        is_moving = not background.has_moved and background.shows_motion(sweep)
        background.add(sweep, time)
        if background.has_moved:
            self._lacks_poses = False
            return
        if is_moving:
            self._moving_since, self._moved_at = min(self._moving_since, time), time
            self._lacks_poses |= time - self._moving_since >= MOTION_DOUBT
        else:
            self._moving_since = math.inf
            self._lacks_poses &= time - self._moved_at < REST_DOUBT
        if self._lacks_poses:
            self._start_over()
        if is_moving or self._lacks_poses:
            raise PosesNeededError(is_certain=self._lacks_poses)


class PosesNeededError(InputError):
    """The scans show a lidar that moves, and nothing says where it goes."""

    def __init__(self, *, is_certain: bool) -> None:
        super().__init__(
            "the scans show that the lidar is moving, so poses are needed: "
            "provide TF from odometry or SLAM"
        )
        self.is_certain = is_certain
