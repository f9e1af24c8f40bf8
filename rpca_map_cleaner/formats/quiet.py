"""OpenCV, libpng and FFmpeg print their own source lines about a bad file, past Python's stderr.

Only a program that owns its process may hide them. A library call leaves stderr alone.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

OWNS_STDERR = ContextVar("owns_stderr", default=False)
_STDERR = 2


@contextmanager
def codecs_silenced() -> Iterator[None]:
    """Drop what the block prints to stderr, if the program has set `OWNS_STDERR`."""
    if not OWNS_STDERR.get():
        yield
        return
    with Path(os.devnull).open("wb") as nowhere:
        saved = os.dup(_STDERR)
        try:
            os.dup2(nowhere.fileno(), _STDERR)
            yield
        finally:
            os.dup2(saved, _STDERR)
            os.close(saved)
