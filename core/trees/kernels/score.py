"""The gain of splitting sorted entries. Each function gives (gain, split information, cut, splits tried)."""

import math

from whyso.arrays import Array
from whyso.trees.kernels.layout import (
    APART,
    C45_TIE,
    CLASS_SHIFT,
    HIGH,
    LEFT,
    LOW,
    MOVED,
    MOVED_AMOUNTS,
    MOVED_SIZES,
    NO_SPLIT,
    ONE,
    ORDER,
    POINT,
    RANK_SHIFT,
    RIGHT,
    ROW_MASK,
    SHARED,
    TIE,
    Data,
    Entries,
    Rule,
    Scratch,
)
from whyso.trees.kernels.scan import ends_value, read, sort

Scored = tuple[float, float, int, int]
C45_GAP, C45_SIDE_SHARE, C45_SIDE_ROWS = 1e-5, 0.1, 25


def nlogn(rule: Rule, data: Data, count: int) -> float:
    if not rule.fractional:
        return data.nlogn[count & ROW_MASK]  # type: ignore[no-any-return]
    return count * math.log2(count / ONE) if count & ONE - 1 else ONE * float(data.nlogn[count >> POINT])


def term(rule: Rule, data: Data, label: int, count: int) -> float:
    """One class's part of an impurity. Weighted entropy lacks a linear term, which cancels in any gain."""
    if rule.gini:
        weight: float = data.weights[label] * count
        return weight * weight
    plain = nlogn(rule, data, count)
    return float(data.weights[label]) * plain if rule.weighted else plain


def impurity(rule: Rule, data: Data, rows: int, weight: float, terms: float) -> float:
    """Entropy or Gini impurity, times the part's weight."""
    if rule.gini:
        return weight - terms / weight if rows else 0.0
    if rule.weighted:
        return weight * math.log2(weight) - terms if rows and weight > 0 else 0.0
    return nlogn(rule, data, rows) - terms


def totals(rule: Rule, data: Data, rows: int, classes: Array, counts: Array) -> tuple[float, float]:
    """A part's weight, and the sum of its terms."""
    weight, terms = 0.0, 0.0
    for label in classes:
        weight += counts[label & ROW_MASK] * data.weights[label & ROW_MASK]
        terms += term(rule, data, label & ROW_MASK, counts[label & ROW_MASK])
    return weight if rule.weighted else float(rows), terms


def entropy_term(share: float) -> float:
    return -share * math.log2(share) if share > 0 else 0.0


def size_of(rule: Rule, rows: float) -> int:
    """The least size that counts as so many rows."""
    return math.ceil((rows - C45_TIE) * (ONE if rule.fractional else 1))


def move_left(rule: Rule, entries: Entries, first: int, scratch: Scratch) -> int:
    """Move the entries from `first` on, and give their rows."""
    left, right, rows = scratch.by_class[LEFT], scratch.by_class[RIGHT], 0
    for i in range(first, len(entries.keys)):
        label, size, amount = read(rule, entries, i)
        left[label] += amount
        right[label] -= amount
        rows += size
    return rows


def best_cut(
    rule: Rule,
    data: Data,
    entries: Entries,
    known: int,
    missing: int,
    rows: int,
    classes: Array,
    points: Array,
    scratch: Scratch,
) -> Scored:
    """Move the first `known` entries from right to left, and score the cut after each value.

    The other entries are missing values, which go where `missing` says.
    """
    left, right, trace, keys = scratch.by_class[LEFT], scratch.by_class[RIGHT], scratch.trace, entries.keys
    weight, high_terms = totals(rule, data, rows, classes, right)
    whole, least = impurity(rule, data, rows, weight, high_terms), size_of(rule, rule.min_leaf)
    low_rows, low_weight, low_terms, high_rows, apart_weight = 0, 0.0, 0.0, rows, 0.0
    if known < len(keys) and missing != HIGH:
        low_rows = move_left(rule, entries, known, scratch)
        high_rows -= low_rows
        low_weight, low_terms = totals(rule, data, low_rows, classes, left)
        high_weight, high_terms = totals(rule, data, high_rows, classes, right)
        if missing == SHARED:
            whole = impurity(rule, data, high_rows, high_weight, high_terms)
        elif missing == APART:
            if low_rows < least:
                return NO_SPLIT, 0.0, 0, 0
            whole -= impurity(rule, data, low_rows, low_weight, low_terms)
        if missing != LOW:
            apart_weight, low_rows, low_weight, low_terms = low_weight, 0, 0.0, 0.0
            for label in classes:
                left[label] = 0
    if rule.c45:
        side = C45_SIDE_SHARE * high_rows / (ONE if rule.fractional else 1) / rule.declared_classes
        least = size_of(rule, min(side, C45_SIDE_ROWS)) if side > rule.min_leaf + C45_TIE else least

    best, best_weight, cut, tried = math.inf, 0.0, 0, 0
    margin, may_end = (C45_TIE if rule.c45 else TIE) * weight, missing == APART and apart_weight > 0
    for i in range(known):
        label, size, amount = read(rule, entries, i)
        on_left, on_right = left[label], right[label]
        left[label], right[label] = on_left + amount, on_right - amount
        if rule.numeric:  # one term, which rounding errors would swamp if it were updated
            low_terms, high_terms = term(rule, data, 0, left[0]), term(rule, data, 0, right[0])
        else:
            low_terms += term(rule, data, label, on_left + amount) - term(rule, data, label, on_left)
            high_terms += term(rule, data, label, on_right - amount) - term(rule, data, label, on_right)
        low_rows += size
        high_rows -= size
        low_weight = low_weight + size * data.weights[label] if rule.weighted else float(low_rows)
        if not ends_value(keys, i):
            continue
        cost = impurity(rule, data, low_rows, low_weight, low_terms)
        cost += impurity(rule, data, high_rows, weight - apart_weight - low_weight, high_terms)
        entry = keys[i]
        if len(trace):
            trace[entry >> RANK_SHIFT] = (whole - cost) / weight
        if low_rows >= least and (high_rows >= least or (may_end and high_rows == 0)):
            if len(points) and points[entry >> RANK_SHIFT] + C45_GAP >= points[keys[i + 1] >> RANK_SHIFT]:
                continue
            tried += 1
            if cost < best - margin:
                best, best_weight, cut = cost, low_weight, entry
    if not tried:
        return NO_SPLIT, 0.0, 0, 0
    information = 0.0
    if rule.ratio:
        low, apart = best_weight / weight, apart_weight / weight
        information = entropy_term(low) + entropy_term(apart) + entropy_term(1 - low - apart)
    return (whole - best) / weight, information, cut, tried


def split_by_value(
    rule: Rule, data: Data, entries: Entries, known: int, all_rows: int, classes: Array, scratch: Scratch
) -> Scored:
    """A part for each value of the first `known` entries. C4.5 asks `min_leaf` of two parts only."""
    left, right, least = scratch.by_class[LEFT], scratch.by_class[RIGHT], size_of(rule, rule.min_leaf)
    all_weight, _ = totals(rule, data, all_rows, classes, right)
    rows = all_rows - move_left(rule, entries, known, scratch)
    weight, terms = totals(rule, data, rows, classes, right)
    gain, information = impurity(rule, data, rows, weight, terms), entropy_term(1 - weight / all_weight)
    for label in classes:
        left[label] = 0
    first, rows, weight, terms, large = 0, 0, 0.0, 0.0, 0
    for i in range(known):
        label, size, amount = read(rule, entries, i)
        terms = terms - term(rule, data, label, left[label]) + term(rule, data, label, left[label] + amount)
        left[label] += amount
        rows += size
        weight += size * data.weights[label] if rule.weighted else size
        if not ends_value(entries.keys, i):
            continue
        if rows < least and not rule.c45:
            return NO_SPLIT, 0.0, 0, 0
        large += rows >= least
        gain -= impurity(rule, data, rows, weight, terms)
        information += entropy_term(weight / all_weight) if rule.ratio else 0.0
        for done in range(first, i + 1):
            left[read(rule, entries, done)[0]] = 0
        first, rows, weight, terms = i + 1, 0, 0.0, 0.0
    return gain / all_weight if large > 1 else NO_SPLIT, information, 0, 1


def order_values(rule: Rule, data: Data, entries: Entries, by_class: int, scratch: Scratch) -> Array:
    """Where each nominal value's entries start, in the low bits, by falling share of one class, or mean.

    With two classes, or with numbers, the best cut of this order is the best of all groupings.
    """
    order, values, first, weight, hits = scratch.spare[ORDER], 0, 0, 0.0, 0.0
    for i in range(len(entries.keys)):
        label, size, amount = read(rule, entries, i)
        weight += size * data.weights[label] if rule.weighted else size
        hits += amount * data.weights[label] if label == by_class else 0.0
        if ends_value(entries.keys, i):
            # No mean of 2 ** 26 rows is more than 2 ** 13 standard deviations out.
            order[values] = int(((1 << 13) - hits / weight) * (1 << 22) + 0.5) << CLASS_SHIFT | first
            values, first, weight, hits = values + 1, i + 1, 0.0, 0.0
    sort(order[:values])
    return order[:values]  # type: ignore[no-any-return]


def reranked(rule: Rule, entries: Entries, order: Array, scratch: Scratch) -> Entries:
    """The entries with their values ranked by `order_values`."""
    keys, sizes, amounts = scratch.spare[MOVED], scratch.spare[MOVED_SIZES], scratch.spare[MOVED_AMOUNTS]
    place = 0
    for rank in range(len(order)):
        i, ended = order[rank] & ROW_MASK, False
        while not ended:
            label, sizes[place], amounts[place] = read(rule, entries, i)
            keys[place], ended = rank << RANK_SHIFT | label << CLASS_SHIFT, ends_value(entries.keys, i)
            place, i = place + 1, i + 1
    return Entries(keys[:place], True, sizes, amounts)
