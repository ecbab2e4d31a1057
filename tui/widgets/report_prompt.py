"""The dialog that asks where a report goes, and for a note to put at its top."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, Static

from whyso.errors import UserError
from whyso.tui.reports.adding import format_of_report
from whyso.tui.views import style
from whyso.tui.views.flags import with_flags
from whyso.tui.views.safe import line
from whyso.tui.widgets.dialogs import Dialog, Field

ADDING_HINT = "That file is a report, so enter adds this one to its end. ctrl+r replaces it instead."
NOTE_HINT = "optional: your name, the question, or your answer in words"


@dataclass(frozen=True)
class Destination:
    path: Path
    note: str
    replaces: bool  # a report that is there already, which would otherwise be added to


class ReportPrompt(Dialog[Destination]):
    """`parse` turns the typed name into a path, or raises a `UserError`, which is shown."""

    BINDINGS = [
        Binding("enter", "submit(False)", priority=True),
        Binding("ctrl+r", "submit(True)", priority=True),
        Binding("tab,shift+tab,up,down", "other_field", priority=True),
    ]
    DEFAULT_CSS = "ReportPrompt .label { margin-top: 1; }"

    def __init__(self, title: str, parse: Callable[[str], Path], value: str, hint: str) -> None:
        super().__init__(title, ("enter", "save"), ("tab", "note"))
        self.field, self.note = Field(value, suggested=True), Field(placeholder=NOTE_HINT)
        self.hint = Static()
        self._parse, self._usual_hint, self._hinted = parse, hint, ""

    def content(self) -> ComposeResult:
        yield self.field
        yield self.hint
        yield Static(line(("A note for the top of the report", style.STRONG)), classes="label")
        yield self.note

    def on_mount(self) -> None:
        self._show_hint()

    def on_input_changed(self, event: Input.Changed) -> None:
        if self.field.value != self._hinted:
            self._show_hint()

    def action_other_field(self) -> None:
        self.set_focus(self.note if self.focused is self.field else self.field)

    def action_submit(self, replaces: bool) -> None:
        try:
            path = self._parse(self.field.value.strip())
        except UserError as error:
            self.refuse(error)
            self._hinted = self.field.value
            self.hint.update(line((with_flags(error), style.BAD)))
        else:
            self.answer(Destination(path, self.note.value.strip(), replaces))

    def _show_hint(self) -> None:
        self._hinted = self.field.value
        adds = format_of_report(typed_path(self._hinted.strip()))
        self.hint.update(line((ADDING_HINT, style.KEY) if adds else (self._usual_hint, style.MUTED)))


def typed_path(typed: str) -> Path:
    return Path(os.path.expanduser(typed))  # noqa: PTH111 (no error for `~x`)
