"""The sum behind a text's prediction."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from whyso.tui.views import style
from whyso.tui.views.bars import bar
from whyso.tui.views.layout import fit, signed, spread
from whyso.tui.views.safe import Part, line
from whyso.tui.views.text import clipped

if TYPE_CHECKING:
    from whyso.text.explanation import Evidence, Prediction

FAINT, STRONG = 0.15, 1.0  # pulls, in log odds, from which a word is tinted, and bold
UNSEEN = "dim underline"
LISTED_CLASSES = 12
PROBABILITY_WIDTH = 7  # cells


def tint(pull: float | None) -> str:
    if pull is None:
        return UNSEEN
    colour = style.GOOD if pull > 0 else style.BAD
    return "" if abs(pull) < FAINT else colour if abs(pull) < STRONG else f"{style.STRONG} {colour}"


def on_a_scale(prediction: "Prediction") -> bool:
    """Whether how high the text is, and which class beats which, are two sums and not one."""
    return prediction.trained.ratings.heights is not None and len(prediction.probabilities) > 2


class Ledger:
    """A row for each term, between the base and the total. One column adds up.

    It holds the pulls, which say how high or low the text is; or, with `versus` or where classes have no
    order, the log odds of the likeliest class over the second. `bayes` shows P(word | class) beside it, for
    as many classes round the likeliest as fit.
    """

    def __init__(self, prediction: "Prediction", versus: bool = False) -> None:
        self._prediction, self._labels = prediction, [*prediction.probabilities]
        self._bayes = prediction.trained.method.model == "bayes"
        ordered = prediction.trained.ratings.heights is not None
        # Of two classes, the pulls are the log odds, except that they are never infinite.
        ruled_out = not on_a_scale(prediction) and not math.isfinite(prediction.margin)
        self._versus = versus or ruled_out or not ordered
        probabilities, self._order = [*prediction.probabilities.values()], [*range(len(self._labels))]
        if not ordered:
            self._order.sort(key=lambda i: -probabilities[i])
        self._centre = self._order.index(self._labels.index(prediction.label))
        self._rival: int | None = self._labels.index(prediction.against)
        self.evidence = sorted(prediction.evidence, key=lambda each: -abs(self._value(each)))
        self._top = max((abs(self._value(each)) for each in self.evidence), default=0) or 1

    def header(self, width: int) -> list[Text]:
        prediction = self._prediction
        favouring = f"for {prediction.label}" if line(prediction.label).cell_len <= 3 else "odds"
        title = favouring if self._versus else "pull"
        base = signed(prediction.base if self._versus else prediction.base_pull)
        if self._bayes:
            shown = self._shown(width)
            heads = self._line("P(word | …)", [self._labels[i] for i in shown], title, width)
            priors = [_probability_cell(prediction.trained.prior[i]) for i in shown]
            return [line(heads, style=style.HEADING), self._line("P(class)", priors, base, width)]
        heads = self._line("term", [], title, width)
        return [line(heads, style=style.HEADING), self._line(("base", style.MUTED), [], base, width)]

    def row(self, index: int, width: int) -> Text:
        each = self.evidence[index]
        repeats = (f" ×{each.count:,}", style.MUTED) if self._bayes and each.count > 1 else ""
        value = self._value(each)
        name = line((clipped(each.term), tint(value)), repeats)
        return self._line(name, self._cells(each, width), (_log_odds(value), tint(value)), width)

    def rest(self, first: int, width: int) -> list[Text]:
        """The terms from `first` on, as one row."""
        others = self.evidence[first:]
        total = _log_odds(sum(map(self._value, others)))
        return [self._line((f"{len(others):,} more", style.MUTED), [], total, width)] if others else []

    def footer(self, width: int) -> list[Text]:
        prediction = self._prediction
        total = prediction.margin if self._versus else prediction.lean
        if on_a_scale(prediction) and not self._versus:
            name = line("= the text leans ", ("high" if total > 0 else "low", style.KEY))
        else:
            pair = (prediction.label, prediction.against) if self._versus else reversed(self._labels)
            between = line(" over ").join(line((n, style.KEY if n == prediction.label else "")) for n in pair)
            name = line("= log odds, " if between.cell_len + 21 <= width else "= ", between)
        return [self._line(name, [], (_log_odds(total), style.STRONG), width)]

    def shift(self, step: int, width: int) -> None:
        """Bring other classes' columns into view."""
        window = self._window(width)
        self._centre, self._rival = self._order.index(window[len(window) // 2]) + step, None

    def _value(self, each: "Evidence") -> float:
        return each.weight if self._versus else each.pull

    def _window(self, width: int) -> list[int]:
        size = min(max((width - 20) // (PROBABILITY_WIDTH + 1), 2), LISTED_CLASSES)
        first = max(min(self._centre - size // 2, len(self._order) - size), 0)
        return self._order[first : first + size]

    def _shown(self, width: int) -> list[int]:
        """Until the user shifts them, the columns hold the likeliest two classes."""
        window = self._window(width)
        if self._rival is None or self._rival in window:
            return window
        window.remove(max(window, key=lambda each: abs(self._order.index(each) - self._centre)))
        return sorted([*window, self._rival], key=self._order.index)

    def _cells(self, each: "Evidence", width: int) -> Sequence[Part]:
        if self._bayes:
            return [_probability_cell(each.likelihoods[i]) for i in self._shown(width)]
        return [_two_way_bar(self._value(each) / self._top, min(max((width - 27) // 2, 0), 14))]

    def _line(self, name: Part, cells: Sequence[Part], value: Part, width: int) -> Text:
        middle = [line(" ", fit(cell, PROBABILITY_WIDTH, ">")) for cell in cells] if self._bayes else cells
        return spread(name, line(*middle, fit(value, max(8, line(value).cell_len + 1), ">")), width)


def _two_way_bar(share: float, half: int) -> Text:
    """Leftwards from the middle for what is negative, where only whole cells can be drawn."""
    left = "█" * round(-share * half) or "▕" if share < 0 < half else ""
    return line((left.rjust(half), style.BAD), bar(share, half, style.GOOD))


def _log_odds(value: float) -> str:
    return "n/a" if math.isnan(value) else signed(value).replace("inf", "all")


def _probability_cell(value: float) -> str:
    return "0" if value == 0 else f"{value:.5f}" if value >= 1e-4 else f"{value:.1e}"
