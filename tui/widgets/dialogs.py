"""Small screens that ask one thing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, TypeVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from whyso.errors import UserError
from whyso.tui.typeahead import TypeAheadApp
from whyso.tui.views import style
from whyso.tui.views.flags import as_arguments, flag, with_flags
from whyso.tui.views.layout import fit, hints, wrap
from whyso.tui.views.safe import Part, line, visible
from whyso.tui.widgets.pane import Lines, Pane

T = TypeVar("T")
V = TypeVar("V", covariant=True)
TEXT_DIALOG_WIDTH = 100  # as the stylesheet has it
GROUPED_WIDTH = 80
MAX_CHOICE_LINES, MAX_NAME_LINES = 30, 3
MEASURED_CHOICES = 200
LONG_NAME = 40


class Field(Input):
    """A text field that sends nothing while idle and holds no control characters."""

    def __init__(
        self, value: str = "", placeholder: str = "", *, id: str | None = None, suggested: bool = False
    ) -> None:
        """Typing replaces a `suggested` value. Any other key, such as backspace, edits it from its end."""
        super().__init__(visible(value), visible(placeholder), id=id, compact=True, select_on_focus=False)
        self.cursor_blink, self._suggested = False, suggested

    def on_mount(self) -> None:
        if self._suggested:
            self.select_all()

    def keep_suggestion(self) -> None:
        if self._suggested:
            self._suggested, self.cursor_position = False, self.selection.end

    def validate_value(self, value: str) -> str:
        return visible(value)


class Dialog(ModalScreen[T | None]):
    """A titled box. Escape closes it with `None`."""

    BINDINGS = [Binding("escape,ctrl+g", "close", "close"), Binding("y,ctrl+y", "app.share")]

    def __init__(self, title: str, *keys: tuple[str, str]) -> None:
        super().__init__()
        self.box = Vertical(classes="dialog")
        self.box.border_title = line(title)
        self.box.border_subtitle = hints(*keys, ("esc", "close"))

    def compose(self) -> ComposeResult:
        with self.box:
            yield from self.content()

    def content(self) -> ComposeResult:
        raise NotImplementedError

    def answer(self, value: T | None) -> None:
        if self.is_active:  # a second enter may already be on its way
            self.dismiss(value)

    def refuse(self, error: UserError) -> None:
        """The dialog stays open, so the keys typed ahead were not meant for it, but for a second enter."""
        cast(TypeAheadApp, self.app).drop_typed_ahead(error, unless="enter")

    def action_close(self) -> None:
        self.answer(None)


@dataclass(frozen=True)
class Choice(Generic[V]):
    value: V
    name: str
    detail: Part = ""
    group: str = ""  # named beside the first of its choices


class Chooser(Dialog[T]):
    """A list of any length, narrowed by typing."""

    BINDINGS = [
        Binding("enter", "submit", priority=True),
        Binding("up", "move(-1)", priority=True),
        Binding("down", "move(1)", priority=True),
        Binding("pageup", "page(-1)", priority=True),
        Binding("pagedown", "page(1)", priority=True),
    ]

    def __init__(
        self, title: str, choices: Sequence[Choice[T]], *, start: int = 0, hint: str = "type to filter"
    ) -> None:
        super().__init__(title, ("↑↓", "move"), ("enter", "choose"))
        self.field, self.list = Field(placeholder=hint), Pane()
        self.list.can_focus = False
        self.choices, self.shown, self._start, self._typed = choices, choices, start, ""

    def content(self) -> ComposeResult:
        yield self.field
        yield self.list

    def on_mount(self) -> None:
        may_be_cut = any(len(each.name) > LONG_NAME for each in self.choices[:MAX_CHOICE_LINES])
        lines = min(len(self.choices) + (MAX_NAME_LINES if may_be_cut else 0), MAX_CHOICE_LINES)
        self.box.styles.height = lines + 4  # the field and the borders
        if self.choices and self.choices[0].group:
            self.box.styles.width = GROUPED_WIDTH
        self.offer(self.choices, self._start)

    def matching(self, typed: str) -> Sequence[Choice[T]]:
        """Those with every typed word: an exact name first, then those that start with what was typed."""
        typed = typed.strip().casefold()
        found = self.choices
        for word in typed.split():
            found = [choice for choice in found if word in f"{choice.name} {choice.group}".casefold()]
        if not typed:
            return found

        def rank(choice: Choice[T]) -> tuple[bool, bool]:
            name = choice.name.casefold()
            return name != typed, not name.startswith(typed)

        return sorted(found, key=rank)

    def offer(self, choices: Sequence[Choice[T]], start: int = 0) -> None:
        self.shown, measured = choices, choices[:MEASURED_CHOICES]
        longest = max((line(choice.name).cell_len for choice in measured), default=0)
        details = max((line(choice.detail).cell_len for choice in measured), default=0)
        groups = max((len(choice.group) + 2 for choice in measured if choice.group), default=0)

        def row(index: int, width: int) -> Text:
            choice = choices[index]
            is_first = not index or choices[index - 1].group != choice.group
            group = fit((choice.group if is_first else "", style.STRONG), groups)
            if not details:
                return line(group, choice.name)
            return line(
                group, fit(choice.name, name_room(width)), "  ", line(choice.detail, style=style.MUTED)
            )

        def name_room(width: int) -> int:
            width -= groups
            return min(longest, max(width // 3, width - details - 2)) if details else width

        def whole_name(width: int) -> list[Text]:
            """Under the list, if the cursor's is cut."""
            name = line(choices[self.list.cursor].name, style=style.MUTED)
            return wrap(name, width)[:MAX_NAME_LINES] if name.cell_len > name_room(width) else []

        if choices:
            self.list.show_rows(len(choices), row, footer=whole_name, cursor=start)
        else:
            self.list.say("nothing matches")

    def choose(self, choice: Choice[T]) -> None:
        self.answer(choice.value)

    def on_input_changed(self) -> None:
        self.narrow()

    def action_submit(self) -> None:
        self.catch_up()
        self.submit()

    def on_pane_highlighted(self) -> None:
        self.list.repin()

    def on_pane_selected(self) -> None:
        self.submit()

    def narrow(self) -> None:
        if self.field.value != self._typed:
            self._typed = self.field.value
            self.offer(self.matching(self._typed))

    def catch_up(self) -> None:
        """Before a key acts on the list, which in a burst has not been narrowed yet."""
        self.narrow()

    def submit(self) -> None:
        if self.list.selectable:
            self.choose(self.shown[self.list.cursor])
        else:
            self.refuse(UserError(f"nothing matches '{self.field.value}'"))

    def action_move(self, step: int) -> None:
        self.catch_up()
        self.list.action_move(step)

    def action_page(self, direction: int) -> None:
        self.catch_up()
        self.list.action_page(direction)


class Prompt(Dialog[T]):
    """Asks for a line of text. If `parse` raises a `UserError`, it shows that and asks again."""

    BINDINGS = [Binding("enter", "submit", priority=True)]

    def __init__(
        self,
        title: str,
        parse: Callable[[str], T],
        *,
        value: str = "",
        hint: str = "",
        suggested: bool = False,
    ) -> None:
        super().__init__(title, ("enter", "accept"))
        self.field, self._parse = Field(value, suggested=suggested), parse
        self.hint = Static(line((hint, style.MUTED)))

    def content(self) -> ComposeResult:
        yield self.field
        yield self.hint

    def action_submit(self) -> None:
        try:
            self.answer(self._parse(self.field.value.strip()))
        except UserError as error:
            self.refuse(error)
            self.hint.update(line((with_flags(error), style.BAD)))


def laid_out(lines: Lines, screen_width: int) -> Lines:
    """The same lines, made ahead for a `TextDialog`. Call it in a worker if they are many."""
    remembered = lru_cache(2)(lines)
    remembered(_text_width(screen_width))
    return remembered


def _text_width(screen_width: int) -> int:
    return min(screen_width, TEXT_DIALOG_WIDTH) - 4  # less borders, padding and the scroll bar


class TextDialog(Dialog[Any]):
    """Lines to read and scroll."""

    BINDINGS = [Binding("q,question_mark", "close")]

    def __init__(self, title: str, lines: Lines, *keys: tuple[str, str], command: str = "") -> None:
        super().__init__(title, *keys, ("y", "copy"))
        self.pane, self._lines = Pane(cursor=False), lru_cache(2)(lines)
        self.add_class("large")
        self.pane.command = (lambda: command) if command else None

    def content(self) -> ComposeResult:
        yield self.pane

    def on_mount(self) -> None:
        # Until the pane has its size, the lines are made for the width that it is about to get.
        self.pane.show(
            lambda width: self._lines(width if self.pane.size else _text_width(self.app.size.width))
        )
        self.on_resize()

    def on_resize(self) -> None:
        """No taller than its lines."""
        width, height = self.app.size
        self.box.styles.height = min(len(self._lines(_text_width(width))) + 2, max(height - 2, 3))


class ErrorDialog(Dialog[bool]):
    """An error, with a key for its suggested options if it has any. It answers whether to apply them."""

    BINDINGS = [Binding("enter", "accept")]

    def __init__(self, error: UserError, can_retry: bool) -> None:
        suggestion = " ".join(
            " ".join(as_arguments({name: value})) or f"no {flag(name)}"
            for name, value in error.suggested_options.items()
        )
        self._can_retry = can_retry and bool(suggestion)
        keys = [("enter", f"try with {suggestion}")] if self._can_retry else []
        super().__init__("That did not work", *keys)
        self._message = Static(line(with_flags(error)))
        self._message.can_focus = True

    def content(self) -> ComposeResult:
        yield self._message

    def action_accept(self) -> None:
        self.answer(self._can_retry)


class QuitDialog(Dialog[bool]):
    """Names the work that quitting would lose. It answers whether to quit all the same."""

    BINDINGS = [Binding("q", "accept")]

    def __init__(self, losses: Sequence[str]) -> None:
        super().__init__("Not everything is saved", ("q", "quit all the same"))
        self._message = Static(line("; ".join(losses), ". Make room, or save to another disk."))
        self._message.can_focus = True

    def content(self) -> ComposeResult:
        yield self._message

    def action_accept(self) -> None:
        self.answer(True)
