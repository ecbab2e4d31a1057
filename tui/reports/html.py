"""Sections as one web page, which runs no script and fetches nothing."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from importlib import resources
from itertools import pairwise

from whyso.tui.views import style
from whyso.tui.views.document import FIGURE_WIDTH, Block, Figure, Section
from whyso.tui.views.layout import ReportTable
from whyso.tui.views.safe import Part, line, visible

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
FIXED_WIDTH = re.compile("[\u2581-\u258f]+ *|[0-9a-f]{64}")  # a bar or a checksum
SVG_SIZE = re.compile(r'^<svg [^>]*width="([\d.]+)" height="([\d.]+)"')
LEGIBLE_ON_PAPER = 1300, 1700  # a larger drawing is printed too small to read, so its text follows it
LONG_CELL = 40
COLUMN_PIXELS = 900  # a wider drawing takes the whole window


def as_html(sections: Sequence[Section]) -> str:
    """The first section's title is the document's."""
    parts = [
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_marked(sections[0].title)}</title>",
        f"<style>\n{resources.files('whyso.tui.reports').joinpath('report.css').read_text('utf-8')}</style>",
    ]
    for i, section in enumerate(sections):
        tag = "h2" if i else "h1"
        parts += [f"<{tag}>{_marked(section.title)}</{tag}>", *map(_block, section.blocks)]
        parts += [f'<p class="method">{_marked(section.method)}</p>'] * bool(section.method)
    return "\n".join(filter(None, parts)) + "\n</html>\n"


def _block(block: Block) -> str:
    if isinstance(block, ReportTable):
        return "\n".join(_table(block))
    if not isinstance(block, Figure):
        text = line(block)
        heading = [tuple(span) for span in text.spans] == [(0, len(text), style.STRONG)]
        return f"<h3>{_marked(text.plain)}</h3>" if heading else f"<p>{_marked(text)}</p>"
    if block.svg is None:
        return _in_text(block)
    svg = "\n".join(block.svg())
    width, height = map(float, SVG_SIZE.findall(svg)[0])
    start = f'<figure class="wide" style="--width: {width:g}px">' if width > COLUMN_PIXELS else "<figure>"
    illegible = width > LEGIBLE_ON_PAPER[0] or height > LEGIBLE_ON_PAPER[1]
    return f"{start}{svg}</figure>" + (_in_text(block, ' class="printed"') if illegible else "")


def _in_text(figure: Figure, attributes: str = "") -> str:
    content = "\n".join(_marked(each).rstrip() for each in figure.lines(FIGURE_WIDTH))
    return content and f"<pre{attributes}>\n{content}</pre>"


def _table(block: ReportTable) -> Iterator[str]:
    def row(cells: Sequence[Part], tag: str) -> str:
        kinds = map(_cell_class, cells, block.align)
        starts = (f'<{tag} class="{kind}">' if kind else f"<{tag}>" for kind in kinds)
        marked = (f"{start}{_marked(cell)}</{tag}>" for start, cell in zip(starts, cells, strict=True))
        return f"<tr>{''.join(marked)}</tr>"

    yield '<div class="table"><table>'
    if block.header:
        yield f"<thead>{row(block.header, 'th')}</thead>"
    yield from (row(cells, "td") for cells in block.rows)
    yield "</table></div>"


def _cell_class(cell: Part, side: str) -> str:
    text = line(cell).plain
    if FIXED_WIDTH.fullmatch(text):
        return "fixed"
    return "right" if side == ">" else "long" * (len(text) > LONG_CELL)


def _marked(part: Part) -> str:
    """Escaped, with the words of each style as classes."""
    text = line(part)
    plain, pieces = visible(text.plain), []
    cuts = sorted({0, len(plain), *(min(end, len(plain)) for span in text.spans for end in span[:2])})
    for start, end in pairwise(cuts):
        classes = " ".join(str(span.style) for span in text.spans if span.start <= start < span.end).strip()
        piece = escape(plain[start:end])
        pieces.append(f'<span class="{escape(classes)}">{piece}</span>' if classes else piece)
    return "".join(pieces)
