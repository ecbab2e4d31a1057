"""Starting a tree, and growing its open leaves."""

from dataclasses import dataclass, replace

import numpy as np

from whyso.arrays import Floats, Ints, sorted_distinct
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.tables.dataset import Dataset
from whyso.trees.decision import Decision
from whyso.trees.draft import Draft
from whyso.trees.encoding import Encoded, class_order, encode
from whyso.trees.kernels.engine import Engine, engine_for
from whyso.trees.kernels.layout import BETTER, HIGH, NO_SPLIT, RANK_SHIFT, SHARED
from whyso.trees.params import TreeParams
from whyso.trees.predict import pieces
from whyso.trees.search import Search, Start, make_rule
from whyso.trees.stats import ClassCounts, Moments, NodeStats
from whyso.trees.tree import State, Tree

LEVEL_SHARE = 0.25  # one level of a small tree is about this much of the work of growing it


@dataclass(frozen=True)
class ManualSplit:
    """A split chosen by hand. With no threshold, a numeric attribute is cut where it scores best."""

    attribute: int
    threshold: float | None = None


@dataclass(frozen=True, eq=False)
class Frontier:
    """Some leaves of a tree, with their training rows."""

    leaves: Ints
    encoded: Encoded
    start: Start

    @classmethod
    def of(
        cls,
        tree: Tree,
        leaves: Ints,
        training: Dataset,
        params: TreeParams,
        engine: Engine,
        progress: Progress,
        copies: int = 1,
    ) -> "Frontier | None":
        """Without the leaves that no row reaches; `None` if that is all of them. `copies` is for `encode`."""
        dataset, start = replace(training, attributes=tree.attributes), Start.root()
        if len(tree) > 1:
            leaves, dataset, start = _rows_at(tree, leaves, dataset)
        if not len(leaves):
            return None
        return cls(leaves, encode(dataset, training, params.algorithm, engine, progress, copies), start)


def _rows_at(tree: Tree, leaves: Ints, dataset: Dataset) -> tuple[Ints, Dataset, Start]:
    """The leaves that some row reaches, from the shallowest; those rows; and which leaf has which."""
    places, reached, fractions = pieces(tree, dataset.table)
    here = np.isin(reached, leaves)
    leaves = sorted_distinct(reached[here])
    leaves = leaves[np.argsort(tree.depth[leaves], kind="stable")]
    number_of_leaf = np.zeros(len(tree), np.int64)
    number_of_leaf[leaves] = np.arange(len(leaves))
    places, rows = np.unique(places[here], return_inverse=True)
    start = Start(tree.depth[leaves], tree.key[leaves], rows, number_of_leaf[reached[here]], fractions[here])
    return leaves, dataset.view(dataset.table.rows[places]), start


def root_only(dataset: Dataset, params: TreeParams) -> Tree:
    """A tree of one node, which is open unless it cannot be split."""
    stats, decision = root_stats(dataset, params), Decision()
    if isinstance(stats, ClassCounts):
        decision = Decision.of(params, stats, dataset.target.name)
    if stats.pure[0]:
        state = State.PURE
    elif params.max_depth == 0:
        state = State.MAX_DEPTH
    elif len(dataset) < 2 * params.leaf_rows:
        state = State.MIN_LEAF
    else:
        state = State.OPEN
    return Tree(
        dataset.attributes,
        stats,
        parent=np.array([-1]),
        depth=np.array([0]),
        state=np.array([state]),
        attribute=np.array([-1]),
        threshold=np.array([np.nan]),
        rejected=np.zeros((1, 3)),
        route_child=np.zeros(0, np.int64),
        route_key=np.zeros(0, np.int64),
        decision=decision,
        shares_missing=params.algorithm.missing == "share",
    )


def root_stats(dataset: Dataset, params: TreeParams) -> NodeStats:
    target = dataset.target
    if dataset.numeric:
        if misfits := params.misfits(()):
            name, value = next(iter(misfits.items()))
            raise UserError(
                f"`{name}={value}` is for classes, and '{target.name}' is a number; leave it out, or make "
                f"classes with `target='{dataset.halved}'`"
            )
        return Moments.of(dataset.numbers)
    counts = np.bincount(dataset.classes, minlength=len(target.labels))
    order = class_order(dataset, params.algorithm)
    present = order[counts[order] > 0]
    weights = len(dataset) / len(present) / counts.clip(min=1) if params.balance else np.ones(len(counts))
    return ClassCounts(target.labels, weights, np.array([0, len(present)]), present, counts[present])


def class_weights(stats: NodeStats) -> Floats:
    return stats.weights if isinstance(stats, ClassCounts) else np.ones(1)


def step(
    tree: Tree,
    leaves: Ints,
    training: Dataset,
    params: TreeParams,
    progress: Progress,
    manual: ManualSplit | None = None,
) -> Tree:
    """Split some leaves of one depth as the top of their gain tables say, or one leaf as `manual` does."""
    engine = engine_for(LEVEL_SHARE * tree.rows[leaves].sum() * len(tree.attributes), progress)
    frontier = Frontier.of(tree, leaves, training, params, engine, progress)
    if frontier is None:
        raise UserError("no row of this table reaches that node")
    weights = class_weights(tree.stats)
    rule = make_rule(params, frontier.encoded, weights)._replace(last_depth=int(tree.depth[leaves[0]]) + 1)
    search = Search(frontier.encoded, rule, weights, frontier.start, engine)
    if manual:
        _prescribe(search, manual)
    draft = Draft.of(tree, training, params.algorithm).extended(frontier.leaves, search.run(progress))
    if manual and manual.threshold is not None:
        draft.nodes.threshold[leaves], draft.beyond[leaves] = manual.threshold, np.nan
    return draft.tree()


def _prescribe(search: Search, manual: ManualSplit) -> None:
    """Give the first node its split, which need not meet the preset's limits."""
    dataset, rule, node = search.encoded.dataset, search.rule, search.nodes[0]
    column, best = dataset.attributes[manual.attribute], search.survey()[manual.attribute]
    if best["gain"] == NO_SPLIT:
        search.rule = rule._replace(min_leaf=0 if rule.fractional else 1, c45=False)
        best = search.survey()[manual.attribute]
        search.rule = rule
    known = dataset.cells_of(column)[~column.missing(dataset.table.rows)]
    if best["gain"] == NO_SPLIT or (rule.missing == SHARED and known.min() == known.max()):
        raise UserError(f"every row here has the same '{column.name}', so it splits nothing")
    node["state"], node["attribute"] = State.SPLIT_BY_HAND, manual.attribute
    node["cut"], node["option"] = best["cut"], best["option"]
    if manual.threshold is None:
        return

    if not column.ordered:
        raise UserError(f"'{column.name}' is {column.kind}; only numbers and dates have cuts")
    low_values = sorted_distinct(known[known <= manual.threshold])
    all_low = known.max() <= manual.threshold
    missing_can_be_a_side = len(known) < len(dataset) and rule.missing != SHARED
    if not len(low_values) or (all_low and not missing_can_be_a_side):
        raise UserError(f"a cut at {column.show(manual.threshold)} leaves every row here on one side")
    node["cut"] = (len(low_values) - 1) << RANK_SHIFT
    if all_low and rule.missing == BETTER:
        node["option"] = HIGH
