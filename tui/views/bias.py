"""Rates, gaps and proxies, in the few lines that a pane has."""

from dataclasses import replace
from fractions import Fraction

from rich.text import Text

from whyso.bias.audit import AuditMeasures
from whyso.bias.proxies import Proxy
from whyso.bias.rates import ERRORS, SELECTION, Gap, Group, Rates
from whyso.bias.recorded import DecisionSpec
from whyso.bias.spec import AuditSpec
from whyso.bias.wording import also_low, burden, extent, ratio_phrase
from whyso.errors import plural
from whyso.reading.request import Request
from whyso.tui.views import style
from whyso.tui.views.bars import bar
from whyso.tui.views.flags import tree_command
from whyso.tui.views.layout import fit, percent, signed, table, wrap
from whyso.tui.views.safe import Part, line

HEADS = dict(zip((SELECTION, *ERRORS), ("selected", "false pos.", "false neg.", "precision"), strict=True))
BRIEF_GROUPS = 8
RATE_CELLS, ROOMY = 42, 110


def points(gap: float) -> str:
    return signed(gap * 100, 1)


def mean_count(count: Fraction) -> str:
    return f"{int(count):,}" if count.denominator == 1 else f"{float(count):,.1f}"


def selected_of(group: Group) -> str:
    return f"{mean_count(group.selected)} of {group.rows:,}"


def group_name(group: Group) -> Text:
    return line(group.name, (" (small)" * group.small, style.MUTED))


def alarmed(text: str) -> Text:
    """With the words that flag a gap picked out."""
    found = line(text)
    found.highlight_regex("(?<!not )below four fifths", f"bold {style.BAD}")
    found.highlight_regex("so there is no ratio to judge", style.WARNING)
    return found


def gap_lines(rates: Rates, width: int, prefix: str = "") -> list[Text]:
    if (gap := rates.gap) is None:
        return wrap(("no two groups to compare here", style.WARNING), width)
    headline = (f"{prefix * (gap.ratio is not None)}{gap}", style.STRONG)
    parts: list[Part] = [
        headline,
        *map(alarmed, filter(None, [ratio_phrase(gap), also_low(rates, brief=True)])),
    ]
    return [each for part in parts for each in wrap(part, width)]


def leading_groups(rates: Rates, most: int) -> list[Group]:
    """The two largest, those that a gap is between, and then the next largest; by rate."""
    named = [name for gap in (rates.gap, *rates.error_gaps) if gap for name in gap.between]
    rank = {name: place for place, name in enumerate(dict.fromkeys(named))}
    by_size = sorted(rates.groups, key=lambda group: -group.rows)
    others = sorted(by_size[2:], key=lambda group: rank.get(group.name, len(rank)))
    return sorted([*by_size[:2], *others][:most], key=lambda group: -group.rate)


def brief_rates(title: str, rates: Rates, width: int, groups: bool = True) -> list[Text]:
    return [
        *wrap((title, style.HEADING), width),
        *(_group_lines(rates, width) if groups else ()),
        *gap_lines(rates, width),
    ]


def _group_lines(rates: Rates, width: int) -> list[Text]:
    kept = leading_groups(rates, BRIEF_GROUPS)
    rows: list[list[Part]] = [
        [
            group_name(group),
            selected_of(group),
            percent(float(group.rate)),
            ("{:.0f}–{:.0f}".format(*(100 * end for end in group[SELECTION].interval)), style.MUTED),
        ]
        for group in kept
    ]
    if (lines := table(rows, "<>>>"))[0].cell_len > width:  # the counts give their room to the names
        lines = table([[name, *rest] for name, _, *rest in rows], "<>>", width=width)
    room = max(width - RATE_CELLS, 4)  # the same in every block, so that their bars compare
    if lines[0].cell_len + 1 + room <= width:
        lines = [
            line(fit(text, width - room), bar(float(g.rate), room))
            for text, g in zip(lines, kept, strict=True)
        ]
    if more := len(rates.groups) - len(kept):
        lines.append(line((f"and {plural(more, 'more group')}: enter lists all", style.MUTED)))
    return lines


def error_lines(gap: Gap, width: int) -> list[Text]:
    groups = gap.first, gap.second
    rows = [[measure.name, *(percent(group[measure].value) for group in groups)] for measure in ERRORS]
    names = [fit(group.name, (width - 19) // 2).plain.rstrip() for group in groups]
    return table(rows, "<>>", header=("", *names), width=width)


def side_by_side(rates: Rates, width: int, most: int) -> list[Text]:
    """Every rate of up to `most` groups, with bars where there is room."""
    kept = leading_groups(rates, most)
    measures = [each for each in (SELECTION, *ERRORS) if any(group[each].of for group in rates.groups)]
    names = min(max(group_name(group).cell_len for group in kept), width // 3)
    room = min((width - names - 11) // len(measures) - 9, 24)

    def cell(share: float | None) -> Text:
        drawn = line(" ", bar(share or 0, room)) if room > 2 else line()
        return line(fit(percent(share), 6, ">"), drawn)

    rows: list[list[Part]] = [
        [group_name(group), f"{group.rows:,}", *(cell(group[each].value) for each in measures)]
        for group in kept
    ]
    heads = [HEADS[each].ljust(7 + room) if room > 2 else HEADS[each] for each in measures]
    some = f"{len(kept)} of {len(rates.groups):,} groups" * (len(kept) < len(rates.groups))
    return table(rows, "<>" + ">" * len(heads), header=(some, "rows", *heads), width=width)


def bearer_lines(rates: Rates, width: int) -> list[Text]:
    """A line for each gap: its size, its interval and who bears it."""
    gaps = [gap.upright for gap in (rates.gap, *rates.error_gaps) if gap]

    def who(gap: Gap) -> Text:
        """Among more than two groups the other one is named, and the burden only if there is room."""
        if not gap.clear:
            return line(("no clear difference", style.MUTED))
        other = f", against {gap.first.name}" * (len(rates.groups) > 2)
        return line(
            (gap.second.name, style.STRONG), other, f": {burden(gap)}" * (not other or width >= ROOMY)
        )

    rows: list[list[Part]] = [
        [HEADS[gap.measure], extent(gap).replace(" points", ""), who(gap)] for gap in gaps
    ]
    return table(rows, "<><", header=("gap in", "points (95%)", "who bears it"), width=width)


def flips_and_accuracy(measures: AuditMeasures) -> str:
    accuracy = "" if measures.accuracy is None else f" · accuracy {percent(measures.accuracy)}"
    return f"flip rate {percent(measures.flip_rate)}{accuracy}"


def proxy_row(proxy: Proxy, marked: bool, width: int) -> Text:
    mark: Part = ("● ", style.WARNING) if marked else ("○ ", style.MUTED)
    room = max(width // 6, 3)
    name = fit(proxy.gain.test, min(width - room - 9, 36))
    return line(
        mark, name, " ", fit(f"{proxy.score:z.2f}".replace("-", "−"), 5, ">"), " ", bar(proxy.score, room)
    )


def bias_command(request: Request, spec: AuditSpec | DecisionSpec, **settings: object) -> str:
    """The command that repeats an audit."""
    asked: dict[str, object] = {"protected": spec.groups.asked}
    if isinstance(spec, DecisionSpec):
        request = replace(request, tests=())
        asked |= {"decision": str(spec.decision), "outcome": spec.outcome and str(spec.outcome)}
        asked["adverse"] = spec.adverse
    else:
        asked["favourable"] = spec.experiment.dataset.target.labels[spec.favourable]
    return tree_command(request, "bias", **asked, compare=spec.pair and [spec.pair], **settings)
