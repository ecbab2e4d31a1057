"""C4.5's pruning of a grown tree."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from whyso.arrays import Floats, Mask
from whyso.limits import require_memory
from whyso.tables.dataset import Dataset
from whyso.trees.draft import Draft
from whyso.trees.kernels.engine import Engine
from whyso.trees.kernels.pessimistic import ESTIMATE, FRAME, estimated_errors, prune_pessimistically
from whyso.trees.params import CONFIDENCE, TreeParams
from whyso.trees.stats import ClassCounts
from whyso.trees.tree import State, Tree

COLLAPSE_SLACK = 1e-3


def prune(tree: Tree, training: Dataset, params: TreeParams, engine: Engine, fixed: Mask) -> Tree:
    """Collapse the branches that save no training errors and then, unless `unpruned`, prune by estimate."""
    errors, leaf = tree.stats.losses[0], tree.attribute < 0
    useless = ~leaf & ~fixed & (tree.sum_below(errors * leaf) >= errors - COLLAPSE_SLACK)
    nodes = np.flatnonzero(useless)
    fixed, tree = fixed[~tree.under(nodes)], tree.cut(nodes, State.COLLAPSED)
    return tree if params.unpruned or len(tree) == 1 else _by_estimate(tree, training, params, engine, fixed)


def estimate(tree: Tree, node: int, params: TreeParams) -> float:
    """A node's estimated errors as a leaf."""
    weighted = tree.counts.at(node) * tree.counts.weights
    return estimated_errors(weighted.sum(), weighted.sum() - weighted.max(), *_confidence(params))


def _confidence(params: TreeParams) -> tuple[float, float]:
    confidence = float(params.confidence or CONFIDENCE)
    return confidence, -NormalDist().inv_cdf(confidence)


def _by_estimate(tree: Tree, training: Dataset, params: TreeParams, engine: Engine, fixed: Mask) -> Tree:
    size, split, counts = len(training), tree.attribute >= 0, tree.counts
    require_memory(
        8 * (3 * len(tree) * len(counts.classes) + size * len(tree.used)), "pruning this tree", size
    )
    cells, labels, room = _cells(tree, training), training.classes.astype(np.int64), 8 * size
    dense = np.zeros((len(tree) + 1, len(counts.classes)))
    while True:
        nodes = np.zeros(len(tree), ESTIMATE)
        nodes["split"], nodes["fixed"] = np.where(split, np.arange(len(tree)), -1), fixed
        nodes["first"], nodes["children"] = tree.first_child, tree.child_count
        nodes["column"], nodes["threshold"] = np.searchsorted(tree.used, tree.attribute), tree.threshold
        rows, weights, widest = np.empty(room, np.int64), np.empty(room), int(tree.child_count.max())
        rows[:size], weights[:size] = np.arange(size), 1.0
        frames, sums = np.empty(2 * len(tree) + widest + 4, FRAME), np.zeros((2, widest))
        work = rows, weights, frames, sums, dense
        if engine(prune_pessimistically, nodes, cells, labels, counts.weights, *_confidence(params), *work):
            break
        room *= 4

    kept, rejected = nodes["split"] >= 0, tree.rejected.copy()
    gone = split & ~kept
    rejected[gone, 0], rejected[gone, 1] = (
        nodes["leaves"][gone] - 1,
        (nodes["as_branch"] - nodes["as_leaf"])[gone],
    )
    stats = ClassCounts.from_dense(dense[:-1].astype(np.result_type(counts.count, *_fraction(dense))), counts)
    # Raising a branch sends more rows to its leaves, which may then be neither pure nor empty.
    joined = ~split & (np.abs(stats.rows - tree.rows) > COLLAPSE_SLACK) & ~tree.by_hand
    state = np.where(joined, np.where(stats.pure, State.PURE, State.PRUNED), tree.state)
    draft = Draft.of(replace(tree, stats=stats, state=state), training, params.algorithm)
    return draft.chosen(np.where(kept, nodes["split"], np.arange(len(tree))), kept, State.PRUNED, rejected)


def _fraction(counts: Floats) -> list[type]:
    return [np.float64] * bool((counts % 1).any())


def _cells(tree: Tree, training: Dataset) -> Floats:
    """[used attribute, row]: a number, or a word's branch, which every node shares; NaN if missing."""
    cells, (keys, starts) = np.empty((len(tree.used), len(training))), tree.routes
    for row, attribute in zip(cells, tree.used, strict=True):
        column = tree.attributes[attribute]
        row[:] = data = column.data[training.table.rows]
        if not column.ordered:
            children = np.array(tree.children(int(np.argmax(tree.attribute == attribute))))
            branch_of = np.full(len(column.values) + 1, np.nan)
            branch_of[keys[starts[children]]] = np.arange(len(children))
            row[:] = branch_of[data]
    return cells
