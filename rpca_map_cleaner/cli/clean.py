"""Clean a saved map, a rosbag or rendered scans, and save the result as a map_server map."""

import json
import logging
import math
import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..cleaning.edits.entries import Edits
from ..cleaning.settings import Settings
from ..cleaning.straighten import straighten, turned
from ..errors import InputError, MapCleanerError
from ..formats.atomic import refuse_overwriting, write_files
from ..formats.edits import keepout_path, save_keepout
from ..formats.map_yaml import SUFFIXES
from ..formats.maps import map_paths, refuse_replacing_other_files, save_map
from ..formats.pictures import encode_picture
from ..formats.trajectory import tum_text
from ..grid import FREE
from ..reports.changes import CHANGES, count_changes, draw_report, floor_areas, open_share
from .inputs import (
    INPUT_HELP,
    add_input_arguments,
    clean_input,
    input_files,
    read_choices,
    read_input,
    read_mask,
)

Summary = dict[str, Any]

log = logging.getLogger(__name__)


class Job(NamedTuple):
    """One input, and where its results go."""

    input: Path
    map: Path
    report: Path | None

    def outputs(self, *, with_keepout: bool) -> list[Path]:
        mask = map_paths(keepout_path(self.map)) if with_keepout else ()
        return [*map_paths(self.map), *mask, *filter(None, [self.report])]


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments."""
    add = parser.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help=INPUT_HELP)
    add("-o", "--output", type=Path, required=True, help="OUT.yaml, or a folder for several inputs")
    add("--json", action="store_true", help="Print the summary as JSON")
    add("--report", type=Path, metavar="PIC.png", help="Draw input, L, S and result")
    add("--protect", type=Path, metavar="MASK.png", help="Keep the cells under white as they are")
    add("--straighten", action="store_true", help="Turn the map so that its walls follow the axes")
    add("--write-bag", type=Path, metavar="BAG", help="Save a copy of the bag with cleaned scans")
    add("--trajectory", type=Path, metavar="FILE", help="Save the lidar's poses in a bag, as TUM")
    add_input_arguments(parser)


def run(arguments: Namespace) -> None:
    """Clean each input. One bad input does not stop the others."""
    (edits, settings), jobs = read_choices(arguments.edits, arguments), _plan(arguments)
    summaries = []
    for job in jobs:
        try:
            summaries.append(_clean(job, settings, edits, arguments))
        except MapCleanerError as error:
            if len(jobs) == 1:
                raise
            log.error("%s", error)
        else:
            if not arguments.json:
                print(_describe(summaries[-1], settings.finish), flush=True)
    if arguments.json:
        print(json.dumps(summaries if len(jobs) > 1 else summaries[0], indent=2))
    if len(summaries) < len(jobs):
        raise InputError(f"{len(jobs) - len(summaries)} of {len(jobs)} inputs were not cleaned")


def _plan(arguments: Namespace) -> list[Job]:
    """Name every output, and refuse before any work if one would replace an input."""
    inputs, output, report = arguments.inputs, arguments.output, arguments.report
    is_folder = not output.suffix or os.path.isdir(output)  # noqa: PTH112 - Path's can raise
    extras = list(filter(None, [arguments.write_bag, arguments.trajectory]))
    if report:
        encode_picture(np.zeros((1, 1, 3), np.uint8), report)  # a wrong suffix fails now
    if len(inputs) == 1:
        jobs = [
            Job(inputs[0], output / f"{_names(inputs)[0]}.yaml" if is_folder else output, report)
        ]
    elif extras or (output.suffix.lower() in SUFFIXES and not is_folder):
        raise InputError(
            "with several inputs, -o names a folder, without --write-bag or --trajectory"
        )
    else:
        jobs = [
            Job(path, output / f"{name}.yaml", report and report.with_stem(f"{report.stem}_{name}"))
            for path, name in zip(inputs, _names(inputs), strict=True)
        ]
    read = [*inputs, arguments.protect, arguments.edits]
    refuse_overwriting(
        [path for job in jobs for path in job.outputs(with_keepout=bool(arguments.edits))] + extras,
        [file for path in filter(None, read) for file in input_files(path)],
    )
    for job in jobs:
        refuse_replacing_other_files(job.map)
    return jobs


def _names(inputs: list[Path]) -> list[str]:
    """Name results after their inputs, and after their folders too where names repeat."""
    paths = [Path(os.path.abspath(path)) for path in inputs]  # noqa: PTH100 - keeps links' names
    uses = Counter(path.stem for path in paths)
    return [
        f"{path.parent.name}_{path.stem}" if uses[path.stem] > 1 else path.stem for path in paths
    ]


def _clean(job: Job, settings: Settings, edits: Edits, arguments: Namespace) -> Summary:
    kind, source, is_scale_stated, track, _ = read_input(job.input, arguments, arguments.write_bag)
    if arguments.trajectory and track is None:
        raise InputError(f"{job.input}: --trajectory needs a bag of scans as the input")
    protect = read_mask(arguments.protect, source.grid) if arguments.protect else None
    cleaned = clean_input(job.input, source, settings, edits, protect)
    grid, keepout, transform = cleaned.grid, cleaned.keepout, None
    if arguments.straighten:
        grid, transform = straighten(grid)
        keepout = keepout and turned(keepout, transform, unknown=FREE)
    save_map(grid, job.map)
    mask_path = save_keepout(keepout, grid, job.map) if arguments.edits else None
    if track and arguments.trajectory:
        poses = track.poses.moved_by(transform) if transform else track.poses
        write_files({arguments.trajectory: tum_text(track.stamps, *poses)})
    if job.report:
        picture = draw_report(cleaned, track and track.poses.shift)
        write_files({job.report: encode_picture(picture, job.report)})
    changes = count_changes(cleaned)
    floor, removed = floor_areas(cleaned)
    return {
        "input": str(job.input),
        "read_as": kind,
        "output": str(map_paths(job.map)[1]),
        "width": grid.cells.shape[1],
        "height": grid.cells.shape[0],
        "resolution": grid.resolution,
        "resolution_from_flag": not is_scale_stated,
        "origin": list(grid.origin),
        "changed": sum(changes.values()),
        **changes,
        "floor_area": round(floor, 2),
        "floor_area_removed": round(removed, 2),
        "outline_open": round(open_share(cleaned.grid), 4),
        "edits": len(edits.entries),
        "keepout": mask_path and str(mask_path),
        "protected": 0 if protect is None else int(protect.sum()),
        "transform": transform and transform._asdict(),
    }


def _describe(summary: Summary, is_finished: bool) -> str:
    heading = "{input} -> {output}\n  {read_as}, {width} x {height} cells of {resolution:g} m"
    lines = [heading.format(**summary) + " (--resolution)" * summary["resolution_from_flag"]]
    counts = [f"{summary[name]:,} {change.label}" for name, change in reversed(CHANGES.items())]
    lines.append(f"{summary['changed']:,} cells changed: {', '.join(counts)}")
    outline = f"{summary['outline_open']:.1%} of the outline is open"
    if is_finished:
        floor = "{floor_area_removed:,.1f} of {floor_area:,.1f} m2 of floor removed"
        lines.append(f"{floor.format(**summary)}; {outline}")
    else:
        lines.append(f"{outline}; once mapping is over, --finish keeps the building and closes it")
    if summary["edits"]:
        keepout = f"; keep-outs in {summary['keepout']}" if summary["keepout"] else ""
        lines.append(f"{summary['edits']:,} edit{'s' * (summary['edits'] > 1)}{keepout}")
    if summary["protected"]:
        lines.append(f"{summary['protected']:,} cells protected")
    if pose := summary["transform"]:
        lines.append(
            f"old map frame to new: turn by {pose['yaw']:.5f} rad ({math.degrees(pose['yaw']):.2f} "
            f"degrees), then move by ({pose['x']:g}, {pose['y']:g}) m"
        )
    return "\n  ".join(lines)
