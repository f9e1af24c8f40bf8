"""Arithmetic on stacks of matrices, shaped (count, m, n).

One number for each matrix is shaped (count, 1, 1), so that it broadcasts against the stack.
"""

import numpy as np

from ..arrays import Floats, Mask


def chosen(stack: Floats, which: Mask) -> Floats:
    """Return `stack[which]`, without a copy if that is all of it."""
    return stack if which.all() else stack[which]


def transposed(stack: Floats) -> Floats:
    """Return a view of each matrix's transpose."""
    return stack.swapaxes(1, 2)


def diagonals(stack: Floats) -> Floats:
    """Return a writable view of each square matrix's diagonal."""
    view: Floats = np.einsum("bii->bi", stack)
    return view


def squared_norms(stack: Floats) -> Floats:
    """Return each matrix's sum of squares, as a BLAS dot product: one pass and no temporary."""
    rows = stack.reshape(len(stack), 1, -1)
    return np.asarray(rows @ transposed(rows))


def norms(stack: Floats) -> Floats:
    """Return each matrix's Frobenius norm."""
    return np.sqrt(squared_norms(stack))


def normalise_rows(stack: Floats) -> Floats:
    """Scale each row to unit length in place, and return the lengths. A zero row stays zero."""
    lengths: Floats = np.sqrt(np.einsum("bkn,bkn->bk", stack, stack))[..., None]
    stack /= np.maximum(lengths, np.finfo(stack.dtype).tiny ** 0.5)
    return lengths


def ratio(part: Floats, whole: Floats) -> Floats:
    """Return `part / whole` for non-negative arrays, at most 1, and 0 where both are 0."""
    return part / np.maximum(np.maximum(part, whole), np.finfo(part.dtype).tiny)
