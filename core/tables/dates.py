"""Dates as people write them, held as seconds since 1970-01-01 UTC."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from whyso.arrays import Floats

EPOCH = datetime(1970, 1, 1)
DAY = 86_400
LAST_SECOND = (datetime.max - EPOCH).total_seconds() - 1
MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {name[:end]: str(i) for i, name in enumerate(MONTHS.split(), 1) for end in (3, 4, None)}
FIRST_YEAR = 1969  # of the hundred that two digits can name, as in POSIX

_NAME = "(?P<m>[a-z]{3,9})\\.?"
_DAY = r"(?P<d>\d{1,2})(?:st|nd|rd|th)?"
_TIME = (
    r"(?:(?:t|,? +| at )(?P<H>\d{1,2}):(?P<M>\d{1,2})(?::(?P<S>\d{1,2}(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zH>\d\d):?(?P<zM>\d\d)?)?)?"
)
# Day and month may stand either way round in the last one.
SPELLINGS = (
    r"(?P<y>\d{4})[-/.年](?P<m>\d{1,2}|[a-z]{3,9})[-/.月](?P<d>\d{1,2})日?",
    r"(?P<y>\d{4})-(?P<m>\d\d)",
    rf"{_DAY}\.?[-/ ]?{_NAME}[-/, ]*(?P<y>\d{{4}}|\d\d)",
    rf"{_NAME}[-/ ]{_DAY}[-/, ]+(?P<y>\d{{4}}|\d\d)",
    rf"{_NAME}[-, ]+(?P<y>\d{{4}})",
    r"(?P<d>\d{1,2})(?P<mark>[-/]|\. ?)(?P<m>\d{1,2})(?:[-/]|\. ?)(?P<y>\d{4}|\d\d)",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_VERSION = r"^(\d\.\d+|\d+\.\d)\.\d\d$"  # 1.2.10 is no date, though 01.02.10 is
# The letters of Java's date patterns, which ARFF uses.
JAVA_FIELDS = {
    "y": "y",
    "Y": "y",
    "M": "m",
    "d": "d",
    "H": "H",
    "h": "H",
    "k": "H",
    "m": "M",
    "s": "S",
    "S": "f",
}


@dataclass(frozen=True)
class Dates:
    """A reading of some cells as dates."""

    values: Floats  # NaN where a cell is none
    order: str  # `dmy` or `mdy`, if any cell has both in figures before the year
    doubt: str  # a cell that could be either, if nothing settled the order


def show_date(seconds: float) -> str:
    """ISO 8601, with a time only if it has one."""
    moment = EPOCH + timedelta(seconds=seconds)
    return moment.isoformat(" ") if seconds % DAY else moment.date().isoformat()


def parse_date(text: str, order: str = "") -> float | None:
    """One date that the user typed."""
    dates = read_dates(pl.Series([text.strip()]), usual=order)
    return None if dates.doubt or np.isnan(dates.values[0]) else float(dates.values[0])


def read_dates(cells: pl.Series, order: str | None = None, usual: str = "") -> Dates:
    """One column's cells. `order` is forced, and `usual` is the fallback if the cells are ambiguous."""
    text = cells.str.to_lowercase()
    values, left = np.full(len(cells), np.nan), np.arange(len(cells))
    found, doubt = "", ""
    for spelling in SPELLINGS:
        pattern = f"^{_WEEKDAY}{spelling}{_TIME}$".replace(r"\d", "[0-9]")
        rest = text.gather(left)
        fits = (rest.str.contains(pattern) & ~rest.str.contains(_VERSION)).fill_null(False).to_numpy()
        if not fits.any():
            continue
        rows, left = left[fits], left[~fits]
        parts = rest.filter(fits).str.extract_groups(pattern).struct.unnest()
        values[rows] = day_first = _seconds(parts)
        if "mark" not in parts.columns:
            continue
        month_first = _seconds(parts.rename({"d": "m", "m": "d"}))
        lead = int(np.isnan(month_first).sum()) - int(np.isnan(day_first).sum())
        # Those who write dots put the day first.
        dotted = "dmy" if parts["mark"].str.starts_with(".").all() else ""
        found = order or ("dmy" if lead > 0 else "mdy" if lead < 0 else dotted or usual)
        if found == "mdy":
            values[rows] = month_first
        elif not found and len(differing := rows[np.abs(day_first - month_first) > 0]):
            doubt = cells[int(differing[0])]
    return Dates(values, found, doubt)


def iso_spelling(cells: pl.Series, java_pattern: str) -> pl.Series:
    """Cells that follow a pattern such as `dd/MM/yyyy HH:mm`, spelled so that `read_dates` has no doubt."""
    pattern, fields = (
        "",
        {"y": "1970", "m": "1", "d": "1", "H": "0", "M": "0", "S": "0", "f": "0", "a": "", "z": ""},
    )
    for found in re.finditer(r"'([^']*)'|([A-Za-z])\2*|.", java_pattern):
        token, letter = found[0], found[2]
        field = JAVA_FIELDS.get(letter) or {"a": "a", "z": "z", "Z": "z", "X": "z"}.get(letter)
        if not letter:
            pattern += pl.escape_regex(token if found[1] is None else found[1])
        elif not field or fields[field].startswith("$"):
            pattern += r"\w+"
        else:
            words = field in "az" or token.startswith("MMM")
            digits = r"\d{4}|\d\d" if field == "y" else r"\d+" if field == "f" else r"\d{1,2}"
            pattern += f"(?P<{field}>" + (r"[-+:\w]+" if words else digits) + ")"
            fields[field] = f"${{{field}}}"
    iso = cells.str.replace(f"^{pattern}$", "{y}-{m}-{d} {H}:{M}:{S}.{f}{a}{z}".format(**fields))
    return iso.str.replace(r"^(69|[7-9]\d)-", "19${1}-").str.replace(r"^(\d\d)-", "20${1}-")


def _seconds(parts: pl.DataFrame) -> Floats:
    """NaN where the parts name no real moment."""

    def part(name: str, absent: float = 0) -> Floats:
        if name not in parts.columns:
            return np.full(len(parts), float(absent))
        cells = parts[name].replace(MONTH_NUMBERS) if name == "m" else parts[name]
        return cells.fill_null(str(absent)).cast(pl.Float64, strict=False).fill_null(-1).to_numpy()

    year, month, day, hour, minute, second = (
        part("y"),
        part("m"),
        part("d", 1),
        part("H"),
        part("M"),
        part("S"),
    )
    year = np.where(parts["y"].str.len_bytes().to_numpy() == 2, (year - FIRST_YEAR) % 100 + FIRST_YEAR, year)
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    first, following = (
        each.astype("datetime64[D]").astype(np.int64) for each in (months, months + np.timedelta64(1, "M"))
    )
    real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    real &= (year >= 1) & (hour <= 24) & (minute < 60) & (second <= 60)
    half = parts["half"].replace_strict({"am": 0, "pm": 12}, default=-1).fill_null(-1).to_numpy()
    hour = np.where(half < 0, hour, hour % 12 + half)
    ahead = (part("zH") * 60 + part("zM")) * np.where(parts["sign"].eq_missing("-").to_numpy(), -1, 1)
    seconds = (first + day - 1) * DAY + (hour * 60 + minute - ahead) * 60 + second.round(6)
    return np.where(
        real & (seconds <= LAST_SECOND) & (seconds >= (datetime.min - EPOCH).total_seconds()), seconds, np.nan
    )
