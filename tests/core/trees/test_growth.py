from collections import Counter
from itertools import combinations
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.trees import reference
from tests.core.trees.making import experiment_of, nested, random_rows, tables
from whyso.errors import UserError
from whyso.progress import Cancelled, Progress
from whyso.trees.fit import finish
from whyso.trees.gains import gain_table, gains_at
from whyso.trees.growth import full_tree, root_only
from whyso.trees.kernels import engine
from whyso.trees.params import TreeParams
from whyso.trees.predict import apply, predict, rows_at
from whyso.trees.split_score import score_split
from whyso.trees.stats import ClassCounts

CRITERIA = st.sampled_from(["gain", "ratio", "gini"])


@pytest.fixture(scope="module", params=["interpreted", "compiled"])
def kernels(request):
    return engine.INTERPRETED if request.param == "interpreted" else engine.compiled(Progress())


def grown(rows, kernels=engine.INTERPRETED, **params):
    experiment = experiment_of(rows)
    return experiment, full_tree(experiment.dataset, TreeParams(**params), kernels, Progress())


@given(tables(), CRITERIA, st.integers(1, 3), st.sampled_from([None, None, 0, 2]))
def test_the_kernels_grow_the_reference_tree(kernels, rows, criterion, min_leaf, max_depth):
    _, tree = grown(rows, kernels, preset="id3", criterion=criterion, min_leaf=min_leaf, max_depth=max_depth)
    assert nested(tree) == reference.id3(rows, tree.counts.classes, criterion, min_leaf, max_depth)


def test_columns_with_too_many_values_to_count_give_it_too(kernels):
    rows = random_rows(1, 600, width=3, spread=400)
    rows = [
        [row[0], None if i % 9 == 0 else row[1], None if i % 7 == 0 else row[2], row[3]]
        for i, row in enumerate(rows)
    ]
    for some in (rows, [[row[0], "same", *row[2:]] for row in rows]):
        _, tree = grown(some, kernels, preset="id3", max_depth=3)
        assert nested(tree) == reference.id3(some, tree.counts.classes, max_depth=3)


@pytest.mark.parametrize("preset", ["id3", "auto", "random"])
def test_neither_threads_nor_compiling_change_the_tree(preset, monkeypatch):
    rows, trees = random_rows(2, 6000, width=6, spread=300), []
    for threads, kernels in (
        (1, engine.INTERPRETED),
        (1, engine.compiled(Progress())),
        (3, engine.compiled(Progress())),
    ):
        monkeypatch.setenv("WHYSO_THREADS", str(threads))
        trees.append(nested(grown(rows, kernels, preset=preset, max_depth=4)[1]))
    assert trees[0] == trees[1] == trees[2]


@given(tables(), st.sampled_from(["id3", "auto", "random"]), CRITERIA, st.booleans())
def test_children_share_out_their_parents_rows(kernels, rows, preset, criterion, balance):
    experiment, tree = grown(rows, kernels, preset=preset, criterion=criterion, balance=balance)
    table = experiment.dataset.table
    arrived = tree.sum_below(np.bincount(apply(tree, table), minlength=len(tree)))
    assert arrived.tolist() == tree.rows.tolist()
    for node in range(len(tree)):
        labels = experiment.dataset.target.codes[rows_at(tree, node, table)]
        assert (
            np.bincount(labels, minlength=len(tree.counts.classes)).tolist() == tree.counts.at(node).tolist()
        )
        if children := tree.children(node):
            assert sum(tree.counts.at(child) for child in children).tolist() == tree.counts.at(node).tolist()


@given(st.integers(0, 1000))
def test_two_classes_get_the_best_of_all_groupings(seed):
    rows = [[0.0, row[1], row[-1]] for row in random_rows(seed, 60, classes=2)]
    _, tree = grown(rows, preset="auto", max_depth=1)
    values = list({row[1] for row in rows})
    groups = [group for size in range(1, len(values)) for group in combinations(values, size)]
    best = max(
        reference.gain(rows, reference.split([[r[1] in group, r[-1]] for r in rows], 0, None))
        for group in groups
    )
    sides = apply(tree, experiment_of(rows).dataset.table)
    ours = reference.split([[side, row[-1]] for side, row in zip(sides, rows, strict=True)], 0, None)
    assert reference.gain(rows, ours) == pytest.approx(best)


@given(tables())
def test_the_gain_table_and_its_working_match_the_reference(rows):
    table = gain_table(experiment_of(rows).dataset)
    assert table.entropy == pytest.approx(reference.entropy(rows))
    for gain in table.gains:
        attribute = int(gain.column.name[1:])
        expected, threshold = reference.best_split(rows, attribute) or (0, None)
        assert (gain.gain, gain.threshold) == (pytest.approx(expected, abs=1e-9), threshold)
        assert table.entropy - table.parts(gain.column, threshold).remainder == pytest.approx(
            expected, abs=1e-9
        )
        if gain.column.ordered:
            values, gains = table.cuts(gain.column, Progress())
            every = [reference.gain(rows, reference.split(rows, attribute, value)) for value in values]
            assert gains.tolist() == pytest.approx(every, abs=1e-9)


@given(tables(least=20), st.sampled_from(["id3", "auto"]), CRITERIA, st.booleans())
def test_a_split_heads_its_gain_table_and_its_score_adds_up(rows, preset, criterion, balance):
    params = TreeParams(preset, criterion, balance=balance)
    experiment, tree = grown(rows, preset=preset, criterion=criterion, balance=balance)
    for node in np.flatnonzero(tree.attribute >= 0)[:4]:
        table = gains_at(tree, node, experiment.dataset, params, Progress())
        assert table.gains[0].attribute == tree.attribute[node]
        if split_score := score_split(table, table.gains[0], params, tree.counts.weights, Progress()):
            assert split_score.score == pytest.approx(table.gains[0].score, abs=1e-9)


@given(st.integers(0, 1000), st.sampled_from(["gain", "gini"]))
def test_the_mdl_penalty_matches_the_reference(seed, criterion):
    rows, params = random_rows(seed, 50, classes=2), TreeParams("auto", criterion)
    table = gain_table(experiment_of(rows).dataset, params)
    for gain in table.gains:
        score, penalty = reference.net_score(rows, gain.attribute, criterion)
        working = score_split(table, gain, params, np.ones(2), Progress())
        assert (gain.score, working.score, working.mdl_penalty) == pytest.approx(
            (score, score, penalty), abs=1e-9
        )


def test_a_resample_of_the_same_length_is_not_taken_for_the_table(kernels):
    rows, drawn = random_rows(6, 40), sorted(Random(0).choices(range(40), k=40))
    tree = full_tree(
        experiment_of(rows).dataset.view(np.array(drawn)), TreeParams("id3"), kernels, Progress()
    )
    assert nested(tree) == reference.id3([rows[i] for i in drawn], tree.counts.classes)


@pytest.mark.parametrize(
    "wrong", [{"preset": "id4"}, {"criterion": "entropy"}, {"min_leaf": 0}, {"max_depth": 1.5}]
)
def test_a_wrong_parameter_is_named(wrong):
    with pytest.raises(UserError, match=f"`{next(iter(wrong))}`"):
        TreeParams(**wrong)


def test_fractional_counts_have_a_majority_and_an_impurity():
    counts = ClassCounts(("a", "b"), np.ones(2), np.array([0, 2]), np.array([0, 1]), np.array([0.5, 1.5]))
    assert (counts.answer(0), counts.rows[0], counts.impurity("gini")[0]) == ("b", 2, 2 * 0.25 * 0.75)


def test_random_trees_draw_evenly_among_the_attributes_that_vary():
    experiment = experiment_of([[row[0], "same", *row[2:]] for row in random_rows(3, 30)])
    trees = [
        full_tree(
            experiment.dataset, TreeParams("random", seed=s, max_depth=1), engine.INTERPRETED, Progress()
        )
        for s in range(300)
    ]
    roots = Counter(tree.column(0).name for tree in trees)
    assert set(roots) == {"a0", "a2", "a3"} and min(roots.values()) > 75


def test_a_table_with_no_attribute_gives_one_leaf():
    for preset in ("id3", "auto", "random"):
        experiment = experiment_of([["b"], ["a"]] * 60, preset=preset)
        assert predict(experiment.fit(), experiment.dataset.table).tolist() == [0] * 120


def test_auto_cuts_in_the_middle_of_a_gap_with_no_more_decimals_than_its_ends():
    for low, high, cut in (
        (10, 20, 15),
        (12, 13, 12),
        (1.9, 3, 2.4),
        (0.123456, 0.987654, 0.55),
        (1e-30, 2e-30, 1e-30),
    ):
        assert grown([[low, "a"], [high, "b"]], preset="auto")[1].threshold[0] == cut


def test_cancelling_leaves_the_last_glimpse_usable():
    experiment, progress, previews = experiment_of(random_rows(4, 80), preset="id3"), Progress(), []
    dataset, params = experiment.dataset, experiment.params
    with pytest.raises(Cancelled):
        finish(
            root_only(dataset, params),
            dataset,
            params,
            progress,
            watch=lambda tree: (previews.append(tree), progress.cancel()),
        )
    assert len(previews[0].open) and len(predict(previews[0], experiment.dataset.table)) == 80
    assert nested(finish(previews[0], dataset, params, Progress())) == nested(experiment.fit())
