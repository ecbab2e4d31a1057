"""Naive Bayes, with Laplace's correction for words and normal densities for numbers."""

import math
from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.baselines.counting import class_counts, shares
from whyso.progress import Progress
from whyso.tables.dataset import Dataset
from whyso.tables.table import Column, Table

STEP_ROWS = 2000  # enough to tell how finely a column is measured


@dataclass(frozen=True, eq=False)
class Frequencies:
    column: Column
    counts: Ints  # [value, class]

    @property
    def totals(self) -> Ints:
        """Each class's rows that have a value, and one more for every value."""
        return np.asarray(self.counts.sum(axis=0) + max(len(self.counts), len(self.column.declared)))

    def log_likelihoods(self, table: Table) -> Floats:
        """[row, class]; 0 where the cell is missing or unknown."""
        known = np.log((self.counts + 1) / self.totals)
        cells = table.column(self.column.name).data[table.rows]
        return np.vstack([known, np.zeros(known.shape[1])])[np.minimum(cells, len(known))]


@dataclass(frozen=True, eq=False)
class Normals:
    column: Column
    means: Floats  # [class]
    deviations: Floats

    def log_likelihoods(self, table: Table) -> Floats:
        cells = table.column(self.column.name).data[table.rows]
        scaled = ((cells - self.means[:, None]) / self.deviations[:, None]).clip(-1e100, 1e100)
        densities = -np.square(scaled) / 2 - np.log(self.deviations * math.sqrt(2 * math.pi))[:, None]
        densities[:, ~np.isfinite(cells)] = 0
        return np.asarray(densities.T)


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    counts: Ints  # [class]
    factors: tuple[Frequencies | Normals, ...]

    @classmethod
    def fit(cls, dataset: Dataset, progress: Progress) -> "NaiveBayes":
        classes, labels, factors = dataset.classes, len(dataset.target.labels), []
        for column in dataset.attributes:
            progress.check()
            cells = column.data[dataset.table.rows]
            known = np.isfinite(cells) if column.ordered else cells >= 0
            cells, theirs = (cells, classes) if known.all() else (cells[known], classes[known])
            if not len(cells) or cells.min() == cells.max():  # it tells the classes nothing
                continue
            factors.append(
                _normals(column, cells, theirs, labels)
                if column.ordered
                else Frequencies(column, class_counts(cells, len(column.values), theirs, labels))
            )
        return cls(np.bincount(classes, minlength=labels), tuple(factors))

    @property
    def priors(self) -> Floats:
        return shares(self.counts + 1)

    def log_products(self, table: Table) -> Floats:
        """[row, class]: the prior times each attribute's likelihood."""
        products = np.tile(np.log(self.priors), (len(table), 1))
        for factor in self.factors:
            products += factor.log_likelihoods(table)
        return products

    def predict(self, table: Table) -> Floats:
        products = self.log_products(table)
        return shares(np.exp(products - products.max(axis=1, keepdims=True)))


def _normals(column: Column, cells: Floats, classes: Ints, labels: int) -> Normals:
    """A class with under two numbers borrows the column's own spread."""
    rows, mean = np.bincount(classes, minlength=labels), cells.mean()
    means = mean + np.bincount(classes, cells - mean, labels) / rows.clip(min=1)
    variances = np.bincount(classes, np.square(cells - means[classes]), labels) / (rows - 1).clip(min=1)
    deviations = np.sqrt(variances if rows.min() > 1 else np.where(rows > 1, variances, cells.var(ddof=1)))
    # As in Weka, no bell is narrower than a sixth of the column's step, or one class's constant would veto.
    distinct = len(np.unique(cells[:: len(cells) // STEP_ROWS + 1]))
    return Normals(column, means, np.maximum(deviations, np.ptp(cells) / max(distinct - 1, 1) / 6))
