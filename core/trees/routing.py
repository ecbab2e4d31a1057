"""Which child of a split a value goes to, for many rows at once."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from whyso.arrays import Array, Floats, Ints, Mask
from whyso.errors import UserError
from whyso.tables.table import Column
from whyso.trees.synonyms import codes_of, with_gap_routes
from whyso.trees.tree import HIGH_KEY, LOW_KEY, MISSING_KEY, Tree

KEY_BITS = 32
SIDES = 3  # missing, low and high


@dataclass(frozen=True)
class RoutingTable:
    """A tree's routes as arrays. A route's key is shifted by one here, so that a gap's is 0."""

    threshold: Floats
    by_side: Ints  # [SIDES x node + shifted key]: a numeric split's child, or the node itself if it has none
    is_nominal: Mask  # for each node
    nominal_keys: Ints  # sorted; each is a node and a shifted key in one number
    nominal_children: Ints

    @classmethod
    def of(cls, tree: Tree) -> "RoutingTable":
        if tree not in _routing_tables:
            _routing_tables[tree] = cls._built(with_gap_routes(tree))
        return _routing_tables[tree]

    @classmethod
    def _built(cls, tree: Tree) -> "RoutingTable":
        is_nominal = (tree.attribute >= 0) & np.isnan(tree.threshold)
        child, parent, shifted_key = tree.route_child, tree.parent[tree.route_child], tree.route_key + 1
        nominal = is_nominal[parent]
        by_side = np.repeat(np.arange(len(tree)), SIDES)
        by_side[(SIDES * parent + shifted_key)[~nominal]] = child[~nominal]
        keys = (parent << KEY_BITS | shifted_key)[nominal]
        order = np.argsort(keys)
        return cls(tree.threshold, by_side, is_nominal, keys[order], child[nominal][order])

    def step(self, nodes: Ints, values: Floats) -> Ints:
        """The child that each value leads to from its node, or that node if no branch takes the value."""
        threshold = self.threshold.take(nodes)
        shifted_side = (values <= threshold).view(np.uint8) + 2 * (values > threshold).view(np.uint8)
        following: Ints = self.by_side.take(SIDES * nodes + shifted_side)
        if len(self.nominal_keys) and len(rows := np.flatnonzero(self.is_nominal.take(nodes))):
            wanted = nodes[rows] << KEY_BITS | values[rows].astype(np.int64) + 1
            place = self.nominal_keys[:-1].searchsorted(wanted)
            found = self.nominal_keys[place] == wanted
            following[rows] = np.where(found, self.nominal_children[place], nodes[rows])
        return following


_routing_tables = WeakKeyDictionary[Tree, RoutingTable]()
_recoded = WeakKeyDictionary[Column, tuple[Column, Array]]()  # the tree's column, and the data in its codes


def side_of(values: Floats, threshold: float) -> Ints:
    """Each number's route key."""
    return np.where(values <= threshold, LOW_KEY, np.where(values > threshold, HIGH_KEY, MISSING_KEY))


def coded_like(column: Column, own: Column) -> Array:
    """A column's data, with words coded as in the tree's `own` column. Unseen words share the next code."""
    if column.ordered != own.ordered:
        raise UserError(f"the tree takes '{own.name}' as {own.kind}, but here it is {column.kind}")
    if own.ordered or column.values is own.values or column.values == own.values:
        return column.data
    coded_for, data = _recoded.get(column, (None, column.data))
    if coded_for is not own:
        data = np.array([*codes_of(own, column.values), MISSING_KEY], np.int32)[column.data]
        _recoded[column] = own, data
    return data
