"""Opening a saved tree on a table: to edit, on the rows that it was grown on, or else to test on them."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from whyso.errors import UserError, plural
from whyso.evaluation import SPLIT_BY
from whyso.progress import Progress
from whyso.reading.opening import OpenTable, open_table
from whyso.reading.request import Request
from whyso.trees.model import Model
from whyso.trees.params import DECISION
from whyso.workspace.applied_model import AppliedModel
from whyso.workspace.autosave import adopt
from whyso.workspace.edits import edits_of
from whyso.workspace.history import History, TreeVersion
from whyso.workspace.model_scores import Trial
from whyso.workspace.tree_files import experiment_of, load_model, with_target_of


@dataclass(frozen=True)
class SavedTree:
    """The request has the settings that the tree was grown under or, for an applied one, its file."""

    request: Request
    result: History | AppliedModel


def open_table_for(model: Model, request: Request, progress: Progress) -> tuple[OpenTable, Request]:
    """With the model's target, unless another is asked for or the table has none to give."""
    if not request.options.target:
        with suppress(UserError):  # any other fault comes up again below
            targeted = with_target_of(model, request)
            return open_table(targeted, progress), targeted
    return open_table(request, progress), request


def load_as_asked(file: str, request: Request) -> Model:
    """With the request's positive class and threshold, if it has any."""
    return load_model(file).deciding(**{name: request.settings.get(name) for name in DECISION})


def open_saved_tree(
    file: str, model: Model, opened: OpenTable, request: Request, progress: Progress
) -> SavedTree:
    """Raises a `UserError` if the table lacks a column that the tree tests."""
    with suppress(UserError):  # these are not its own rows
        return _reopened(model, opened, request.with_settings(model=None))
    applied = _applied(file, model, opened, request, progress)
    return SavedTree(request.with_settings(model=str(Path(file).expanduser().absolute())), applied)


def _reopened(model: Model, opened: OpenTable, request: Request) -> SavedTree:
    settings = dict.fromkeys(asdict(model.params)) | model.params.given()
    settings |= dict.fromkeys(SPLIT_BY) | dict(model.split_by)
    request = request.with_settings(**settings, holdout=model.holdout)
    experiment = experiment_of(opened, request)
    tree = adopt(model, experiment)
    return SavedTree(request, History(experiment, TreeVersion(tree, edits_of(model, tree), "reopened")))


def _applied(
    file: str, model: Model, opened: OpenTable, request: Request, progress: Progress
) -> AppliedModel:
    trial = Trial.of(model, request, progress)
    tree, batch, table, held, warning = model.tree, trial.batch, trial.batch.table, None, ""
    if unseen := int(batch.unseen.sum()):
        warning = f"{plural(unseen, 'row')} met a value unseen in training, and got that node's answer"
    try:
        held = model.test_set(table) if trial.has_target else None
    except UserError as error:
        warning = str(error).removeprefix(f"{table.name}: ")
    if held is None:
        arrived = tree.sum_below(np.bincount(batch.nodes, minlength=len(tree)))
        return AppliedModel(file, model, opened, table, None, None, arrived, None, warning)
    score, warning = held.score(tree).measured(), trial.flattery or warning
    return AppliedModel(file, model, opened, table, held, score, *held.arrivals(tree), warning)
