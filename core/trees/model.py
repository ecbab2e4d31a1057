"""A tree with all that it takes to use it on other rows, and to say where it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np

from whyso.errors import UserError, listing
from whyso.tables.dataset import Dataset
from whyso.tables.numbers import MISSING
from whyso.tables.schema import Schema, map_splits
from whyso.tables.table import Column, Table, fold
from whyso.trees.batch import Batch
from whyso.trees.conditions import route_attributes
from whyso.trees.experiment import Experiment
from whyso.trees.held_out import TestSet
from whyso.trees.params import DECISION, TreeParams
from whyso.trees.stats import ClassCounts
from whyso.trees.synonyms import codes_of
from whyso.trees.tree import MISSING_KEY, Tree


@dataclass(frozen=True)
class Origin:
    """The data that a tree was grown on."""

    name: str = ""
    sha256: str = ""  # of its files, end to end
    correct: int | None = None  # how many of its rows the tree gets right, if its counts do not tell


@dataclass(frozen=True, eq=False)
class Model:
    tree: Tree
    schema: Schema
    target: str
    params: TreeParams  # as they were asked for
    holdout: float | None
    preset: str  # that grew it
    edits: Sequence[Mapping[str, Any]] = ()  # that made it, if any was by hand
    origin: Origin = field(default_factory=Origin)
    split_by: Mapping[str, Any] = field(default_factory=dict)  # the column that chose the held-out rows

    @classmethod
    def of(
        cls, experiment: Experiment, tree: Tree, schema: Schema, edits: Sequence[Mapping[str, Any]] = ()
    ) -> "Model":
        return cls(
            tree=tree,
            schema=schema,
            target=experiment.dataset.target.name,
            params=experiment.asked,
            holdout=experiment.holdout,
            preset=str(experiment.params.preset),
            edits=edits,
            split_by=experiment.split_by,
        )

    def counted_on(self, training: Dataset) -> "Model":
        """With the number of training rows that it gets right, if its leaves' counts cannot tell that.

        They cannot if C4.5 shared rows among leaves, since a row is right or wrong as a whole.
        """
        if self.tree.rows.dtype.kind != "f":
            return self
        correct = int((Batch(self.tree, training.table).classes == training.classes).sum())
        return replace(self, origin=replace(self.origin, correct=correct))

    @property
    def grown_with(self) -> TreeParams:
        return replace(self.params, preset=self.preset)

    @property
    def correct(self) -> int:
        """How many of the training rows it gets right."""
        known = self.origin.correct
        return round(self.tree.training_fit * self.tree.rows[0]) if known is None else known

    @property
    def target_column(self) -> Column:
        by_name = {column.name: column for column in self.schema.columns}
        return by_name.get(self.target) or by_name[self.schema.target]

    @property
    def classes(self) -> tuple[str, ...]:
        """Empty for a regression tree."""
        return () if self.tree.numeric else self.tree.classes

    def test_set(self, table: Table) -> TestSet:
        return TestSet.matching(table, self.target_column.name, self.target, self.classes)

    def deciding(self, **changes: Any) -> "Model":
        """With another `positive`, `threshold` or `cost`. `None` leaves one as it is."""
        given = {name: changes[name] for name in DECISION if changes.get(name) is not None}
        if not given:
            return self
        if self.tree.numeric:
            raise UserError(f"`{next(iter(given))}` is for classes, and '{self.target}' is a number")
        params = self.params.changed(**given)
        decision = self.tree.decision.under(params, self.classes, self.target)
        return replace(self, params=params, tree=replace(self.tree, decision=decision))

    def trimmed(self) -> "Model":
        """Only the columns and words that the tree needs. Other columns keep their places, and no more."""
        tree, target = _with_used_words_only(self.tree), self.target_column
        kept = {column.name: column for column in tree.attributes}
        kept[target.name] = _with_words(target, [word for word in target.values if word in self.classes])
        for column in self.schema.columns:
            if column.name == self.schema.target:  # the column that a test makes the target from
                kept.setdefault(column.name, _with_words(column, []))
        columns = with_blanks([kept.get(column.name) for column in self.schema.columns])
        words = {"", MISSING, *(fold(word) for column in kept.values() for word in column.values)}
        maps = tuple(each for each in self.schema.map if _may_matter(each, words))
        return replace(self, tree=tree, schema=replace(self.schema, columns=columns, map=maps))

    def tree_for(self, dataset: Dataset) -> Tree:
        """The tree in another table's codes, so that it can be grown and audited there."""
        self._require_same_target(dataset)
        tree, columns = self.tree, list(dataset.attributes)
        attribute, keys, asked = tree.attribute.copy(), tree.route_key.copy(), route_attributes(tree)
        places = {column.name.casefold(): i for i, column in enumerate(columns)}
        for each in tree.used:
            own = tree.attributes[each]
            place = places.get(own.name.casefold())
            if place is None or columns[place].ordered != own.ordered:
                raise UserError(
                    f"the model needs '{own.name}' as a {own.kind} attribute of {dataset.table.name}"
                )
            attribute[tree.attribute == each] = place
            if not own.ordered:
                lacking = [word for word in own.values if columns[place].code(word) is None]
                columns[place] = replace(columns[place], values=(*columns[place].values, *lacking))
                new_codes = np.array([*map(columns[place].code, own.values), MISSING_KEY])
                keys[asked == each] = new_codes[keys[asked == each]]
        stats = tree.stats if tree.numeric else _counts_for(tree.counts, dataset)
        return replace(tree, attributes=tuple(columns), stats=stats, attribute=attribute, route_key=keys)

    def _require_same_target(self, dataset: Dataset) -> None:
        if self.target.casefold() != dataset.target.name.casefold():
            raise UserError(
                f"the model predicts '{self.target}', but the target is '{dataset.target.name}'",
                {"target": self.target},
            )
        if self.tree.numeric != dataset.numeric:
            kind, option = ("a number", "numeric") if self.tree.numeric else ("classes", "nominal")
            raise UserError(f"the model takes '{self.target}' as {kind}; give `{option}='{self.target}'`")


def with_blanks(columns: Sequence[Column | None]) -> tuple[Column, ...]:
    """A column that a model knows nothing of is named by its place, as in a file with no header."""
    taken = {column.name for column in columns if column}
    filled = []
    for place, column in enumerate(columns):
        name = f"col{place}_" if f"col{place}" in taken else f"col{place}"
        filled.append(column or Column(name, "text", np.zeros(0, np.int32), ignored=True))
    return tuple(filled)


def _with_used_words_only(tree: Tree) -> Tree:
    """The attributes that it splits on, with the words that have a branch. Both are numbered afresh."""
    columns, keys, asked = [], tree.route_key.copy(), route_attributes(tree)
    for each in tree.used:
        column, words = tree.attributes[each], []
        if not column.ordered:
            by_word = (asked == each) & (keys != MISSING_KEY)
            codes, keys[by_word] = np.unique(keys[by_word], return_inverse=True)
            words = [column.values[code] for code in codes]
            words += _lookalikes(column, words)
        columns.append(_with_words(column, words))
    attribute = np.where(tree.attribute < 0, -1, np.searchsorted(tree.used, tree.attribute))
    return replace(tree, attributes=tuple(columns), attribute=attribute, route_key=keys)


def _lookalikes(column: Column, words: Sequence[str]) -> list[str]:
    """The column's other words that would pass for one of these, or for a gap, if they were forgotten."""
    kept = _with_words(column, words)
    others = [word for word in column.values if kept.code(word) is None]
    return [word for word, code in zip(others, codes_of(kept, others), strict=True) if code < len(words)]


def _with_words(column: Column, words: Sequence[str]) -> Column:
    needed = set(words)
    spellings = {old: new for old, new in column.spellings.items() if new in needed}
    declared = tuple(word for word in column.declared if word in needed)
    return replace(column, data=column.data[:0], values=tuple(words), spellings=spellings, declared=declared)


def _may_matter(option: str, words: set[str]) -> bool:
    """Whether a `map` gives one of these words, or what may be a number or a date."""
    return any(fold(new) in words or new.lstrip("+-.")[:1].isdigit() for new in map_splits(option).values())


def _counts_for(counts: ClassCounts, dataset: Dataset) -> ClassCounts:
    """With the dataset's class codes. The counts stay in the model's order, which settles its ties."""
    known, has_rows = dataset.target.labels, counts.at(0) > 0
    if absent := [name for name in compress(counts.classes, has_rows) if name not in known]:
        raise UserError(f"the model's classes {listing(absent)} are not in {dataset.table.name}")
    new_labels = np.array([known.index(name) if name in known else 0 for name in counts.classes])
    weights = np.ones(len(known))
    weights[new_labels[has_rows]] = counts.weights[has_rows]
    return replace(counts, classes=known, weights=weights, label=new_labels[counts.label])
