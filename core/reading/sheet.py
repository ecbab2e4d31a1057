"""Cells as text, before any column has a kind. Every reader returns a `Sheet`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import polars as pl

from whyso.arrays import Ints, Mask
from whyso.errors import UserError, find_name, listing
from whyso.options import Options
from whyso.progress import Progress, in_parallel
from whyso.reading.dialect import Dialect
from whyso.tables.schema import map_splits, missing_cells
from whyso.tables.table import Kind

LINE = "\0line"  # a block's extra column: where in its file each row starts, from 1


@dataclass(frozen=True)
class Block:
    """Some rows, parsed on demand, so that a large file is never held as text cells all at once.

    `load` gives a string column for each of the sheet's names, and `LINE`. Cells are stripped, an empty
    one is null, and empty rows are gone.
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
    blocks: tuple[Block, ...]
    notes: tuple[str, ...] = ()
    unnamed: frozenset[str] = frozenset()  # columns whose names whyso made up
    declared: Mapping[str, Kind] = field(default_factory=dict)  # kinds that the format states
    dialect: Dialect | None = None
    mapped: frozenset[str] = frozenset()  # the `map` options that matched a cell
    format: str = ""  # what kind of file it came from, in words
    share: float = 1.0  # of the file's rows, that `drawn` kept

    @property
    def headless(self) -> bool:
        """Whether the file has no header. `LABEL=FILE` adds one name."""
        return bool(self.unnamed) and self.unnamed >= set(self.names) - {"label"}

    def find(self, name: str) -> str:
        """A column's name as the file spells it."""
        return self.names[find_name("column", name, self.names, self.name)]

    def frame(self, names: Sequence[str] | None = None, progress: Progress | None = None) -> pl.DataFrame:
        """All rows of some columns, and `LINE`."""
        wanted = [*(self.names if names is None else names), LINE]
        frames = []
        for frame in in_parallel(lambda block: pick(block.load(), wanted), self.blocks):
            frames.append(frame)
            if progress:
                progress.report(f"Reading {self.name}", len(frames) / len(self.blocks))
        return pl.concat(frames)

    def then(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> "Sheet":
        return replace(self, blocks=tuple(block.then(change) for block in self.blocks))


def pick(frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """Some columns. Polars' own selection reads a name such as `*` or `^a$` as a pattern."""
    return pl.DataFrame([frame.get_column(name) for name in names])


def drawn(lines: Ints, share: float) -> Mask:
    """A random share of rows, by a hash of their lines (SplitMix64), so that smaller shares nest."""
    keys = lines.astype(np.uint64) * 0x9E3779B97F4A7C15
    keys = (keys ^ (keys >> 30)) * 0xBF58476D1CE4E5B9
    keys = (keys ^ (keys >> 27)) * 0x94D049BB133111EB
    return np.asarray(keys >> 11 < share * 2**53)


def strip_cells(frame: pl.DataFrame) -> pl.DataFrame:
    """All columns go end to end, because a call for each is slow in a wide table."""
    names = [name for name in frame.columns if name != LINE]
    cells = pl.concat([frame.get_column(name) for name in names]).alias("")
    cells = cells.str.strip_chars().replace("", None)
    stripped = [cells.slice(i * len(frame), len(frame)).alias(name) for i, name in enumerate(names)]
    return pl.DataFrame(stripped + ([frame[LINE]] if LINE in frame.columns else []))


def drop_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    if not all(cells.has_nulls() for cells in frame if cells.name != LINE):
        return frame
    empty = np.ones(len(frame), bool)
    for cells in frame:
        if cells.name != LINE and not (empty := empty & cells.alias("").is_null().to_numpy()).any():
            return frame
    return frame.filter(~empty)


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
    return replace(labelled, names=(*sheet.names, "label"))


def stack(sheets: Sequence[Sheet]) -> Sheet:
    """The rows of several sheets, with columns matched by name in any order and letter case."""
    first, *others = sheets
    if not others:
        return first
    spelling = {name.casefold(): name for name in first.names}
    blocks: list[Block] = []
    share = min(sheet.share for sheet in sheets)
    for sheet in sheets:
        if sheet.share > share:  # or a small file would outweigh a large one in a sample
            sheet = sheet.then(lambda frame: frame.filter(drawn(frame[LINE].to_numpy(), share)))
        renamed = {n: n if n in first.names else spelling.get(n.casefold(), n) for n in sheet.names}
        if odd := sorted(set(renamed.values()) ^ set(first.names)):
            raise UserError(f"{sheet.name} and {first.name} cannot be stacked: only one has {listing(odd)}")
        if len(set(renamed.values())) < len(renamed):
            raise UserError(f"{sheet.name} and {first.name} cannot be stacked: their columns differ")
        blocks += sheet.then(partial(_renamed, names=renamed)).blocks
    notes = tuple(f"{sheet.name}: {note}" for sheet in sheets for note in sheet.notes)
    return replace(
        first,
        name=f"{first.name} +{len(others)}",
        blocks=tuple(blocks),
        notes=notes,
        dialect=None,
        share=share,
    )


def edit_cells(sheet: Sheet, options: Options) -> Sheet:
    """Apply `map` and `missing`."""
    changes: dict[str, str | None] = dict.fromkeys(missing_cells(options.missing))
    splits = {each: map_splits(each) for each in options.map}
    present = _cells_among(sheet, [old for split in splits.values() for old in split])
    mapped = {each: olds[0] for each, split in splits.items() if (olds := [o for o in split if o in present])}
    changes |= {old: splits[each][old] or None for each, old in mapped.items()}
    if not changes:
        return sheet
    edited = sheet.then(lambda frame: frame.with_columns(pl.col(pl.String).replace(changes)))
    return replace(edited, mapped=frozenset(mapped))


def check_maps(options: Options, mapped: frozenset[str]) -> None:
    """Call this once training and test files are read, with the maps that matched in any of them."""
    for each in options.map:
        if each not in mapped:
            rest = tuple(other for other in options.map if other != each)
            raise UserError(
                f"`map='{each}'` matches no cell; write OLD=NEW with OLD as in the file", {"map": rest}
            )


def _renamed(frame: pl.DataFrame, names: Mapping[str, str]) -> pl.DataFrame:
    return pl.DataFrame([cells.alias(names.get(cells.name, cells.name)) for cells in frame])


def _cells_among(sheet: Sheet, wanted: Sequence[str]) -> set[str]:
    found: set[str] = set()
    for block in sheet.blocks if wanted else ():
        cells = pl.concat(block.load().drop(LINE).get_columns()).alias("")
        found.update(cells.filter(cells.is_in(wanted)).unique())
    return found
