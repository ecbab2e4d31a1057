"""Numbers read by taking out their symbols, which is all that an exported tree can do."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from whyso.arrays import Floats
from whyso.tables.numbers import Numbers, finite_floats, with_plurals
from whyso.tables.table import Column

WORD = r"[°\p{L}][\p{L}/²³]*"
SIGNS = {"(": "-", "−": "-", "–": "-"}
TRUTHS = {"true": 1.0, "false": 0.0}


def respelling(column: Column) -> dict[str, str]:
    """What to replace, in order, to make plain numbers of a column's cells."""
    changes = dict.fromkeys(with_plurals(column.units), "") | {
        symbol: SIGNS.get(symbol, "") for symbol in column.form[1:] if symbol not in "".join(column.units)
    }
    return changes | {".": "", ",": "."} if column.form[:1] == "," else changes


def misplaced(column: Column) -> list[str]:
    """Patterns for a symbol that `respelling` must not take out, as in `1,2`, `3€50`, or `5 mm` among metres.

    They are for a text with `_` at both ends, and use only what SQLite's GLOB has too: classes and `.*`.
    """
    decimal = column.form[:1]
    symbols = sorted({*"".join(respelling(column))} - {decimal})
    mark = "".join(each for each in symbols if each in ".,'’" or each.isspace())  # between thousands
    point, sign = "".join({*mark} & {*".,"}), "".join(each for each in symbols if each not in mark)
    patterns = [f"9.*[{sign}].*9"] if sign else []  # 9 stands for any digit
    patterns += [f"{unit}.*{unit}" for unit in with_plurals(column.units)]
    if mark:
        patterns += [f"9[{mark}]9[^0-9]", f"9[{mark}]99[^0-9{point}]", f"9[{mark}]9999", f"9999[{mark}]9"]
        patterns += [f"[^0-9]0[{mark}]9", f"9[{decimal}{mark}][{mark}]9", f"[{decimal}].*9[{mark}]9"]
    if point:
        patterns.append(f"[^0-9r][{point}]9")  # but kr.5 is five kroner
    return [re.sub("(?<!-)9", "[0-9]", each) for each in patterns]


def with_form(column: Column, cells: pl.Series, numbers: Numbers) -> Column:
    """With the decimal mark, symbols and units of its cells, and whether `respelling` reads them all."""
    if np.array_equal(finite_floats(cells), numbers.values, equal_nan=True) and numbers.decimal == ".":
        return replace(column, form=".")
    rest = cells.filter(~np.isnan(numbers.values)).str.replace_all("[eE][-+]?[0-9]|[-+0-9]", "").unique()
    form = numbers.decimal + "".join(sorted({*"".join(rest)} - {numbers.decimal}))
    units = sorted({word for words in rest.str.extract_all(WORD).to_list() for word in words})
    column = replace(column, form=form, units=tuple(units))
    return replace(column, regular=np.array_equal(_respelled(cells, column), numbers.values, equal_nan=True))


def as_exports_read(cells: pl.Series, numbers: Numbers, like: Column) -> Numbers:
    """With the unread cells that an exported tree reads: `true` as 1, and a slip such as `12%%`."""
    unread = np.flatnonzero(np.isnan(numbers.values))
    odd, values = cells.gather(unread), numbers.values.copy()
    truths = odd.str.to_lowercase().replace_strict(TRUTHS, default=np.nan, return_dtype=pl.Float64).to_numpy()
    values[unread] = np.fmax(truths, _respelled(odd, like)) if like.regular else truths
    return replace(numbers, values=values)


def _respelled(cells: pl.Series, like: Column) -> Floats:
    if not (changes := respelling(like)):
        return finite_floats(cells)
    is_misplaced = ("_" + cells + "_").str.contains("|".join(misplaced(like))).fill_null(False).to_numpy()
    for old, new in changes.items():
        cells = cells.str.replace_all(old, new, literal=True)
    return np.where(is_misplaced, np.nan, finite_floats(cells.str.strip_chars()))
