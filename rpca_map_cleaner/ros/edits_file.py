"""The node's edits file, which is read again whenever it changes."""

import os
from pathlib import Path

from ..cleaning.edits.entries import NO_EDITS
from ..errors import InputError
from ..formats.edits import load_edits


class EditsFile:
    """`edits` are the last that could be read, and `problem` says why there are no newer ones."""

    def __init__(self) -> None:
        self.edits, self.problem = NO_EDITS, ""
        self._version: object = None

    def refresh(self, name: str) -> bool:
        """Look at the file `name`, and say whether `edits` have changed."""
        path, before = Path(os.path.expanduser(name)), self.edits  # noqa: PTH111 - Path's can raise
        try:
            status = path.stat()
            version: object = name and (name, status.st_ino, status.st_mtime_ns, status.st_size)
        except (OSError, ValueError):
            version = name
        if version != self._version:
            self._version = version
            try:
                self.edits, self.problem = load_edits(path) if name else NO_EDITS, ""
            except InputError as error:
                self.problem = f"{error}; the {len(before.entries)} edits from before stay"
        return self.edits != before
