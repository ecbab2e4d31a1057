"""A table with a target: attributes, and a class or a number for each row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from whyso.arrays import Array, Floats, Ints, first_seen
from whyso.errors import UserError, find_name, listing, plural
from whyso.tables.conditions import split_cut, threshold_of
from whyso.tables.numbers import parse_number
from whyso.tables.table import FEW_NUMBERS, Column, Table

MAX_CLASSES = 1000
USUAL_CLASSES = 5  # a target with more numbers than this may well be meant as a number
MAX_TARGET = 1e100  # sums of squares must not overflow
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

    @property
    def halved(self) -> str:
        """A target that cuts this numeric one at its median."""
        median = float(np.sort(self.numbers)[(len(self) - 1) // 2])
        return f"{self.target.name}>{self.target.column.show(median)}"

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
    """Unless it is named, the target is the table's own, or else its last column that is not ignored.

    Numbers are predicted as numbers if there are too many for classes, or the column is among `numeric`.
    """
    last = next((column for column in reversed(table.columns) if not column.ignored), table.columns[-1])
    name, cut = split_cut(target or table.target or last.name, table.names)
    column, notes = table.column(name), []
    if not target and column.kind in ("id", "text"):
        what = "names or numbers the rows" if column.kind == "id" else "is prose"
        hint = _alternatives(table, column).removeprefix(", or ") or "choose a column"
        raise NeedsTarget(f"{table.name}: the last column, '{column.name}', {what}; {hint}, with `target`")
    asked = column.name.casefold() in {each.strip().casefold() for each in numeric}
    is_number = cut is None and column.ordered and column.kind != "date"
    if is_number and (asked or not can_be_classes(table, column)):
        found: Categories = Numbers.of(column)
        if np.abs(column.data[found.codes == 0]).max(initial=0) > MAX_TARGET:
            raise NeedsTarget(f"{table.name}: the target '{column.name}' has numbers beyond {MAX_TARGET:g}")
    else:
        found = categorise(table, target or name)
        if (
            is_number
            and (count := len(found.labels)) > USUAL_CLASSES
            and column.name.lower() not in CLASS_NAMES
        ):
            notes.append(
                f"the {count} numbers of '{column.name}' are classes; "
                f"`numeric='{column.name}'` predicts a number"
            )
    labelled, count = table.view(table.rows[found.codes[table.rows] >= 0]), len(found.labels)
    if count > MAX_CLASSES or not len(labelled):
        fault = f"has {count:,} values, and the limit is {MAX_CLASSES:,} classes" if count else "is empty"
        hint = _alternatives(table, column).removeprefix(", or ") or "choose another with `target`"
        raise NeedsTarget(f"{table.name}: the target '{column.name}' {fault}; {hint}")
    if unlabelled := len(table) - len(labelled):
        notes.append(f"left out {plural(unlabelled, 'row')} with no '{column.name}'")
    return Dataset(
        labelled.noting(*notes), found, tuple(c for c in table.columns if c.usable and c is not column)
    )


def find_class(labels: Sequence[str], name: str, target: str) -> int:
    """In any letter case, and a number however it is written."""
    if name not in labels and (number := parse_number(name)) is not None:
        name = next((label for label in labels if parse_number(label) == number), name)
    try:
        return find_name("class", name, labels)
    except UserError:
        raise UserError(f"the target '{target}' has no outcome '{name}'; it has {listing(labels)}") from None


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
