"""A whole audit, as a command prints it and the lab exports it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from whyso.bias.audit import Audit, Measures, audit
from whyso.bias.blinding import Blinding, compare_blind
from whyso.bias.case import TREES, Case
from whyso.bias.proxies import Proxies, find_proxies
from whyso.bias.spread import Spread, gain_study, grow_spread
from whyso.progress import Progress
from whyso.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class Findings:
    case: Case
    audit: Audit
    proxies: Proxies
    spread: Spread | None = None
    blinding: Blinding | None = None

    @property
    def lead(self) -> Measures:
        return self.spread or self.audit

    def with_blinding(self, marked: Sequence[str] | None, progress: Progress) -> "Findings":
        return replace(
            self, blinding=compare_blind(self.case, self.lead, self.proxies.marked(marked), progress)
        )


def investigate(case: Case, tree: Tree | None, trees: int | None, progress: Progress) -> Findings:
    """With no `tree`, one is grown. With `trees`, it stands beside that many random ones."""
    tree = tree or (gain_study(case.study) if trees else case.study).fit(progress)
    spread = grow_spread(case, trees, progress) if trees else None
    return Findings(case, audit(case, tree, progress), find_proxies(case, progress), spread)


def complete(
    case: Case,
    found: Audit,
    proxies: Proxies | None,
    spread: Spread | None,
    marked: Sequence[str] | None,
    progress: Progress,
) -> Findings:
    """Finish an audit that is partly known. Only on a small table is the comparison of many trees."""
    if case.small and (spread is None or len(spread) < spread.wanted):
        spread = grow_spread(case, TREES, progress)
    findings = Findings(case, found, proxies or find_proxies(case, progress), spread if case.small else None)
    return replace(findings.with_blinding(marked, progress), spread=spread)
