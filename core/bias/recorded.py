"""A decision that is already in the file: whom it selected, and for whom that was right."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from whyso.arrays import Floats, Ints, Mask, sorted_distinct
from whyso.bias.groups import Groups
from whyso.bias.population import Population, find_pair
from whyso.bias.rates import NEGATIVE, POSITIVE, UNKNOWN, Gap, Rates
from whyso.errors import UserError, listing, plural
from whyso.tables.conditions import COMPARISONS, RowTest, split_test, threshold_of
from whyso.tables.summary import median_of
from whyso.tables.table import Table

CUT_STEPS = 50  # a score with more values is stepped through by quantiles
ONE_SIDED = (
    0.1  # outcomes are known on one side only, if the other has them less than this many times as often
)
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
            name = decision.column.name
            raise UserError(f"{table.name}: '{name}' is empty, so there is no decision to audit")
        outcome = find_test(table, settings["outcome"], "outcome") if settings.get("outcome") else None
        groups = Groups.of(decided, settings["protected"])
        roles = [*groups.columns, *(test.column for test in (decision, outcome) if test)]
        if twice := [column.name for column in roles if roles.count(column) > 1]:
            raise UserError(f"'{twice[0]}' can be only one of `protected`, `decision` and `outcome`")
        if len(groups) < 2:
            raise UserError(
                f"{table.name}: all {plural(len(decided), 'row')} are in one group, {listing(groups.names)} "
                f"of '{groups.title}', so there is nothing to compare"
            )
        return cls(
            groups=groups,
            truth=_answers(outcome)[decided.rows] if outcome else np.full(len(decided), UNKNOWN),
            pair=find_pair(groups, settings.get("compare")),
            adverse=bool(settings.get("adverse")),
            decision=decision,
            outcome=outcome,
            chosen=answers[decided.rows] == POSITIVE,
            undecided=len(table) - len(decided),
        )

    @cached_property
    def observed(self) -> Rates:
        """The rates of the decision as it was made."""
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
        notes, unknown = [], self.truth == UNKNOWN
        if self.undecided:
            notes.append(f"left out {plural(self.undecided, 'row')} with no '{self.decision.column.name}'")
        if self.outcome and self.unseen_side:
            notes.append(
                "false positives, false negatives and accuracy are unknown, since the rows "
                f"{self.unseen_side} have next to no '{self.outcome.column.name}'"
            )
        elif self.outcome and unknown.any():
            notes.append(
                f"error rates leave out {plural(int(unknown.sum()), 'row')} with no "
                f"'{self.outcome.column.name}', {self.chosen[unknown].sum():,} of them selected"
            )
        return notes

    @property
    def gap(self) -> Gap:
        assert self.observed.gap  # there are two groups to compare
        return self.observed.gap

    @property
    def tests(self) -> list[RowTest]:
        return [test for test in (self.decision, self.outcome) if test]

    @property
    def tested_columns(self) -> tuple[str, ...]:
        """The columns that can explain nothing: the decision's own, and the outcome, which came after it."""
        return tuple(test.column.name for test in self.tests)

    @property
    def score(self) -> Floats | None:
        """Each row's score, if the decision is a cut on one."""
        is_cut = self.decision.operator in COMPARISONS
        return self.decision.column.data[self.groups.table.rows] if is_cut else None

    @cached_property
    def cuts(self) -> Floats:
        """The values that a score's cut moves along. Each leaves some rows on both sides."""
        if (score := self.score) is None:
            return np.zeros(0)
        values = spaced_values(score, CUT_STEPS + 1)
        return values[:-1] if self.decision.operator in (">", "<=") else values[1:]


def spaced_values(score: Floats, most: int) -> Floats:
    """A score's distinct values or, if there are more than `most`, those at evenly spaced quantiles."""
    ordered = np.sort(score)
    values = sorted_distinct(ordered)
    if len(values) <= most:
        return values
    return sorted_distinct(ordered[np.arange(most) * (len(ordered) - 1) // (most - 1)])


def moved_cut(test: RowTest, cuts: Floats, step: int) -> RowTest:
    """The test at the next cut up or down, or as it is if there is none."""
    now = threshold_of(test.column, test.value)
    ahead = cuts[cuts > now] if step > 0 else cuts[cuts < now][::-1]
    return replace(test, value=test.column.show(float(ahead[0]))) if len(ahead) else test


def find_test(table: Table, text: str, option: str) -> RowTest:
    """A test, or the bare name of a column of yes and no."""
    name, operator, _ = split_test(text, table.names)
    if operator:
        return RowTest.of(table, text)
    column = table.column(name)
    cells = sorted_distinct(column.data[table.rows][~column.missing(table.rows)])
    values = [column.show(each) if column.ordered else column.values[each] for each in cells[:3].tolist()]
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
    """`POSITIVE`, `NEGATIVE` or `UNKNOWN`, for every row of the file."""
    return np.where(test.mask(), POSITIVE, np.where(test.column.missing(), UNKNOWN, NEGATIVE))
