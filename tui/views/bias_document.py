"""A report's sections, written once and shown as terminal lines or as Markdown."""

import re
from collections.abc import Iterator, Sequence

from whyso.tui.views.document import FIGURE_WIDTH, Figure, Section, as_lines
from whyso.tui.views.layout import ReportTable
from whyso.tui.views.safe import Part, line, visible

__all__ = ["Section", "as_lines", "as_markdown"]
# What Markdown would read as markup, a list or a link. An underscore inside a word is none.
MARKUP = re.compile(r"[\\`*\[\]<>|&~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=(?i:www))\.|^[-+=](?= )")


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
