import bz2
import csv
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyso.errors import UserError


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))
    return file.getvalue()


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
    "single quotes": "".join("'" + "','".join(row) + "'\n" for row in CELLS),
    "double colons": CLEAN.replace(",", "::"),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped({"__MACOSX/._a.csv": "\0", "README.txt": "Read me", "in/a.csv": CLEAN}),
    "fenced": f"```csv\n{CLEAN}```\n",
    "psql": CLEAN.replace(",", " | ").replace("\n", "\n-----+-----+----\n", 1) + "(4 rows)\n\n",
    "psql unaligned": CLEAN.replace(",", "|") + "(4 rows)\n",
    "mysql": "mysql> select * from t;\n+---+--+\n"
    + "".join(f"| {' | '.join(row)} |\n" + "+---+--+\n" * (i in (0, 4)) for i, row in enumerate(CELLS))
    + "4 rows in set, 1 warning (0.00 sec)\n",
    "one unit": CLEAN.replace("\n", "\ncm,-,\n", 1),
    "qualtrics": CLEAN.replace("\n", '\nHow big?,Where?,Ripe?\n"{""ImportId"":""QID1""}",,\n', 1),
    "qualtrics with no ids": CLEAN.replace("\n", "\nSize,Where was it?,Is it ripe?\n", 1),
    "surveymonkey": CLEAN.replace("\n", "\n,Open-Ended Response,Response\n", 1),
    "orange": CLEAN.replace("\n", "\nc,discrete,no yes\n,,class\n", 1).replace(",", "\t"),
    "orange in one row": CLEAN.replace("size,café,ripe", "C#size,café,cD#ripe"),
    "pandas split": json.dumps({"columns": CELLS[0], "index": [0, 1, 2, 3], "data": CELLS[1:]}, indent=1),
    "json arrays": json.dumps(CELLS),
    "json lists": json.dumps({name: cells for name, *cells in zip(*CELLS, strict=True)}),
    "titles": "Harvest\nExported,today\n\n" + CLEAN,
    "headings over groups": "Fruit,,State\n" + CLEAN,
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
        (bz2.compress(b"a,b\n1,2")[:-9], "cut short"),
        (lzma.compress(b"a,b\n1,2")[:-20] + b"x" * 20, "damaged"),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "holds 'a.csv', 'b.csv'"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "not a workbook"),
        (tarred(), "tar archives"),
        (b"ARROW1\0\0\xff", "Feather"),
        (gzip.compress(b"RDX3\nX\n\0"), "R's data"),
        (b"%PDF-1.7\n\xe2", "PDF"),
        (b"<html><table><tr><td>1,2", "HTML"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_no_table_is_refused_by_name(content, cause, read):
    with pytest.raises(UserError, match=f"table.csv: .*{cause}"):
        read(content)


CELL = st.text("ab ,;|\t'\"\\\n:é", max_size=8).map(lambda text: f"{text}w".strip()) | st.just("'Dune'")


@settings(max_examples=150)
@given(
    cells=st.integers(2, 4).flatmap(lambda n: st.lists(st.lists(CELL, min_size=n, max_size=n), min_size=1)),
    dialect=st.sampled_from(
        [{}, {"quoting": csv.QUOTE_ALL}, {"delimiter": ";"}, {"delimiter": "\t", "lineterminator": "\n"}]
    ),
)
def test_valid_csv_reads_as_pythons_csv_reads_it(cells, dialect, read, rows):
    names, file = ["one", "two", "three", "four"][: len(cells[0])], io.StringIO()
    csv.writer(file, **dialect).writerows([names, *cells])
    _, *expected = csv.reader(io.StringIO(file.getvalue()), **dialect)
    table = read(file.getvalue(), header=True)
    assert (list(table.names), rows(table)) == (names, expected)


@pytest.mark.parametrize("quoting", [csv.QUOTE_ALL, csv.QUOTE_MINIMAL, csv.QUOTE_NONE])
@pytest.mark.parametrize("above", [0, 100])
def test_backslash_escapes(quoting, above, read, rows, small_pieces):
    cells = [["lamp", "p"]] * above + [['the "big" one, oak', "q"], ['5"', "p"], ["a\\b", "q"], ["desk", "p"]]
    csv.writer(file := io.StringIO(), quoting=quoting, escapechar="\\", doublequote=False).writerows(cells)
    assert rows(read("what,y\n" + file.getvalue())) == cells


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("When,Full Name\n4/25/2026 9:10:16,Ana Reed\n4/26/2026 9:11:16,Bo Moss\n", "Ana Reed"),
        ("My form\nWhen,Full Name\n4/25/2026 9:10:16,Ana Reed\n4/26/2026 9:11:16,Bo Moss\n", "Ana Reed"),
        ("n,city\n1,'Rome, GA'\n2,Oslo\n", "Rome, GA"),
        ("n,film\n1,'Dune'\n2,Star Wars\n", "'Dune'"),
        ("n,job,y\n1,'no job',p\n2,'own firm',q\n", "no job"),
        ("1,5;2,5\n3,5;4,5\n", 2.5),
        ("1,5 2,5\n3,5 4,5\n", 2.5),
        ("1,Comedy|Drama\n2,Drama|War\n", "Comedy|Drama"),
        ("1\tgood, very\n0\tbad, very\n", "good, very"),
        ('1::"Up" 2: It\'s, Like (1995)::A|B\n2::Heat::C\n', '"Up" 2: It\'s, Like (1995)'),
        ("+--+\n| n | t |\n+--+\n| 1 | NULL |\n| 2 | a |\n+--+\n", None),
    ],
)
def test_where_cells_are_cut(text, first, read, rows):
    table = rows(read(text))
    assert (len(table), table[0][1]) == (2, first)


def test_one_long_line_is_not_cut_inside_a_character(read, small_pieces):
    for shift in range(3):
        text = json.dumps([{"k": "x" * shift + "y"}] + [{"k": "很好"}] * 300, ensure_ascii=False)
        assert read(text, "t.json").columns[0].values[1:] == ("很好",)


def test_a_heading_over_several_columns_joins_their_names(read):
    text = "Respondent ID,Which pets?,,,Happy?\n,Cat,Dog,Other,Response\n11,Cat,,,Yes\n12,,Dog,emu,No\n"
    table = read(text)
    assert len(table) == 2
    assert table.names == ("Respondent ID", *(f"Which pets?: {a}" for a in ("Cat", "Dog", "Other")), "Happy?")


def test_oranges_kinds_and_class_stand(read):
    table = read("y\tcode\tx\twho\nd\td\tc\ts\nclass\t\t\tmeta\np\t1\t1.5\tAl\nq\t2\t2.5\tAl\n", "t.tab")
    assert table.target == "y"
    assert [(c.kind, c.usable) for c in table.columns[1:]] == [
        ("nominal", True),
        ("numeric", True),
        ("text", False),
    ]
    assert len(read("a,b\nc,d\nc,m\nd,c\nc,d\n")) == 4


def test_rs_header_is_one_cell_short(read, rows):
    table = read("age\ttown\np1\t40\tEly\np2\t43\tAyr\np3\t28\tEly\n")
    assert (table.names, rows(table)[0]) == (("col0", "age", "town"), ["p1", 40, "Ely"])


def test_names_for_a_file_with_no_header(read):
    for text in ("sun,hot\nrain,cold\n", "Sky,Air\nsun,hot\nrain,cold\n"):
        table = read(text, names="sky, air")
        assert (table.names, len(table), table.notes) == (("sky", "air"), 2, ())
    with pytest.raises(UserError, match="3 names for 2 columns"):
        read("1,2\n", names="a,b,c")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("land,2019,2020\nPeru,1.5,2\nMali,3,4\n", ("land", "2019", "2020")),
        ("size,2024,y\n1.5,7,a\n2.5,8,b\n", ("size", "2024", "y")),
        ("Peru,2019,2020\nMali,1990,1995\nChad,2001,2002\n", ("col0", "col1", "col2")),
        ("Peru,2019,x\nMali,87,y\nChad,3,x\n", ("col0", "col1", "col2")),
    ],
)
def test_years_are_names_if_they_head_other_numbers(text, names, read):
    assert read(text).names == names


@pytest.mark.parametrize("above", ["A report,\n,\n", "Values,\n", "sep=,\n"])
def test_a_padded_title_over_two_columns_of_words(above, read, rows):
    table = read(above + "text,label\ngood,pos\nbad,neg\nfine,pos\ndull,neg\n")
    assert table.names == ("text", "label")
    assert rows(table)[0] == ["good", "pos"]


def test_an_empty_cell_between_single_spaces_keeps_its_place(read, rows):
    table = read('a b y\n1 2 p\n 4 "q r"\n5  "q r"\n7 8 \n')
    assert rows(table) == [[1, 2, "p"], [None, 4, "q r"], [5, None, "q r"], [7, 8, None]]


def test_empty_rows_go_whatever_the_columns_are_called(read, rows):
    assert rows(read("*,^a$,b\n1,,\n,,\n,2,\n,,x\n", header=True)) == [
        [1, None, None],
        [None, 2, None],
        [None, None, "x"],
    ]
