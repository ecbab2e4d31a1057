"""The arrays that the kernels share.

An *entry* is one int64: a value's rank among its attribute's values, a class, and a row. Missing has the
highest rank. Sorted entries are all that scoring reads, in order and with no lookups. In *counted*
entries the last field is not a row but how many rows have that rank and class.
"""

from typing import NamedTuple

from whyso.arrays import Array

CLASS_SHIFT, RANK_SHIFT = 26, 36
ROW_MASK, CLASS_MASK = (1 << CLASS_SHIFT) - 1, (1 << (RANK_SHIFT - CLASS_SHIFT)) - 1
MAX_BINS, MAX_CELLS = 255, 8192  # an attribute with more values, or values x classes, is kept sorted
TIE = 1e-9
NO_SPLIT = -1e300

# Where the rows with a missing number go.
APART, HIGH, LOW = 0, 1, 2


class SplitRule(NamedTuple):
    gini: bool
    ratio: bool
    binary: bool  # this and the next two are as in `Preset`
    missing_side: bool
    mdl: bool
    weighted: bool
    min_leaf: int
    weights: Array  # of each class
    nlogn: Array  # n log2 n


class Attributes(NamedTuple):
    ordered: Array
    values: Array  # how many each has, which is also the rank of missing
    binned: Array  # whether it is in `bins`, and not in `entries`
    slot: Array  # its row there
    bins: Array  # [slot][row]: the rank
    entries: Array  # [slot]: grouped by node, and sorted within each


class Frontier(NamedTuple):
    """The nodes about to be split."""

    members: Array  # an entry for each row, grouped by node
    start: Array  # of each node's entries, and one more
    counts_start: Array  # of each node's classes in the next two
    counts_stop: Array
    labels: Array
    counts: Array


class Splits(NamedTuple):
    """The best split of each [attribute][node]."""

    score: Array
    cut: Array  # the last entry on the low side
    option: Array  # where missing goes, or the class whose share orders nominal values
    penalty: Array  # the MDL correction, which `score` is net of


class Scratch(NamedTuple):
    """One thread's working space."""

    moved: Array
    cursor: Array
    histogram: Array  # all zero between uses
    counted: Array
    order: Array
    left: Array
    right: Array
    trace: Array  # if not empty, it receives the gain at every cut, by rank


class Children(NamedTuple):
    """What dividing a frontier gives. A node that is not split has itself as its one child."""

    of_row: Array
    parent: Array
    size: Array
    route_child: Array
    route_key: Array  # -1 for missing; else 0 or 1 for the sides of a cut, or a nominal value's rank
    beyond: Array  # for each node: the first entry above its cut, or else the cut
    of_rank: Array  # working space
