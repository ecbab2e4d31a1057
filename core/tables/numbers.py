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

CURRENCY_NAMES = r"USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|kr\.?|zł"
CURRENCY = r"(?:US|[ACR]|AU|CA|HK|NZ)?\p{Sc}|" + CURRENCY_NAMES
SIGN_AND_CURRENCY = rf"^([-+]?)\s*(?:{CURRENCY})\s*|\s?(?:%|{CURRENCY})$"
# After a number: 12 kg, 20°C, 5m. Other single letters make codes, such as 2B.
UNIT = r"[0-9](\s+[°\p{L}][\p{L}/²³]{0,11}|[°\p{L}][\p{L}/²³]{1,11}|[gmshl°])$"
CODE = r"^(?:0[0-9]+|(?:0|[0-9]{2,})[eE][0-9]+)$"  # 08123 and 10E1, which nobody writes for a number
ZERO_AMOUNT = r"^(?:[$€£¥₹]\s*-|-\s*[$€£¥₹])$"  # in a spreadsheet's accounting format
LOOKALIKES = dict(zip("−–－０１２３４５６７８９．，％", "---0123456789.,%", strict=True))
GAP = r"[\s'’]"  # between thousands
EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234 and 1.234
# Cells such as 12,34 among many such as 38,038. Were these decimals, about a tenth would have two places.
SLIP_SHARE = 0.01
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
    units: tuple[str, ...] = ()  # the units, and the percent and currency signs, that were taken off
    mixed: bool = False  # whether some cells show a decimal point, and others a decimal comma


def show_number(value: float) -> str:
    """The shortest spelling that reads back as the same number."""
    return str(int(value)) if value.is_integer() and abs(value) < EXACT_WHOLE else repr(float(value))


def parse_number(text: str, decimal: str | None = None, units: tuple[str, ...] = ()) -> float | None:
    """One number that the user typed."""
    value = float(read_numbers(pl.Series([text.strip()]), decimal, known_units=units).values[0])
    return None if np.isnan(value) else value


def read_numbers(
    cells: pl.Series,
    decimal: str | None = None,
    usual: str = ".",
    known_units: tuple[str, ...] | None = (),
    thousands: str = "",
) -> Numbers:
    """`cells` are one column's, so that they can settle each other's decimal mark.

    `decimal` is forced, and `usual` is the fallback if the cells are ambiguous. A unit after the numbers
    is taken off if it is one of `known_units` or, where that is `None`, if nearly all have it.
    `thousands` is the mark that such a column is known to have had between thousands.
    """
    values, marks = finite_floats(cells), is_mark(cells)
    doubt, units, mixed = "", tuple[str, ...](), False
    if (decimal or usual) == "," or (np.isnan(values) & ~marks).any():
        units = _units(cells.filter(~marks), known_units)
        bare = bare_numbers(cells.str.replace(rf"\s*(?:{'|'.join(units)})$", "") if units else cells)
        by_comma = np.full(len(cells), decimal == ",")
        if decimal is None:
            points, commas = (
                _without_slips(bare, signs, mark, 1 if mark == thousands else SLIP_SHARE)
                for signs, mark in zip(decimal_signs(bare), ".,", strict=True)
            )
            shown, mixed = points.any() or commas.any(), bool(points.any() and commas.any())
            decimal = ("," if commas.sum() > points.sum() else ".") if shown else usual
            if mixed or not shown:
                doubt = next(iter(cells.filter(bare.str.contains(EITHER))[:1]), "")
                doubt = "" if thousands and thousands in doubt else doubt
            by_comma = commas | (~points & (decimal == ","))  # a cell that shows its mark keeps it
        values = _written_with(bare, ".")
        if by_comma.any():
            values = np.where(by_comma, _written_with(bare, ","), values)
        if not units:
            signs = cells.filter(~np.isnan(values)).str.extract(f"(%|{CURRENCY})")
            units = tuple(signs.drop_nulls().unique(maintain_order=True))
    return Numbers(values + 0.0, marks, decimal or usual, _are_codes(cells, values), doubt, units, mixed)


def is_mark(cells: pl.Series, marks: tuple[str, ...] = NUMBER_MARKS) -> Mask:
    """Which cells would mean "missing" in a column of numbers."""
    return cells.str.to_lowercase().is_in(marks).fill_null(True).to_numpy()


def bare_numbers(cells: pl.Series) -> pl.Series:
    """Without units, gaps between thousands, and other ways of writing a minus."""
    bare = (
        cells.str.replace_many(LOOKALIKES)
        .str.replace(ZERO_AMOUNT, "0")
        .str.replace(r"^(\p{Sc}?)\s*\((.*[0-9].*)\)$", "-${1}${2}")
        .str.replace(SIGN_AND_CURRENCY, "${1}")
        .str.replace(r"^([-+])\s+", "${1}")
    )
    spaced = bare.str.contains(rf"^[-+]?[1-9]\d{{0,2}}(?:{GAP}\d{{3}})+(?:[.,]\d+)?$").fill_null(False)
    return bare.str.replace_all(GAP, "").zip_with(spaced, bare) if spaced.any() else bare


def with_decimal_points(cells: pl.Series) -> pl.Series:
    """The cells of a file that has decimal commas, respelled to stand among those of one that has not."""
    text = cells.alias("")
    respelled = text.str.replace_many([".", ","], ["", "."]).str.replace(r"\.\d{3}\b", "${0}0")
    return respelled.zip_with(pl.Series(_matches(bare_numbers(text), WRITTEN[","])), text).alias(cells.name)


def decimal_signs(bare: pl.Series) -> tuple[Mask, Mask]:
    """The cells that are numbers only with a decimal point, and only with a decimal comma."""
    point, comma = (_matches(bare, WRITTEN[mark]) for mark in ".,")
    digits = _matches(bare, "[0-9]")
    return point & ~comma & digits, comma & ~point & digits


def _without_slips(bare: pl.Series, signs: Mask, mark: str, share: float) -> Mask:
    """A few mistyped cells must not turn all the thousands of their column into decimals."""
    if not signs.any() or _matches(bare.filter(signs), r"[.,]\d{3}$").any():
        return signs
    grouped = _matches(bare, EITHER.replace("[.,]", f"[{mark}]")).sum()
    return signs if signs.sum() >= share * grouped else np.zeros_like(signs)


def plain_numbers(cells: pl.Series, decimal: str) -> Floats:
    """The quick way for most cells. One that needs `read_numbers` becomes `EXACT_WHOLE` or more in size."""
    plain = cells
    if decimal == ",":
        plain = cells.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
    values = plain.cast(pl.Float64, strict=False).to_numpy(writable=True)
    whole = np.flatnonzero(values == np.floor(values))
    if len(whole):
        values[whole[_matches(cells if len(whole) == len(cells) else cells.gather(whole), CODE)]] = np.inf
    if np.count_nonzero(np.isnan(values)) > cells.null_count():
        unread = np.flatnonzero(np.isnan(values) & cells.is_not_null().to_numpy())
        values[unread[~is_mark(cells.gather(unread))]] = np.inf
    return values


def _are_codes(cells: pl.Series, values: Floats) -> bool:
    whole = _matches(cells, r"^[-+]?[0-9]+(?:[eE][0-9]+)?$")
    if not (whole | np.isnan(values)).all():
        return False
    return bool(_matches(cells, CODE).any() or (np.abs(values[whole]) >= EXACT_WHOLE).any())


def with_plurals(units: tuple[str, ...]) -> list[str]:
    """`year` and `years`, the longest first. But `ms` is not the plural of `m`."""
    stems = {*map(_singular, units)}
    return sorted(
        {*units, *stems, *(f"{each}s" for each in stems if len(each) > 1)}, key=lambda u: (-len(u), u)
    )


def _singular(unit: str) -> str:
    return unit.removesuffix("s") if len(unit) > 2 else unit


def _units(cells: pl.Series, known: tuple[str, ...] | None) -> tuple[str, ...]:
    """The spellings of the one unit that follows the numbers, such as `year` and `years`."""
    if known == ():
        return ()
    found = cells.str.extract(UNIT).str.strip_chars()
    if known:
        is_known = found.str.to_lowercase().is_in([unit.lower() for unit in with_plurals(known)])
        return tuple(found.filter(is_known).unique(maintain_order=True))
    units = found.drop_nulls().unique(maintain_order=True)[:10].to_list()
    stem = _singular(min(found.drop_nulls().mode(), default="").lower())
    units = [unit for unit in units if _singular(unit.lower()) == stem]
    count = found.is_in(units).sum()
    return tuple(units) if count > 1 and len(found) - count <= len(found) // 100 and stem != "th" else ()


def _written_with(bare: pl.Series, mark: str) -> Floats:
    plain = bare.str.replace_all("," if mark == "." else ".", "", literal=True)
    values = finite_floats(plain.str.replace(",", ".", literal=True))
    return np.where(_matches(bare, WRITTEN[mark]), values, np.nan)


def finite_floats(cells: pl.Series) -> Floats:
    values = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
    values[~np.isfinite(values)] = np.nan
    return values


def _matches(cells: pl.Series, pattern: str) -> Mask:
    return cells.str.contains(pattern.replace(r"\d", "[0-9]")).fill_null(False).to_numpy()
