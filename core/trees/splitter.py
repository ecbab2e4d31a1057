"""Holds the rows of some nodes in the form that the kernels read, and moves them down a level at a time."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np

from whyso.arrays import Array, Floats, Ints, Mask, starts_of
from whyso.errors import UserError
from whyso.progress import Progress, threads
from whyso.tables.dataset import Dataset
from whyso.trees.kernels.engine import Engine
from whyso.trees.kernels.layout import (
    CLASS_SHIFT,
    MAX_BINS,
    MAX_CELLS,
    NO_SPLIT,
    RANK_SHIFT,
    ROW_MASK,
    Attributes,
    Children,
    Frontier,
    Scratch,
    SplitRule,
    Splits,
)
from whyso.trees.params import TreeParams

SHARED_CELLS = 20_000  # less work is not worth waking a thread for
SLICE_CELLS = 2_000_000  # a kernel returns to Python after about this much work
PROBE_ROWS = 2048


@dataclass(frozen=True)
class Division:
    """The children of a frontier. A node that was not split is its own only child."""

    parent: Ints
    size: Ints
    route_child: Ints
    route_key: Ints
    counts_start: Ints
    labels: Ints
    counts: Ints


def make_rule(params: TreeParams, weights: Floats, rows: int) -> SplitRule:
    nlogn = np.arange(rows + 1, dtype=np.float64)
    nlogn[1:] *= np.log2(nlogn[1:])
    return SplitRule(
        gini=params.criterion == "gini",
        ratio=params.criterion == "ratio",
        binary=params.algorithm.binary,
        missing_side=params.algorithm.missing == "side",
        mdl=params.algorithm.mdl,
        weighted=bool((weights != 1).any()),
        min_leaf=min(int(params.min_leaf), rows),
        weights=weights,
        nlogn=nlogn,
    )


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_name_prefix="splitter")


class Splitter:
    def __init__(self, dataset: Dataset, engine: Engine, progress: Progress) -> None:
        """It starts with one node, which has all the rows."""
        columns, rows = dataset.attributes, dataset.table.rows
        if len(rows) > ROW_MASK:
            raise UserError(f"a tree takes at most {ROW_MASK:,} rows; give `sample`", {"sample": 1_000_000})
        self._columns, self._rows, self._classes = columns, rows, len(dataset.target.labels)
        self._engine, self._progress = engine, progress
        self._in_order = np.array_equal(rows, np.arange(len(rows)))  # so columns can be read in place
        self._workers = threads() if engine.compiled else 1
        self._members = (dataset.classes.astype(np.int64) << CLASS_SHIFT | np.arange(len(rows)))[None]
        self._scratch = [self._new_scratch() for _ in range(self._workers)]
        self._starts = np.array([0, len(rows)])
        self._encode()
        self._sorted = np.arange(len(self._attributes.entries))
        ranks = max(len(rows), int(self._attributes.values.max(initial=0))) + 1
        self._children = Children._make(np.empty(len(rows), np.int32) for _ in Children._fields)._replace(
            beyond=np.empty(len(rows), np.int64), of_rank=np.empty(ranks, np.int32)
        )
        counts = self._count_classes(self._starts)
        self._frontier = Frontier(self._members[0], self._starts, counts[0][:-1], counts[0][1:], *counts[1:])
        self.varies = np.ones((len(columns), 1), bool)  # [attribute, node]: false once known to be constant

    def assign(self, node_of_row: Ints) -> None:
        """Share the rows out over several nodes."""
        self._children.of_row[:] = node_of_row
        size = np.bincount(node_of_row)
        none = np.zeros(0, np.int32)
        self.advance(self._gather(np.zeros(len(size), np.int32), size, none, none), np.ones(len(size), bool))

    def search(
        self,
        rule: SplitRule,
        wanted: Mask | None = None,
        trace: Floats | None = None,
        into: Splits | None = None,
    ) -> Splits:
        """The best split of each [attribute, node], or of the `wanted` ones."""
        shape = self.varies.shape
        splits = into or Splits(
            np.full(shape, NO_SPLIT), np.zeros(shape, np.int64), np.zeros(shape, np.int16), np.zeros(shape)
        )
        asked = self.varies if wanted is None else wanted

        def work(chosen: Ints, scratch: Scratch) -> None:
            scratch = scratch if trace is None else scratch._replace(trace=trace)
            self._engine.search(
                rule, self._attributes, chosen, self._frontier, self.varies, asked, splits, scratch
            )

        self._share(work, np.flatnonzero(asked.any(axis=1)))
        return splits

    def divide(self, rule: SplitRule, attribute: Ints, cut: Ints, option: Ints) -> Division:
        """Split each node as given; an attribute of -1 leaves it whole."""
        found = self._children
        children, routes = self._engine.divide(
            rule, self._attributes, self._frontier, attribute, cut, option, found, self._scratch[0]
        )
        parts = (
            found.parent[:children],
            found.size[:children],
            found.route_child[:routes],
            found.route_key[:routes],
        )
        return self._gather(*(part.copy() for part in parts))

    def advance(self, division: Division, is_open: Mask) -> None:
        """The children that are open become the frontier. The others' rows move out of the way."""
        order = np.argsort(~is_open, kind="stable")
        places = starts_of(division.size[order])
        starts, kept = np.empty(len(order), np.int64), order[: np.count_nonzero(is_open)]
        starts[order] = places[:-1]
        length, of_row = int(self._starts[-1]), self._children.of_row

        def work(slots: Ints, scratch: Scratch) -> None:
            self._engine.regroup(self._attributes.entries, slots, length, of_row, starts, scratch)

        self._share(work, self._sorted)
        members = self._members[0]
        members[: places[len(kept)]] = members[:length][np.repeat(is_open, division.size)]
        self._starts, firsts = places[: len(kept) + 1], division.counts_start
        counts = firsts[kept], firsts[kept + 1], division.labels, division.counts
        self._frontier = Frontier(members, self._starts, *counts)
        self.varies = self.varies.take(division.parent[kept], axis=1)

    def thresholds(self, attribute: Ints, cut: Ints) -> Floats:
        """The value at each cut; NaN where the attribute is nominal or -1."""
        values = np.full(len(attribute), np.nan)
        for each in set(attribute.tolist()):
            if each >= 0 and (column := self._columns[each]).ordered:
                here = attribute == each
                if self._attributes.binned[each]:
                    values[here] = self._distinct[each][cut[here] >> RANK_SHIFT]
                else:
                    values[here] = column.data[self._rows[cut[here] & ROW_MASK]]
        return values

    def next_values(self, attribute: Ints) -> Floats:
        """After `divide`: the lowest value above each node's cut."""
        return self.thresholds(attribute, self._children.beyond[: len(attribute)])

    def _gather(self, parent: Ints, size: Ints, route_child: Ints, route_key: Ints) -> Division:
        starts = starts_of(size)
        length, only = int(starts[-1]), np.zeros(1, np.int64)
        self._engine.regroup(
            self._members, only, length, self._children.of_row, starts[:-1], self._scratch[0]
        )
        return Division(parent, size, route_child, route_key, *self._count_classes(starts))

    def _count_classes(self, starts: Ints) -> tuple[Ints, Ints, Ints]:
        most = min(int(starts[-1]), (len(starts) - 1) * self._classes)
        firsts, classes, counts = (np.empty(size, np.int64) for size in (len(starts), most, most))
        self._engine.count_classes(self._members[0], starts, firsts, classes, counts, self._scratch[0])
        return firsts, classes[: firsts[-1]], counts[: firsts[-1]]

    def _new_scratch(self) -> Scratch:
        rows, classes = len(self._rows), self._classes
        sizes = rows, rows, MAX_CELLS + classes, MAX_CELLS + classes + 1, rows, classes, classes
        return Scratch(*(np.zeros(size, np.int64) for size in sizes), np.zeros(0))  # type: ignore[call-arg]

    def _share(self, work: Callable[[Ints, Scratch], None], items: Ints) -> None:
        """Run `work` on slices of the items, on every core if there is enough of it."""
        rows = int(self._starts[-1])
        workers = self._workers if rows * len(items) > SHARED_CELLS else 1
        step = max(
            1, min(SLICE_CELLS // max(rows, 1), len(items) // (4 * workers) if workers > 1 else len(items))
        )
        tickets = count(0, step)

        def take(scratch: Scratch) -> None:
            while (first := next(tickets)) < len(items) and not self._progress.cancelled:
                work(items[first : first + step], scratch)

        helpers = [_pool().submit(take, scratch) for scratch in self._scratch[1:workers]]
        take(self._scratch[0])
        for helper in helpers:
            if not helper.cancel():  # one that never started has nothing left to do
                helper.result()
        self._progress.check()

    def _encode(self) -> None:
        """Few values become one byte a row. Many are sorted, once."""
        columns, size = self._columns, len(self._rows)
        everything, most = np.arange(len(columns)), min(MAX_BINS, MAX_CELLS // self._classes - 1)
        self._distinct: dict[int, Array] = {}

        def find_distinct(chosen: Ints, scratch: Scratch) -> None:
            for i in chosen.tolist():
                if not columns[i].ordered:
                    if len(columns[i].values) <= most:
                        self._distinct[i] = np.arange(len(columns[i].values))
                elif len(_distinct(self._values(i, PROBE_ROWS))) <= most:  # quickly rules most out
                    distinct = _distinct(self._values(i))
                    if len(distinct) <= most:
                        self._distinct[i] = distinct

        self._share(find_distinct, everything)
        binned = np.isin(everything, list(self._distinct))
        slot = np.where(binned, np.cumsum(binned), np.cumsum(~binned)) - 1
        bins, entries = (
            np.empty((len(self._distinct), size), np.uint8),
            np.empty((len(columns) - len(self._distinct), size), np.int64),
        )
        values = np.array(
            [len(self._distinct.get(i, column.values)) for i, column in enumerate(columns)], np.int64
        )

        def fill(chosen: Ints, scratch: Scratch) -> None:
            for i in chosen.tolist():
                data = self._values(i)
                if not columns[i].ordered:
                    ranks = np.where(data < 0, values[i], data)
                    if binned[i]:
                        bins[slot[i]] = ranks
                    else:
                        entries[slot[i]] = np.sort(ranks << RANK_SHIFT | self._members[0])
                elif binned[i]:
                    self._engine.rank_values(data, np.append(self._distinct[i], np.inf), bins[slot[i]])
                else:
                    values[i] = _sort_entries(data, self._members[0], entries[slot[i]])

        self._share(fill, everything)
        ordered = np.array([column.ordered for column in columns], bool)
        self._attributes = Attributes(ordered, values, binned, slot, bins, entries)

    def _values(self, attribute: int, most: int | None = None) -> Array:
        data = self._columns[attribute].data
        if (
            self._in_order
            and len(data) == len(self._rows)
            and data.flags.c_contiguous
            and data.flags.writeable
        ):
            return data[:most]
        return data[self._rows[:most]]


def _distinct(values: Floats) -> Floats:
    ordered = np.sort(values)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    return np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])


def _sort_entries(values: Floats, members: Ints, entries: Ints) -> int:
    """Gives the number of distinct values."""
    missing = np.isnan(values)
    values = np.where(missing, np.inf, values) if missing.any() else values  # NaN slows the sort tenfold
    order = np.argsort(values)
    ordered = values[order]
    entries[0] = 0
    np.cumsum(ordered[1:] != ordered[:-1], out=entries[1:])
    distinct = int(entries[-1]) + (not missing.any())
    entries <<= RANK_SHIFT
    entries |= members[order]
    return distinct
