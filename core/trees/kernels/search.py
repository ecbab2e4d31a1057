"""The best split of one node on each attribute, and the choice among them."""

import math

from whyso.arrays import Array
from whyso.trees.kernels.layout import (
    BETTER,
    C45_TIE,
    HIGH,
    LEFT,
    LOW,
    NEVER,
    NO_SPLIT,
    ONE,
    RANK_SHIFT,
    RIGHT,
    SHARED,
    TIE,
    Data,
    Entries,
    Grown,
    Records,
    Rule,
    Scratch,
    mix,
)
from whyso.trees.kernels.scan import entries_at
from whyso.trees.kernels.score import best_cut, order_values, reranked, split_by_value

MAX_ORDERS = 8  # with many classes, nominal values are ordered by only so many of them
AVERAGE_SLACK = 1e-3


def search(rule: Rule, data: Data, grown: Grown, node: int, scratch: Scratch) -> bool:
    """Fill in `scratch.splits`. Gives whether any attribute varies."""
    nodes, splits, constant_from = grown.nodes, scratch.splits, scratch.constant_from
    first, last = nodes.tally[node], nodes.tally[node] + nodes.classes[node]
    classes, counts = grown.tallies[0][first:last], grown.tallies[1][first:last]
    for attribute in range(len(constant_from)):
        splits.score[attribute] = splits.gain[attribute] = NO_SPLIT
    varies, lot = False, NEVER
    for turn in range(len(constant_from)):
        attribute = turn
        if rule.random:
            attribute, lot = draw(mix(nodes.key[node], rule.seed), lot, constant_from)
        if attribute < 0:
            break
        if constant_from[attribute] < NEVER:
            continue
        entries = entries_at(rule, data, attribute, nodes.start[node], nodes.stop[node], classes, scratch)
        if entries.keys[0] >> RANK_SHIFT == entries.keys[len(entries.keys) - 1] >> RANK_SHIFT:
            constant_from[attribute] = nodes.depth[node]
            continue
        varies = True
        best_split(rule, data, attribute, entries, classes, counts, nodes.rows[node], scratch)
        if rule.random and splits.score[attribute] > NO_SPLIT:
            break
    return varies


def draw(key: int, below: int, constant_from: Array) -> tuple[int, int]:
    """The attribute with the next highest lot, and that lot. Lots depend only on the seed and the path."""
    drawn, highest = -1, -1
    for attribute in range(len(constant_from)):
        lot = mix(key, attribute) >> 2 & NEVER - 1 if constant_from[attribute] == NEVER else -1
        if highest < lot < below:
            drawn, highest = attribute, lot
    return drawn, highest


def best_split(
    rule: Rule,
    data: Data,
    attribute: int,
    entries: Entries,
    classes: Array,
    counts: Array,
    rows: int,
    scratch: Scratch,
) -> None:
    ordered, values = data.attributes.ordered[attribute], data.attributes.values[attribute]
    splits, keys, points = scratch.splits, entries.keys, data.points[:0]
    known, tries = len(keys), 1
    while (ordered or rule.missing == SHARED) and keys[known - 1] >> RANK_SHIFT == values:
        known -= 1
    two_values = (keys[known - 1] >> RANK_SHIFT) - (keys[0] >> RANK_SHIFT) == 1
    grouped = rule.binary and not ordered and not two_values
    if ordered and rule.missing == BETTER and known < len(keys):
        tries = 2
    elif grouped and len(classes) > 2:
        tries = min(len(classes), MAX_ORDERS)
    if ordered and len(data.points):
        points = data.points[data.attributes.points[attribute] :]

    unusual = rule.weighted or rule.fractional or len(points) > 0 or len(scratch.trace) > 0
    best, best_information, bits = NO_SPLIT, 1.0, 0.0
    for attempt in range(tries):
        for i in range(len(classes)):
            scratch.by_class[LEFT][classes[i]], scratch.by_class[RIGHT][classes[i]] = 0, counts[i]
        option, swept = rule.missing, entries
        if ordered and rule.missing == BETTER:
            option = LOW if attempt else HIGH
        elif rule.binary and not ordered:
            option = classes[nth_largest(counts, attempt)]
        if grouped:
            order = order_values(rule, data, entries, option, scratch)
            swept, more = reranked(rule, entries, order, scratch), len(order) - 1
            bits = math.log2((1 << more) - 1) if more < 40 else more
        if not (rule.binary or ordered):
            found = split_by_value(rule, data, entries, known, rows, classes, scratch)
        elif unusual or (not rule.numeric and (swept.counted or rule.gini)):
            found = best_cut(rule, data, swept, known, option, rows, classes, points, scratch)
        # The same call with its flags spelled out, so that the compiler makes copies free of their tests.
        elif rule.numeric:
            variance = Rule(True, True, False, False, *rule[4:])
            summed = Entries(swept.keys, True, swept.sizes, swept.amounts)
            found = best_cut(variance, data, summed, known, option, rows, classes, points, scratch)
        else:
            plain = Rule(False, False, False, False, *rule[4:])
            whole_rows = Entries(keys, False, keys, keys)
            found = best_cut(plain, data, whole_rows, known, option, rows, classes, points, scratch)
        gain, information, cut, tried = found
        if gain > best + TIE:
            best, best_information = gain, information
            splits.cut[attribute], splits.option[attribute] = cut if ordered or grouped else 0, option
            if ordered and rule.mdl:
                bits = math.log2(tried * tries)
    if best == NO_SPLIT:
        return
    # MDL correction (Quinlan 1996): the best of many splits gains something by chance alone.
    penalty = rule.mdl * bits / rows * (ONE if rule.fractional else 1)
    splits.gain[attribute], splits.penalty[attribute] = max(best, 0.0), penalty
    net = max(best, 0.0) - penalty
    if not (rule.c45 and ordered and net < C45_TIE):
        splits.score[attribute] = net / best_information if rule.ratio else net


def nth_largest(counts: Array, n: int) -> int:
    """Its position. Of equal counts, the earlier is larger."""
    last_count, last = NEVER, -1
    for _ in range(n + 1):
        best = -1
        for i in range(len(counts)):
            after = counts[i] < last_count or (counts[i] == last_count and i > last)
            if after and (best < 0 or counts[i] > counts[best]):
                best = i
        last_count, last = counts[best], best
    return last


def least_gain(attributes: Records, splits: Records) -> float:
    """C4.5 considers only splits whose gain is at least the average. Infinite if there is none to average."""
    total, count = 0.0, 0
    for attribute in range(len(splits.score)):
        if splits.score[attribute] > NO_SPLIT and attributes.averaged[attribute]:
            total, count = total + splits.gain[attribute] - splits.penalty[attribute], count + 1
    return total / count - AVERAGE_SLACK if count else math.inf


def choose(rule: Rule, data: Data, splits: Records) -> int:
    """The attribute with the best score, the earlier of equals; or -1."""
    chosen, best, tie, least = -1, NO_SPLIT, TIE, -math.inf
    if rule.c45:
        best, tie, least = 0.0, C45_TIE, least_gain(data.attributes, splits)
    for attribute in range(len(splits.score)):
        if (
            splits.score[attribute] > best + tie
            and splits.gain[attribute] - splits.penalty[attribute] >= least
        ):
            chosen, best = attribute, splits.score[attribute]
    return chosen
