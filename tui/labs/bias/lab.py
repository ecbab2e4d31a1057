"""The Bias lab: its panes, and its keys."""

from functools import partial
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from whyso.bias.random_trees import gain_experiment
from whyso.bias.spec import TREES
from whyso.errors import UserError
from whyso.reading.opening import OpenTable
from whyso.reading.request import Request
from whyso.tui.lab import stylesheet
from whyso.tui.labs.bias import question
from whyso.tui.labs.bias.controller import AuditController
from whyso.tui.labs.bias.details import Details
from whyso.tui.labs.bias.panes import CausesPane, ProxiesPane, RandomTreesPane, RatesPane, ResultPane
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


class BiasLab(TreeEditingLab):
    NAME = "bias"
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS = [
        Binding("p", "protected", "protected", tooltip="Choose the protected column"),
        Binding("f", "favourable", "outcome", tooltip="Choose the favourable outcome"),
        Binding("c", "compare", "compare", tooltip="Compare: as it is, blind, and blind to the proxies too"),
        Binding("i", "ignore", "hide", tooltip="Hide the protected column from the tree, or show it again"),
        Binding("e", "export", "report", tooltip="Export the audit as a Markdown report"),
        Binding("g", "grow", "many trees", tooltip=f"Grow {TREES} random trees, or stop growing them"),
        Binding("w", "worst", "worst", tooltip="Make the random tree with the widest gap the open tree"),
        Binding("u", "undo(True)", "undo", tooltip="Undo the last change to the tree"),
        Binding("U", "undo(False)", "redo", show=False),
        Binding("b", "between", "between", tooltip="Choose the two groups that the gap is between"),
        Binding("T", "test", "test on", tooltip="Choose the test files, or a hold-out"),
        TARGET_KEY,
        Binding("escape", "stop", "stop", tooltip="Stop the work under way", show=False),
    ]

    def compose(self) -> ComposeResult:
        self.rates, self.causes, self.proxies = RatesPane(), CausesPane(), ProxiesPane()
        self.spread = RandomTreesPane()
        self.trees = TreeController(self.shell, self.workspace, self.NAME, self._no_tree)
        self.audits = AuditController(self, self._draw)
        self.details = Details(self, self.audits)
        for pane in (self.rates, self.causes, self.proxies):
            pane.command = self.command
        self.spread.command = partial(self.command, many=True)
        yield Horizontal(self.rates, Vertical(self.causes, self.proxies, id="why"), id="audit")
        yield self.spread

    def on_mount(self) -> None:
        self.workspace.listen("tree", self._follow)

    def on_resize(self) -> None:
        self.set_class(self.size.height >= TALL, "tall")

    def shown(self) -> None:
        super().shown()
        self._follow()

    def table_changed(self, opened: OpenTable, request: Request) -> None:
        self._wait("")
        self._follow()

    def apply_settings(self, **changes: Any) -> None:
        self.change_settings(**changes)
        self._follow()

    def action_protected(self) -> None:
        if opened := self.opened:
            question.choose_protected(self, opened)

    def action_favourable(self) -> None:
        if opened := self.opened:
            question.choose_favourable(self, opened)

    def action_between(self) -> None:
        if self.audits.spec is None and "compare" in self._settings:
            self.apply_settings(compare=None)  # those groups may be what is wrong
        else:
            question.choose_pair(self, self.audits.require()[0])

    def action_test(self) -> None:
        self.choose_test("Audit the tree on", folds=False)

    def action_ignore(self) -> None:
        spec, _ = self.audits.require()
        name = spec.groups.column.name
        assert self.request
        ignored = self.request.options.ignore
        others = tuple(each for each in ignored if each.casefold() != name.casefold())
        if others == ignored and not spec.sees_protected:
            self.notify(f"The tree cannot see '{name}' as it is.", severity="warning")
        else:
            self.open(self.request.with_options(ignore=(*others, name) if others == ignored else others))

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
        self.details.compare(self.marked(), self.command(self.audits.require()[0].small, blind=True))

    def action_export(self) -> None:
        command = self.command() and self.command(self.audits.require()[0].small, format="markdown")
        self.details.export(self.marked(), self.trees.request, self.tree_name(), command)

    @on(Pane.Selected, "#causes")
    def _go_to_split(self, event: Pane.Selected) -> None:
        if audit := self.audits.audit:
            self.workspace.wanted_node = int(audit.tree.key[audit.causes[event.index]])
            self.workspace.share_tree(self.NAME)
            self.shell.show_lab("tree")

    @on(Pane.Selected, "#proxies")
    def _mark(self, event: Pane.Selected) -> None:
        if proxies := self.audits.proxies:
            name, marked = proxies.ranked[event.index].column.name, self.marked() or ()
            self.change_settings(
                proxy=[n for n in marked if n != name] if name in marked else [*marked, name]
            )
            self._draw("marks")

    @on(ResultPane.Opened)
    def _open_working(self, event: ResultPane.Opened) -> None:
        state, pane = self.audits, event.pane
        if state.audit is None:
            self.shell.attempt(
                self.action_favourable if "protected" in self._settings else self.action_protected
            )
        elif pane is self.rates:
            self.details.rates(self.tree_name(), self.command())
        elif pane is self.causes and pane.selectable:
            self.details.cause(event.index)
        elif pane is self.proxies and pane.selectable:
            self.details.proxy(event.index)
        elif pane is self.spread and state.spread:
            self.details.random_trees(self.command(many=True))
        elif pane is self.spread and not self.running("spread"):
            state.grow_many()

    @property
    def _settings(self) -> dict[str, Any]:
        return dict(self.request.settings) if self.request else {}

    def _follow(self) -> None:
        """Take the next step towards an audit of the open tree."""
        if not self.display or (opened := self.opened) is None or self.shell.jobs.running(self.opening_job):
            return
        target = opened.dataset and f"The decisions are in '{opened.dataset.target.name}'; t changes that."
        if opened.problem:
            self._wait(f"{with_flags(opened.problem)}. Press t to choose the target.", style.WARNING)
        elif opened.dataset and opened.dataset.numeric:
            number = opened.dataset.target.name
            self._wait(
                f"An audit needs outcomes, and '{number}' is a number. Press t to cut it, or choose another."
            )
        elif "protected" not in self._settings:
            self._wait(f"Press p to choose the protected column, such as gender or age. {target}")
        elif "favourable" not in self._settings:
            self._wait(f"Press f to choose the favourable outcome. {target}")
        else:
            self._audit_when_grown()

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
        self._draw("all")
        self.rates.blank(message, colour)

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
                f"{failure}. Press p, f, b or T to change what is audited." if part == "audit" else failure
            )
            {"audit": self.rates, "proxies": self.proxies, "spread": self.spread}[part].blank(
                with_flags(message), style.BAD
            )
        elif spec and audit and part == "audit":
            self.rates.present(spec, audit, state.before, "This tree")
            self.causes.present(audit, self.tree_name())
        elif spec and state.proxies and part in ("proxies", "marks"):
            self.proxies.present(spec, state.proxies, self.marked() or (), 0 if part == "proxies" else None)
        if part in ("all", "audit", "spread") and "spread" not in state.failures:
            self._draw_spread()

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
        if (proxies := self.audits.proxies) is None:
            return None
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
        spec, history = self.audits.spec, self.trees.history
        if spec is None or history is None or not (many or history.as_fitted):
            return ""
        which = {"trees": TREES} if many else {"preset": spec.experiment.params.preset} if spec.small else {}
        return bias_command(
            self.trees.request, spec, **which, **more, proxy=self._settings.get("proxy") if more else None
        )
