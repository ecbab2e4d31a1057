"""What every lab has: the workspace, jobs, dialogs, and its line in the top bar."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar, cast

from textual.containers import Container
from textual.events import Resize
from textual.geometry import Size
from textual.widget import Widget

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.reading.sources import split_label
from whyso.tui.jobs import BRIEFLY, Claim
from whyso.tui.shell import Shell
from whyso.tui.widgets.dialogs import Dialog, ErrorDialog
from whyso.tui.widgets.notice import Notice
from whyso.tui.widgets.pane import Pane
from whyso.tui.widgets.picker import FilePicker
from whyso.workspace.session import add_recent
from whyso.workspace.workspace import Workspace

T = TypeVar("T")
LARGE_FILE = 10_000_000  # bytes, which take longer to read than keys would wait


def stylesheet(module_file: str) -> str:
    """The `.tcss` file beside a lab's module."""
    return Path(module_file).with_suffix(".tcss").read_text(encoding="utf-8")


def _has_large_file(request: Request) -> bool:
    try:
        return any(Path(split_label(file)[1]).stat().st_size > LARGE_FILE for file in request.files)
    except (OSError, ValueError):  # a sample, or a name that the reader will explain
        return False


class Lab(Container):
    """A subclass gives `NAME`, `compose`, `load` and `loaded`."""

    NAME: ClassVar[str]
    MARKS: ClassVar[Sequence[tuple[str, str]]] = ()  # each mark on its screen and its meaning, for the help

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(id=f"{self.NAME}-lab")
        self.workspace = workspace
        self._opening: object = None  # a new object for each successful opening, which jobs are tied to
        self._opened_from: object = None  # the files and options of that opening
        self.caption = ""
        self.last_focus: Widget | None = None
        self._told_size = Size(0, 0)

    def on_mount(self) -> None:
        self.screen.screen_layout_refresh_signal.subscribe(self, self._check_size)

    def _check_size(self, _: object) -> None:
        """Textual loses a `Resize` if anything asks for a region before the next layout, as focusing does."""
        if self.display and self.size != self._told_size:
            self._told_size = self.size
            self.post_message(Resize(self.size, self.virtual_size))

    @property
    def shell(self) -> Shell:
        return cast(Shell, self.app)

    @property
    def request(self) -> Request | None:
        """What is open. It is `None` until the files are read, and once another lab's file replaces them."""
        request = self.workspace.request(self.NAME)
        return request if (request.files, request.options) == self._opened_from else None

    def subject(self) -> object:
        """What this lab's jobs are started on. They die when it becomes another object."""
        return self._opening

    @property
    def in_front(self) -> bool:
        """In view, under no dialog, and not about to show another file."""
        if not (self.is_attached and self.display):
            return False
        return len(self.app.screen_stack) == 1 and not self.shell.jobs.running(self.opening_job)

    def load(self, request: Request, progress: Progress) -> Any:
        """Read the files, in a worker. If this raises, what was open stays open."""
        raise NotImplementedError

    def loaded(self, result: Any) -> None:
        """Show what `load` returned. `self.request` is already the new one."""
        raise NotImplementedError

    def shown(self) -> None:
        """The lab's tab was chosen."""
        if self.request is None and not self.shell.jobs.running(self.opening_job):
            self.open(self.workspace.request(self.NAME), self.workspace.is_chosen(self.NAME))

    @property
    def opening_job(self) -> str:
        return f"{self.NAME}.open"

    def open(self, request: Request, chosen: bool = True) -> None:
        """Open other files, or the same ones with other options.

        What the lab opens by itself is not `chosen`: its sample, or a file that is open in another lab.
        """
        request, old_caption = request.with_checksums(), self.caption
        follows = not chosen and not request.sample  # the file is open in another lab
        if self.request is None and (old_caption or follows or self.shell.is_covered(self.NAME)):
            self.shell.cover(self.NAME, Notice(f"Reading {request.title}…"))
        self.set_caption(request.title)

        def work(progress: Progress) -> Any:
            if follows:
                from whyso.workspace.guessing import require_fit  # slow to import, and the app paints first

                require_fit(self.NAME, request)
            return self.load(request, progress)

        def is_overtaken() -> bool:
            """Whether another lab has opened something meanwhile. If so, this one starts again."""
            if chosen or request.inputs == self.workspace.request(self.NAME).inputs:
                return False
            self.shell.cover(self.NAME, None)
            self.shown()
            return True

        def done(result: Any) -> None:
            if is_overtaken():
                return
            self._opening, self._opened_from = object(), (request.files, request.options)
            if chosen or follows:
                self.workspace.choose(self.NAME, request)
            self.shell.cover(self.NAME, None)
            self.loaded(result)
            if chosen:
                recent = self.workspace.request(self.NAME)
                self.shell.save(f"the recent files of {self.NAME}", lambda: add_recent(self.NAME, recent))

        def failed(error: UserError) -> None:
            if is_overtaken():
                return
            self.set_caption(old_caption if self.request else "")
            if follows:
                self.refuse(request, error, lambda: self.open(request))
            else:
                self.shell.drop_typed_ahead(error)
                self.ask(self.remedy(error), lambda answer: retry(error, answer), always=True)

        def retry(error: UserError, answer: bool | Mapping[str, object] | None) -> None:
            if answer:
                self.open(request.with_options(**(error.suggested_options if answer is True else answer)))
            elif self.request is None:
                self.refuse(request, error)

        wait = 0 if _has_large_file(request) else BRIEFLY
        self.shell.jobs.start(self.opening_job, work, done, failed, holds_keys=wait)

    def refuse(self, request: Request, error: UserError, retry: Callable[[], object] | None = None) -> None:
        """Say why there is nothing to show. The sample never takes the place of the user's file unasked."""
        reason = str(error).removeprefix(f"{request.files[0]}: ").rstrip(".")
        self.shell.cover(self.NAME, Notice(f"This lab cannot use {request.title}", reason, retry))

    def remedy(self, error: UserError) -> Dialog[Any]:
        """The dialog for a failed opening. It answers with options to try, or `True` for those suggested."""
        return ErrorDialog(error, can_retry=True)

    def change_settings(self, **changes: Any) -> None:
        """Record settings that need no new reading of the files."""
        if self.request:
            self.workspace.choose(self.NAME, self.request.with_settings(**changes))

    def take_setting(self, name: str) -> Any:
        """A setting from the command line that is acted on once, such as a text to start with."""
        if (value := self.request and self.request.settings.get(name)) is not None:
            self.change_settings(**{name: None})
        return value

    def run(
        self,
        name: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object] = lambda result: None,
        *,
        pane: Pane | None = None,
        failed: Callable[[UserError], object] | None = None,
        tick: Callable[[], None] | None = None,
        subject: Callable[[], object] | None = None,
        holds_keys: float = 0,
    ) -> None:
        """Run work off the screen's thread. A failure goes to `failed`, or into `pane`, or else to a dialog.

        The job is cancelled once `subject` (by default the lab's) gives another object.
        """
        subject = subject or self.subject
        failed = failed or (pane.fail if pane else self.shell.show_error)
        claim = Claim(self, subject, subject())
        self.shell.jobs.start(f"{self.NAME}.{name}", work, done, failed, tick, holds_keys, claim=claim)

    def running(self, name: str) -> bool:
        return self.shell.jobs.running(f"{self.NAME}.{name}")

    def hold_keys_for(self, name: str) -> None:
        self.shell.jobs.hold_keys_for(f"{self.NAME}.{name}")

    def require_done(self, *names: str) -> None:
        self.shell.jobs.require_done(*(f"{self.NAME}.{name}" for name in names))

    def cancel(self, name: str) -> None:
        self.shell.jobs.cancel(f"{self.NAME}.{name}")

    def ask(
        self, dialog: Dialog[T], then: Callable[[Any], object] = lambda answer: None, always: bool = False
    ) -> None:
        """An answer is dropped if other files, which were still being read, have opened meanwhile."""
        about = self.request

        def answered(answer: Any) -> None:
            if about and self.request and about.files != self.request.files:
                self.notify(f"That was about {about.title}, which is no longer open.", severity="warning")
            else:
                then(answer)

        self.shell.ask(dialog, answered, always)

    def pick_test_file(self, then: Callable[[Any], object]) -> None:
        data = self.workspace.request(self.NAME)
        self.ask(FilePicker(self.shell.jobs, self.NAME, title="Test file", beside=data, tests=True), then)

    def set_caption(self, *parts: str) -> None:
        """The top bar's right side: the file's name, then details that give way when room is short."""
        self.caption = " · ".join(parts)
        self.shell.update_top_bar()
