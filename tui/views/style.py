"""Styles by meaning. They name the terminal's 16 colours, which each theme maps to its own."""

ACCENT = "cyan"
STRONG = "bold"
MUTED = "dim"
HEADING = "dim italic"
KEY = "bold cyan"
GOOD = "green"
BAD = "red"
WARNING = "yellow"
MARK = "bold underline yellow"

SERIES = ("cyan", "yellow", "magenta", "green", "blue", "red")


def series(index: int) -> str:
    """The colour of a class or a group."""
    return SERIES[index % len(SERIES)]
