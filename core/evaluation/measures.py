"""Folds, hold-outs, scores and intervals, for every kind of model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whyso.arrays import Ints, Mask
from whyso.errors import UserError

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


def shuffled(count: int, seed: int) -> Ints:
    """A permutation from the raw PCG64 stream, which NumPy promises not to change between versions."""
    return np.argsort(np.random.PCG64(seed).random_raw(count), kind="stable")


def _dealt(classes: Ints, seed: int) -> Ints:
    """Each row's place once the rows are shuffled and then grouped by class."""
    order = shuffled(len(classes), seed)
    places = np.empty(len(classes), np.int64)
    places[order[np.argsort(classes[order], kind="stable")]] = np.arange(len(classes))
    return places


def folds(classes: Ints, count: int, seed: int = 0) -> Ints:
    """The stratified fold, from 0, of each row."""
    if not 2 <= count <= len(classes):
        raise UserError(
            f"cannot make {count} folds of {len(classes):,} rows; give --cv from 2 to the row count"
        )
    return _dealt(classes, seed) % count


def holdout(classes: Ints, share: float, seed: int = 0) -> Mask:
    """A stratified choice of rows to hold out."""
    places = _dealt(classes, seed)
    held: Mask = np.floor((places + 1) * share + 0.5) > np.floor(places * share + 0.5)
    if held.all() or not held.any():
        raise UserError(
            f"a hold-out of {share:g} leaves one side of {len(classes):,} rows empty; change --holdout"
        )
    return held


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
