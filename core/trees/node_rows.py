"""The rows of one node, and what the split search makes of them. The gain table is built from this."""

from dataclasses import dataclass, replace

import numpy as np

from whyso.arrays import Array, Floats, Ints, Mask, sorted_distinct
from whyso.progress import Progress
from whyso.tables.dataset import Dataset
from whyso.tables.table import Column
from whyso.trees.draft import place_cuts
from whyso.trees.encoding import encode
from whyso.trees.kernels.engine import engine_for, viewed
from whyso.trees.kernels.layout import APART, NO_SPLIT, SHARED
from whyso.trees.kernels.search import least_gain
from whyso.trees.params import TreeParams
from whyso.trees.search import Search, Start, make_rule
from whyso.trees.stats import ClassCounts, Moments, NodeStats

LEVELS_IN_A_TREE = 4  # the engine is chosen by the work of a tree, and one node is less


@dataclass(frozen=True, eq=False)
class Survey:
    """The best split on each attribute, as arrays by attribute. Figures are in the kernels' units."""

    varies: Mask
    allowed: Mask  # by the preset and the limits
    gain: Floats
    penalty: Floats
    score: Floats
    threshold: Floats  # NaN for words
    missing: Ints  # where a missing value goes
    least_gain: float | None  # that C4.5 asks of a split


@dataclass(frozen=True, eq=False)
class NodeRows:
    dataset: Dataset
    training: Dataset
    params: TreeParams
    weights: Floats  # of each class
    fractions: Floats | None = None  # of each row

    def cells(self, column: Column) -> Array:
        return np.asarray(column.data[self.dataset.table.rows])

    def stats(self, parts: Ints, among: Mask | slice = slice(None)) -> NodeStats:
        """Of each part, numbered from 0. `parts` has an entry for each row that is `among` those to count."""
        dataset = self.dataset
        if dataset.numeric:
            return Moments.of(dataset.numbers[among], parts)
        classes = len(dataset.target.labels)
        pairs = parts * classes + dataset.classes[among]
        if self.fractions is None:
            present, counts = np.unique(pairs, return_counts=True)
        else:
            present, inverse = np.unique(pairs, return_inverse=True)
            counts = np.bincount(inverse, self.fractions[among])
        starts = np.searchsorted(present // classes, np.arange(parts.max(initial=0) + 2))
        return ClassCounts(dataset.target.labels, self.weights, starts, present % classes, counts)

    def survey(self, progress: Progress) -> Survey:
        columns = self.dataset.attributes
        search = self._search(columns, progress)
        splits, rule = search.survey().copy(), search.rule
        allowed = splits["score"] > NO_SPLIT
        least = least_gain(viewed(search.encoded.attributes), viewed(splits)) if rule.c45 else None
        unsplit = splits["gain"] == NO_SPLIT
        if unsplit.any() and (rule.min_leaf > 1 or rule.c45):  # find what each would gain, were it allowed
            search.rule = rule._replace(min_leaf=1, c45=False, mdl=0.0)
            splits[unsplit] = search.survey()[unsplit]
        varies = splits["gain"] > NO_SPLIT
        is_cut = varies & np.array([column.ordered for column in columns], bool)
        return Survey(
            varies=varies,
            allowed=allowed,
            gain=np.where(varies, splits["gain"], 0.0),
            penalty=np.where(varies, splits["penalty"], 0.0),
            score=np.where(allowed, splits["score"], 0.0),
            threshold=self._thresholds(search, varies, splits["cut"]),
            missing=np.where(is_cut, splits["option"], SHARED if rule.c45 else APART),
            least_gain=least,
        )

    def gain_at_each_cut(self, column: Column, missing: int, progress: Progress) -> tuple[Floats, Floats]:
        """Every value present, ascending, and the gain of cutting there, in the kernels' units."""
        values = sorted_distinct(self.cells(column))
        gains, search = np.zeros(len(values) + 1), self._search((column,), progress)
        search.rule = search.rule._replace(missing=missing, min_leaf=1)
        search.survey(gains)
        return values, gains[:-1].clip(min=0)

    def best_groups(self, column: Column, progress: Progress) -> list[list[int]] | None:
        """The route keys on either side of the best two-way split of words, if the limits allow one."""
        search = self._search((column,), progress)
        search.rule = search.rule._replace(max_depth=1)
        if len(search.run(progress).nodes) == 1:
            return None
        children, ranks = search.routes
        keys = search.encoded.codes_at(np.zeros_like(ranks), ranks)
        return [keys[children == child].tolist() for child in (1, 2)]

    def _search(self, columns: tuple[Column, ...], progress: Progress) -> Search:
        dataset, root = replace(self.dataset, attributes=columns), np.zeros(1, np.int64)
        engine = engine_for(len(dataset) * len(columns) / LEVELS_IN_A_TREE, progress)
        encoded = encode(dataset, self.training, self.params.algorithm, engine, progress)
        rule = make_rule(self.params, encoded, self.weights)._replace(random=False, last_depth=1)
        return Search(encoded, rule, self.weights, Start(root, root, fractions=self.fractions), engine)

    def _thresholds(self, search: Search, varies: Mask, cuts: Ints) -> Floats:
        """The preset places each between the value at its cut and the next one above."""
        columns, preset = self.dataset.attributes, self.params.algorithm
        attribute = np.where(varies, np.arange(len(columns)), -1)
        (below,) = search.encoded.values_at(attribute, cuts)
        above = np.full(len(columns), np.inf)
        if preset.cut != "low":
            for each in np.flatnonzero(~np.isnan(below)).tolist():
                cells = self.cells(columns[each])
                above[each] = cells.min(initial=np.inf, where=cells > below[each])
        return place_cuts(self.training, preset, attribute, below, np.where(above < np.inf, above, np.nan))
