"""The one way that the app runs long work: on a daemon thread, with its answer handed back to the screen."""

import math
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from textual.timer import Timer

from whyso.errors import UserError
from whyso.progress import Cancelled, Progress
from whyso.tui.typeahead import ECHO_DELAY, TooEarly, TypeAheadApp

T = TypeVar("T")
TICK = 0.1
PAINT_SECONDS = 0.03
PROGRESS_DELAY = 0.25  # quicker work shows no progress, which would only flicker
# For how many seconds keys may wait for a job. Slow work that leaves the lab usable holds them only briefly.
BRIEFLY, UNTIL_DONE = PROGRESS_DELAY, math.inf
LONG_HOLD = 0.5  # from then on, esc means impatience, and is not just the next key of a burst


class YieldingProgress(Progress):
    """Sleeps briefly just after a key, so that the screen can repaint.

    Work made of many short NumPy calls drops the GIL and takes it back before the screen's thread can wake.
    """

    def __init__(self, app: TypeAheadApp) -> None:
        super().__init__()
        self._app, self._begun = app, time.monotonic()

    def check(self) -> None:
        super().check()
        last_key = self._app.last_key
        if last_key > self._begun and time.monotonic() - last_key < PAINT_SECONDS:
            time.sleep(PAINT_SECONDS / 4)


class Owner(Protocol):
    """The lab that a job works for."""

    @property
    def in_front(self) -> bool: ...


@dataclass(frozen=True)
class Claim:
    """Ties a job to what it was started on, such as an open file. It lapses once `subject` gives another."""

    owner: Owner
    subject: Callable[[], object]
    started_on: object

    @property
    def lapsed(self) -> bool:
        return self.subject() is not self.started_on


@dataclass
class Job:
    thread: threading.Thread
    progress: Progress
    tick: Callable[[], None] | None
    holds_keys: float
    claim: Claim | None
    writes: str
    started: float = field(default_factory=time.monotonic)

    @property
    def age(self) -> float:
        return time.monotonic() - self.started

    def is_holding(self) -> bool:
        return self.age < self.holds_keys and self.is_wanted()

    def is_wanted(self) -> bool:
        """Whether the job should go on. If its claim has lapsed, this cancels it."""
        if self.claim and self.claim.lapsed:
            self.progress.cancel()
        return not self.progress.cancelled


class Jobs:
    """A job cancels the last of its name and waits for it, so a stale answer never replaces a newer one."""

    def __init__(
        self, app: TypeAheadApp, show_progress: Callable[[str], None], ended: Callable[[], object]
    ) -> None:
        self._app, self._show_progress, self._ended = app, show_progress, ended
        self._jobs: dict[str, Job] = {}
        self._timer: Timer | None = None
        self.niceness = 0  # of a job's thread, and of the threads that it starts
        self.faults: list[BaseException] = []  # failures that are whyso's own
        self.delivering: Claim | None = None  # the claim of the job whose answer is being handed over
        self.awaited = False  # whether keys have waited for that answer, and so are meant for what it starts

    def start(
        self,
        name: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[UserError], object],
        tick: Callable[[], None] | None = None,
        holds_keys: float = 0,
        claim: Claim | None = None,
        writes: str = "",
    ) -> None:
        """`done`, `failed` and `tick` run on the screen's thread; `tick` ten times a second meanwhile.

        Later keys wait for the result, on which they are meant to act, for at most `holds_keys` seconds. A
        job that `writes` the thing named is spared by `cancel_all`, and quitting waits for it.
        """
        progress, previous = YieldingProgress(self._app), self._jobs.get(name)
        self.cancel(name)

        def run() -> None:
            os.nice(self.niceness)
            if previous:
                previous.thread.join()
            try:
                progress.check()
                result = work(progress)
            except BaseException as error:  # a panic in Polars is no `Exception`
                self._app.call_later(finish, failed, self._explain(error))
            else:
                self._app.call_later(finish, done, result)

        def finish(deliver: Callable[[Any], object], value: Any) -> None:
            if self._jobs.get(name) is job:
                del self._jobs[name]
            if job.is_wanted() and self._app.is_running:
                self.delivering = claim
                self.awaited = job.holds_keys == UNTIL_DONE and self._app.has_held_keys
                self._app.attempt(lambda: deliver(value))
                self.delivering, self.awaited = None, False
                self._ended()
            self._app.call_later(self._app.release_keys)
            self._update_timer()

        thread = threading.Thread(target=run, name=name, daemon=True)
        job = self._jobs[name] = Job(thread, progress, tick, holds_keys, claim, writes)
        thread.start()
        if holds_keys == UNTIL_DONE:  # the key that asked for it may have had no other answer yet
            self._app.set_timer(ECHO_DELAY, self._tick)
        self._update_timer()

    def cancel(self, name: str) -> None:
        if job := self._jobs.get(name):
            job.progress.cancel()

    def cancel_all(self, which: Callable[[str], bool] = lambda name: True) -> None:
        for name, job in self._jobs.items():
            if which(name) and not job.writes:
                job.progress.cancel()

    def hold_keys_for(self, name: str) -> None:
        """A key has come to need the result of a job that is under way."""
        self._jobs[name].holds_keys = UNTIL_DONE

    def require_done(self, *names: str, message: str = "That is not ready yet; try again shortly.") -> None:
        """The key that is being acted on waits for these jobs, if any is under way."""
        for name in filter(self.running, names):
            raise TooEarly(message, name)

    def end_long_holds(self) -> bool:
        """Whether any job had held keys for long. The jobs themselves go on."""
        long = [job for job in self._jobs.values() if job.is_holding() and job.age > LONG_HOLD]
        for job in long:
            job.holds_keys = 0
        return bool(long)

    def running(self, name: str) -> bool:
        return name in self._jobs and self._jobs[name].is_wanted()

    @property
    def idle(self) -> bool:
        return not self._jobs

    @property
    def writing(self) -> list[str]:
        return [job.writes for job in self._jobs.values() if job.writes and job.is_wanted()]

    @property
    def holding_keys(self) -> bool:
        return any(job.is_holding() for job in self._jobs.values())

    def _explain(self, error: BaseException) -> UserError:
        if isinstance(error, UserError):
            return error
        if isinstance(error, MemoryError):
            return UserError("out of memory; try a sample of the rows", {"sample": 100_000})
        if not isinstance(error, Cancelled):
            self.faults.append(error)
        return UserError(f"whyso hit a fault of its own: {type(error).__name__}: {error}")

    def _update_timer(self) -> None:
        """The timer runs only while there is work, so an idle screen sends nothing."""
        if self._jobs and not self._timer:
            self._timer = self._app.set_interval(TICK, self._tick)
        elif not self._jobs and self._timer:
            self._timer.stop()
            self._timer = None
            self._show_progress("")

    def _tick(self) -> None:
        live = [job for job in self._jobs.values() if job.is_wanted()]
        for job in live:
            if job.tick:
                job.tick()
        self._app.call_later(self._app.release_keys)
        awaited = [job for job in live if job.holds_keys == UNTIL_DONE and job.age >= ECHO_DELAY]
        slow = [job for job in live if job.progress.label and job.age > PROGRESS_DELAY]
        shown = [str(job.progress) if job.progress.label else "Working…" for job in awaited or slow]
        self._show_progress(shown[0] if shown else "")
