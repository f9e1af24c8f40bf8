"""`input: scan` with a `base_map`: publish that map, kept current by the scans."""

from dataclasses import replace

import numpy as np

from ..cleaning.edits.entries import NO_EDITS, Edits
from ..cleaning.settings import Settings
from ..errors import InputError
from ..evidence.scans.settings import ScanSettings
from ..evidence.visits.upkeep import Upkeep
from ..evidence.visits.visit import Visit
from ..formats.edits import edits_path_of, own_edits
from ..grid import OCCUPIED, Grid
from ..loading.maps import load_map
from ..tracking.bending import Placement
from ..tracking.frames import MAP
from ..tracking.planar import AT_REST
from ..tracking.reference import Reference
from .input import Cleaning, Result
from .messages import header_message
from .parameters import path_of
from .scan_input import ScanInput
from .settings import NodeSettings


class UpdateInput(ScanInput):
    """All scans since the start are one visit, which each solve merges into the base anew."""

    def open(self) -> None:
        self._start: Upkeep | None = None
        self._unread = ""
        try:
            self._start, self.own_edits = self._read_base()
        except InputError as error:
            self._unread = f"base_map cannot be read, so no map is published: {error}"
        super().open()
        self.is_solved = False  # the planner needs a map before the first scan

    def base(self) -> Reference | None:
        return self._start.current if self._start else None

    def scan_settings(self) -> ScanSettings:
        settings = super().scan_settings()
        if self._start:
            settings = settings.as_fine_as(self._start.base.resolution)
        return replace(settings, grid_frame=settings.grid_frame or MAP)

    def job(self) -> Cleaning | None:
        start, snapshot = self._start, self._cleaner.snapshot()
        if start is None:
            return None
        header = header_message(self.scan_settings().grid_frame, snapshot.stamp if snapshot else 0)

        def solve(settings: Settings, edits: Edits) -> Result:
            upkeep = start
            if snapshot:
                visit = Visit.of(snapshot.source(), settings)
                upkeep = start.after(visit, Placement(AT_REST), settings, edits)
            grid = upkeep.corrected(upkeep.current.grid, settings, edits)
            cleared = (upkeep.base.cells == OCCUPIED) & (grid.cells != OCCUPIED)
            return Result(header, grid, grid.with_cells(cleared * np.int8(OCCUPIED)))

        return solve

    def reset(self) -> None:
        super().reset()
        self.is_solved = False

    def problem(self) -> str:
        return self._unread or super().problem()

    def _read_base(self) -> tuple[Upkeep, Edits]:
        path = path_of(self.parameters[NodeSettings].base_map)
        saved, edits = load_map(path), own_edits(path) or NO_EDITS
        base = Grid(saved.cells, saved.resolution, saved.origin._replace(yaw=0.0))
        if edits.entries:
            self.status.inform(f"applying {edits_path_of(path)}, which was saved with base_map")
        if saved.origin.yaw:
            self.status.warn(
                "AMCL and the costmaps ignore the yaw of base_map's origin; so does this node"
            )
            edits = edits.moved(lambda points: base.to_world(saved.to_cells(points)))
        return Upkeep.of(base), edits
