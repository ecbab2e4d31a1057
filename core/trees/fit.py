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
from whyso.trees.kernels.engine import INTERPRETED, SLOW_CELLS, Engine, engine_for, must_compile
from whyso.trees.lookahead import Lookahead, plan_lookahead
from whyso.trees.params import TreeParams
from whyso.trees.sampling import drawn_order, sample
from whyso.trees.search import Search, make_rule
from whyso.trees.tree import Tree

Watcher = Callable[[Tree], object]
PREVIEW_SECONDS = 0.1
BYTES_PER_CELL, BYTES_PER_ROW = 9, 250
AUTO_TREES = 21  # looking ahead and choosing a price are about as much work as growing so many trees
# While the kernels compile, a table of up to so many cells gets a rough tree, pruned at a usual price.
ROUGH_CELLS, ROUGH_ALPHA = 40_000, 6.0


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
    """Grow all that is open, or only below the leaves in `nodes`. `watch` sees the tree as it grows."""
    if watch and engine is None and len(tree) == 1 and _needs_rough_tree(dataset, params):
        watch(_rough_tree(tree, dataset, params, progress))
        watch = None
    engine = engine or choose_engine(dataset, params, progress)
    learner = Learner(tree, dataset, params, engine, progress, nodes)
    if params.max_leaves:
        return learner.sizes(watch, params.max_leaves).tree(params.max_leaves)
    if params.algorithm.pruner == "cost-complexity":
        return learner.priced_tree(watch)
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
        """Grown in full and, if the preset is C4.5, pruned by its estimates."""
        tree = self.draft(watch).tree()
        if self.params.algorithm.pruner == "pessimistic":
            return c45.prune(tree, self.dataset, self.params, self.engine, self.fixed_in(tree))
        return tree

    def priced_tree(self, watch: Watcher | None) -> Tree:
        """Pruned at the price that the tree has already, or else at the one that does best on folds."""
        start = self.tree
        tuned = tuning.Tuned(start.ccp_alpha, start.decision.smoothing) if start.ccp_alpha else self.tune()
        draft = self.draft(watch, tuned.ccp_alpha)
        tree = pruning.prune(draft, tuned.ccp_alpha, self.engine, self.fixed_in(start))
        return tree if tree.numeric else tree.smoothed_by(tuned.smoothing)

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

    def tune(self) -> tuning.Tuned:
        """Wild targets are left out, since their errors would drown those of all the other rows."""
        dataset, params = self.dataset, self.params
        order = self._order[~dataset.wild[self._order]]
        some = sample(dataset, order, tuning.TUNED_CELLS, tuning.TUNED_ROWS)
        if len(some) == len(dataset) and len(self.tree) == 1 and self._frontier:
            encoded = self._frontier.encoded
        else:
            encoded = encode(some, some, params.algorithm, self.engine, self.progress)
            order = np.arange(len(some))
        return tuning.tune(encoded, order, params, class_weights(self.tree.stats), self.engine, self.progress)

    def draft(
        self, watch: Watcher | None = None, ccp_alpha: float = -1.0, last_depth: int | None = None
    ) -> Draft:
        """All that is worth growing, for a tree pruned at `ccp_alpha` or that ends above `last_depth`."""
        draft = Draft.of(self.tree, self.dataset, self.params.algorithm)
        self.progress.report("Growing", 0.0)
        frontier = self._frontier
        if frontier is None:
            return draft
        search, next_preview = self._search(frontier, ccp_alpha, last_depth), 0.0
        for share in search.steps(self.progress, slowly=watch is not None):
            began = time.monotonic()
            if watch and began > next_preview:
                watch(draft.extended(frontier.leaves, search).tree().smoothed_by(0.0))
                # Previews take at most a third of the time, however large the tree.
                next_preview = began + 3 * (time.monotonic() - began) + PREVIEW_SECONDS
            self.progress.report("Growing", share)
        return draft.extended(frontier.leaves, search)

    def _search(self, frontier: Frontier, ccp_alpha: float, last_depth: int | None) -> Search:
        ahead, weights = self._lookahead, class_weights(self.tree.stats)
        rule = make_rule(self.params, frontier.encoded, weights)
        rule = rule._replace(lookahead=ahead.splits, ccp_alpha=ccp_alpha)
        if last_depth is not None:
            rule = rule._replace(last_depth=min(int(last_depth), rule.last_depth))
        return Search(frontier.encoded, rule, weights, frontier.start, self.engine, ahead.hints)

    @cached_property
    def _order(self) -> Ints:
        return drawn_order(self.dataset, self.params)

    @cached_property
    def _lookahead(self) -> Lookahead:
        return plan_lookahead(self.dataset, lambda: self._order, self.params, self.engine, self.progress)

    @cached_property
    def _frontier(self) -> Frontier | None:
        rows, leaves = len(self.dataset), self.tree.open if self.nodes is None else self.nodes
        needed = rows * (BYTES_PER_CELL * len(self.tree.attributes) + BYTES_PER_ROW)
        require_memory(needed, "growing this tree", rows)
        copies = self._lookahead.copies
        return Frontier.of(self.tree, leaves, self.dataset, self.params, self.engine, self.progress, copies)


def choose_engine(dataset: Dataset, params: TreeParams, progress: Progress, fits: int = 1) -> Engine:
    """Compiled kernels if that many fits would repay loading them."""
    return engine_for(fits * _cells_to_visit(dataset, params), progress)


def _cells_to_visit(dataset: Dataset, params: TreeParams) -> float:
    trees = 1 if params.algorithm.lookahead == 1 else AUTO_TREES
    return trees * (len(dataset) if params.is_random else dataset.cells)


def _needs_rough_tree(dataset: Dataset, params: TreeParams) -> bool:
    """Whether the fit will be slow for want of compiled kernels, although one plain tree would not be."""
    small = dataset.cells <= ROUGH_CELLS
    return small and _cells_to_visit(dataset, params) > SLOW_CELLS and must_compile()


def _rough_tree(root: Tree, dataset: Dataset, params: TreeParams, progress: Progress) -> Tree:
    """Grown greedily in plain Python, to look at while the kernels compile."""
    frontier = Frontier.of(root, root.open, dataset, params, INTERPRETED, progress)
    if frontier is None:
        return root
    alpha = ROUGH_ALPHA * (float(root.moments.variance[0]) if root.numeric else 1.0)
    weights = class_weights(root.stats)
    rule = make_rule(params, frontier.encoded, weights)._replace(ccp_alpha=alpha)
    search = Search(frontier.encoded, rule, weights, frontier.start, INTERPRETED).run(progress)
    draft = Draft.of(root, dataset, params.algorithm).extended(frontier.leaves, search)
    return replace(pruning.prune(draft, alpha, INTERPRETED), ccp_alpha=None)
