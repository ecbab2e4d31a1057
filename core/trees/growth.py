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
from whyso.trees.splitter import Division, Splitter, make_rule
from whyso.trees.tree import State, Tree, child_keys, mix, starts_of


@dataclass(frozen=True)
class ManualSplit:
    """A split chosen by hand. With no threshold, a numeric attribute is cut where it scores best."""

    attribute: int
    threshold: float | None = None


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
    tally_size: Ints
    tally_class: Ints
    tally_count: Ints
    route_child: Ints
    route_key: Ints

    open_rows: int  # how many rows are still on their way to a leaf


def root_only(dataset: Dataset, params: TreeParams) -> Tree:
    """The root alone."""
    counts = np.bincount(dataset.classes, minlength=len(dataset.target.labels))
    present = np.flatnonzero(counts)
    weights = len(dataset) / len(present) / counts.clip(min=1) if params.balance else np.ones(len(counts))
    zero, none = np.zeros(1, np.int64), np.zeros(0, np.int64)
    state = _leaf_state(np.array([len(present)]), np.array([len(dataset)]), zero, params)
    return Tree(
        dataset.attributes,
        dataset.target.labels,
        weights,
        parent=zero - 1,
        depth=zero,
        key=np.zeros(1, np.uint64),
        state=state,
        attribute=zero - 1,
        threshold=np.full(1, np.nan),
        pruned_leaves=zero,
        pruned_errors=np.zeros(1),
        tally_start=np.array([0, len(present)]),
        tally_class=present,
        tally_count=counts[present],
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
    choice: ManualSplit | None = None,
) -> Iterator[Level]:
    """Grow below some leaves, by default the open ones. A `choice` is the first split of a single leaf."""
    rows = dataset.table.rows
    nodes = tree.open if nodes is None else nodes
    if len(tree) > 1:
        reached = apply(tree, dataset.table)
        here = np.isin(reached, nodes)
        rows = rows[here]
        nodes, node_of_row = np.unique(reached[here], return_inverse=True)
    if not len(nodes):
        return
    labels = dataset.target.codes[rows]
    splitter = Splitter(dataset.attributes, rows, labels, len(tree.classes), engine, progress)
    if len(nodes) > 1:
        splitter.assign(node_of_row)
    min_leaf = 1 if choice else params.min_leaf
    rule = make_rule(params.criterion, params.preset == "auto", min_leaf, tree.weights, len(rows))
    depth, key, size = tree.depth[nodes], tree.key[nodes], len(tree)
    while len(nodes):
        if choice:
            attribute, cut, option, threshold = _as_chosen(splitter, rule, choice, dataset, rows)
        else:
            attribute, splits = (
                _draw(splitter, rule, mix(key, params.seed))
                if params.preset == "random"
                else _best(splitter, rule)
            )
            cut, option = (_picked(each, attribute) for each in splits[1:])
            threshold = splitter.thresholds(attribute, cut)
        division = splitter.divide(rule, attribute, cut, option)
        if rule.two_way and not (choice and choice.threshold is not None):
            numeric = np.array([column.kind == "numeric" for column in dataset.attributes] + [False])[
                attribute
            ]
            threshold = np.where(numeric, _between(threshold, splitter.next_values(attribute)), threshold)
        stuck = np.where(splitter.varies.any(axis=0), State.MIN_LEAF, State.ALIKE)
        state = np.where(attribute < 0, stuck, State.SPLIT_BY_HAND if choice else State.SPLIT)

        parent, classes = division.parent, np.diff(division.tally_start)
        real = attribute[parent] >= 0
        branch = np.arange(len(parent)) - np.searchsorted(parent, parent)
        depth, key = depth[parent] + 1, child_keys(key[parent], attribute[parent], branch)
        child_state = _leaf_state(classes, division.size, depth, params)
        going_on, ids = real & (child_state == State.OPEN), size + np.cumsum(real) - 1
        yield Level(
            *(nodes, state, attribute, threshold),
            *(nodes[parent[real]], depth[real], key[real], child_state[real]),
            *_tallies(division, classes, real),
            *(ids[division.route_child], division.route_key),
            open_rows=int(division.size[going_on].sum()),
        )
        nodes, depth, key, size = ids[going_on], depth[going_on], key[going_on], size + int(real.sum())
        if len(nodes):
            splitter.advance(division, going_on)
        choice, rule = None, rule._replace(min_leaf=min(params.min_leaf, len(rows)))


def extend(tree: Tree, levels: Sequence[Level]) -> Tree:
    """The tree with these rounds of its growth."""
    if not levels:
        return tree

    def joined(own: Array, name: str) -> Array:
        return np.concatenate([own, *(getattr(level, name) for level in levels)], dtype=own.dtype)

    def padded(own: Array, value: float) -> Array:
        return np.concatenate([own, np.full(len(parent) - len(tree), value, own.dtype)])

    parent, nodes = joined(tree.parent, "parent"), joined(tree.parent[:0], "nodes")
    state, attribute, threshold = (
        joined(tree.state, "child_state"),
        padded(tree.attribute, -1),
        padded(tree.threshold, np.nan),
    )
    for name, values in (("state", state), ("attribute", attribute), ("threshold", threshold)):
        values[nodes] = joined(values[:0], name)
    return replace(
        tree,
        parent=parent,
        depth=joined(tree.depth, "depth"),
        key=joined(tree.key, "key"),
        state=state,
        attribute=attribute,
        threshold=threshold,
        pruned_leaves=padded(tree.pruned_leaves, 0),
        pruned_errors=padded(tree.pruned_errors, 0),
        tally_start=starts_of(joined(np.diff(tree.tally_start), "tally_size")),
        tally_class=joined(tree.tally_class, "tally_class"),
        tally_count=joined(tree.tally_count, "tally_count"),
        route_child=joined(tree.route_child, "route_child"),
        route_key=joined(tree.route_key, "route_key"),
    )


def full_tree(dataset: Dataset, params: TreeParams, engine: Engine, progress: Progress) -> Tree:
    """Grown as far as the recipe allows, and not pruned."""
    root = root_only(dataset, params)
    return extend(root, list(grow(root, dataset, params, engine, progress)))


def _leaf_state(classes: Ints, rows: Ints, depth: Ints, params: TreeParams) -> Ints:
    state = np.where(rows < 2 * params.min_leaf, State.MIN_LEAF, State.OPEN)
    if params.max_depth is not None:
        state[depth >= params.max_depth] = State.MAX_DEPTH
    state[classes == 1] = State.PURE
    return state


def _between(low: Floats, high: Floats) -> Floats:
    """A short number near the middle of each gap, so that a new value goes with the side it is nearer to.

    It has no more decimals than the two ends, so the cut between 12 and 13 stays at 12.
    """
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.arange(16)[:, None]
        exact = (np.round(low * scale) / scale == low) & (np.round(high * scale) / scale == high)
        scale = 10.0 ** (exact | ((high - low) * scale >= 10)).argmax(axis=0)
        middle = np.floor((low / 2 + high / 2) * scale + 1e-6) / scale + 0.0
    return np.where((low <= middle) & (middle < high), middle, low)


def _tallies(division: Division, sizes: Ints, real: Array) -> tuple[Ints, Ints, Ints]:
    kept = np.repeat(real, sizes)
    return sizes[real], division.tally_class[kept], division.tally_count[kept]


def _picked(values: Array, attribute: Ints) -> Array:
    return (
        values[attribute, np.arange(len(attribute))]
        if len(values)
        else np.zeros(len(attribute), values.dtype)
    )


def _best(splitter: Splitter, rule: SplitRule) -> tuple[Ints, Splits]:
    """Of attributes that tie, the earlier wins."""
    splits = splitter.search(rule)
    best = splits.score.max(axis=0, initial=NO_SPLIT)
    first = (splits.score >= best - TIE).argmax(axis=0) if len(splits.score) else 0
    return np.where(best > NO_SPLIT, first, -1), splits


def _draw(splitter: Splitter, rule: SplitRule, keys: Array) -> tuple[Ints, Splits]:
    """Each node tries the attributes in an order of its own, which depends only on the seed and its path."""
    attributes, nodes = splitter.varies.shape
    lots = (mix(keys, np.arange(attributes)[:, None]) | np.uint64(1)) * splitter.varies
    chosen, waiting = np.full(nodes, -1), np.flatnonzero(lots.any(axis=0))
    found = None
    while len(waiting):
        drawn = lots[:, waiting].argmax(axis=0)
        wanted = np.zeros(lots.shape, bool)
        wanted[drawn, waiting], lots[drawn, waiting] = True, 0
        found = splitter.search(rule, wanted, into=found)
        usable = found.score[drawn, waiting] > NO_SPLIT
        chosen[waiting[usable]] = drawn[usable]
        waiting = waiting[~usable & lots[:, waiting].any(axis=0)]
    return chosen, found or splitter.search(rule)


def _as_chosen(
    splitter: Splitter, rule: SplitRule, choice: ManualSplit, dataset: Dataset, rows: Ints
) -> tuple[Ints, Ints, Ints, Floats]:
    attribute, column = np.array([choice.attribute]), dataset.attributes[choice.attribute]
    splits = splitter.search(rule, (np.arange(len(dataset.attributes)) == choice.attribute)[:, None])
    score, cut, option = (_picked(each, attribute) for each in splits)
    if score[0] == NO_SPLIT:
        raise UserError(f"every row here has the same '{column.name}', so it splits nothing")
    if choice.threshold is None:
        return attribute, cut, option, splitter.thresholds(attribute, cut)
    values = column.data[rows]
    low = np.unique(values[values <= choice.threshold])
    everything_low = not (values > choice.threshold).any()
    if not len(low) or (everything_low and not np.isnan(values).any()):
        raise UserError(f"a cut at {column.show(choice.threshold)} leaves every row here on one side")
    if everything_low and rule.two_way:
        option[0] = HIGH
    return attribute, np.array([len(low) - 1 << RANK_SHIFT]), option, low[-1:]
