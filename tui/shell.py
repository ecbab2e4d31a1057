"""What the app offers its labs: jobs, dialogs, messages and saving. It knows no lab."""

from collections.abc import Callable
from typing import Any, TypeVar

from whyso.errors import UserError
from whyso.reading.request import Request
from whyso.tui.jobs import Jobs
from whyso.tui.typeahead import TypeAheadApp
from whyso.tui.views import style
from whyso.tui.views.flags import with_flags
from whyso.tui.views.safe import line
from whyso.tui.widgets.bars import FootBar
from whyso.tui.widgets.dialogs import Dialog, ErrorDialog

T = TypeVar("T")


class Shell(TypeAheadApp):
    def __init__(self, *, ansi_color: bool | None, ascii_only: bool) -> None:
        super().__init__(ansi_color=ansi_color)
        self.ascii_only, self.foot_bar = ascii_only, FootBar()
        self.jobs = Jobs(self, self.foot_bar.show_progress)
        self._unsaved: dict[str, Callable[[], object]] = {}

    def show_lab(self, name: str, request: Request | None = None) -> None:
        raise NotImplementedError

    def update_top_bar(self) -> None:
        raise NotImplementedError

    def ask(
        self, dialog: Dialog[T], then: Callable[[Any], object] = lambda answer: None, always: bool = False
    ) -> None:
        """Show a dialog, and pass on its answer. `then` hears of an escape, as `None`, only if `always`."""

        def answered(answer: T | None) -> None:
            if always or answer is not None:
                self.attempt(lambda: then(answer))
            self.call_later(self.release_keys)

        self.push_screen(dialog, answered)

    def save(self, name: str, write: Callable[[], object]) -> None:
        """Write state in a worker, or else on the way out."""
        self._unsaved[name] = write
        self.jobs.start(
            f"save {name}",
            lambda _: write(),
            lambda _: self._unsaved.pop(name),
            lambda error: self.notify(str(error), severity="warning"),
        )

    def show_error(self, error: UserError) -> None:
        self.ask(ErrorDialog(error, can_retry=False))

    def notify(self, message: str, *, severity: str = "information", **_: Any) -> None:
        """One line at the foot of the screen, until the next key."""
        self.foot_bar.tell(
            line((with_flags(message), style.GOOD if severity == "information" else style.WARNING))
        )

    @property
    def waiting(self) -> bool:
        return super().waiting or self.jobs.holding_keys

    def key_pressed(self) -> None:
        self.foot_bar.tell(line())
