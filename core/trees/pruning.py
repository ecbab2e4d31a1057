"""Cost-complexity pruning: each leaf must save a price in training errors, which held-out rows set."""

from dataclasses import replace

import numpy as np

from whyso.arrays import Floats, Ints, Mask
from whyso.progress import Progress
from whyso.scores import folds, holdout
from whyso.tables.examples import Examples
from whyso.trees.growth import full_tree
from whyso.trees.kernels.engine import Engine
from whyso.trees.predict import descend
from whyso.trees.recipe import Recipe
from whyso.trees.tree import State, Tree

FOLDS = 10
FOLDED_CELLS = 1_000_000  # on a larger table, one hold-out is evidence enough
HELD_SHARE = 0.3
LOWEST_PRICE, PRICE_STEP = 0.4, 1.25
RARE_SHARE = 0.1
CLEAR_BITS, CLEAR_RATIO = 7, 2


def trial_trees(examples: Examples) -> int:
    """How many trees it takes to find the price."""
    return FOLDS if len(examples) * len(examples.attributes) <= FOLDED_CELLS else 1


def find_price(examples: Examples, recipe: Recipe, engine: Engine, progress: Progress) -> float:
    """The price at which pruned trees best predict rows that they were not grown on."""
    classes, rows, count = examples.classes, examples.table.rows, min(trial_trees(examples), len(examples))
    if len(examples) < 2:
        return LOWEST_PRICE
    fold = folds(classes, count, recipe.seed) if count > 1 else ~holdout(classes, HELD_SHARE, recipe.seed)
    steps = np.log(max(len(examples) / 4, 2)) / np.log(PRICE_STEP)
    prices = LOWEST_PRICE * PRICE_STEP ** np.arange(int(steps) + 1)
    losses = np.zeros(len(prices))
    for each in range(count):
        progress.report("Pruning", each / count)
        trial = full_tree(examples.view(rows[fold != each]), recipe, engine, progress)
        losses += _held_out_losses(trial, examples.view(rows[fold == each]), prices)
    return float(prices[np.flatnonzero(losses <= losses.min() + 1e-9)[-1]])


def prune(tree: Tree, price: float, allowed: Mask | None = None) -> Tree:
    """Cut the `allowed` branches that do not pay their price. What was done by hand stays, with its path."""
    fixed = tree.sum_below(tree.by_hand) > 0
    kept = _prices_survived(tree, np.array([price]), fixed if allowed is None else fixed | ~allowed) > 0
    nodes = np.flatnonzero((tree.attribute >= 0) & ~kept & np.append(True, kept[tree.parent[1:]]))
    leaf, errors = tree.attribute < 0, _errors(tree)
    leaves, saved = tree.pruned_leaves.copy(), tree.pruned_errors.copy()
    leaves[nodes], saved[nodes] = tree.sum_below(leaf)[nodes], (errors - tree.sum_below(errors * leaf))[nodes]
    return replace(tree, pruned_leaves=leaves, pruned_errors=saved, price=price).cut(nodes, State.PRUNED)


def shows_rare_outcome(tree: Tree) -> Mask:
    """Splits that clearly separate the rates of a rare class, at nodes where a common one is the majority."""
    rare = tree.counts(0) < RARE_SHARE * tree.rows[0]
    child, label, hits = tree.tally_node, tree.tally_class, tree.tally_count
    wanted = rare[label] & (child > 0) & ~rare[tree.majority[tree.parent[child]]]
    child, label, hits = child[wanted], label[wanted], hits[wanted]
    node = tree.parent[child]
    rows, all_rows, all_hits = tree.rows[child], tree.rows[node], _count(tree, node, label)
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


def _count(tree: Tree, nodes: Ints, labels: Ints) -> Ints:
    keys, wanted = tree.tally_node * len(tree.classes) + tree.tally_class, nodes * len(tree.classes) + labels
    order = np.argsort(keys, kind="stable")
    place = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
    return np.where(keys[place] == wanted, tree.tally_count[place], 0)


def _errors(tree: Tree) -> Floats:
    """Of each node as a leaf, weighted."""
    return tree.weight - tree.tally_weight[tree.majority_tally]


def _prices_survived(tree: Tree, prices: Floats, fixed: Mask) -> Ints:
    """For each node, at how many of the rising prices it is still a split."""
    errors, survived = _errors(tree), np.zeros(len(tree), np.int64)
    below = np.zeros((0, len(prices)))
    split: Ints = np.zeros(0, np.int64)
    for nodes, parents, eldest in tree.upwards():
        cost = errors[nodes, None] + prices
        cost[np.searchsorted(nodes, split)] = below
        as_branch, as_leaf = np.add.reduceat(cost, eldest), errors[parents, None] + prices
        survived[parents] = (as_branch < as_leaf - 1e-9).sum(axis=1)
        below, split = np.minimum(as_branch, as_leaf), parents
    survived[fixed | shows_rare_outcome(tree)] = len(prices)
    survived[tree.attribute < 0] = 0
    for nodes in tree.levels[1:]:
        survived[nodes] = np.minimum(survived[nodes], survived[tree.parent[nodes]])
    return survived


def _held_out_losses(tree: Tree, held: Examples, prices: Floats) -> Floats:
    """At each price."""
    survived, classes = _prices_survived(tree, prices, np.zeros(len(tree), bool)), len(tree.classes)
    pairs, rows = np.unique(descend(tree, held.table) * classes + held.classes, return_counts=True)
    node, label = np.divmod(pairs, classes)
    weight, lowest = rows * tree.weights[label], np.zeros(len(node), np.int64)
    changes = np.zeros(len(prices) + 1)
    while len(node):  # as the price rises, each row is decided ever nearer the root
        highest = np.where(node > 0, survived[tree.parent[node]], len(prices))
        loss = weight * _loss(tree, node, label)
        changes += np.bincount(lowest, loss, len(changes)) - np.bincount(highest, loss, len(changes))
        rising = highest < len(prices)
        node, label, weight, lowest = (
            tree.parent[node[rising]],
            label[rising],
            weight[rising],
            highest[rising],
        )
    return np.cumsum(changes)[:-1]


def _loss(tree: Tree, node: Ints, label: Ints) -> Floats:
    """The Brier score, which varies less from sample to sample than a count of errors does."""
    squares = np.add.reduceat(tree.tally_weight**2, tree.tally_start[:-1]) / tree.weight**2
    probability = _count(tree, node, label) * tree.weights[label] / tree.weight[node]
    return np.asarray(1 - 2 * probability + squares[node])
