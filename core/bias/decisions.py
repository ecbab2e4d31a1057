"""What one tree decides for the audited rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from whyso.arrays import Ints, Mask
from whyso.bias.spec import AuditSpec
from whyso.progress import Progress
from whyso.trees.batch import Batch
from whyso.trees.tree import Tree

STACKED_CELLS = 20_000  # so few are sent down a tree together, however many groups they are moved to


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
    def chosen(self) -> Mask:
        """For each row, whether it gets the favourable outcome."""
        return np.equal(self.classes, self.spec.favourable)

    @cached_property
    def selected(self) -> Ints:
        """By [group, true outcome]."""
        return self.spec.count(self.chosen)

    @cached_property
    def correct(self) -> int:
        return int((self.classes == self.spec.actual).sum())

    def flips(self, progress: Progress) -> int:
        """How many rows would get the other decision in some other group, all else being equal."""
        tree, groups = self.tree, self.spec.groups
        protected = [each for each in tree.used if tree.attributes[each].name in groups.column_names]
        if not protected:
            return 0
        asked = np.isin(tree.attribute, protected)
        for nodes in tree.levels[1:]:
            asked[nodes] |= asked[tree.parent[nodes]]
        # Only a row that was asked its group can change, or one that went down every branch.
        exposed = (asked | (tree.shares_missing & (tree.attribute >= 0)))[self.stops]
        flipped, done = np.zeros(len(exposed), bool), 0
        while done < len(groups) and len(rows := np.flatnonzero(exposed & ~flipped)):
            progress.check()
            some = np.arange(done, min(done + max(STACKED_CELLS // len(rows), 1), len(groups)))
            moved, place = np.divmod(np.flatnonzero(groups.codes[rows, None] != some), len(some))
            moved = rows[moved]
            changed = self._chosen_as(moved, some[place] if len(some) > 1 else some) != self.chosen[moved]
            flipped[moved[changed]] = True
            done += len(some)
        return int(flipped.sum())

    def _chosen_as(self, rows: Ints, group: Ints) -> Mask:
        """What some rows would get as members of one other group, or each of its own."""
        tree, table, typical = self.tree, self.spec.groups.table, self.spec.groups.typical
        places, columns = table.rows[rows], [table.column(tree.attributes[each].name) for each in tree.used]
        if len(group) > 1:  # a row may come twice, so its cells are copied
            columns = [replace(each, data=each.data[places]) for each in columns]
            places = np.arange(len(rows))
        columns = [
            replace(each, data=np.broadcast_to(typical[each.name][group], len(each.data)))
            if each.name in typical
            else each
            for each in columns
        ]
        moved = replace(table, columns=tuple(columns), rows=places)
        return np.equal(Batch(tree, moved).classes, self.spec.favourable)
