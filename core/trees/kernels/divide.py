"""Sending a frontier's rows to its children, once each node's split is chosen."""

from whyso.arrays import Array
from whyso.trees.kernels.layout import (
    APART,
    CLASS_MASK,
    CLASS_SHIFT,
    LOW,
    RANK_SHIFT,
    ROW_MASK,
    Attributes,
    Children,
    Frontier,
    Scratch,
    SplitRule,
)
from whyso.trees.kernels.scan import entries_at, partition, sort
from whyso.trees.kernels.score import order_values


def divide(
    rule: SplitRule,
    attributes: Attributes,
    frontier: Frontier,
    chosen: Array,
    cuts: Array,
    options: Array,
    children: Children,
    scratch: Scratch,
) -> tuple[int, int]:
    """`chosen` is each node's attribute, or -1. Gives the number of children and of routes."""
    first, routes, of_row, of_rank = 0, 0, children.of_row, children.of_rank
    for node in range(len(chosen)):
        attribute, members = chosen[node], frontier.members[frontier.start[node] : frontier.start[node + 1]]
        if attribute < 0:
            for member in members:
                of_row[member & ROW_MASK] = first
            children.parent[first], children.size[first] = node, len(members)
            first += 1
            continue

        entries = entries_at(attributes, attribute, frontier, node, scratch)
        counted, ordered = attributes.binned[attribute], attributes.ordered[attribute]
        missing, cut, option = attributes.values[attribute], cuts[node] >> RANK_SHIFT, options[node]
        if rule.binary and not ordered:
            order = order_values(rule, entries, counted, option, scratch)
            for place in range(len(order)):
                of_rank[entries[order[place] & ROW_MASK] >> RANK_SHIFT] = first + (place > cut)

        stop, child, last_key, children.beyond[node] = first, first - 1, -2, cuts[node]
        for entry in entries:
            rank = entry >> RANK_SHIFT
            key = -1 if rank == missing else int(rank > cut) if ordered else rank
            if key != last_key:
                if key == 1:
                    children.beyond[node] = entry
                if rule.binary and not ordered:
                    child = of_rank[rank]
                elif key < 0 and ordered and option != APART:
                    child = first + (option != LOW)
                else:
                    child += 1
                while stop <= child:
                    children.parent[stop], children.size[stop] = node, 0
                    stop += 1
                children.route_child[routes], children.route_key[routes] = child, key
                routes, last_key = routes + 1, key
            if counted:
                of_rank[rank] = child
                children.size[child] += entry & ROW_MASK
            else:
                of_row[entry & ROW_MASK] = child
                children.size[child] += 1
        if counted:
            bins = attributes.bins[attributes.slot[attribute]]
            for member in members:
                of_row[member & ROW_MASK] = of_rank[bins[member & ROW_MASK]]
        first = stop
    return first, routes


def count_classes(
    members: Array, starts: Array, firsts: Array, classes: Array, counts: Array, scratch: Scratch
) -> None:
    """The classes in each stretch of `members`, with their counts; `firsts` gets where each one's begin."""
    seen, found = scratch.left, 0
    for label in range(len(seen)):
        seen[label] = 0
    for node in range(len(starts) - 1):
        firsts[node] = found
        for member in members[starts[node] : starts[node + 1]]:
            label = member >> CLASS_SHIFT & CLASS_MASK
            if not seen[label]:
                classes[found] = label
                found += 1
            seen[label] += 1
        sort(classes[firsts[node] : found])
        for i in range(firsts[node], found):
            counts[i], seen[classes[i]] = seen[classes[i]], 0
    firsts[len(starts) - 1] = found


def regroup(
    lists: Array, slots: Array, length: int, child_of_row: Array, starts: Array, scratch: Scratch
) -> None:
    """Partition the first `length` entries of several lists."""
    for slot in slots:
        partition(lists[slot][:length], child_of_row, starts, scratch)
