"""Sending rows down a tree."""

import numpy as np

from whyso.arrays import Floats, Ints, Mask, ranges
from whyso.progress import in_parallel
from whyso.tables.dataset import Dataset
from whyso.tables.schema import require_columns
from whyso.tables.table import Table
from whyso.trees.routing import RoutingTable, coded_like, side_of
from whyso.trees.stats import Moments
from whyso.trees.tree import MISSING_KEY, Tree

CHUNK_CELLS, MIN_CHUNK_ROWS = 1_000_000, 256
MOVING_SHARE = 0.6  # dropping the rows that have stopped costs more than a step
ROW_TOLERANCE = 1e-4  # C4.5's counts are sums of fractions


def apply(tree: Tree, table: Table, start: Ints | None = None) -> Ints:
    """The node where each row of the view stops: a leaf, or a node that has no branch for its value.

    Each sets out from its node in `start`, or from the root.
    """
    used = [tree.attributes[each] for each in tree.used]
    require_columns(table, [column.name for column in used])
    if not used or not len(table):
        return np.zeros(len(table), np.int64)
    routing, slot = RoutingTable.of(tree), np.searchsorted(tree.used, tree.attribute)
    columns = [coded_like(table.column(own.name), own) for own in used]

    def stops(part: slice) -> Ints:
        """All the rows take one step at a time. Those that have stopped drop out, once they are many."""
        rows = table.rows[part]
        is_a_run = (np.diff(rows) == 1).all()  # a slice is quicker to copy
        wanted = slice(rows[0], rows[-1] + 1) if is_a_run else rows
        cells = np.array([data[wanted] for data in columns], np.float64)
        first_cell = slot * len(rows)  # of each node's attribute
        stopped, moving = np.zeros(len(rows), np.int64), np.arange(len(rows))
        nodes: Ints = stopped.copy() if start is None else start[part]
        while len(moving):
            following = routing.step(nodes, cells.take(first_cell.take(nodes) + moving))
            goes_on = following != nodes
            if np.count_nonzero(goes_on) < MOVING_SHARE * len(moving):
                stopped[moving], going = following, goes_on.nonzero()[0]
                moving, following = moving.take(going), following.take(going)
            nodes = following
        return stopped

    parts = _chunks(len(table), len(columns))
    return stops(parts[0]) if len(parts) == 1 else np.concatenate([*in_parallel(stops, parts)])


def pieces(tree: Tree, table: Table) -> tuple[Ints, Ints, Floats]:
    """Where the rows stop, if a missing value may send one down every branch.

    For each piece: its row's place in the view, ascending; its node; and the fraction of the row that it is.
    """
    places, nodes, fractions = np.arange(len(table)), apply(tree, table), np.ones(len(table))
    settled = []
    while (gap := meets_gap(tree, table.view(table.rows[places]), nodes)).any():
        settled.append((places[~gap], nodes[~gap], fractions[~gap]))
        counts = tree.child_count[nodes[gap]]
        children = ranges(tree.first_child[nodes[gap]], counts)
        places, fractions = places[gap].repeat(counts), fractions[gap].repeat(counts) * tree.share[children]
        some = fractions > 0
        places, children, fractions = places[some], children[some], fractions[some]
        nodes = apply(tree, table.view(table.rows[places]), children)
    if not settled:
        return places, nodes, fractions
    settled.append((places, nodes, fractions))
    places, nodes, fractions = map(np.concatenate, zip(*settled, strict=True))
    order = np.argsort(places, kind="stable")
    return places[order], nodes[order], fractions[order]


def meets_gap(tree: Tree, table: Table, nodes: Ints) -> Mask:
    """Which rows have stopped at a split only to go down all its branches."""
    gap = np.zeros(len(table), bool)
    if not tree.shares_missing:
        return gap
    asked = tree.attribute[nodes]
    for attribute in np.unique(asked[asked >= 0]).tolist():
        here, own = asked == attribute, tree.attributes[attribute]
        values = coded_like(table.column(own.name), own)[table.rows[here]]
        gap[here] = np.isnan(values) if own.ordered else values == MISSING_KEY
    return gap


def blend(tree: Tree, table: Table) -> Floats:
    """[row, class]: the probabilities of the rows' pieces, each weighted by its fraction."""
    blended = np.empty((len(table), len(tree.classes)))
    for part in _chunks(len(table), tree.leaves):
        places, nodes, fractions = pieces(tree, table.view(table.rows[part]))
        distinct, inverse = np.unique(nodes, return_inverse=True)
        for label, probabilities in enumerate(tree.probabilities(distinct).T):
            blended[part, label] = np.bincount(places, fractions * probabilities[inverse])
    return blended


def pieces_at(tree: Tree, node: int, table: Table) -> tuple[Ints, Floats]:
    """The rows of a view that reach a node, and the fraction of each that does."""
    rows, fractions = table.rows, np.ones(len(table))
    keys, starts = tree.routes
    for child in tree.path(node)[1:]:
        split = tree.parent[child]
        own = tree.column(split)
        values = coded_like(table.column(own.name), own)[rows]
        row_keys = side_of(values, tree.threshold[split]) if own.ordered else values
        here = np.isin(row_keys, keys[starts[child] : starts[child + 1]])
        if tree.shares_missing and tree.share[child]:
            gap = row_keys == MISSING_KEY
            here |= gap
            fractions[gap] *= tree.share[child]
        rows, fractions = rows[here], fractions[here]
    return rows, fractions


def grown_on(tree: Tree, dataset: Dataset) -> bool:
    """Whether what the tree's leaves know of their rows is true of this dataset."""
    if tree.numeric != dataset.numeric:
        return False
    places, nodes, fractions = pieces(tree, dataset.table)
    is_leaf = tree.attribute < 0
    arrived = np.bincount(nodes, fractions, len(tree))
    if not np.allclose(arrived, tree.rows * is_leaf, rtol=0, atol=ROW_TOLERANCE):
        return False
    if tree.numeric:
        leaves = np.flatnonzero(is_leaf)
        own, found = tree.moments.take(leaves), Moments.of(dataset.numbers, np.searchsorted(leaves, nodes))
        rounding = 1e-9 * float(tree.moments.variance[0]) ** 0.5
        same_means = np.allclose(own.mean, found.mean, rtol=1e-12, atol=rounding)
        return bool(same_means and np.allclose(own.variance, found.variance))
    # For each pair of a leaf and a class, the rows that arrive and the stored count must cancel out.
    counts, classes = tree.counts, len(tree.classes)
    at_leaf = is_leaf[counts.node]
    arriving_pairs = nodes * classes + dataset.classes[places]
    stored_pairs = (counts.node * classes + counts.label)[at_leaf]
    _, pair = np.unique(np.append(arriving_pairs, stored_pairs), return_inverse=True)
    excess = np.bincount(pair, np.append(fractions, -counts.count[at_leaf]))
    return bool((np.abs(excess) < ROW_TOLERANCE).all())


def _chunks(rows: int, cells_a_row: int) -> list[slice]:
    size = max(CHUNK_CELLS // cells_a_row, MIN_CHUNK_ROWS)
    return [slice(first, first + size) for first in range(0, rows, size)]
