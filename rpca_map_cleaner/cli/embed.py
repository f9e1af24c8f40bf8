"""Plot frames or scans in two dimensions, by PCA and by locally linear embedding."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..formats.atomic import refuse_overwriting, write_files
from ..formats.belongings import input_files
from ..formats.reading import reading
from ..loading.frames import THUMBNAIL
from ..lowrank.embedding import NEIGHBOURS, embed
from .frame_flags import add_frame_arguments, read_input


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    add_frame_arguments(parser, THUMBNAIL)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("embedding.png"),
        metavar="FIGURE",
        help="(default: %(default)s)",
    )
    parser.add_argument(
        "--neighbours",
        type=int,
        metavar="N",
        default=NEIGHBOURS,
        help="Frames that count as one flat patch (default: %(default)s)",
    )


def run(arguments: Namespace) -> None:
    """Embed the input's columns and write the figure."""
    from ..reports.figures import check_format, draw_embeddings, encode_figure

    check_format(arguments.output)
    refuse_overwriting([arguments.output], input_files(arguments.input))
    samples = read_input(arguments).matrix.T
    with reading(arguments.input):
        figure = draw_embeddings(*embed(samples, arguments.neighbours))
    write_files({arguments.output: encode_figure(figure, arguments.output)})
    print(f"{arguments.input}: {len(samples)} frames; wrote {arguments.output}")
