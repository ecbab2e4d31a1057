"""The Data lab: the open table's columns and rows, and how it was read."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from whyso.options import Options
from whyso.progress import Progress
from whyso.reading.inference import UNSETTLED
from whyso.reading.opening import OpenTable
from whyso.reading.request import Request
from whyso.tables.conditions import split_names
from whyso.tables.summary import Distribution, Partition, distribution_of, partition, summarise
from whyso.tables.table import Column, Table
from whyso.tui.lab import stylesheet
from whyso.tui.labs.data import edits, views
from whyso.tui.reports.data import data_report
from whyso.tui.share import save_report
from whyso.tui.table_lab import TARGET_KEY, TableLab
from whyso.tui.views import style
from whyso.tui.views.flags import command_line
from whyso.tui.views.layout import hints
from whyso.tui.views.tables import part_lines
from whyso.tui.widgets.dialogs import Choice, Chooser, TextDialog
from whyso.tui.widgets.grid import Grid
from whyso.tui.widgets.pane import Pane

BORDERS = 4  # cells across, with the padding and the scroll bar


class DataLab(TableLab):
    NAME = "data"
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS = [
        TARGET_KEY,
        Binding("K", "kind", "kind", tooltip="Change this column's kind (enter, in the list of columns)"),
        Binding("x", "leave_out", "remove", tooltip="Remove this column from the analysis, or put it back"),
        Binding("slash", "find", "find", tooltip="Find a column"),
        Binding("e", "export", "export", tooltip="Export a report of the table, in HTML or Markdown"),
        Binding("u", "undo", "undo", tooltip="Undo a change to how the table is read"),
        Binding("U", "redo", "redo", tooltip="Redo that change", show=False),
    ]

    _opened: OpenTable | None = None
    _files: tuple[str, ...] = ()
    _listed: views.ColumnList
    _wanted: Options | None = None  # what a key has asked for, while the file is being read again
    _charted: Column | None = None

    def compose(self) -> ComposeResult:
        self.columns, self.values = Pane("Columns", id="columns"), Pane("Values", cursor=False, id="values")
        self.rows, self.notes = Grid("Rows", id="rows"), Pane("Notes", cursor=False, id="notes")
        self._history: list[Options] = []
        self._history_at = 0
        for pane in (self.columns, self.values, self.rows, self.notes):
            pane.command = lambda: command_line(self.request, "describe") if self.request else ""
            pane.say("Reading…")
        yield Horizontal(self.columns, self.values, id="top")
        yield from (self.rows, self.notes)

    @property
    def column(self) -> Column | None:
        """The one under both cursors."""
        return self._opened.table.columns[self.columns.cursor] if self._opened else None

    def table_changed(self, opened: OpenTable, request: Request) -> None:
        same_file, self._files = request.files == self._files, request.files
        row, index = (self.rows.cursor, self.columns.cursor) if same_file else (0, 0)
        self._record(request.options, same_file)
        table, listed = opened.table, views.ColumnList(opened)
        self._opened, self._listed = opened, listed

        self.columns.show_rows(len(table.columns), listed.row, header=listed.header, cursor=index)
        self.columns.set_title(f"Columns · {len(table.columns):,}")
        left_out = sum(listed.role(column) == "left out" for column in table.columns)
        self.columns.set_status(
            f"★ target: {listed.target.name[:20]}" if listed.target else ("no target yet", style.WARNING),
            f" · ✗ {left_out:,} left out" if left_out else "",
        )
        self.rows.show_cells(views.row_cells(table, listed), at=(row, self.columns.cursor))
        self.rows.set_title(f"Rows · {len(table):,}")
        self.rows.set_status(table.format, " · ", hints(("enter", "whole row")))
        self._lay_out()
        self._chart()

        def count(progress: Progress) -> None:
            for column in table.columns:
                progress.report("Counting values", len(listed.summaries) / len(table.columns))
                listed.summaries.append(summarise(table, column))

        self.run(
            "count", count, lambda _: self.columns.relayout(), pane=self.columns, tick=self.columns.relayout
        )
        if split := self.take_setting("split"):
            self._show_parts(table, split, command_line(request, "describe", split=split))

    def _show_parts(self, table: Table, split: str, command: str) -> None:
        def show(parts: Sequence[Partition]) -> None:
            lines = cache(lambda width: [each for part in parts for each in part_lines(part, width)][1:])
            self.ask(TextDialog(f"Split on {split}", lines, command=command))

        self.run("split", lambda _: partition(table, split), show)

    def on_resize(self) -> None:
        if self._opened:
            self._lay_out()
            self._charted = None
            self.call_after_refresh(self._chart)

    def on_pane_highlighted(self, event: Pane.Highlighted) -> None:
        if event.pane is self.columns:
            self.rows.move_to_column(self.columns.cursor)
        elif event.pane is self.rows:
            self.columns.move_to(self.rows.column)
        self._chart()

    def on_pane_selected(self, event: Pane.Selected) -> None:
        if event.pane is self.columns:
            self.action_kind()
        elif self._opened:
            table = self._opened.table
            row = int(table.rows[event.index])
            self.ask(
                TextDialog(
                    f"Row {row:,}", lambda width: views.record_lines(table, row, self.rows.column, width)
                )
            )

    def action_target(self) -> None:
        def predict(column: Column) -> None:
            kept = edits.without(self._options.ignore, column)
            self.cut_if_needed(
                column, lambda name: self._read_with(replace(self._options, target=name, ignore=kept))
            )

        if self._opened:
            self.ask(self._column_chooser("Predict which column?"), predict)

    def action_find(self) -> None:
        if self._opened:
            columns = self._opened.table.columns
            self.ask(
                self._column_chooser("Find a column"), lambda it: self.columns.move_to(columns.index(it))
            )

    def action_kind(self) -> None:
        if column := self.column:
            choices = edits.kind_choices(self._options, column)
            self.ask(Chooser(f"'{column.name}' is {column.kind}; read it as", choices), self._read_with)

    def action_leave_out(self) -> None:
        if (column := self.column) is None:
            return
        if column is self._listed.target:
            self.notify("That is the target; press t to choose another first.", severity="warning")
        elif column.form == UNSETTLED:
            self.action_kind()
        else:
            self._read_with(edits.toggled(self._options, column))

    def action_export(self) -> None:
        if (request := self.request) and self._opened:
            make = partial(data_report, request, self._opened, command_line(request, "describe"))
            save_report(self.shell, f"{request.stem}-data.html", make)

    def action_undo(self) -> None:
        self._step_history(-1, "Nothing to undo.")

    def action_redo(self) -> None:
        self._step_history(1, "Nothing to redo.")

    @property
    def _options(self) -> Options:
        """A second key builds on the first, even before a large file has been read again."""
        if self._wanted and self.shell.jobs.running(self.opening_job):
            return self._wanted
        if not self.request or not self._opened:
            return Options()
        options, names = self.request.options, self._opened.table.names
        lists = ("ignore", "columns", "nominal", "numeric")
        return options.changed({each: split_names(getattr(options, each), names) for each in lists})

    def _read_with(self, options: Options) -> None:
        if self.request and options != self._options:
            self._wanted = options
            self.open(replace(self.request, options=options))

    def _record(self, options: Options, same_file: bool) -> None:
        self._wanted = None
        if not same_file:
            self._history, self._history_at = [options], 0
        elif options != self._history[self._history_at]:
            self._history, self._history_at = (
                [*self._history[: self._history_at + 1], options],
                self._history_at + 1,
            )

    def _step_history(self, step: int, otherwise: str) -> None:
        if 0 <= self._history_at + step < len(self._history):
            self._history_at += step
            self._read_with(self._history[self._history_at])
        else:
            self.notify(otherwise)

    def _column_chooser(self, title: str) -> Chooser[Column]:
        choices = [Choice(column, column.name, column.kind) for column in self._listed.columns]
        return Chooser(title, choices, start=self.columns.cursor)

    def _lay_out(self) -> None:
        """The values get the room that the columns do not need, and notes only what they fill."""
        assert self._opened
        opened, size = self._opened, self.app.size
        self.columns.styles.width = self._listed.width_within(size.width * 3 // 5 - BORDERS) + BORDERS
        count = len(opened.notes) + bool(opened.problem)
        if not count and self.notes.has_focus:
            self.screen.set_focus(self.columns)
        self.notes.display = bool(count)
        self.notes.set_title(f"Notes · {count:,}")
        self.notes.show(lambda width: views.note_lines(opened, width))
        needed = len(views.note_lines(opened, max(size.width - BORDERS, 10)))
        self.notes.styles.height = 2 + min(needed, max(size.height // 8, 1))

    def _chart(self) -> None:
        if not self._opened or (column := self.column) is None or column is self._charted:
            return
        self._charted, table = column, self._opened.table
        ranges = max((self.app.size.height - 7) // 2 - 4, 4)

        def count(_: Progress) -> tuple[Distribution, int]:
            return distribution_of(table, column, ranges), int(column.missing(table.rows).sum())

        def show(counted: tuple[Distribution, int]) -> None:
            spread, missing = counted
            self.values.set_title(column.name)
            self.values.set_status(" · ".join(filter(None, [column.kind, self._listed.role(column)])))
            self.values.show(
                lambda width: views.distribution_lines(column, spread, len(table), missing, width),
                footer=lambda width: views.range_lines(column, spread, width),
            )

        self.run("chart", count, show, pane=self.values)
