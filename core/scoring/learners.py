"""Trees and baselines behind one way of fitting and predicting."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from whyso.arrays import shuffled
from whyso.baselines.bayes import NaiveBayes
from whyso.baselines.constant import Constant
from whyso.baselines.oner import OneR
from whyso.baselines.yardsticks import Features, Yardstick
from whyso.errors import UserError, not_found
from whyso.evaluation.validation import Predictions
from whyso.progress import Progress
from whyso.scoring.names import LEARNERS, TREES, YARDSTICKS, suits
from whyso.tables.dataset import Dataset
from whyso.tables.table import Table
from whyso.trees.batch import Batch
from whyso.trees.experiment import PARALLEL_CELLS, Experiment
from whyso.trees.fit import choose_engine, fit
from whyso.trees.held_out import MAX_PROBABILITIES, predictions
from whyso.trees.tree import Tree

Fitted = Tree | Constant | OneR | NaiveBayes | Yardstick
# The slow learners train on a sample of about this many cells, and at least so many rows.
SAMPLE_CELLS = {"oner": 200_000, "forest": 2_000_000, "boosting": 4_000_000, "linear": 4_000_000}
MIN_SAMPLE, MAX_FOREST_ROWS = 2000, 20_000
MAX_BOOSTED_CLASSES = 50  # it grows a hundred trees for each
CHUNK_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Learner:
    experiment: Experiment
    fit_all: Callable[[Dataset, Progress], Fitted]
    max_rows: int | None = None  # of more, it takes a sample
    parallel: bool = False  # whether folds gain by running side by side

    @classmethod
    def named(cls, name: str, experiment: Experiment, progress: Progress, fits: int = 1) -> "Learner":
        """Ready to be fitted that many times. A `UserError` says why it cannot take the table."""
        dataset = experiment.dataset
        _check(name, dataset)
        if name in TREES:
            own = tree_experiment(name, experiment)
            engine = choose_engine(dataset, own.params, progress, fits)
            small = len(dataset) * len(dataset.attributes) <= PARALLEL_CELLS
            grow = lambda rows, progress: own.deciding(fit(rows, own.params, progress, engine))  # noqa: E731
            return cls(own, grow, parallel=engine.compiled and small)
        if name in YARDSTICKS:
            seed = experiment.params.seed
            return cls(experiment, partial(Yardstick.fit, name, seed), _max_rows(name, dataset), True)
        if name == "oner":
            return cls(experiment, OneR.fit, _max_rows(name, dataset))
        return cls(experiment, NaiveBayes.fit if name == "bayes" else Constant.fit, parallel=True)

    def sample(self, training: Dataset, most: int | None = None) -> Dataset:
        """The rows that it learns from. A smaller sample is part of a larger one."""
        if (size := most or self.max_rows) is None or size >= len(training):
            return training
        drawn = shuffled(len(training), self.experiment.params.seed)[:size]
        return training.view(training.table.rows[np.sort(drawn)])

    def fit(self, training: Dataset, progress: Progress) -> Fitted:
        return self.fit_all(self.sample(training), progress)

    def predict(self, model: Fitted, training: Dataset, table: Table, progress: Progress) -> Predictions:
        dataset = self.experiment.dataset
        if isinstance(model, Tree):
            return predictions(Batch(model, table), len(dataset))
        labels = len(dataset.target.labels)
        size = max(CHUNK_CELLS // max(len(dataset.attributes), labels, 1), 1)
        keeps, parts = len(dataset) * labels <= MAX_PROBABILITIES, []
        for rows in np.split(table.rows, range(size, len(table), size)):
            progress.check()
            said = model.predict(table.view(rows))
            if labels:
                parts.append(Predictions(rows, said.argmax(axis=1), probabilities=said if keeps else None))
            else:
                guessed = np.full(len(rows), training.numbers.mean())
                parts.append(Predictions(rows, np.zeros(len(rows), np.int64), said, guessed=guessed))
        return Predictions.joined(parts)


def tree_experiment(name: str, experiment: Experiment) -> Experiment:
    """For `tree` or a preset. The threshold is left out, since it is applied to every learner alike."""
    return experiment.with_params(threshold=None, **{} if name == "tree" else {"preset": name})


def _check(name: str, dataset: Dataset) -> None:
    if name not in LEARNERS:
        raise not_found("learner", name, LEARNERS)
    if not suits(name, dataset.numeric):
        predicts, has = ("classes", "is a number") if dataset.numeric else ("numbers", "has classes")
        raise UserError(f"it predicts {predicts}, and '{dataset.target.name}' {has}")
    if name in SAMPLE_CELLS and not dataset.attributes:
        raise UserError("the table has no attribute to learn from")
    if name == "boosting" and (classes := len(dataset.target.labels)) > MAX_BOOSTED_CLASSES:
        raise UserError(f"{classes:,} classes would take too long; its limit is {MAX_BOOSTED_CLASSES}")


def _max_rows(name: str, dataset: Dataset) -> int:
    """A round number."""
    classes = len(dataset.target.labels)
    if name == "oner":  # only cutting numbers is slow
        width = sum(column.ordered for column in dataset.attributes)
    else:
        some = dataset.view(dataset.table.rows[:: len(dataset) // MIN_SAMPLE + 1])
        width = len(Features.of(some).owners) * (classes if classes > 2 and name != "forest" else 1)
    rows = max(SAMPLE_CELLS[name] // width, MIN_SAMPLE) // 1000 * 1000 if width else len(dataset)
    return min(rows, MAX_FOREST_ROWS) if name == "forest" else rows
