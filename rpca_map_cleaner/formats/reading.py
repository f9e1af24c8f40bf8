"""Name the file in whatever goes wrong while it is read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError


@contextmanager
def reading(source: Path | str) -> Iterator[None]:
    """Put `source` in front of the block's input errors, and make the system's errors such."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    except OSError as error:
        raise InputError(f"{source}: cannot be read ({error.strerror or error})") from error
