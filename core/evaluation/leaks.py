"""Columns that alone give the target away, such as `alive` beside `survived`."""

import numpy as np

from whyso.arrays import Array, Ints
from whyso.tables.dataset import Dataset
from whyso.tables.table import FEW_NUMBERS, Column

MIN_ROWS = 100
MIN_MISSES = 5  # with fewer rows outside the commonest class, a column can fit them by chance
SAMPLE_ROWS, SAMPLE_MISSES = 2000, 200
# What a leak may leave of the errors, or of the variance, that guessing alike for all rows leaves.
LEFT_OF_ERRORS, LEFT_OF_VARIANCE = 0.02, 0.002
# A good measurement can leave as little as this (an iris's petals leave 4%), but a mere yes or no that does
# is nearly always the target again, recorded another way.
LEFT_BY_FLAG = 0.1


def leaking_columns(dataset: Dataset, left_of_errors: float = LEFT_OF_ERRORS) -> list[Column]:
    """The attributes from each of which the target follows, all but exactly. None under 100 rows."""
    if len(dataset) < MIN_ROWS:
        return []
    some, numeric = _sample(dataset), dataset.numeric
    targets = some.numbers if numeric else some.classes
    usual = _answers(np.zeros(len(some), np.int64), targets, numeric)[0]
    if np.count_nonzero(targets != usual) < MIN_MISSES:
        return []
    whole, rows = _losses(usual, targets, numeric).sum(), some.table.rows

    def leaks(column: Column) -> bool:
        left = _loss_by(column.data[rows], column.ordered, targets, usual, numeric) / whole
        if numeric:
            return bool(left <= LEFT_OF_VARIANCE)
        left_by_flag = _loss_by(_flag(column, rows), False, targets, usual, numeric) / whole
        return bool(left <= left_of_errors or left_by_flag <= LEFT_BY_FLAG)

    return [*filter(leaks, dataset.attributes)]


def _flag(column: Column, rows: Ints) -> Array:
    """The cells, if they take two values. Otherwise only whether each is filled in."""
    cells, missing = column.data[rows], column.missing(rows)
    return cells if len(np.unique(cells[~missing])) == 2 else missing


def _sample(dataset: Dataset) -> Dataset:
    """Enough rows to hold a fair number of a rare class."""
    rare = len(dataset) - (0 if dataset.numeric else np.bincount(dataset.classes).max())
    size = max(SAMPLE_ROWS, SAMPLE_MISSES * len(dataset) // max(rare, 1))
    if size >= len(dataset):
        return dataset
    drawn = np.random.default_rng(0).choice(dataset.table.rows, size, replace=False)
    return dataset.view(np.sort(drawn))


def _loss_by(cells: Array, ordered: bool, targets: Array, usual: float, numeric: bool) -> float:
    """Of guessing from one column. No row vouches for itself, or every column of names would leak."""
    values, groups, sizes = np.unique(cells, return_inverse=True, return_counts=True)
    answers = _answers(groups, targets, numeric)
    if not ordered or len(values) <= FEW_NUMBERS:
        return float(_losses(np.where(sizes > 1, answers, usual)[groups], targets, numeric).sum())
    # Of many numbers, each is judged by the next one below or above. Missing is a value of its own.
    below, above = np.append(answers[1], answers[:-1]), np.append(answers[1:], answers[-2])
    if np.isnan(values[-1]):
        below[-1] = answers[-1]
    return float(np.minimum(*(_losses(side[groups], targets, numeric) for side in (below, above))).sum())


def _answers(groups: Ints, targets: Array, numeric: bool) -> Array:
    """Each group's mean, or its commonest class."""
    if numeric:
        return np.asarray(np.bincount(groups, targets) / np.bincount(groups))
    classes = int(targets.max()) + 1
    cells, counts = np.unique(groups * classes + targets, return_counts=True)
    by_count = cells[np.lexsort((counts, cells // classes))]
    return np.asarray(by_count[np.diff(by_count // classes, append=-1) != 0] % classes)


def _losses(guesses: Array | float, targets: Array, numeric: bool) -> Array:
    return np.asarray(np.square(guesses - targets) if numeric else guesses != targets)
