"""Writing cells out as CSV, so that a spreadsheet shows text and never runs it."""

import re

import polars as pl

# A spreadsheet runs a cell that starts with one of these, even after white space...
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
# ...unless it is only a signed number (-5.50, -1,5, +3e4, -12%, -$5) or a run of dashes.
_HARMLESS = r"^ *(?:[+-] ?[$€£¥]?[0-9.,][0-9., ]*(?:[eE][+-]?[0-9]+)? ?[%$€£¥]?|-+|\+) *$"

_is_formula = re.compile(_FORMULA).match
_is_harmless = re.compile(_HARMLESS).fullmatch


def as_text(cell: str) -> str:
    """`cell`, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{cell}" if _is_formula(cell) and not _is_harmless(cell) else cell


def csv_text(frame: pl.DataFrame, header: bool = True) -> str:
    """`frame` as CSV, with `as_text` applied to its header and to every cell of text."""
    frame = frame.cast({pl.Categorical: pl.String, pl.Enum: pl.String})
    cells = pl.col(pl.String)
    runs = cells.str.contains(_FORMULA) & ~cells.str.contains(_HARMLESS)
    body = frame.with_columns(pl.when(runs).then("'" + cells).otherwise(cells).name.keep())
    # Written as a row, because escaping can make two names the same.
    names = pl.DataFrame([[as_text(name)] for name in frame.columns], orient="col")
    return names.write_csv(include_header=False) * header + body.write_csv(include_header=False)
