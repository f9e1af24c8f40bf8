"""Principal component pursuit."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers, Mask
from .shrinkage import Capped, Exact, norms

CHUNK = 200_000
START = 3.0
GROWTH = 1.5
BALANCE = 1.0


@dataclass(frozen=True)
class Decomposition:
    low_rank: Floats
    sparse: Floats
    rank: int | Integers
    iterations: int | Integers
    converged: bool | Mask


def rpca(
    matrix: Floats,
    *,
    mask: Mask | None = None,
    sparsity_weight: float | None = None,
    solver: str = "ialm",
    tol: float = 1e-7,
    max_iterations: int = 1000,
    max_rank: int | None = None,
) -> Decomposition:
    """Split `matrix` (..., m, n) into low-rank and sparse parts."""
    matrix = np.asarray(matrix)
    matrix = matrix.astype(np.float32 if matrix.dtype == np.float32 else np.float64, copy=False)
    *batch, m, n = matrix.shape
    stack = matrix.reshape(-1, m, n)
    seen = None if mask is None else np.broadcast_to(mask, matrix.shape).reshape(-1, m, n)
    weight = float(sparsity_weight or max(m, n) ** -0.5)
    low, sparse = np.empty(stack.shape, stack.dtype), np.empty(stack.shape, stack.dtype)
    rank, count = np.zeros((2, len(stack)), int)
    done = np.zeros(len(stack), bool)
    step = max(1, CHUNK // (m * n))
    for start in range(0, len(stack), step):
        x = stack[start : start + step]
        ids = np.arange(start, start + len(x))
        w = None
        if seen is not None:
            x = np.where(seen[ids], x, 0)
            w = seen[ids].astype(x.dtype)
        size = norms(x)
        size[size == 0] = 1
        tau = START * size / min(m, n) ** 0.5
        shrink = Capped(x, min(max_rank, m, n)) if max_rank else Exact()
        c = np.clip(x, -weight * tau, weight * tau)
        s = x - c
        work = 2 * c
        lr = np.empty_like(work)
        for iteration in range(1, max_iterations + 1):
            r = shrink(work, tau, lr)
            t = x - lr
            t += c
            np.minimum(t, weight * tau, out=work)
            np.maximum(work, -weight * tau, out=work)
            if w is not None:
                work *= w
            t -= work
            s -= t
            c -= work
            primal, dual = norms(c) / size, norms(s) / (norms(work) + 1e-20)
            ok = ((primal <= tol) & (dual**2 <= tol)).ravel()
            s = t
            growth = np.where(dual**2 < BALANCE * primal, GROWTH, 1).astype(x.dtype)
            tau = tau / growth
            c, work = work, c
            c /= growth
            np.subtract(x, s, out=work)
            work += c
            stop = ok | (iteration == max_iterations)
            if stop.any():
                at = ids[stop]
                low[at], rank[at], count[at] = lr[stop], r[stop], iteration
                sparse[at] = s[stop] if w is None else s[stop] * w[stop]
                done[at] = (ok & (r < (max_rank or np.inf)))[stop]
                go = ~stop
                if not go.any():
                    break
                x, s, c, work, lr, tau, size, ids = (a[go] for a in (x, s, c, work, lr, tau, size, ids))
                w = None if w is None else w[go]
                shrink.keep(go)
    facts = [a.reshape(batch) if batch else a.item() for a in (rank, count, done)]
    return Decomposition(low.reshape(matrix.shape), sparse.reshape(matrix.shape), *facts)
