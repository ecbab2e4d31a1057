"""Numbers as people write them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from whyso.arrays import Floats, Mask

MISSING = "?"
EXCEL_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!")
NUMBER_MARKS = (MISSING, "na", "n/a", "nan", "null", "-", "\\n", *EXCEL_ERRORS)  # in lower case
# What R, pandas, SAS and Stata write where float64 has no finite number. They are listed as odd cells,
# but however many there are, the column stays numeric.
NON_NUMBERS = ("inf", "-inf", "+inf", "infinity", "-infinity", "<na>", "nat", ".")
NO_FIGURES = (*NUMBER_MARKS, *NON_NUMBERS)
EXACT_WHOLE = 2**53

CURRENCY = r"(?:US|[ACR]|AU|CA|HK|NZ)?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|kr\.?|zł"
UNIT = rf"^([-+]?)(?:{CURRENCY})\s*|\s?(?:%|{CURRENCY})$"
ZERO_AMOUNT = r"^(?:[$€£¥₹]\s*-|-\s*[$€£¥₹])$"  # in a spreadsheet's accounting format
LOOKALIKES = dict(zip("−–－０１２３４５６７８９．，％", "---0123456789.,%", strict=True))
GAP = r"[\s'’]"  # between thousands
EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234 and 1.234
# Whole numbers with no mark fit both.
WRITTEN = {
    mark: rf"^[-+]?(?:\d*|[1-9]\d{{0,2}}(?:[{other}]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}})"
    rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?$"
    for mark, other in (".,", ",.")
}


@dataclass(frozen=True)
class Numbers:
    """A reading of some cells as numbers."""

    values: Floats  # NaN where a cell is none
    marks: Mask  # cells that say "missing"
    decimal: str
    codes: bool  # whole numbers that would not survive as float64, such as 08123
    doubt: str = ""  # a cell such as 1,234, if no other cell says which mark that is
    units: tuple[str, ...] = ()  # the percent and currency signs that were taken off


def show_number(value: float) -> str:
    """The shortest spelling that reads back as the same number."""
    return str(int(value)) if value.is_integer() and abs(value) < EXACT_WHOLE else repr(float(value))


def parse_number(text: str, decimal: str | None = None) -> float | None:
    """One number that the user typed."""
    value = float(read_numbers(pl.Series([text.strip()]), decimal).values[0])
    return None if np.isnan(value) else value


def read_numbers(cells: pl.Series, decimal: str | None = None, usual: str = ".") -> Numbers:
    """`cells` are one column's, so that they can settle each other's decimal mark.

    `decimal` is forced, and `usual` is the fallback if the cells are ambiguous.
    """
    values, marks = _floats(cells), is_mark(cells)
    doubt, units = "", tuple[str, ...]()
    if (decimal or usual) == "," or (np.isnan(values) & ~marks).any():
        bare = bare_numbers(cells)
        points, commas = decimal_signs(bare)
        by_comma = np.full(len(cells), decimal == ",")
        if decimal is None:
            decimal = "," if commas.sum() > points.sum() else "." if points.any() else usual
            by_comma = commas | (~points & (decimal == ","))
            if not (points.any() or commas.any()):
                doubt = next(iter(cells.filter(bare.str.contains(EITHER))[:1]), "")
        values = np.where(by_comma, _written_with(bare, ","), _written_with(bare, "."))
        changed = cells.filter(~np.isnan(values) & (bare != cells).fill_null(False).to_numpy())
        units = tuple(changed.str.extract(f"(%|{CURRENCY})").drop_nulls().unique(maintain_order=True))
    whole = _matches(cells, r"^[-+]?[0-9]+$")
    codes = (whole | np.isnan(values)).all() and (
        _matches(cells, r"^0[0-9]+$").any() or (np.abs(values[whole]) >= EXACT_WHOLE).any()
    )
    return Numbers(values + 0.0, marks, decimal or usual, bool(codes), doubt, units)


def is_mark(cells: pl.Series, marks: tuple[str, ...] = NUMBER_MARKS) -> Mask:
    """Which cells would mean "missing" in a column of numbers."""
    return cells.str.to_lowercase().is_in(marks).fill_null(True).to_numpy()


def bare_numbers(cells: pl.Series) -> pl.Series:
    """Without units, gaps between thousands, and other ways of writing a minus."""
    bare = (
        cells.str.replace_many(LOOKALIKES)
        .str.replace(ZERO_AMOUNT, "0")
        .str.replace(r"^(\p{Sc}?)\s*\((.*[0-9].*)\)$", "-${1}${2}")
        .str.replace(UNIT, "${1}")
    )
    spaced = bare.str.contains(rf"^[-+]?[1-9]\d{{0,2}}(?:{GAP}\d{{3}})+(?:[.,]\d+)?$").fill_null(False)
    return bare.str.replace_all(GAP, "").zip_with(spaced, bare) if spaced.any() else bare


def decimal_signs(bare: pl.Series) -> tuple[Mask, Mask]:
    """The cells that are numbers only with a decimal point, and only with a decimal comma."""
    point, comma = (_matches(bare, WRITTEN[mark]) for mark in ".,")
    digits = _matches(bare, "[0-9]")
    return point & ~comma & digits, comma & ~point & digits


def plain_numbers(cells: pl.Series, decimal: str) -> tuple[Floats, Mask]:
    """The quick way for most cells: their values, and which of them need `read_numbers`."""
    plain = (
        cells
        if decimal == "."
        else cells.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
    )
    values = plain.cast(pl.Float64, strict=False).to_numpy(writable=True)
    sizes = np.abs(values)
    doubtful = ~(sizes < EXACT_WHOLE)
    if cells.null_count():
        doubtful &= cells.is_not_null().to_numpy()
    if len(odd := np.flatnonzero(doubtful)):
        doubtful[odd] = ~is_mark(cells.gather(odd))
    if (whole := sizes == np.floor(sizes)).any():  # 007 is a code
        padded = (
            cells.str.starts_with("0") & (cells.str.len_bytes() > 1) & ~cells.str.starts_with(f"0{decimal}")
        )
        doubtful |= whole & padded.fill_null(False).to_numpy()
    values += 0.0  # turns -0.0 into 0.0
    return values, doubtful


def _written_with(bare: pl.Series, mark: str) -> Floats:
    plain = bare.str.replace_all("," if mark == "." else ".", "", literal=True)
    values = _floats(plain.str.replace(",", ".", literal=True))
    return np.where(_matches(bare, WRITTEN[mark]), values, np.nan)


def _floats(cells: pl.Series) -> Floats:
    values = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
    values[~np.isfinite(values)] = np.nan
    return values


def _matches(cells: pl.Series, pattern: str) -> Mask:
    return cells.str.contains(pattern.replace(r"\d", "[0-9]")).fill_null(False).to_numpy()
