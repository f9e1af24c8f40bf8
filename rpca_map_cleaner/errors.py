"""The errors that a user can act on. Each message says what was wrong, where, and what to do."""

from collections.abc import Iterator
from contextlib import contextmanager


class MapCleanerError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(MapCleanerError, ValueError):
    """A file, message, array or setting cannot be used."""


class OutputError(MapCleanerError):
    """A result cannot be written. Earlier files are left whole."""


class MissingExtraError(MapCleanerError, ImportError):
    """A feature needs an optional library that is not installed."""


@contextmanager
def optional_import(distribution: str, purpose: str) -> Iterator[None]:
    """Turn a failed import in the block into an install hint."""
    try:
        yield
    except ImportError as error:
        hint = f"{purpose} needs {distribution} ({error}); run: pip install {distribution}"
        raise MissingExtraError(hint) from error
