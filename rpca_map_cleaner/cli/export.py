"""Make a Gazebo world from a map, a rosbag or rendered scans. The map is cleaned first, and
finished unless --no-finish is given.
"""

import json
import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ..arrays import Pixels
from ..cleaning.settings import Settings
from ..errors import InputError
from ..evidence.pictures.settings import ImageSettings
from ..formats import pictures
from ..formats.belongings import input_files
from ..formats.maps import stage_of
from ..formats.reading import reading
from ..gazebo.export import MAP, Exported, export_world
from ..gazebo.settings import ExportSettings
from ..loading.maps import bare_map
from .flags import add_settings, read_settings
from .inputs import INPUT_HELP, load_input, read_own_choices
from .job import (
    Job,
    Outcome,
    add_cleaning_arguments,
    check_outputs,
    describe,
    geometry_of,
    outcome_of,
)

NEED_CLEANING = ("edits", "report", "protect", "straighten", "write_bag", "trajectory", "finish")


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments."""
    add = parser.add_argument
    add("input", type=Path, help=INPUT_HELP)
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="Folder for the world")
    add("--no-clean", action="store_true", help="Export the map as it is given")
    add("--relief", action="store_true", help="Make a heightmap of a bare image; dark is high")
    add_settings(parser, ExportSettings, "world")
    add_cleaning_arguments(parser)


def run(arguments: Namespace) -> None:
    """Write the folder, and say what was changed and how to open it."""
    path, folder = arguments.input, arguments.output
    job = Job(path, folder / MAP, arguments.report)
    settings = read_settings(arguments, ExportSettings)
    is_cleaned, relief = not (arguments.no_clean or arguments.relief), None
    if is_cleaned:
        outcome, cleaning = _finished(job, arguments)
    else:
        outcome, relief = _as_given(job, arguments)
        cleaning = read_settings(arguments, Settings)
    read = filter(None, [path, arguments.edits, arguments.protect])
    with reading(path):
        exported = export_world(
            outcome.grid,
            folder,
            settings,
            robot_radius=cleaning.robot_radius,
            fill=is_cleaned,
            finished=cleaning.finish,
            keepout=outcome.keepout,
            relief=relief,
            inputs=[file for each in read for file in input_files(each)],
            extra_files=outcome.files,
        )
    summary = outcome.summary | geometry_of(exported.map)
    summary |= {"sdf": str(exported.sdf), "start": exported.start and exported.start._asdict()}
    if arguments.json:
        print(json.dumps(summary, indent=2))
        return
    if is_cleaned:
        print(describe(summary, cleaning.finish))
    print(_directions(exported, settings))


def _finished(job: Job, arguments: Namespace) -> tuple[Outcome, Settings]:
    """Clean the input, but undo nothing that the user has already finished or corrected."""
    edits, stored = read_own_choices(job.input, arguments)
    check_outputs([job], arguments)
    settings = read_settings(arguments, Settings, replace(stored, finish=True))
    retuned = vars(arguments).keys() & Settings.declarations().keys() - {"finish", "robot_radius"}
    is_final = stage_of(job.input).finished and not retuned
    return outcome_of(job, settings, edits, arguments, is_final=is_final), settings


def _as_given(job: Job, arguments: Namespace) -> tuple[Outcome, Pixels | None]:
    """Return the input uncleaned, and the heights of a relief."""
    for name in NEED_CLEANING:
        if getattr(arguments, name, None):
            flag = name.replace("_", "-")
            raise InputError(f"--{flag} is part of cleaning, so leave out --no-clean and --relief")
    summary = {"input": str(job.input), "output": str(job.map)}
    if not arguments.relief:
        return Outcome(load_input(job.input, arguments).source.grid, None, {}, summary), None
    if job.input.suffix.lower() not in pictures.SUFFIXES:
        raise InputError(f"{job.input}: --relief needs a bare image as the input")
    pixels = pictures.read_picture(job.input)
    grid = bare_map(pixels, read_settings(arguments, ImageSettings).resolution)
    return Outcome(grid, None, {}, summary), pictures.WHITE - pictures.to_grey(pixels)[::-1]


def _directions(exported: Exported, settings: ExportSettings) -> str:
    folder = exported.sdf.parent
    lines = [
        f"{exported.sdf}: {exported.summary}",
        f"{folder / MAP}: the matching map, at {exported.map.resolution:g} m a cell",
    ]
    if not settings.model:
        program = "gazebo" if settings.is_classic else "gz sim -r"
        lines.append(f"Open it with: {program} {shlex.quote(str(exported.sdf))}")
    if exported.start:
        world = shlex.quote(f"world:={folder}")
        lines.append(
            f"or with Nav2: ros2 launch rpca_map_cleaner gazebo.launch.py {world} nav2:=true"
        )
    return "\n".join(lines)
