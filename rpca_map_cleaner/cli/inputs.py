"""Turn anything that `clean` and `export` take into a grid."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Mask
from ..cleaning.edits.entries import NO_EDITS, Edits
from ..cleaning.settings import Settings
from ..cleaning.zones import has_zones
from ..errors import InputError
from ..evidence.pictures.settings import ImageSettings
from ..evidence.scans.settings import ScanSettings
from ..evidence.source import Source
from ..formats import map_yaml
from ..formats.bags.files import storage_files
from ..formats.edits import edits_path_of, load_edits, own_edits
from ..formats.pictures import WHITE, read_picture, to_grey
from ..grid import Grid
from ..loading.maps import load_map
from .flags import add_settings, read_settings
from .loaded import Loaded

if TYPE_CHECKING:
    from ..tracking.alignment import Target

INPUT_HELP = "a map's YAML or bare image, a rosbag, a rendered scan, or a folder of rendered scans"

log = logging.getLogger(__name__)


def add_input_arguments(parser: ArgumentParser) -> None:
    """Add the flags that say how an input is read and cleaned."""
    parser.add_argument(
        "--edits", type=Path, metavar="FILE", help="Corrections to the map, in metres"
    )
    add_settings(parser, Settings, "cleaning")
    add_settings(parser, ImageSettings, "pictures")
    add_settings(parser, ScanSettings, "scans")
    choices = parser.add_argument_group("reading")
    choices.add_argument(
        "--picture",
        choices=["auto", "map", "scan"],
        default="auto",
        help="What a single picture shows (default: a scan if it is dotted, else a map)",
    )
    choices.add_argument(
        "--topic",
        action="append",
        help="Scan, grid or image topic to read; repeat it for several lidars",
    )
    choices.add_argument(
        "--mount",
        type=str.split,
        metavar="X Y YAW",
        help="The lidar's place on the robot: X Y YAW or X Y Z ROLL PITCH YAW (metres, radians)",
    )


def read_choices(path: Path | None, arguments: Namespace) -> tuple[Edits, Settings]:
    """Return the edits at `path`, and the settings: the flags, or else those stored with them."""
    edits = load_edits(path) if path else NO_EDITS
    return edits, read_settings(arguments, Settings, edits.settings)


def read_own_choices(path: Path, arguments: Namespace) -> tuple[Edits, Settings]:
    """As `read_choices`, but `--edits` defaults to those that the map at `path` was saved with."""
    if arguments.edits or not (edits := own_edits(path)):
        return read_choices(arguments.edits, arguments)
    arguments.edits = edits_path_of(path)
    log.info("%s: applying %s, which was saved with it", path, arguments.edits)
    return edits, read_settings(arguments, Settings, edits.settings)


def load_input(
    path: Path, arguments: Namespace, bag_copy: Path | None = None, target: "Target | None" = None
) -> Loaded:
    """Read the input at `path`. A bag of scans is also written, cleaned, to `bag_copy`.

    With a `target`, its scans are tracked against that map.
    """
    # The imports below are late so that a saved map waits for none of them.
    if storage_files(path):
        from .bag_input import read_bag

        return read_bag(path, arguments, bag_copy, target)
    if bag_copy:
        raise InputError(f"{path}: --write-bag needs a bag of scans as the input")
    if path.suffix.lower() in map_yaml.SUFFIXES:
        loaded = Loaded("map", Source(load_map(path, faint_marks=True)))
    else:
        from .picture_input import read_lone_picture, read_scan_folder

        loaded = (read_scan_folder if path.is_dir() else read_lone_picture)(path, arguments)
    if has_zones(loaded.source.grid):
        raise InputError(
            f"{path}: has painted zones of grey, like a speed mask, which a result would lose; "
            "give the map that it was drawn on"
        )
    return loaded


def read_mask(path: Path, grid: Grid) -> Mask:
    """Return the cells under the mask's light pixels, or under its paint if it is transparent."""
    pixels = read_picture(path)
    (height, width), (rows, columns) = pixels.shape[:2], grid.cells.shape
    if (height, width) != (rows, columns):
        raise InputError(f"{path}: the mask is {width} x {height}, but the map {columns} x {rows}")
    is_layer = pixels.shape[2:] == (4,) and pixels[..., 3].min() == 0
    mask = pixels[..., 3] > 0 if is_layer else to_grey(pixels) > WHITE // 2
    if not mask.any():
        raise InputError(f"{path}: the mask protects nothing; paint the region white")
    return np.ascontiguousarray(mask[::-1])
