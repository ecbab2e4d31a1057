"""The Bias lab's panes. They draw what they are given, and start no work."""

from collections.abc import Collection, Sequence
from functools import partial

from rich.text import Text
from textual.binding import Binding

from whyso.bias.audit import Audit
from whyso.bias.causes import Causes
from whyso.bias.imitation import Imitation
from whyso.bias.population import Population
from whyso.bias.proxies import Proxies
from whyso.bias.random_trees import RandomTreesAudit
from whyso.bias.rates import Rates
from whyso.bias.recorded import DecisionSpec
from whyso.bias.spec import AuditSpec
from whyso.bias.wording import also_low, leak_warning, ratio_sentence, sentence
from whyso.errors import plural
from whyso.tui.views import style
from whyso.tui.views.bias import (
    alarmed,
    bearer_lines,
    brief_rates,
    error_lines,
    flips_and_accuracy,
    gap_lines,
    points,
    proxy_row,
    side_by_side,
)
from whyso.tui.views.bias_causes import cause_row, cause_summary, cause_working, whole_rule
from whyso.tui.views.gap_histogram import histogram, lean
from whyso.tui.views.layout import GAP, fit, hints, percent, wrap
from whyso.tui.views.safe import line
from whyso.tui.widgets.pane import Lines, Pane

FOOTER_HEIGHT = 7  # a lower pane has only the list of causes
MAX_FOOTER, MIN_LISTED = 10, 3
WIDE = 70  # from here on, a cause's sentence takes fewer lines
ROOMY = 15  # a taller pane has blank lines between its parts
NOTES_WIDTH = 44  # beside the histogram


def leak_lines(leaks: tuple[str, ...], imitated: bool, width: int) -> list[Text]:
    if not leaks:
        return []
    return wrap((f"{leak_warning(leaks, imitated)}: x leaves it out.", style.WARNING), width)


def recorded_lines(spec: AuditSpec, width: int, groups: bool) -> list[Text]:
    if spec.recorded is None:
        return [line((f"The file has no {spec.groups.title}", style.HEADING))]
    return brief_rates(f"In the file · {plural(spec.recorded.rows, 'row')}", spec.recorded, width, groups)


def tree_lines(spec: AuditSpec, audit: Audit, before: Audit | None, width: int) -> list[Text]:
    lines = [
        *brief_rates(f"This tree · {spec.rows_name}", audit.rates, width),
        line(flips_and_accuracy(audit)),
    ]
    if before:
        was = points(before.rates.between(audit.gap.between).size).removeprefix("+")
        accuracy = "" if before.accuracy is None else f" · accuracy {percent(before.accuracy)}"
        lines.append(line((f"before: gap {was}{accuracy}", style.ACCENT)))
    if spec.experiment.test is None:
        seen = "Your hand-grown tree has seen these rows, so they flatter it. T adds a test file."
        lines += wrap((seen, style.WARNING), width)
    return lines


class ResultPane(Pane):
    class Opened(Pane.Event):
        """The working is wanted."""

    def action_details(self) -> None:
        self.post_message(self.Opened(self, self.cursor))

    def blank(self, message: str = "", colour: str = style.MUTED) -> None:
        self.set_title(self.label)
        self.set_status()
        self.say(message, colour)


class RatesPane(ResultPane):
    BINDINGS = [Binding("enter", "details", "working", tooltip="Show every group, interval and error rate")]

    def __init__(self) -> None:
        super().__init__("Selection rates", cursor=False, id="rates")

    def present(self, spec: AuditSpec, audit: Audit, before: Audit | None) -> None:
        if spec.sees_protected:
            self.set_status("share selected (95% interval)")
        else:
            self.set_status((f"the tree cannot see {', '.join(spec.groups.column_names)}", style.WARNING))
        self.show(partial(self._fitted_lines, spec, audit, before), cursor=None)

    def _fitted_lines(self, spec: AuditSpec, audit: Audit, before: Audit | None, width: int) -> list[Text]:
        """The tree's own rates always show. Then the file's groups get room, and then the error rates."""
        height = self.size.height
        spacer = [line()] if height > ROOMY else []
        top = [*self._titled(spec, width), *leak_lines(audit.leaks, False, width)]
        of_tree = [*spacer, *tree_lines(spec, audit, before, width)]
        lines = [*top, *recorded_lines(spec, width, groups=True), *of_tree]
        if len(lines) > height:
            lines = [*top, *recorded_lines(spec, width, groups=False), *of_tree]
        errors = [*spacer, *error_lines(audit.gap, width)] if spec.labelled else []
        keys = [] if spec.small else [("g", "grow many")]
        if len(lines) + len(errors) <= height:
            lines += errors
        else:
            keys.insert(0, ("enter", "error rates"))
        if keys and len(lines) < height:
            lines.append(hints(*keys))
        return lines

    def _titled(self, spec: AuditSpec, width: int) -> list[Text]:
        """Set the title, and give the lines of it that the border has no room for."""
        title, by = f"Tree: {spec.outcome}", f"by {spec.groups.title}"
        fits = len(f"{title} {by}") < width
        self.set_title(f"{title} {by}" if fits else title)
        return [] if fits else wrap((by, style.STRONG), width)


class DecisionPane(ResultPane):
    BINDINGS = RatesPane.BINDINGS

    def __init__(self) -> None:
        super().__init__("The decision", cursor=False, id="decision")

    def present(self, spec: DecisionSpec, most: int) -> None:
        """With up to `most` groups. The pane is as tall as its lines."""
        rates = spec.observed

        def lines(width: int) -> list[Text]:
            verdict = wrap(alarmed(f"{ratio_sentence(spec.gap)} {also_low(rates, brief=True)}"), width)
            shown = [*side_by_side(rates, width, most), *verdict, *bearer_lines(rates, width)]
            if spec.notes:
                shown += wrap((" ".join(map(sentence, spec.notes)), style.WARNING), width)
            self.styles.height = len(shown) + 2
            return shown

        cut = (f"◂ {spec.decision} ▸" if len(spec.cuts) > 1 else str(spec.decision), style.KEY)
        self.set_title(
            "Decision ", cut, f", a {'harm' if spec.adverse else 'benefit'} · by {spec.groups.title}"
        )
        outcome = f"outcome {spec.outcome}" if spec.outcome else "D adds an outcome"
        accuracy = "" if rates.accuracy is None else f" · accuracy {percent(rates.accuracy)}"
        self.set_status(f"{plural(rates.rows, 'row')} · {outcome}{accuracy}")
        self.show(lines, cursor=None)


class CausesPane(ResultPane):
    BINDINGS = [
        Binding("enter", "select", "go to split", tooltip="Go to this split in the Tree lab"),
        Binding("enter", "details", show=False),
        Binding("space", "details", "working", tooltip="Show the working of this split's share"),
    ]

    def __init__(self) -> None:
        super().__init__("Causes", id="causes")
        self.imitated = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The imitation of a decision is no tree of the Tree lab's."""
        return not (action == "select" and self.imitated)

    def present_imitation(self, imitation: Imitation) -> None:
        rows = "held-out rows" if imitation.experiment.test else "its rows"
        name = f"a tree matches the decision on {percent(imitation.agreement, 0)} of {rows}"
        self.present(imitation.causes, name, partial(leak_lines, imitation.leaks, True))

    def present(self, causes: Causes, name: str, header: Lines = lambda width: ()) -> None:
        self.set_title(f"Causes · {name}")
        count = len(causes) + 1 if causes.imitated else len(causes)  # the unexplained share has a line too
        if not count:
            self.set_status()
            self.say("No split moves {} and {} apart.".format(*causes.gap.between))
            return
        rest = "" if causes.unexplained is None else f", of which {points(causes.unexplained)} not explained"
        self.set_status(f"{plural(len(causes), 'split')} · gap {points(causes.gap.size)} points{rest}")
        footer = partial(self._about_cursor, causes, count)
        self.show_rows(count, partial(cause_row, causes), header=header, footer=footer, cursor=0)

    def on_pane_highlighted(self) -> None:
        if self.size.height >= FOOTER_HEIGHT:
            self.relayout()

    def _about_cursor(self, causes: Causes, count: int, width: int) -> list[Text]:
        """Its height is the same for every cause, so that the list keeps still."""
        index, height = min(self.cursor, count - 1), self.size.height
        if height < FOOTER_HEIGHT:
            return []
        listed = min(count, max(height // 2 - 1 if width < WIDE else height // 2 + 1, MIN_LISTED))
        room = height - 1 - listed
        if listed < count:
            room = min(room, MAX_FOOTER)
        lines = _fullest_account(causes, index, width, room)
        return [line(("─" * width, style.MUTED)), *lines, *[line()] * (room - len(lines))]


def _fullest_account(causes: Causes, index: int, width: int, room: int) -> list[Text]:
    """Of one cause, in `room` lines: its sentence and its table, or its sentence, or only its rule."""
    accounts = [summary := cause_summary(causes, index, width)]
    if index < len(causes):
        node = int(causes.nodes[index])
        table = cause_working(causes, node, None, 2)
        if table[0].cell_len <= width:
            accounts.insert(0, [*summary, *table])
        accounts.append(wrap(whole_rule(causes, node), width))
    cut = [*accounts[-1][: room - 1], hints(("space", "shows the rest"))]
    return next((each for each in accounts if len(each) <= room), cut)


class ProxiesPane(ResultPane):
    BINDINGS = [
        Binding("enter", "details", "working", tooltip="Show what this column gives away"),
        Binding("space", "select", "mark", tooltip="Count this column as a proxy in the comparison, or not"),
    ]

    def __init__(self) -> None:
        super().__init__("Proxies", id="proxies")

    def present(
        self, spec: Population, proxies: Proxies, marked: Collection[str], cursor: int | None
    ) -> None:
        self.set_title(f"Proxies for {spec.groups.title}")
        self.set_status(f"c hides the {len(marked):,} marked ●" if marked else "1 would give the group away")
        if not (ranked := proxies.ranked):
            self.say("There is no other column.")
            return
        self.show_rows(
            len(ranked),
            lambda index, width: proxy_row(ranked[index], ranked[index].column.name in marked, width),
            cursor=cursor,
        )


class RandomTreesPane(ResultPane):
    BINDINGS = [Binding("enter", "details", "working", tooltip="Show the mean rates and the pooled causes")]

    def __init__(self) -> None:
        super().__init__("Many trees", cursor=False, id="spread")

    def present(self, spread: RandomTreesAudit, trees: Sequence[tuple[str, str, Rates]]) -> None:
        """`trees` are set beside the spread, each with a glyph and a name."""
        first, second = pair = spread.gap.between
        marks, legend = [], line()
        for glyph, name, rates in trees:
            gap = rates.between(pair).size
            marks.append((glyph, gap))
            legend = line(legend, (glyph, f"bold {style.SERIES[2]}"), f" {name} {points(gap)}  ")

        def lines(width: int) -> list[Text]:
            notes_width, height = min(width // 2, NOTES_WIDTH), max(self.size.height, 6)
            chart_width = width - notes_width - GAP
            chart = histogram(spread, marks, max(chart_width, 8), height - 2)
            notes = _spread_notes(spread, legend, notes_width, height)
            notes += [line()] * (len(chart) - len(notes))
            return [
                line(fit(bars, chart_width + GAP), note) for bars, note in zip(chart, notes, strict=False)
            ]

        count = plural(spread.wanted, "random tree")
        if len(spread) < spread.wanted:
            count = f"{len(spread):,} of {count}"
        self.set_title(f"{count} · the gap of each")
        self.set_status(f"← favours {second} · points · favours {first} →")
        self.show(lines)


def _spread_notes(spread: RandomTreesAudit, legend: Text, width: int, height: int) -> list[Text]:
    notes = [
        *gap_lines(spread.rates, width, "mean "),
        line(lean(spread)),
        line(flips_and_accuracy(spread)),
        legend,
        hints(("w", f"worst tree {points(spread.gaps[spread.worst])}")),
    ]
    heading = [line(), line(("Causes, over all the trees", style.HEADING))]
    if causes := spread.causes[: max(height - len(notes) - len(heading), 0)]:
        notes += [*heading, *(line(fit(points(share), 5, ">"), f" {name}") for name, share in causes)]
    return notes
