"""Lining text up in terminal cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import StringIO

from rich.text import Text

from whyso.tui.views import style
from whyso.tui.views.safe import Part, line

GAP = 2


@dataclass(frozen=True)
class ReportTable:
    header: Sequence[str]
    align: str
    rows: Sequence[Sequence[Part]]


class LaidOut(Text):
    """One of the `count` lines of a paragraph or a table. A report lays their `source` out afresh."""

    def __init__(self, shown: Text, source: Text | ReportTable, count: int) -> None:
        super().__init__(no_wrap=True, end="")
        self.append_text(shown)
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
    first, *rest = [text] if text.cell_len <= width - indent else _wrapped(text, max(width - indent, 1))
    for each in (first, *rest):
        each.rstrip()
    lines = [first, *(line(" " * indent, each) for each in rest)]
    return [LaidOut(each, text, len(lines)) for each in lines]


def _wrapped(text: Text, width: int) -> Iterable[Text]:
    from rich.console import Console  # slow to import, and most lines fit

    return text.wrap(Console(file=StringIO(), width=width), width, overflow="fold", no_wrap=False)


def table(
    rows: Sequence[Sequence[Part]], align: str, *, header: Sequence[str] = (), width: int | None = None
) -> list[Text]:
    """Columns, each aligned by its character of `align`. To fit `width`, the widest `<` column gives way."""
    cells = [[line((name, style.HEADING)) for name in header]] if header else []
    cells += [[line(part) for part in row] for row in rows]
    widths = [max((row[i].cell_len for row in cells), default=0) for i in range(len(align))]
    flexible = [i for i, side in enumerate(align) if side == "<"]
    excess = 0 if width is None or not flexible else sum(widths) + GAP * (len(widths) - 1) - width
    while excess > 0 and widths[widest := max(flexible, key=widths.__getitem__)] > 4:
        step = max(1, min(excess, widths[widest]) // 4)
        widths[widest], excess = widths[widest] - step, excess - step
    source = ReportTable(header, align, rows)
    return [LaidOut(Text(" " * GAP).join(map(fit, row, widths, align)), source, len(cells)) for row in cells]


def percent(share: float | None, decimals: int = 1) -> str:
    return "n/a" if share is None else f"{share:.{decimals}%}"


def signed(value: float, decimals: int = 2) -> str:
    """Always with a sign, and a real minus."""
    return f"{value:+z,.{decimals}f}".replace("-", "−")


def hints(*pairs: tuple[str, str]) -> Text:
    """Keys and what they do, as the foot of a screen shows them."""
    return Text("  ").join(line((key, style.KEY), " ", action) for key, action in pairs)
