"""Reading test and prediction files the way the training table was read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from core.errors import UserError, listing
from core.options import Options
from core.progress import Progress
from core.sources import Source
from core.tables.build import build_table
from core.tables.readers import read_sheets
from core.tables.readers.reading import Reading
from core.tables.sheet import Sheet, edit_cells
from core.tables.table import Column, Table

ABOUT_TRAINING = ("target", "ignore", "nominal", "numeric", "where", "sample")


@dataclass(frozen=True)
class Schema:
    """The training table without its rows."""

    columns: tuple[Column, ...]
    missing: tuple[str, ...] = ()
    map: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Table, options: Options) -> "Schema":
        columns = tuple(
            replace(
                column, data=column.data[:0].copy(), values=column.values if column.kind == "nominal" else ()
            )
            for column in table.columns
        )
        return cls(columns, options.missing, options.map)


def read_like(
    sources: Sequence[Source], schema: Schema, options: Options, progress: Progress | None = None
) -> tuple[Table, Sheet]:
    """The typed table, and its cells as the files have them.

    Of `options`, only those about the file and its cells apply: the others were about the training table.
    """
    kept = {name: value for name, value in options.given().items() if name not in ABOUT_TRAINING}
    edits = {"missing": (*schema.missing, *options.missing), "map": (*schema.map, *options.map)}
    options = Options().changed(kept | edits)
    reading = Reading(options, progress or Progress(), [column.name for column in schema.columns])
    sheet = read_sheets(sources, reading)
    return build_table(edit_cells(sheet, options), options, reading.progress, _match(sheet, schema)), sheet


def require_columns(table: Table, names: Collection[str]) -> None:
    if absent := [name for name in names if name not in table.names]:
        raise UserError(
            f"{table.name}: the tree needs {listing(absent)}, but the file has {listing(table.names)}"
        )


def _match(sheet: Sheet, schema: Schema) -> dict[str, Column]:
    """By name in any letter case or, for a file with no header, by position."""
    if len(sheet.unnamed) == len(sheet.names) and len(schema.columns) - len(sheet.names) in (0, 1):
        return dict(zip(sheet.names, schema.columns, strict=False))
    exact = {column.name: column for column in schema.columns}
    folded = {column.name.casefold(): column for column in schema.columns if column.name not in sheet.names}
    return {
        name: column for name in sheet.names if (column := exact.get(name) or folded.get(name.casefold()))
    }
