"""The phrases worth a look: the commonest of each length, or those that set the groups or labels apart."""

from collections.abc import Sequence
from functools import partial

from rich.text import Text
from textual.binding import Binding

from whyso.errors import plural
from whyso.reading.request import Request
from whyso.text import LONGEST
from whyso.text.contrasts import FALSE_DISCOVERIES, Contrasts, comparisons, find_contrasts
from whyso.text.corpus import Corpus
from whyso.text.ngrams import NgramCounts, count_ngrams
from whyso.tui.lab import Lab
from whyso.tui.views import style
from whyso.tui.views.flags import command_line
from whyso.tui.views.layout import hints
from whyso.tui.views.safe import line
from whyso.tui.views.text import (
    contrast_row,
    contrast_summary,
    label_strip,
    mark_row,
    unique_strip,
    weighted_row,
)
from whyso.tui.widgets.pane import Pane

LISTED = 200
FIRST_LENGTHS = 5  # longer n-grams cost the most, and are counted when someone goes to them


class PhrasesPane(Pane):
    BINDINGS = [
        Binding(
            "right,l",
            "step(1)",
            "more",
            tooltip="Longer or shorter n-grams, or another label",
            key_display="←→",
        ),
        Binding("left,h", "step(-1)", show=False),
        Binding("enter", "select", "read", tooltip="Read the texts that have this phrase"),
    ]

    def __init__(self, lab: Lab, length: int, by: str | None, label: str) -> None:
        super().__init__("N-grams")
        self.length = min(max(length, 1), LONGEST)
        self.by, self.marked = by, label  # what is contrasted, if anything; and the label in view
        self._lab = lab
        self._corpus: Corpus | None = None
        self._counted: Sequence[NgramCounts] = ()
        self._contrasts: dict[str, Contrasts] = {}
        self._phrases: Sequence[str] = ()

    @property
    def phrase(self) -> str | None:
        return self._phrases[self.cursor] if self.selectable else None

    def reproduce(self, request: Request) -> str:
        if self.by:
            only = self.marked if self.by == "label" and self.by in self._contrasts else None
            return f"{command_line(request, 'contrasts', by=self.by, only=only)} -k 0"
        return f"{command_line(request, 'ngrams')} -n {self.length} -k {LISTED}"

    def use(self, corpus: Corpus) -> None:
        self._corpus, self._counted, self._contrasts = corpus, (), {}
        self.by = self.by if self.by in comparisons(corpus) else None
        self._show()

    def switch(self) -> None:
        self.by = self._next()
        self._show()

    def action_step(self, step: int) -> None:
        if not self.by and 1 <= self.length + step <= LONGEST:
            self.length += step
            self._show()
        elif self.by == "label" and (contrasts := self._contrasts.get(self.by)):
            place = contrasts.groups.index(self.marked) + step
            self.marked = contrasts.groups[min(max(place, 0), len(contrasts.groups) - 1)]
            self._show()

    def _next(self) -> str | None:
        """N-grams, then each contrast that the corpus allows. With none, the pane says what it lacks."""
        views = [None, *((self._corpus and comparisons(self._corpus)) or ["label"])]
        return views[(views.index(self.by) + 1) % len(views)] if self.by in views else None

    def _hint(self) -> Text:
        onward = "by label" if self.by and self._next() else "n-grams" if self.by else "contrasts"
        return hints(("c", onward)) if self.by or (self._corpus and comparisons(self._corpus)) else line()

    def _show(self) -> None:
        if (corpus := self._corpus) is None:
            return
        self._lab.cancel("phrases")
        self.set_title("Contrasts" if (by := self.by) else "N-grams")
        self.set_status(self._hint())
        if by in self._contrasts:
            self._show_contrasts(self._contrasts[by])
        elif by:
            self.say(f"Comparing the {by}s…")
            self._lab.run(
                "phrases", lambda it: find_contrasts(corpus, progress=it, by=by), self._compared, pane=self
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
        self._contrasts[contrasts.by] = contrasts
        if contrasts.by == "label" and self.marked not in contrasts.groups:
            self.marked = contrasts.listed()[0].group if contrasts.found else contrasts.groups[0]
        self._show()

    def _tallied(self, counted: Sequence[NgramCounts]) -> None:
        self._counted = counted
        self._show()

    def _show_ngrams(self, counted: Sequence[NgramCounts], corpus: Corpus) -> None:
        length, top = self.length, counted[self.length - 1].top
        self._phrases = [term for term, _ in top]
        self.set_title("N-grams", (" · distinct, by length", style.MUTED))
        if top:
            strip = partial(unique_strip, counted, length)
            self.show_rows(len(top), lambda i, width: weighted_row(top, i, width), header=strip, cursor=0)
        else:
            self.say(f"No {corpus.noun} has {plural(length, 'word')}.")

    def _show_contrasts(self, contrasts: Contrasts) -> None:
        found = contrasts.listed(only=self.marked if contrasts.by == "label" else None)
        self._phrases = [each.term for each in found]
        if not contrasts.found:
            self.say(contrast_summary(contrasts))
            return
        self.set_status(f"{FALSE_DISCOVERIES:.0%} may be chance · ", self._hint())
        if contrasts.by == "label":
            self.set_title("What marks ", (self.marked, style.STRONG))
            self.show_rows(
                len(found),
                lambda i, width: mark_row(found[i], width),
                header=lambda width: [*label_strip(contrasts, self.marked, width), mark_row(None, width)],
                cursor=0,
            )
            return
        self.set_title(f"Contrasts · {len(found):,} of {contrasts.tested:,}")
        self.show_rows(
            len(found),
            lambda i, width: contrast_row(found[i], contrasts.groups, width),
            header=lambda width: [contrast_row(None, contrasts.groups, width)],
            cursor=0,
        )
