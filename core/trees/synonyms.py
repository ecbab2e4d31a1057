"""Other spellings that new rows may have for a training column's words and gaps.

A table that has been through pandas, a spreadsheet or a database has `1` for `yes`, `7` for `007`, and an
empty cell for `None`. Predictions and exports both follow the rules here, which is why they agree.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from whyso.tables.numbers import EXACT_WHOLE, MISSING
from whyso.tables.table import Column, fold
from whyso.trees.conditions import route_attributes
from whyso.trees.tree import MISSING_KEY, Tree

PLAIN_NUMBER = r"[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]+)?"
CLOCK = re.compile(r"(?:(?P<day>\d{4}-\d\d-\d\d)[T ])?(?P<hour>\d\d?)(?P<minute>:\d\d)(?P<second>:\d\d)?")
# The words that pandas' `read_csv` loads as missing, by its documented `na_values`.
PANDAS_MISSING = (
    *("NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "None"),
    *("#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN"),
)
TRUE_WORDS, FALSE_WORDS = ("yes", "true", "y", "t", "on", "1"), ("no", "false", "n", "f", "off", "0")


def codes_of(column: Column, words: Sequence[str]) -> list[int]:
    """By the word itself, else by its `synonyms`, else by its number. Unseen words share the next code."""
    if ignores_quotes(column):
        words = [word.strip("'") for word in words]
    known = [column.code(word) for word in words]
    others, by_number = (synonyms(column), codes_by_number(column)) if None in known else ({}, {})

    def other(word: str) -> int:
        number = as_number(word)
        unnamed = len(column.values) if number is None else by_number.get(number, len(column.values))
        return others.get(word if column.exact_case else fold(word), unnamed)

    return [other(word) if code is None else code for word, code in zip(words, known, strict=True)]


def synonyms(column: Column) -> dict[str, int]:
    """The code, or `MISSING_KEY`, for each other spelling. These are folded, unless letter case matters."""
    found = dict.fromkeys(("", MISSING), MISSING_KEY)
    if column.has_synonyms:
        found |= dict.fromkeys(PANDAS_MISSING, MISSING_KEY)
        for code, spellings in _truths(column).values():
            found |= {case: code for each in spellings for case in (each, each.title(), each.upper())}
    for code, word in enumerate(column.values):
        for spelling in _same_times(word) if column.has_synonyms else _with_or_without_point(word):
            found.setdefault(spelling, code)
    return {
        text if column.exact_case else fold(text): code
        for text, code in found.items()
        if column.code(text) is None
    }


def codes_by_number(column: Column) -> dict[float, int]:
    """The code for a number, however that is spelled. Of `7` and `07`, the plain one has it."""
    if not column.has_synonyms:
        return {}
    found = {number: code for number, (code, _) in _truths(column).items()}
    shortest_last = sorted(enumerate(column.values), key=lambda each: -len(each[1]))
    return found | {number: code for code, word in shortest_last if (number := as_number(word)) is not None}


def ignores_quotes(column: Column) -> bool:
    """Whether single quotes round a cell, which Weka writes and other loaders leave on, mean nothing."""
    return column.has_synonyms and all(word == word.strip("'") for word in column.values)


def as_number(word: str) -> float | None:
    """What a loader makes of a code, unless that is so long that it would merge with its neighbours."""
    is_exact = re.fullmatch(PLAIN_NUMBER, word) and abs(float(word)) < EXACT_WHOLE
    return float(word) if is_exact else None


def gap_like_codes(column: Column) -> list[int]:
    """The words, such as `None`, that pandas cannot tell from an empty cell."""
    written = {column.spellings[word] for word in PANDAS_MISSING if word in column.spellings}
    written |= {*PANDAS_MISSING} & {*column.values}
    return sorted(code for word in written if (code := column.code(word)) is not None)


def with_gap_routes(tree: Tree) -> Tree:
    """Where a split has a branch for a gap or for a word such as `None`, but not for both, both take it."""
    if tree.shares_missing:  # a gap goes down every branch
        return tree
    parents, asked = tree.parent[tree.route_child], route_attributes(tree)
    children, keys = [], []
    for attribute in tree.used:
        column = tree.attributes[attribute]
        if not column.has_synonyms or not (words := gap_like_codes(column)):
            continue
        alike = [MISSING_KEY, *words]
        child_by_key: dict[int, dict[int, int]] = {}  # for each split
        for route in np.flatnonzero((asked == attribute) & np.isin(tree.route_key, alike)):
            child_by_key.setdefault(parents[route], {})[tree.route_key[route]] = tree.route_child[route]
        for routed in child_by_key.values():
            lacking = [key for key in alike if key not in routed]
            keys += lacking
            children += [routed[min(routed)]] * len(lacking)
    if not keys:
        return tree
    return replace(
        tree, route_child=np.append(tree.route_child, children), route_key=np.append(tree.route_key, keys)
    )


def word_for_gaps(tree: Tree, attribute: int) -> str | None:
    """The word that a gap is taken for, if the tree has branches for that word and none for gaps."""
    column = tree.attributes[attribute]
    if tree.shares_missing or not column.has_synonyms or not (codes := gap_like_codes(column)):
        return None
    keys = tree.route_key[route_attributes(tree) == attribute]
    routed = [code for code in codes if code in keys]
    return column.values[routed[0]] if routed and MISSING_KEY not in keys else None


def _truths(column: Column) -> dict[float, tuple[int, tuple[str, ...]]]:
    """For 1 and 0, the code of the column's word for it, and the words that mean the same."""
    words = {code: word.lower() for code, word in enumerate(column.values) if word not in PANDAS_MISSING}
    sides = {1.0: TRUE_WORDS, 0.0: FALSE_WORDS}
    counts = [sum(word in names for word in words.values()) for names in sides.values()]
    is_binary = max(counts) <= 1 and sum(counts) == len(words)
    found: dict[float, tuple[int, tuple[str, ...]]] = {}
    for number, names in sides.items():
        # Beside other words, `F` or `1` is more likely to be a code. So is a new letter among letters.
        for code, word in words.items():
            if word in (names if is_binary else names[:2]):
                found[number] = code, names[:4] if is_binary and len(word) > 1 else names[:2]
    return found


def _same_times(word: str) -> list[str]:
    """`9:30`, `09:30` and `09:30:00`, after any day."""
    if not (clock := CLOCK.fullmatch(word)):
        return []
    days = [clock["day"] + mark for mark in " T"] if clock["day"] else [""]
    hours = clock["hour"].zfill(2), str(int(clock["hour"]))
    seconds = (":00", "") if clock["second"] in (None, ":00") else (clock["second"],)
    return [day + hour + clock["minute"] + second for day in days for hour in hours for second in seconds]


def _with_or_without_point(word: str) -> list[str]:
    """The one other spelling that a model of version 1 knows: `2.0` for `2`, and the reverse."""
    whole = re.fullmatch(r"(-?[0-9]+)([.]0)?", word)
    return [whole[1] if whole[2] else f"{word}.0"] if whole else []
