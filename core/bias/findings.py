"""A whole audit, as a command prints it and the lab exports it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from whyso.bias.audit import Audit, AuditMeasures, audit
from whyso.bias.blinding import Blinding, compare_blind
from whyso.bias.proxies import Proxies, find_proxies
from whyso.bias.random_trees import RandomTreesAudit, audit_random_trees, gain_experiment
from whyso.bias.spec import TREES, AuditSpec
from whyso.progress import Progress
from whyso.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class Findings:
    spec: AuditSpec
    audit: Audit
    proxies: Proxies
    spread: RandomTreesAudit | None = None
    blinding: Blinding | None = None

    @property
    def lead(self) -> AuditMeasures:
        return self.spread or self.audit

    def with_blinding(self, marked: Sequence[str] | None, progress: Progress) -> "Findings":
        return replace(
            self, blinding=compare_blind(self.spec, self.lead, self.proxies.marked(marked), progress)
        )


def run_audit(spec: AuditSpec, tree: Tree | None, trees: int | None, progress: Progress) -> Findings:
    """With no `tree`, one is grown. With `trees`, it stands beside that many random ones."""
    tree = tree or (gain_experiment(spec.experiment) if trees else spec.experiment).fit(progress)
    spread = audit_random_trees(spec, trees, progress) if trees else None
    return Findings(spec, audit(spec, tree, progress), find_proxies(spec, progress), spread)


def complete(
    spec: AuditSpec,
    found: Audit,
    proxies: Proxies | None,
    spread: RandomTreesAudit | None,
    marked: Sequence[str] | None,
    progress: Progress,
) -> Findings:
    """Finish an audit that is partly known. Only on a small table is the comparison of many trees."""
    if spec.small and (spread is None or len(spread) < spread.wanted):
        spread = audit_random_trees(spec, TREES, progress)
    findings = Findings(spec, found, proxies or find_proxies(spec, progress), spread if spec.small else None)
    return replace(findings.with_blinding(marked, progress), spread=spread)
