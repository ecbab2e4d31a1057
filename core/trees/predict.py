"""Sending rows down a tree."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from whyso.arrays import Array, Floats, Ints, Mask
from whyso.errors import UserError
from whyso.progress import in_parallel
from whyso.tables.dataset import Dataset
from whyso.tables.schema import require_columns
from whyso.tables.table import Column, Table
from whyso.trees.stats import Moments, ranges
from whyso.trees.tree import HIGH_KEY, LOW_KEY, MISSING_KEY, Tree

CHUNK_CELLS = 1_000_000
KEY_BITS = 32


@dataclass(frozen=True)
class RoutingTable:
    """A tree's routes, arranged for looking up many rows at once."""

    sides: Ints  # [3 x node + key + 1]: the child for missing, low and high; the node itself if it has none
    keys: Ints  # of nominal splits: node and key in one sorted number
    children: Ints
    nominal: Array  # for each node

    @classmethod
    def of(cls, tree: Tree) -> "RoutingTable":
        nominal = (tree.attribute >= 0) & np.isnan(tree.threshold)
        parent = tree.parent[tree.route_child]
        by_value = nominal[parent]
        sides = np.repeat(np.arange(len(tree)), 3)
        sides[3 * parent[~by_value] + tree.route_key[~by_value] + 1] = tree.route_child[~by_value]
        keys = parent[by_value] << KEY_BITS | tree.route_key[by_value] + 1
        order = np.argsort(keys)
        return cls(sides, keys[order], tree.route_child[by_value][order], nominal)


_routing_tables = WeakKeyDictionary[Tree, RoutingTable]()


def apply(tree: Tree, table: Table, start: Ints | None = None) -> Ints:
    """The node where each row of the view stops: a leaf, or a node that has no branch for its value.

    Each sets out from its node in `start`, or from the root.
    """
    require_columns(table, [tree.attributes[each].name for each in tree.used])
    if not tree.used or not len(table):
        return np.zeros(len(table), np.int64)
    routing = _routing_tables.get(tree) or _routing_tables.setdefault(tree, RoutingTable.of(tree))
    columns = [
        _coded_like(table.column(tree.attributes[each].name), tree.attributes[each]) for each in tree.used
    ]
    slot = np.searchsorted(tree.used, tree.attribute)

    def chunk(part: slice) -> Ints:
        rows = table.rows[part]
        values = np.array([data[rows] for data in columns], np.float64).ravel()
        stopped, moving = np.zeros(len(rows), np.int64), np.arange(len(rows))
        node: Ints = stopped.copy() if start is None else start[part]
        offset = slot * len(rows)
        while len(moving):
            following = _step(tree, routing, node, values[offset[node] + moving])
            if (done := following == node).any():
                stopped[moving[done]] = node[done]
                moving, following = moving[~done], following[~done]
            node = following
        return stopped

    size = max(CHUNK_CELLS // len(columns), 256)
    parts = [slice(first, first + size) for first in range(0, len(table), size)]
    return np.concatenate([*(in_parallel if len(parts) > 1 else map)(chunk, parts)])


def pieces(tree: Tree, table: Table) -> tuple[Ints, Ints, Floats]:
    """Where the rows stop, if a missing value may send one down every branch.

    For each piece: its row's place in the view, ascending; its node; and the fraction of the row that it is.
    """
    places, nodes, fractions, found = np.arange(len(table)), apply(tree, table), np.ones(len(table)), []
    while (gap := meets_gap(tree, table.view(table.rows[places]), nodes)).any():
        found.append((places[~gap], nodes[~gap], fractions[~gap]))
        counts = tree.child_count[nodes[gap]]
        children = ranges(tree.first_child[nodes[gap]], counts)
        places, fractions = places[gap].repeat(counts), fractions[gap].repeat(counts) * tree.share[children]
        some = fractions > 0
        places, children, fractions = places[some], children[some], fractions[some]
        nodes = apply(tree, table.view(table.rows[places]), children)
    if not found:
        return places, nodes, fractions
    places, nodes, fractions = map(np.concatenate, zip(*found, (places, nodes, fractions), strict=True))
    order = np.argsort(places, kind="stable")
    return places[order], nodes[order], fractions[order]


def meets_gap(tree: Tree, table: Table, nodes: Ints) -> Mask:
    """Which rows have stopped at a split only to go down all its branches."""
    gap, asked = np.zeros(len(table), bool), tree.attribute[nodes]
    for attribute in np.unique(asked[asked >= 0]).tolist() if tree.shares_missing else ():
        here = asked == attribute
        gap[here] = table.column(tree.attributes[attribute].name).missing(table.rows[here])
    return gap


def blend(tree: Tree, table: Table) -> Floats:
    """[row, class]: the probabilities of the rows' pieces, each weighted by its fraction."""
    blended, size = [np.zeros((0, len(tree.classes)))], max(CHUNK_CELLS // tree.leaves, 256)
    for first in range(0, len(table), size):
        places, nodes, fractions = pieces(tree, table.view(table.rows[first : first + size]))
        distinct, inverse = np.unique(nodes, return_inverse=True)
        sums = [np.bincount(places, fractions * each[inverse]) for each in tree.probabilities(distinct).T]
        blended.append(np.stack(sums, axis=1))
    return np.concatenate(blended)


def grown_on(tree: Tree, dataset: Dataset) -> bool:
    """Whether what the tree's leaves know of their rows is true of this dataset."""
    places, nodes, fractions = pieces(tree, dataset.table)
    leaves, size = np.flatnonzero(tree.attribute < 0), len(tree)
    if tree.numeric != dataset.numeric or not np.allclose(
        np.bincount(nodes, fractions, size), tree.rows * (tree.attribute < 0), rtol=0, atol=1e-4
    ):
        return False
    if tree.numeric:
        own, found = tree.moments.take(leaves), Moments.of(dataset.numbers, np.searchsorted(leaves, nodes))
        close = {"rtol": 1e-12, "atol": 1e-9 * float(tree.moments.variance[0]) ** 0.5}
        return bool(np.allclose(own.mean, found.mean, **close) and np.allclose(own.variance, found.variance))
    counts, classes = tree.counts, len(tree.classes)
    at_leaf = tree.attribute[counts.node] < 0
    cells = np.append(
        nodes * classes + dataset.classes[places], (counts.node * classes + counts.label)[at_leaf]
    )
    excess = np.bincount(
        np.unique(cells, return_inverse=True)[1], np.append(fractions, -counts.count[at_leaf])
    )
    return bool((np.abs(excess) < 1e-4).all())


def pieces_at(tree: Tree, node: int, table: Table) -> tuple[Ints, Floats]:
    """The rows of a view that reach a node, and the fraction of each that does."""
    rows, fractions, (keys, starts) = table.rows, np.ones(len(table)), tree.routes
    for child in tree.path(node)[1:]:
        own, threshold = tree.column(tree.parent[child]), tree.threshold[tree.parent[child]]
        values = _coded_like(table.column(own.name), own)[rows]
        sides = _side(values, threshold) if own.ordered else values
        here = np.isin(sides, keys[starts[child] : starts[child + 1]])
        if tree.shares_missing and tree.share[child]:
            here |= (gap := sides == MISSING_KEY)
            fractions[gap] *= tree.share[child]
        rows, fractions = rows[here], fractions[here]
    return rows, fractions


def _side(values: Array, threshold: Array) -> Ints:
    return np.where(values <= threshold, LOW_KEY, np.where(values > threshold, HIGH_KEY, MISSING_KEY))


def _step(tree: Tree, routing: RoutingTable, node: Ints, values: Array) -> Ints:
    following: Ints = routing.sides[3 * node + 1 + _side(values, tree.threshold[node])]
    if len(routing.keys) and len(by_value := np.flatnonzero(routing.nominal[node])):
        wanted = node[by_value] << KEY_BITS | values[by_value].astype(np.int64) + 1
        place = routing.keys[:-1].searchsorted(wanted)
        following[by_value] = np.where(routing.keys[place] == wanted, routing.children[place], node[by_value])
    return following


def _coded_like(column: Column, own: Column) -> Array:
    """A column's data with words coded as the tree codes them."""
    if column.ordered != own.ordered:
        raise UserError(f"the tree takes '{own.name}' as {own.kind}, but here it is {column.kind}")
    if own.ordered or column.values is own.values or column.values[: len(own.values)] == own.values:
        return column.data
    codes = [len(own.values) if (code := own.code(value)) is None else code for value in column.values]
    return np.array([*codes, MISSING_KEY])[column.data]
