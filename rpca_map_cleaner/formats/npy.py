"""Arrays in numpy's .npy format."""

import io
from pathlib import Path
from tokenize import TokenError

import numpy as np

from ..arrays import Floats, Pixels
from ..errors import InputError


def read_array(path: Path) -> Pixels:
    """Return the array mapped from its file, so that a header cannot claim more than that has."""
    try:
        return np.lib.format.open_memmap(path, mode="r")
    # numpy parses the header as Python source, so a damaged one fails in many ways.
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError) as error:
        raise InputError("is cut off, or is not a .npy array of numbers") from error


def encode_array(array: Floats) -> bytes:
    """Return the bytes of a .npy file."""
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()
