"""A tree's predictions for a whole table, each with its reason."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl

from whyso.arrays import Floats, Ints, Mask
from whyso.errors import plural
from whyso.tables.table import Table
from whyso.trees.conditions import Path, describe, paths
from whyso.trees.predict import apply, blend, meets_gap
from whyso.trees.tree import Tree

T = TypeVar("T")
LISTED_CLASSES = 10  # with more, no class has a column of its own


@dataclass(frozen=True, eq=False)
class Batch:
    tree: Tree
    table: Table

    @cached_property
    def nodes(self) -> Ints:
        """Where each row stops, or first goes down every branch."""
        return apply(self.tree, self.table)

    @cached_property
    def shared(self) -> Mask:
        """The rows that a missing value sends down every branch."""
        return meets_gap(self.tree, self.table, self.nodes)

    @cached_property
    def unseen(self) -> Mask:
        """The rows that stop at a split, since it has no branch for their value."""
        return np.asarray((self.tree.attribute[self.nodes] >= 0) & ~self.shared)

    @cached_property
    def classes(self) -> Ints:
        classes = self.tree.predicted[self.nodes]
        if self.shared.any():
            classes[self.shared] = self.tree.decide(self._blended)
        return classes

    @property
    def numbers(self) -> Floats:
        return self.tree.moments.mean[self.nodes]

    @cached_property
    def probabilities(self) -> Floats:
        """[row, class]"""
        return self._probabilities(lambda table, classes: table)

    @property
    def notes(self) -> tuple[str, ...]:
        unseen, answer = int(self.unseen.sum()), "mean" if self.tree.numeric else "answer"
        note = (
            f"{plural(unseen, 'row')} met a value unseen in training, and got the {answer} there (see `why`)"
        )
        return (*self.table.notes, *[note] * bool(unseen))

    def predictions(self) -> pl.Series:
        return (
            pl.Series(self.numbers)
            if self.tree.numeric
            else pl.Series(self.tree.classes).gather(self.classes)
        )

    def named_probabilities(self) -> list[dict[str, float]]:
        """Rows that stop at one node share one dictionary."""
        (nodes, places), classes = self._stops, self.tree.classes
        table, places = self.tree.probabilities(nodes).tolist(), places.copy()
        if self.shared.any():
            places[self.shared] = len(table) + np.arange(len(self._blended))
            table += self._blended.tolist()
        named = [dict(zip(classes, each, strict=True)) for each in table]
        return [named[place] for place in places.tolist()]

    def unseen_attributes(self) -> list[str | None]:
        return self._each(lambda node, shared: self._asked(node) if not shared else None)

    def rules(self) -> list[str]:
        known = dict(paths(self.tree))
        return self._each(lambda node, shared: self._rule(known[node], node, shared))

    def columns(self, why: bool) -> pl.DataFrame:
        tree, columns = self.tree, {"prediction": self.predictions()}
        if not tree.numeric:
            own = self._probabilities(lambda table, classes: table[np.arange(len(table)), classes])
            columns["probability"] = pl.Series(own.round(6))
        if why:
            columns["why"] = pl.Series(self.rules(), dtype=pl.String)
        columns["segment"] = pl.Series(tree.segment[self.nodes]).replace(0, None)
        if not tree.numeric and len(tree.classes) <= LISTED_CLASSES:
            by_class = zip(tree.classes, self.probabilities.T, strict=True)
            columns |= {f"p_{name}": pl.Series(each.round(6)) for name, each in by_class}
        return pl.DataFrame(columns)

    @cached_property
    def _stops(self) -> tuple[Ints, Ints]:
        """The nodes where rows stop, and each row's place among them."""
        reached = np.bincount(self.nodes, minlength=len(self.tree)) > 0
        return np.flatnonzero(reached), (np.cumsum(reached) - 1)[self.nodes]

    @cached_property
    def _blended(self) -> Floats:
        return blend(self.tree, self.table.view(self.table.rows[self.shared]))

    def _probabilities(self, pick: Callable[[Floats, Ints], Floats]) -> Floats:
        """What `pick` takes from each row's probabilities, given its class."""
        nodes, places = self._stops
        found = pick(self.tree.probabilities(nodes), self.tree.predicted[nodes])[places]
        if self.shared.any():
            found[self.shared] = pick(self._blended, self.classes[self.shared])
        return found

    def _each(self, answer: Callable[[int, bool], T]) -> list[T]:
        keys = (2 * self.nodes + self.shared).tolist()
        answers = {key: answer(key // 2, bool(key % 2)) for key in set(keys)}
        return [answers[key] for key in keys]

    def _asked(self, node: int) -> str | None:
        return self.tree.column(node).name if self.tree.attribute[node] >= 0 else None

    def _rule(self, path: Path, node: int, shared: bool) -> str:
        if (name := self._asked(node)) is None:
            return describe(path)
        cause = f"{name} is missing, so every branch has a share" if shared else f"{name} is unseen"
        return " and ".join([*map(str, path.values()), cause])
