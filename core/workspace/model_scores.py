"""A saved tree, scored on a table that may or may not be the one that it grew on."""

from contextlib import suppress
from dataclasses import dataclass, replace

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.scoring.flattery import Flattery
from whyso.scoring.scored_tree import ScoredTree
from whyso.trees.batch import Batch
from whyso.trees.experiment import Experiment
from whyso.trees.held_out import AnyScore
from whyso.trees.model import Model
from whyso.workspace.tree_files import experiment_for, predict_files


@dataclass(frozen=True)
class Trial:
    """A saved tree on the rows of a request's test files, or else of its table."""

    batch: Batch
    has_target: bool
    flattery: str  # a warning, if the tree grew on those very files

    @classmethod
    def of(cls, model: Model, request: Request, progress: Progress) -> "Trial":
        sources, target = request.test_sources() or request.sources(), model.target_column.name
        batch, _ = predict_files(model, sources, request.options, progress)
        table, flattery = batch.table, ""
        has_target = table.has(target) and not table.column(target).missing(table.rows).all()
        if has_target and model.origin.sha256 == request.checksums.of(sources):
            flattery = "the tree was grown on rows of this very file, which flatters its score"
        return cls(batch, has_target, flattery)


def score_on_files(model: Model, request: Request, progress: Progress) -> ScoredTree:
    """`test` is the score on every row of the `Trial`, if those have the target.

    On the table that the tree grew on, a warning says so, and `holdout` scores any rows that it held out.
    """
    trial = Trial.of(model, request, progress)
    table, notes = trial.batch.table, trial.batch.notes
    if not (request.tests or trial.has_target):
        unscored = f"{table.name} has no '{model.target_column.name}', so the tree is not scored on it"
        return ScoredTree(model, None, notes=(*notes, unscored))
    labelled = model.test_set(table)
    scores: dict[str, tuple[str, AnyScore]] = {"test": (f"on {table.name}", labelled.score(model.tree))}
    if not trial.flattery:
        return ScoredTree(model, labelled, scores=scores, notes=notes)

    own = own_experiment(model, request, progress) if model.holdout else None
    if held := own.test_set if own else None:
        scores["holdout"] = "its hold-out", held.score(model.tree)
    return ScoredTree(model, held, scores=scores, flattery=[Flattery(trial.flattery)], notes=notes)


def score_for_report(model: Model, request: Request, progress: Progress) -> ScoredTree:
    """On its own table, as the Tree lab reports it: with the working, and scored only on unseen rows."""
    experiment = own_experiment(model, request, progress)
    if experiment and not request.tests:
        recoded = replace(model, tree=model.tree_for(experiment.training))
        return ScoredTree.of(recoded, experiment, None, progress)
    return replace(score_on_files(model, request, progress), experiment=experiment)


def own_experiment(model: Model, request: Request, progress: Progress) -> Experiment | None:
    """`None` unless the request's table is the one that the tree grew on."""
    with suppress(UserError):
        return experiment_for(model, request, progress)
    return None
