"""`whyso score`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from whyso.errors import UserError
from whyso.options import Options
from whyso.reading.request import Request
from whyso.scoring.names import CURVES, LEARNERS, usual_learners
from whyso.trees.params import DECISION, TreeParams
from whyso.tui.commands import declare, output, reporting
from whyso.tui.commands.tree import open_experiment, refuse_growing, tree_options, with_seed

if TYPE_CHECKING:
    from whyso.progress import Progress
    from whyso.scoring.comparison import Comparison
    from whyso.scoring.results import Failure, Result
    from whyso.tui.views.score_sheet import ScoreSheet

PLOT_WIDTH, PLOT_HEIGHT = 72, 16


@declare.command("score", example="whyso score weather-nominal --learner oner --learner bayes", blas=False)
@declare.files_argument
@click.option(
    "--learner",
    "learners",
    multiple=True,
    type=click.Choice([*LEARNERS], case_sensitive=False),
    metavar="NAME",
    help=f"Score this one; the rest are set against the first. One of {', '.join(LEARNERS)}.",
)
@click.option(
    "--model", "models", multiple=True, metavar="MODEL", help="Score a saved tree, or a folder of them."
)
@tree_options
@declare.cv_option
@click.option("--repeats", type=click.IntRange(1, 1000), metavar="R", help="Draw the splits R times.")
@click.option("--curve", type=click.Choice([*CURVES]), help="Plot this for each learner.")
@reporting.format_option("working", "csv", about="CSV has the scores or, with --curve, its points.")
@declare.json_option
def score(
    files: tuple[str, ...],
    options: Options,
    tests: tuple[str, ...],
    learners: tuple[str, ...],
    models: tuple[str, ...],
    curve: str | None,
    form: str,
    as_json: bool,
    **settings: Any,
) -> None:
    """Compare learners on the same splits (10 folds by default), or mark saved trees."""
    report = reporting.wants_report(form, as_json)
    if settings["cv"] and (tests or settings["holdout"]):
        raise UserError(f"give `cv` or `{'test' if tests else 'holdout'}`, not both")
    request = Request.of(files, options, tests, **settings)
    with output.showing_progress() as progress:
        if models:
            refuse_growing({**settings, "learner": learners or None})
            outcome = _mark(models, request, progress)
        else:
            request = with_seed(request if tests else _own_plan(request))
            outcome = _compare(learners, request, progress)
        outcome = _with_curves(outcome, curve, progress) if curve else outcome
    if as_json:
        heads = {"plan": outcome.plan, "positive": outcome.positive}
        output.emit_json({**heads, "learners": _records(outcome), "warnings": outcome.warnings})
    elif report:
        from whyso.tui.reports.scores import scores_report

        command = reporting.typed_command(seed=request.settings.get("seed"))
        with output.showing_progress() as progress:
            made = scores_report(request, outcome, command, progress)
        reporting.emit_report(made, form)
    elif form == "csv":
        from whyso.tui.views.comparison_data import curves_csv, records_csv

        output.emit_file(curves_csv(outcome.curves) if curve else records_csv(_records(outcome)))
        output.note(*outcome.warnings, prefix="warning")
    else:
        _print(outcome, form == "working")


def _own_plan(request: Request) -> Request:
    """A plan that is asked for takes the place of a sample's test file."""
    asked = request.settings.keys() & {"cv", "repeats", "time_column", "keep_together"}
    return replace(request, tests=()) if asked else request


def _compare(learners: tuple[str, ...], request: Request, progress: "Progress") -> "ScoreSheet":
    from whyso.scoring.comparison import Comparison
    from whyso.scoring.flattery import find_flattery
    from whyso.tui.views.flags import with_flags
    from whyso.tui.views.score_sheet import ScoreSheet

    settings = request.settings
    _ = TreeParams.of(settings)  # a wrong parameter is refused before the wait
    experiment, _schema = open_experiment(request, progress)
    comparison = Comparison.of(experiment, settings.get("cv"), settings.get("repeats", 1))
    output.note(*comparison.notes)
    numeric = experiment.dataset.numeric
    results = [
        comparison.score(name, progress) for name in dict.fromkeys(learners or usual_learners(numeric))
    ]
    _require_one(results)
    warnings = [*map(with_flags, find_flattery(experiment, comparison, None, progress))]
    return ScoreSheet.of(comparison, results, warnings)


def _mark(models: tuple[str, ...], request: Request, progress: "Progress") -> "ScoreSheet":
    from whyso.tui.views.score_sheet import ScoreSheet
    from whyso.workspace.marking import mark, typical

    marks = mark(models, request, {name: request.settings.get(name) for name in DECISION}, progress)
    results = [each.result for each in marks]
    _require_one(results)
    output.note(*dict.fromkeys(note for each in marks for note in each.notes))
    usual = typical(marks)
    assert usual and usual.model
    tree, plan = usual.model.tree, f"tested on {Path(usual.table).name}"
    seen = sum(each.has_seen_rows for each in marks)
    warning = (
        f"{seen:,} of the {len(marks):,} models grew on this very file, so their scores are of rows they saw"
    )
    return ScoreSheet(
        plan, tree.decision.positive, tree.numeric, results, None, marks, [warning] * bool(seen)
    )


def _require_one(results: "list[Result | Failure]") -> None:
    from whyso.scoring.results import Failure

    failures = [each for each in results if isinstance(each, Failure)]
    if len(failures) == len(results):
        raise UserError(f"{failures[0].name}: {failures[0].reason}")


def _with_curves(outcome: "ScoreSheet", name: str, progress: "Progress") -> "ScoreSheet":
    """It is an error only if no learner has such a curve."""
    from whyso.scoring.curves import curve
    from whyso.scoring.results import Result

    curves, refusals = {}, []
    for result in outcome.results:
        try:
            if isinstance(result, Result):
                curves[result.name] = curve(name, result, outcome.comparison, progress)
        except UserError as error:
            refusals.append(error)
    if not curves:
        raise refusals[0]
    return replace(outcome, curves=curves)


def _records(outcome: "ScoreSheet") -> list[dict[str, Any]]:
    from whyso.scoring.results import verdicts
    from whyso.tui.views.comparison_data import curve_json, mark_json, result_json

    records = []
    for i, (result, verdict) in enumerate(zip(outcome.results, verdicts(outcome.results), strict=True)):
        record = {"name": result.name, **(mark_json(outcome.marks[i]) if outcome.marks else {})}
        record |= result_json(result, verdict, outcome.numeric)
        records.append(record | (curve_json(curve) if (curve := outcome.curves.get(result.name)) else {}))
    return records


def _print(outcome: "ScoreSheet", working: bool) -> None:
    from whyso.tui.views import style
    from whyso.tui.views.plot import plot_lines
    from whyso.tui.views.safe import line
    from whyso.tui.views.score_sheet import sheet_lines

    width = output.width()
    output.emit(sheet_lines(outcome, width))
    for name, curve in outcome.curves.items():
        plot = plot_lines(curve, min(width, PLOT_WIDTH), PLOT_HEIGHT, ascii_only=output.ascii_only)
        output.emit([line(), line((name, style.STRONG), f" · {curve.title}"), *plot])
    for result in outcome.scored if working else ():
        _print_working(result, outcome.comparison, width)


def _print_working(result: "Result", comparison: "Comparison | None", width: int) -> None:
    from whyso.scoring.working import working_of
    from whyso.tui.views.learner_working import working_lines
    from whyso.tui.views.safe import line
    from whyso.tui.views.scores import score_lines

    output.emit([line(), *score_lines(result.name, result.score, width, result.interval)])
    if comparison:
        with output.showing_progress() as progress:
            working = working_of(result.name, comparison, progress)
        output.emit([line(), *working_lines(working, width)])
