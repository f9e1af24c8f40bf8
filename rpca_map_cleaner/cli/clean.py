"""Clean a saved map, a rosbag or rendered scans, and save the result as a map_server map."""

import json
import logging
import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from ..cleaning.edits.entries import Edits
from ..cleaning.settings import Settings
from ..errors import InputError, MapCleanerError
from ..formats.atomic import write_files
from ..formats.edits import save_edited
from ..formats.map_yaml import SUFFIXES
from .inputs import INPUT_HELP, read_choices
from .job import Job, Summary, add_cleaning_arguments, check_outputs, describe, outcome_of

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments."""
    add = parser.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help=INPUT_HELP)
    add("-o", "--output", type=Path, required=True, help="OUT.yaml, or a folder for several inputs")
    add_cleaning_arguments(parser)


def run(arguments: Namespace) -> None:
    """Clean each input. One bad input does not stop the others."""
    edits, settings = read_choices(arguments.edits, arguments)
    jobs, summaries = _plan(arguments), []
    for job in jobs:
        try:
            summaries.append(_clean(job, settings, edits, arguments))
        except MapCleanerError as error:
            if len(jobs) == 1:
                raise
            log.error("%s", error)
        else:
            if not arguments.json:
                print(describe(summaries[-1], settings.finish), flush=True)
    if arguments.json:
        print(json.dumps(summaries if len(jobs) > 1 else summaries[0], indent=2))
    if len(summaries) < len(jobs):
        raise InputError(f"{len(jobs) - len(summaries)} of {len(jobs)} inputs were not cleaned")


def _plan(arguments: Namespace) -> list[Job]:
    """Name every output, and refuse before any work if one would replace an input."""
    inputs, output, report = arguments.inputs, arguments.output, arguments.report
    is_folder = not output.suffix or os.path.isdir(output)  # noqa: PTH112 - Path's can raise
    extras = arguments.write_bag or arguments.trajectory
    if len(inputs) == 1:
        path = output / f"{_names(inputs)[0]}.yaml" if is_folder else output
        jobs = [Job(inputs[0], path, report)]
    elif extras or (output.suffix.lower() in SUFFIXES and not is_folder):
        raise InputError(
            "with several inputs, -o names a folder, without --write-bag or --trajectory"
        )
    else:
        jobs = [
            Job(path, output / f"{name}.yaml", report and report.with_stem(f"{report.stem}_{name}"))
            for path, name in zip(inputs, _names(inputs), strict=True)
        ]
    check_outputs(jobs, arguments)
    return jobs


def _names(inputs: list[Path]) -> list[str]:
    """Name results after their inputs, and after their folders too where names repeat."""
    paths = [Path(os.path.abspath(path)) for path in inputs]  # noqa: PTH100 - keeps links' names
    uses = Counter(path.stem for path in paths)
    return [
        f"{path.parent.name}_{path.stem}" if uses[path.stem] > 1 else path.stem for path in paths
    ]


def _clean(job: Job, settings: Settings, edits: Edits, arguments: Namespace) -> Summary:
    grid, keepout, files, summary = outcome_of(job, settings, edits, arguments)
    fitting = edits if arguments.edits and not arguments.straighten else None  # in another frame
    save_edited(grid, keepout, job.map, fitting, finished=settings.finish)
    write_files(files)
    return summary
