"""The information-gain table of a node, and the working behind each of its lines."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.tables.examples import Examples
from whyso.tables.table import MISSING_LABEL, Column
from whyso.trees.kernels.engine import engine_for
from whyso.trees.kernels.layout import NO_SPLIT, TIE, Rule
from whyso.trees.predict import rows_at
from whyso.trees.recipe import Recipe
from whyso.trees.splitter import Splitter, make_rule
from whyso.trees.tree import State, Tree


@dataclass(frozen=True)
class Gain:
    attribute: int
    column: Column
    gain: float
    threshold: float | None
    varies: bool
    score: float | None  # what the recipe ranks by, if that is not the gain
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
class Parts:
    """The parts of one split, as arrays: a nominal attribute may have thousands."""

    values: list[str]
    rows: Ints
    entropies: Floats
    tally_start: Ints
    tally_class: Ints
    tally_count: Ints

    @property
    def remainder(self) -> float:
        """The size-weighted entropy that is left."""
        return float(self.rows @ self.entropies / self.rows.sum())

    def tally(self, part: int) -> list[tuple[int, int]]:
        """(class, rows) pairs."""
        span = slice(self.tally_start[part], self.tally_start[part + 1])
        return list(zip(self.tally_class[span].tolist(), self.tally_count[span].tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class GainTable:
    examples: Examples  # the node's rows
    gains: tuple[Gain, ...]  # best first
    score_name: str | None

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.examples.classes, minlength=len(self.examples.target.labels))

    @property
    def entropy(self) -> float:
        shares = self.counts[self.counts > 0] / len(self.examples)
        return float(-(shares * np.log2(shares)).sum() + 0.0)

    def as_offered(self, gain: Gain) -> Gain:
        """A net score belongs to a cut of its own, which the working shows, so its line names none."""
        net = gain.score is not None and (self.score_name or "").startswith("net")
        return replace(gain, threshold=None) if net else gain

    def next_in_tie(self, attribute: int) -> Gain | None:
        """The attribute after this one among those that it ties with, going round."""
        own = next((gain for gain in self.gains if gain.attribute == attribute and gain.tied), None)
        if own is None:
            return None
        tie = [gain for gain in self.gains if gain.tied and abs(gain.rank - own.rank) <= TIE]
        return tie[(tie.index(own) + 1) % len(tie)]

    def parts(self, column: Column, threshold: float | None) -> Parts:
        table, classes = self.examples.table, len(self.counts)
        data, missing = column.data[table.rows], column.missing(table.rows)
        keys, names = data, column.values
        if column.ordered:
            cut = float(next(iter(data[~missing]), 0) if threshold is None else threshold)
            keys, names = data > cut, (f"<= {column.show(cut)}", f"> {column.show(cut)}")
        keys = np.where(missing, len(names), keys).astype(np.int64)
        cells, counts = np.unique(keys * classes + self.examples.classes, return_counts=True)
        present, starts = np.unique(cells // classes, return_index=True)
        rows = np.add.reduceat(counts, starts)
        entropies = np.log2(rows) - np.add.reduceat(counts * np.log2(counts), starts) / rows
        entropies[np.diff(starts, append=len(cells)) == 1] = 0
        values = [names[key] if key < len(names) else MISSING_LABEL for key in present.tolist()]
        return Parts(values, rows, entropies, np.append(starts, len(cells)), cells % classes, counts)

    def cuts(self, column: Column, progress: Progress) -> tuple[Floats, Floats]:
        """Every value present, ascending, and the gain of cutting there."""
        if not column.ordered:
            raise UserError(f"'{column.name}' is {column.kind}; only numbers and dates have cuts")
        data = column.data[self.examples.table.rows]
        values = np.unique(data[~np.isnan(data)])
        gains, examples = np.zeros(len(values) + 1), replace(self.examples, attributes=(column,))
        _splitter(examples, progress).search(_plain_rule(examples), trace=gains)
        return values, gains[:-1].clip(min=0)


def score_name(recipe: Recipe) -> str | None:
    """What the recipe ranks splits by, if not plain gain."""
    if recipe.preset == "auto":
        return "net " + recipe.criterion
    return recipe.criterion if recipe.criterion != "gain" else "balanced" if recipe.balance else None


def gain_table(
    examples: Examples,
    recipe: Recipe | None = None,
    weights: Floats | None = None,
    progress: Progress | None = None,
) -> GainTable:
    recipe, splitter = recipe or Recipe("id3"), _splitter(examples, progress or Progress())
    plain, everything = splitter.search(_plain_rule(examples)), np.arange(len(examples.attributes))
    varies = plain.score[:, 0] > NO_SPLIT
    thresholds = splitter.thresholds(np.where(varies, everything, -1), plain.cut[:, 0]).tolist()
    name, scores = score_name(recipe), None
    if name:
        weights = np.ones(len(examples.target.labels)) if weights is None else weights
        rule = make_rule(recipe.criterion, recipe.preset == "auto", recipe.min_leaf, weights, len(examples))
        scores = splitter.search(rule).score[:, 0]
    gains = [
        Gain(
            i,
            column,
            max(float(plain.score[i, 0]), 0.0),
            None if np.isnan(thresholds[i]) else thresholds[i],
            bool(varies[i]),
            None if scores is None else float(scores[i]) if scores[i] > NO_SPLIT else -np.inf,
        )
        for i, column in enumerate(examples.attributes)
    ]
    return GainTable(examples, _ranked(gains), name)


def gains_at(tree: Tree, node: int, training: Examples, recipe: Recipe, progress: Progress) -> GainTable:
    """Below the root, attributes that no longer vary are gone."""
    rows = rows_at(tree, node, training.table)
    if not len(rows):
        raise UserError("no row of this table reaches this node")
    table = gain_table(training.view(rows), recipe, tree.weights, progress)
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
            return [gain, replace(gain, gain=own, threshold=cut, score=None, tied=False, chosen=True)]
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


def _plain_rule(examples: Examples) -> Rule:
    return make_rule("gain", False, 1, np.ones(len(examples.target.labels)), len(examples))


def _splitter(examples: Examples, progress: Progress) -> Splitter:
    engine = engine_for(len(examples) * len(examples.attributes) / 4, progress)  # one level, not a tree
    classes = len(examples.target.labels)
    return Splitter(examples.attributes, examples.table.rows, examples.classes, classes, engine, progress)
