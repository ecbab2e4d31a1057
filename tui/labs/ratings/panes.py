"""The panes that answer for the user under the cursor."""

from collections.abc import Callable, Mapping, Sequence

from rich.text import Text
from textual.binding import Binding

from whyso.errors import plural
from whyso.ratings.recommending.neighbours import Neighbours
from whyso.ratings.recommending.recommendations import Recommendations
from whyso.tui.views import style
from whyso.tui.views.layout import wrap
from whyso.tui.views.ratings import (
    RecommendationRows,
    comparison_cell,
    message_lines,
    neighbour_row,
    no_neighbours,
    score,
)
from whyso.tui.views.safe import Part, line
from whyso.tui.widgets.grid import Grid, GridCells
from whyso.tui.widgets.pane import Pane

WHY = Binding("enter", "select", "working", tooltip="Open the reasons")
GO = Binding("g", "go", "go to", tooltip="Go to it in the grid")

Go = Callable[[int | None, int | None], None]  # moves the grid's cursor to a user, an item or both


class RecommendationsPane(Pane):
    BINDINGS = [WHY, GO]

    def __init__(self, go: Go) -> None:
        super().__init__("Recommendations")
        self.recommended: Recommendations | None = None
        self._go = go

    @property
    def chosen(self) -> tuple[Recommendations, int] | None:
        """The list, and its item under the cursor."""
        if not (self.recommended and self.selectable):
            return None
        return self.recommended, int(self.recommended.items[self.cursor])

    def show_list(self, recommended: Recommendations, remarks: Sequence[str]) -> None:
        same_user = self.recommended is not None and self.recommended.user == recommended.user
        self.recommended, rows = recommended, RecommendationRows(recommended, remarks)
        user = recommended.ratings.user_name(recommended.user)
        self.set_title(f"For {user}", (f" · {recommended.method}", style.MUTED))
        self.show_rows(
            len(recommended.items),
            rows.row,
            header=lambda width: message_lines(recommended, width),
            footer=lambda width: rows.caption(self.cursor, width) if self.selectable else [],
            cursor=None if same_user else 0,
        )

    def show_fitting(self) -> None:
        self.set_title("Recommendations", (" · auto", style.MUTED))
        self.say("Learning which items go together. Meanwhile, m offers methods that answer at once.")

    def on_pane_highlighted(self) -> None:
        self.repin()

    def action_go(self) -> None:
        if self.chosen:
            _, item = self.chosen
            self._go(None, item)


class ComparisonGrid(Grid):
    """Several methods, a column each."""

    BINDINGS = [WHY, GO]

    def __init__(self, go: Go) -> None:
        super().__init__("Comparison")
        self._lists: list[Recommendations] = []
        self._go = go

    @property
    def recommended(self) -> Recommendations | None:
        """The list in the cursor's column."""
        return self._lists[self.column] if self._lists else None

    @property
    def chosen(self) -> tuple[Recommendations, int] | None:
        recommended = self.recommended
        if not (recommended and self.selectable and self.cursor < len(recommended.items)):
            return None
        return recommended, int(recommended.items[self.cursor])

    def show_comparison(self, by_method: Mapping[str, Recommendations]) -> None:
        methods, lists = [*by_method], [*by_method.values()]
        self._lists = lists
        rows = max(1, *(len(recommended.items) for recommended in lists))
        rank_width = len(str(rows))

        def width(column: int) -> int:
            return max(4, (self.text_width - rank_width) // len(methods) - 1)

        def cell(rank: int, column: int) -> Part:
            return comparison_cell(lists[column], rank, width(column))

        user = lists[0].ratings.user_name(lists[0].user)
        self.set_title(f"For {user}", (" · side by side", style.MUTED))
        cells = GridCells(
            rows=rows,
            columns=len(methods),
            cell=cell,
            heading=lambda column: [methods[column]],
            label=lambda rank: (str(rank + 1), style.MUTED),
            width=width,
            label_width=rank_width,
            align=lambda column: "<",
        )
        self.show_cells(cells, footer=self._caption)

    def on_pane_highlighted(self) -> None:
        self.relayout()

    def action_go(self) -> None:
        if self.chosen:
            _, item = self.chosen
            self._go(None, item)

    def _caption(self, width: int) -> list[Text]:
        """The item under the cursor, whole, and any message on its list."""
        lines = message_lines(self.recommended, width) if self.recommended else []
        if self.chosen:
            recommended, item = self.chosen
            raters = plural(int(recommended.ratings.counts[item]), "rater")
            about = f" · scores {score(recommended, float(recommended.scores[item]))} · {raters}"
            lines += wrap(line(recommended.ratings.item_name(item), (about, style.MUTED)), width)
        return lines


class NeighboursPane(Pane):
    BINDINGS = [Binding("enter", "select", "working", tooltip="Open the similarity, term by term"), GO]

    def __init__(self, go: Go) -> None:
        super().__init__("Neighbours")
        self.set_status("most similar first")
        self.found: Neighbours | None = None
        self._go = go

    @property
    def chosen(self) -> tuple[Neighbours, int] | None:
        """The neighbours, and the one under the cursor."""
        return (self.found, int(self.found.others[self.cursor])) if self.found and self.selectable else None

    def show_neighbours(self, found: Neighbours) -> None:
        same_user = self.found is not None and self.found.user == found.user
        self.found = found
        if message := no_neighbours(found):
            self.say(message)
            return
        self.show_rows(
            len(found.others),
            lambda rank, width: neighbour_row(found, rank, width),
            footer=self._caption,
            cursor=None if same_user else 0,
        )

    def on_pane_highlighted(self) -> None:
        self.repin()

    def action_go(self) -> None:
        if self.chosen:
            _, user = self.chosen
            self._go(user, None)

    def _caption(self, width: int) -> list[Text]:
        """The name under the cursor, if its row has cut it."""
        if not self.chosen:
            return []
        found, user = self.chosen
        name = line(found.ratings.user_name(user))
        is_whole = neighbour_row(found, self.cursor, width).plain.startswith(name.plain)
        return [] if is_whole else wrap(name, width)
