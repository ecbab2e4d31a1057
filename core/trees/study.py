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
from whyso.limits import require_memory
from whyso.options import as_arguments
from whyso.progress import Progress
from whyso.request import Request
from whyso.scores import Score, folds, holdout
from whyso.tables.examples import Examples, categorise
from whyso.tables.opening import OpenTable
from whyso.tables.table import Table
from whyso.trees import pruning
from whyso.trees.growth import Level, extend, grow, seedling
from whyso.trees.kernels.engine import Engine, engine_for
from whyso.trees.predict import descend, predict
from whyso.trees.recipe import AUTO_ROWS, Recipe
from whyso.trees.tree import Tree

Watcher = Callable[[Tree], object]
GLIMPSE_SECONDS = 0.1
BYTES_A_CELL, BYTES_A_ROW = 9, 250


@dataclass(frozen=True, eq=False)
class Answers:
    """Test rows whose class is known."""

    table: Table
    actual: Ints  # into `labels`
    labels: tuple[str, ...]  # the training classes, then any new ones


@dataclass(frozen=True, eq=False)
class Study:
    opened: OpenTable
    asked: Recipe  # as the user gave it
    examples: Examples  # the whole table
    training: Examples
    test: Table | None  # the test files, or the held-out rows
    holdout: float | None

    @classmethod
    def of(cls, opened: OpenTable, request: Request | None = None) -> "Study":
        """`request` gives settings newer than those that the table was opened with."""
        settings, examples = (request or opened.request).settings, opened.require_examples()
        recipe, share = Recipe.of(settings), settings.get("holdout")
        if share is None:
            return cls(opened, recipe, examples, examples, opened.test, None)
        opened.request.check_holdout(share)
        held, rows = holdout(examples.classes, share, recipe.seed), examples.table.rows
        return cls(
            opened, recipe, examples, examples.view(rows[~held]), examples.table.view(rows[held]), share
        )

    @cached_property
    def recipe(self) -> Recipe:
        """As it applies to this table."""
        small = self.asked.preset == "auto" and len(self.examples) < AUTO_ROWS
        return replace(self.asked, preset="id3") if small else self.asked

    @property
    def prunes(self) -> bool:
        return self.recipe.preset == "auto"

    def command(self, name: str = "tree", **settings: object) -> str:
        """The command line that repeats this study."""
        given = {**self.asked.given(), "holdout": self.holdout, **settings}
        return self.opened.request.command(name, tests=True, **given)

    def engine(self, progress: Progress, fits: int = 1) -> Engine:
        trees = fits * (1 + self.prunes * pruning.trial_trees(self.training))
        searched = 1 if self.recipe.preset == "random" else len(self.training.attributes)
        return engine_for(trees * len(self.training) * searched, progress)

    def seedling(self) -> Tree:
        return seedling(self.training, self.recipe)

    def fit(self, progress: Progress | None = None, engine: Engine | None = None) -> Tree:
        """The whole tree, pruned if the preset prunes."""
        return self.finish(self.seedling(), progress or Progress(), engine=engine)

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
        for level in grow(tree, self.training, self.recipe, engine, progress, nodes):
            levels.append(level)
            if watch and time.monotonic() > last + GLIMPSE_SECONDS:
                watch(tree := extend(tree, levels))
                levels, last = [], time.monotonic()
            progress.report("Growing", 1 - level.open_rows / rows)
        tree = extend(tree, levels)
        if not self.prunes or len(tree) == 1:
            return tree
        if watch:
            watch(tree)
        price = tree.price or pruning.find_price(self.training, self.recipe, engine, progress)
        allowed = None if nodes is None else tree.under(nodes) | np.isin(np.arange(len(tree)), nodes)
        return pruning.prune(tree, price, allowed)

    @cached_property
    def answers(self) -> Answers | None:
        """`None` if there is nothing to test on."""
        target = self.examples.target
        if self.test is None:
            return None
        if self.holdout:
            return Answers(self.test, target.codes[self.test.rows], target.labels)
        if not self.test.has(target.column.name):
            raise UserError(
                f"{self.test.name}: no column '{target.column.name}' to score against; use whyso predict"
            )
        theirs = categorise(self.test, target.name)
        names = _spelled_as_in_training(theirs.labels, self.examples, theirs.column.labels)
        if not set(names) & set(target.labels):
            found = f"its labels are {listing(names)}" if names else f"its '{target.column.name}' is empty"
            cure = f"match them with {_likely_maps(names, target.labels)}" if names else "use whyso predict"
            raise UserError(f"{self.test.name}: {found}, but training has {listing(target.labels)}; {cure}")
        labels = tuple(dict.fromkeys([*target.labels, *names]))
        rows = self.test.rows[theirs.codes[self.test.rows] >= 0]
        return Answers(
            self.test.view(rows), np.array([labels.index(n) for n in names])[theirs.codes[rows]], labels
        )

    def score(self, tree: Tree) -> Score | None:
        if (answers := self.answers) is None:
            return None
        return Score.of(answers.actual, predict(tree, answers.table), answers.labels, len(tree.classes))

    def traffic(self, tree: Tree) -> tuple[Ints, Ints] | None:
        """For each node, how many test rows arrive, and how many of those the tree gets wrong."""
        if (answers := self.answers) is None:
            return None
        stops = descend(tree, answers.table)
        wrong = stops[tree.majority[stops] != answers.actual]
        arrived, missed = (tree.sum_below(np.bincount(each, minlength=len(tree))) for each in (stops, wrong))
        return arrived, missed

    def cross_validate(self, count: int, progress: Progress) -> tuple[Score, float]:
        """The recipe's score over folds of the whole table, and its trees' mean number of leaves."""
        classes, rows = self.examples.classes, self.examples.table.rows
        fold, predicted, leaves = folds(classes, count, self.recipe.seed), np.empty(len(rows), np.int64), 0
        engine = self.engine(progress, count)
        for each in range(count):
            with progress.part(f"Fold {each + 1} of {count}"):
                tree = replace(self, training=self.examples.view(rows[fold != each])).fit(progress, engine)
            predicted[fold == each] = predict(tree, self.examples.table.view(rows[fold == each]))
            leaves += tree.leaves
        return Score.of(classes, predicted, self.examples.target.labels), leaves / count

    def with_recipe(self, **changes: Any) -> "Study":
        """The same rows under another recipe."""
        return replace(self, asked=replace(self.asked, **changes))


def _spelled_as_in_training(
    labels: Sequence[str], examples: Examples, numbers: Mapping[float, str]
) -> list[str]:
    """A test file may write the class 1 as 1.0."""
    ours = examples.target.column.labels
    spelling = {label: ours.get(value, label) for value, label in numbers.items()}
    return [spelling.get(label, label) for label in labels]


def _likely_maps(theirs: Sequence[str], ours: Sequence[str]) -> str:
    """Only where spellings are close: a wrong guess would swap the classes."""
    pairs = [
        f"{label}={close[0]}" for label in theirs[:6] if (close := get_close_matches(label, ours, 1, 0.7))
    ]
    return shlex.join(as_arguments({"map": pairs or ["OLD=NEW"]}))
