"""The Bias lab's panes as a whole: which of them show, and what each shows as an audit's parts come in."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from whyso.bias.causes import Causes
from whyso.bias.population import Population
from whyso.bias.proxies import Proxies
from whyso.bias.random_trees import gain_experiment
from whyso.errors import UserError
from whyso.tui.lab import Lab
from whyso.tui.labs.bias.controller import AuditController
from whyso.tui.labs.bias.decision_controller import DecisionController
from whyso.tui.labs.bias.panes import CausesPane, DecisionPane, ProxiesPane, RandomTreesPane, RatesPane
from whyso.tui.views import style
from whyso.tui.views.flags import with_flags

TALL = 32  # from this many lines on, the Proxies pane shows under a decision too
OTHER_LINES, MIN_GROUPS = 10, 4  # a decision's groups get a third of the lines that are left


class Board:
    """`audited` is called whenever there are new causes to show."""

    def __init__(self, lab: Lab, tree_name: Callable[[], str], audited: Callable[[], None]) -> None:
        self._lab, self._tree_name, self._audited = lab, tree_name, audited
        self.rates, self.causes, self.proxies = RatesPane(), CausesPane(), ProxiesPane()
        self.spread, self.decision = RandomTreesPane(), DecisionPane()
        self.audits = AuditController(lab, self._draw_tree)
        self.decisions = DecisionController(lab, self._draw_decision)

    def compose(self) -> ComposeResult:
        yield self.decision
        yield Horizontal(self.rates, Vertical(self.causes, self.proxies, id="why"), id="audit")
        yield self.spread

    @property
    def shown_causes(self) -> Causes | None:
        if findings := self.decisions.findings:
            return findings.imitation.causes
        return self.audits.audit.causes if self.audits.audit else None

    @property
    def shown_proxies(self) -> tuple[Population, Proxies] | None:
        if findings := self.decisions.findings:
            return findings.spec, findings.proxies
        return (self.audits.spec, self.audits.proxies) if self.audits.spec and self.audits.proxies else None

    @property
    def waiting(self) -> bool:
        """Whether there is no audit until the user says more."""
        return self._lab.has_class("waiting")

    def marked(self) -> tuple[str, ...] | None:
        """The columns that count as proxies, once they are ranked."""
        if self.shown_proxies is None or self._lab.request is None:
            return None
        _, proxies = self.shown_proxies
        if (chosen := self._lab.request.settings.get("proxy")) is None:
            return proxies.marked()
        return tuple(proxy.column.name for proxy in proxies.ranked if proxy.column.name in chosen)

    def lay_out(self, recorded: bool) -> None:
        """A decision in the file and a tree each have their own panes."""
        lab = self._lab
        if recorded != lab.has_class("recorded"):
            self.clear()
            lab.set_class(recorded, "recorded")
            self.causes.imitated = recorded
            lab.last_focus = self.decision if recorded else self.rates
            lab.screen.set_focus(lab.last_focus)

    def resized(self) -> None:
        self._lab.set_class(self._lab.size.height >= TALL, "tall")
        self._draw_rates_of_decision()

    def clear(self, message: str = "", colour: str = "") -> None:
        self.audits.clear()
        self.decisions.clear()
        self._blank(message, colour)
        self._lab.remove_class("waiting")

    def wait(self, message: str, colour: str = "") -> None:
        """Say what an audit needs of the user. Until then, the other panes give up their room."""
        self.clear(message, colour)
        self._lab.add_class("waiting")

    def draw_proxies(self, cursor: int | None) -> None:
        if found := self.shown_proxies:
            self.proxies.present(*found, self.marked() or (), cursor)

    def draw_spread(self) -> None:
        state, growing = self.audits, self._lab.running("spread")
        failure = state.failures.get("spread")
        self._lab.set_class(state.spread is not None or growing or failure is not None, "many")
        self._lab.set_class(state.spec is not None and state.spec.small, "leads")
        if failure:
            self.spread.blank(with_flags(failure), style.BAD)
        elif state.spec and state.spread and state.reference and state.audit:
            preset = gain_experiment(state.spec.experiment).params.preset
            trees = [("▲", f"{preset} tree", state.reference.rates)]
            if state.audit.rates != state.reference.rates:
                trees.append(("◆", "this tree", state.audit.rates))
            self.spread.present(state.spread, trees)
        else:
            self.spread.blank("Growing…")

    def _blank(self, message: str, colour: str = style.MUTED) -> None:
        for pane in (self.rates, self.decision):
            pane.blank(message, colour)
        self.causes.blank("The splits that make the gap will be listed here.")
        self.proxies.blank("The columns that give the protected one away will be listed here.")
        self.draw_spread()

    def _draw_tree(self, part: str) -> None:
        state, failure = self.audits, self.audits.failures.get(part)
        self._lab.set_class("audit" in state.failures, "waiting")
        if part == "all":
            self._blank("Auditing…")
        elif part == "proxies" and failure:
            self.proxies.blank(with_flags(failure), style.BAD)
        elif part == "proxies":
            self.draw_proxies(0)
        elif part == "audit" and failure:
            self.rates.blank(_with_keys(failure, "p, D, b or T"), style.BAD)
        elif part == "audit" and state.spec and state.audit:
            self.rates.present(state.spec, state.audit, state.before)
            self.causes.present(state.audit.causes, self._tree_name())
            self._audited()
        self.draw_spread()

    def _draw_decision(self, part: str) -> None:
        state = self.decisions
        self._lab.set_class(state.spec is None, "waiting")
        if state.failure and part == "rates":
            self._blank(_with_keys(state.failure, "p, D or b"), style.BAD)
        elif state.failure:
            self.causes.blank(with_flags(state.failure), style.BAD)
        elif state.findings:
            self.causes.present_imitation(state.findings.imitation)
            self.draw_proxies(0)
            self._audited()
        else:
            self._draw_rates_of_decision()
            self.causes.blank("Growing a tree that imitates the decision…")
        self._lab.refresh_bindings()

    def _draw_rates_of_decision(self) -> None:
        if self.decisions.spec:
            self.decision.present(
                self.decisions.spec, max((self._lab.size.height - OTHER_LINES) // 3, MIN_GROUPS)
            )


def _with_keys(failure: UserError, keys: str) -> str:
    """The failure, and the keys that can mend it."""
    if "`map=" in str(failure):
        return f"{with_flags(failure)}. Press O to set --map."
    return f"{with_flags(failure)}. Press {keys} to change what is audited."
