"""Where files meet trees: an experiment on opened files, a saved model, and its predictions for files."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from whyso.errors import UserError, plural
from whyso.evaluation.splits import split_by
from whyso.options import Options
from whyso.progress import Progress
from whyso.reading.header import distinct_names
from whyso.reading.matching import read_like
from whyso.reading.opening import OpenTable, open_table
from whyso.reading.request import Request
from whyso.reading.sheet import LINE, Sheet, check_maps
from whyso.reading.sources import PIECE, Source, find_sources
from whyso.tables.conditions import select_rows
from whyso.trees.batch import Batch
from whyso.trees.experiment import Experiment
from whyso.trees.model import Model
from whyso.trees.model_file import parse_model
from whyso.trees.params import TreeParams
from whyso.trees.predict import grown_on

NAMED_FILES = 5


def experiment_of(opened: OpenTable, request: Request) -> Experiment:
    params, holdout = TreeParams.of(request.settings), request.settings.get("holdout")
    request.check_holdout(holdout)
    dataset = opened.require_dataset()
    return Experiment.of(opened.table, dataset, params, opened.test, holdout, **split_by(request.settings))


def checksum(sources: Sequence[Source]) -> str:
    """The SHA-256 of the files, end to end."""
    digest = hashlib.sha256()
    for source in sources:
        with source.open() as stream:
            while piece := stream.read(PIECE):
                digest.update(piece)
    return digest.hexdigest()


def with_origin(model: Model, request: Request) -> Model:
    """The model with the name and the checksum of its files, which are read once more for that."""
    sources = request.sources()
    name = ", ".join(Path(source.name).name for source in sources[:NAMED_FILES]) + ", …" * (
        len(sources) > NAMED_FILES
    )
    return replace(model, origin=replace(model.origin, name=name, sha256=checksum(sources)))


def load_model(file: str) -> Model:
    source = find_sources([file])[0]
    return parse_model(source.read(), source.name)


def predict_files(
    model: Model, sources: Sequence[Source], options: Options, progress: Progress
) -> tuple[Batch, Sheet]:
    table, sheet = read_like(sources, model.schema, options, progress)
    check_maps(options, table.mapped)
    return Batch(model.tree, select_rows(table, options)), sheet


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


def require_known(batch: Batch) -> None:
    """Refuse rows that the tree could only guess at."""
    faults = []
    if len(unseen := np.flatnonzero(batch.unseen)):
        column, row = batch.tree.column(batch.nodes[unseen[0]]), int(batch.table.rows[unseen[0]])
        cell = column.show(batch.table.column(column.name).cell(row))
        faults.append(
            f"{plural(len(unseen), 'row')} met a value unseen in training, first '{cell}' in '{column.name}'"
        )
    for each in batch.tree.used:
        column = batch.table.column(batch.tree.attributes[each].name)
        faults += [f"{plural(column.unreadable, 'cell')} of '{column.name}' could not be read"] * bool(
            column.unreadable
        )
    if faults:
        raise UserError(
            f"{batch.table.name}: {'; '.join(faults)}; without `strict` they get the tree's best guess"
        )


def with_predictions(sheet: Sheet, batch: Batch, why: bool) -> pl.DataFrame:
    """The files' own cells, and then the new columns."""
    cells, added = sheet.frame().drop(LINE)[batch.table.rows], batch.columns(why)
    added.columns = distinct_names([*cells.columns, *added.columns])[cells.width :]
    if sheet.names[0] in sheet.unnamed and not sheet.headless:  # an index, as pandas writes it
        cells = cells.rename({sheet.names[0]: ""})
    return cells.hstack(added)
