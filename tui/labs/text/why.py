"""The sum behind the scratchpad's rating, and behind `enter` that of one class against another."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from whyso.errors import listing
from whyso.tui.views import style
from whyso.tui.views.layout import fit, wrap
from whyso.tui.views.ledger import Ledger
from whyso.tui.views.safe import line
from whyso.tui.views.sentiment import chart, verdict
from whyso.tui.widgets.dialogs import Dialog
from whyso.tui.widgets.pane import Pane

if TYPE_CHECKING:  # SciPy loads with the first model, after search already works
    from whyso.text.explanation import Prediction

PRIOR = "With nothing written yet, these are the shares in the training texts."


class LedgerPane(Pane):
    BINDINGS = [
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
    ledger: Ledger | None = None

    @property
    def term(self) -> str | None:
        return self.ledger.evidence[self.cursor].term if self.ledger and self.selectable else None

    def action_shift(self, step: int) -> None:
        if self.ledger:
            self.ledger.shift(step, self.text_width)
            self.relayout()


class WhyPane(LedgerPane):
    BINDINGS = [
        Binding("enter", "select", "more", tooltip="Show class against class, and then a term's texts"),
    ]

    def __init__(self) -> None:
        super().__init__("Why")
        self.prediction: Prediction | None = None

    def wait(self, message: str) -> None:
        self.set_title("Why")
        self.say(message)

    def present(self, prediction: "Prediction") -> None:
        ledger = self.ledger = Ledger(prediction)
        self.prediction = prediction
        self.set_title(verdict(prediction), f" · {prediction.trained.method}")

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


class Versus(Dialog[str]):
    """Why the likeliest class beats the second. It answers a term whose texts to read."""

    BINDINGS = [Binding("q", "close")]

    def __init__(self, prediction: "Prediction", term: str, command: str) -> None:
        title = f"Why {prediction.label} and not {prediction.against}"
        super().__init__(title, ("↑↓", "move"), ("enter", "read its texts"), ("y", "copy"))
        self.pane, self._ledger, self._term = LedgerPane(), Ledger(prediction, versus=True), term
        self.pane.ledger, self.pane.command = self._ledger, lambda: command

    def content(self) -> ComposeResult:
        yield self.pane

    def on_mount(self) -> None:
        ledger, terms = self._ledger, [each.term for each in self._ledger.evidence]
        self.box.styles.height = min(len(terms), 30) + 5
        cursor = terms.index(self._term)
        self.pane.show_rows(len(terms), ledger.row, header=ledger.header, footer=ledger.footer, cursor=cursor)

    def on_pane_selected(self) -> None:
        self.answer(self.pane.term)
