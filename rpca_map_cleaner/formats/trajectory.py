"""Trajectories in the TUM format: a line for each pose, as `stamp x y z qx qy qz qw`."""

import re
from pathlib import Path

import numpy as np

from ..arrays import Floats, Points
from ..errors import OutputError
from .atomic import has_content
from .reading import reading

_POSES = re.compile(rb"(#.*\n)?[-+.e\d\s]*")


def tum_text(stamps: Floats, places: Points, headings: Floats) -> bytes:
    """Return level poses at height 0."""
    rows = zip(stamps, places, np.sin(headings / 2), np.cos(headings / 2), strict=True)
    lines = (f"{t:.6f} {at.real:.4f} {at.imag:.4f} 0 0 0 {z:.7f} {w:.7f}\n" for t, at, z, w in rows)
    return "".join(lines).encode()


def refuse_replacing_other_text(path: Path) -> None:
    """Raise if `path` holds anything but a trajectory."""
    if not has_content(path):  # reading a pipe or a terminal would wait for ever
        return
    with reading(path), path.open("rb") as file:
        start = file.read(4096)
    if not _POSES.fullmatch(start):
        raise OutputError(f"{path}: is no trajectory, so it is not replaced; choose another name")
