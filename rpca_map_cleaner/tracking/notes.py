"""What the cleaner has to tell its user."""

from collections import deque
from typing import NamedTuple

REMEMBERED = 64  # notes; bounds the memory when nobody reads them
UPSIDE_DOWN = "the scans turn against the odometry, so the lidar is taken as upside down"
UPRIGHT = "the lidar is upright after all"


class Note(NamedTuple):
    """Something to tell the user once."""

    text: str
    is_warning: bool = False


class Notes:
    """Collects notes, and drops those that would repeat one from the last `quiet` seconds."""

    def __init__(self, quiet: float) -> None:
        self.now, self._quiet = 0.0, quiet
        self._new: deque[Note] = deque(maxlen=REMEMBERED)
        self._said: deque[tuple[str, float]] = deque(maxlen=REMEMBERED)

    def add(self, text: str, *, is_warning: bool = False) -> None:
        """Note `text`."""
        if not any(text == said and abs(self.now - at) < self._quiet for said, at in self._said):
            self._said.append((text, self.now))
            self._new.append(Note(text, is_warning))

    def warn(self, text: str) -> None:
        """Note `text` as a warning."""
        self.add(text, is_warning=True)

    def take(self) -> list[Note]:
        """Return the notes since the last call."""
        notes = list(self._new)
        self._new.clear()
        return notes
