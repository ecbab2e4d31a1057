"""What `auto` settles before it grows: the price of a leaf and, on a large table, where to look ahead.

Rows are drawn by a hash of their cells, so nothing here depends on their order.
"""

from collections.abc import Callable

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.progress import Progress, in_parallel
from whyso.tables.dataset import Dataset
from whyso.trees import pruning
from whyso.trees.draft import Draft, candidates_of
from whyso.trees.encoding import Encoded, class_order, encode, word_order
from whyso.trees.growth import class_weights, root_only
from whyso.trees.kernels.engine import Engine
from whyso.trees.kernels.held_out import HeldOut, add_held_out
from whyso.trees.kernels.layout import NEVER, TIE, Records, mix
from whyso.trees.kernels.prune import CHOICE, cheapest
from whyso.trees.params import TreeParams
from whyso.trees.search import Search, Start, make_rule
from whyso.trees.tree import State, children_of

FOLDS = 10
TUNED_CELLS, TUNED_ROWS = 1_200_000, 10_000  # of a larger table, a sample this large is evidence enough
FEWER_FOLDS = {300_000: (5, 2), 40_000: (5, 5)}  # above so many cells: the folds, and how many are tried
PARALLEL_CELLS = 100_000
MIN_ALPHA, MIN_VARIANCE_SHARE, ALPHA_STEP = 0.4, 1e-4, 1.25
# The held-out loss is nearly flat over a range of prices, and the highest this close to the best wins.
NEAR_FOR_CLASSES, NEAR_FOR_NUMBERS = 0.003, 0.02
MANY_CLASSES = 30  # with more, a good split moves the Brier score less, so the tolerance shrinks in step
# Looking ahead costs many trees and pays less as rows are added. Above the first it tries one split fewer;
# above the second only those that clearly paid on a sample.
NARROW_CELLS, HINTED_CELLS = 60_000, 250_000
HINT_CELLS, HINT_ROWS, HINT_SIZES, CLEAR_SHARE = 40_000, 500, (4, 8, 24), 0.05
MAX_HINT_CELLS = 500_000  # of a table so wide, even the sample would take too long


def in_drawn_order(dataset: Dataset, params: TreeParams) -> Ints:
    """The rows' places, grouped by target and shuffled within it.

    They are first put in the order of their hashes, and only then shuffled. By hash alone, copies of a row
    would be neighbours and be dealt evenly, so the training rows' luck would repeat in the held-out ones.
    """
    rows, preset = dataset.table.rows, params.algorithm
    targets = (
        dataset.numbers if dataset.numeric else np.argsort(class_order(dataset, preset))[dataset.classes]
    )
    hashes = _bits(targets.astype(np.float64))
    for column in dataset.attributes:
        hashes ^= hashes >> 29
        hashes *= 0x2545F4914F6CDD1D
        if column.ordered:
            hashes += _bits(column.data[rows])
        else:
            hashes += np.append(np.argsort(word_order(column, dataset, preset)), -1)[column.data[rows]]
    order: Ints = hashes.argsort()[mix(np.arange(len(rows)), np.array([int(params.seed) % NEVER])).argsort()]
    return order[
        np.argsort(targets[order] if dataset.numeric else targets[order].astype(np.int16), kind="stable")
    ]


def _bits(numbers: Floats) -> Ints:
    """Zero and NaN each have two forms, which must hash alike."""
    return np.where(numbers == numbers, numbers + 0.0, np.inf).view(np.int64)


def sample(dataset: Dataset, order: Ints, cells: int, least: int) -> Dataset:
    """Rows evenly spaced along `order`, and in that order."""
    size = min(max(cells // max(len(dataset.attributes), 1), least), len(dataset))
    return dataset.view(dataset.table.rows[order[np.arange(size) * len(dataset) // size]])


def find_ccp_alpha(
    encoded: Encoded, order: Ints, params: TreeParams, weights: Floats, engine: Engine, progress: Progress
) -> float:
    """The price with the least held-out loss over folds dealt along `order`."""
    rows, cells = len(encoded), len(encoded) * len(encoded.attributes)
    folds, tried = next((each for most, each in FEWER_FOLDS.items() if cells > most), (FOLDS, FOLDS))
    numeric, folds, tried = encoded.dataset.numeric, min(folds, rows), min(tried, rows)
    unit = float(encoded.targets.var()) if numeric else 1.0
    least = MIN_VARIANCE_SHARE * unit if numeric else MIN_ALPHA
    if rows < 2 or not least:
        return least
    alphas = least * ALPHA_STEP ** np.arange(int(np.log(unit * rows / least) / np.log(ALPHA_STEP)) + 1)
    rule = make_rule(params, encoded, weights)._replace(ccp_alpha=least)
    fold_of, ranks = np.argsort(order) % folds, encoded.ranks
    held_out = HeldOut(
        encoded.attributes, ranks, encoded.targets, np.zeros(0) if numeric else weights[encoded.labels], order
    )

    def losses(fold: int) -> Floats:
        held = fold_of == fold
        search = Search(encoded, rule, weights, Start.root(np.flatnonzero(~held)), engine).run(progress)
        nodes, found = (
            _with_held_out(search, held_out._replace(rows=np.flatnonzero(held)), params, engine),
            np.zeros(len(alphas)),
        )
        engine(cheapest, nodes, alphas, 0.0, np.zeros(len(nodes), CHOICE), found)
        return found

    run = in_parallel if engine.compiled and cells > PARALLEL_CELLS else map
    total = np.zeros(len(alphas))
    for number, each in enumerate(run(losses, range(tried)), 1):
        progress.report("Pricing a leaf", number / tried)
        total += each
    tolerance = NEAR_FOR_NUMBERS if numeric else NEAR_FOR_CLASSES * min(1, MANY_CLASSES / len(weights))
    near = total.min() * (1 + tolerance) + TIE * least
    return float(alphas[np.flatnonzero(total <= near)[-1]])


def _with_held_out(search: Search, held_out: HeldOut, params: TreeParams, engine: Engine) -> Records:
    """A search's nodes as candidates for pruning, with their losses on held-out rows."""
    grown, tallies, routes = search.nodes, search.tallies, search.routes
    nodes = candidates_of(children_of(grown["parent"]), grown["original"], grown["errors"], grown["impurity"])
    parents = grown["parent"][routes[0]]
    by_key = np.lexsort((routes[1], parents))
    starts, work = (
        np.searchsorted(parents[by_key], np.arange(len(nodes) + 1)),
        np.zeros((3, tallies.shape[1])),
    )
    engine(
        add_held_out,
        grown,
        tallies,
        routes.take(by_key, axis=1),
        starts,
        held_out,
        params.algorithm.smoothing,
        work,
        nodes,
    )
    return nodes


def plan_lookahead(
    dataset: Dataset, order: Callable[[], Ints], params: TreeParams, engine: Engine, progress: Progress
) -> tuple[int, Ints | None]:
    """How many splits of the root to try and, if only some are worth trying, which."""
    lookahead, cells = params.algorithm.lookahead, len(dataset) * len(dataset.attributes)
    if lookahead == 1 or cells <= HINTED_CELLS:
        return max(lookahead - (cells > NARROW_CELLS), 1), None
    if HINT_ROWS * len(dataset.attributes) > MAX_HINT_CELLS:
        return 1, None
    hints = _hints(sample(dataset, order(), HINT_CELLS, HINT_ROWS), params, engine, progress)
    return (lookahead, hints) if len(hints) else (1, None)


def _hints(some: Dataset, params: TreeParams, engine: Engine, progress: Progress) -> Ints:
    """[hint]: a node's key, and an attribute that clearly beat the top of its gain table on these rows."""
    root, preset = root_only(some, params), params.algorithm
    encoded, weights = encode(some, some, preset, engine, progress), class_weights(root.stats)
    rule = make_rule(params, encoded, weights)
    rule = rule._replace(lookahead=preset.lookahead, max_depth=min(rule.max_depth, preset.lookahead + 2))
    search = Search(encoded, rule, weights, Start.root(), engine).run(progress)
    draft, hints = Draft.of(root, some, preset).extended(np.zeros(1, np.int64), search), set()
    for size in HINT_SIZES:
        tree = pruning.limit(draft, size, engine)
        bought, whole = tree.rejected[:, 1:].sum(axis=1), np.add(*tree.stats.losses)[0]
        clear = (tree.state == State.LOOKED_AHEAD) & (bought > CLEAR_SHARE * whole)
        hints |= set(zip(tree.key[clear].tolist(), tree.attribute[clear].tolist(), strict=True))
    return np.array(sorted(hints), np.int64).reshape(-1, 2)
