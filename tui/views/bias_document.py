"""A report's sections, written once and shown as terminal lines or as Markdown."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rich.text import Text

from whyso.tui.views import style
from whyso.tui.views.layout import table, wrap
from whyso.tui.views.safe import Part, line, visible

FIGURE_WIDTH = 72
# What Markdown would read as markup, a list or a link. An underscore inside a word is none.
MARKUP = re.compile(r"[\\`*\[\]<>|&~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=(?i:www))\.|^[-+=](?= )")


@dataclass(frozen=True)
class ReportTable:
    header: Sequence[str]
    align: str
    rows: Sequence[Sequence[Part]]


@dataclass(frozen=True)
class Figure:
    lines: Callable[[int], Sequence[Text]]


Block = str | Text | ReportTable | Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    method: str = ""  # how to read it


def as_lines(sections: Sequence[Section], width: int, methods: bool = True) -> list[Text]:
    lines: list[Text] = []
    for section in sections:
        lines += [line(), *(wrap((section.title, style.KEY), width) if section.title else ())]
        for block in section.blocks:
            if isinstance(block, ReportTable):
                lines += table(block.rows, block.align, header=block.header, width=width)
            elif isinstance(block, Figure):
                lines += block.lines(min(width, FIGURE_WIDTH))
            else:
                lines += wrap(block, width)
        if methods and section.method:
            lines += wrap((section.method, style.MUTED), width)
    return lines[1:]


def as_markdown(sections: Sequence[Section], command: str) -> str:
    """The first section's title is the document's."""
    parts = []
    for i, section in enumerate(sections):
        parts.append(f"{'##' if i else '#'} {_escaped(section.title)}")
        for block in [*section.blocks, *filter(None, [section.method])]:
            if isinstance(block, ReportTable):
                parts.append("\n".join(_table(block)))
            elif isinstance(block, Figure):
                parts.append(_fenced([each.plain.rstrip() for each in block.lines(FIGURE_WIDTH)], "text"))
            else:
                parts.append(_escaped(block))
    if command:
        parts += ["## To repeat it", _fenced([visible(command)], "sh")]
    return "\n\n".join(parts) + "\n"


def _escaped(part: Part) -> str:
    return MARKUP.sub(r"\\\g<0>", line(part).plain)


def _table(block: ReportTable) -> Iterator[str]:
    header, *rows = ([_escaped(cell) for cell in row] for row in (block.header, *block.rows))
    for cells in (header, ["---" if side == "<" else "---:" for side in block.align], *rows):
        yield f"| {' | '.join(cells)} |"


def _fenced(lines: Sequence[str], language: str) -> str:
    content = "\n".join(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    return f"{fence}{language}\n{content}\n{fence}"
