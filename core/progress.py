"""Progress, cancelling, and the cores that long work may use."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Cancelled(Exception):
    """Raised inside long work once its `Progress` is cancelled."""


class Progress:
    """The one argument that long work takes. The work writes to it; whoever waits reads it on a timer."""

    def __init__(self, listener: Callable[[str], object] | None = None) -> None:
        self._listener = listener
        self.label = self._prefix = self._announced = ""
        self.share: float | None = None
        self.cancelled = False

    def __str__(self) -> str:
        return self.label if self.share is None else f"{self.label} {self.share:.0%}"

    def report(self, label: str, share: float | None = None) -> None:
        """Say what is being done and, if known, how much of it is done (0 to 1)."""
        self.label, self.share = self._prefix + label, share
        self.check()

    def announce(self, message: str) -> None:
        """Explain a wait that the user should hear of even where progress is not shown."""
        if self._listener and message != self._announced:
            self._listener(message)
        self._announced = message
        self.label, self.share = message, None

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        """What is reported meanwhile is part of something larger, such as one fold."""
        outer = self._prefix
        self._prefix = f"{outer}{name}: "
        try:
            yield
        finally:
            self._prefix = outer

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def cancel(self) -> None:
        self.cancelled = True


def threads() -> int:
    """How many cores this process may use."""
    if cap := os.environ.get("WHYSO_THREADS"):
        return int(cap)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on every core, for work that releases the GIL.

    It runs only a little ahead of its consumer, so memory stays bounded and leaving the loop stops the work.
    """
    workers, items = threads(), iter(items)
    first = list(islice(items, 2))
    if len(first) < 2:  # not worth a thread
        yield from map(work, first)
        return
    with ThreadPoolExecutor(workers) as pool:
        running = deque(pool.submit(work, first.pop(0)) for _ in range(2))
        for item in items:
            running.append(pool.submit(work, item))
            while len(running) > workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
