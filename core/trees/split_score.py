"""The working behind a recipe's own score for a split, where that is not the plain gain."""

from dataclasses import dataclass, replace

import numpy as np

from whyso.arrays import Floats
from whyso.progress import Progress
from whyso.trees.conditions import branch
from whyso.trees.gains import Gain, GainTable
from whyso.trees.growth import extend, grow, root_only
from whyso.trees.kernels.engine import engine_for
from whyso.trees.params import TreeParams


@dataclass(frozen=True)
class SplitScore:
    """score = (whole − Σ share × impurity − charge) / divisor"""

    measure: str
    branches: list[str]
    shares: Floats
    impurities: Floats
    whole: float
    mdl_penalty: float  # for having tried many splits
    divisor: float | None  # the split's own entropy, for the gain ratio
    score: float

    @property
    def remainder(self) -> float:
        return float(self.shares @ self.impurities)


def score_split(
    table: GainTable, gain: Gain, params: TreeParams, weights: Floats, progress: Progress
) -> SplitScore | None:
    """From the very split that growing would make on this attribute."""
    if gain.score is None or not np.isfinite(gain.score):
        return None
    dataset = replace(table.dataset, attributes=(gain.column,))
    root, engine = (
        replace(root_only(dataset, params), weights=weights),
        engine_for(len(dataset) / 4, progress),
    )
    stump = extend(root, [next(grow(root, dataset, params, engine, progress, np.zeros(1, np.int64)))])
    within = stump.tally_weight / stump.weight[stump.tally_node]
    terms = within * (1 - within) if params.criterion == "gini" else -within * np.log2(within)
    impurity, shares = (
        np.add.reduceat(terms, stump.tally_start[:-1]) + 0.0,
        stump.weight[1:] / stump.weight[0],
    )
    divisor = float(-shares @ np.log2(shares)) if params.criterion == "ratio" else None
    mdl_penalty = (
        impurity[0] - shares @ impurity[1:] - gain.score * (divisor or 1) if params.preset == "auto" else 0
    )
    branches = [branch(stump, child).brief(12) for child in stump.children(0)]
    measure = "Gini impurity" if params.criterion == "gini" else "entropy"
    return SplitScore(
        measure,
        branches,
        shares,
        impurity[1:],
        float(impurity[0]),
        max(float(mdl_penalty), 0),
        divisor,
        gain.score,
    )
