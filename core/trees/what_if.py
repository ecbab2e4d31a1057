"""One made-up row: where it goes, and the smallest change that would alter its result."""

import heapq
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from whyso.arrays import Floats, Mask
from whyso.progress import Progress
from whyso.tables.table import Cell, Column, Table
from whyso.trees.batch import Batch
from whyso.trees.conditions import Condition, Path, branch, narrowed
from whyso.trees.tree import Tree

Row = Mapping[str, Cell]  # by attribute name; an absent one is missing


@dataclass(frozen=True)
class Change:
    conditions: tuple[Condition, ...]  # what must come to hold
    node: int  # the leaf that the row would then reach


@dataclass(frozen=True)
class WhatIfResult:
    node: int
    unseen: Column | None  # the attribute whose value has no branch here
    change: Change | None
    label: str
    blend: Floats | None  # its probabilities, if a missing value at the node sends it down every branch


def what_if(tree: Tree, row: Row, progress: Progress) -> WhatIfResult:
    values = [_encoded(column, row.get(column.name)) for column in tree.attributes]
    columns = tuple(
        replace(
            column,
            data=np.array([value]) if column.ordered else np.array([-1 if math.isnan(value) else int(value)]),
        )
        for column, value in ((tree.attributes[each], values[each]) for each in tree.used)
    )
    batch = Batch(tree, Table("the row", columns, np.zeros(1, np.int64)))
    node, blend = int(batch.nodes[0]), batch.probabilities[0] if batch.shared[0] else None
    if tree.numeric:
        label, differs = tree.label(node), tree.moments.mean != batch.numbers[0]
    else:
        label, differs = tree.classes[batch.classes[0]], tree.predicted != batch.classes[0]
    change = _smallest_change(tree, values, differs & (tree.attribute < 0), progress)
    return WhatIfResult(node, tree.column(node) if batch.unseen[0] else None, change, label, blend)


def _encoded(column: Column, cell: Cell) -> float:
    if cell is None:
        return math.nan
    if not isinstance(cell, str):
        return cell
    return len(column.values) if (code := column.code(cell)) is None else code


def _smallest_change(tree: Tree, values: list[float], wanted: Mask, progress: Progress) -> Change | None:
    """Fewest attributes first, then the shortest way. Both only grow down a path, so search best first."""
    differs = tree.sum_below(wanted) > 0
    ranges = {each: _spread(tree, each) for each in tree.used}
    queue: list[tuple[int, float, int, int, Path]] = [(0, 0.0, 0, 0, {})] if differs[0] else []
    while queue:
        progress.check()
        *_, node, path = heapq.heappop(queue)
        if tree.attribute[node] < 0:
            return Change(tuple(c for each, c in path.items() if not c.holds(values[each])), node)
        for child in filter(differs.__getitem__, tree.children(node)):
            longer = narrowed(path, int(tree.attribute[node]), branch(tree, child))
            unmet = [
                (c, values[each], ranges[each]) for each, c in longer.items() if not c.holds(values[each])
            ]
            heapq.heappush(
                queue, (len(unmet), sum(_distance(*each) for each in unmet), -tree.rows[child], child, longer)
            )
    return None


def _spread(tree: Tree, attribute: int) -> float:
    """A yardstick for a numeric attribute: how far apart the tree's cuts of it lie."""
    cuts = tree.threshold[tree.attribute == attribute]
    return float(np.ptp(cuts) or abs(cuts[0]) or 1)


def _distance(condition: Condition, value: float, spread: float) -> float:
    """Under 1 for moving a number, and 1 for any other change."""
    if math.isnan(value) or not condition.has_numbers:
        return 1.0
    gap = max(condition.low - value, value - condition.high)
    return gap / (gap + spread)
