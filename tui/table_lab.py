"""What the Data, Tree, Bias and Scores labs share: they all look at the workspace's table."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from textual.binding import Binding

from whyso.errors import UserError, plural
from whyso.progress import Progress
from whyso.reading.opening import OpenTable, open_table
from whyso.reading.request import Request
from whyso.tables.conditions import threshold_of
from whyso.tables.dataset import can_be_classes, likely_targets
from whyso.tables.summary import median_of
from whyso.tables.table import Column, Table
from whyso.trees.params import DECISION
from whyso.tui.lab import Lab
from whyso.tui.tree_controller import TreeController
from whyso.tui.widgets.dialogs import Choice, Chooser, Prompt
from whyso.workspace import autosave
from whyso.workspace.history import History
from whyso.workspace.tree_files import load_model, with_target_of

TARGET_KEY = Binding("t", "target", "target", tooltip="Choose the column to predict")


@dataclass(frozen=True)
class Loaded:
    opened: OpenTable
    request: Request
    history: History | None = None  # of a saved tree that was asked for
    problem: str = ""  # why that does not fit the table


class TableLab(Lab):
    """A subclass gives `table_changed`, which is called once it is in view."""

    _seen: OpenTable | None = None

    def on_mount(self) -> None:
        self.workspace.listen("table", self._catch_up)

    @property
    def opening_job(self) -> str:
        return "table.open"

    @property
    def opened(self) -> OpenTable | None:
        return self.workspace.table(self.NAME)

    @property
    def request(self) -> Request | None:
        return self.workspace.request(self.NAME) if self.opened else None

    def subject(self) -> object:
        return self.opened

    def load(self, request: Request, progress: Progress) -> Loaded:
        """A saved tree among the settings brings its target, and the settings that it was grown under."""
        if (file := request.settings.get("model")) is None:
            return Loaded(open_table(request, progress), request)
        model, request = load_model(file), request.with_settings(model=None)
        request = request if request.options.target else with_target_of(model, request)
        opened = open_table(request, progress)
        decision = {name: request.settings.get(name) for name in DECISION}
        try:
            return Loaded(opened, *autosave.reopen(model.deciding(**decision), opened, request))
        except UserError as error:
            return Loaded(opened, request, problem=f"{Path(file).name} was not opened: {error}")

    def loaded(self, result: Loaded) -> None:
        workspace = self.workspace
        if "model" in workspace.request(self.NAME).settings:
            workspace.choose(self.NAME, result.request)
        if result.history:
            workspace.set_history(workspace.request(self.NAME), result.history)
        workspace.set_table(workspace.request(self.NAME), result.opened)
        if result.history:
            TreeController(self.shell, workspace, self.NAME, self.shell.show_error).changed()
        elif result.problem:
            self.shell.show_error(UserError(result.problem))

    def shown(self) -> None:
        self._catch_up()

    def table_changed(self, opened: OpenTable, request: Request) -> None:
        raise NotImplementedError

    def action_target(self) -> None:
        self.choose_column("Predict which column?", self._set_target, numbers=True)

    def choose_column(self, title: str, then: Callable[[str], object], numbers: bool = False) -> None:
        """Ask for a column of classes or groups. One with many numbers is cut, unless `numbers` will do."""
        if (opened := self.opened) is None:
            return
        likely = {name: rank for rank, name in enumerate(likely_targets(opened.table))}
        columns = sorted(opened.table.columns, key=lambda column: column.name not in likely)
        choices = [Choice(column, column.name, column.kind) for column in columns]
        self.ask(Chooser(title, choices), lambda column: self.cut_if_needed(column, then, numbers))

    def cut_if_needed(self, column: Column, then: Callable[[str], object], numbers: bool = False) -> None:
        assert self.opened
        table = self.opened.table
        if can_be_classes(table, column):
            then(column.name)
            return
        if numbers and column.kind == "numeric":
            hint = "Leave it empty to predict the number itself. With a value, rows above it form one class."
            self.ask_cut(table, column, hint, then, optional=True)
            return
        hint = "It has too many numbers for classes, so rows above this value form one and the rest another."
        hint += " To make each number a class, read the column as nominal in the Data lab."
        self.ask_cut(table, column, hint, then)

    def ask_cut(
        self, table: Table, column: Column, hint: str, then: Callable[[str], object], optional: bool = False
    ) -> None:
        """Answers `COL>V`, or `COL` if the cut is optional and nothing is typed."""

        def parse(typed: str) -> str:
            if not (typed or optional):
                raise UserError("type a number")
            return f"{column.name}>{column.show(threshold_of(column, typed))}" if typed else column.name

        median = "" if optional else column.show(median_of(table, column))
        self.ask(Prompt(f"Cut '{column.name}' at", parse, value=median, hint=hint), then)

    def _set_target(self, target: str) -> None:
        if self.request:
            self.open(self.request.with_options(target=target))

    def _catch_up(self) -> None:
        if not self.display:
            return
        if (opened := self.opened) is None:
            super().shown()
        elif opened is not self._seen:
            self._seen, request = opened, self.workspace.request(self.NAME)
            target = (
                [opened.dataset.target.name] if opened.dataset and "decision" not in request.settings else []
            )
            self.set_caption(request.title, plural(len(opened.table), "row"), *target)
            self.table_changed(opened, request)
