"""The part of the lab that owns the file: opening, adding, undoing and saving."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from textual.binding import Binding

from whyso.errors import UserError, plural
from whyso.options import Options
from whyso.progress import Progress
from whyso.ratings.editing.editor import RatingsEditor
from whyso.ratings.editing.export import empty_grid
from whyso.ratings.editing.saving import SaveResult, why_not_saveable
from whyso.ratings.ratings import RatingEdit
from whyso.ratings.reading.ratings_file import RatingsFile, open_ratings
from whyso.ratings.reading.roles import NeedsColumn
from whyso.reading.request import Request
from whyso.saving import save_file
from whyso.tui.lab import Lab
from whyso.tui.labs.ratings.finder import Finder
from whyso.tui.labs.ratings.grid import RatingsGrid
from whyso.tui.share import ask_destination, ask_path, report_format
from whyso.tui.views.flags import with_flags
from whyso.tui.views.ratings import fact_lines, reading_facts
from whyso.tui.widgets.dialogs import Choice, Chooser, Dialog, Prompt, TextDialog
from whyso.tui.widgets.report_prompt import Destination
from whyso.workspace.workspace import Workspace

T = TypeVar("T")
SAVE = "your ratings"  # the name of the write, as quitting shows it
REPORT_HINT = "The ratings, as CSV. A name that ends in .html or .md gives a report instead."
NEW_SCALES = {
    "-5..5": "−5 hated, −3 disliked, 1 so-so, 3 liked, 5 loved",
    "1..5": "stars",
    "0.5..5": "half stars",
    "1..10": "marks out of ten",
}


class EditingLab(Lab):
    """A subclass gives `ratings_changed` and `save_report`."""

    BINDINGS = [
        Binding("u", "undo", "undo", tooltip="Undo the last edit"),
        Binding("U", "redo", "redo", show=False),
        Binding("slash", "find", "find", tooltip="Find a user or an item"),
        Binding("ctrl+s", "save", "save", tooltip="Save the edits into the file"),
        Binding("a", "add('user')", "add user", tooltip="Add a user", show=False),
        Binding("A", "add('item')", "add item", tooltip="Add an item", show=False),
        Binding("e", "save_as", "export", tooltip="Save the ratings as a new CSV file, or a report"),
        Binding("n", "new_grid", "new grid", tooltip="Start an empty grid", show=False),
        Binding("N", "notes", "notes", tooltip="Show how the file was read", show=False),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.grid = RatingsGrid()
        self.editor: RatingsEditor | None = None

    def ratings_changed(self) -> None:
        raise NotImplementedError

    def save_report(self, to: Destination, form: str) -> None:
        raise NotImplementedError

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.editor is not None and self.request is not None

    def open(self, request: Request, chosen: bool = True) -> None:
        if items := request.settings.get("items"):  # --resume may be run from another folder
            request = request.with_settings(items=str(Path(items).expanduser().absolute()))
        super().open(request, chosen)

    def load(self, request: Request, progress: Progress) -> RatingsEditor:
        file = open_ratings(request, progress, request.settings.get("time_column"))
        _prepare_search(file)
        return RatingsEditor(file, request.options)

    def remedy(self, error: UserError) -> Dialog[Any]:
        if not isinstance(error, NeedsColumn):
            return super().remedy(error)
        choices = [Choice({error.option: name}, name) for name in error.columns]
        question = f"Which column names the {error.role}s?"
        return Chooser(
            question if error.suggested_options else f"No {error.role} column found. Is it one of these?",
            choices,
        )

    def loaded(self, result: RatingsEditor) -> None:
        self.editor, notes = result, result.file.notes
        self.grid.show_editor(result)
        self.refresh_bindings()
        if result.warning:
            self.notify(result.warning, severity="warning")
        elif unsaved := result.ratings.unsaved:
            self.notify(f"{plural(unsaved, 'unsaved edit')} restored: ctrl+s saves, u undoes")
        elif notes:
            self.notify(
                with_flags(notes[0]) if len(notes) == 1 else f"{len(notes)} notes on this file: N shows them"
            )

    def on_ratings_grid_edited(self) -> None:
        assert self.editor
        self.workspace.keep(self.NAME)  # a file opened in another lab must not displace edited ratings
        if self.editor.warning:
            self.notify(self.editor.warning, severity="warning")
        self.ratings_changed()
        journal = self.editor.journal
        # Named by the journal: reopening the file makes another, and this one may still have lines to write.
        self.shell.save(f"journal {id(journal)}", journal.sync, work="your unsaved ratings")

    def action_undo(self) -> None:
        assert self.editor
        self._show_edit(self.editor.undo(), "undo")

    def action_redo(self) -> None:
        assert self.editor
        self._show_edit(self.editor.redo(), "redo")

    def action_find(self) -> None:
        self.ask(Finder(self.grid.ratings), lambda place: self.go_to(*place))

    def go_to(self, user: int | None, item: int | None) -> None:
        self.grid.go_to(user, item)
        self.screen.set_focus(self.grid)

    def action_add(self, what: str) -> None:
        editor = self.editor
        assert editor

        def add(name: str) -> None:
            self._show_edit(editor.add(what, name))
            self.screen.set_focus(self.grid)

        title = "Add a user" if what == "user" else "Add an item"
        self.ask(
            Prompt(title, lambda typed: editor.new_name(what, typed), hint=f"The new {what}'s name"), add
        )

    def action_notes(self) -> None:
        editor, _ = self.opened()
        facts = reading_facts(editor.file, editor.ratings, why_not_saveable(editor.file))
        lines = partial(fact_lines, facts)
        self.ask(TextDialog(editor.file.name, lines))

    def action_save(self) -> None:
        editor, request = self.opened()
        self.shell.require_written(SAVE)
        if reason := why_not_saveable(editor.file):
            title, protected = f"Save as ({reason})", self._protected_files()
            ask_path(self.shell, title, self._name_for_copy(), self._save_as, protected)
        elif not editor.ratings.unsaved:
            self.notify("Nothing to save")
        else:
            self._save(editor, request)

    def action_save_as(self) -> None:
        def write(to: Destination) -> None:
            if form := report_format(to.path):
                self.save_report(to, form)
            else:
                self._save_as(to.path)

        self.shell.require_written(SAVE)
        name = str(self.shell.last_report or self._name_for_copy())
        ask_destination(self.shell, "Save as", name, write, self._protected_files(), REPORT_HINT)

    def action_new_grid(self) -> None:
        def create(scale: str, path: Path) -> None:
            self.shell.write(
                str(path),
                lambda _: save_file(path, empty_grid(scale), agreed=True),
                lambda _: self.open(Request.of([str(path)])),
            )

        def chosen(scale: str) -> None:
            title, protected = "File for the new grid", self.shell.open_files()
            ask_path(self.shell, title, "ratings.csv", partial(create, scale), protected)

        choices = [Choice(scale, scale, about) for scale, about in NEW_SCALES.items()]
        self.ask(Chooser("Scale of the new grid", choices), chosen)

    def opened(self) -> tuple[RatingsEditor, Request]:
        assert self.editor and self.request
        return self.editor, self.request

    def _show_edit(self, edit: RatingEdit | None, verb: str = "") -> None:
        if edit is None:
            self.notify(f"Nothing to {verb}", severity="warning")
            return
        self.grid.go_to(*self.grid.ratings.cell_of(edit.user, edit.item))
        self.on_ratings_grid_edited()

    def _save(self, editor: RatingsEditor, request: Request) -> None:
        edits, count = editor.edits, editor.ratings.unsaved

        def work(progress: Progress) -> SaveResult:
            saved = editor.save(edits, request.settings.get("items"), progress)
            _prepare_search(saved.file)
            return saved

        def done(saved: SaveResult) -> None:
            is_shown = editor is self.editor
            user, item = self.grid.names_at_cursor()
            editor.continue_from(saved.file, edits)
            if is_shown:  # other people's rows may have moved this one
                self.grid.follow(*editor.ratings.cell_of(user, item))
                self.ratings_changed()
            merged = ", over someone else's changes" if saved.merged else ""
            self.notify(f"Saved {plural(count, 'edit')} to {request.title}{merged}")

        self._run_save(editor, work, done)

    def _run_save(
        self, editor: RatingsEditor, work: Callable[[Progress], T], done: Callable[[T], None]
    ) -> None:
        def failed(error: UserError) -> None:
            editor.saving = ()
            self.shell.show_error(UserError(f"{error}. The edits are kept, and e saves them to a new file."))

        editor.saving = editor.edits
        self.shell.write(SAVE, work, done, failed)

    def _name_for_copy(self) -> str:
        editor, _ = self.opened()
        source = editor.file.sources[0]
        stem = Path(source.name).name.partition(".")[0].replace(" ", "-")
        return f"{stem}.csv" if source.bundled else f"{stem}-edited.csv"

    def _protected_files(self) -> list[Path]:
        """Those that a copy must not replace. Naming the ratings' own file is the same as saving."""
        editor, _ = self.opened()
        protected = [each for each in self.shell.open_files() if each != editor.file.sources[0].path]
        if editor.file.item_list and editor.file.item_list.source.path:
            protected.append(editor.file.item_list.source.path)
        return protected

    def _save_as(self, path: Path) -> None:
        editor, request = self.opened()
        own = editor.file.sources[0].path
        if not (own and own.exists() and path.exists() and path.samefile(own)):
            self._save_copy(editor, request, path)
        elif reason := why_not_saveable(editor.file):
            raise UserError(f"{reason}; choose another name")
        else:
            self.action_save()

    def _save_copy(self, editor: RatingsEditor, request: Request, path: Path) -> None:
        edits = editor.edits

        def done(options: Options) -> None:
            editor.hand_over(path, edits)
            if editor is self.editor:
                self.open(Request((str(path),), options, settings=request.with_settings(items=None).settings))
            else:
                self.notify(f"Saved {path}")

        self._run_save(editor, partial(editor.save_copy, edits, path), done)


def _prepare_search(file: RatingsFile) -> None:
    """Fill the names' caches in the worker, so that the first search does not wait for them."""
    for names in (file.matrix.users, file.matrix.items):
        _ = names.folded
