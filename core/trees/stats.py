"""What the nodes of a tree know of their rows' targets, apart from the tree's shape and the split search."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from whyso.arrays import Array, Floats, Ints, Mask, ranges, starts_of
from whyso.tables.numbers import show_number
from whyso.trees.kernels.layout import ENTROPY_SHARE

CLASS_TIE = 1e-12  # classes whose weights differ by a smaller share are tied
# If a node with this share of the rows has under this share of the root's variance, wild targets made that.
LARGE_NODE_SHARE, WILD_VARIANCE_SHARE = 0.25, 1e-4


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

    @property
    def losses(self) -> tuple[Floats, Floats]:
        """What pruning minimises is the sum of these two over the leaves: errors, and impurity in rows."""

    def take(self, nodes: Ints) -> Self: ...

    def extended(self, others: Sequence[Self]) -> Self: ...


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """A sparse matrix of [node, class] counts, in CSR form. Counts may be fractions.

    A node with no rows has one entry, of zero.
    """

    classes: tuple[str, ...]
    weights: Floats  # of each class
    start: Ints  # of each node's entries in the next two, and one more
    label: Ints
    count: Array

    @classmethod
    def from_dense(cls, counts: Array, like: "ClassCounts") -> "ClassCounts":
        """From a [node, class] matrix. The classes, their weights and their order are those of `like`."""
        ordered = counts[:, like.order]
        present = ordered > 0
        present[:, 0] |= ~present.any(axis=1)
        label = like.order[np.nonzero(present)[1]]
        return cls(like.classes, like.weights, starts_of(present.sum(axis=1)), label, ordered[present])

    @cached_property
    def order(self) -> Ints:
        """Every class, in the order that settles ties: that of the first node's entries."""
        first = self.label[: self.start[1]]
        return np.append(first, np.setdiff1d(np.arange(len(self.classes)), first))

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
    def majority(self) -> Ints:
        """The class with the most weight. A tie goes to the earlier entry."""
        winners = np.flatnonzero(self.weighted >= self._heaviest[self.node] * (1 - CLASS_TIE))
        return self.label[winners[np.searchsorted(winners, self.start[:-1])]]

    @property
    def losses(self) -> tuple[Floats, Floats]:
        return self.weight - self._heaviest, ENTROPY_SHARE * self.weight * self.impurity("gain")

    @property
    def _heaviest(self) -> Floats:
        """The weight of each node's heaviest class."""
        return np.maximum.reduceat(self.weighted, self.start[:-1])

    def by_node(self, entries: Array) -> Array:
        """The sum over each node's entries."""
        return np.add.reduceat(entries, self.start[:-1])

    def impurity(self, criterion: str) -> Floats:
        """Gini impurity for `gini`, or else entropy in bits."""
        shares = np.divide(
            self.weighted, self.weight[self.node], np.ones(len(self.count)), where=self.count > 0
        )
        terms = shares * (1 - shares) if criterion == "gini" else -shares * np.log2(shares)
        return self.by_node(terms) + 0.0  # which turns -0 into 0

    def at(self, node: int) -> Array:
        """One node's count of every class."""
        entries, counts = slice(*self.start[node : node + 2]), np.zeros(len(self.classes), self.count.dtype)
        counts[self.label[entries]] = self.count[entries]
        return counts

    def dense(self, nodes: Ints) -> Array:
        """[node, class]"""
        own, counts = self.take(nodes), np.zeros((len(nodes), len(self.classes)), self.count.dtype)
        counts[own.node, own.label] = own.count
        return counts

    def of_class(self, labels: Ints) -> Array:
        """Each node's count of the class given for it."""
        return self.by_node(self.count * (self.label == labels[self.node]))

    def take(self, nodes: Ints) -> Self:
        sizes = self.start[nodes + 1] - self.start[nodes]
        entries = ranges(self.start[nodes], sizes)
        return replace(self, start=starts_of(sizes), label=self.label[entries], count=self.count[entries])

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

    @classmethod
    def of(cls, numbers: Floats, parts: Ints | None = None) -> "Moments":
        """Of each part that the numbers are in, counted from 0 with none empty; or of them all."""
        parts = np.zeros(len(numbers), np.int64) if parts is None else parts
        rows = np.bincount(parts)
        origin = np.zeros(len(rows))
        origin[parts] = numbers  # measured from one of its own, a part of equal numbers has no variance
        away = numbers - origin[parts]
        shift = np.bincount(parts, away) / rows
        return cls(rows, origin + shift, np.bincount(parts, np.square(away - shift[parts])) / rows)

    @property
    def weight(self) -> Floats:
        return self.rows.astype(np.float64)

    @property
    def pure(self) -> Mask:
        return np.equal(self.variance, 0)

    def impurity(self, criterion: str) -> Floats:
        return self.variance

    @property
    def losses(self) -> tuple[Floats, Floats]:
        return np.zeros(len(self.rows)), self.rows * self.variance

    def show(self, value: float) -> str:
        """A value of the target, to three digits of its spread."""
        return show_mean(value, self._spread)

    @cached_property
    def _spread(self) -> float:
        """The first node's standard deviation, unless wild targets swell it: then that of most rows."""
        large = self.variance[(self.rows >= LARGE_NODE_SHARE * self.rows[0]) & (self.variance > 0)]
        variance = self.variance[0]
        for smaller in np.sort(large)[::-1]:
            if smaller < WILD_VARIANCE_SHARE * variance:
                variance = smaller
        return math.sqrt(variance)

    def take(self, nodes: Ints) -> Self:
        return type(self)(self.rows[nodes], self.mean[nodes], self.variance[nodes])

    def extended(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        return replace(
            self,
            rows=np.concatenate([part.rows for part in parts]),
            mean=np.concatenate([part.mean for part in parts]),
            variance=np.concatenate([part.variance for part in parts]),
        )


def show_mean(value: float, spread: float) -> str:
    """Rounded by the target's spread, so that means far from 0 still differ."""
    decimals = max(2 - math.floor(math.log10(spread)), 0) if spread else 15
    return show_number(round(float(value), decimals) + 0.0)


def show_rows(rows: float) -> str:
    """A count, which under C4.5 may be a fraction."""
    return f"{rows:,}" if isinstance(rows, int) else f"{rows:,.2f}".rstrip("0").rstrip(".")
