"""Typed columns, and views of their rows."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from whyso.arrays import Array, Ints, Mask
from whyso.errors import find_name
from whyso.tables.dates import show_date
from whyso.tables.numbers import show_number

Kind = Literal["numeric", "date", "nominal", "text", "id"]
Cell = str | float | None
MISSING_LABEL = "(missing)"
FEW_NUMBERS = 20  # a numeric column with no more values can be a class


def fold(word: str) -> str:
    """What two spellings of one value share: é is é, whether it is one character or two."""
    return (word if word.isascii() else unicodedata.normalize("NFC", word)).lower()


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers as float64 with NaN for missing, or words as indices into `values` with -1 for missing.

    A date is a number too: seconds since 1970-01-01 UTC.
    """

    name: str
    kind: Kind
    data: Array
    values: tuple[str, ...] = ()  # in the order first seen
    spellings: Mapping[str, str] = field(default_factory=dict)  # a merged spelling, and the value it became
    exact_case: bool = False
    has_synonyms: bool = True  # whether a model takes `1` for `yes` and the like; those of version 1 do not
    form: str = ""  # as the file writes it: the decimal mark and other symbols, or the date order
    units: tuple[str, ...] = ()  # the words among those symbols, such as `kg` and `USD`
    regular: bool = True  # whether exports can read every cell: by its `respelling`, or as ISO 8601
    declared: tuple[str, ...] = ()  # the values that the file lists for it, absent ones too
    labels: Mapping[float, str] = field(default_factory=dict)  # the file's spelling, if it has few numbers
    ignored: bool = False
    unreadable: int = 0  # cells that were neither of its kind nor a mark for missing, and became missing

    @property
    def ordered(self) -> bool:
        """Whether it holds numbers, which a tree cuts, and not words."""
        return self.data.dtype == np.float64

    @property
    def usable(self) -> bool:
        """Whether a tree may split on it."""
        return not self.ignored and self.kind not in ("id", "text")

    @property
    def thousands(self) -> str:
        """The point or the comma that the file has between thousands, if it has one."""
        return "".join(mark for mark in ".," if mark in self.form[1:]) if self.kind == "numeric" else ""

    def missing(self, rows: Ints | slice = slice(None)) -> Mask:
        return np.isnan(self.data[rows]) if self.ordered else self.data[rows] < 0

    def cell(self, row: int) -> Cell:
        raw = self.data[row]
        if self.ordered:
            return None if np.isnan(raw) else float(raw)
        return None if raw < 0 else self.values[raw]

    def show(self, value: Cell) -> str:
        """A cell or a threshold as text."""
        if value is None:
            return MISSING_LABEL
        if isinstance(value, str):
            return value
        return show_date(float(value)) if self.kind == "date" else show_number(float(value))

    def export(self, value: Cell) -> Cell:
        """A cell as JSON has it: a date as text, and anything else as it is."""
        return self.show(value) if value is not None and self.kind == "date" else value

    def code(self, value: str) -> int | None:
        """The index of a word, in any letter case unless case matters here."""
        found = self._codes.get(value)
        return self._folded_codes.get(fold(value)) if found is None and not self.exact_case else found

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {value: code for code, value in enumerate(self.values)}

    @cached_property
    def _folded_codes(self) -> dict[str, int]:
        return {fold(value): code for value, code in self._codes.items()}


@dataclass(frozen=True, eq=False)
class Table:
    """Some rows of a file. Views share their columns; only `rows` differs."""

    name: str
    columns: tuple[Column, ...]
    rows: Ints  # indices into the columns, ascending
    notes: tuple[str, ...] = ()
    mapped: frozenset[str] = frozenset()  # the `map` options that matched a cell
    format: str = ""  # what kind of file it came from, in words
    target: str = ""  # the column that is predicted, or cut for that; empty if no file was read

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def column(self, name: str) -> Column:
        """By name, in any letter case."""
        return self._by_name.get(name) or self.columns[find_name("column", name, self.names, self.name)]

    def has(self, name: str) -> bool:
        return name in self._by_name or name.strip().casefold() in map(str.casefold, self.names)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def view(self, rows: Ints) -> "Table":
        return replace(self, rows=rows)

    def without(self, name: str) -> "Table":
        return replace(self, columns=tuple(column for column in self.columns if column.name != name))

    def noting(self, *notes: str) -> "Table":
        return replace(self, notes=(*self.notes, *notes))
