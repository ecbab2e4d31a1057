"""The Bias lab: its panes, and its keys."""

from functools import partial
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from whyso.bias.causes import Causes
from whyso.bias.population import Population
from whyso.bias.proxies import Proxies
from whyso.bias.random_trees import gain_experiment
from whyso.bias.recorded import moved_cut
from whyso.bias.spec import TREES
from whyso.errors import UserError, listing
from whyso.reading.opening import OpenTable
from whyso.reading.request import Request
from whyso.tui.lab import stylesheet
from whyso.tui.labs.bias import question
from whyso.tui.labs.bias.controller import AuditController
from whyso.tui.labs.bias.decision_controller import DecisionController
from whyso.tui.labs.bias.details import Details
from whyso.tui.labs.bias.panes import (
    CausesPane,
    DecisionPane,
    ProxiesPane,
    RandomTreesPane,
    RatesPane,
    ResultPane,
)
from whyso.tui.table_lab import TARGET_KEY
from whyso.tui.tree_controller import TreeController
from whyso.tui.tree_editing_lab import TreeEditingLab
from whyso.tui.views import style
from whyso.tui.views.bias import bias_command
from whyso.tui.views.flags import with_flags
from whyso.tui.views.trees import params_name
from whyso.tui.widgets.pane import Pane
from whyso.workspace.edits import DrawRandom

TALL = 32
OF_A_TREE = ("favourable", "ignore", "grow", "worst", "undo", "test", "target")  # actions


class BiasLab(TreeEditingLab):
    NAME = "bias"
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS = [
        Binding("p", "protected", "protected", tooltip="Choose the protected column"),
        Binding(
            "d", "decision", "decision", tooltip="Choose the decision to audit, and what really happened"
        ),
        Binding("left,h", "cut(-1)", "move cut", key_display="←→", tooltip="Move the cut on the score"),
        Binding("right,l", "cut(1)", show=False),
        Binding("c", "compare", "remedies", tooltip="Compare remedies: blind trees, a cut cause, thresholds"),
        Binding("i", "ignore", "hide", tooltip="Hide the protected column from the tree, or show it again"),
        Binding("e", "export", "report", tooltip="Export the audit as a Markdown report"),
        Binding("g", "grow", "many trees", tooltip=f"Grow {TREES} random trees, or stop growing them"),
        Binding("w", "worst", "worst", tooltip="Make the random tree with the widest gap the open tree"),
        Binding("u", "undo(True)", "undo", tooltip="Undo the last change to the tree"),
        Binding("U", "undo(False)", "redo", show=False),
        Binding("b", "between", "between", tooltip="Choose the two groups that the gap is between"),
        Binding("P", "protected(True)", "cross", tooltip="Cross the protected column with a second one"),
        Binding("f", "favourable", "favourable", tooltip="Choose the class of the target that people want"),
        Binding(
            "x", "leave_out", "leave out", tooltip="Leave out a leaking column, or this cause's", show=False
        ),
        Binding("T", "test", "test on", tooltip="Choose the test files, or a hold-out"),
        TARGET_KEY,
        Binding("escape", "stop", "stop", tooltip="Stop the work under way", show=False),
    ]

    def compose(self) -> ComposeResult:
        self.rates, self.causes, self.proxies = RatesPane(), CausesPane(), ProxiesPane()
        self.spread, self.decision = RandomTreesPane(), DecisionPane()
        self.decisions = DecisionController(self, self._draw_decision)
        self.trees = TreeController(self.shell, self.workspace, self.NAME, self._no_tree)
        self.audits = AuditController(self, self._draw)
        self.details = Details(self, self.audits)
        for pane in (self.decision, self.rates, self.causes, self.proxies):
            pane.command = self.command
        self.spread.command = partial(self.command, many=True)
        yield self.decision
        yield Horizontal(self.rates, Vertical(self.causes, self.proxies, id="why"), id="audit")
        yield self.spread

    def on_mount(self) -> None:
        self.workspace.listen("tree", self._follow)

    def on_resize(self) -> None:
        self.set_class(self.size.height >= TALL, "tall")
        if self.decisions.spec:
            self.decision.present(self.decisions.spec, self._groups_shown)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "cut":
            return self.decisions.spec is not None and len(self.decisions.spec.cuts) > 1
        return not (self.recorded and action in OF_A_TREE)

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
        self._wait("")
        self._follow()

    def apply_settings(self, **changes: Any) -> None:
        self.change_settings(**changes)
        self._follow()

    def action_protected(self, crossing: bool = False) -> None:
        if opened := self.opened:
            question.choose_protected(self, opened, crossing)

    def action_decision(self) -> None:
        if opened := self.opened:
            question.choose_decision(self, opened)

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
            self.audits.require()

    def action_test(self) -> None:
        self.choose_test("Audit the tree on", folds=False)

    def action_ignore(self) -> None:
        spec, _ = self.audits.require()
        assert self.request
        names, ignored = spec.groups.column_names, self.request.options.ignore
        others = tuple(each for each in ignored if each.casefold() not in map(str.casefold, names))
        if others == ignored and not spec.sees_protected:
            self.notify(f"The tree cannot see {listing(names)} as it is.", severity="warning")
        else:
            self.open(self.request.with_options(ignore=(*others, *names) if others == ignored else others))

    def action_leave_out(self) -> None:
        """The columns that give the answer away, or else that of the cause under the cursor."""
        found = self.decisions.require().imitation if self.recorded else self.audits.require()[1]
        names = found.leaks
        if not names and self.causes.has_focus and self.causes.cursor < len(found.causes):
            names = (found.causes.tree.column(int(found.causes.nodes[self.causes.cursor])).name,)
        if not names:
            raise UserError("tab goes to the causes, where x leaves out the column of one")
        assert self.request
        self.open(self.request.with_options(ignore=(*self.request.options.ignore, *names)))
        self.notify(f"Trees leave out {listing(names)} now. The Data lab can put it back.")

    def action_grow(self) -> None:
        self.audits.require()
        if self.running("spread"):
            self.action_stop()
        else:
            self.audits.grow_many()

    def action_stop(self) -> None:
        self.cancel("extra")
        self.cancel("spread")
        self._draw("spread")

    def action_worst(self) -> None:
        if (spread := self.audits.spread) is None:
            raise UserError("there are no random trees yet; g grows them")
        seed = spread.seeds[spread.worst]
        self.trees.edit(DrawRandom(seed))
        self.notify(f"The open tree is now the worst one, from seed {seed}. 2 shows it, and u undoes this.")

    def action_compare(self) -> None:
        if self.recorded:
            self.details.decision_remedies(
                self.decisions.require(), self.marked(), self.command(remedies=True)
            )
        else:
            self.details.compare(self.marked(), self.command(self.audits.require()[0].small, remedies=True))

    def action_export(self) -> None:
        if self.recorded and self.request:
            command = self.command(format="markdown")
            self.details.export_decision(self.decisions.require(), self.marked(), self.request, command)
            return
        command = self.command() and self.command(self.audits.require()[0].small, format="markdown")
        self.details.export(self.marked(), self.trees.request, self.tree_name(), command)

    @on(Pane.Selected, "#causes")
    def _go_to_split(self, event: Pane.Selected) -> None:
        if self.recorded or (causes := self._causes) is None:
            return
        self.workspace.wanted_node = int(causes.tree.key[causes.nodes[event.index]])
        self.workspace.share_tree(self.NAME)
        self.shell.show_lab("tree")

    @on(Pane.Selected, "#proxies")
    def _mark(self, event: Pane.Selected) -> None:
        if (found := self._proxies) and (marked := self.marked()) is not None:
            name = found[1].ranked[event.index].column.name
            self.change_settings(proxy=sorted({*marked} ^ {name}))
            self._draw_proxies(None)

    @on(ResultPane.Opened)
    def _open_working(self, event: ResultPane.Opened) -> None:
        state, pane = self.audits, event.pane
        if (state.audit or self.decisions.spec) is None:
            self.shell.attempt(
                self.action_decision if "protected" in self._settings else self.action_protected
            )
        elif pane is self.decision and self.decisions.spec:
            self.details.decision_rates(self.decisions.spec, self.command())
        elif pane is self.rates:
            self.details.rates(self.tree_name(), self.command())
        elif pane is self.causes and pane.selectable and self._causes is not None:
            self.details.cause(self._causes, event.index)
        elif pane is self.proxies and pane.selectable and self._proxies:
            self.details.proxy(*self._proxies, event.index)
        elif pane is self.spread and state.spread:
            self.details.random_trees(self.command(many=True))
        elif pane is self.spread and not self.running("spread"):
            state.grow_many()

    @property
    def _causes(self) -> Causes | None:
        if findings := self.decisions.findings:
            return findings.imitation.causes
        return self.audits.audit.causes if self.audits.audit else None

    @property
    def _proxies(self) -> tuple[Population, Proxies] | None:
        if findings := self.decisions.findings:
            return findings.spec, findings.proxies
        return (self.audits.spec, self.audits.proxies) if self.audits.spec and self.audits.proxies else None

    @property
    def _groups_shown(self) -> int:
        return max((self.size.height - 10) // 3, 4)

    @property
    def _settings(self) -> dict[str, Any]:
        return dict(self.request.settings) if self.request else {}

    def _follow(self) -> None:
        """Take the next step towards an audit of the open tree."""
        if not self.display or (opened := self.opened) is None or self.shell.jobs.running(self.opening_job):
            return
        self._lay_out()
        if "protected" not in self._settings:
            self._wait(
                "Press p to choose the protected column, such as gender or age. Then say what to audit: a "
                "decision or a score that is in the file, or a tree that whyso grows."
            )
        elif self.recorded:
            self.decisions.follow(opened.table, self._settings)
        elif "favourable" not in self._settings:
            self._wait("Press d to choose what to audit: a decision or a score in the file, or a tree.")
        elif opened.problem:
            self._wait(f"{with_flags(opened.problem)}. Press t to choose the target.", style.WARNING)
        elif opened.dataset and opened.dataset.numeric:
            number = opened.dataset.target.name
            self._wait(
                f"An audit needs outcomes, and '{number}' is a number. Press t to cut it, or choose another."
            )
        else:
            self._audit_when_grown()

    def _lay_out(self) -> None:
        """Each kind of audit has its own panes and keys."""
        if self.recorded != self.has_class("recorded"):
            self._wait("")
            self.set_class(self.recorded, "recorded")
            self.last_focus = self.decision if self.recorded else self.rates
            self.screen.set_focus(self.last_focus)

    def _audit_when_grown(self) -> None:
        self.trees.ensure()
        history = self.trees.history
        if history and not self.trees.busy:
            self.audits.follow(history, self._settings)
        elif (
            history is None
            or self.audits.spec is None
            or self.audits.spec.experiment is not history.experiment
        ):
            self._wait("Growing the tree…")

    def _wait(self, message: str, colour: str = "") -> None:
        self.audits.clear()
        self.decisions.clear()
        self._draw("all")
        for pane in (self.rates, self.decision):
            pane.blank(message, colour)

    def _no_tree(self, error: UserError) -> None:
        self._wait(with_flags(error), style.BAD)

    def _draw(self, part: str) -> None:
        state = self.audits
        spec, audit, failure = state.spec, state.audit, state.failures.get(part)
        if part == "all":
            self.rates.blank("Auditing…")
            self.causes.blank("The splits that make the gap will be listed here.")
            self.proxies.blank("The columns that give the protected one away will be listed here.")
        elif failure:
            message = (
                f"{failure}. Press p, d, b or T to change what is audited." if part == "audit" else failure
            )
            {"audit": self.rates, "proxies": self.proxies, "spread": self.spread}[part].blank(
                with_flags(message), style.BAD
            )
        elif spec and audit and part == "audit":
            self.rates.present(spec, audit, state.before, "This tree")
            self.causes.present(audit.causes, self.tree_name())
        elif part == "proxies":
            self._draw_proxies(0)
        if part in ("all", "audit", "spread") and "spread" not in state.failures:
            self._draw_spread()

    def _draw_decision(self, part: str) -> None:
        state = self.decisions
        if state.failure and part == "rates":
            self._draw("all")
            self.decision.blank(
                f"{with_flags(state.failure)}. Press p, d or b to change what is audited.", style.BAD
            )
        elif state.failure:
            self.causes.blank(with_flags(state.failure), style.BAD)
        elif state.findings:
            self.causes.present_imitation(state.findings.imitation)
            self._draw_proxies(0)
        elif state.spec:
            self.decision.present(state.spec, self._groups_shown)
            self.causes.blank("Growing a tree that imitates the decision…")
        self.refresh_bindings()

    def _draw_proxies(self, cursor: int | None) -> None:
        if found := self._proxies:
            self.proxies.present(*found, self.marked() or (), cursor)

    def _draw_spread(self) -> None:
        state = self.audits
        self.set_class(state.spread is not None or self.running("spread"), "many")
        self.set_class(state.spec is not None and state.spec.small, "leads")
        if state.spec and state.spread and state.reference and state.audit:
            trees = [
                ("▲", f"{gain_experiment(state.spec.experiment).params.preset} tree", state.reference.rates)
            ]
            if state.audit.rates != state.reference.rates:
                trees.append(("◆", "this tree", state.audit.rates))
            self.spread.present(state.spread, trees)
        elif self.running("spread"):
            self.spread.blank("Growing…")
        else:
            self.spread.blank(f"g grows {TREES} random trees, to show how much of a gap comes from the data.")

    def marked(self) -> tuple[str, ...] | None:
        """The columns that count as proxies, once they are ranked."""
        if (found := self._proxies) is None:
            return None
        proxies = found[1]
        if (chosen := self._settings.get("proxy")) is None:
            return proxies.marked()
        return tuple(proxy.column.name for proxy in proxies.ranked if proxy.column.name in chosen)

    def tree_name(self) -> str:
        history = self.trees.history
        if history is None:
            return ""
        match history.now.edits:
            case (DrawRandom(seed),):
                return f"random, seed {seed}"
        state = ", by hand" if history.now.edited else "" if history.as_fitted else ", unfinished"
        return params_name(history.experiment.params) + state

    def command(self, many: bool = False, **more: Any) -> str:
        """No command grows a tree that was changed by hand."""
        more |= {"proxy": self._settings.get("proxy")} if more else {}
        if self.decisions.spec and self.request:
            return bias_command(self.request, self.decisions.spec, **more)
        spec, history = self.audits.spec, self.trees.history
        if spec is None or history is None or not (many or history.as_fitted):
            return ""
        which = {"trees": TREES} if many else {"preset": spec.experiment.params.preset} if spec.small else {}
        return bias_command(self.trees.request, spec, **which, **more)
