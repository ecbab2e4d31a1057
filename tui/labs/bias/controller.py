"""Keeps the audit, the proxies and the spread in step with the tree, redoing only what is outdated."""

from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from whyso.bias.audit import Audit, audit
from whyso.bias.proxies import Proxies, find_proxies
from whyso.bias.random_trees import RandomTreesAudit, audit_random_trees, gain_experiment
from whyso.bias.spec import TREES, AuditSpec
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.trees.experiment import Experiment
from whyso.trees.tree import Tree
from whyso.tui.lab import Lab
from whyso.workspace.history import History

QUESTION = ("protected", "favourable", "compare", "trees")


class AuditController:
    """`changed` is called with the name of the part that is new, or that has a new entry in `failures`."""

    def __init__(self, lab: Lab, changed: Callable[[str], object]) -> None:
        self._lab, self._changed = lab, changed
        self.clear()

    def clear(self) -> None:
        for part in ("audit", "proxies", "spread", "extra"):
            self._lab.cancel(part)
        self.spec: AuditSpec | None = None
        self.audit: Audit | None = None
        self.before: Audit | None = None  # of the tree as it was before its last change
        self.proxies: Proxies | None = None
        self.spread: RandomTreesAudit | None = None
        self.reference: Audit | None = None  # of the information-gain tree, beside the spread
        self.trees = TREES  # how many random ones
        self._many_asked = False  # whether the command line asked for them, so that they wait for no key
        self.failures: dict[str, UserError] = {}
        self._asked: tuple[Experiment, list[Any]] | None = None
        self._tree: Tree | None = None
        self._is_reference = False  # whether `_tree` is the information-gain tree

    def follow(self, history: History, settings: Mapping[str, Any]) -> None:
        experiment, tree = history.experiment, history.tree
        asked = experiment, [settings.get(name) for name in QUESTION]
        if asked != self._asked:
            self.clear()
            self._asked = asked
            self.trees, self._many_asked = settings.get("trees", TREES), "trees" in settings
            self._changed("all")
        if tree is self._tree:
            return
        self._tree, known = tree, self.spec
        self._is_reference = history.as_fitted and gain_experiment(experiment) is experiment

        def work(progress: Progress) -> tuple[AuditSpec, Audit]:
            spec = known or AuditSpec.of(experiment, settings)
            return spec, audit(spec, tree, progress)

        self._start("audit", work, lambda found: self._audited(*found))

    @property
    def current(self) -> bool:
        """Whether the audit is of the tree that was last followed."""
        return self.audit is not None and self.audit.tree is self._tree

    def require(self) -> tuple[AuditSpec, Audit]:
        if self.spec is None or self.audit is None:
            raise self.failures.get("audit") or UserError(
                "there is no audit yet; p and D choose what to audit"
            )
        return self.spec, self.audit

    def grow_many(self) -> None:
        if (spec := self.spec) is None:
            return
        reference = self.reference or (self.audit if self._is_reference and self.current else None)
        previews = deque[RandomTreesAudit](maxlen=1)  # the worker leaves its latest here

        def work(progress: Progress) -> RandomTreesAudit:
            nonlocal reference
            reference = reference or audit(spec, gain_experiment(spec.experiment).fit(progress), progress)
            return audit_random_trees(spec, self.trees, progress, previews.append)

        def show(spread: RandomTreesAudit) -> None:
            self.spread, self.reference = spread, reference
            self._changed("spread")

        def tick() -> None:
            if previews:
                show(previews.pop())

        self._start("spread", work, show, tick)
        self._changed("spread")

    def _audited(self, spec: AuditSpec, found: Audit) -> None:
        is_first = self.spec is None
        self.spec, self.before, self.audit = spec, self.audit, found
        if is_first:
            self._start("proxies", lambda progress: find_proxies(spec, progress), self._found)
            if spec.small or self._many_asked:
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
        self._lab.run(part, work, done, failed=failed, tick=tick)
