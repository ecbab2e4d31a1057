"""What the app offers its labs: jobs, dialogs, messages and saving. It knows no lab."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.tui.jobs import PROGRESS_DELAY, Claim, Jobs
from whyso.tui.typeahead import TypeAheadApp
from whyso.tui.views import style
from whyso.tui.views.flags import with_flags
from whyso.tui.views.safe import line
from whyso.tui.widgets.bars import FootBar
from whyso.tui.widgets.dialogs import Dialog, ErrorDialog, Field, QuitDialog
from whyso.tui.widgets.notice import Notice

T = TypeVar("T")
SHOWN_KEYS = 12  # of those that wait, the latest


@dataclass
class Unsaved:
    """State that is not on disk yet."""

    write: Callable[[], object]
    work: str  # what the user would lose with it, if anything that took them effort
    error: UserError | None = None


@dataclass
class DeferredDialog:
    """A job's dialog, which waits until the job's lab is in front."""

    claim: Claim
    show: Callable[[], None]


class Shell(TypeAheadApp):
    def __init__(self, *, ansi_color: bool | None, ascii_only: bool) -> None:
        super().__init__(ansi_color=ansi_color)
        self.ascii_only, self.foot_bar = ascii_only, FootBar()
        self.jobs = Jobs(self, self.foot_bar.show_progress, self._job_ended)
        self.losses: list[str] = []  # what quitting left unwritten, to be said once the screen is gone
        self.last_report: Path | None = None  # offered again, so that one file can gather several
        self._unsaved: dict[str, Unsaved] = {}
        self._deferred: list[DeferredDialog] = []
        self._insisting = False
        self._unanswered = 0  # dialogs shown, whose answers have not been acted on

    def show_lab(self, name: str, request: Request | None = None) -> None:
        raise NotImplementedError

    def cover(self, lab: str, notice: Notice | None) -> None:
        """Show a notice in place of the lab and those that share its file. `None` takes it away."""
        raise NotImplementedError

    def is_covered(self, lab: str) -> bool:
        raise NotImplementedError

    def update_top_bar(self) -> None:
        raise NotImplementedError

    def open_files(self) -> list[Path]:
        """The data that the labs have open."""
        raise NotImplementedError

    def ask(
        self, dialog: Dialog[T], then: Callable[[Any], object] = lambda answer: None, always: bool = False
    ) -> None:
        """Show a dialog, and pass on its answer. An escape is passed on, as `None`, only if `always`.

        A dialog that a job asks for is deferred, so that it never opens over another lab or file.
        """

        def answered(answer: T | None) -> None:
            self._unanswered -= 1
            if always or answer is not None:
                self.attempt(lambda: then(answer))
            self.show_deferred()
            self.call_later(self.release_keys)

        def show() -> None:
            self._unanswered += 1
            self.push_screen(dialog, answered)

        if claim := self.jobs.delivering:
            self._deferred.append(DeferredDialog(claim, show))
        else:
            show()

    def show_deferred(self) -> None:
        """Open the first waiting dialog whose lab is now in front."""
        self._deferred = [each for each in self._deferred if not each.claim.lapsed]
        if ready := next((each for each in self._deferred if each.claim.owner.in_front), None):
            self._deferred.remove(ready)
            ready.show()

    def save(self, name: str, write: Callable[[], object], work: str = "") -> None:
        """Write state in a worker. If that fails, quitting tries again.

        `work` names what the state holds, such as "your ratings", if losing it is worth stopping a quit for.
        """
        unsaved = self._unsaved[name] = Unsaved(write, work)

        def failed(error: UserError) -> None:
            unsaved.error = error
            self.notify(str(error), severity="warning")

        self.jobs.start(
            f"save {name}", lambda _: write(), lambda _: self._unsaved.pop(name), failed, writes=work or name
        )

    def write(
        self,
        what: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[UserError], object] | None = None,
    ) -> None:
        """Write the user's file `what` in a worker. It goes on whatever is opened, and quitting waits."""

        def stay(error: UserError) -> None:
            if self._insisting:
                self.losses.append(str(error))
            else:
                self._quitting = False
                (failed or self.show_error)(error)

        self.jobs.start(f"write {what}", work, done, stay, writes=what)

    def is_writing(self, what: str) -> bool:
        return self.jobs.running(f"write {what}")

    def require_written(self, what: str) -> None:
        self.jobs.require_done(f"write {what}", message="Still saving.")

    def quit_over(self, mistake: str) -> None:
        self.losses.append(with_flags(mistake))

    def quit_when_saved(self, insist: bool = False) -> None:
        """Leave once all is written. A failure keeps the app open, unless the user is not there to ask."""
        if self._quitting and not insist:  # asked twice
            self._leave()
            return
        self._quitting, self._insisting = True, insist
        for name, unsaved in [*self._unsaved.items()]:
            if unsaved.error:
                self.save(name, unsaved.write, unsaved.work)
        self.set_timer(PROGRESS_DELAY, self._explain_wait)
        self._job_ended()

    def _explain_wait(self) -> None:
        if self._quitting and (writing := self.jobs.writing):
            self.notify(f"ctrl+q leaves at once. Finishing {writing[0]} first…", severity="warning")

    def _job_ended(self) -> None:
        if not self._quitting:
            self.show_deferred()
        elif self.jobs.writing:
            return
        elif (losses := self._unsaved_work()) and not self._insisting:
            self._quitting = False
            self.ask(QuitDialog(losses), lambda _: self._leave())
        else:
            self._leave()

    def _unsaved_work(self) -> list[str]:
        failed = [each for each in self._unsaved.values() if each.work and each.error]
        return [f"{each.work} could not be kept: {each.error}" for each in failed]

    def _leave(self) -> None:
        minor = {name for name, each in self._unsaved.items() if not each.work}
        abandoned = [f"left before writing {each}" for each in self.jobs.writing if each not in minor]
        self.losses += [*self._unsaved_work(), *abandoned]
        self.jobs.cancel_all()
        self.exit()

    def show_error(self, error: UserError) -> None:
        self.drop_typed_ahead(error)
        self.ask(ErrorDialog(error, can_retry=False))

    def notify(self, message: str, *, severity: str = "information", **_: Any) -> None:
        """Show a message at the foot of the screen, until the next key."""
        colour = style.GOOD if severity == "information" else style.WARNING
        self.foot_bar.tell(line((with_flags(message), colour)))

    @property
    def waiting(self) -> bool:
        # A dialog has closed but its answer, which may open the next one, has not been acted on.
        answering = self._unanswered >= len(self.screen_stack)
        return super().waiting or answering or self.jobs.holding_keys or self._quitting

    def show_held(self, keys: Sequence[str]) -> None:
        if not self._quitting:
            way_out = " · esc drops them" if self.jobs.holding_keys else ""
            shown = " ".join(keys[-SHOWN_KEYS:])
            self.foot_bar.tell(line("Keys that wait: ", (shown, style.KEY), (way_out, style.MUTED)))

    def wait_for(self, job: str) -> None:
        self.jobs.hold_keys_for(job)

    def give_up_waiting(self) -> bool:
        return self.jobs.end_long_holds()

    def prepare_for(self, key: str) -> None:
        if isinstance(self.focused, Field):
            self.focused.keep_suggestion()

    def key_pressed(self) -> None:
        self.foot_bar.tell(line())
