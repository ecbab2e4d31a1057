"""The Tree lab: keeps its panes in step with the workspace's tree, and passes each key on."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rich.text import Text
from textual import on
from textual.app import ComposeResult

from whyso.reading.opening import OpenTable
from whyso.reading.request import Request
from whyso.tables.table import Table
from whyso.trees.model import Model
from whyso.trees.params import PRESETS, TreeParams
from whyso.trees.tree import Tree
from whyso.tui.jobs import UNTIL_DONE
from whyso.tui.lab import stylesheet
from whyso.tui.labs.tree import files, keys, settings
from whyso.tui.labs.tree.editing import TreeEditor
from whyso.tui.labs.tree.panes import TreePanes
from whyso.tui.labs.tree.rows import RowsDialog, node_rows
from whyso.tui.labs.tree.scoring import ScoreController
from whyso.tui.labs.tree.size_dial import SizeDial
from whyso.tui.labs.tree.summaries import show_importance, show_segments
from whyso.tui.tree_controller import TreeController
from whyso.tui.tree_editing_lab import TreeEditingLab
from whyso.tui.views import style
from whyso.tui.views.flags import tree_command, with_flags
from whyso.tui.views.tree_lines import TreeLines
from whyso.tui.views.trees import params_name, size_and_fit, threshold_remark, why_preset
from whyso.tui.widgets.pane import Pane
from whyso.tui.widgets.picker import FilePicker
from whyso.workspace.applied_model import AppliedModel
from whyso.workspace.history import History


class TreeLab(TreeEditingLab):
    """It shows the table's own tree, or in its place a saved one that is `applied` to the table."""

    NAME = "tree"
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS = keys.KEYS
    MARKS = keys.MARKS
    SHOWS_APPLIED = True

    def compose(self) -> ComposeResult:
        self.scoring = ScoreController(self, self._show_tree)
        self.dial = SizeDial(self, self._show_tree)
        self.panes = TreePanes(self, self.scoring.lines)
        self.editor = TreeEditor(self, self.panes)
        self.outline, self.explain = self.panes.outline, self.panes.explain
        self.trees = TreeController(self.shell, self.workspace, self.NAME, self.outline.fail)
        self.outline.command, self.panes.scores.command = self._command, self.scoring.command
        self._wants_arrivals = False
        self._told: set[tuple[tuple[str, ...], str]] = set()  # the open files, with each of their notes
        self._shown_applied: AppliedModel | None = None
        yield from self.panes.compose()

    def on_mount(self) -> None:
        self.workspace.listen("tree", self._tree_changed)

    def on_resize(self) -> None:
        self.panes.arrange()

    def on_descendant_focus(self) -> None:
        self.panes.arrange()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action in keys.NEED_TRAINING_ROWS and self._shown_applied)

    def subject(self) -> object:
        return self.applied or super().subject()

    def shown(self) -> None:
        super().shown()
        if self.opened and self.opened.dataset and not self.applied:
            self.trees.ensure()
        self._tree_changed()

    def table_changed(self, opened: OpenTable, request: Request) -> None:
        self.panes.clear()
        self.scoring.clear()
        if self.applied:
            self._tree_changed()
        elif opened.problem:
            self.outline.say(f"{with_flags(opened.problem)}. Press t to choose the target.", style.WARNING)
            self.action_target()
        else:
            self.drop_misfits(opened.require_dataset(), request)
            self.trees.ensure()
            told, self._told = self._told, {(request.files, note) for note in opened.notes}
            if new := [note for note in opened.notes if (request.files, note) not in told]:
                more = f" (+{len(opened.notes) - 1} in the Data lab)" if len(opened.notes) > 1 else ""
                self.notify(new[0] + more, severity="warning")

    # Changing the tree.

    def action_step(self) -> None:
        self.editor.step(whole_level=False)

    def action_step_level(self) -> None:
        self.editor.step(whole_level=True)

    def action_grow(self) -> None:
        if self.applied:
            self.close_applied()
        else:
            self.editor.grow()

    def action_split(self) -> None:
        self.editor.split()

    def action_other_side(self) -> None:
        self.editor.take_other_side()

    def action_cut(self) -> None:
        self.editor.cut()

    def action_regrow(self) -> None:
        self.editor.regrow()

    def action_resize(self, step: int) -> None:
        self.dial.turn(self.history, step)

    def action_method(self) -> None:
        if self.request and self.opened:
            params, tree = TreeParams.of(self.request.settings), self.outline.shown_tree
            positive = tree.decision.positive if tree else params.positive
            settings.choose_method(self, params, self.opened.require_dataset(), positive)

    # Looking at it.

    def action_what_if(self) -> None:
        if self.panes.what_if.display:
            self.panes.close_what_if()
            self._follow_cursor()
        else:
            self.panes.what_if.follow(self._table, self._tree)
            self.panes.open_what_if()

    def action_next_pane(self) -> None:
        self._follow_cursor()  # in a burst of keys, the cursor's last move has not been told yet
        self.screen.focus_next()

    def action_zoom(self) -> None:
        self.panes.close_what_if()
        self.panes.toggle_zoom()
        self._follow_cursor()

    def action_back(self) -> None:
        if self.panes.zoomed:
            self.action_zoom()
        elif self.explain.cuts.display:
            self.explain.close_cuts()
        elif self.panes.what_if.display:
            self.action_what_if()
        elif not self.outline.has_focus:
            self.screen.set_focus(self.outline)
        elif self.trees.busy:
            self.trees.stop()
        else:
            self.dial.stop()
            self.scoring.stop()

    def action_segments(self) -> None:
        held = self.applied.held if self.applied else self.history.experiment.test_set
        show_segments(self, self._tree, self._target, held, self._command(format="segments"))

    def action_importance(self) -> None:
        show_importance(self, self._tree, self.panes.params.criterion, self._command(format="segments"))

    def action_rows(self) -> None:
        table = self.applied.table if self.applied else self.history.experiment.training.table
        tree, node = self._tree, self.outline.node
        self.run(
            "rows",
            lambda progress: node_rows(table, tree, node, progress),
            lambda found: self.ask(RowsDialog(found)),
            holds_keys=UNTIL_DONE,
        )

    # Scoring it.

    def action_test(self) -> None:
        self.choose_test("Test the tree on", folds=True)

    def action_scores(self) -> None:
        if self.applied:
            self.scoring.show_in_full()
        elif self.scoring.stopped:
            self._tree_changed()
        else:
            self.shell.show_lab("scores")

    def action_arrivals(self) -> None:
        if self.applied or self.history.experiment.test is not None:
            self._wants_arrivals = not self._wants_arrivals
            self._show_tree()
        else:
            self._wants_arrivals = True
            self.action_test()

    def action_compare(self) -> None:
        others = [name for name in PRESETS if name != self.history.experiment.params.preset]
        self.change_settings(learner=["tree", *others, "majority", "mean"])
        self.shell.show_lab("scores")

    def action_cure(self) -> None:
        self.require_grown()
        self.require_done("flattery")
        self.cure(self.scoring.flattery)

    # Saving and opening it.

    def action_export(self) -> None:
        self.require_grown()
        request = self.trees.request
        if applied := self.applied:
            files.export(self, applied.model, request, files.applied_reporter(applied, request))
        else:
            reporter = partial(files.reporter, self.history, request)
            self._with_model(lambda model: files.export(self, model, request, reporter(model)))

    def action_save(self) -> None:
        self.require_grown()
        self._with_model(lambda model: files.save(self.shell, model, self.trees.request.stem))

    def action_reopen(self) -> None:
        picker = FilePicker(self.shell.jobs, self.NAME, title="Open a saved model", beside=self.trees.request)
        self.ask(picker, lambda pick: self.trees.reopen(pick[1].files[0]))

    def _with_model(self, use: Callable[[Model], object]) -> None:
        if self.applied:
            use(self.applied.model)
        elif self.opened:
            self.run(
                "model",
                files.model_maker(self.history, self.opened, self.trees.request),
                use,
                holds_keys=UNTIL_DONE,
            )

    # Keeping the panes in step.

    def _tree_changed(self) -> None:
        if not self.display:
            return
        if self.applied is not self._shown_applied:
            self._shown_applied, self._wants_arrivals = self.applied, bool(self.applied)
            self.panes.clear()
            self.scoring.clear()
            self.show_caption()
            self.refresh_bindings()
        if self.applied:
            self._present_applied(self.applied)
        elif self.trees.history:
            self._present(self.trees.history)
        else:
            return
        self.outline.set_status(size_and_fit(self._tree))
        self._show_tree()
        self._go_to_wanted_node()
        if self.panes.what_if.display:
            self.panes.what_if.follow(self._table, self._tree)
        self._follow_cursor()

    def _present(self, history: History) -> None:
        experiment, remark = history.experiment, ""
        if history.now.edited:
            remark = f", {history.now.edited}"
        elif not experiment.prunes and (why := why_preset(experiment.asked, experiment.params.preset)):
            remark = f" ({why})"
        self.panes.params = experiment.params
        self.outline.set_title(
            f"Tree · {params_name(experiment.params)}", remark, threshold_remark(history.tree)
        )
        if self.trees.busy:
            self.scoring.clear("growing… g stops it")
        else:
            self.scoring.follow(history, self.trees.request)
            self.dial.follow(history)

    def _present_applied(self, applied: AppliedModel) -> None:
        self.panes.params = params = applied.model.grown_with
        title = f"Saved tree · {applied.name} · {params_name(params)}"
        self.outline.set_title(title, threshold_remark(applied.tree))
        self.scoring.show_applied(applied, self._command())

    def _show_tree(self) -> None:
        """Also whenever the scores under it change."""
        if not (self.applied or self.trees.history):
            return
        lines, arrivals = self.outline.lines, self.scoring.arrivals if self._wants_arrivals else None
        if lines is None or lines.tree is not self._tree or lines.arrivals is not arrivals:
            lines = TreeLines(self._tree, self._target, arrivals, self.shell.ascii_only)
        self.outline.show_tree(lines, self._score_lines)
        self.panes.arrange()

    def _score_lines(self, width: int) -> list[Text]:
        history = None if self.applied else self.trees.history
        return self.scoring.brief_lines(width, lambda room: self.dial.plot(history, room))

    def _go_to_wanted_node(self) -> None:
        if self.trees.busy or (key := self.workspace.wanted_node) is None:
            return
        self.workspace.wanted_node = None
        if not self.applied and (node := self._tree.find(key)) is not None:
            self.outline.go_to(node)
            self.screen.set_focus(self.outline)

    @on(Pane.Highlighted, "#tree")
    def _cursor_moved(self) -> None:
        self._follow_cursor()

    def _follow_cursor(self) -> None:
        if (tree := self.outline.shown_tree) is None or self.panes.what_if.display:
            return
        if self.applied:
            self.explain.show_applied(self.applied, self.outline.node)
        elif history := self.trees.history:
            self.explain.follow(history.experiment, tree, self.outline.node)

    @property
    def _tree(self) -> Tree:
        return self.applied.tree if self.applied else self.history.tree

    @property
    def _target(self) -> str:
        return self.applied.model.target if self.applied else self.history.experiment.dataset.target.name

    @property
    def _table(self) -> Table:
        return self.applied.table if self.applied else self.history.experiment.table

    def _command(self, **more: Any) -> str:
        """That prints this tree. None grows one that is half grown or changed by hand."""
        if self.applied:
            return files.applied_command(self.applied, self.trees.request, **more)
        history = self.trees.history
        return tree_command(self.trees.request, **more) if history and history.as_fitted else ""
