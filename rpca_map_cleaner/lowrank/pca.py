"""Principal component analysis, by whichever of three routes is cheapest."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..errors import InputError
from .checks import real_matrices, require_finite

MANY_SAMPLES = 10  # for each feature; with fewer, the SVD's accuracy costs little


@dataclass(frozen=True)
class Components:
    """An affine subspace: a sample is about `mean + scale * (scores @ modes)`."""

    mean: Floats  # (features,)
    scale: Floats  # (features,)
    modes: Floats  # (k, features), orthonormal, the strongest first
    variances: Floats  # (k,), along each mode
    shares: Floats  # of the total variance, also for the modes that were not kept

    def project(self, samples: ArrayLike) -> Floats:
        """Return the scores (..., k) of samples (..., features)."""
        values = np.asarray(samples, float)
        if values.shape[-1:] != self.mean.shape:
            raise InputError(f"samples need {len(self.mean)} features, not shape {values.shape}")
        require_finite(values)
        scores: Floats = ((values - self.mean) / self.scale) @ self.modes.T
        return scores

    def reconstruct(self, scores: Floats) -> Floats:
        """Return the samples (..., features) that have these scores (..., k)."""
        return np.asarray(self.mean + self.scale * (scores @ self.modes))


def pca(
    samples: ArrayLike,
    *,
    components: int | None = None,
    share: float = 1.0,
    scale: bool = False,
    route: str = "auto",
) -> Components:
    """Find the directions in which `samples` vary most around their mean.

    Directions with no variance are left out, and each mode's largest entry is positive.

    Args:
        samples: Shaped (samples, features).
        components: Keep at most this many modes.
        share: Keep no more modes than it takes to explain this share of the variance.
        scale: Give each feature unit variance first, as features in different units need.
        route: "covariance", "svd" or "gram"; "auto" chooses by the shape.
    """
    data = real_matrices(samples).astype(np.float64)
    require_finite(data)
    if data.ndim != 2:
        raise InputError(f"PCA needs samples by features, not shape {data.shape}")
    if components is not None and components < 1:
        raise InputError(f"components must be 1 or more, not {components}")
    if not 0 < share <= 1:
        raise InputError(f"share must be above 0 and at most 1, not {share}")
    decompose = _choose_route(route, *data.shape)

    degrees = max(len(data) - 1, 1)
    mean = data[0] + (data - data[0]).mean(axis=0)  # exact for a feature that never changes
    data -= mean
    spread = np.sqrt((data**2).sum(axis=0) / degrees) if scale else np.ones_like(mean)
    spread[spread == 0] = 1
    data /= spread

    squares, modes = decompose(data)
    shares = squares / squares.sum()
    count = min(int(np.searchsorted(np.cumsum(shares), share)) + 1, components or len(shares))
    modes = modes[:count]
    signs = np.where(modes.max(axis=1) >= -modes.min(axis=1), 1, -1)
    return Components(mean, spread, modes * signs[:, None], squares[:count] / degrees, shares)


Route = Callable[[Floats], tuple[Floats, Floats]]  # to squared singular values and their modes


def _by_covariance(centred: Floats) -> tuple[Floats, Floats]:
    squares, vectors = np.linalg.eigh(centred.T @ centred)
    return _above_rounding(squares[::-1], vectors.T[::-1], centred)


def _by_svd(centred: Floats) -> tuple[Floats, Floats]:
    _, values, modes = np.linalg.svd(centred, full_matrices=False)
    return _above_rounding(values**2, modes, centred)


def _by_gram(centred: Floats) -> tuple[Floats, Floats]:
    squares, mixtures = _by_covariance(centred.T)
    return squares, (mixtures / np.sqrt(squares)[:, None]) @ centred


def _above_rounding(squares: Floats, modes: Floats, centred: Floats) -> tuple[Floats, Floats]:
    real = squares > squares[0] * math.sqrt(centred.size) * np.finfo(float).eps
    return squares[real], modes[real]


def _choose_route(name: str, samples: int, features: int) -> Route:
    routes = {"covariance": _by_covariance, "svd": _by_svd, "gram": _by_gram}
    if name == "auto":
        if samples < features:
            return _by_gram
        return _by_covariance if samples >= MANY_SAMPLES * features else _by_svd
    if name not in routes:
        raise InputError(f"route must be auto or one of {', '.join(routes)}, not {name!r}")
    return routes[name]
