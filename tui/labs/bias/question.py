"""The dialogs that say what to audit."""

import numpy as np

from whyso.bias.spec import AuditSpec
from whyso.errors import plural
from whyso.reading.opening import OpenTable
from whyso.tables.table import FEW_NUMBERS, Column, Table
from whyso.tui.tree_editing_lab import TreeEditingLab
from whyso.tui.widgets.dialogs import Choice, Chooser

PROBE_ROWS = 20_000


def choose_protected(lab: TreeEditingLab, opened: OpenTable) -> None:
    """Of the file's columns, and those that only the test files have."""
    target = opened.require_dataset().target.column.name
    places = {c.name: (c, t) for t in (opened.test, opened.table) if t is not None for c in t.columns}
    choices = [
        Choice((column, table), name, _about(column) + " · in the test files" * (table is opened.test))
        for name, (column, table) in sorted(places.items(), key=lambda each: each[1][0].kind != "nominal")
        if name != target
    ]

    def chosen(protected: str) -> None:
        lab.apply_settings(protected=protected, compare=None, proxy=None)
        if lab.request and "favourable" not in lab.request.settings:
            choose_favourable(lab, opened)

    def cut(column: Column, table: Table) -> None:
        some = table.rows[:: max(len(table) // PROBE_ROWS, 1)]
        if not column.ordered or (distinct := len(np.unique(column.data[some][~column.missing(some)]))) <= 2:
            chosen(column.name)
            return
        few = distinct <= FEW_NUMBERS
        hint = "Rows above this value form one group, and the rest another."
        lab.ask_cut(table, column, hint + " Leave it empty to make each value a group." * few, chosen, few)

    lab.ask(Chooser("Which column is protected?", choices), lambda place: cut(*place))


def choose_favourable(lab: TreeEditingLab, opened: OpenTable) -> None:
    dataset = opened.require_dataset()
    if dataset.numeric:
        lab.action_target()
        return
    counts = zip(dataset.target.labels, np.bincount(dataset.classes).tolist(), strict=True)
    choices = [Choice(label, label, plural(count, "row")) for label, count in counts]
    lab.ask(
        Chooser(f"Which outcome of '{dataset.target.name}' is favourable?", choices),
        lambda label: lab.apply_settings(favourable=label),
    )


def choose_pair(lab: TreeEditingLab, spec: AuditSpec) -> None:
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


def _about(column: Column) -> str:
    return ", ".join(column.values[:4]) + ", …" * (len(column.values) > 4) or column.kind
