"""The tree that the labs share, and the changes made to it by hand."""

from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.trees.experiment import Experiment
from whyso.trees.growth import ManualSplit, extend, grow
from whyso.trees.kernels.engine import engine_for
from whyso.trees.tree import State, Tree

BY_HAND = "by hand"
UNDO_NODES = 5_000_000  # the oldest versions are forgotten once they hold more nodes than this


@dataclass(frozen=True)
class TreeVersion:
    tree: Tree
    edited: str = ""  # how it differs from the tree that the recipe gives, such as "by hand"
    finished: bool = False  # whether growth ran to its end, pruning included


@dataclass
class History:
    experiment: Experiment
    now: TreeVersion
    past: list[TreeVersion] = field(default_factory=list)
    future: list[TreeVersion] = field(default_factory=list)

    @property
    def tree(self) -> Tree:
        return self.now.tree

    @property
    def as_fitted(self) -> bool:
        """Whether a cross-validated score of the recipe describes this tree."""
        return (
            not self.now.edited
            and not len(self.tree.open)
            and (self.now.finished or not self.experiment.prunes)
        )

    def push(self, tree: Tree, edited: str | None = None) -> None:
        self.past.append(self.now)
        self.now, self.future = TreeVersion(tree, self.now.edited if edited is None else edited), []
        while len(self.past) > 10 and sum(len(each.tree) for each in self.past) > UNDO_NODES:
            del self.past[0]

    def amend(self, tree: Tree, finished: bool = False) -> None:
        """Growth goes on, within the same step of undo."""
        self.now = replace(self.now, tree=tree, finished=finished)

    def undo(self) -> bool:
        return self._move(self.past, self.future)

    def redo(self) -> bool:
        return self._move(self.future, self.past)

    def _move(self, source: list[TreeVersion], destination: list[TreeVersion]) -> bool:
        if not source:
            return False
        destination.append(self.now)
        self.now = source.pop()
        return True


def step(
    experiment: Experiment,
    tree: Tree,
    nodes: list[int],
    progress: Progress,
    choice: ManualSplit | None = None,
) -> Tree:
    """Split some leaves once."""
    engine = engine_for(int(tree.rows[nodes].sum()) * len(tree.attributes) / 4, progress)
    levels = list(
        islice(
            grow(tree, experiment.training, experiment.params, engine, progress, np.array(nodes), choice), 1
        )
    )
    if not levels:
        raise UserError("no row of this table reaches that node")
    return extend(tree, levels)


def next_level(tree: Tree) -> list[int]:
    """The open leaves nearest the root, in reading order."""
    nodes = tree.open[tree.depth[tree.open] == tree.depth[tree.open].min(initial=len(tree))]
    return [int(node) for node in nodes[np.argsort(tree.position[nodes])]]


def split_by_hand(
    experiment: Experiment, tree: Tree, node: int, choice: ManualSplit, progress: Progress
) -> Tree:
    """The new branches are left open."""
    return step(experiment, reopen(tree, node), [node], progress, choice)


def cut_by_hand(tree: Tree, node: int) -> Tree:
    return tree.cut(np.array([node]), State.CUT_BY_HAND)


def reopen(tree: Tree, node: int) -> Tree:
    """The node becomes a leaf that is yet to be grown. It keeps its number, as only later nodes go."""
    pure = np.count_nonzero(tree.counts(node)) == 1
    return tree.cut(np.array([node]), State.PURE if pure else State.OPEN)
