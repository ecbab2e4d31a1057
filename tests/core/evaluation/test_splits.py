import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import TimeSeriesSplit

from whyso.errors import UserError
from whyso.evaluation.splits import SplitKeys, SplitPlan, joined_groups
from whyso.tables.table import Column, Table

CLASSES = np.arange(120) % 3


def rows_of(splits):
    return [[np.flatnonzero(side).tolist() for side in split] for split in splits]


@pytest.mark.parametrize("plan", [SplitPlan(0.3), SplitPlan(cv=5, seed=3)], ids=str)
@pytest.mark.parametrize("groups", [np.arange(120)[::-1], np.full(120, -1)])
def test_groups_of_one_row_change_nothing(plan, groups):
    assert rows_of(plan.splits(CLASSES, SplitKeys(groups))) == rows_of(plan.splits(CLASSES))


@given(st.lists(st.integers(0, 30), min_size=20).filter(lambda it: len(set(it)) >= 4), st.integers(0, 9))
def test_a_group_stays_on_one_side_and_every_row_is_tested_once(groups, seed):
    groups = np.array(groups)
    splits = SplitPlan(cv=4, seed=seed).splits(np.arange(len(groups)) % 2, SplitKeys(groups))
    assert all(test.any() and set(groups[train]).isdisjoint(groups[test]) for train, test in splits)
    assert (sum(test for _, test in splits) == 1).all()


def test_groups_of_many_sizes_give_each_class_its_share():
    groups = np.repeat(np.arange(600), np.random.default_rng(0).geometric(0.2, 600))
    classes = groups % 2
    (held,) = SplitPlan(0.25).test_masks(classes, SplitKeys(groups))
    assert np.bincount(classes[held]) / np.bincount(classes) == pytest.approx([0.25, 0.25], abs=0.02)


def test_too_few_groups_are_refused_as_groups():
    with pytest.raises(UserError, match="5 folds of 3 groups"):
        SplitPlan(cv=5).splits(CLASSES, SplitKeys(CLASSES))


def test_repeats_begin_with_the_single_plan_and_then_differ():
    once, thrice = (rows_of(SplitPlan(cv=4, repeats=each).splits(CLASSES)) for each in (1, 3))
    assert (len(thrice), thrice[:4]) == (12, once)
    assert once != thrice[4:8] != thrice[8:]


def test_folds_in_time_equal_scikit_learns():
    splits = SplitPlan(cv=5, time_column="day").splits(CLASSES, SplitKeys(times=np.arange(120.0)))
    assert rows_of(splits) == [[a.tolist(), b.tolist()] for a, b in TimeSeriesSplit(5).split(CLASSES)]


def test_the_latest_rows_are_held_out_and_undated_ones_left_out():
    times = np.array([9, 1, 2, np.nan, 8, 3, 4, 5, 6, 7, 9])
    plan, keys = SplitPlan(0.3, time_column="day"), SplitKeys(times=times)
    assert rows_of(plan.splits(CLASSES[:11], keys)) == [[[1, 2, 5, 6, 7, 8, 9], [0, 4, 10]]]
    assert "no 'day' in 1 row" in plan.notes(keys)[0]


@given(st.lists(st.integers(0, 6), min_size=4).filter(lambda it: len(set(it)) >= 4))
def test_a_fold_follows_its_training_however_times_tie(times):
    times = np.array(times, float)
    splits = SplitPlan(cv=3, time_column="day").splits(np.zeros(len(times), int), SplitKeys(times=times))
    assert [times[train].max() < times[test].min() for train, test in splits] == [True] * 3


def test_an_early_row_does_not_train_for_its_later_copy():
    keys = SplitKeys(np.array([7, -1, 2, 7, -1]), np.arange(5.0))
    assert rows_of(SplitPlan(0.4, time_column="day").splits(CLASSES[:5], keys)) == [[[1, 2], [3, 4]]]


def test_keys_come_from_the_named_column():
    who = Column("Who", "id", np.array([1, -1, 0, 1], np.int32), ("a", "b"))
    table = Table("t", (who, Column("day", "date", np.array([5.0, 6, 7, 8]))), np.array([0, 1, 3]))
    first, missing, last = SplitPlan(keep_together="who").keys(table).groups
    assert (first == last, missing) == (True, -1)
    assert SplitPlan(time_column="day").keys(table).times.tolist() == [5, 6, 8]
    with pytest.raises(UserError, match="dates or numbers"):
        SplitPlan(time_column="who").keys(table)


@pytest.mark.parametrize("other", [{"keep_together": "who"}, {"repeats": 2}])
def test_time_goes_with_no_drawing(other):
    with pytest.raises(UserError, match="`time_column`"):
        SplitPlan(time_column="day", **other)


def test_groups_join_through_shared_rows():
    joined = joined_groups(np.array([0, 0, 1, 1, -1, -1]), np.array([5, 6, 6, 7, 8, 9]))
    assert (len(set(joined[:4])), len(set(joined))) == (1, 3)
