"""Keeps the audit of a decision in step with the question. Its rates come first, since they take no tree."""

from collections.abc import Callable, Mapping
from typing import Any

from whyso.bias.findings import DecisionFindings, audit_decision
from whyso.bias.recorded import DecisionSpec
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.tables.table import Table
from whyso.tui.jobs import BRIEFLY
from whyso.tui.lab import Lab

OF_REMEDIES = ("proxy", "remedies", "blind")  # settings that change no rate and no cause


class DecisionController:
    """`changed` is called with `rates` or `causes`, when that part is new or has failed."""

    def __init__(self, lab: Lab, changed: Callable[[str], object]) -> None:
        self._lab, self._changed = lab, changed
        self.clear()

    def clear(self) -> None:
        self._lab.cancel("decision")
        self.spec: DecisionSpec | None = None
        self.findings: DecisionFindings | None = None
        self.failure: UserError | None = None
        self._asked: tuple[Table, Mapping[str, Any]] | None = None

    def follow(self, table: Table, settings: Mapping[str, Any]) -> None:
        """What is on screen stays until its successor is ready, so that moving the cut does not flicker."""
        asked = table, {name: value for name, value in settings.items() if name not in OF_REMEDIES}
        if asked == self._asked:
            return
        self._asked, self.findings, self.failure = asked, None, None

        def measure(progress: Progress) -> DecisionSpec:
            spec = DecisionSpec.of(table, settings)
            _ = spec.gap, spec.cuts  # worked out here, and not on the screen's thread
            return spec

        def measured(spec: DecisionSpec) -> None:
            self.spec = spec
            self._changed("rates")
            self._start("causes", lambda progress: audit_decision(spec, settings, progress), self._explained)

        self._start("rates", measure, measured)

    def require(self) -> DecisionFindings:
        self._lab.require_done("decision")
        if self.findings is None:
            raise self.failure or UserError("there is no audit yet; p and D choose what to audit")
        return self.findings

    def _explained(self, findings: DecisionFindings) -> None:
        self.findings = findings
        self._changed("causes")

    def _start(self, part: str, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        def failed(error: UserError) -> None:
            self.failure = error
            if part == "rates":
                self.spec = None
            self._changed(part)

        wait = BRIEFLY if part == "rates" else 0
        self._lab.run("decision", work, done, failed=failed, holds_keys=wait)
