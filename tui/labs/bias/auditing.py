"""Keeps the audit, the proxies and the spread in step with the tree, redoing only what is outdated."""

from collections.abc import Callable, Mapping
from typing import Any

from whyso.bias.audit import Audit, audit
from whyso.bias.case import TREES, Case
from whyso.bias.proxies import Proxies, find_proxies
from whyso.bias.spread import Spread, gain_study, grow_spread
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.trees.history import History
from whyso.trees.study import Study
from whyso.trees.tree import Tree
from whyso.tui.lab import Lab

QUESTION = ("protected", "favourable", "compare")


class Auditing:
    """`changed` is called with the name of the part that is new, or that has a new entry in `failures`."""

    def __init__(self, lab: Lab, changed: Callable[[str], object]) -> None:
        self._lab, self._changed = lab, changed
        self.clear()

    def clear(self) -> None:
        for part in ("audit", "proxies", "spread", "extra"):
            self._lab.cancel(part)
        self.case: Case | None = None
        self.audit: Audit | None = None
        self.before: Audit | None = None  # of the tree as it was before its last change
        self.proxies: Proxies | None = None
        self.spread: Spread | None = None
        self.reference: Audit | None = None  # of the information-gain tree, beside the spread
        self.failures: dict[str, UserError] = {}
        self._asked: tuple[Study, list[Any]] | None = None
        self._tree: Tree | None = None
        self._plain = False  # whether `_tree` is the information-gain tree

    def follow(self, history: History, settings: Mapping[str, Any]) -> None:
        study, tree = history.study, history.tree
        if (asked := (study, [settings.get(name) for name in QUESTION])) != self._asked:
            self.clear()
            self._asked = asked
            self._changed("all")
        if tree is self._tree:
            return
        self._tree, known = tree, self.case
        self._plain = history.as_recipe and gain_study(study) is study

        def work(progress: Progress) -> tuple[Case, Audit]:
            case = known or Case.of(study, settings)
            return case, audit(case, tree, progress)

        self._start("audit", work, lambda found: self._audited(*found))

    @property
    def current(self) -> bool:
        """Whether the audit is of the tree that was last followed."""
        return self.audit is not None and self.audit.tree is self._tree

    def grow_many(self) -> None:
        if (case := self.case) is None:
            return
        known = self.reference or (self.audit if self._plain and self.current else None)
        glimpses: list[Spread] = []

        def work(progress: Progress) -> Spread:
            reference = known or audit(case, gain_study(case.study).fit(progress), progress)
            references.append(reference)
            return grow_spread(case, TREES, progress, glimpses.append)

        def show(spread: Spread) -> None:
            self.spread, self.reference = spread, references[0]
            self._changed("spread")

        def tick() -> None:
            if glimpses:
                latest, glimpses[:] = glimpses[-1], []
                show(latest)

        references: list[Audit] = []
        self._start("spread", work, show, tick)
        self._changed("spread")

    def _audited(self, case: Case, found: Audit) -> None:
        first, self.case, self.before, self.audit = self.case is None, case, self.audit, found
        if first:
            self._start("proxies", lambda progress: find_proxies(case, progress), self._found)
            if case.small:
                self.grow_many()
        self._changed("audit")

    def _found(self, proxies: Proxies) -> None:
        self.proxies = proxies
        self._changed("proxies")

    def _start(
        self,
        part: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
        tick: Callable[[], None] | None = None,
    ) -> None:
        def failed(error: UserError) -> None:
            self.failures[part] = error
            self._changed(part)

        self.failures.pop(part, None)
        self._lab.shell.jobs.start(f"{self._lab.NAME}.{part}", work, done, failed, tick)
