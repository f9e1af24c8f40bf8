"""Shrinkage."""

import numpy as np

from ..arrays import Floats


def transposed(stack: Floats) -> Floats:
    return stack.swapaxes(-1, -2)


def norms(stack: Floats) -> Floats:
    flat = stack.reshape(len(stack), 1, -1)
    return np.sqrt(flat @ transposed(flat))


class Exact:
    def __call__(self, stack, threshold, out):
        precise = stack.astype(np.float64, copy=False)
        squares, vectors = np.linalg.eigh(precise @ transposed(precise))
        values = np.sqrt(np.maximum(squares[:, None], 1e-300))
        gains = np.maximum(1 - threshold / values, 0)
        np.matmul(((vectors * gains) @ transposed(vectors)).astype(stack.dtype), stack, out=out)
        return np.count_nonzero(gains, axis=(1, 2))

    def keep(self, which):
        pass


class Capped:
    def __init__(self, stack, rank):
        self.seed = np.random.default_rng(0).standard_normal((rank, stack.shape[2])).astype(stack.dtype)
        self.seed /= np.linalg.norm(self.seed, axis=1, keepdims=True)
        self.right = np.repeat(self.seed[None], len(stack), axis=0)
        self.seed *= 1e-3

    def __call__(self, stack, threshold, out):
        left = np.empty((self.right.shape[1], len(stack), stack.shape[1]), stack.dtype)
        by_tile = left.swapaxes(0, 1)
        np.matmul(self.right, transposed(stack), out=by_tile)
        floor = (1e-3 * threshold[:, 0, 0]) ** 2
        for index, row in enumerate(left):
            if index:
                row -= np.einsum("kb,kbm->bm", np.einsum("kbm,bm->kb", left[:index], row), left[:index])
            row /= np.sqrt(np.maximum(np.einsum("bm,bm->b", row, row), floor))[:, None]
        right = by_tile @ stack
        values = np.sqrt(np.einsum("bkn,bkn->bk", right, right))[..., None] + 1e-6 * threshold
        gains = np.maximum(1 - threshold / values, 0)
        np.matmul(transposed(by_tile), right * gains, out=out)
        self.right = right / values + self.seed * (gains == 0)
        return np.count_nonzero(gains, axis=(1, 2))

    def keep(self, which):
        self.right = self.right[which]
