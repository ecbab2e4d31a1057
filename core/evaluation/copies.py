"""Rows that are copies of each other."""

from collections.abc import Iterable

import numpy as np

from whyso.arrays import Ints
from whyso.tables.table import Table, fold


def row_hashes(table: Table, names: Iterable[str], shuffle: bool = False) -> Ints:
    """Equal for rows with equal cells in these columns, in any table.

    With `shuffle` each column is shuffled apart first, which leaves only the copies that chance makes.
    """
    hashes, draw = np.zeros(len(table), np.int64), np.random.default_rng(0)
    for column in map(table.column, names):
        cells = column.data[draw.permutation(table.rows) if shuffle else table.rows]
        if column.ordered:
            one_form = np.where(np.isnan(cells), np.inf, cells + 0.0)  # 0 and NaN each have several
            hashes += one_form.view(np.int64)
        else:
            words = column.values if column.exact_case else map(fold, column.values)
            hashes += np.array([*map(hash, words), 1], np.int64)[cells]
        hashes ^= hashes >> 29
        hashes *= 0x2545F4914F6CDD1D
    return hashes
