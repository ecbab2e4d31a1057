"""Curves as numbers, apart from how they are drawn."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.errors import UserError
from whyso.evaluation.measures import NumberScore, Score
from whyso.evaluation.thresholds import Outcomes, Thresholds

MAX_POINTS = 2000
BINS, LIFT_ROWS = 10, 30


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Floats
    y: Floats

    def points(self) -> list[list[float]]:
        return np.column_stack([self.x, self.y]).tolist()  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class Curve:
    title: str
    x_label: str
    y_label: str
    held_out: Series
    training: Series | None = None
    guide: Series | None = None  # what chance or perfection would draw
    kind: Literal["line", "scatter", "log line"] = "line"


def curve_of(name: str, score: Score | NumberScore) -> Curve:
    """`roc`, `precision`, `lift` or `calibration`. For numbers, `roc` is predicted against actual."""
    if isinstance(score, NumberScore):
        return _of_numbers(name, score)
    if score.probabilities is None:
        raise UserError("too many rows and classes to keep their probabilities; try `sample`")
    label, positive = score.labels[score.positive], score.actual == score.positive
    if name == "calibration":
        said = score.probabilities[:, score.positive]
        return _calibration(said, positive.astype(float), f"probability of {label}", "actual rate", (0, 1))
    if positive.all() or not positive.any():
        raise UserError(f"this curve needs test rows that are '{label}', and some that are not")
    table = Thresholds.of(score)
    hits, alarms = table.true_positives, table.false_positives
    if len(hits) > MAX_POINTS:
        kept = np.unique(np.searchsorted(hits + alarms, np.linspace(0, score.rows, MAX_POINTS)))
        hits, alarms = hits[kept], alarms[kept]
    if name == "roc":
        found, chance = _held_out(alarms / alarms[-1], hits / hits[-1]), _guide("chance", (0, 1), (0, 1))
        return Curve(f"ROC of {label}", "false positive rate", "recall", found, guide=chance)
    chosen, rate = (hits + alarms)[1:], float(positive.mean())
    precision = hits[1:] / chosen
    if name == "precision":
        found, chance = _held_out(hits[1:] / hits[-1], precision), _guide("chance", (0, 1), (rate, rate))
        return Curve(f"Precision and recall of {label}", "recall", "precision", found, guide=chance)
    return _lift(f"Lift of {label}", chosen, precision / rate)


def point_on(name: str, outcomes: Outcomes) -> tuple[float, float] | None:
    """Where one threshold lies on a curve, if the curve is of thresholds."""
    recall, chosen = outcomes.recall, outcomes.chosen
    x, y = {
        "roc": (outcomes.false_positive_rate, recall),
        "precision": (recall, outcomes.precision),
        "lift": (chosen, recall / chosen if chosen and recall is not None else None),
    }.get(name, (None, None))
    return None if x is None or y is None else (x, y)


def _of_numbers(name: str, score: NumberScore) -> Curve:
    actual, predicted = score.actual, score.predicted
    if name == "roc":
        step, ends = score.rows // MAX_POINTS + 1, (actual.min(), actual.max())
        found, exact = _held_out(actual[::step], predicted[::step]), _guide("exact", ends, ends)
        return Curve("Predicted against actual", "actual", "predicted", found, guide=exact, kind="scatter")
    if name == "calibration":
        return _calibration(predicted, actual, "predicted", "actual mean", (predicted.min(), predicted.max()))
    if name == "precision":
        raise UserError("precision and recall are of classes, and the target is a number")
    if actual.min() < 0 or not actual.any():
        raise UserError("lift is a multiple of the mean, and so needs a target that is never negative")
    _, places = np.unique(-predicted, return_inverse=True)
    rows, sums = np.cumsum(np.bincount(places)), np.cumsum(np.bincount(places, actual))
    kept = np.unique(np.searchsorted(rows, np.linspace(0, score.rows, MAX_POINTS)))
    return _lift("Lift", rows[kept], (sums / rows)[kept] / actual.mean())


def _lift(title: str, rows: Ints, lift: Floats) -> Curve:
    """It starts once enough rows are chosen for their rate to mean something."""
    enough = rows >= min(LIFT_ROWS, rows[-1] / 20)
    chosen, lift, chance = rows[enough] / rows[-1], lift[enough], _guide("chance", (0, 1), (1, 1))
    return Curve(title, "share of rows, highest first", "lift", _held_out(chosen, lift), guide=chance)


def _calibration(
    said: Floats, actual: Floats, x_label: str, y_label: str, ends: tuple[float, float]
) -> Curve:
    """In tenths of the rows by what was predicted; rows that were told the same stay together."""
    bins = np.searchsorted(np.quantile(said, np.linspace(0, 1, BINS + 1)[1:-1]), said)
    rows = np.bincount(bins)
    x, y = (np.bincount(bins, each)[rows > 0] / rows[rows > 0] for each in (said, actual))
    return Curve("Calibration", x_label, y_label, _held_out(x, y), guide=_guide("exact", ends, ends))


def _held_out(x: Floats, y: Floats) -> Series:
    return Series("held-out", x, y)


def _guide(name: str, x: tuple[float, float], y: tuple[float, float]) -> Series:
    return Series(name, np.array(x, float), np.array(y, float))
