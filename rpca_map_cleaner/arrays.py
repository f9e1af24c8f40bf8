"""Names for the kinds of array that the package passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Mask: TypeAlias = NDArray[np.bool_]
Cells: TypeAlias = NDArray[np.int8]
# Quoted, because numpy 1.21 cannot subscript these types at run time.
Floats: TypeAlias = NDArray["np.floating[Any]"]
Integers: TypeAlias = NDArray["np.integer[Any]"]
Points: TypeAlias = NDArray["np.complexfloating[Any, Any]"]  # x + iy
Pixels: TypeAlias = NDArray[Any]  # an image of any depth, as OpenCV takes and gives them
