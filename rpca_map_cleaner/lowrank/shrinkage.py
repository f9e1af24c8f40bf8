"""The proximal operators of the l1 and nuclear norms, which every solver shares."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers, Mask
from .stacks import normalise_rows, transposed

NEARLY = 0.85  # of the threshold: a singular value that may soon pass it


class Shrunk(NamedTuple):
    """A stack of matrices with lowered singular values, as factors with one row a value."""

    left: Floats  # (count, k, m)
    values: Floats  # (count, k, 1), after shrinkage
    right: Floats  # (count, k, n)
    rising: Mask  # (count, k, 1): the values that are above the threshold, or nearly

    @property
    def rank(self) -> Integers:
        """How many singular values of each matrix are left."""
        return np.asarray((self.values > 0).sum(axis=(1, 2)))

    def columns(self) -> Floats:
        """Return U times the values, laid out as BLAS multiplies it fastest."""
        return np.multiply(transposed(self.left), transposed(self.values), order="C")

    def matrices(self, out: Floats | None = None) -> Floats:
        """Multiply the factors out."""
        return np.matmul(self.columns(), self.right, out=out)

    def trimmed(self) -> "Shrunk":
        """Leave out the last vectors if no matrix uses them, but keep two: one misses BLAS."""
        width = np.flatnonzero(self.values.any(axis=0)).max(initial=1) + 1
        return self.sliced(np.s_[:, :width])

    def sliced(self, index: Mask | tuple[slice, slice]) -> "Shrunk":
        """Return some of the matrices, or some vectors of each."""
        return Shrunk(self.left[index], self.values[index], self.right[index], self.rising[index])

    def flipped(self) -> "Shrunk":
        """Return the factors of the transposed matrices."""
        return self._replace(left=self.right, right=self.left)


def clip_entries(
    stack: Floats, bound: Floats, seen: Floats | None, out: Floats | None = None
) -> Floats:
    """Return what shrinking each entry by `bound` takes away: nothing where `seen` is 0."""
    clipped = stack.clip(-bound, bound, out=out)
    if seen is not None:
        clipped *= seen
    return clipped


def shrink_entries(stack: Floats, bound: Floats, seen: Floats | None) -> Floats:
    """Move each seen entry towards zero by `bound`: sign(x) max(|x| - bound, 0)."""
    return stack - clip_entries(stack, bound, seen)


def shrink_singular_values(stack: Floats, threshold: Floats, spare: int = 0) -> Shrunk:
    """Lower each singular value by `threshold`: U max(sigma - threshold, 0) V'.

    The factors also hold the vectors that are rising, and `spare` more. All come from the Gram
    matrix of the shorter side, which costs a fraction of an SVD.
    """
    if stack.shape[1] > stack.shape[2]:
        return shrink_singular_values(transposed(stack), threshold, spare).flipped()
    precise = stack.astype(np.float64, copy=False)  # squaring halves the digits
    squares, vectors = np.linalg.eigh(precise @ transposed(precise))
    values = np.sqrt(np.maximum(squares[:, ::-1, None], 0)).astype(stack.dtype)
    width = max(1, (values > NEARLY * threshold).sum(axis=1).max() + spare)
    left = transposed(vectors)[:, ::-1][:, :width].astype(stack.dtype, order="C")
    return shrink_rows(left, left @ stack, threshold)


def shrink_rows(left: Floats, projected: Floats, threshold: Floats) -> Shrunk:
    """Shrink a stack, given its left singular vectors and their product with it."""
    lengths = normalise_rows(projected)
    return Shrunk(left, np.maximum(lengths - threshold, 0), projected, lengths > NEARLY * threshold)
