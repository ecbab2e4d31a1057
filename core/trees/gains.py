"""The information-gain table of a node, and the working behind each of its lines."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.tables.dataset import Dataset
from whyso.tables.table import MISSING_LABEL, Column
from whyso.trees.kernels.engine import engine_for
from whyso.trees.kernels.layout import NO_SPLIT, TIE, SplitRule
from whyso.trees.params import TreeParams
from whyso.trees.predict import rows_at
from whyso.trees.splitter import Splitter, make_rule
from whyso.trees.stats import ClassCounts
from whyso.trees.tree import State, Tree


@dataclass(frozen=True)
class Gain:
    attribute: int
    column: Column
    gain: float
    threshold: float | None
    varies: bool
    score: float | None  # what the preset ranks by, if that is not the gain
    mdl_penalty: float = 0.0  # which that score is net of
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
    """The parts of one split, as arrays: a nominal attribute may have thousands."""

    values: list[str]
    counts: ClassCounts

    @property
    def rows(self) -> Ints:
        return self.counts.rows

    @cached_property
    def entropies(self) -> Floats:
        return self.counts.impurity("gain")

    @property
    def remainder(self) -> float:
        """The size-weighted entropy that is left."""
        return float(self.rows @ self.entropies / self.rows.sum())

    def class_counts(self, part: int) -> list[tuple[int, int]]:
        """(class, rows) pairs."""
        return [(label, rows) for label, rows in enumerate(self.counts.at(part).tolist()) if rows]


@dataclass(frozen=True, eq=False)
class GainTable:
    dataset: Dataset  # the node's rows
    gains: tuple[Gain, ...]  # best first
    score_name: str | None

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.dataset.classes, minlength=len(self.dataset.target.labels))

    @property
    def entropy(self) -> float:
        shares = self.counts[self.counts > 0] / len(self.dataset)
        return float(-(shares * np.log2(shares)).sum() + 0.0)

    def as_offered(self, gain: Gain) -> Gain:
        """Without its threshold if the net score ranks, since that score may choose another cut."""
        net = gain.score is not None and (self.score_name or "").startswith("net")
        return replace(gain, threshold=None) if net else gain

    def next_in_tie(self, attribute: int) -> Gain | None:
        """The attribute after this one among those that it ties with, going round."""
        own = next((gain for gain in self.gains if gain.attribute == attribute and gain.tied), None)
        if own is None:
            return None
        tie = [gain for gain in self.gains if gain.tied and abs(gain.rank - own.rank) <= TIE]
        return tie[(tie.index(own) + 1) % len(tie)]

    def parts(self, column: Column, threshold: float | None) -> SplitParts:
        table, classes = self.dataset.table, len(self.counts)
        data, missing = column.data[table.rows], column.missing(table.rows)
        keys, names = data, column.values
        if column.ordered:
            cut = float(next(iter(data[~missing]), 0) if threshold is None else threshold)
            keys, names = data > cut, (f"<= {column.show(cut)}", f"> {column.show(cut)}")
        keys = np.where(missing, len(names), keys).astype(np.int64)
        cells, counts = np.unique(keys * classes + self.dataset.classes, return_counts=True)
        present, starts = np.unique(cells // classes, return_index=True)
        values = [names[key] if key < len(names) else MISSING_LABEL for key in present.tolist()]
        labels, starts = self.dataset.target.labels, np.append(starts, len(cells))
        return SplitParts(values, ClassCounts(labels, np.ones(classes), starts, cells % classes, counts))

    def cuts(self, column: Column, progress: Progress) -> tuple[Floats, Floats]:
        """Every value present, ascending, and the gain of cutting there."""
        if not column.ordered:
            raise UserError(f"'{column.name}' is {column.kind}; only numbers and dates have cuts")
        data = column.data[self.dataset.table.rows]
        values = np.unique(data[~np.isnan(data)])
        gains, dataset = np.zeros(len(values) + 1), replace(self.dataset, attributes=(column,))
        _splitter(dataset, progress).search(_plain_rule(dataset), trace=gains)
        return values, gains[:-1].clip(min=0)


def score_name(params: TreeParams) -> str | None:
    """What the preset ranks splits by, if not plain gain."""
    if params.algorithm.mdl:
        return "net " + params.criterion
    return params.criterion if params.criterion != "gain" else "balanced" if params.balance else None


def gain_table(
    dataset: Dataset,
    params: TreeParams | None = None,
    weights: Floats | None = None,
    progress: Progress | None = None,
) -> GainTable:
    params, splitter = params or TreeParams("id3"), _splitter(dataset, progress or Progress())
    plain, everything = splitter.search(_plain_rule(dataset)), np.arange(len(dataset.attributes))
    varies = plain.score[:, 0] > NO_SPLIT
    thresholds = splitter.thresholds(np.where(varies, everything, -1), plain.cut[:, 0]).tolist()
    name, ranked = score_name(params), plain
    if name:
        weights = np.ones(len(dataset.target.labels)) if weights is None else weights
        rule = make_rule(params, weights, len(dataset))
        ranked = splitter.search(rule)
    scores = np.where(ranked.score > NO_SPLIT, ranked.score, -np.inf)[:, 0].tolist()
    gains = [
        Gain(
            i,
            column,
            max(float(plain.score[i, 0]), 0.0),
            None if np.isnan(thresholds[i]) else thresholds[i],
            bool(varies[i]),
            scores[i] if name else None,
            float(ranked.penalty[i, 0]),
        )
        for i, column in enumerate(dataset.attributes)
    ]
    return GainTable(dataset, _ranked(gains), name)


def gains_at(tree: Tree, node: int, training: Dataset, params: TreeParams, progress: Progress) -> GainTable:
    """Below the root, attributes that no longer vary are gone."""
    rows = rows_at(tree, node, training.table)
    if not len(rows):
        raise UserError("no row of this table reaches this node")
    table = gain_table(training.view(rows), params, tree.counts.weights, progress)
    gains = [
        g for gain in table.gains if gain.varies or not node for g in _with_choice(table, gain, tree, node)
    ]
    return replace(table, gains=tuple(gains))


def _with_choice(table: GainTable, gain: Gain, tree: Tree, node: int) -> list[Gain]:
    """A cut chosen by hand that is not the attribute's best gets a line of its own."""
    if gain.attribute != tree.attribute[node]:
        return [gain]
    if tree.state[node] == State.SPLIT_BY_HAND and gain.threshold is not None:
        parts = table.parts(gain.column, cut := float(tree.threshold[node]))
        if parts.rows[0] != table.parts(gain.column, gain.threshold).rows[0]:
            own = max(table.entropy - parts.remainder, 0)
            return [
                gain,
                replace(gain, gain=own, threshold=cut, score=None, mdl_penalty=0.0, tied=False, chosen=True),
            ]
    return [replace(gain, chosen=True)]


def _ranked(gains: list[Gain]) -> tuple[Gain, ...]:
    """Within a tie, the earlier column comes first."""
    groups: list[list[Gain]] = []
    for gain in sorted(gains, key=lambda each: (not each.varies, -each.rank)):
        if groups and gain.varies and groups[-1][0].rank - gain.rank <= TIE:
            groups[-1].append(gain)
        else:
            groups.append([gain])
    return tuple(
        replace(gain, tied=len(group) > 1)
        for group in groups
        for gain in sorted(group, key=lambda g: g.attribute)
    )


def _plain_rule(dataset: Dataset) -> SplitRule:
    return make_rule(TreeParams("id3"), np.ones(len(dataset.target.labels)), len(dataset))


def _splitter(dataset: Dataset, progress: Progress) -> Splitter:
    engine = engine_for(len(dataset) * len(dataset.attributes) / 4, progress)  # one level, not a tree
    return Splitter(dataset, engine, progress)
