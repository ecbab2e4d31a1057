"""What pandas stores in forms of its own: periods and intervals in Parquet, and the orients of its JSON."""

import json
import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from whyso.tables.dates import MONTH_NUMBERS
from whyso.tables.frames import spelled

MONTHS_IN = {"M": 1, "Q": 3, "Y": 12, "A": 12}
CLOCK_UNITS = {"D": "D", "h": "h", "H": "h", "min": "m", "T": "m", "s": "s", "S": "s", "ms": "ms", "us": "us"}
WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
INDEX = "__index_level_0__"  # pandas' name for an index that has none


def unwrapped(cells: pl.Series) -> pl.Series:
    """An Arrow extension type as a plain one: a period is its first moment, and an interval a category."""
    if not isinstance(cells.dtype, pl.BaseExtension):
        return cells
    kind, about, stored = cells.dtype.ext_name(), cells.dtype.ext_metadata() or "{}", cells.ext.storage()
    if kind == "pandas.period":
        return _period_starts(stored, json.loads(about)["freq"])
    if kind != "pandas.interval":
        return stored
    closed, (low, high) = json.loads(about)["closed"], map(spelled, stored.struct.unnest())
    text = "(["[closed in ("left", "both")] + low + ", " + high + ")]"[closed in ("right", "both")]
    return text.cast(pl.Categorical).alias(cells.name)


def _period_starts(ordinals: pl.Series, frequency: str) -> pl.Series:
    """Periods are counted from 1970. A frequency such as Q-MAR or W-SUN says where its years or weeks end."""
    unit, _, end = frequency.lstrip("0123456789").partition("-")
    counts = ordinals.fill_null(0).to_numpy()
    if unit in MONTHS_IN:
        starts = (counts * MONTHS_IN[unit] + int(MONTH_NUMBERS.get(end.lower(), 12)) - 12).astype("M8[M]")
    elif unit == "W":
        starts = (counts * 7 - 10 + WEEKDAYS.index(end or "SUN")).astype("M8[D]")
    elif unit in CLOCK_UNITS:
        starts = counts.astype(f"M8[{CLOCK_UNITS[unit]}]")
    else:
        return ordinals
    return pl.Series(ordinals.name, np.where(ordinals.is_null(), np.datetime64("NaT", "us"), starts))


def oriented_rows(whole: dict[str, Any]) -> tuple[Iterable[dict[str, Any]], set[str]]:
    """The rows of a JSON file that is one object, and the columns that it declares to be categories."""
    schema, data = whole.get("schema"), whole.get("data", [])
    if not (isinstance(schema, dict) and _all(data, dict) and _all(schema.get("fields"), dict)):
        return _rows_in(whole), set()
    categories = {str(each.get("name")) for each in schema["fields"] if "enum" in each.get("constraints", ())}
    index = [row.pop("index", None) for row in data] if schema.get("primaryKey") == ["index"] else None
    return _indexed(index, data), categories  # the orient `table`


def _rows_in(whole: dict[str, Any]) -> Iterable[dict[str, Any]]:
    parts, data, names = [*whole.values()], whole.get("data", []), whole.get("columns")
    if isinstance(names, list) and _all(data, list):  # the orient `split`
        names = [".".join(map(str, name)) if isinstance(name, list) else str(name) for name in names]
        return _indexed(whole.get("index"), [dict(zip(names, row, strict=False)) for row in data])
    lists: list[list[dict[str, Any]]] = [each for each in parts if _all(each, dict)]
    if len(lists) == 1:  # as a web service wraps its rows
        return lists[0]
    if _all(parts, list) and len(set(map(len, parts))) == 1:  # a list for each column
        return (dict(zip(whole, row, strict=True)) for row in zip(*parts, strict=True))
    if not _all(parts, dict) or not all(parts):
        return [whole]
    inner = dict.fromkeys(chain.from_iterable(parts))
    turned = {key: {name: cells.get(key) for name, cells in whole.items()} for key in inner}
    rows = max(turned, whole, key=_as_rows)  # the orients `columns` and `index`
    index = [int(key) if re.fullmatch("0|[1-9][0-9]{0,17}", key) else key for key in rows]
    return _indexed(index, [*rows.values()])


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(each, kind) for each in values)


def _as_rows(rows: Mapping[str, dict[str, Any]]) -> tuple[bool, bool, int]:
    """How much these look like rows: each column has one type, the keys are numbers, and they are many."""
    types = {
        (name, float if type(cell) is int else type(cell))
        for row in rows.values()
        for name, cell in row.items()
        if cell is not None
    }
    return len(types) == len({name for name, _ in types}), all(map(str.isdecimal, rows)), len(rows)


def _indexed(index: Any, rows: list[dict[str, Any]]) -> Iterable[dict[str, Any]]:
    """An index leads the columns, unless it is only 0, 1, 2, …"""
    if not isinstance(index, list) or index == list(range(len(index))):
        return rows
    return ({INDEX: key, **row} for key, row in zip(index, rows, strict=False))
