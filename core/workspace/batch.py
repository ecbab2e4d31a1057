"""A saved model's predictions for whole files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl

from whyso.arrays import Ints
from whyso.errors import plural
from whyso.options import Options
from whyso.progress import Progress
from whyso.reading.header import distinct_names
from whyso.reading.matching import read_like
from whyso.reading.sheet import LINE, Sheet, check_maps
from whyso.reading.sources import Source
from whyso.tables.conditions import select_rows
from whyso.tables.table import Table
from whyso.trees.conditions import Path, describe, paths
from whyso.trees.model import Model
from whyso.trees.predict import apply
from whyso.trees.tree import Tree

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Batch:
    tree: Tree
    table: Table
    sheet: Sheet
    nodes: Ints  # where each row stops

    @property
    def notes(self) -> tuple[str, ...]:
        unseen = int((self.tree.attribute[self.nodes] >= 0).sum())
        note = (
            f"{plural(unseen, 'row')} met a value unseen in training, and got the majority there (see --why)"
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

    def frame(self, why: bool) -> pl.DataFrame:
        """The files' own cells, and the new columns."""
        cells = self.sheet.frame().drop(LINE)[self.table.rows]
        added = {
            "prediction": pl.Series(self.tree.classes).gather(self.tree.majority[self.nodes]),
            "probability": pl.Series(self.tree.confidence[self.nodes].round(6)),
            **({"why": pl.Series(self.each(self.rule))} if why else {}),
        }
        names = distinct_names([*cells.columns, *added])[cells.width :]
        if (
            self.sheet.names[0] in self.sheet.unnamed and not self.sheet.headless
        ):  # an index, as pandas writes
            cells = cells.rename({self.sheet.names[0]: ""})
        return cells.hstack([column.alias(name) for name, column in zip(names, added.values(), strict=True)])

    @cached_property
    def _paths(self) -> dict[int, Path]:
        return dict(paths(self.tree))


def predict_files(model: Model, sources: Sequence[Source], options: Options, progress: Progress) -> Batch:
    table, sheet = read_like(sources, model.schema, options, progress)
    check_maps(options, table.mapped)
    table = select_rows(table, options)
    progress.report("Predicting")
    return Batch(model.tree, table, sheet, apply(model.tree, table))
