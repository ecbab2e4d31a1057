"""Where files meet trees: an experiment on opened files, and a saved model with the rows to try it on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from whyso.errors import UserError
from whyso.evaluation.splits import split_by
from whyso.options import Options
from whyso.progress import Progress
from whyso.reading.checksums import NAMED_FILES
from whyso.reading.matching import read_like
from whyso.reading.opening import OpenTable, open_table
from whyso.reading.replacing import check_maps
from whyso.reading.request import Request
from whyso.reading.sheet import Sheet
from whyso.reading.sources import Source, find_sources
from whyso.tables.conditions import select_rows
from whyso.trees.batch import Batch
from whyso.trees.experiment import Experiment
from whyso.trees.model import Model
from whyso.trees.model_file import parse_model
from whyso.trees.params import TreeParams
from whyso.trees.predict import grown_on


def experiment_of(opened: OpenTable, request: Request) -> Experiment:
    params, holdout = TreeParams.of(request.settings), request.settings.get("holdout")
    request.check_holdout(holdout)
    dataset = opened.require_dataset()
    return Experiment.of(opened.table, dataset, params, opened.test, holdout, **split_by(request.settings))


def with_origin(model: Model, request: Request) -> Model:
    """The model with the name and the checksum of its files."""
    sources = request.sources()
    names = [Path(source.name).name for source in sources[:NAMED_FILES]]
    if len(sources) > NAMED_FILES:
        names.append("…")
    return replace(
        model, origin=replace(model.origin, name=", ".join(names), sha256=request.checksums.of(sources))
    )


def load_model(file: str) -> Model:
    source = find_sources([file])[0]
    return parse_model(source.read(), source.name)


def predict_files(
    model: Model, sources: Sequence[Source], options: Options, progress: Progress
) -> tuple[Batch, Callable[[], Sheet]]:
    table, cells = read_like(sources, model.schema, options, progress)
    check_maps(options, table.mapped)
    return Batch(model.tree, select_rows(table, options)), cells


def with_target_of(model: Model, request: Request) -> Request:
    numeric = (*request.options.numeric, *[model.target] * model.tree.numeric)
    return request.with_options(target=model.target, numeric=numeric)


def experiment_for(model: Model, request: Request, progress: Progress) -> Experiment:
    """The request's table under a model's settings, if the model was grown on it."""
    opened = open_table(replace(with_target_of(model, request), tests=()), progress)
    experiment = Experiment.of(
        opened.table, opened.require_dataset(), model.grown_with, holdout=model.holdout, **model.split_by
    )
    if not grown_on(model.tree_for(experiment.training), experiment.training):
        raise UserError(f"{opened.table.name}: the working needs the rows that the tree was grown on")
    return experiment
