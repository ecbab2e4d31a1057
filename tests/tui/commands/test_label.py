import csv

import pytest

from whyso.text import labelling

TRAINING = "stars,my review\n1,bad bad class\n1,dull\n5,good class\n"


@pytest.fixture
def model(whyso, write, tmp_path):
    status, _, notes = whyso.call(
        "sentiment", write(TRAINING), "--model", "bayes", "--save", tmp_path / "m.json"
    )
    assert (status, "the model holds 4 words of the texts" in notes) == (0, True)
    return tmp_path / "m.json"


def rows_of(printed):
    return [*csv.reader(printed.splitlines())]


def test_every_row_keeps_its_cells_and_gains_a_label(whyso, write, model, monkeypatch):
    monkeypatch.setattr(labelling, "BLOCK_BYTES", 8)
    new = write("title,Stars,My Review\nA long dull title,1,=Bad\nB,5,\nC,5,zzz\nD,5,good good\n", "new.csv")
    status, printed, notes = whyso.call("predict", model, new, "--why")
    assert rows_of(printed) == [
        ["title", "Stars", "My Review", "prediction", "probability", "why", "p_1", "p_5"],
        ["A long dull title", "1", "'=Bad", "1", "0.818182", "bad -0.81", "0.818182", "0.181818"],  # 9 to 2
        ["B", "5", "", "", "", "", "", ""],
        ["C", "5", "zzz", "1", "0.666667", "no known word, so this is the prior", "0.666667", "0.333333"],
        ["D", "5", "good good", "5", "0.780488", "good +1.96", "0.219512", "0.780488"],  # 32 to 9
    ]
    assert status == 0
    assert all(each in notes for each in ("no text in 1 row", "knows in 1 text", "2 of 3 are right"))
    assert whyso.json("predict", model, new)["predictions"] == ["1", None, "1", "5"]
    assert whyso.json("predict", model, new, "--text-column", "title", "--where", "stars=1")[
        "predictions"
    ] == ["1"]
    assert whyso.call("predict", model, new, "--strict")[0] == 2


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("good good\nbad, dull\n", "a.txt"),
        ("my review\ngood good\nbad, dull\n", "a.csv"),
        ('id,body\n1,good good\n2,"bad, dull"\n', "a.csv"),
        ("__label__5 good good\n__label__1 bad, dull\n", "a.txt"),
    ],
)
def test_texts_in_any_layout(whyso, write, model, content, name):
    assert whyso.json("predict", model, write(content, name))["predictions"] == ["5", "1"]


def test_a_threshold_moves_the_high_class(whyso, write, model):
    assert whyso.json("predict", model, write("bad\n", "a.txt"), "--threshold", 0.1)["predictions"] == ["5"]


def test_why_is_the_top_of_the_ledger(whyso, write, tmp_path):
    text, path = "tough exams but a wonderful teacher", tmp_path / "m.json"
    (expected,) = whyso.json("sentiment", "course-reviews", "--sample", 300, "--save", path, "--text", text)[
        "predictions"
    ]
    header, row = rows_of(whyso("predict", path, write(text, "a.txt"), "--why"))
    found = dict(zip(header, row, strict=True))
    top = sorted(expected["evidence"], key=lambda each: -abs(each["pull"]))[:4]
    assert found["why"] == ", ".join(f"{each['term']} {each['pull']:+.2f}" for each in top)
    assert (found["prediction"], float(found["median"])) == (expected["label"], expected["expected"])


def test_only_a_model_is_replaced(whyso, write, model):
    data = write(TRAINING)
    assert "would replace" in whyso.refusal("sentiment", data, "--save", data)
    assert whyso.call("sentiment", data, "--save", model)[0] == 0
    assert '"model": "auto"' in model.read_text()
