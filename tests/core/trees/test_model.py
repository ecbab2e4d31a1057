import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.trees.making import as_csv, experiment_of, model_of, random_rows, tables, with_numbers
from whyso.errors import UserError
from whyso.options import Options
from whyso.progress import Progress
from whyso.reading.sources import Source, find_sources
from whyso.trees.batch import Batch
from whyso.trees.export import exported
from whyso.trees.model_file import model_text, parse_model
from whyso.trees.params import PRESETS
from whyso.workspace.tree_files import predict_files

FIRST_FORMAT = Path(__file__).parents[2] / "released/weather-model.json"


def batch_of(model, text):
    return predict_files(model, [Source("new.csv", make=text.encode)], Options(delimiter=","), Progress())[0]


def predictions(model, rows):
    return batch_of(model, as_csv(rows)).predictions().to_list()


@given(tables(least=10), st.sampled_from([*PRESETS, "numbers"]), st.booleans())
def test_a_saved_model_predicts_as_the_tree_does(rows, preset, balance):
    rows = with_numbers(rows) if preset == "numbers" else rows
    experiment, model = model_of(
        rows, **({} if preset == "numbers" else {"preset": preset, "balance": balance})
    )
    assert predictions(model, rows) == Batch(model.tree, experiment.dataset.table).predictions().to_list()
    new = as_csv(rows + random_rows(0, 40, len(rows[0]) - 1, spread=14))
    saved = parse_model(model_text(model), "model.json")
    assert batch_of(saved, new).columns(why=True).equals(batch_of(model, new).columns(why=True))
    assert model_text(saved) == model_text(model)


def test_a_model_keeps_the_places_of_columns_that_it_does_not_name():
    _, model = model_of([[1.0, "secret", float(i), "ab"[i > 4]] for i in range(10)])
    saved = parse_model(text := model_text(model), "model.json")
    assert "secret" not in text and "a1" not in text
    assert batch_of(saved, "7,x,2\n7,y,8\n").predictions().to_list() == ["a", "b"]


@given(tables(least=10))
def test_a_model_reopens_on_the_same_rows_in_another_order(rows):
    model, reversed_experiment = model_of(rows)[1], experiment_of(rows[::-1])
    tree = model.tree_for(reversed_experiment.dataset)
    assert Batch(tree, reversed_experiment.dataset.table).predictions().to_list() == predictions(
        model, rows[::-1]
    )


def test_the_first_format_still_opens():
    model = parse_model(FIRST_FORMAT.read_bytes(), "model.json")
    batch, _ = predict_files(model, find_sources(["weather-numeric"]), Options(), Progress())
    assert "".join(label[0] for label in batch.predictions()) == "nnyyynynyyyyyn"


def test_the_first_format_keeps_its_weighted_probabilities_even_when_saved_again():
    saved = json.loads(FIRST_FORMAT.read_text()) | {"weights": [14 / 10, 14 / 18]}
    model = parse_model(json.dumps(saved), "model.json")
    for each in (model, parse_model(model_text(model), "again.json")):
        assert each.tree.probabilities(np.array([0]))[0] == pytest.approx([0.5, 0.5])


def test_a_newer_model_is_refused_by_name():
    with pytest.raises(UserError, match=r"next\.json: a newer whyso"):
        parse_model(json.dumps(json.loads(FIRST_FORMAT.read_text()) | {"version": 3}), "next.json")


@pytest.mark.parametrize(
    "field",
    sorted(json.loads(FIRST_FORMAT.read_text()).keys() - {"price", "holdout", "missing", "map", "recipe"}),
)
def test_a_damaged_model_is_refused_by_name(field):
    saved = json.loads(FIRST_FORMAT.read_text())
    for damage in [None, [[]], saved[field][:-2] if isinstance(saved[field], list) else {}]:
        with pytest.raises(UserError, match=r"broken\.json"):
            parse_model(json.dumps(saved | {field: damage}), "broken.json")


@pytest.mark.parametrize("kind", ["auto", "c45", "numbers"])
def test_a_damaged_model_of_today_is_refused_by_name(kind):
    rows = random_rows(3, 80)
    saved = json.loads(
        model_text((model_of(with_numbers(rows)) if kind == "numbers" else model_of(rows, preset=kind))[1])
    )
    for field in saved.keys() - {"holdout", "ccp_alpha"}:
        for damage in (None, [[7]]):
            with pytest.raises(UserError, match=r"broken\.json"):
                parse_model(json.dumps(saved | {field: damage}), "broken.json")


def test_graphviz_labels_stay_text():
    _, model = model_of([[0.0, 'a"];\\N&lt;', "yes"], [0.0, "b", "no"]])
    assert '  n0 -> n1 [label="a\\"];\\\\N&amp;lt;"];' in list(exported(model, "dot"))


def test_a_group_keeps_the_order_that_its_file_declares(whyso, tmp_path):
    rows = "ice,a\nsteam,b\nwater,a\n" * 5
    table, model = tmp_path / "states.arff", tmp_path / "model.json"
    table.write_text(
        f"@relation r\n@attribute x {{water,plasma,ice,steam}}\n@attribute y {{a,b}}\n@data\n{rows}"
    )
    assert "x in {water, ice}: a" in whyso("tree", table, "--preset", "auto", "--save", model)
    assert "x in {water, ice}: a" in whyso("tree", table, "--model", model)
    assert "plasma" not in model.read_text()


def test_an_unseen_value_gets_the_answer_of_the_threshold_and_not_the_majority():
    _, model = model_of([[0.0, word, label] for word, label in ("an", "an", "an", "by")], threshold=0.2)
    batch = batch_of(model, "a0,a1\n0,c\n")
    assert batch.predictions().to_list() == ["y"] and "got the answer there" in batch.notes[-1]
