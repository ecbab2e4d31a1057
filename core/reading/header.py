"""Where a table starts among the first rows of a file, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from whyso.errors import listing, plural
from whyso.tables.numbers import MISSING, NO_FIGURES

NO_HEADER = "the first row looks like data, so columns are named col0, col1, … (see `header`)"
# Roughly, a number or a date in figures.
FIGURE = re.compile(
    r"[-+−(]?[$€£¥₹]?\s?[-+]?(\d[\d.,'’\s]*|[.,]\d+)([eE][-+]?\d+)?\s?[%$€£)]?"
    r"|\d{1,4}[-/]\d{1,2}[-/]\d{1,4}([T ]\d.*)?"
)
WORD = re.compile(r""" "[^"]*" | '[^']*'(?!\S) | \S+ """, re.VERBOSE)
RULE = re.compile(r":?(-{2,}|={2,})[-=+: ]*|:-:?|-:")  # under the names, in Markdown and SQL clients


@dataclass(frozen=True)
class Header:
    start: int  # rows above the first row of data
    names: tuple[str, ...]
    unnamed: frozenset[str]
    notes: tuple[str, ...]
    row: int | None = None  # its own, if numbers below it mean that no row of data can be the same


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
    notes = [f"skipped {plural(top, 'title line')}: {listing(skipped, 2)} (see `skip`)"] if top else []

    first, below = body[top], body[top + 1 :]
    if _is_commented(first, below):
        first = first[1:]
    repeats, below = first in below, [row for row in below if row != first] or below
    numeric = any(_is_numeric(_column(below, i)) for i in range(usual))
    if header is None:
        named, fitting = names_in(first), familiar(first)
        if named or fitting:
            header = named >= fitting
        else:
            header = _counts_columns(first, below) or not (
                _looks_like_data(first, below) or (repeats and not numeric)
            )
        if not header:
            notes.append(NO_HEADER)
    start = filled[top] + header
    if header and len(below) > 1 and (what := _underline(body[top + 1], below[1:])):
        start = filled[top + 1] + 1
        notes.append(f"skipped {what} under the header: {listing([*filter(None, body[top + 1])], 3)}")
    width = max(usual, len(first))
    given = [*first, *[""] * (width - len(first))] if header else [""] * width
    names = distinct_names(given)
    if renamed := [name for name, cell in zip(names, given, strict=True) if cell and name != cell]:
        notes.append(f"repeated names were made distinct: {listing(renamed)}")
    unnamed = frozenset(name for name, cell in zip(names, given, strict=True) if not cell)
    unlike_data = header and numeric and not any(map(FIGURE.fullmatch, first))
    return Header(start, names, unnamed, tuple(notes), filled[top] if unlike_data else None)


def are_phrases(lines: Sequence[str]) -> bool:
    """Whether these lines are one column of words, and not a table with spaces between its cells."""
    rows = [WORD.findall(line) for line in lines if line]
    if 2 * sum(any(map(FIGURE.fullmatch, row)) for row in rows) >= len(rows):
        return False
    usual, widths = _usual_width(rows), [len(row) for row in rows]
    if usual <= 2:  # a line of one word is a cell here, or the column's name
        return len(set(widths)) > 1
    below_titles = widths[widths.index(usual) :]
    uneven = len(below_titles) - below_titles.count(usual)
    return len(below_titles) < len(rows) / 2 or uneven > max(len(rows) // 10, 1)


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

    def may_be_title(each: Sequence[str]) -> bool:
        return sum(map(bool, each)) <= width // 2 or each[0].startswith("# ")

    # `Exported,today,,,`, comments and headings over groups of columns are given away by the names below.
    if not may_be_title(row):
        return False
    top = next((i for i, each in enumerate(below[:10]) if not may_be_title(each)), None)
    if top is None or not all(below[top][:width]) or any(map(FIGURE.fullmatch, below[top])):
        return False
    return any(
        _is_word(cell) and _is_numeric(_column(below[top + 1 :], i)) for i, cell in enumerate(below[top])
    )


def _is_commented(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """NumPy writes `# ` before the names, which makes one cell too many."""
    if row[0] != "#" or not below or any(len(each) != len(row) - 1 for each in below):
        return False
    return all(_is_numeric(_column(below, i)) for i in range(len(row) - 1))


def _counts_columns(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """pandas names the columns of an array 0, 1, 2, …, which no row of measurements looks like."""
    figures = [cell for cell in row if FIGURE.fullmatch(cell)]
    if len(figures) < 3 or figures != [str(i) for i in range(len(figures))]:
        return False
    fractions = (cell for each in below[:30] for cell in each if "." in cell and FIGURE.fullmatch(cell))
    return sum(1 for _ in fractions) > len(figures) * len(below[:30]) / 2


def _underline(row: Sequence[str], below: Sequence[Sequence[str]]) -> str:
    """What the row under the header is, if it is not data."""
    cells = [cell for cell in row if cell]
    if all(map(RULE.fullmatch, cells)):
        return "a rule"
    units = (_is_word(cell) and _is_numeric(_column(below, i)) for i, cell in enumerate(row) if cell)
    return "a row of units" if len(cells) > 1 and len(below) > 2 and all(units) else ""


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
            numeric = numeric or top.lower() not in NO_FIGURES
    return not numeric and any(top in _column(below, i) for i, top in enumerate(first))


def _is_word(cell: str) -> bool:
    return cell.lower() not in NO_FIGURES and not FIGURE.fullmatch(cell)


def _column(rows: Sequence[Sequence[str]], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row) and row[index] not in ("", MISSING)]


def _is_numeric(cells: Sequence[str]) -> bool:
    telling = [cell for cell in cells[:30] if cell.lower() not in NO_FIGURES]
    return bool(telling) and sum(bool(FIGURE.fullmatch(cell)) for cell in telling) >= 0.9 * len(telling)
