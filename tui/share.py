"""Taking a result out of the app: copied, saved, or as the command that reproduces it."""

import os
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
from whyso.tui.shell import Shell
from whyso.tui.views import style
from whyso.tui.views.safe import line
from whyso.tui.widgets.dialogs import Dialog, Prompt
from whyso.tui.widgets.pane import Pane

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
    agreed: set[Path] = set()

    def parse(typed: str) -> Path:
        if not typed:
            raise UserError("give a file name")
        path = Path(os.path.expanduser(typed))  # noqa: PTH111 (no error for `~x`)
        for each in spared:
            with suppress(OSError):
                if path.samefile(each):
                    raise UserError(f"{typed} is data that is open; choose another name")
        try:
            check_destination(path, agreed=path in agreed)
        except WouldReplace:
            agreed.add(path)
            raise UserError(f"{typed} exists; press enter again to replace it") from None
        return path

    app.ask(Prompt(title, parse, value=suggestion, hint=hint), then)


def save_report(app: Shell, suggestion: str, make: Callable[[Progress], "Report"]) -> None:
    """Ask for a file, whose name's end chooses the format. Another end gets the suggestion's."""
    usual = report_format(Path(suggestion)) or "html"

    def write(path: Path) -> None:
        write_report(app, path, report_format(path) or usual, make)

    ask_path(app, "Save the report as", suggestion, write, app.open_files(), REPORT_HINT)


def report_format(path: Path) -> str | None:
    return REPORT_SUFFIXES.get(path.suffix.lower())


def write_report(app: Shell, path: Path, form: str, make: Callable[[Progress], "Report"]) -> None:
    """`make` runs in a worker."""
    agreed = path.exists()

    def work(progress: Progress) -> None:
        from whyso.tui.reports.report import report_text

        save_file(path, report_text(make(progress), form), agreed=agreed)

    app.write(str(path), work, lambda _: app.notify(f"Saved {path}"))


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
