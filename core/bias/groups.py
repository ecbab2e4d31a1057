"""The protected columns, read as groups of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyso.arrays import Array, Ints, first_seen
from whyso.errors import UserError
from whyso.tables.conditions import COMPARISONS, RowTest, split_test, threshold_of
from whyso.tables.dataset import MAX_CLASSES, categorise
from whyso.tables.table import MISSING_LABEL, Column, Table

OPPOSITE = {">": "<=", "<=": ">", ">=": "<", "<": ">="}
Protected = str | Sequence[str]  # each is a column or a test, or a comma list of them


@dataclass(frozen=True, eq=False)
class Groups:
    table: Table
    columns: tuple[Column, ...]  # more than one, for a crossing
    asked: tuple[str, ...]  # for each, `COL` or a test
    names: tuple[str, ...]  # in the order first seen; blank cells are the last group
    codes: Ints  # for each row of the view

    @classmethod
    def of(cls, table: Table, protected: Protected) -> "Groups":
        groups, *more = (_one_column(table, each) for each in split_protected(protected, table.names))
        for other in more:
            groups = groups._crossed(other)
        return groups

    def __post_init__(self) -> None:
        if len(self) > MAX_CLASSES:
            raise UserError(
                f"{self.table.name}: '{self.title}' has {len(self):,} values, and the limit is "
                f"{MAX_CLASSES:,} groups; choose another protected column"
            )

    def __len__(self) -> int:
        return len(self.names)

    @property
    def title(self) -> str:
        return " × ".join(self.asked)

    @property
    def column_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def typical(self) -> dict[str, Array]:
        """By column, a cell that stands for each group: its median, or its commonest word."""
        order, ends = np.argsort(self.codes.astype(np.int16), kind="stable"), np.bincount(self.codes).cumsum()

        def stand_in(column: Column, cells: Array) -> float:
            middle = (len(cells) - 1) // 2
            return float(np.sort(cells)[middle] if column.ordered else np.bincount(cells + 1).argmax() - 1)

        return {
            column.name: np.array(
                [stand_in(column, each) for each in np.split(column.data[self.table.rows[order]], ends[:-1])],
                column.data.dtype,
            )
            for column in self.columns
        }

    def _crossed(self, other: "Groups") -> "Groups":
        if other.columns[0] in self.columns:
            raise UserError(
                f"`protected` names '{other.columns[0].name}' twice; a crossing needs two columns"
            )
        seen, codes = np.unique(self.codes * len(other) + other.codes, return_inverse=True)
        names = [f"{self.names[each // len(other)]} · {other.names[each % len(other)]}" for each in seen]
        return Groups(self.table, self.columns + other.columns, self.asked + other.asked, tuple(names), codes)


def split_protected(protected: Protected, names: Sequence[str]) -> list[str]:
    """A comma parts two columns only if each side names one, so `income>50,000` stays whole."""
    known = {name.casefold() for name in names}

    def parts(text: str) -> list[str]:
        pieces = text.split(",")
        return pieces if all(split_test(each, names)[0].casefold() in known for each in pieces) else [text]

    return [
        part for text in ([protected] if isinstance(protected, str) else protected) for part in parts(text)
    ]


def absent_columns(table: Table, protected: Protected) -> list[str]:
    """The protected columns that a table lacks."""
    names = (split_test(each, table.names)[0] for each in split_protected(protected, table.names))
    return [name for name in names if not table.has(name)]


def _one_column(table: Table, text: str) -> Groups:
    if split_test(text, table.names)[1]:
        column, title, names, codes = _by_test(table, RowTest.of(table, text))
    else:
        found = categorise(table, text, "protected")
        column, title, names = found.column, found.name, found.labels
        codes = found.codes[table.rows].astype(np.int64)
    if (blank := codes < 0).any():
        names = tuple(dict.fromkeys([*names, MISSING_LABEL]))
        codes[blank] = names.index(MISSING_LABEL)
    return Groups(table, (column,), (title,), names, codes)


def _by_test(table: Table, test: RowTest) -> tuple[Column, str, tuple[str, ...], Ints]:
    column, value, passes = test.column, test.value, test.mask()[table.rows]
    if test.operator in COMPARISONS:
        value = column.show(threshold_of(column, value))
        labels = [OPPOSITE[test.operator] + value, test.operator + value]
    else:
        labels = [f"not {value}", value] if test.operator == "=" else [value, f"not {value}"]
    known = passes | ~column.missing(table.rows)
    seen = first_seen(passes[known].astype(np.int8)).tolist()
    codes = np.where(known, passes != bool(seen and seen[0]), -1).astype(np.int64)
    return column, f"{column.name}{test.operator}{value}", tuple(labels[each] for each in seen), codes
