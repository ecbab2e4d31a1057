"""Accuracy, the confusion matrix and each class's score; and the errors of numbers."""

from collections.abc import Sequence
from typing import Any

from rich.text import Text

from whyso.errors import listing, plural
from whyso.evaluation.measures import NumberScore, Score
from whyso.scoring.flattery import Flattery
from whyso.trees.stats import show_mean
from whyso.tui.views import style
from whyso.tui.views.layout import percent, table, wrap
from whyso.tui.views.safe import Part, line

MATRIX_CLASSES = 12


def score_json(score: Score | NumberScore) -> dict[str, Any]:
    if isinstance(score, NumberScore):
        errors = {name: getattr(score, name) for name in ("rmse", "mae", "r2")}
        return {"rows": score.rows, **errors, "baseline": {n: getattr(score.baseline, n) for n in errors}}
    low, high = score.interval
    matrix = zip(score.labels, score.confusion.tolist(), strict=True)
    return {
        "rows": score.rows,
        "correct": score.correct,
        "accuracy": score.accuracy,
        "low": low,
        "high": high,
        "baseline": score.baseline,
        "kappa": score.kappa,
        **({} if score.probabilities is None else {"auc": score.auc, "brier": score.brier}),
        "confusion": {actual: dict(zip(score.labels, row, strict=True)) for actual, row in matrix},
        "classes": [
            {
                "class": c.label,
                "rows": c.rows,
                "correct": c.correct,
                "precision": c.precision,
                "recall": c.recall,
            }
            for c in score.classes
        ],
        "new_labels": list(score.new_labels),
    }


def headline(score: Score | NumberScore) -> str:
    if isinstance(score, NumberScore):
        return f"RMSE {show_error(score, score.rmse)} on {plural(score.rows, 'row')}"
    return f"{score.correct:,} of {score.rows:,} right"


def show_error(score: NumberScore, error: float) -> str:
    return show_mean(error, score.baseline.rmse / 10)


def show_measure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:z.3f}"


def warning_lines(warnings: Sequence[str], width: int) -> list[Text]:
    return [each for warning in warnings for each in wrap((f"! {warning}", style.WARNING), width, 2)]


def flattery_lines(flattery: Sequence[Flattery], width: int) -> list[Text]:
    """For the app, where `f` takes the first cure."""
    first = next((each for each in flattery if each.ignore or each.split_by), None)
    return warning_lines([each.fault + f"; f {each.cure}" * (each is first) for each in flattery], width)


def score_lines(
    title: str, score: Score | NumberScore, width: int = 100, interval: tuple[float, float] | None = None
) -> list[Text]:
    """`interval` stands for the score's own, where rows were tested more than once."""
    if isinstance(score, NumberScore):
        rows = [
            [name, show_error(score, each.rmse), show_error(score, each.mae), show_measure(each.r2)]
            for name, each in (("the model", score), ("the training mean", score.baseline))
        ]
        errors = table(rows, "<>>>", header=("guessing by", "RMSE", "MAE", "R²"), width=width)
        return [*wrap(line((title, style.STRONG), f": {headline(score)}"), width), line(), *errors]
    low, high = interval or score.interval
    lines = wrap(
        line((title, style.STRONG), f": {headline(score)}, ", (percent(score.accuracy), style.KEY)), width
    )
    baseline = f"always guessing '{score.commonest.label}' gets {percent(score.baseline)}"
    lines += wrap((f"95% interval {percent(low)} to {percent(high)}; {baseline}", style.MUTED), width)
    if score.probabilities is not None:
        measures = (("AUC", score.auc), ("Brier", score.brier), ("kappa", score.kappa))
        lines += wrap(
            (" · ".join(f"{name} {show_measure(value)}" for name, value in measures), style.MUTED), width
        )
    if score.new_labels:
        new = plural(sum(each.rows for each in score.classes if each.label in score.new_labels), "row")
        lines += wrap((f"never seen in training: {listing(score.new_labels)} ({new})", style.WARNING), width)
    by_class = [
        [
            each.label,
            f"{each.correct:,} of {each.rows:,} right",
            percent(each.recall),
            percent(each.precision),
            show_measure(each.f1),
        ]
        for each in score.classes
    ]
    lines += [
        line(),
        *table(by_class, "<>>>>", header=("class", "", "recall", "precision", "F1"), width=width),
    ]
    return [*lines, line(), *_confusion(score, width)]


def _confusion(score: Score, width: int) -> list[Text]:
    labels, matrix = score.labels, score.confusion.tolist()
    if len(labels) <= MATRIX_CLASSES:
        rows: list[list[Part]] = [
            [
                actual,
                *((f"{n:,}", style.GOOD if i == j else "" if n else style.MUTED) for j, n in enumerate(row)),
            ]
            for i, (actual, row) in enumerate(zip(labels, matrix, strict=True))
        ]
        lines = table(rows, "<" + ">" * len(labels), header=("actual \\ predicted", *labels))
        if lines[0].cell_len <= width:
            return lines + (_two_class_errors(score, width) if len(labels) == 2 else [])
    errors = [(n, i, j) for i, row in enumerate(matrix) for j, n in enumerate(row) if n and i != j]
    worst = [[labels[i], labels[j], f"{n:,}"] for n, i, j in sorted(errors, key=lambda e: -e[0])[:10]]
    return table(worst, "<<>", header=("actual", "taken for", "rows"), width=width) if worst else []


def _two_class_errors(score: Score, width: int) -> list[Text]:
    yes = score.positive
    wrongly_yes, wrongly_no = int(score.confusion[1 - yes, yes]), int(score.confusion[yes, 1 - yes])
    errors = f"{plural(wrongly_yes, 'false positive')}, {plural(wrongly_no, 'false negative')}"
    return wrap(line(errors, (f" (positive is '{score.labels[yes]}')", style.MUTED)), width)
