"""Keys and pastes take effect in order, even when they arrive in a burst or before their screen is ready."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

from textual import events
from textual.app import App
from textual.keys import format_key
from textual.message import Message
from textual.widgets import Input

from whyso.errors import UserError

ECHO_DELAY = 0.03  # a key that has waited this long is shown; sooner would only flicker
QUIT = "ctrl+q"


class TooEarly(UserError):
    """An action needs the result of a job. Its key waits for that, and only the palette shows the message."""

    def __init__(self, message: str, job: str) -> None:
        super().__init__(message)
        self.job = job


class TypeAheadApp(App[None]):
    """Textual passes a key to the focused widget, and runs its binding only once it has bubbled back.

    Over SSH the next keys are by then with a widget that should have lost the focus: `o` and a path with
    a `q` in it would quit. So bindings run at once here, and keys wait while nothing has the focus.
    """

    def __init__(self, *, ansi_color: bool | None = None) -> None:
        super().__init__(ansi_color=ansi_color)
        self._held: deque[events.Key | events.Paste] = deque()
        self.last_key, self._quitting = 0.0, False
        self._dropped_until, self._mistake, self._way_on = 0.0, "", ""

    def key_pressed(self) -> None:
        """Called before each key takes effect."""

    def prepare_for(self, key: str) -> None:
        """Called before a key that types no text is looked up. It may raise `TooEarly`."""

    def quit_over(self, mistake: str) -> None:
        """Called for a ctrl+q that leaves some of the keys before it undone."""

    def show_held(self, keys: Sequence[str]) -> None:
        """Called while these keys wait."""

    def give_up_waiting(self) -> bool:
        """Called for esc. Whether it ends a long wait, and so drops the keys before it."""
        return False

    def wait_for(self, job: str) -> None:
        """Make keys wait until a job is done."""
        raise NotImplementedError

    def drop_typed_ahead(self, mistake: UserError, unless: str = "") -> None:
        """The rest of a burst, such as a file's name, would run as commands. `unless` that key is next."""
        self._mistake, self._way_on = str(mistake), unless
        self._dropped_until = Message().time  # by the clock that keys are stamped with

    def show_error(self, error: UserError) -> None:
        """Show a mistake that an action raised."""
        raise NotImplementedError

    def attempt(self, action: Callable[[], object]) -> None:
        """A mistake becomes a message."""
        try:
            action()
        except UserError as error:
            self.show_error(error)

    @property
    def has_held_keys(self) -> bool:
        return bool(self._held)

    @property
    def waiting(self) -> bool:
        """Whether keys must wait."""
        return self.focused is None

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await super().on_event(event)
            return
        if self._insists(event):
            self._abandon_held()
            await super().on_event(event)
            return
        self.app_focus, self.last_key = True, time.monotonic()
        if _name_of(event) == "esc" and self.give_up_waiting():
            self._held.clear()
        self._held.append(event)
        await self.release_keys()
        if self._held:
            self.set_timer(ECHO_DELAY, self._echo)

    def _insists(self, event: events.Key | events.Paste) -> bool:
        """A first ctrl+q takes its turn, since the keys before it may save something. A second does not."""
        return _name_of(event) == QUIT and (self._quitting or QUIT in map(_name_of, self._held))

    def _abandon_held(self) -> None:
        keys = [*takewhile(QUIT.__ne__, map(_name_of, self._held))]
        if keys and not self._quitting:
            self.quit_over(f"left before these keys took effect: {' '.join(keys)}")
        self._held.clear()

    def _echo(self) -> None:
        if self._held:
            self.show_held([*map(_name_of, self._held)])

    async def on_descendant_focus(self) -> None:
        await self.release_keys()

    async def release_keys(self) -> None:
        while self._held and self.is_running and not self.waiting:
            event = self._held.popleft()
            if self._drops(event):
                continue
            self.key_pressed()
            if isinstance(field := self.focused, Input) and (text := _text_of(event)):
                field.replace(text, *field.selection)
            elif isinstance(event, events.Paste) or not await self._run_binding(event):
                await super().on_event(event)

    def _drops(self, event: events.Key | events.Paste) -> bool:
        if event.time >= self._dropped_until:
            return False
        way_on, self._way_on = self._way_on, ""
        if isinstance(event, events.Key) and event.key == way_on:
            self._dropped_until = 0
        elif _name_of(event) == QUIT:
            self.quit_over(self._mistake)
        else:
            return True
        return False

    async def _run_binding(self, event: events.Key) -> bool:
        try:
            self.prepare_for(event.key)
            if (active := self.screen.active_bindings.get(event.key)) is None:
                return False
            return await super().run_action(active.binding.action, active.node)
        except TooEarly as error:
            self._held.appendleft(event)
            self.wait_for(error.job)
            self._echo()
        except UserError as error:
            self.show_error(error)
        return True

    async def run_action(self, *arguments: Any, **named: Any) -> bool:
        try:
            return await super().run_action(*arguments, **named)
        except UserError as error:
            self.show_error(error)
            return True


def _name_of(event: events.Key | events.Paste) -> str:
    return "paste" if isinstance(event, events.Paste) else _text_of(event).strip() or format_key(event.key)


def _text_of(event: events.Key | events.Paste) -> str:
    """What goes into a text field, which has one line."""
    if isinstance(event, events.Paste):
        return " ".join(filter(None, event.text.splitlines()))
    return (event.character or "") if event.is_printable else ""
