"""The two panes that follow the tree's cursor: a node's gain table, and the working of one line of it."""

from collections.abc import Callable

import numpy as np
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical

from whyso.arrays import Floats
from whyso.errors import plural
from whyso.progress import Progress
from whyso.trees.conditions import describe, path_to
from whyso.trees.experiment import Experiment
from whyso.trees.gains import Gain, GainTable, SplitParts, gains_at
from whyso.trees.growth import ManualSplit
from whyso.trees.split_score import SplitScore, score_split
from whyso.trees.tree import State, Tree
from whyso.tui.lab import Lab
from whyso.tui.views import gains as views
from whyso.tui.views import style
from whyso.tui.views.flags import command_line, tree_command
from whyso.tui.views.layout import wrap
from whyso.tui.views.safe import line
from whyso.tui.views.trees import probability_lines, where_of, why_stopped
from whyso.tui.widgets.pane import Pane


class ExplainPanes(Vertical):
    def __init__(self, lab: Lab) -> None:
        super().__init__(id="explain")
        self.gains, self.working = Pane("Gain", id="gains"), Pane("Working", cursor=False, id="working")
        self.cuts = Pane("Cuts", id="cuts")
        self.cuts.display = False
        self.table: GainTable | None = None
        self._lab = lab
        self._at: tuple[Experiment, Tree, int] | None = None
        self._cut_values: Floats = np.zeros(0)
        self._waiting: Callable[[], object] | None = None
        self.gains.command = self.working.command = self._command
        self.cuts.command = lambda: self._command(cuts=self.gain.column.name if self.gain else None)

    def compose(self) -> ComposeResult:
        yield from (self.gains, self.cuts, self.working)

    @property
    def gain(self) -> Gain | None:
        """The line under the gain table's cursor."""
        return self.table.gains[self.gains.cursor] if self.table and self.table.gains else None

    @property
    def manual_split(self) -> ManualSplit | None:
        """The split that the focused pane points at."""
        if (gain := self.gain) is None or not self.has_focus_within:
            return None
        if self.cuts.has_focus and self.cuts.selectable:
            return ManualSplit(gain.attribute, float(self._cut_values[self.cuts.cursor]))
        assert self.table
        return ManualSplit(gain.attribute, self.table.as_offered(gain).threshold)

    def when_ready(self, action: Callable[[], object]) -> None:
        """Do something that needs the gain table, which a quick key may have outrun."""
        if self._lab.running("gains"):
            self._waiting = action
        else:
            action()

    def clear(self) -> None:
        self._lab.cancel("gains")
        self._lab.cancel("working")
        self._at = self.table = None
        self.close_cuts()
        for pane, title in ((self.gains, "Gain"), (self.working, "Working")):
            pane.set_title(title)
            pane.say("")

    def follow(self, experiment: Experiment, tree: Tree, node: int) -> None:
        before, self._at = self._at, (experiment, tree, node)
        if before and before[0] is experiment and _identity(*before[1:]) == _identity(tree, node):
            return
        self._waiting = None
        self._lab.cancel("working")
        self.close_cuts()
        if tree.attribute[node] < 0:
            self._show_leaf()
        if tree.state[node] == State.PURE:
            self._lab.cancel("gains")
            self.table = None
            self.gains.set_title("Gain · entropy 0")
            self.gains.say("One class is left, so no split can gain anything.")
            return

        def work(progress: Progress) -> GainTable:
            progress.report("Working out the gains")
            table = gains_at(tree, node, experiment.training, experiment.params, progress)
            _ = table.counts
            return table

        self._lab.run("gains", work, self._show_gains, pane=self.gains)

    def close_cuts(self) -> None:
        if self.cuts.display:
            self._lab.cancel("cuts")
            if self.cuts.has_focus:
                self.screen.set_focus(self.gains)
            self.gains.display, self.cuts.display = True, False

    def _show_gains(self, table: GainTable) -> None:
        self.table, chosen = table, next((i for i, gain in enumerate(table.gains) if gain.chosen), None)
        self.gains.set_title(f"Gain · entropy {table.entropy:.6f}")
        if not table.gains:
            self.gains.say("No attribute varies here.")
        else:
            self.gains.show_rows(
                len(table.gains),
                lambda i, width: views.gain_line(table, table.gains[i], width),
                header=lambda width: views.gain_header(table, width),
                cursor=chosen or 0,
            )
        self.gains.set_status("= marks a tie" * any(gain.tied for gain in table.gains))
        if chosen is not None or self.gains.has_focus:
            self._show_working()
        action, self._waiting = self._waiting, None
        if action:
            self._lab.shell.attempt(action)

    def _show_leaf(self) -> None:
        assert self._at
        experiment, tree, node = self._at
        rule = (
            line(("if ", style.MUTED), describe(path_to(tree, node)), (" then ", style.MUTED))
            if node
            else "always "
        )
        self.working.set_title("Leaf · ", tree.label(node))
        self.working.show(
            lambda width: [
                *wrap(why_stopped(experiment, tree, node), width),
                *probability_lines(tree, node, width),
                *wrap(
                    line(rule, tree.label(node)),
                    width,
                ),
            ]
        )

    @on(Pane.Highlighted, "#gains, #cuts")
    def _show_working(self) -> None:
        if (table := self.table) is None or (gain := self.gain) is None or self._lab.running("gains"):
            return
        threshold = (
            float(self._cut_values[self.cuts.cursor])
            if self.cuts.display and self.cuts.selectable
            else gain.threshold
        )

        assert self._at
        experiment, tree, _ = self._at

        def work(progress: Progress) -> tuple[SplitParts, SplitScore | None]:
            split_score = (
                score_split(table, gain, experiment.params, tree.counts.weights, progress)
                if threshold == gain.threshold
                else None
            )
            return table.parts(gain.column, threshold), split_score

        def show(found: tuple[SplitParts, SplitScore | None]) -> None:
            parts, split_score = found

            def lines(width: int) -> list[Text]:
                ranked = (
                    views.split_score_lines(table.score_name or "", split_score, width) if split_score else []
                )
                return [
                    *views.part_lines(table, parts, width),
                    views.sum_line(table, parts),
                    *[line()] * bool(ranked),
                    *ranked,
                ]

            cut = "" if threshold is None else f" <= {gain.column.show(threshold)}"
            self.working.set_title("Working · ", gain.column.name, cut)
            self.working.show(lines)

        self._lab.run("working", work, show, pane=self.working)

    def on_descendant_focus(self) -> None:
        if self.gains.has_focus:
            self._show_working()

    @on(Pane.Selected, "#gains")
    def _open_cuts(self) -> None:
        if (table := self.table) is None or (gain := self.gain) is None:
            return
        if not gain.column.ordered or not gain.varies:
            self.screen.set_focus(self.working)
            return

        def show(found: tuple[Floats, Floats]) -> None:
            (values, gains), best = found, float(found[1].max())
            self._cut_values = values
            self.cuts.set_title("Cuts of ", gain.column.name, f" · {plural(len(values), 'value')}")
            self.cuts.show_rows(
                len(values),
                lambda i, width: views.cut_line(gain.column, values, gains, i, best, width),
                cursor=int(np.searchsorted(values, gain.threshold or 0)),
            )

        self.cuts.say("")
        self.cuts.set_status("s split here · esc back")
        self.cuts.display = True
        self.screen.set_focus(self.cuts)
        self.gains.display = False
        self._lab.run("cuts", lambda progress: table.cuts(gain.column, progress), show, pane=self.cuts)

    def _command(self, cuts: str | None = None) -> str:
        if self._at is None or (request := self._lab.request) is None:
            return ""
        experiment, tree, node = self._at
        path, options = path_to(tree, node), request.options
        where, ranked_alike = where_of(path), cuts or not (experiment.prunes or experiment.params.balance)
        if where is None or experiment.holdout or (where and options.sample) or not ranked_alike:
            history = self._lab.workspace.history(self._lab.NAME)
            return (
                tree_command(request, format="working") if history and history.as_fitted and not cuts else ""
            )
        used = [each.column.name for each in path.values() if not each.has_numbers]
        request = request.with_options(where=(*options.where, *where), ignore=(*options.ignore, *used))
        return command_line(request, "gains", cuts=cuts, criterion=experiment.asked.given().get("criterion"))


def _identity(tree: Tree, node: int) -> tuple[object, ...]:
    """What must stay the same for a node's explanation to hold."""
    return (
        tree.key[node],
        tree.state[node],
        tree.attribute[node],
        tree.rows[node],
        str(tree.threshold[node]),
        tree.counts.count[tree.counts.start[node]],
    )
