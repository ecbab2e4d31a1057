"""scikit-learn's forest, boosting and linear models: what a tree gives up by being readable."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from whyso.arrays import Array, Floats, Ints
from whyso.progress import Progress
from whyso.tables.dataset import Dataset
from whyso.tables.table import Column, Table

TREES = 100
STOP_CELLS, STOPS = 50_000, 4  # on a larger table the trees grow in batches, so that they can be stopped
MAX_WORDS = 32  # of a column, the commonest get an indicator each
SHUFFLED_ROWS = 2000
LARGEST = 1e30  # the forest works in 32 bits


@dataclass(frozen=True, eq=False)
class Features:
    """Attributes as a matrix: a number as it is, and an indicator for each common word and for missing."""

    columns: tuple[Column, ...]
    words: tuple[Ints, ...]  # for each column, the codes that have an indicator

    @classmethod
    def of(cls, dataset: Dataset) -> "Features":
        def common(column: Column) -> Ints:
            codes, counts = np.unique(column.data[dataset.table.rows], return_counts=True)
            return codes[np.argsort(-counts, kind="stable")[: 1 if len(codes) == 2 else MAX_WORDS]]

        columns = dataset.attributes
        return cls(columns, tuple(np.zeros(1, np.int64) if c.ordered else common(c) for c in columns))

    @property
    def owners(self) -> Ints:
        """The attribute that each column of the matrix comes from."""
        return np.repeat(np.arange(len(self.words)), [*map(len, self.words)])

    def matrix(self, table: Table) -> Floats:
        parts = []
        for column, words in zip(self.columns, self.words, strict=True):
            cells = table.column(column.name).data[table.rows, None]
            parts.append(cells.clip(-LARGEST, LARGEST) if column.ordered else cells == words)
        return np.hstack(parts, dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Yardstick:
    estimator: Any
    features: Features
    labels: int  # 0 for a number

    @classmethod
    def fit(cls, name: str, seed: int, dataset: Dataset, progress: Progress) -> "Yardstick":
        features, labels = Features.of(dataset), len(dataset.target.labels)
        matrix, targets = features.matrix(dataset.table), dataset.classes if labels else dataset.numbers
        matrix[:, np.isnan(matrix).all(axis=0)] = 0  # boosting cannot bin a column with no numbers
        one_class = labels and targets.min() == targets.max()
        estimator, size = _estimator("constant" if one_class else name, bool(labels), seed % 2**32)
        batches = STOPS if size and matrix.size > STOP_CELLS else 1
        with _one_thread():
            for batch in range(1, batches + 1):
                progress.check()
                estimator.set_params(**{size: TREES * batch // batches} if size else {}).fit(matrix, targets)
        return cls(estimator, features, labels)

    def predict(self, table: Table) -> Floats:
        return self._predict(self.features.matrix(table))

    @property
    def by_impurity(self) -> bool:
        """Whether it measures importance itself, as a forest does."""
        return hasattr(self.estimator, "feature_importances_")

    def importance(self, dataset: Dataset, progress: Progress) -> list[tuple[str, float]]:
        """Each attribute's share, largest first.

        A forest's is of the fall in impurity. The others have none, so theirs is of the rise in squared error
        when the attribute is shuffled (Breiman 2001).
        """
        found: Array
        if self.by_impurity:
            found = np.bincount(self.features.owners, self.estimator.feature_importances_)
        else:
            found = self._rises(
                dataset.view(dataset.table.rows[:: len(dataset) // SHUFFLED_ROWS + 1]), progress
            )
        names, total = [column.name for column in self.features.columns], found.sum()
        return [(names[i], float(found[i] / total)) for i in np.argsort(-found, kind="stable") if found[i]]

    def _rises(self, dataset: Dataset, progress: Progress) -> Floats:
        matrix, owners = self.features.matrix(dataset.table), self.features.owners
        truth = np.eye(self.labels)[dataset.classes] if self.labels else dataset.numbers
        shuffled, losses = np.random.default_rng(0).permutation(matrix), []
        for attribute in range(-1, len(self.features.columns)):
            progress.report("Shuffling each attribute", attribute / len(self.features.columns))
            losses.append(
                np.square(self._predict(np.where(owners == attribute, shuffled, matrix)) - truth).sum()
            )
        return np.asarray((np.array(losses[1:]) - losses[0]).clip(min=0))

    def _predict(self, matrix: Floats) -> Floats:
        with _one_thread():
            if not self.labels:
                return np.asarray(self.estimator.predict(matrix))
            probabilities = np.zeros((len(matrix), self.labels))
            probabilities[:, self.estimator.classes_] = self.estimator.predict_proba(matrix)
            return probabilities


def _estimator(name: str, classifies: bool, seed: int) -> tuple[Any, str]:
    """With scikit-learn's defaults, and the name of the parameter that counts its trees."""
    from sklearn import dummy, ensemble

    if name == "constant":
        return dummy.DummyClassifier(), ""
    if name == "forest":
        forest = ensemble.RandomForestClassifier if classifies else ensemble.RandomForestRegressor
        return forest(random_state=seed, warm_start=True), "n_estimators"
    if name == "boosting":  # stopping early would hold rows out, which fails on a class of one row
        kind = (
            ensemble.HistGradientBoostingClassifier if classifies else ensemble.HistGradientBoostingRegressor
        )
        return kind(random_state=seed, warm_start=True, early_stopping=False), "max_iter"
    from sklearn import impute, linear_model, pipeline, preprocessing

    linear = linear_model.LogisticRegression(max_iter=1000) if classifies else linear_model.Ridge()
    return pipeline.make_pipeline(
        impute.SimpleImputer(add_indicator=True), preprocessing.StandardScaler(), linear
    ), ""


def _one_thread() -> Any:
    """Folds run side by side already. OpenMP's limit holds for the calling thread alone."""
    return _libraries().limit(limits=1, user_api="openmp")


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
