"""C4.5's pruning (Quinlan 1993): by an upper confidence limit on each leaf's errors, with subtree raising."""

import math

from whyso.arrays import Array
from whyso.trees.kernels.layout import C45_TIE, Records, record, unowned

SLACK = 0.1  # the smaller tree wins unless it is estimated to make more errors by this much

# `split` is the node whose split it has, or -1 at a leaf; `column` is its attribute's row in the cells. As a
# leaf it is estimated to make `as_leaf` errors, and with its `leaves` `as_branch`.
ESTIMATE = record("split first children column fixed leaves", "threshold weight as_leaf as_branch")
FRAME = record("step node start stop top")
ENTER, LEAVE, TRY, DECIDE = range(4)


def estimated_errors(weight: float, errors: float, confidence: float, z: float) -> float:
    """`z` is the normal deviate that has `confidence` above it."""
    if weight < C45_TIE:
        return 0.0
    observed = max(errors, 1.0)
    if observed + 0.5 >= weight:
        added = max(weight - observed, 0.0)
    else:
        rate = (observed + 0.5) / weight
        spread = z * math.sqrt(rate / weight - rate * rate / weight + z * z / (4 * weight * weight))
        added = weight * (rate + z * z / (2 * weight) + spread) / (1 + z * z / weight) - observed
    if errors < 1:
        flawless = weight * (1 - confidence ** (1 / weight))
        added = flawless + errors * (added - flawless)
    return errors + added


def prune_pessimistically(
    nodes: Records,
    cells: Array,
    labels: Array,
    class_weights: Array,
    confidence: float,
    z: float,
    rows: Array,
    weights: Array,
    frames: Records,
    sums: Array,
    counts: Array,
) -> bool:
    """Prune bottom up, and fill in the class `counts` of each node. False if `rows` is too short to work in.

    `rows` and their `weights` start with the whole training set. A nominal cell holds its branch.
    """
    nodes, frames, cells, counts = unowned(nodes), unowned(frames), unowned(cells), unowned(counts)
    rows, weights, sums = unowned(rows), unowned(weights), unowned(sums)
    waiting, raised = push(frames, 0, ENTER, 0, 0, len(labels), len(labels)), 0.0
    while waiting:
        waiting -= 1
        step, node = frames.step[waiting], frames.node[waiting]
        start, stop, top = frames.start[waiting], frames.stop[waiting], frames.top[waiting]
        split = nodes.split[node]
        if waiting + nodes.children[split] + 2 > len(frames.step):
            return False
        if step == ENTER or (step == TRY and split < 0):
            tally, weight, most = counts[node if step == ENTER else len(counts) - 1], 0.0, 0.0
            for label in range(len(tally)):
                tally[label] = 0.0
            for i in range(start, stop):
                tally[labels[rows[i]]] += weights[i]
            for label in range(len(tally)):
                count = tally[label] * class_weights[label]
                weight, most = weight + count, max(most, count)
            estimate = estimated_errors(weight, weight - most, confidence, z)
            if step == ENTER:
                nodes.weight[node], nodes.as_leaf[node] = weight, estimate
            else:
                raised += estimate
        if split < 0:
            continue
        first, children = nodes.first[split], nodes.children[split]
        if step in (ENTER, TRY):
            if step == ENTER:
                waiting = push(frames, waiting, LEAVE, node, start, stop, top)
            values, threshold = cells[nodes.column[split]], nodes.threshold[split]
            end = send_down(values, threshold, children, rows, weights, start, stop, top, sums)
            if end > len(rows):
                return False
            for branch in range(children):
                if step == ENTER or sums[1][branch] > top:
                    waiting = push(frames, waiting, step, first + branch, top, int(sums[1][branch]), end)
                top = int(sums[1][branch])
            continue

        heaviest, as_branch, as_leaf, nodes.leaves[node] = first, 0.0, nodes.as_leaf[node], 0
        for child in range(first, first + children):
            nodes.leaves[node] += 1 if nodes.split[child] < 0 else nodes.leaves[child]
            as_branch += nodes.as_leaf[child] if nodes.split[child] < 0 else nodes.as_branch[child]
            heaviest = child if nodes.weight[child] > nodes.weight[heaviest] - C45_TIE else heaviest
        nodes.as_branch[node], slack = as_branch, SLACK + C45_TIE
        if step == LEAVE and not nodes.fixed[node]:
            waiting, raised = push(frames, waiting, DECIDE, node, start, stop, top), 0.0
            waiting = push(frames, waiting, TRY, heaviest, start, stop, top)
        elif step == DECIDE and as_leaf < as_branch + slack and as_leaf < raised + slack:
            nodes.split[node] = -1
        elif step == DECIDE and raised < as_branch + slack:
            nodes.split[node] = nodes.split[heaviest]
            waiting = push(frames, waiting, ENTER, node, start, stop, top)
    return True


def push(frames: Records, waiting: int, step: int, node: int, start: int, stop: int, top: int) -> int:
    frames.step[waiting], frames.node[waiting] = step, node
    frames.start[waiting], frames.stop[waiting], frames.top[waiting] = start, stop, top
    return waiting + 1


def send_down(
    values: Array,
    threshold: float,
    children: int,
    rows: Array,
    weights: Array,
    start: int,
    stop: int,
    top: int,
    sums: Array,
) -> int:
    """Copy some rows to above `top`, by branch. Gives their end; `sums[1]` has each branch's."""
    known, cursors, total, missing, by_value = sums[0], sums[1], 0.0, 0, math.isnan(threshold)
    for branch in range(children):
        known[branch] = cursors[branch] = 0.0
    for i in range(start, stop):
        value = values[rows[i]]
        if math.isnan(value):
            missing += 1
        else:
            branch, total = int(value) if by_value else int(value > threshold), total + weights[i]
            known[branch] += weights[i]
            cursors[branch] += 1
    for branch in range(children):
        known[branch] = known[branch] / total if total else 1 / children
        cursors[branch], top = float(top), top + int(cursors[branch]) + (missing if known[branch] else 0)
    for i in range(start, stop if top <= len(rows) else start):
        value = values[rows[i]]
        shared = math.isnan(value)
        own = 0 if shared else int(value) if by_value else int(value > threshold)
        for branch in range(own, children if shared else own + 1):
            if known[branch]:
                place = int(cursors[branch])
                rows[place], weights[place] = rows[i], weights[i] * known[branch] if shared else weights[i]
                cursors[branch] += 1
    return top
