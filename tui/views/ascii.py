"""For terminals that show only ASCII."""

import unicodedata
from functools import cache

from rich.cells import cell_len

LOOKALIKES = {
    "+": "╭╮╰╯┌┐└┘├┤┬┴┼┏┓┗┛",
    "-": "─−–—╌",
    "=": "━▓▄▅",
    "|": "│┃▏▎▍▕▐",
    "#": "█▉▊▋▌▆▇",
    ":": "▒",
    ".": "░·▁",
    "_": "▂▃",
    "~": "…≈±",
    "2": "²",
    ">": "→▸▶›≥",
    "<": "←◂◀‹≤",
    "v": "▾▼↓",
    "^": "▴▲↑",
    "*": "●•★◆✓✎",
    "o": "○◇",
    "x": "×✗✂",
    "'": "‘’",
    '"': "“”",
}
_ASCII = {char: plain for plain, chars in LOOKALIKES.items() for char in chars}


def to_ascii(text: str) -> str:
    """As many cells wide as before."""
    return text if text.isascii() else "".join(map(_character, text))


@cache
def _character(char: str) -> str:
    if char.isascii():
        return char
    bare = unicodedata.normalize("NFD", char)[0]
    return _ASCII.get(char) or (bare if bare.isascii() else "?" * cell_len(char))
