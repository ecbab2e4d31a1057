"""The tree learner: grow, then prune if the preset does."""

import time
from collections.abc import Callable

import numpy as np

from whyso.arrays import Ints
from whyso.limits import require_memory
from whyso.progress import Progress
from whyso.tables.dataset import Dataset
from whyso.trees import pruning
from whyso.trees.growth import Level, extend, grow, root_only
from whyso.trees.kernels.engine import Engine, engine_for
from whyso.trees.params import TreeParams
from whyso.trees.tree import Tree

Watcher = Callable[[Tree], object]
PREVIEW_SECONDS = 0.1
BYTES_PER_CELL, BYTES_PER_ROW = 9, 250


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
    rows, width = len(dataset), len(dataset.attributes)
    require_memory(rows * (BYTES_PER_CELL * width + BYTES_PER_ROW), "growing this tree", rows)
    engine, levels, last = engine or choose_engine(dataset, params, progress), list[Level](), 0.0
    progress.report("Growing", 0.0)
    for level in grow(tree, dataset, params, engine, progress, nodes):
        levels.append(level)
        if watch and time.monotonic() > last + PREVIEW_SECONDS:
            watch(tree := extend(tree, levels))
            levels, last = [], time.monotonic()
        progress.report("Growing", 1 - level.open_rows / rows)
    tree = extend(tree, levels)
    if not params.algorithm.pruner or len(tree) == 1:
        return tree
    if watch:
        watch(tree)
    ccp_alpha = tree.ccp_alpha or pruning.find_ccp_alpha(dataset, params, engine, progress)
    allowed = None if nodes is None else tree.under(nodes) | np.isin(np.arange(len(tree)), nodes)
    return pruning.prune(tree, ccp_alpha, allowed)


def choose_engine(dataset: Dataset, params: TreeParams, progress: Progress, fits: int = 1) -> Engine:
    """Compiled kernels if that many fits would repay loading them."""
    trees = fits * (1 + pruning.validation_trees(dataset) if params.algorithm.pruner else 1)
    searched = 1 if params.is_random else len(dataset.attributes)
    return engine_for(trees * len(dataset) * searched, progress)
