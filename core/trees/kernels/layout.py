"""The arrays that the kernels share.

An *entry* is one int64: a value's rank among its attribute's values, a class, and a row. Missing has the
highest rank. Sorted entries are all that scoring reads, in order and with no lookups.

Sums are whole numbers, so that they are exact in any order. A fraction of a row, or a numeric target, is held
in fixed point, as a multiple of 1 / `ONE`.
"""

from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

import numpy as np

from whyso.arrays import Array

CLASS_SHIFT, RANK_SHIFT = 26, 36
ROW_MASK, CLASS_MASK = (1 << CLASS_SHIFT) - 1, (1 << (RANK_SHIFT - CLASS_SHIFT)) - 1
POINT = 36
ONE = 1 << POINT
TIE, C45_TIE = 1e-9, 1e-6
NO_SPLIT = -1e300
NEVER = 1 << 62
# A leaf's loss is its errors, plus this share of its entropy times its rows. Gini impurity would value the
# difference between rates of 3% and 11% below what luck does to a rate of 30%.
ENTROPY_SHARE = 0.5

# Where the rows with a missing number go. Under `BETTER` each split takes `HIGH` or `LOW`.
APART, HIGH, LOW, BETTER, SHARED = range(5)
MISSING_KEY, LOW_KEY, HIGH_KEY = -1, 0, 1

Records = Any  # an array of one of the types below, whose fields the kernels read as attributes
T = TypeVar("T")


class State(IntEnum):
    """Why a node is split, or why it is a leaf. Models store these numbers."""

    SPLIT = 0
    SPLIT_BY_HAND = 1
    OPEN = 2  # not grown yet
    PURE = 3
    ALIKE = 4  # no attribute varies
    MAX_DEPTH = 5
    MIN_LEAF = 6
    PRUNED = 7
    CUT_BY_HAND = 8
    LOOKED_AHEAD = 9  # split, but not as the top of the gain table would
    MAX_LEAVES = 10
    NO_GAIN = 11  # this and the rest are C4.5's
    EMPTY = 12
    COLLAPSED = 13  # its branch made no fewer training errors
    RAISED = 14  # split as its heaviest child was


def record(whole: str, real: str = "") -> np.dtype[Any]:
    fields = [(name, np.int64) for name in whole.split()] + [(name, np.float64) for name in real.split()]
    return np.dtype(fields, align=True)


# `values` is how many it has, which is also the rank of missing. `slot` is its row in `bins` if it is
# `binned`, and else in `lists`. `averaged` and `points`, where its values start, are for C4.5.
ATTRIBUTE = record("ordered values binned slot averaged points")

# An attribute's best split. `cut` is the last entry on the low side. `option` is where missing goes, or the
# class whose share orders nominal values. `score` is what ranks, and is net of the MDL `penalty`.
SPLIT = record("cut option", "score gain penalty")

# A node's rows are from `start` to `stop` of every list, and all from `top` on is free when its turn comes.
# A node with an `original` has no parent: it tries another split of that node's rows. `beyond` is the first
# entry above the cut. Its `classes` begin at `tally`. `errors` plus `impurity` is its loss as a leaf.
NODE = record(
    "parent original depth key state attribute cut option beyond start stop top tally classes rows",
    "average variance errors impurity",
)


class Rule(NamedTuple):
    """How to grow."""

    gini: bool  # else entropy. Variance is Gini impurity of one class, whose count is the targets' sum.
    numeric: bool
    weighted: bool  # the classes' weights differ
    fractional: bool  # sizes are in fixed point
    ratio: bool
    binary: bool
    random: bool
    c45: bool
    survey: bool  # only search the first node
    missing: int
    min_leaf: int
    max_depth: int
    last_depth: int  # nodes this deep stay open
    lookahead: int  # how many splits of the root are tried; one fewer at each level below
    seed: int
    declared_classes: int
    mdl: float  # gain for each bit of the MDL penalty
    ccp_alpha: float  # a node with no more loss could never repay another leaf


class Data(NamedTuple):
    attributes: Records
    bins: Array  # [slot][row]: the rank
    lists: Array  # [slot]: entries, grouped by node and sorted within each. The first has no ranks.
    fractions: Array  # of the row at each place of the first list
    numbers: Array  # each row's target
    weights: Array  # of each class
    nlogn: Array  # n log2 n
    points: Array  # the distinct values, if some are too close for C4.5 to cut between
    hints: Array  # pairs of a node's key and an attribute. If there are any, only those are looked into.


class Scratch(NamedTuple):
    """One thread's working space."""

    splits: Records  # for each attribute
    constant_from: Array  # for each attribute, the depth on the present path from which it does not vary
    by_class: Array  # [LEFT or RIGHT]
    histogram: Array  # [SIZES or AMOUNTS], all zero between uses
    spare: Array  # [one of the names below]
    child_of_row: Array
    trace: Array  # if not empty, it receives the gain at every cut, by rank


LEFT, RIGHT = range(2)
SIZES, AMOUNTS, KEYS, MOVED_SIZES, MOVED_AMOUNTS, MOVED, ORDER, OF_ROW, OF_RANK, LENGTHS, CURSORS = range(11)
SPARE_ROWS = CURSORS + 1


class Grown(NamedTuple):
    nodes: Records
    stack: Array  # the nodes still to be visited, last first
    tallies: Array  # [0]: a class; [1]: its count
    routes: Array  # [0]: a child; [1]: `MISSING_KEY`, a side of the cut, or a nominal value's rank


class Entries(NamedTuple):
    """A node's rows in the order of one attribute."""

    keys: Array
    counted: bool  # else each entry is one whole row of its class, and the next two are not read
    sizes: Array  # the rows that each stands for
    amounts: Array  # the sum of their numeric targets


def unowned(value: T) -> T:
    """Compiled, this gives views of the arrays that Numba counts no references to. The caller holds them."""
    return value


def mix(key: Any, salt: Any) -> Any:
    """SplitMix64 of a key with a salt, for an int64 or an array of them: the same on every machine."""
    mixed = key + (salt + 1) * -0x61C8864680B583EB
    mixed = (mixed ^ mixed >> 30 & (1 << 34) - 1) * -0x40A7B892E31B1A47
    mixed = (mixed ^ mixed >> 27 & (1 << 37) - 1) * -0x6B2FB644ECCEEE15
    mixed ^= mixed >> 31 & (1 << 33) - 1
    return mixed & 0x7FFFFFFFFFFFFFFF | -(mixed >> 63 & 1) << 63  # Python's own integers do not wrap round


def child_key(key: Any, attribute: Any, branch: Any) -> Any:
    return mix(key, attribute << 32 | branch)
