"""Measures of predictions, and their intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from whyso.arrays import Floats, Ints

Z95 = 1.959963984540054
AFFIRMATIVE = ("yes", "y", "true", "t", "1", "1.0", "pos", "positive")


def wilson(hits: float, total: float) -> tuple[float, float]:
    """The 95% Wilson interval of a share."""
    if total == 0:
        return 0.0, 1.0
    share, spread = hits / total, Z95**2 / total
    centre = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return max(0.0, centre - half), min(1.0, centre + half)


def mean_absolute_error(actual: Floats, predicted: Floats | float) -> float:
    return float(np.abs(actual - predicted).mean())


def ndcg(hits: Ints, relevant: int, depth: int) -> float:
    """Normalised discounted cumulative gain. `hits` marks the relevant items among the top `depth`."""
    discounts = _discounts(depth)
    return float(discounts[: len(hits)] @ hits / discounts[:relevant].sum())


@cache
def _discounts(depth: int) -> Floats:
    return np.asarray(1 / np.log2(np.arange(depth) + 2))


@dataclass(frozen=True)
class ClassScore:
    label: str
    rows: int
    correct: int
    predicted: int

    @property
    def recall(self) -> float | None:
        return self.correct / self.rows if self.rows else None

    @property
    def precision(self) -> float | None:
        return self.correct / self.predicted if self.predicted else None


@dataclass(frozen=True, eq=False)
class Score:
    labels: tuple[str, ...]
    confusion: Ints  # [actual, predicted]
    new_labels: tuple[str, ...] = ()  # in the test rows, but never seen in training

    @classmethod
    def of(cls, actual: Ints, predicted: Ints, labels: Sequence[str], known: int | None = None) -> "Score":
        """Both are indices into `labels`, of which the first `known` occur in training."""
        size = len(labels)
        cells = np.bincount(actual.astype(np.int64) * size + predicted, minlength=size * size)
        return cls(tuple(labels), cells.reshape(size, size), tuple(labels[known:]) if known else ())

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def correct(self) -> int:
        return int(self.confusion.trace())

    @property
    def accuracy(self) -> float:
        return self.correct / self.rows

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.correct, self.rows)

    @property
    def classes(self) -> list[ClassScore]:
        totals = (
            self.confusion.sum(1).tolist(),
            self.confusion.diagonal().tolist(),
            self.confusion.sum(0).tolist(),
        )
        return [ClassScore(*each) for each in zip(self.labels, *totals, strict=True)]

    @property
    def commonest(self) -> ClassScore:
        return max(self.classes, key=lambda each: each.rows)

    @property
    def baseline(self) -> float:
        """The accuracy of always guessing the commonest class."""
        return self.commonest.rows / self.rows

    @property
    def positive(self) -> int:
        """Which of two classes counts as positive: the one named so, or else the rarer."""
        named = [i for i, label in enumerate(self.labels) if label.lower() in AFFIRMATIVE]
        return named[0] if named else int(self.confusion.sum(1).argmin())
