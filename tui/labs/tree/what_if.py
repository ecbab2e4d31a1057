"""A form for one made-up row, and what the tree makes of it."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container

from whyso.errors import UserError
from whyso.tables.conditions import threshold_of
from whyso.tables.table import MISSING_LABEL, Cell, Column, Table
from whyso.trees.tree import Tree
from whyso.trees.what_if import WhatIfResult, what_if
from whyso.tui.lab import Lab
from whyso.tui.labs.tree.outline import Outline
from whyso.tui.views import style
from whyso.tui.views.layout import fit, wrap
from whyso.tui.views.safe import line
from whyso.tui.views.trees import label_style, leaf_lines
from whyso.tui.widgets.dialogs import Choice, Chooser, Prompt
from whyso.tui.widgets.pane import Pane


class WordChooser(Chooser[str]):
    """A known value, or any word that is typed."""

    def matching(self, typed: str) -> Sequence[Choice[str]]:
        known, word = super().matching(typed), typed.strip()
        exact = not word or (known and known[0].name.casefold() == word.casefold())
        return known if exact else [*known, Choice(word, word, "never seen in training")]


class WhatIf(Container):
    label = "What if"
    BINDINGS = [
        Binding("enter", "edit", "set", tooltip="Type or choose this value", priority=True),
        Binding("right,l", "nudge(1)", "try values", tooltip="Try the next value", key_display="←→"),
        Binding("left,h", "nudge(-1)", show=False),
        Binding("f", "fill", "fill from a row", tooltip="Fill the form from a row of the table"),
        Binding("backspace,delete", "clear", "clear", tooltip="Make this value missing", show=False),
    ]

    def __init__(self, lab: Lab, outline: Outline) -> None:
        super().__init__(id="what-if")
        self.form, self.outcome = Pane("What if", id="form"), Pane("Result", cursor=False, id="outcome")
        self._lab, self._outline = lab, outline
        self._row: dict[str, Cell] = {}
        self._columns: Sequence[Column] = ()
        self._table: Table | None = None

    def compose(self) -> ComposeResult:
        yield from (self.form, self.outcome)

    def follow(self, table: Table, tree: Tree) -> None:
        """Attributes that the tree uses come first."""
        if table is not self._table:
            self._table, self._row = table, {}
            self.form.set_status("")
        used = set(tree.used)
        self._columns = [
            tree.attributes[i] for i in sorted(range(len(tree.attributes)), key=lambda i: i not in used)
        ]
        room = max((line(column.name).cell_len for column in self._columns[:100]), default=0)

        def field(index: int, width: int) -> Text:
            column = self._columns[index]
            name = fit((column.name, "" if index < len(used) else style.MUTED), min(room, width * 2 // 3))
            return line(name, "  ", self._shown(column))

        self.form.show_rows(len(self._columns), field)
        self._lab.run(
            "what if", partial(what_if, tree, dict(self._row)), partial(self._show, tree), pane=self.outcome
        )

    @on(Pane.Selected, "#form")
    def action_edit(self) -> None:
        if not self._columns:
            return
        column = self._columns[self.form.cursor]
        if column.ordered:
            hint = "Leave it empty for a missing value."
            prompt = Prompt(
                column.name, lambda typed: threshold_of(column, typed) if typed else "", hint=hint
            )
            self._lab.ask(prompt, lambda value: self._set(column, value))
        else:
            choices = [*(Choice(value, value) for value in column.values), Choice("", MISSING_LABEL)]
            self._lab.ask(WordChooser(column.name, choices), lambda value: self._set(column, value))

    def action_nudge(self, direction: int) -> None:
        """Words go round in turn. A number goes to the other side of the tree's next cut."""
        if not self._columns or (tree := self._outline.shown_tree) is None or self._table is None:
            return
        column = self._columns[self.form.cursor]
        now = self._row.get(column.name)
        if not column.ordered:
            code = column.code(now) if isinstance(now, str) else None
            if column.values:
                self._set(
                    column,
                    column.values[
                        (min(direction, 0) if code is None else code + direction) % len(column.values)
                    ],
                )
            return
        data = column.data[self._table.rows]
        cuts = np.unique(tree.threshold[tree.attribute == tree.attributes.index(column)])
        if not len(cuts):
            self.notify(f"The tree does not use '{column.name}'.", severity="warning")
        elif not isinstance(now, float):
            self._set(column, float(cuts[len(cuts) // 2]))
        elif direction < 0 and now > cuts[0]:
            self._set(column, float(cuts[cuts < now][-1]))
        elif direction > 0 and now <= cuts[-1] and len(above := data[data > cuts[cuts >= now][0]]):
            self._set(column, float(above.min()))

    def action_clear(self) -> None:
        if self._columns:
            self._set(self._columns[self.form.cursor], "")

    def action_fill(self) -> None:
        if (table := self._table) is None:
            return
        last = len(table.columns[0].data) - 1

        def parse(typed: str) -> int:
            if not typed.isdecimal() or int(typed) > last:
                raise UserError(f"type a row number from 0 to {last:,}")
            return int(typed)

        def fill(row: int) -> None:
            self._row = {column.name: column.cell(row) for column in table.columns}
            self.form.set_status(f"from row {row}")
            self._refresh_outcome()

        self._lab.ask(
            Prompt("Fill from row", parse, hint=f"Rows count from 0 to {last:,}, as in the Data lab."), fill
        )

    def _set(self, column: Column, value: Cell) -> None:
        self._row[column.name] = None if value == "" else value
        self._refresh_outcome()

    def _refresh_outcome(self) -> None:
        if self._table is not None and self._outline.shown_tree:
            self.follow(self._table, self._outline.shown_tree)

    def _shown(self, column: Column) -> Text:
        value = self._row.get(column.name)
        if value is None:
            return line(("(empty)", style.MUTED))
        unseen = isinstance(value, str) and column.code(value) is None
        return line((column.show(value), style.KEY), (" unseen" * unseen, style.WARNING))

    def _show(self, tree: Tree, found: WhatIfResult) -> None:
        if tree is not self._outline.shown_tree or not self.display:
            return
        self._outline.go_to(found.node)
        self._outline.light(found.node)
        self.outcome.set_title("Result · ", found.label)
        self.outcome.show(
            lambda width: [
                *leaf_lines(tree, found.node, width, found.blend),
                *self._remarks(tree, found, width),
            ]
        )

    def _remarks(self, tree: Tree, found: WhatIfResult, width: int) -> list[Text]:
        lines, answer = [], "mean" if tree.numeric else "majority"
        if column := found.unseen:
            value = self._row.get(column.name)
            cause = (
                f"{column.name} is empty"
                if value is None
                else f"{column.name} '{column.show(value)}' is unseen here"
            )
            lines += wrap((f"{cause}, so the {answer} at that node decides.", style.WARNING), width)
        elif found.blend is not None:
            shared = f"{tree.column(found.node).name} is empty, so every branch has a share."
            lines += wrap((shared, style.WARNING), width)
        if not found.change:
            return [*lines, *wrap(("No change would alter the result.", style.MUTED), width)]
        other = tree.label(found.change.node), label_style(tree, found.change.node)
        lines += [line(), *wrap(line("The smallest change, to ", other, ":"), width)]
        return lines + [
            each
            for condition in found.change.conditions
            for each in wrap((str(condition), style.STRONG), width, 2)
        ]
