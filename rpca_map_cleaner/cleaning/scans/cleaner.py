"""The one object that the node and the bag command feed."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ...arrays import Floats, Mask
from ...errors import InputError
from ...grid import Grid
from ...scan import Scan
from ...transforms import NoTransformError, Transform, TransformBuffer
from ..settings import DEFAULTS, Settings
from .settings import SCAN_DEFAULTS, ScanSettings


class Note(NamedTuple):
    """Something to tell the user once."""

    text: str
    is_warning: bool = False


class CleanScan(NamedTuple):
    """A scan, and which of its returns came from moving things."""

    scan: Scan
    moving: Mask

    @property
    def ranges(self) -> Floats:
        """The scan's ranges with the moving returns set to NaN."""
        return np.where(self.moving, np.float32("nan"), self.scan.ranges)


class ScanMap(NamedTuple):
    """Three grids of the same place and size."""

    grid: Grid
    uncleaned: Grid
    noise: Grid


@dataclass(frozen=True)
class Snapshot:
    """A copy of the evidence."""

    frame: str
    stamp: float
    grid: Grid

    def solve(self, settings: Settings = DEFAULTS) -> ScanMap:
        """Make the map."""
        return ScanMap(self.grid, self.grid, self.grid.with_cells(self.grid.cells * 0))


class ScanCleaner:
    """Feed it scans and transforms in arrival order."""

    def __init__(self, settings: ScanSettings = SCAN_DEFAULTS, *, filter_scans: bool = True):
        self.settings, self._filter, self._tf = settings, filter_scans, TransformBuffer()
        self.reset()

    def reset(self) -> None:
        self.frame, self.is_still, self.scans_mapped, self.scans_skipped = "", False, 0, 0
        self.problem: InputError | None = None
        self._cells, self._stamp = np.zeros((800, 800), np.uint8), 0.0

    def add_transform(self, transform: Transform) -> list[CleanScan]:
        self._tf.add(transform)
        return []

    def add_scan(self, scan: Scan) -> list[CleanScan]:
        self.frame, self._stamp = self._tf.ancestry(scan.frame)[-1], scan.stamp
        try:
            pose = self._tf.lookup(self.frame, scan.frame, self._tf.newest(self.frame, scan.frame))
        except NoTransformError:
            return []
        x, y, _ = pose.rotate((1, 0, 0))
        ends = (scan.ranges * np.exp(1j * scan.angles))[scan.valid] * complex(x, y)
        ends = (ends + complex(*pose.translation[:2])) / self.settings.cell_size + 400 + 400j
        if len(ends):
            cells = np.column_stack([ends.real, ends.imag]).astype(np.int32).clip(0, 799)
            cv2.fillPoly(self._cells, [cells], (1,))
            self._cells[cells[:, 1], cells[:, 0]] = 101
            self.scans_mapped += 1
        return [CleanScan(scan, np.zeros(len(scan.ranges), bool))] if self._filter else []

    def flush(self) -> list[CleanScan]:
        return []

    def take_notes(self) -> list[Note]:
        return []

    def snapshot(self) -> Snapshot | None:
        if not self.scans_mapped:
            return None
        size = self.settings.cell_size
        grid = Grid(self._cells.astype(np.int8) - 1, size, (-400 * size, -400 * size, 0))
        return Snapshot(self.frame, self._stamp, grid)
