"""The gain table, and the working behind it."""

from collections.abc import Iterator

from rich.text import Text

from whyso.arrays import Floats
from whyso.errors import plural
from whyso.tables.table import Column
from whyso.trees.gains import Gain, GainTable, SplitParts
from whyso.trees.split_score import SplitScore
from whyso.tui.views import style
from whyso.tui.views.bars import bar
from whyso.tui.views.layout import fit, table, wrap
from whyso.tui.views.safe import Part, line

SHOWN_PARTS, SHOWN_CLASSES = 200, 4
GAIN_WIDTH = 9
ROOMY = 50  # in less, a second score has three decimals


def gain_header(gains: GainTable, width: int) -> list[Text]:
    if not gains.score_name:
        return []
    score = fit(
        gains.score_name if width >= ROOMY else gains.score_name.split()[0], _score_width(gains, width), ">"
    )
    return [line(" " * _test_width(gains, width), fit("gain", GAIN_WIDTH, ">"), score, style=style.HEADING)]


def gain_line(gains: GainTable, gain: Gain, width: int) -> Text:
    """`=` marks a tie, and `✓` the attribute that the node splits on."""
    test = line(gain.column.name, (gains.as_offered(gain).test[len(gain.column.name) :], style.MUTED))
    text = line(("✓ " if gain.chosen else "  ", style.GOOD), fit(test, _test_width(gains, width) - 2))
    text.append_text(fit(f"{gain.gain:.6f}", GAIN_WIDTH, ">"))
    if gain.score is not None:
        score = "none" if gain.score == float("-inf") else f"{gain.score:z.{6 if width >= ROOMY else 3}f}"
        text.append_text(fit(score, _score_width(gains, width), ">"))
    text.append("=" if gain.tied else " ", style.WARNING)
    best = gains.gains[0].rank
    text.append_text(bar(gain.rank / best if best > 0 else 0, min(width - text.cell_len, 24)))
    return text if gain.varies else line(text, style=style.MUTED)


def gain_lines(gains: GainTable, width: int) -> list[Text]:
    lines = [gain_line(gains, gain, width) for gain in gains.gains]
    tie = [line(("= a tie, which the earlier column wins", style.MUTED))] * any(g.tied for g in gains.gains)
    return [*gain_header(gains, width), *lines, *tie]


def entropy_line(gains: GainTable) -> Text:
    rows = plural(len(gains.dataset), "row")
    counts = [(label, count) for label, count in enumerate(gains.counts.tolist()) if count]
    return line(f"{rows}: ", _counts_text(gains, counts), f" · entropy {gains.entropy:.6f}")


def sum_line(gains: GainTable, parts: SplitParts, decimals: int = 3) -> Text:
    numbers = gains.entropy, parts.remainder, max(gains.entropy - parts.remainder, 0)
    whole, rest, gain = (f"{each:.{decimals}f}" for each in numbers)
    return line(f"{whole} − {rest} = ", (gain, style.KEY))


def part_lines(gains: GainTable, parts: SplitParts, width: int, decimals: int = 3) -> list[Text]:
    """Each part's classes, and its share of the rows times its entropy."""
    total, count = len(gains.dataset), min(len(parts.values), SHOWN_PARTS)
    rows: list[list[Part]] = [
        [
            parts.values[i],
            _counts_text(gains, parts.class_counts(i)),
            f"{parts.rows[i]}/{total} × {parts.entropies[i]:.{decimals}f}",
        ]
        for i in range(count)
    ]
    # Where room is short, the class counts go before the values do.
    cramped = any(line(row[2]).cell_len + min(line(row[0]).cell_len, 12) + 14 > width for row in rows)
    lines = (
        table([row[::2] for row in rows], "<>", width=width) if cramped else table(rows, "<<>", width=width)
    )
    if more := len(parts.values) - count:
        rest = float(parts.rows[count:] @ parts.entropies[count:]) / total
        lines += wrap(
            (f"and {plural(more, 'more value')}, which add {rest:.{decimals}f}", style.MUTED), width
        )
    return lines


def split_score_lines(name: str, split_score: SplitScore, width: int, decimals: int = 3) -> list[Text]:
    """How the score beside the gain comes about."""
    shown = zip(split_score.branches[:SHOWN_PARTS], split_score.shares, split_score.impurities, strict=False)
    rows = [[test, f"{share:.{decimals}f} × {impurity:.{decimals}f}"] for test, share, impurity in shown]
    penalised = name.startswith("net")
    terms = [split_score.whole, split_score.remainder, *[split_score.mdl_penalty] * penalised]
    arithmetic = " − ".join(f"{term:.{decimals}f}" for term in terms)
    if split_score.divisor:
        arithmetic = f"({arithmetic}) / {split_score.divisor:.{decimals}f}"
    legend = f"{split_score.measure} before − after" + " − an MDL penalty for the splits tried" * penalised
    legend += ", over the split's own entropy" * bool(split_score.divisor)
    return [
        line((name, style.HEADING)),
        *table(rows, "<>", width=width),
        *wrap(line(f"{arithmetic} = ", (f"{split_score.score:z.{decimals}f}", style.KEY)), width),
        *wrap((legend, style.MUTED), width),
    ]


def cut_line(column: Column, values: Floats, gains: Floats, index: int, best: float, width: int) -> Text:
    room = min(max(len(column.show(float(values[i]))) for i in (0, len(values) // 2, -1)) + 6, 26)
    text = line(fit(f"<= {column.show(float(values[index]))}", room), f" {gains[index]:.6f} ")
    return line(text, bar(gains[index] / best if best else 0, min(width - text.cell_len, 30)))


def cut_lines(column: Column, values: Floats, gains: Floats, width: int) -> Iterator[Text]:
    best = float(gains.max(initial=0))
    return (cut_line(column, values, gains, i, best, width) for i in range(len(values)))


def working_lines(gains: GainTable, gain: Gain, width: int) -> list[Text]:
    parts = gains.parts(gain.column, gain.threshold)
    return [*part_lines(gains, parts, width, 6), sum_line(gains, parts, 6)]


def _counts_text(gains: GainTable, counts: list[tuple[int, int]]) -> Text:
    if len(counts) > SHOWN_CLASSES:
        counts = sorted(counts, key=lambda pair: -pair[1])
    labels = gains.dataset.target.labels
    shown = [
        line(f"{count:,}{' ' if labels[label][0].isalpha() else '×'}", (labels[label], style.series(label)))
        for label, count in counts[:SHOWN_CLASSES]
    ]
    return line(Text(" ").join(shown), " …" * (len(counts) > SHOWN_CLASSES))


def _score_width(gains: GainTable, width: int) -> int:
    return 0 if not gains.score_name else 10 if width >= ROOMY else 7


def _test_width(gains: GainTable, width: int) -> int:
    longest = max((line(gains.as_offered(gain).test).cell_len for gain in gains.gains[:30]), default=0) + 2
    return max(min(longest, width - GAIN_WIDTH - _score_width(gains, width) - 1), 8)
