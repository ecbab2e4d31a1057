"""Where a table starts among the first rows of a file, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from core.errors import listing, plural
from core.tables.numbers import MISSING, NUMBER_MARKS

NO_HEADER = "the first row looks like data, so columns are named col0, col1, … (see --header)"
# Roughly, a number or a date in figures.
FIGURE = re.compile(
    r"[-+−(]?[$€£¥₹]?\s?[-+]?(\d[\d.,'’\s]*|[.,]\d+)([eE][-+]?\d+)?\s?[%$€£)]?"
    r"|\d{1,4}[-/]\d{1,2}[-/]\d{1,4}([T ]\d.*)?"
)


@dataclass(frozen=True)
class Header:
    start: int  # rows above the first row of data
    names: tuple[str, ...]
    unnamed: frozenset[str]
    notes: tuple[str, ...]


def head_rows(width: int) -> int:
    """How many rows `find_header` should see."""
    return max(12, min(300, 100_000 // max(width, 1)))


def find_header(
    rows: Sequence[Sequence[str]],
    header: bool | None,
    titles: bool = True,
    expected: Sequence[str] = (),
    familiar: Callable[[Sequence[str]], int] = lambda row: 0,
) -> Header:
    """`rows` are the first rows of the file, stripped.

    For a test file, `expected` names the training columns, and `familiar` counts a row's cells that fit them.
    """
    filled = [i for i, row in enumerate(rows) if any(row)]
    body = [rows[i] for i in filled]
    usual, known = _usual_width(body), {name.casefold() for name in expected}

    def names_in(row: Sequence[str]) -> int:
        return sum(cell.casefold() in known for cell in row)

    top = 0
    while titles and top < len(body) and _is_title(body[top], body[top + 1 :], usual):
        # A test file's first row may be mostly empty, and still be a row.
        if len(body[top]) >= usual and (names_in(body[top]) or familiar(body[top])):
            break
        top += 1
    top %= len(body)  # lines that all look like titles are the table
    if top and header is not False and _names_all_but_row_names(body[top - 1], body[top:], usual):
        top, header = top - 1, True
        body[top] = ["", *body[top]]
    skipped = [next(filter(None, row)) for row in body[:top]]
    notes = [f"skipped {plural(top, 'title line')}: {listing(skipped, 2)} (see --skip)"] if top else []

    first = body[top]
    if header is None:
        named, fitting = names_in(first), familiar(first)
        header = named >= fitting if named or fitting else not _looks_like_data(first, body[top + 1 :])
        if not header:
            notes.append(NO_HEADER)
    width = max(usual, len(first))
    given = [*first, *[""] * (width - len(first))] if header else [""] * width
    names = distinct_names(given)
    if renamed := [name for name, cell in zip(names, given, strict=True) if cell and name != cell]:
        notes.append(f"repeated names were made distinct: {listing(renamed)}")
    unnamed = frozenset(name for name, cell in zip(names, given, strict=True) if not cell)
    return Header(filled[top] + header, names, unnamed, tuple(notes))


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


def _is_title(row: Sequence[str], below: Sequence[Sequence[str]], width: int) -> bool:
    count = sum(map(bool, row))
    if len(row) < width or (width >= 3 and count == 1):
        return True
    # `Exported,today,,,` and headings over groups of columns are given away by the full row of names below.
    if count > width // 2:
        return False
    top = next((i for i, each in enumerate(below[:10]) if sum(map(bool, each)) > width // 2), None)
    if top is None or not all(below[top][:width]) or any(map(FIGURE.fullmatch, below[top])):
        return False
    return any(_is_numeric(_column(below[top + 1 :], i)) for i in range(width))


def _names_all_but_row_names(row: Sequence[str], below: Sequence[Sequence[str]], width: int) -> bool:
    """R's `write.table` gives its column of row names no cell in the header."""
    if len(row) != width - 1 or len(row) < 2 or not all(row) or any(map(FIGURE.fullmatch, row)):
        return False
    firsts = [each[0] for each in below]
    counted = firsts == [str(i + 1) for i in range(len(firsts))]
    return counted or (
        width >= 5 and len(set(firsts)) == len(firsts) and _looks_like_data(below[0], below[1:])
    )


def _looks_like_data(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    if not below:
        return any(map(FIGURE.fullmatch, first))
    numeric = False
    for i, top in enumerate(first):
        if _is_numeric(_column(below, i)):
            if FIGURE.fullmatch(top):
                return True
            # A mark for a missing number is no name, and says nothing either way.
            numeric = numeric or top.lower() not in NUMBER_MARKS
    return not numeric and any(top in _column(below, i) for i, top in enumerate(first))


def _column(rows: Sequence[Sequence[str]], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row) and row[index] not in ("", MISSING)]


def _is_numeric(cells: Sequence[str]) -> bool:
    telling = [cell for cell in cells[:30] if cell.lower() not in NUMBER_MARKS]
    return bool(telling) and sum(bool(FIGURE.fullmatch(cell)) for cell in telling) >= 0.9 * len(telling)
