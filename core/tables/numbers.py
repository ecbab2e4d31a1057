"""Numbers as people write them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from core.arrays import Floats, Mask

MISSING = "?"
EXCEL_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!")
NUMBER_MARKS = (MISSING, "na", "n/a", "nan", "null", "-", "\\n", *EXCEL_ERRORS)  # in lower case
EXACT_WHOLE = 2**53


@dataclass(frozen=True)
class Numbers:
    """A reading of some cells as numbers."""

    values: Floats  # NaN where a cell is none
    marks: Mask  # cells that say "missing"
    decimal: str
    codes: bool  # whole numbers that would not survive as float64, such as 08123


def show_number(value: float) -> str:
    """The shortest spelling that reads back as the same number."""
    return str(int(value)) if value.is_integer() and abs(value) < EXACT_WHOLE else repr(float(value))


def parse_number(text: str, decimal: str | None = None) -> float | None:
    """One number that the user typed."""
    value = float(read_numbers(pl.Series([text.strip()]), decimal).values[0])
    return None if np.isnan(value) else value


def read_numbers(cells: pl.Series, decimal: str | None = None) -> Numbers:
    """`cells` are one column's, so that they can settle each other's decimal mark."""
    marks = cells.str.to_lowercase().is_in(NUMBER_MARKS).fill_null(True).to_numpy()
    if decimal is None:
        commas = cells.filter(cells.str.contains(r"^[-+]?[\d.]*,\d+$"))
        decimal = "," if len(commas) and not commas.str.contains(r"\d,\d{3}$").all() else "."
    grouping = r"\." if decimal == "," else ","
    grouped = cells.str.contains(rf"^[-+]?\d{{1,3}}({grouping}\d{{3}})+([.,]\d+)?$")
    plain = cells.str.replace_all(grouping, "").zip_with(grouped.fill_null(False), cells)
    plain = plain.str.replace(",", ".", literal=True) if decimal == "," else plain
    values = plain.cast(pl.Float64, strict=False).to_numpy(writable=True)
    values[~np.isfinite(values)] = np.nan
    whole = cells.str.contains(r"^[-+]?\d+$").fill_null(False).to_numpy()
    padded = cells.str.contains(r"^0\d+$").any()
    codes = (whole | np.isnan(values)).all() and (padded or (np.abs(values[whole]) >= EXACT_WHOLE).any())
    return Numbers(values + 0.0, marks, decimal, bool(codes))


def plain_numbers(frame: pl.DataFrame) -> tuple[Floats, Mask]:
    """The quick way for most numeric columns: their values, a row a column, and which need `read_numbers`."""
    cells = pl.concat(frame.get_columns())
    values = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
    doubtful = ~(np.abs(values) < EXACT_WHOLE)
    if len(odd := np.flatnonzero(doubtful)):
        doubtful[odd] = ~cells.gather(odd).str.to_lowercase().is_in(NUMBER_MARKS).fill_null(True).to_numpy()
    doubtful |= (values >= 1) & cells.str.starts_with("0").fill_null(False).to_numpy()
    shape = frame.width, frame.height
    return (values + 0.0).reshape(shape), doubtful.reshape(shape).any(axis=1)  # adding 0 turns -0.0 into 0.0
