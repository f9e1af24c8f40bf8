"""Turn what a caller passed into an array of real numbers, or say why it is not one."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..errors import InputError


def real_matrices(values: ArrayLike) -> Floats:
    """Return `values` as floats shaped (..., m, n). float32 stays; all else becomes float64."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"the matrix must hold real numbers, not {array.dtype}")
    if array.ndim < 2 or 0 in array.shape[-2:]:
        raise InputError(f"the matrix must have rows and columns, but its shape is {array.shape}")
    return array.astype(np.float32 if array.dtype == np.float32 else np.float64, copy=False)


def require_finite(values: Floats) -> None:
    """Refuse NaN and infinity."""
    if not np.isfinite(values).all():
        raise InputError(f"the matrix holds {'NaN' if np.isnan(values).any() else 'infinity'}")
