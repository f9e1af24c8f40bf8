"""What every kind of input becomes."""

from collections.abc import Callable
from typing import NamedTuple

from ..arrays import Mask
from ..cleaning.edits.entries import NO_EDITS, Edits
from ..cleaning.evidence import Evidence
from ..cleaning.pipeline import Cleaned, Remember, clean, compute
from ..cleaning.settings import Settings
from ..grid import Grid


class Source(NamedTuple):
    """An uncleaned map. Scans and pictures come with surer `evidence` than that map holds."""

    grid: Grid
    evidence: Callable[[Settings], Evidence] | None = None

    def cleaned(
        self,
        settings: Settings,
        protect: Mask | None = None,
        edits: Edits = NO_EDITS,
        run: Remember = compute,
    ) -> Cleaned:
        """Return the map before and after cleaning."""
        evidence = self.evidence(settings) if self.evidence else None
        return clean(self.grid, settings, protect, edits, evidence, run)
