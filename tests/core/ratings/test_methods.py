import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.ratings.making import cells, opened
from whyso.progress import Cancelled, Progress
from whyso.ratings import ease
from whyso.ratings.evaluation import evaluate, split
from whyso.ratings.matrix import Matrix
from whyso.ratings.methods import METHODS
from whyso.ratings.names import Names
from whyso.ratings.ratings import RatingEdit, Ratings
from whyso.ratings.recommendations import agreement, neighbours, recommend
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
    assert ranked(recommend(ratings, 0, "weighted", include_rated=True)) == [
        ("b2", 244),
        ("b1", 4),
        ("b3", -150),
    ]
    assert agreement(ratings, 0, 1).products.tolist() == [15, 15, 5]


@given(TABLES, EDITS, st.sampled_from(["average", "nearest", "weighted"]))
def test_edits_laid_over_a_matrix_score_as_the_definitions_say(table, edits, method):
    ratings = Ratings.of(matrix_of(table), [RatingEdit(*cell, rating) for cell, rating in edits])
    table = {cell: rating for cell, rating in {**table, **dict(edits)}.items() if rating is not None}
    assert cells(ratings.flattened()) == table
    assert len(ratings) == len(table)
    for user, name in enumerate(USERS):
        recommended = recommend(ratings, user, method, count=3)
        if recommended.method == method:
            assert ranked(recommended) == by_the_book(table, name, method)[:3]


@given(TABLES, EDITS, st.sampled_from([*METHODS]), st.sampled_from([2, 100]))
def test_reasons_sum_to_each_score(table, edits, method, most_inverted):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ease, "MAX_INVERTED", most_inverted)
        model = ease.fit(matrix := matrix_of(table))
    ratings = Ratings.of(
        matrix, [RatingEdit("new", "fresh", 4), *(RatingEdit(*cell, rating) for cell, rating in edits)]
    )
    for user in range(len(ratings.users)):
        recommended = recommend(ratings, user, method, model, 0, include_rated=True)
        for item, reasons in zip(recommended.items, recommended.reasons(recommended.items, 2), strict=True):
            assert len(reasons) <= 3
            assert sum(each.share for each in reasons) == pytest.approx(recommended.scores[item], abs=1e-9)


@given(TABLES, st.booleans())
def test_auto_is_a_ridge_regression_of_each_item_on_the_others(table, turned):
    matrix = matrix_of({c[::-1]: r for c, r in table.items()}, ITEMS, USERS) if turned else matrix_of(table)
    model, count = ease.fit(matrix), len(matrix.items)
    x, scaling, links = model.weighted.toarray(), model.scaling[:, 0], model.links(np.arange(count), count)
    for item in range(count):
        others = np.delete(x, item, axis=1)
        slopes = np.linalg.solve(others.T @ others + np.eye(count - 1), others.T @ x[:, item])
        assert links[:, item] == pytest.approx(np.insert(slopes, item, 0) * scaling / scaling[item], abs=1e-5)


def test_a_disliked_item_counts_against_those_like_it():
    matrix = opened("book-club").matrix
    model, emma = ease.fit(matrix), matrix.items.index["Emma"]

    def score(rating):
        return recommend(
            Ratings.of(matrix, [RatingEdit("me", "Jane Eyre", rating)]), 100, "auto", model
        ).scores[emma]

    assert score(-5) < score(-3) < 0 < score(1) < score(5)


@pytest.mark.parametrize("most_inverted", [20, 2048])
def test_auto_beats_the_most_rated_even_where_it_inverts_only_some_items(monkeypatch, most_inverted):
    monkeypatch.setattr(ease, "MAX_INVERTED", most_inverted)
    scores = evaluate(*split(opened("book-club").matrix, 0.2), ["auto"]).ndcg
    assert scores["auto"] > 2 * scores["most rated"]


def test_a_fit_can_be_cancelled():
    (progress := Progress()).cancel()
    with pytest.raises(Cancelled):
        ease.fit(opened("book-club").matrix, progress)


def test_a_user_with_nothing_to_go_on_is_told_why():
    table = {("a", i): 4 for i in "uvwxy"} | {("b", "u"): 4, ("c", "z"): 3}
    ratings = Ratings.of(matrix_of(table))
    assert "c overlaps with nobody" in recommend(ratings, 2, "weighted").message
    assert "b, the nearest user, liked nothing" in recommend(ratings, 0, "nearest").message
    assert (
        recommend(ratings.edited(RatingEdit("a", "z", 1)), 0, "weighted").message == "a has rated everything"
    )
    newcomer = recommend(ratings, 3, "auto")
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
    assert ease._times(square, columns) == pytest.approx(square @ columns)
