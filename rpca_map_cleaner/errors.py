"""The errors that a user can act on. Each message says what was wrong, where, and what to do."""

import shlex
import sys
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
def optional_import(requirement: str, purpose: str) -> Iterator[None]:
    """Turn a failed import in the block into an install hint."""
    try:
        yield
    except ImportError as error:
        hint = f"{purpose} needs {requirement} ({error}); run: {_install_command(requirement)}"
        raise MissingExtraError(hint) from error


def _install_command(requirement: str) -> str:
    """Name this very Python, and hold its numpy, which ROS's own packages were built against."""
    import numpy

    words = [sys.executable, "-m", "pip", "install", requirement, f"numpy=={numpy.__version__}"]
    if sys.prefix == sys.base_prefix:  # Ubuntu 22.04's pip lacks the flag that 24.04's asks for
        words = ["PIP_BREAK_SYSTEM_PACKAGES=1", *words, "--user"]
    return shlex.join(words)
