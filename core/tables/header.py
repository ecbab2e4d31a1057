"""Where a table starts among the first rows of a file, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from core.errors import plural
from core.tables.numbers import MISSING, NUMBER_MARKS

NUMBER = re.compile(r"[-+−(]?[$€£¥]?\s?[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?\s?[%$€£)]?")


@dataclass(frozen=True)
class Header:
    start: int  # rows above the first row of data
    names: tuple[str, ...]
    unnamed: frozenset[str]
    notes: tuple[str, ...]


def find_header(
    rows: Sequence[Sequence[str]], header: bool | None, titles: bool = True, expected: Sequence[str] = ()
) -> Header:
    """`rows` are the first rows of the file, stripped. `expected` names the training table's columns."""
    filled = [i for i, row in enumerate(rows) if any(row)]
    usual = _usual_width([rows[i] for i in filled])
    top = next((i for i in filled if not (titles and _is_title(rows[i], usual))), filled[0])
    notes = [f"skipped {plural(filled.index(top), 'title line')} above the table"] if top > filled[0] else []
    first, below = rows[top], [rows[i] for i in filled if i > top]
    width = max(usual, len(first))
    if header is None:
        known = {name.casefold() for name in expected}
        header = any(cell.casefold() in known for cell in first) or not _looks_like_data(first, below)
        if not header:
            notes.append("the first row looks like data, so columns are named col0, col1, … (see --header)")
    given = [*first, *[""] * (width - len(first))] if header else [""] * width
    names = distinct_names(given)
    if renamed := [name for name, cell in zip(names, given, strict=True) if cell and name != cell]:
        notes.append(f"repeated names were made distinct: {', '.join(renamed[:6])}")
    unnamed = frozenset(name for name, cell in zip(names, given, strict=True) if not cell)
    return Header(top + header, names, unnamed, tuple(notes))


def distinct_names(given: Sequence[str]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    taken, repeats = set(given), Counter[str]()
    for i, cell in enumerate(given):
        name = base = cell or f"col{i}"
        while name in names or (name != cell and name in taken):
            repeats[base] += 1
            name = f"{base}_{repeats[base] + 1}"
        names[name] = None
    return tuple(names)


def _usual_width(rows: Sequence[Sequence[str]]) -> int:
    widths = Counter(max(i for i, cell in enumerate(row) if cell) + 1 for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _is_title(row: Sequence[str], width: int) -> bool:
    return len(row) < width or (width >= 3 and sum(map(bool, row)) == 1)


def _looks_like_data(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    any_numeric = recurs = False
    for i, top in enumerate(first):
        cells = [row[i] for row in below if i < len(row) and row[i] not in ("", MISSING)]
        telling = [cell for cell in cells[:30] if cell.lower() not in NUMBER_MARKS]
        if telling and sum(bool(NUMBER.fullmatch(cell)) for cell in telling) >= 0.9 * len(telling):
            if NUMBER.fullmatch(top):
                return True
            any_numeric = True
        recurs = recurs or top in cells
    return recurs and not any_numeric
