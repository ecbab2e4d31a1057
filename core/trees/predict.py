"""Sending rows down a tree."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from whyso.arrays import Array, Ints
from whyso.errors import UserError
from whyso.progress import in_parallel
from whyso.tables.schema import require_columns
from whyso.tables.table import Column, Table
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


def apply(tree: Tree, table: Table) -> Ints:
    """The node where each row of the view stops: a leaf, or a node that has no branch for its value."""
    require_columns(table, [tree.attributes[each].name for each in tree.used])
    if not tree.used or not len(table):
        return np.zeros(len(table), np.int64)
    routing = _routing_tables.get(tree) or _routing_tables.setdefault(tree, RoutingTable.of(tree))
    columns = [
        _coded_like(table.column(tree.attributes[each].name), tree.attributes[each]) for each in tree.used
    ]
    slot = np.searchsorted(tree.used, tree.attribute)

    def chunk(rows: Ints) -> Ints:
        values = np.array([data[rows] for data in columns], np.float64).ravel()
        stopped, moving = np.zeros(len(rows), np.int64), np.arange(len(rows))
        node: Ints = stopped.copy()
        offset = slot * len(rows)
        while len(moving):
            following = _step(tree, routing, node, values[offset[node] + moving])
            if (done := following == node).any():
                stopped[moving[done]] = node[done]
                moving, following = moving[~done], following[~done]
            node = following
        return stopped

    size = max(CHUNK_CELLS // len(columns), 256)
    if len(table) <= size:
        return chunk(table.rows)
    return np.concatenate(list(in_parallel(chunk, np.array_split(table.rows, -(-len(table) // size)))))


def predict(tree: Tree, table: Table) -> Ints:
    """Each row's class, as an index into `tree.counts.classes`."""
    return tree.counts.majority[apply(tree, table)]


def rows_at(tree: Tree, node: int, table: Table) -> Ints:
    """The rows of a view that reach a node."""
    rows, (keys, starts) = table.rows, tree.routes
    for child in tree.path(node)[1:]:
        own, threshold = tree.column(tree.parent[child]), tree.threshold[tree.parent[child]]
        values = _coded_like(table.column(own.name), own)[rows]
        rows = rows[
            np.isin(
                _side(values, threshold) if own.ordered else values, keys[starts[child] : starts[child + 1]]
            )
        ]
    return rows


def _side(values: Array, threshold: Array) -> Ints:
    return np.where(values <= threshold, LOW_KEY, np.where(values > threshold, HIGH_KEY, MISSING_KEY))


def _step(tree: Tree, routing: RoutingTable, node: Ints, values: Array) -> Ints:
    following: Ints = routing.sides[3 * node + 1 + _side(values, tree.threshold[node])]
    if len(routing.keys) and len(by_value := np.flatnonzero(routing.nominal[node])):
        wanted = node[by_value] << KEY_BITS | values[by_value].astype(np.int64) + 1
        place = np.searchsorted(routing.keys, wanted).clip(max=len(routing.keys) - 1)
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
