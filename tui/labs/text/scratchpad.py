"""A text of one's own, tinted by each word's pull."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from whyso.tui.views.layout import wrap
from whyso.tui.views.safe import line
from whyso.tui.views.sentiment import legend, tinted
from whyso.tui.widgets.dialogs import Field
from whyso.tui.widgets.pane import Pane

if TYPE_CHECKING:  # SciPy loads with the first model, after search already works
    from whyso.text.explanation import Prediction

INVITATION = "See what it would be rated, and which words pull it there."
WORD_CELLS = 7  # about what a signed word takes


class ScratchField(Field):
    label = "Scratchpad"
    result_pane: Pane
    BINDINGS = [Binding("escape,enter", "app.focus_next", "why", tooltip="Leave the field, for the working")]


class Scratchpad(Vertical):
    def __init__(self, text: str) -> None:
        super().__init__(classes="pane")
        self.border_title = line("Scratchpad")
        self.field, self.words = ScratchField(text, "type a sentence"), Pane(cursor=False)
        self.words.can_focus = False

    def compose(self) -> ComposeResult:
        yield from (self.field, self.words)

    def present(self, prediction: "Prediction") -> None:
        self.set_class(bool(prediction.text.strip()), "written")
        if not prediction.text.strip():
            self.say(INVITATION)
            return
        self.border_subtitle = legend(prediction)
        self.words.show(lambda width: self._near_cursor(prediction, width))

    def say(self, message: str) -> None:
        self.border_subtitle = ""
        self.words.say(message)

    def _near_cursor(self, prediction: "Prediction", width: int) -> list[Text]:
        """Of a text too long for the pane, the part being typed."""
        height, position = max(self.words.size.height, 1), self.field.cursor_position
        reached = sum(span.start <= position for span, _ in prediction.words)
        first = max(reached - height * width // 2, 0)
        while first + 1 < reached and len(wrap(tinted(prediction, slice(first, reached)), width)) > height:
            first += max((reached - first - height * width // WORD_CELLS) // 2, 1)
        return wrap(tinted(prediction, slice(first, first + height * width)), width)
