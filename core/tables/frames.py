"""Polars columns that have a type of their own, to and from a table's columns."""

import numpy as np
import polars as pl

from whyso.arrays import Floats
from whyso.tables.dates import DAY
from whyso.tables.numbers import EXACT_WHOLE
from whyso.tables.table import Column, Table

BOOLEAN = "boolean"  # the form of a column of truth values


def typed_column(cells: pl.Series) -> Column | None:
    """Numbers, dates, truth values and categories stay what they are. `None` for text and all else."""
    name, dtype = cells.name, cells.dtype
    if dtype == pl.Float32:  # by its shortest spelling, or 0.1 would become 0.10000000149
        cells = cells.cast(pl.String)
    if dtype.is_numeric():
        return Column(name, "numeric", _finite(cells), form=".")
    if isinstance(dtype, pl.Duration):
        return Column(name, "numeric", _finite(cells.dt.total_microseconds()) / 1e6, form=".")
    if isinstance(dtype, pl.Date | pl.Datetime):
        return Column(name, "date", _finite(cells.dt.epoch("us")) / 1e6)
    if not isinstance(dtype, pl.Boolean | pl.Categorical | pl.Enum):
        return None
    words, truths = cells.cast(pl.String), dtype == pl.Boolean
    values = tuple(words.drop_nulls().unique(maintain_order=True))
    codes = words.cast(pl.Enum(values)).to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
    return Column(name, "nominal", codes, values, exact_case=not truths, form=BOOLEAN * truths)


def to_frame(table: Table) -> pl.DataFrame:
    """The rows of a view. Whole numbers are integers, and moments at midnight are dates."""
    return pl.DataFrame([_series(column, table).alias(column.name) for column in table.columns])


def _series(column: Column, table: Table) -> pl.Series:
    data = column.data[table.rows]
    if not column.ordered:
        words = pl.Series([*column.values, None], dtype=pl.String).gather(data)
        return words == "true" if column.form == BOOLEAN else words
    known, numbers = data[~np.isnan(data)], pl.Series(data, nan_to_null=True)
    if column.kind == "date":
        moments = (numbers * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us"))
        return moments if (known % DAY).any() else moments.dt.date()
    return numbers if (known % 1).any() or (np.abs(known) >= EXACT_WHOLE).any() else numbers.cast(pl.Int64)


def _finite(cells: pl.Series) -> Floats:
    values = cells.cast(pl.Float64).to_numpy()
    return np.where(np.isfinite(values), values + 0.0, np.nan)
