"""Split a picture, a matrix or a stack of frames into a low-rank and a sparse part.

This is the plain method with no guards, and it erases the walls of a map. To clean a map, use
`rpca-map clean`.
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from ..arrays import Floats
from ..errors import InputError, OutputError
from ..formats.atomic import refuse_overwriting, write_files
from ..formats.belongings import input_files
from ..formats.npy import encode_array
from ..formats.pictures import WHITE, encode_picture
from ..loading.frames import Frames
from ..lowrank.pca import pca
from ..lowrank.pursuit import SOLVERS, rpca
from .frame_flags import add_frame_arguments, read_input

FIGURE = "figure.png"
USUAL_SHARE = 0.95
# By method: the flags that are its function's keywords. One left out keeps that default.
OPTIONS = {
    "rpca": ("noise", "solver", "sparsity_weight", "tol", "max_iterations"),
    "pca": ("components", "share", "scale"),
}

Files = Iterator[tuple[Path, bytes]]


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    add_frame_arguments(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--method", choices=OPTIONS, default="rpca", help="(default: rpca)")
    robust = parser.add_argument_group("--method rpca").add_argument
    robust(
        "--noise",
        type=level_or_auto,
        nargs="?",
        const="auto",
        metavar="SIGMA",
        help="Leave dense noise of this standard deviation out of L and S; with no value, "
        "estimate it",
    )
    robust("--solver", choices=SOLVERS, help="(default: ialm)")
    robust(
        "--sparsity-weight",
        type=float,
        metavar="LAMBDA",
        help="More leaves less in S (default: 1 / sqrt(the matrix's longer side))",
    )
    robust("--tol", type=float, help="Relative residual (default: 1e-7)")
    robust("--max-iterations", type=int, metavar="N", help="(default: 1000)")
    plain = parser.add_argument_group("--method pca").add_argument
    plain("--components", type=int, metavar="K", help="Keep K modes")
    plain("--share", type=float, help=f"Keep this share of the variance (default: {USUAL_SHARE})")
    plain("--scale", action="store_true", default=None, help="Give each row unit variance first")


def level_or_auto(text: str) -> float | str:
    """Parse `--noise`."""
    try:
        return text if text == "auto" else float(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is no number; put INPUT before this flag") from None


def run(arguments: Namespace) -> None:
    """Decompose the input and write the parts and a figure."""
    options = _options(arguments)
    frames = read_input(arguments)
    decompose = _by_rpca if arguments.method == "rpca" else _by_pca
    summary, files = decompose(frames, arguments.output, options)
    written = dict(files)
    refuse_overwriting(written, input_files(arguments.input))
    _refuse_mixing(written)
    write_files(written)
    rows, columns = frames.matrix.shape
    print(f"{arguments.input}: {rows} x {columns}, {summary}; wrote {arguments.output}")


def _refuse_mixing(written: dict[Path, bytes]) -> None:
    """Frames left from a longer run would pass for the end of this one."""
    for folder in {path.parent for path in written if path.stem.isdigit()}:
        for path in set(folder.glob("[0-9]*.png")) - set(written):
            raise OutputError(f"{path}: is left from a run with more frames; choose another folder")


def _options(arguments: Namespace) -> dict[str, Any]:
    names = chain.from_iterable(OPTIONS.values())
    given = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    for name in given:
        if name not in OPTIONS[arguments.method]:
            flag = "--" + name.replace("_", "-")
            raise InputError(f"{flag} does not apply to --method {arguments.method}")
    return given


def _by_rpca(frames: Frames, folder: Path, options: dict[str, Any]) -> tuple[str, Files]:
    from ..reports.figures import draw_decomposition, encode_figure  # --help needs no matplotlib

    residuals = []
    with tqdm(disable=None, leave=False, unit=" iterations") as bar:

        def record(primal: float, dual: float) -> None:
            residuals.append((primal, dual))
            bar.set_postfix_str(f"primal {primal:.1e}, dual {dual:.1e}", refresh=False)
            bar.update()

        split = rpca(frames.matrix, mask=frames.seen, progress=record, **options)
    figure = draw_decomposition(frames, split, residuals)
    files = chain(
        _part(frames, split.low_rank, folder / "low_rank", is_grey=frames.is_grey),
        _part(frames, split.sparse, folder / "sparse", np.abs(split.sparse)),
        [(folder / FIGURE, encode_figure(figure, Path(FIGURE)))],
    )
    outcome = "converged" if split.converged else "NOT converged"
    found = f"rank {split.rank}, {np.mean(split.sparse != 0):.1%} of the entries in S"
    if "noise" in options:
        found += f", noise {split.noise:.3g}"
    return f"{found}, {outcome} after {split.iterations} iterations", files


def _by_pca(frames: Frames, folder: Path, options: dict[str, Any]) -> tuple[str, Files]:
    from ..reports.figures import draw_components, encode_figure

    if "components" not in options:
        options.setdefault("share", USUAL_SHARE)
    found = pca(frames.matrix.T, **options)
    scores = found.project(frames.matrix.T)
    low_rank = found.reconstruct(scores).T.astype(frames.matrix.dtype)
    arrays = {
        "mean": found.mean.reshape(frames.shape or -1),
        "modes": frames.unflattened(found.modes.T),
        "scores": scores,
    }
    files = chain(
        _part(frames, low_rank, folder / "low_rank", is_grey=frames.is_grey),
        ((folder / f"{name}.npy", encode_array(array)) for name, array in arrays.items()),
        [(folder / FIGURE, encode_figure(draw_components(frames, found), Path(FIGURE)))],
    )
    kept = len(found.modes)
    return f"{kept} modes hold {found.shares[:kept].sum():.1%} of the variance", files


def _part(
    frames: Frames, part: Floats, stem: Path, shown: Floats | None = None, *, is_grey: bool = False
) -> Files:
    """Yield a part as an array, and as one picture or a folder of them."""
    yield stem.with_suffix(".npy"), encode_array(frames.unflattened(part))
    shades = frames.unflattened(part if shown is None else shown)
    if not is_grey:
        shades = WHITE * ((shades - shades.min()) / (np.ptp(shades) or 1))
    pictures = np.rint(shades).clip(0, WHITE).astype(np.uint8)
    if frames.shape is None:
        yield (path := stem.with_suffix(".png")), encode_picture(pictures, path)
    else:
        for number, picture in enumerate(pictures, 1):
            yield (path := stem / f"{number:05}.png"), encode_picture(picture, path)
