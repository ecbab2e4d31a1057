"""One pass over a sheet, which leaves every column as numbers, if it plainly is numbers, or else as codes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from whyso.arrays import Array, Floats, Ints, Mask
from whyso.progress import Progress, in_parallel
from whyso.reading.sheet import Block, Sheet, pick
from whyso.tables.numbers import EITHER, MISSING, bare_numbers, decimal_signs, is_mark, plain_numbers

PROBE_ROWS, PROBE_CELLS = 200, 100_000


@dataclass(frozen=True)
class DistinctCells:
    """A column with each distinct cell held once, so that the rules run on few."""

    name: str
    codes: Ints
    distinct: pl.Series  # in the order first seen
    counts: Ints

    @classmethod
    def of(cls, cells: pl.Series) -> "DistinctCells":
        words = DictionaryEncoder()
        return words.cells(cells.name, words.encode(cells))

    def stripped(self) -> "DistinctCells":
        padded = self.distinct.str.contains(r"^\s|\s$|^$").any()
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
        self._missing = pl.Series(
            [missing or "\0"], dtype=self.type
        )  # Polars forgets codes that no series holds

    def encode(self, cells: pl.Series) -> Ints:
        """0 stands for a missing cell."""
        return cells.alias("").cast(self.type).to_physical().fill_null(0).to_numpy()

    def cells(self, name: str, codes: Ints) -> DistinctCells:
        seen = pl.Series(codes).unique(maintain_order=True).to_numpy()
        seen = seen[seen != 0]
        places = np.empty(int(seen.max(initial=0)) + 1, np.int32)
        places[0], places[seen] = -1, np.arange(len(seen))
        own = places.take(codes)
        distinct = pl.Series(seen).cat.to(self.type).cast(pl.String)
        return DistinctCells(name, own, distinct, np.bincount(own + 1, minlength=len(seen) + 1)[1:])


@dataclass(frozen=True)
class Scan:
    rows: int
    numbers: Mapping[str, Floats]
    decimals: Mapping[str, str]  # the mark that each of those was read with
    decimal: str  # the mark that the file's first rows agree on, if they do
    take: Callable[[str], DistinctCells]  # any other column of text, once
    typed: Mapping[str, pl.Series] = field(default_factory=dict)


def scan_sheet(sheet: Sheet, candidates: Mapping[str, str], decimal: str | None, progress: Progress) -> Scan:
    """`candidates` may be numbers; each comes with its usual decimal mark. `decimal` overrides it."""
    first, text = sheet.blocks[0].load(), [name for name in sheet.names if name not in sheet.types]
    probe = first[: max(min(PROBE_ROWS, PROBE_CELLS // len(sheet.names)), 10)]
    shown, agreed, unsure = _decimals_shown(probe, text) if text else ({}, "", set())
    marks = {name: decimal or shown.get(name) or agreed or usual for name, usual in candidates.items()}
    # Among semicolons, 1.234 may mean 1234. Only the full parser notes that doubt.
    wary = not (decimal or agreed) and sheet.dialect is not None and sheet.dialect.delimiter == ";"
    plain: dict[str, list[str]] = {}
    for mark in ".,":
        names = [name for name in marks if marks[name] == mark and not (wary and name in unsure)]
        if names and len(probe):
            values, doubtful = _numbers(probe, names, mark)
            sure = ~doubtful & ~np.isnan(values).all(axis=1)
            if sure.any():
                plain[mark] = [name for name, kept in zip(names, sure, strict=True) if kept]

    words, quick = DictionaryEncoder(sheet.missing), {name for names in plain.values() for name in names}
    blocks = (Block.of(first), *sheet.blocks[1:])
    wordy = [name for name in text if name not in quick]
    rows, numbers, codes = _gather(blocks, plain, wordy, words, progress, sheet.name)
    if late := [name for name in sheet.names if name in quick and name not in numbers]:
        codes |= _gather(blocks, {}, late, words, progress, sheet.name)[2]
    names = [name for name in sheet.names if name in sheet.types]
    frames = in_parallel(lambda block: pick(block.load(), names), blocks)
    typed = pl.concat(frames).to_dict() if names else {}
    return Scan(rows, numbers, marks, agreed, lambda name: words.cells(name, codes.pop(name)), typed)


def _gather(
    blocks: Sequence[Block],
    plain: Mapping[str, list[str]],
    wordy: Sequence[str],
    words: DictionaryEncoder,
    progress: Progress,
    title: str,
) -> tuple[int, dict[str, Floats], dict[str, Ints]]:
    """The count of rows, the plain columns that stayed plain to the end, and the codes of the wordy ones."""

    def parse(block: Block) -> tuple[int, list[tuple[Floats, Mask]], Ints | None]:
        frame = block.load()
        coded = words.encode(_end_to_end(frame, wordy)).reshape(len(wordy), len(frame)) if wordy else None
        return len(frame), [_numbers(frame, names, mark) for mark, names in plain.items()], coded

    most, rows = sum(block.most_rows for block in blocks), 0
    numbers = [np.empty((len(names), most)) for names in plain.values()]
    doubts = [np.zeros(len(names), bool) for names in plain.values()]
    codes = [np.empty(most, np.uint32) for _ in wordy]
    for done, (count, parsed, coded) in enumerate(in_parallel(parse, blocks), 1):
        for values, doubtful, (new_values, new_doubts) in zip(numbers, doubts, parsed, strict=True):
            values[:, rows : rows + count] = new_values
            doubtful |= new_doubts
        for column, new_codes in zip(codes, () if coded is None else coded, strict=True):
            column[rows : rows + count] = new_codes
        rows += count
        progress.report(f"Reading {title}", 0.5 + done / len(blocks) / 2)
    sure: dict[str, Floats] = {
        name: column[:rows]
        for names, values, doubtful in zip(plain.values(), numbers, doubts, strict=True)
        for name, column, odd in zip(names, values, doubtful, strict=True)
        if not odd
    }
    return rows, sure, {name: column[:rows] for name, column in zip(wordy, codes, strict=True)}


def _end_to_end(frame: pl.DataFrame, names: Sequence[str]) -> pl.Series:
    return pl.concat([frame.get_column(name) for name in names]).alias("")  # `*` would be a pattern


def _numbers(frame: pl.DataFrame, names: Sequence[str], mark: str) -> tuple[Floats, Mask]:
    """A row of values for each column, and which columns are not plain after all."""
    values, doubtful = plain_numbers(_end_to_end(frame, names), mark)
    shape = len(names), len(frame)
    return values.reshape(shape), np.asarray(doubtful.reshape(shape).any(axis=1))


def _decimals_shown(probe: pl.DataFrame, names: Sequence[str]) -> tuple[dict[str, str], str, set[str]]:
    """The mark of each numeric column that shows one; the mark they all share; and columns like 1.234."""
    cells = _end_to_end(probe, names)
    bare = bare_numbers(cells)
    figures = bare.str.contains(r"^[-+]?[0-9.,]+([eE][-+]?[0-9]+)?$").fill_null(False).to_numpy()
    either = bare.str.contains(EITHER).fill_null(False).to_numpy()
    points, commas, unsure, words = (
        each.reshape(len(names), len(probe)).sum(axis=1)
        for each in (*decimal_signs(bare), either, ~figures & ~is_mark(cells))
    )
    telling = np.flatnonzero((points + commas > 0) & (words <= len(probe) // 20)).tolist()
    shown = {names[i]: "," if commas[i] > points[i] else "." for i in telling}
    marks = set(shown.values())
    return shown, marks.pop() if len(marks) == 1 else "", {names[i] for i in np.flatnonzero(unsure).tolist()}
