"""`clean` as Python programs call it: its edits may be a file."""

import os
from typing import Any

from .arrays import Mask
from .cleaning import pipeline
from .cleaning.edits.entries import Edits
from .cleaning.settings import Settings
from .formats.edits import load_edits
from .grid import Grid


def clean(
    grid: Grid,
    settings: Settings | None = None,
    *,
    protect: Mask | None = None,
    edits: str | os.PathLike[str] | list[dict[str, Any]] | None = None,
) -> pipeline.Cleaned:
    """Return `grid` without its sparse noise, in the same frame and size.

    Cells where `protect` is True stay as they are, even where that leaves a finished outline open.
    `edits` is an edits file, or the list that one holds; they win over both. Without `settings`,
    those in that file apply.
    """
    read = load_edits(edits) if isinstance(edits, str | os.PathLike) else Edits.of({"edits": edits})
    return pipeline.clean(grid, settings or read.settings, protect=protect, edits=read)
