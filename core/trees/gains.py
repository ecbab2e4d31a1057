"""The gain table of a node, and the working behind each of its lines."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from whyso.arrays import Array, Floats, Ints
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.tables.dataset import Dataset
from whyso.tables.table import MISSING_LABEL, Column
from whyso.trees.conditions import Condition
from whyso.trees.draft import place_cuts
from whyso.trees.encoding import encode, sorted_distinct
from whyso.trees.growth import class_weights, root_only
from whyso.trees.kernels.engine import engine_for, viewed
from whyso.trees.kernels.layout import APART, HIGH, LOW, NO_SPLIT, SHARED, TIE
from whyso.trees.kernels.search import AVERAGE_SLACK, least_gain
from whyso.trees.params import TreeParams
from whyso.trees.predict import pieces_at
from whyso.trees.search import Search, Start, make_rule
from whyso.trees.stats import ClassCounts, Moments, NodeStats
from whyso.trees.tree import MISSING_KEY, Tree

SHOWN_WORDS = 12


@dataclass(frozen=True)
class Gain:
    """The split that the preset would make on one attribute."""

    attribute: int
    column: Column
    gain: float  # the fall in the table's measure
    threshold: float | None
    varies: bool
    score: float | None  # what the preset ranks by, if that is not the gain; -inf if it allows no split
    mdl_penalty: float = 0.0  # which that score is net of
    missing: int = APART  # where a missing value goes
    below_average: bool = False  # so that C4.5 passes it over
    tied: bool = False  # with a neighbour in the ranking
    chosen: bool = False  # the node splits so

    @property
    def test(self) -> str:
        name = self.column.name
        return name if self.threshold is None else f"{name} <= {self.column.show(self.threshold)}"

    @property
    def rank(self) -> float:
        return self.gain if self.score is None else self.score


@dataclass(frozen=True, eq=False)
class SplitParts:
    """The parts of one split, as arrays: a nominal attribute may have thousands.

    gain = known x (before - after)
    """

    values: list[str]
    stats: NodeStats
    impurities: Floats
    before: float  # the impurity of the parts together
    known: float = 1.0  # their share of the node, which under C4.5 leaves out the rows with a gap

    @property
    def shares(self) -> Floats:
        return np.asarray(self.stats.weight / self.stats.weight.sum())

    @property
    def after(self) -> float:
        return float(self.shares @ self.impurities)

    @property
    def gain(self) -> float:
        return self.known * max(self.before - self.after, 0.0)

    @property
    def information(self) -> float:
        """The split's own entropy, with any rows that it leaves out as one more part."""
        shares = np.append(self.known * self.shares, 1 - self.known)
        return float(-shares[shares > 0] @ np.log2(shares[shares > 0])) + 0.0


@dataclass(frozen=True, eq=False)
class NodeRows:
    """The rows of a node, and what else decides their splits."""

    dataset: Dataset
    training: Dataset
    params: TreeParams
    weights: Floats  # of each class
    fractions: Floats | None = None  # of each row

    def search(self, progress: Progress, columns: tuple[Column, ...]) -> Search:
        dataset, zero = replace(self.dataset, attributes=columns), np.zeros(1, np.int64)
        engine = engine_for(len(dataset) * len(columns) / 4, progress)  # one level, not a tree
        encoded = encode(dataset, self.training, self.params.algorithm, engine, progress)
        rule = make_rule(self.params, encoded, self.weights)._replace(random=False, last_depth=1)
        return Search(encoded, rule, self.weights, Start(zero, zero, fractions=self.fractions), engine)

    def stats(self, parts: Ints, among: Array | slice = slice(None)) -> NodeStats:
        """Of each part, numbered from 0, that some of the rows are in."""
        dataset = self.dataset
        if dataset.numeric:
            return Moments.of(dataset.numbers[among], parts)
        classes = len(dataset.target.labels)
        keys = parts * classes + dataset.classes[among]
        if self.fractions is None:
            cells, counts = np.unique(keys, return_counts=True)
        else:
            cells, inverse = np.unique(keys, return_inverse=True)
            counts = np.bincount(inverse, self.fractions[among])
        starts = np.searchsorted(cells // classes, np.arange(parts.max(initial=0) + 2))
        return ClassCounts(dataset.target.labels, self.weights, starts, cells % classes, counts)


@dataclass(frozen=True, eq=False)
class GainTable:
    rows: NodeRows
    gains: tuple[Gain, ...]  # best first
    average: float | None = None  # C4.5's, of the gains

    @classmethod
    def empty(cls, dataset: Dataset) -> "GainTable":
        return cls(NodeRows(dataset, dataset, TreeParams("id3"), np.ones(len(dataset.target.labels))), ())

    @property
    def dataset(self) -> Dataset:
        return self.rows.dataset

    @property
    def measure(self) -> str:
        """What a gain is the fall in."""
        gini = self.rows.params.criterion == "gini"
        return "variance" if self.dataset.numeric else "Gini index" if gini else "entropy"

    @property
    def is_ratio(self) -> bool:
        return self.rows.params.criterion == "ratio" or self.rows.params.algorithm.chooser == "gain ratio"

    @property
    def score_name(self) -> str | None:
        """What the preset ranks splits by, if not their gain."""
        return "ratio" if self.is_ratio else "net" if self.rows.params.algorithm.mdl else None

    @cached_property
    def whole(self) -> NodeStats:
        return self.rows.stats(np.zeros(len(self.dataset), np.int64))

    @cached_property
    def impurity(self) -> float:
        return float(self.whole.impurity(self.rows.params.criterion)[0])

    def next_in_tie(self, attribute: int) -> Gain | None:
        """The attribute after this one among those that it ties with, going round."""
        own = next((gain for gain in self.gains if gain.attribute == attribute and gain.tied), None)
        if own is None:
            return None
        tie = [gain for gain in self.gains if gain.tied and abs(gain.rank - own.rank) <= self._tie]
        return tie[(tie.index(own) + 1) % len(tie)]

    def parts(self, gain: Gain, progress: Progress | None = None) -> SplitParts:
        column, rows = gain.column, self.dataset.table.rows
        data, missing = column.data[rows], column.missing(rows)
        if column.ordered:
            cut = float(next(iter(data[~missing]), 0) if gain.threshold is None else gain.threshold)
            side = {LOW: 0, HIGH: 1}.get(gain.missing, 2) if missing.any() else 2
            keys = np.where(missing, side, data > cut)
            low, high = (-math.inf, cut), (cut, math.inf)
            names = [Condition(column, side == i, (), *span).brief() for i, span in enumerate((low, high))]
            names[1] = MISSING_LABEL if side == 1 and not (data > cut).any() else names[1]
        elif self.rows.params.algorithm.binary and gain.varies:
            keys, names = self._groups(column, data, progress or Progress())
        else:
            keys, names = np.where(missing, len(column.values), data), list(column.values)
        shared = gain.missing == SHARED and missing.any() and not missing.all()
        among = ~missing if shared else slice(None)
        present = np.bincount(keys[among]) > 0
        stats = self.rows.stats((np.cumsum(present) - 1)[keys[among]], among)
        values = [
            names[key] if key < len(names) else MISSING_LABEL for key in np.flatnonzero(present).tolist()
        ]
        criterion = self.rows.params.criterion
        known = (
            self.rows.stats(np.zeros(np.count_nonzero(~missing), np.int64), among) if shared else self.whole
        )
        share = float(known.weight[0] / self.whole.weight[0])
        return SplitParts(
            values, stats, stats.impurity(criterion), float(known.impurity(criterion)[0]), share
        )

    def cuts(self, gain: Gain, progress: Progress) -> tuple[Floats, Floats]:
        """Every value present, ascending, and the gain of cutting there."""
        if not (column := gain.column).ordered:
            raise UserError(f"'{column.name}' is {column.kind}; only numbers and dates have cuts")
        values = sorted_distinct(column.data[self.dataset.table.rows])
        gains, search = np.zeros(len(values) + 1), self.rows.search(progress, (column,))
        search.rule = search.rule._replace(missing=gain.missing, min_leaf=1)
        search.survey(gains)
        return values, self.in_units(gains[:-1].clip(min=0))

    def in_units(self, gains: Floats) -> Floats:
        """The kernels give a fall in variance as a share of it, to about ten digits."""
        if not (self.dataset.numeric and self.impurity):
            return gains
        with np.errstate(over="ignore"):
            return np.round(gains * self.impurity, 9 - math.floor(math.log10(self.impurity)))

    @property
    def _tie(self) -> float:
        return TIE * (self.impurity if self.dataset.numeric else 1)

    def _groups(self, column: Column, codes: Ints, progress: Progress) -> tuple[Ints, list[str]]:
        """Each row's side of the best grouping of a column's words, and the sides' names."""
        search = self.rows.search(progress, (column,))
        search.rule = search.rule._replace(max_depth=1)
        if len(search.run(progress).nodes) == 1:  # the limits allow no split
            return np.where(codes < 0, len(column.values), codes), list(column.values)
        sides, keys = search.routes - np.array([[1], [0]])
        keys, side_of = (
            search.encoded.codes_at(np.zeros_like(keys), keys),
            np.zeros(len(column.values) + 1, int),
        )
        side_of[keys] = sides
        groups = (keys[sides == side].tolist() for side in (0, 1))
        conditions = (
            Condition(column, MISSING_KEY in g, tuple(key for key in g if key >= 0)) for g in groups
        )
        return side_of[codes], [each.brief(SHOWN_WORDS) for each in conditions]


def gain_table(
    dataset: Dataset, params: TreeParams | None = None, progress: Progress | None = None
) -> GainTable:
    """At the root."""
    params = params or TreeParams("id3")
    rows = NodeRows(dataset, dataset, params, class_weights(root_only(dataset, params).stats))
    return _surveyed(rows, progress or Progress())


def gains_at(tree: Tree, node: int, training: Dataset, params: TreeParams, progress: Progress) -> GainTable:
    """Below the root, attributes that no longer vary are gone."""
    reached, fractions = pieces_at(tree, node, training.table)
    if not len(reached):
        raise UserError("no row of this table reaches this node")
    parts = fractions if (fractions != 1).any() else None
    table = _surveyed(
        NodeRows(training.view(reached), training, params, class_weights(tree.stats), parts), progress
    )
    gains = [
        g for gain in table.gains if gain.varies or not node for g in _with_choice(table, gain, tree, node)
    ]
    return replace(table, gains=tuple(gains))


def _surveyed(rows: NodeRows, progress: Progress) -> GainTable:
    table, columns, preset = GainTable(rows, ()), rows.dataset.attributes, rows.params.algorithm
    search = rows.search(progress, columns)
    splits, rule = search.survey().copy(), search.rule
    allowed, least = splits["score"] > NO_SPLIT, least_gain(viewed(search.encoded.attributes), viewed(splits))
    if (unsplit := splits["gain"] == NO_SPLIT).any() and (rule.min_leaf > 1 or rule.c45):
        search.rule = rule._replace(min_leaf=1, c45=False, mdl=0.0)  # what it would gain, were it allowed
        splits[unsplit] = search.survey()[unsplit]
    varies = splits["gain"] > NO_SPLIT
    attribute = np.where(varies, np.arange(len(columns)), -1)
    (low,) = search.encoded.values_at(attribute, splits["cut"])
    beyond = np.full(len(columns), np.nan)
    for each in np.flatnonzero(~np.isnan(low)).tolist() if preset.cut != "low" else ():
        data = columns[each].data[rows.dataset.table.rows]
        beyond[each] = data.min(initial=np.inf, where=data > low[each])
    thresholds = place_cuts(rows.training, preset, attribute, low, np.where(beyond < np.inf, beyond, np.nan))
    gains, penalties, scores = (
        table.in_units(np.where(valid, splits[name], 0.0)).tolist()
        for name, valid in (("gain", varies), ("penalty", varies), ("score", allowed))
    )
    ranked = table.score_name is not None or bool((varies & ~allowed).any())
    found = [
        Gain(
            i,
            column,
            gains[i],
            None if np.isnan(thresholds[i]) else float(thresholds[i]),
            bool(varies[i]),
            (scores[i] if allowed[i] else -math.inf)
            if table.score_name or (ranked and not allowed[i])
            else None,
            penalties[i],
            int(splits["option"][i]) if column.ordered and varies[i] else SHARED if rule.c45 else APART,
            bool(rule.c45 and allowed[i] and gains[i] - penalties[i] < least),
        )
        for i, column in enumerate(columns)
    ]
    average = least + AVERAGE_SLACK if rule.c45 and least < math.inf else None
    return replace(table, gains=_ranked(found, table._tie), average=average)


def _with_choice(table: GainTable, gain: Gain, tree: Tree, node: int) -> list[Gain]:
    """A cut that is not the attribute's best, as one by hand may be, gets a line of its own."""
    if gain.attribute != tree.attribute[node]:
        return [gain]
    if gain.threshold is None:
        return [replace(gain, chosen=True)]
    own, data = replace(gain, threshold=float(tree.threshold[node]), chosen=True), gain.column.data
    data = data[table.dataset.table.rows]
    if np.array_equal(data <= own.threshold, data <= gain.threshold):
        return [own]
    own = replace(own, score=None, mdl_penalty=0.0, below_average=False, tied=False)
    return [gain, replace(own, gain=table.parts(own).gain)]


def _ranked(gains: list[Gain], tie: float) -> tuple[Gain, ...]:
    """Within a tie, the earlier column comes first."""
    groups: list[list[Gain]] = []
    for gain in sorted(gains, key=lambda g: (not g.varies, g.rank == -math.inf, g.below_average, -g.rank)):
        first = groups[-1][0] if groups and gain.varies else None
        if first and first.below_average == gain.below_average and first.rank - gain.rank <= tie:
            groups[-1].append(gain)
        else:
            groups.append([gain])
    return tuple(
        replace(gain, tied=len(group) > 1)
        for group in groups
        for gain in sorted(group, key=lambda g: g.attribute)
    )
