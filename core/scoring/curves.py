"""Any curve of a learner. The two that show overfitting fit it again, on fewer rows or at other sizes."""

import numpy as np

from whyso.arrays import Floats
from whyso.errors import UserError
from whyso.evaluation.curves import Curve, Series, curve_of
from whyso.evaluation.validation import Predictions
from whyso.progress import Progress
from whyso.scoring.comparison import Comparison
from whyso.scoring.learners import Fitted, Learner
from whyso.scoring.names import TREES
from whyso.scoring.results import Result
from whyso.tables.dataset import Dataset
from whyso.trees.fit import Sizes, choose_engine
from whyso.trees.held_out import TestSet

REFITTED = ("learning", "size")
SHARES = (0.025, 0.05, 0.1, 0.2, 0.4, 0.7, 1.0)
SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 512, 1024)
CHECKED_ROWS = 20_000  # of the training rows, and of the test rows, that each point is measured on


def curve(name: str, result: Result, comparison: Comparison | None, progress: Progress) -> Curve:
    """Without a comparison, the result is of a tree that is grown already."""
    if name not in REFITTED:
        return curve_of(name, result.score)
    if comparison is None:
        raise UserError("this curve fits a learner many times, and this tree is grown already")
    with progress.part(result.name):
        if name == "learning":
            return learning_curve(comparison, result.name, progress)
        return size_curve(comparison, result.name, progress)


def learning_curve(comparison: Comparison, name: str, progress: Progress) -> Curve:
    learner = comparison.learner(name, progress)

    def work(training: Dataset, test: TestSet, progress: Progress) -> Floats:
        whole, points = learner.sample(training), []
        for share in SHARES:
            progress.report("Learning from more rows", share)
            some = learner.sample(whole, max(round(share * len(whole)), 2))
            points.append([len(some), *_losses(learner, learner.fit(some, progress), some, test, progress)])
        return np.array(points)

    return _over_splits(
        "Learning curve", "training rows", [*comparison.each_split(work, progress, learner.parallel)], learner
    )


def size_curve(comparison: Comparison, name: str, progress: Progress) -> Curve:
    """The best tree of each size, with no further pruning."""
    if name not in TREES:
        raise UserError("only a tree has a size to choose")
    learner = comparison.learner(name, progress)
    own = learner.experiment
    unpruned = {"unpruned": True} if own.params.algorithm.pruner == "pessimistic" else {}
    params = own.params.changed(max_leaves=SIZES[-1], **unpruned)
    engine = choose_engine(own.dataset, params, progress)

    def work(training: Dataset, test: TestSet, progress: Progress) -> Floats:
        sizes, points = Sizes.of(training, params, engine, progress), list[list[float]]()
        for size in SIZES:
            progress.check()
            tree = own.deciding(sizes.tree(size))
            if points and tree.leaves == points[-1][0]:
                points.append(points[-1])
            else:
                points.append([tree.leaves, *_losses(learner, tree, training, test, progress)])
        return np.array(points)

    return _over_splits(
        "Error against size", "leaves", [*comparison.each_split(work, progress, learner.parallel)], learner
    )


def _losses(
    learner: Learner, model: Fitted, training: Dataset, test: TestSet, progress: Progress
) -> list[float]:
    """The mean loss on the training rows and on the test rows, and how many test rows there are."""
    means = []
    for rows in (TestSet.of(training), test):
        some = slice(None, None, len(rows.table) // CHECKED_ROWS + 1)
        found: Predictions = learner.predict(
            model, training, rows.table.view(rows.table.rows[some]), progress
        )
        actual = rows.actual[some]
        means.append(
            np.mean(found.classes != actual if found.numbers is None else (found.numbers - actual) ** 2)
        )
    return [*map(float, means), len(test.table)]


def _over_splits(title: str, x_label: str, by_split: list[Floats], learner: Learner) -> Curve:
    """Each split has a line for each point: its x, and what `_losses` gives."""
    found, numeric = np.array(by_split), learner.experiment.dataset.numeric
    x, first = np.unique(found[:, :, 0].mean(axis=0), return_index=True)
    means = found[:, :, 1].mean(axis=0), np.average(found[:, :, 2], axis=0, weights=found[:, :, 3])
    training, held_out = ((np.sqrt(each) if numeric else each)[first] for each in means)
    series = Series("held-out", x, held_out), Series("training", x, training)
    return Curve(title, x_label, "RMSE" if numeric else "error", *series, kind="log line")
