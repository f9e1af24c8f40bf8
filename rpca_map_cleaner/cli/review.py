"""Correct a cleaned map in the browser. The corrections are saved as an edits file."""

import os
import sys
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Thread

from ..formats.atomic import refuse_overwriting
from ..formats.belongings import input_files
from ..formats.edits import edits_path_of, keepout_path
from ..formats.maps import map_paths, refuse_replacing_other_files
from ..review.server import ReviewServer
from ..review.workbench import Workbench
from .inputs import INPUT_HELP, add_input_arguments, load_input, read_choices


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments."""
    add = parser.add_argument
    add("input", type=Path, metavar="INPUT", help=INPUT_HELP)
    add("-o", "--output", type=Path, required=True, help="OUT.yaml; OUT_edits.yaml goes beside it")
    add("--port", type=int, default=0, help="Port on 127.0.0.1 (default: any free one)")
    add("--no-browser", action="store_true", help="Only print the page's address")
    add_input_arguments(parser)


def run(arguments: Namespace) -> None:
    """Serve the page until Ctrl-C."""
    path, output = arguments.input, arguments.output
    outputs = [*map_paths(output), *map_paths(keepout_path(output))]
    edits_path = arguments.edits or edits_path_of(output)
    refuse_overwriting([*outputs, edits_path], input_files(path))
    for each in (output, keepout_path(output)):
        refuse_replacing_other_files(each)
    resumes = os.path.lexists(edits_path)
    edits, settings = read_choices(edits_path if resumes else None, arguments)
    source = load_input(path, arguments).source
    edits = replace(edits, settings=settings)
    bench = Workbench(path.resolve().name, source, edits, output, edits_path)
    with ReviewServer(bench, arguments.port) as server, suppress(KeyboardInterrupt):
        start = f"Resuming {edits_path}." if resumes else f"Starting {edits_path} afresh."
        print(f"Open {server.address}\n{start} Save there, then press Ctrl-C here.", flush=True)
        if _has_display() and not arguments.no_browser:
            Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.serve_forever()


def _has_display() -> bool:
    """Without one, `webbrowser` would start a text browser in the terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
