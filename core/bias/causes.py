"""A gap, shared out among the splits of a tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyso.arrays import Floats, Ints, Mask
from whyso.bias.groups import Groups
from whyso.bias.rates import Gap
from whyso.limits import require_memory
from whyso.trees.conditions import Condition, branch
from whyso.trees.tree import Tree

NOTHING = 1e-12  # a share below this is rounding


@dataclass(frozen=True, eq=False)
class Flow:
    """How some groups' rows pass through a tree.

    A row's steps lead from the root's `value` to its own decision, so a group's add up to its rate less
    the root's value, and the differences between two groups add up to their gap.
    """

    tree: Tree
    totals: Ints  # for each node, how many rows of all groups reach it, and how many of those are selected
    reached: Ints  # [node, one of the groups]
    stopped: Ints  # of those, how many go no further
    selected: Ints  # of those that stop

    @classmethod
    def of(cls, tree: Tree, stops: Ints, chosen: Mask, groups: Groups, among: Sequence[int]) -> "Flow":
        nodes, width = len(tree), len(among) + 1  # the last is all other groups
        require_memory(nodes * width * 56, "sharing out the gap", len(stops))
        place = np.full(len(groups), len(among))
        place[among] = range(len(among))
        cells = stops * width + place[groups.codes]
        stopped, selected = (
            np.bincount(each, minlength=nodes * width).reshape(nodes, width)
            for each in (cells, cells[chosen])
        )
        below = tree.sum_below(np.column_stack([stopped.sum(axis=1), selected.sum(axis=1), stopped[:, :-1]]))
        return cls(tree, below[:, :2], below[:, 2:], stopped[:, :-1], selected[:, :-1])

    @cached_property
    def value(self) -> Floats:
        """Each node's selection rate."""
        return np.asarray(self.totals[:, 1] / self.totals[:, 0].clip(min=1))

    @cached_property
    def splits(self) -> Floats:
        """[node, group]: how far the steps to its children move the group's mean value."""
        parents, moves = self.tree.parent[1:], np.zeros(self.stopped.shape)
        np.add.at(moves, parents, self.reached[1:] * (self.value[1:] - self.value[parents])[:, None])
        return np.asarray(moves / self.reached[0])

    @cached_property
    def last_steps(self) -> Floats:
        """[node, group]: the same for the step from there to the decision, of rows that stop there."""
        return np.asarray((self.selected - self.stopped * self.value[:, None]) / self.reached[0])


@dataclass(frozen=True)
class Step:
    """One way out of a split."""

    child: int | None  # `None` for rows that take no one branch
    rows: tuple[int, int]  # of the two groups
    rate: float  # of selection, after it
    adds: float


@dataclass(frozen=True, eq=False)
class Causes:
    flow: Flow  # of the gap's two groups
    gap: Gap
    imitated: bool  # the tree only imitates the decision, so the last steps are not its doing

    @classmethod
    def of(
        cls, tree: Tree, stops: Ints, chosen: Mask, groups: Groups, gap: Gap, imitated: bool = False
    ) -> "Causes":
        pair = [groups.names.index(name) for name in gap.between]
        return cls(Flow.of(tree, stops, chosen, groups, pair), gap, imitated)

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def tree(self) -> Tree:
        return self.flow.tree

    @cached_property
    def shares(self) -> Floats:
        """For each node."""
        flow = self.flow
        return (flow.splits if self.imitated else flow.splits + flow.last_steps) @ self._signs

    @cached_property
    def nodes(self) -> Ints:
        """The splits that have a share of the gap, largest first."""
        return largest_first(self.shares, self.gap)

    @property
    def unexplained(self) -> float | None:
        """The share between rows that an imitation cannot tell apart."""
        return float((self.flow.last_steps @ self._signs).sum()) if self.imitated else None

    def likelier(self, node: int) -> Condition | None:
        """The branch of a two-way split where selection is likelier."""
        children = self.tree.children(node)
        return (
            branch(self.tree, max(children, key=self.flow.value.__getitem__)) if len(children) == 2 else None
        )

    def steps(self, node: int) -> list[Step]:
        """They add up to the split's share. The one that adds most comes first."""
        flow, steps = self.flow, []
        for child in self.tree.children(node):
            moved = flow.reached[child] / flow.reached[0] * (flow.value[child] - flow.value[node])
            rows = tuple(flow.reached[child].tolist())
            steps.append(Step(child, rows, float(flow.value[child]), float(moved @ self._signs)))
        if not self.imitated and (stopped := flow.stopped[node]).any():
            rate, adds = flow.selected[node].sum() / stopped.sum(), flow.last_steps[node] @ self._signs
            steps.append(Step(None, tuple(stopped.tolist()), float(rate), float(adds)))
        return sorted((step for step in steps if any(step.rows)), key=lambda step: -round(abs(step.adds), 12))

    @property
    def _signs(self) -> Floats:
        return np.array([-1.0, 1.0] if self.gap.adverse else [1.0, -1.0])


def largest_first(shares: Floats, gap: Gap) -> Ints:
    """The places of the shares that are not nothing, from the one that widens the gap most."""
    real = np.flatnonzero(np.abs(shares) > NOTHING)
    widening = shares[real].round(12) * (-1 if gap.size < 0 else 1)
    return real[np.argsort(-widening, kind="stable")]
