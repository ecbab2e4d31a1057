"""The gain table, and the working behind it."""

import math
from collections.abc import Iterator

import numpy as np
from rich.text import Text

from whyso.arrays import Floats
from whyso.errors import plural
from whyso.tables.ordering import in_order
from whyso.tables.table import MISSING_LABEL, Column
from whyso.trees.gains import Gain, GainTable, SplitParts
from whyso.trees.stats import ClassCounts, Moments, NodeStats, show_mean, show_rows
from whyso.tui.views import style
from whyso.tui.views.bars import bar
from whyso.tui.views.layout import GAP, fit, table, wrap
from whyso.tui.views.safe import Part, line

SHOWN_PARTS, SHOWN_CLASSES = 200, 4
ROOMY = 50  # in less, two columns of figures have three decimals
GAIN_NAMES = {"entropy": "gain", "Gini index": "Gini gain", "variance": "gain"}
MEASURES = {
    "entropy": "Entropy is how mixed the classes are, in bits: 0 for one class, 1 for an even two.",
    "Gini index": "The Gini index is the chance that two rows drawn at random differ in class.",
    "variance": "Variance is the mean squared distance of the numbers from their mean.",
}


def figure(gains: GainTable, value: float, decimals: int = 6) -> str:
    """A variance has the target's units, so it gets as many digits as an entropy and not as many decimals."""
    if gains.dataset.numeric and gains.impurity:
        if decimals < 6 and (power := _power(gains)):
            return f"{value / 10**power:z.0f}e{power}"
        decimals = min(max(decimals - 1 - math.floor(math.log10(gains.impurity)), 0), 15)
    return f"{value:z.{decimals}f}"


def _power(gains: GainTable) -> int:
    """The power of ten that a variance is counted in, if it has too many digits for a narrow pane."""
    return (
        (int(math.log10(gains.impurity)) - 2) // 3 * 3
        if gains.dataset.numeric and gains.impurity >= 1e6
        else 0
    )


def gain_header(gains: GainTable, width: int) -> list[Text]:
    if not gains.score_name and gains.measure != "Gini index":
        return []
    names = "net gain" if _lists_net(gains) else GAIN_NAMES[gains.measure], *filter(None, [gains.score_name])
    room = _figure_width(gains, width)
    cells = (fit(name if len(name) < room else name.split()[0], room, ">") for name in names)
    return [line(" " * _test_width(gains, width), *cells, style=style.HEADING)]


def gain_line(gains: GainTable, gain: Gain, width: int) -> Text:
    """`✓` marks the attribute that the node splits on, `=` a tie, and `↓` a gain below C4.5's average."""
    test, named = (
        line(gain.column.name, (gain.test[len(gain.column.name) :], style.MUTED)),
        _test_width(gains, width) - 2,
    )
    test = test if test.cell_len <= named else line(gain.column.name)  # the working has the cut too
    text = line(("✓ " if gain.chosen else "  ", style.GOOD), fit(test, named))
    decimals, room, barred = _decimals(gains, width), _figure_width(gains, width), gain.rank == -math.inf
    own = gain.gain - gain.mdl_penalty * (gains.average is not None)
    text.append_text(fit(figure(gains, own, decimals), room, ">"))
    if gains.score_name:
        score = "" if gain.score is None else "none" if barred else figure(gains, gain.score, decimals)
        text.append_text(fit(score, room, ">"))
    text.append("↓" if gain.below_average else "=" if gain.tied else " ", style.WARNING)
    best = gains.gains[0].rank
    if (spare := width - text.cell_len) > 2:
        text.append_text(bar(gain.rank / best if best > 0 else 0, min(spare, 24)))
    return line(text, style=style.MUTED) if barred or gain.below_average or not gain.varies else text


def gain_text(gains: GainTable, gain: Gain) -> str:
    """With the score too, since that is what a list is sorted by."""
    ranked = gains.score_name and gain.score is not None and gain.score > -math.inf
    return f"gain {figure(gains, gain.gain)}" + (
        f"  {gains.score_name} {figure(gains, gain.rank)}" if ranked else ""
    )


def gain_notes(gains: GainTable) -> list[str]:
    """What the marks in the table mean."""
    notes = ["= a tie, which the earlier column wins"] * any(gain.tied for gain in gains.gains)
    if _lists_net(gains):
        notes.append("a cut's net gain is its gain less log2(cuts tried) / rows, which luck would gain")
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

    def rounded(value: float) -> float:
        return float(show(value))

    def equation(name: str, arithmetic: str, result: float, as_shown: float) -> list[Text]:
        """Worked from rounded figures, it may miss by a digit, which `=` would make look like a slip."""
        sign = "=" if rounded(as_shown) == rounded(result) else "≈"
        return wrap(
            line((f"{name} = ", style.MUTED), f"{arithmetic} {sign} ", (show(result), style.KEY)), width, 2
        )

    lines, net = _part_lines(gains, gain.column, parts, width, decimals), parts.gain - gain.mdl_penalty
    fall, known = f"{show(parts.before)} − {show(parts.after)}", round(parts.known, decimals)
    fall = f"{known:.{decimals}f} × ({fall})" if parts.known < 1 else fall
    lines += equation("gain", fall, parts.gain, known * (rounded(parts.before) - rounded(parts.after)))
    if penalty := gain.mdl_penalty:
        lines += equation(
            "net", f"{show(parts.gain)} − {show(penalty)}", net, rounded(parts.gain) - rounded(penalty)
        )
    if gain.score is not None and _has_ratio(gains, gain):
        split = round(parts.information, decimals)
        lines += equation(
            "ratio", f"{show(net)} / {split:.{decimals}f}", gain.score, rounded(net) / (split or math.inf)
        )
    if gain.below_average and gains.average is not None:
        lines += wrap((f"Passed over: the average gain is {show(gains.average)}.", style.WARNING), width)
    elif gain.rank == -math.inf and gain.varies:
        small = f"parts would be under {plural(gains.rows.params.leaf_rows, 'row')}"
        cause = "luck would gain as much" if gain.mdl_penalty and net < 1e-6 else small
        lines += wrap((f"Not allowed: {cause}.", style.WARNING), width)
    return lines


def working_notes(gains: GainTable, gain: Gain, parts: SplitParts) -> list[str]:
    """What the terms of the working mean."""
    notes = [
        f"{MEASURES[gains.measure]} Gain is its fall: the {gains.measure} before the split, less the sum of "
        f"each part's share × {gains.measure}."
    ]
    if power := _power(gains):
        notes.append(f"Here 1e{power} stands for 1 with {power} zeros.")
    if parts.known < 1:
        notes.append(
            f"Only the {parts.known:.1%} of rows that have a value count, so the gain shrinks by as much."
        )
    if gain.mdl_penalty:
        amount = ": log2(splits tried) / rows" * (gains.measure == "entropy")
        notes.append(f"Of many splits tried, one gains a little by luck. Net gain leaves that out{amount}.")
    if _has_ratio(gains, gain):
        notes.append("The ratio divides by the entropy of the parts' sizes, so many small parts do not win.")
    return notes


def _has_ratio(gains: GainTable, gain: Gain) -> bool:
    return gains.is_ratio and gain.score is not None and gain.score > -math.inf and gain.varies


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


def _part_lines(gains: GainTable, column: Column, parts: SplitParts, width: int, decimals: int) -> list[Text]:
    """Each part's rows, and its share of them times its impurity."""
    stats, shares, weighted = parts.stats, parts.shares, gains.rows.params.balance
    listed, total = _listed_parts(parts, column), show_rows(stats.rows.sum().item())
    products = [
        (f"{shares[i]:.{decimals}f}" if weighted else f"{show_rows(stats.rows[i].item())}/{total}").replace(
            ",", ""
        )
        + f" × {figure(gains, parts.impurities[i], decimals)}"
        for i in listed
    ]
    headings, cells = _summary_columns(gains, stats, listed)
    room = width - max(map(len, products))
    figures = sum(
        max(line(each).cell_len for each in figures_of) + GAP
        for figures_of in zip(headings, *cells, strict=True)
    )
    if figures > room:  # the summaries go under their values
        headings, cells, figures = [], [[] for _ in listed], 0
    room, product = room - figures - GAP, f"share × {gains.measure.split()[0]}"
    extra = max(len(product) - max(map(len, products)), 0)
    if room < extra or any(room - extra < line(parts.values[i]).cell_len <= room for i in listed):
        product, extra = product.removeprefix("share "), 0
    room -= extra

    # A value too long for its column stands above its figures.
    values = [wrap(parts.values[i], width) for i in listed]
    values = [each if each[-1].cell_len <= room else [*each, line()] for each in values]
    target = gains.dataset.target.name
    corner = f"{target}:" * (bool(headings) and not gains.dataset.numeric and line(target).cell_len < room)
    rows: list[list[Part]] = [
        [value[-1], *row, last] for value, row, last in zip(values, cells, products, strict=True)
    ]
    head, *laid = table(
        rows, "<" + ">" * (len(headings) + 1), header=[corner, *headings, product], width=width
    )
    lines = [head]
    for i, value, text in zip(listed, values, laid, strict=True):
        lines += [*value[:-1], text]
        if not headings:
            lines += (line("  ", each) for each in wrap(_summary(gains, stats, i), width - 2))
        if gains.measure == "Gini index" and isinstance(stats, ClassCounts) and not weighted:
            lines += _gini_lines(stats, i, f"{parts.impurities[i]:.{decimals}f}", width)
    if more := len(parts.values) - len(listed):
        rest = figure(gains, float(shares[len(listed) :] @ parts.impurities[len(listed) :]), decimals)
        lines += wrap((f"and {plural(more, 'more value')}, which add {rest}", style.MUTED), width)
    return lines


def _listed_parts(parts: SplitParts, column: Column) -> list[int]:
    """Where each word is a part, they come in the words' order, as in the tree."""
    shown = parts.values[:SHOWN_PARTS]
    codes = [code for value in shown if value != MISSING_LABEL and (code := column.code(value)) is not None]
    if len(codes) < len(shown) - (shown[-1] == MISSING_LABEL):
        return [*range(len(shown))]
    return [*map(codes.index, in_order(column, codes)), *range(len(codes), len(shown))]


def _summary_columns(
    gains: GainTable, stats: NodeStats, listed: list[int]
) -> tuple[list[str], list[list[Part]]]:
    """The headings, and each part's mean or its rows of each class. Many classes get no columns."""
    if isinstance(stats, Moments):
        return ["mean"], [[show_mean(float(stats.mean[i]), gains.impurity**0.5)] for i in listed]
    assert isinstance(stats, ClassCounts)
    present = np.unique(stats.label).tolist()
    present = present if len(present) <= SHOWN_CLASSES else []
    return [stats.classes[label] for label in present], [
        [(show_rows(stats.at(i)[label].item()), style.series(label)) for label in present] for i in listed
    ]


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
    most = SHOWN_CLASSES + (len(present) == SHOWN_CLASSES + 1)  # one class takes no more room than "1 other"
    shown = [
        line(
            show_rows(counts[i].item()),
            " ",
            (name if name[:1].isalpha() else f"of '{name}'", style.series(i)),
        )
        for i in present[:most]
        for name in [labels[i]]
    ]
    if others := present[most:]:
        shown.append(line(f"{show_rows(counts[others].sum().item())} of {len(others):,} other classes"))
    return Text(", ").join(shown)


def _lists_net(gains: GainTable) -> bool:
    """C4.5 averages and divides the net gain, so its table has that in place of the gain."""
    return gains.average is not None and any(gain.mdl_penalty for gain in gains.gains)


def _decimals(gains: GainTable, width: int) -> int:
    return 3 if gains.score_name and width < ROOMY else 6


def _figure_width(gains: GainTable, width: int) -> int:
    usual = len(figure(gains, gains.impurity, _decimals(gains, width))) + 1
    return usual + bool(gains.score_name or gains.measure == "Gini index")  # for a minus, or a heading


def _test_width(gains: GainTable, width: int) -> int:
    longest = max((line(gain.test).cell_len for gain in gains.gains[:30]), default=0) + 2
    return max(min(longest, width - _figure_width(gains, width) * (1 + bool(gains.score_name)) - 1), 8)
