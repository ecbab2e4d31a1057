"""One pass over a sheet, which leaves every column as numbers, if it plainly is numbers, or else as codes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import polars as pl

from whyso.arrays import Array, Floats, Ints, Mask
from whyso.progress import Progress, in_parallel
from whyso.reading.sheet import Block, Sheet, end_to_end, pick
from whyso.tables.numbers import EITHER, MISSING, bare_numbers, decimal_signs, is_mark, plain_numbers

PROBE_ROWS, PROBE_CELLS = 200, 100_000
EARLY_ROWS = 5000  # that show all the values of most columns of words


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
        # Held, because Polars forgets codes that no series has.
        self._missing = pl.Series([missing or "\0"], dtype=self.type)

    def encode(self, cells: pl.Series) -> Ints:
        """0 stands for a missing cell."""
        return cells.alias("").cast(self.type).to_physical().fill_null(0).to_numpy()

    def cells(self, name: str, codes: Ints) -> DistinctCells:
        codes = codes.astype(np.intp)  # or NumPy converts them for each use
        counts = np.bincount(codes, minlength=1)
        for part in (codes[:EARLY_ROWS], codes):
            seen = pl.Series(part).unique(maintain_order=True).to_numpy()
            if len(seen) == np.count_nonzero(counts):
                break
        seen = seen[seen != 0]
        places = np.empty(len(counts), np.int32)
        places[0], places[seen] = -1, np.arange(len(seen))
        distinct = pl.Series(seen, dtype=pl.UInt32).cat.to(self.type).cast(pl.String)
        return DistinctCells(name, places.take(codes), distinct, counts[seen])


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
    shown, agreed, unsure = _decimals_shown(probe, text)
    marks = {name: decimal or shown.get(name) or agreed or usual for name, usual in candidates.items()}
    # Among semicolons, 1.234 may mean 1234. Only the full parser notes that doubt.
    wary = not (decimal or agreed) and sheet.dialect is not None and sheet.dialect.delimiter == ";"
    plain = {name: mark for name, mark in marks.items() if len(probe) and not (wary and name in unsure)}
    values, doubtful = _numbers(probe, plain)
    plain = dict(compress(plain.items(), ~doubtful & ~np.isnan(values).all(axis=1)))

    words, blocks = DictionaryEncoder(sheet.missing), (Block.of(first), *sheet.blocks[1:])
    wordy = [name for name in text if name not in plain]
    rows, numbers, codes = _gather(blocks, plain, wordy, words, progress, sheet.name)
    if late := [name for name in plain if name not in numbers]:
        codes |= _gather(blocks, {}, late, words, progress, sheet.name)[2]
    names = [name for name in sheet.names if name in sheet.types]
    frames = in_parallel(lambda block: pick(block.load(), names), blocks)
    typed = pl.concat(frames).to_dict() if names else {}
    return Scan(rows, numbers, marks, agreed, lambda name: words.cells(name, codes.pop(name)), typed)


def _gather(
    blocks: Sequence[Block],
    plain: Mapping[str, str],
    wordy: Sequence[str],
    words: DictionaryEncoder,
    progress: Progress,
    title: str,
) -> tuple[int, dict[str, Floats], dict[str, Ints]]:
    """The count of rows, the plain columns that stayed plain to the end, and the codes of the wordy ones."""

    def parse(block: Block) -> tuple[int, Floats, Mask, Ints]:
        frame = block.load()
        coded = words.encode(end_to_end(frame, wordy)).reshape(len(wordy), len(frame))
        return len(frame), *_numbers(frame, plain), coded

    most, rows = sum(block.most_rows for block in blocks), 0
    numbers, doubtful = np.empty((len(plain), most)), np.zeros(len(plain), bool)
    codes = {name: np.empty(most, np.uint32) for name in wordy}  # apart, so that each is freed once taken
    for done, (count, values, doubts, coded) in enumerate(in_parallel(parse, blocks), 1):
        numbers[:, rows : rows + count] = values
        doubtful |= doubts
        for column, new in zip(codes.values(), coded, strict=True):
            column[rows : rows + count] = new
        rows += count
        progress.report(f"Reading {title}", 0.5 + done / len(blocks) / 2)
    sure = dict(compress(zip(plain, numbers[:, :rows], strict=True), ~doubtful))
    return rows, sure, {name: column[:rows] for name, column in codes.items()}


def _numbers(frame: pl.DataFrame, marks: Mapping[str, str]) -> tuple[Floats, Mask]:
    """A row of values for each column, read with its decimal mark, and which are not plain after all."""
    values, doubtful = np.empty((len(marks), len(frame))), np.empty(len(marks), bool)
    for mark in set(marks.values()):
        chosen = [each == mark for each in marks.values()]
        own, odd = plain_numbers(end_to_end(frame, [*compress(marks, chosen)]), mark)
        shape = sum(chosen), len(frame)
        own, odd = own.reshape(shape), np.asarray(odd.reshape(shape).any(axis=1))
        if all(chosen):  # the usual case, which needs no copy
            return own, odd
        values[chosen], doubtful[chosen] = own, odd
    return values, doubtful


def _decimals_shown(probe: pl.DataFrame, names: Sequence[str]) -> tuple[dict[str, str], str, set[str]]:
    """The mark of each numeric column that shows one; the mark they all share; and columns like 1.234."""
    cells = end_to_end(probe, names)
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
