"""Where files meet trees: an experiment on opened files, a saved model, and its predictions for files."""

from collections.abc import Sequence

import polars as pl

from whyso.options import Options
from whyso.progress import Progress
from whyso.reading.header import distinct_names
from whyso.reading.matching import read_like
from whyso.reading.opening import OpenTable
from whyso.reading.request import Request
from whyso.reading.sheet import LINE, Sheet, check_maps
from whyso.reading.sources import Source, find_sources
from whyso.tables.conditions import select_rows
from whyso.trees.batch import Batch
from whyso.trees.experiment import Experiment
from whyso.trees.model import Model, parse_model
from whyso.trees.params import TreeParams


def experiment_of(opened: OpenTable, request: Request) -> Experiment:
    params, holdout = TreeParams.of(request.settings), request.settings.get("holdout")
    request.check_holdout(holdout)
    return Experiment.of(opened.table, opened.require_dataset(), params, opened.test, holdout)


def load_model(file: str) -> Model:
    source = find_sources([file])[0]
    return parse_model(source.read(), source.name)


def predict_files(
    model: Model, sources: Sequence[Source], options: Options, progress: Progress
) -> tuple[Batch, Sheet]:
    table, sheet = read_like(sources, model.schema, options, progress)
    check_maps(options, table.mapped)
    return Batch(model.tree, select_rows(table, options)), sheet


def with_predictions(sheet: Sheet, batch: Batch, why: bool) -> pl.DataFrame:
    """The files' own cells, and then the new columns."""
    cells, added = sheet.frame().drop(LINE)[batch.table.rows], batch.columns(why)
    added.columns = distinct_names([*cells.columns, *added.columns])[cells.width :]
    if sheet.names[0] in sheet.unnamed and not sheet.headless:  # an index, as pandas writes it
        cells = cells.rename({sheet.names[0]: ""})
    return cells.hstack(added)
