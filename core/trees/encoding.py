"""A dataset in the form that the kernels read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from whyso.arrays import Array, Floats, Ints, first_seen, starts_of
from whyso.errors import UserError
from whyso.progress import Progress, in_parallel
from whyso.tables.dataset import Dataset
from whyso.tables.table import Column
from whyso.trees.kernels.encode import deal, rank_entries, rank_values
from whyso.trees.kernels.engine import Engine
from whyso.trees.kernels.layout import ATTRIBUTE, CLASS_SHIFT, RANK_SHIFT, ROW_MASK, Records
from whyso.trees.kernels.score import C45_GAP
from whyso.trees.params import Preset

MAX_BINS, MAX_CELLS = 255, 8192  # an attribute with more values, or values x classes, is kept sorted
FEW_BINS, ROWS_PER_BIN = 16, 16  # and so is one of a small table, whose nodes would soon have few rows
PROBE_ROWS = 2048
SHARED_CELLS = 200_000  # less work is not worth starting threads for
C45_MANY_VALUES = 0.3  # for each training row

_by_name = WeakKeyDictionary[Column, Ints]()


@dataclass(frozen=True, eq=False)
class Encoded:
    """A column with few values is a byte a row. One with many is sorted, once."""

    dataset: Dataset
    training: Dataset  # of which those rows are some or all
    labels: Ints  # the classes, in the kernels' order
    attributes: Records
    bins: Array
    lists: Array
    distinct: dict[int, Array]  # by rank: a nominal attribute's codes, or a binned one's numbers
    points: Floats

    def __len__(self) -> int:
        return len(self.dataset)

    @cached_property
    def targets(self) -> Floats:
        """Each row's number, or its class as the kernels count them."""
        if self.dataset.numeric:
            return self.dataset.numbers
        return _places(self.labels, len(self.labels))[self.dataset.classes].astype(np.float64)

    @cached_property
    def ranks(self) -> Array:
        """[attribute, row]. Only before the lists are grown on."""
        ranks, binned = np.empty((len(self.attributes), len(self)), np.int32), self.attributes["binned"] > 0
        ranks[binned] = self.bins
        for attribute, entries in zip(np.flatnonzero(~binned), self.lists[1:], strict=True):
            ranks[attribute, entries & ROW_MASK] = entries >> RANK_SHIFT
        return ranks

    @cached_property
    def has_missing(self) -> bool:
        rows = self.dataset.table.rows
        return any(column.missing(rows).any() for column in self.dataset.attributes)

    def dealt(self, rows: Ints, nodes: Ints, room: int, engine: Engine) -> Array:
        """New lists with `room` entries, in which each of the ascending `rows` is in its node's stretch."""
        lists, starts = np.empty((len(self.lists), room), np.int64), starts_of(np.bincount(nodes))
        firsts = starts_of(np.bincount(rows, minlength=len(self)))
        engine(deal, self.lists, firsts, nodes, starts, starts.copy(), lists)
        return lists

    def values_at(self, attribute: Ints, *cuts: Ints) -> Floats:
        """[cut, node]: the number at each entry; NaN where the attribute is nominal or -1."""
        entries, rows = np.array(cuts), self.dataset.table.rows
        values = np.full(entries.shape, np.nan)
        for each in set(attribute.tolist()):
            if each >= 0 and (column := self.dataset.attributes[each]).ordered:
                here = attribute == each
                if each in self.distinct:
                    values[:, here] = self.distinct[each][entries[:, here] >> RANK_SHIFT]
                else:
                    values[:, here] = column.data[rows[entries[:, here] & ROW_MASK]]
        return values

    def codes_at(self, attribute: Ints, keys: Ints) -> Ints:
        """Route keys, with the ranks of nominal values turned into their codes."""
        codes = keys.copy()
        for each in set(attribute.tolist()):
            if not self.dataset.attributes[each].ordered:
                here = (attribute == each) & (keys >= 0)
                codes[here] = self.distinct[each][keys[here]]
        return codes


def encode(
    dataset: Dataset, training: Dataset, preset: Preset, engine: Engine, progress: Progress
) -> Encoded:
    rows, size = dataset.table.rows, len(dataset)
    if size > ROW_MASK:
        raise UserError(f"a tree takes at most {ROW_MASK:,} rows; give `sample`", {"sample": 1_000_000})
    if preset.order == "declared":
        dataset = replace(dataset, attributes=tuple(map(_with_declared, dataset.attributes)))
    columns, labels = dataset.attributes, class_order(dataset, preset)
    most = min(MAX_BINS, MAX_CELLS // len(labels) - 1)
    most_numbers = min(most, max(FEW_BINS, size // ROWS_PER_BIN))
    each = in_parallel if engine.compiled and size * len(columns) > SHARED_CELLS else map
    in_order = size > PROBE_ROWS and np.array_equal(rows, np.arange(size))  # so columns can be read in place

    def cells(column: Column, count: int | None = None) -> Array:
        data = column.data
        whole = in_order and data.flags.c_contiguous and data.flags.writeable
        return data[:size][:count] if whole else data[rows[:count]]

    def find_distinct(column: Column) -> Array | None:
        progress.check()
        if not column.ordered:
            return word_order(column, training, preset)
        found = sorted_distinct(cells(column, PROBE_ROWS))  # quickly rules most out
        if size > PROBE_ROWS and len(found) <= most_numbers:
            found = sorted_distinct(cells(column))
        return found if len(found) <= most_numbers else None

    distinct = {i: found for i, found in enumerate(each(find_distinct, columns)) if found is not None}
    binned = np.array([i in distinct and len(distinct[i]) <= most for i in range(len(columns))], bool)
    slots = np.where(binned, binned.cumsum() - 1, (~binned).cumsum()).tolist()
    bins = np.empty((np.count_nonzero(binned), size), np.uint8)
    lists = np.empty((1 + len(columns) - len(bins), size), np.int64)
    lists[0] = _places(labels, len(labels))[dataset.classes] << CLASS_SHIFT | np.arange(size)

    def fill(i: int) -> int:
        """Gives the number of values."""
        progress.check()
        data = cells(columns[i])
        if i not in distinct:
            missing = bool(np.isnan(data.min()))
            data = np.where(np.isnan(data), np.inf, data) if missing else data  # NaN slows the sort tenfold
            return engine(rank_entries, data, data.argsort(), lists[0], lists[slots[i]]) + (not missing)
        if columns[i].ordered:
            engine(rank_values, data, np.append(distinct[i], np.inf), bins[slots[i]])
        elif binned[i]:
            bins[slots[i]] = _places(distinct[i], len(columns[i].values) + 1)[data]
        else:
            ranks = _places(distinct[i], len(columns[i].values) + 1)[data]
            lists[slots[i]] = np.sort(ranks << RANK_SHIFT | lists[0])
        return len(distinct[i])

    attributes, points = np.zeros(len(columns), ATTRIBUTE), np.zeros(0)
    attributes["values"] = [*each(fill, range(len(columns)))]
    attributes["ordered"] = [column.ordered for column in columns]
    attributes["binned"], attributes["slot"] = binned, slots
    if preset.chooser == "gain ratio":
        few = (attributes["ordered"] > 0) | (attributes["values"] < C45_MANY_VALUES * len(training) - 1e-6)
        attributes["averaged"] = few | (not few.any())
        numbers = [
            distinct[i] if i in distinct else sorted_distinct(cells(column))
            for i, column in enumerate(columns)
        ]
        if any((values[:-1] + C45_GAP >= values[1:]).any() for values in numbers if values.dtype == float):
            points = np.concatenate(numbers)
            attributes["points"] = starts_of(np.array([*map(len, numbers)]))[:-1]
    return Encoded(dataset, training, labels, attributes, bins, lists, distinct, points)


def class_order(dataset: Dataset, preset: Preset) -> Ints:
    labels = dataset.target.labels
    if preset.order == "name" and labels:
        return _sorted(labels)
    column = dataset.target.column
    declared = {word: i for i, word in enumerate(column.declared if preset.order == "declared" else ())}
    order = sorted(range(len(labels)), key=lambda i: declared.get(labels[i], len(declared)))
    return np.array(order or [0], np.int64)


def word_order(column: Column, training: Dataset, preset: Preset) -> Ints:
    """The codes of a nominal column's values, by rank."""
    if preset.order == "name":
        if (order := _by_name.get(column)) is None:
            order = _by_name[column] = _sorted(column.values)
        return order
    if preset.order == "seen":
        return np.arange(len(column.values))
    # C4.5 gives a branch to each, so one that only left-out rows have must not be among them.
    in_file, in_training = (
        np.bincount(codes + 1, minlength=len(column.values) + 1)[1:] > 0
        for codes in (column.data, column.data[training.table.rows])
    )
    declared = np.array(
        [code for word in column.declared if (code := column.code(word)) is not None], np.int64
    )
    codes = first_seen(np.append(declared[(in_training | ~in_file)[declared]], np.flatnonzero(in_training)))
    return codes.astype(np.int64)


def sorted_distinct(values: Floats) -> Floats:
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    is_new = np.ones(len(ordered), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_new]


def _with_declared(column: Column) -> Column:
    absent = [word for word in column.declared if column.code(word) is None and not column.ordered]
    return replace(column, values=(*column.values, *absent)) if absent else column


def _sorted(words: Sequence[str]) -> Ints:
    """Without regard to case, since the spelling that stands for a word may be the one seen first."""
    return np.array(sorted(range(len(words)), key=lambda i: (words[i].lower(), words[i])), np.int64)


def _places(order: Ints, size: int) -> Ints:
    """Each code's place in an order. Any other code, such as -1 for missing, comes after them all."""
    places = np.full(size, len(order))
    places[order] = np.arange(len(order))
    return places
