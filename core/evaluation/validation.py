"""Running any learner over a plan of splits."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.evaluation.splits import SplitPlan
from whyso.progress import Progress


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's answers for some rows that it was not trained on."""

    rows: Ints
    classes: Ints
    numbers: Floats | None = None  # if the target has a scale
    size: float = 0  # of the model, such as its leaves; the mean, over several splits


Learner = Callable[[Ints, Ints, Progress], Predictions]  # fits on the first rows, and predicts the second


def cross_validate(
    learner: Learner, rows: Ints, strata: Ints, plan: SplitPlan, progress: Progress
) -> Predictions:
    """The predictions for the test rows of every split, end to end."""
    masks, parts = plan.test_masks(strata), []
    for number, held in enumerate(masks, 1):
        with progress.part(f"Fold {number} of {len(masks)}") if plan.cv else nullcontext():
            parts.append(learner(rows[~held], rows[held], progress))
    numbers = [part.numbers for part in parts if part.numbers is not None]
    return Predictions(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.classes for part in parts]),
        np.concatenate(numbers) if numbers else None,
        sum(part.size for part in parts) / len(parts),
    )
