"""What hiding the protected column, and then its proxies, does to the gap and to accuracy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whyso.bias.audit import Measures, audit
from whyso.bias.case import Case
from whyso.bias.rates import Gap
from whyso.bias.spread import Spread, grow_spread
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


def compare_blind(case: Case, as_it_is: Measures, proxies: Sequence[str], progress: Progress) -> Blinding:
    """The blind variants are grown as `as_it_is` was: one tree by the recipe, or as many random ones."""
    trees, protected = as_it_is.wanted if isinstance(as_it_is, Spread) else None, case.groups.column.name
    plans = {"as it is": (), "blind": (protected,), "blind to proxies too": (protected, *proxies)}
    variants, seen, measures, accuracy = list[Variant](), None, as_it_is, 0.0
    for name, hidden in plans.items():
        blind = case.blind_to(hidden)
        if (attributes := blind.study.training.attributes) != seen:  # or else nothing more is hidden
            with progress.part(name.capitalize()):
                if seen is not None and trees:
                    measures = grow_spread(blind, trees, progress)
                elif seen is not None:
                    measures = audit(blind, blind.study.fit(progress), progress)
                accuracy = (
                    _on_folds(blind, trees, progress) if measures.accuracy is None else measures.accuracy
                )
        seen, gap = attributes, measures.rates.between(as_it_is.gap.between)
        variants.append(Variant(name, hidden, gap, measures.flip_rate, accuracy))
    return Blinding(tuple(variants), tuple(proxies), trees, not case.labelled)


def _on_folds(case: Case, trees: int | None, progress: Progress) -> float:
    study = case.study
    studies = [study.with_recipe(preset="random", seed=i) for i in range(FOLDED_TREES)] if trees else [study]
    folds = min(FOLDS, len(study.examples))
    return float(np.mean([each.cross_validate(folds, progress)[0].accuracy for each in studies]))
