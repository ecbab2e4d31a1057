"""Checks on a tree that was read from a file, so that a damaged one is refused and never predicts."""

import numpy as np

from whyso.arrays import Mask, sorted_distinct
from whyso.trees.stats import Moments
from whyso.trees.tree import HIGH_KEY, MISSING_KEY, State, Tree

SPLIT_STATES = (State.SPLIT, State.SPLIT_BY_HAND, State.LOOKED_AHEAD, State.RAISED)
ROW_TOLERANCE = 1e-3  # C4.5's counts are sums of fractions


def require_sound(tree: Tree) -> None:
    """Raises `ValueError`, or whatever NumPy raises for arrays that do not fit together."""
    if tree.numeric:
        _check_moments(tree.moments)
    else:
        _check_counts(tree)
        _check_decision(tree)
    _check_nodes(tree)
    _check_routes(tree)


def _require(holds: Mask | np.bool_ | bool, what: str) -> None:
    if not np.all(holds):
        raise ValueError(f"it is not true that {what}")


def _check_moments(moments: Moments) -> None:
    _require(np.isfinite([moments.rows, moments.mean, moments.variance]), "moments are finite")
    _require(moments.rows > 0, "each node has rows")
    _require(moments.variance >= 0, "no variance is negative")


def _check_counts(tree: Tree) -> None:
    counts = tree.counts
    _require(counts.start[0] == 0, "the first node's counts come first")
    _require(counts.start[-1] == len(counts.label) == len(counts.count), "each count has a node and a class")
    _require(np.diff(counts.start) > 0, "each node has a count")
    _require((counts.label >= 0) & (counts.label < len(counts.classes)), "each count's class is known")
    _require(np.isfinite(counts.count), "counts are finite")
    _require(counts.count >= 0 if tree.shares_missing else counts.count > 0, "only C4.5 has empty leaves")
    _require(len(counts.weights) == len(counts.classes), "each class has a weight")
    _require(np.isfinite(counts.weights) & (counts.weights > 0), "weights are positive")
    _require(tree.rows[0] > 0, "the root has rows")


def _check_decision(tree: Tree) -> None:
    decision = tree.decision
    _require(decision.positive in (None, *tree.classes), "the positive class is known")
    _require(0 <= decision.smoothing < np.inf, "the smoothing is a number of rows")
    if decision.threshold is not None:
        _require(0 <= decision.threshold <= 1, "the threshold is a probability")
        _require(decision.positive is not None, "the threshold is of a class")


def _check_nodes(tree: Tree) -> None:
    nodes, is_split = len(tree), tree.attribute >= 0
    for array in (tree.state, tree.attribute, tree.threshold, tree.rows):
        _require(len(array) == nodes, "each array has an entry for each node")
    _require(tree.attribute >= -1, "each attribute is known")
    _require(np.isin(tree.state, list(State)), "each state is known")
    _require(is_split == np.isin(tree.state, SPLIT_STATES), "states tell splits from leaves")
    _require(is_split == (tree.child_count > 0), "splits, and they alone, have children")
    is_cut = np.array([*(column.ordered for column in tree.attributes), False])[tree.attribute]
    _require(is_cut == np.isfinite(tree.threshold), "numeric splits, and they alone, have thresholds")
    childrens_rows = np.bincount(tree.parent[1:], tree.rows[1:], nodes)
    _require(np.abs(childrens_rows - tree.rows * is_split) < ROW_TOLERANCE, "children's rows add up")
    _require(np.count_nonzero(np.diff(tree.parent)) == is_split.sum(), "siblings are neighbours")


def _check_routes(tree: Tree) -> None:
    _require(
        np.array_equal(sorted_distinct(tree.route_child), np.arange(1, len(tree))), "each child has a route"
    )
    _require(len(tree.route_key) == len(tree.route_child), "each route has a key")
    last_keys = np.array([HIGH_KEY if each.ordered else len(each.values) - 1 for each in tree.attributes])
    last_key = last_keys[tree.attribute[tree.parent[tree.route_child]]]
    _require((tree.route_key >= MISSING_KEY) & (tree.route_key <= last_key), "each key is a side or a word")
