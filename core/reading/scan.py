"""One pass over a sheet, which leaves every column as numbers, if it plainly is numbers, or else as codes."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import polars as pl

from whyso.arrays import Array, Floats, Ints, Mask
from whyso.progress import Progress, in_parallel
from whyso.reading.plan import ColumnPlan
from whyso.reading.sheet import Sheet, end_to_end
from whyso.tables.numbers import (
    EITHER,
    EXACT_WHOLE,
    MISSING,
    bare_numbers,
    decimal_signs,
    is_mark,
    plain_numbers,
)
from whyso.tables.table import Column

PROBE_ROWS, PROBE_CELLS = 200, 100_000
COMMA_IN_FIGURES = re.compile(r"[,，](?:\d|(?<=\d.))")
SURE_POINT = re.compile(r"(?m)^-?(0\.\d+|\d+\.(\d\d?|\d{4,}))$")  # which cannot be between thousands
PADDED = r"^\s|\s$|^$"
EARLY_ROWS = 1000  # that show all the values of most columns of words
Part = tuple[
    Iterable[Floats], Ints
]  # some rows: the values of each plain column, and the codes of each other


@dataclass(frozen=True)
class DistinctCells:
    """A column with each distinct cell held once, so that the rules run on few."""

    name: str
    codes: Ints  # -1 where a cell is missing
    distinct: pl.Series  # in the order first seen
    counts: Ints

    @classmethod
    def of(cls, cells: pl.Series) -> "DistinctCells":
        words = DictionaryEncoder()
        return words.cells(cells.name, words.encode(cells))

    def missing(self, rows: slice) -> Mask:
        return self.codes[rows] < 0

    def stripped(self) -> "DistinctCells":
        padded = self.distinct.str.contains(PADDED).any()
        return self.recoded(self.distinct.str.strip_chars().replace("", None)) if padded else self

    def recoded(self, distinct: pl.Series) -> "DistinctCells":
        """With another cell, or none, in the place of each distinct one."""
        merged = DistinctCells.of(distinct)
        codes = self.spread(merged.codes, -1)
        return DistinctCells(self.name, codes, merged.distinct, np.bincount(codes + 1)[1:])

    def spread(self, values: Array, missing: float) -> Array:
        """A value for each distinct cell becomes one for each row."""
        return np.append(values, np.array(missing, values.dtype))[self.codes]


class DictionaryEncoder:
    """Numbers the distinct cells of all columns together, so that a block of any width is one call."""

    def __init__(self, missing: str | None = MISSING) -> None:
        self.type = pl.Categorical(pl.Categories.random())
        # Held, because Polars forgets codes that no series has.
        self._missing = pl.Series([missing or "\0"], dtype=self.type)

    def encode(self, cells: pl.Series) -> Ints:
        """0 stands for a missing cell. Codes stay as they are."""
        codes = cells if cells.dtype == pl.UInt32 else cells.alias("").cast(self.type).to_physical()
        return (codes.fill_null(0) if codes.has_nulls() else codes).to_numpy()

    def cells(self, name: str, codes: Ints) -> DistinctCells:
        codes = codes.astype(np.intp)  # or NumPy converts them for each use
        counts = np.bincount(codes, minlength=1)
        seen = np.array([*dict.fromkeys(codes[:EARLY_ROWS].tolist())], np.intp)
        if len(seen) < np.count_nonzero(counts):
            seen = pl.Series(codes).unique(maintain_order=True).to_numpy()
        seen = seen[seen != 0]
        places = np.empty(len(counts), np.int32)
        places[0], places[seen] = -1, np.arange(len(seen))
        distinct = pl.Series(seen.astype(np.uint32)).cat.to(self.type).cast(pl.String)
        return DistinctCells(name, places.take(codes), distinct, counts[seen])


@dataclass(frozen=True)
class Scan:
    rows: int
    columns: dict[str, Column | DistinctCells]  # plain numbers, or text that has no kind yet


class Scanner:
    """Judges from a sheet's first rows which of its columns of text are plain numbers, and reads them all."""

    def __init__(
        self, sheet: Sheet, plan: ColumnPlan, forced_decimal: str | None, progress: Progress
    ) -> None:
        self._sheet, self._progress = sheet, progress
        probe = _probe(first := sheet.blocks[0].load())
        cells = end_to_end(probe, sheet.text_names)
        text = "\n".join(filter(None, cells.to_list()))
        shown: dict[str, str] = {}
        unsure: set[str] = set()
        self.decimal = "." if SURE_POINT.search(text) else ""
        if COMMA_IN_FIGURES.search(text) or ("." in text and (plan.decimal_commas or not self.decimal)):
            shown, unsure = _decimals_shown(cells, sheet.text_names)
            shown = {name: mark for name, mark in shown.items() if name not in plan.with_thousands}
            self.decimal = min(shown.values()) if len({*shown.values()}) == 1 else ""  # if the columns agree
        marks = {}
        for name in plan.may_be_numbers(first):
            if mark := forced_decimal or self.decimal:
                marks[name] = mark
            elif name not in unsure or name in shown:  # only the full rules note such a doubt
                marks[name] = shown.get(name, "," if name in plan.decimal_commas else ".")
        values = np.reshape([*_numbers(probe, marks)], (len(marks), len(probe)))
        odd = _are_odd(values) | np.isnan(values).all(axis=1)
        self.plain = dict(compress(marks.items(), ~odd))  # each with its decimal mark

    def scan(self) -> Scan:
        blocks, words = self._sheet.blocks, DictionaryEncoder(self._sheet.missing)
        rows = sum(block.most_rows for block in blocks)
        return self.gather(lambda: in_parallel(lambda b: self.parse(b.load(), words), blocks), words, rows)

    def parse(self, frame: pl.DataFrame, words: DictionaryEncoder) -> Part:
        wordy = self._wordy()
        codes = words.encode(end_to_end(frame, wordy))
        return _numbers(frame, self.plain), codes.reshape(len(wordy), len(frame))

    def gather(self, parts: Callable[[], Iterable[Part]], words: DictionaryEncoder, likely_rows: int) -> Scan:
        """`parts` is called again if a column proves not to be plain after all."""
        # One large array gets large pages of memory, which are far quicker to come by.
        numbers = np.empty((len(self.plain), likely_rows))
        codes = np.empty((len(self._wordy()), likely_rows), np.uint32)
        odd, rows = np.zeros(len(self.plain), bool), 0
        for new_numbers, new_codes in parts():
            new = slice(rows, rows + new_codes.shape[1])
            rows = new.stop
            numbers, codes = _with_room(numbers, rows), _with_room(codes, rows)
            for column, values in zip(numbers, new_numbers, strict=True):
                np.add(values, 0.0, out=column[new])  # turns -0.0 into 0.0
            codes[:, new] = new_codes
            odd |= _are_odd(numbers[:, new])
            self._progress.report(f"Reading {self._sheet.name}", 0.5 + rows / max(codes.shape[1], 1) / 2)
        if odd.any():
            del numbers, codes
            self.plain = dict(compress(self.plain.items(), ~odd))
            return self.gather(parts, words, rows)
        columns: dict[str, Column | DistinctCells] = {}
        for (name, mark), column in zip(self.plain.items(), numbers[:, :rows], strict=True):
            columns[name] = Column(name, "numeric", column, form=mark)
        for name, column in zip(self._wordy(), codes[:, :rows], strict=True):
            columns[name] = words.cells(name, column)
        return Scan(rows, columns)

    def _wordy(self) -> list[str]:
        return [name for name in self._sheet.text_names if name not in self.plain]


def decimals_in(sheet: Sheet) -> set[str]:
    """The decimal marks that its first rows show."""
    cells = end_to_end(_probe(sheet.blocks[0].load()), sheet.text_names) if sheet.blocks else pl.Series()
    return {*_decimals_shown(cells, sheet.text_names)[0].values()} if len(cells) else set()


def _probe(first: pl.DataFrame) -> pl.DataFrame:
    return first[: max(min(PROBE_ROWS, PROBE_CELLS // first.width), 10)]


def _with_room(columns: Array, rows: int) -> Array:
    lacking = rows - columns.shape[1]
    return np.pad(columns, [(0, 0), (0, lacking + rows // 2)], "empty") if lacking > 0 else columns


def _numbers(frame: pl.DataFrame, marks: Mapping[str, str]) -> Iterable[Floats]:
    """The `plain_numbers` of each column, read with its decimal mark, unless Polars has parsed them."""
    columns, values = dict(zip(frame.columns, frame.get_columns(), strict=True)), dict[str, Floats]()
    text = [name for name in marks if isinstance(columns[name].dtype, pl.String)]
    for mark in {marks[name] for name in text}:
        names = [name for name in text if marks[name] == mark]
        own = plain_numbers(pl.concat(map(columns.__getitem__, names)).alias(""), mark)
        values.update(zip(names, own.reshape(len(names), len(frame)), strict=True))
    # One at a time, so that a wide table is not copied whole.
    return (values[name] if name in values else columns[name].to_numpy() for name in marks)


def _are_odd(columns: Floats) -> Mask:
    most, least = np.fmax.reduce(columns, 1, initial=0), np.fmin.reduce(columns, 1, initial=0)
    return np.asarray(np.maximum(most, -least) >= EXACT_WHOLE)


def _decimals_shown(cells: pl.Series, names: Sequence[str]) -> tuple[dict[str, str], set[str]]:
    """The mark of each numeric column that shows one, and the columns with a cell like 1.234."""
    bare, rows = bare_numbers(cells), len(cells) // len(names)
    figures = bare.str.contains(r"^[-+]?[0-9.,]+([eE][-+]?[0-9]+)?$").fill_null(False).to_numpy()
    either = bare.str.contains(EITHER).fill_null(False).to_numpy()
    points, commas, unsure, words = (
        each.reshape(len(names), rows).sum(axis=1)
        for each in (*decimal_signs(bare), either, ~figures & ~is_mark(cells))
    )
    # A stray cell among many like 1.234 is left for `read_numbers` to judge, on the whole column.
    telling = np.flatnonzero((points + commas > unsure // 25) & (words <= rows // 20)).tolist()
    shown = {names[i]: "," if commas[i] > points[i] else "." for i in telling}
    return shown, {names[i] for i in np.flatnonzero(unsure).tolist()}
