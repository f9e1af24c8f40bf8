"""The node's edits file, which is read again whenever it changes."""

from ..cleaning.edits.entries import NO_EDITS
from ..errors import InputError
from ..formats.edits import load_edits
from .parameters import path_of


class EditsFile:
    """`edits` are the last that could be read, and `problem` says why there are no newer ones."""

    def __init__(self) -> None:
        self.edits, self.problem = NO_EDITS, ""
        self._version: object = None

    def refresh(self, name: str) -> bool:
        """Look at the file `name`, and say whether `edits` have changed."""
        path, before = path_of(name), self.edits
        try:
            status = path.stat()
            version: object = (name, status.st_ino, status.st_mtime_ns, status.st_size)
        except OSError:
            version = name
        if version != self._version:
            self._version = version
            try:
                self.edits, self.problem = load_edits(path) if name else NO_EDITS, ""
            except InputError as error:
                self.problem = f"{error}; the {len(before.entries)} edits from before stay"
        return self.edits != before
