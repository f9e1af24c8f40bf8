"""Read pictures as an input: a bare map, a rendered scan, or a folder of rendered scans."""

import logging
from argparse import Namespace
from pathlib import Path

from ..arrays import Pixels
from ..errors import InputError
from ..evidence.pictures.cleaner import HISTORY, MIN_FRAMES, ImageCleaner
from ..evidence.pictures.dots import Rendering
from ..evidence.pictures.settings import IMAGE_DEFAULTS, ImageSettings
from ..evidence.source import Source
from ..formats.map_yaml import map_yamls_beside
from ..formats.pictures import pictures_in, read_picture, to_grey
from ..formats.reading import reading
from ..formats.shades import UNKNOWN_SHADE, unknown_paint
from ..loading.maps import bare_map, load_map
from .flags import read_settings
from .loaded import Loaded

log = logging.getLogger(__name__)


def read_lone_picture(path: Path, arguments: Namespace) -> Loaded:
    """Read one picture. In doubt it is a map, whose floor would be lost if taken for a scan."""
    pixels, settings = read_picture(path), read_settings(arguments, ImageSettings)
    yamls = map_yamls_beside(path)
    if arguments.picture == "scan" or (
        arguments.picture == "auto" and not yamls and _is_scan(pixels)
    ):
        cleaner = ImageCleaner()
        with reading(path):
            cleaner.add(pixels)
        return split_frames(cleaner, arguments)
    for yaml, image in yamls.items():
        if image.resolve() == path.resolve() and settings.resolution == IMAGE_DEFAULTS.resolution:
            grid = load_map(yaml, faint_marks=True)
            return Loaded(f"map, as {yaml.name} describes it", Source(grid))
        log.warning("%s: read without %s, which has a scale and an origin", path, yaml.name)
    grid = bare_map(pixels, settings.resolution, faint_marks=True)
    return Loaded("map image", Source(grid), is_scale_stated=False)


def read_scan_folder(folder: Path, arguments: Namespace) -> Loaded:
    """Read a folder of rendered scans, in the order of their names."""
    paths = pictures_in(folder)[-HISTORY:]
    if not paths:
        raise InputError(f"{folder}: holds neither a bag nor pictures")
    cleaner = ImageCleaner()
    for count, path in enumerate(paths, 1):
        pixels = read_picture(path)
        with reading(path):
            if unknown_paint(to_grey(pixels)) == UNKNOWN_SHADE:
                raise InputError("is a map, not a rendered scan; name each map, not their folder")
            cleaner.add(pixels)
            if len(cleaner) != count:
                raise InputError(f"differs in size from {paths[0].name}")
    return split_frames(cleaner, arguments)


def split_frames(cleaner: ImageCleaner, arguments: Namespace) -> Loaded:
    """Return the input that the pictures in `cleaner` make."""
    source, is_across_time = cleaner.snapshot().source(read_settings(arguments, ImageSettings))
    if len(cleaner) >= MIN_FRAMES and not is_across_time:
        log.warning("the view moves, and pictures carry no poses: only the last one is used")
    kind = f"last {len(cleaner)} rendered scans" if is_across_time else "rendered scan"
    return Loaded(kind, source, is_scale_stated=False)


def _is_scan(pixels: Pixels) -> bool:
    return unknown_paint(to_grey(pixels)) is None and Rendering.of(pixels).is_surely_scan()
