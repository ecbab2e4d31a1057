"""Top-down induction, depth first."""

import math

from whyso.trees.kernels.divide import copy, measure, partition, route, share_out
from whyso.trees.kernels.layout import (
    C45_TIE,
    CLASS_MASK,
    CLASS_SHIFT,
    ENTROPY_SHARE,
    LEFT,
    LENGTHS,
    NEVER,
    NO_SPLIT,
    OF_ROW,
    ONE,
    RANK_SHIFT,
    ROW_MASK,
    SHARED,
    Data,
    Grown,
    Records,
    Rule,
    Scratch,
    State,
    child_key,
    unowned,
)
from whyso.trees.kernels.scan import sort
from whyso.trees.kernels.score import entropy_term, size_of
from whyso.trees.kernels.search import choose, search


def grow(
    rule: Rule, data: Data, scratch: Scratch, grown: Grown, count: int, budget: int, limit: int
) -> tuple[int, int, int, int, int]:
    """Grow below the first `count` nodes, the last first. One that has an attribute is split as it says.

    It stops after visiting `budget` rows, or past `limit` nodes, tallies or routes. Gives how many there are
    of those three and of nodes on the stack, and how long the lists must be to go on.
    """
    data, scratch, grown = unowned(data), unowned(scratch), unowned(grown)
    nodes, stack, constant_from = grown.nodes, grown.stack, scratch.constant_from
    for node in range(count):
        stack[node] = node
    waiting, summarised, tallies, routes, visited, needed = count, 0, 0, 0, 0, 0
    while True:
        for node in range(summarised, count):
            tallies = summarise(rule, data, grown, node, tallies, scratch)
        summarised = count
        if not waiting or visited >= budget or (visited and max(count, tallies, routes) > limit):
            return count, tallies, routes, waiting, needed
        waiting -= 1
        node = stack[waiting]
        depth, start, stop, given = (
            nodes.depth[node],
            nodes.start[node],
            nodes.stop[node],
            nodes.attribute[node],
        )
        if given < 0 and not rule.survey and (nodes.state[node] != State.OPEN or depth >= rule.last_depth):
            continue
        visited += stop - start
        for attribute in range(len(constant_from)):
            if constant_from[attribute] >= depth:  # found on another path
                constant_from[attribute] = NEVER
        load_rows(rule, data, nodes, node, scratch)

        if given < 0:
            varies = search(rule, data, grown, node, scratch)
            if rule.survey:
                continue
            if not take_best(rule, data, nodes, node, scratch.splits):
                stuck = State.NO_GAIN if rule.c45 else State.MIN_LEAF
                nodes.state[node] = stuck if varies else State.ALIKE
                continue
            for rival in range(count, add_rivals(rule, data, nodes, node, count, scratch.splits)):
                stack[waiting], waiting, count = rival, waiting + 1, rival + 1

        branches, more_routes = route(rule, data, grown, node, count, routes, scratch)
        length = measure(data.lists[0][start:stop], branches, scratch)
        first = start if length == stop - start else nodes.top[node]
        if first + length >= len(data.lists[0]) and first != start:
            stack[waiting], waiting, needed, budget = node, waiting + 1, first + length + 1, 0
            continue
        divide(rule, data, nodes, node, branches, first, length, count, scratch)
        attribute = nodes.attribute[node]
        if not (rule.binary or data.attributes.ordered[attribute] or rule.missing == SHARED):
            constant_from[attribute] = depth  # each child has one value of it
        for child in range(count + branches - 1, count - 1, -1):
            stack[waiting], waiting = child, waiting + 1
        count, routes = count + branches, more_routes


def summarise(rule: Rule, data: Data, grown: Grown, node: int, tallies: int, scratch: Scratch) -> int:
    """Work out what a node knows of its target, and whether it is a leaf. Gives the tallies so far."""
    nodes, labels, counts, seen = grown.nodes, grown.tallies[0], grown.tallies[1], scratch.by_class[LEFT]
    start, first = nodes.start[node], tallies
    members = data.lists[0][start : nodes.stop[node]]
    for label in range(len(seen)):
        seen[label] = 0
    for i in range(len(members)):
        label = members[i] >> CLASS_SHIFT & CLASS_MASK
        if not seen[label]:
            labels[tallies], tallies = label, tallies + 1
        seen[label] += data.fractions[start + i] if rule.fractional else 1
    if not len(members):
        labels[tallies], tallies = 0, tallies + 1
    sort(labels[first:tallies])
    size, weight, most, terms = 0, 0.0, 0.0, 0.0
    for i in range(first, tallies):
        counts[i] = 0 if rule.numeric else seen[labels[i]]  # numbers are measured from their mean
        own = counts[i] * data.weights[labels[i]] / (ONE if rule.fractional else 1)
        size, weight, most = size + seen[labels[i]], weight + own, max(most, own)
        terms += entropy_term(own)
    nodes.tally[node], nodes.classes[node], nodes.rows[node] = first, tallies - first, size
    nodes.errors[node], nodes.impurity[node] = weight - most, ENTROPY_SHARE * (terms - entropy_term(weight))
    if rule.numeric:
        origin, total, squares = data.numbers[members[0] & ROW_MASK], 0.0, 0.0
        for member in members:
            total += data.numbers[member & ROW_MASK] - origin
        for member in members:
            away = data.numbers[member & ROW_MASK] - origin - total / size
            squares += away * away
        nodes.average[node], nodes.variance[node], nodes.impurity[node] = (
            origin + total / size,
            squares / size,
            squares,
        )
    if nodes.attribute[node] < 0:
        nodes.state[node] = leaf_state(rule, nodes, node)
    return tallies


def leaf_state(rule: Rule, nodes: Records, node: int) -> State:
    if not nodes.rows[node]:
        return State.EMPTY
    if nodes.variance[node] == 0 if rule.numeric else nodes.errors[node] < C45_TIE:
        return State.PURE
    if nodes.depth[node] >= rule.max_depth:
        return State.MAX_DEPTH
    if nodes.rows[node] < size_of(rule, 2 * rule.min_leaf):
        return State.MIN_LEAF
    return State.PRUNED if nodes.errors[node] + nodes.impurity[node] <= rule.ccp_alpha else State.OPEN


def load_rows(rule: Rule, data: Data, nodes: Records, node: int, scratch: Scratch) -> None:
    """Each row's fraction at this node, or its target in standard deviations from the node's mean."""
    members, of_row = data.lists[0], scratch.spare[OF_ROW]
    if rule.fractional:
        for i in range(nodes.start[node], nodes.stop[node]):
            of_row[members[i] & ROW_MASK] = data.fractions[i]
    elif rule.numeric:
        mean, scale = (
            nodes.average[node],
            ONE / math.sqrt(nodes.variance[node]) if nodes.variance[node] else 0.0,
        )
        for member in members[nodes.start[node] : nodes.stop[node]]:
            of_row[member & ROW_MASK] = int((data.numbers[member & ROW_MASK] - mean) * scale)


def take_best(rule: Rule, data: Data, nodes: Records, node: int, splits: Records) -> bool:
    """Give the node the best split that is not taken yet, if there is one."""
    attribute = choose(rule, data, splits)
    if attribute < 0:
        return False
    nodes.state[node], nodes.attribute[node] = State.SPLIT, attribute
    nodes.cut[node], nodes.option[node] = splits.cut[attribute], splits.option[attribute]
    splits.score[attribute] = NO_SPLIT
    return True


def add_rivals(rule: Rule, data: Data, nodes: Records, node: int, count: int, splits: Records) -> int:
    """Look ahead: copies of the node and of its rows get the next best splits. Gives the number of nodes."""
    start, stop, depth, key = nodes.start[node], nodes.stop[node], nodes.depth[node], nodes.key[node]
    if len(data.hints) and depth + 1 < rule.lookahead:
        for attribute in range(len(splits.score)):
            hinted = False
            for i in range(0, len(data.hints), 2):
                hinted |= data.hints[i] == key and data.hints[i + 1] == attribute
            splits.score[attribute] = splits.score[attribute] if hinted else NO_SPLIT
    for _ in range(rule.lookahead - depth - 1):
        top = nodes.top[node]
        new_node(nodes, count, -1, depth, key, top, top + stop - start, top + stop - start)
        if not take_best(rule, data, nodes, count, splits):
            break
        for slot in range(len(data.lists)):
            copy(data.lists[slot][start:stop], data.lists[slot][top:])
        nodes.original[count], nodes.top[node], count = node, nodes.top[count], count + 1
    return count


def divide(
    rule: Rule,
    data: Data,
    nodes: Records,
    node: int,
    branches: int,
    first: int,
    length: int,
    count: int,
    scratch: Scratch,
) -> None:
    """Make the children, whose rows are to lie from `first` on: in their parent's place, or above `top`."""
    start, stop, lengths = nodes.start[node], nodes.stop[node], scratch.spare[LENGTHS]
    for slot in range(len(data.lists)):
        entries = data.lists[slot][start:stop]
        if first != start:
            partition(entries, branches, data.lists[slot][first:], scratch)
        elif not slot or rule.fractional or (entries[0] ^ entries[len(entries) - 1]) >> RANK_SHIFT:
            partition(entries, branches, entries, scratch)  # of a constant, only the rank is ever read again
    if rule.fractional:
        share_out(data.lists[0][first : first + length], branches, data.fractions[first:], scratch)
    top = max(nodes.top[node], first + length)
    for branch in range(branches):
        key = child_key(nodes.key[node], nodes.attribute[node], branch)
        new_node(nodes, count + branch, node, nodes.depth[node] + 1, key, first, first + lengths[branch], top)
        first += lengths[branch]


def new_node(
    nodes: Records, node: int, parent: int, depth: int, key: int, start: int, stop: int, top: int
) -> None:
    nodes.parent[node], nodes.depth[node], nodes.key[node] = parent, depth, key
    nodes.start[node], nodes.stop[node], nodes.top[node] = start, stop, top
    nodes.original[node] = nodes.attribute[node] = -1
    nodes.cut[node] = nodes.beyond[node] = 0
