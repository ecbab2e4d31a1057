"""Taking a result out of the app: copied, saved, or as the command that reproduces it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.saving import WouldReplace, check_destination, save_file
from whyso.tui.reports.adding import format_of_report, save_or_add
from whyso.tui.shell import Shell
from whyso.tui.views import style
from whyso.tui.views.safe import line
from whyso.tui.widgets.dialogs import Dialog, Prompt
from whyso.tui.widgets.pane import Pane
from whyso.tui.widgets.report_prompt import Destination, ReportPrompt, typed_path

if TYPE_CHECKING:
    from whyso.tui.reports.report import Report

REPORT_SUFFIXES = {".html": "html", ".htm": "html", ".md": "markdown", ".markdown": "markdown"}
REPORT_HINT = "A name that ends in .html gives a web page to read or print, and .md gives Markdown."


class Share(Dialog[str]):
    BINDINGS = [Binding("y", "pick('text')"), Binding("c", "pick('command')"), Binding("s", "pick('save')")]

    def __init__(self, command: str) -> None:
        keys = [
            ("y", "copy the pane"),
            *([("c", "copy the command")] if command else []),
            ("s", "save to a file"),
        ]
        super().__init__("Copy or save", *keys)
        self._command = command

    def content(self) -> ComposeResult:
        shown = (
            line(("$ ", style.MUTED), self._command) if self._command else line("No command gives this pane.")
        )
        text = Static(shown)
        text.can_focus = True
        yield text

    def action_pick(self, what: str) -> None:
        if what != "command" or self._command:
            self.answer(what)


def share_pane(app: Shell, pane: Pane) -> None:
    command = pane.command() if pane.command else ""

    def text() -> str:
        return "".join(each + "\n" for each in pane.export())

    def copy(content: str) -> None:
        app.copy_to_clipboard(content)
        app.notify("Sent to the terminal's clipboard. If nothing arrives, as in tmux, save it to a file.")

    def picked(what: str) -> None:
        if what == "save":
            save_as(app, "whyso.txt", text)
        else:
            app.jobs.start("copy", lambda _: command if what == "command" else text(), copy, app.show_error)

    app.ask(Share(command), picked)


def ask_path(
    app: Shell,
    title: str,
    suggestion: str,
    then: Callable[[Path], object],
    spared: Sequence[Path] = (),
    hint: str = "",
) -> None:
    """Ask where to write. Replacing a file takes a second enter, and those `spared` are refused."""
    app.ask(Prompt(title, _path_parser(spared), value=suggestion, hint=hint, suggested=True), then)


def ask_destination(
    app: Shell,
    title: str,
    suggestion: str,
    then: Callable[[Destination], object],
    spared: Sequence[Path] = (),
    hint: str = REPORT_HINT,
) -> None:
    """As `ask_path`, with a field for a note. A report is added to, so it takes no second enter."""
    app.ask(ReportPrompt(title, _path_parser(spared, adds_to_reports=True), suggestion, hint), then)


def _path_parser(spared: Sequence[Path], adds_to_reports: bool = False) -> Callable[[str], Path]:
    agreed: set[Path] = set()

    def parse(typed: str) -> Path:
        if not typed:
            raise UserError("give a file name")
        path = typed_path(typed)
        for each in spared:
            with suppress(OSError):
                if path.samefile(each):
                    raise UserError(f"{typed} is data that is open; choose another name")
        adds = adds_to_reports and format_of_report(path) is not None
        try:
            check_destination(path, agreed=adds or path in agreed)
        except WouldReplace:
            agreed.add(path)
            raise UserError(f"{typed} exists; press enter again to replace it") from None
        return path

    return parse


def report_format(path: Path) -> str | None:
    """That of the report that is there already, or else the one that the name's end asks for."""
    return format_of_report(path) or REPORT_SUFFIXES.get(path.suffix.lower())


def save_report(app: Shell, suggestion: str, make: Callable[[Progress], "Report"]) -> None:
    """Ask for a file, and write the report. The one saved last is offered again, to be added to."""
    usual = REPORT_SUFFIXES.get(Path(suggestion).suffix, "html")

    def write(to: Destination) -> None:
        write_report(app, to, report_format(to.path) or usual, make)

    ask_destination(app, "Save the report as", str(app.last_report or suggestion), write, app.open_files())


def write_report(app: Shell, to: Destination, form: str, make: Callable[[Progress], "Report"]) -> None:
    """`make` runs in a worker."""
    path, agreed = to.path, to.path.exists()  # a file that appears meanwhile was not asked about

    def work(progress: Progress) -> str:
        from whyso.tui.reports.report import report_text

        text = report_text(make(progress), form, [to.note] if to.note else [])
        if to.replaces:
            save_file(path, text, agreed=agreed)
        elif save_or_add(path, text, form, agreed=agreed):
            return f"Added to {path}"
        return f"Saved {path}"

    app.last_report = path
    # A job cancels the last one of its name, and an earlier part of this file may still be on its way.
    name = str(path)
    while app.is_writing(name):
        name = f"more of {name}"
    app.write(name, work, app.notify)


def save_as(
    app: Shell, suggestion: str, content: Callable[[], str | Iterable[bytes]], hint: str = ""
) -> None:
    """Ask for a file, and write `content()` to it in a worker."""

    def write(path: Path) -> None:
        agreed = path.exists()  # one that appears meanwhile was not asked about
        app.write(
            str(path),
            lambda _: save_file(path, content(), agreed=agreed),
            lambda _: app.notify(f"Saved {path}"),
        )

    ask_path(app, "Save as", suggestion, write, app.open_files(), hint)
