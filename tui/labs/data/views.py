"""What the Data lab's panes show."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from rich.text import Text

from whyso.errors import plural
from whyso.reading.opening import OpenTable
from whyso.tables.summary import ColumnSummary, Distribution
from whyso.tables.table import Column, Table
from whyso.tui.views import layout, style
from whyso.tui.views.bars import bar
from whyso.tui.views.flags import with_flags
from whyso.tui.views.layout import fit, wrap
from whyso.tui.views.safe import line
from whyso.tui.views.tables import CELL_WIDTH, cell, values
from whyso.tui.widgets.grid import GridCells

KIND_WIDTH, COUNT_WIDTH = 7, 8
FIXED_WIDTH = 4 + KIND_WIDTH + 2 * COUNT_WIDTH
VALUES_WIDTH, LEAST_BAR = 20, 6
SHARED_WIDTH = 140  # of a table with few columns, whose cells may then be longer
MEASURED_ROWS, RECORD_COLUMNS = 60, 500


class ColumnList:
    """A line for each column. `summaries` fills up while a worker counts."""

    def __init__(self, opened: OpenTable) -> None:
        self.columns = opened.table.columns
        self.target = opened.dataset.target.column if opened.dataset else None
        self.summaries: list[ColumnSummary] = []
        self._longest = max(6, *(line(column.name[:40]).cell_len for column in self.columns[:300]))

    def role(self, column: Column) -> str:
        return "target" if column is self.target else "" if column.usable else "left out"

    def width_within(self, most: int) -> int:
        """All there is, if the first values fit too. Else just enough for the names and the counts."""
        bare = FIXED_WIDTH + self._longest
        return most if most - bare >= VALUES_WIDTH else min(bare, most)

    def header(self, width: int) -> list[Text]:
        names = (line((name, style.HEADING)) for name in ("column", "kind", "missing", "distinct", "values"))
        return [self._line(width, line(" "), *names)]

    def row(self, index: int, width: int) -> Text:
        column, role = self.columns[index], self.role(self.columns[index])
        mark = {"target": ("★", style.KEY), "left out": ("✗", style.WARNING), "": (" ", "")}[role]
        name = line((column.name, {"target": style.KEY, "left out": style.MUTED, "": ""}[role]))
        if index >= len(self.summaries):
            waiting = line(("…", style.MUTED))
            return self._line(width, line(mark), name, line(column.kind), waiting, waiting, line())
        summary = self.summaries[index]
        missing = line((f"{summary.missing:,}", style.WARNING if summary.missing else style.MUTED))
        some = line(values(column, summary), style=style.MUTED)
        return self._line(
            width, line(mark), name, line(column.kind), missing, line(f"{summary.distinct:,}"), some
        )

    def _line(
        self, width: int, mark: Text, name: Text, kind: Text, missing: Text, distinct: Text, some: Text
    ) -> Text:
        room = width - FIXED_WIDTH
        roomy = room - self._longest >= VALUES_WIDTH
        return line(
            *(mark, " ", fit(name, self._longest + 1 if roomy else room), " ", fit(kind, KIND_WIDTH)),
            *(fit(missing, COUNT_WIDTH, ">"), " ", fit(distinct, COUNT_WIDTH, ">")),
            *(("  ", some) if roomy else ()),
        )


def distribution_lines(
    column: Column, spread: Distribution, rows: int, missing: int, width: int
) -> list[Text]:
    most = max(missing, *(count for _, count in spread.bars), 1)
    counts, names = len(f"{most:,}"), [label[:200] for label, _ in spread.bars]
    names = _as_ranges(names, width - counts - 2 - LEAST_BAR) if column.ordered else names
    bars = [(line(name), count, style.ACCENT) for name, (_, count) in zip(names, spread.bars, strict=True)]
    if missing:
        bars.append((line(("(missing)", style.WARNING)), missing, style.WARNING))
    longest = max(label.cell_len for label, _, _ in bars[:100])
    shares = 5 if width - counts - longest - 7 >= LEAST_BAR else 0
    room = width - counts - shares - 2
    labels, lines = min(longest, max(room - LEAST_BAR, room // 2)), []
    for label, count, colour in bars:
        head = label.plain[: labels + 1].rpartition(" ")[0]
        first, *rest = label.divide([len(head)]) if label.cell_len > labels and head else [label]
        share = fit((layout.percent(count / rows, 0), style.MUTED), shares, ">")
        gauge = bar(count / most, room - labels, colour)
        lines.append(line(fit(first, labels), " ", gauge, " ", fit(f"{count:,}", counts, ">"), share))
        lines += [line(fit(each, width)) for each in rest]  # a long name goes on below
    if spread.more:
        lines.append(line((f"and {plural(spread.more, 'rarer value')}", style.MUTED)))
    return lines


def _as_ranges(names: list[str], room: int) -> list[str]:
    """`≤ 10`, `≤ 20` could be read as running totals, so ranges name both their ends where there is room."""
    ranges = [*names[:1], *(f"> {low[2:]}, {high}" for low, high in pairwise(names))]
    return ranges if names and names[0].startswith("≤ ") and max(map(len, ranges)) <= room else names


def range_lines(column: Column, spread: Distribution, width: int) -> list[Text]:
    if not spread.quantiles:
        return []
    low, middle, high = (column.show(value) for value in spread.quantiles)
    return wrap((f"{low} to {high}, median {middle}", style.MUTED), width)[:2]


def row_cells(table: Table, listed: ColumnList) -> GridCells:
    columns = table.columns
    measured = [*table.rows[:MEASURED_ROWS], *table.rows[MEASURED_ROWS :: len(table) // MEASURED_ROWS + 1]]

    def heading(index: int) -> list[Text]:
        mark = {"target": "★ ", "left out": "✗ ", "": ""}[listed.role(columns[index])]
        return [line(mark, columns[index].name)]

    @cache
    def width(index: int) -> int:
        column = columns[index]
        longest = max(
            (column.show(v) if (v := column.cell(row)) is not None else "" for row in measured), key=len
        )
        # One to spare, for a longer cell among those not measured.
        cells = line(longest[:100]).cell_len + (len(measured) < len(table))
        return (
            min(max(cells, heading(index)[0].cell_len, 3), max(CELL_WIDTH, SHARED_WIDTH // len(columns))) + 1
        )

    def shown(row: int, index: int) -> Text:
        text = cell(columns[index], table.rows[row])
        return line(text, style=style.MUTED) if listed.role(columns[index]) == "left out" else text

    def padded(part: Text, index: int) -> Text:
        return line(part, " ") if columns[index].ordered else part

    return GridCells(
        len(table),
        len(columns),
        cell=lambda row, index: padded(shown(row, index), index),
        heading=lambda index: [padded(heading(index)[0], index)],
        label=lambda row: (str(table.rows[row]), style.MUTED),
        width=width,
        label_width=len(str(table.rows[-1])) + 1,
        align=lambda index: ">" if columns[index].ordered else "<",
    )


def record_lines(table: Table, row: int, near: int, width: int) -> list[Text]:
    """One row down the page, with its cells whole. Of a very wide one, the part from the column `near`."""
    start = max(min(near, len(table.columns) - RECORD_COLUMNS), 0)
    columns = table.columns[start : start + RECORD_COLUMNS]
    room = min(max(len(name) for name in table.names), width // 3) + 2
    lines = []
    if len(columns) < len(table.columns):
        part = f"columns {start + 1:,} to {start + len(columns):,} of {len(table.columns):,}"
        lines.append(line((part, style.MUTED)))
    for column in columns:
        value = column.cell(row)
        first, *rest = wrap((column.show(value)[:20_000], style.MUTED if value is None else ""), width - room)
        lines += [
            line(fit((column.name, style.STRONG), room), first),
            *(line(" " * room, each) for each in rest),
        ]
    return lines


def note_lines(opened: OpenTable, width: int) -> Sequence[Text]:
    notes = [line(with_flags(note)) for note in opened.notes]
    if opened.problem:
        cause = with_flags(opened.problem).removeprefix(f"{opened.table.name}: ")
        notes.insert(0, line((f"No target yet; press t, or K to change its kind: {cause}", style.WARNING)))
    return [each for note in notes for each in wrap(line(("• ", style.MUTED), note), width, 2)]
