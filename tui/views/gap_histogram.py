"""The gaps of many trees, as a histogram."""

from collections.abc import Sequence

import numpy as np
from rich.text import Text

from whyso.bias.random_trees import RandomTreesAudit
from whyso.tui.views import style
from whyso.tui.views.bars import level
from whyso.tui.views.safe import line

Mark = tuple[str, float]  # a glyph, and the gap that it points at
# Gaps are often whole points, and bins of any other width would draw a comb.
BIN_POINTS = (0.1, 0.2, 0.5, 1, 2, 3, 4, 5, 10, 20, 50, 100)


def histogram(spread: RandomTreesAudit, marks: Sequence[Mark], width: int, height: int) -> list[Text]:
    """`height` lines of bars, an axis in points that always holds zero and the marks, and its labels."""
    gaps, pinned = spread.gaps * 100, np.array([0.0, *(gap * 100 for _, gap in marks)])
    reach = np.concatenate([gaps, pinned, [-1, 1]])
    least = 1 if np.allclose(gaps, gaps.round()) else 0
    needed = {step: int(np.ptp(reach) / step) + 2 for step in BIN_POINTS if step >= least}
    finest = [step for step, count in needed.items() if count <= width][:2] or [BIN_POINTS[-1]]
    step = min(finest, key=lambda each: width % needed[each] > width // 4)  # one that fills the room

    def bins(values: np.typing.ArrayLike) -> list[int]:
        return [int(each) for each in np.floor(np.divide(values, step) + 0.5 + 1e-9)]

    first, last = min(bins(reach)), max(bins(reach))
    cells = max(width // (last - first + 1), 1)
    counts = np.bincount(np.subtract(bins(gaps), first), minlength=last - first + 1)
    heights = counts / counts.max() * height
    colours = [style.series(int(each < 0)) if each else "" for each in range(first, last + 1)]
    lines = [
        line(*((level(tall - row) * cells, colour) for tall, colour in zip(heights, colours, strict=True)))
        for row in reversed(range(height))
    ]

    zero, *places = ((each - first) * cells + cells // 2 for each in bins(pinned))
    axis = [("─", style.MUTED)] * (cells * len(counts))
    labels = [" "] * len(axis)
    every = next(n for n in (1, 2, 5, 10, 20, 25, 50, 100, 1000) if n * cells >= 6)
    for each in sorted(range(first, last + 1), key=abs):
        text = f"{each * step:+g}".replace("-", "−") if each else "0"
        place = zero + each * cells
        start = min(max(place - len(text) // 2, 0), len(labels) - len(text))
        if each % every == 0 and not "".join(labels[max(start - 1, 0) : start + len(text) + 1]).strip():
            labels[start : start + len(text)], axis[place] = text, ("┬", style.MUTED)
    axis[zero] = ("┼", "")
    for (glyph, _), place in zip(marks, places, strict=True):
        axis[place] = (glyph, f"bold {style.SERIES[2]}")
    return [*lines, line(*axis), line(("".join(labels), style.MUTED))]


def lean(spread: RandomTreesAudit) -> str:
    """`198 favour Male, 2 Female`."""
    first, second = spread.gap.between
    return f"{(spread.gaps > 0).sum():,} favour {first}, {(spread.gaps < 0).sum():,} {second}"
