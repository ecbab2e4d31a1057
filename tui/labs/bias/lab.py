"""The Bias lab: its keys, and the steps from a question to its audit."""

from functools import partial
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from whyso.bias.audit import Audit
from whyso.bias.recorded import moved_cut
from whyso.bias.spec import TREES, AuditSpec
from whyso.errors import UserError, listing
from whyso.reading.opening import OpenTable
from whyso.reading.request import Request
from whyso.tui.lab import stylesheet
from whyso.tui.labs.bias import question
from whyso.tui.labs.bias.board import Board
from whyso.tui.labs.bias.details import Details
from whyso.tui.labs.bias.panes import ResultPane
from whyso.tui.reports.tree import model_name
from whyso.tui.table_lab import TARGET_KEY
from whyso.tui.tree_controller import TreeController
from whyso.tui.tree_editing_lab import TreeEditingLab
from whyso.tui.views import style
from whyso.tui.views.bias import bias_command
from whyso.tui.views.flags import with_flags
from whyso.tui.views.trees import params_name
from whyso.tui.widgets.pane import Pane
from whyso.workspace.edits import DrawRandom

TREE_ACTIONS = ("favourable", "ignore", "grow", "worst", "undo", "test", "target")  # a decision has none


class BiasLab(TreeEditingLab):
    NAME = "bias"
    DEFAULT_CSS = stylesheet(__file__)
    MARKS = (
        ("(52–80)", "The 95% interval of the rate before it"),
        ("+22.0", "A split's share of the gap, in percentage points"),
        ("ratio", "The lower rate over the higher; under four fifths calls for a closer look"),
        ("flip rate", "The share of rows that would get the other answer if only their group changed"),
        ("●", "A proxy: a column that gives the group away"),
        ("▲ ◆", "The gap of the textbook tree, and of the open tree, among those of the random trees"),
    )
    BINDINGS = [
        Binding("p", "protected", "groups", tooltip="Choose the protected column, whose groups are compared"),
        Binding(
            "D", "decision", "decision", tooltip="Choose the decision to audit, and what really happened"
        ),
        Binding("left,h", "cut(-1)", "cut", key_display="←→", tooltip="Move the cut on the score"),
        Binding("right,l", "cut(1)", show=False),
        Binding("c", "compare", "compare", tooltip="Compare remedies: blind trees, a cut cause, thresholds"),
        Binding(
            "i", "ignore", "hide/show", tooltip="Hide the protected column from the tree, or show it again"
        ),
        Binding("e", "export", "export", tooltip="Export the audit as a report, in Markdown or HTML"),
        Binding("g", "grow", "grow", tooltip=f"Grow {TREES} random trees, or stop growing them"),
        Binding("w", "worst", "worst", tooltip="Make the random tree with the widest gap the open tree"),
        Binding("u", "undo(True)", "undo", tooltip="Undo the last change to the tree"),
        Binding("U", "undo(False)", "redo", show=False),
        Binding("b", "between", "between", tooltip="Choose the two groups that the gap is between"),
        Binding("X", "protected(True)", "cross", tooltip="Cross the protected column with a second one"),
        Binding("f", "favourable", "favourable", tooltip="Choose the class of the target that people want"),
        Binding("x", "leave_out", "remove", tooltip="Remove a leaking column, or this cause's", show=False),
        Binding("T", "test", "test", tooltip="Choose the test files, or a hold-out"),
        TARGET_KEY,
        Binding("escape", "stop", "stop", tooltip="Stop the work under way", show=False),
    ]

    def compose(self) -> ComposeResult:
        self.board = board = Board(self, self.tree_name, self._audited)
        self.audits, self.decisions = board.audits, board.decisions
        self.trees = TreeController(self.shell, self.workspace, self.NAME, self._no_tree)
        self.details = Details(self, self.audits)
        for pane in (board.decision, board.rates, board.causes, board.proxies):
            pane.command = self.command
        board.spread.command = partial(self.command, many=True)
        yield from board.compose()

    def on_mount(self) -> None:
        self.workspace.listen("tree", self._follow)

    def on_resize(self) -> None:
        self.board.resized()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "cut":
            return self.decisions.spec is not None and len(self.decisions.spec.cuts) > 1
        return not (self.recorded and action in TREE_ACTIONS)

    @property
    def recorded(self) -> bool:
        """Whether a decision in the file is audited, and not a tree."""
        return "decision" in self._settings

    def subject(self) -> object:
        return self.opened if self.recorded else super().subject()

    def shown(self) -> None:
        super().shown()
        self._follow()

    def table_changed(self, opened: OpenTable, request: Request) -> None:
        self.board.clear()
        self._follow()

    def apply_settings(self, **changes: Any) -> None:
        was_recorded = self.recorded
        self.change_settings(**changes)
        if self.recorded != was_recorded:
            self.show_caption()  # only a tree has a target to name
        self._follow()

    def action_protected(self, crossing: bool = False) -> None:
        if opened := self.opened:
            question.choose_protected(self, opened, crossing)

    def action_decision(self) -> None:
        if opened := self.opened:
            question.DecisionQuestions(self, opened).ask_decision()

    def action_cut(self, step: int) -> None:
        if spec := self.decisions.spec:
            self.apply_settings(decision=str(moved_cut(spec.decision, spec.cuts, step)))

    def action_favourable(self) -> None:
        if opened := self.opened:
            question.choose_favourable(self, opened)

    def action_between(self) -> None:
        if spec := self.decisions.spec or self.audits.spec:
            question.choose_pair(self, spec)
        elif "compare" in self._settings:
            self.apply_settings(compare=None)  # those groups may be what is wrong
        else:
            self.require_done("decision")
            self._require_audit()

    def action_test(self) -> None:
        self.choose_test("Audit the tree on", folds=False)

    def action_ignore(self) -> None:
        spec, _ = self._require_audit()
        assert self.request
        names, ignored = spec.groups.column_names, self.request.options.ignore
        others = tuple(each for each in ignored if each.casefold() not in map(str.casefold, names))
        if others != ignored:  # it is hidden now
            self.open(self.request.with_options(ignore=others))
        elif spec.sees_protected:
            self.open(self.request.with_options(ignore=(*ignored, *names)))
        else:
            self.notify(f"The tree cannot see {listing(names)} as it is.", severity="warning")

    def action_leave_out(self) -> None:
        """Leave out the columns that give the answer away, or else that of the cause under the cursor."""
        audited = self.decisions.require().imitation if self.recorded else self._require_audit()[1]
        names, causes, pane = audited.leaks, audited.causes, self.board.causes
        if not names and pane.has_focus and pane.cursor < len(causes):
            names = (causes.tree.column(int(causes.nodes[pane.cursor])).name,)
        if not names:
            raise UserError("tab goes to the causes, where x leaves out the column of one")
        assert self.request
        self.open(self.request.with_options(ignore=(*self.request.options.ignore, *names)))
        self.tell_left_out(names)

    def action_grow(self) -> None:
        self._require_audit()
        if self.running("spread"):
            self.action_stop()
        else:
            self.audits.grow_many()

    def action_stop(self) -> None:
        self.cancel("extra")
        self.cancel("spread")
        self.board.draw_spread()

    def action_worst(self) -> None:
        if (spread := self.audits.spread) is None:
            self._require_audit()
            self.require_done("spread")
            raise UserError("there are no random trees yet; g grows them")
        seed = spread.seeds[spread.worst]
        self.trees.edit(DrawRandom(seed))
        self.notify(f"The open tree is now the worst one, from seed {seed}. 2 shows it, and u undoes this.")

    def action_compare(self) -> None:
        marked, proxy = self.board.marked(), self._settings.get("proxy")
        if self.recorded:
            command = self.command(remedies=True, proxy=proxy)
            self.details.decision_remedies(self.decisions.require(), marked, command)
        else:
            spec, _ = self._require_audit()
            self.details.compare(marked, self.command(spec.small, remedies=True, proxy=proxy))

    def action_export(self) -> None:
        proxy = self._settings.get("proxy")
        if self.recorded and self.request:
            command = self.command(proxy=proxy)
            self.details.export_decision(self.decisions.require(), self.board.marked(), self.request, command)
            return
        spec, _ = self._require_audit()
        self.require_done("spread")
        request, history = self.trees.request, self.trees.history
        assert history
        if history.as_fitted:
            command = self.command(spec.small, proxy=proxy)
        else:
            many = self.audits.trees if spec.small else None
            command = bias_command(request, spec, trees=many, model=model_name(request), proxy=proxy)
        by_hand = None if history.as_fitted else history.now
        self.details.export(self.board.marked(), request, self.tree_name(), command, by_hand)

    @on(Pane.Selected, "#causes")
    def _go_to_split(self, event: Pane.Selected) -> None:
        if self.recorded or (causes := self.board.shown_causes) is None:
            return
        self.workspace.wanted_node = int(causes.tree.key[causes.nodes[event.index]])
        self.workspace.share_tree(self.NAME)
        self.shell.show_lab("tree")

    @on(Pane.Selected, "#proxies")
    def _mark(self, event: Pane.Selected) -> None:
        shown, marked = self.board.shown_proxies, self.board.marked()
        if shown and marked is not None:
            _, proxies = shown
            self.change_settings(proxy=sorted({*marked} ^ {proxies.ranked[event.index].column.name}))
            self.board.draw_proxies(None)

    @on(ResultPane.Opened)
    def _open_working(self, event: ResultPane.Opened) -> None:
        board, pane = self.board, event.pane
        if (self.audits.audit or self.decisions.spec) is None:
            if board.waiting:  # enter asks the question that is still open
                ask = self.action_decision if "protected" in self._settings else self.action_protected
                self.shell.attempt(ask)
        elif pane is board.decision and self.decisions.spec:
            self.details.decision_rates(self.decisions.spec, self.command())
        elif pane is board.rates:
            self.details.rates(self.tree_name(), self.command())
        elif pane is board.causes and pane.selectable and board.shown_causes is not None:
            self.details.cause(board.shown_causes, event.index)
        elif pane is board.proxies and pane.selectable and board.shown_proxies:
            self.details.proxy(*board.shown_proxies, event.index)
        elif pane is board.spread:
            self.details.random_trees(self.command(many=True))

    @property
    def _settings(self) -> dict[str, Any]:
        return dict(self.request.settings) if self.request else {}

    def _require_audit(self) -> tuple[AuditSpec, Audit]:
        """That of the open tree. The one on screen may be of the tree before it."""
        self.require_grown()
        self.require_done("audit")
        return self.audits.require()

    def _follow(self) -> None:
        """Take the next step towards an audit of the open tree."""
        if not self.display or (opened := self.opened) is None or self.shell.jobs.running(self.opening_job):
            return
        self.board.lay_out(self.recorded)
        if "protected" not in self._settings:
            self.board.wait(
                "Press p to choose the protected column, such as gender or age. Then say what to audit: a "
                "decision or a score that is in the file, or a tree that whyso grows."
            )
        elif self.recorded:
            self.decisions.follow(opened.table, self._settings)
        elif "favourable" not in self._settings:
            self.board.wait("Press D to choose what to audit: a decision or a score in the file, or a tree.")
        elif opened.problem:
            self.board.wait(f"{with_flags(opened.problem)}. Press t to choose the target.", style.WARNING)
        elif opened.dataset and opened.dataset.numeric:
            number = opened.dataset.target.name
            self.board.wait(
                f"An audit needs outcomes, and '{number}' is a number. Press t to cut it, or choose another."
            )
        else:
            self._audit_when_grown()

    def _audit_when_grown(self) -> None:
        self.trees.ensure()
        history, spec = self.trees.history, self.audits.spec
        if history and not self.trees.busy:
            self.audits.follow(history, self._settings)
        elif not (history and spec and spec.experiment is history.experiment):  # else the last audit stays
            self.board.clear("Growing the tree…")

    def _no_tree(self, error: UserError) -> None:
        self.board.wait(with_flags(error), style.BAD)

    def _audited(self) -> None:
        """Open the remedies, if the command line asked for them."""
        remedies, blind = self.take_setting("remedies"), self.take_setting("blind")
        if remedies or blind:
            self.action_compare()

    def tree_name(self) -> str:
        history = self.trees.history
        if history is None:
            return ""
        match history.now.edits:
            case (DrawRandom(seed),):
                return f"random, seed {seed}"
        name = params_name(history.experiment.params)
        if history.now.edited:
            return f"{name}, by hand"
        return name if history.as_fitted else f"{name}, unfinished"

    def command(self, many: bool = False, **more: Any) -> str:
        """The command that repeats the audit; none for a tree that was changed by hand."""
        if self.decisions.spec and self.request:
            return bias_command(self.request, self.decisions.spec, **more)
        spec, history = self.audits.spec, self.trees.history
        if spec is None or history is None or not (many or history.as_fitted):
            return ""
        # Unless a preset is named, the command audits many trees on a small table.
        preset = spec.experiment.params.preset if spec.small else None
        which = {"trees": self.audits.trees} if many else {"preset": preset}
        return bias_command(self.trees.request, spec, **which, **more)
