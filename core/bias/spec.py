"""What is to be audited: an experiment, the rows that its trees decide on, and their groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from whyso.arrays import Ints
from whyso.bias.groups import Groups, has_protected
from whyso.bias.rates import FAVOURABLE, UNFAVOURABLE, UNKNOWN, Pair, Rates, count_outcomes
from whyso.errors import UserError, find_name, listing, not_found, plural
from whyso.tables.conditions import split_cut
from whyso.tables.dataset import Dataset, find_class
from whyso.trees.experiment import Experiment
from whyso.trees.params import AUTO_ROWS

TREES = 200


@dataclass(frozen=True, eq=False)
class AuditSpec:
    experiment: Experiment
    groups: Groups  # of the audited rows
    favourable: int  # a class
    actual: Ints  # each audited row's true class; -1 if it has none
    pair: Pair | None  # the groups that the user wants compared
    recorded: Rates | None  # the file's own decisions, if it has the protected column

    @classmethod
    def of(cls, experiment: Experiment, settings: Mapping[str, Any]) -> "AuditSpec":
        """The settings are `protected`, `favourable` and perhaps `compare`."""
        protected, dataset = settings["protected"], experiment.dataset
        table = dataset.table if experiment.test is None else experiment.test
        in_file = has_protected(dataset.table, protected)
        if not has_protected(table, protected):
            name = split_cut(protected, dataset.table.names)[0]
            if in_file:
                raise UserError(f"{table.name}: no column '{name}' to group by; test files need it too")
            raise not_found("column", name, (*dataset.table.names, *table.names), dataset.table.name)
        groups = Groups.of(table, protected)
        if groups.column.name == dataset.target.column.name:
            raise UserError(f"'{groups.column.name}' is the target, so it cannot be the protected column too")
        favourable = _find_class(dataset, settings["favourable"])
        if len(groups) < 2:
            raise UserError(
                f"{table.name}: all {_rows_name(experiment, len(table))} are in one group, "
                f"{listing(groups.names)} of '{groups.title}', so there is nothing to compare; "
                f"audit rows of another group too, with `test`"
            )
        pair, recorded = _find_pair(groups, settings.get("compare")), None
        if in_file:
            own = Groups.of(dataset.table, protected)
            selected = count_outcomes(own.codes, len(own), chosen=dataset.classes == favourable)
            recorded = Rates.of(own.names, count_outcomes(own.codes, len(own)), selected, pair)
        return cls(experiment, groups, favourable, _true_classes(experiment), pair, recorded)

    @property
    def outcome(self) -> str:
        """`hired = yes`, or `income>50000`."""
        target = self.experiment.dataset.target
        equals = " = " if target.above is None else ""
        return f"{target.column.name}{equals}{target.labels[self.favourable]}"

    @property
    def rows_name(self) -> str:
        return _rows_name(self.experiment, len(self.actual))

    @property
    def small(self) -> bool:
        """Whether one tree says little, so that the audit should be of many."""
        return len(self.experiment.training) < AUTO_ROWS

    @property
    def sees_protected(self) -> bool:
        return any(column.name == self.groups.column.name for column in self.experiment.training.attributes)

    @cached_property
    def labelled(self) -> int:
        return int((self.actual >= 0).sum())

    @cached_property
    def truth(self) -> Ints:
        known = np.where(self.actual == self.favourable, FAVOURABLE, UNFAVOURABLE)
        return np.where(self.actual < 0, UNKNOWN, known)

    @cached_property
    def sizes(self) -> Ints:
        return count_outcomes(self.groups.codes, len(self.groups), self.truth)

    def rates(self, selected: Ints, trees: int = 1) -> Rates:
        return Rates.of(self.groups.names, self.sizes, selected, self.pair, trees)

    def blind_to(self, names: Sequence[str]) -> "AuditSpec":
        """The same rows and groups, for trees that may not use these columns."""
        experiment = self.experiment
        kept = tuple(column for column in experiment.training.attributes if column.name not in names)
        dataset, training = (
            replace(each, attributes=kept) for each in (experiment.dataset, experiment.training)
        )
        return replace(self, experiment=replace(experiment, dataset=dataset, training=training))


def _rows_name(experiment: Experiment, count: int) -> str:
    return plural(
        count,
        "training row" if experiment.test is None else "held-out row" if experiment.holdout else "test row",
    )


def _find_class(dataset: Dataset, name: str) -> int:
    target, where = dataset.target, dataset.table.name
    if dataset.numeric:
        example = dataset.halved
        raise UserError(
            f"{where}: an audit needs outcomes, and '{target.name}' is a number; "
            f"cut it with `target='{example}'`",
            {"target": example},
        )
    try:
        return find_class(target.labels, name, target.name)
    except UserError as error:
        raise UserError(f"{where}: {error}") from None


def _find_pair(groups: Groups, names: Sequence[str] | None) -> Pair | None:
    if not names:
        return None
    where = f"{groups.table.name}, audited rows"
    first, second = (groups.names[find_name("group", name, groups.names, where)] for name in names)
    if first == second:
        raise UserError(f"`compare` needs two different groups, not '{first}' twice")
    return first, second


def _true_classes(experiment: Experiment) -> Ints:
    """A test file's target may be empty or absent, in whole or in part."""
    if (test := experiment.test) is None:
        return experiment.dataset.classes
    actual, name = np.full(len(test), -1), experiment.dataset.target.column.name
    if (
        test.has(name)
        and not test.column(name).missing(test.rows).all()
        and (test_set := experiment.test_set)
    ):
        actual[np.searchsorted(test.rows, test_set.table.rows)] = test_set.actual
    return actual
