"""The audit of one tree: its rates, and the splits that make its gap."""

from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats, Ints, Mask
from whyso.bias.case import Case
from whyso.bias.decisions import Decisions
from whyso.bias.rates import Gap, Rates
from whyso.progress import Progress
from whyso.trees.tree import Tree

NOTHING = 1e-12  # a share below this is rounding


@dataclass(frozen=True, eq=False)
class Measures:
    """What is measured of one tree, or of many on average."""

    rates: Rates
    flip_rate: float
    accuracy: float | None  # `None` without true outcomes

    @property
    def gap(self) -> Gap:
        assert self.rates.gap  # a `Case` has two groups to compare
        return self.rates.gap


@dataclass(frozen=True, eq=False)
class Audit(Measures):
    tree: Tree
    causes: Ints  # the splits that have a share of the gap, largest first
    shares: Floats  # for each node
    value: Floats  # for each node, the selection rate of the rows that reach it
    selects: Mask  # for each node, whether a row that stops there is selected
    reached: Ints  # [node, the first or the second group]


def audit(case: Case, tree: Tree, progress: Progress | None = None) -> Audit:
    progress = progress or Progress()
    progress.report("Auditing")
    decisions = Decisions.of(case, tree)
    rates = case.rates(decisions.selected)
    assert rates.gap
    pair = [case.groups.names.index(name) for name in rates.gap.between]
    shares = decisions.moves(pair) @ np.array([1.0, -1.0])
    return Audit(
        rates,
        decisions.flips(progress) / len(case.actual),
        decisions.correct / case.labelled if case.labelled else None,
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
