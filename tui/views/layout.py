"""Lining text up in terminal cells."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rich.cells import cell_len, chop_cells
from rich.text import Text

from whyso.tui.views import style
from whyso.tui.views.safe import Part, line, visible

GAP = 2  # cells between columns
MIN_COLUMN = 4
WHOLE_WORDS = re.compile(r"\s*\S.*\s")


@dataclass(frozen=True)
class ReportTable:
    header: Sequence[str]
    align: str
    rows: Sequence[Sequence[Part]]


class LaidOut(Text):
    """One of the `count` lines of a paragraph or a table. A report lays their `source` out afresh."""

    def __init__(self, shown: Text, source: Text | ReportTable, count: int) -> None:
        super().__init__(shown.plain, no_wrap=True, end="", spans=shown.spans)
        self.source, self.count = source, count


def fit(part: Part, width: int, align: str = "<") -> Text:
    """Exactly `width` cells: padded, or cut with an ellipsis. `align` is `<` or `>`."""
    text = line(part)
    if width <= 0:
        return line()
    spare = width - text.cell_len
    if spare < 0:
        text.truncate(width, overflow="ellipsis")
    elif align == ">":
        text.pad_left(spare)
    else:
        text.pad_right(spare)
    return text


def spread(left: Part, right: Part, width: int) -> Text:
    """Two parts at the ends of a line. The left one gives way."""
    tail = line(right)
    return line(fit(left, width - tail.cell_len - 1), " ", tail)


def wrap(part: Part, width: int, indent: int = 0) -> list[Text]:
    """Break at spaces; later lines are indented."""
    text = line(part)
    first, *rest = text.divide(_breaks(text.plain, max(width - indent, 1)))
    for each in (first, *rest):
        each.rstrip()
    lines = [first, *(line(" " * indent, each) for each in rest)]
    return [LaidOut(each, text, len(lines)) for each in lines]


def wrap_plain(text: str, width: int, indent: int = 0) -> list[str]:
    """As `wrap`, for text with no style. Making no `Text` saves most of the time."""
    ends = [0, *_breaks(text := visible(text), max(width - indent, 1)), len(text)]
    return [" " * (indent if start else 0) + text[start:end].rstrip() for start, end in pairwise(ends)]


def wrap_items(items: Sequence[Text], width: int) -> list[Text]:
    """A list with commas. It breaks inside an item only if that is longer than a line."""
    rows: list[Text] = []
    for index, item in enumerate(items, 1):
        item = line(item, "," if index < len(items) else "")
        if rows and rows[-1].cell_len + 1 + item.cell_len <= width:
            rows[-1] = line(rows[-1], " ", item)
        else:
            rows.append(item)
    return [each for row in rows for each in wrap(row, width)]


def _breaks(plain: str, width: int) -> Iterator[int]:
    """Where each later line starts. Only a word longer than a line is broken. Rich's own way is slow."""
    start, last = 0, len(plain.rstrip())
    while start < last:
        ahead = plain[start : start + 4 * width]  # some characters take no cell
        end = start + (width if ahead.isascii() else len(next(filter(None, chop_cells(ahead, width)))))
        if end >= last:
            return
        words = WHOLE_WORDS.match(plain, start, end + 1)
        start = words.end() if words else end
        while plain[start].isspace():
            start += 1
        yield start


def table(
    rows: Sequence[Sequence[Part]], align: str, *, header: Sequence[str] = (), width: int | None = None
) -> list[Text]:
    """Columns, each aligned by its character of `align`. To fit `width`, the widest `<` column gives way."""
    cells = [[(name, style.HEADING) for name in header], *rows] if header else rows
    sizes = [[*map(_size, row)] for row in cells]
    widths = [max((row[i] for row in sizes), default=0) for i in range(len(align))]
    if width is not None:
        _narrow(widths, [i for i, side in enumerate(align) if side == "<"], width)

    def joined(row: Sequence[Part], row_sizes: list[int]) -> Text:
        parts: list[Part] = []
        for part, size, room, side in zip(row, row_sizes, widths, align, strict=False):
            spare, shown = " " * (room - size), part if size <= room else fit(part, room)
            parts += (" " * GAP, spare, shown) if side == ">" else (" " * GAP, shown, spare)
        return line(*parts[1:])

    source = ReportTable(header, align, rows)
    return [LaidOut(each, source, len(cells)) for each in map(joined, cells, sizes)]


def _size(part: Part) -> int:
    if isinstance(part, Text):
        return part.cell_len
    return cell_len(visible(part if isinstance(part, str) else part[0]))


def _narrow(widths: list[int], flexible: list[int], room: int) -> None:
    """Take from the widest flexible column, a little at a time, until the columns fit."""
    excess = sum(widths) + GAP * (len(widths) - 1) - room
    while excess > 0 and flexible:
        widest = max(flexible, key=widths.__getitem__)
        if widths[widest] <= MIN_COLUMN:
            return
        step = max(1, min(excess, widths[widest]) // 4)
        widths[widest] -= step
        excess -= step


def percent(share: float | None, decimals: int = 1) -> str:
    return "n/a" if share is None else f"{share:.{decimals}%}"


def signed(value: float, decimals: int = 2) -> str:
    """Always with a sign, and a real minus."""
    return f"{value:+z,.{decimals}f}".replace("-", "−")


def hints(*pairs: tuple[str, str]) -> Text:
    """Keys and what they do, as the foot of a screen shows them."""
    return Text("  ").join(line((key, style.KEY), " ", action) for key, action in pairs)
