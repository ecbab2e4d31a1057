"""A node's rows as sorted entries, by one of two scanners: a kept order, or counts for few values."""

from whyso.arrays import Array
from whyso.trees.kernels.layout import (
    CLASS_MASK,
    CLASS_SHIFT,
    RANK_SHIFT,
    ROW_MASK,
    Attributes,
    Frontier,
    Scratch,
)


def entries_at(
    attributes: Attributes, attribute: int, frontier: Frontier, node: int, scratch: Scratch
) -> Array:
    """Counted entries if the attribute is binned."""
    start, stop, slot = frontier.start[node], frontier.start[node + 1], attributes.slot[attribute]
    if not attributes.binned[attribute]:
        return attributes.entries[slot][start:stop]  # type: ignore[no-any-return]
    classes = frontier.labels[frontier.counts_start[node] : frontier.counts_stop[node]]
    bins, values = attributes.bins[slot], attributes.values[attribute] + 1
    return count_entries(bins, values, frontier.members[start:stop], classes, scratch)


def count_entries(bins: Array, values: int, members: Array, classes: Array, scratch: Scratch) -> Array:
    histogram, counted, stride, found = scratch.histogram, scratch.counted, len(scratch.left), 0
    if 8 * len(members) < values * len(classes):  # sorting a few rows beats reading every cell
        for member in members:
            counted[found] = bins[member & ROW_MASK] << RANK_SHIFT | (member & ~ROW_MASK) | 1
            found += 1
        sort(counted[:found])
        return counted[:found]
    for member in members:
        histogram[bins[member & ROW_MASK] * (stride & 0xFFFF) + (member >> CLASS_SHIFT & CLASS_MASK)] += 1
    for rank in range(values):
        for label in classes:
            count = histogram[rank * stride + label]
            histogram[rank * stride + label] = 0
            counted[found] = rank << RANK_SHIFT | label << CLASS_SHIFT | count
            found += count > 0
    return counted[:found]


def sort(items: Array) -> None:
    """Shell sort."""
    gap = 1
    while 9 * gap < len(items):
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, len(items)):
            item, place = items[i], i
            while place >= gap and items[place - gap] > item:
                items[place] = items[place - gap]
                place -= gap
            items[place] = item
        gap //= 3


def rank_values(values: Array, distinct: Array, ranks: Array) -> None:
    """Each value's place among the sorted distinct ones, the last of which stands for missing."""
    previous, rank = distinct[0], 0
    for i in range(len(values)):
        value = values[i]
        if value != previous:
            previous, rank, span = value, 0, len(distinct)
            while span > 1:
                half = span >> 1
                rank += 0 if value < distinct[rank + half] else half  # NaN is below nothing
                span -= half
        ranks[i] = rank


def partition(entries: Array, child_of_row: Array, starts: Array, scratch: Scratch) -> None:
    """Move each entry to its child's stretch, keeping their order."""
    moved, cursor = scratch.moved, scratch.cursor
    for child in range(len(starts)):
        cursor[child] = starts[child]
    for entry in entries:
        child = child_of_row[entry & ROW_MASK] & ROW_MASK
        place = cursor[child] & ROW_MASK  # the masks tell the compiler that no index is negative
        moved[place] = entry
        cursor[child] = place + 1
    for i in range(len(entries) & ROW_MASK):
        entries[i & ROW_MASK] = moved[i & ROW_MASK]
