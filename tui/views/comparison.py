"""Learners side by side, marked models, and what one threshold does."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from whyso.errors import plural
from whyso.evaluation.measures import NumberScore, Score
from whyso.evaluation.thresholds import Outcomes
from whyso.scoring.comparison import Comparison
from whyso.scoring.results import Failure, Result, Verdict
from whyso.tables.numbers import show_number
from whyso.tui.views import style
from whyso.tui.views.flags import with_flags
from whyso.tui.views.layout import fit, percent, table, wrap
from whyso.tui.views.safe import Part, line
from whyso.tui.views.scores import show_error, show_measure
from whyso.workspace.marking import Mark

WIDE = 96  # from this width, every measure has a column
VERDICT_STYLES = {"better": style.GOOD, "worse": style.WARNING}


@dataclass(frozen=True)
class Waiting:
    """Stands in the place of a result that is not there yet."""

    name: str
    reason: str


Entry = Result | Failure | Waiting


def plan_title(comparison: Comparison) -> str:
    experiment, plan = comparison.experiment, comparison.plan
    return f"{comparison} · {plural(len(experiment.dataset if plan else experiment.test or ()), 'row')}"


def comparison_lines(entries: Sequence[Entry], verdicts: Sequence[Verdict | None], width: int) -> list[Text]:
    """A header, and then one line for each entry."""
    first = next((each for each in entries if isinstance(each, Result)), None)
    names = _measure_names(first, width >= WIDE)
    rows: list[list[Part]] = [
        [each.name, *_measures(each, names), _leaves(each.leaves), verdict_words(verdict)]
        if isinstance(each, Result)
        else [each.name, *[""] * (len(names) + 2)]
        for each, verdict in zip(entries, verdicts, strict=True)
    ]
    against = (
        f"against {'the tree' if first.name == 'tree' else first.name}" if first and len(rows) > 1 else ""
    )
    lines = table(
        rows,
        "<" + ">" * (len(names) + 1) + "<",
        header=("", *names, "leaves" * bool(first), against),
        width=width,
    )
    return [lines[0], *_with_reasons(entries, lines[1:])]


def sample_note(entries: Sequence[Entry]) -> str:
    sampled = [f"{each.name} {each.sample:,}" for each in entries if isinstance(each, Result) and each.sample]
    return f"learned from a sample of the rows: {', '.join(sampled)}" * bool(sampled)


def verdict_words(verdict: Verdict | None) -> Text:
    if verdict is None:
        return line()
    p = "p < 0.001" if verdict.p < 0.001 else f"p = {verdict.p:.{3 if verdict.p < 0.1 else 2}f}"
    return line((verdict.word, VERDICT_STYLES.get(verdict.word, "")), (f" ({p})", style.MUTED))


def marking_lines(marks: Sequence[Mark], width: int) -> list[Text]:
    """A model of numbers among models of classes, or the other way about, has its own measures named."""
    first = next((each.result for each in marks if isinstance(each.result, Result)), None)
    names, rows = _measure_names(first, width >= WIDE + 20), list[list[Part]]()
    for mark in marks:
        result, blank = mark.result, [""] * len(names)
        if isinstance(result, Failure) or mark.model is None:
            rows.append([result.name, "", "", "", *blank])
            continue
        own = _measure_names(result, width >= WIDE + 20)
        figures = _measures(result, own)
        if own != names:
            figures = [line(f"{own[0]} ", figures[0]), *blank[1:]]
        origin = mark.model.origin
        data = line(origin.name or "not recorded", (f" {origin.sha256[:7]}", style.MUTED))
        rows.append([result.name, data, _leaves(result.leaves), f"{mark.edits:,}", *figures])
    header = ("model", "grown on", "leaves", "by hand", *names)
    lines = table(rows, "<<>>" + ">" * len(names), header=header, width=width)
    return [lines[0], *_with_reasons([each.result for each in marks], lines[1:])]


def threshold_lines(score: Score, outcomes: Outcomes, costs: tuple[float, float], width: int) -> list[Text]:
    """The confusion matrix of the positive class against the rest, and what follows from it."""
    yes = score.labels[score.positive]
    no = score.labels[1 - score.positive] if len(score.labels) == 2 else "other"
    room = max((width - 4) // 3 - 5, 3)
    yes, no = (fit(each, room).plain.rstrip() for each in (yes, no))
    hits, misses, alarms, passes = (f"{count:,}" for count in outcomes)
    matrix: list[list[Part]] = [
        [f"was {yes}", (hits, style.GOOD), misses],
        [f"was {no}", alarms, (passes, style.GOOD)],
    ]
    shares = [
        ["recall", percent(outcomes.recall), "precision", percent(outcomes.precision)],
        ["right", percent(outcomes.accuracy), "chosen", percent(outcomes.chosen)],
    ]
    sum_ = f"{alarms}×{show_number(costs[0])} + {misses}×{show_number(costs[1])}"
    return [
        *table(matrix, "<>>", header=("", f"said {yes}", f"said {no}"), width=width),
        line(),
        *table(shares, "<><>", width=width),
        line(),
        *wrap(
            line("cost ", (show_cost(outcomes.cost(costs)), style.KEY), (f" = {sum_}", style.MUTED)), width, 2
        ),
    ]


def show_cost(cost: float) -> str:
    return f"{cost:,.2f}".rstrip("0").rstrip(".")


def _with_reasons(entries: Sequence[Entry], lines: Sequence[Text]) -> list[Text]:
    """In the line of one that has no score, the reason runs across the columns."""
    indent = min(max(line(each.name).cell_len for each in entries), 24) + 2
    return [
        text
        if isinstance(each, Result)
        else line(
            fit(each.name, max(indent, line(each.name).cell_len + 2)),
            (with_flags(each.reason), style.MUTED if isinstance(each, Waiting) else style.WARNING),
        )
        for each, text in zip(entries, lines, strict=True)
    ]


def _measure_names(result: Result | None, wide: bool) -> tuple[str, ...]:
    if result is None:
        return ()
    if isinstance(result.score, NumberScore):
        return "RMSE", "MAE", "R²"
    return ("right", "AUC", "kappa", "F1", "Brier") if wide else ("right", "AUC", "kappa")


def _measures(result: Result, names: Sequence[str]) -> list[Part]:
    score, (low, high) = result.score, result.interval
    if isinstance(score, NumberScore):
        half = show_error(score, (high - low) / 2)
        rmse = line((show_error(score, score.rmse), style.KEY), (f" ±{half}", style.MUTED))
        return [rmse, show_error(score, score.mae), show_measure(score.r2)]
    wide = high - low > 0.1  # and so lopsided
    interval = f"({100 * low:.0f}–{100 * high:.0f})" if wide else f"±{50 * (high - low):.1f}"
    right = line((percent(score.accuracy), style.KEY), (f" {interval}", style.MUTED))
    return [right, *(show_measure(getattr(score, name.lower())) for name in names[1:])]


def _leaves(leaves: float | None) -> str:
    return "" if leaves is None else f"{leaves:,.1f}".removesuffix(".0")
