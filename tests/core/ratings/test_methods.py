import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.ratings.making import cells, opened
from whyso.evaluation.splits import SplitPlan
from whyso.progress import Cancelled, Progress
from whyso.ratings.matrix import Matrix
from whyso.ratings.names import Names
from whyso.ratings.ratings import RatingEdit, Ratings
from whyso.ratings.recommending import all_users, ease, evaluation, ranking, solvers
from whyso.ratings.recommending.evaluation import evaluate, splits
from whyso.ratings.recommending.methods import METHODS
from whyso.ratings.recommending.neighbours import agreement, neighbours
from whyso.ratings.recommending.recommendations import ListSpec, recommend
from whyso.ratings.scale import find_scale

USERS, ITEMS = "abcde", "uvwxyz"
CELL = st.tuples(st.sampled_from(USERS), st.sampled_from(ITEMS))
STARS = st.integers(0, 4).map(float)  # so 0 is a rating, and 2 is the midpoint
TABLES = st.dictionaries(CELL, STARS, min_size=8)
EDITS = st.lists(st.tuples(CELL, st.none() | STARS), max_size=6)


def matrix_of(table, users=USERS, items=ITEMS):
    user, item = (
        np.array([names.index(cell[i]) for cell in table], int) for i, names in enumerate((users, items))
    )
    scale = find_scale(np.arange(5.0), (0, 4), True)
    return Matrix.of(Names.of(users), Names.of(items), scale, user, item, np.array([*table.values()], float))


def ranked(recommended):
    return [(recommended.ratings.items.names[item], recommended.scores[item]) for item in recommended.items]


def by_the_book(table, user, method):
    shifted = {cell: rating - 2 for cell, rating in table.items()}
    similar = {
        other: sum(shifted.get((user, i), 0) * shifted.get((other, i), 0) for i in ITEMS)
        for other in USERS
        if other != user
    }
    nearest = max(similar, key=similar.get)
    given_to = {i: [table[u, i] for u in USERS if (u, i) in table] for i in ITEMS}
    scores = {
        "average": {i: sum(each) / len(each) for i, each in given_to.items() if each},
        "nearest": {i: table[nearest, i] for i in ITEMS if shifted.get((nearest, i), 0) > 0},
        "weighted": {i: sum(s * shifted.get((u, i), 0) for u, s in similar.items()) for i in ITEMS},
    }[method]
    return sorted(((i, s) for i, s in scores.items() if (user, i) not in table), key=lambda pair: -pair[1])


def test_the_worked_example():
    ratings = Ratings.of(opened("four-readers").matrix)
    near = neighbours(ratings, 0)
    assert (near.others.tolist(), near.similarity[near.others].tolist()) == ([1, 3, 2], [35, 14, -9])
    assert ranked(recommend(ratings, 0, ListSpec("weighted", include_rated=True))) == [
        ("b2", 244),
        ("b1", 4),
        ("b3", -150),
    ]
    assert agreement(near, 1).terms.tolist() == [15, 15, 5]


@given(TABLES, EDITS, st.sampled_from(["average", "nearest", "weighted"]))
def test_edits_laid_over_a_matrix_score_as_the_definitions_say(table, edits, method):
    ratings = Ratings.of(matrix_of(table), [RatingEdit(*cell, rating) for cell, rating in edits])
    table = {cell: rating for cell, rating in {**table, **dict(edits)}.items() if rating is not None}
    assert cells(ratings.flattened) == table
    assert len(ratings) == len(table)
    for user, name in enumerate(USERS):
        recommended = recommend(ratings, user, ListSpec(method, 3))
        if recommended.method == method:
            assert ranked(recommended) == by_the_book(table, name, method)[:3]


@given(TABLES, EDITS, st.sampled_from([*METHODS]), st.sampled_from([2, 100]))
def test_reasons_sum_to_each_score(table, edits, method, max_inverted):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solvers, "MAX_INVERTED", max_inverted)
        model = ease.fit(matrix := matrix_of(table))
    ratings = Ratings.of(
        matrix, [RatingEdit("new", "fresh", 4), *(RatingEdit(*cell, rating) for cell, rating in edits)]
    )
    for user in range(len(ratings.users)):
        recommended = recommend(ratings, user, ListSpec(method, 0, True, 2), model)
        for item, reasons in zip(recommended.items, recommended.reasons(recommended.items, 2), strict=True):
            assert len(reasons) <= 5
            assert sum(each.share for each in reasons) == pytest.approx(recommended.scores[item], abs=1e-9)


@given(TABLES, st.booleans())
def test_auto_is_a_ridge_regression_of_each_item_on_the_others(table, turned):
    matrix = matrix_of({c[::-1]: r for c, r in table.items()}, ITEMS, USERS) if turned else matrix_of(table)
    model, count = ease.fit(matrix), len(matrix.items)
    x, scaling = ease._weighted(matrix)[0].toarray(), model.scaling
    links, _ = model.links_to(np.arange(count), count)
    for item in range(count):
        others = np.delete(x, item, axis=1)
        slopes = np.linalg.solve(others.T @ others + np.eye(count - 1), others.T @ x[:, item])
        assert links[:, item] == pytest.approx(np.insert(slopes, item, 0) * scaling / scaling[item], abs=1e-5)


def test_a_disliked_item_counts_against_those_like_it():
    matrix = opened("book-club").matrix
    model, emma = ease.fit(matrix), matrix.items.index["Emma"]

    def score(rating):
        return recommend(
            Ratings.of(matrix, [RatingEdit("me", "Jane Eyre", rating)]), 100, ListSpec(), model
        ).scores[emma]

    assert score(-5) < score(-3) < 0 < score(1) < score(5)


@pytest.mark.parametrize("max_inverted", [20, 2048])
def test_auto_beats_the_most_rated_even_where_it_inverts_only_some_items(monkeypatch, max_inverted):
    monkeypatch.setattr(solvers, "MAX_INVERTED", max_inverted)
    scores = evaluate(*next(splits(opened("book-club").matrix, SplitPlan())), ["auto"]).ndcg
    assert scores["auto"] > 2 * scores["most rated"]


def test_a_fit_can_be_cancelled():
    (progress := Progress()).cancel()
    with pytest.raises(Cancelled):
        ease.fit(opened("book-club").matrix, progress)


def test_a_user_with_nothing_to_go_on_is_told_why():
    table = {("a", i): 4 for i in "uvwxy"} | {("b", "u"): 4, ("c", "z"): 3}
    ratings = Ratings.of(matrix_of(table))
    assert "c overlaps with nobody" in recommend(ratings, 2, ListSpec("weighted")).message
    assert "b, the nearest user, liked nothing" in recommend(ratings, 0, ListSpec("nearest")).message
    assert (
        recommend(ratings.edited(RatingEdit("a", "z", 1)), 0, ListSpec("weighted")).message
        == "a has rated everything"
    )
    newcomer = recommend(ratings, 3, ListSpec())
    assert (newcomer.personal, ranked(newcomer)[0]) == (False, ("u", 4))


def test_ndcg_counts_liked_items_that_training_lacks():
    training = matrix_of({("a", "u"): 4, ("b", "v"): 4, ("b", "w"): 3, ("c", "x"): 1})
    test = matrix_of(
        {("a", "w"): 4, ("a", "?"): 3, ("a", "v"): 2, ("b", "u"): 0, ("!", "u"): 4}, "ab!", "uvw?"
    )
    result = evaluate(training, test, ["average"])
    assert result.users == 1
    assert result.ndcg["average"] == pytest.approx((1 / math.log2(3)) / (1 + 1 / math.log2(3)))


@pytest.mark.parametrize("side", [0, 3, 16, 37])
@pytest.mark.parametrize("count", [1, 5, 20])
def test_a_product_in_slabs_is_the_plain_product(side, count):
    random = np.random.default_rng(0)
    square, columns = random.random((side, side)), random.random((side, count))
    assert solvers._matmul(square, columns) == pytest.approx(square @ columns)


@given(
    st.lists(st.sampled_from([ranking.LEFT_OUT, -1.0, 0.0, 0.3, 0.1 + 0.2, 2.0]), max_size=30),
    st.integers(0, 4),
)
def test_the_best_are_those_of_a_stable_sort(scores, count):
    wanted = sorted((i for i, each in enumerate(scores) if each > -2), key=lambda i: -round(scores[i], 5))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranking, "GROUPS", 2)
        assert ranking.best(np.array(scores), count).tolist() == wanted[: count or None]


def lists_of_each(ratings, spec):
    model, rows = ease.fit(ratings.flattened), []
    for user, name in enumerate(ratings.users.names):
        found = recommend(ratings, user, spec, model)
        for rank, (item, said) in enumerate(zip(found.items, found.because(found.items), strict=True), 1):
            title, score = ratings.items.names[item], pytest.approx(found.scores[item], abs=2e-6)
            rows.append((name, rank, title, title, score, said))
    return rows


@pytest.mark.parametrize("method, max_inverted", [*((each, 2048) for each in METHODS), ("auto", 20)])
def test_everyone_gets_the_list_that_they_would_alone(monkeypatch, method, max_inverted):
    monkeypatch.setattr(solvers, "MAX_INVERTED", max_inverted)
    monkeypatch.setattr(all_users, "BLOCK_USERS", 30)
    edits = [RatingEdit("idle"), RatingEdit("loner", "Odd", 5), RatingEdit("new", "Emma", -5)]
    ratings, spec = Ratings.of(opened("book-club").matrix, edits), ListSpec(method, 3, raters=5)
    lists = all_users.recommend_all(ratings, spec, None, Progress())
    assert pl.concat(lists).rows() == lists_of_each(ratings, spec)


@pytest.mark.parametrize("include_rated", [False, True])
def test_lists_merged_from_several_passes_are_those_of_each_user(monkeypatch, include_rated):
    monkeypatch.setattr(ease, "MAX_TABLE_CELLS", 1000)
    monkeypatch.setattr(all_users, "BLOCK_USERS", 30)
    edits = [RatingEdit("idle"), RatingEdit("loner", "Odd", 5)]
    ratings, spec = Ratings.of(opened("book-club").matrix, edits), ListSpec("auto", 20, include_rated)
    assert len(all_users._stripes(ratings, spec.count, None, Progress())) == 4
    lists = all_users.recommend_all(ratings, spec, None, Progress())
    assert pl.concat(lists).rows() == lists_of_each(ratings, spec)


def test_a_long_job_ranks_every_item_and_names_the_quick_way(monkeypatch):
    monkeypatch.setattr(ease, "MAX_TABLE_CELLS", 600)
    monkeypatch.setattr(all_users, "LONG_WORK", 0)
    ratings, spec, heard = Ratings.of(opened("book-club").matrix), ListSpec(), []
    lists = all_users.recommend_all(ratings, spec, None, Progress(heard.append))
    assert pl.concat(lists).rows() == lists_of_each(ratings, spec)
    assert "`most_rated=10`" in heard[0]


@pytest.mark.parametrize("table_cells", [200, 1 << 27])
def test_lists_can_draw_on_the_most_rated_items_alone(table_cells, monkeypatch):
    monkeypatch.setattr(ease, "MAX_TABLE_CELLS", table_cells)
    ratings = Ratings.of(opened("book-club").matrix)
    lists = all_users.recommend_all(ratings, ListSpec(count=60, include_rated=True), None, Progress(), 10)
    scores = {row[::2][:2]: row[4] for row in lists_of_each(ratings, ListSpec(count=0, include_rated=True))}
    rows = pl.concat(lists).rows()
    assert min(ratings.counts[ratings.items.index[row[2]]] for row in rows) == np.sort(ratings.counts)[-10]
    assert len(rows) == 1000 and all(scores[user, item] == score for user, _, item, _, score, _ in rows)


@given(TABLES, st.sampled_from(["auto", "pearson", "cosine"]))
def test_a_similarity_is_the_sum_of_its_terms(table, method):
    near = neighbours(Ratings.of(matrix_of({cell: r / 10 for cell, r in table.items()})), 0, method)
    for other in near.others:
        assert agreement(near, other).terms.sum() == pytest.approx(near.similarity[other], abs=1e-9)


@pytest.mark.parametrize("method", ["pearson", "cosine"])
@pytest.mark.parametrize("raters", [1, 5, 40])
def test_the_textbook_method_equals_surprise(method, raters):
    import pandas as pd
    from surprise import Dataset, KNNWithMeans, Reader, accuracy

    training, test = next(splits(opened("book-club").matrix, SplitPlan()))
    frame = pd.DataFrame(dict(zip("uir", training.triples(), strict=True)))
    peer = KNNWithMeans(raters, sim_options={"name": method}, verbose=False)
    peer.fit(Dataset.load_from_df(frame, Reader(rating_scale=(-5, 5))).build_full_trainset())
    for user in range(0, 100, 9):
        found = recommend(Ratings.of(training), user, ListSpec(method, 0, raters=raters))
        wanted = [peer.predict(user, item).est for item in found.items]
        assert len(wanted) > 20 and found.scores[found.items] == pytest.approx(wanted)
    guesses = peer.test(list(zip(*test.triples(), strict=True)))
    errors = evaluate(training, test, [method], raters=raters).errors[method]
    assert (errors.rmse, errors.mae) == pytest.approx(
        (accuracy.rmse(guesses, False), accuracy.mae(guesses, False))
    )


def test_the_work_of_scoring_is_bounded_by_drawing_users(monkeypatch):
    parts = next(splits(opened("book-club").matrix, SplitPlan()))
    monkeypatch.setattr(evaluation, "MAX_SCORING_WORK", 0)
    monkeypatch.setattr(evaluation, "MIN_DRAWN_USERS", 7)
    drawn = evaluate(*parts, ["pearson"])
    assert drawn.users == 7 < drawn.eligible
    assert (
        evaluate(*parts, ["pearson"], max_users=0).users == evaluate(*parts, ["auto"]).users == drawn.eligible
    )
