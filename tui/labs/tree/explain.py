"""The two panes that follow the tree's cursor: a node's gain table, and the working of one line of it."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Container

from whyso.arrays import Floats
from whyso.progress import Progress
from whyso.trees.experiment import Experiment
from whyso.trees.gains import Gain, GainTable, SplitParts, gains_at
from whyso.trees.growth import ManualSplit
from whyso.trees.tree import State, Tree
from whyso.tui.jobs import UNTIL_DONE
from whyso.tui.lab import Lab
from whyso.tui.labs.tree.gains_command import gains_command
from whyso.tui.views import style
from whyso.tui.views.flags import tree_command
from whyso.tui.views.gains import CutLines, GainLines
from whyso.tui.views.impurity import measure_text
from whyso.tui.views.layout import hints, wrap
from whyso.tui.views.reasons import why_answer, why_split, why_stopped
from whyso.tui.views.safe import line
from whyso.tui.views.tree_lines import MARKS
from whyso.tui.views.trees import leaf_lines
from whyso.tui.views.working import working_lines, working_notes
from whyso.tui.widgets.pane import Pane
from whyso.workspace.applied_model import AppliedModel

WORKING = "Working out the gains"


class GainPane(Pane):
    """Moves that outrun the table are noted, and made once it is there. So no other key waits for them."""

    def __init__(self, is_late: Callable[[], bool], open_line: Callable[[], object]) -> None:
        super().__init__("Gain", id="gains")
        self._is_late, self._open_line = is_late, open_line
        self._moves: list[int] = []

    def action_move(self, step: int) -> None:
        if self._is_late():
            self._moves.append(step)
            self.say_if_late()
        else:
            super().action_move(step)

    def action_edge(self, last: int) -> None:
        self.action_move(sys.maxsize if last else -sys.maxsize)

    def action_select(self) -> None:
        self._open_line()

    def say_if_late(self) -> None:
        """The table that is still in view is another node's, and must not be chosen from."""
        if self._is_late():
            moves = " ".join("↓" if step > 0 else "↑" for step in self._moves)
            self.set_title("Gain")
            self.set_status("")
            self.say(f"{WORKING}…" + (f" Then the cursor goes {moves}" if moves else ""))

    def make_moves(self) -> None:
        while self._moves:
            self.action_move(self._moves.pop(0))

    def forget_moves(self) -> None:
        self._moves.clear()


class ExplainPanes(Container):
    def __init__(self, lab: Lab) -> None:
        super().__init__(id="explain")
        self.gains = GainPane(lambda: lab.running("gains"), lambda: self.when_ready(self._open_cuts))
        self.cuts, self.working = Pane("Cuts", id="cuts"), Pane("Working", cursor=False, id="working")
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
        return ManualSplit(gain.attribute, gain.threshold)

    def when_ready(self, action: Callable[[], object]) -> None:
        """Do something that needs the gain table, which a quick key may have outrun. Later keys wait."""
        if self._lab.running("gains"):
            self._waiting = action
            self._lab.hold_keys_for("gains")
            self.gains.say_if_late()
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
        self.gains.forget_moves()
        self._lab.cancel("working")
        self.close_cuts()
        self.working.set_status(hints(*_next_keys(tree, node)))
        if tree.attribute[node] < 0:
            self._show_leaf()
        # With one class left no split can gain anything, and the leaf takes the gain table's room.
        self.gains.display = tree.state[node] not in (State.PURE, State.EMPTY)
        if not self.gains.display:
            self._lab.cancel("gains")
            self.table = None
            return

        def work(progress: Progress) -> GainTable:
            progress.report(WORKING)
            table = gains_at(tree, node, experiment.training, experiment.params, progress)
            _ = table.impurity
            return table

        self._lab.run("gains", work, self._show_gains, pane=self.gains)

    def show_applied(self, applied: AppliedModel, node: int) -> None:
        """There is no gain table without the training rows, so the node's counts take all the room."""
        tree, origin = applied.tree, applied.model.origin.name or "rows that are not here"
        note = (
            f"These counts are of the rows that the saved tree was grown on ({origin}). "
            "Open it with those to see its working or to change it."
        )
        self.gains.display = False
        self.working.set_title(
            "Leaf" if tree.attribute[node] < 0 else "Node", " in training · ", tree.label(node)
        )
        self.working.set_status(hints(("a", "training rows"), ("g", "new tree")))
        self.working.show(lambda width: [*leaf_lines(tree, node, width), *wrap((note, style.MUTED), width)])

    def close_cuts(self) -> None:
        if self.cuts.display:
            self._lab.cancel("cuts")
            if self.cuts.has_focus:
                self.screen.set_focus(self.gains)
            self.gains.display, self.cuts.display = True, False

    def _show_gains(self, table: GainTable) -> None:
        self.table, chosen = table, next((i for i, gain in enumerate(table.gains) if gain.chosen), None)
        self.gains.set_title(f"Gain · {measure_text(table)}")
        if not table.gains:
            self.gains.say("No attribute varies here.")
        else:
            lines = lru_cache(2)(partial(GainLines, table))
            self.gains.show_rows(
                len(table.gains),
                lambda i, width: lines(width).row(table.gains[i]),
                header=lambda width: lines(width).header(),
                cursor=chosen or 0,
            )
        self.gains.make_moves()
        self.gains.set_status(self._marks(table))
        if chosen is not None or self.gains.has_focus:
            self._show_working()
        action, self._waiting = self._waiting, None
        if action:
            self._lab.shell.attempt(action)

    def _marks(self, table: GainTable) -> str:
        """What most needs saying of the table's marks."""
        assert self._at
        _, tree, node = self._at
        if tree.state[node] == State.LOOKED_AHEAD:
            return "✓ chosen by looking ahead"
        if table.average is not None:
            return f"↓ gain under average {table.average:.3f}"
        if any(gain.tied for gain in table.gains[:2]):
            return "= marks a tie"
        return "net: gain beyond luck" if table.score_name == "net" else ""

    def _show_leaf(self) -> None:
        assert self._at
        experiment, tree, node = self._at
        mark = MARKS.get(State(tree.state[node]), "")
        why = f"{mark} {why_stopped(experiment.params, tree, node)}".lstrip()
        self.working.set_title("Leaf · ", tree.label(node))
        self.working.show(
            lambda width: [
                *leaf_lines(tree, node, width),
                *wrap(why, width),
                *wrap((why_answer(tree, node), style.MUTED), width),
            ]
        )

    @on(Pane.Highlighted, "#gains, #cuts")
    def _show_working(self) -> None:
        if (table := self.table) is None or (gain := self.gain) is None or self._lab.running("gains"):
            return
        if self.cuts.display and self.cuts.selectable:  # a cut of one's own is not ranked
            cut = float(self._cut_values[self.cuts.cursor])
            gain = replace(
                gain, threshold=cut, score=None, mdl_penalty=0.0, below_average=False, chosen=False
            )
        assert self._at
        experiment, tree, node = self._at

        def work(progress: Progress) -> tuple[SplitParts, str]:
            reason = why_split(experiment.params, tree, node, table) if gain.chosen else ""
            return table.parts(gain, progress), reason

        def show(found: tuple[SplitParts, str]) -> None:
            parts, reason = found
            paragraphs = [line(reason)] if reason else []
            paragraphs += [line((note, style.MUTED)) for note in working_notes(table, gain, parts)]

            @lru_cache(2)
            def lines(width: int) -> list[Text]:
                sentences = (each for text in paragraphs for each in (line(), *wrap(text, width)))
                return [*working_lines(table, gain, parts, width), *sentences]

            self.working.set_title("Working · ", gain.test)
            self.working.show(lines)

        self._lab.run("working", work, show, pane=self.working)

    def on_descendant_focus(self) -> None:
        if self.gains.has_focus:
            self.gains.say_if_late()
            self._show_working()

    def _open_cuts(self) -> None:
        if (table := self.table) is None or (gain := self.gain) is None or not self.gains.selectable:
            return
        if not gain.column.ordered or not gain.varies:
            self.screen.set_focus(self.working)
            return

        def show(found: tuple[Floats, Floats]) -> None:
            values, gains = found
            self._cut_values = values
            self.cuts.set_title("Cuts of ", gain.column.name)
            self.cuts.show_rows(
                len(values),
                CutLines(table, gain, values, gains).row,
                header=lambda width: [line((f"each cut's fall in {table.measure}", style.HEADING))],
                cursor=int(np.searchsorted(values, gain.threshold or 0, "right") - 1),
            )

        self.cuts.say("Trying every cut…")
        self.cuts.set_status("s split here · esc back")
        self.cuts.display = True
        self.screen.set_focus(self.cuts)
        self.gains.display = False
        self._lab.run("cuts", partial(table.cuts, gain), show, pane=self.cuts, holds_keys=UNTIL_DONE)

    def _command(self, cuts: str | None = None) -> str:
        if self._at is None or (request := self._lab.request) is None:
            return ""
        if command := gains_command(request, *self._at, cuts):
            return command
        history = self._lab.workspace.history(self._lab.NAME)
        return tree_command(request, format="working") if history and history.as_fitted and not cuts else ""


def _next_keys(tree: Tree, node: int) -> list[tuple[str, str]]:
    """Those that suit this node, and that a narrow foot bar has no room for."""
    if tree.state[node] == State.OPEN:
        return [("g", "grow all"), ("u", "undo")]
    if tree.state[node] in (State.SPLIT_BY_HAND, State.CUT_BY_HAND):
        return [("r", "regrow"), ("u", "undo")]
    if tree.attribute[node] < 0:
        return [("w", "what if"), ("S", "segments")]
    return [("tab", "more"), ("x", "remove"), ("Z", "zoom")]


def _identity(tree: Tree, node: int) -> tuple[object, ...]:
    """What must stay the same for a node's explanation to hold."""
    return (
        tree.key[node],
        tree.state[node],
        tree.attribute[node],
        tree.rows[node],
        str(tree.threshold[node]),
        tree.span[node],
        tree.label(node),
    )
