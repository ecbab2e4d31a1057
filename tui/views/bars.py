"""Bars drawn with block characters."""

from rich.text import Text

from whyso.tui.views import style
from whyso.tui.views.safe import line

EIGHTHS = " ▏▎▍▌▋▊▉"
LEVELS = " ▁▂▃▄▅▆▇█"


def bar(share: float, width: int, colour: str = style.ACCENT) -> Text:
    """`width` cells, filled to `share` of them. Anything above zero shows."""
    eighths = max(round(min(share, 1) * width * 8), 1) if share > 0 and width > 0 else 0
    whole, part = divmod(eighths, 8)
    return line((("█" * whole + EIGHTHS[part].strip()).ljust(width), colour))


def level(share: float) -> str:
    """One cell of a column chart."""
    return LEVELS[max(round(min(share, 1) * 8), 1) if share > 0 else 0]
