"""Make a Gazebo world from a map, a rosbag or rendered scans. The map is cleaned first."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from ..evidence.pictures.settings import ImageSettings
from ..formats import pictures
from ..formats.edits import keepout_to_write
from ..formats.maps import bare_map
from ..formats.reading import reading
from ..gazebo.export import MAP, export_world
from ..gazebo.settings import ExportSettings
from .flags import add_settings, read_settings
from .inputs import (
    INPUT_HELP,
    add_input_arguments,
    clean_input,
    input_files,
    read_choices,
    read_input,
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, help=INPUT_HELP)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="Folder for the world"
    )
    parser.add_argument("--no-clean", action="store_true", help="Export the map as it is given")
    parser.add_argument(
        "--relief",
        action="store_true",
        help="Make a heightmap of a bare image's grey levels, uncleaned; dark is high",
    )
    add_settings(parser, ExportSettings, "world")
    add_input_arguments(parser)


def run(arguments: Namespace) -> None:
    path, folder = arguments.input, arguments.output
    settings, relief = read_settings(arguments, ExportSettings), None
    (edits, cleaning), keepout = read_choices(arguments.edits, arguments), None
    if arguments.edits and (arguments.no_clean or arguments.relief):
        raise InputError("--edits correct the cleaning, so leave out --no-clean and --relief")
    if arguments.relief:
        if path.suffix.lower() not in pictures.SUFFIXES:
            raise InputError(f"{path}: --relief needs a bare image as the input")
        pixels = pictures.read_picture(path)
        grid = bare_map(pixels, read_settings(arguments, ImageSettings).resolution)
        relief = pictures.WHITE - pictures.to_grey(pixels)[::-1]
    elif arguments.no_clean:
        grid = read_input(path, arguments).source.grid
    else:
        cleaned = clean_input(path, read_input(path, arguments).source, cleaning, edits)
        grid = cleaned.grid
        keepout = keepout_to_write(cleaned.keepout, grid, folder / MAP) if arguments.edits else None
    with reading(path):
        exported = export_world(
            grid,
            folder,
            settings,
            robot_radius=cleaning.robot_radius,
            keepout=keepout,
            relief=relief,
            inputs=[*input_files(path), *filter(None, [arguments.edits])],
        )
    print(f"{exported.sdf}: {exported.summary}")
    print(f"{folder / MAP}: the matching map, at {grid.resolution:g} m a cell")
    if not settings.model:
        program = "gazebo" if settings.is_classic else "gz sim -r"
        print(f"Open it with: {program} {shlex.quote(str(exported.sdf))}")
