"""Names for the kinds of array that pass between stages. Images are rows x columns (x channels)."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Grey: TypeAlias = NDArray[np.uint8]  # 0 is black
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]
