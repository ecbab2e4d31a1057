import datetime
import inspect
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import whyso as api
from tests.core.trees.making import as_csv, random_rows

DAYS = [datetime.date(2026, 1, day) for day in range(1, 9)]
LOW_HIGH = ["low"] * 4 + ["high"] * 4


@parametrize_with_checks([api.TreeClassifier(), api.TreeRegressor()])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


def test_importing_and_a_small_fit_load_neither_textual_nor_numba_and_change_no_setting():
    script = """
import os, sys, whyso
assert not {"numpy", "polars"} & set(sys.modules)
import sklearn, polars
before = dict(os.environ)
whyso.TreeClassifier().fit([[0], [1]], ["a", "b"])
assert not {"textual", "numba", "rich"} & set(sys.modules)
import numba
cache = numba.config.CACHE_DIR
whyso.TreeClassifier("id3").fit([[i % 7] * 10 for i in range(5000)], [i % 7 > 3 for i in range(5000)])
assert (numba.config.CACHE_DIR, dict(os.environ)) == (cache, before)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("column", "rule"),
    [
        (pd.Series([1.234] * 4 + [5.0] * 4), "x <= 1.234"),
        (pd.Series([0.1] * 4 + [0.7] * 4, dtype="float32"), "x <= 0.1"),
        (pd.Series([None] * 4 + [1] * 4, dtype="Int64"), "x = (missing)"),
        (pd.Series(["10"] * 4 + ["20"] * 4, dtype="category"), "x = 10"),
        (pd.Series([pd.NA] * 4 + ["b"] * 4, dtype="string"), "x = (missing)"),
        (pd.Series([np.nan] * 4 + ["b"] * 4, dtype=object), "x = (missing)"),
        (pd.Series([True] * 4 + [None] * 4, dtype="boolean"), "x = true"),
        (pd.Series(pd.to_datetime(DAYS)), "x <= 2026-01-04"),
        (pd.Series(pd.to_datetime(DAYS).tz_localize("+05:30")), "x <= 2026-01-03 18:30:00"),
        (pd.Series(DAYS), "x <= 2026-01-04"),
        (pd.Series(pd.to_timedelta([25] * 4 + [30] * 4, "h")), "x <= 90000"),
        (pl.Series(DAYS), "x <= 2026-01-04"),
        (pl.Series(["1E2"] * 4 + ["10E1"] * 4, dtype=pl.Categorical), "x = 1E2"),
        (pl.Series([1.0] * 4 + [float("nan")] * 4), "x <= 1"),
    ],
    ids=lambda each: str(getattr(each, "dtype", each)),
)
def test_a_column_keeps_its_type(column, rule):
    frame = (pd if isinstance(column, pd.Series) else pl).DataFrame({"x": column})
    tree = api.TreeClassifier("id3").fit(frame, LOW_HIGH)
    assert tree.explain(frame).row(0)[:3] == ("low", 1, rule)
    assert tree.predict(frame).tolist() == LOW_HIGH


def test_rows_of_mixed_cells_go_in_as_they_are():
    rows = [["sunny", 1.5], ["rainy", None], ["sunny", 3], ["rainy", 2]]
    tree = api.TreeClassifier("id3").fit(rows, ["a", "b", "c", "b"])
    assert tree.export().splitlines()[:2] == ["col0 = sunny", "|  col1 <= 1.5: a (1)"]
    assert tree.predict(np.array([["SUNNY", 9]], object)).tolist() == ["c"]


@pytest.mark.parametrize("preset", ["auto", "id3"])
def test_python_and_the_command_grow_one_tree_and_read_each_others_models(preset, write, whyso, tmp_path):
    path = write(as_csv(random_rows(3, 200)))
    printed = whyso("tree", path, "--preset", preset, "--save", tmp_path / "theirs.json")
    frame = api.read(path)
    tree = api.TreeClassifier(preset).fit(frame.drop("y"), frame["y"])
    tree.save(tmp_path / "ours.json")
    assert printed.startswith(tree.export("text"))
    predicted = whyso.json("predict", tmp_path / "ours.json", path)
    assert api.load(tmp_path / "theirs.json").predict(frame).tolist() == predicted["predictions"]
    expected = [[each[label] for label in tree.classes_] for each in predicted["probabilities"]]
    assert tree.predict_proba(frame[:, ::-1]) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("classes", [[3, 1], [True, False], ["2", "1"], [2.0, 1.0]], ids=str)
def test_a_loaded_model_gives_classes_of_the_same_type(classes, tmp_path):
    api.TreeClassifier("id3").fit([[0], [1]], classes).save(tmp_path / "model.json")
    loaded = api.load(tmp_path / "model.json")
    assert loaded.predict([[0], [1]]).tolist() == classes and loaded.preset == "id3"


def test_what_is_left_out_is_said_and_an_estimator_holds_no_rows(tmp_path):
    frame = pd.DataFrame({"name": [*"abcdefgh"], "row_id": range(8), "x": [0, 0, 0, 0, 1, 1, 1, 1]})
    with pytest.warns(UserWarning) as caught:
        tree = api.TreeClassifier("id3").fit(frame, pd.Series([None, *LOW_HIGH[1:]], name="y"))
    assert ["'name', 'row_id'" in str(caught[0].message), str(caught[1].message)] == [
        True,
        "left out 1 row with no 'y'",
    ]
    assert tree.export() == "x <= 0: low (3)\nx > 0: high (4)\n"
    assert [len(column.data) for column in tree.model_.tree.attributes] == [0]
    with pytest.raises(ValueError, match="the tree needs 'x'"):
        tree.predict(frame[["name"]])


def test_a_search_over_numpy_numbers_can_be_saved(tmp_path):
    api.TreeClassifier(max_depth=np.int64(2)).fit([[0], [1]], ["a", "b"]).save(tmp_path / "model.json")
    assert json.loads((tmp_path / "model.json").read_text())["settings"]["max_depth"] == 2


def test_read_gives_typed_columns_and_names_parameters_not_flags(write):
    path = write("Title\n\nn;price;day;word\n1;1,5;31.01.2026;a\n-999;2,5;01.02.2026;a\n3;;02.02.2026;\n")
    with pytest.warns(UserWarning, match=r"\(see `(skip|decimal|date_order)`\)"):
        frame = api.read(path, missing=-999)
    assert frame.dtypes == [pl.Int64, pl.Float64, pl.Date, pl.String]
    assert frame.rows()[1:] == [
        (None, 2.5, datetime.date(2026, 2, 1), "a"),
        (3, None, datetime.date(2026, 2, 2), None),
    ]
    with pytest.raises(ValueError, match="`sample=0` leaves no rows"):
        api.read("weather-numeric", sample=0)
    with pytest.raises(ValueError, match="no option 'shet'; did you mean 'sheet'"):
        api.read(path, shet=1)


def test_the_regressor_predicts_means_and_loads_again(tmp_path):
    X, y = pl.DataFrame({"x": [1, 2, 3, 4], "kind": [*"uvuv"]}), [1, 3, 10, 14]
    api.TreeRegressor(max_leaves=2).fit(X, y).save(tmp_path / "model.json")
    tree = api.load(tmp_path / "model.json")
    assert isinstance(tree, api.TreeRegressor) and tree.predict(X).tolist() == [2, 2, 12, 12]
    assert tree.feature_importances_.tolist() == [1, 0] and tree.get_params()["max_leaves"] == 2
    top = tree.segments(X.tail(1), [20]).row(0, named=True)
    assert (top["rule"], top["mean"], top["held_out_mean"]) == ("x > 2", 12, 20)
    assert top["high"] == pytest.approx(12 + 12.7062 * 2, abs=1e-3)  # Student's t, with one degree of freedom


def test_costs_and_segments_of_a_classifier():
    X, y = [["u"]] * 100 + [["v"]] * 400, [1] * 20 + [0] * 80 + [1] * 4 + [0] * 396
    tree = api.TreeClassifier(positive=1, cost=(1, 9)).fit(X, y)
    assert tree.predict([["u"], ["v"]]).tolist() == [1, 0]
    assert tree.segments().select("rate", "rows").rows() == [(0.2, 100), (0.01, 400)]
    assert tree.segments(X[:40], y[:40])["held_out_rate"].to_list() == [0.5, None]


@pytest.mark.parametrize("odd", [1.0, np.nan, np.inf, -0.0])
@pytest.mark.filterwarnings("ignore:.*infinite")
def test_a_matrix_of_numbers_gives_the_tree_and_the_answers_that_its_frame_does(odd):
    X = np.random.default_rng(0).integers(-3, 4, (40, 4)).astype(float)
    X[::7, 2], y = odd, (X[:, 1] + X[:, 2] > 0) + (X[:, 3] > 2).astype(int)
    frame = pl.DataFrame(X, schema=[f"col{i}" for i in range(4)])
    of_matrix, of_frame = (api.TreeClassifier("id3").fit(each, y) for each in (X, frame))
    assert of_matrix.export() == of_frame.export()
    assert of_frame.explain(X).equals(of_matrix.explain(frame))


def test_a_tree_of_one_leaf_answers_every_row():
    frame = pd.DataFrame({"x": ["u", "v", "u"]})
    assert api.TreeRegressor(max_depth=0).fit(frame, [1, 2, 6]).predict(frame).tolist() == [3, 3, 3]


def test_in_a_pipeline_and_a_search():
    frame = pd.DataFrame({"word": ["u", "v", None, "v"] * 10, "n": [np.nan, 1, 2, 3] * 10})
    y = pd.Series(["p", "q", "p", "r"] * 10, dtype="category")
    impute = make_column_transformer((SimpleImputer(), ["n"]), remainder="passthrough")
    pipeline = make_pipeline(impute.set_output(transform="pandas"), api.TreeClassifier("id3"))
    search = GridSearchCV(pipeline, {"treeclassifier__max_depth": [0, 3]}, scoring="roc_auc_ovr", cv=2)
    assert (search.fit(frame, y).best_params_["treeclassifier__max_depth"], search.best_score_) == (3, 1)


@pytest.mark.parametrize("kind", [api.TreeClassifier, api.TreeRegressor])
def test_docstrings_give_every_parameter(kind):
    methods = [getattr(kind, name) for name in ("fit", "predict", "explain", "segments", "export", "save")]
    for each in (kind, api.load, *methods):
        for name in inspect.signature(each).parameters.keys() - {"self"}:
            assert re.search(rf"^ *(\w+, )?{name}(, \w+)? : ", each.__doc__, re.MULTILINE), (each, name)


def test_a_category_that_no_row_has_keeps_its_branch_under_c45():
    colours = pl.Series("colour", ["red", "blue"] * 4, pl.Enum(["red", "green", "blue"]))
    tree = api.TreeClassifier("c45").fit(colours.to_frame(), ["stop", "go"] * 4)
    assert "colour = green" in tree.export("text")


def test_rows_may_be_dictionaries():
    rows = [{"sky": "clear", "wind": 3}, {"wind": 9, "sky": "rain"}] * 3
    tree = api.TreeClassifier("id3").fit(rows, ["go", "stay"] * 3)
    assert tree.predict([{"sky": "rain", "wind": 9}]).tolist() == ["stay"]


@pytest.mark.parametrize(
    ("estimator", "y", "message"),
    [
        (api.TreeRegressor("c45"), [1.5, 2, 3], "is a number; leave it out$"),
        (api.TreeRegressor(), [np.nan] * 3, "is empty$"),
        (api.TreeClassifier(threshold=0.3), ["a", "b", "c"], "has 'a', 'b', 'c'$"),
    ],
)
def test_errors_advise_no_parameter_that_the_estimator_lacks(estimator, y, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(pl.DataFrame({"x": ["u", "v", "u"] * 4}), y * 4)


def test_nor_do_warnings_and_refused_exports():
    with pytest.warns(UserWarning, match="with the day first$"):
        tree = api.TreeClassifier("id3").fit([["31/01/2020"], ["13/04/2020"]] * 2, [0, 1] * 2)
    with pytest.raises(ValueError, match="like 2020-01-31, or name your `dialect`"):
        tree.export("sql")


def test_a_saved_tree_does_not_take_a_word_with_no_branch_for_a_gap(tmp_path):
    rows = [["u", "brick"]] * 3 + [["u", None]] * 2 + [["v", "none"], ["v", "brick"], ["v", None]] * 9
    tree = api.TreeClassifier("id3").fit(rows, ["a"] * 3 + ["b"] * 2 + ["c"] * 27)
    tree.save(tmp_path / "tree.json")
    for each in (tree, api.load(tmp_path / "tree.json")):
        assert each.predict([["u", "none"], ["u", None]]).tolist() == ["a", "b"]
