"""Rates, gaps, causes and proxies, in the few lines that a pane has."""

import math
import shlex
from fractions import Fraction

import numpy as np
from rich.text import Text

from whyso.bias.audit import Audit, AuditMeasures
from whyso.bias.proxies import Proxy
from whyso.bias.rates import Gap, Group, Rates, towards
from whyso.bias.spec import AuditSpec
from whyso.errors import plural
from whyso.reading.request import Request
from whyso.trees.conditions import branch, describe, path_to
from whyso.tui.views import style
from whyso.tui.views.bars import bar
from whyso.tui.views.flags import tree_command
from whyso.tui.views.layout import fit, percent, signed, table, wrap
from whyso.tui.views.safe import Part, line

BRIEF_GROUPS = 8
RATE_CELLS = 42


def points(gap: float) -> str:
    return signed(gap * 100, 1)


def mean_count(count: Fraction) -> str:
    return f"{int(count):,}" if count.denominator == 1 else f"{float(count):,.1f}"


def selected_of(group: Group) -> str:
    return f"{mean_count(group.selected)} of {group.rows:,}"


def ratio_text(gap: Gap) -> str:
    """Rounded down, so that a ratio below four fifths never reads 0.80."""
    return "n/a" if gap.ratio is None else f"{math.floor(gap.ratio * 100) / 100:.2f}"


def ratio_line(gap: Gap) -> Text:
    if gap.ratio is None:
        return line(("so there is no ratio to judge", style.WARNING))
    if gap.flagged:
        return line(f"ratio {ratio_text(gap)}, ", ("below four fifths", f"bold {style.BAD}"))
    return line(f"ratio {ratio_text(gap)}, not below four fifths")


def gap_lines(gap: Gap | None, width: int, prefix: str = "") -> list[Text]:
    if gap is None:
        return wrap(("no two groups to compare here", style.WARNING), width)
    return [*wrap((f"{prefix * (gap.ratio is not None)}{gap}", style.STRONG), width), ratio_line(gap)]


def brief_rates(title: Part, rates: Rates, width: int) -> list[Text]:
    """The two groups compared, and the largest of the others."""
    compared = rates.gap.between if rates.gap else ()
    kept = sorted(rates.groups, key=lambda group: (group.name not in compared, -group.rows))[:BRIEF_GROUPS]
    kept.sort(key=lambda group: -group.rate)
    rows: list[list[Part]] = [
        [
            line(group.name, (" (small)" * group.small, style.MUTED)),
            selected_of(group),
            percent(float(group.rate)),
            ("{:.0f}–{:.0f}".format(*(100 * end for end in group.interval)), style.MUTED),
        ]
        for group in kept
    ]
    if (lines := table(rows, "<>>>"))[0].cell_len > width:  # counts tighten, and then intervals go
        rows = [[name, str(counts).replace(" of ", "/"), *rest] for name, counts, *rest in rows]
        if (lines := table(rows, "<>>>"))[0].cell_len > width:
            lines = table([row[:3] for row in rows], "<>>", width=width)
    room = max(width - RATE_CELLS, 4)  # the same in every block, so that their bars compare
    if lines[0].cell_len + 1 + room <= width:
        lines = [
            line(fit(text, width - room), bar(float(g.rate), room))
            for text, g in zip(lines, kept, strict=True)
        ]
    if more := len(rates.groups) - len(kept):
        lines.append(line((f"and {plural(more, 'more group')}: enter lists all", style.MUTED)))
    return [line(title, style=style.HEADING), *lines, *gap_lines(rates.gap, width)]


def error_lines(gap: Gap, width: int) -> list[Text]:
    rows = [
        [group.name, percent(group.true_positive_rate), percent(group.false_positive_rate)]
        for group in (gap.first, gap.second)
    ]
    return table(rows, "<>>", header=("", "true pos.", "false pos."), width=width)


def flips_and_accuracy(measures: AuditMeasures) -> str:
    accuracy = "" if measures.accuracy is None else f" · accuracy {percent(measures.accuracy)}"
    return f"flip rate {percent(measures.flip_rate)}{accuracy}"


def share_bar(share: float, most: float, gap: Gap, width: int) -> Text:
    """A share that narrows the gap is drawn lighter."""
    if (share < 0) == (gap.size < 0):
        return bar(abs(share) / most, width, style.WARNING)
    return line((("░" * max(round(abs(share) / most * width), 1)).ljust(width), style.GOOD))


def cause_row(audit: Audit, node: int, most: float, width: int) -> Text:
    """The nearest tests come first, since a narrow pane cuts the line."""
    share, tests = float(audit.shares[node]), [*path_to(audit.tree, node).values()]
    where = ", ".join(map(str, reversed(tests))) or "the root"
    drawn = share_bar(share, most, audit.gap, max(width // 9, 3))
    name = audit.tree.column(node).name
    return line(fit(points(share), 5, ">"), " ", drawn, f" {name}", (f" at {where}", style.MUTED))


def cause_working(audit: Audit, node: int, width: int, most: int) -> list[Text]:
    """Each step out of a split: who takes it, how far it moves their chances, and what that adds."""
    tree, gap, value = audit.tree, audit.gap, audit.value
    children = np.array(tree.children(node))
    # The last step is that of the rows whose value has no branch, which get this node's decision.
    counts = np.vstack([audit.reached[children], audit.reached[node] - audit.reached[children].sum(axis=0)])
    rates = np.append(value[children], audit.selects[node])
    adds = (counts[:, 0] / gap.first.rows - counts[:, 1] / gap.second.rows) * (rates - value[node])
    taken = np.flatnonzero(counts.any(axis=1))
    taken = taken[np.argsort(-abs(adds[taken]).round(12), kind="stable")]
    rows: list[list[Part]] = [
        [
            branch(tree, children[step]).brief(3) if step < len(children) else "(no branch)",
            *(f"{count:,}" for count in counts[step]),
            f"{percent(value[node], 0)} → {percent(rates[step], 0)}",
            points(adds[step]),
        ]
        for step in taken[:most]
    ]
    if len(rest := taken[most:]):
        rows.append([f"{len(rest):,} more", "", "", "", points(adds[rest].sum())])
    names = [fit(name, 10).plain.rstrip() for name in gap.between]
    return table(rows, "<>>>>", header=(tree.column(node).name, *names, "selected", "adds"), width=width)


def cause_explained(audit: Audit, node: int, width: int) -> list[Text]:
    share = towards(float(audit.shares[node]), audit.gap.between)
    return [
        *wrap(f"Where: {describe(path_to(audit.tree, node)) if node else 'the root'}", width, 2),
        line(),
        *cause_working(audit, node, width, 60),
        line(),
        *wrap((f"This split's share of the gap is {share}.", style.STRONG), width),
        line(),
        *wrap(
            (
                f"Each branch adds (its share of all {audit.gap.first.name} rows − its share of all "
                f"{audit.gap.second.name} rows) × the change in the selection rate of all rows that take it.",
                style.MUTED,
            ),
            width,
        ),
    ]


def proxy_row(proxy: Proxy, marked: bool, width: int) -> Text:
    mark: Part = ("● ", style.WARNING) if marked else ("○ ", style.MUTED)
    room = max(width // 4, 3)
    name = fit(proxy.gain.test, min(width - room - 9, 26))
    return line(
        mark, name, " ", fit(f"{proxy.score:z.2f}".replace("-", "−"), 5, ">"), " ", bar(proxy.score, room)
    )


def bias_command(request: Request, spec: AuditSpec, **settings: object) -> str:
    """The command that repeats an audit."""
    favourable = spec.experiment.dataset.target.labels[spec.favourable]
    words = tree_command(request, "bias", protected=spec.groups.title, favourable=favourable, **settings)
    return f"{words} --compare {shlex.join(spec.pair)}" if spec.pair else words
