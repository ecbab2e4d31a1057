"""Cost-complexity pruning (Breiman et al. 1984): each leaf must save `ccp_alpha` training errors."""

from dataclasses import replace

import numpy as np

from whyso.arrays import Floats, Ints, Mask
from whyso.evaluation.splits import SplitPlan
from whyso.progress import Progress
from whyso.tables.dataset import Dataset
from whyso.trees.growth import full_tree
from whyso.trees.kernels.engine import Engine
from whyso.trees.params import TreeParams
from whyso.trees.predict import apply
from whyso.trees.tree import State, Tree

FOLDS = 10
FOLDED_CELLS = 1_000_000  # on a larger table, one hold-out is evidence enough
HELD_SHARE = 0.3
MIN_ALPHA, ALPHA_STEP = 0.4, 1.25
RARE_SHARE = 0.1
CLEAR_BITS, CLEAR_RATIO = 7, 2


def validation_trees(dataset: Dataset) -> int:
    """How many trees are grown to choose `ccp_alpha`."""
    return FOLDS if len(dataset) * len(dataset.attributes) <= FOLDED_CELLS else 1


def find_ccp_alpha(dataset: Dataset, params: TreeParams, engine: Engine, progress: Progress) -> float:
    """The `ccp_alpha` with the least Brier loss on held-out rows. The largest wins a tie."""
    classes, rows, count = dataset.classes, dataset.table.rows, min(validation_trees(dataset), len(dataset))
    if len(dataset) < 2:
        return MIN_ALPHA
    plan = SplitPlan(HELD_SHARE, count if count > 1 else None, params.seed)
    steps = np.log(max(len(dataset) / 4, 2)) / np.log(ALPHA_STEP)
    alphas = MIN_ALPHA * ALPHA_STEP ** np.arange(int(steps) + 1)
    losses = np.zeros(len(alphas))
    for each, held in enumerate(plan.test_masks(classes)):
        progress.report("Pruning", each / count)
        trial = full_tree(dataset.view(rows[~held]), params, engine, progress)
        losses += _held_out_losses(trial, dataset.view(rows[held]), alphas)
    return float(alphas[np.flatnonzero(losses <= losses.min() + 1e-9)[-1]])


def prune(tree: Tree, ccp_alpha: float, allowed: Mask | None = None) -> Tree:
    """Cut the `allowed` branches that save too few errors. Edits by hand stay, with their paths."""
    fixed = tree.sum_below(tree.by_hand) > 0
    kept = _alphas_survived(tree, np.array([ccp_alpha]), fixed if allowed is None else fixed | ~allowed) > 0
    nodes = np.flatnonzero((tree.attribute >= 0) & ~kept & np.append(True, kept[tree.parent[1:]]))
    leaf, errors = tree.attribute < 0, _errors(tree)
    leaves, saved = tree.pruned_leaves.copy(), tree.pruned_errors.copy()
    leaves[nodes], saved[nodes] = tree.sum_below(leaf)[nodes], (errors - tree.sum_below(errors * leaf))[nodes]
    return replace(tree, pruned_leaves=leaves, pruned_errors=saved, ccp_alpha=ccp_alpha).cut(
        nodes, State.PRUNED
    )


def shows_rare_outcome(tree: Tree) -> Mask:
    """Splits that clearly separate the rates of a rare class, at nodes where a common one is the majority."""
    rare = tree.counts.at(0) < RARE_SHARE * tree.rows[0]
    child, label, hits = tree.counts.node, tree.counts.label, tree.counts.count
    wanted = rare[label] & (child > 0) & ~rare[tree.counts.majority[tree.parent[child]]]
    child, label, hits = child[wanted], label[wanted], hits[wanted]
    node = tree.parent[child]
    rows, all_rows, all_hits = tree.rows[child], tree.rows[node], tree.counts.lookup(node, label)
    bits = _bits(all_hits, all_rows) - _bits(hits, rows) - _bits(all_hits - hits, all_rows - rows)
    # The split was the best of many, and some would look good by chance.
    values = np.bincount(tree.parent[tree.route_child], minlength=len(tree))[node]
    tried = np.log2(len(tree.attributes) or 1) + np.where(
        np.isnan(tree.threshold[node]), values - 2, np.log2(all_rows)
    )
    clear = (bits >= CLEAR_BITS + tried) & (
        hits * (all_rows - rows) >= CLEAR_RATIO * (all_hits - hits) * rows
    )
    return np.isin(np.arange(len(tree)), node[clear])


def _bits(hits: Ints, rows: Ints) -> Floats:
    """Entropy of one class against the rest, times the rows."""
    total, yes, no = (count * np.log2(np.maximum(count, 1)) for count in (rows, hits, rows - hits))
    return np.asarray(total - yes - no)


def _errors(tree: Tree) -> Floats:
    """The weighted training errors of each node, were it a leaf."""
    return tree.counts.weight - tree.counts.weighted[tree.counts.majority_entry]


def _alphas_survived(tree: Tree, alphas: Floats, fixed: Mask) -> Ints:
    """For each node, at how many of the ascending alphas it is still a split."""
    errors, survived = _errors(tree), np.zeros(len(tree), np.int64)
    below = np.zeros((0, len(alphas)))
    split: Ints = np.zeros(0, np.int64)
    for nodes, parents, eldest in tree.upwards():
        cost = errors[nodes, None] + alphas
        cost[np.searchsorted(nodes, split)] = below
        as_branch, as_leaf = np.add.reduceat(cost, eldest), errors[parents, None] + alphas
        survived[parents] = (as_branch < as_leaf - 1e-9).sum(axis=1)
        below, split = np.minimum(as_branch, as_leaf), parents
    survived[fixed | shows_rare_outcome(tree)] = len(alphas)
    survived[tree.attribute < 0] = 0
    for nodes in tree.levels[1:]:
        survived[nodes] = np.minimum(survived[nodes], survived[tree.parent[nodes]])
    return survived


def _held_out_losses(tree: Tree, held: Dataset, alphas: Floats) -> Floats:
    """The Brier loss on held-out rows of the tree pruned at each alpha."""
    survived, classes = _alphas_survived(tree, alphas, np.zeros(len(tree), bool)), len(tree.counts.classes)
    pairs, rows = np.unique(apply(tree, held.table) * classes + held.classes, return_counts=True)
    node, label = np.divmod(pairs, classes)
    weight, lowest = rows * tree.counts.weights[label], np.zeros(len(node), np.int64)
    changes = np.zeros(len(alphas) + 1)
    while len(node):  # as alpha rises, each row is decided ever nearer the root
        highest = np.where(node > 0, survived[tree.parent[node]], len(alphas))
        loss = weight * _brier(tree, node, label)
        changes += np.bincount(lowest, loss, len(changes)) - np.bincount(highest, loss, len(changes))
        rising = highest < len(alphas)
        node, label, weight, lowest = (
            tree.parent[node[rising]],
            label[rising],
            weight[rising],
            highest[rising],
        )
    return np.cumsum(changes)[:-1]


def _brier(tree: Tree, node: Ints, label: Ints) -> Floats:
    """The Brier score, which varies less from sample to sample than a count of errors does."""
    squares = tree.counts.by_node(tree.counts.shares**2)
    probability = tree.counts.lookup(node, label) * tree.counts.weights[label] / tree.counts.weight[node]
    return np.asarray(1 - 2 * probability + squares[node])
