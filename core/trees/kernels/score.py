"""The gain of splitting sorted entries. Each function gives (gain, split information, cut, splits tried)."""

import math

from whyso.arrays import Array
from whyso.trees.kernels.layout import (
    APART,
    CLASS_MASK,
    CLASS_SHIFT,
    HIGH,
    NO_SPLIT,
    RANK_SHIFT,
    ROW_MASK,
    TIE,
    Scratch,
    SplitRule,
)
from whyso.trees.kernels.scan import sort

Scored = tuple[float, float, int, int]


def term(rule: SplitRule, label: int, count: int) -> float:
    """One class's part of an impurity. Weighted entropy lacks a linear term, which cancels in any gain."""
    if rule.gini:
        weight = rule.weights[label] * count
        return weight * weight  # type: ignore[no-any-return]
    plain = rule.nlogn[count & ROW_MASK]
    return rule.weights[label] * plain if rule.weighted else plain  # type: ignore[no-any-return]


def impurity(rule: SplitRule, rows: int, weight: float, terms: float) -> float:
    """Entropy or Gini impurity, times the part's weight."""
    if rule.gini:
        return weight - terms / weight if rows else 0.0
    if rule.weighted:
        return weight * math.log2(weight) - terms if rows else 0.0
    return rule.nlogn[rows & ROW_MASK] - terms  # type: ignore[no-any-return]


def totals(rule: SplitRule, classes: Array, counts: Array) -> tuple[int, float, float]:
    rows, weight, terms = 0, 0.0, 0.0
    for label in classes:
        rows += counts[label]
        weight += counts[label] * rule.weights[label]
        terms += term(rule, label, counts[label])
    return rows, weight, terms


def entropy_term(share: float) -> float:
    return -share * math.log2(share) if share > 0 else 0.0


def start_right(classes: Array, counts: Array, scratch: Scratch) -> None:
    for i in range(len(classes)):
        scratch.left[classes[i]], scratch.right[classes[i]] = 0, counts[i]


def best_cut(
    rule: SplitRule, entries: Array, counted: bool, known: int, missing: int, classes: Array, scratch: Scratch
) -> Scored:
    """Move the first `known` entries from right to left, and score the cut after each value.

    The other entries are missing values, which go where `missing` says.
    """
    left, right, trace = scratch.left, scratch.right, scratch.trace
    rows, weight, terms = totals(rule, classes, right)
    whole = impurity(rule, rows, weight, terms)
    low_rows, low_weight, low_terms = 0, 0.0, 0.0
    high_rows, high_terms = rows, terms
    apart_weight = 0.0
    if known < len(entries) and missing != HIGH:
        for entry in entries[known:]:
            label, count = entry >> CLASS_SHIFT & CLASS_MASK, entry & ROW_MASK if counted else 1
            left[label] += count
            right[label] -= count
        low_rows, low_weight, low_terms = totals(rule, classes, left)
        high_rows, _, high_terms = totals(rule, classes, right)
        if missing == APART:
            if low_rows < rule.min_leaf:
                return NO_SPLIT, 0.0, 0, 0
            whole -= impurity(rule, low_rows, low_weight, low_terms)
            apart_weight, low_rows, low_weight, low_terms = low_weight, 0, 0.0, 0.0
            for label in classes:
                left[label] = 0

    best, best_weight, cut, tried, margin = math.inf, 0.0, 0, 0, TIE * weight
    for i in range(known):
        entry = entries[i]
        label, count = entry >> CLASS_SHIFT & CLASS_MASK, entry & ROW_MASK if counted else 1
        on_left, on_right = left[label], right[label]
        left[label], right[label] = on_left + count, on_right - count
        low_terms += term(rule, label, on_left + count) - term(rule, label, on_left)
        high_terms += term(rule, label, on_right - count) - term(rule, label, on_right)
        low_rows += count
        high_rows -= count
        low_weight = low_weight + count * rule.weights[label] if rule.weighted else float(low_rows)
        if i + 1 < known and (entries[i + 1 & ROW_MASK] ^ entry) >> RANK_SHIFT == 0:
            continue
        cost = impurity(rule, low_rows, low_weight, low_terms)
        cost += impurity(rule, high_rows, weight - apart_weight - low_weight, high_terms)
        if len(trace):
            trace[entry >> RANK_SHIFT] = (whole - cost) / weight
        if low_rows >= rule.min_leaf and (
            high_rows >= rule.min_leaf or (high_rows == 0 and apart_weight > 0)
        ):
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
    rule: SplitRule, entries: Array, counted: bool, classes: Array, scratch: Scratch
) -> Scored:
    """A part for each value."""
    left = scratch.left
    all_rows, all_weight, all_terms = totals(rule, classes, scratch.right)
    gain, information = impurity(rule, all_rows, all_weight, all_terms), 0.0
    first, rows, weight, terms = 0, 0, 0.0, 0.0
    for i in range(len(entries)):
        entry = entries[i]
        label, count = entry >> CLASS_SHIFT & CLASS_MASK, entry & ROW_MASK if counted else 1
        terms += term(rule, label, left[label] + count) - term(rule, label, left[label])
        left[label] += count
        rows += count
        weight += count * rule.weights[label]
        if i + 1 < len(entries) and (entries[i + 1] ^ entry) >> RANK_SHIFT == 0:
            continue
        if rows < rule.min_leaf:
            return NO_SPLIT, 0.0, 0, 0
        gain -= impurity(rule, rows, weight, terms)
        information += entropy_term(weight / all_weight) if rule.ratio else 0.0
        for done in entries[first : i + 1]:
            left[done >> CLASS_SHIFT & CLASS_MASK] = 0
        first, rows, weight, terms = i + 1, 0, 0.0, 0.0
    return gain / all_weight, information, 0, 1


def order_values(rule: SplitRule, entries: Array, counted: bool, by_class: int, scratch: Scratch) -> Array:
    """Where each nominal value's entries start, in the low bits, by falling share of one class.

    With two classes, the best cut of this order is the best of all groupings.
    """
    order, values, first, weight, hits = scratch.order, 0, 0, 0.0, 0.0
    for i in range(len(entries)):
        entry = entries[i]
        label = entry >> CLASS_SHIFT & CLASS_MASK
        share = rule.weights[label] * (entry & ROW_MASK if counted else 1)
        weight += share
        hits += share if label == by_class else 0.0
        if i + 1 == len(entries) or (entries[i + 1] ^ entry) >> RANK_SHIFT:
            order[values] = int((1 - hits / weight) * (1 << 30)) << CLASS_SHIFT | first
            values, first, weight, hits = values + 1, i + 1, 0.0, 0.0
    sort(order[:values])
    return order[:values]


def reranked(entries: Array, order: Array, scratch: Scratch) -> Array:
    """The entries with their values ranked by `order_values`."""
    moved, place = scratch.moved, 0
    for new_rank in range(len(order)):
        i = order[new_rank] & ROW_MASK
        rank = entries[i] >> RANK_SHIFT
        while i < len(entries) and entries[i] >> RANK_SHIFT == rank:
            moved[place] = entries[i] + ((new_rank - rank) << RANK_SHIFT)
            place, i = place + 1, i + 1
    return moved[:place]
