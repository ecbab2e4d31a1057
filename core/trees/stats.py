"""What the nodes of a tree know of their rows' targets, apart from the tree's shape and the split search."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from whyso.arrays import Array, Floats, Ints, Mask, starts_of
from whyso.tables.numbers import show_number


class NodeStats(Protocol):
    """A summary of the target for each of several nodes. Growing and cutting a tree need only this."""

    @property
    def rows(self) -> Array:
        """The training rows at each node."""

    @property
    def weight(self) -> Floats:
        """Their total weight."""

    @property
    def pure(self) -> Mask:
        """Whether the target is constant there, so that no split can gain anything."""

    def impurity(self, criterion: str) -> Floats: ...

    def answer(self, node: int) -> str:
        """What a node predicts, as text."""

    def take(self, keep: Mask) -> Self: ...

    def extended(self, others: Sequence[Self]) -> Self: ...


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """A sparse matrix of [node, class] counts, in CSR form. Counts may be fractions."""

    classes: tuple[str, ...]
    weights: Floats  # of each class
    start: Ints  # of each node's entries in the next two, and one more
    label: Ints
    count: Array

    @classmethod
    def of(cls, labels: Ints, classes: tuple[str, ...], balance: bool = False) -> "ClassCounts":
        """One node, with rows of these classes."""
        counts = np.bincount(labels, minlength=len(classes))
        present = np.flatnonzero(counts)
        weights = len(labels) / len(present) / counts.clip(min=1) if balance else np.ones(len(classes))
        return cls(classes, weights, np.array([0, len(present)]), present, counts[present])

    @cached_property
    def node(self) -> Ints:
        """The node of each entry."""
        return np.repeat(np.arange(len(self.start) - 1), np.diff(self.start))

    @cached_property
    def weighted(self) -> Floats:
        """Each entry's count times its class's weight."""
        return self.count * self.weights[self.label]

    @cached_property
    def rows(self) -> Array:
        return self.by_node(self.count)

    @cached_property
    def weight(self) -> Floats:
        return self.by_node(self.weighted)

    @property
    def pure(self) -> Mask:
        return np.equal(np.diff(self.start), 1)

    @cached_property
    def majority_entry(self) -> Ints:
        """The entry of each node's majority. A tie goes to the class first seen."""
        most = np.maximum.reduceat(self.weighted, self.start[:-1])
        winners = np.flatnonzero(self.weighted >= most[self.node] * (1 - 1e-12))
        return winners[np.searchsorted(winners, self.start[:-1])]

    @cached_property
    def majority(self) -> Ints:
        return self.label[self.majority_entry]

    @cached_property
    def correct(self) -> Array:
        """How many of each node's rows are of its majority."""
        return self.count[self.majority_entry]

    @cached_property
    def shares(self) -> Floats:
        """Each entry's share of its node's weight."""
        return self.weighted / self.weight[self.node]

    def by_node(self, entries: Array) -> Array:
        """The sum over each node's entries."""
        return np.add.reduceat(entries, self.start[:-1])

    def impurity(self, criterion: str) -> Floats:
        """Gini impurity for `gini`, or else entropy in bits."""
        shares = self.shares
        return self.by_node(shares * (1 - shares) if criterion == "gini" else -shares * np.log2(shares)) + 0.0

    def answer(self, node: int) -> str:
        return self.classes[int(self.majority[node])]

    def at(self, node: int) -> Array:
        """One node's count of every class."""
        span = slice(self.start[node], self.start[node + 1])
        counts = np.zeros(len(self.classes), self.count.dtype)
        counts[self.label[span]] = self.count[span]
        return counts

    def lookup(self, nodes: Ints, labels: Ints) -> Array:
        """The count of each pair of node and class."""
        keys, wanted = self.node * len(self.classes) + self.label, nodes * len(self.classes) + labels
        order = np.argsort(keys, kind="stable")
        place = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
        return np.where(keys[place] == wanted, self.count[place], 0)

    def probabilities(self, node: int) -> dict[str, float]:
        shares = self.at(node) * self.weights / self.weight[node]
        return dict(zip(self.classes, shares.tolist(), strict=True))

    def take(self, keep: Mask) -> Self:
        sizes = np.diff(self.start)
        entries = np.repeat(keep, sizes)
        return replace(
            self, start=starts_of(sizes[keep]), label=self.label[entries], count=self.count[entries]
        )

    def extended(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        return replace(
            self,
            start=starts_of(np.concatenate([np.diff(part.start) for part in parts])),
            label=np.concatenate([part.label for part in parts]),
            count=np.concatenate([part.count for part in parts]),
        )


@dataclass(frozen=True, eq=False)
class Moments:
    """The rows, mean and variance of a numeric target at each node. The variance is divided by n."""

    rows: Array
    mean: Floats
    variance: Floats

    @property
    def weight(self) -> Floats:
        return self.rows.astype(np.float64)

    @property
    def pure(self) -> Mask:
        return np.equal(self.variance, 0)

    def impurity(self, criterion: str) -> Floats:
        return self.variance

    def answer(self, node: int) -> str:
        return show_mean(float(self.mean[node]), float(self.variance[0]) ** 0.5)

    def take(self, keep: Mask) -> Self:
        return type(self)(self.rows[keep], self.mean[keep], self.variance[keep])

    def extended(self, others: Sequence[Self]) -> Self:
        parts = zip(*((each.rows, each.mean, each.variance) for each in (self, *others)), strict=True)
        return type(self)(*map(np.concatenate, parts))


def show_mean(value: float, spread: float) -> str:
    """Rounded to three digits of the target's spread, so that means far from 0 still differ."""
    return show_number(
        float(round(value, max(2 - math.floor(math.log10(spread)), 0)) if spread else value) + 0.0
    )
