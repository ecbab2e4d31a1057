from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.trees.making import experiment_of, nested, random_rows, tables
from whyso.progress import Progress
from whyso.trees import pruning
from whyso.trees.growth import full_tree
from whyso.trees.kernels.engine import INTERPRETED
from whyso.trees.params import TreeParams
from whyso.trees.tree import State


def least_cost(tree, node, ccp_alpha):
    as_leaf = tree.rows[node] - tree.counts.at(node).max() + ccp_alpha
    children = tree.children(node)
    return (
        min(as_leaf, sum(least_cost(tree, child, ccp_alpha) for child in children)) if children else as_leaf
    )


@given(tables(least=20), st.sampled_from([0.4, 1.0, 2.5]))
def test_pruning_finds_the_cheapest_subtree_and_records_what_it_cut(rows, ccp_alpha):
    full = full_tree(experiment_of(rows).dataset, TreeParams(), INTERPRETED, Progress())
    tree = pruning.prune(full, ccp_alpha)
    if not pruning.shows_rare_outcome(full).any():
        assert len(rows) - tree.training_correct + ccp_alpha * tree.leaves == pytest.approx(
            least_cost(full, 0, ccp_alpha)
        )
    cut = tree.state == State.PRUNED
    assert tree.leaves + (tree.pruned_leaves[cut] - 1).sum() == full.leaves
    assert tree.training_correct + tree.pruned_errors[cut].sum() == full.training_correct


def test_noise_is_pruned_away_and_the_rule_stays():
    random = Random(0)
    draws = [(random.randrange(100), random.choice("uvw"), random.randrange(100)) for _ in range(600)]
    tree = experiment_of([[*row, "ab"[(row[0] > 49) != (random.random() < 0.15)]] for row in draws]).fit()
    assert (tree.leaves, tree.column(0).name, tree.threshold[0]) == (2, "a0", pytest.approx(49, abs=2))


def test_under_a_hundred_rows_auto_is_id3():
    rows = random_rows(1, 99)
    assert nested(experiment_of(rows).fit()) == nested(experiment_of(rows, preset="id3").fit())
    assert experiment_of([*rows, rows[0]], holdout=0.5).prunes


def rare_rows(in_u, in_v):
    return [
        [0.0, x, y]
        for x, y, n in [
            ("u", "fraud", in_u),
            ("u", "fine", 200 - in_u),
            ("v", "fraud", in_v),
            ("v", "fine", 800 - in_v),
        ]
        for _ in range(n)
    ]


def test_a_split_that_separates_a_rare_outcome_stays_but_chance_does_not():
    tree = experiment_of(rare_rows(40, 8)).fit()
    assert [tree.label(leaf) for leaf in tree.children(0)] == ["fine", "fine"]
    assert [tree.counts.probabilities(leaf)["fraud"] for leaf in (1, 2)] == pytest.approx([0.01, 0.2])
    assert len(experiment_of(rare_rows(13, 35)).fit()) == 1


def test_balance_lets_the_rare_class_win_a_leaf():
    tree = experiment_of(rare_rows(40, 8), balance=True).fit()
    assert {tree.label(leaf) for leaf in tree.children(0)} == {"fine", "fraud"}
    assert np.allclose([*tree.counts.probabilities(0).values()], 0.5)


def test_a_large_table_sets_the_price_on_one_hold_out(monkeypatch):
    rows = random_rows(5, 500)
    folded = experiment_of(rows).fit()
    monkeypatch.setattr(pruning, "FOLDED_CELLS", 0)
    assert 0.4 < experiment_of(rows).fit().leaves / folded.leaves < 2.5
