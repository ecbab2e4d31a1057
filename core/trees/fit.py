"""The tree learner: grow, then prune as the parameters say."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from whyso.arrays import Ints, Mask
from whyso.limits import require_memory
from whyso.progress import Progress
from whyso.tables.dataset import Dataset
from whyso.trees import c45, pruning, tuning
from whyso.trees.draft import Draft
from whyso.trees.encoding import encode
from whyso.trees.growth import Frontier, class_weights, root_only
from whyso.trees.kernels.engine import COMPILING_CELLS, INTERPRETED, Engine, engine_for, must_compile
from whyso.trees.params import TreeParams
from whyso.trees.search import Search, make_rule
from whyso.trees.tree import Tree

Watcher = Callable[[Tree], object]
PREVIEW_SECONDS = 0.1
BYTES_PER_CELL, BYTES_PER_ROW = 9, 250
AUTO_TREES = 21  # looking ahead and choosing a price are about as much work as growing so many trees
GLIMPSE_CELLS, GLIMPSE_ALPHA = 40_000, 6.0


def fit(
    dataset: Dataset, params: TreeParams, progress: Progress | None = None, engine: Engine | None = None
) -> Tree:
    return finish(root_only(dataset, params), dataset, params, progress or Progress(), engine=engine)


def finish(
    tree: Tree,
    dataset: Dataset,
    params: TreeParams,
    progress: Progress,
    *,
    watch: Watcher | None = None,
    nodes: Ints | None = None,
    engine: Engine | None = None,
) -> Tree:
    """Grow all that is open, or only below some leaves. `watch` sees the tree as it grows."""
    if watch and engine is None and len(tree) == 1 and _waits_for_compiler(dataset, params):
        watch(_glimpse(tree, dataset, params, progress))
        watch = None
    learner = Learner(
        tree, dataset, params, engine or choose_engine(dataset, params, progress), progress, nodes
    )
    if params.max_leaves:
        return learner.sizes(watch, params.max_leaves).tree(params.max_leaves)
    if params.algorithm.pruner == "cost-complexity":
        alpha = tree.ccp_alpha or learner.find_ccp_alpha()
        return pruning.prune(learner.draft(watch, alpha), alpha, learner.engine, learner.fixed_in(tree))
    return learner.greedy_tree(watch)


@dataclass(frozen=True, eq=False)
class Sizes:
    """The best tree for every number of leaves, from one search."""

    draft: Draft
    engine: Engine
    fixed: Mask

    @classmethod
    def of(cls, dataset: Dataset, params: TreeParams, engine: Engine, progress: Progress) -> "Sizes":
        return Learner(root_only(dataset, params), dataset, params, engine, progress).sizes()

    def tree(self, max_leaves: int) -> Tree:
        return pruning.limit(self.draft, max_leaves, self.engine, self.fixed)


@dataclass(frozen=True, eq=False)
class Learner:
    """The steps of finishing one tree."""

    tree: Tree
    dataset: Dataset
    params: TreeParams
    engine: Engine
    progress: Progress
    nodes: Ints | None = None  # the only leaves to grow below

    def greedy_tree(self, watch: Watcher | None) -> Tree:
        tree = self.draft(watch).tree()
        if self.params.algorithm.pruner == "pessimistic":
            return c45.prune(tree, self.dataset, self.params, self.engine, self.fixed_in(tree))
        return tree

    def sizes(self, watch: Watcher | None = None, max_leaves: int | None = None) -> Sizes:
        """For trees of up to `max_leaves`."""
        if self.params.algorithm.pruner != "pessimistic":
            return Sizes(self.draft(watch, last_depth=max_leaves), self.engine, self.fixed_in(self.tree))
        tree = self.greedy_tree(watch)
        return Sizes(Draft.of(tree, self.dataset, self.params.algorithm), self.engine, self.fixed_in(tree))

    def fixed_in(self, tree: Tree) -> Mask:
        """The splits that pruning spares: those by hand with their paths, and any outside `nodes`."""
        if len(self.tree) == 1:
            return np.zeros(len(tree), bool)
        fixed = tree.sum_below(tree.by_hand) > 0
        if self.nodes is not None:
            tops = np.isin(tree.key, self.tree.key[self.nodes])
            fixed |= ~(tops | tree.under(np.flatnonzero(tops)))
        return np.asarray(fixed)

    def find_ccp_alpha(self) -> float:
        dataset, params, order = self.dataset, self.params, self._order
        some = tuning.sample(dataset, order, tuning.TUNED_CELLS, tuning.TUNED_ROWS)
        if len(some) == len(dataset) and len(self.tree) == 1 and self._frontier:
            encoded = self._frontier.encoded
        else:
            encoded, order = (
                encode(some, some, params.algorithm, self.engine, self.progress),
                np.arange(len(some)),
            )
        weights = class_weights(self.tree.stats)
        return tuning.find_ccp_alpha(encoded, order, params, weights, self.engine, self.progress)

    def draft(
        self, watch: Watcher | None = None, ccp_alpha: float = -1.0, last_depth: int | None = None
    ) -> Draft:
        """All that is worth growing, for a tree pruned at `ccp_alpha` or that ends above `last_depth`."""
        dataset, params, progress = self.dataset, self.params, self.progress
        draft = Draft.of(self.tree, dataset, params.algorithm)
        progress.report("Growing", 0.0)
        if (frontier := self._frontier) is None:
            return draft
        lookahead, hints = tuning.plan_lookahead(dataset, lambda: self._order, params, self.engine, progress)
        weights = class_weights(self.tree.stats)
        rule = make_rule(params, frontier.encoded, weights)._replace(lookahead=lookahead, ccp_alpha=ccp_alpha)
        if last_depth is not None:
            rule = rule._replace(last_depth=min(int(last_depth), rule.last_depth))
        search, last = Search(frontier.encoded, rule, weights, frontier.start, self.engine, hints), 0.0
        for share in search.steps(progress, slowly=watch is not None):
            if watch and time.monotonic() > last + PREVIEW_SECONDS:
                began, preview = time.monotonic(), draft.extended(frontier.leaves, search).tree()
                watch(replace(preview, decision=replace(preview.decision, smoothing=0.0)))
                last = (
                    3 * time.monotonic() - 2 * began
                )  # so that drawing a large tree never holds up its growth
            progress.report("Growing", share)
        return draft.extended(frontier.leaves, search)

    @cached_property
    def _order(self) -> Ints:
        return tuning.in_drawn_order(self.dataset, self.params)

    @cached_property
    def _frontier(self) -> Frontier | None:
        rows, leaves = len(self.dataset), self.tree.open if self.nodes is None else self.nodes
        require_memory(
            rows * (BYTES_PER_CELL * len(self.tree.attributes) + BYTES_PER_ROW), "growing this tree", rows
        )
        return Frontier.of(self.tree, leaves, self.dataset, self.params, self.engine, self.progress)


def choose_engine(dataset: Dataset, params: TreeParams, progress: Progress, fits: int = 1) -> Engine:
    """Compiled kernels if that many fits would repay loading them."""
    return engine_for(fits * _work(dataset, params), progress)


def _work(dataset: Dataset, params: TreeParams) -> float:
    trees = 1 if params.algorithm.lookahead == 1 else AUTO_TREES
    return trees * len(dataset) * (1 if params.is_random else len(dataset.attributes))


def _waits_for_compiler(dataset: Dataset, params: TreeParams) -> bool:
    """Whether the fit would, although one plain tree need not."""
    small = len(dataset) * len(dataset.attributes) <= GLIMPSE_CELLS
    return small and _work(dataset, params) > COMPILING_CELLS and must_compile()


def _glimpse(root: Tree, dataset: Dataset, params: TreeParams, progress: Progress) -> Tree:
    """A tree to look at meanwhile: grown greedily, and pruned at a usual price."""
    alpha = GLIMPSE_ALPHA * (float(root.moments.variance[0]) if root.numeric else 1.0)
    if (frontier := Frontier.of(root, root.open, dataset, params, INTERPRETED, progress)) is None:
        return root
    weights = class_weights(root.stats)
    rule = make_rule(params, frontier.encoded, weights)._replace(ccp_alpha=alpha)
    search = Search(frontier.encoded, rule, weights, frontier.start, INTERPRETED).run(progress)
    draft = Draft.of(root, dataset, params.algorithm).extended(frontier.leaves, search)
    return replace(pruning.prune(draft, alpha, INTERPRETED), ccp_alpha=None)
