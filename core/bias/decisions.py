"""What one tree decides for the audited rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from whyso.arrays import Floats, Ints, Mask
from whyso.bias.rates import count_outcomes
from whyso.bias.spec import AuditSpec
from whyso.limits import require_memory
from whyso.progress import Progress
from whyso.trees.batch import Batch
from whyso.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class Decisions:
    spec: AuditSpec
    tree: Tree
    stops: Ints  # the node where each row stops
    classes: Ints  # that each row gets, which is not its node's if it goes down every branch from there

    @classmethod
    def of(cls, spec: AuditSpec, tree: Tree) -> "Decisions":
        batch = Batch(tree, spec.groups.table)
        return cls(spec, tree, batch.nodes, batch.classes)

    @cached_property
    def selects(self) -> Mask:
        """For each node, whether a row that stops there gets the favourable outcome."""
        return np.equal(self.tree.predicted, self.spec.favourable)

    @cached_property
    def chosen(self) -> Mask:
        """For each row, whether it gets the favourable outcome."""
        return np.equal(self.classes, self.spec.favourable)

    @cached_property
    def selected(self) -> Ints:
        """By [group, true outcome]."""
        groups = self.spec.groups
        return count_outcomes(groups.codes, len(groups), self.spec.truth, self.chosen)

    @cached_property
    def correct(self) -> int:
        return int((self.classes == self.spec.actual).sum())

    @cached_property
    def value(self) -> Floats:
        """The selection rate of all the audited rows that reach each node."""
        stopped = [
            np.bincount(each, minlength=len(self.tree)) for each in (self.stops, self.stops[self.chosen])
        ]
        reached, selected = self.tree.sum_below(np.stack(stopped, axis=1)).T
        return np.asarray(selected / reached.clip(min=1))

    def stopped(self, groups: list[int], among: Mask | slice = slice(None)) -> Ints:
        """How many of some rows stop at each [node, one of these groups]."""
        nodes, width = len(self.tree), len(groups) + 1
        require_memory(nodes * width * 40, "sharing out the gap", len(self.stops))
        place = np.full(len(self.spec.groups), len(groups))
        place[groups] = range(len(groups))
        cells = self.stops * width + place[self.spec.groups.codes]
        return np.bincount(cells[among], minlength=nodes * width).reshape(nodes, width)[:, :-1]

    def moves(self, groups: list[int]) -> Floats:
        """For each [node, one of these groups], how far that split moves the group's mean `value`.

        A row's moves lead from the root's value to its own decision, so a group's add up to its rate less
        the root's value, and the differences between two groups add up to their gap.
        """
        tree, value, stopped = self.tree, self.value, self.stopped(groups)
        reached = tree.sum_below(stopped)
        moves = self.stopped(groups, self.chosen) - stopped * value[:, None]
        np.add.at(moves, tree.parent[1:], reached[1:] * (value[1:] - value[tree.parent[1:]])[:, None])
        return np.asarray(moves / reached[0])

    def flips(self, progress: Progress) -> int:
        """How many rows would get the other decision in some other group, all else being equal."""
        tree, groups, table = self.tree, self.spec.groups, self.spec.groups.table
        protected = [each for each in tree.used if tree.attributes[each].name == groups.column.name]
        if not protected:
            return 0
        asked = tree.attribute == protected[0]
        for nodes in tree.levels[1:]:
            asked[nodes] |= asked[tree.parent[nodes]]
        # Only a row that was asked its group can change, or one that went down every branch.
        exposed = (asked | (tree.shares_missing & (tree.attribute >= 0)))[self.stops]
        selected, flipped = self.chosen, np.zeros(len(table), bool)
        for group, cell in enumerate(groups.typical):
            progress.check()
            moved = np.flatnonzero(exposed & ~flipped & (groups.codes != group))
            column = replace(groups.column, data=np.broadcast_to(cell, len(groups.column.data)))
            columns = tuple(column if each is groups.column else each for each in table.columns)
            classes = Batch(tree, replace(table, columns=columns, rows=table.rows[moved])).classes
            flipped[moved] = (classes == self.spec.favourable) != selected[moved]
        return int(flipped.sum())
