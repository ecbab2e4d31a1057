"""A tree's leaves as segments to act on, and how much each attribute adds."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from whyso.evaluation.measures import wilson
from whyso.trees.conditions import describe, paths
from whyso.trees.held_out import TestSet
from whyso.trees.predict import pieces
from whyso.trees.tree import Tree


@dataclass(frozen=True)
class Segment:
    """Its `value` is its mean, or the rate of `label`: the positive class if there is one, else its own."""

    number: int
    node: int
    rule: str
    prediction: str
    rows: float
    share: float  # of all the training rows
    label: str | None
    value: float
    interval: tuple[float, float] | None  # 95%; a mean of one row has none
    lift: float | None  # the value over that of all rows
    held_rows: float | None
    held_value: float | None

    def record(self) -> dict[str, Any]:
        """As JSON and data frames have it."""
        low, high = self.interval or (None, None)
        value = "mean" if self.label is None else "rate"
        return {
            "segment": self.number,
            "rule": self.rule,
            "rows": self.rows,
            "share": self.share,
            **({} if self.label is None else {"class": self.label}),
            value: self.value,
            "low": low,
            "high": high,
            "lift": self.lift,
            "held_out_rows": self.held_rows,
            f"held_out_{value}": self.held_value,
        }


def segments(tree: Tree, held: TestSet | None = None) -> list[Segment]:
    """From the highest rate or mean. A leaf with no rows has no rate, and is left out."""
    rows = tree.rows
    if tree.numeric:
        from scipy.special import stdtrit

        values, overall = tree.moments.mean, np.full(len(tree), tree.moments.mean[0])
        free = np.maximum(rows - 1, 1)
        margins = stdtrit(free, 0.975) * np.sqrt(tree.moments.variance / free)
    else:
        labels = tree.predicted if tree.positive is None else np.full(len(tree), tree.positive)
        hits = tree.counts.of_class(labels)
        values, overall = hits / np.where(rows, rows, 1), tree.counts.at(0)[labels] / rows[0]
    if held:
        places, nodes, fractions = pieces(tree, held.table)
        outcomes = held.actual[places] if tree.numeric else held.actual[places] == labels[nodes]
        arrived, sums = (np.bincount(nodes, each, len(tree)) for each in (fractions, fractions * outcomes))

    def interval(node: int) -> tuple[float, float] | None:
        if not tree.numeric:
            return wilson(float(hits[node]), float(rows[node]))
        return (
            (float(values[node] - margins[node]), float(values[node] + margins[node]))
            if rows[node] > 1
            else None
        )

    found = [
        Segment(
            int(tree.segment[node]),
            node,
            describe(path),
            tree.label(node),
            rows[node].item(),
            float(rows[node] / rows[0]),
            None if tree.numeric else tree.classes[labels[node]],
            float(values[node]),
            interval(node),
            float(values[node] / overall[node]) if overall[node] > 0 else None,
            float(arrived[node]) if held else None,
            float(sums[node] / arrived[node]) if held and arrived[node] else None,
        )
        for node, path in paths(tree)
        if tree.attribute[node] < 0 and rows[node]
    ]
    return sorted(found, key=lambda each: (-each.value, -each.rows))


def importance(tree: Tree, criterion: str) -> list[tuple[str, float]]:
    """Each attribute's share of the whole tree's gain, weighted by rows, largest first, if it has any."""
    impurity, split = tree.stats.weight * tree.stats.impurity(criterion), tree.attribute >= 0
    gains = (impurity - np.bincount(tree.parent[1:], impurity[1:], len(tree)))[split].clip(min=0)
    sums = np.bincount(tree.attribute[split], gains, len(tree.attributes))
    if math.isclose(total := float(sums.sum()), 0, abs_tol=1e-12 * impurity[0]):
        return []
    return [
        (tree.attributes[each].name, float(sums[each]) / total) for each in np.argsort(-sums, kind="stable")
    ]
