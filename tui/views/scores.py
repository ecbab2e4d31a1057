"""Accuracy, the confusion matrix and each class's score; and the errors of numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rich.text import Text

from whyso.errors import listing, plural
from whyso.evaluation.measures import NumberScore, Score
from whyso.scoring.flattery import Flattery
from whyso.trees.params import costs_of
from whyso.trees.stats import show_mean
from whyso.tui.views import style
from whyso.tui.views.layout import percent, table, wrap
from whyso.tui.views.safe import Part, line

MATRIX_CLASSES, LISTED_MISTAKES = 12, 10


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
    """For the app, where `F` takes the first cure."""
    first = next((each for each in flattery if each.ignore or each.split_by), None)
    warnings = [f"{each.fault}; F {each.cure}" if each is first else each.fault for each in flattery]
    return warning_lines(warnings, width)


def cost_sentence(score: Score | NumberScore, cost: str | None) -> str:
    """What the mistakes cost under `FP:FN`, beside giving every row one answer. Empty with no `cost`."""
    if cost is None or isinstance(score, NumberScore):
        return ""
    false_positive, false_negative = costs_of(cost)
    yes, no = score.positive, 1 - score.positive
    rows = score.confusion.sum(axis=1)
    own, all_no, all_yes = (
        f"{each:,.2f}".rstrip("0").rstrip(".")
        for each in (total_cost(score, cost), false_negative * rows[yes], false_positive * rows[no])
    )
    return (
        f"cost {own}; always '{score.labels[no]}' costs {all_no}, and always '{score.labels[yes]}' {all_yes}"
    )


def total_cost(score: Score, cost: str) -> float:
    false_positive, false_negative = costs_of(cost)
    yes, no = score.positive, 1 - score.positive
    return float(false_positive * score.confusion[no, yes] + false_negative * score.confusion[yes, no])


def score_lines(
    title: str,
    score: Score | NumberScore,
    width: int = 100,
    interval: tuple[float, float] | None = None,
    cost: str | None = None,
) -> list[Text]:
    """`interval` stands for the score's own, where rows were tested more than once. `cost` is `FP:FN`."""
    heading = line((title, style.STRONG), f": {headline(score)}")
    if isinstance(score, NumberScore):
        return [*wrap(heading, width), line(), *_error_table(score, width)]
    paragraphs: list[Part] = [line(heading, ", ", (percent(score.accuracy), style.KEY))]
    if cost:
        paragraphs.append((cost_sentence(score, cost), style.KEY))
    low, high = interval or score.interval
    baseline = f"always guessing '{score.commonest.label}' gets {percent(score.baseline)}"
    paragraphs.append((f"95% interval {percent(low)} to {percent(high)}; {baseline}", style.MUTED))
    if score.probabilities is not None:
        auc, brier, kappa = map(show_measure, (score.auc, score.brier, score.kappa))
        paragraphs.append((f"AUC {auc} · Brier {brier} · kappa {kappa}", style.MUTED))
    if score.new_labels:
        rows = plural(sum(each.rows for each in score.classes if each.label in score.new_labels), "row")
        paragraphs.append((f"never seen in training: {listing(score.new_labels)} ({rows})", style.WARNING))
    lines = [each for paragraph in paragraphs for each in wrap(paragraph, width)]
    return [*lines, line(), *_class_table(score, width), line(), *_confusion(score, width)]


def _error_table(score: NumberScore, width: int) -> list[Text]:
    rows = [
        [name, show_error(score, each.rmse), show_error(score, each.mae), show_measure(each.r2)]
        for name, each in (("the model", score), ("the training mean", score.baseline))
    ]
    return table(rows, "<>>>", header=("guessing by", "RMSE", "MAE", "R²"), width=width)


def _class_table(score: Score, width: int) -> list[Text]:
    rows = [
        [
            each.label,
            f"{each.correct:,} of {each.rows:,} right",
            percent(each.recall),
            f"{each.correct:,} of {each.predicted:,} said",
            percent(each.precision),
            show_measure(each.f1),
        ]
        for each in score.classes
    ]
    lines = table(rows, "<>>>>>", header=("class", "", "recall", "", "precision", "F1"))
    if lines[0].cell_len <= width:
        return lines
    without_said = [[*row[:3], *row[4:]] for row in rows]
    return table(without_said, "<>>>>", header=("class", "", "recall", "precision", "F1"), width=width)


def _confusion(score: Score, width: int) -> list[Text]:
    """The matrix if it fits, and else the commonest mistakes."""
    if len(score.labels) <= MATRIX_CLASSES and (matrix := _matrix(score))[0].cell_len <= width:
        return [*matrix, *_two_class_errors(score, width)] if len(score.labels) == 2 else matrix
    mistakes = score.confusion * (1 - np.eye(len(score.labels), dtype=int))
    commonest = np.argsort(-mistakes, axis=None, kind="stable")[:LISTED_MISTAKES]
    rows = [
        [score.labels[actual], score.labels[predicted], f"{mistakes[actual, predicted]:,}"]
        for actual, predicted in zip(*np.unravel_index(commonest, mistakes.shape), strict=True)
        if mistakes[actual, predicted]
    ]
    return table(rows, "<<>", header=("actual", "taken for", "rows"), width=width) if rows else []


def _matrix(score: Score) -> list[Text]:
    def cell(count: int, is_right: bool) -> Part:
        if is_right:
            return f"{count:,}", style.GOOD
        return f"{count:,}", "" if count else style.MUTED

    rows: list[list[Part]] = [
        [score.labels[actual], *(cell(count, predicted == actual) for predicted, count in enumerate(counts))]
        for actual, counts in enumerate(score.confusion.tolist())
    ]
    return table(rows, "<" + ">" * len(score.labels), header=("actual \\ predicted", *score.labels))


def _two_class_errors(score: Score, width: int) -> list[Text]:
    yes = score.positive
    wrongly_yes, wrongly_no = int(score.confusion[1 - yes, yes]), int(score.confusion[yes, 1 - yes])
    errors = f"{plural(wrongly_yes, 'false positive')}, {plural(wrongly_no, 'false negative')}"
    return wrap(line(errors, (f" (positive is '{score.labels[yes]}')", style.MUTED)), width)
