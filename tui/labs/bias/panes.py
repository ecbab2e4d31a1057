"""The Bias lab's panes. They draw what they are given, and start no work."""

from collections.abc import Collection, Sequence
from functools import partial

from rich.text import Text
from textual.binding import Binding

from whyso.bias.audit import Audit
from whyso.bias.causes import Causes
from whyso.bias.population import Population
from whyso.bias.proxies import Proxies
from whyso.bias.random_trees import RandomTreesAudit
from whyso.bias.rates import Rates
from whyso.bias.recorded import DecisionSpec, Imitation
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
from whyso.tui.views.layout import fit, hints, percent, wrap
from whyso.tui.views.safe import line
from whyso.tui.widgets.pane import Lines, Pane

SUMMARY_HEIGHT, SENTENCE_WIDTH = 7, 50  # the room that the causes need for a footer, and for prose in it
ROOMY = 15  # a taller pane has blank lines between its parts


def leak_lines(leaks: tuple[str, ...], imitated: bool, width: int) -> list[Text]:
    if not leaks:
        return []
    return wrap((f"{leak_warning(leaks, imitated)}: x leaves it out.", style.WARNING), width)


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
    BINDINGS = [Binding("enter", "details", "details", tooltip="Show every group, interval and error rate")]

    def __init__(self) -> None:
        super().__init__("Selection rates", cursor=False, id="rates")

    def present(self, spec: AuditSpec, audit: Audit, before: Audit | None) -> None:
        """The tree's own rates come first for room, then the file's groups, and then the errors."""
        title, by = f"Tree: {spec.outcome}", f"by {spec.groups.title}"

        def recorded(width: int, groups: bool) -> list[Text]:
            if spec.recorded is None:
                return [line((f"The file has no {spec.groups.title}", style.HEADING))]
            return brief_rates(
                f"In the file · {plural(spec.recorded.rows, 'row')}", spec.recorded, width, groups
            )

        def lines(width: int) -> list[Text]:
            height, blank = self.size.height, [line()] * (self.size.height > ROOMY)
            fits = len(title) + len(by) + 1 < width
            self.set_title(title, f" {by}" * fits)
            top = [*wrap((by, style.STRONG), width) * (not fits), *leak_lines(audit.leaks, False, width)]
            own = [*blank, *tree_lines(spec, audit, before, width)]
            if len(shown := [*top, *recorded(width, True), *own]) > height:
                shown = [*top, *recorded(width, False), *own]
            errors = [*blank, *error_lines(audit.gap, width)] if spec.labelled else []
            more = [("g", "many trees")] * (not spec.small)
            if len(shown) + len(errors) <= height:
                shown += errors
            else:
                more.insert(0, ("enter", "error rates"))
            return shown + [hints(*more)] * (bool(more) and len(shown) < height)

        if spec.sees_protected:
            self.set_status("share selected · 95% interval")
        else:
            self.set_status((f"the tree cannot see {', '.join(spec.groups.column_names)}", style.WARNING))
        self.show(lines, cursor=None)


class DecisionPane(ResultPane):
    BINDINGS = RatesPane.BINDINGS

    def __init__(self) -> None:
        super().__init__("The decision", cursor=False, id="decision")

    def present(self, spec: DecisionSpec, most: int) -> None:
        """With up to `most` groups. The pane is as tall as its lines."""
        rates = spec.found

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
        outcome = f"outcome {spec.outcome}" if spec.outcome else "d adds an outcome"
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
        if not (count := len(causes) + causes.imitated):
            self.set_status()
            self.say("No split moves {} and {} apart.".format(*causes.gap.between))
            return
        rest = "" if causes.unexplained is None else f", of which {points(causes.unexplained)} not explained"
        self.set_status(f"{plural(len(causes), 'split')} · gap {points(causes.gap.size)} points{rest}")

        def working(width: int) -> list[Text]:
            index, height = min(self.cursor, count - 1), self.size.height
            if height < SUMMARY_HEIGHT:
                return []
            room = max(
                min(height - 1 - count, 10), 3, height // 3
            )  # the same for each, so the list keeps still
            if causes.imitated or width >= SENTENCE_WIDTH:
                lines = cause_summary(causes, index, width)
            else:
                lines = wrap(whole_rule(causes, int(causes.nodes[index])), width)
            if index < len(causes) and width >= SENTENCE_WIDTH:
                table = cause_working(causes, int(causes.nodes[index]), width, 2)
                lines += table * (len(lines) + len(table) <= room)
            if len(lines) > room:
                lines[room - 1 :] = [hints(("space", "shows the rest"))]
            return [line(("─" * width, style.MUTED)), *lines, *[line()] * (room - len(lines))]

        self.show_rows(count, partial(cause_row, causes), header=header, footer=working, cursor=0)

    def on_pane_highlighted(self) -> None:
        if self.size.height >= SUMMARY_HEIGHT:
            self.relayout()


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
        self.set_status(
            f"● {plural(len(marked), 'proxy', 'proxies')}, for c to hide" if marked else "none marked"
        )
        if not (ranked := proxies.ranked):
            self.say("There is no other column.")
            return
        self.show_rows(
            len(ranked),
            lambda index, width: proxy_row(ranked[index], ranked[index].column.name in marked, width),
            cursor=cursor,
        )


class RandomTreesPane(ResultPane):
    BINDINGS = [Binding("enter", "details", "details", tooltip="Show the mean rates and the pooled causes")]

    def __init__(self) -> None:
        super().__init__("Many trees", cursor=False, id="spread")

    def present(self, spread: RandomTreesAudit, trees: Sequence[tuple[str, str, Rates]]) -> None:
        """`trees` are set beside the spread, each with a glyph and a name."""
        pair = spread.gap.between
        marks = [(glyph, rates.between(pair).size) for glyph, _, rates in trees]
        legend = line(
            *(
                line((glyph, f"bold {style.SERIES[2]}"), f" {name} {points(gap)}  ")
                for (glyph, gap), (_, name, _) in zip(marks, trees, strict=True)
            )
        )

        def lines(width: int) -> list[Text]:
            room, height = min(width // 2, 44), max(self.size.height, 6)
            notes = [
                *gap_lines(spread.rates, room, "mean "),
                line(lean(spread)),
                line(flips_and_accuracy(spread)),
                legend,
                line(hints(("w", f"worst tree {points(spread.gaps[spread.worst])}"))),
            ]
            if spare := max(height - len(notes) - 2, 0):
                causes = [
                    line(fit(points(share), 5, ">"), f" {name}") for name, share in spread.causes[:spare]
                ]
                notes += [line(), line(("Causes, over all the trees", style.HEADING)), *causes] * bool(causes)
            chart = histogram(spread, marks, max(width - room - 2, 8), height - 2)
            notes += [line()] * (len(chart) - len(notes))
            return [
                line(fit(bars, width - room - 2), "  ", note)
                for bars, note in zip(chart, notes, strict=False)
            ]

        count = f"{len(spread):,} of " * (len(spread) < spread.wanted) + plural(spread.wanted, "random tree")
        self.set_title(f"{count} · the gap of each")
        self.set_status(f"← favours {pair[1]} · points · favours {pair[0]} →")
        self.show(lines)
