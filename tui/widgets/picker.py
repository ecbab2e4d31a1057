"""The file picker: the last session, recent files, bundled samples and folders, in one list."""

import os
from collections.abc import Sequence
from pathlib import Path

from textual.binding import Binding

from whyso.errors import UserError
from whyso.options import Options
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.reading.samples import TEST_SUFFIX, samples
from whyso.reading.sources import split_label
from whyso.tui.jobs import Jobs
from whyso.tui.widgets.dialogs import Choice, Chooser
from whyso.workspace.session import SLOTS, Session, recent_files

Pick = Session | tuple[str, Request]  # a session to resume, or a lab and what to open in it
NO_OPTIONS = Options()  # shared, since a folder may hold 50,000 files


class FilePicker(Chooser[Pick]):
    """Typing filters the list. Once what is typed has a slash, the list is that folder's."""

    BINDINGS = [Binding("tab", "complete")]

    def __init__(
        self,
        jobs: Jobs,
        lab: str,
        *,
        title: str = "Open",
        resume: Session | None = None,
        beside: Request | None = None,
        tests: bool = False,
    ) -> None:
        """A picker for a file that goes `beside` open data offers likely `tests`, or else models."""
        super().__init__(title, [], hint="type to filter, or enter a path")
        self._jobs, self._lab, self._resume = jobs, lab, resume
        self._beside, self._tests = beside, tests
        self._folder: str | None = None
        self._listed = False

    def on_mount(self) -> None:
        self.call_next(self._begin)

    def _begin(self) -> None:
        self.add_class("large")
        self.box.styles.height = None
        self.narrow()

    def narrow(self) -> None:
        folder, slash, _ = self.field.value.rpartition("/")
        if (folder := folder + slash) != self._folder:
            self._folder, self._listed = folder, False
            self.list.say("")
            self._jobs.start(
                "picker", lambda progress: self._entries(folder, progress), self._listed_as, self._unlisted
            )
        elif self._listed:
            super().narrow()

    def matching(self, typed: str) -> Sequence[Choice[Pick]]:
        name = typed.rpartition("/")[2]
        found = [each for each in super().matching(name) if name.startswith(".") or not _is_hidden(each.name)]
        if self._lab == "text" and typed.endswith("/"):
            return [self._file(typed, "each file is a text", "(this folder)"), *found]
        return found or ([self._file(typed, "open this path")] if name.strip() else [])

    def catch_up(self) -> None:
        self.narrow()
        self._jobs.require_done("picker")

    def choose(self, choice: Choice[Pick]) -> None:
        if choice.name.endswith("/"):
            self._type(os.path.normpath(f"{self._folder}{choice.name}").rstrip("/") + "/")
        else:
            self.answer(choice.value)

    def action_complete(self) -> None:
        self.catch_up()
        if self.list.selectable:
            self._type(f"{self._folder}{self.shown[self.list.cursor].name}")

    def _type(self, text: str) -> None:
        self.field.value = text
        self.field.cursor_position = len(text)

    def _listed_as(self, choices: list[Choice[Pick]]) -> None:
        if self.is_attached:
            self.choices, self._listed, self._typed = choices, True, self.field.value
            self.offer(self.matching(self._typed))

    def _unlisted(self, error: UserError) -> None:
        self.list.fail(error)
        self.choices, self._listed, self._typed = [], True, self.field.value

    def _file(self, path: str, detail: str = "", name: str = "") -> Choice[Pick]:
        return Choice((self._lab, Request((path,), NO_OPTIONS)), name or path, detail)

    def _entries(self, folder: str, progress: Progress) -> list[Choice[Pick]]:
        choices = [] if folder else self._shortcuts()
        try:
            with os.scandir(os.path.expanduser(folder or ".")) as scan:  # noqa: PTH111 (no error for `~x`)
                names = [entry.name + "/" * os.path.isdir(entry) for entry in scan]  # noqa: PTH112 (never raises)
        except (OSError, ValueError) as error:
            if folder:
                raise UserError(f"{folder}: {getattr(error, 'strerror', error)}") from None
            names = []
        progress.check()
        names.sort(key=lambda name: (not name.endswith("/"), name.casefold()))
        # `./` keeps a file named `-` from meaning standard input.
        start = folder or "./"
        for name in ["../", *names]:
            choices.append(self._file(start + name, "folder" if name.endswith("/") else "", name))
        return choices

    def _shortcuts(self) -> list[Choice[Pick]]:
        if self._beside:
            return self._companions(self._beside)
        ordered = sorted(
            samples().values(), key=lambda s: (s.lab != self._lab, SLOTS[s.lab] != SLOTS[self._lab])
        )
        choices: list[Choice[Pick]] = []
        if self._resume and self._resume.requests:
            titles = ", ".join(request.title for request in self._resume.requests.values())
            choices.append(Choice(self._resume, "Resume", f"as you left it: {titles}"))
        try:
            recent = recent_files()
        except UserError as error:
            recent = []
            self.app.call_later(self.notify, str(error))
        for lab, request in recent:
            folder = Path(request.files[0]).parent
            choices.append(Choice((self._lab_for(lab), request), request.title, f"recent · {folder}"))
        return choices + [
            Choice((self._lab_for(s.lab), Request.of([s.name])), s.name, f"sample · {s.about}")
            for s in ordered
        ]

    def _companions(self, data: Request) -> list[Choice[Pick]]:
        if own := data.sample:
            with_tests = [each for each in samples().values() if each.tests and self._tests]
            with_tests.sort(key=lambda each: each is not own)
            return [self._file(each.name + TEST_SUFFIX, "sample test set") for each in with_tests]
        file = Path(split_label(data.files[0])[1])
        found = sorted(file.parent.glob("*[Tt][Ee][Ss][Tt]*" if self._tests else "*.json"))
        return [
            self._file(str(path), f"beside {file.name}", path.name)
            for path in found
            if path != file and path.is_file()
        ]

    def _lab_for(self, lab: str) -> str:
        """Stay in this lab if it can show the file. A file that was meant for an audit opens in Bias."""
        fits_here = lab not in SLOTS or SLOTS[lab] == SLOTS[self._lab]
        return self._lab if fits_here and lab != "bias" else lab


def _is_hidden(name: str) -> bool:
    return name.startswith(".") and name != "../"
