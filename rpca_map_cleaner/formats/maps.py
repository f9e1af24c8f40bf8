"""Save maps in the format of nav2's map_server: a YAML file and a picture."""

import os
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError, MapCleanerError, OutputError
from ..grid import FREE, OCCUPIED, Grid
from . import map_yaml
from .atomic import has_content, write_files
from .map_yaml import MapYaml, read_map_yaml, stated_image
from .pictures import encode_picture, read_picture
from .shades import (
    FLOOR_SHADE,
    UNKNOWN_SHADE,
    WALL_SHADE,
    count_shades,
    to_shades,
)

LOSSLESS_SUFFIXES = (".pgm", ".png", ".bmp")


class Stage(NamedTuple):
    """How far a saved map has come, so that an export does not undo that."""

    finished: bool = False
    reviewed: bool = False

    def comment(self, image: bytes) -> bytes:
        """Return the line of the YAML that says so of this very image."""
        done = " and ".join(name for name, is_done in self._asdict().items() if is_done)
        return f"# rpca-map has {done} the image {zlib.crc32(image):08x}\n".encode() * bool(done)


RAW = Stage()


def save_map(
    grid: Grid, path: str | os.PathLike[str], *, overwrite: bool = True, stage: Stage = RAW
) -> None:
    """Write `grid` as the two files of `map_paths`. Loading them gives exactly `grid` again.

    If the save is killed, the YAML describes either the earlier map or this one.
    """
    image_path, yaml_path = map_paths(Path(path))
    if overwrite:
        refuse_replacing_other_files(Path(path))
    keys, image = _encode(grid, image_path)
    files = [(image_path, image), (yaml_path, keys.encode() + stage.comment(image))]
    # Two files cannot be replaced at once, so the YAML points at a spare image in between.
    spare = image_path.with_name(f".{os.urandom(6).hex()}{image_path.suffix}")
    if os.path.lexists(yaml_path):
        files[:0] = [(spare, image), (yaml_path, replace(keys, image=spare).encode())]
    write_files(files, overwrite=overwrite)
    with suppress(OSError):
        spare.unlink()


def map_files(grid: Grid, path: Path, *, stage: Stage = RAW) -> dict[Path, bytes]:
    """Return the files of `save_map`, to be written together with others."""
    image_path, yaml_path = map_paths(path)
    keys, image = _encode(grid, image_path)
    return {image_path: image, yaml_path: keys.encode() + stage.comment(image)}


def stage_of(path: Path) -> Stage:
    """Return the stage that the map at `path` was saved with, unless it has been painted on."""
    with suppress(MapCleanerError, OSError):
        yaml_path = map_paths(path)[1]
        image = read_map_yaml(yaml_path).image
        if path in (yaml_path, image):
            text, picture = yaml_path.read_bytes(), image.read_bytes()
            stages = Stage(True, True), Stage(finished=True), Stage(reviewed=True)
            return next((each for each in stages if each.comment(picture).strip() in text), RAW)
    return RAW


def map_paths(path: Path) -> tuple[Path, Path]:
    """Return the image's and the YAML's path, given either. The image is a PGM unless named."""
    if path.suffix.lower() in map_yaml.SUFFIXES:
        return path.with_suffix(".pgm"), path
    if path.suffix.lower() in LOSSLESS_SUFFIXES:
        return path, path.with_suffix(".yaml")
    raise OutputError(f"{path}: a map's name must end in .yaml, .pgm, .png or .bmp")


def refuse_replacing_other_files(path: Path) -> None:
    """Raise if a map saved as `path` would replace anything but an earlier map of that name."""
    image_path, yaml_path = map_paths(path)
    image_name = stated_image(yaml_path)
    if has_content(yaml_path) and not image_name:
        raise OutputError(f"{yaml_path}: is not a map, so it is not replaced; choose another name")
    if not has_content(image_path) or image_name == image_path.name:
        return
    for other in image_path.parent.glob("*"):
        if other.suffix.lower() in map_yaml.SUFFIXES and stated_image(other) == image_path.name:
            raise OutputError(f"{image_path}: is the image of {other.name}; choose another name")
    with suppress(InputError):  # a killed save can leave its image without a YAML that names it
        if np.isin(read_picture(image_path), [WALL_SHADE, UNKNOWN_SHADE, FLOOR_SHADE]).all():
            return
    raise OutputError(f"{image_path}: is not a map, so it is not replaced; choose another name")


def _encode(grid: Grid, image_path: Path) -> tuple[MapYaml, bytes]:
    if not count_shades(grid.cells.view(np.uint8))[FREE + 1 : OCCUPIED].any():
        mode, shades = "trinary", to_shades(grid.cells)
    else:  # the only mode that keeps every probability
        mode, shades = "raw", grid.cells[::-1].view(np.uint8)
    keys = MapYaml(image_path, grid.resolution, grid.origin, mode)
    return keys, encode_picture(shades, image_path)
