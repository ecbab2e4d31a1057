"""The gain table, and the working behind it."""

import math
from collections.abc import Iterator

import numpy as np
from rich.text import Text

from whyso.arrays import Floats
from whyso.errors import plural
from whyso.trees.gains import Gain, GainTable, SplitParts
from whyso.trees.stats import ClassCounts, Moments, NodeStats, show_mean, show_rows
from whyso.tui.views import style
from whyso.tui.views.bars import bar
from whyso.tui.views.layout import fit, table, wrap
from whyso.tui.views.safe import Part, line

SHOWN_PARTS, SHOWN_CLASSES = 200, 4
ROOMY = 50  # in less, two columns of figures have three decimals
GAIN_NAMES = {"entropy": "gain", "Gini index": "Gini gain", "variance": "gain"}


def figure(gains: GainTable, value: float, decimals: int = 6) -> str:
    """A variance has the target's units, so it gets as many digits as an entropy and not as many decimals."""
    if gains.dataset.numeric and gains.impurity:
        decimals = min(max(decimals - 1 - math.floor(math.log10(gains.impurity)), 0), 15)
    return f"{value:z.{decimals}f}"


def gain_header(gains: GainTable, width: int) -> list[Text]:
    if not gains.score_name and gains.measure != "Gini index":
        return []
    names = GAIN_NAMES[gains.measure], *filter(None, [gains.score_name])
    room = _figure_width(gains, width)
    cells = (fit(name if len(name) < room else name.split()[0], room, ">") for name in names)
    return [line(" " * _test_width(gains, width), *cells, style=style.HEADING)]


def gain_line(gains: GainTable, gain: Gain, width: int) -> Text:
    """`✓` marks the attribute that the node splits on, `=` a tie, and `↓` a gain below C4.5's average."""
    test = line(gain.column.name, (gain.test[len(gain.column.name) :], style.MUTED))
    text = line(("✓ " if gain.chosen else "  ", style.GOOD), fit(test, _test_width(gains, width) - 2))
    decimals, room, barred = _decimals(gains, width), _figure_width(gains, width), gain.rank == -math.inf
    own = gain.gain - gain.mdl_penalty * (gains.average is not None)  # which is what C4.5 averages
    text.append_text(fit(figure(gains, own, decimals), room, ">"))
    if gains.score_name:
        score = "" if gain.score is None else "none" if barred else figure(gains, gain.score, decimals)
        text.append_text(fit(score, room, ">"))
    text.append("↓" if gain.below_average else "=" if gain.tied else " ", style.WARNING)
    best = gains.gains[0].rank
    text.append_text(bar(gain.rank / best if best > 0 else 0, min(width - text.cell_len, 24)))
    return line(text, style=style.MUTED) if barred or gain.below_average or not gain.varies else text


def gain_notes(gains: GainTable) -> list[str]:
    """What the marks in the table mean."""
    notes = ["= a tie, which the earlier column wins"] * any(gain.tied for gain in gains.gains)
    if gains.average is not None:
        notes.append(f"the best ratio wins, but not with a gain below the average of {gains.average:.3f} (↓)")
    return notes


def gain_lines(gains: GainTable, width: int) -> list[Text]:
    lines = [gain_line(gains, gain, width) for gain in gains.gains]
    return [*gain_header(gains, width), *lines, *(line((note, style.MUTED)) for note in gain_notes(gains))]


def measure_text(gains: GainTable) -> str:
    balanced = " (balanced)" * gains.rows.params.balance
    return f"{gains.measure}{balanced} {figure(gains, gains.impurity)}"


def impurity_line(gains: GainTable) -> Text:
    rows = gains.whole.rows[0].item()
    return line(
        f"{show_rows(rows)} row{'s' * (rows != 1)}: ",
        _summary(gains, gains.whole, 0),
        " · ",
        measure_text(gains),
    )


def working_lines(
    gains: GainTable, gain: Gain, parts: SplitParts, width: int, decimals: int = 3
) -> list[Text]:
    """From each part's rows to the gain, and on to the score that ranks."""

    def show(value: float) -> str:
        return figure(gains, value, decimals)

    def equation(arithmetic: str, result: str, legend: str) -> list[Text]:
        text, remark = line(f"{arithmetic} = ", (result, style.KEY)), (legend, style.MUTED)
        whole = line(text, "  ", remark)
        return [whole] if whole.cell_len <= width else [*wrap(text, width), *wrap(remark, width)]

    lines, fall = _part_lines(gains, parts, width, decimals), f"{show(parts.before)} − {show(parts.after)}"
    legend = f"{gains.measure} before − after"
    if parts.known < 1:
        fall, legend = f"{parts.known:.{decimals}f} × ({fall})", f"share with a value × ({legend})"
    lines += equation(fall, show(parts.gain), legend)
    net = parts.gain - gain.mdl_penalty
    if gain.mdl_penalty:
        lines += equation(
            f"{show(parts.gain)} − {show(gain.mdl_penalty)}",
            show(net),
            "less what luck gains, for the splits tried (MDL)",
        )
    if gains.is_ratio and gain.score is not None and gain.score > -math.inf and gain.varies:
        ratio = f"{show(net)} / {parts.information:.{decimals}f}"
        lines += equation(ratio, show(gain.score), "gain ratio: over the entropy of the parts' sizes")
    if gain.below_average and gains.average is not None:
        lines += wrap((f"Passed over: the average gain is {show(gains.average)}.", style.WARNING), width)
    elif gain.rank == -math.inf and gain.varies:
        small = f"parts would be under {plural(gains.rows.params.leaf_rows, 'row')}"
        cause = "luck would gain as much" if gain.mdl_penalty and net < 1e-6 else small
        lines += wrap((f"Not allowed: {cause}.", style.WARNING), width)
    return lines


def cut_line(
    gains: GainTable, gain: Gain, values: Floats, found: Floats, index: int, best: float, width: int
) -> Text:
    show = gain.column.show
    room = min(max(len(show(float(values[i]))) for i in (0, len(values) // 2, -1)) + 6, 26)
    amount = figure(gains, found[index]).rjust(len(figure(gains, best)))
    text = line(fit(f"<= {show(float(values[index]))}", room), f" {amount} ")
    return line(text, bar(found[index] / best if best else 0, min(width - text.cell_len, 30)))


def cut_lines(gains: GainTable, gain: Gain, values: Floats, found: Floats, width: int) -> Iterator[Text]:
    best = float(found.max(initial=0))
    return (cut_line(gains, gain, values, found, i, best, width) for i in range(len(values)))


def _part_lines(gains: GainTable, parts: SplitParts, width: int, decimals: int) -> list[Text]:
    """Each part's rows, and its share of them times its impurity."""
    count, stats, shares = min(len(parts.values), SHOWN_PARTS), parts.stats, parts.shares
    sizes, total, weighted = (
        stats.rows.tolist(),
        show_rows(stats.rows.sum().item()),
        gains.rows.params.balance,
    )
    rows: list[list[Part]] = [
        [
            parts.values[i],
            _summary(gains, stats, i),
            (f"{shares[i]:.{decimals}f}" if weighted else f"{show_rows(sizes[i])}/{total}".replace(",", ""))
            + f" × {figure(gains, parts.impurities[i], decimals)}",
        ]
        for i in range(count)
    ]
    # Where room is short, the middle column goes under its value.
    cramped = any(line(row[2]).cell_len + min(line(row[0]).cell_len, 12) + 14 > width for row in rows)
    listed = (
        table([row[::2] for row in rows], "<>", width=width) if cramped else table(rows, "<<>", width=width)
    )
    lines = []
    for i, text in enumerate(listed):
        lines += [text, *[fit(line("  ", rows[i][1]), width)] * (cramped and count <= 3)]
        if gains.measure == "Gini index" and isinstance(stats, ClassCounts) and not weighted:
            lines += _gini_lines(stats, i, f"{parts.impurities[i]:.{decimals}f}", width)
    if more := len(parts.values) - count:
        rest = figure(gains, float(shares[count:] @ parts.impurities[count:]), decimals)
        lines += wrap((f"and {plural(more, 'more value')}, which add {rest}", style.MUTED), width)
    return lines


def _gini_lines(counts: ClassCounts, part: int, index: str, width: int) -> list[Text]:
    present, rows = [each for each in counts.at(part).tolist() if each], show_rows(counts.rows[part].item())
    squares = "".join(f" − ({show_rows(count)}/{rows})²" for count in present)
    return wrap((f"  1{squares} = {index}", style.MUTED), width, 4) if len(present) <= SHOWN_CLASSES else []


def _summary(gains: GainTable, stats: NodeStats, part: int) -> Text:
    """A part's mean, or its classes."""
    if isinstance(stats, Moments):
        return line(("mean ", style.MUTED), show_mean(float(stats.mean[part]), gains.impurity**0.5))
    assert isinstance(stats, ClassCounts)
    counts, labels = stats.at(part), stats.classes
    present = np.flatnonzero(counts).tolist()
    if len(present) > SHOWN_CLASSES:
        present.sort(key=lambda label: -counts[label])
    shown = [
        line(
            show_rows(counts[i].item()), " " if labels[i][0].isalpha() else "×", (labels[i], style.series(i))
        )
        for i in present[:SHOWN_CLASSES]
    ]
    return line(Text(" ").join(shown), " …" * (len(present) > SHOWN_CLASSES))


def _decimals(gains: GainTable, width: int) -> int:
    return 3 if gains.score_name and width < ROOMY else 6


def _figure_width(gains: GainTable, width: int) -> int:
    usual = len(figure(gains, gains.impurity, _decimals(gains, width))) + 1
    return usual + bool(gains.score_name or gains.measure == "Gini index")  # for a minus, or a heading


def _test_width(gains: GainTable, width: int) -> int:
    longest = max((line(gain.test).cell_len for gain in gains.gains[:30]), default=0) + 2
    return max(min(longest, width - _figure_width(gains, width) * (1 + bool(gains.score_name)) - 1), 8)
