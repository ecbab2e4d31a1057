"""Sending a node's rows to its children, once its split is chosen."""

from whyso.arrays import Array
from whyso.trees.kernels.layout import (
    APART,
    CURSORS,
    HIGH_KEY,
    LENGTHS,
    LOW,
    MISSING_KEY,
    MOVED,
    MOVED_SIZES,
    OF_RANK,
    OF_ROW,
    RANK_SHIFT,
    ROW_MASK,
    SHARED,
    Data,
    Grown,
    Rule,
    Scratch,
)
from whyso.trees.kernels.scan import ends_value, entries_at
from whyso.trees.kernels.score import order_values

EVERY_CHILD = -1  # where a row with a missing value goes under C4.5


def route(
    rule: Rule, data: Data, grown: Grown, node: int, first: int, routes: int, scratch: Scratch
) -> tuple[int, int]:
    """Fill in each row's branch, and the routes to children numbered from `first`.

    Gives the number of branches, and of routes so far.
    """
    nodes, of_rank, of_row = grown.nodes, scratch.spare[OF_RANK], scratch.child_of_row
    attribute, start, stop = nodes.attribute[node], nodes.start[node], nodes.stop[node]
    classes = grown.tallies[0][nodes.tally[node] : nodes.tally[node] + nodes.classes[node]]
    entries = entries_at(rule, data, attribute, start, stop, classes, scratch)
    ordered, binned = data.attributes.ordered[attribute], data.attributes.binned[attribute]
    missing, cut, option = (
        data.attributes.values[attribute],
        nodes.cut[node] >> RANK_SHIFT,
        nodes.option[node],
    )
    keys, grouped = entries.keys, rule.binary and not ordered
    every_value = rule.missing == SHARED and not ordered
    if grouped:
        order = order_values(rule, data, entries, option, scratch)
        for place in range(len(order)):
            of_rank[keys[order[place] & ROW_MASK] >> RANK_SHIFT] = int(place > cut)

    branches, branch, last_key, nodes.beyond[node] = 0, -1, MISSING_KEY - 1, nodes.cut[node]
    for i in range(len(keys)):
        rank = keys[i] >> RANK_SHIFT
        key = MISSING_KEY if rank == missing else int(rank > cut) if ordered else rank
        if key != last_key:
            if ordered and key == HIGH_KEY:
                nodes.beyond[node] = keys[i]
            if rule.missing == SHARED:
                branch = EVERY_CHILD if key == MISSING_KEY else key
            elif grouped:
                branch = of_rank[rank]
            elif ordered and key == MISSING_KEY and option != APART:
                branch = int(option != LOW)
            else:
                branch += 1
            if branch != EVERY_CHILD and not every_value:
                grown.routes[0][routes], grown.routes[1][routes] = first + branch, key
                routes += 1
            branches, last_key = max(branches, branch + 1), key
        if not binned:
            of_row[keys[i] & ROW_MASK] = branch
        elif ends_value(keys, i):
            of_rank[rank] = branch
    if binned:
        bins = data.bins[data.attributes.slot[attribute]]
        for member in data.lists[0][start:stop]:
            of_row[member & ROW_MASK] = of_rank[bins[member & ROW_MASK]]
    if every_value:
        for branch in range(missing):
            grown.routes[0][routes + branch], grown.routes[1][routes + branch] = first + branch, branch
        return missing, routes + missing
    return branches, routes


def measure(members: Array, branches: int, scratch: Scratch) -> int:
    """Fill in how many entries each branch gets. Gives their total, which shared rows add to."""
    lengths, of_row, shared, total = scratch.spare[LENGTHS], scratch.child_of_row, 0, 0
    for branch in range(branches):
        lengths[branch] = 0
    for member in members:
        branch = of_row[member & ROW_MASK]
        if branch == EVERY_CHILD:
            shared += 1
        else:
            lengths[branch] += 1
    for branch in range(branches):
        lengths[branch] += shared if lengths[branch] else 0
        total += lengths[branch]
    return total


def partition(entries: Array, branches: int, target: Array, scratch: Scratch) -> None:
    """Write the entries to the start of `target`, which may be themselves, by branch and in their order."""
    of_row, moved = scratch.child_of_row, scratch.spare[MOVED]
    lengths, cursors, in_place = scratch.spare[LENGTHS], scratch.spare[CURSORS], len(target) == len(entries)
    low = high = 0
    if in_place and branches == 2:  # with no jump that depends on the data
        for entry in entries:
            side = of_row[entry & ROW_MASK]
            target[low & ROW_MASK] = moved[high & ROW_MASK] = entry
            low, high = low + 1 - side, high + side
    else:
        for branch in range(branches):
            cursors[branch], high = high, high + lengths[branch]
        out = moved if in_place else target
        for entry in entries:
            own = of_row[entry & ROW_MASK]
            for branch in range(max(own, 0), branches if own == EVERY_CHILD else own + 1):
                if lengths[branch]:
                    out[cursors[branch]] = entry
                    cursors[branch] += 1
    if in_place:
        copy(moved[:high], target[low:])


def share_out(members: Array, branches: int, fractions: Array, scratch: Scratch) -> None:
    """The fraction of each of the children's `members`: a shared row goes by the weight of the other rows."""
    of_row, fraction_of = scratch.child_of_row, scratch.spare[OF_ROW]
    lengths, known, total = scratch.spare[LENGTHS], scratch.spare[MOVED_SIZES], 0
    for branch in range(branches):
        known[branch] = 0
    for member in members:
        branch = of_row[member & ROW_MASK]
        if branch != EVERY_CHILD:
            known[branch] += fraction_of[member & ROW_MASK]
            total += fraction_of[member & ROW_MASK]
    first = 0
    for branch in range(branches):
        for i in range(first, first + lengths[branch]):
            whole = fractions[i] = fraction_of[members[i] & ROW_MASK]
            if of_row[members[i] & ROW_MASK] == EVERY_CHILD:
                fractions[i] = max(int(whole * (known[branch] / total) + 0.5), 1)
        first += lengths[branch]


def copy(source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] = source[i]
