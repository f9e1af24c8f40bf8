"""What every kind of input becomes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Mask
from ..cleaning.pipeline import clean
from ..cleaning.settings import Settings
from ..grid import Grid
from ..reports.changes import BeforeAfter, Split

if TYPE_CHECKING:
    from ..tracking.placing import Track


@dataclass(frozen=True)
class Source:
    """An input as it was read. A recording comes with the map of what `stays` in it."""

    kind: str
    grid: Grid
    stays: Grid | None = None
    is_scale_stated: bool = True
    track: "Track | None" = None

    def cleaned(self, settings: Settings, protect: Mask | None = None) -> Split:
        """Return the map before and after cleaning. Cells in `protect` are left as they are."""
        if self.stays is None:
            return clean(self.grid, settings, protect=protect)
        if protect is None:
            return BeforeAfter(self.grid, self.stays)
        cells = np.where(protect, self.grid.cells, self.stays.cells)
        return BeforeAfter(self.grid, self.grid.with_cells(cells))
