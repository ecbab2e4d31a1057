import gzip
import json

import pytest

from whyso.errors import UserError

CLEAN = "size,café,ripe\n1.5,NA,yes\n2.25,Nîmes,no\n3.5,NA,yes\n4.75,Nîmes,no\n"
CELLS = [row.split(",") for row in CLEAN.splitlines()]
SAME = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "bars": CLEAN.replace(",", " | "),
    "aligned": CLEAN.replace(",", "   "),
    "single quotes": CLEAN.replace("Nîmes", "'Nîmes'"),
    "titles": "Harvest\nExported,today\n\n" + CLEAN,
    "padded title": "Harvest,,\n,,\n" + CLEAN,
    "comments": "# Harvest, as weighed, in May\n# by the gram\n" + CLEAN,
    "markdown": "".join(
        f"| {row.replace(',', ' | ')} |\n" for row in CLEAN.replace("\n", "\n--:,:--,---\n", 1).splitlines()
    ),
    "joined with cat": CLEAN.replace("no\n", "no\nsize,café,ripe\n", 1),
    "pandas json": json.dumps({name: dict(enumerate(cells)) for name, *cells in zip(*CELLS, strict=True)}),
    "pandas json by row": json.dumps(
        {i: dict(zip(CELLS[0], row, strict=True)) for i, row in enumerate(CELLS[1:])}
    ),
    "empty rows": CLEAN.replace("no\n", "no\n\n , ,\n"),
    "empty edges": "".join(f",{row},,\n" for row in CLEAN.splitlines()),
    "two spellings of an accent": CLEAN[:-10] + CLEAN[-10:].replace("î", "i\u0302"),
}


@pytest.mark.parametrize("form", SAME)
def test_the_same_table_however_it_was_saved(form, read, rows):
    table = read(SAME[form], "table.txt")
    assert (table.names, rows(table)) == (("size", "café", "ripe"), rows(read(CLEAN)))


def test_long_rows_are_counted_and_can_be_skipped(read):
    text = "a,b\n1,x\n2,y,z\n3,x\n4,y\n"
    with pytest.raises(UserError, match=r"1 row with more than 2 cells \(line 3\)") as refusal:
        read(text)
    table = read(text, **refusal.value.suggested_options)
    assert len(table) == 3
    assert "left out 1 row" in table.notes[0]


def test_short_rows_are_padded_with_a_note(read, rows):
    table = read("a,b,c\n1,x,p\n2,y\n3,x,q\n")
    assert rows(table)[1] == [2, "y", None]
    assert "line 3" in table.notes[0]


@pytest.mark.parametrize(
    ("text", "options", "names"),
    [
        ("1,x\n2,y\n", {}, ("col0", "col1")),
        ("x,p\ny,q\nx,q\n", {}, ("col0", "col1")),
        ("2026-01-30,x\n2026-01-31,y\n", {}, ("col0", "col1")),
        ("2025,2026\n1,2\n", {"header": True}, ("2025", "2026")),
        ("0,1,2,y\n0.5,1.5,2.0,a\n3.5,0.1,7.25,b\n", {}, ("0", "1", "2", "y")),
        ("0,1,2\n2,1,0\n1,1,2\n", {}, ("col0", "col1", "col2")),
        ("x,p\ny,q\nx,p\n", {}, ("col0", "col1")),
        ("# of rooms,city\nNA,Rome\n3,Oslo\n4,Oslo\n", {}, ("# of rooms", "city")),
        ("city\nNew York\nLos Angeles\n", {}, ("city",)),
        ("review\nit was very good\nnot bad at all really\nbad\nvery good\n", {}, ("review",)),
        ("Weather\nsky wind play\nsunny low yes\nrainy high no\n", {}, ("sky", "wind", "play")),
        ('city y\n"New York" a\nRome b\n', {}, ("city", "y")),
        ("# a b\n1.5 2\n3 4\n", {}, ("a", "b")),
        ("#,score,notes\n1,5,\n2,6,\n", {}, ("#", "score", "notes")),
        ("a,a,\n1,2,3\n", {}, ("a", "a_2", "col2")),
        ("x,y\nx,y\na,b\n1,2\n", {"skip": 2}, ("a", "b")),
        ('"a" "b"\n"1" 5 "x"\n"2" 6 "y"\n', {}, ("col0", "a", "b")),
        ("who,,score,\nname,age,early,late\nAl,3,1,2\nBo,4,2,1\n", {}, ("name", "age", "early", "late")),
        ("*,^a.*$,a\n1, x ,2\n3,y,4\n", {}, ("*", "^a.*$", "a")),
    ],
)
def test_headers(text, options, names, read):
    assert read(text, **options).names == names


def test_a_row_of_units_is_skipped_with_a_note(read, rows):
    table = read("h,w,y\ncm,kg,\n170,60,p\n180,80,q\n175,70,q\n")
    assert rows(table)[0] == [170, 60, "p"]
    assert table.notes == ("skipped a row of units under the header: 'cm', 'kg'",)


def test_repeats_of_the_header_are_counted_in_a_file_of_many_pieces(read, rows, small_pieces):
    table = read(("a,b\n" + "1,x\n2,y\n" * 100) * 3)
    assert rows(table) == [[1, "x"], [2, "y"]] * 300
    assert table.notes == ("left out 2 repeats of the header (line 202, 403)",)


@pytest.mark.parametrize("cell", ["Inf", "-inf", ".", "<NA>"])
def test_what_other_programs_write_for_no_number_does_not_cost_a_column(cell, read, rows):
    table = read(f"x,y\n{cell},a\n1.5,b\n2,a\n")
    assert [row[0] for row in rows(table)] == [None, 1.5, 2]
    assert f"became missing: '{cell}'" in table.notes[0]


@pytest.mark.parametrize("name", ["Unnamed: 0", "...1"])
def test_row_numbers_that_pandas_or_r_has_named_are_an_id(name, read):
    assert read(f"{name},y\n7,a\n2,b\n5,a\n").columns[0].kind == "id"


def test_the_accounting_format(read, rows):
    table = read('x,y\n" $1,200.00 ",a\n $-   ,b\n $(30.00),a\n $   4.50 ,b\n($2.00),a\n')
    assert [row[0] for row in rows(table)] == [1200, 0, -30, 4.5, -2]


def test_quotes_that_do_not_pair_up_are_characters(read, rows):
    assert rows(read('t\ty\n"open\t1\n5" disk\t0\nclosed"\t1\n')) == [
        ['"open', 1],
        ['5" disk', 0],
        ['closed"', 1],
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("stray", ["plain", '5" disk'])
def test_cells_survive_being_cut_into_pieces(encoding, stray, read, rows, small_pieces):
    cells = [
        [i + 0.5, "two\nlines, and\nmore" if i % 7 == 3 else stray, "é" if i > 150 else "e"]
        for i in range(200)
    ]
    lines = [f'{a},"{b}",{c}' if "\n" in b else f"{a},{b},{c}" for a, b, c in cells]
    assert rows(read("\n".join(["a,b,c", *lines]).replace("\n", "\r\n").encode(encoding))) == cells


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "empty"),
        (b"a,b\n", "no rows"),
        (b"a\0b", "not text"),
        (gzip.compress(b"a,b\n1,2")[:-9], "cut short"),
    ],
)
def test_what_is_no_table_is_refused_by_name(content, cause, read):
    with pytest.raises(UserError, match=f"table.csv: .*{cause}"):
        read(content)
