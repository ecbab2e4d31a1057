"""The protected column, read as groups of rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyso.arrays import Array, Ints
from whyso.errors import UserError
from whyso.tables.conditions import split_cut
from whyso.tables.dataset import MAX_CLASSES, categorise
from whyso.tables.table import MISSING_LABEL, Column, Table


@dataclass(frozen=True, eq=False)
class Groups:
    table: Table
    column: Column
    title: str  # `COL` or `COL>V`
    names: tuple[str, ...]  # in the order first seen; blank cells are the last group
    codes: Ints  # for each row of the view

    @classmethod
    def of(cls, table: Table, protected: str) -> "Groups":
        found = categorise(table, protected, "protected")
        names, codes = found.labels, found.codes[table.rows].astype(np.int64)
        if len(names) > MAX_CLASSES:
            raise UserError(
                f"{table.name}: '{found.name}' has {len(names):,} values, and the limit is "
                f"{MAX_CLASSES:,} groups; choose another protected column"
            )
        if (blank := codes < 0).any():
            names = tuple(dict.fromkeys([*names, MISSING_LABEL]))
            codes[blank] = names.index(MISSING_LABEL)
        return cls(table, found.column, found.name, names, codes)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def typical(self) -> Array:
        """A cell that stands for each group: its own value or, either side of a cut, its median."""
        cells = self.column.data[self.table.rows]
        sizes = np.bincount(self.codes)
        members = np.split(cells[np.argsort(self.codes.astype(np.int16), kind="stable")], sizes.cumsum()[:-1])
        return np.array([np.sort(each)[(len(each) - 1) // 2] for each in members])


def has_protected(table: Table, protected: str) -> bool:
    return table.has(split_cut(protected, table.names)[0])
