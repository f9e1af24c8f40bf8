"""Time rpca() against other Python packages, and its five solvers against each other.

Arguments replace the generated matrices, and may be anything that `rpca-map decompose` reads.
"""

import contextlib
import io
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pyrpca import rpca_pcp_ialm
from rpca import RobustPCA
from threadpoolctl import threadpool_limits

from rpca_map_cleaner import rpca
from rpca_map_cleaner.arrays import Floats
from rpca_map_cleaner.loading.frames import read_frames
from rpca_map_cleaner.lowrank.pursuit import SOLVERS
from rpca_map_cleaner.sim.matrices import coherent, gross_errors, hidden_drawing, with_noise

from .measure import best_seconds, print_table

SHAPES = [(200, 200), (500, 500), (1000, 1000), (20000, 100), (2000, 2000)]
NOISES = {"0.1% of noise": 1e-3, "3% of noise": 0.03}
COLUMNS = [
    *("Matrix", "Shape", "pyrpca s", "rpca() s", "Times faster", "Objective over pyrpca's"),
    *("Converged", "Times faster with noise given; estimated"),
]
LONG_SECONDS = 1.0  # a run this long is timed once


def timed(solve: Callable[[], Any]) -> tuple[float, Any]:
    """Return the best time of `solve`, and its result."""
    results = []
    seconds = best_seconds(lambda: results.append(solve()), 1)
    if seconds < LONG_SECONDS:
        seconds = min(seconds, best_seconds(solve, 4))
    return seconds, results[0]


def objective(low_rank: Floats, matrix: Floats) -> float:
    """Return that of principal component pursuit, with all the rest of the matrix as S."""
    errors = np.abs(matrix - low_rank).sum()
    return np.linalg.norm(low_rank, "nuc") + errors / max(matrix.shape) ** 0.5


def by_pyrpca(matrix: Floats) -> Floats:
    return rpca_pcp_ialm(matrix, max(matrix.shape) ** -0.5, verbose=False)[0]


def race(name: str, matrix: Floats, *noises: float | str) -> list[object]:
    """Run both at their defaults, and ours again with each of `noises`."""
    theirs, their_part = timed(partial(by_pyrpca, matrix))
    ours, split = timed(partial(rpca, matrix))
    excess = objective(split.low_rank, matrix) / objective(their_part, matrix) - 1
    stable = [timed(partial(rpca, matrix, noise=noise)) for noise in noises]
    return [
        name,
        "{} x {}".format(*matrix.shape),
        theirs,
        ours,
        f"{theirs / ours:.1f}",
        f"{excess:.0e}",
        split.converged,
        "; ".join(
            f"{theirs / seconds:.0f}, rank {each.rank}, {np.mean(each.sparse != 0):.1%} in S"
            for seconds, each in stable
        ),
    ]


def families(m: int, n: int) -> Iterator[tuple[Any, ...]]:
    """Yield the arguments of `race`. The rank and the errors are 5%, unless named."""
    planted = gross_errors(m, n, n // 20)
    yield "Planted", planted.matrix
    for name, share in NOISES.items():
        yield name, *with_noise(planted, share), "auto"
    yield "Coherent", coherent(m, n, n // 20)
    yield "Rank 20%, errors 20%", gross_errors(m, n, n // 5, 0.2).matrix


def over_the_optimum(name: str, matrix: Floats, *_: object) -> list[object]:
    """Return by how much each objective exceeds that of a far longer run."""
    best = objective(rpca(matrix, tol=1e-11, max_iterations=2000).low_rank, matrix)
    parts = rpca(matrix).low_rank, by_pyrpca(matrix)
    return [name, *(f"{objective(part, matrix) / best - 1:.0e}" for part in parts)]


def against_alternating_projections() -> Iterator[list[object]]:
    """The peer removes the column means first, which adds one to the rank that it is told."""
    for m, n in SHAPES:
        planted = gross_errors(m, n, n // 20)
        peer = RobustPCA(n_components=n // 20 + 1, tol=1e-7, verbose=False)
        with contextlib.redirect_stdout(io.StringIO()):
            theirs, fitted = timed(partial(peer.fit, planted.matrix))
        ours, split = timed(partial(rpca, planted.matrix))
        errors = (planted.error_of(part) for part in (fitted.L_ + fitted.mean_, split.low_rank))
        yield [f"{m} x {n}", theirs, ours, f"{theirs / ours:.1f}", *(f"{e:.0e}" for e in errors)]


def classic_solvers() -> Iterator[list[object]]:
    for noise_share in (0.0, 0.05):
        planted = hidden_drawing(noise_share)
        for solver in SOLVERS:
            solve = partial(rpca, planted.matrix, solver=solver, tol=1e-3)
            split = solve()
            facts = [split.iterations, split.rank, f"{planted.error_of(split.low_rank):.1e}"]
            yield [f"{noise_share:.0%}", solver, best_seconds(solve, 2), *facts, split.converged]


def tile_batches() -> Iterator[list[object]]:
    tiles = np.array([gross_errors(40, 40, 2, seed=seed).matrix for seed in range(1000)], "f4")
    for max_rank in (None, 4):
        solve = partial(rpca, tiles, tol=1e-3, max_iterations=10, max_rank=max_rank)
        yield [max_rank or "none", best_seconds(solve, 2)]


def main() -> None:
    paths = map(Path, sys.argv[1:])
    given = [(p.name, np.nan_to_num(read_frames(p).matrix).astype(float), "auto") for p in paths]
    # pyrpca alternates between two BLAS thread pools, so one thread suits it but for the largest.
    for threads, shapes in (None, SHAPES), (1, SHAPES[:-1]):
        with threadpool_limits(threads):
            cases = given or (case for shape in shapes for case in families(*shape))
            print_table(
                f"rpca() and pyrpca at their defaults, threads: {threads or 'all'}",
                COLUMNS,
                (race(*case) for case in cases),
            )
    print_table(
        "The objective over the optimum",
        ["Matrix", "rpca()", "pyrpca"],
        (over_the_optimum(*case) for case in given or families(*SHAPES[0])),
    )
    if given:
        return
    with threadpool_limits(1):
        print_table(
            "rpca() and AccAltProj, which is told the rank, on planted matrices, one thread",
            ["Shape", "Its seconds", "Ours", "Times faster", "Its error of L", "Ours"],
            against_alternating_projections(),
        )
        print_table(
            "The five solvers: rank 4 plus a drawing, 256 x 256, tolerance 1e-3, one thread",
            ["Noise", "Solver", "Seconds", "Iterations", "Rank", "Error of L", "Converged"],
            classic_solvers(),
        )
        print_table(
            "1,000 tiles of 40 x 40, up to 10 iterations, one thread",
            ["max_rank", "Seconds"],
            tile_batches(),
        )


if __name__ == "__main__":
    main()
