"""`whyso tree`."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from whyso.errors import UserError
from whyso.options import Options
from whyso.reading.request import Request
from whyso.reading.sources import Source
from whyso.trees.params import AUTO_ROWS, CRITERIA, PRESETS, draw_seed, lacks_seed
from whyso.tui.commands import declare, output

if TYPE_CHECKING:
    from whyso.evaluation.measures import Score
    from whyso.progress import Progress
    from whyso.tables.schema import Schema
    from whyso.trees.experiment import Experiment
    from whyso.trees.model import Model
    from whyso.trees.tree import Tree

FORMATS = ("text", "working", "rules", "python", "sql", "dot")
LARGE_FILE = 2_000_000
criterion_option = click.option("--criterion", type=click.Choice([*CRITERIA]), help="What ranks the splits.")


def tree_options(function: Callable[..., None]) -> Callable[..., None]:
    """The options that say how a tree grows and what tests it."""
    for option in reversed(
        [
            click.option("--preset", type=click.Choice([*PRESETS]), help="How to grow it. [default: auto]"),
            criterion_option,
            declare.seed_option,
            click.option(
                "--max-depth", type=click.IntRange(0), metavar="N", help="At most N splits on a path."
            ),
            click.option(
                "--min-leaf", type=click.IntRange(1), metavar="N", help="At least N rows in a leaf."
            ),
            click.option("--balance", is_flag=True, help="Weigh the classes equally."),
            declare.test_option,
            declare.holdout_option,
        ]
    ):
        function = option(function)
    return function


def with_seed(request: Request) -> Request:
    """A seed is drawn, and shown, if the preset needs one."""
    if lacks_seed(request.settings):
        request = request.with_settings(seed=draw_seed())
        output.note(f"drew `seed={request.settings['seed']}`")
    return request


def open_experiment(request: Request, progress: "Progress") -> tuple["Experiment", "Schema"]:
    """Read the files, and pass on the reader's notes."""
    from whyso.reading.opening import open_table
    from whyso.trees.kernels.engine import warm_up
    from whyso.workspace.tree_files import experiment_of

    if sum(path.stat().st_size for path in _files(request.sources())) > LARGE_FILE:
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
@click.option("--format", "form", type=click.Choice(FORMATS), default="text", help="How to print it.")
@declare.json_option
def tree(
    files: tuple[str, ...],
    options: Options,
    tests: tuple[str, ...],
    cv: int | None,
    save: Path | None,
    form: str,
    as_json: bool,
    **settings: Any,
) -> None:
    """Grow a decision tree, score it, and print or save it."""
    from whyso.store import write_atomically
    from whyso.trees.model import Model

    request = with_seed(Request.of(files, options, tests, **settings))
    if as_json and form != "text":
        raise UserError("give --json or --format, not both")
    if save and _is_data(save, request):
        raise UserError(f"{save}: --save would replace the data; give the model a name of its own")
    with output.showing_progress() as progress:
        experiment, schema = open_experiment(request, progress)
        _ = experiment.test_set  # a test file that cannot be scored is refused before the wait
        if settings["preset"] == "auto" and not experiment.prunes:
            output.note(f"under {AUTO_ROWS} rows, auto grows the id3 tree")
        grown = experiment.fit(progress)
        scores = {
            "test": experiment.score(grown),
            "cv": experiment.cross_validate(cv, progress)[0] if cv else None,
        }
    model = Model.of(experiment, grown, schema)
    if save:
        write_atomically(save, model.dumps().encode())
    if as_json:
        output.emit_json(_json(experiment, grown, scores))
    else:
        titles = {"test": "hold-out" if experiment.holdout else "test", "cv": f"{cv}-fold cross-validation"}
        _print(experiment, model, form, {titles[name]: score for name, score in scores.items() if score})


def _files(sources: list[Source]) -> list[Path]:
    return [source.path for source in sources if source.path and source.path.is_file()]


def _is_data(path: Path, request: Request) -> bool:
    """One of the inputs, or some other file that is neither named like a model nor holds one."""
    if not path.is_file():
        return False
    inputs = _files([*request.sources(), *request.test_sources()])
    return any(map(path.samefile, inputs)) or (path.suffix != ".json" and not _holds_model(path))


def _holds_model(path: Path) -> bool:
    from whyso.trees.model import FORMAT

    with suppress(OSError), path.open("rb") as file:
        start = file.read(100)
        return not start or FORMAT.encode() in start
    return False


def _print(experiment: "Experiment", model: "Model", form: str, scores: dict[str, "Score"]) -> None:
    from whyso.progress import Progress
    from whyso.trees.export import exported
    from whyso.tui.views.safe import line
    from whyso.tui.views.scores import score_lines
    from whyso.tui.views.trees import full_working, summary_lines

    tree, lines = model.tree, exported(model, "text" if form == "working" else form)
    if form in ("python", "sql", "dot"):
        output.emit_file("\n".join(lines) + "\n")
        output.note(
            *(f"{title}: {score.correct:,} of {score.rows:,} right" for title, score in scores.items())
        )
        return
    output.emit_plain(lines)
    if form == "working":
        output.emit(full_working(experiment, tree, output.width(), Progress()))
    output.emit([line(), *summary_lines(experiment, tree)])
    for title, score in scores.items():
        output.emit([line(), *score_lines(title, score, output.width())])


def _json(experiment: "Experiment", tree: "Tree", scores: dict[str, "Score | None"]) -> dict[str, Any]:
    from whyso.trees.conditions import paths
    from whyso.tui.views.scores import score_json

    split, rows = (tree.attribute >= 0).tolist(), tree.rows.tolist()
    return {
        "target": experiment.dataset.target.name,
        "preset": experiment.params.preset,
        "seed": experiment.params.seed,
        "root": tree.column(0).name if split[0] else None,
        "nodes": len(tree),
        "leaves": tree.leaves,
        "depth": tree.height,
        "training": {"rows": rows[0], "correct": tree.training_correct},
        "rules": [
            {"if": [*map(str, path.values())], "then": tree.label(node), "rows": rows[node]}
            for node, path in paths(tree)
            if not split[node]
        ],
        **{name: score and score_json(score) for name, score in scores.items()},
    }
