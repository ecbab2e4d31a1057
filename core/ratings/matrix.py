"""A sparse matrix of ratings, a row a user. A stored 0 is a rating; what is not stored is unrated."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array

from whyso.arrays import Floats, Ints
from whyso.ratings.names import Names
from whyso.ratings.scale import Scale

Sparse = csr_array
BATCH_CELLS, MAX_BATCH = 1 << 22, 128


@dataclass(frozen=True, eq=False)
class Matrix:
    users: Names
    items: Names
    scale: Scale
    by_user: Sparse
    by_item: csc_array
    shifted: Sparse  # less the midpoint
    sums: Floats  # of each item's ratings

    @classmethod
    def of(cls, users: Names, items: Names, scale: Scale, user: Ints, item: Ints, rating: Floats) -> "Matrix":
        """If a user rates an item twice, the last rating wins. NaN ratings are then dropped."""
        keys = user.astype(np.int64) * len(items) + item
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        stands = ~np.isnan(rating)[order]
        stands[:-1] &= keys[1:] != keys[:-1]
        del keys
        order = order[stands]
        starts = np.zeros(len(users) + 1, np.int32)
        np.cumsum(np.bincount(user[order], minlength=len(users)), out=starts[1:])
        columns = item[order].astype(np.int32, copy=False)
        by_user: Sparse = csr_array((rating[order], columns, starts), shape=(len(users), len(items)))
        del order
        shifted = with_values(by_user, by_user.data - scale.midpoint)
        return cls(users, items, scale, by_user, by_user.tocsc(), shifted, column_sums(by_user))

    def __len__(self) -> int:
        return len(self.by_user.data)

    def get(self, user: int, item: int) -> float | None:
        items, ratings = stored(self.by_user, user)
        at = items.searchsorted(item)
        return float(ratings[at]) if at < len(items) and items[at] == item else None

    def triples(self) -> tuple[Ints, Ints, Floats]:
        """Each rating's user, item and value."""
        users = np.repeat(np.arange(len(self.users), dtype=np.int32), np.diff(self.by_user.indptr))
        return users, self.by_user.indices, self.by_user.data


def stored(matrix: Sparse | csc_array, index: int) -> tuple[Ints, Floats]:
    """The positions and values in one row of a CSR matrix, or one column of a CSC; none past its end."""
    start, stop = matrix.indptr[index : index + 2] if index + 1 < len(matrix.indptr) else (0, 0)
    return matrix.indices[start:stop], matrix.data[start:stop]


def batches(count: int, side: int) -> list[slice]:
    """Stretches of `count` users or items, so short that a column of `side` cells for each can be held."""
    size = max(1, min(MAX_BATCH, BATCH_CELLS // max(side, 1)))
    return [slice(start, start + size) for start in range(0, count, size)]


def column_sums(matrix: Sparse) -> Floats:
    return np.asarray(matrix.T @ np.ones(matrix.shape[0]))


def with_values(matrix: Sparse, values: Floats) -> Sparse:
    """Other values in the same places, which are shared and not copied."""
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)
