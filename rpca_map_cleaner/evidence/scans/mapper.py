"""Gather placed sweeps into looks, and those into the history of each cell."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...cleaning.edits.entries import NO_EDITS, Edits
from ...cleaning.masks import grow
from ...cleaning.settings import DEFAULTS, Settings
from ...grid import OCCUPIED, Grid, trinary_cells
from ...tracking.sweep import Sweep
from ..source import Source
from .history import History
from .lasting import evidence_of
from .looks import Look
from .settings import ScanSettings
from .survey import Survey
from .witnesses import Witnesses

LOOKS_TO_SETTLE = 20  # a majority of a cell's 32 looks, and time to spare
LOOK_METRES = 0.5  # a look also ends after this drive: a new viewpoint is new evidence
# A sweep adds little unless this share of a look has passed, or the lidar has gone this far.
SWEEP_SHARE, SWEEP_METRES, SWEEP_RADIANS = 0.175, 0.12, 0.3
SLAM_SHARE = 1 / 9  # of a cell's beams, that end in it: slam_toolbox's rule for an obstacle
MAX_SWEEPS = 32  # in a look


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
    open_looks: tuple[tuple[Sweep, ...], ...]

    def source(self) -> Source:
        """Split the evidence across time."""
        return _source(self._survey())

    def solve(self, settings: Settings = DEFAULTS, edits: Edits = NO_EDITS) -> ScanMap:
        """Split the evidence across time, then clean what stays as any map is cleaned."""
        survey = self._survey()
        cleaned = _source(survey).cleaned(settings, edits=edits)
        noise = survey.lately & ~grow(cleaned.grid.cells == OCCUPIED)
        return ScanMap(
            cleaned.grid, cleaned.source, cleaned.grid.with_cells(noise * np.int8(OCCUPIED))
        )

    def _survey(self) -> Survey:
        history = self.history
        for sweeps in self.open_looks:
            history = history.after(Look.of(sweeps, history.resolution))
        return history.survey()


def _source(survey: Survey) -> Source:
    uncleaned = trinary_cells(survey.share > SLAM_SHARE, survey.passes > 0)
    evidence = evidence_of(survey)
    return Source(Grid(uncleaned, survey.resolution, survey.origin), lambda _: evidence)


class Mapper:
    """The map in one frame. Each lidar has its own looks."""

    def __init__(self, settings: ScanSettings) -> None:
        self._max_range = settings.max_range
        self._look_time = settings.settle_time / LOOKS_TO_SETTLE
        self._history = History(settings.cell_size)
        self._looks: dict[str, list[Sweep]] = {}
        self._witnesses: dict[str, Witnesses] = defaultdict(Witnesses)
        self._kept_at: dict[str, float] = {}

    def add(self, lidar: str, sweep: Sweep, time: float) -> None:
        """Take in a sweep, or raise the reason why it is left out."""
        look, kept_at = self._looks.get(lidar, []), self._kept_at.get(lidar, time)
        is_soon = time - kept_at < SWEEP_SHARE * self._look_time
        if look and is_soon and look[-1].pose.is_near(sweep.pose, SWEEP_METRES, SWEEP_RADIANS):
            return
        self._history.check_room(sweep.origin, self._max_range)
        witnesses = self._witnesses[lidar]
        sweep = sweep.without(abs(sweep.rays) > self._max_range)
        sweep = replace(sweep, passing=witnesses.passing(sweep))
        witnesses.add(sweep, time)
        if len(sweep.returns) == 0:
            return
        # Half a millisecond keeps a scan that falls on the boundary from going by its last digit.
        was, now = ((moment + 5e-4) // self._look_time for moment in (kept_at, time))
        if look and (
            now > was or abs(sweep.origin - look[0].origin) > LOOK_METRES or len(look) >= MAX_SWEEPS
        ):
            self._history, look = self._history.after(Look.of(look, self._history.resolution)), []
        self._looks[lidar], self._kept_at[lidar] = [*look, sweep], time

    def snapshot(self, frame: str, stamp: float) -> Snapshot | None:
        """Return the evidence so far, if there is any."""
        looks = tuple(map(tuple, self._looks.values()))
        return Snapshot(frame, stamp, self._history, looks) if looks else None
