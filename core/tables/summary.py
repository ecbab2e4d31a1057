"""What a view holds: its value sets, and its partitions."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from core.tables.conditions import split_cut, threshold_of
from core.tables.table import MISSING_LABEL, Cell, Column, Kind, Table

SHOWN_VALUES = 50


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    kind: Kind
    missing: int
    distinct: int
    values: tuple[Cell, ...]  # the first few, in the order first seen


@dataclass(frozen=True)
class Part:
    test: str
    table: Table


def summarise(table: Table, column: Column) -> ColumnSummary:
    present = column.data[table.rows][~column.missing(table.rows)]
    distinct = pl.Series(present).unique(maintain_order=True)
    first = distinct[:SHOWN_VALUES].to_list()
    values = first if column.ordered else [column.values[code] for code in first]
    return ColumnSummary(column.name, column.kind, len(table) - len(present), len(distinct), tuple(values))


def partition(table: Table, split: str) -> list[Part]:
    """Split on `COL` or `COL<=V`. A column that is split by value is gone from the parts."""
    name, cut = split_cut(split, table.names, "<=")
    column = table.column(name)
    data, missing = column.data[table.rows], column.missing(table.rows)
    if cut is None:
        rest, known = table.without(column.name), table.rows[~missing]
        order = np.argsort(data[~missing], kind="stable")
        groups = (
            np.split(known[order], np.flatnonzero(np.diff(data[~missing][order])) + 1) if len(known) else []
        )
        tests = [
            (f"= {column.show(column.cell(rows[0]))}", rows) for rows in sorted(groups, key=lambda g: g[0])
        ]
    else:
        rest, threshold = table, threshold_of(column, cut)
        shown = column.show(threshold)
        tests = [(f"<= {shown}", table.rows[data <= threshold]), (f"> {shown}", table.rows[data > threshold])]
    if missing.any():
        tests.append((f"= {MISSING_LABEL}", table.rows[missing]))
    return [Part(f"{column.name} {test}", rest.view(rows)) for test, rows in tests]


def median_of(table: Table, column: Column) -> float:
    """The lower median, which is a value that occurs."""
    return float(np.nanquantile(column.data[table.rows], 0.5, method="lower"))
