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
from whyso.tui.jobs import UNTIL_DONE
from whyso.tui.lab import Lab
from whyso.tui.tree_controller import TreeController
from whyso.tui.views.listing import listing_of
from whyso.tui.widgets.dialogs import Choice, Chooser, Prompt
from whyso.workspace.applied_model import AppliedModel
from whyso.workspace.saved_tree import SavedTree, load_as_asked, open_saved_tree, open_table_for

TARGET_KEY = Binding("t", "target", "target", tooltip="Choose the column to predict")


@dataclass(frozen=True)
class Loaded:
    opened: OpenTable
    request: Request | None = None  # in place of one that named a saved tree
    saved: SavedTree | None = None
    problem: str = ""  # why the saved tree does not open


class TableLab(Lab):
    """A subclass gives `table_changed`, which is called once it is in view."""

    SHOWS_APPLIED = False  # whether it can show a saved tree on rows other than the tree's own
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

    @property
    def applied(self) -> AppliedModel | None:
        """The saved tree that the Tree lab shows on this table, in place of the table's own."""
        applied = self.workspace.applied
        return applied if applied and applied.opened is self.opened else None

    def subject(self) -> object:
        return self.opened

    def load(self, request: Request, progress: Progress) -> Loaded:
        """A saved tree among the settings brings its target, and the settings that it was grown under."""
        if (file := request.settings.get("model")) is None:
            return Loaded(open_table(request, progress))
        request, opened = request.with_settings(model=None), None
        try:
            model = load_as_asked(file, request)
            opened, request = open_table_for(model, request, progress)
            saved = open_saved_tree(file, model, opened, request, progress)
        except UserError as error:
            problem = f"{Path(file).name} was not opened: {error}"
            return Loaded(opened or open_table(request, progress), request, problem=problem)
        listing_of(saved.result.tree)
        return Loaded(opened, saved.request, saved)

    def loaded(self, result: Loaded) -> None:
        workspace = self.workspace
        trees = TreeController(self.shell, workspace, self.NAME, self.shell.show_error)
        workspace.applied = None
        if result.saved:
            trees.take(result.saved)
        elif result.request:
            workspace.choose(self.NAME, result.request)
        workspace.set_table(workspace.request(self.NAME), result.opened)
        if result.saved:
            trees.changed()
        elif result.problem:
            self.shell.show_error(UserError(result.problem))

    def close_applied(self) -> None:
        """Go on with the table's own tree."""
        self.workspace.applied = self._seen = None
        self.change_settings(model=None)
        self.shown()

    def shown(self) -> None:
        self._catch_up()

    def table_changed(self, opened: OpenTable, request: Request) -> None:
        raise NotImplementedError

    def show_caption(self) -> None:
        if (opened := self.opened) is None:
            return
        request, target = self.workspace.request(self.NAME), []
        if self.applied and self.SHOWS_APPLIED:
            target = [self.applied.model.target]
        elif opened.dataset and "decision" not in request.settings:
            target = [opened.dataset.target.name]
        self.set_caption(request.title, plural(len(opened.table), "row"), *target)

    def action_target(self) -> None:
        self.choose_column("Predict which column?", self._set_target, numbers=True)

    def choose_column(self, title: str, then: Callable[[str], object], numbers: bool = False) -> None:
        """Ask for a column of classes or groups. One with many numbers is cut, unless `numbers` will do."""
        if (opened := self.opened) is None:
            return

        def list_columns(progress: Progress) -> list[Choice[Column]]:
            likely = set(likely_targets(opened.table))
            columns = sorted(opened.table.columns, key=lambda column: column.name not in likely)
            return [Choice(column, column.name, column.kind) for column in columns]

        def ask(choices: list[Choice[Column]]) -> None:
            self.ask(Chooser(title, choices), lambda column: self.cut_if_needed(column, then, numbers))

        self.run("columns", list_columns, ask, subject=lambda: self.opened, holds_keys=UNTIL_DONE)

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
            self.open(self.request.with_options(target=target).with_settings(model=None))

    def _catch_up(self) -> None:
        if not self.display:
            return
        if (opened := self.opened) is None:
            super().shown()
        elif opened is not self._seen:
            self._seen = opened
            self.show_caption()
            self.table_changed(opened, self.workspace.request(self.NAME))
