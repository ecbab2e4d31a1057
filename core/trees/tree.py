"""A tree as parallel arrays. It never changes: growing or cutting one gives another."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from whyso.arrays import Array, Floats, Ints, Mask
from whyso.evaluation.measures import usual_positive
from whyso.tables.table import Column
from whyso.trees.stats import ClassCounts, Moments, NodeStats

MISSING_KEY, LOW_KEY, HIGH_KEY = -1, 0, 1


class State(IntEnum):
    """Why a node is split, or why it is a leaf."""

    SPLIT = 0
    SPLIT_BY_HAND = 1
    OPEN = 2  # not grown yet
    PURE = 3
    ALIKE = 4  # no attribute varies
    MAX_DEPTH = 5
    MIN_LEAF = 6
    PRUNED = 7
    CUT_BY_HAND = 8


@dataclass(frozen=True, eq=False)
class Tree:
    """Node 0 is the root. A child comes after its parent, and siblings are neighbours."""

    attributes: tuple[Column, ...]
    stats: NodeStats

    parent: Ints
    depth: Ints
    key: Array  # a hash of the path, which names a node from one version of a tree to the next
    state: Ints
    attribute: Ints  # -1 at a leaf
    threshold: Floats
    pruned_leaves: Ints  # at a pruned leaf: how many leaves its branch had,
    pruned_errors: Floats  # and how many training errors they saved

    # A row goes to a child if its key is one of that child's: a nominal value's code, or a side of the cut.
    route_child: Ints
    route_key: Ints

    ccp_alpha: float | None = None  # the errors that pruning asked each leaf to save
    shares_missing: bool = False  # a missing value goes down every branch, in proportion to `share`

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def leaves(self) -> int:
        return int((self.attribute < 0).sum())

    @cached_property
    def height(self) -> int:
        return int(self.depth.max())

    @cached_property
    def open(self) -> Ints:
        return np.flatnonzero(self.state == State.OPEN)

    @property
    def by_hand(self) -> Mask:
        return np.isin(self.state, (State.SPLIT_BY_HAND, State.CUT_BY_HAND))

    @cached_property
    def used(self) -> list[int]:
        """The attributes that it splits on."""
        return [int(each) for each in np.unique(self.attribute) if each >= 0]

    @property
    def rows(self) -> Array:
        return self.stats.rows

    @property
    def counts(self) -> ClassCounts:
        """The statistics of a tree of classes."""
        assert isinstance(self.stats, ClassCounts)
        return self.stats

    @cached_property
    def training_correct(self) -> int:
        return int(self.counts.correct[self.attribute < 0].sum())

    @property
    def numeric(self) -> bool:
        return isinstance(self.stats, Moments)

    @property
    def moments(self) -> Moments:
        """The statistics of a regression tree."""
        assert isinstance(self.stats, Moments)
        return self.stats

    @property
    def classes(self) -> tuple[str, ...]:
        return self.counts.classes

    @property
    def predicted(self) -> Ints:
        return self.counts.majority

    @property
    def positive(self) -> int | None:
        return usual_positive(self.classes, self.counts.at(0).tolist()) if len(self.classes) == 2 else None

    def probabilities(self, nodes: Ints) -> Floats:
        return np.array([[*self.counts.probabilities(node).values()] for node in nodes])

    @cached_property
    def segment(self) -> Ints:
        """Each leaf's number, from 1 in reading order; 0 at a split."""
        leaf = self.attribute < 0
        return np.asarray(np.cumsum(leaf[self.preorder])[self.position] * leaf)

    @cached_property
    def share(self) -> Floats:
        return np.append(1.0, self.rows[1:] / self.rows[self.parent[1:]])

    def outcomes(self) -> list[str]:
        return [
            f"{self.label(node)} ({rows:,})" if hits == rows else f"{self.label(node)} ({hits:,} of {rows:,})"
            for node, (hits, rows) in enumerate(
                zip(self.counts.correct.tolist(), self.rows.tolist(), strict=True)
            )
        ]

    def label(self, node: int) -> str:
        return self.stats.answer(node)

    def column(self, node: int) -> Column:
        """What a node splits on."""
        return self.attributes[int(self.attribute[node])]

    @cached_property
    def child_count(self) -> Ints:
        return np.bincount(self.parent[1:], minlength=len(self))

    @cached_property
    def first_child(self) -> Ints:
        first = np.zeros(len(self), np.int64)
        eldest = np.flatnonzero(np.diff(self.parent)) + 1
        first[self.parent[eldest]] = eldest
        return first

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node] + self.child_count[node])

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        path = [int(node)]
        while path[-1]:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def find(self, key: int) -> int | None:
        found = np.flatnonzero(self.key == np.uint64(key))
        return int(found[0]) if len(found) else None

    @cached_property
    def routes(self) -> tuple[Ints, Ints]:
        """The route keys sorted by child, and where each child's start."""
        order = np.argsort(self.route_child, kind="stable")
        return self.route_key[order], np.searchsorted(self.route_child[order], np.arange(len(self) + 1))

    @cached_property
    def levels(self) -> list[Ints]:
        """The nodes at each depth. Walking these stands in for recursion."""
        order = np.argsort(self.depth, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.depth[order])) + 1)

    def upwards(self) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Each level from the deepest: its nodes, their parents, and where each parent's children start."""
        for nodes in self.levels[:0:-1]:
            eldest = np.flatnonzero(np.diff(self.parent[nodes], prepend=-1))
            yield nodes, self.parent[nodes[eldest]], eldest

    def sum_below(self, values: Array) -> Array:
        """For each node, its value plus those of all nodes under it."""
        sums = values.astype(np.result_type(values, np.int64))
        for nodes, parents, eldest in self.upwards():
            sums[parents] += np.add.reduceat(sums[nodes], eldest)
        return sums

    @cached_property
    def span(self) -> Ints:
        """How many nodes each branch has, its own top included."""
        return self.sum_below(np.ones(len(self), np.int64))

    @cached_property
    def position(self) -> Ints:
        """Each node's line when the tree is written out, so a branch is `span` lines from there."""
        before = np.cumsum(self.span) - self.span
        position = np.zeros(len(self), np.int64)
        for nodes in self.levels[1:]:
            parents = self.parent[nodes]
            position[nodes] = position[parents] + 1 + before[nodes] - before[self.first_child[parents]]
        return position

    @cached_property
    def preorder(self) -> Ints:
        order = np.empty(len(self), np.int64)
        order[self.position] = np.arange(len(self))
        return order

    def under(self, nodes: Ints) -> Mask:
        """The nodes strictly below any of these."""
        edges = np.bincount(self.position[nodes] + 1, minlength=len(self) + 1)
        edges -= np.bincount(self.position[nodes] + self.span[nodes], minlength=len(self) + 1)
        return np.cumsum(edges)[self.position] > 0

    def cut(self, nodes: Ints, state: State) -> "Tree":
        """These nodes become leaves, and all below them goes."""
        keep = ~self.under(nodes)
        renumbered = np.append(np.cumsum(keep) - 1, -1)
        states, attribute, threshold = self.state.copy(), self.attribute.copy(), self.threshold.copy()
        states[nodes], attribute[nodes], threshold[nodes] = state, -1, np.nan
        routes = keep[self.route_child]
        return replace(
            self,
            parent=renumbered[self.parent[keep]],
            depth=self.depth[keep],
            key=self.key[keep],
            state=states[keep],
            attribute=attribute[keep],
            threshold=threshold[keep],
            pruned_leaves=self.pruned_leaves[keep],
            pruned_errors=self.pruned_errors[keep],
            stats=self.stats.take(keep),
            route_child=renumbered[self.route_child[routes]],
            route_key=self.route_key[routes],
        )


def child_keys(parent_keys: Array, attributes: Ints, branches: Ints) -> Array:
    return mix(parent_keys, attributes << 32 | branches)


def mix(keys: Array, salt: Array | int) -> Array:
    """SplitMix64 of each key with a salt: the same on every machine."""
    mixed = keys + (np.atleast_1d(salt).astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(mixed ^ mixed >> np.uint64(31))
