"""Whether two learners' scores on the same rows differ by more than chance."""

import math

import numpy as np

from whyso.arrays import Floats, Mask


def paired_t_test(gaps: Floats, test_to_training: float = 0.0) -> float | None:
    """The two-sided p of the mean gap.

    Folds share training rows, so their variance is corrected by the ratio of test rows to training rows
    (Nadeau and Bengio 2003).
    """
    from scipy.special import stdtr

    if len(gaps) < 2:
        return None
    if not (variance := float(gaps.var(ddof=1)) * (1 / len(gaps) + test_to_training)):
        return float(not gaps.any())
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / math.sqrt(variance)))


def mcnemar_test(first_wrong: Mask, second_wrong: Mask) -> float:
    """The exact two-sided p, from the rows that only one of the two gets wrong."""
    from scipy.special import bdtr

    only = np.count_nonzero(first_wrong & ~second_wrong), np.count_nonzero(second_wrong & ~first_wrong)
    return min(1.0, float(2 * bdtr(min(only), sum(only), 0.5)))
