from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.trees.making import experiment_of, nested, random_rows, tables
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.trees.growth import ManualSplit
from whyso.trees.tree import State
from whyso.trees.what_if import what_if
from whyso.workspace import history as edits
from whyso.workspace.history import History, TreeVersion


@given(tables(most=30), st.sampled_from(["id3", "random"]))
def test_stepping_node_by_node_ends_in_the_same_tree(rows, preset):
    experiment = experiment_of(rows, preset=preset, seed=5)
    tree = experiment.root_only()
    while len(tree.open):
        tree = edits.step(experiment, tree, edits.next_level(tree)[-1:], Progress())
    assert nested(tree) == nested(experiment.fit())


@given(
    tables(least=20),
    st.lists(st.tuples(st.sampled_from("sxr"), st.integers(0, 99), st.integers(0, 9)), max_size=5),
)
def test_any_edits_keep_the_counts_and_undo_restores_each_tree(rows, moves):
    experiment = experiment_of(rows)
    history = History(experiment, TreeVersion(experiment.fit()))
    seen = [nested(history.tree)]
    for move, node, attribute in moves:
        tree, node = history.tree, node % len(history.tree)
        try:
            if move == "s":
                tree = edits.split_by_hand(
                    experiment, tree, node, ManualSplit(attribute % len(tree.attributes)), Progress()
                )
            elif move == "x":
                tree = edits.cut_by_hand(tree, node)
            else:
                tree = experiment.finish(edits.reopen(tree, node), Progress(), nodes=np.array([node]))
        except UserError:
            continue
        assert tree.rows[tree.attribute < 0].sum() == len(rows)
        history.push(tree, edits.BY_HAND)
        seen.append(nested(tree))
    for expected in seen[-2::-1]:
        assert history.undo() and nested(history.tree) == expected
    assert not history.undo() and history.as_fitted
    while history.redo():
        pass
    assert nested(history.tree) == seen[-1]


def test_a_chosen_cut_is_kept_and_a_useless_one_refused():
    experiment = experiment_of([[float(x), "same", "ab"[x % 2]] for x in range(8)])
    tree = edits.split_by_hand(experiment, experiment.fit(), 0, ManualSplit(0, 5), Progress())
    assert (tree.threshold[0], tree.rows.tolist(), len(tree.open)) == (5, [8, 6, 2], 2)
    with pytest.raises(UserError, match="one side"):
        edits.split_by_hand(experiment, tree, 0, ManualSplit(0, 7), Progress())
    with pytest.raises(UserError, match="same 'a1'"):
        edits.split_by_hand(experiment, tree, 0, ManualSplit(1), Progress())


def test_pruning_spares_what_was_split_by_hand():
    experiment = experiment_of(random_rows(1, 200))
    tree = experiment.finish(
        edits.split_by_hand(experiment, experiment.fit(), 0, ManualSplit(3), Progress()), Progress()
    )
    assert (tree.state[0], tree.column(0).name, len(tree.open)) == (State.SPLIT_BY_HAND, "a3", 0)


def test_regrowing_a_cut_branch_brings_it_back():
    experiment = experiment_of(random_rows(2, 300))
    tree = experiment.fit()
    node = int(np.flatnonzero(tree.attribute >= 0)[1])
    regrown = experiment.finish(
        edits.reopen(edits.cut_by_hand(tree, node), node), Progress(), nodes=np.array([node])
    )
    assert nested(regrown) == nested(tree)


@given(st.integers(0, 1000))
def test_no_change_of_fewer_attributes_alters_the_result(seed):
    rows = random_rows(seed, 40, width=3, spread=3)
    tree, names = experiment_of(rows).fit(), ["a0", "a1", "a2"]
    found = what_if(tree, dict(zip(names, rows[0], strict=False)), Progress())
    sizes = []
    for cells in product(*({row[i] for row in rows} for i in range(3))):
        other = what_if(tree, dict(zip(names, cells, strict=True)), Progress())
        if not other.unseen and tree.label(other.node) != tree.label(found.node):
            sizes.append(sum(a != b for a, b in zip(cells, rows[0], strict=False)))
    assert (len(found.change.conditions) if found.change else None) == min(sizes, default=None)
