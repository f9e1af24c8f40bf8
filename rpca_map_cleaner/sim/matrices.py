"""Matrices whose low-rank and sparse parts are known."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Floats

INK = 5.0  # the drawing's height: a few times the entries that hide it


class Planted(NamedTuple):
    """The two parts of a matrix."""

    low_rank: Floats
    sparse: Floats

    @property
    def matrix(self) -> Floats:
        """Their sum."""
        return self.low_rank + self.sparse

    def error_of(self, low_rank: Floats) -> float:
        """Return the relative error of an estimate of the low-rank part."""
        return float(np.linalg.norm(low_rank - self.low_rank) / np.linalg.norm(self.low_rank))


def gross_errors(m: int, n: int, rank: int, share: float = 0.05, seed: int = 0) -> Planted:
    """Return the experiment of Candes, Li, Ma and Wright: small Gaussian factors, errors of 1."""
    rng = np.random.default_rng(seed)
    low_rank = rng.standard_normal((m, rank)) @ rng.standard_normal((rank, n)) / math.sqrt(m * n)
    return Planted(low_rank, (rng.random((m, n)) < share) * rng.choice([-1.0, 1.0], (m, n)))


def with_noise(planted: Planted, share: float, seed: int = 0) -> tuple[Floats, float]:
    """Return the matrix plus dense noise of this share of L's size, and the noise's deviation."""
    level = share * float(planted.low_rank.std())
    noise = np.random.default_rng([seed, 1]).normal(0, level, planted.sparse.shape)
    return planted.matrix + noise, level


def coherent(m: int, n: int, rank: int, seed: int = 0) -> Floats:
    """Return a matrix whose L lies mostly in a few rows and columns, so that it looks sparse."""
    low_rank, sparse = gross_errors(m, n, rank, seed=seed)
    rng = np.random.default_rng([seed, 1])
    low_rank *= rng.lognormal(size=(m, 1)) * rng.lognormal(size=n)
    return np.asarray(low_rank + 5 * low_rank.std() * sparse)


def hidden_drawing(noise_share: float = 0.0, seed: int = 0) -> Planted:
    """Return a rank-4 Gaussian matrix, with shapes and text and some noise as its sparse part."""
    drawing = np.zeros((256, 256), np.uint8)
    cv2.circle(drawing, (75, 70), 45, 255, 2)
    cv2.polylines(drawing, [np.array([[150, 30], [235, 60], [170, 120]], np.int32)], True, 255, 2)
    cv2.putText(drawing, "sparse", (40, 190), cv2.FONT_HERSHEY_SIMPLEX, 1.6, 255, 1)
    turn = cv2.getRotationMatrix2D((128, 128), 15, 1)  # upright strokes would be low-rank
    ink = cv2.warpAffine(drawing, turn, drawing.shape) > 127
    rng = np.random.default_rng(seed)
    low_rank = rng.standard_normal((256, 4)) @ rng.standard_normal((4, 256))
    noise = (rng.random(ink.shape) < noise_share) * rng.uniform(-INK, INK, ink.shape)
    return Planted(low_rank, INK * ink + noise)
