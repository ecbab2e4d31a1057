"""Numbers read by taking out their symbols, which is all that an exported tree can do."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from whyso.arrays import Floats
from whyso.tables.numbers import Numbers, finite_floats

SIGNS = {"(": "-", "−": "-", "–": "-"}
TRUTHS = {"true": 1.0, "false": 0.0}


def respelling(form: str) -> dict[str, str]:
    """The characters to replace, in order, to make plain numbers of a column with this `form`."""
    changes = {symbol: SIGNS.get(symbol, "") for symbol in form[1:]}
    return changes | {".": "", ",": "."} if form[:1] == "," else changes


def misplaced(form: str) -> list[str]:
    """Patterns for a symbol that `respelling` must not take out, as in `1,2` or `3€50`.

    They are for a text with `_` at both ends, and use only what SQLite's GLOB has too: classes and `.*`.
    """
    decimal, symbols = form[:1], sorted({*respelling(form)} - {form[:1]})
    mark = "".join(each for each in symbols if each in ".,'’" or each.isspace())  # between thousands
    point, sign = "".join({*mark} & {*".,"}), "".join(each for each in symbols if each not in mark)
    patterns = [f"9.*[{sign}].*9"] if sign else []  # 9 stands for any digit
    if mark:
        patterns += [f"9[{mark}]9[^0-9]", f"9[{mark}]99[^0-9{point}]", f"9[{mark}]9999", f"9999[{mark}]9"]
        patterns += [f"[^0-9]0[{mark}]9", f"9[{decimal}{mark}][{mark}]9", f"[{decimal}].*9[{mark}]9"]
    if point:
        patterns.append(f"[^0-9r][{point}]9")  # but kr.5 is five kroner
    return [re.sub("(?<!-)9", "[0-9]", each) for each in patterns]


def form_of(cells: pl.Series, numbers: Numbers) -> tuple[str, bool]:
    """The decimal mark and the other symbols in the numbers, and whether `respelling` reads them all."""
    if np.array_equal(finite_floats(cells), numbers.values, equal_nan=True) and numbers.decimal == ".":
        return ".", True
    rest = cells.filter(~np.isnan(numbers.values)).str.replace_all("[eE][-+]?[0-9]|[-+0-9]", "")
    form = numbers.decimal + "".join(sorted({*"".join(rest.unique())} - {numbers.decimal}))
    return form, np.array_equal(_respelled(cells, form), numbers.values, equal_nan=True)


def as_exports_read(cells: pl.Series, numbers: Numbers, form: str) -> Numbers:
    """With the unread cells that an exported tree reads: `true` as 1, and a slip such as `12%%`."""
    unread = np.flatnonzero(np.isnan(numbers.values))
    odd, values = cells.gather(unread), numbers.values.copy()
    truths = odd.str.to_lowercase().replace_strict(TRUTHS, default=np.nan, return_dtype=pl.Float64).to_numpy()
    values[unread] = np.fmax(truths, _respelled(odd, form))
    return replace(numbers, values=values)


def _respelled(cells: pl.Series, form: str) -> Floats:
    if not (changes := respelling(form)):
        return finite_floats(cells)
    is_misplaced = ("_" + cells + "_").str.contains("|".join(misplaced(form))).fill_null(False).to_numpy()
    return np.where(is_misplaced, np.nan, finite_floats(cells.str.replace_many(changes).str.strip_chars()))
