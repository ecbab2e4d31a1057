"""A dataset, a tree's parameters and the rows to test on: all that it takes to grow and score a tree."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from whyso.arrays import Ints
from whyso.errors import UserError, listing
from whyso.evaluation.measures import Score
from whyso.evaluation.splits import SplitPlan
from whyso.evaluation.validation import Predictions, cross_validate
from whyso.progress import Progress
from whyso.tables.dataset import Dataset, categorise
from whyso.tables.table import Table
from whyso.trees.fit import choose_engine, fit
from whyso.trees.kernels.engine import Engine
from whyso.trees.params import AUTO_ROWS, TreeParams
from whyso.trees.predict import apply, predict
from whyso.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class TestSet:
    """Test rows whose class is known."""

    table: Table
    actual: Ints  # into `labels`
    labels: tuple[str, ...]  # the training classes, then any new ones


@dataclass(frozen=True, eq=False)
class Experiment:
    table: Table  # with any rows that have no class
    dataset: Dataset
    asked: TreeParams  # as the user gave them
    training: Dataset
    test: Table | None  # other rows, or the held-out ones
    holdout: float | None

    @classmethod
    def of(
        cls,
        table: Table,
        dataset: Dataset,
        params: TreeParams,
        test: Table | None = None,
        holdout: float | None = None,
    ) -> "Experiment":
        if holdout is None:
            return cls(table, dataset, params, dataset, test, None)
        (held,), rows = SplitPlan(holdout, seed=params.seed).test_masks(dataset.classes), dataset.table.rows
        return cls(table, dataset, params, dataset.view(rows[~held]), dataset.table.view(rows[held]), holdout)

    @cached_property
    def params(self) -> TreeParams:
        """As they apply to this table."""
        small = self.asked.preset == "auto" and len(self.dataset) < AUTO_ROWS
        return replace(self.asked, preset="id3") if small else self.asked

    @property
    def prunes(self) -> bool:
        return self.params.algorithm.pruner is not None

    def fit(self, progress: Progress | None = None, engine: Engine | None = None) -> Tree:
        return fit(self.training, self.params, progress, engine)

    @cached_property
    def test_set(self) -> TestSet | None:
        """`None` if there is nothing to test on."""
        target = self.dataset.target
        if self.test is None:
            return None
        if self.holdout:
            return TestSet(self.test, target.codes[self.test.rows], target.labels)
        if not self.test.has(target.column.name):
            raise UserError(
                f"{self.test.name}: no column '{target.column.name}' to score against; use whyso predict"
            )
        theirs = categorise(self.test, target.name)
        names = _spelled_as_in_training(theirs.labels, self.dataset, theirs.column.labels)
        if not set(names) & set(target.labels):
            found = f"its labels are {listing(names)}" if names else f"its '{target.column.name}' is empty"
            hint = f"match them with {_likely_maps(names, target.labels)}" if names else "use whyso predict"
            raise UserError(f"{self.test.name}: {found}, but training has {listing(target.labels)}; {hint}")
        labels = tuple(dict.fromkeys([*target.labels, *names]))
        rows = self.test.rows[theirs.codes[self.test.rows] >= 0]
        return TestSet(
            self.test.view(rows), np.array([labels.index(n) for n in names])[theirs.codes[rows]], labels
        )

    def score(self, tree: Tree) -> Score | None:
        if (test_set := self.test_set) is None:
            return None
        return Score.of(
            test_set.actual, predict(tree, test_set.table), test_set.labels, len(tree.counts.classes)
        )

    def arrivals(self, tree: Tree) -> tuple[Ints, Ints] | None:
        """For each node, how many test rows arrive, and how many of those the tree gets wrong."""
        if (test_set := self.test_set) is None:
            return None
        stops = apply(tree, test_set.table)
        wrong = stops[tree.counts.majority[stops] != test_set.actual]
        arrived, missed = (tree.sum_below(np.bincount(each, minlength=len(tree))) for each in (stops, wrong))
        return arrived, missed

    def cross_validate(self, count: int, progress: Progress) -> tuple[Score, float]:
        """The score over folds of the whole table, and the trees' mean number of leaves."""
        dataset, engine = self.dataset, choose_engine(self.training, self.params, progress, count)

        def learner(training: Ints, test: Ints, progress: Progress) -> Predictions:
            tree = fit(dataset.view(training), self.params, progress, engine)
            return Predictions(test, predict(tree, dataset.table.view(test)), size=tree.leaves)

        plan = SplitPlan(cv=count, seed=self.params.seed)
        found = cross_validate(learner, dataset.table.rows, dataset.classes, plan, progress)
        return Score.of(dataset.target.codes[found.rows], found.classes, dataset.target.labels), found.size

    def with_params(self, **changes: Any) -> "Experiment":
        """The same rows under other parameters."""
        return replace(self, asked=replace(self.asked, **changes))


def _spelled_as_in_training(
    labels: Sequence[str], dataset: Dataset, numbers: Mapping[float, str]
) -> list[str]:
    """A test file may write the class 1 as 1.0."""
    ours = dataset.target.column.labels
    spelling = {label: ours.get(value, label) for value, label in numbers.items()}
    return [spelling.get(label, label) for label in labels]


def _likely_maps(theirs: Sequence[str], ours: Sequence[str]) -> str:
    """Only where spellings are close: a wrong guess would swap the classes."""
    pairs = [
        f"{label}={close[0]}" for label in theirs[:6] if (close := get_close_matches(label, ours, 1, 0.7))
    ]
    return " ".join(f"`map={shlex.quote(pair)}`" for pair in pairs or ["OLD=NEW"])
