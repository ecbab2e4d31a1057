"""One learner's score, and how it stands against another's."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from whyso.arrays import Array, Floats, Ints
from whyso.evaluation.measures import Z95, NumberScore, wilson
from whyso.evaluation.significance import mcnemar_test, paired_t_test
from whyso.trees.held_out import AnyScore

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Verdict:
    p: float
    word: Literal["better", "worse", "no clear difference"]


@dataclass(frozen=True)
class Failure:
    """Stands in the place of a result."""

    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class Result:
    name: str
    score: AnyScore  # of the test rows of all splits together
    split: Ints | None = None  # which split tested each of them, if there were several
    distinct_rows: int | None = None  # if repeats tested a row more than once
    test_to_training: float = 0.0  # the ratio of the splits' rows
    leaves: float | None = None  # the mean over the splits
    sample: int | None = None  # the rows that it learned from, if not all
    costs: tuple[float, float] | None = None  # of a false positive and of a false negative

    @property
    def cost(self) -> float | None:
        """Of its mistakes on all the test rows, if costs are given."""
        if self.costs is None or isinstance(score := self.score, NumberScore):
            return None
        said, was = score.predicted == score.positive, score.actual == score.positive
        return float(np.dot(self.costs, [np.count_nonzero(said & ~was), np.count_nonzero(was & ~said)]))

    @cached_property
    def losses(self) -> Array:
        """Each row's: whether it is wrong, or its squared error."""
        score = self.score
        if isinstance(score, NumberScore):
            return np.square(score.actual - score.predicted)
        return np.asarray(score.actual != score.predicted)

    @cached_property
    def folds(self) -> Floats:
        """Each split's accuracy or RMSE."""
        split = np.zeros(self.score.rows, np.int64) if self.split is None else self.split
        losses, rows = np.bincount(split, self.losses), np.bincount(split)
        return np.sqrt(losses / rows) if isinstance(self.score, NumberScore) else (rows - losses) / rows

    @cached_property
    def interval(self) -> tuple[float, float]:
        """95%, of the accuracy or the RMSE. Testing a row again does not narrow it."""
        score, rows = self.score, self.distinct_rows or self.score.rows
        if not isinstance(score, NumberScore):
            return wilson(score.accuracy * rows, rows)
        mean = score.rmse**2
        half = Z95 * mean * float((self.losses / mean).std()) / math.sqrt(rows) if mean else 0.0
        return math.sqrt(max(mean - half, 0)), math.sqrt(mean + half)

    def against(self, first: "Result") -> Verdict | None:
        """By the splits' scores or, with one split, by its rows. `None` if they scored different things."""
        if not self._shares_rows(first):
            return None
        numeric = isinstance(self.score, NumberScore)
        gaps = (self.folds - first.folds) * (-1 if numeric else 1)
        if len(gaps) > 1:
            p = paired_t_test(gaps, self.test_to_training)
        elif numeric:
            p = paired_t_test(self.losses - first.losses)
        else:
            p = mcnemar_test(first.losses, self.losses)
        if p is None:
            return None
        return Verdict(
            p, "no clear difference" if p >= SIGNIFICANT else "better" if gaps.mean() > 0 else "worse"
        )

    def measured(self) -> "Result":
        """With the slower measures worked out, so that a screen does not wait for them."""
        _ = self.folds, self.interval, self.score.measured()
        return self

    def _shares_rows(self, other: "Result") -> bool:
        ours, theirs = self.score, other.score
        if isinstance(ours, NumberScore) or isinstance(theirs, NumberScore):
            return type(ours) is type(theirs) and np.array_equal(ours.actual, theirs.actual)
        places = [theirs.labels.index(each) if each in theirs.labels else -1 for each in ours.labels]
        return np.array_equal(np.array(places)[ours.actual], theirs.actual)


def verdicts(results: list[Result | Failure]) -> list[Verdict | None]:
    """Each against the first that has a score."""
    first = next((each for each in results if isinstance(each, Result)), None)
    return [
        each.against(first) if first and each is not first and isinstance(each, Result) else None
        for each in results
    ]
