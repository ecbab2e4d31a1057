"""A tree with all that a search grew below it, rivals included, from which a tree is then chosen."""

from dataclasses import dataclass, replace

import numpy as np

from whyso.arrays import Array, Floats, Ints, Mask, ranges, sorted_distinct, starts_of
from whyso.tables.dataset import Dataset
from whyso.trees.kernels.layout import C45_TIE, ONE, Records
from whyso.trees.kernels.prune import CANDIDATE
from whyso.trees.params import Preset
from whyso.trees.search import Search
from whyso.trees.stats import ClassCounts, Moments, NodeStats
from whyso.trees.tree import State, Tree

MAX_DECIMALS = 15  # that a float holds


@dataclass(frozen=True, eq=False)
class Draft:
    """A *rival* is a copy of a node that tries another split, with its own branch below it."""

    nodes: Tree  # use only its arrays: a rival has no parent, so this is not one tree
    original: Ints  # the node whose rows a rival splits another way; -1 for any other
    # A new cut's threshold is so far the last value below it, and this is the next above. Else it is NaN.
    beyond: Floats
    training: Dataset
    preset: Preset

    @classmethod
    def of(cls, tree: Tree, training: Dataset, preset: Preset) -> "Draft":
        return cls(tree, np.full(len(tree), -1), np.full(len(tree), np.nan), training, preset)

    def extended(self, leaves: Ints, search: Search) -> "Draft":
        """With what a search grew below some leaves."""
        tree, encoded, grown = self.nodes, search.encoded, search.nodes
        route_child, route_key = search.routes
        new = grown[len(leaves) :]
        ids = np.concatenate([leaves, np.arange(len(tree), len(tree) + len(new)), [-1]])  # -1 stays -1

        def joined(own: Array, values: Array) -> Array:
            """The leaves take their new values, and the new nodes' follow the tree's."""
            whole = np.concatenate([own, values[len(leaves) :]])
            whole[leaves] = values[: len(leaves)]
            return whole

        low, beyond = encoded.values_at(grown["attribute"], grown["cut"], grown["beyond"])
        route_key = encoded.codes_at(grown["attribute"][grown["parent"][route_child]], route_key)
        nodes = replace(
            tree,
            attributes=encoded.dataset.attributes,
            stats=tree.stats.extended([_stats(new, search, tree.stats)]),
            parent=np.concatenate([tree.parent, ids[new["parent"]]]),
            depth=np.concatenate([tree.depth, new["depth"]]),
            state=joined(tree.state, grown["state"]),
            attribute=joined(tree.attribute, grown["attribute"]),
            threshold=joined(tree.threshold, low),
            rejected=joined(tree.rejected, np.zeros((len(grown), 3))),
            route_child=np.concatenate([tree.route_child, ids[route_child]]),
            route_key=np.concatenate([tree.route_key, route_key]),
        )
        original = np.concatenate([self.original, ids[new["original"]]])
        return replace(self, nodes=nodes, original=original, beyond=joined(self.beyond, beyond))

    @property
    def children(self) -> tuple[Ints, Ints]:
        return self.nodes.first_child, self.nodes.child_count

    def candidates(self, fixed: Mask | None = None) -> Records:
        """The nodes as the pruning kernels read them."""
        found = candidates_of(self.children, self.original, *self.nodes.stats.losses)
        if fixed is not None:
            found["fixed"][: len(fixed)] = fixed & (self.children[1][: len(fixed)] > 0)
        return found

    def tree(self) -> Tree:
        """The greedy tree: each node has its own split, if that is made yet."""
        return self.chosen(np.arange(len(self.original)), self.children[1] > 0, State.OPEN)

    def chosen(self, split: Ints, kept: Mask, cut: State, rejected: Floats | None = None) -> Tree:
        """Each node that is `kept` takes the split of the node `split`, and any other split is `cut`."""
        nodes = self.nodes
        first, children = nodes.first_child[split], nodes.child_count[split] * kept
        levels: list[Ints] = [np.zeros(1, np.int64)]
        while len(levels[-1]):
            levels.append(ranges(first[levels[-1]], children[levels[-1]]))
        order = np.concatenate(levels)  # the nodes that stay, breadth first
        split, kept, new_ids = split[order], kept[order], np.arange(len(order))

        state, attribute = nodes.state[order], np.where(kept, nodes.attribute[split], -1)
        state[kept & (split != order)] = State.LOOKED_AHEAD if self.preset.lookahead > 1 else State.RAISED
        state[~kept & (nodes.attribute[order] >= 0)] = cut
        low, beyond = np.where(kept, nodes.threshold[split], np.nan), self.beyond[split]

        renumbered = np.full(len(nodes), -1)
        renumbered[order] = new_ids
        route_child = renumbered[nodes.route_child]
        routes = np.flatnonzero(route_child >= 0)
        routes = routes[route_child[routes].argsort(kind="stable")]
        return replace(
            nodes,
            stats=nodes.stats.take(order),
            parent=np.concatenate([[-1], new_ids.repeat(children[order])]),
            depth=np.arange(len(levels)).repeat([len(level) for level in levels]),
            state=state,
            attribute=attribute,
            threshold=place_cuts(self.training, self.preset, attribute, low, beyond),
            rejected=(nodes.rejected if rejected is None else rejected)[order],
            route_child=route_child[routes],
            route_key=nodes.route_key[routes],
        )


def candidates_of(children: tuple[Ints, Ints], original: Ints, errors: Floats, impurity: Floats) -> Records:
    found = np.zeros(len(original), CANDIDATE)
    found["first"], found["children"] = children
    found["errors"], found["impurity"], found["rival"] = errors, impurity, -1
    # A node's rivals are neighbours. It points to the first, and each points to the next.
    rivals = np.flatnonzero(original >= 0)
    is_first = original[rivals] != original[rivals - 1]
    found["rival"][np.where(is_first, original[rivals], rivals - 1)] = rivals
    return found


def place_cuts(training: Dataset, preset: Preset, attribute: Ints, low: Floats, beyond: Floats) -> Floats:
    """Where the preset puts each threshold, given the values on either side. Dates stay at the lower."""
    thresholds = low.copy()
    if preset.cut == "middle":
        is_number = np.array([column.kind == "numeric" for column in training.attributes] + [False])
        gap = is_number[attribute] & (low < beyond)
        thresholds[gap] = _midpoint(low[gap], beyond[gap])
    elif preset.cut == "below middle":
        for each in set(attribute[low < beyond].tolist()):
            gap = (attribute == each) & (low < beyond)
            values = sorted_distinct(training.cells_of(training.attributes[each]))
            middle = low[gap] / 2 + beyond[gap] / 2
            below = values[np.searchsorted(values, middle + C45_TIE, "right") - 1]
            thresholds[gap] = np.where(below < beyond[gap], below, low[gap])
    return thresholds


def _midpoint(low: Floats, high: Floats) -> Floats:
    """A short number near the middle of each gap, so that a new value goes with the side it is nearer to.

    It has no more decimals than the two ends, so the cut between 12 and 13 stays at 12.
    """
    with np.errstate(all="ignore"):
        scales = 10.0 ** np.arange(MAX_DECIMALS + 1)[:, None]
        spells_both = (np.rint(low * scales) / scales == low) & (np.rint(high * scales) / scales == high)
        has_ten_steps = (high - low) * scales >= 10
        scale = 10.0 ** (spells_both | has_ten_steps).argmax(axis=0)  # the fewest decimals that do either
        # The small term undoes rounding down, and adding zero turns -0 into 0.
        middle = np.floor((low / 2 + high / 2) * scale + 1e-6) / scale + 0.0
    return np.where((low <= middle) & (middle < high), middle, low)


def _stats(grown: Records, search: Search, like: NodeStats) -> NodeStats:
    if not isinstance(like, ClassCounts):
        return Moments(grown["rows"], grown["average"], grown["variance"])
    labels, counts = search.tallies[:, ranges(grown["tally"], grown["classes"])]
    counts = counts / ONE if search.rule.fractional else counts
    return replace(like, start=starts_of(grown["classes"]), label=search.encoded.labels[labels], count=counts)
