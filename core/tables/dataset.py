"""A table with a target: attributes, and a class or a number for each row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from whyso.arrays import Array, Floats, Ints, Mask, first_seen, sorted_distinct
from whyso.errors import UserError, find_name, listing, plural
from whyso.tables.conditions import split_cut, threshold_of
from whyso.tables.numbers import parse_number
from whyso.tables.table import FEW_NUMBERS, Column, Table

MAX_CLASSES = 1000
USUAL_CLASSES = 5  # a target with more numbers than this may well be meant as a number
MAX_TARGET = 1e100  # sums of squares must not overflow
# Wild targets are few, lie so many times further from the median than any other, and each has a squared
# deviation of at least this share of all the others' together.
WILD_ROW_SHARE, WILD_GAP, WILD_SQUARES_SHARE = 0.01, 5, 0.05
PROBE_ROWS = 2000  # the first rows, by which a column is judged a likely target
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
    def cells(self) -> int:
        """Rows times attributes, which is the measure of a job's size."""
        return len(self) * len(self.attributes)

    def cells_of(self, column: Column) -> Array:
        """A column's data in the rows of the view. It may be the column's own array, so only read it."""
        return column.data[: len(self)] if self._in_file_order else column.data[self.table.rows]

    @cached_property
    def _in_file_order(self) -> bool:
        return np.array_equal(self.table.rows, np.arange(len(self)))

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

    @cached_property
    def wild(self) -> Mask:
        """The rows whose numeric target is out of all proportion, such as 1e13 among values of 0 to 6."""
        return _wild(self.numbers) if self.numeric else np.zeros(len(self), bool)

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
        raise _too_many_values(table, column, seen, option)
    codes = np.full(len(keys), -1, np.int32)
    if len(seen):
        order = np.argsort(seen)
        place = np.searchsorted(seen[order], keys).clip(max=len(seen) - 1)
        codes = np.where(present & (seen[order][place] == keys), order[place], -1).astype(np.int32)
    return Categories(column, above, tuple(labels), codes)


def _too_many_values(table: Table, column: Column, seen: Floats, option: str) -> NeedsTarget:
    example = f"{column.name}>{column.show(float(np.sort(seen)[len(seen) // 2]))}"
    part, parts = ("class", "classes") if option == "target" else ("group", "groups")
    remedies = [f"cut it with `{option}='{example}'`", _other_targets(table, column)]
    may_be_codes = column.kind != "date" and len(seen) <= MAX_CLASSES and not (seen % 1).any()
    if may_be_codes:
        remedies.insert(0, f"make each a {part} with `nominal='{column.name}'`")
    values = "dates" if column.kind == "date" else "numbers"
    return NeedsTarget(
        f"{table.name}: '{column.name}' has {len(seen):,} different {values}, too many for {parts}; "
        + ", or ".join(filter(None, remedies)),
        {"target": example} if option == "target" else None,
    )


def dataset_of(table: Table, target: str | None = None, numeric: Sequence[str] = ()) -> Dataset:
    """Unless it is named, the target is the table's own, or else its last column that is not ignored.

    Numbers are predicted as numbers if there are too many for classes, or the column is among `numeric`.
    """
    found = _target_of(table, target, numeric)
    column, classes = found.column, len(found.labels)
    labelled = table.view(table.rows[found.codes[table.rows] >= 0])
    if classes > MAX_CLASSES or not len(labelled):
        fault = f"has {classes:,} values, and the limit is {MAX_CLASSES:,} classes" if classes else "is empty"
        hint = _other_targets(table, column) or "choose another with `target`"
        raise NeedsTarget(f"{table.name}: the target '{column.name}' {fault}; {hint}")
    attributes = tuple(each for each in table.columns if each.usable and each is not column)
    dataset = Dataset(labelled, found, attributes)
    return replace(dataset, table=labelled.noting(*_notes(dataset, unlabelled=len(table) - len(labelled))))


def _target_of(table: Table, target: str | None, numeric: Sequence[str]) -> Categories:
    last = next((column for column in reversed(table.columns) if not column.ignored), table.columns[-1])
    name, cut = split_cut(target or table.target or last.name, table.names)
    column = table.column(name)
    if not target and column.kind in ("id", "text"):
        what = "names or numbers the rows" if column.kind == "id" else "is prose"
        hint = _other_targets(table, column) or "choose a column"
        raise NeedsTarget(f"{table.name}: the last column, '{column.name}', {what}; {hint}, with `target`")
    asked = column.name.casefold() in {each.strip().casefold() for each in numeric}
    if cut is not None or not _holds_numbers(column) or (not asked and can_be_classes(table, column)):
        return categorise(table, target or name)
    found = Numbers.of(column)
    if np.abs(column.data[found.codes == 0]).max(initial=0) > MAX_TARGET:
        raise NeedsTarget(f"{table.name}: the target '{column.name}' has numbers beyond {MAX_TARGET:g}")
    return found


def _notes(dataset: Dataset, unlabelled: int) -> Iterator[str]:
    column, classes = dataset.target.column, len(dataset.target.labels)
    name = column.name
    if _holds_numbers(column) and classes > USUAL_CLASSES and name.lower() not in CLASS_NAMES:
        yield f"the {classes} numbers of '{name}' are classes; `numeric='{name}'` predicts a number"
    if unlabelled:
        yield f"left out {plural(unlabelled, 'row')} with no '{name}'"
    if dataset.wild.any():
        wild = dataset.numbers[dataset.wild]
        example = column.show(float(wild[np.abs(wild).argmax()]))
        yield f"'{name}' is far from all its other values in {plural(len(wild), 'row')}, as at {example}"


def _holds_numbers(column: Column) -> bool:
    return column.ordered and column.kind != "date"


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
    some = table.rows[:PROBE_ROWS]
    counts = {c.name: len(sorted_distinct(c.data[some][~c.missing(some)])) for c in table.columns if c.usable}
    return sorted(
        (name for name, count in counts.items() if 2 <= count <= FEW_NUMBERS), key=counts.__getitem__
    )


def can_be_classes(table: Table, column: Column) -> bool:
    if not column.ordered:
        return True
    return _are_classes(column, sorted_distinct(column.data[table.rows][~column.missing(table.rows)]))


def _are_classes(column: Column, seen: Array) -> bool:
    """Few numbers; or any count of them, if the column is named like a class and counts up from 0 or 1."""
    if len(seen) <= FEW_NUMBERS:
        return True
    first = seen.min()
    counts_up = first in (0, 1) and np.array_equal(np.sort(seen), first + np.arange(len(seen)))
    return column.name.lower() in CLASS_NAMES and counts_up


def _wild(numbers: Floats) -> Mask:
    """Those beyond the first wide gap among the few that are furthest from the median."""
    if len(numbers) < 2:
        return np.zeros(len(numbers), bool)
    squares = np.square(numbers - np.median(numbers))
    ascending = np.sort(squares)
    first = max(len(numbers) - max(int(WILD_ROW_SHARE * len(numbers)), 1), 1)
    furthest, previous = ascending[first:], ascending[first - 1 : -1]
    others = ascending.cumsum()[first - 1 : -1]
    apart = (furthest > WILD_GAP**2 * previous) & (furthest > WILD_SQUARES_SHARE * others) & (others > 0)
    return np.asarray(squares >= furthest[apart].min(initial=np.inf))


def _other_targets(table: Table, column: Column) -> str:
    others = [name for name in likely_targets(table) if name != column.name]
    return f"name another column, such as {listing(others[:3])}" if others else ""
