"""The loss of held-out rows at every node of a grown tree, from which each pruned tree's follows."""

from typing import NamedTuple

from whyso.arrays import Array
from whyso.trees.kernels.layout import HIGH_KEY, LOW_KEY, MISSING_KEY, RANK_SHIFT, Records, unowned

SMOOTHED, SQUARES, INHERITED = range(3)


class HeldOut(NamedTuple):
    attributes: Records
    ranks: Array  # [attribute][row]
    targets: Array  # numbers if there are no `weights`, and else classes
    weights: Array
    rows: Array


def add_held_out(
    grown: Records,
    tallies: Array,
    routes: Array,
    route_starts: Array,
    held: HeldOut,
    smoothing: float,
    work: Array,
    nodes: Records,
) -> None:
    """Add each row's Brier score or squared error to the `nodes` it reaches. Routes are in key order."""
    grown, nodes, tallies, work = unowned(grown), unowned(nodes), unowned(tallies), unowned(work)
    attributes, ranks, targets, weights, rows = held
    if len(weights):
        smooth(grown, tallies, weights, smoothing, work)
    for row in rows:
        node, probability = 0, 0.0
        while True:
            if len(weights):
                label, probability = int(targets[row]), probability * work[INHERITED][node]
                for i in range(grown.tally[node], grown.tally[node] + grown.classes[node]):
                    probability = work[SMOOTHED][i] if tallies[0][i] == label else probability
                loss = weights[label] * (1 - 2 * probability + work[SQUARES][node])
            else:
                loss = (targets[row] - grown.average[node]) ** 2
            nodes.held[node] += loss
            if not nodes.children[node]:
                break
            attribute = grown.attribute[node]
            key = ranks[attribute][row]
            if key == attributes.values[attribute]:
                key = MISSING_KEY
            elif attributes.ordered[attribute]:
                low = 2 * key <= (grown.cut[node] >> RANK_SHIFT) + (grown.beyond[node] >> RANK_SHIFT)
                key = LOW_KEY if low else HIGH_KEY
            place, span = route_starts[node], route_starts[node + 1] - route_starts[node]
            while span > 1:
                place += span >> 1 if routes[1][place + (span >> 1)] <= key else 0
                span -= span >> 1
            if routes[1][place] != key:
                nodes.stuck[node] += loss
                break
            node = routes[0][place]


def smooth(grown: Records, tallies: Array, weights: Array, smoothing: float, work: Array) -> None:
    """Work out the probability of each tally's class; and for each node, the sum of squares of all classes'.

    A class that a node lacks has the `INHERITED` share of the probability that it has at the parent.
    """
    labels, counts, smoothed, squares = tallies[0], tallies[1], work[SMOOTHED], work[SQUARES]
    for node in range(len(grown.parent)):
        above, pull = max(grown.parent[node], 0), smoothing if node else 0.0
        first, last, total = grown.tally[node], grown.tally[node] + grown.classes[node], pull
        for i in range(first, last):
            total += counts[i] * weights[labels[i]]
        j, square = grown.tally[above], pull * pull * squares[above]
        for i in range(first, last):
            while labels[j] != labels[i]:  # a child's classes are among its parent's
                j += 1
            own, borrowed = counts[i] * weights[labels[i]], pull * smoothed[j]
            smoothed[i], square = (own + borrowed) / total, square + own * (own + 2 * borrowed)
        squares[node], work[INHERITED][node] = square / (total * total), pull / total
