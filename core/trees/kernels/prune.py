"""Choosing a tree from among grown nodes: by a price for each leaf, or by a number of leaves."""

import math

from whyso.arrays import Array
from whyso.trees.kernels.layout import (
    TIE,
    Records,
    record,
    unowned,
)

# A grown node: children are neighbours, and they and its rivals come after it. `rival` is the next node that
# tries another split of the same rows, or -1. One that is `fixed` stays split. `errors`, `impurity` and
# `held` are its losses as a leaf, the last on held-out rows; `stuck` is on those with no branch here.
CANDIDATE = record("first children rival fixed", "errors impurity held stuck")

# What is chosen for a node: whose `split` it takes, and whether it is `kept` or becomes a leaf. The rest are
# totals over the leaves of the best branch that starts with its own split.
CHOICE = record("split kept", "leaves errors impurity held")

# For some nodes and an allowance of leaves: the least loss, the errors in it, and how it is reached.
ALLOWANCE = record("how", "loss errors")


def cheapest(nodes: Records, alphas: Array, margin: float, choices: Records, held_out: Array) -> None:
    """Cost-complexity pruning (Breiman et al. 1984): the least loss, with each leaf adding `alpha`.

    A rival must beat its original by `margin` alphas.
    `held_out` gains each alpha's held-out loss, and `choices` are those of the last.
    """
    nodes, choices = unowned(nodes), unowned(choices)
    for step in range(len(alphas)):
        alpha = alphas[step]
        for node in range(len(nodes.first) - 1, -1, -1):
            leaves, errors, impurity, held = 0.0, 0.0, 0.0, nodes.stuck[node]
            for child in range(nodes.first[node], nodes.first[node] + nodes.children[node]):
                split, kept = choices.split[child], choices.kept[child]
                leaves += choices.leaves[split] if kept else 1.0
                errors += choices.errors[split] if kept else nodes.errors[child]
                impurity += choices.impurity[split] if kept else nodes.impurity[child]
                held += choices.held[split] if kept else nodes.held[child]
            choices.leaves[node], choices.errors[node] = leaves, errors
            choices.impurity[node], choices.held[node] = impurity, held
            as_leaf = nodes.errors[node] + nodes.impurity[node] + alpha
            best, least, rival = node, errors + impurity + alpha * leaves - margin * alpha, nodes.rival[node]
            while rival >= 0:
                cost = choices.errors[rival] + choices.impurity[rival] + alpha * choices.leaves[rival]
                if cost < least - TIE * as_leaf:
                    best, least = rival, cost
                rival = nodes.rival[rival]
            least += margin * alpha if best == node else 0.0
            choices.split[node] = best
            choices.kept[node] = leaves > 0 and (nodes.fixed[node] > 0 or least < as_leaf * (1 - TIE))
        held_out[step] += choices.held[choices.split[0]] if choices.kept[0] else nodes.held[0]


def best_of_size(nodes: Records, most: int, starts: Array, tables: Records, choices: Records) -> int:
    """The least loss with at most `most` leaves, by dynamic programming over how siblings share them.

    Each node has two tables, by allowance from 1: its own, and one for it and its younger siblings together.
    Gives how long `tables` must be, and does nothing more if it is shorter.
    """
    nodes, tables, choices = unowned(nodes), unowned(tables), unowned(choices)
    own, own_size, joint, joint_size = starts[0], starts[1], starts[2], starts[3]
    count, needed = len(nodes.first), 0
    for node in range(count - 1, -1, -1):
        size, last = 0, nodes.first[node] + nodes.children[node] - 1
        for child in range(last, nodes.first[node] - 1, -1):
            size = joint_size[child] = min(size + own_size[child], most)
            joint[child], needed = needed, needed + size
        own_size[node] = max(size, own_size[nodes.rival[node]] if nodes.rival[node] >= 0 else 1)
        own[node], needed = needed, needed + own_size[node]
    if needed > len(tables.loss):
        return needed

    for node in range(count - 1, -1, -1):
        first, last = nodes.first[node], nodes.first[node] + nodes.children[node] - 1
        as_leaf = nodes.errors[node] + nodes.impurity[node]
        for child in range(last, first - 1, -1):
            for allowed in range(1, joint_size[child] + 1):
                least, errors, how = math.inf, 0.0, 0
                left_over = joint_size[child + 1] if child < last else 0
                for taken in range(
                    max(allowed - left_over, 1), min(own_size[child], allowed - (child < last)) + 1
                ):
                    loss, wrong = tables.loss[own[child] + taken - 1], tables.errors[own[child] + taken - 1]
                    if child < last:
                        loss += tables.loss[joint[child + 1] + allowed - taken - 1]
                        wrong += tables.errors[joint[child + 1] + allowed - taken - 1]
                    if loss < least - TIE * as_leaf:
                        least, errors, how = loss, wrong, taken
                place = joint[child] + allowed - 1
                tables.loss[place], tables.errors[place], tables.how[place] = least, errors, how
        for allowed in range(1, own_size[node] + 1):
            least, errors, how = math.inf if nodes.fixed[node] else as_leaf, nodes.errors[node], -1
            split = node if nodes.children[node] else -1
            while split >= 0:
                place = joint[nodes.first[split]] + min(allowed, joint_size[nodes.first[split]]) - 1
                if tables.loss[place] < least - TIE * as_leaf:
                    least, errors, how = tables.loss[place], tables.errors[place], split
                split = nodes.rival[split]
            place = own[node] + allowed - 1
            tables.loss[place], tables.errors[place], tables.how[place] = least, errors, how

    allowance = starts[4]  # zero for a node that is not in the tree
    allowance[0] = own_size[0]
    for node in range(count):
        split = tables.how[own[node] + allowance[node] - 1] if allowance[node] else -1
        choices.split[node], choices.kept[node] = split if split >= 0 else node, split >= 0
        if split < 0:
            continue
        for each in (node, split):
            place = joint[nodes.first[each]] + min(allowance[node], joint_size[nodes.first[each]]) - 1
            choices.leaves[each], choices.errors[each] = allowance[node], tables.errors[place]
            choices.impurity[each] = tables.loss[place] - tables.errors[place]
        left = allowance[node]
        for child in range(nodes.first[split], nodes.first[split] + nodes.children[split]):
            left = min(left, joint_size[child])
            allowance[child] = tables.how[joint[child] + left - 1]
            left -= allowance[child]
    return needed
