"""One input under review: clean it with the page's edits, and save the result."""

import hashlib
import logging
import pickle
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any

from ..cleaning.edits.entries import Edit, Edits
from ..cleaning.edits.fingerprint import check_fit, fingerprint_of
from ..cleaning.pipeline import Cleaned
from ..cleaning.settings import Settings
from ..errors import OutputError
from ..evidence.source import Source
from ..formats.edits import load_edits, save_edited
from ..formats.maps import map_paths
from ..formats.reading import reading
from ..grid import OCCUPIED, UNKNOWN
from ..reports.changes import open_share, window_around
from .layers import LEGENDS, MEANINGS, cell_codes, palettes
from .restoring import restoring_edits

log = logging.getLogger(__name__)


class Workbench:
    """The page holds the edits, and sends them with each request as an edits file has them."""

    def __init__(
        self, name: str, source: Source, edits: Edits, output: Path, edits_path: Path
    ) -> None:
        self._name, self._source, self._output, self._edits_path = name, source, output, edits_path
        self._open(edits)
        self._steps: dict[bytes, object] = {}
        self._cleaned = lru_cache(maxsize=2)(self._clean)

    def describe(self, request: Any) -> dict[str, Any]:
        """Return what the page needs to start, from the edits file as it is now."""
        if self._revision != self._stored_revision() != "":
            self._open(load_edits(self._edits_path))
        grid = self._source.grid
        rows, columns = window_around(grid.cells != UNKNOWN)
        return {
            "name": self._name,
            "revision": self._stored_revision(),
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
        edits = _edits_in(request)
        cell, tries = restoring_edits(self._cleaned(edits), place, float(request["reach"]))
        for edit in tries:
            cleaned = self._cleaned(replace(edits, entries=(*edits.entries, edit)))
            if not cleaned.changed[cell]:
                break
        return edit.entry

    def save(self, request: Any) -> dict[str, str]:
        """Write the map, its mask and the edits, unless somebody else has changed those."""
        edits = _edits_in(request)
        cleaned = self._cleaned(edits)
        if self._stored_revision() not in ("", request["revision"]):
            raise OutputError(
                f"{self._edits_path} has changed since this page was loaded, so nothing was saved. "
                "Reload to take up those changes, or move that file away to keep these"
            )
        edits = replace(edits, fingerprint=fingerprint_of(self._source.grid))
        mask = save_edited(
            cleaned.grid,
            cleaned.keepout,
            self._output,
            edits,
            finished=edits.settings.finish,
            edits_path=self._edits_path,
        )
        self._saved, self._revision = edits, self._stored_revision()
        paths = filter(None, [map_paths(self._output)[1], mask, self._edits_path])
        log.info("%s", words := f"saved {', '.join(map(str, paths))}")
        return {"words": words, "revision": self._revision}

    def _open(self, edits: Edits) -> None:
        with reading(self._edits_path):
            check_fit(edits, self._source.grid)
        self._saved, self._revision = edits, self._stored_revision()

    def _stored_revision(self) -> str:
        """Return what tells one state of the edits file from another; nothing if there is none."""
        with reading(self._edits_path):
            path = self._edits_path
            return hashlib.sha1(path.read_bytes()).hexdigest() if path.exists() else ""

    def _clean(self, edits: Edits) -> Cleaned:
        """Clean, without redoing the steps of the last cleaning that no edit bears on."""
        earlier, self._steps = self._steps, {}

        def run(step: Callable[..., object], *arguments: object) -> object:
            key = hashlib.sha1(pickle.dumps((step.__name__, arguments))).digest()
            self._steps[key] = earlier[key] if key in earlier else step(*arguments)
            return self._steps[key]

        return self._source.cleaned(edits.settings, edits=edits, run=run)


def _edits_in(request: Any) -> Edits:
    return Edits.of({"edits": request["edits"], "settings": request["settings"]})
