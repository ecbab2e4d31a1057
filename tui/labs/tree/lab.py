"""The Tree lab: its panes, and its keys."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from whyso.errors import UserError
from whyso.reading.opening import OpenTable
from whyso.reading.request import Request
from whyso.trees.growth import ManualSplit
from whyso.trees.model import Model
from whyso.trees.params import PRESETS, TreeParams
from whyso.trees.segments import Segment, importance, segments
from whyso.trees.tree import State, Tree
from whyso.tui.lab import stylesheet
from whyso.tui.labs.tree import files, settings
from whyso.tui.labs.tree.explain import ExplainPanes
from whyso.tui.labs.tree.outline import Outline
from whyso.tui.labs.tree.room import FRAME, Needs, share_room
from whyso.tui.labs.tree.rows import RowsDialog, node_rows
from whyso.tui.labs.tree.scoring import ScoreController
from whyso.tui.labs.tree.size_dial import SizeDial
from whyso.tui.labs.tree.what_if import WhatIf
from whyso.tui.shell import Shell
from whyso.tui.table_lab import TARGET_KEY
from whyso.tui.tree_controller import TreeController
from whyso.tui.tree_editing_lab import CURE_KEY, TreeEditingLab
from whyso.tui.views import style
from whyso.tui.views.flags import tree_command, with_flags
from whyso.tui.views.gains import gain_text
from whyso.tui.views.layout import hints, percent, wrap
from whyso.tui.views.safe import line
from whyso.tui.views.scores import flattery_lines
from whyso.tui.views.segments import importance_lines, importance_note, segment_lines, segment_note
from whyso.tui.views.tree_lines import Arrivals, TreeLines
from whyso.tui.views.trees import params_name, size_of, why_preset
from whyso.tui.widgets import dialogs
from whyso.tui.widgets.pane import Pane
from whyso.tui.widgets.picker import FilePicker
from whyso.workspace.edits import Cut, NodePath, Reopen, Split, Step, edit_json, next_level, path_of
from whyso.workspace.history import History
from whyso.workspace.tree_files import with_origin

LISTED_SEGMENTS = 200
MIN_PLOT = 24  # cells, in less than which the plot gets a line of its own


class TreeLab(TreeEditingLab):
    NAME = "tree"
    DEFAULT_CSS = stylesheet(__file__)
    # The foot bar shows as many as fit, from the first.
    BINDINGS = [
        Binding(
            "space",
            "step(False)",
            "step",
            tooltip="Grow one node; on a finished tree, start again from the root",
        ),
        Binding("s", "split", "split", tooltip="Split here, on an attribute or cut from the gain table"),
        Binding(
            "left_square_bracket",
            "resize(-1)",
            "size",
            tooltip="The best tree with a leaf fewer; under c45, prune harder",
            key_display="[ ]",
        ),
        Binding(
            "right_square_bracket",
            "resize(1)",
            "larger",
            tooltip="The best tree with a leaf more",
            show=False,
        ),
        Binding(
            "backslash", "resize(0)", "own size", tooltip="Let the preset choose the size again", show=False
        ),
        Binding(
            "m",
            "method",
            "method",
            tooltip="Choose the preset, the limits, the positive class and the threshold",
        ),
        Binding("v", "scores", "scores", tooltip="Go to the Scores lab, or score again after esc"),
        Binding("T", "test", "test", tooltip="Choose a test file or a hold-out"),
        Binding("e", "export", "export", tooltip="Export a report, a picture, rules, Python or SQL"),
        Binding("w", "what_if", "what if", tooltip="What if: try values, and see the path light up"),
        Binding("S", "segments", "segments", tooltip="List the leaves by their rate or mean"),
        Binding("i", "importance", "importance", tooltip="Show how much of the gain each attribute brings"),
        TARGET_KEY,
        Binding("g", "grow", "grow", tooltip="Grow all that is left, or stop growing"),
        Binding("n", "step(True)", "level", tooltip="Grow one level", show=False),
        Binding("x", "cut", "cut", tooltip="Cut this branch back to a leaf"),
        Binding("r", "regrow", "regrow", tooltip="Regrow from here", show=False),
        Binding("equals_sign", "other_side", "tie", tooltip="Take the other side of a tie", show=False),
        Binding("u", "undo(True)", "undo"),
        Binding("U", "undo(False)", "redo", show=False),
        Binding("d", "rows", "rows", tooltip="Show this node's rows and value sets"),
        Binding("Z", "zoom", "zoom", tooltip="Give the tree the whole screen, or give it back"),
        Binding(
            "a",
            "arrivals",
            "arrivals",
            tooltip="Show how many test rows arrive at each node, and go wrong",
            show=False,
        ),
        Binding("c", "compare", "compare", tooltip="Compare the presets in the Scores lab"),
        CURE_KEY,
        Binding("tab", "next_pane", show=False),
        Binding("ctrl+s", "save", "save", tooltip="Save the model", show=False),
        Binding("M", "reopen", "reopen", tooltip="Reopen a saved model on this table", show=False),
        Binding(
            "escape", "back", "back", tooltip="Go back to the tree, or stop the work under way", show=False
        ),
    ]

    def compose(self) -> ComposeResult:
        self.outline, self.scores = Outline(), Pane("Scores", cursor=False, id="scores")
        self.explain, self.what_if = ExplainPanes(self), WhatIf(self, self.outline)
        self.trees = TreeController(self.shell, self.workspace, self.NAME, self.outline.fail)
        self.scoring = ScoreController(self, self._show_scores)
        self.dial = SizeDial(self, self._show_scores)
        self.outline.command, self.scores.command = self._command, self.scoring.command
        self.scores.can_focus = False
        self.scores.set_status(hints(("v", "more")))
        self._arrivals = self._zoomed = False
        self._widest = 0  # of this table's trees, so that the panes stay put while one is cut or grown
        self._left = Vertical(self.outline, self.scores, id="left")
        yield from (self._left, self.explain, self.what_if)

    def on_mount(self) -> None:
        self.workspace.listen("tree", self._tree_changed)

    def on_resize(self) -> None:
        self._arrange()

    def on_descendant_focus(self) -> None:
        self._arrange()

    @property
    def history(self) -> History:
        if (history := self.trees.history) is None:
            raise UserError("there is no tree yet")
        return history

    def shown(self) -> None:
        super().shown()
        if self.opened and self.opened.dataset:
            self.trees.ensure()
        self._tree_changed()

    def table_changed(self, opened: OpenTable, request: Request) -> None:
        self._clear()
        if opened.problem:
            self.outline.say(f"{with_flags(opened.problem)}. Press t to choose the target.", style.WARNING)
            self.action_target()
            return
        self.drop_misfits(opened.require_dataset(), request)
        self.trees.ensure()
        if opened.notes:
            more = f" (+{len(opened.notes) - 1} in the Data lab)" * (len(opened.notes) > 1)
            self.notify(opened.notes[0] + more, severity="warning")

    def action_step(self, whole_level: bool) -> None:
        self.trees.stop()
        history, tree, node = self.history, self.history.tree, self.outline.node
        if len(tree.open) and whole_level:
            self.trees.edit(Step())
        elif len(tree.open):
            node = node if tree.state[node] == State.OPEN else next_level(tree)[0]
            self.workspace.wanted_node = int(tree.key[node])
            self.trees.edit(Step(path_of(tree, node)))
        elif history.as_fitted:
            self.trees.edit(Reopen())
            self.notify("Back at the root: space grows a node, n a level, g all.")
        else:
            self.notify("Every leaf is grown. g prunes it, if the preset prunes; r regrows a branch.")

    def action_grow(self) -> None:
        history = self.history
        if self.trees.busy:
            self.trees.stop()
        elif history.unfinished or history.as_fitted:
            self.trees.grow(afresh=history.as_fitted)
        else:
            self.notify("Every leaf is grown. r regrows a branch.")

    def action_split(self) -> None:
        def split() -> None:
            if (table := self.explain.table) is None or not any(gain.varies for gain in table.gains):
                raise UserError(
                    "there is nothing to split here: the rows agree on the target, or no attribute varies"
                )
            if manual := self.explain.manual_split:
                self._split(manual)
                return
            varying = (gain for gain in table.gains if gain.varies)
            choices = [
                dialogs.Choice(ManualSplit(g.attribute, g.threshold), g.test, gain_text(table, g))
                for g in varying
            ]
            self.ask(dialogs.Chooser("Split here on", choices), self._split)

        self._follow_cursor(holds_keys=True)
        self.explain.when_ready(split)

    def action_other_side(self) -> None:
        def swap() -> None:
            table, attribute = self.explain.table, self.history.tree.attribute[self.outline.node]
            if table is None or (other := table.next_in_tie(int(attribute))) is None:
                self.notify("The split here ties with no other.", severity="warning")
            else:
                self._split(ManualSplit(other.attribute, other.threshold))

        self._follow_cursor(holds_keys=True)
        self.explain.when_ready(swap)

    def action_cut(self) -> None:
        tree, node = self.history.tree, self.outline.node
        if tree.attribute[node] < 0 and tree.state[node] != State.OPEN:
            self.notify("This is a leaf already.", severity="warning")
        else:
            self.trees.edit(Cut(self._path))

    def action_regrow(self) -> None:
        self.trees.grow(self._path, afresh=True)

    def action_resize(self, step: int) -> None:
        self.dial.turn(self.history, step)

    def action_what_if(self) -> None:
        history = self.history
        self.toggle_class("what-if")
        self._zoomed = False
        self._arrange()
        if self.has_class("what-if"):
            self.what_if.follow(history.experiment.table, history.tree)
            self.screen.set_focus(self.what_if.form)
        else:
            self.cancel("what if")
            self.outline.light(None)
            self.screen.set_focus(self.outline)
            self._follow_cursor()

    def action_next_pane(self) -> None:
        self._follow_cursor(holds_keys=True)
        self.screen.focus_next()

    def action_zoom(self) -> None:
        if self.has_class("what-if"):
            self.action_what_if()
        self._zoomed = not self._zoomed
        self.screen.set_focus(self.outline)
        self._arrange()

    def action_back(self) -> None:
        if self._zoomed:
            self.action_zoom()
        elif self.explain.cuts.display:
            self.explain.close_cuts()
        elif self.has_class("what-if"):
            self.action_what_if()
        elif not self.outline.has_focus:
            self.screen.set_focus(self.outline)
        elif self.trees.busy:
            self.trees.stop()
        else:
            self.dial.stop()
            self.scoring.stop()

    def action_method(self) -> None:
        if self.request and self.opened:
            params, tree = TreeParams.of(self.request.settings), self.outline.shown_tree
            positive = tree.decision.positive if tree else params.positive
            settings.choose_method(self, params, self.opened.require_dataset(), positive)

    def action_test(self) -> None:
        self.choose_test("Test the tree on", folds=True)

    def action_scores(self) -> None:
        if self.scoring.stopped:
            self._tree_changed()
        else:
            self.shell.show_lab("scores")

    def action_cure(self) -> None:
        self.cure(self.scoring.flattery)

    def action_segments(self) -> None:
        experiment, tree, command = (
            self.history.experiment,
            self.history.tree,
            self._command(format="segments"),
        )

        def show(found: list[Segment]) -> None:
            def lines(width: int) -> list[Text]:
                listed = segment_lines(tree, found[:LISTED_SEGMENTS], experiment.dataset.target.name, width)
                more = f"And {len(found) - LISTED_SEGMENTS:,} more; y gives the command for all. "
                note = more * (len(found) > LISTED_SEGMENTS) + segment_note(tree)
                return [*listed, line(), *wrap((note, style.MUTED), width)]

            self.ask(dialogs.TextDialog("Segments", lines, command=command))

        self.run("segments", lambda _: segments(tree, experiment.test_set), show)

    def action_importance(self) -> None:
        if not (shares := importance(self.history.tree, self.history.experiment.params.criterion)):
            raise UserError("no attribute is important yet: the tree has no split that gains anything")

        def lines(width: int) -> list[Text]:
            return [
                *importance_lines(shares, width),
                line(),
                *wrap((importance_note(shares), style.MUTED), width),
            ]

        self.ask(dialogs.TextDialog("Importance", lines, command=self._command(format="segments")))

    def action_arrivals(self) -> None:
        if self.history.experiment.test is None:
            self._arrivals = True
            self.action_test()
        else:
            self._arrivals = not self._arrivals
            self._show_scores()

    def action_compare(self) -> None:
        experiment = self.history.experiment
        others = [name for name in PRESETS if name != experiment.params.preset]
        self.change_settings(learner=["tree", *others, "majority", "mean"])
        self.shell.show_lab("scores")

    def action_rows(self) -> None:
        experiment, tree, node = self.history.experiment, self.history.tree, self.outline.node
        self.run(
            "rows",
            lambda progress: node_rows(experiment, tree, node, progress),
            lambda found: self.ask(RowsDialog(found)),
        )

    def action_export(self) -> None:
        self._with_model(partial(files.export, of=(self.history, self.trees.request)))

    def action_save(self) -> None:
        self._with_model(files.save)

    def action_reopen(self) -> None:
        picker = FilePicker(self.shell.jobs, self.NAME, title="Open a saved model", tests=True)
        self.ask(picker, lambda pick: self.trees.reopen(pick[1].files[0]))

    def _with_model(self, use: Callable[[Shell, Model, str], object]) -> None:
        """Its checksum reads the files again, so a worker makes it."""
        history, request = self.history, self.trees.request
        assert self.opened
        edits = [*map(edit_json, history.now.edits)] if history.now.edited else []
        model = Model.of(history.experiment, history.tree, self.opened.schema, edits)
        self.run(
            "model",
            lambda _: with_origin(model.counted_on(history.experiment.training), request),
            lambda made: use(self.shell, made, request.stem),
            holds_keys=True,
        )

    @property
    def _path(self) -> NodePath:
        """Of the node under the cursor."""
        return path_of(self.history.tree, self.outline.node)

    def _split(self, manual: ManualSplit) -> None:
        self.trees.edit(
            Split(self._path, self.history.tree.attributes[manual.attribute].name, manual.threshold)
        )
        self.screen.set_focus(self.outline)

    def _clear(self) -> None:
        self.outline.forget("")
        self.outline.set_title("Tree")
        self.explain.clear()
        self.scoring.clear()
        self.remove_class("what-if")
        self._widest = 0
        self._arrange()

    def _tree_changed(self) -> None:
        if (history := self.trees.history) is None or not self.display:
            return
        tree, experiment = history.tree, history.experiment
        small = not experiment.prunes and why_preset(experiment.asked, experiment.params.preset)
        remark = f", {history.now.edited}" if history.now.edited else f" ({small})" if small else ""
        if (threshold := tree.decision.threshold) is not None and threshold != 0.5:
            remark += f" · '{tree.decision.positive}' from {100 * threshold:.3g}%"
        self.outline.set_title(f"Tree · {params_name(experiment.params)}", remark)
        fit = f"R² {tree.training_fit:.3f}" if tree.numeric else percent(tree.training_fit)
        self.outline.set_status(f"{size_of(tree)} · train {fit}")
        self._show_tree(tree, None)
        if not self.trees.busy and (key := self.workspace.wanted_node) is not None:
            self.workspace.wanted_node = None
            if (node := tree.find(key)) is not None:
                self.outline.go_to(node)
                self.screen.set_focus(self.outline)
        if self.trees.busy:
            self.scoring.clear("growing… g stops it")
        else:
            self.scoring.follow(history, self.trees.request)
            self.dial.follow(history)
        if self.has_class("what-if"):
            self.what_if.follow(experiment.table, tree)
        self._follow_cursor()
        self._show_scores()

    @on(Pane.Highlighted, "#tree")
    def _cursor_moved(self) -> None:
        self._follow_cursor()

    def _follow_cursor(self, holds_keys: bool = False) -> None:
        """A key that needs the gain table calls this too, since in a burst it outruns the message."""
        history = self.trees.history
        if history and self.outline.shown_tree and not self.has_class("what-if"):
            self.explain.follow(history.experiment, self.outline.shown_tree, self.outline.node, holds_keys)

    def _show_tree(self, tree: Tree, arrivals: Arrivals | None) -> None:
        lines = self.outline.lines
        if lines is None or lines.tree is not tree or lines.arrivals is not arrivals:
            lines = TreeLines(
                tree, self.history.experiment.dataset.target.name, arrivals, self.shell.ascii_only
            )
        self.outline.show_tree(lines, self._score_lines)

    def _show_scores(self) -> None:
        held_out = self.scoring.held_out
        if (tree := self.outline.shown_tree) is not None and self.trees.history:
            self._show_tree(tree, held_out.arrivals if held_out and self._arrivals else None)
        self._arrange()

    def _score_lines(self, width: int) -> list[Text]:
        """Under the tree."""
        if (history := self.trees.history) is None:
            return []
        summary = self.scoring.summary(width)
        if (spare := width - summary.cell_len - 2) >= MIN_PLOT:
            scores = [Text("  ").join([summary, *self.dial.plot(history, spare)])]
        else:
            scores = [*self.dial.plot(history, width), summary]
        gap = wrap((self.scoring.gap, style.WARNING), width) if self.scoring.gap else []
        return [*scores, *flattery_lines(self.scoring.flattery[:1], width), *gap]

    def _arrange(self) -> None:
        """A pane with nothing to show gives up its room."""
        lines, left, what_if = self.outline.lines, self._left.styles, self.has_class("what-if")
        history = self.trees.history
        self.explain.display = bool(lines and history) and not (self._zoomed or what_if)
        if lines is None or history is None or self._zoomed:
            left.width = left.height = "1fr"
            self.scores.display = False
            return
        self._widest = max(self._widest, lines.least_width)
        needs = Needs.of(lines.tree, history.experiment.params, self._widest)
        room = share_room(
            needs,
            *self.size,
            "what if" if what_if else "working" if self.explain.has_focus_within else "tree",
        )
        self.set_class(room.stacked, "stacked")
        left.width, left.height = ("1fr", room.tree) if room.stacked else (room.tree, "1fr")
        for pane in (self.explain.gains, self.explain.cuts, self.what_if.form):
            pane.styles.width, pane.styles.height = (
                (room.gains, "1fr") if room.stacked else ("1fr", room.gains)
            )
        if not room.stacked:
            self.explain.cuts.styles.height = "1fr"
        scores = (
            self.scoring.lines((self.size.width if room.stacked else room.tree) - FRAME, room.scores - 2)
            if room.scores
            else []
        )
        self.scores.display = bool(scores)
        self.scores.styles.height = len(scores) + 2
        self.scores.show(lambda width: self.scoring.lines(width, room.scores - 2))

    def _command(self, **more: Any) -> str:
        history = self.trees.history
        return tree_command(self.trees.request, **more) if history and history.as_fitted else ""
