"""A text of one's own, tinted by each word's pull."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from whyso.tui.views.layout import hints, wrap
from whyso.tui.views.safe import line
from whyso.tui.views.sentiment import legend, tinted
from whyso.tui.widgets.dialogs import Field
from whyso.tui.widgets.pane import Pane

if TYPE_CHECKING:  # SciPy loads with the first model, after search already works
    from whyso.text.explanation import Prediction

INVITATION = "See how it is rated, and why."
UNRATED = "No ratings, so no model to try."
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
            self._say(INVITATION, hints(("w", "what if")))
            return
        self.border_subtitle = legend(prediction, self.words.text_width - 3)  # the border's corners
        self.words.show(lambda width: self._near_cursor(prediction, width))

    def wait(self) -> None:
        self._say("", line())

    def lack_ratings(self, has_columns: bool) -> None:
        self._say(UNRATED, hints(("t", "name their column")) if has_columns else line())

    def _say(self, message: str, keys: Text) -> None:
        self.border_subtitle = keys
        self.words.say(message)

    def _near_cursor(self, prediction: "Prediction", width: int) -> list[Text]:
        """Of a text too long for the pane, the part being typed."""
        height, position = max(self.words.size.height, 1), self.field.cursor_position
        cells = height * width

        def lines(first: int, stop: int) -> list[Text]:
            return wrap(tinted(prediction, slice(first, stop)), width)

        # Start with more words before the cursor than can fit, and halve the likely excess until they do.
        stop = sum(span.start <= position for span, _ in prediction.words)
        first = max(stop - cells // 2, 0)
        while first + 1 < stop and len(lines(first, stop)) > height:
            first += max((stop - first - cells // WORD_CELLS) // 2, 1)
        return lines(first, first + cells)
