"""A table with a target: attributes, and a class or a number for each row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from whyso.arrays import Array, Floats, Ints, first_seen
from whyso.errors import UserError, listing, plural
from whyso.tables.conditions import split_cut, threshold_of
from whyso.tables.table import FEW_NUMBERS, Column, Table

MAX_CLASSES = 1000
CLASS_NAMES = ("class", "label", "target")


class NeedsTarget(UserError):
    """The table is fine, but this column cannot be its class."""


@dataclass(frozen=True, eq=False)
class Categories:
    """A column read as classes or as groups."""

    column: Column
    above: float | None  # the cut, for `COL>V`
    labels: tuple[str, ...]  # in the order first seen
    codes: Ints  # for every row of the file; -1 where the cell is missing

    @property
    def name(self) -> str:
        return (
            self.column.name if self.above is None else f"{self.column.name}>{self.column.show(self.above)}"
        )


class Numbers(Categories):
    """A target that is predicted as a number. It has no labels, and a row with a number has the code 0."""

    @classmethod
    def of(cls, column: Column) -> "Numbers":
        return cls(column, None, (), np.isfinite(column.data).astype(np.int32) - 1)


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table  # only rows that have a target
    target: Categories
    attributes: tuple[Column, ...]

    def __len__(self) -> int:
        return len(self.table)

    @property
    def classes(self) -> Ints:
        """The class of each row of the view."""
        return self.target.codes[self.table.rows]

    @property
    def numeric(self) -> bool:
        return isinstance(self.target, Numbers)

    @property
    def numbers(self) -> Floats:
        """The numeric target of each row of the view."""
        return self.target.column.data[self.table.rows]

    def view(self, rows: Ints) -> "Dataset":
        return replace(self, table=self.table.view(rows))


def categorise(table: Table, name: str, option: str = "target") -> Categories:
    """`name` is `COL` or `COL>V`. Only values that occur in the view become labels."""
    name, cut = split_cut(name, table.names)
    column = table.column(name)
    above = None if cut is None else threshold_of(column, cut)
    keys = column.data if above is None else np.greater(column.data, above).astype(np.int8)
    present = ~column.missing()
    seen = first_seen(keys[table.rows][present[table.rows]])
    if above is not None:
        labels = [f"{'>' if key else '<='}{column.show(above)}" for key in seen]
    elif not column.ordered:
        labels = [column.values[code] for code in seen]
    elif _are_classes(column, seen):
        labels = [column.labels.get(value) or column.show(value) for value in seen.tolist()]
    else:
        example = f"{column.name}>{column.show(float(np.sort(seen)[len(seen) // 2]))}"
        codes_only = column.kind != "date" and len(seen) <= MAX_CLASSES and not (seen % 1).any()
        part, parts = ("class", "classes") if option == "target" else ("group", "groups")
        keep = f"make each a {part} with `nominal='{column.name}'`, or " if codes_only else ""
        raise NeedsTarget(
            f"{table.name}: '{column.name}' has {len(seen):,} different "
            f"{'dates' if column.kind == 'date' else 'numbers'}, too many for {parts}; "
            f"{keep}cut it with `{option}='{example}'`{_alternatives(table, column)}",
            {"target": example} if option == "target" else None,
        )
    codes = np.full(len(keys), -1, np.int32)
    if len(seen):
        order = np.argsort(seen)
        place = np.searchsorted(seen[order], keys).clip(max=len(seen) - 1)
        codes = np.where(present & (seen[order][place] == keys), order[place], -1).astype(np.int32)
    return Categories(column, above, tuple(labels), codes)


def dataset_of(table: Table, target: str | None = None, numeric: Sequence[str] = ()) -> Dataset:
    """Unless it is named, the target is the last column that is not ignored."""
    last = next((column for column in reversed(table.columns) if not column.ignored), table.columns[-1])
    classes = categorise(table, target or last.name)
    column, count = classes.column, len(classes.labels)
    if not 0 < count <= MAX_CLASSES:
        fault = f"has {count:,} values, and the limit is {MAX_CLASSES:,} classes" if count else "is empty"
        hint = _alternatives(table, column).removeprefix(", or ") or "choose another with `target`"
        raise NeedsTarget(f"{table.name}: the target '{column.name}' {fault}; {hint}")
    labelled = table.view(table.rows[classes.codes[table.rows] >= 0])
    if unlabelled := len(table) - len(labelled):
        labelled = labelled.noting(f"left out {plural(unlabelled, 'row')} with no '{column.name}'")
    return Dataset(labelled, classes, tuple(c for c in table.columns if c.usable and c is not column))


def likely_targets(table: Table) -> Sequence[str]:
    """Columns with few values, fewest first."""
    some = table.rows[:2000]
    counts = {c.name: len(np.unique(c.data[some][~c.missing(some)])) for c in table.columns if c.usable}
    return sorted(
        (name for name, count in counts.items() if 2 <= count <= FEW_NUMBERS), key=counts.__getitem__
    )


def can_be_classes(table: Table, column: Column) -> bool:
    return not column.ordered or _are_classes(
        column, np.unique(column.data[table.rows][~column.missing(table.rows)])
    )


def _are_classes(column: Column, seen: Array) -> bool:
    """Few numbers; or any count of them, if the column is named like a class and counts up from 0 or 1."""
    if len(seen) <= FEW_NUMBERS:
        return True
    first = seen.min()
    counts_up = first in (0, 1) and np.array_equal(np.sort(seen), first + np.arange(len(seen)))
    return column.name.lower() in CLASS_NAMES and counts_up


def _alternatives(table: Table, column: Column) -> str:
    others = [name for name in likely_targets(table) if name != column.name]
    return f", or name another column, such as {listing(others[:3])}" if others else ""
