"""The dialogs that say what to audit."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from whyso.arrays import sorted_distinct
from whyso.bias.groups import split_protected
from whyso.bias.population import Population
from whyso.bias.question import likely_decisions, likely_protected
from whyso.bias.recorded import TRUE_AND_FALSE
from whyso.errors import UserError, plural
from whyso.reading.opening import OpenTable
from whyso.tables.conditions import RowTest, split_test
from whyso.tables.dataset import likely_targets
from whyso.tables.summary import median_of
from whyso.tables.table import FEW_NUMBERS, Column, Table
from whyso.tui.tree_editing_lab import TreeEditingLab
from whyso.tui.widgets.dialogs import Choice, Chooser, Prompt

PROBE_ROWS, GLANCE_ROWS = 20_000, 500  # that are read of the chosen column, and of each column in a list
LISTED_VALUES, GLANCED_VALUES = 200, 4
NO_DECISION = dict.fromkeys(("decision", "outcome", "adverse"))


def choose_protected(lab: TreeEditingLab, opened: OpenTable, crossing: bool = False) -> None:
    """Offer the file's columns, and those that only the test files have. A `crossing` adds to the first."""
    table, settings = opened.table, lab.request.settings if lab.request else {}
    kept = split_protected(settings.get("protected", ()), table.names)[:1] if crossing else []
    taken = _columns_of(table, *kept, settings.get("decision"), settings.get("outcome"))
    if opened.dataset and "favourable" in settings and "decision" not in settings:
        taken.append(opened.dataset.target.column.name)
    test_names = opened.test.names if opened.test else ()
    choices = []
    for name in dict.fromkeys([*likely_protected(table), *table.names, *test_names]):
        if name in taken:
            continue
        home = table if table.has(name) or opened.test is None else opened.test
        column, where = home.column(name), "" if home is table else " · in the test files"
        choices.append(Choice((column, home), name, _about(home, column) + where))

    def chosen(protected: str) -> None:
        lab.apply_settings(protected=[*kept, protected], compare=None, proxy=None)
        if not {"favourable", "decision"} & settings.keys():
            DecisionQuestions(lab, opened).ask_decision()

    def cut_if_needed(column: Column, home: Table) -> None:
        distinct = len(_values(home, column))
        if not column.ordered or distinct <= 2:
            chosen(column.name)
            return
        hint = "Rows above this value form one group, and the rest another."
        if optional := distinct <= FEW_NUMBERS:
            hint += " Leave it empty to make each value a group."
        lab.ask_cut(home, column, hint, chosen, optional)

    title = f"Cross '{kept[0]}' with which column?" if kept else "Which column is protected?"
    lab.ask(Chooser(title, choices), lambda answer: cut_if_needed(*answer))


class DecisionQuestions:
    """Three dialogs in turn: the decision, what really happened, and whether to be selected is a harm."""

    def __init__(self, lab: TreeEditingLab, opened: OpenTable) -> None:
        self._lab, self._opened, self._table = lab, opened, opened.table
        self._settings = lab.request.settings if lab.request else {}
        protected = split_protected(self._settings.get("protected", ()), self._table.names)
        self._protected = _columns_of(self._table, *protected)

    def ask_decision(self) -> None:
        def answered(name: str) -> None:
            if name:
                self._ask_rows(name, "Which rows did the decision select?", self._ask_outcome)
            else:
                choose_favourable(self._lab, self._opened)

        dataset = self._opened.dataset
        if_none = f"audit a tree that predicts '{dataset.target.name}'" if dataset else "audit a tree"
        choices = self._columns(if_none, likely_decisions(self._table), self._protected)
        self._ask_column("Which column holds the decision, or its score?", choices, "decision", answered)

    def _ask_outcome(self, decision: str) -> None:
        def answered(name: str) -> None:
            if name:
                title = "For which rows was it right to select them?"
                self._ask_rows(name, title, partial(self._ask_harm, decision))
            else:
                self._ask_harm(decision, None)

        dataset, likely = self._opened.dataset, likely_targets(self._table)
        likely = [dataset.target.column.name, *likely] if dataset else likely
        taken = [*self._protected, *_columns_of(self._table, decision)]
        choices = self._columns("it is not known, so there are no error rates", likely, taken)
        self._ask_column("Which column says what really happened?", choices, "outcome", answered)

    def _ask_harm(self, decision: str, outcome: str | None) -> None:
        def answered(kind: str) -> None:
            adverse = True if kind == "harm" else None
            self._lab.apply_settings(decision=decision, outcome=outcome, adverse=adverse, proxy=None)
            if "protected" not in self._settings:
                choose_protected(self._lab, self._opened)

        kinds = [
            Choice("benefit", "a benefit", "such as a job, a loan or a place"),
            Choice("harm", "a harm", "such as a check, a refusal or a high risk score"),
        ]
        start = int("adverse" in self._settings)
        self._lab.ask(Chooser(f"To the person, {decision} is", kinds, start=start), answered)

    def _columns(self, if_none: str, likely: Sequence[str], taken: list[str]) -> list[Choice[str]]:
        """The likely columns first, and those that no tree can use last."""
        others = sorted(self._table.columns, key=lambda each: not each.usable)
        columns = map(self._table.column, dict.fromkeys([*likely, *(each.name for each in others)]))
        offered = [each for each in columns if each.name not in taken and each.kind != "text"]
        choices = [Choice(each.name, each.name, _about(self._table, each)) for each in offered]
        return [Choice("", "(none)", if_none), *choices]

    def _ask_column(
        self, title: str, choices: list[Choice[str]], setting: str, then: Callable[[str], None]
    ) -> None:
        """The cursor starts on the column that the setting names now."""
        now = _columns_of(self._table, self._settings.get(setting))
        start = next((index for index, choice in enumerate(choices) if choice.value in now), 0)
        self._lab.ask(Chooser(title, choices, start=start), then)

    def _ask_rows(self, name: str, title: str, then: Callable[[str], object]) -> None:
        _choose_rows(self._lab, self._table, self._table.column(name), title, then)


def _choose_rows(
    lab: TreeEditingLab, table: Table, column: Column, title: str, then: Callable[[str], object]
) -> None:
    """Answers a test on the column: one of its few values, or one that is typed."""

    def parse(typed: str) -> str:
        if (test := RowTest.of(table, typed)).column is not column:
            raise UserError(f"the test must be on '{column.name}'")
        test.mask()  # which refuses a value that the column cannot have
        return str(test)

    def type_in(start: str) -> None:
        hint = "A test with >, >=, <, <=, = or !=. A|B is either value."
        lab.ask(Prompt(title, parse, value=column.name + start, hint=hint), then)

    values = _values(table, column)
    if column.ordered and len(values) > 2:
        type_in(f">{column.show(median_of(table, column))}")
        return
    values.sort(key=lambda value: value.casefold() not in dict(TRUE_AND_FALSE))  # yes before no
    tests = [f"{column.name}={each}" for each in values[:LISTED_VALUES]]
    choices = [Choice(test, test) for test in tests]
    if len(values) != 2:
        choices.append(Choice("", "several values…", "type a test"))
    lab.ask(Chooser(title, choices), lambda test: then(test) if test else type_in("="))


def choose_favourable(lab: TreeEditingLab, opened: OpenTable) -> None:
    if (dataset := opened.dataset) is None or dataset.numeric:
        lab.apply_settings(**NO_DECISION)
        lab.action_target()
        return
    counts = zip(dataset.target.labels, np.bincount(dataset.classes).tolist(), strict=True)
    choices = [Choice(label, label, plural(count, "row")) for label, count in counts]
    lab.ask(
        Chooser(f"Which class of '{dataset.target.name}' is favourable?", choices),
        lambda label: lab.apply_settings(favourable=label, **NO_DECISION),
    )


def choose_pair(lab: TreeEditingLab, spec: Population) -> None:
    sizes = zip(spec.groups.names, spec.sizes.sum(axis=1).tolist(), strict=True)
    groups = [Choice((name,), name, plural(rows, "row")) for name, rows in sizes]

    def then(first: tuple[str, ...]) -> None:
        if not first:
            lab.apply_settings(compare=None)
            return
        lab.ask(
            Chooser(f"Compare '{first[0]}' with", [each for each in groups if each.value != first]),
            lambda second: lab.apply_settings(compare=[*first, *second]),
        )

    extremes: Choice[tuple[str, ...]] = Choice((), "highest and lowest", "whichever groups have those rates")
    lab.ask(Chooser("Compare which groups?", [extremes, *groups]), then)


def _columns_of(table: Table, *tests: str | None) -> list[str]:
    names = (split_test(test, table.names)[0] for test in tests if test)
    return [table.column(name).name for name in names if table.has(name)]


def _values(table: Table, column: Column) -> list[str]:
    """Its words, or the numbers in a sample of the rows."""
    if not column.ordered:
        return [*column.values]
    return [*map(column.show, _numbers(table, column, PROBE_ROWS)[:LISTED_VALUES])]


def _numbers(table: Table, column: Column, rows: int) -> list[float]:
    some = table.rows[:: max(len(table) // rows, 1)]
    return [*sorted_distinct(column.data[some][~column.missing(some)]).tolist()]


def _about(table: Table, column: Column) -> str:
    if column.ordered and len(numbers := _numbers(table, column, GLANCE_ROWS)) == 2:
        return ", ".join(map(column.show, numbers))
    more = ", …" if len(column.values) > GLANCED_VALUES else ""
    return ", ".join(column.values[:GLANCED_VALUES]) + more or column.kind
