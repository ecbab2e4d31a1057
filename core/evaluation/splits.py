"""Which rows are held out to score a model."""

from dataclasses import dataclass

import numpy as np

from whyso.arrays import Ints, Mask, shuffled
from whyso.errors import UserError


@dataclass(frozen=True)
class SplitPlan:
    """One stratified hold-out or, with `cv`, that many stratified folds."""

    holdout: float = 0.2
    cv: int | None = None
    seed: int = 0

    def __str__(self) -> str:
        return f"{self.cv}-fold cross-validation" if self.cv else f"{self.holdout:.0%} held out"

    def test_masks(self, strata: Ints) -> list[Mask]:
        """The test rows of each split. They depend only on the rows' strata and the seed."""
        rows, rank = len(strata), _rank_in_strata(strata, self.seed)
        if self.cv is not None:
            if not 2 <= self.cv <= rows:
                raise UserError(
                    f"cannot make {self.cv} folds of {rows:,} rows; give `cv` from 2 to the row count"
                )
            return [rank % self.cv == fold for fold in range(self.cv)]
        held = np.floor((rank + 1) * self.holdout + 0.5) > np.floor(rank * self.holdout + 0.5)
        if held.all() or not held.any():
            raise UserError(
                f"a hold-out of {self.holdout:g} leaves one side of {rows:,} rows empty; change `holdout`"
            )
        return [held]


def _rank_in_strata(strata: Ints, seed: int) -> Ints:
    """Each row's position once the rows are shuffled and then grouped by stratum."""
    order = shuffled(len(strata), seed)
    rank = np.empty(len(strata), np.int64)
    rank[order[np.argsort(strata[order], kind="stable")]] = np.arange(len(strata))
    return rank
