"""How each group uses the highlighted phrase at each rating, and a few texts that have it."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text
from textual.binding import Binding

from whyso.text.corpus import Corpus
from whyso.text.keywords import Excerpt, Usage, find_phrase
from whyso.text.words import words_of
from whyso.tui.views import style
from whyso.tui.views.layout import hints
from whyso.tui.views.safe import line
from whyso.tui.views.text import LINE_REACH, Histogram, clipped, match_row, tag, usage_summary
from whyso.tui.widgets.pane import Pane

EXAMPLES = 8


@dataclass(frozen=True)
class PhraseResult:
    usage: Usage
    histogram: Histogram
    examples: Sequence[tuple[Text, Excerpt]]


def look_up(corpus: Corpus, phrase: str) -> PhraseResult | None:
    """A worker's part: the counts, and examples from all through the corpus."""
    if not words_of(phrase):
        return None
    usage = find_phrase(corpus, phrase)
    some = usage.documents[:: len(usage.documents) // EXAMPLES or 1][:EXAMPLES]
    return PhraseResult(
        usage, Histogram(usage), [(tag(corpus, each), usage.excerpt(each, LINE_REACH)) for each in some]
    )


class HistogramPane(Pane):
    BINDINGS = [Binding("enter", "select", "read", tooltip="Read this row's matching texts")]

    def __init__(self) -> None:
        super().__init__("Histogram")
        self.usage: Usage | None = None

    def present(self, found: PhraseResult | None) -> None:
        if found is None:
            self.usage = None
            self.set_title("Histogram")
            self.set_status()
            self.say("Type a word, to see who uses it and at which ratings.")
            return
        usage = self.usage = found.usage

        def examples(width: int) -> list[Text]:
            room = max(self.size.height - len(usage.cells) - 2, 0)
            return [match_row(*each, width) for each in found.examples[:room]]

        key = line(" · ", hints(("enter", "read"))) if len(usage.documents) else ""
        self.set_title((f"“{clipped(usage.phrase)}”", style.STRONG), f" · % of {usage.corpus.noun}s")
        self.set_status(usage_summary(usage), key)
        self.show_rows(len(usage.cells), found.histogram.row, header=found.histogram.header, footer=examples)
