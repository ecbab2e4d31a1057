"""A dataset in the form that the kernels read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from whyso.arrays import Array, Floats, Ints, first_seen, number_bits, sorted_distinct, starts_of
from whyso.errors import UserError
from whyso.progress import Progress, in_parallel
from whyso.tables.dataset import Dataset
from whyso.tables.table import Column
from whyso.trees.kernels.cuts import C45_GAP
from whyso.trees.kernels.encode import UNSORTED, deal, rank_entries, rank_values
from whyso.trees.kernels.engine import Engine
from whyso.trees.kernels.layout import ATTRIBUTE, C45_TIE, CLASS_SHIFT, RANK_SHIFT, ROW_MASK, Records
from whyso.trees.params import Preset

T = TypeVar("T")

MAX_BINS, MAX_CELLS = 255, 8192  # an attribute with more values, or values x classes, is kept sorted
FEW_BINS, ROWS_PER_BIN = 16, 16  # and so is one of a small table, whose nodes would soon have few rows
PROBE_ROWS = 2048  # the first rows, which show that most columns have too many values to be binned
PACKED_ROWS = 1000  # a longer column is sorted by `_nearly_sorted_order`
BATCH_CELLS = 200_000  # less work is not worth handing to a thread
C45_MANY_VALUES = 0.3  # for each training row; such an attribute is left out of the average gain

_order_by_name = WeakKeyDictionary[Column, Ints]()


@dataclass(frozen=True, eq=False)
class Encoded:
    """A column with few values is *binned*, as a byte a row. One with many is sorted, once."""

    dataset: Dataset
    training: Dataset  # of which those rows are some or all
    labels: Ints  # the classes, in the kernels' order
    attributes: Records  # this and the next three are as in the kernels' `Data`
    bins: Array
    lists: Array
    points: Floats
    distinct: dict[int, Array]  # by rank: a nominal attribute's codes, or a binned one's numbers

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
        """[attribute, row]. Ask for it before growth, which reorders the lists."""
        ranks, binned = np.empty((len(self.attributes), len(self)), np.int32), self.attributes["binned"] > 0
        ranks[binned] = self.bins
        for attribute, entries in zip(np.flatnonzero(~binned), self.lists[1:, : len(self)], strict=True):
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
        for each, nodes in _nodes_by_attribute(attribute).items():
            column = self.dataset.attributes[each]
            if column.ordered and each in self.distinct:
                values[:, nodes] = self.distinct[each][entries[:, nodes] >> RANK_SHIFT]
            elif column.ordered:
                values[:, nodes] = column.data[rows[entries[:, nodes] & ROW_MASK]]
        return values

    def codes_at(self, attribute: Ints, keys: Ints) -> Ints:
        """Route keys, with the ranks of nominal values turned into their codes."""
        nominal = (keys >= 0) & (self.attributes["ordered"][attribute] == 0)
        if not nominal.any():
            return keys
        codes = keys.copy()
        for each, routes in _nodes_by_attribute(np.where(nominal, attribute, -1)).items():
            codes[routes] = self.distinct[each][keys[routes]]
        return codes


def encode(
    dataset: Dataset, training: Dataset, preset: Preset, engine: Engine, progress: Progress, copies: int = 1
) -> Encoded:
    """The lists get room for so many `copies` of the rows."""
    size = len(dataset)
    if size > ROW_MASK:
        raise UserError(f"a tree takes at most {ROW_MASK:,} rows; give `sample`", {"sample": 1_000_000})
    if preset.order == "declared":
        dataset = replace(dataset, attributes=tuple(map(_with_declared, dataset.attributes)))
    columns, labels = dataset.attributes, class_order(dataset, preset)
    max_words = min(MAX_BINS, MAX_CELLS // len(labels) - 1)
    max_numbers = min(max_words, max(FEW_BINS, size // ROWS_PER_BIN))

    def find_distinct(i: int) -> Array | None:
        if columns[i].ordered:
            return _few_numbers(dataset.cells_of(columns[i]), max_numbers)
        return word_order(columns[i], training, preset)

    found = _for_each_column(find_distinct, dataset, engine, progress)
    distinct = {i: values for i, values in enumerate(found) if values is not None}
    binned = np.array([values is not None and len(values) <= max_words for values in found], bool)
    slots = np.where(binned, binned.cumsum() - 1, (~binned).cumsum()).tolist()
    bins = np.empty((np.count_nonzero(binned), size), np.uint8)
    lists = np.empty((1 + len(columns) - len(bins), size * copies), np.int64)
    members = lists[0, :size]
    members[:] = _places(labels, len(labels))[dataset.classes] << CLASS_SHIFT | np.arange(size)

    def fill(i: int) -> int:
        """Gives the number of values."""
        column, cells = columns[i], dataset.cells_of(columns[i])
        if i not in distinct:
            return _sort_numbers(cells, members, lists[slots[i], :size], engine)
        if column.ordered:
            engine(
                rank_values,
                np.require(cells, requirements=["C", "W"]),
                np.append(distinct[i], np.inf),
                bins[slots[i]],
            )
            return len(distinct[i])
        ranks = _places(distinct[i], len(column.values) + 1)[cells]
        if binned[i]:
            bins[slots[i]] = ranks
        else:
            lists[slots[i], :size] = np.sort(ranks << RANK_SHIFT | members)
        return len(distinct[i])

    attributes = np.zeros(len(columns), ATTRIBUTE)
    points: Floats = np.zeros(0)
    attributes["values"] = _for_each_column(fill, dataset, engine, progress)
    attributes["ordered"] = [column.ordered for column in columns]
    attributes["binned"], attributes["slot"] = binned, slots
    if preset.chooser == "gain ratio":
        attributes["averaged"] = _averaged_by_c45(attributes, len(training))
        points, attributes["points"] = _points_for_c45(dataset, distinct)
    return Encoded(dataset, training, labels, attributes, bins, lists, points, distinct)


def class_order(dataset: Dataset, preset: Preset) -> Ints:
    """The classes, in the order that settles ties. A numeric target counts as one class."""
    labels = dataset.target.labels
    if preset.order == "name" and labels:
        return _alphabetical(labels)
    declared = dataset.target.column.declared if preset.order == "declared" else ()
    place = {word: i for i, word in enumerate(declared)}
    order = sorted(range(len(labels)), key=lambda i: place.get(labels[i], len(place)))
    return np.array(order or [0], np.int64)


def word_order(column: Column, training: Dataset, preset: Preset) -> Ints:
    """The codes of a nominal column's values, by rank."""
    if preset.order == "name":
        if column not in _order_by_name:
            _order_by_name[column] = _alphabetical(column.values)
        return _order_by_name[column]
    if preset.order == "seen":
        return np.arange(len(column.values))
    # C4.5 gives a branch to each, so one that only left-out rows have must not be among them.
    in_file, in_training = _occurs(column, column.data), _occurs(column, training.cells_of(column))
    declared = np.array([code for code in map(column.code, column.declared) if code is not None], np.int64)
    declared = declared[(in_training | ~in_file)[declared]]
    return first_seen(np.append(declared, np.flatnonzero(in_training))).astype(np.int64)


def _for_each_column(
    work: Callable[[int], T], dataset: Dataset, engine: Engine, progress: Progress
) -> list[T]:
    columns, step = range(len(dataset.attributes)), max(BATCH_CELLS // max(len(dataset), 1), 1)

    def batch(first: int) -> list[T]:
        progress.check()
        return [work(i) for i in columns[first : first + step]]

    each = in_parallel if engine.compiled and len(columns) > step else map
    return [result for results in each(batch, columns[::step]) for result in results]


def _few_numbers(cells: Floats, most: int) -> Floats | None:
    """The distinct ones, if there are at `most` so many."""
    found = sorted_distinct(cells[:PROBE_ROWS])
    if len(cells) > PROBE_ROWS and len(found) <= most:
        found = sorted_distinct(cells)
    return found if len(found) <= most else None


def _sort_numbers(cells: Floats, members: Ints, entries: Ints, engine: Engine) -> int:
    """Fill in a column's sorted entries. Gives the number of values, not counting missing."""
    bits = number_bits(cells)
    values = bits.view(np.float64)  # in which NaN has become infinity
    order = _nearly_sorted_order(bits) if len(cells) > PACKED_ROWS else values.argsort()
    highest = engine(rank_entries, values, order, members, entries)
    if highest == UNSORTED:
        order = order[values[order].argsort(kind="stable")]  # Timsort, which is quick on nearly sorted values
        highest = engine(rank_entries, values, order, members, entries)
    return highest if values[order[-1]] == np.inf else highest + 1


def _nearly_sorted_order(bits: Ints) -> Ints:
    """Sorting whole numbers is several times quicker than `argsort`, so the row replaces a value's low bits.

    Only values that differ in nothing but those bits can come out of order.
    """
    row_mask = (1 << len(bits).bit_length()) - 1
    keys = bits >> 63
    keys &= np.iinfo(np.int64).max
    keys ^= bits  # a negative float's bits count down, and now count up
    keys &= ~row_mask
    keys |= np.arange(len(bits), dtype=np.int32)
    keys.sort()
    keys &= row_mask
    return keys


def _averaged_by_c45(attributes: Records, rows: int) -> Array:
    few = (attributes["ordered"] > 0) | (attributes["values"] < C45_MANY_VALUES * rows - C45_TIE)
    return np.asarray(few if few.any() else ~few)


def _points_for_c45(dataset: Dataset, distinct: dict[int, Array]) -> tuple[Floats, Ints]:
    """All the distinct numbers, and where each attribute's start; none if C4.5 may cut between any two."""
    numbers: list[Floats] = [np.zeros(0)] * len(dataset.attributes)
    for i, column in enumerate(dataset.attributes):
        if column.ordered:
            numbers[i] = distinct[i] if i in distinct else sorted_distinct(dataset.cells_of(column))
    if not any((values[:-1] + C45_GAP >= values[1:]).any() for values in numbers):
        return np.zeros(0), np.zeros(len(numbers), np.int64)
    return np.concatenate(numbers), starts_of(np.array([*map(len, numbers)]))[:-1]


def _nodes_by_attribute(attribute: Ints) -> dict[int, Ints]:
    """The places that have each attribute, other than -1."""
    places = np.flatnonzero(attribute >= 0)
    places = places[attribute[places].argsort()]
    ends = [0, *np.bincount(attribute[places]).cumsum().tolist()]
    return {each: places[start:stop] for each, (start, stop) in enumerate(pairwise(ends)) if stop > start}


def _occurs(column: Column, codes: Ints) -> Array:
    """For each of the column's words, whether it is among the codes."""
    return np.bincount(codes + 1, minlength=len(column.values) + 1)[1:] > 0


def _with_declared(column: Column) -> Column:
    absent = [word for word in column.declared if column.code(word) is None and not column.ordered]
    return replace(column, values=(*column.values, *absent)) if absent else column


def _alphabetical(words: Sequence[str]) -> Ints:
    """Without regard to case, since the spelling that stands for a word may be the one seen first."""
    return np.array(sorted(range(len(words)), key=lambda i: (words[i].lower(), words[i])), np.int64)


def _places(order: Ints, size: int) -> Ints:
    """Each code's place in an order. Any other code, such as -1 for missing, comes after them all."""
    places = np.full(size, len(order))
    places[order] = np.arange(len(order))
    return places
