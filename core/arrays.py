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


def shuffled(count: int, seed: int) -> Ints:
    """A permutation from the raw PCG64 stream, which NumPy promises not to change between versions."""
    return np.argsort(np.random.PCG64(seed).random_raw(count), kind="stable")


def starts_of(sizes: Ints) -> Ints:
    """Where each of several stretches starts, and where the last ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts
