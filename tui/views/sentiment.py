"""A prediction with its working, and how a model scores."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len
from rich.text import Text

from whyso.errors import listing
from whyso.tui.views import style
from whyso.tui.views.bars import bar, level
from whyso.tui.views.layout import fit, percent, signed, spread, wrap
from whyso.tui.views.safe import Part, line
from whyso.tui.views.scores import score_json, score_lines
from whyso.tui.views.text import clipped

if TYPE_CHECKING:
    from whyso.text.evaluation import TextScore
    from whyso.text.sentiment import Evidence, Prediction

FAINT, STRONG = 0.15, 1.0  # pulls, in log odds, from which a word is tinted, and bold
TINTED_WORDS = 500
LISTED_TERMS, LISTED_CLASSES = 30, 12
FEWEST_BARS = 5
NUMBERED = re.compile(r"^[A-Za-z_]+_(?=\d)")  # the start of a label such as `__label__3`
UNSEEN = "dim underline"


def prediction_json(prediction: "Prediction") -> dict[str, Any]:
    def finite(value: float) -> float | None:
        return value if math.isfinite(value) else None

    labels = [*prediction.probabilities]
    return {
        "text": prediction.text,
        "label": prediction.label,
        "expected": prediction.expected,
        "probabilities": prediction.probabilities,
        "against": prediction.against,
        "margin": finite(prediction.margin),
        "base": prediction.base,
        "evidence": [
            {"term": each.term, "weight": finite(each.weight), "pull": each.pull, "count": each.count}
            | ({"likelihoods": dict(zip(labels, each.likelihoods, strict=True))} if each.likelihoods else {})
            for each in prediction.evidence
        ],
        "unseen": prediction.unseen,
        "note": prediction.note,
    }


def text_score_json(trial: "TextScore") -> dict[str, Any]:
    return {**score_json(trial.score), "mae": trial.mae, "baseline_mae": trial.baseline_mae}


def tint(pull: float | None) -> str:
    if pull is None:
        return UNSEEN
    colour = style.GOOD if pull > 0 else style.BAD
    return "" if abs(pull) < FAINT else colour if abs(pull) < STRONG else f"{style.STRONG} {colour}"


def tinted(prediction: "Prediction", words: slice = slice(TINTED_WORDS)) -> Text:
    """The text, with a sign before each word that pulls and a question mark before each unseen one."""
    shown, text = prediction.words[words], prediction.text
    if not shown:
        return line(clipped(text))
    whole_start, whole_end = shown[0] is prediction.words[0], shown[-1] is prediction.words[-1]
    parts: list[Part] = ["" if whole_start else "… "]
    done = 0 if whole_start else shown[0][0].start
    for span, pull in shown:
        sign = "?" if pull is None else "" if abs(pull) < FAINT else "+" if pull > 0 else "−"
        parts += [
            clipped(text[done : span.start]),
            (sign + clipped(text[span.start : span.stop]), tint(pull)),
        ]
        done = span.stop
    return line(*parts, clipped(text[done:]) if whole_end else " …")


def legend(prediction: "Prediction") -> Text:
    ordered, labels = prediction.trained.ratings.heights is not None, [*prediction.probabilities]
    up, down = (labels[-1], labels[0]) if ordered else (prediction.label, prediction.against)
    if ordered and (prediction.expected is not None or len(labels) > 2):
        up, down = "higher", "lower"
    return line(("+", style.GOOD), f" {up}  ", ("−", style.BAD), f" {down}  ? unseen")


def verdict(prediction: "Prediction") -> Text:
    """`Rating 4.5`: the expected rating, which need not be the likeliest."""
    ratings, answer = prediction.trained.ratings, prediction.label
    if ratings.numbers is not None:
        answer = ratings.names[ratings.numbers.tolist().index(prediction.expected)]
    return line("Label " if ratings.numbers is None else "Rating ", (answer, style.KEY))


def chart(prediction: "Prediction", width: int, height: int) -> list[Text]:
    """Each class's probability: columns along a scale that fits, or else bars for the likeliest few."""
    probabilities = prediction.probabilities
    ordered, step = prediction.trained.ratings.heights is not None, min(width // len(probabilities), 7)
    names = [NUMBERED.sub("", name).removesuffix(".0") for name in probabilities]
    if not ordered or len(probabilities) < 3 or step <= max(2, *map(cell_len, names)):
        best = sorted(probabilities, key=lambda name: -probabilities[name])[: max(height + 2, FEWEST_BARS)]
        room = min(max(line(name).cell_len for name in best), width // 3)
        gauge = min(width - room - 8, 40)
        return [
            line(fit(n, room), " ", bar(probabilities[n], gauge), f" {percent(probabilities[n]):>6}")
            for n in best
        ]
    top, looks = (
        max(probabilities.values()),
        [style.KEY if name == prediction.label else "" for name in probabilities],
    )
    columns = [
        line(
            *(" " + level(p / top * height - floor) * (step - 1) for p in probabilities.values()),
            style=style.ACCENT,
        )
        for floor in reversed(range(height))
    ]
    most = 100 if step > 4 else 99  # that a column has room for
    figures = [f"{min(round(100 * p), most)}{'%' * (step > 3)}" for p in probabilities.values()]
    return [
        *columns,
        line(*((name.center(step - 1).rjust(step), look) for name, look in zip(names, looks, strict=True))),
        line(
            *(
                (each.center(step - 1).rjust(step), look or style.MUTED)
                for each, look in zip(figures, looks, strict=True)
            )
        ),
    ]


def log_odds(value: float) -> str:
    return (
        signed(value)
        if math.isfinite(value)
        else "n/a"
        if math.isnan(value)
        else signed(value).replace("inf", "all")
    )


class Ledger:
    """The sum behind a prediction: a row for each term, between the base and the margin.

    For `bayes` its columns are P(word | class), for as many classes round the likeliest as fit.
    """

    PROBABILITY_WIDTH = 7  # cells for one probability

    def __init__(self, prediction: "Prediction") -> None:
        self._prediction, self._labels = prediction, [*prediction.probabilities]
        self._bayes = prediction.trained.method.model == "bayes"
        probabilities, self._order = [*prediction.probabilities.values()], [*range(len(self._labels))]
        if prediction.trained.ratings.heights is None:
            self._order.sort(key=lambda i: -probabilities[i])
        self._centre = self._order.index(self._labels.index(prediction.label))
        self._rival: int | None = self._labels.index(prediction.against)
        self.evidence = sorted(prediction.evidence, key=lambda each: -abs(each.pull))
        self._top = max((abs(each.pull) for each in prediction.evidence), default=0) or 1

    def header(self, width: int) -> list[Text]:
        prediction = self._prediction
        favouring = f"for {prediction.label}" if line(prediction.label).cell_len <= 3 else "odds"
        if self._bayes:
            shown = self._shown(width)
            heads = self._line("P(word | …)", [self._labels[i] for i in shown], favouring, width)
            priors = [_probability_cell(prediction.trained.prior[i]) for i in shown]
            return [
                line(heads, style=style.HEADING),
                self._line("P(class)", priors, signed(prediction.base), width),
            ]
        heads = self._line("term", [line(" " * self._gauge(width), "   pull")], favouring, width)
        return [
            line(heads, style=style.HEADING),
            self._line(("base", style.MUTED), [], signed(prediction.base), width),
        ]

    def row(self, index: int, width: int) -> Text:
        each = self.evidence[index]
        repeats = (f" ×{each.count:,}", style.MUTED) if self._bayes and each.count > 1 else ""
        name = line((clipped(each.term), tint(each.pull)), repeats)
        return self._line(name, self._cells(each, width), log_odds(each.weight), width)

    def rest(self, first: int, width: int) -> list[Text]:
        """The terms from `first` on, as one row."""
        others = self.evidence[first:]
        total = log_odds(sum(each.weight for each in others))
        return [self._line((f"{len(others):,} more", style.MUTED), [], total, width)] if others else []

    def footer(self, width: int) -> list[Text]:
        prediction = self._prediction
        between = line((prediction.label, style.KEY), f" over {prediction.against}")
        total = line("= log odds, " if between.cell_len + 21 <= width else "= ", between)
        return [self._line(total, [], (log_odds(prediction.margin), style.STRONG), width)]

    def shift(self, step: int, width: int) -> None:
        """Bring other classes' columns into view."""
        window = self._window(width)
        self._centre, self._rival = self._order.index(window[len(window) // 2]) + step, None

    def _window(self, width: int) -> list[int]:
        size = min(max((width - 20) // (self.PROBABILITY_WIDTH + 1), 2), LISTED_CLASSES)
        first = max(min(self._centre - size // 2, len(self._order) - size), 0)
        return self._order[first : first + size]

    def _shown(self, width: int) -> list[int]:
        """Until the user shifts them, the columns hold both classes that the odds are between."""
        window = self._window(width)
        if self._rival is None or self._rival in window:
            return window
        window.remove(max(window, key=lambda each: abs(self._order.index(each) - self._centre)))
        return sorted([*window, self._rival], key=self._order.index)

    def _gauge(self, width: int) -> int:
        return min(max(width - 35, 0), 20)

    def _cells(self, each: "Evidence", width: int) -> Sequence[Part]:
        if self._bayes:
            return [_probability_cell(each.likelihoods[i]) for i in self._shown(width)]
        gauge = bar(
            abs(each.pull) / self._top, self._gauge(width), style.GOOD if each.pull > 0 else style.BAD
        )
        return [line(gauge, (f"{signed(each.pull):>7}", tint(each.pull) or style.MUTED))]

    def _line(self, name: Part, cells: Sequence[Part], weight: Part, width: int) -> Text:
        middle = (
            [line(" ", fit(cell, self.PROBABILITY_WIDTH, ">")) for cell in cells] if self._bayes else cells
        )
        return spread(name, line(*middle, fit(weight, max(8, line(weight).cell_len + 1), ">")), width)


def _probability_cell(value: float) -> str:
    return "0" if value == 0 else f"{value:.5f}" if value >= 1e-4 else f"{value:.1e}"


def prediction_lines(prediction: "Prediction", width: int) -> list[Text]:
    classes, bayes = len(prediction.probabilities), prediction.trained.method.model == "bayes"
    room, ledger = min(width, 31 + 8 * classes if bayes else 64), Ledger(prediction)
    likeliest = f"likeliest {prediction.label}, at {percent(prediction.probabilities[prediction.label])}"
    lines = [
        *wrap(tinted(prediction), width),
        line(legend(prediction), style=style.MUTED),
        line(),
        line(verdict(prediction), f" · {likeliest} · {prediction.trained.method}"),
        *chart(prediction, min(width, 64), 3),
        line(),
    ]
    if prediction.note:
        lines += wrap((prediction.note, style.WARNING), width)
    else:
        rows = [ledger.row(i, room) for i in range(min(len(prediction.evidence), LISTED_TERMS))]
        lines += [*ledger.header(room), *rows, *ledger.rest(LISTED_TERMS, room), *ledger.footer(room)]
    return lines + (
        wrap(f"not seen in training: {listing(prediction.unseen, 12)}", width) if prediction.unseen else []
    )


def text_score_lines(trial: "TextScore", width: int) -> list[Text]:
    lines = score_lines(f"{trial.title} ({trial.method})", trial.score, width)
    if trial.mae is None or len(trial.score.labels) < 3:
        return lines
    error = line("the expected rating is off by ", (f"{trial.mae:.2f}", style.KEY), " on average")
    baseline = (f"; always guessing the median, by {trial.baseline_mae:.2f}", style.MUTED)
    gap = next(i for i, each in enumerate(lines) if not each)
    return [*lines[:gap], *wrap(line(error, baseline), width), *lines[gap:]]


def report_lines(
    predictions: Sequence["Prediction"], trials: Sequence["TextScore"], width: int
) -> Iterator[Text]:
    sections = [
        *(prediction_lines(each, width) for each in predictions),
        *(text_score_lines(t, width) for t in trials),
    ]
    for i, section in enumerate(sections):
        yield from [line(), line()] if i else []
        yield from section
