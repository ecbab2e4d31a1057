"""What hiding the protected column, and then its proxies, does to the gap and to accuracy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whyso.bias.audit import AuditMeasures, audit
from whyso.bias.random_trees import RandomTreesAudit, audit_random_trees
from whyso.bias.rates import Gap
from whyso.bias.spec import AuditSpec
from whyso.progress import Progress

FOLDS, FOLDED_TREES = 5, 10


@dataclass(frozen=True, eq=False)
class Variant:
    name: str
    hidden: tuple[str, ...]
    gap: Gap  # between the same two groups in every variant
    flip_rate: float
    accuracy: float


@dataclass(frozen=True, eq=False)
class Blinding:
    variants: tuple[Variant, ...]
    proxies: tuple[str, ...]
    trees: int | None  # if each variant is the mean of many
    folded: bool  # the audited rows have no true outcomes, so accuracy is from folds of the file


def compare_blind(
    spec: AuditSpec, as_it_is: AuditMeasures, proxies: Sequence[str], progress: Progress
) -> Blinding:
    """The blind variants are grown as `as_it_is` was: one fitted tree, or as many random ones."""
    trees = as_it_is.wanted if isinstance(as_it_is, RandomTreesAudit) else None
    protected = spec.groups.column_names
    plans = {"as it is": (), "blind": protected, "blind to proxies too": (*protected, *proxies)}
    variants, seen, measures, accuracy = list[Variant](), None, as_it_is, 0.0
    for name, hidden in plans.items():
        blind = spec.blind_to(hidden)
        if (attributes := blind.experiment.training.attributes) != seen:  # or else nothing more is hidden
            with progress.part(name.capitalize()):
                if seen is not None and trees:
                    measures = audit_random_trees(blind, trees, progress)
                elif seen is not None:
                    measures = audit(blind, blind.experiment.fit(progress), progress)
                accuracy = (
                    _on_folds(blind, trees, progress) if measures.accuracy is None else measures.accuracy
                )
        seen, gap = attributes, measures.rates.between(as_it_is.gap.between)
        variants.append(Variant(name, hidden, gap, measures.flip_rate, accuracy))
    return Blinding(tuple(variants), tuple(proxies), trees, not spec.labelled)


def _on_folds(spec: AuditSpec, trees: int | None, progress: Progress) -> float:
    experiment = spec.experiment
    experiments = (
        [experiment.with_params(preset="random", seed=i) for i in range(FOLDED_TREES)]
        if trees
        else [experiment]
    )
    folds = min(FOLDS, len(experiment.dataset))
    found = [each.out_of_fold(each.plan(folds), progress) for each in experiments]
    return float(np.mean([each.classes == experiment.dataset.target.codes[each.rows] for each in found]))
