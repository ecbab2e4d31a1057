"""Cells as the file has them, before any column has a kind. Every reader returns a `Sheet`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import polars as pl

from whyso.errors import UserError, find_name
from whyso.progress import Progress, in_parallel
from whyso.reading.dialect import Dialect
from whyso.tables.conditions import split_names
from whyso.tables.frames import among_text, spelled
from whyso.tables.numbers import MISSING
from whyso.tables.table import Kind

LINE = "\0line"  # a block's extra column: where in its file each row starts, from 1


@dataclass(frozen=True)
class Block:
    """Some rows, parsed on demand, so that a large file is never held as text cells all at once.

    `load` gives a column for each of the sheet's names, and `LINE`. It is text, unless the sheet's `types`
    name it. Text is stripped, an empty cell is null, and blank lines are gone.
    """

    most_rows: int
    load: Callable[[], pl.DataFrame]

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "Block":
        return cls(len(frame), lambda: frame)

    def then(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> "Block":
        return Block(self.most_rows, lambda: change(self.load()))


@dataclass(frozen=True)
class Sheet:
    name: str
    names: tuple[str, ...]
    blocks: Sequence[Block]
    notes: tuple[str, ...] = ()
    unnamed: frozenset[str] = frozenset()  # columns whose names whyso made up
    declared: Mapping[str, Kind] = field(default_factory=dict)  # kinds that the format states
    dialect: Dialect | None = None
    mapped: frozenset[str] = frozenset()  # the `map` options that matched a cell
    format: str = ""  # what kind of file it came from, in words
    share: float = 1.0  # of the file's rows, that `drawn` kept
    types: Mapping[str, pl.DataType] = field(default_factory=dict)  # of the columns that are not text
    values: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # that the format lists for a column
    roles: Mapping[str, str] = field(default_factory=dict)  # `target` or `ignored`, if the format says so
    missing: str | None = MISSING  # the cell that means missing, unless the reader has made it null

    @property
    def headless(self) -> bool:
        """Whether the file has no header. `LABEL=FILE` adds one name."""
        return bool(self.unnamed) and self.unnamed >= set(self.names) - {"label"}

    @cached_property
    def text_names(self) -> list[str]:
        return [name for name in self.names if name not in self.types]

    def find(self, name: str) -> str:
        """A column's name as the file spells it."""
        return self.names[find_name("column", name, self.names, self.name)]

    def find_all(self, names: Sequence[str]) -> list[str]:
        """The columns that an option names, in comma lists or one by one."""
        return [self.find(name) for name in split_names(names, self.names)]

    def frame(self, names: Sequence[str] | None = None, progress: Progress | None = None) -> pl.DataFrame:
        """All rows of some columns as text, and `LINE`."""
        wanted = [*(self.names if names is None else names), LINE]
        frames, blocks = [], self.as_text().blocks
        for frame in in_parallel(lambda block: pick(block.load(), wanted), blocks):
            frames.append(frame)
            if progress:
                progress.report(f"Reading {self.name}", len(frames) / len(self.blocks))
        return pl.concat(frames)

    def typed_columns(self) -> dict[str, pl.Series]:
        """All rows of the columns that are not text."""
        names = [name for name in self.names if name in self.types]
        frames = in_parallel(lambda block: pick(block.load(), names), self.blocks)
        return pl.concat(frames).to_dict() if names else {}

    def then(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> "Sheet":
        return replace(self, blocks=tuple(block.then(change) for block in self.blocks))

    def each_column(self, change: Callable[[pl.Series], pl.Series]) -> "Sheet":
        return self.then(lambda frame: pl.DataFrame([c if c.name == LINE else change(c) for c in frame]))

    def renamed(self, names: Sequence[str]) -> "Sheet":
        new = dict(zip(self.names, names, strict=True))
        stated: dict[str, Any] = {
            each: {new.get(name, name): value for name, value in getattr(self, each).items()}
            for each in ("declared", "types", "values", "roles")
        }
        sheet = self.each_column(lambda cells: cells.alias(new.get(cells.name, cells.name)))
        return replace(sheet, names=tuple(names), **stated)

    def as_text(self, decimal: str | None = None) -> "Sheet":
        """With every cell as text, and any numbers spelled with that decimal mark."""
        spell = partial(among_text, decimal=decimal) if decimal else spelled
        return replace(self.each_column(spell), types={}) if self.types else self


def pick(frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """Some columns. Polars' own selection reads a name such as `*` or `^a$` as a pattern."""
    return pl.DataFrame([frame.get_column(name) for name in names])


def end_to_end(frame: pl.DataFrame, names: Sequence[str]) -> pl.Series:
    """Columns of one type as one, because a call for each is slow in a wide table."""
    return pl.concat(map(frame.get_column, names)).alias("") if names else pl.Series(dtype=pl.String)


def strip_cells(frame: pl.DataFrame) -> pl.DataFrame:
    names = [cells.name for cells in frame if cells.dtype == pl.String]
    cells = end_to_end(frame, names).str.strip_chars().replace("", None)
    stripped = {name: cells.slice(i * len(frame), len(frame)).alias(name) for i, name in enumerate(names)}
    return pl.DataFrame([stripped.get(each.name, each) for each in frame])


def drop_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    if not all(cells.has_nulls() for cells in frame if cells.name != LINE):
        return frame
    return frame.filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))


def without_empty_edges(sheet: Sheet, expected: int = 0) -> Sheet:
    """Drop outer columns with no name and no cells. With no header, the first `expected` ones stay."""
    names = sheet.names
    empty = set(sheet.unnamed) - set(names[: max(expected, 1)] if sheet.headless else ())
    for block in sheet.blocks:
        if empty.isdisjoint((names[0], names[-1])):
            return sheet
        frame = block.load()
        empty = {name for name in empty if frame[name].null_count() == len(frame)}
    filled = [i for i, name in enumerate(names) if name not in empty] or [0]
    kept = names[filled[0] : filled[-1] + 1]
    narrowed = sheet.then(lambda frame: pick(frame, [*kept, LINE]))
    return replace(narrowed, names=kept, unnamed=sheet.unnamed & set(kept))


def with_label(sheet: Sheet, label: str) -> Sheet:
    """Add the last column that `LABEL=FILE` asks for."""
    if "label" in sheet.names:
        raise UserError(f"{sheet.name}: it has a column 'label' already; give the file without '{label}='")
    labelled = sheet.then(lambda frame: frame.with_columns(label=pl.lit(label)))
    return replace(labelled, names=(*sheet.names, "label"), roles={**sheet.roles, "label": "target"})
