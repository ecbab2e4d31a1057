import json
import sqlite3
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.trees.making import as_csv, experiment_of, model_of, random_rows, tables
from whyso.errors import UserError
from whyso.options import Options
from whyso.progress import Progress
from whyso.reading.sources import Source, find_sources
from whyso.trees.export import exported
from whyso.trees.model import parse_model
from whyso.trees.predict import predict
from whyso.workspace.tree_files import predict_files

FIRST_FORMAT = Path(__file__).parents[2] / "released/weather-model.json"


def predictions(model, rows):
    batch, _ = predict_files(
        model, [Source("new.csv", make=as_csv(rows).encode)], Options(delimiter=","), Progress()
    )
    return batch.each(batch.tree.label)


def by_python(model, rows):
    module = {}
    exec("\n".join(exported(model, "python")), module)
    return [module["predict"]({f"a{i}": cell for i, cell in enumerate(row)}) for row in rows]


def by_sql(model, rows):
    database, width = sqlite3.connect(":memory:"), len(rows[0])
    database.execute(f"CREATE TABLE t ({', '.join(f'a{i}' for i in range(width))})")
    database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * width)})", rows)
    return [label for (label,) in database.execute(f"SELECT {' '.join(exported(model, 'sql'))} FROM t")]


@given(
    st.one_of(tables(least=10), tables(100, 130)), st.sampled_from(["auto", "id3", "random"]), st.booleans()
)
def test_exports_and_a_reloaded_model_predict_as_the_tree_does(rows, preset, balance):
    experiment, model = model_of(rows, preset=preset, balance=balance)
    tree = model.tree
    assert predictions(model, rows) == [
        tree.counts.classes[each] for each in predict(tree, experiment.dataset.table)
    ]
    new = rows + random_rows(0, 40, len(rows[0]) - 1, spread=14)
    new += [
        [cell.title() if isinstance(cell, str) and cell.isascii() else cell for cell in row]
        for row in new[:20]
    ]
    reloaded, expected = parse_model(model.dumps(), "model.json"), predictions(model, new)
    assert predictions(reloaded, new) == by_python(reloaded, new) == by_sql(reloaded, new) == expected
    assert reloaded.tree.key.tolist() == tree.key.tolist()


@given(tables(least=10))
def test_a_model_reopens_on_the_same_rows_in_another_order(rows):
    model, reversed_experiment = model_of(rows)[1], experiment_of(rows[::-1])
    tree = model.tree_for(reversed_experiment.dataset)
    assert [
        tree.counts.classes[each] for each in predict(tree, reversed_experiment.dataset.table)
    ] == predictions(model, rows[::-1])


def test_the_first_format_still_opens():
    model = parse_model(FIRST_FORMAT.read_bytes(), "model.json")
    batch, _ = predict_files(model, find_sources(["weather-numeric"]), Options(), Progress())
    assert "".join(label[0] for label in batch.each(batch.tree.label)) == "nnyyynynyyyyyn"


def test_a_newer_model_is_refused_by_name():
    with pytest.raises(UserError, match=r"next\.json: a newer whyso"):
        parse_model(json.dumps(json.loads(FIRST_FORMAT.read_text()) | {"version": 2}), "next.json")


@pytest.mark.parametrize(
    "field",
    sorted(json.loads(FIRST_FORMAT.read_text()).keys() - {"price", "holdout", "missing", "map", "recipe"}),
)
def test_a_damaged_model_is_refused_by_name(field):
    saved = json.loads(FIRST_FORMAT.read_text())
    for damage in [None, [[]], saved[field][:-2] if isinstance(saved[field], list) else {}]:
        with pytest.raises(UserError, match=r"broken\.json"):
            parse_model(json.dumps(saved | {field: damage}), "broken.json")


def test_graphviz_labels_stay_text():
    _, model = model_of([[0.0, 'a"];\\N&lt;', "yes"], [0.0, "b", "no"]])
    assert '  n0 -> n1 [label="a\\"];\\\\N&amp;lt;"];' in list(exported(model, "dot"))
