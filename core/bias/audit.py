"""The audit of one tree: its rates, and the splits that make its gap."""

from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats, Ints, Mask
from whyso.bias.decisions import Decisions
from whyso.bias.rates import Gap, Rates
from whyso.bias.spec import AuditSpec
from whyso.progress import Progress
from whyso.trees.tree import Tree

NOTHING = 1e-12  # a share below this is rounding


@dataclass(frozen=True, eq=False)
class AuditMeasures:
    """What is measured of one tree, or of many on average."""

    rates: Rates
    flip_rate: float
    accuracy: float | None  # `None` without true outcomes

    @property
    def gap(self) -> Gap:
        assert self.rates.gap  # a `AuditSpec` has two groups to compare
        return self.rates.gap


@dataclass(frozen=True, eq=False)
class Audit(AuditMeasures):
    tree: Tree
    causes: Ints  # the splits that have a share of the gap, largest first
    shares: Floats  # for each node
    value: Floats  # for each node, the selection rate of the rows that reach it
    selects: Mask  # for each node, whether a row that stops there is selected
    reached: Ints  # [node, the first or the second group]


def audit(spec: AuditSpec, tree: Tree, progress: Progress | None = None) -> Audit:
    progress = progress or Progress()
    progress.report("Auditing")
    decisions = Decisions.of(spec, tree)
    rates = spec.rates(decisions.selected)
    assert rates.gap
    pair = [spec.groups.names.index(name) for name in rates.gap.between]
    shares = decisions.moves(pair) @ np.array([1.0, -1.0])
    return Audit(
        rates,
        decisions.flips(progress) / len(spec.actual),
        decisions.correct / spec.labelled if spec.labelled else None,
        tree,
        largest_first(shares, rates.gap),
        shares,
        decisions.value,
        decisions.selects,
        tree.sum_below(decisions.stopped(pair)),
    )


def largest_first(shares: Floats, gap: Gap) -> Ints:
    """The places of the shares that are not nothing, from the one that widens the gap most."""
    real = np.flatnonzero(np.abs(shares) > NOTHING)
    widening = shares[real].round(12) * (-1 if gap.size < 0 else 1)
    return real[np.argsort(-widening, kind="stable")]
