"""A text of one's own, tinted by each word's pull, and the sum behind its rating."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from whyso.errors import listing
from whyso.tui.views import style
from whyso.tui.views.layout import fit, wrap
from whyso.tui.views.safe import line
from whyso.tui.views.sentiment import Ledger, chart, legend, tinted, verdict
from whyso.tui.widgets.dialogs import Field
from whyso.tui.widgets.pane import Pane

if TYPE_CHECKING:  # SciPy loads with the first model, after search already works
    from whyso.text.sentiment import Prediction

INVITATION = "Write a sentence here, to see what it would get and which words pull it there."
PRIOR = "With nothing written yet, these are the shares in the training texts."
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


class WhyPane(Pane):
    BINDINGS = [
        Binding("enter", "select", "read", tooltip="Read the texts that this term was learned from"),
        Binding(
            "right,l",
            "shift(1)",
            "classes",
            tooltip="Other classes in bayes's table",
            key_display="←→",
            show=False,
        ),
        Binding("left,h", "shift(-1)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__("Why")
        self._ledger: Ledger | None = None

    @property
    def term(self) -> str | None:
        return self._ledger.evidence[self.cursor].term if self._ledger and self.selectable else None

    def action_shift(self, step: int) -> None:
        if self._ledger:
            self._ledger.shift(step, self.text_width)
            self.relayout()

    def wait(self, message: str) -> None:
        self.set_title("Why")
        self.say(message)

    def present(self, prediction: "Prediction") -> None:
        ledger = self._ledger = Ledger(prediction)
        self.set_title(verdict(prediction), f" · why · {prediction.trained.method}")

        def header(width: int) -> list[Text]:
            height = min(max((self.size.height - 8) // 3, 1), 4)
            odds = [*chart(prediction, width, height), *([line()] if height > 1 else [])]
            if not prediction.note:
                return [*odds, *ledger.header(width)]
            note = f"{prediction.note.capitalize()}." if prediction.text.strip() else PRIOR
            return [*odds, *wrap((note, style.MUTED), width)]

        def footer(width: int) -> list[Text]:
            unseen = [fit((f"unseen: {listing(prediction.unseen)}", style.MUTED), width)]
            return [
                *([] if prediction.note else ledger.footer(width)),
                *(unseen if prediction.unseen else []),
            ]

        rows = 0 if prediction.note else len(ledger.evidence)
        self.show_rows(rows, ledger.row, header=header, footer=footer, cursor=0)
