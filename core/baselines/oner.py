"""OneR (Holte 1993): the one attribute whose values best predict the class."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import add

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.baselines.counting import class_counts, shares
from whyso.progress import Progress
from whyso.tables.dataset import Dataset
from whyso.tables.table import Column, Table

MIN_BUCKET = 6  # each range of numbers but the last holds at least this many rows of its commonest class
Bucket = tuple[int, list[int]]  # the place of its lowest value, and its class counts


@dataclass(frozen=True, eq=False)
class Rule:
    column: Column
    cuts: Floats  # between the ranges of a numeric column
    counts: Ints  # [value or range, class]; the last line is for missing

    @property
    def correct(self) -> int:
        return int(self.counts.max(axis=1).sum())

    def lines_of(self, table: Table) -> Ints:
        """Each row's line of `counts`; one past the last for a word that training did not have."""
        column, missing = table.column(self.column.name), len(self.counts) - 1
        cells = column.data[table.rows]
        if column.ordered:
            return np.where(np.isnan(cells), missing, np.searchsorted(self.cuts, cells, "right"))
        return np.where(cells < 0, missing, np.where(cells < missing, cells, missing + 1))


@dataclass(frozen=True, eq=False)
class OneR:
    rules: tuple[Rule, ...]  # one for each attribute, the best first

    @classmethod
    def fit(cls, dataset: Dataset, progress: Progress) -> "OneR":
        classes, rules = dataset.classes, []
        for column in dataset.attributes:
            progress.check()
            rules.append(_rule(column, dataset.table.rows, classes, len(dataset.target.labels)))
        return cls(tuple(sorted(rules, key=lambda rule: -rule.correct)))

    def predict(self, table: Table) -> Floats:
        """The classes' shares among the training rows with that value or, if there were none, among all."""
        rule = self.rules[0]
        overall = rule.counts.sum(axis=0)
        counts = np.vstack([rule.counts, overall])
        return shares(np.where(counts.any(axis=1, keepdims=True), counts, overall))[rule.lines_of(table)]


def _rule(column: Column, rows: Ints, classes: Ints, labels: int) -> Rule:
    cells, missing = column.data[rows], column.missing(rows)
    if not column.ordered:
        size = len(column.values)
        return Rule(
            column, np.zeros(0), class_counts(np.where(missing, size, cells), size + 1, classes, labels)
        )
    values, places = np.unique(cells[~missing], return_inverse=True)
    counts = class_counts(places, len(values), classes[~missing], labels)
    firsts, merged = zip(*_buckets(counts) if len(values) else [(0, [0] * labels)], strict=True)
    above = np.array(firsts[1:], np.int64)
    cuts = values[above - 1] / 2 + values[above] / 2
    return Rule(column, cuts, np.array([*merged, np.bincount(classes[missing], minlength=labels)]))


def _buckets(counts: Ints) -> list[Bucket]:
    """Neighbouring values merge until each range is large enough, and differs in class from the next."""
    buckets = _merged([*enumerate(counts.tolist())], lambda a, b: max(a) < MIN_BUCKET or _agree(a, b))
    return _merged(buckets, _agree)


def _merged(buckets: list[Bucket], joins: Callable[[list[int], list[int]], bool]) -> list[Bucket]:
    merged = buckets[:1]
    for first, counts in buckets[1:]:
        start, held = merged[-1]
        if joins(held, counts):
            merged[-1] = start, [*map(add, held, counts)]
        else:
            merged.append((first, counts))
    return merged


def _agree(first: list[int], second: list[int]) -> bool:
    return first.index(max(first)) == second.index(max(second))
