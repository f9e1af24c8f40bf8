"""Time rpca() against other Python packages, and its five solvers against each other."""

import contextlib
import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from pyrpca import rpca_pcp_ialm
from rpca import RobustPCA
from threadpoolctl import threadpool_limits

from rpca_map_cleaner import rpca
from rpca_map_cleaner.arrays import Floats
from rpca_map_cleaner.lowrank.pursuit import SOLVERS
from rpca_map_cleaner.sim.matrices import Planted, gross_errors, hidden_drawing

from .measure import THREAD_COUNTS, best_seconds, print_table

SHAPES = [(500, 500, 25), (1000, 1000, 50), (40000, 100, 2)]
TOL = 1e-7  # for the peers; ours is halved from there until its error is no larger than theirs
LONG_SECONDS = 1.0  # a run this long is timed once


class Run(NamedTuple):
    seconds: float
    threads: int
    error: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.error:.1e}, {self.threads}"


def ours(matrix: Floats, tol: float) -> Floats:
    return rpca(matrix, tol=tol).low_rank


def full_svd(matrix: Floats) -> Floats:
    return rpca_pcp_ialm(matrix, max(matrix.shape) ** -0.5, tol=TOL, verbose=False)[0]


def alternating_projections(matrix: Floats, rank: int) -> Floats:
    """It removes the column means first, which adds one to the rank that it must be told."""
    with contextlib.redirect_stdout(io.StringIO()):
        fitted = RobustPCA(n_components=rank + 1, tol=TOL, verbose=False).fit(matrix)
    return fitted.L_ + fitted.mean_


def fastest(solve: Callable[[], Floats], planted: Planted) -> Run:
    """Return the run at the best thread count."""
    runs, results = [], []
    for threads in THREAD_COUNTS:
        with threadpool_limits(threads):
            seconds = best_seconds(lambda: results.append(solve()), 1)
            if seconds < LONG_SECONDS:
                seconds = min(seconds, best_seconds(solve, 5))
        runs.append(Run(seconds, threads, planted.error_of(results.pop())))
    return min(runs)


def against_peers() -> Iterator[list[object]]:
    for m, n, rank in SHAPES:
        planted = gross_errors(m, n, rank)
        matrix = planted.matrix
        peers = {"pyrpca": partial(full_svd, matrix)}
        if m == n:  # it does not recover the tall matrix
            peers["AccAltProj, told the rank"] = partial(alternating_projections, matrix, rank)
        for name, solve in peers.items():
            theirs, tol = fastest(solve, planted), TOL
            while planted.error_of(ours(matrix, tol)) > theirs.error:
                tol /= 2
            own = fastest(partial(ours, matrix, tol), planted)
            yield [
                f"{m} x {n}, rank {rank}",
                name,
                theirs,
                own,
                f"{theirs.seconds / own.seconds:.1f}",
            ]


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
    print_table(
        "rpca() and other packages at 5% gross errors: time, error of L, best thread count",
        ["Matrix", "Peer", "Its run", "rpca()", "Times faster"],
        against_peers(),
    )
    with threadpool_limits(1):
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
