"""What every kind of input becomes."""

import logging
from dataclasses import dataclass

import numpy as np

from ..arrays import Mask
from ..cleaning.images.cleaner import MIN_FRAMES, Frames
from ..cleaning.images.settings import ImageSettings
from ..cleaning.pipeline import clean
from ..cleaning.settings import Settings
from ..formats.report import BeforeAfter, Split
from ..grid import Grid

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    """An input as it was read. A recording comes with the map of what `stays` in it."""

    kind: str
    grid: Grid
    stays: Grid | None = None
    is_scale_stated: bool = True

    @classmethod
    def of_frames(cls, frames: Frames, settings: ImageSettings) -> "Source":
        """Return the source that rendered scans make."""
        result = frames.solve(settings)
        if len(frames.recent) >= MIN_FRAMES and not result.is_across_time:
            log.warning("the view moves, and pictures carry no poses: only the last one is used")
        kind = "rendered scans" if result.is_across_time else "rendered scan"
        return cls(kind, result.uncleaned, result.grid, is_scale_stated=False)

    def cleaned(self, settings: Settings, protect: Mask | None = None) -> Split:
        """Return the map before and after cleaning. Cells in `protect` are left as they are."""
        if self.stays is None:
            return clean(self.grid, settings, protect=protect)
        if protect is None:
            return BeforeAfter(self.grid, self.stays)
        cells = np.where(protect, self.grid.cells, self.stays.cells)
        return BeforeAfter(self.grid, self.grid.with_cells(cells))
