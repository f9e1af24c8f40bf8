"""One input under review: clean it with the page's edits, and save the result."""

import hashlib
import logging
from dataclasses import asdict, replace
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Mask
from ..cleaning.edits.entries import Edit, Edits
from ..cleaning.edits.fingerprint import check_fit, fingerprint_of
from ..cleaning.pipeline import Cleaned
from ..cleaning.settings import Settings
from ..cleaning.structure import Structure, low_rank_structure
from ..evidence.source import Source
from ..formats.atomic import write_files
from ..formats.edits import encode_edits, save_keepout
from ..formats.maps import map_paths, save_map
from ..grid import OCCUPIED, UNKNOWN
from ..reports.changes import open_share, window_around
from .layers import LEGENDS, MEANINGS, cell_codes, palettes
from .restoring import restoring_edit

log = logging.getLogger(__name__)


class Workbench:
    """The page holds the edits, and sends them with each request as an edits file has them."""

    def __init__(
        self, name: str, source: Source, edits: Edits, output: Path, edits_path: Path
    ) -> None:
        check_fit(edits, source.grid)
        self._name, self._source, self._saved = name, source, edits
        self._output, self._edits_path = output, edits_path
        self._structures: dict[tuple[object, ...], Structure] = {}
        self._cleaned = lru_cache(maxsize=1)(self._clean)

    def describe(self, request: Any) -> dict[str, Any]:
        """Return what the page needs to start."""
        grid = self._source.grid
        rows, columns = window_around(grid.cells != UNKNOWN)
        return {
            "name": self._name,
            "height": grid.cells.shape[0],
            "width": grid.cells.shape[1],
            "resolution": grid.resolution,
            "origin": grid.origin._asdict(),
            "known": list(product((columns.start, columns.stop), (rows.start, rows.stop))),
            "edits": [edit.entry for edit in self._saved.entries],
            "settings": asdict(self._saved.settings),
            "radiusLimits": Settings.declarations()["robot_radius"].limits,
            "palettes": palettes(),
            "legends": LEGENDS,
            "isWall": [after == OCCUPIED for _, after, _ in MEANINGS],
        }

    def cells(self, request: Any) -> bytes:
        """Return a byte for each cell, lowest row first."""
        edits = _edits_in(request)
        return cell_codes(self._cleaned(edits), edits.settings.robot_radius).tobytes()

    def summarise(self, request: Any) -> list[str]:
        """Return what there is to say of the result."""
        cleaned = self._cleaned(_edits_in(request))
        return [f"{open_share(cleaned.grid):.1%} of the outline is open", *cleaned.notes]

    def restore(self, request: Any) -> dict[str, Any]:
        """Return the edit that takes back the change at `place`, or within `reach` of it."""
        (place,) = Edit.of({"inside": request["place"]}).points
        cleaned = self._cleaned(_edits_in(request))
        return restoring_edit(cleaned, place, float(request["reach"])).entry

    def save(self, request: Any) -> str:
        """Write the edits first, since the rest can be made from them."""
        edits = _edits_in(request)
        cleaned = self._cleaned(edits)
        edits = replace(edits, fingerprint=fingerprint_of(self._source.grid))
        write_files({self._edits_path: encode_edits(edits)})
        self._saved = edits
        save_map(cleaned.grid, self._output)
        mask = save_keepout(cleaned.keepout, cleaned.grid, self._output)
        paths = filter(None, [map_paths(self._output)[1], mask, self._edits_path])
        log.info("%s", words := f"saved {', '.join(map(str, paths))}")
        return words

    def _clean(self, edits: Edits) -> Cleaned:
        return self._source.cleaned(edits.settings, edits=edits, decompose=self._decompose)

    def _decompose(self, occupied: Mask, tile_cells: float) -> Structure:
        """Edits are drawn after the decomposition, so it rarely has to be made again."""
        key = occupied.shape, tile_cells, hashlib.sha1(np.packbits(occupied).tobytes()).digest()
        if key not in self._structures:
            self._structures[key] = low_rank_structure(occupied, tile_cells)
        return self._structures[key]


def _edits_in(request: Any) -> Edits:
    return Edits.of({"edits": request["edits"], "settings": request["settings"]})
