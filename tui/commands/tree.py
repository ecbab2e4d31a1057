"""`whyso tree`."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from whyso.errors import UserError
from whyso.options import Options
from whyso.reading.request import Request
from whyso.trees.export_options import DIALECTS, RETURNS
from whyso.trees.params import (
    AUTO_ROWS,
    CONFIDENCE,
    CRITERIA,
    DECISION,
    PRESETS,
    TreeParams,
    draw_seed,
    lacks_seed,
)
from whyso.tui.commands import declare, output, reporting
from whyso.tui.reports import REPORT_FORMATS
from whyso.tui.views.flags import with_flags

if TYPE_CHECKING:
    from whyso.progress import Progress
    from whyso.scoring.scored_tree import ScoredTree
    from whyso.tables.schema import Schema
    from whyso.trees.experiment import Experiment

FILE_FORMATS = ("python", "sql", "dot", "svg")
LARGE_FILE = 2_000_000
preset_option = click.option(
    "--preset",
    type=click.Choice([*PRESETS]),
    help=f"How to grow it. [default: auto; id3 under {AUTO_ROWS} rows]",
)
criterion_option = click.option("--criterion", type=click.Choice([*CRITERIA]), help="What ranks the splits.")
threshold_option = click.option(
    "--threshold", type=click.FloatRange(0, 1), metavar="P", help="Answer positive from this probability."
)


def tree_options(function: Callable[..., None]) -> Callable[..., None]:
    """The options that say how a tree grows, how it answers, and what tests it."""

    def whole(name: str, least: int, about: str) -> declare.Decorator:
        return click.option(name, type=click.IntRange(least), metavar="N", help=about)

    for option in reversed(
        [
            preset_option,
            criterion_option,
            declare.seed_option,
            whole("--max-leaves", 1, "The best tree with at most N leaves."),
            whole("--max-depth", 0, "At most N splits on a path."),
            whole("--min-leaf", 1, "At least N rows in a leaf."),
            click.option(
                "--confidence",
                type=float,
                metavar="CF",
                help=f"For c45: lower prunes more. [default: {CONFIDENCE}]",
            ),
            click.option("--unpruned", is_flag=True, help="For c45: do not prune."),
            click.option("--balance", is_flag=True, help="Weigh the classes equally."),
            click.option(
                "--positive",
                metavar="CLASS",
                help="The class whose rate matters. [default: yes, or the rarer]",
            ),
            threshold_option,
            click.option(
                "--cost", metavar="FP:FN", help="Set the threshold by the costs of the two mistakes."
            ),
            declare.test_option,
            declare.holdout_option,
            declare.time_column_option,
            declare.keep_together_option,
        ]
    ):
        function = option(function)
    return function


def with_seed(request: Request) -> Request:
    """A seed is drawn, and shown, if the preset needs one."""
    if lacks_seed(request.settings):
        request = request.with_settings(seed=(seed := draw_seed()))
        if request.options.sample and request.options.sample_seed is None:
            request = request.with_options(sample_seed=seed)
        output.note(f"drew `seed={seed}`")
    return request


def open_experiment(request: Request, progress: "Progress") -> tuple["Experiment", "Schema"]:
    """Read the files, and pass on the reader's notes."""
    from whyso.reading.opening import open_table
    from whyso.trees.kernels.engine import warm_up
    from whyso.workspace.tree_files import experiment_of

    files = [source.path for source in request.sources() if source.path and source.path.is_file()]
    if sum(path.stat().st_size for path in files) > LARGE_FILE:
        warm_up()
    opened = open_table(request, progress)
    experiment = experiment_of(opened, request)
    output.note(*opened.notes)
    return experiment, opened.schema


@declare.command("tree", example="whyso tree weather-numeric --format working", blas=False)
@declare.files_argument
@tree_options
@declare.cv_option
@click.option("--save", type=Path, metavar="MODEL", help="Save the tree for whyso predict.")
@click.option("--model", metavar="MODEL", help="Print, score or export a saved tree, and grow none.")
@reporting.format_option("working", "rules", "segments", *FILE_FORMATS, about="How to print it.")
@click.option("--returns", type=click.Choice(RETURNS), help="What Python or SQL gives. [default: label]")
@click.option("--dialect", type=click.Choice(DIALECTS), help="The database that is to run the SQL.")
@declare.json_option
def tree(
    files: tuple[str, ...],
    options: Options,
    tests: tuple[str, ...],
    cv: int | None,
    save: Path | None,
    model: str | None,
    form: str,
    returns: str | None,
    dialect: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Grow a decision tree, score it, and print or save it."""
    from whyso.saving import check_destination, save_file

    report = reporting.wants_report(form, as_json)
    if save:
        check_destination(save, model=True)
    request = Request.of(files, options, tests, **settings)
    with output.showing_progress() as progress:
        if model:
            refuse_growing({**settings, "cv": cv})
            outcome = _open(model, request, settings, form, progress)
        else:
            request = with_seed(request)
            outcome = _grow(request, cv, progress)

    from whyso.trees.export import FORMATS, exported
    from whyso.trees.model_file import model_text
    from whyso.workspace.tree_files import with_origin

    lines = exported(outcome.model, form if form in FORMATS else "text", returns, dialect)
    if save:
        save_file(save, model_text(outcome.model if model else with_origin(outcome.model, request)))
    if as_json:
        output.emit_json(_json(outcome))
    elif report:
        from whyso.tui.reports.tree import tree_report

        command = reporting.typed_command(seed=request.settings.get("seed"))
        with output.showing_progress() as progress:
            made = tree_report(request, outcome, command, progress, cv=cv, model=model and Path(model))
        reporting.emit_report(made, form)
    elif form in FILE_FORMATS:
        from whyso.tui.views.scores import headline

        output.emit_file("\n".join(lines) + "\n")
        output.note(*(f"{title}: {headline(score)}" for title, score in outcome.scores.values()))
        output.note(*_warnings(outcome), prefix="warning")
    else:
        output.emit_plain(() if form == "segments" else lines)
        _print(outcome, form)


def _grow(request: Request, cv: int | None, progress: "Progress") -> "ScoredTree":
    from whyso.evaluation.splits import split_by
    from whyso.scoring.scored_tree import ScoredTree
    from whyso.trees.fit import choose_engine
    from whyso.trees.model import Model

    if (by := split_by(request.settings)) and not (cv or "holdout" in request.settings):
        raise UserError(f"`{next(iter(by))}` says how to split the rows; give `holdout` or `cv` with it")
    _ = TreeParams.of(request.settings)  # a wrong parameter is refused before the wait,
    experiment, schema = open_experiment(request, progress)
    _ = experiment.test_set  # and so is a test file that cannot be scored
    grown = experiment.fit(
        progress, choose_engine(experiment.training, experiment.params, progress, 1 + (cv or 0))
    )
    model = Model.of(experiment, grown, schema).counted_on(experiment.training)
    outcome = ScoredTree.of(model, experiment, cv, progress)
    output.note(*outcome.notes)
    return outcome


def refuse_growing(settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        if value is not None and value is not False and name not in (*DECISION, "seed"):
            raise UserError(f"`{name}` is for growing a tree, and `model` opens one that is grown already")


def _open(
    file: str, request: Request, settings: dict[str, Any], form: str, progress: "Progress"
) -> "ScoredTree":
    """It is scored on the test files if there are any, and else on the table, if that has the target."""
    from whyso.scoring.scored_tree import ScoredTree
    from whyso.workspace.tree_files import experiment_for, load_model, predict_files

    model = load_model(file).deciding(**settings)
    batch, _ = predict_files(model, request.test_sources() or request.sources(), request.options, progress)
    output.note(*batch.notes)
    labelled = request.tests or batch.table.has(model.target_column.name)
    held = model.test_set(batch.table) if labelled else None
    scores = {"test": (batch.table.name, held.score(model.tree))} if held else {}
    experiment = experiment_for(model, request, progress) if form == "working" else None
    if form in REPORT_FORMATS:
        with suppress(UserError):  # on other rows than its own, a report goes without the working
            experiment = experiment_for(model, request, progress)
        if experiment and not request.tests:  # its own rows would flatter it, but for those it held out
            own = replace(model, tree=model.tree_for(experiment.training))
            return ScoredTree.of(own, experiment, None, progress)
    return ScoredTree(model, held, experiment, scores, notes=batch.notes)


def _warnings(outcome: "ScoredTree") -> list[str]:
    return [*map(with_flags, outcome.flattery)]


def _print(outcome: "ScoredTree", form: str) -> None:
    from whyso.progress import Progress
    from whyso.trees.segments import importance, segments
    from whyso.tui.views.safe import line
    from whyso.tui.views.scores import score_lines, warning_lines
    from whyso.tui.views.segments import importance_lines, segment_lines
    from whyso.tui.views.trees import full_working, summary_lines

    model, experiment, width = outcome.model, outcome.experiment, output.width()
    if form == "working" and experiment:
        output.emit(full_working(experiment, model.tree_for(experiment.training), width, Progress()))
    if form == "segments":
        output.emit(segment_lines(model.tree, segments(model.tree, outcome.held), model.target, width))
        output.emit([line(), *importance_lines(importance(model.tree, model.params.criterion), width)])
    output.emit([line(), *summary_lines(model)])
    for title, score in outcome.scores.values():
        output.emit([line(), *score_lines(title, score, width)])
    if outcome.flattery:
        output.emit([line(), *warning_lines(_warnings(outcome), width)])


def _json(outcome: "ScoredTree") -> dict[str, Any]:
    from whyso.trees.segments import importance
    from whyso.tui.views.scores import score_json
    from whyso.tui.views.trees import rules_json, why_preset

    model, tree = outcome.model, outcome.model.tree
    fit = {"r2": tree.training_fit} if tree.numeric else {"correct": model.correct}
    shares = importance(tree, model.params.criterion)
    return {
        "target": model.target,
        "preset": model.preset,
        "why_preset": why_preset(model.params, model.preset) or None,
        "seed": model.params.seed,
        "positive": tree.decision.positive,
        "threshold": tree.decision.threshold,
        "root": tree.column(0).name if len(tree) > 1 else None,
        "nodes": len(tree),
        "leaves": tree.leaves,
        "depth": tree.height,
        "training": {"rows": round(tree.rows[0]), **fit},
        "rules": rules_json(tree),
        "importance": [{"attribute": name, "share": share} for name, share in shares],
        **dict.fromkeys(("test", "cv")),
        **{name: score_json(score) for name, (_, score) in outcome.scores.items()},
        "warnings": _warnings(outcome),
    }
