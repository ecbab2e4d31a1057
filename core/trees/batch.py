"""A tree's predictions for a whole table, each with its reason."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl

from whyso.arrays import Ints
from whyso.errors import plural
from whyso.tables.table import Table
from whyso.trees.conditions import Path, describe, paths
from whyso.trees.predict import apply
from whyso.trees.tree import Tree

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Batch:
    tree: Tree
    table: Table

    @cached_property
    def nodes(self) -> Ints:
        """Where each row stops."""
        return apply(self.tree, self.table)

    @property
    def notes(self) -> tuple[str, ...]:
        unseen = int((self.tree.attribute[self.nodes] >= 0).sum())
        note = (
            f"{plural(unseen, 'row')} met a value unseen in training, and got the majority there (see `why`)"
        )
        return (*self.table.notes, *[note] * bool(unseen))

    def each(self, answer: Callable[[int], T]) -> list[T]:
        """For every row, something about the node where it stops."""
        test_set = {node: answer(node) for node in np.unique(self.nodes).tolist()}
        return [test_set[node] for node in self.nodes.tolist()]

    def unseen(self, node: int) -> str | None:
        """The attribute whose value has no branch, if rows stop here for that reason."""
        return self.tree.column(node).name if self.tree.attribute[node] >= 0 else None

    def rule(self, node: int) -> str:
        if (name := self.unseen(node)) is None:
            return describe(self._paths[node])
        return " and ".join([*map(str, self._paths[node].values()), f"{name} is unseen"])

    def columns(self, why: bool) -> pl.DataFrame:
        counts = self.tree.counts
        return pl.DataFrame(
            {
                "prediction": pl.Series(counts.classes).gather(counts.majority[self.nodes]),
                "probability": counts.shares[counts.majority_entry[self.nodes]].round(6),
                **({"why": self.each(self.rule)} if why else {}),
            }
        )

    @cached_property
    def _paths(self) -> dict[int, Path]:
        return dict(paths(self.tree))
