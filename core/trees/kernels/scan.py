"""A node's rows as sorted entries, by one of two scanners: a kept order, or counts for few values."""

from whyso.arrays import Array
from whyso.trees.kernels.layout import (
    AMOUNTS,
    CLASS_MASK,
    CLASS_SHIFT,
    KEYS,
    OF_ROW,
    RANK_SHIFT,
    ROW_MASK,
    SIZES,
    Data,
    Entries,
    Rule,
    Scratch,
)


def entries_at(
    rule: Rule, data: Data, attribute: int, start: int, stop: int, classes: Array, scratch: Scratch
) -> Entries:
    slot, values = data.attributes.slot[attribute], data.attributes.values[attribute] + 1
    keys, sizes, amounts = scratch.spare[KEYS], scratch.spare[SIZES], scratch.spare[AMOUNTS]
    if data.attributes.binned[attribute]:
        bins, members = data.bins[slot], data.lists[0][start:stop]
        if 8 * len(members) >= values * len(classes):  # or else sorting a few rows beats reading every cell
            return Entries(keys[: count(rule, bins, values, members, classes, scratch)], True, sizes, amounts)
        keys = keys[: len(members)]
        for i in range(len(members)):
            keys[i] = bins[members[i] & ROW_MASK] << RANK_SHIFT | members[i]
        sort(keys)
    else:
        keys = data.lists[slot][start:stop]
    counted = rule.numeric or rule.fractional
    if counted:
        of_row = scratch.spare[OF_ROW]
        for i in range(len(keys)):
            amounts[i] = of_row[keys[i] & ROW_MASK]
            sizes[i] = 1 if rule.numeric else amounts[i]
    return Entries(keys, counted, sizes, amounts)


def count(rule: Rule, bins: Array, values: int, members: Array, classes: Array, scratch: Scratch) -> int:
    """Make an entry for each rank and class that occur together. Gives how many there are."""
    rows, sums, of_row = scratch.histogram[SIZES], scratch.histogram[AMOUNTS], scratch.spare[OF_ROW]
    keys, sizes, amounts = scratch.spare[KEYS], scratch.spare[SIZES], scratch.spare[AMOUNTS]
    stride, found = len(scratch.by_class[0]) & 0xFFFF, 0  # masks tell the compiler that no index is negative
    for member in members:
        row = member & ROW_MASK
        cell = bins[row] * stride + (member >> CLASS_SHIFT & CLASS_MASK)
        rows[cell] += of_row[row] if rule.fractional else 1
        if rule.numeric:
            sums[cell] += of_row[row]
    for rank in range(values):
        for label in classes:
            cell, place = rank * stride + label & ROW_MASK, found & ROW_MASK
            keys[place], sizes[place] = rank << RANK_SHIFT | label << CLASS_SHIFT, rows[cell]
            found += rows[cell] > 0
            rows[cell] = 0
            if rule.numeric:
                amounts[place], sums[cell] = sums[cell], 0
    return found


def read(rule: Rule, entries: Entries, i: int) -> tuple[int, int, int]:
    """An entry's class, its rows, and what it adds to that class's count."""
    size = entries.sizes[i & ROW_MASK] if entries.counted else 1
    amount = entries.amounts[i & ROW_MASK] if rule.numeric else size
    return entries.keys[i & ROW_MASK] >> CLASS_SHIFT & CLASS_MASK, size, amount


def ends_value(keys: Array, i: int) -> bool:
    """Whether an entry is the last of its rank."""
    return i + 1 == len(keys) or bool((keys[i + 1 & ROW_MASK] ^ keys[i & ROW_MASK]) >> RANK_SHIFT)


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
