"""The little of SVG that whyso's pictures and plots need."""

import textwrap
from collections.abc import Iterator
from functools import cache, lru_cache
from html import escape
from unicodedata import east_asian_width

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
GREY, INK, DIM, TINT = "#b8bec6", "#1c2128", "#57606a", "#f3f6fa"
BOLD, DIMMED = 'font-weight="bold"', f'fill="{DIM}"'

# Widths in pixels, in the broadest of the usual sans-serif fonts, since the reader's is not known.
CHARACTER_WIDTHS = dict.fromkeys(" .,:;'!|()·ijlftr", 4.6) | dict.fromkeys("MWmw%@", 11.6)
SMALL_WIDTH, CAPITAL_WIDTH, IDEOGRAPH_WIDTH, BOLD_STRETCH = 7.4, 8.6, 12.4, 1.12


def svg_start(width: float, height: float) -> Iterator[str]:
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    yield '<rect width="100%" height="100%" fill="white"/>'


@lru_cache(4096)  # the rows of an outline repeat their figures
def svg_text(x: float, y: float, text: str, attributes: str = "") -> str:
    start = f'<text x="{round(x, 1):g}" y="{round(y, 1):g}" {attributes}'.rstrip()
    return f"{start}>{escaped(text)}</text>"


@lru_cache(4096)
def svg_rect(x: float, y: float, width: float, height: float, fill: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:g}" width="{width:.1f}" height="{height:g}" fill="{fill}"/>'


def escaped(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else " " for char in text)
    return escape(text)


@lru_cache(4096)
def text_width(text: str, bold: bool = False) -> int:
    return round(sum(map(_character_width, text)) * (BOLD_STRETCH if bold else 1))


def wrapped(text: str, columns: int, most_lines: int) -> list[str]:
    """An ideograph takes two columns. An ellipsis marks what is left out."""
    needed = len(text) if text.isascii() else len(text) + sum(map(_is_ideograph, text))
    if needed <= columns:
        return [text]
    characters = columns * len(text) // needed
    lines = textwrap.wrap(text, characters) or [""]
    if len(lines) <= most_lines:
        return lines
    return [*lines[: most_lines - 1], lines[most_lines - 1][: characters - 1] + "…"]


@cache
def _character_width(char: str) -> float:
    if char in CHARACTER_WIDTHS:
        return CHARACTER_WIDTHS[char]
    if _is_ideograph(char):
        return IDEOGRAPH_WIDTH
    return CAPITAL_WIDTH if char.isupper() else SMALL_WIDTH


def _is_ideograph(char: str) -> bool:
    return east_asian_width(char) in ("W", "F")
