"""The working behind a preset's own score for a split, where that is not the plain gain."""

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
    """score = (whole − Σ share × impurity − mdl_penalty) / divisor"""

    measure: str
    branches: list[str]
    shares: Floats
    impurities: Floats
    whole: float
    mdl_penalty: float  # for having tried many splits
    divisor: float | None  # the split's own entropy, for the gain ratio

    @property
    def remainder(self) -> float:
        return float(self.shares @ self.impurities)

    @property
    def score(self) -> float:
        return (self.whole - self.remainder - self.mdl_penalty) / (self.divisor or 1)


def score_split(
    table: GainTable, gain: Gain, params: TreeParams, weights: Floats, progress: Progress
) -> SplitScore | None:
    """From the very split that growing would make on this attribute."""
    if gain.score is None or not np.isfinite(gain.score):
        return None
    dataset = replace(table.dataset, attributes=(gain.column,))
    root = root_only(dataset, params)
    root = replace(root, stats=replace(root.counts, weights=weights))
    engine = engine_for(len(dataset) / 4, progress)
    stump = extend(root, [next(grow(root, dataset, params, engine, progress, np.zeros(1, np.int64)))])
    impurity, shares = stump.stats.impurity(params.criterion), stump.stats.weight[1:] / stump.stats.weight[0]
    return SplitScore(
        measure="Gini impurity" if params.criterion == "gini" else "entropy",
        branches=[branch(stump, child).brief(12) for child in stump.children(0)],
        shares=shares,
        impurities=impurity[1:],
        whole=float(impurity[0]),
        mdl_penalty=gain.mdl_penalty,
        divisor=float(-shares @ np.log2(shares)) if params.criterion == "ratio" else None,
    )
