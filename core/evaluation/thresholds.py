"""What every threshold on one class's probability would get right and wrong."""

from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.evaluation.measures import Score

TIE = 1e-12  # a probability that is the threshold but for rounding reaches it


class Outcomes(NamedTuple):
    true_positives: int
    false_negatives: int
    false_positives: int
    true_negatives: int

    @property
    def recall(self) -> float | None:
        return _share(self.true_positives, self.false_negatives)

    @property
    def precision(self) -> float | None:
        return _share(self.true_positives, self.false_positives)

    @property
    def false_positive_rate(self) -> float | None:
        return _share(self.false_positives, self.true_negatives)

    @property
    def accuracy(self) -> float:
        return (self.true_positives + self.true_negatives) / sum(self)

    @property
    def chosen(self) -> float:
        """The share of the rows that are said to be positive."""
        return (self.true_positives + self.false_positives) / sum(self)

    def cost(self, costs: tuple[float, float]) -> float:
        return costs[0] * self.false_positives + costs[1] * self.false_negatives


@dataclass(frozen=True, eq=False)
class Thresholds:
    """Entry i of the counts is for saying positive to the i highest probabilities."""

    probabilities: Floats  # distinct, and falling
    true_positives: Ints
    false_positives: Ints

    @classmethod
    def of(cls, score: Score) -> "Thresholds":
        """Of the positive class against the rest."""
        assert score.probabilities is not None
        distinct, places = np.unique(-score.probabilities[:, score.positive], return_inverse=True)
        positive = score.actual == score.positive
        counts = (
            np.bincount(places[side] + 1, minlength=len(distinct) + 1) for side in (positive, ~positive)
        )
        return cls(-distinct, *map(np.cumsum, counts))

    def at(self, threshold: float) -> Outcomes:
        below = np.searchsorted(self.probabilities[::-1], threshold - TIE)
        hits, alarms = (
            each[len(self.probabilities) - below] for each in (self.true_positives, self.false_positives)
        )
        return Outcomes(
            *map(int, (hits, self.true_positives[-1] - hits, alarms, self.false_positives[-1] - alarms))
        )

    def cheapest(self, costs: tuple[float, float]) -> float:
        """The roundest of the thresholds that cost least. Of two ranges that tie, the higher is taken."""
        edges = np.concatenate([[1.0], self.probabilities, [-np.inf]])
        totals = costs[0] * self.false_positives - costs[1] * self.true_positives
        best = int(np.where(edges[:-1] - edges[1:] > 4 * TIE, totals, np.inf).argmin())
        high, low = float(edges[best]), float(edges[best + 1])
        rounded = (round((high + max(low, 0)) / 2, digits) for digits in count(1))
        return next(each for each in rounded if low + TIE < each <= high + TIE)


def _share(some: int, others: int) -> float | None:
    return some / (some + others) if some + others else None
