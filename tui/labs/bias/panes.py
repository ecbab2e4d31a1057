"""The Bias lab's four panes. They draw what they are given, and start no work."""

from collections.abc import Collection, Sequence

from rich.text import Text
from textual.binding import Binding

from whyso.bias.audit import Audit
from whyso.bias.proxies import Proxies
from whyso.bias.random_trees import RandomTreesAudit
from whyso.bias.rates import Rates
from whyso.bias.spec import AuditSpec
from whyso.errors import plural
from whyso.tui.views import style
from whyso.tui.views.bias import (
    brief_rates,
    cause_row,
    cause_working,
    error_lines,
    flips_and_accuracy,
    gap_lines,
    points,
    proxy_row,
)
from whyso.tui.views.gap_histogram import histogram, lean
from whyso.tui.views.layout import fit, hints, percent, wrap
from whyso.tui.views.safe import line
from whyso.tui.widgets.pane import Pane

ROOMY = 12  # from this height, a pane has room for its working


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

    def present(self, spec: AuditSpec, audit: Audit, before: Audit | None, name: str) -> None:
        def lines(width: int) -> list[Text]:
            gap = [line()] * (self.size.height > ROOMY + 3)
            recorded = [line((f"Recorded: the file has no {spec.groups.column.name}", style.HEADING))]
            if spec.recorded:
                recorded = brief_rates(
                    f"Recorded · {plural(spec.recorded.rows, 'row')}", spec.recorded, width
                )
            own = brief_rates(f"{name} · {spec.rows_name}", audit.rates, width)
            own.append(line(flips_and_accuracy(audit)))
            if before:
                was = points(before.rates.between(audit.gap.between).size).removeprefix("+")
                accuracy = "" if before.accuracy is None else f" · accuracy {percent(before.accuracy)}"
                own.append(line((f"before: gap {was}{accuracy}", style.ACCENT)))
            if spec.experiment.test is None:
                seen = "Your hand-grown tree has seen these rows, so they flatter it. T adds a test file."
                own += wrap((seen, style.WARNING), width)
            shown = [*recorded, *gap, *own]
            errors = [*gap, *error_lines(audit.gap, width)] if spec.labelled else []
            if len(shown) + len(errors) <= self.size.height:
                return shown + errors
            return shown + [hints(("enter", "error rates"))] * (len(shown) < self.size.height)

        self.set_title(f"{spec.outcome} by {spec.groups.title}")
        self.set_status(
            ("" if spec.sees_protected else f"the tree cannot see {spec.groups.column.name}", style.WARNING)
        )
        self.show(lines, cursor=None)


class CausesPane(ResultPane):
    BINDINGS = [
        Binding("enter", "select", "go to split", tooltip="Go to this split in the Tree lab"),
        Binding("space", "details", "working", tooltip="Show the working of this split's share"),
    ]

    def __init__(self) -> None:
        super().__init__("Causes", id="causes")

    def present(self, audit: Audit, name: str) -> None:
        self.set_title(f"Causes · {name}")
        if not len(audit.causes):
            self.set_status()
            self.say("No split moves {} and {} apart.".format(*audit.gap.between))
            return
        most = float(abs(audit.shares).max())
        self.set_status(f"{plural(len(audit.causes), 'split')}, {points(audit.gap.size)} points in all")

        def working(width: int) -> list[Text]:
            if self.size.height < ROOMY:
                return []
            node = int(audit.causes[min(self.cursor, len(audit.causes) - 1)])
            lines = [line(("─" * width, style.MUTED)), *cause_working(audit, node, width, 2)]
            return lines + [line()] * (5 - len(lines))

        self.show_rows(
            len(audit.causes),
            lambda index, width: cause_row(audit, int(audit.causes[index]), most, width),
            footer=working,
            cursor=0,
        )

    def on_pane_highlighted(self) -> None:
        if self.size.height >= ROOMY:
            self.relayout()


class ProxiesPane(ResultPane):
    BINDINGS = [
        Binding("enter", "details", "working", tooltip="Show what this column gives away"),
        Binding("space", "select", "mark", tooltip="Count this column as a proxy in the comparison, or not"),
    ]

    def __init__(self) -> None:
        super().__init__("Proxies", id="proxies")

    def present(self, spec: AuditSpec, proxies: Proxies, marked: Collection[str], cursor: int | None) -> None:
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
                *gap_lines(spread.gap, room, "mean "),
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
