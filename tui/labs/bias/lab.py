"""The Bias lab: its panes, and its keys."""

from functools import partial
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from whyso.bias.audit import Audit
from whyso.bias.random_trees import gain_experiment, random_tree
from whyso.bias.spec import HOLDOUT, TREES, AuditSpec
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.reading.opening import OpenTable
from whyso.trees.tree import Tree
from whyso.tui.lab import stylesheet
from whyso.tui.labs.bias import details, question
from whyso.tui.labs.bias.controller import AuditController
from whyso.tui.labs.bias.panes import CausesPane, ProxiesPane, RandomTreesPane, RatesPane, ResultPane
from whyso.tui.table_lab import TARGET_KEY
from whyso.tui.tree_controller import TreeController
from whyso.tui.tree_editing_lab import TreeEditingLab
from whyso.tui.views import style
from whyso.tui.views.trees import params_name
from whyso.tui.widgets.pane import Pane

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
        self.trees, self.audits = TreeController(self, self._no_tree), AuditController(self, self._draw)
        self._worst: tuple[Tree, int] | None = None  # the random tree that `w` grew, and its seed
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

    def table_changed(self, opened: OpenTable) -> None:
        self._wait("")
        self._follow()

    def apply_settings(self, **changes: Any) -> None:
        self.change_settings(**changes)
        self._follow()

    def action_protected(self) -> None:
        if opened := self.workspace.table:
            question.choose_protected(self, opened)

    def action_favourable(self) -> None:
        if opened := self.workspace.table:
            question.choose_favourable(self, opened)

    def action_between(self) -> None:
        if self.audits.spec is None and "compare" in self._settings:
            self.apply_settings(compare=None)  # those groups may be what is wrong
        else:
            question.choose_pair(self, self.audited()[0])

    def action_test(self) -> None:
        self.choose_test("Audit the tree on", folds=False)

    def action_ignore(self) -> None:
        spec, _ = self.audited()
        name = spec.groups.column.name
        assert self.request
        ignored = self.request.options.ignore
        others = tuple(each for each in ignored if each.casefold() != name.casefold())
        if others == ignored and not spec.sees_protected:
            self.notify(f"The tree cannot see '{name}' as it is.", severity="warning")
        else:
            self.open(self.request.with_options(ignore=(*others, name) if others == ignored else others))

    def action_grow(self) -> None:
        self.audited()
        if self.running("spread"):
            self.action_stop()
        else:
            self.audits.grow_many()

    def action_stop(self) -> None:
        self.cancel("extra")
        self.cancel("spread")
        self._draw("spread")

    def action_worst(self) -> None:
        spec, _ = self.audited()
        if (spread := self.audits.spread) is None:
            raise UserError("there are no random trees yet; g grows them")
        seed = spread.seeds[spread.worst]

        def regrow(experiment: object, tree: Tree, progress: Progress) -> Tree:
            self._worst = random_tree(spec, seed, progress), seed
            return self._worst[0]

        self.trees.change(regrow, f"the worst: random seed {seed}")
        self.notify(f"The open tree is now the worst one, from seed {seed}. 2 shows it, and u undoes this.")

    def action_compare(self) -> None:
        details.compare(self)

    def action_export(self) -> None:
        details.export(self)

    @on(Pane.Selected, "#causes")
    def _go_to_split(self, event: Pane.Selected) -> None:
        if audit := self.audits.audit:
            self.workspace.wanted_node = int(audit.tree.key[audit.causes[event.index]])
            self.shell.show_lab("tree")

    @on(Pane.Selected, "#proxies")
    def _mark(self, event: Pane.Selected) -> None:
        if proxies := self.audits.proxies:
            name, marked = proxies.ranked[event.index].column.name, self.marked()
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
            details.rates(self)
        elif pane is self.causes and pane.selectable:
            details.cause(self, event.index)
        elif pane is self.proxies and pane.selectable:
            details.proxy(self, event.index)
        elif pane is self.spread and state.spread:
            details.spread(self)
        elif pane is self.spread and not self.running("spread"):
            state.grow_many()

    @property
    def _settings(self) -> dict[str, Any]:
        return dict(self.request.settings) if self.request else {}

    def _follow(self) -> None:
        """Take the next step towards an audit of the open tree."""
        opened, workspace = self.workspace.table, self.workspace
        if not self.display or opened is None or self.shell.jobs.running(self.opening_job):
            return
        self.request, sample = workspace.table_request, opened.request.sample
        target = opened.dataset and f"The decisions are in '{opened.dataset.target.name}'; t changes that."
        if "table" not in workspace.session.requests and not (sample and sample.lab == self.NAME):
            self.open(workspace.sample(self.NAME))
        elif opened.problem:
            self._wait(f"{opened.problem}. Press t to choose the target.", style.WARNING)
        elif "protected" not in self._settings:
            self._wait(f"Press p to choose the protected column, such as gender or age. {target}")
        elif "favourable" not in self._settings:
            self._wait(f"Press f to choose the favourable outcome. {target}")
        else:
            self._audit_when_grown()

    def _audit_when_grown(self) -> None:
        self.trees.ensure()
        history = self.workspace.history
        if (
            history
            and history.experiment.test is None
            and not any(version.edited for version in (history.now, *history.past, *history.future))
        ):
            self.apply_settings(holdout=HOLDOUT)
        elif history and not self.trees.busy:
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
        self._wait(str(error), style.BAD)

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
                str(message), style.BAD
            )
        elif spec and audit and part == "audit":
            self.rates.present(spec, audit, state.before, "This tree")
            self.causes.present(audit, self.tree_name())
        elif spec and state.proxies and part in ("proxies", "marks"):
            self.proxies.present(spec, state.proxies, self.marked(), 0 if part == "proxies" else None)
        if part in ("all", "audit", "spread") and "spread" not in state.failures:
            self._draw_spread()

    def _draw_spread(self) -> None:
        state = self.audits
        self.set_class(state.spread is not None or self.running("spread"), "many")
        self.set_class(state.spec is not None and state.spec.small, "leads")
        if state.spec and state.spread and state.reference and state.audit:
            trees = [
                ("▲", gain_experiment(state.spec.experiment).params.preset + " tree", state.reference.rates)
            ]
            if state.audit.rates != state.reference.rates:
                trees.append(("◆", "this tree", state.audit.rates))
            self.spread.present(state.spread, trees)
        elif self.running("spread"):
            self.spread.blank("Growing…")
        else:
            self.spread.blank(f"g grows {TREES} random trees, to show how much of a gap comes from the data.")

    def audited(self) -> tuple[AuditSpec, Audit]:
        if self.audits.spec is None or self.audits.audit is None:
            raise UserError("there is no audit yet; p and f choose what to audit")
        return self.audits.spec, self.audits.audit

    def marked(self) -> tuple[str, ...]:
        proxies = self.audits.proxies
        if proxies is None or (chosen := self._settings.get("proxy")) is None:
            return proxies.marked() if proxies else ()
        return tuple(proxy.column.name for proxy in proxies.ranked if proxy.column.name in chosen)

    def tree_name(self) -> str:
        history = self.workspace.history
        if history is None:
            return ""
        if self._worst and self._worst[0] is history.tree:
            return f"random, seed {self._worst[1]}"
        state = ", by hand" if history.now.edited else "" if history.as_fitted else ", unfinished"
        return params_name(history.experiment) + state

    def command(self, many: bool = False, **more: Any) -> str:
        """No command grows a tree that was changed by hand."""
        spec, history = self.audits.spec, self.workspace.history
        if spec is None or history is None or not (many or history.as_fitted):
            return ""
        which = {"trees": TREES} if many else {"preset": spec.experiment.params.preset} if spec.small else {}
        return spec.command(**which, **more, proxy=self._settings.get("proxy") if more else None)
