"""Names for the NumPy arrays that pass between modules, and small operations that NumPy lacks."""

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


def sorted_distinct(values: Array) -> Array:
    """Without NaN. `np.unique` hashes integers, which for many is far slower, and holds the GIL."""
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.nan)] if ordered.dtype.kind == "f" else ordered
    is_new = np.ones(len(ordered), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_new]


def shuffled(count: int, seed: int) -> Ints:
    """A permutation from the raw PCG64 stream, which NumPy promises not to change between versions."""
    return np.argsort(np.random.PCG64(seed).random_raw(count), kind="stable")


def starts_of(sizes: Ints) -> Ints:
    """Where each of several stretches starts, and where the last ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def ranges(firsts: Ints, sizes: Ints, dtype: type[np.signedinteger] = np.int64) -> Ints:
    """`range(first, first + size)` for each pair, end to end."""
    places: Ints = (firsts + sizes - sizes.cumsum()).astype(dtype, copy=False).repeat(sizes)
    places += np.arange(len(places), dtype=dtype)
    return places


def number_bits(numbers: Floats) -> Ints:
    """Equal for equal numbers, although zero and NaN each have several forms."""
    one_form = numbers + 0.0
    one_form[np.isnan(one_form)] = np.inf
    return one_form.view(np.int64)


def add_to_hash(hashes: Ints, cells: Ints) -> None:
    """Mix one more column into each row's hash, in place (an xorshift and a multiplication)."""
    hashes ^= hashes >> 29
    hashes *= 0x2545F4914F6CDD1D
    hashes += cells
