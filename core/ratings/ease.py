"""The `auto` model: each item is predicted from all the others by ridge regression (EASE, Steck 2019).

With X the weighted ratings, scaled so that the penalty is 1, G = X'X and P = (G + I)^-1, the link from
item i to item j is (PG)[i, j] / P[j, j]. The links are never stored: P is applied to one user's ratings.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.progress import Progress, in_parallel
from whyso.ratings.matrix import Matrix, Sparse, column_sums, with_values
from whyso.ratings.ratings import padded
from whyso.ratings.scale import Scale

MAX_INVERTED = 2048  # the largest side of the dense matrix that is inverted
BLOCK_CELLS = 1 << 20
FEW_COLUMNS, SLAB = 8, 16  # 16 rows times 8 columns is too little for BLAS to share among threads
PENALTY = 200  # times the mean squared weight
PER_USER = 1 / 3  # scales the penalty down when there are few users
POPULAR_PENALTY = 0.5  # times an item's own squared weights, so that best sellers do not explain everything
SLOPE = 0.8
DISLIKE = 0.1
FITTING = "Fitting auto"

Solve = Callable[[Floats], Floats]  # multiplies by P


@dataclass(frozen=True, eq=False)
class Ease:
    weighted: Sparse  # X
    scaling: Floats  # of each item; a column, like the next
    diagonal: Floats  # of P
    solve: Solve

    def scores(self, weights: Floats) -> Floats:
        """Every item's score, for each column of `weights`. Items added since the fit get 0."""
        scaled = padded(weights, len(self.scaling)) * self.scaling
        others = self._gram(self.solve(scaled)) - (1 - self.diagonal) * scaled
        return padded(others / (self.diagonal * self.scaling), len(weights))

    def links(self, items: Ints, count: int) -> Floats:
        """What a weight of 1 on each of `count` items adds to the score of these, a column each."""
        chosen = np.equal.outer(np.arange(len(self.scaling)), items) / (self.diagonal * self.scaling)
        return padded((self.solve(self._gram(chosen)) - (1 - self.diagonal) * chosen) * self.scaling, count)

    def _gram(self, columns: Floats) -> Floats:
        return np.asarray(self.weighted.T @ (self.weighted @ columns))


def weights_of(ratings: Floats, scale: Scale) -> Floats:
    """Input weights for a user's ratings: 1 to 1.8 from the midpoint up, and negative below it."""
    liking = (ratings - scale.midpoint) / scale.reach
    return np.where(liking < 0, DISLIKE * liking, 1 + SLOPE * liking)


def fit(matrix: Matrix, progress: Progress | None = None) -> Ease:
    progress = progress or Progress()
    progress.report(FITTING)
    weighted, scaling = _weighted(matrix)
    users, items = weighted.shape
    if users < items and users <= MAX_INVERTED:
        solve, diagonal = _through_users(weighted, progress)
    else:
        solve, diagonal = _through_items(weighted, progress)
    return Ease(weighted, scaling[:, None], diagonal[:, None], solve)


def _weighted(matrix: Matrix) -> tuple[Sparse, Floats]:
    """The training matrix: every rating is positive, higher ones more so, and heavy raters count less."""
    counts = np.diff(matrix.shifted.indptr)
    values = matrix.shifted.data * (SLOPE / matrix.scale.reach) + 1
    values *= np.repeat((counts + 10.0) ** -0.25, counts)
    squares = column_sums(with_values(matrix.shifted, values**2))
    mean = squares.sum() / len(values) if len(values) else 1.0
    scaling = (min(PENALTY, 1 + len(counts) * PER_USER) * mean + POPULAR_PENALTY * squares) ** -0.5
    values *= scaling[matrix.shifted.indices]
    return with_values(matrix.shifted, values), scaling


def _through_users(weighted: Sparse, progress: Progress) -> tuple[Solve, Floats]:
    """Exact, by the Woodbury identity: P = I - X'(XX' + I)^-1 X."""
    by_item = weighted.T.tocsr().astype(np.float32)
    inverse = _inverse(by_item, progress)
    single = inverse.astype(np.float32)

    def explained(block: Sparse) -> Floats:
        rows = np.repeat(np.arange(block.shape[0]), np.diff(block.indptr))
        terms = (block @ single)[rows, block.indices] * block.data
        return np.bincount(rows, terms, block.shape[0]).astype(float)

    diagonal = 1 - np.concatenate([np.zeros(0), *in_parallel(explained, _blocks(by_item, progress))])
    return lambda columns: columns - weighted.T @ _times(inverse, weighted @ columns), diagonal


def _through_items(weighted: Sparse, progress: Progress) -> tuple[Solve, Floats]:
    """Exact for the most rated items. The rest are set against those, but not against each other."""
    squares = column_sums(with_values(weighted, weighted.data**2))
    head = np.sort(np.argsort(-squares, kind="stable")[:MAX_INVERTED])
    inverse = _inverse(with_values(weighted, weighted.data.astype(np.float32))[:, head], progress)
    tail = 1 / (1 + squares)
    tail[head] = 0
    diagonal = tail.copy()
    diagonal[head] = inverse.diagonal()

    def solve(columns: Floats) -> Floats:
        solved = np.zeros_like(columns)
        solved[head] = first = _times(inverse, columns[head])
        if len(head) < len(tail):
            solved = tail[:, None] * (columns - weighted.T @ (weighted @ solved))
            solved[head] = first - _times(inverse, (weighted.T @ (weighted @ solved))[head])
        return solved

    return solve, diagonal


def _times(square: Floats, columns: Floats) -> Floats:
    """Matrix product. Few columns are done in slabs, because threaded BLAS stalls on a busy core."""
    if columns.shape[1] > FEW_COLUMNS:
        return square @ columns
    whole = len(square) // SLAB * SLAB
    slabs = square[:whole].reshape(whole // SLAB, SLAB, len(square)) @ columns
    return np.concatenate([slabs.reshape(whole, columns.shape[1]), square[whole:] @ columns])


def _inverse(tall: Sparse, progress: Progress) -> Floats:
    """(A'A + I)^-1. Sparse times dense, a block at a time, is several times faster than sparse by sparse."""
    gram = np.eye(tall.shape[1])
    for part in in_parallel(lambda block: block.T.tocsr() @ block.toarray(), _blocks(tall, progress, 0.9)):
        gram += part
    return np.linalg.inv(gram)


def _blocks(tall: Sparse, progress: Progress, share: float = 0) -> Iterator[Sparse]:
    rows, columns = tall.shape
    size = max(BLOCK_CELLS // max(columns, 1), columns)
    for start in range(0, rows, size):
        progress.report(FITTING, share * start / rows if share else progress.share)
        yield tall[start : start + size]
