import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.core.trees.making import experiment_of, nested, random_rows, tables, with_numbers
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.trees.params import PRESETS
from whyso.trees.predict import grown_on
from whyso.trees.tree import State
from whyso.workspace.edits import Cut, Grow, Reopen, Split, Step, edit_json, next_level, parse_edit, path_of
from whyso.workspace.history import History, TreeVersion, replay


def after(experiment, *edits):
    version = replay([Grow(), *edits], experiment, Progress())
    assert version.misfits == ()
    return version.tree


@given(
    st.one_of(tables(most=30), tables(most=30).map(with_numbers)),
    st.sampled_from([*PRESETS]),
    st.sampled_from([None, 4]),
)
def test_stepping_node_by_node_ends_in_the_same_tree(rows, preset, max_leaves):
    assume(PRESETS[preset].numbers or isinstance(rows[0][-1], str))
    experiment = experiment_of(rows, preset=preset, seed=5, max_leaves=max_leaves)
    version = TreeVersion.start(experiment)
    while len((tree := version.tree).open):
        version = version.after(Step(path_of(tree, next_level(tree)[-1])), experiment, Progress())
    assert nested(version.after(Grow(), experiment, Progress()).tree) == nested(experiment.fit())


@given(
    tables(least=20),
    st.lists(st.tuples(st.sampled_from("sxog"), st.integers(0, 99)), max_size=6),
    st.sampled_from(["id3", "auto", "c45", "numbers"]),
)
def test_any_edits_keep_the_counts_and_can_be_saved_replayed_and_undone(rows, moves, preset):
    experiment = (
        experiment_of(with_numbers(rows)) if preset == "numbers" else experiment_of(rows, preset=preset)
    )
    history = History(experiment, TreeVersion.start(experiment).after(Grow(), experiment, Progress()))
    seen = [nested(history.tree)]
    for move, number in moves:
        path = path_of(history.tree, number % len(history.tree))
        edit = {"s": Split(path, f"a{number % 2}"), "x": Cut(path), "o": Reopen(path), "g": Grow(path)}[move]
        try:
            history.push(history.now.after(edit, experiment, Progress()))
        except UserError:
            continue
        assert grown_on(history.tree, experiment.training)
        seen.append(nested(history.tree))
    saved = json.loads(json.dumps([*map(edit_json, history.now.edits)]))
    assert nested(replay([*map(parse_edit, saved)], experiment, Progress()).tree) == seen[-1]
    for expected in seen[-2::-1]:
        assert history.undo() and nested(history.tree) == expected
    assert not history.undo() and history.as_fitted
    while history.redo():
        pass
    assert nested(history.tree) == seen[-1]


def test_edits_apply_to_other_rows_and_those_that_do_not_fit_are_named():
    edits = [Split((), "a1"), Split((("a1", "u"),), "a0", 1.5), Cut((("a1", "v"),))]
    rows = [[3.0, "w", "b"], [1.0, "u", "a"], [2.0, "u", "b"]]
    version = replay(edits, experiment_of(rows), Progress())
    assert nested(version.tree) == (
        1,
        None,
        {"w": ("b", 1), "u": (0, 1.5, {False: ("a", 1), True: ("b", 1)})},
    )
    assert version.misfits == ("The cut at a1 = v: the tree has no branch for 'a1' v there",)


def test_a_chosen_cut_is_kept_and_a_useless_one_refused():
    experiment = experiment_of([[float(x), "same", "ab"[x % 2]] for x in range(8)])
    tree = after(experiment, Split((), "a0", 5))
    assert (tree.threshold[0], tree.rows.tolist(), len(tree.open)) == (5, [8, 6, 2], 2)
    one_side, same = replay([Split((), "a0", 7), Split((), "a1")], experiment, Progress()).misfits
    assert "one side" in one_side and "same 'a1'" in same


def test_pruning_spares_what_was_split_by_hand():
    tree = after(experiment_of(random_rows(1, 200)), Split((), "a3"), Grow())
    assert (tree.state[0], tree.column(0).name, len(tree.open)) == (State.SPLIT_BY_HAND, "a3", 0)


@pytest.mark.parametrize("node", [1, -1], ids=["a branch", "a leaf"])
@pytest.mark.parametrize("preset", ["auto", "id3"])
def test_regrowing_a_cut_node_brings_it_back(preset, node):
    experiment = experiment_of(random_rows(2, 300), preset=preset)
    tree = experiment.fit()
    path = path_of(tree, int(tree.preorder[node]))
    assert nested(after(experiment, Cut(path), Reopen(path), Grow(path))) == nested(tree)
