"""Running the growth kernel: in tasks, which report progress, can be cancelled, and share the cores."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import numpy as np

from whyso.arrays import Array, Floats, Ints, starts_of
from whyso.limits import require_memory
from whyso.progress import Progress, threads
from whyso.trees.encoding import Encoded
from whyso.trees.kernels import layout
from whyso.trees.kernels.engine import Engine, engine_for
from whyso.trees.kernels.grow import grow
from whyso.trees.kernels.layout import NEVER, NODE, ONE, Data, Grown, Records, Rule, Scratch, State
from whyso.trees.params import TreeParams

TASK_CELLS = {True: 4_000_000, False: 20_000}  # a task's work, compiled and not: a few hundredths of a second
TASK_NODES = 8192
USUAL_DEPTH = 30
MISSING = {"branch": layout.APART, "side": layout.BETTER, "share": layout.SHARED}
# A bit of information is worth so much of each impurity: Gini spans half of entropy's range, and a normal
# density's code length falls by log2(e) / 2 for each share of its variance.
MDL_SCALE = {"entropy": 1.0, "gini": 0.5, "variance": 2 * math.log(2)}


def make_rule(params: TreeParams, encoded: Encoded, weights: Floats) -> Rule:
    """To grow in full, with no looking ahead."""
    preset, numeric, target = params.algorithm, encoded.dataset.numeric, encoded.dataset.target
    measure = "variance" if numeric else "gini" if params.criterion == "gini" else "entropy"
    c45 = preset.chooser == "gain ratio"
    return Rule(
        gini=measure != "entropy",
        numeric=numeric,
        weighted=not numeric and bool((weights != 1).any()),
        fractional=preset.missing == "share" and encoded.has_missing,
        ratio=params.criterion == "ratio" or c45,
        binary=preset.binary,
        random=params.is_random,
        c45=c45,
        survey=False,
        missing=MISSING[preset.missing],
        min_leaf=min(int(params.leaf_rows), len(encoded)),
        max_depth=NEVER if params.max_depth is None else min(int(params.max_depth), NEVER),
        last_depth=NEVER,
        lookahead=1,
        seed=int(params.seed) % NEVER,
        declared_classes=max(len(target.labels), len(target.column.declared)),
        mdl=MDL_SCALE[measure] * preset.mdl,
        ccp_alpha=-1.0,
    )


@dataclass(frozen=True, eq=False)
class Start:
    """The nodes to grow below, from the shallowest, and their rows."""

    depth: Ints
    key: Ints
    rows: Ints | None = None  # ascending places in the dataset; by default one node has them all
    node_of_row: Ints | None = None
    fractions: Floats | None = None

    @classmethod
    def root(cls, rows: Ints | None = None) -> "Start":
        return cls(np.zeros(1, np.int64), np.zeros(1, np.int64), rows)


@dataclass(frozen=True, eq=False)
class _Result:
    ids: Ints  # of the nodes that the task started from, which are its first
    grown: Grown
    constant_from: Ints
    needed: int


class Search:
    """One growth. Its first `nodes` are those that it starts from."""

    def __init__(
        self,
        encoded: Encoded,
        rule: Rule,
        weights: Floats,
        start: Start,
        engine: Engine,
        hints: Ints | None = None,
    ) -> None:
        """If it starts from all the rows at one node, and has no use for more room, it reorders `encoded`."""
        if start.fractions is not None and (start.fractions != 1).any():
            rule = rule._replace(fractional=True)
        self.encoded, self.rule, self._engine = encoded, rule, engine
        rows = np.arange(len(encoded)) if start.rows is None else start.rows
        node_of_row = np.zeros(len(rows), np.int64) if start.node_of_row is None else start.node_of_row
        # Rivals and shared rows are copied above the rest, which only one task at a time may do.
        copies = 1 + rule.lookahead * (rule.lookahead - 1) // 2 + 2 * rule.fractional
        self._alone, lists, fractions = copies > 1, encoded.lists, np.zeros(0, np.int64)
        if self._alone or start.rows is not None:
            lists = encoded.dealt(rows, node_of_row, len(rows) * copies + 1, engine)
        if rule.fractional:
            fractions = np.full(lists.shape[1], ONE)
            if start.fractions is not None:
                in_order = start.fractions[np.argsort(node_of_row, kind="stable")]
                fractions[: len(rows)] = np.rint(in_order * ONE).clip(min=1)
        nlogn = np.arange(1 if rule.gini else len(encoded) + 2, dtype=np.float64)
        nlogn[1:] *= np.log2(nlogn[1:])
        self._data = Data(
            encoded.attributes,
            encoded.bins,
            lists,
            fractions,
            encoded.targets if rule.numeric else np.zeros(0),
            np.array([1 / ONE]) if rule.numeric else weights[encoded.labels],
            nlogn,
            encoded.points,
            np.zeros(0, np.int64) if hints is None else hints.ravel(),
        )
        values, ordered = encoded.attributes["values"], encoded.attributes["ordered"]
        self._widest = max(int(values[ordered == 0].max(initial=0)) + 1, 3) + rule.lookahead
        self._cells = (int(values[encoded.attributes["binned"] > 0].max(initial=0)) + 1) * len(encoded.labels)
        self._rows, self._count, self._scratch = len(rows), len(start.depth), list[Scratch]()

        self._nodes, starts = np.zeros(self._count, NODE), starts_of(np.bincount(node_of_row))
        for name in ("parent", "original", "attribute"):
            self._nodes[name] = -1
        self._nodes["depth"], self._nodes["key"], self._nodes["top"] = start.depth, start.key, len(rows)
        self._nodes["start"], self._nodes["stop"] = starts[:-1], starts[1:]
        self._tallies, self._routes, self._tallied = list[Array](), list[Array](), 0

    @property
    def nodes(self) -> Records:
        return self._nodes[: self._count]

    @property
    def tallies(self) -> Array:
        return np.concatenate(self._tallies, axis=1)

    @property
    def routes(self) -> Array:
        return np.concatenate(self._routes, axis=1)

    def survey(self, trace: Floats | None = None) -> Records:
        """The best split of the first node on each attribute. `trace` receives the gain at every cut."""
        scratch = self._new_scratch()
        self._scratch = [scratch if trace is None else scratch._replace(trace=trace)]
        rule = self.rule._replace(survey=True, random=False)
        self._task(rule, np.zeros(1, np.int64), self.nodes[:1], self._all_vary(), 1)
        return scratch.splits

    def run(self, progress: Progress) -> "Search":
        for _ in self.steps(progress):
            pass
        return self

    def steps(self, progress: Progress, slowly: bool = False) -> Iterator[float]:
        """Grow, and after each task give the share of the rows that have come to rest.

        With `slowly`, the first task splits only one node.
        """
        width, spent = 1 if self.rule.random else max(len(self.encoded.attributes), 1), 0
        large = self._rows * width > TASK_CELLS[True] // USUAL_DEPTH
        parallel = self._engine.compiled and large and not self._alone and threads() > 1
        waiting, moving = deque[Callable[[], _Result]](), self._rows
        with ExitStack() as stack:
            pool = ThreadPoolExecutor(threads()) if parallel else None
            if pool:
                stack.callback(pool.shutdown, cancel_futures=True)

            def submit(ids: Ints, constant_from: Ints, rows: int) -> None:
                budget = max(TASK_CELLS[self._engine.compiled] // width, 1)
                # A large node's children are handed back at once, for other cores and for the screen.
                singly = (large and not self._alone and rows * 8 > budget) or (slowly and not self._tallied)
                task = partial(
                    self._task,
                    self.rule,
                    ids,
                    self._nodes[ids],
                    constant_from.copy(),
                    1 if singly else budget,
                )
                future: Future[_Result] | None = pool.submit(task) if pool else None
                waiting.append(future.result if future else task)

            submit(np.arange(self._count), self._all_vary(), self._rows)
            while waiting:
                result = waiting.popleft()()
                ids = self._merge(result)
                sizes = self._nodes["stop"][ids] - self._nodes["start"][ids]
                before = result.grown.nodes[: len(result.ids)]
                moving += int(sizes.sum() - (before["stop"] - before["start"]).sum())
                progress.check()
                if not self._engine.compiled and (spent := spent + 1) * TASK_CELLS[False] > (
                    USUAL_DEPTH * self._rows * width * self.rule.lookahead**3 + 100_000
                ):  # a tree far deeper than most
                    self._engine = engine_for(math.inf, progress)
                if len(ids):
                    batch = sizes.cumsum() * width * 32 // TASK_CELLS[True] * (large and not self._alone)
                    edges = np.flatnonzero(np.diff(batch)) + 1
                    for some, rows in zip(np.split(ids, edges), np.split(sizes, edges), strict=True):
                        submit(some, result.constant_from, int(rows.sum()))
                yield max(1 - moving / self._rows, 0.0)

    def _task(self, rule: Rule, ids: Ints, nodes: Records, constant_from: Ints, budget: int) -> _Result:
        classes, rows = len(self.encoded.labels), int((nodes["stop"] - nodes["start"]).sum())
        limit = min(TASK_NODES, 64 + 4 * rows * rule.lookahead**2) + min(len(ids) * classes, rows + len(ids))
        size = limit + self._widest
        copies = self._widest if rule.fractional else rule.lookahead
        more_tallies = min(self._widest * classes, rows * copies + self._widest)
        grown = Grown(
            np.empty(size, NODE),
            np.empty(size, np.int64),
            np.empty((2, limit + more_tallies), np.int64),
            np.empty((2, size), np.int64),
        )
        grown.nodes[: len(ids)] = nodes
        try:
            scratch = self._scratch.pop()
        except IndexError:
            scratch = self._new_scratch()
        count, tallies, routes, waiting, needed = self._engine(
            grow,
            rule,
            self._data,
            scratch._replace(constant_from=constant_from),
            grown,
            len(ids),
            budget,
            limit,
        )
        self._scratch.append(scratch)
        used = Grown(
            grown.nodes[:count], grown.stack[:waiting], grown.tallies[:, :tallies], grown.routes[:, :routes]
        )
        return _Result(ids, used, constant_from, needed)

    def _merge(self, result: _Result) -> Ints:
        """Take in a task's nodes. Gives those that are yet to be grown, the next one last."""
        (nodes, stack, tallies, routes), old = result.grown, len(result.ids)
        count = self._count + len(nodes) - old
        ids = np.concatenate([result.ids, np.arange(self._count, count), [-1]])
        for name in ("parent", "original"):
            nodes[name][old:] = ids[nodes[name][old:]]
        nodes["tally"] += self._tallied
        if count > len(self._nodes):
            self._nodes, known = np.empty(count + self._count, NODE), self.nodes
            self._nodes[: len(known)] = known
        self._nodes[result.ids], self._nodes[self._count : count] = nodes[:old], nodes[old:]
        self._tallies.append(tallies.copy())
        self._routes.append(np.array([ids[routes[0]], routes[1]]))
        self._count, self._tallied = count, self._tallied + tallies.shape[1]
        if result.needed:
            self._make_room(2 * result.needed)
        is_open = (nodes["state"][stack] == State.OPEN) & (nodes["depth"][stack] < self.rule.last_depth)
        return ids[stack[is_open | (nodes["attribute"][stack] >= 0)]]  # type: ignore[no-any-return]

    def _make_room(self, length: int) -> None:
        lists, fractions = self._data.lists, self._data.fractions
        require_memory(8 * length * (len(lists) + 1), "sharing out the rows with gaps", self._rows)
        more = length - len(fractions)
        self._data = self._data._replace(
            lists=np.pad(lists, ((0, 0), (0, more))), fractions=np.pad(fractions, (0, more))
        )

    def _all_vary(self) -> Ints:
        return np.full(len(self.encoded.attributes), NEVER)

    def _new_scratch(self) -> Scratch:
        rows = len(self.encoded)
        return Scratch(
            np.zeros(len(self.encoded.attributes), layout.SPLIT),
            self._all_vary(),
            np.zeros((2, len(self.encoded.labels)), np.int64),
            np.zeros((2, self._cells), np.int64),
            np.empty((layout.SPARE_ROWS, max(rows, self._cells, self._widest) + 1), np.int64),
            np.empty(rows, np.int32),
            np.zeros(0),
        )
