"""Growing a tree's open leaves, a level at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from whyso.arrays import Array, Floats, Ints
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.tables.dataset import Dataset
from whyso.trees.kernels.engine import Engine
from whyso.trees.kernels.layout import HIGH, NO_SPLIT, RANK_SHIFT, TIE, SplitRule, Splits
from whyso.trees.params import TreeParams
from whyso.trees.predict import apply
from whyso.trees.splitter import Splitter, make_rule
from whyso.trees.stats import ClassCounts, NodeStats
from whyso.trees.tree import State, Tree, child_keys, mix


@dataclass(frozen=True)
class ManualSplit:
    """A split chosen by hand. With no threshold, a numeric attribute is cut where it scores best."""

    attribute: int
    threshold: float | None = None


@dataclass(frozen=True, eq=False)
class ChosenSplits:
    """How each node of a frontier is to be split."""

    attribute: Ints  # -1 if it cannot be
    cut: Ints  # this and the next are as in the kernels' `Splits`
    option: Ints
    threshold: Floats


@dataclass(frozen=True, eq=False)
class Level:
    """What one round of growth adds."""

    nodes: Ints  # the frontier, and what became of each
    state: Ints
    attribute: Ints
    threshold: Floats

    parent: Ints  # the new nodes
    depth: Ints
    key: Array
    child_state: Ints
    stats: NodeStats
    route_child: Ints
    route_key: Ints

    open_rows: int  # how many rows are still on their way to a leaf


def root_only(dataset: Dataset, params: TreeParams) -> Tree:
    stats = ClassCounts.of(dataset.classes, dataset.target.labels, params.balance)
    zero, none = np.zeros(1, np.int64), np.zeros(0, np.int64)
    return Tree(
        dataset.attributes,
        stats,
        parent=zero - 1,
        depth=zero,
        key=np.zeros(1, np.uint64),
        state=_leaf_state(stats, zero, params),
        attribute=zero - 1,
        threshold=np.full(1, np.nan),
        pruned_leaves=zero,
        pruned_errors=np.zeros(1),
        route_child=none,
        route_key=none,
    )


def grow(
    tree: Tree,
    dataset: Dataset,
    params: TreeParams,
    engine: Engine,
    progress: Progress,
    nodes: Ints | None = None,
    manual: ManualSplit | None = None,
) -> Iterator[Level]:
    """Top-down induction, breadth first, below some leaves: by default the open ones.

    `manual` is the first split of a single leaf.
    """
    rows = dataset.table.rows
    nodes = tree.open if nodes is None else nodes
    if len(tree) > 1:
        reached = apply(tree, dataset.table)
        here = np.isin(reached, nodes)
        rows = rows[here]
        nodes, node_of_row = np.unique(reached[here], return_inverse=True)
    if not len(nodes):
        return
    splitter = Splitter(dataset.view(rows), engine, progress)
    if len(nodes) > 1:
        splitter.assign(node_of_row)
    rule = make_rule(params, tree.counts.weights, len(rows))
    numeric = np.array([column.kind == "numeric" for column in dataset.attributes] + [False])
    depth, key, size = tree.depth[nodes], tree.key[nodes], len(tree)
    while len(nodes):
        if manual:
            chosen = _manual(splitter, rule._replace(min_leaf=1), manual, dataset.view(rows))
        else:
            chosen = (
                _random(splitter, rule, mix(key, params.seed)) if params.is_random else _best(splitter, rule)
            )
        attribute, threshold = chosen.attribute, chosen.threshold
        division = splitter.divide(rule, attribute, chosen.cut, chosen.option)
        if params.algorithm.midpoint and not (manual and manual.threshold is not None):
            threshold = np.where(
                numeric[attribute], _midpoint(threshold, splitter.next_values(attribute)), threshold
            )
        stuck = np.where(splitter.varies.any(axis=0), State.MIN_LEAF, State.ALIKE)

        parent = division.parent
        stats = replace(
            tree.counts, start=division.counts_start, label=division.labels, count=division.counts
        )
        is_new = attribute[parent] >= 0
        branch = np.arange(len(parent)) - np.searchsorted(parent, parent)
        depth, key = depth[parent] + 1, child_keys(key[parent], attribute[parent], branch)
        child_state = _leaf_state(stats, depth, params)
        is_open, ids = is_new & (child_state == State.OPEN), size + np.cumsum(is_new) - 1
        yield Level(
            nodes=nodes,
            state=np.where(attribute < 0, stuck, State.SPLIT_BY_HAND if manual else State.SPLIT),
            attribute=attribute,
            threshold=threshold,
            parent=nodes[parent[is_new]],
            depth=depth[is_new],
            key=key[is_new],
            child_state=child_state[is_new],
            stats=stats if is_new.all() else stats.take(is_new),
            route_child=ids[division.route_child],
            route_key=division.route_key,
            open_rows=int(division.size[is_open].sum()),
        )
        nodes, depth, key, size = ids[is_open], depth[is_open], key[is_open], size + int(is_new.sum())
        if len(nodes):
            splitter.advance(division, is_open)
        manual = None


def extend(tree: Tree, levels: Sequence[Level]) -> Tree:
    """The tree with these rounds of its growth."""
    if not levels:
        return tree

    def joined(own: Array, name: str) -> Array:
        return np.concatenate([own, *(getattr(level, name) for level in levels)], dtype=own.dtype)

    def padded(own: Array, value: float) -> Array:
        return np.concatenate([own, np.full(len(parent) - len(tree), value, own.dtype)])

    parent, nodes = joined(tree.parent, "parent"), joined(tree.parent[:0], "nodes")
    state = joined(tree.state, "child_state")
    attribute, threshold = padded(tree.attribute, -1), padded(tree.threshold, np.nan)
    for name, values in (("state", state), ("attribute", attribute), ("threshold", threshold)):
        values[nodes] = joined(values[:0], name)
    return replace(
        tree,
        stats=tree.stats.extended([level.stats for level in levels]),
        parent=parent,
        depth=joined(tree.depth, "depth"),
        key=joined(tree.key, "key"),
        state=state,
        attribute=attribute,
        threshold=threshold,
        pruned_leaves=padded(tree.pruned_leaves, 0),
        pruned_errors=padded(tree.pruned_errors, 0),
        route_child=joined(tree.route_child, "route_child"),
        route_key=joined(tree.route_key, "route_key"),
    )


def full_tree(dataset: Dataset, params: TreeParams, engine: Engine, progress: Progress) -> Tree:
    """Grown as far as the parameters allow, and not pruned."""
    root = root_only(dataset, params)
    return extend(root, list(grow(root, dataset, params, engine, progress)))


def _leaf_state(stats: NodeStats, depth: Ints, params: TreeParams) -> Ints:
    state = np.where(stats.rows < 2 * params.min_leaf, State.MIN_LEAF, State.OPEN)
    if params.max_depth is not None:
        state[depth >= params.max_depth] = State.MAX_DEPTH
    state[stats.pure] = State.PURE
    return state


def _midpoint(low: Floats, high: Floats) -> Floats:
    """A short number near the middle of each gap, so that a new value goes with the side it is nearer to.

    It has no more decimals than the two ends, so the cut between 12 and 13 stays at 12.
    """
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.arange(16)[:, None]
        exact = (np.round(low * scale) / scale == low) & (np.round(high * scale) / scale == high)
        scale = 10.0 ** (exact | ((high - low) * scale >= 10)).argmax(axis=0)
        middle = np.floor((low / 2 + high / 2) * scale + 1e-6) / scale + 0.0
    return np.where((low <= middle) & (middle < high), middle, low)


def _chosen(splitter: Splitter, splits: Splits, attribute: Ints) -> ChosenSplits:
    """The best split of each node on its given attribute."""
    nodes = np.arange(len(attribute))
    cut, option = (
        each[attribute, nodes] if len(each) else np.zeros(len(nodes), each.dtype)
        for each in (splits.cut, splits.option)
    )
    return ChosenSplits(attribute, cut, option, splitter.thresholds(attribute, cut))


def _best(splitter: Splitter, rule: SplitRule) -> ChosenSplits:
    """Of attributes that tie, the earlier wins."""
    splits = splitter.search(rule)
    best = splits.score.max(axis=0, initial=NO_SPLIT)
    first = (splits.score >= best - TIE).argmax(axis=0) if len(splits.score) else 0
    return _chosen(splitter, splits, np.where(best > NO_SPLIT, first, -1))


def _random(splitter: Splitter, rule: SplitRule, keys: Array) -> ChosenSplits:
    """Each node tries the attributes in an order of its own, which depends only on the seed and its path."""
    attributes, nodes = splitter.varies.shape
    priority = (mix(keys, np.arange(attributes)[:, None]) | np.uint64(1)) * splitter.varies
    attribute, waiting = np.full(nodes, -1), np.flatnonzero(priority.any(axis=0))
    splits = None
    while len(waiting):
        drawn = priority[:, waiting].argmax(axis=0)
        wanted = np.zeros(priority.shape, bool)
        wanted[drawn, waiting], priority[drawn, waiting] = True, 0
        splits = splitter.search(rule, wanted, into=splits)
        usable = splits.score[drawn, waiting] > NO_SPLIT
        attribute[waiting[usable]] = drawn[usable]
        waiting = waiting[~usable & priority[:, waiting].any(axis=0)]
    return _chosen(splitter, splits or splitter.search(rule), attribute)


def _manual(splitter: Splitter, rule: SplitRule, manual: ManualSplit, dataset: Dataset) -> ChosenSplits:
    column = dataset.attributes[manual.attribute]
    splits = splitter.search(rule, (np.arange(len(dataset.attributes)) == manual.attribute)[:, None])
    if splits.score[manual.attribute, 0] == NO_SPLIT:
        raise UserError(f"every row here has the same '{column.name}', so it splits nothing")
    best = _chosen(splitter, splits, np.array([manual.attribute]))
    if manual.threshold is None:
        return best
    values = column.data[dataset.table.rows]
    low = np.unique(values[values <= manual.threshold])
    everything_low = not (values > manual.threshold).any()
    if not len(low) or (everything_low and not np.isnan(values).any()):
        raise UserError(f"a cut at {column.show(manual.threshold)} leaves every row here on one side")
    if everything_low and rule.missing_side:
        best.option[0] = HIGH
    return replace(best, cut=np.array([len(low) - 1 << RANK_SHIFT]), threshold=low[-1:])
