"""Reading test and prediction files the way the training table was read."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from whyso.errors import UserError
from whyso.options import Options
from whyso.progress import Progress
from whyso.reading.build import build_table
from whyso.reading.clean import CleanFile
from whyso.reading.context import ReadContext
from whyso.reading.formats import read_sheets
from whyso.reading.header import FIGURE, NO_HEADER
from whyso.reading.replacing import edit_cells
from whyso.reading.scan import Scan, Scanner
from whyso.reading.sheet import Sheet
from whyso.reading.sources import Source
from whyso.reading.streaming import NotClean
from whyso.tables.conditions import with_test_column
from whyso.tables.schema import Schema
from whyso.tables.table import Column, Table

ABOUT_TRAINING = ("target", "columns", "ignore", "nominal", "numeric", "where", "sample")


def read_like(
    sources: Sequence[Source], schema: Schema, options: Options, progress: Progress | None = None
) -> tuple[Table, Callable[[], Sheet]]:
    """The typed table, and a call for its cells as the files have them, which a clean file must read again.

    Of `options`, only those about the file and its cells apply: the others were about the training table.
    """
    kept = {name: value for name, value in options.given().items() if name not in ABOUT_TRAINING}
    edits = {"missing": (*schema.missing, *options.missing), "map": (*schema.map, *options.map)}
    options = Options().changed(kept | edits)
    context = ReadContext(
        options,
        progress or Progress(),
        [column.name for column in schema.columns],
        familiar=partial(_familiar, schema),
    )
    with suppress(NotClean):
        clean = CleanFile(sources, context)
        return _table_like(clean.head, schema, context, clean.scan), partial(read_sheets, sources, context)
    sheet = read_sheets(sources, context)
    return _table_like(edit_cells(sheet, options), schema, context, Scanner.scan), lambda: sheet


def _table_like(sheet: Sheet, schema: Schema, context: ReadContext, scan: Callable[[Scanner], Scan]) -> Table:
    like, notes = _match(sheet, schema), sheet.notes
    if any(name.casefold() != column.name.casefold() for name, column in like.items()):
        notes = (*(note for note in notes if note != NO_HEADER), "columns were matched by their places")
    roles = {name: "target" for name, column in like.items() if column.name == schema.target}
    table = build_table(
        replace(sheet, notes=notes, roles=roles), context.options, context.progress, like, scan
    )
    if schema.target and not table.has(schema.target):
        with suppress(UserError):  # the target may be a test, of a column that this file may have
            table = with_test_column(table, schema.target)
    return table


def _familiar(schema: Schema, row: Sequence[str]) -> int:
    """How many of a row's cells could be values of the training columns in their places."""
    return sum(
        bool(FIGURE.fullmatch(cell)) if column.ordered else column.code(cell) is not None
        for cell, column in zip(row, schema.in_place(len(row)) or schema.columns, strict=False)
    )


def _match(sheet: Sheet, schema: Schema) -> dict[str, Column]:
    """By name in any letter case or, where either file has no header, by position."""
    exact = {column.name: column for column in schema.columns}
    folded = {name.casefold(): exact[name] for name in exact.keys() - set(sheet.names)}
    named = {
        name: column
        for name in sheet.names
        if (column := exact.get(name) or folded.pop(name.casefold(), None))
    }
    made_up = all(column.name in (f"col{i}", "label") for i, column in enumerate(schema.columns))
    if sheet.headless or (made_up and not named.keys() - {"label"}):
        return dict(zip(sheet.names, schema.in_place(len(sheet.names)), strict=False)) or named
    return named
