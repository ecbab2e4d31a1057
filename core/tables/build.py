"""Cells to a table. Whatever is guessed or changed on the way becomes a note."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from core.arrays import Floats, Mask
from core.errors import UserError, listing
from core.options import Options
from core.progress import Progress, in_parallel
from core.sources import Source
from core.tables.conditions import select_rows, split_cut
from core.tables.kinds import Cells, conform_column, is_counter, type_column
from core.tables.numbers import plain_numbers
from core.tables.readers import read_sheets
from core.tables.readers.reading import Reading
from core.tables.sheet import LINE, Block, Sheet, edit_cells
from core.tables.table import Column, Kind, Table

PROBE_ROWS = 200


@dataclass(frozen=True)
class Scan:
    """Every column of a sheet, as numbers if it plainly is numbers, or else as cells."""

    rows: int
    numbers: Mapping[str, Floats]
    cells: Mapping[str, pl.Series]


def read_table(sources: Sequence[Source], options: Options, progress: Progress | None = None) -> Table:
    reading = Reading(options, progress or Progress())
    table = build_table(edit_cells(read_sheets(sources, reading), options), options, reading.progress)
    return select_rows(table, options)


def build_table(
    sheet: Sheet, options: Options, progress: Progress, like: Mapping[str, Column] | None = None
) -> Table:
    """`like` gives, by this sheet's names, the training columns that a test file's must follow."""
    like = like or {}
    wishes: dict[str, Kind] = {**sheet.declared, **{name: column.kind for name, column in like.items()}}
    wishes |= {sheet.find(name): "nominal" for name in options.nominal}
    wishes |= {sheet.find(name): "numeric" for name in options.numeric}
    ignored = {sheet.find(name) for name in options.ignore}
    target = sheet.find(split_cut(options.target, sheet.names)[0]) if options.target else sheet.names[-1]
    # The target goes the long way, which keeps the spelling of its numbers for the classes.
    quick = [n for n in sheet.names if wishes.get(n, "numeric") == "numeric" and n != target]
    scan = _scan(sheet, [] if options.decimal == "," else quick, progress)
    if not scan.rows:
        raise UserError(f"{sheet.name}: the table has no rows")

    notes, columns = list(sheet.notes), []
    for i, name in enumerate(sheet.names):
        progress.report(f"Reading {sheet.name}: columns", i / len(sheet.names))
        if name in scan.numbers:
            column = Column(like[name].name if name in like else name, "numeric", scan.numbers[name])
        elif name in like:
            column = conform_column(Cells.of(scan.cells[name]), like[name], options, notes)
        else:
            declared = sheet.declared.get(name) == "nominal"
            column = type_column(Cells.of(scan.cells[name]), wishes.get(name), options, declared, notes)
        # With no header at all, a missing name says nothing about a column.
        unnamed = name in sheet.unnamed and len(sheet.unnamed) < len(sheet.names) - 1
        if column.ordered and name not in wishes and is_counter(name, unnamed, column.data):
            column = replace(column, kind="id")
        columns.append(replace(column, ignored=True) if name in ignored else column)
    if left_out := [c.name for c in columns if c.kind in ("id", "text") and c.name != target]:
        notes.append(f"trees leave out names, ids and prose: {listing(left_out)} (--nominal puts one back)")
    return Table(sheet.name, tuple(columns), np.arange(scan.rows), tuple(notes), sheet.mapped)


def _scan(sheet: Sheet, candidates: list[str], progress: Progress) -> Scan:
    first = sheet.blocks[0].load()
    plain = _plain(first[candidates][:PROBE_ROWS]) if candidates and len(first) else []
    wordy = [*(set(sheet.names) - set(plain)), LINE]

    def parse(block: Block) -> tuple[pl.DataFrame, tuple[Floats, Mask] | None]:
        frame = first if block is sheet.blocks[0] else block.load()
        return frame[wordy], plain_numbers(frame[plain]) if plain else None

    numbers = np.empty((len(plain), sum(block.most_rows for block in sheet.blocks)))
    doubtful, frames, rows = np.zeros(len(plain), bool), [], 0
    for frame, parsed in in_parallel(parse, sheet.blocks):
        if parsed:
            numbers[:, rows : rows + len(frame)] = parsed[0]
            doubtful |= parsed[1]
        frames.append(frame)
        rows += len(frame)
        progress.report(f"Reading {sheet.name}", len(frames) / len(sheet.blocks))
    cells = pl.concat(frames).to_dict()
    if doubtful.any():
        cells |= sheet.frame(
            [name for name, odd in zip(plain, doubtful, strict=True) if odd], progress
        ).to_dict()
    return Scan(rows, {name: numbers[i, :rows] for i, name in enumerate(plain) if not doubtful[i]}, cells)


def _plain(probe: pl.DataFrame) -> list[str]:
    values, doubtful = plain_numbers(probe)
    keep = ~doubtful & ~np.isnan(values).all(axis=1)
    return [name for name, kept in zip(probe.columns, keep, strict=True) if kept]
