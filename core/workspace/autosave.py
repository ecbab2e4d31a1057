"""Hand-grown trees outlive the app: one is kept for each table and set of settings."""

import hashlib
from contextlib import suppress
from dataclasses import asdict

import numpy as np

from whyso.errors import UserError
from whyso.store import Store, state_folder
from whyso.trees.experiment import Experiment
from whyso.trees.model import Model, parse_model
from whyso.trees.predict import apply
from whyso.trees.tree import Tree
from whyso.workspace.history import TreeVersion

MAX_KEPT = 50


def signature(experiment: Experiment) -> str:
    """Stands for all that decides which tree grows. Test files do not."""
    request = experiment.opened.request.to_json()
    deciding = (
        request["files"],
        sorted(request["options"].items()),
        asdict(experiment.asked),
        experiment.holdout,
    )
    return hashlib.sha256(ascii(deciding).encode()).hexdigest()[:16]


def keep(experiment: Experiment, version: TreeVersion) -> None:
    _store(experiment).save({"edited": version.edited, "model": Model.of(experiment, version.tree).dumps()})
    with suppress(OSError):  # another copy of the app may be tidying too
        for path in sorted(state_folder().glob("tree-*.json"), key=lambda each: -each.stat().st_mtime)[
            MAX_KEPT:
        ]:
            path.unlink()


def kept(experiment: Experiment) -> TreeVersion | None:
    saved = _store(experiment).load(lambda state: (str(state["edited"]), str(state["model"])))
    return saved and TreeVersion(adopt(parse_model(saved[1], "the kept tree"), experiment), saved[0])


def adopt(model: Model, experiment: Experiment) -> Tree:
    """The model's tree, to be edited and scored here. Its counts must be those of this table's rows."""
    tree, training = model.tree_for(experiment.training), experiment.training
    classes, leaf = len(tree.classes), tree.attribute[tree.tally_node] < 0
    counted = np.repeat((tree.tally_node * classes + tree.tally_class)[leaf], tree.tally_count[leaf])
    if not np.array_equal(
        np.sort(counted), np.sort(apply(tree, training.table) * classes + training.classes)
    ):
        raise UserError(f"that tree was grown on other rows than those of {training.table.name}")
    return tree


def _store(experiment: Experiment) -> Store:
    return Store(f"tree-{signature(experiment)}", version=1)
