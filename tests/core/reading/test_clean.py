"""The quick way through a clean CSV file gives what the careful way gives, or gives up."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyso.errors import UserError
from whyso.options import Options
from whyso.reading import build, matching
from whyso.reading.opening import open_table
from whyso.reading.request import Request
from whyso.reading.sources import find_sources
from whyso.tables.schema import Schema

ROWS = [[str(i * 7 % 50), f"{i}.25", "ab"[i % 2], "pq"[i % 3 == 0]] for i in range(340)]
ODD_CELLS = ["", " ", "?", "NA", "nan", "inf", "-0.0", "007", "1e2", "10E1", "+5", " 5", "5 ", "2.5", "1,5"]
ODD_CELLS += ['"1,5"', '"a"', '""', '"a,b"', '"a\nb"', '"a""b"', '"a"b"c"', '""a""', '5"', '"a']
ODD_CELLS += ["9" * 19, "a\rb", "a\0", "A", "é", "$5"]
ODD_LINES = ["", ",,,", "1,2", "1,2,a,p,", "1,2,a,p,q", "n,x,w,y", "(340 rows)", "?,?,?,?", "NA,NA,,"]
ODD_LINES += ["\ufeffn,x,w,y", "\ufeff1,2,a,p"]


@pytest.fixture
def outcome(read, write, rows, monkeypatch):
    monkeypatch.setattr("whyso.reading.streaming.SLICE", 1000)

    def read_as_test(text, **options):
        training = str(write("n,x,w,y\n1,2.5,b,p\n2,3.5,c,q\n", "training.csv"))
        return open_table(Request.of([training], Options(**options), [str(write(text))])).test

    def outcome(text, as_test=False, **options):
        try:
            table = read(text, **options) if not as_test else read_as_test(text, **options)
        except UserError as error:
            return str(error)
        return [(c.name, c.kind, c.values) for c in table.columns], rows(table), table.notes, table.format

    return outcome


def text_of(lines, end="\n"):
    return end.join(["n,x,w,y", *lines]) + end


@settings(max_examples=80)
@given(
    cells=st.lists(
        st.tuples(st.sampled_from([3, 300, 330, 339]), st.integers(0, 3), st.sampled_from(ODD_CELLS)),
        max_size=3,
    ),
    lines=st.lists(st.tuples(st.sampled_from([3, 330, 340]), st.sampled_from(ODD_LINES)), max_size=1),
    end=st.sampled_from(["\n", "\r\n"]),
    as_test=st.booleans(),
)
def test_both_ways_agree(cells, lines, end, as_test, outcome):
    table = [row.copy() for row in ROWS]
    for row, column, cell in cells:
        table[row][column] = cell
    for row, line in lines:
        table.insert(row, [line])
    text = text_of(map(",".join, table), end)
    assert outcome(text, as_test) == outcome(text, as_test, encoding="utf-8")  # which takes the careful way


@pytest.mark.parametrize(
    "text",
    [
        text_of(map(",".join, ROWS)),
        "\ufeffA title\r\n\r\n" + text_of(map(", ".join, ROWS), "\r\n") + "\r\n",
        text_of('"' + '","'.join(row) + '"' for row in ROWS),
        text_of([*map(",".join, ROWS), '2.5,,"a,b",']).rstrip(),
        text_of([*map(",".join, ROWS), "007,unknown,a,p"]),
        text_of(",".join(row).replace("0.25", "NA") for row in ROWS) + "\n",
        text_of(map(";".join, ROWS)).replace(",", ";").replace(".", ","),
        text_of([*(",".join(row).replace(".25", ".25000000") for row in ROWS), *["1,2,a,p"] * 3000]),
        text_of([*map(",".join, ROWS), *['1,2.5,"a\nb\nc",p'] * 300]),
    ],
    ids=[
        "plain",
        "windows",
        "quoted",
        "late quotes",
        "late words",
        "marks",
        "commas",
        "shorter lines",
        "cells of lines",
    ],
)
def test_clean_files_take_the_quick_way(text, outcome, monkeypatch):
    careful = outcome(text, encoding="utf-8")
    monkeypatch.delattr(build, "read_sheets")
    assert outcome(text) == careful


def test_a_second_header_is_left_out_where_numbers_are_read_as_words(read):
    table = read(text_of([*map(",".join, ROWS), "n,x,w,y", "1,2.5,a,p"]), nominal=("n,x",))
    assert (len(table), table.notes[0]) == (341, "left out 1 repeat of the header (line 342)")


def test_a_test_file_takes_the_quick_way_too(outcome, monkeypatch):
    text = text_of(map(",".join, ROWS))
    careful = outcome(text, as_test=True, encoding="utf-8")
    monkeypatch.setattr(matching, "read_sheets", pytest.fail)
    assert outcome(text, as_test=True) == careful


def test_a_clean_test_file_still_has_its_cells(read, write):
    schema = Schema.of(read(text := text_of(map(",".join, ROWS))), Options())
    _, cells = matching.read_like(find_sources([str(write(text))]), schema, Options())
    assert [list(row) for row in cells().frame().rows()] == [[*row, i + 2] for i, row in enumerate(ROWS)]


@pytest.mark.parametrize("count", [30, 340])
def test_joined_files_may_each_have_a_byte_order_mark(count, read):
    table = read(2 * ("\ufeff" + text_of(map(",".join, ROWS[:count]))))
    assert (len(table), table.column("y").values) == (2 * count, ("q", "p"))


@pytest.mark.parametrize("first", [5, 330])
def test_rows_between_two_stray_quotes_are_named(first, read):
    table = [row.copy() for row in ROWS]
    table[first][2], table[first + 4][2] = '"a', 'b"'
    assert (
        f"1 quoted cell may hold whole rows (line {first + 2})"
        in read(text_of(map(",".join, table))).notes[0]
    )
