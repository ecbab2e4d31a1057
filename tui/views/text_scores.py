"""How a text model scores, and the texts that it gets most wrong."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rich.text import Text

from whyso.tui.views import style
from whyso.tui.views.flags import with_flags
from whyso.tui.views.layout import fit, percent, wrap
from whyso.tui.views.safe import Part, line
from whyso.tui.views.scores import score_json, score_lines
from whyso.tui.views.text import LINE_REACH, PAGE_REACH, flat

if TYPE_CHECKING:
    from whyso.text.evaluation import Mistake, TextScore


def text_score_json(trial: "TextScore", mistakes: int | None) -> dict[str, Any]:
    result = {**score_json(trial.score), "mae": trial.mae, "baseline_mae": trial.baseline_mae}
    if mistakes is not None:
        keys = ("text", "actual", "predicted", "probability", "why")
        result["mistakes"] = [
            {k: getattr(each, k) for k in keys} for each in trial.mistakes[: mistakes or None]
        ]
    return result


def text_score_lines(trial: "TextScore", width: int) -> list[Text]:
    lines, beside = score_lines(f"{trial.title} ({trial.method})", trial.score, width), []
    if trial.mae is not None and len(trial.score.labels) > 2:
        error = line("the median rating is off by ", (f"{trial.mae:.2f}", style.KEY), " on average")
        baseline = (f"; the best single guess, by {trial.baseline_mae:.2f}", style.MUTED)
        beside += wrap(line(error, baseline), width)
    for remarks, look in ((trial.warnings, style.WARNING), (trial.notes, style.MUTED)):
        beside += [each for remark in remarks for each in wrap((with_flags(remark), look), width)]
    gap = next(i for i, each in enumerate(lines) if not each)
    return [*lines[:gap], *beside, *lines[gap:]]


def mistakes_title(trial: "TextScore") -> str:
    return f"Worst first: {trial.score.rows - trial.score.correct:,} of {trial.score.rows:,} wrong"


def mistake_lines(mistake: "Mistake", width: int) -> list[Text]:
    """What it was and got, the terms to blame, and the text."""
    got = line("was ", (mistake.actual, style.STRONG), ", got ", (mistake.predicted, style.KEY))
    why = (f": {mistake.why}", style.MUTED)
    text = flat(mistake.text[:PAGE_REACH]) + "…" * (len(mistake.text) > PAGE_REACH)
    return [*wrap(line(got, f" at {percent(mistake.probability, 0)}", why), width), *wrap(text, width)]


def mistakes_report(trial: "TextScore", most: int, width: int) -> Iterator[Text]:
    yield line((mistakes_title(trial), style.STRONG))
    for each in trial.mistakes[: most or None]:
        yield from [line(), *mistake_lines(each, width)]


class MistakeRows:
    """A line for each mistake."""

    def __init__(self, trial: "TextScore") -> None:
        self._mistakes = trial.mistakes
        self._room = min(max(3, *(line(label).cell_len for label in trial.score.labels)), 14)

    def header(self, width: int) -> list[Text]:
        return [line(self._columns("was", "got", "sure", "text"), style=style.HEADING)]

    def row(self, index: int, width: int) -> Text:
        each = self._mistakes[index]
        sure = (percent(each.probability, 0), style.MUTED)
        return self._columns((each.actual, style.STRONG), each.predicted, sure, flat(each.text[:LINE_REACH]))

    def _columns(self, actual: Part, predicted: Part, sure: Part, text: Part) -> Text:
        return line(
            fit(actual, self._room), " ", fit(predicted, self._room), " ", fit(sure, 4, ">"), "  ", text
        )
