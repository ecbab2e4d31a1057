"""What pandas stores in forms of its own: periods and intervals in Parquet, and the orients of its JSON."""

import json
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
    data, schema, categories = whole.get("data", []), whole.get("schema"), set[str]()
    if (
        isinstance(data, list) and isinstance(names := whole.get("columns"), list) and _all(data, list)
    ):  # split
        names = [".".join(map(str, name)) if isinstance(name, list) else str(name) for name in names]
        return _indexed(whole.get("index"), [dict(zip(names, row, strict=False)) for row in data]), categories
    if (
        isinstance(schema, dict) and _all(data, dict) and _all(fields := schema.get("fields", []), dict)
    ):  # table
        categories = {str(each.get("name")) for each in fields if "enum" in each.get("constraints", ())}
        numbered = schema.get("primaryKey") == ["index"]
        return (_indexed([row.pop("index", None) for row in data], data) if numbered else data), categories
    if len(lists := [each for each in whole.values() if _all(each, dict)]) == 1 and not _all(data, list):
        return lists[0], categories  # as a web service wraps its rows
    if _all([*whole.values()], list) and len(set(map(len, whole.values()))) == 1:  # a list for each column
        return (dict(zip(whole, row, strict=True)) for row in zip(*whole.values(), strict=True)), categories
    if not _all([*whole.values()], dict) or not all(whole.values()):
        return [whole], categories
    inner = dict.fromkeys(chain.from_iterable(whole.values()))
    turned = {key: {name: cells.get(key) for name, cells in whole.items()} for key in inner}
    rows = max(turned, whole, key=_as_rows)  # the orients `columns` and `index`
    return _indexed(
        [int(key) if key.isdecimal() and str(int(key)) == key else key for key in rows], [*rows.values()]
    ), categories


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
