"""Hand-grown trees outlive the app: one is saved for each table and set of settings."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.reading.opening import OpenTable
from whyso.reading.request import Request
from whyso.store import Store, state_folder
from whyso.tables.schema import Schema
from whyso.trees.experiment import Experiment
from whyso.trees.model import Model, parse_model
from whyso.trees.predict import apply
from whyso.trees.tree import Tree
from whyso.workspace.edits import Edit, Grow, edit_json, edits_by_hand, parse_edit
from whyso.workspace.history import History, TreeVersion, replay
from whyso.workspace.tree_files import experiment_of
from whyso.workspace.workspace import signature

MAX_SAVED = 50


def save(request: Request, experiment: Experiment, version: TreeVersion, schema: Schema) -> None:
    model, edits = Model.of(experiment, version.tree, schema).dumps(), [*map(edit_json, version.edits)]
    _store(request).save({"edited": version.edited, "model": model, "edits": edits})
    with suppress(OSError):  # another copy of the app may be tidying too
        newest_first = sorted(state_folder().glob("tree-*.json"), key=lambda each: -each.stat().st_mtime)
        for path in newest_first[MAX_SAVED:]:
            path.unlink()


def restore(
    opened: OpenTable, request: Request, in_use: bool, progress: Progress
) -> tuple[History, list[str]]:
    """The history to start from, and what could not be brought back.

    A saved tree that the session has in use is the present one. Any other waits in redo, behind the root.
    """
    experiment = experiment_of(opened, request)
    start = TreeVersion.start(experiment)
    try:
        if (saved := _store(request).load(_parse)) is None:
            return History(experiment, start), []
    except UserError as error:
        return History(experiment, start), [str(error)]
    edited, model, edits = saved
    try:
        version, misfits = TreeVersion(_adopt(model, experiment), edits, edited), list[str]()
    except UserError:  # the rows have changed
        version, misfits = replay(edits, experiment, progress)
    if in_use:
        return History(experiment, version), misfits
    return History(experiment, start, future=[version] if version.edited else []), []


def reopen(model: Model, opened: OpenTable, request: Request) -> tuple[Request, History]:
    """A saved model as the open tree, with the settings that it was grown under."""
    settings = dict.fromkeys(asdict(model.params)) | model.params.given()
    request = request.with_settings(**settings, holdout=model.holdout)
    experiment = experiment_of(opened, request)
    tree = _adopt(model, experiment)
    return request, History(experiment, TreeVersion(tree, (Grow(), *edits_by_hand(tree)), "reopened"))


def _parse(state: dict[str, Any]) -> tuple[str, Model, tuple[Edit, ...]]:
    """Version 1 has no list of edits."""
    model = parse_model(state["model"], "the saved tree")
    edits = map(parse_edit, state["edits"]) if "edits" in state else (Grow(), *edits_by_hand(model.tree))
    return str(state["edited"]), model, tuple(edits)


def _adopt(model: Model, experiment: Experiment) -> Tree:
    """The model's tree, to be edited and scored here. Its counts must be those of this table's rows."""
    tree, training = model.tree_for(experiment.training), experiment.training
    counts, classes = tree.counts, len(tree.counts.classes)
    leaf = tree.attribute[counts.node] < 0
    counted = np.repeat((counts.node * classes + counts.label)[leaf], counts.count[leaf])
    if not np.array_equal(
        np.sort(counted), np.sort(apply(tree, training.table) * classes + training.classes)
    ):
        raise UserError(f"that tree was grown on other rows than those of {training.table.name}")
    return tree


def _store(request: Request) -> Store:
    return Store(f"tree-{signature(request)}", version=2)
