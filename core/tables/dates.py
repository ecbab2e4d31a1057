"""Dates as people write them, held as seconds since 1970-01-01 UTC."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from whyso.arrays import Floats

EPOCH = datetime(1970, 1, 1)
DAY = 86_400
FIRST_SECOND, LAST_SECOND = (datetime.min - EPOCH).total_seconds(), (datetime.max - EPOCH).total_seconds() - 1
MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {name[:end]: str(i) for i, name in enumerate(MONTHS.split(), 1) for end in (3, 4, None)}
# Most days of a month are past the 12th, so cells in the wrong order are slips if they are this rare.
SLIP_SHARE = 0.25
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
ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.]\d+)?)?(?:Z|[-+]\d\d(?::\d\d)?)?)?".replace(
    r"\d", "[0-9]"
)
# The letters of Java's date patterns, which ARFF uses.
STRFTIME = {letter: f"%{code}" for letter, code in zip("yYMdHkhmsaE", "YYmdHHIMSpa", strict=True)}
STRFTIME |= {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", ".": "%.f", "S": "%3f"}
STRFTIME |= dict.fromkeys("zZX", "%#z")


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
        differing = rows[np.abs(day_first - month_first) > 0]
        failures = {"dmy": np.isnan(day_first).sum(), "mdy": np.isnan(month_first).sum()}
        likelier = min(failures, key=failures.__getitem__) if failures["dmy"] != failures["mdy"] else ""
        if likelier and usual in failures and failures[usual] < SLIP_SHARE * len(differing):
            likelier = usual
        dotted = "dmy" if parts["mark"].str.starts_with(".").all() else ""  # dots go with the day first
        found = order or likelier or dotted or usual
        if found == "mdy":
            values[rows] = month_first
        elif not found and len(differing) <= len(cells) // 100:  # too few to leave the column out for
            values[differing] = np.nan
        elif not found:
            doubt = cells[int(differing[0])]
    return Dates(values, found, doubt)


def iso_spelling(cells: pl.Series, java_pattern: str) -> pl.Series:
    """Cells that follow a pattern such as `dd/MM/yyyy HH:mm`, spelled so that `read_dates` has no doubt."""

    def field(found: re.Match[str]) -> str:
        return found[1] if found[1] is not None else STRFTIME.get(found[0]) or STRFTIME.get(found[2], "")

    form = re.sub(r"'([^']*)'|(\.(?=S)|[A-Za-z])(?:\2|S)*", field, java_pattern)
    form = form if "%p" in form else form.replace("%I", "%H")
    absent = {"%Y": "1970", "%m": "1", "%d": "1", "%H": "0", "%M": "0"}  # Polars wants all of these
    for present in re.sub("%[bB]", "%m", form).replace("%y", "%Y").replace("%I", "%H").split("%"):
        absent.pop(f"%{present[:1]}", None)
    zoned = cells.str.replace(r"(UTC|GMT)([-+])", "$2").str.replace("UTC|GMT", "+0000")
    whole = zoned + "".join(f"|{value}" for value in absent.values())
    moments = whole.str.to_datetime("|".join([form, *absent]), time_unit="us", strict=False)
    return moments.dt.to_string("%Y-%m-%d %H:%M:%S%.f").fill_null(cells)


def in_range(seconds: Floats) -> Floats:
    """NaN outside the years 1 to 9999, where databases put their infinite dates."""
    return np.where((seconds >= FIRST_SECOND) & (seconds <= LAST_SECOND), seconds, np.nan)


def _seconds(parts: pl.DataFrame) -> Floats:
    """NaN where the parts name no real moment."""
    hour, minute, second, zone_hour, zone_minute = (
        pl.col(name).cast(pl.Float64).fill_null(0) for name in ("H", "M", "S", "zH", "zM")
    )
    year = pl.col("y").cast(pl.Int32)
    two_digits = pl.col("y").str.len_bytes() == 2
    year = pl.when(two_digits).then((year - FIRST_YEAR) % 100 + FIRST_YEAR).otherwise(year)
    month = pl.col("m").replace(MONTH_NUMBERS)
    day = pl.format("{}-{}-{}", year, month, "d" if "d" in parts.columns else pl.lit(1))
    hours = (hour % 12 + 12 * (pl.col("half") == "pm")).fill_null(hour)
    ahead = (zone_hour * 60 + zone_minute) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    midnight = day.str.to_date("%Y-%m-%d", strict=False).cast(pl.Float64) * DAY
    seconds = midnight + (hours * 60 + minute - ahead) * 60 + second.round(6)
    real = (hour <= 24) & (minute < 60) & (second <= 60)
    return in_range(parts.select(pl.when(real).then(seconds)).to_series().to_numpy())
