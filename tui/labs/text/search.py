"""The type-ahead field and its completions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.message import Message

from whyso.text.completion import completions
from whyso.text.corpus import Corpus
from whyso.tui.lab import Lab
from whyso.tui.views.layout import hints
from whyso.tui.views.safe import line
from whyso.tui.views.text import weighted_row
from whyso.tui.widgets.dialogs import Field
from whyso.tui.widgets.pane import Pane

LISTED = 40


class SearchField(Field):
    label = "Search"
    result_pane: Pane
    BINDINGS = [
        Binding("down", "step(1)", "choose", tooltip="Choose a completion", key_display="↑↓"),
        Binding("up", "step(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("right", "accept", "accept", tooltip="Accept the completion"),
        Binding("enter", "read", "read", tooltip="Read the texts that have it"),
        Binding("escape", "app.focus_next", "leave", tooltip="Leave the field, for the single-letter keys"),
    ]

    @property
    def box(self) -> "Search":
        return self.query_ancestor(Search)

    def action_step(self, step: int) -> None:
        self.box.when_listed(partial(self.box.list.action_move, step))

    def action_page(self, direction: int) -> None:
        self.box.when_listed(partial(self.box.list.action_page, direction))

    def action_accept(self) -> None:
        if self.cursor_at_end:
            self.box.when_listed(self.box.accept)
        else:
            self.action_cursor_right()

    def action_read(self) -> None:
        self.box.when_listed(self.box.choose)


class Search(Vertical):
    @dataclass
    class Moved(Message):
        """Another phrase is highlighted."""

        phrase: str

    @dataclass
    class Chosen(Message):
        """Enter was pressed on a phrase."""

        phrase: str

    def __init__(self, lab: Lab, typed: str) -> None:
        super().__init__(classes="pane")
        self.border_title, self.border_subtitle = line("Search"), hints(("/", "find"))
        self.field, self.list = SearchField(typed, "type a word or a phrase"), Pane()
        self.field.result_pane, self.list.can_focus = self.list, False
        self._lab = lab
        self._corpus: Corpus | None = None
        self._found: Sequence[tuple[str, float]] = ()
        self._asked: str | None = None  # what the latest worker completes
        self._answered: str | None = None  # what the list completes
        self._waiting: list[tuple[str, Callable[[], object]]] = []  # what was typed, and a key's action

    def compose(self) -> ComposeResult:
        yield from (self.field, self.list)

    @property
    def phrase(self) -> str:
        """The highlighted completion or, if there is none, what was typed."""
        return self._found[self.list.cursor][0] if self._found else self.field.value

    def use(self, corpus: Corpus) -> None:
        self._corpus, self._answered = corpus, None
        self._complete()

    def when_listed(self, action: Callable[[], object]) -> None:
        """A key that acts on the list can outrun its worker, and must not act on an older list."""
        if self._corpus is None or self._answered == self.field.value:
            action()
            return
        self._waiting.append((self.field.value, action))
        self._answered = None
        self.list.say("Looking for completions…")
        self._complete()
        self._lab.hold_keys_for("complete")

    def accept(self) -> None:
        """Take the completion. If that is what stands there already, go on to the next word."""
        if self._found and self._corpus:
            next_word = self.phrase == self.field.value and not self._corpus.terms
            self.field.value = f"{self.phrase} " if next_word else self.phrase
            self.field.action_end()

    def choose(self) -> None:
        self.post_message(self.Chosen(self.phrase))

    def on_input_changed(self) -> None:
        self._complete()

    def on_pane_highlighted(self, event: Pane.Highlighted) -> None:
        event.stop()
        self.post_message(self.Moved(self.phrase))

    def on_pane_selected(self, event: Pane.Selected) -> None:
        event.stop()
        self.choose()

    def _complete(self) -> None:
        corpus, typed = self._corpus, self.field.value
        if typed == self._answered:
            self._lab.cancel("complete")
        elif corpus and not (typed == self._asked and self._lab.running("complete")):
            self._asked = typed
            self._lab.run(
                "complete",
                lambda _: completions(corpus, typed, LISTED),
                partial(self._show, typed),
                pane=self.list,
            )

    def _show(self, typed: str, found: Sequence[tuple[str, float]]) -> None:
        self._answered, self._found = typed, found
        if found:
            self.list.show_rows(len(found), lambda i, width: weighted_row(found, i, width, typed), cursor=0)
        else:
            self.list.say("Nothing starts with this." if typed.strip() else "There are no words.")
        self.post_message(self.Moved(self.phrase))
        waiting, self._waiting = self._waiting, []
        for typed_then, action in waiting:
            if typed_then == typed:
                self.when_listed(action)
