"""Robust PCA by principal component pursuit, for one matrix or a batch."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers, Mask
from ..errors import InputError
from .alternating import AlternatingDirections, InexactAlm
from .checks import real_matrices
from .solver import Problem, Solver

SOLVERS = ("ialm", "ealm", "apg", "it", "adm")
CHUNK_ENTRIES = 200_000  # small matrices solved together: enough to hide numpy's cost per call
WORTH_COMPACTING = 0.7  # share of a chunk still running at which dropping the rest pays

Progress = Callable[[float, float], object]


@dataclass(frozen=True)
class Decomposition:
    """X = L + S + noise. The last four are scalars for one matrix, and arrays for a batch."""

    low_rank: Floats  # also fills in what was not observed
    sparse: Floats  # zero where not observed
    rank: Any
    iterations: Any
    converged: Any
    noise: Any  # the level that was given or estimated


def rpca(
    matrix: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    sparsity_weight: float | None = None,
    noise: float | str = 0.0,
    solver: str = "ialm",
    tol: float = 1e-7,
    max_iterations: int = 1000,
    max_rank: int | None = None,
    progress: Progress | None = None,
) -> Decomposition:
    """Split X into L + S by minimising |L|_* + lambda |S|_1. The result is deterministic.

    See Candes, Li, Ma and Wright, "Robust principal component analysis?" (2011). With
    `noise`, X - L - S = N need not vanish, but costs |N|^2 / (2 tau): Zhou, Li, Wright, Candes
    and Ma, "Stable principal component pursuit" (2010). That shrinks both parts, which
    is undone at the end.

    Args:
        matrix: X, shaped (m, n), or (..., m, n) for a batch of independent matrices. The parts
            are float32 if it is, otherwise float64.
        mask: True where X was observed; it broadcasts against X. Other entries may be NaN.
        sparsity_weight: lambda, by default 1 / sqrt(max(m, n)). More leaves less in S.
        noise: The standard deviation of dense noise on X, or "auto" to estimate it.
        solver: "ialm", "ealm", "apg", "it" or "adm".
        tol: `converged` means |X - L - S| <= tol min(|X|, 100 |L|) in Frobenius norms, and
            that one iteration had the primal and the dual residual within sqrt(tol).
        max_iterations: Where to stop if that is not reached.
        max_rank: A cap on the rank of L, for "ialm" and "adm", which makes batches of small
            matrices much faster. A matrix whose optimum has a higher rank does not converge.
        progress: Called after each iteration with the largest primal and dual residual.
    """
    matrices = real_matrices(matrix)
    *batch, m, n = matrices.shape
    weight = max(m, n) ** -0.5 if sparsity_weight is None else float(sparsity_weight)
    _check_options(solver, max_rank, sparsity_weight=weight, tol=tol, max_iterations=max_iterations)
    level = _noise_level(noise, solver)
    stack = matrices.reshape(-1, m, n)
    masks = None if mask is None else _broadcast_mask(mask, matrices.shape).reshape(stack.shape)

    parts = [np.empty(stack.shape, stack.dtype) for _ in range(2)]
    facts = [np.empty(len(stack), kind) for kind in (int, int, bool, float)]
    algorithm = _algorithm(solver)
    alone = algorithm.works_alone(stack.shape, max_rank)
    count = 1 if alone else max(1, CHUNK_ENTRIES // (m * n))
    for chunk in (slice(first, first + count) for first in range(0, len(stack), count)):
        seen = None if masks is None else masks[chunk]
        data = stack[chunk] if seen is None else np.where(seen, stack[chunk], 0)
        state = algorithm(Problem(data, seen, weight, float(tol), max_rank, level))
        _solve(state, max_iterations, progress, Decomposition(*(a[chunk] for a in parts + facts)))
    return Decomposition(
        *(part.reshape(matrices.shape) for part in parts),
        *(fact.reshape(batch) if batch else fact.item() for fact in facts),
    )


def _algorithm(solver: str) -> type[Solver]:
    if solver in ("ialm", "adm"):
        return InexactAlm if solver == "ialm" else AlternatingDirections
    from .classic import CLASSIC_SOLVERS  # cleaning a map does not wait for these

    return CLASSIC_SOLVERS[solver]


def _solve(
    state: Solver, max_iterations: int, progress: Progress | None, out: Decomposition
) -> None:
    """Fill `out` in place: fresh memory costs as much as several iterations."""
    data, support = state.source, np.empty(state.source.shape, bool)
    for iteration, at, done, met in _iterate(state, max_iterations, progress):
        factors = state.low_rank_part(done)
        if len(at) == len(data):
            factors.matrices(out=out.low_rank)
        else:
            out.low_rank[at] = factors.matrices()
        support[at] = state.support(done)
        out.rank[at], out.iterations[at], out.converged[at] = factors.rank, iteration, met[done]
        out.noise[at] = (state.noise * state.unit)[done].ravel()
    np.subtract(data, out.low_rank, out=out.sparse)
    np.multiply(out.sparse, support, out=out.sparse)


def _iterate(
    state: Solver, max_iterations: int, progress: Progress | None
) -> Iterator[tuple[int, Integers, Mask, Mask]]:
    """Step until every matrix has stopped, each as soon as it can.

    Yields the iteration, the first places of those that stop in it, a mask of their places in
    `state` now, and a mask of those that converged.
    """
    indices = np.arange(len(state.data))
    running = np.ones(len(indices), bool)
    for iteration in range(1, max_iterations + 1):
        residuals, converged = state.step()
        if progress:
            progress(float(residuals.primal.max()), float(residuals.dual.max()))
        met = converged.ravel() & running
        done = running if iteration == max_iterations else met
        if done.any():
            yield iteration, indices[done], done, met
            running = running & ~done
            if not running.any():
                return
            if running.mean() <= WORTH_COMPACTING:
                state.keep(running)
                indices, running = indices[running], running[running]


def _broadcast_mask(mask: ArrayLike, shape: tuple[int, ...]) -> Mask:
    try:
        return np.broadcast_to(np.asarray(mask, bool), shape)
    except ValueError as error:
        raise InputError(f"a mask of shape {np.shape(mask)} does not fit {shape}") from error


def _noise_level(noise: float | str, solver: str) -> float | None:
    if noise and solver != "ialm":
        raise InputError(f"noise needs the solver ialm, not {solver}")
    if noise == "auto":
        return None
    if isinstance(noise, bool) or not (isinstance(noise, Real) and 0 <= float(noise) < np.inf):
        raise InputError(f"noise must be auto or a standard deviation, not {noise!r}")
    return float(noise)


def _check_options(solver: str, max_rank: int | None, **positive: float) -> None:
    if solver not in SOLVERS:
        raise InputError(f"solver must be one of {', '.join(SOLVERS)}, not {solver!r}")
    if max_rank is not None:
        positive["max_rank"] = max_rank
        if solver not in ("ialm", "adm"):
            raise InputError(f"max_rank needs the solver ialm or adm, not {solver}")
    for name, value in positive.items():
        if not 0 < value < np.inf:
            raise InputError(f"{name} must be a positive number, not {value}")
