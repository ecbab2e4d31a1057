"""A prediction with its working."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len
from rich.text import Text

from whyso.errors import listing
from whyso.tui.views import style
from whyso.tui.views.bars import bar, level
from whyso.tui.views.layout import fit, percent, wrap
from whyso.tui.views.ledger import FAINT, Ledger, on_a_scale, tint
from whyso.tui.views.safe import Part, line
from whyso.tui.views.text import clipped, flat
from whyso.tui.views.text_scores import mistakes_report, text_score_lines

if TYPE_CHECKING:
    from whyso.text.evaluation import TextScore
    from whyso.text.explanation import Prediction

TINTED_WORDS = 500
LISTED_TERMS = 30
FEWEST_BARS = 5
NUMBERED = re.compile(r"^[A-Za-z_]+_(?=\d)")  # the start of a label such as `LABEL_3`


def prediction_json(prediction: "Prediction") -> dict[str, Any]:
    def finite(value: float) -> float | None:
        return value if math.isfinite(value) else None

    labels = [*prediction.probabilities]
    return {
        "text": prediction.text,
        "label": prediction.label,
        "expected": prediction.median,
        "probabilities": prediction.probabilities,
        "against": prediction.against,
        "margin": finite(prediction.margin),
        "base": prediction.base,
        "lean": prediction.lean,
        "base_pull": prediction.base_pull,
        "evidence": [
            {"term": each.term, "weight": finite(each.weight), "pull": each.pull, "count": each.count}
            | ({"likelihoods": dict(zip(labels, each.likelihoods, strict=True))} if each.likelihoods else {})
            for each in prediction.evidence
        ],
        "unseen": prediction.unseen,
        "note": prediction.note,
    }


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
            flat(clipped(text[done : span.start])),
            (sign + clipped(text[span.start : span.stop]), tint(pull)),
        ]
        done = span.stop
    return line(*parts, clipped(text[done:]) if whole_end else " …")


def legend(prediction: "Prediction") -> Text:
    ordered, labels = prediction.trained.ratings.heights is not None, [*prediction.probabilities]
    up, down = (labels[-1], labels[0]) if ordered else (prediction.label, prediction.against)
    if ordered and (prediction.median is not None or len(labels) > 2):
        up, down = "higher", "lower"
    return line(("+", style.GOOD), f" {up}  ", ("−", style.BAD), f" {down}  ? unseen")


def verdict(prediction: "Prediction") -> Text:
    """On a scale of numbers, `auto` leads with the median, which is off by least."""
    ratings = prediction.trained.ratings
    if _leads_with_median(prediction) and ratings.numbers is not None:
        return line(
            "Median rating ", (ratings.names[ratings.numbers.tolist().index(prediction.median)], style.KEY)
        )
    return line(
        "Likeliest ", "label " if ratings.numbers is None else "rating ", (prediction.label, style.KEY)
    )


def _leads_with_median(prediction: "Prediction") -> bool:
    return (
        prediction.median is not None and on_a_scale(prediction) and prediction.trained.method.model == "auto"
    )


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


def prediction_lines(prediction: "Prediction", width: int, versus: bool) -> list[Text]:
    classes, bayes = len(prediction.probabilities), prediction.trained.method.model == "bayes"
    room, ledger = min(width, 31 + 8 * classes if bayes else 64), Ledger(prediction, versus)
    likeliest = f" · likeliest {prediction.label}" * _leads_with_median(prediction)
    sure = f", at {percent(prediction.probabilities[prediction.label])}"
    lines = [
        *wrap(tinted(prediction), width),
        line(legend(prediction), style=style.MUTED),
        line(),
        line(verdict(prediction), f"{likeliest}{sure} · {prediction.trained.method}"),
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


def report_lines(
    predictions: Sequence["Prediction"],
    trials: Sequence["TextScore"],
    width: int,
    versus: bool,
    mistakes: int | None,
) -> Iterator[Text]:
    sections: list[Iterable[Text]] = [prediction_lines(each, width, versus) for each in predictions]
    for trial in trials:
        sections.append(text_score_lines(trial, width))
        sections += [] if mistakes is None else [mistakes_report(trial, mistakes, width)]
    for i, section in enumerate(sections):
        yield from [line(), line()] if i else []
        yield from section
