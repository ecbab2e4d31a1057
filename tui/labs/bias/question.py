"""The dialogs that say what to audit."""

from collections.abc import Callable, Sequence

import numpy as np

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

PROBE_ROWS, GLANCE_ROWS, LISTED_VALUES = 20_000, 500, 200
NO_DECISION = dict.fromkeys(("decision", "outcome", "adverse"))


def choose_protected(lab: TreeEditingLab, opened: OpenTable, crossing: bool = False) -> None:
    """Of the file's columns, and those that only the test files have. A `crossing` adds to the first."""
    settings = lab.request.settings if lab.request else {}
    kept = split_protected(settings.get("protected", ()), opened.table.names)[:crossing]
    taken = _columns_of(opened.table, *kept, settings.get("decision"), settings.get("outcome"))
    if opened.dataset and "favourable" in settings and "decision" not in settings:
        taken.append(opened.dataset.target.column.name)
    places = {c.name: (c, t) for t in (opened.test, opened.table) if t is not None for c in t.columns}
    choices = [
        Choice((column, table), name, _about(table, column) + " · in the test files" * (table is opened.test))
        for name in dict.fromkeys([*likely_protected(opened.table), *places])
        for column, table in [places[name]]
        if name not in taken
    ]

    def chosen(protected: str) -> None:
        lab.apply_settings(protected=[*kept, protected], compare=None, proxy=None)
        if not {"favourable", "decision"} & settings.keys():
            choose_decision(lab, opened)

    def cut(column: Column, table: Table) -> None:
        if not column.ordered or (distinct := len(_values(table, column))) <= 2:
            chosen(column.name)
            return
        few = distinct <= FEW_NUMBERS
        hint = "Rows above this value form one group, and the rest another."
        lab.ask_cut(table, column, hint + " Leave it empty to make each value a group." * few, chosen, few)

    title = f"Cross '{kept[0]}' with which column?" if kept else "Which column is protected?"
    lab.ask(Chooser(title, choices), lambda place: cut(*place))


def choose_decision(lab: TreeEditingLab, opened: OpenTable) -> None:
    """The decision, then what really happened, then whether to be selected is a harm."""
    table, settings = opened.table, lab.request.settings if lab.request else {}
    protected = _columns_of(table, *split_protected(settings.get("protected", ()), table.names))

    def columns(
        title: str, if_none: str, likely: Sequence[str], but: list[str], now: str | None
    ) -> Chooser[tuple[Column | None]]:
        """Each answer is in a tuple, since a dialog that is closed answers `None`."""
        rest = sorted(table.columns, key=lambda each: not each.usable)
        offered = map(table.column, dict.fromkeys([*likely, *(each.name for each in rest)]))
        choices: list[Choice[tuple[Column | None]]] = [Choice((None,), "(none)", if_none)]
        choices += [
            Choice((each,), each.name, _about(table, each))
            for each in offered
            if each.name not in but and each.kind != "text"
        ]
        current = _columns_of(table, now)
        return Chooser(title, choices, start=next((i for i, c in enumerate(choices) if c.name in current), 0))

    def decided_by(column: Column | None) -> None:
        if column is None:
            choose_favourable(lab, opened)
        else:
            _choose_rows(lab, table, column, "Which rows did the decision select?", ask_outcome)

    def ask_outcome(decision: str) -> None:
        def happened(column: Column | None) -> None:
            if column is None:
                ask_harm(decision, None)
            else:
                title = "For which rows was it right to select them?"
                _choose_rows(lab, table, column, title, lambda outcome: ask_harm(decision, outcome))

        title, if_none = (
            "Which column says what really happened?",
            "it is not known, so there are no error rates",
        )
        but = [*protected, *_columns_of(table, decision)]
        target = [opened.dataset.target.column.name] if opened.dataset else []
        dialog = columns(title, if_none, [*target, *likely_targets(table)], but, settings.get("outcome"))
        lab.ask(dialog, lambda answer: happened(*answer))

    def ask_harm(decision: str, outcome: str | None) -> None:
        def answered(kind: str) -> None:
            lab.apply_settings(decision=decision, outcome=outcome, adverse=kind == "harm" or None, proxy=None)
            if "protected" not in settings:
                choose_protected(lab, opened)

        kinds = [
            Choice("benefit", "a benefit", "such as a job, a loan or a place"),
            Choice("harm", "a harm", "such as a check, a refusal or a high risk score"),
        ]
        lab.ask(Chooser(f"To the person, {decision} is", kinds, start=int("adverse" in settings)), answered)

    predicts = f" that predicts '{opened.dataset.target.name}'" if opened.dataset else ""
    title, if_none = "Which column holds the decision, or its score?", f"audit a tree{predicts}"
    dialog = columns(title, if_none, likely_decisions(table), protected, settings.get("decision"))
    lab.ask(dialog, lambda answer: decided_by(*answer))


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
    choices += [Choice("", "several values…", "type a test")] * (len(values) != 2)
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
    return [*np.unique(column.data[some][~column.missing(some)]).tolist()]


def _about(table: Table, column: Column) -> str:
    if column.ordered and len(numbers := _numbers(table, column, GLANCE_ROWS)) == 2:
        return ", ".join(map(column.show, numbers))
    return ", ".join(column.values[:4]) + ", …" * (len(column.values) > 4) or column.kind
