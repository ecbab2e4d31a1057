"""A data frame as a table. Typed columns keep their types, and only text goes by the rules for files."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from whyso.options import Options
from whyso.reading.inference import IDENTIFIER, TypeInference, is_counter
from whyso.reading.scan import DistinctCells
from whyso.tables.frames import typed_column
from whyso.tables.schema import Schema
from whyso.tables.table import Column, Table


def table_of(frame: pl.DataFrame, name: str) -> Table:
    inference = TypeInference(name, Options())
    columns = [typed_column(cells) or inference.column(_text(cells, {}), None) for cells in frame]
    for i, column in enumerate(columns):
        if (
            column.kind == "numeric"
            and IDENTIFIER.search(column.name)
            and is_counter(column.name, False, column.data)
        ):
            columns[i] = replace(column, kind="id")
    return _table(name, columns, len(frame), inference)


def table_like(frame: pl.DataFrame, schema: Schema, name: str) -> Table:
    """The frame's columns that the schema names, each read as it was in training."""
    inference, replaced = TypeInference(name, Options()), schema.replacements()
    columns = []
    for like in schema.columns:
        if like.name in frame.columns:
            typed = typed_column(cells := frame.get_column(like.name))
            as_it_is = typed and typed.ordered and typed.kind == like.kind and not replaced
            columns.append(typed if typed and as_it_is else inference.conform(_text(cells, replaced), like))
    return _table(name, columns, len(frame), inference)


def _text(cells: pl.Series, replaced: dict[str, str | None]) -> DistinctCells:
    text = (cells.fill_nan(None) if cells.dtype.is_float() else cells).cast(pl.String).str.strip_chars()
    return DistinctCells.of(text.replace({"": None} | replaced))


def _table(name: str, columns: Sequence[Column], rows: int, inference: TypeInference) -> Table:
    return Table(name, tuple(columns), np.arange(rows), tuple(inference.notes))
