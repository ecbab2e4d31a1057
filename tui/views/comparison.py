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
from whyso.workspace.marking import Mark, typical

MINOR_MEASURES = ("Brier", "F1", "kappa", "MAE")  # in the order in which they give up their room
LONGEST_VERDICT = len("no clear difference (p = 0.051)")
LONGEST_NAME = 32  # that the reasons line up behind
LOPSIDED_ROWS = 300  # of fewer, an interval is too lopsided to be written with ±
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
    names = _measure_names(first)
    against = f"against {'the ' * (first.name == 'tree')}{first.name}" if first and len(entries) > 1 else ""
    if against and "cost" in names:  # which a reader would take the verdict to be about
        against = f"right, {against}"
    rows: list[list[Part]] = [
        [each.name, *_measures(each), _leaves(each.leaves), verdict_words(verdict)]
        if isinstance(each, Result)
        else [each.name, *[""] * (len(names) + 2)]
        for each, verdict in zip(entries, verdicts, strict=True)
    ]
    header: list[Part] = ["", *names, "leaves" * bool(first), against]
    align = "<" + ">" * (len(names) + 1) + "<"
    # Room is kept for the longest verdict, so that the columns stand still while the lines fill in.
    spare = max(LONGEST_VERDICT - max(line(row[-1]).cell_len for row in [header, *rows]), 0)
    lines = _without_minor_measures([header, *rows], align, width - spare * bool(against))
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
    """A model of numbers among models of classes, or the other way about, has its own measure named."""
    usual = typical(marks)
    names = _measure_names(usual.result if usual else None)
    rows: list[list[Part]] = [["model", "grown on", "leaves", "by hand", *names]]
    for mark in marks:
        result, blank = mark.result, [""] * len(names)
        if isinstance(result, Failure) or mark.model is None:
            rows.append([result.name, "", "", "", *blank])
            continue
        own, figures, origin = _measure_names(result), _measures(result), mark.model.origin
        if own != names:
            figures = [line(f"{own[0]} ", figures[0]), *blank[1:]]
        data = line(origin.name or "not recorded", (f" {origin.sha256[:7]}", style.MUTED))
        rows.append([result.name, data, _leaves(result.leaves), f"{mark.edits:,}", *figures])
    lines = _without_minor_measures(rows, "<<>>" + ">" * len(names), width)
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
    indent = min(max(line(each.name).cell_len for each in entries), LONGEST_NAME) + 2
    return [
        text
        if isinstance(each, Result)
        else line(
            fit(each.name, max(indent, line(each.name).cell_len + 2)),
            (with_flags(each.reason), style.MUTED if isinstance(each, Waiting) else style.WARNING),
        )
        for each, text in zip(entries, lines, strict=True)
    ]


def _without_minor_measures(cells: Sequence[Sequence[Part]], align: str, width: int) -> list[Text]:
    """A table under its header, with as many of them left out as it takes to fit."""
    header = [*map(str, cells[0])]
    for count in range(len(MINOR_MEASURES) + 1):
        kept = [i for i, name in enumerate(header) if name not in MINOR_MEASURES[:count]]
        sides, names = "".join(align[i] for i in kept), [header[i] for i in kept]
        rows = [[row[i] for i in kept] for row in cells[1:]]
        if (lines := table(rows, sides, header=names))[0].cell_len <= width:
            return lines
    return table(rows, sides, header=names, width=width)


def _measure_names(result: Result | Failure | None) -> tuple[str, ...]:
    if not isinstance(result, Result):
        return ()
    if isinstance(result.score, NumberScore):
        return "RMSE", "MAE", "R²"
    return "right", *([] if result.costs is None else ["cost"]), "AUC", "kappa", "F1", "Brier"


def _measures(result: Result) -> list[Part]:
    score, (low, high) = result.score, result.interval
    if isinstance(score, NumberScore):
        half = show_error(score, (high - low) / 2)
        rmse = line((show_error(score, score.rmse), style.KEY), (f" ±{half}", style.MUTED))
        return [rmse, show_error(score, score.mae), show_measure(score.r2)]
    few = (result.distinct_rows or score.rows) < LOPSIDED_ROWS
    interval = f"({100 * low:.0f}–{100 * high:.0f})" if few else f"±{50 * (high - low):.1f}"
    right = line((percent(score.accuracy), style.KEY), (f" {interval}", style.MUTED))
    cost = [] if result.cost is None else [line((show_cost(result.cost), style.KEY))]
    return [right, *cost, *map(show_measure, (score.auc, score.kappa, score.f1, score.brier))]


def _leaves(leaves: float | None) -> str:
    return "" if leaves is None else f"{leaves:,.1f}".removesuffix(".0")
