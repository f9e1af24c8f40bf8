"""The input flags that `decompose` and `embed` share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..loading.frames import Frames, read_frames


def add_frame_arguments(parser: ArgumentParser, size: int | None = None) -> None:
    """Add the input, and the flags that say how much of it is read."""
    parser.add_argument(
        "input",
        type=Path,
        metavar="INPUT",
        help="a picture or .npy matrix, or frames: a folder of pictures, a video or a bag",
    )
    group = parser.add_argument_group("reading")
    group.add_argument("--every", type=int, default=1, metavar="N", help="Use every N-th frame")
    group.add_argument(
        "--size",
        type=int,
        default=size,
        metavar="PIXELS",
        help=f"Shrink pictures to this longer side (default: {size or 'as they are'})",
    )
    group.add_argument("--topic", default="", help="Scan or image topic of a bag")


def read_input(arguments: Namespace) -> Frames:
    """Read what the flags of `add_frame_arguments` name."""
    return read_frames(
        arguments.input, every=arguments.every, size=arguments.size, topic=arguments.topic
    )
