"""Notes on a finished table: what was read as the file has it, but may not be what its writer meant."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from whyso.errors import listing
from whyso.tables.dataset import MAX_CLASSES, likely_targets
from whyso.tables.dates import DAY, show_date
from whyso.tables.table import Column, Table

TOTAL = re.compile(r"(?i)((grand |sub[- ]?)?totals?|sum):?")
MARGIN = re.compile(r"(?i)(all|overall|average|mean):?")  # which are ordinary values too
DATE_NAME = re.compile(r"(?i)date|datum|(?<![a-z])(day|dt|dob|when|born|time(stamp)?)(?![a-z])|_(at|on)$")
OUTCOME_NAME = re.compile(r"(?i)class|label|target|outcome|survived|churn(ed)?|attrition|exited|diagnosis")
ASIDE_NAME = re.compile(r"(?i)(remark|comment|note|memo|extra|misc)s?|source|description")
ANSWERS = {"yes", "no", "y", "n", "true", "false"}
SERIAL_1970 = 25_569  # Excel's number for 1970-01-01
ANY_SERIALS, RECENT_SERIALS = (10_000, 60_000), (40_000, 50_000)  # from 1927 to 2064, and from 2009 to 2036


def doubts_about(column: Column) -> Iterator[str]:
    if column.kind == "numeric" and _are_serial_dates(column):
        first = float(column.data[~column.missing()][0])
        yield (
            f"'{column.name}' stays numeric, but looks like Excel's numbers for dates: {column.show(first)} "
            f"would be {show_date((first // 1 - SERIAL_1970) * DAY)}; format it as dates and save again"
        )
    if column.ordered:
        return
    some = column.values if len(column.values) <= MAX_CLASSES else (*column.values[:3], *column.values[-3:])
    for value in some:
        if TOTAL.fullmatch(value) or (MARGIN.fullmatch(value) and _is_only_at_the_end(column, value)):
            yield f"{total_note(column.name, value)} (`where='{column.name}!={value}'` leaves it out)"
    if column.kind == "nominal" and len(column.values) <= MAX_CLASSES and (pair := _lookalikes(column)):
        odd, usual = pair
        yield f"'{column.name}': '{odd}' and '{usual}' are kept apart; `map='{odd}={usual}'` joins them"


def total_note(column: str, cell: str) -> str:
    return f"'{cell}' in '{column}' looks like a total, and counts as data"


def likelier_target(table: Table) -> Iterator[str]:
    """For a target that was taken only for being last."""
    if others := _likelier_targets(table):
        yield f"the target is the last column, '{table.target}', and not {listing(others)} (see `target`)"


def _likelier_targets(table: Table) -> Sequence[str]:
    first, last = table.columns[0], table.columns[-1]
    if OUTCOME_NAME.fullmatch(last.name) or last.name.lower() == "y":
        return []
    if named := [each.name for each in table.columns if each.usable and OUTCOME_NAME.fullmatch(each.name)]:
        return named
    if ASIDE_NAME.fullmatch(last.name):
        return [name for name in likely_targets(table) if name != last.name][:3]
    yes_or_no = first.usable and len(first.values) == 2 and {*map(str.lower, first.values)} <= ANSWERS
    return [first.name] if yes_or_no and len(np.unique(last.data[:1000])) > 2 else []


def _are_serial_dates(column: Column) -> bool:
    """Under a date's name, any plausible days. Under another, only recent ones that are not round amounts."""
    if column.data[0] < ANY_SERIALS[0] or column.form != ".":
        return False
    values, named = column.data[:1000][~column.missing(slice(1000))], DATE_NAME.search(column.name)
    least, most = ANY_SERIALS if named else RECENT_SERIALS
    if not len(values) or values.min() < least or values.max() > most:
        return False
    return bool(named or (len(values) >= 5 and not (values % 1).any() and np.any(values % 10)))


def _is_only_at_the_end(column: Column, value: str) -> bool:
    rows = np.flatnonzero(column.data == column.code(value))
    return len(rows) == 1 and len(column.data) > 5 and rows[0] >= len(column.data) - 2


def _lookalikes(column: Column) -> tuple[str, str] | None:
    """Two values that differ only in a final full stop, in spaces, or in the width of their letters."""
    seen: dict[str, str] = {}
    for value in sorted(column.values, key=lambda each: len(each.encode())):
        plain = " ".join(unicodedata.normalize("NFKC", value).split()).removesuffix(".")
        if (other := seen.setdefault(plain if column.exact_case else plain.lower(), value)) != value:
            return value, other
    return None
