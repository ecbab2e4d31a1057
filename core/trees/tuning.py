"""What `auto` settles before it grows: the price of a leaf and, on a large table, where to look ahead.

Rows are drawn by a hash of their cells, so nothing here depends on their order.
"""

import numpy as np

from whyso.arrays import Floats, Ints, Mask
from whyso.progress import Progress, in_parallel
from whyso.tables.dataset import Dataset
from whyso.trees import pruning
from whyso.trees.draft import Draft, candidates_of, children_of
from whyso.trees.encoding import Encoded, class_order, encode, word_order
from whyso.trees.growth import class_weights, root_only
from whyso.trees.kernels.engine import Engine
from whyso.trees.kernels.layout import NEVER, mix
from whyso.trees.kernels.prune import CHOICE, add_held_out, cheapest
from whyso.trees.params import TreeParams
from whyso.trees.search import Search, Start, make_rule
from whyso.trees.tree import State

FOLDS = 5
REPEATS = 1
FOLD_LOOKAHEAD = 1
SCALE = 1.0
TUNED_CELLS, TUNED_ROWS = 600_000, 10_000  # of a larger table, a sample this large is evidence enough
FEW_FOLDS_CELLS, FEW_FOLDS = 300_000, 2
PARALLEL_CELLS = 100_000
MIN_ALPHA, MIN_VARIANCE_SHARE, ALPHA_STEP = 0.4, 1e-4, 1.25
LOOKAHEAD_CELLS = 200_000  # above this, a sample says where looking ahead pays
HINT_CELLS, HINT_ROWS, HINT_SIZES, CLEAR_SHARE = 40_000, 500, (4, 8, 24), 0.05


def row_hashes(dataset: Dataset, params: TreeParams) -> Ints:
    hashes, rows, preset = np.zeros(len(dataset), np.int64), dataset.table.rows, params.algorithm
    for column in dataset.attributes:
        cells = column.data[rows]
        if column.ordered:
            hashes += np.where(cells == cells, cells + 0.0, np.inf).view(np.int64)  # 0 and NaN have two forms
        else:
            hashes += np.append(np.argsort(word_order(column, dataset, preset)), -1)[cells]
        hashes ^= hashes >> 29
        hashes *= 0x2545F4914F6CDD1D
    return np.asarray(mix(hashes, np.array([int(params.seed) % NEVER])))


def in_drawn_order(dataset: Dataset, params: TreeParams) -> Ints:
    """The rows' places, grouped by target and shuffled within it."""
    order = class_order(dataset, params.algorithm)
    targets = dataset.numbers if dataset.numeric else np.argsort(order)[dataset.classes]
    return np.lexsort((row_hashes(dataset, params), targets))


def sample(dataset: Dataset, order: Ints, cells: int, least: int) -> Dataset:
    """Rows evenly spaced along `order`, and in that order."""
    size = min(max(cells // max(len(dataset.attributes), 1), least), len(dataset))
    return dataset.view(dataset.table.rows[order[np.arange(size) * len(dataset) // size]])


def find_ccp_alpha(
    encoded: Encoded, order: Ints, params: TreeParams, weights: Floats, engine: Engine, progress: Progress
) -> float:
    """The price with the least held-out loss over folds dealt along `order`. The highest wins a tie."""
    rows, cells = len(encoded), len(encoded) * len(encoded.attributes)
    numeric, folds = encoded.dataset.numeric, min(FOLDS, len(encoded))
    unit = float(encoded.targets.var()) if numeric else 1.0
    least = MIN_VARIANCE_SHARE * unit if numeric else MIN_ALPHA
    if rows < 2 or not least:
        return least
    alphas = least * ALPHA_STEP ** np.arange(int(np.log(unit * rows / least) / np.log(ALPHA_STEP)) + 1)
    rule = make_rule(params, encoded, weights)._replace(ccp_alpha=least, lookahead=FOLD_LOOKAHEAD)
    fold_of = np.empty((REPEATS, rows), np.int64)
    for r in range(REPEATS):
        place = np.arange(rows)
        fold_of[r, order] = (place + r * mix(place // folds, np.array([r])) % folds) % folds
    ranks = encoded.ranks

    def losses(fold: int) -> Floats:
        held: Mask = fold_of[fold // folds] == fold % folds
        search = Search(encoded, rule, weights, Start.root(np.flatnonzero(~held)), engine).run(progress)
        grown, tallies, routes = search.nodes, search.tallies, search.routes
        nodes = candidates_of(
            children_of(grown["parent"]), grown["original"], grown["errors"], grown["impurity"]
        )
        parents = grown["parent"][routes[0]]
        by_key = np.lexsort((routes[1], parents))
        engine(
            add_held_out,
            grown,
            tallies,
            routes.take(by_key, axis=1),
            np.searchsorted(parents[by_key], np.arange(len(nodes) + 1)),
            encoded.attributes,
            ranks,
            encoded.targets,
            np.flatnonzero(held),
            np.zeros(0) if numeric else weights[encoded.labels],
            params.algorithm.smoothing,
            np.zeros((4, max(tallies.shape[1], len(nodes)) + 64)),
            nodes,
        )
        found = np.zeros(len(alphas))
        engine(cheapest, nodes, alphas, pruning.MARGIN, np.zeros(len(nodes), CHOICE), found)
        return found

    run = in_parallel if engine.compiled and cells > PARALLEL_CELLS else map
    total, tried = (
        np.zeros(len(alphas)),
        min(FEW_FOLDS, folds) if cells > FEW_FOLDS_CELLS else folds * REPEATS,
    )
    for number, each in enumerate(run(losses, range(tried))):
        progress.report("Pricing a leaf", (number + 1) / tried)
        total += each
    return pick(alphas, total) * SCALE


def pick(alphas: Floats, total: Floats) -> float:
    return float(alphas[np.flatnonzero(total <= total.min() * (1 + 1e-9) + 1e-12)[-1]])


def find_hints(some: Dataset, params: TreeParams, engine: Engine, progress: Progress) -> Ints:
    """[hint]: a node's key, and an attribute that clearly beat the top of its gain table on these rows."""
    root, preset = root_only(some, params), params.algorithm
    encoded, weights = encode(some, some, preset, engine, progress), class_weights(root.stats)
    rule = make_rule(params, encoded, weights)
    rule = rule._replace(lookahead=preset.lookahead, max_depth=min(rule.max_depth, preset.lookahead + 2))
    search = Search(encoded, rule, weights, Start.root(), engine).run(progress)
    draft, hints = Draft.of(root, some, preset).extended(np.zeros(1, np.int64), search), set()
    for size in HINT_SIZES:
        tree = pruning.limit(draft, size, engine)
        bought, whole = tree.rejected[:, 1:].sum(axis=1), sum(tree.stats.losses)[0]  # type: ignore[index]
        clear = (tree.state == State.LOOKED_AHEAD) & (bought > CLEAR_SHARE * whole)
        hints |= set(zip(tree.key[clear].tolist(), tree.attribute[clear].tolist(), strict=True))
    return np.array(sorted(hints), np.int64).reshape(-1, 2)
