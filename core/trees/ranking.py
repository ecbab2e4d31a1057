"""The working behind a recipe's own score for a split, where that is not the plain gain."""

from dataclasses import dataclass, replace

import numpy as np

from whyso.arrays import Floats
from whyso.progress import Progress
from whyso.trees.conditions import branch
from whyso.trees.gains import Gain, GainTable
from whyso.trees.growth import extend, grow, seedling
from whyso.trees.kernels.engine import engine_for
from whyso.trees.recipe import Recipe


@dataclass(frozen=True)
class Ranking:
    """score = (whole − Σ share × impurity − charge) / divisor"""

    measure: str
    branches: list[str]
    shares: Floats
    impurities: Floats
    whole: float
    charge: float  # for having tried many splits
    divisor: float | None  # the split's own entropy, for the gain ratio
    score: float

    @property
    def remainder(self) -> float:
        return float(self.shares @ self.impurities)


def ranking_of(
    table: GainTable, gain: Gain, recipe: Recipe, weights: Floats, progress: Progress
) -> Ranking | None:
    """From the very split that growing would make on this attribute."""
    if gain.score is None or not np.isfinite(gain.score):
        return None
    examples = replace(table.examples, attributes=(gain.column,))
    root, engine = (
        replace(seedling(examples, recipe), weights=weights),
        engine_for(len(examples) / 4, progress),
    )
    stump = extend(root, [next(grow(root, examples, recipe, engine, progress, np.zeros(1, np.int64)))])
    within = stump.tally_weight / stump.weight[stump.tally_node]
    terms = within * (1 - within) if recipe.criterion == "gini" else -within * np.log2(within)
    impurity, shares = (
        np.add.reduceat(terms, stump.tally_start[:-1]) + 0.0,
        stump.weight[1:] / stump.weight[0],
    )
    divisor = float(-shares @ np.log2(shares)) if recipe.criterion == "ratio" else None
    charge = (
        impurity[0] - shares @ impurity[1:] - gain.score * (divisor or 1) if recipe.preset == "auto" else 0
    )
    branches = [branch(stump, child).brief(12) for child in stump.children(0)]
    measure = "Gini impurity" if recipe.criterion == "gini" else "entropy"
    return Ranking(
        measure,
        branches,
        shares,
        impurity[1:],
        float(impurity[0]),
        max(float(charge), 0),
        divisor,
        gain.score,
    )
