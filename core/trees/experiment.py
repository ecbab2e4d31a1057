"""One table, one recipe and the rows to test on: all that it takes to grow and score a tree."""

import shlex
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from whyso.arrays import Ints
from whyso.errors import UserError, listing
from whyso.evaluation.measures import Score, folds, holdout
from whyso.limits import require_memory
from whyso.options import as_arguments
from whyso.progress import Progress
from whyso.reading.opening import OpenTable
from whyso.reading.request import Request
from whyso.tables.dataset import Dataset, categorise
from whyso.tables.table import Table
from whyso.trees import pruning
from whyso.trees.growth import Level, extend, grow, root_only
from whyso.trees.kernels.engine import Engine, engine_for
from whyso.trees.params import AUTO_ROWS, TreeParams
from whyso.trees.predict import apply, predict
from whyso.trees.tree import Tree

Watcher = Callable[[Tree], object]
PREVIEW_SECONDS = 0.1
BYTES_A_CELL, BYTES_A_ROW = 9, 250


@dataclass(frozen=True, eq=False)
class TestSet:
    """Test rows whose class is known."""

    table: Table
    actual: Ints  # into `labels`
    labels: tuple[str, ...]  # the training classes, then any new ones


@dataclass(frozen=True, eq=False)
class Experiment:
    opened: OpenTable
    asked: TreeParams  # as the user gave it
    dataset: Dataset  # the whole table
    training: Dataset
    test: Table | None  # the test files, or the held-out rows
    holdout: float | None

    @classmethod
    def of(cls, opened: OpenTable, request: Request | None = None) -> "Experiment":
        """`request` gives settings newer than those that the table was opened with."""
        settings, dataset = (request or opened.request).settings, opened.require_dataset()
        params, share = TreeParams.of(settings), settings.get("holdout")
        if share is None:
            return cls(opened, params, dataset, dataset, opened.test, None)
        opened.request.check_holdout(share)
        held, rows = holdout(dataset.classes, share, params.seed), dataset.table.rows
        return cls(opened, params, dataset, dataset.view(rows[~held]), dataset.table.view(rows[held]), share)

    @cached_property
    def params(self) -> TreeParams:
        """As it applies to this table."""
        small = self.asked.preset == "auto" and len(self.dataset) < AUTO_ROWS
        return replace(self.asked, preset="id3") if small else self.asked

    @property
    def prunes(self) -> bool:
        return self.params.preset == "auto"

    def command(self, name: str = "tree", **settings: object) -> str:
        """The command line that repeats this study."""
        given = {**self.asked.given(), "holdout": self.holdout, **settings}
        return self.opened.request.command(name, tests=True, **given)

    def engine(self, progress: Progress, fits: int = 1) -> Engine:
        trees = fits * (1 + self.prunes * pruning.validation_trees(self.training))
        searched = 1 if self.params.preset == "random" else len(self.training.attributes)
        return engine_for(trees * len(self.training) * searched, progress)

    def root_only(self) -> Tree:
        return root_only(self.training, self.params)

    def fit(self, progress: Progress | None = None, engine: Engine | None = None) -> Tree:
        """The whole tree, pruned if the preset prunes."""
        return self.finish(self.root_only(), progress or Progress(), engine=engine)

    def finish(
        self,
        tree: Tree,
        progress: Progress,
        watch: Watcher | None = None,
        nodes: Ints | None = None,
        engine: Engine | None = None,
    ) -> Tree:
        """Grow all that is open, or only below some leaves. `watch` sees the tree as it grows."""
        rows, width = len(self.training), len(self.training.attributes)
        require_memory(rows * (BYTES_A_CELL * width + BYTES_A_ROW), "growing this tree", rows)
        engine, levels, last = engine or self.engine(progress), list[Level](), 0.0
        progress.report("Growing", 0.0)
        for level in grow(tree, self.training, self.params, engine, progress, nodes):
            levels.append(level)
            if watch and time.monotonic() > last + PREVIEW_SECONDS:
                watch(tree := extend(tree, levels))
                levels, last = [], time.monotonic()
            progress.report("Growing", 1 - level.open_rows / rows)
        tree = extend(tree, levels)
        if not self.prunes or len(tree) == 1:
            return tree
        if watch:
            watch(tree)
        ccp_alpha = tree.ccp_alpha or pruning.find_ccp_alpha(self.training, self.params, engine, progress)
        allowed = None if nodes is None else tree.under(nodes) | np.isin(np.arange(len(tree)), nodes)
        return pruning.prune(tree, ccp_alpha, allowed)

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
        return Score.of(test_set.actual, predict(tree, test_set.table), test_set.labels, len(tree.classes))

    def arrivals(self, tree: Tree) -> tuple[Ints, Ints] | None:
        """For each node, how many test rows arrive, and how many of those the tree gets wrong."""
        if (test_set := self.test_set) is None:
            return None
        stops = apply(tree, test_set.table)
        wrong = stops[tree.majority[stops] != test_set.actual]
        arrived, missed = (tree.sum_below(np.bincount(each, minlength=len(tree))) for each in (stops, wrong))
        return arrived, missed

    def cross_validate(self, count: int, progress: Progress) -> tuple[Score, float]:
        """The recipe's score over folds of the whole table, and its trees' mean number of leaves."""
        classes, rows = self.dataset.classes, self.dataset.table.rows
        fold, predicted, leaves = folds(classes, count, self.params.seed), np.empty(len(rows), np.int64), 0
        engine = self.engine(progress, count)
        for each in range(count):
            with progress.part(f"Fold {each + 1} of {count}"):
                tree = replace(self, training=self.dataset.view(rows[fold != each])).fit(progress, engine)
            predicted[fold == each] = predict(tree, self.dataset.table.view(rows[fold == each]))
            leaves += tree.leaves
        return Score.of(classes, predicted, self.dataset.target.labels), leaves / count

    def with_params(self, **changes: Any) -> "Experiment":
        """The same rows under another recipe."""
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
    return shlex.join(as_arguments({"map": pairs or ["OLD=NEW"]}))
