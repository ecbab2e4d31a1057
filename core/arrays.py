"""Names for the NumPy arrays that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def first_seen(values: Array) -> Array:
    """The distinct values, in the order in which they first occur."""
    distinct, first = np.unique(values, return_index=True)
    return distinct[np.argsort(first)]
