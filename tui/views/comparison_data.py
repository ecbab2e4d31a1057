"""Results and curves as JSON and CSV."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from whyso.evaluation.curves import Curve
from whyso.evaluation.measures import NumberScore
from whyso.scoring.results import Failure, Result, Verdict
from whyso.tables.writing import csv_text
from whyso.tui.views.flags import with_flags
from whyso.tui.views.scores import score_json
from whyso.workspace.marking import Mark

Record = dict[str, Any]
CLASS_MEASURES = ("correct", "accuracy", "kappa", "brier", "auc", "f1")
NUMBER_MEASURES = ("rmse", "mae", "r2")


def result_json(result: Result | Failure, verdict: Verdict | None, numeric: bool) -> Record:
    """One that failed has the same keys, empty, and its `error`."""
    record = {
        "name": result.name,
        "rows": None,
        **dict.fromkeys(NUMBER_MEASURES if numeric else CLASS_MEASURES),
    }
    record |= dict.fromkeys(("low", "high", "leaves", "folds", "p", "verdict", "sample", "curve", "error"))
    if isinstance(result, Failure):
        return record | {"error": with_flags(result.reason)}
    score, (low, high) = result.score, result.interval
    measures = NUMBER_MEASURES if isinstance(score, NumberScore) else CLASS_MEASURES
    return record | {
        **{name: getattr(score, name) for name in ("rows", *measures)},
        **({} if result.costs is None else {"cost": result.cost}),
        "low": low,
        "high": high,
        "leaves": result.leaves,
        "folds": result.folds.tolist(),
        "p": verdict and verdict.p,
        "verdict": verdict and verdict.word,
        "sample": result.sample,
        **({} if isinstance(score, NumberScore) else {"confusion": score_json(score)["confusion"]}),
    }


def mark_json(mark: Mark) -> Record:
    model = mark.model
    return {
        "target": model and model.target,
        "data": (model and model.origin.name) or None,
        "sha256": (model and model.origin.sha256) or None,
        "edits": mark.edits,
    }


def curve_json(curve: Curve) -> Record:
    return {"curve": curve.held_out.points()} | (
        {"training_curve": curve.training.points()} if curve.training else {}
    )


def records_csv(records: Sequence[Record]) -> str:
    """Of what fits in a cell."""
    nested = ("folds", "curve", "training_curve", "confusion")
    flat = [{name: value for name, value in each.items() if name not in nested} for each in records]
    return csv_text(pl.DataFrame(flat, infer_schema_length=None))


def curves_csv(curves: Mapping[str, Curve]) -> str:
    """A line for each point of each learner's curve."""
    first = next(iter(curves.values()))
    frames = [
        pl.DataFrame({"learner": name, "rows": series.name, first.x_label: series.x, first.y_label: series.y})
        for name, curve in curves.items()
        for series in (curve.held_out, curve.training)
        if series
    ]
    return csv_text(pl.concat(frames))
