"""The same answer for every row: the commonest class (Weka's ZeroR), or the mean."""

from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats
from whyso.baselines.counting import shares
from whyso.progress import Progress
from whyso.tables.dataset import Dataset
from whyso.tables.table import Table


@dataclass(frozen=True, eq=False)
class Constant:
    answer: Floats  # the classes' shares, or the mean

    @classmethod
    def fit(cls, dataset: Dataset, progress: Progress) -> "Constant":
        if dataset.numeric:
            return cls(np.asarray(dataset.numbers.mean()))
        return cls(shares(np.bincount(dataset.classes, minlength=len(dataset.target.labels))))

    def predict(self, table: Table) -> Floats:
        return np.broadcast_to(self.answer, (len(table), *self.answer.shape))
