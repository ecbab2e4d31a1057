"""Cells as text, before any column has a kind. Every reader returns a `Sheet`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl

from core.errors import UserError, find_name, listing
from core.options import Options
from core.progress import Progress, in_parallel
from core.tables.dialect import Dialect
from core.tables.table import Kind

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
    mapped: frozenset[str] = frozenset()  # the `--map` options that matched a cell

    def find(self, name: str) -> str:
        """A column's name as the file spells it."""
        return self.names[find_name("column", name, self.names, self.name)]

    def frame(self, names: Sequence[str] | None = None, progress: Progress | None = None) -> pl.DataFrame:
        """All rows of some columns, and `LINE`."""
        wanted = [*(self.names if names is None else names), LINE]
        frames = []
        for frame in in_parallel(lambda block: block.load()[wanted], self.blocks):
            frames.append(frame)
            if progress:
                progress.report(f"Reading {self.name}", len(frames) / len(self.blocks))
        return pl.concat(frames)

    def then(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> "Sheet":
        return replace(self, blocks=tuple(block.then(change) for block in self.blocks))


def strip_cells(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))


def drop_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    if not frame.to_series(0).has_nulls():
        return frame
    return frame.filter(pl.any_horizontal(pl.col(pl.String).is_not_null()))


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
    blocks = list(first.blocks)
    for sheet in others:
        renamed = {n: n if n in first.names else spelling.get(n.casefold(), n) for n in sheet.names}
        if odd := sorted(set(renamed.values()) ^ set(first.names)):
            raise UserError(f"{sheet.name} and {first.name} cannot be stacked: only one has {listing(odd)}")
        blocks += sheet.then(partial(pl.DataFrame.rename, mapping=renamed)).blocks
    notes = tuple(f"{sheet.name}: {note}" for sheet in sheets for note in sheet.notes)
    return replace(
        first, name=f"{first.name} +{len(others)}", blocks=tuple(blocks), notes=notes, dialect=None
    )


def edit_cells(sheet: Sheet, options: Options) -> Sheet:
    """Apply `--map` and `--missing`."""
    changes: dict[str, str | None] = dict.fromkeys(token.strip() for token in options.missing)
    splits = {
        each: {each[:i].strip(): each[i + 1 :].strip() for i, char in enumerate(each) if char == "="}
        for each in options.map
    }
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
                f"--map '{each}' matches no cell; write OLD=NEW with OLD as in the file", {"map": rest}
            )


def _cells_among(sheet: Sheet, wanted: Sequence[str]) -> set[str]:
    found: set[str] = set()
    for block in sheet.blocks if wanted else ():
        cells = pl.concat(block.load().drop(LINE).get_columns())
        found.update(cells.filter(cells.is_in(wanted)).unique())
    return found
