"""The phrases worth a look: the commonest of each length, or those that set the groups apart."""

from collections.abc import Sequence

from textual.binding import Binding

from whyso.errors import plural
from whyso.reading.request import Request
from whyso.text import LONGEST
from whyso.text.contrasts import FALSE_DISCOVERIES, Contrasts, find_contrasts
from whyso.text.corpus import Corpus
from whyso.text.ngrams import NgramCounts, count_ngrams
from whyso.tui.lab import Lab
from whyso.tui.views.flags import command_line
from whyso.tui.views.layout import hints
from whyso.tui.views.text import contrast_row, contrast_summary, unique_strip, weighted_row
from whyso.tui.widgets.pane import Pane

LISTED = 200
FIRST_LENGTHS = 5  # longer n-grams cost the most, and are counted when someone goes to them


class PhrasesPane(Pane):
    BINDINGS = [
        Binding("right,l", "lengthen(1)", "length", tooltip="Longer or shorter n-grams", key_display="←→"),
        Binding("left,h", "lengthen(-1)", show=False),
        Binding("enter", "select", "read", tooltip="Read the texts that have this phrase"),
    ]

    def __init__(self, lab: Lab, length: int, contrasting: bool) -> None:
        super().__init__("N-grams")
        self.length, self.contrasting = min(max(length, 1), LONGEST), contrasting
        self._lab = lab
        self._corpus: Corpus | None = None
        self._counted: Sequence[NgramCounts] = ()
        self._contrasts: Contrasts | None = None
        self._phrases: Sequence[str] = ()

    @property
    def phrase(self) -> str | None:
        return self._phrases[self.cursor] if self.selectable else None

    def reproduce(self, request: Request) -> str:
        if self.contrasting:
            return f"{command_line(request, 'contrasts')} -k 0"
        return f"{command_line(request, 'ngrams')} -n {self.length} -k {LISTED}"

    def use(self, corpus: Corpus) -> None:
        self._corpus, self._counted, self._contrasts = corpus, (), None
        self.contrasting = self.contrasting and corpus.groups is not None
        self._show()

    def switch(self) -> None:
        self.contrasting = not self.contrasting
        self._show()

    def action_lengthen(self, step: int) -> None:
        if not self.contrasting and 1 <= self.length + step <= LONGEST:
            self.length += step
            self._show()

    def _show(self) -> None:
        if (corpus := self._corpus) is None:
            return
        self._lab.cancel("phrases")
        self.set_title("Contrasts" if self.contrasting else "N-grams")
        self.set_status(hints(("c", "n-grams")) if self.contrasting else "")
        if self.contrasting and self._contrasts:
            self._show_contrasts(self._contrasts, corpus)
        elif self.contrasting:
            self.say("Comparing the groups…")
            self._lab.run(
                "phrases", lambda it: find_contrasts(corpus, progress=it), self._compared, pane=self
            )
        elif self.length <= len(self._counted):
            self._show_ngrams(self._counted, corpus)
        else:
            self.say("Counting…")
            longest = FIRST_LENGTHS if self.length <= FIRST_LENGTHS else LONGEST
            self._lab.run(
                "phrases",
                lambda it: count_ngrams(corpus.words, longest, LISTED, it),
                self._tallied,
                pane=self,
            )
        self.post_message(self.Highlighted(self, self.cursor))

    def _compared(self, contrasts: Contrasts) -> None:
        self._contrasts = contrasts
        self._show()

    def _tallied(self, counted: Sequence[NgramCounts]) -> None:
        self._counted = counted
        self._show()

    def _show_ngrams(self, counted: Sequence[NgramCounts], corpus: Corpus) -> None:
        length, top = self.length, counted[self.length - 1].top
        self._phrases = [term for term, _ in top]
        self.set_title("N-grams · unique for each n")
        self.set_status(hints(("c", "contrasts")) if corpus.groups else "")
        if top:
            strip = lambda width: unique_strip(counted, length, width)  # noqa: E731
            self.show_rows(len(top), lambda i, width: weighted_row(top, i, width), header=strip, cursor=0)
        else:
            self.say(f"No {corpus.noun} has {plural(length, 'word')}.")

    def _show_contrasts(self, contrasts: Contrasts, corpus: Corpus) -> None:
        found, groups = contrasts.found, corpus.groups.names if corpus.groups else ()
        self._phrases = [each.term for each in found]
        if not found:
            self.say(contrast_summary(contrasts))
            return
        self.set_title(f"Contrasts · {len(found):,} of {contrasts.tested:,} tested")
        self.set_status(f"up to {FALSE_DISCOVERIES:.0%} by chance · ", hints(("c", "n-grams")))
        self.show_rows(
            len(found),
            lambda i, width: contrast_row(found[i], groups, width),
            header=lambda width: [contrast_row(None, groups, width)],
            cursor=0,
        )
