"""Accuracy, the confusion matrix and each class's score."""

from typing import TYPE_CHECKING, Any

from rich.text import Text

from whyso.errors import listing, plural
from whyso.tui.views import style
from whyso.tui.views.layout import percent, table, wrap
from whyso.tui.views.safe import Part, line

if TYPE_CHECKING:
    from whyso.evaluation.measures import Score

MATRIX_CLASSES = 12


def score_json(score: "Score") -> dict[str, Any]:
    low, high = score.interval
    matrix = zip(score.labels, score.confusion.tolist(), strict=True)
    return {
        "rows": score.rows,
        "correct": score.correct,
        "accuracy": score.accuracy,
        "low": low,
        "high": high,
        "baseline": score.baseline,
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


def score_lines(title: str, score: "Score", width: int = 100) -> list[Text]:
    low, high = score.interval
    headline = line((title, style.STRONG), f": {score.correct:,} of {score.rows:,} right, ")
    lines = wrap(line(headline, (percent(score.accuracy), style.KEY)), width)
    baseline = f"always guessing '{score.commonest.label}' gets {percent(score.baseline)}"
    lines += wrap((f"95% interval {percent(low)} to {percent(high)}; {baseline}", style.MUTED), width)
    if score.new_labels:
        rows = plural(sum(each.rows for each in score.classes if each.label in score.new_labels), "row")
        lines += wrap((f"never seen in training: {listing(score.new_labels)} ({rows})", style.WARNING), width)
    by_class = [
        [
            each.label,
            f"{each.correct:,} of {each.rows:,} right",
            percent(each.recall),
            percent(each.precision),
        ]
        for each in score.classes
    ]
    lines += [line(), *table(by_class, "<>>>", header=("class", "", "recall", "precision"), width=width)]
    return [*lines, line(), *_confusion(score, width)]


def _confusion(score: "Score", width: int) -> list[Text]:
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


def _two_class_errors(score: "Score", width: int) -> list[Text]:
    yes = score.positive
    wrongly_yes, wrongly_no = int(score.confusion[1 - yes, yes]), int(score.confusion[yes, 1 - yes])
    errors = f"{plural(wrongly_yes, 'false positive')}, {plural(wrongly_no, 'false negative')}"
    return wrap(line(errors, (f" (positive is '{score.labels[yes]}')", style.MUTED)), width)
