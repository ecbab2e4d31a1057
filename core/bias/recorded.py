"""A decision that is already in the file, and the tree that imitates it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from whyso.arrays import Floats, Ints, Mask
from whyso.bias.audit import leaks_among, leaks_in
from whyso.bias.causes import Causes
from whyso.bias.groups import Groups
from whyso.bias.population import Population, find_pair
from whyso.bias.rates import NEGATIVE, POSITIVE, UNKNOWN, Gap, Rates
from whyso.errors import UserError, listing, plural
from whyso.evaluation.splits import split_by
from whyso.progress import Progress
from whyso.tables.conditions import COMPARISONS, RowTest, split_test, threshold_of, with_test_column
from whyso.tables.dataset import Dataset, categorise
from whyso.tables.summary import median_of
from whyso.tables.table import Column, Table
from whyso.trees.batch import Batch
from whyso.trees.experiment import Experiment
from whyso.trees.params import DECISION, TreeParams

HOLDOUT, FEWEST_ROWS = 0.3, 10  # with fewer rows, none is held out from the imitation
CUT_STEPS = 50  # a score with more values is stepped through by quantiles
ONE_SIDED = 0.1  # outcomes are on one side only, if the other has them less than this many times as often
TRUE_AND_FALSE = (("yes", "no"), ("true", "false"), ("1", "0"), ("y", "n"))


@dataclass(frozen=True, eq=False)
class DecisionSpec(Population):
    decision: RowTest
    outcome: RowTest | None
    chosen: Mask  # for each audited row
    undecided: int  # how many rows were left out for having no decision

    @classmethod
    def of(cls, table: Table, settings: Mapping[str, Any]) -> "DecisionSpec":
        """The settings are `protected` and `decision`, and perhaps `outcome`, `adverse` and `compare`."""
        decision = find_test(table, settings["decision"], "decision")
        answers = _answers(decision)
        decided = table.view(table.rows[answers[table.rows] != UNKNOWN])
        if not len(decided):
            raise UserError(
                f"{table.name}: '{decision.column.name}' is empty, so there is no decision to audit"
            )
        outcome, truth = None, np.full(len(decided), UNKNOWN)
        if settings.get("outcome"):
            outcome = find_test(table, settings["outcome"], "outcome")
            truth = _answers(outcome)[decided.rows]
        groups = Groups.of(decided, settings["protected"])
        roles = [*groups.columns, decision.column, *([outcome.column] if outcome else [])]
        if twice := [column.name for column in roles if roles.count(column) > 1]:
            raise UserError(f"'{twice[0]}' can be only one of `protected`, `decision` and `outcome`")
        if len(groups) < 2:
            raise UserError(
                f"{table.name}: all {plural(len(decided), 'row')} are in one group, {listing(groups.names)} "
                f"of '{groups.title}', so there is nothing to compare"
            )
        pair, adverse = find_pair(groups, settings.get("compare")), bool(settings.get("adverse"))
        chosen = answers[decided.rows] == POSITIVE
        return cls(groups, truth, pair, adverse, decision, outcome, chosen, len(table) - len(decided))

    @cached_property
    def found(self) -> Rates:
        rates = self.rates(self.count(self.chosen))
        return rates.as_one_sided() if self.unseen_side else rates

    @cached_property
    def unseen_side(self) -> str | None:
        """The side of the decision whose outcomes nobody saw, as with the loans that were refused.

        These are *selective labels* (Lakkaraju 2017). Rates of errors from the other side would be 0 and 1.
        """
        if self.chosen.all() or not self.chosen.any():
            return None
        known = self.truth != UNKNOWN
        selected, others = known[self.chosen].mean(), known[~self.chosen].mean()
        if others < ONE_SIDED * selected:
            return "not selected"
        return "selected" if selected < ONE_SIDED * others else None

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.undecided:
            notes.append(f"left out {plural(self.undecided, 'row')} with no '{self.decision.column.name}'")
        if self.outcome and (blank := self.truth == UNKNOWN).any():
            name, selected = self.outcome.column.name, int(self.chosen[blank].sum())
            notes.append(
                "false positives, false negatives and accuracy are unknown, since the rows "
                f"{self.unseen_side} have next to no '{name}'"
                if self.unseen_side
                else f"error rates leave out {plural(int(blank.sum()), 'row')} with no '{name}', "
                f"{selected:,} of them selected"
            )
        return notes

    @property
    def gap(self) -> Gap:
        assert self.found.gap  # there are two groups to compare
        return self.found.gap

    @property
    def tests(self) -> list[RowTest]:
        return [test for test in (self.decision, self.outcome) if test]

    @property
    def aside(self) -> tuple[str, ...]:
        """The columns that can explain nothing: the decision's own, and the outcome, which came after it."""
        return tuple(test.column.name for test in self.tests)

    @property
    def score(self) -> Floats | None:
        """Each row's, if the decision is a cut."""
        is_cut = self.decision.operator in COMPARISONS
        return self.decision.column.data[self.groups.table.rows] if is_cut else None

    @cached_property
    def cuts(self) -> Floats:
        """The values that a score's cut moves along. Each leaves some rows on both sides."""
        if (score := self.score) is None:
            return np.zeros(0)
        if len(values := np.unique(score)) > CUT_STEPS:
            values = np.unique(np.quantile(score, np.linspace(0, 1, CUT_STEPS + 1), method="lower"))
        return values[:-1] if self.decision.operator in (">", "<=") else values[1:]


def moved_cut(test: RowTest, cuts: Floats, step: int) -> RowTest:
    """The test at the next cut up or down, or as it is if there is none."""
    now = threshold_of(test.column, test.value)
    ahead = cuts[cuts > now] if step > 0 else cuts[cuts < now][::-1]
    return replace(test, value=test.column.show(float(ahead[0]))) if len(ahead) else test


@dataclass(frozen=True, eq=False)
class Imitation:
    """A tree grown to give the same decisions. Its splits are the rules that the gap is traced to."""

    experiment: Experiment
    stops: Ints  # the node where each audited row stops
    causes: Causes
    agreement: float  # with the decision, on the rows held out from it if there are any
    baseline: float  # the same, for always giving the commoner decision
    copies: tuple[str, ...]  # columns that it was not shown
    leaks: tuple[str, ...]


def imitate(spec: DecisionSpec, settings: Mapping[str, Any], progress: Progress) -> Imitation:
    """The settings may have a tree's parameters, and a `holdout`."""
    table, params = spec.groups.table, TreeParams.of(settings)
    params = replace(params, preset=params.preset or "auto", **dict.fromkeys(DECISION))  # type: ignore[arg-type]
    attributes = tuple(each for each in table.columns if each.usable and each.name not in spec.aside)
    copies = tuple(name for test in spec.tests for name in _copies(test, table, attributes))
    dataset = _dataset(spec.decision, table, tuple(each for each in attributes if each.name not in copies))
    holdout = settings.get("holdout", HOLDOUT) if len(table) >= FEWEST_ROWS else None
    experiment = Experiment.of(table, dataset, params, holdout=holdout, **split_by(settings))
    with progress.part("Imitating the decision"):
        tree = experiment.fit(progress)
    batch, actual = Batch(tree, table), dataset.classes
    tested = np.isin(table.rows, (experiment.test or table).rows)
    return Imitation(
        experiment,
        batch.nodes,
        Causes.of(tree, batch.nodes, spec.chosen, spec.groups, spec.gap, imitated=True),
        float((batch.classes == actual)[tested].mean()),
        float((actual[tested] == np.bincount(experiment.training.classes).argmax()).mean()),
        copies,
        leaks_in(tree, dataset),
    )


def _dataset(test: RowTest, table: Table, attributes: tuple[Column, ...]) -> Dataset:
    """With the test's answers, yes or no, as its target."""
    target = with_test_column(table, str(test)).columns[-1]
    classes = categorise(replace(table, columns=(target,)), target.name)
    return Dataset(table.view(table.rows[classes.codes[table.rows] >= 0]), classes, attributes)


def _copies(test: RowTest, table: Table, attributes: tuple[Column, ...]) -> tuple[str, ...]:
    """Such as `score_text` beside `decile_score`: named like the tested column, and giving the test away.

    Under another name, a column that gives a decision away may be its real cause, so that one stays.
    """

    def words(column: Column) -> set[str]:
        return {word.casefold() for word in re.findall("[A-Z]?[a-z]{3,}|[A-Z]{3,}", column.name)}

    alike = tuple(each for each in attributes if words(each) & words(test.column))
    return leaks_among(_dataset(test, table, alike)) if alike else ()


def find_test(table: Table, text: str, option: str) -> RowTest:
    """A test, or the bare name of a column of yes and no."""
    name, operator, _ = split_test(text, table.names)
    if operator:
        return RowTest.of(table, text)
    column = table.column(name)
    cells = np.unique(column.data[table.rows][~column.missing(table.rows)])
    values = [column.show(each) if column.ordered else column.values[each] for each in cells[:7].tolist()]
    spelled = {value.casefold(): value for value in values}
    for true, false in TRUE_AND_FALSE:
        if true in spelled and spelled.keys() <= {true, false}:
            return RowTest(column, "=", spelled[true])
    if column.ordered and len(values) > 2:
        example = f">{column.show(median_of(table, column))}"
    else:
        example = f"={values[0] if values else 'VALUE'}"
    raise UserError(
        f"{table.name}: say which rows of '{column.name}' count, as in `{option}='{name}{example}'`"
    )


def _answers(test: RowTest) -> Ints:
    """For every row of the file."""
    return np.where(test.mask(), POSITIVE, np.where(test.column.missing(), UNKNOWN, NEGATIVE))
