"""One input, cleaned as the flags say, and its summary. `clean` and `export` save the result."""

import logging
import math
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..cleaning.edits.entries import Edits
from ..cleaning.pipeline import Cleaned
from ..cleaning.settings import Settings
from ..cleaning.straighten import straighten, turned
from ..errors import InputError
from ..formats.atomic import refuse_overwriting
from ..formats.belongings import input_files
from ..formats.edits import keepout_path, keepout_to_write
from ..formats.maps import map_paths, refuse_replacing_other_files
from ..formats.pictures import encode_picture
from ..formats.reading import reading
from ..formats.trajectory import refuse_replacing_other_text, tum_text
from ..grid import FREE, Grid
from ..reports.changes import CHANGES, count_changes, draw_report, floor_areas, open_share
from ..reports.panels import refuse_replacing_other_picture
from .inputs import add_input_arguments, load_input, read_mask

Summary = dict[str, Any]

log = logging.getLogger(__name__)


class Job(NamedTuple):
    """One input, and where its results go."""

    input: Path
    map: Path
    report: Path | None


class Outcome(NamedTuple):
    """What there is to save. `files` are the report and the trajectory."""

    grid: Grid
    keepout: Grid | None
    files: dict[Path, bytes]
    summary: Summary


def add_cleaning_arguments(parser: ArgumentParser) -> None:
    """Add the flags that `clean` and `export` share."""
    add = parser.add_argument
    add("--json", action="store_true", help="Print the summary as JSON")
    add("--report", type=Path, metavar="PIC.png", help="Draw input, L, S and result")
    add("--protect", type=Path, metavar="MASK.png", help="Keep the cells under white as they are")
    add("--straighten", action="store_true", help="Turn the map so that its walls follow the axes")
    add("--write-bag", type=Path, metavar="BAG", help="Save a copy of the bag with cleaned scans")
    add("--trajectory", type=Path, metavar="FILE", help="Save the lidar's poses in a bag, as TUM")
    add_input_arguments(parser)


def check_outputs(jobs: list[Job], arguments: Namespace) -> None:
    """Refuse before any work if an output would replace an input, or a file of another kind."""
    flag = vars(arguments).get  # not every command has every flag
    maps = [job.map for job in jobs] + [keepout_path(job.map) for job in jobs if arguments.edits]
    reports = [job.report for job in jobs if job.report]
    written = [file for path in maps for file in map_paths(path)] + reports
    read = [*(job.input for job in jobs), *flag("visits", ()), flag("protect"), arguments.edits]
    refuse_overwriting(
        filter(None, [*written, flag("write_bag"), flag("trajectory")]),
        [file for path in filter(None, read) for file in input_files(path)],
    )
    for path in maps:
        refuse_replacing_other_files(path)
    for path in reports:
        encode_picture(np.zeros((1, 1, 3), np.uint8), path)  # a wrong suffix fails now
        refuse_replacing_other_picture(path)
    if flag("trajectory"):
        refuse_replacing_other_text(arguments.trajectory)


def outcome_of(
    job: Job, settings: Settings, edits: Edits, arguments: Namespace, *, is_final: bool = False
) -> Outcome:
    """Read and clean the input. If it `is_final`, only the edits may change it."""
    kind, source, is_scale_stated, track, _ = load_input(job.input, arguments, arguments.write_bag)
    if arguments.trajectory and track is None:
        raise InputError(f"{job.input}: --trajectory needs a bag of scans as the input")
    protect = read_mask(arguments.protect, source.grid) if arguments.protect else None
    if is_final and not (arguments.edits or job.report):
        cleaned = Cleaned(source.grid.trinary(), source.grid.trinary(), [])
    else:
        kept = np.ones(source.grid.cells.shape, bool) if is_final else protect
        with reading(job.input):
            cleaned = source.cleaned(settings, kept, edits)
    for note in cleaned.notes:
        log.info("%s: %s", job.input, note)
    grid, keepout, transform = cleaned.grid, cleaned.keepout, None
    if arguments.straighten:
        grid, transform = straighten(grid)
        keepout = keepout and turned(keepout, transform, unknown=FREE)
    keepout = keepout_to_write(keepout, grid, job.map) if arguments.edits else None
    files = {}
    if track and arguments.trajectory:
        poses = track.poses.moved_by(transform) if transform else track.poses
        files[arguments.trajectory] = tum_text(track.stamps, *poses)
    if job.report:
        picture = draw_report(cleaned, track and track.poses.shift)
        files[job.report] = encode_picture(picture, job.report)
    changes = count_changes(cleaned)
    floor, removed = floor_areas(cleaned)
    summary = {
        "input": str(job.input),
        "read_as": kind,
        "output": str(map_paths(job.map)[1]),
        **geometry_of(grid),
        "resolution_from_flag": not is_scale_stated,
        "changed": sum(changes.values()),
        **changes,
        "floor_area": round(floor, 2),
        "floor_area_removed": round(removed, 2),
        "outline_open": round(open_share(cleaned.grid), 4),
        "edits": len(edits.entries),
        "keepout": keepout and str(map_paths(keepout_path(job.map))[1]),
        "protected": 0 if protect is None else int(protect.sum()),
        "transform": transform and transform._asdict(),
    }
    return Outcome(grid, keepout, files, summary)


def geometry_of(grid: Grid) -> Summary:
    """Return the keys of a summary that describe the saved map."""
    height, width = grid.cells.shape
    return {
        "width": width,
        "height": height,
        "resolution": grid.resolution,
        "origin": list(grid.origin),
    }


def describe(summary: Summary, is_finished: bool) -> str:
    """Put a summary into words."""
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
