"""Exports give `predict`'s answers on the file as people load it."""

import csv
import io
import json
import sqlite3
from contextlib import nullcontext, suppress
from random import Random

import duckdb
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.trees.making import as_csv, random_rows, tables
from whyso.errors import UserError
from whyso.trees.export import exported
from whyso.trees.export_options import RETURNS
from whyso.workspace.tree_files import load_model

# A column's cells, and the options that it is read with.
COLUMNS = {
    "true and false": (["True", "False", ""], []),
    "yes and no": (["Yes", "No", "yes", ""], []),
    "numbers that sort otherwise as text": (["2", "9", "10", "100", "-3", " 7 ", "1e3", "", "?", "NA"], []),
    "infinities": (["0.1", "0.2", "0.3", "0.7", "Inf", "-Inf", ""], []),
    "seventeen digits": (["0.3", "0.30000000000000004", "0.1234567890123456", "0.12345678901234566"], []),
    "odd cells among numbers": (["1", "2", "3", "<5", "unknown", "#DIV/0!"], ["--numeric", "x"]),
    "money": (["$1,200.50", "$3", "($20.00)", "$999", ""], []),
    "decimal commas": (["1.234,5", "2,5", "17", "-0,25", "1.000.000"], []),
    "percentages": (["12%", "9.5%", "100%", "-"], []),
    "marks for missing": (["-999", "1.5", "2.5", "none", ""], ["--missing", "-999", "--map", "none=0"]),
    "units": (["1 year", "2 years", "10years", ""], []),
    "a mark with decimals": (["-999.00", "1.50", "2.50", "-2000.00"], ["--missing", "-999"]),
    "dates": (["2020-01-31", "2020-02-01", "1969-12-31", "NA", ""], []),
    "a date for missing": (["2020-01-31", "2020-02-01", "9999-12-31"], ["--missing", "9999-12-31"]),
    "times under a millisecond apart": (
        [
            "2020-01-11 11:59:59.9996",
            "2020-01-11 12:00:00",
            "2020-01-11 12:00:00.0001",
            "2020-01-12 00:00:00",
        ],
        [],
    ),
    "decimals that SQLite reads an ulp too low": (["23.072241", "1", "99"], []),
    "mapped codes beside a gap": (["1", "2", ""], ["--map", "1=male", "--map", "2=female"]),
    "times with a T": (["2020-01-11T03:00:00", "2020-01-11T12:00:00.25", "2020-01-11T12:00:00.5"], []),
    "zoned times": (["2020-01-11T12:00:00+05:30", "2020-01-11T08:00:00Z", "2020-01-11 05:00:00-04"], []),
    "accents": (["Émile", "ÉMILE", "e\u0301mile", "Zoë", "ZOE\u0308", "Ελλάς", "İzmir", "emile"], []),
    "quotes": (["O'Neil", 'say "hi"', "a\\b", "x'); --", "*/ 1 /*", "\tpadded\u00a0", "?", ""], []),
    "two lines": (["one\r\ntwo", "one", "two"], []),
    "letter case that matters": (["a", "A", "b", ""], ["--exact-case"]),
    "codes": (["007", "012", "1.50", "3", ""], ["--nominal", "x"]),
    "times of day": (["09:30", "12:00", "18:45"], []),
    "a word that pandas loads as missing": (["None", "brick", "stone"], []),
    "mapped words": (["m", "male", "f", "female", "x"], ["--map", "m=male", "--missing", "x"]),
}


def by_python(export, path):
    module = {}
    exec(export("python"), module)
    with path.open(newline="") as file:
        yield [*map(module["predict"], csv.DictReader(file))]
    frame = pd.read_csv(path)
    yield [*map(module["predict"], frame.to_dict("records"))]
    yield [module["predict"](row) for _, row in frame.convert_dtypes().iterrows()]


def by_sqlite(export, path):
    for how in ({"dtype": str, "keep_default_na": False}, {}):
        database = sqlite3.connect(":memory:")
        pd.read_csv(path, **how).to_sql("t", database)
        yield [answer for (answer,) in database.execute(f"SELECT {export('sql')} FROM t")]


def by_duckdb(export, path):
    duckdb.sql("SET TimeZone = 'America/New_York'")
    for as_text in (False, True):
        table = f"read_csv('{path}', header = true, delim = ',', quote = '\"', all_varchar = {as_text})"
        yield [
            answer for (answer,) in duckdb.sql(f"SELECT {export('sql', 'duckdb')} FROM {table}").fetchall()
        ]


LOADERS = [by_python, by_sqlite, by_duckdb]


def as_table(cells, label=lambda i: f"class {i}"):
    text = io.StringIO()
    csv.writer(text).writerows([("x", "y"), *[(cell, label(i)) for i, cell in enumerate(cells)] * 3])
    return text.getvalue()


@pytest.fixture
def grow(whyso, tmp_path):
    """Saves a tree as model.json, and gives a function that exports it."""

    def grow(path, *options, returns=None):
        whyso("tree", path, "--header", "--preset", "id3", *options, "--save", tmp_path / "model.json")
        model = load_model(str(tmp_path / "model.json"))
        return lambda form, dialect=None: "\n".join(exported(model, form, returns, dialect))

    return grow


@pytest.fixture
def predicted(whyso, tmp_path):
    return lambda path: pd.read_csv(io.StringIO(whyso("predict", tmp_path / "model.json", path)), dtype=str)


def agree(export, path, expected):
    for loader in LOADERS:
        for way, found in enumerate(loader(export, path)):
            assert found == expected, (loader.__name__, way)


@pytest.mark.parametrize("name", COLUMNS)
def test_every_kind_of_cell(name, write, grow, predicted):
    cells, options = COLUMNS[name]
    export = grow(path := write(as_table(cells)), *options)
    expected = predicted(path)["prediction"].tolist()
    assert len(set(expected)) > 1
    agree(export, path, expected)


@settings(max_examples=12)
@given(
    st.one_of(tables(least=10), tables(100, 130)), st.sampled_from(["auto", "id3", "random"]), st.booleans()
)
def test_any_tree_on_new_rows(write, grow, predicted, rows, preset, balance):
    words = [word for i in range(1, len(rows[0]) - 1, 2) for word in ("--nominal", f"a{i}")]
    export = grow(write(as_csv(rows)), "--preset", preset, *words, *["--balance"] * balance)
    new = rows + random_rows(0, 40, len(rows[0]) - 1, spread=14)
    new += [[cell.upper() if isinstance(cell, str) else cell for cell in row] for row in new[:20]]
    path = write(as_csv(new), "new.csv")
    agree(export, path, predicted(path)["prediction"].tolist())


def test_a_32_bit_column_is_compared_as_it_was_written(write, grow):
    export = grow(write(as_table(["0.1", "0.2"])))
    query = f"SELECT {export('sql', 'duckdb')} FROM (SELECT CAST(0.1 AS REAL) AS x)"
    assert duckdb.sql(query).fetchall() == [("class 0",)]


@pytest.mark.parametrize("cells", [["1", "2"], ["a", "b"], ["2020-01-01", "2020-01-02"]])
def test_the_default_fails_loudly_in_another_database_and_on_a_lacking_column(write, grow, cells):
    export = grow(write(as_table(cells)))
    with pytest.raises(duckdb.Error):
        duckdb.sql(f"SELECT {export('sql')} FROM (SELECT '1' AS x)").fetchall()
    with pytest.raises(sqlite3.Error, match="no such column"):
        sqlite3.connect(":memory:").execute(f"SELECT {export('sql')} FROM (SELECT 1 AS other)")
    with pytest.raises(KeyError):
        next(by_python(export, write("other\n1\n")))


@pytest.mark.parametrize(("cells", "new"), [(["1", "2"], "$2"), (["2020-01-01", "2020-01-02"], "2 Jan 2020")])
@pytest.mark.parametrize("loader", LOADERS)
def test_a_cell_that_only_predict_can_read_fails_loudly(write, grow, loader, cells, new):
    export = grow(write(as_table(cells)))
    with pytest.raises((ValueError, sqlite3.Error, duckdb.Error), match=new.replace("$", r"\$")):
        next(loader(export, write(as_table([new]), "new.csv")))


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        (["31 Jan 2020", "1 Feb 2020"], [], "dates of 'x'"),
        (["$ -", "$ 7"], [], "numbers of 'x'"),
        (["EU", "NA", ""], [], "'NA' and an empty cell"),
        (["1", "01", "2"], ["--nominal", "x"], "'1' and '01'"),
    ],
)
@pytest.mark.parametrize("form", ["python", "sql"])
def test_an_export_that_cannot_be_exact_is_refused(write, whyso, form, cells, options, cause):
    assert cause in whyso.refusal("tree", write(as_table(cells)), *options, "--format", form)


def test_a_named_dialect_keeps_apart_what_pandas_would_not(write, grow, predicted):
    export = grow(path := write(as_table(["EU", "NA", ""])))
    found = next(by_sqlite(lambda form: export(form, "sqlite"), path))
    assert found == predicted(path)["prediction"].tolist() == ["class 0", "class 1", "class 2"] * 3


@pytest.mark.parametrize(
    "cells",
    [
        ["31/01/2020", "1/2/2020", "02/01/2020"],
        ["1/31/20 9:05 PM", "1/31/20 10:00 AM"],
        ["1.2.2020", "2.1.2020"],
    ],
)
def test_python_reads_the_day_and_month_in_trainings_order(write, whyso, cells):
    path = write(as_table(cells))
    for found in by_python(lambda form: whyso("tree", path, "--format", form), path):
        assert found == [f"class {i}" for i in range(len(cells))] * 3


def test_sql_takes_such_dates_only_from_a_typed_column(write, whyso):
    path = write(as_table(["31/01/2020", "01/02/2020", "02/01/2020"]))
    assert "--dialect" in whyso.refusal("tree", path, "--format", "sql")
    ways = by_duckdb(lambda form, dialect: whyso("tree", path, "--format", form, "--dialect", dialect), path)
    assert next(ways) == ["class 0", "class 1", "class 2"] * 3
    with pytest.raises(duckdb.Error, match="whyso cannot read"):
        next(ways)


def test_options_that_do_not_fit_the_format_are_refused(write, grow):
    with pytest.raises(UserError, match="`dialect` is for"):
        grow(write(as_table("ab")))("python", "duckdb")
    with pytest.raises(UserError, match="`returns` is for"):
        grow(write(as_table("ab")), returns="segment")("dot")


def numbers(cells):
    return [None if pd.isna(cell) else pytest.approx(float(cell), abs=1e-6) for cell in cells]


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (2, ["--preset", "auto", "--threshold", "0.3"]),
        (2, ["--preset", "id3", "--cost", "3:1", "--max-depth", "2"]),
        (3, ["--preset", "auto", "--balance"]),
        (2, ["--preset", "c45"]),
        (2, ["--preset", "c45", "--threshold", "0.3"]),
        (4, ["--preset", "c45", "--unpruned", "--min-leaf", "10"]),
    ],
)
def test_label_probability_and_segment(write, grow, predicted, classes, options):
    random = Random(0)
    gappy = [
        [cell if random.random() < 0.8 else None for cell in row] for row in random_rows(1, 80, spread=9)
    ]
    path, new = write(as_csv(random_rows(3, 150, classes=classes))), write(as_csv(gappy), "new.csv")
    positive = ["--positive", "c0"] * (classes == 2)
    for returns in RETURNS:
        export, expected = grow(path, *options, *positive, returns=returns), predicted(new)
        column = {"label": "prediction", "probability": "p_c0" if positive else returns}.get(returns, returns)
        agree(export, new, expected[column].tolist() if returns == "label" else numbers(expected[column]))


def test_a_regression_tree_gives_its_means_unrounded(write, grow, whyso):
    path = write("x,y\n" + "".join(f"{'ab'[i % 2]},{i % 2 * 1000 + i % 3}\n" for i in range(14)))
    export = grow(path, "--numeric", "y")
    agree(export, path, [pytest.approx(mean, rel=1e-14) for mean in [6 / 7, 1001] * 7])
    assert "no probability" in whyso.refusal(
        "tree", path, "--numeric", "y", "--format", "sql", "--returns", "probability"
    )


# Training's cells, then new cells, each with the place of the training cell whose class it must get.
NEW_SPELLINGS = {
    "digits for yes and no": (["yes", "no", "no"], {"1": 0, "0": 1}),
    "truth values for yes and no": (["Yes", "No", "No"], {"TRUE": 0, "false": 1}),
    "letters for true and false": (["true", "false", "false"], {"Y": 0, "n": 1, "1.0": 0}),
    "a gap for None": (["None", "brick", "brick"], {"": 0, "brick": 1}),
    "NA for a gap": (["", "brick", "brick"], {"NA": 0, "null": 0, "brick": 1}),
    "mixed case beyond ASCII": (["Été [1]*", "Привет", "x", "x"], {"éTÉ [1]*": 0, "пРиВЕт": 1}),
    "codes without their zeros": (["007", "012", "012"], {"7": 0, "12.0": 1}),
    "codes with zeros": (["7", "12", "12"], {"07": 0, "7.00": 0, "+12": 1}),
    "yes and no without their maybe": (["yes", "no", "maybe", "maybe"], {"Yes": 0, "no": 1}),
    "true and false without their maybe": (["true", "false", "maybe", "maybe"], {"True": 0, "False": 1}),
    "Weka's quotes": (["no checking", "a", "a"], {"'no checking'": 0, "a": 1}),
    "Weka's quotes among quotes that count": (["'70s", "a b", "c", "c"], {"'70s": 0, "'a b'": 1, "c": 2}),
    "F without M": (["F", "M", "M"], {"F": 0}),
    "times without their seconds": (["09:30:00", "12:00:00", "12:00:00"], {"9:30": 0, "12:00": 1}),
}


@pytest.mark.parametrize("name", NEW_SPELLINGS)
def test_new_rows_spelled_otherwise_than_trainings(name, write, grow, predicted):
    cells, new = NEW_SPELLINGS[name]
    export = grow(write(as_table(cells, lambda i: f"class {cells.index(cells[i])}")), "--nominal", "x")
    path, expected = write(as_table(new), "new.csv"), [f"class {place}" for place in new.values()] * 3
    assert predicted(path)["prediction"].tolist() == expected
    agree(export, path, expected)


@pytest.mark.parametrize(
    ("unit", "same", "others"),
    [("kg", ["kgs"], ["g", "k"]), ("m", [], ["mm", "ms"]), ("km", [], ["m"]), ("years", ["year"], ["y"])],
)
def test_a_number_in_another_unit_is_not_read(write, grow, whyso, tmp_path, unit, same, others):
    export = grow(write(as_table([f"1 {unit}", f"500 {unit}", ""])))
    path = write(as_table([f"500 {each}" for each in (unit, *same)]), "new.csv")
    agree(export, path, ["class 1"] * 3 * (1 + len(same)))
    path = write(as_table([f"500 {each}" for each in (unit, *same, *others)]), "new.csv")
    _, out, notes = whyso.call("predict", tmp_path / "model.json", path, "--json")
    assert json.loads(out)["predictions"] == (["class 1"] * (1 + len(same)) + ["class 2"] * len(others)) * 3
    assert f"odd cells became missing: '500 {others[0]}'" in notes


@pytest.mark.parametrize(
    ("cells", "new"),
    [(["999.00", "1.5", "999,000"], "999.000"), (["999,0", "1,5", "999.000,5"], "999,00")],
)
def test_a_mark_for_missing_is_matched_by_its_value(write, grow, predicted, cells, new):
    export = grow(write(as_table(cells)), "--missing", "999")
    assert "(missing)" in export("text")
    path, expected = write(as_table([new, *cells[1:]]), "new.csv"), ["class 0", "class 1", "class 2"] * 3
    assert predicted(path)["prediction"].tolist() == expected
    agree(export, path, expected)


def test_true_and_false_are_one_and_zero_in_a_column_of_numbers(write, grow, predicted):
    export = grow(write(as_table(["0", "1", "", ""], lambda i: f"class {min(i, 2)}")))
    path, expected = write(as_table(["False", "TRUE"]), "new.csv"), ["class 0", "class 1"] * 3
    assert predicted(path)["prediction"].tolist() == expected
    agree(export, path, expected)


@pytest.mark.parametrize(
    ("cells", "options", "new", "warning"),
    [
        (["none", "brick", "brick"], [], "None", "None stands for none"),
        (["07", "7", "7", "a"], [], "07", "07 is not 7"),
        (["0,5", "2000,5", "2000,5"], [], "1.000", "1.000 is a thousand"),
        (["0.3", "0.30000000000000004", "0.4"], [], "0.30000000000000004", "over 15 digits"),
        (["1", "2", ""], ["--map", "1=male", "--map", "2=female"], "1.00", "1.00 is not"),
    ],
)
def test_the_header_says_how_to_load_what_pandas_would_lose(
    write, grow, predicted, cells, options, new, warning
):
    export, path = grow(write(as_table(cells)), *options), write(as_table([new]), "new.csv")
    for form, loader in (("python", by_python), ("sql", by_sqlite)):
        assert warning in export(form)
        assert "read_csv(file, dtype=str, keep_default_na=False)" in export(form)
        assert next(loader(export, path)) == predicted(path)["prediction"].tolist()


@pytest.mark.parametrize("spelling", ["{:,}", "(${:,})", "{:,} kg", "{:_}%", "{:,} €"])
def test_a_mistyped_figure_gets_predicts_answer_or_an_error(write, grow, whyso, tmp_path, spelling):
    marks = str.maketrans("_,." if "€" in spelling else "_", " .," if "€" in spelling else " ")
    cells = [spelling.format(round(1.9**power, 1)).translate(marks) for power in range(-2, 24)]
    export, random = grow(write(as_table([*cells, ""])), returns="segment"), Random(0)
    module, query, database = {}, f"SELECT {export('sql')} FROM (SELECT ? AS x)", sqlite3.connect(":memory:")
    exec(export("python"), module)
    typed = [*cells]
    for cell in cells * 8:  # one character goes, and another of the column's may take its place
        place, other = random.randrange(len(cell)), random.choice(["", *random.choice(cells)])
        typed.append(cell[:place] + other + cell[place + random.randrange(2) :])
    model, read = tmp_path / "model.json", {}
    for cell in typed:
        with suppress(ValueError):
            read[cell] = module["predict"]({"x": cell})
        with nullcontext() if cell in read else pytest.raises(sqlite3.OperationalError):
            assert database.execute(query, [cell]).fetchone() == (read[cell],), cell
    assert {*cells} < {*read} < {*typed}
    segments = whyso.json("predict", model, write(as_table(read), "new.csv"))["segments"]
    assert dict(zip(read, segments, strict=False)) == read


SPELLINGS = ["yes", "No", "True", "false", "1", "0", "1.0", "7", "07", "7.00", "None", "none", "#NA", "", "a"]


@settings(max_examples=25)
@given(*[st.lists(st.sampled_from(SPELLINGS), min_size=2, max_size=size, unique=True) for size in (4, 2)])
def test_words_get_predicts_answers_unless_the_export_says_why_not(write, grow, predicted, cells, new):
    export, path = grow(write(as_table(cells)), "--nominal", "x"), write(as_table(new), "new.csv")
    expected = predicted(path)["prediction"].tolist()
    assert next(by_sqlite(lambda form: export(form, "sqlite"), path)) == expected
    with suppress(UserError):
        if "That matters in x" not in export("sql"):
            agree(export, path, expected)


def test_a_gap_that_is_taken_for_a_word_is_noted_and_not_strict(write, grow, whyso, tmp_path):
    grow(write(as_table(["None", "brick"])))
    arguments = "predict", tmp_path / "model.json", write(as_table(["", "brick"]), "new.csv")
    assert "takes 3 gaps for 'None'" in whyso.call(*arguments)[2]
    assert "takes 3 gaps for 'None'" in whyso.refusal(*arguments, "--strict")


@pytest.mark.parametrize(
    ("cells", "new"),
    [
        (["1 kg", "9 kg"], "9 g"),
        (["1 m", "9 m"], "9 mm"),
        (["1 m", "9 m"], "9 ms"),
        (["kr 1", "kr 9"], "9 k"),
        (["1", "9"], "９"),
        (["1", "9"], "₩9"),
        (["-1", "9"], "$ -"),
        (["1,200.5", "9"], "1,2"),
    ],
)
@pytest.mark.parametrize("loader", LOADERS)
def test_a_unit_or_a_digit_that_is_new_to_the_column_fails_loudly(write, grow, loader, cells, new):
    export = grow(write(as_table(cells)))
    with pytest.raises((ValueError, sqlite3.Error, duckdb.Error), match=new.replace("$", r"\$")):
        next(loader(export, write(as_table([new]), "new.csv")))


def test_columns_may_have_the_names_of_pythons_own(write, grow, predicted):
    rows = "".join(f"{i % 2},{'uv'[i // 2 % 2]},{i // 4},c{i}\n" for i in range(8))
    path = write("number,class,2 row,y\n" + rows * 2)
    agree(grow(path, "--target", "y"), path, [f"c{i}" for i in range(8)] * 2)
