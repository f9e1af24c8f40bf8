"""Update a saved map from later maps or bags of the same place, in its own frame."""

import json
import logging
import math
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..cleaning.edits.drawing import keepout_mask, notes_on
from ..cleaning.edits.entries import Edits
from ..cleaning.edits.fingerprint import check_fit
from ..errors import InputError
from ..evidence.visits.upkeep import Upkeep
from ..evidence.visits.visit import Visit
from ..formats.atomic import has_content, write_files
from ..formats.edits import edits_path_of, lie_beside, save_edited
from ..formats.maps import map_paths
from ..formats.pictures import encode_picture
from ..formats.reading import reading
from ..grid import read_numbers
from ..reports.updates import KINDS, draw_update, list_changes, new_floor_area
from ..tracking.alignment import Target, align
from ..tracking.bending import nearest_pose
from ..tracking.planar import AT_REST, Planar
from .inputs import add_input_arguments, load_input, read_own_choices
from .job import Job, check_outputs, geometry_of

LISTED = 10  # changes of one kind in the summary; --json has them all

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments."""
    add = parser.add_argument
    add("base", type=Path, metavar="BASE.yaml", help="the map whose frame and cells are kept")
    add("visits", type=Path, nargs="+", metavar="NEW", help="a later map or bag, oldest first")
    add("-o", "--output", type=Path, required=True, metavar="OUT.yaml", help="the updated map")
    add(
        "--pose",
        type=str.split,
        action="append",
        metavar="X Y YAW",
        help="Rough pose of NEW's frame in the base's (metres, radians): once, or once for each",
    )
    add("--permanent", action="store_true", help="Save only what stayed, to localise on")
    add("--json", action="store_true", help="Print the summary as JSON")
    add("--report", type=Path, metavar="PIC.png", help="Draw the base, the result and the changes")
    add_input_arguments(parser)


def run(arguments: Namespace) -> None:
    """Merge each visit in turn. Nothing is written unless they all fit."""
    are_edits_given = bool(arguments.edits)
    edits, settings = read_own_choices(arguments.base, arguments)
    guesses = _guesses(arguments)
    job = Job(arguments.base, arguments.output, arguments.report)
    check_outputs([job], arguments)
    base = load_input(job.input, arguments).source
    if base.evidence:
        raise InputError(
            f"{job.input}: the base must be a map; make one of it with 'rpca-map clean'"
        )
    with reading(job.input):
        check_fit(edits, base.grid)

    upkeep, transforms = Upkeep.of(base.grid), []
    for path, guess in zip(arguments.visits, guesses, strict=True):
        loaded = load_input(path, arguments, target=Target(upkeep.current, guess))
        with reading(path):
            visit = Visit.of(loaded.source, settings)
            rough_pose = AT_REST if guess and loaded.moved else guess  # a bag has taken it up
            placement = align(visit.cleaned, Target(upkeep.current, rough_pose))
            upkeep = upkeep.after(visit, placement, settings, edits)
        walls = visit.cleaned.walls.points
        shift, turn = nearest_pose(walls, placement.apply(walls)) @ (loaded.moved or AT_REST)
        transforms.append({"x": shift.real, "y": shift.imag, "yaw": math.remainder(turn, math.tau)})

    updated = upkeep.permanent if arguments.permanent else upkeep.current.grid
    grid = upkeep.corrected(updated, settings, edits)
    for note in notes_on(edits, grid):
        log.info("%s: %s", arguments.edits, note)
    if job.report:
        write_files({job.report: encode_picture(draw_update(upkeep, updated, grid), job.report)})
    if arguments.edits and not are_edits_given:
        _hand_on(edits, arguments.edits, job.map)
    applied = edits if arguments.edits else None
    mask_path = save_edited(
        grid, keepout_mask(edits, grid), job.map, applied, finished=settings.finish
    )
    summary = {
        "base": str(job.input),
        "inputs": list(map(str, arguments.visits)),
        "output": str(map_paths(job.map)[1]),
        **geometry_of(grid),
        "transforms": transforms,
        **list_changes(upkeep, updated, grid),
        "floor_area_added": round(new_floor_area(upkeep, updated), 2),
        "keepout": mask_path and str(mask_path),
    }
    print(json.dumps(summary, indent=2) if arguments.json else _describe(summary))


def _hand_on(edits: Edits, edits_path: Path, output: Path) -> None:
    """Copy the base's edits beside the result for its next update, unless others lie there."""
    copy = edits_path_of(output)
    if not has_content(copy):
        write_files({copy: edits_path.read_bytes()})
    elif not lie_beside(edits, output):
        log.warning("%s: holds other edits, so give --edits to the next update or export", copy)


def _guesses(arguments: Namespace) -> list[Planar | None]:
    form, count = "--pose takes X Y YAW, in metres and radians", len(arguments.visits)
    numbers = [read_numbers(words, (3,), form) for words in arguments.pose or []]
    guesses: list[Planar | None] = [Planar(complex(x, y), yaw) for x, y, yaw in numbers]
    if len(guesses) not in (0, 1, count):
        raise InputError(
            f"--pose is given {len(guesses)} times: give it once, or once for each NEW"
        )
    return guesses if len(guesses) == count else (guesses or [None]) * count


def _describe(summary: dict[str, Any]) -> str:
    heading = "{base} -> {output}\n  {width} x {height} cells of {resolution:g} m"
    lines = [(heading + ", with {floor_area_added:,.1f} m2 of new floor").format(**summary)]
    for path, pose in zip(summary["inputs"], summary["transforms"], strict=True):
        lines.append(f"{path} lies at x {pose['x']:.2f}, y {pose['y']:.2f}, yaw {pose['yaw']:.3f}")
    for name, kind in KINDS.items():
        if things := summary[name]:
            lines.append(f"{len(things)} {kind.label}{kind.advice}:")
            for thing in things[:LISTED]:
                lines.append("  {length:.1f} m long at ({x:.1f}, {y:.1f})".format(**thing))
            if len(things) > LISTED:
                lines.append(f"  and {len(things) - LISTED} smaller; --json lists all")
    if not any(summary[name] for name in KINDS):
        lines.append("nothing appeared, and nothing went")
    if summary["keepout"]:
        lines.append(f"keep-outs in {summary['keepout']}")
    return "\n  ".join(lines)
