"""Workbooks, Parquet, JSON and ARFF, and what must hold for every format."""

import csv
import io
import json
from contextlib import suppress
from datetime import date, datetime

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from whyso.errors import UserError
from whyso.tables.writing import as_text, csv_text

NAMES = ["amount", "word", "day", "y"]


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd", "in_memory": True}) as book:
        for title, cells in sheets.items():
            sheet = book.add_worksheet(title)
            for i, row in enumerate(cells):
                sheet.write_row(i, 0, row)
    return file.getvalue()


def parquet(frame):
    file = io.BytesIO()
    frame.write_parquet(file)
    return file.getvalue()


def delimited(cells, encoding="utf-8", **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([NAMES, *cells])
    return file.getvalue().encode(encoding)


def arff(cells):
    types = zip(NAMES, ["real", "string", "date yyyy-MM-dd", "{p}"], strict=True)
    lines = [
        ",".join("?" if cell is None else json.dumps(str(cell), ensure_ascii=False) for cell in row)
        for row in cells
    ]
    return "\n".join(["@relation r", *(f"@attribute {name} {kind}" for name, kind in types), "@data", *lines])


WRITERS = {
    "t.csv": delimited,
    "t.tsv": lambda cells: delimited(cells, "utf-16", delimiter="\t", quoting=csv.QUOTE_ALL),
    "t.txt": lambda cells: delimited(cells, "cp1252", delimiter=";"),
    "t.arff": arff,
    "t.xlsx": lambda cells: workbook(data=[NAMES, *cells]),
    "t.parquet": lambda cells: parquet(pl.DataFrame(cells, NAMES, orient="row")),
    "t.jsonl": lambda cells: "\n".join(
        json.dumps(dict(zip(NAMES, row, strict=True)), default=str) for row in cells
    ),
}
ROW = st.tuples(
    st.floats(-1e9, 1e9, allow_subnormal=False).map(lambda value: float(f"{value:.12g}")),
    st.none() | st.text("ab é,;'\"\n%{", max_size=6).map(lambda text: f"w{text}w"),
    st.dates(date(1901, 1, 1), date(2200, 1, 1)),
    st.just("p"),
)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=15)
@given(cells=st.lists(ROW, min_size=1, max_size=8))
def test_a_table_reads_back_as_it_was_written(name, cells, read, rows):
    table = read(WRITERS[name](cells), name)
    assert (list(table.names), rows(table)) == (NAMES, [[a, b, str(c), d] for a, b, c, d in cells])


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25)
@given(
    noise=st.binary(max_size=30) | st.text(",;\t \n\"'{}[]:%?@1.e-a\\", max_size=40).map(str.encode),
    keep=st.floats(0, 1),
)
def test_any_bytes_give_a_table_or_a_clear_error(name, noise, keep, read):
    content = WRITERS[name]([(1.5, "w", date(2026, 1, 2), "p")])
    content = content if isinstance(content, bytes) else content.encode()
    with suppress(UserError):
        assert len(read(content[: int(len(content) * keep)] + noise, name)) > 0


def test_a_workbooks_first_table_is_read_and_its_other_sheets_are_named(read, rows):
    cells = [["Harvest"], [], [None, "zip", "x", "at"], [None, "08123", 1 / 3, datetime(2026, 1, 2, 3, 4)]]
    book = workbook(About=[["see the next sheet"]], Data=cells, Old=[["a", "b"], [1, 2]])
    table = read(book, "t.xlsx")
    assert (table.names, rows(table)) == (
        ("zip", "x", "at"),
        [["08123", pytest.approx(1 / 3, 1e-15), "2026-01-02 03:04:00"]],
    )
    assert "'About', 'Old'" in table.notes[0]
    assert read(book, "t.xlsx", sheet="old").names == read(book, "t.xlsx", sheet="3").names == ("a", "b")
    with pytest.raises(UserError, match="did you mean 'Data'"):
        read(book, "t.xlsx", sheet="Dat")


def test_nested_fields_become_columns(read, rows):
    objects = [{"at": {"x": 1, "y": 2}, "ok": True}, {"at": None, "ok": False}]
    for content, name in [
        (parquet(pl.DataFrame(objects)), "t.parquet"),
        (json.dumps(objects, indent=1), "t.json"),
    ]:
        table = read(content, name)
        assert (table.names, rows(table)) == (("at.x", "at.y", "ok"), [[1, 2, "true"], [None, None, "false"]])


def test_a_bad_line_of_json_is_named(read, rows):
    text = '{"a": 1}\n{"a": \n{"b": "x"}\n'
    with pytest.raises(UserError, match="line 2") as refusal:
        read(text, "t.jsonl")
    assert rows(read(text, "t.jsonl", **refusal.value.suggested_options)) == [[1, None], [None, "x"]]


def test_arff_rows_in_every_form(read, rows):
    head = "@relation r\n@attribute n real\n@attribute c {'a}, b',z}\n"
    head += "@attribute d date 'MM/dd/yy HH:mm'\n@data\n"
    table = read(head + "{1 'a}, b'}\n% aside\n2,z,'03/04/26 05:06' % why\n3 z ?\n{0 4}, {2}\n", "t.arff")
    zero = ["a}, b", "1970-01-01"]
    assert rows(table) == [[0, *zero], [2, "z", "2026-03-04 05:06:00"], [3, "z", None], [4, *zero]]
    with pytest.raises(UserError, match="line 6"):
        read(head + "{7 1}\n", "t.arff")


def test_only_formulas_are_escaped():
    cells = ["=1+1", "-5.50", "-1+2", "@x", " =x", "+3e4", "-", "a=b"]
    escaped = ["'=1+1", "-5.50", "'-1+2", "'@x", "' =x", "+3e4", "-", "a=b"]
    assert [as_text(cell) for cell in cells] == escaped
    assert csv_text(pl.DataFrame({"=a": cells})).splitlines() == ["'=a", *escaped]


def test_the_index_that_pandas_stores_last_is_not_the_target(read, tmp_path):
    pl.DataFrame({"x": [1, 2], "y": ["a", "b"], "__index_level_0__": [7, 3]}).write_parquet(tmp_path / "made")
    table = read((tmp_path / "made").read_bytes(), "table.parquet")
    assert [(c.name, c.kind) for c in table.columns] == [("col0", "id"), ("x", "numeric"), ("y", "nominal")]


def test_arff_is_cut_into_tokens_as_weka_cuts_it(read, rows):
    head = "@relation r\n@attribute a {no yes}%c\n@attribute b real\n@attribute c {x,,'?' z}\n@data\n"
    table = read(head + "{1 2}\nyes,,3 x%first\nyes 4 '?'\n{0,yes,2,?}\n", "t.arff")
    assert rows(table) == [["no", 2, "x"], ["yes", 3, "x"], ["yes", 4, "?"], ["yes", 0, None]]
    assert table.columns[2].declared == ("x", "?", "z")


@pytest.mark.parametrize(
    ("pattern", "cell", "moment"),
    [
        ("yy-MM-dd HH:mm z", "99-01-31 00:01 +0430", "1999-01-30 19:31:00"),
        ("d MMM yyyy h:mm a Z", "3 Jan 2020 3:04 PM UTC", "2020-01-03 15:04:00"),
        ("yyyyMMdd'T'HHmmss.SSS", "20200102T030405.500", "2020-01-02 03:04:05.500000"),
        ("MM/yyyy", "03/2020", "2020-03-01"),
    ],
)
def test_arff_dates_follow_their_pattern(pattern, cell, moment, read, rows):
    assert rows(read(f'@relation r\n@attribute d date "{pattern}"\n@data\n"{cell}"\n', "t.arff")) == [
        [moment]
    ]
