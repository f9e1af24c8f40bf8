"""Place samples in a plane: by projection, and by unrolling the surface that they lie on."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import InputError, optional_import
from .pca import pca

NEIGHBOURS = 12  # enough to span a patch of surface, too few to reach the next fold
MAX_SAMPLES = 5000  # the dense eigenproblem is cubic, but unlike the sparse one never fails


class Embedding(NamedTuple):
    """Two sets of plane coordinates, each (samples, 2)."""

    pca: Floats
    lle: Floats


def embed(samples: Floats, neighbours: int = NEIGHBOURS) -> Embedding:
    """Embed (samples, features) by PCA and by Roweis and Saul's locally linear embedding."""
    with optional_import("scikit-learn", "locally linear embedding"):
        from sklearn.manifold import LocallyLinearEmbedding

    count = len(samples)
    if not 2 <= neighbours < count:
        raise InputError(
            f"neighbours must be 2 or more, and fewer than the {count} samples, not {neighbours}"
        )
    if count > MAX_SAMPLES:
        raise InputError(f"{count} samples are past the limit of {MAX_SAMPLES}; use every n-th")
    scores = pca(samples).project(samples)  # the same distances in fewer dimensions
    if scores.shape[1] == 0:
        raise InputError("the samples are all alike, so there is nothing to plot")
    scores = np.pad(scores, [(0, 0), (0, max(0, 2 - scores.shape[1]))])
    unroller = LocallyLinearEmbedding(n_neighbors=neighbours, eigen_solver="dense")
    return Embedding(scores[:, :2], unroller.fit_transform(scores))
