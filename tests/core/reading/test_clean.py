"""The quick way through a clean CSV file gives what the careful way gives, or gives up."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyso.errors import UserError
from whyso.reading import build

ROWS = [[str(i * 7 % 50), f"{i}.25", "ab"[i % 2], "pq"[i % 3 == 0]] for i in range(340)]
ODD_CELLS = [
    *(
        "",
        " ",
        "?",
        "NA",
        "nan",
        "inf",
        "-0.0",
        "007",
        "1e2",
        "10E1",
        "+5",
        " 5",
        "5 ",
        "2.5",
        "1,5",
        "9" * 19,
    ),
    *(
        '"1,5"',
        '"a"',
        '""',
        '"a,b"',
        '"a\nb"',
        '"a""b"',
        '"a"b"c"',
        '5"',
        '"a',
        "a\rb",
        "a\0",
        "A",
        "é",
        "$5",
    ),
]
ODD_LINES = ["", ",,,", "1,2", "1,2,a,p,", "1,2,a,p,q", "n,x,w,y", "(340 rows)", "?,?,?,?", "NA,NA,,"]


@pytest.fixture
def outcome(read, rows, monkeypatch):
    monkeypatch.setattr("whyso.reading.clean.SLICE", 1000)

    def outcome(text, **options):
        try:
            table = read(text, **options)
        except UserError as error:
            return str(error)
        return [(c.name, c.kind, c.values) for c in table.columns], rows(table), table.notes, table.format

    return outcome


def text_of(lines, end="\n"):
    return end.join(["n,x,w,y", *lines]) + end


@settings(max_examples=80)
@given(
    cells=st.lists(
        st.tuples(st.sampled_from([3, 330, 339]), st.integers(0, 3), st.sampled_from(ODD_CELLS)), max_size=2
    ),
    lines=st.lists(st.tuples(st.sampled_from([3, 330, 340]), st.sampled_from(ODD_LINES)), max_size=1),
    end=st.sampled_from(["\n", "\r\n"]),
)
def test_both_ways_agree(cells, lines, end, outcome):
    table = [row.copy() for row in ROWS]
    for row, column, cell in cells:
        table[row][column] = cell
    for row, line in lines:
        table.insert(row, [line])
    text = text_of(map(",".join, table), end)
    assert outcome(text) == outcome(text, encoding="utf-8")  # which takes the careful way


@pytest.mark.parametrize(
    "text",
    [
        text_of(map(",".join, ROWS)),
        "\ufeffA title\r\n\r\n" + text_of(map(", ".join, ROWS), "\r\n") + "\r\n",
        text_of('"' + '","'.join(row) + '"' for row in ROWS),
        text_of([*map(",".join, ROWS), '2.5,,"a,b",']).rstrip(),
    ],
    ids=["plain", "windows", "quoted", "late oddities"],
)
def test_clean_files_take_the_quick_way(text, outcome, monkeypatch):
    careful = outcome(text, encoding="utf-8")
    monkeypatch.delattr(build, "read_sheets")
    assert outcome(text) == careful
