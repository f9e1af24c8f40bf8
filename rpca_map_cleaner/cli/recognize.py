"""Name each query after the nearest picture of a labelled gallery, by the eigenface method."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from ..formats.atomic import refuse_overwriting, write_files
from ..formats.reading import reading
from ..loading.frames import THUMBNAIL, labelled_pictures, read_pictures
from ..lowrank.recognition import Gallery, Recognition, Verdict

MOST_DRAWN = 12  # queries side by side that can still be made out


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "gallery", type=Path, metavar="GALLERY", help="a folder with one sub-folder a label"
    )
    parser.add_argument(
        "queries", type=Path, nargs="+", metavar="QUERY", help="a picture of the gallery's size"
    )
    parser.add_argument(
        "--size",
        type=int,
        default=THUMBNAIL,
        metavar="PIXELS",
        help="Shrink pictures to this longer side, to forgive small shifts (default: %(default)s)",
    )
    parser.add_argument("--figure", type=Path, help="Draw each query above its nearest picture")


def run(arguments: Namespace) -> None:
    """Print an answer for each query."""
    labels = labelled_pictures(arguments.gallery)
    paths = [*labels, *arguments.queries]
    if arguments.figure:
        refuse_overwriting([arguments.figure], paths)
        if len(arguments.queries) > MOST_DRAWN:
            raise InputError(f"--figure draws at most {MOST_DRAWN} queries")
    frames = read_pictures(paths, arguments.size)
    known, asked = frames.matrix.T[: len(labels)], frames.matrix.T[len(labels) :]
    with reading(arguments.gallery):
        gallery = Gallery(known, list(labels.values()))
    matches = [gallery.match(sample) for sample in asked]
    for path, match in zip(arguments.queries, matches, strict=True):
        print(f"{path}: {_answer(match, gallery)}")
    if arguments.figure:
        from ..reports.figures import draw_matches, encode_figure  # answers need no matplotlib

        pictures = frames.unflattened(frames.matrix)
        rows = zip(arguments.queries, matches, pictures[len(labels) :], strict=True)
        figure = draw_matches([(p.name, m, query, pictures[m.nearest]) for p, m, query in rows])
        write_files({arguments.figure: encode_figure(figure, arguments.figure)})


def _answer(match: Recognition, gallery: Gallery) -> str:
    distance = f"distance {match.distance:.3g}, limit {gallery.label_limit:.3g}"
    if match.verdict is Verdict.KNOWN:
        return f"{match.label} ({distance})"
    if match.verdict is Verdict.UNKNOWN:
        return f"{match.verdict.value} (nearest {match.label}, {distance})"
    off = f"{match.off_subspace:.3g} from the subspace, limit {gallery.kind_limit:.3g}"
    return f"{match.verdict.value} ({off})"
