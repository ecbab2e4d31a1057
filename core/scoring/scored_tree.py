"""One tree with its held-out scores, as `whyso tree` and the Tree lab's report give it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from whyso.progress import Progress
from whyso.scoring.comparison import Comparison
from whyso.scoring.flattery import Flattery, find_flattery
from whyso.trees.experiment import Experiment
from whyso.trees.held_out import AnyScore, TestSet
from whyso.trees.model import Model


@dataclass(frozen=True)
class ScoredTree:
    model: Model
    held: TestSet | None
    experiment: Experiment | None = None  # whose rows show its working
    scores: Mapping[str, tuple[str, AnyScore]] = field(default_factory=dict)  # `test` and `cv`, with titles
    flattery: Sequence[Flattery] = ()
    notes: Sequence[str] = ()  # on its splits, or on the rows that a saved tree met

    @classmethod
    def of(cls, model: Model, experiment: Experiment, cv: int | None, progress: Progress) -> "ScoredTree":
        """On the experiment's test rows, if it has any, and on `cv` folds."""
        held, scores = experiment.test_set, {}
        if held:
            title = str(experiment.plan()) if experiment.split_by else "hold-out"
            scores["test"] = title if experiment.holdout else "test", held.score(model.tree)
        if cv:
            scores["cv"] = str(experiment.plan(cv)), experiment.cross_validate(cv, progress)[0]
        comparison = Comparison.of(experiment, cv) if scores else None
        flattery = find_flattery(experiment, comparison, model.tree, progress)
        return cls(model, held, experiment, scores, flattery, comparison.notes if comparison else ())
