"""Learners on the same splits."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any, TypeVar

import numpy as np

from whyso.arrays import Ints
from whyso.errors import UserError
from whyso.evaluation.splits import Split, SplitPlan
from whyso.evaluation.validation import Predictions, over_splits
from whyso.progress import Progress
from whyso.scoring.learners import Learner
from whyso.scoring.names import TREES
from whyso.scoring.results import Failure, Result
from whyso.tables.dataset import Dataset
from whyso.trees.batch import Batch
from whyso.trees.experiment import Experiment
from whyso.trees.held_out import TestSet, predictions
from whyso.trees.params import costs_of
from whyso.trees.tree import Tree

T = TypeVar("T")
FOLDS, FEW_FOLDS, MANY_CELLS = 10, 3, 1_000_000


def fold_count(experiment: Experiment) -> int:
    """For the app: fewer on a large table, where each takes long and the figure is firm anyway."""
    rows = len(experiment.dataset)
    return min(rows, FOLDS if rows * len(experiment.dataset.attributes) <= MANY_CELLS else FEW_FOLDS)


@dataclass(frozen=True, eq=False)
class Comparison:
    experiment: Experiment
    plan: SplitPlan | None  # `None` for the experiment's test files
    # What each learner predicted before any threshold, so that moving that fits nothing again.
    memo: dict[Hashable, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, experiment: Experiment, cv: int | None = None, repeats: int = 1) -> "Comparison":
        """On the experiment's test files or hold-out if it has any and `cv` is not given; else on folds."""
        if len(experiment.dataset) < 2:
            raise UserError(f"{experiment.table.name}: one row is too few to score")
        if cv is None and experiment.test is None:
            cv = min(FOLDS, len(experiment.dataset))
        if cv or experiment.holdout:
            return cls(experiment, experiment.plan(cv, repeats))
        if repeats > 1:
            raise UserError("`repeats` draws the splits again, and a `test` file is not drawn")
        if experiment.split_by:
            raise UserError(
                f"`{next(iter(experiment.split_by))}` draws splits, and a `test` file is not drawn"
            )
        return cls(experiment, None)

    def __str__(self) -> str:
        if self.plan is None:
            assert self.experiment.test
            return f"tested on {PurePath(self.experiment.test.name).name}"
        return str(self.plan)

    @cached_property
    def splits(self) -> list[Split]:
        """None for test files."""
        dataset = self.experiment.dataset
        return self.plan.splits(dataset.classes, self.plan.keys(dataset.table)) if self.plan else []

    @cached_property
    def test_set(self) -> TestSet:
        """The test rows of all splits, end to end."""
        if self.plan is None:
            assert self.experiment.test_set
            return self.experiment.test_set
        dataset = self.experiment.dataset
        return TestSet.of(
            dataset.view(np.concatenate([dataset.table.rows[each.test] for each in self.splits]))
        )

    @property
    def notes(self) -> list[str]:
        return self.plan.notes(self.plan.keys(self.experiment.dataset.table)) if self.plan else []

    @property
    def positive(self) -> str | None:
        return self.experiment.root.decision.positive

    def learner(self, name: str, progress: Progress) -> Learner:
        return Learner.named(name, self.experiment, progress, len(self.splits) or 1)

    def each_split(
        self, work: Callable[[Dataset, TestSet, Progress], T], progress: Progress, parallel: bool
    ) -> Iterator[T]:
        """`work` on the training and the test rows of each."""
        dataset = self.experiment.dataset
        if self.plan is None:
            return iter([work(dataset, self.test_set, progress)])

        def on_rows(training: Ints, test: Ints, progress: Progress) -> T:
            return work(dataset.view(training), TestSet.of(dataset.view(test)), progress)

        return over_splits(
            on_rows, dataset.table.rows, self.splits, progress, parallel and len(self.splits) > 1
        )

    def score(self, name: str, progress: Progress) -> Result | Failure:
        """A learner that cannot take the table gives the reason. A plan that cannot be made raises."""
        _ = self.test_set
        try:
            with progress.part(name):
                if name not in self.memo:
                    self.memo[name] = self._predict(name, progress)
        except UserError as error:
            return Failure(name, str(error))
        except MemoryError:
            return Failure(name, "out of memory; try `sample`")
        found, sample = self.memo[name]
        return self._result(name, found, sample, is_tree=name in TREES)

    def score_tree(self, name: str, tree: Tree) -> Result | Failure:
        """Of one that is grown already, which only rows that it has not seen can score."""
        if self.plan and (self.plan.cv or self.plan.repeats > 1):
            return Failure(name, "it has seen the test rows; use one hold-out, or a test file")
        return self._result(name, predictions(Batch(tree, self.test_set.table)), None, is_tree=True)

    def _predict(self, name: str, progress: Progress) -> tuple[Predictions, int | None]:
        """With the size of its sample, if it took one."""
        learner = self.learner(name, progress)

        def work(training: Dataset, test: TestSet, progress: Progress) -> Predictions:
            progress.report("Learning")
            return learner.predict(learner.fit(training, progress), training, test.table, progress)

        found = Predictions.joined([*self.each_split(work, progress, learner.parallel)])
        most = max((int(each.train.sum()) for each in self.splits), default=len(self.experiment.dataset))
        return found, learner.max_rows if learner.max_rows and learner.max_rows < most else None

    def _result(self, name: str, found: Predictions, sample: int | None, is_tree: bool) -> Result:
        root, params, splits = self.experiment.root, self.experiment.params, self.splits
        if params.positive_from is not None and found.probabilities is not None:
            found = replace(found, classes=root.decide(found.probabilities))
        score, costs = self.test_set.score_of(found, root), costs_of(params.cost) if params.cost else None
        result = Result(name, score, leaves=found.size if is_tree else None, sample=sample, costs=costs)
        if len(splits) > 1:
            ratio = len(found.rows) / sum(int(each.train.sum()) for each in splits)
            distinct = np.count_nonzero(np.bincount(found.rows))
            result = replace(result, split=found.split, distinct_rows=int(distinct), test_to_training=ratio)
        return result.measured()
