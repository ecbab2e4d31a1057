"""The best split of every frontier node, for some attributes. Threads take different attributes."""

import math

from whyso.arrays import Array
from whyso.trees.kernels.layout import (
    APART,
    HIGH,
    LOW,
    NO_SPLIT,
    RANK_SHIFT,
    TIE,
    Attributes,
    Frontier,
    Scratch,
    SplitRule,
    Splits,
)
from whyso.trees.kernels.scan import entries_at
from whyso.trees.kernels.score import best_cut, order_values, reranked, split_by_value, start_right

MAX_ORDERS = 8  # with many classes, nominal values are ordered by only so many of them


def search(
    rule: SplitRule,
    attributes: Attributes,
    chosen: Array,
    frontier: Frontier,
    varies: Array,
    wanted: Array,
    splits: Splits,
    scratch: Scratch,
) -> None:
    """Fill in `splits` where `wanted`, and clear `varies` where an attribute turns out to be constant."""
    for attribute in chosen:
        scores, cuts, options = splits.score[attribute], splits.cut[attribute], splits.option[attribute]
        penalties = splits.penalty[attribute]
        varying, asked = varies[attribute], wanted[attribute]
        for node in range(len(asked)):
            if not asked[node]:
                continue
            entries = entries_at(attributes, attribute, frontier, node, scratch)
            if entries[0] >> RANK_SHIFT == entries[len(entries) - 1] >> RANK_SHIFT:
                varying[node] = False
                continue
            first, stop = frontier.counts_start[node], frontier.counts_stop[node]
            classes, counts = frontier.labels[first:stop], frontier.counts[first:stop]
            rows = frontier.start[node + 1] - frontier.start[node]
            found = best_split(rule, attributes, attribute, entries, classes, counts, rows, scratch)
            scores[node], cuts[node], options[node], penalties[node] = found


def best_split(
    rule: SplitRule,
    attributes: Attributes,
    attribute: int,
    entries: Array,
    classes: Array,
    counts: Array,
    rows: int,
    scratch: Scratch,
) -> tuple[float, int, int, float]:
    """Its score, cut, option and MDL penalty."""
    counted, ordered = attributes.binned[attribute], attributes.ordered[attribute]
    known, tries = len(entries), 1
    while ordered and entries[known - 1] >> RANK_SHIFT == attributes.values[attribute]:
        known -= 1
    if ordered and rule.missing_side:
        tries = 2 if known < len(entries) else 1
    elif not ordered and rule.binary and len(classes) > 2:
        tries = min(len(classes), MAX_ORDERS)

    best, best_information, best_cut_at, best_option, bits = NO_SPLIT, 1.0, 0, 0, 0.0
    for attempt in range(tries):
        start_right(classes, counts, scratch)
        option, swept = APART, entries
        if ordered and rule.missing_side:
            option = LOW if attempt else HIGH
        elif not ordered and rule.binary:
            option = classes[nth_largest(counts, attempt)]
            order = order_values(rule, entries, counted, option, scratch)
            swept, bits = reranked(entries, order, scratch), math.log2(2.0 ** min(len(order) - 1, 40) - 1)
            bits += max(len(order) - 41, 0)
        if ordered and not (counted or rule.gini or rule.weighted):
            # The same call with its flags spelled out, so that the compiler makes a copy free of their tests.
            plain = SplitRule(
                False,
                rule.ratio,
                rule.binary,
                rule.missing_side,
                rule.mdl,
                False,
                rule.min_leaf,
                rule.weights,
                rule.nlogn,
            )
            gain, information, cut, tried = best_cut(plain, swept, False, known, option, classes, scratch)
        elif rule.binary or ordered:
            gain, information, cut, tried = best_cut(rule, swept, counted, known, option, classes, scratch)
        else:
            gain, information, cut, tried = split_by_value(rule, entries, counted, classes, scratch)
        if gain > best + TIE:
            best, best_information, best_cut_at, best_option = gain, information, cut, option
            if ordered:
                bits = math.log2(tried * tries)
    if best == NO_SPLIT:
        return NO_SPLIT, 0, 0, 0.0
    # MDL correction (Quinlan 1996), halved for Gini impurity, which spans half the range of entropy.
    penalty = bits / rows * (0.5 if rule.gini else 1.0) if rule.mdl else 0.0
    score = max(best, 0.0) - penalty
    return score / best_information if rule.ratio else score, best_cut_at, best_option, penalty


def nth_largest(counts: Array, n: int) -> int:
    """Its position. Of equal counts, the earlier is larger."""
    last_count, last = 1 << 62, -1
    for _ in range(n + 1):
        best = -1
        for i in range(len(counts)):
            after = counts[i] < last_count or (counts[i] == last_count and i > last)
            if after and (best < 0 or counts[i] > counts[best]):
                best = i
        last_count, last = counts[best], best
    return last
