"""Singular value shrinkage without a full decomposition.

A solver's matrix changes little between iterations, so one step of subspace iteration from the
last singular vectors follows it, at two thin matrix products a step.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..arrays import Floats, Mask
from .shrinkage import Shrunk, shrink_rows, shrink_singular_values
from .stacks import diagonals, transposed

SMALL_SIDE = 64  # up to this shorter side a full decomposition costs little
SPARE = 4  # vectors followed beyond the rank, in which a rising singular value shows first
LANES = 8  # BLAS multiplies widths that are multiples of this fastest
WIDEST_SHARE = 0.35  # of the shorter side, or twice that if square: as dear as a full decomposition
TINY = 8  # rows; it is quicker to solve a batch of such matrices than to search it for failures
RIDGE = 1e-13  # above rounding, so that dependent rows cannot break a Cholesky factorisation
NUDGE = 1e-3  # a share too small to sway a result, yet far above rounding


Follower = Callable[[Floats, Floats, Shrunk], Shrunk]


def follower(shape: tuple[int, ...], max_rank: int | None) -> Follower | None:
    """Return the shrinkage that suits a stack, or None if the full decomposition does."""
    if max_rank:
        return shrink_fixed_rank
    return shrink_any_rank if min(shape[1:]) > SMALL_SIDE else None


def start(stack: Floats, max_rank: int | None) -> Shrunk:
    """Return a zero estimate of `stack`, with arbitrary vectors to iterate from."""
    count, m, n = stack.shape
    width = min(max_rank or LANES, m, n)
    left, right = (np.tile(_probes(width, side), (count, 1, 1)) for side in (m, n))
    values = np.zeros((count, width, 1), np.float32)
    return Shrunk(left, values, right, values > 0)


def shrink_any_rank(stack: Floats, threshold: Floats, last: Shrunk) -> Shrunk:
    """Shrink a stack of one large matrix, widening the subspace until it holds the rank."""
    _, m, n = stack.shape
    if m > n:
        return shrink_any_rank(transposed(stack), threshold, last.flipped()).flipped()
    width = math.ceil((np.count_nonzero(last.rising) + SPARE) / LANES) * LANES
    widest = WIDEST_SHARE * m * (1 + m / n)
    while width <= widest:
        basis = _orthonormal_rows(transposed(stack @ transposed(_guess(last, width))))
        last = shrink_singular_values(basis @ stack, threshold, SPARE + LANES)
        if np.count_nonzero(last.rising) <= width - SPARE // 2:
            return last._replace(left=last.left @ basis)
        width, widest = 2 * width, WIDEST_SHARE * m  # new vectors are slow to find a high rank
    return shrink_singular_values(stack, threshold, SPARE + LANES)


def _guess(last: Shrunk, width: int) -> Floats:
    """Return `width` right vectors to iterate from, the unused ones disturbed or new."""
    known, rank = last.right[:, :width], min(last.rank[0], width)
    guess = np.zeros((1, width, known.shape[2]), known.dtype)
    guess[:, : known.shape[1]] = known
    spare = width - rank
    guess[:, rank:] += NUDGE * _probes(1 << int(spare).bit_length(), known.shape[2])[:spare]
    return guess


def shrink_fixed_rank(stack: Floats, threshold: Floats, last: Shrunk) -> Shrunk:
    """Shrink only as many singular values as `last` has, with no LAPACK call for each matrix."""
    count, width, _ = last.right.shape
    vectors = np.empty((width, count, stack.shape[1]), stack.dtype)
    left = vectors.swapaxes(0, 1)
    np.matmul(_nudged(last), transposed(stack), out=left)
    _orthonormalise(vectors)
    return shrink_rows(left, left @ stack, threshold)


def spectral_norms_below(stack: Floats, limit: Floats) -> Mask:
    """Say whether all singular values of each matrix are below `limit`.

    They are exactly when limit^2 I - A A' is positive definite, which Cholesky finds out
    several times faster than the values themselves can be found.
    """
    if max(stack.shape[1:]) <= TINY:
        return np.asarray(np.linalg.eigvalsh(stack @ transposed(stack))[:, -1] < limit.ravel() ** 2)
    wide = stack if stack.shape[1] <= stack.shape[2] else transposed(stack)
    margins = -(wide @ transposed(wide))
    diagonals(margins)[:] += limit[:, 0] ** 2
    return _are_positive_definite(margins)


def _are_positive_definite(stack: Floats) -> Mask:
    try:
        np.linalg.cholesky(stack)
    except np.linalg.LinAlgError:  # which does not say for which matrix
        if len(stack) == 1:
            return np.zeros(1, bool)
        return np.concatenate([_are_positive_definite(half) for half in np.array_split(stack, 2)])
    return np.ones(len(stack), bool)


def _nudged(last: Shrunk) -> Floats:
    """Return the right vectors, the unused ones disturbed: they may have collapsed or faded."""
    nudges: Floats = (last.values == 0) * (NUDGE * _probes(*last.right.shape[1:]))
    return last.right + nudges


def _orthonormal_rows(rows: Floats) -> Floats:
    """Orthonormalise one matrix. Cholesky is faster than QR, and exact enough for float32."""
    if rows.dtype == np.float64:
        return transposed(np.linalg.qr(rows[0].T)[0][None])
    precise = rows.astype(np.float64)
    gram = precise @ transposed(precise)
    lengths = np.sqrt(diagonals(gram))[:, None] + np.finfo(np.float32).tiny
    gram /= lengths * transposed(lengths)
    diagonals(gram)[:] += RIDGE
    return np.asarray((np.linalg.inv(np.linalg.cholesky(gram)) / lengths) @ precise, np.float32)


def _orthonormalise(vectors: Floats) -> None:
    """Run Gram-Schmidt in place on (k, count, m). A dependent vector becomes zero."""
    noise = np.einsum("kbm,kbm->kb", vectors, vectors) * (10 * np.finfo(vectors.dtype).eps) ** 2
    for index, vector in enumerate(vectors):
        earlier = vectors[:index]
        for _ in range(2 if index else 0):  # one pass leaves rounding errors along the earlier ones
            vector -= np.einsum("kb,kbm->bm", np.einsum("kbm,bm->kb", earlier, vector), earlier)
        squares = np.einsum("bm,bm->b", vector, vector)
        vector /= np.where(squares > noise[index], np.sqrt(squares), np.inf)[:, None]


@lru_cache(maxsize=8)
def _probes(width: int, length: int) -> Floats:
    """Return rows of about unit length in general position, without importing numpy.random."""
    counts = np.arange(width * length, dtype=float).reshape(width, length) + width
    rows: Floats = np.sin(counts**2) * math.sqrt(2 / length)
    return rows.astype(np.float32)
