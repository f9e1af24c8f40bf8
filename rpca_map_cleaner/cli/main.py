"""Clean 2D lidar maps with Robust PCA, and export them to Gazebo."""

import gc
import logging
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from functools import reduce
from importlib import import_module
from types import ModuleType

from .. import __version__
from ..errors import MapCleanerError
from ..formats.quiet import OWNS_STDERR
from .flags import with_numbers_joined

# Each is a module here with `add_arguments(parser)` and `run(arguments)`.
COMMANDS = {
    "clean": "clean a saved map, a rosbag or rendered scans",
    "review": "correct a cleaned map in the browser",
    "update": "update a saved map from later maps or bags, in its own frame",
    "export": "make a Gazebo world from anything that clean takes",
    "decompose": "split any image, image stack or matrix by Robust PCA or PCA",
    "recognize": "find the nearest label in a gallery of images",
    "embed": "plot frames or scans in two dimensions",
}
POSE_FLAGS = ("--mount", "--pose", "--start")
OPENCV_OUT_OF_MEMORY = -4  # cv2.Error.StsNoMem, without importing cv2
INTERRUPTED = 130  # the shell's code for Ctrl-C


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = ArgumentParser(prog="rpca-map", description=__doc__)
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary)
        if words[:1] == [name]:  # a command pays only for its own imports
            command = _load(name)
            subparser.description = command.__doc__
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    arguments = parser.parse_args(reduce(with_numbers_joined, POSE_FLAGS, words))
    logging.basicConfig(format="%(message)s")
    logging.getLogger("rpca_map_cleaner").setLevel(logging.INFO)
    ownership = OWNS_STDERR.set(True)
    try:
        arguments.run(arguments)
    except MapCleanerError as error:
        print(f"rpca-map: {error}", file=sys.stderr)
        return 1
    except Exception as error:
        if not _is_out_of_memory(error):
            raise
        print("rpca-map: the input needs more memory than is free", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        OWNS_STDERR.reset(ownership)
    return 0


def _is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or getattr(error, "code", None) == OPENCV_OUT_OF_MEMORY


def _load(command: str) -> ModuleType:
    """Import a command. Searching its libraries for garbage would take a third of the start-up."""
    gc.disable()
    try:
        return import_module(f".{command}", __package__)
    finally:
        gc.freeze()
        gc.enable()
