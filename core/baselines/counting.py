"""What the textbook's learners share: counting classes by value."""

import numpy as np

from whyso.arrays import Floats, Ints


def class_counts(groups: Ints, size: int, classes: Ints, labels: int) -> Ints:
    """[group, class]"""
    cells = groups.astype(np.int64) * labels + classes
    return np.bincount(cells, minlength=size * labels).reshape(size, labels)


def shares(counts: Ints | Floats) -> Floats:
    """Along the last axis."""
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))
