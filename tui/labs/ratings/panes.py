"""The panes that answer for the user under the cursor."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from rich.text import Text
from textual.binding import Binding

from whyso.errors import plural
from whyso.ratings.advice import Advice, Neighbours
from whyso.tui.views import style
from whyso.tui.views.ratings import (
    advice_row,
    comparison_cell,
    longest_title,
    message_lines,
    neighbour_row,
    no_neighbours,
    remark,
    score,
)
from whyso.tui.views.safe import Part, line
from whyso.tui.widgets.grid import Cells, Grid
from whyso.tui.widgets.pane import Pane

REMARKS = 20  # further down a long list, reasons wait to be opened
WHY = Binding("enter", "select", "why", tooltip="Open the reasons")
GO = Binding("g", "go", "go to", tooltip="Go to it in the grid")


@dataclass(frozen=True, eq=False)
class Remarked:
    """Advice, with the few words that stand beside its first items."""

    advice: Advice
    remarks: Sequence[str]

    @classmethod
    def of(cls, advice: Advice) -> "Remarked":
        items = advice.items[:REMARKS]
        pairs = zip(items.tolist(), advice.reasons(items, 3), strict=True)
        return cls(advice, [remark(advice, item, reasons) for item, reasons in pairs])


Go = Callable[[int | None, int | None], None]  # to a user and an item


class AdvicePane(Pane):
    BINDINGS = [WHY, GO]

    def __init__(self, go: Go) -> None:
        super().__init__("Recommendations")
        self.advice: Advice | None = None
        self._go = go

    @property
    def chosen(self) -> tuple[Advice, int] | None:
        return (self.advice, int(self.advice.items[self.cursor])) if self.advice and self.selectable else None

    def show_advice(self, remarked: Remarked) -> None:
        advice, remarks, longest = remarked.advice, remarked.remarks, longest_title(remarked.advice)
        same_user = self.advice is not None and self.advice.user == advice.user
        self.advice = advice
        self.set_title(
            f"For {advice.ratings.users.labels[advice.user]}", (f" · {advice.method}", style.MUTED)
        )
        self.show_rows(
            len(advice.items),
            lambda i, width: advice_row(advice, i, remarks[i] if i < len(remarks) else "", width, longest),
            header=lambda width: message_lines(advice, width),
            cursor=None if same_user else 0,
        )

    def action_go(self) -> None:
        if chosen := self.chosen:
            self._go(None, chosen[1])


class ComparisonGrid(Grid):
    """All the methods, a column each."""

    BINDINGS = [WHY, GO]

    def __init__(self, go: Go) -> None:
        super().__init__("Comparison")
        self._by_method: Mapping[str, Advice] = {}
        self._go = go

    @property
    def chosen(self) -> tuple[Advice, int] | None:
        if not self._by_method or not self.selectable:
            return None
        advice = [*self._by_method.values()][self.column]
        return (advice, int(advice.items[self.cursor])) if self.cursor < len(advice.items) else None

    def show_comparison(self, by_method: Mapping[str, Advice]) -> None:
        self._by_method, names, each = by_method, [*by_method], [*by_method.values()]
        rows = max(1, *(len(advice.items) for advice in each))
        ranks = len(str(rows))

        def width(column: int) -> int:
            return max(4, (self.text_width - ranks) // len(names) - 1)

        def cell(rank: int, column: int) -> Part:
            return comparison_cell(each[column], rank, width(column))

        self.set_title(f"For {each[0].ratings.users.labels[each[0].user]}", (" · side by side", style.MUTED))
        label = lambda rank: (str(rank + 1), style.MUTED)  # noqa: E731
        cells = Cells(rows, len(names), cell, lambda c: [names[c]], label, width, ranks, lambda c: "<")
        self.show_cells(cells, footer=self._about)

    def on_pane_highlighted(self) -> None:
        self.relayout()

    def action_go(self) -> None:
        if chosen := self.chosen:
            self._go(None, chosen[1])

    def _about(self, width: int) -> list[Text]:
        advice = [*self._by_method.values()][self.column]
        if advice.message or not (chosen := self.chosen):
            return [line((advice.message, style.WARNING))]
        item = chosen[1]
        raters = plural(int(advice.ratings.counts[item]), "rater")
        about = f" · scores {score(advice.method, float(advice.scores[item]))} · {raters}"
        return [line(advice.ratings.items.labels[item], (about, style.MUTED))]


class NeighboursPane(Pane):
    BINDINGS = [Binding("enter", "select", "working", tooltip="Open the dot product, term by term"), GO]

    def __init__(self, go: Go) -> None:
        super().__init__("Neighbours")
        self.found: Neighbours | None = None
        self._go = go

    @property
    def chosen(self) -> tuple[Neighbours, int] | None:
        return (self.found, int(self.found.others[self.cursor])) if self.found and self.selectable else None

    def show_neighbours(self, found: Neighbours) -> None:
        same_user = self.found is not None and self.found.user == found.user
        self.found = found
        if message := no_neighbours(found):
            self.say(message)
        else:
            row = lambda rank, width: neighbour_row(found, rank, width)  # noqa: E731
            self.show_rows(len(found.others), row, cursor=None if same_user else 0)

    def action_go(self) -> None:
        if chosen := self.chosen:
            self._go(chosen[1], None)
