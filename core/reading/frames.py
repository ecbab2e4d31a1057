"""A data frame as a table, by the same rules as a typed file."""

from dataclasses import replace

import numpy as np
import polars as pl

from whyso.options import Options
from whyso.reading.ids import IDENTIFIER, is_counter
from whyso.reading.inference import TypeInference
from whyso.reading.replacing import edited
from whyso.tables.schema import Schema
from whyso.tables.table import Table


def table_of(frame: pl.DataFrame, name: str) -> Table:
    inference = TypeInference(name, Options())
    columns = [inference.column(cells, None) for cells in frame]
    for i, column in enumerate(columns):
        if column.kind == "numeric" and IDENTIFIER.search(column.name) and is_counter(column, False, False):
            columns[i] = replace(column, kind="id")
    return Table(name, tuple(columns), np.arange(len(frame)), tuple(inference.notes))


def table_like(frame: pl.DataFrame, schema: Schema, name: str) -> Table:
    """The frame's columns that the schema names, each read as it was in training."""
    inference, changes = TypeInference(name, Options(missing=schema.missing)), schema.replacements()
    columns = [
        inference.conform(edited(frame.get_column(like.name), changes, None), like)
        for like in schema.columns
        if like.name in frame.columns
    ]
    return Table(name, tuple(columns), np.arange(len(frame)), tuple(inference.notes))
