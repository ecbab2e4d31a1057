import random

import pytest

from whyso.errors import UserError
from whyso.tables.conditions import threshold_of


@pytest.fixture
def column(read):
    def column(cells, name="x", **options):
        table = read(f"{name}\ty\n" + "".join(f"{cell}\tp\n" for cell in cells), header=True, **options)
        found = table.columns[0]
        return found, [found.export(found.cell(row)) for row in table.rows], " ".join(table.notes)

    return column


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12%", "7.5 %"], [12, 7.5]),
        (["$1,200.50", "-$3", "($4.25)"], [1200.5, -3, -4.25]),
        (["1.200,50 €", "3,00 €"], [1200.5, 3]),
        (["1 200,5", "−3"], [1200.5, -3]),
        (["1'200.5", "1,23,456"], [1200.5, 123456]),
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1", "NA", "#DIV/0!", "\\N", "?"], [1, None, None, None, None]),
        (["08123", "10115"], ["08123", "10115"]),
        (["00", "10"], ["00", "10"]),
        (["12345678901234567891", "2"], ["12345678901234567891", "2"]),
        (["NO", "no", "No", "no", "yes"], ["no", "no", "no", "no", "yes"]),
        (["AA", "Aa", "aa", "b"], ["AA", "Aa", "aa", "b"]),
        (["2026-01-31", "2026/2/3"], ["2026-01-31", "2026-02-03"]),
        (["03/04/2026", "13/04/2026"], ["2026-04-03", "2026-04-13"]),
        (["03/04/26", "04/13/99 1:05 PM"], ["2026-03-04", "1999-04-13 13:05:00"]),
        (["03.04.2026", "NA"], ["2026-04-03", None]),
        (["3 Apr 2026", "Friday, April 3, 2026", "03-APR-26"], ["2026-04-03"] * 3),
        (["2026-01-01T00:30:00+01:00", "2026-01-01T12:00Z"], ["2025-12-31 23:30:00", "2026-01-01 12:00:00"]),
        (["2026-02-30", "2026-02-28"], ["2026-02-30", "2026-02-28"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
    ],
)
def test_cells_as_people_write_them(cells, values, column):
    assert column(cells)[1] == values


def test_a_doubtful_comma_is_named_with_its_option(column):
    _, values, notes = column(["1,234", "12"])
    assert values == [1234, 12]
    assert "'1,234' could be read two ways" in notes
    assert column(["1,234", "12"], decimal=",")[1] == [1.234, 12]


def test_other_columns_settle_a_doubtful_mark(read, rows):
    assert rows(read("a;b;c;y\n1,5;1,234;1.200;p\n2,5;2,000;900;q\n"))[0] == [1.5, 1.234, 1200, "p"]


def test_doubtful_dates_are_left_out_until_their_order_is_given(column):
    found, _, notes = column(["03/04/2026", "05/06/2026"])
    assert not found.usable
    assert "`date_order`" in notes
    found, values, _ = column(["03/04/2026", "05/06/2026"], date_order="mdy")
    assert (found.kind, found.ordered, values) == ("date", True, ["2026-03-04", "2026-05-06"])
    assert threshold_of(found, "1970-01-02") == 86_400


def test_a_late_odd_cell_is_listed_and_missing(column):
    found, values, notes = column([*(f"{i}.5" for i in range(300)), "oops"])
    assert (found.kind, values[-2:]) == ("numeric", [299.5, None])
    assert ("'oops'" in notes, found.unreadable) == (True, 1)


def test_notes_name_a_stray_word_and_a_total(column):
    notes = column(["1.5", "2.5", "3.5", "4.5", "Total"])[2]
    assert "not numeric, because of 'Total'" in notes
    assert "looks like a total" in notes


@pytest.mark.parametrize(
    ("cells", "name", "kind"),
    [
        ("abcd", "x", "id"),
        ("aabb", "x", "nominal"),
        ([7, 3, 9], "user_id", "id"),
        ([7, 3, 9], "age", "numeric"),
        (range(100), "x", "id"),
        (["it was a fine day out", "we did not like it much"], "x", "text"),
    ],
)
def test_kinds(cells, name, kind, column):
    assert column(cells, name)[0].kind == kind


@pytest.mark.parametrize("rows_before", [0, 2000])
@pytest.mark.parametrize(
    ("name", "cells", "options", "values"),
    [
        ("AppVersion", ["3.1", "3.9", "3.10"], {}, ["3.1", "3.9", "3.10"]),
        ("os_ver", ["1.2", "1.20", "1.2"], {}, ["1.2", "1.20", "1.2"]),
        ("version", ["3.1", "3.9", "3.10"], {"numeric": ("version",)}, [3.1, 3.9, 3.1]),
        ("version", ["1.10", "1.20", "2.00"], {}, [1.1, 1.2, 2]),
        ("version", ["1.0", "1.5", "2.0"], {}, [1, 1.5, 2]),
        ("conversion", ["3.1", "3.9", "3.10"], {}, [3.1, 3.9, 3.1]),
    ],
)
def test_version_3_10_is_not_version_3_1(name, cells, options, values, rows_before, column):
    assert column(cells[:1] * rows_before + cells, name, **options)[1][rows_before:] == values


@pytest.mark.parametrize(
    "options", [{"numeric": ("x",)}, {"ignore": ("z",)}, {"target": "z"}, {"map": ("z=a",)}]
)
def test_a_wrong_option_carries_its_cure(options, column):
    with pytest.raises(UserError) as refusal:
        column("aabb", **options)
    assert column("aabb", **refusal.value.suggested_options)[1] == list("aabb")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["£74.71", "+ £56.45", "- £3.00"], [74.71, 56.45, -3]),
        (["12 kg", "7.5kg", "NA"], [12, 7.5, None]),
        (["1 year", "20 years"], [1, 20]),
        (["-3°C", "20°C"], [-3, 20]),
        (["12 kg", "7 lb"], ["12 kg", "7 lb"]),
        (["2B", "3B"], ["2B", "3B"]),
        (["4th", "5th"], ["4th", "5th"]),
        (["1E2", "10E1"], ["1E2", "10E1"]),
        (["1e2", "2.5e-1"], [100, 0.25]),
    ],
)
def test_signs_units_and_codes(cells, values, column):
    assert column(cells)[1] == values


@pytest.mark.parametrize("order", [sorted, lambda cells: random.Random(0).sample(cells, len(cells))])
@pytest.mark.parametrize(
    ("cells", "name", "kind"),
    [
        (range(1900, 2021), "x", "numeric"),
        (range(1, 200), "Year", "numeric"),
        (range(1, 200), "x", "id"),
        (range(1, 10), "Instance", "id"),
        (range(9), "Case No.", "id"),
        (range(1, 10), "rooms", "numeric"),
    ],
)
def test_an_id_is_one_in_any_order(cells, name, kind, order, column):
    assert column(order(cells), name)[0].kind == kind


@pytest.mark.parametrize(
    ("classes", "kept", "note"),
    [
        (["yes", "NA", "no", "null"], ("yes", "no"), "taken for missing"),
        (["LOW", "NA", "HIGH"], ("LOW", "HIGH"), "taken for missing"),
        (["EU", "NA", "APAC"], ("EU", "NA", "APAC"), "taken for a value"),
        (["DE", "NA", "FR", "KE"], ("DE", "NA", "FR", "KE"), "taken for a value"),
    ],
)
def test_na_in_a_target(classes, kept, note, read):
    table = read("x,y\n" + "".join(f"{each},{each}\n" for each in classes * 3), header=True)
    assert (table.columns[0].values, table.columns[1].values) == (tuple(classes), kept)
    assert note in table.notes[0]


def test_options_take_comma_lists(read):
    table = read('a,b,"c,d",y\n1,2,3,p\n', ignore=("a,B", "c,d"), nominal=("a, b",))
    assert [(c.kind, c.ignored) for c in table.columns[:3]] == [("nominal", True)] * 2 + [("numeric", True)]


def test_a_word_that_first_comes_late_follows_the_others(read):
    column = read("n,y\n" + "1,b\n2,a\n" * 3000 + "3,\n4,c\n").column("y")
    assert column.values == ("b", "a", "c")
    assert column.data[-4:].tolist() == [0, 1, -1, 2]


def test_codes_are_words_but_a_currency_may_touch_its_number(read, rows):
    assert rows(read("code,fee\nA11,USD5\nA12,USD7.5\n")) == [["A11", 5], ["A12", 7.5]]


def test_capitals_inside_short_codes_keep_them_apart(read):
    assert read("y\nhid\nhId\nhed\nhEd\nhid\n", header=True).column("y").values == (
        "hid",
        "hId",
        "hed",
        "hEd",
    )
    assert read("y\nyes\nyes\nyEs\nno\nno\nNO\n").column("y").values == ("yes", "no")


@pytest.mark.filterwarnings("error")
def test_the_widest_numbers_are_no_row_counter(read):
    assert read("x,y\n-1.5e+308,a\n1.5e+308,b\n").column("x").kind == "numeric"


def test_an_id_that_the_user_left_out_needs_no_note(read):
    content = "id,x,y\n" + "".join(f"{row},{row % 3},{'ab'[row % 2]}\n" for row in range(40))
    assert "trees leave out" in "".join(read(content).notes)
    assert read(content, ignore=("id",)).notes == ()


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("day,y\n46091,a\n46092,b\n", "46091 would be 2026-03-10"),
        ("joined,y\n45001,a\n45017,b\n45230,a\n44999,b\n45100,a\n", "45001 would be 2023-03-16"),
        ("pay,y\n45000,a\n41000,b\n48500,a\n44000,b\n42000,a\n", None),
        ("day,y\n1,a\n46092,b\n", None),
        ("town,y\nAyr.,a\nAyr,b\nAyr,a\nAyr,b\n", "`map='Ayr.=Ayr'`"),
        ("town,y\nAyr,a\n\uff21yr,b\nAyr,a\nAyr,b\n", "`map='\uff21yr=Ayr'`"),
        ("grade,y\nA+,a\nA,b\nA,a\nA,b\n", None),
        ("survived,port\n0,S\n1,C\n1,S\n", "last column, 'port', and not 'survived'"),
        ("x,ok,Remarks\n1.5,yes,p\n1.5,no,q\n1.5,no,p\n", "last column, 'Remarks', and not 'ok'"),
        ("ok,town\nyes,Ayr\nno,Ely\nno,Ayr\nno,Rye\n", "last column, 'town', and not 'ok'"),
        ("windy,play\nyes,no\nno,yes\nno,no\n", None),
        ("label,class\n0,S\n1,C\n1,S\n", None),
    ],
)
def test_what_may_not_be_meant_is_noted(text, note, read):
    notes = read(text).notes
    assert len(notes) == bool(note)
    assert not note or note in notes[0]


def test_commas_that_may_be_decimal_marks_are_noted(read, rows):
    text = "a 1,5\nb 2,5\na 3,5\n"
    assert "`delimiter='space'`" in read(text).notes[0]
    assert rows(read(text, delimiter="space")) == [["a", 1.5], ["b", 2.5], ["a", 3.5]]


DAYS = [f"2024-{month:02}-{day:02}" for month in range(1, 13) for day in range(1, 29)]


@pytest.mark.parametrize(
    ("cells", "stray", "kind"),
    [([f"{n} kg" for n in range(300)], "500 g", "numeric"), (DAYS, "03/04/2024", "date")],
)
def test_one_stray_cell_costs_only_itself(cells, stray, kind, column):
    found, values, notes = column([stray, *cells])
    assert (found.kind, values.count(None), values[0]) == (kind, 1, None)
    assert f"1 odd cell became missing: '{stray}'" in notes


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (
            [*(f"{day}/03/2024" for day in range(10, 30)), "03/25/2024"],
            "not read as dates, because of '03/25/2024'",
        ),
        ([*range(200), "Total"], "'Total' in 'x' looks like a total"),
        (["Total", *["Ayr", "Ely"] * 9], "`where='x!=Total'`"),
        ([*["Ayr", "Ely"] * 9, "All", "Source: ONS"], "'All' in 'x' looks like a total"),
        (["0.45", "0.2", "30%"], "only some of 'x' has percent signs"),
        (["2.5", "3.5", "1,5", "1.250"], "'1.250' could be read two ways"),
    ],
)
def test_a_stray_cell_that_changes_the_table_is_named(cells, note, column):
    assert note in column(cells)[2]


@pytest.mark.parametrize("rows", [2, 200])
@pytest.mark.parametrize("gap", ",;\t")
def test_a_point_that_may_be_between_thousands_is_named_unless_another_column_shows_it(gap, rows, read):
    def notes(other):
        return " ".join(
            read(("rent,area,y\n" + f"1.180,{other},a\n570,50,b\n" * rows).replace(",", gap)).notes
        )

    assert "'1.180' could be read two ways" in notes(71) and not notes(71.5)
