"""Choosing a draft's tree: the least loss at a price for each leaf, or within a number of leaves."""

from dataclasses import replace

import numpy as np

from whyso.arrays import Floats, Mask
from whyso.trees.draft import Draft
from whyso.trees.kernels.engine import Engine
from whyso.trees.kernels.layout import Records
from whyso.trees.kernels.prune import ALLOWANCE, CHOICE, best_of_size, cheapest
from whyso.trees.tree import State, Tree

# The best of many rivals gains something by luck, so it must beat the top split by so many prices.
MARGIN_FOR_CLASSES, MARGIN_FOR_NUMBERS = 0.5, 1.0


def prune(draft: Draft, ccp_alpha: float, engine: Engine, fixed: Mask | None = None) -> Tree:
    """Cost-complexity pruning: each leaf must save `ccp_alpha` of loss. The `fixed` splits stay."""
    nodes = draft.candidates(fixed)
    choices = np.zeros(len(nodes), CHOICE)
    margin = MARGIN_FOR_NUMBERS if draft.nodes.numeric else MARGIN_FOR_CLASSES
    engine(cheapest, nodes, np.array([ccp_alpha]), margin, choices, np.zeros(1))
    return replace(_chosen(draft, nodes, choices, State.PRUNED), ccp_alpha=ccp_alpha)


def limit(draft: Draft, max_leaves: int, engine: Engine, fixed: Mask | None = None) -> Tree:
    """The best tree with at most so many leaves, or as few as the `fixed` splits allow."""
    nodes = draft.candidates(fixed)
    most = min(max(int(max_leaves), 1 + int((nodes["children"] - 1)[nodes["fixed"] > 0].sum())), len(nodes))
    choices, starts = np.zeros(len(nodes), CHOICE), np.zeros((5, len(nodes)), np.int64)
    needed = engine(best_of_size, nodes, most, starts, np.empty(0, ALLOWANCE), choices)
    engine(best_of_size, nodes, most, starts, np.empty(needed, ALLOWANCE), choices)
    return _chosen(draft, nodes, choices, State.MAX_LEAVES)


def _chosen(draft: Draft, nodes: Records, choices: Records, cut: State) -> Tree:
    split, kept = choices["split"], choices["kept"] > 0
    branches: Floats = np.stack([choices[name] for name in ("leaves", "errors", "impurity")], axis=1)
    rejected = draft.nodes.rejected.copy()
    ahead = kept & (split != np.arange(len(split)))
    rejected[ahead] = branches[ahead] - branches[split[ahead]]
    if cut == State.PRUNED:
        gone = ~kept & (nodes["children"] > 0)
        as_leaves = np.stack([np.ones(len(nodes)), nodes["errors"], nodes["impurity"]], axis=1)
        rejected[gone] = branches[split[gone]] - as_leaves[gone]
    return draft.chosen(split, kept, cut, rejected)
