import pytest

from whyso.errors import UserError
from whyso.options import Options
from whyso.reading.build import read_table
from whyso.reading.matching import read_like
from whyso.reading.opening import open_table
from whyso.reading.request import Request
from whyso.reading.sources import find_sources
from whyso.tables.schema import Schema, require_columns

TRAINING = "sky;size;day;ok\nsun;1,5;13/04/2026;yes\nrain;2,5;14/04/2026;no\nsun;-1;15/04/2026;yes\n"


@pytest.fixture
def like(read, write):
    def like(content, training=TRAINING, **options):
        options = Options(**options)
        schema = Schema.of(read(training, **options.given()), options)
        table, _ = read_like(find_sources([str(write(content, "test.csv"))]), schema, options)
        return table

    return like


@pytest.mark.parametrize(
    "content",
    [
        "sky;size;day;ok\nsun;1,234;03/04/2026;yes\n",
        "OK;Day;Size;Sky;memo\nYES;03/04/2026;1,234;SUN;hello\n",
        "sun;1,234;03/04/2026;yes\n",
        "sun;1,234;03/04/2026\n",
        "sun;1,234;03/04/2026;\n",
        "sky,size,day\nsun,1.2340,2026-04-03\n",
    ],
)
def test_one_row_is_read_as_training_was(content, like):
    table = like(content)
    columns = [table.column(name) for name in ("sky", "size", "day")]
    assert (len(table), [each.export(each.cell(0)) for each in columns]) == (1, ["sun", 1.234, "2026-04-03"])


def test_a_file_with_no_header_may_lack_a_target_that_is_not_last(like):
    assert like("1,5;13/04/2026;yes\n", target="sky").names == ("size", "day", "ok")


def test_new_words_follow_known_ones_and_missing_marks_carry_over(like):
    table = like("sky;size\nfog;-1\nRain;3\n", missing=("-1",))
    assert (table.column("sky").data.tolist(), table.column("size").cell(0)) == ([2, 1], None)
    with pytest.raises(UserError, match="needs 'day'"):
        require_columns(table, ["sky", "day"])


def test_dates_that_training_cannot_settle_are_refused(like):
    with pytest.raises(UserError, match="`date_order`"):
        like("day,ok\n03/04/2026,yes\n", "day,ok\n2026-01-01,yes\n")


@pytest.mark.parametrize(
    ("training", "test", "cells"),
    [
        ("x,y\n1.5,a\n2.5,b\n", "x\n1,2\n2,7\n", [1.2, 2.7]),
        ("x,y\nNew York,a\nRome,b\n", "X\nNew York\nNew York\n", ["New York", "New York"]),
        ("x,y\n1.5,a\n2.5,b\n", "X\nx,y\n1,a\n2,b\n", [1, 2]),
        ("x,y\n01,a\n2,b\n", "x,y\n2.0,a\n,b\n1,a\n", ["2", None, "1"]),
    ],
    ids=["decimal commas", "phrases", "a title that is a name", "codes as pandas writes them"],
)
def test_a_column_keeps_its_cells(training, test, cells, write, rows):
    request = Request.of([str(write(training))], tests=[str(write(test, "test.csv"))])
    assert [row[0] for row in rows(open_table(request).test)] == cells


def test_a_unit_is_taken_off_only_if_training_had_it(like, rows):
    assert rows(like("x\n5 kg\n6 lb\n", "x,y\n1 kg,a\n2 kg,b\n")) == [[5], [None]]
    assert rows(like("x\n5 kg\n6 kg\n", "x,y\n1,a\n2,b\n")) == [[None], [None]]


def test_na_is_no_class_in_a_test_file_either(like, rows):
    assert rows(like("x,y\nNA,NA\n", "x,y\nu,a\nv,b\n")) == [["NA", None]]


def test_a_test_as_the_target_is_made_in_test_files_too(like, rows):
    table = like("age,x\n39,u\n40,v\n,u\n", "age,x\n30,u\n50,v\n", target="age>=40")
    assert [row[-1] for row in rows(table)] == ["no", "yes", None]
    assert not table.column("age").usable


def test_a_unit_is_known_in_any_letter_case_and_no_other_is(like):
    table = like("w,y\n12 KG,a\n500 g,a\n3 kg,a\n", "w,y\n1 kg,a\n2 kg,b\n")
    assert [table.column("w").cell(row) for row in range(3)] == [12, None, 3]


@pytest.mark.parametrize("place", [0, 400])
def test_one_mistyped_cell_does_not_turn_thousands_into_decimals(place, read):
    cells = [f'"{n:,}"' for n in range(1001, 1500)]
    cells.insert(place, '"12,34"')
    table = read("n,y\n" + "".join(f"{cell},a\n" for cell in cells))
    assert (table.column("n").cell(place), table.column("n").cell(499)) == (None, 1499)
    assert any("1 odd cell" in note and "12,34" in note for note in table.notes)


def test_decimals_of_three_places_need_only_one_cell_to_show_it(read):
    cells = [*(f'"{n:,}"' for n in range(1001, 1500)), '"0,125"']
    assert read("n,y\n" + "".join(f"{cell},a\n" for cell in cells)).column("n").cell(0) == 1.001


def test_trainings_mark_for_thousands_outweighs_a_stray_cell(like):
    table = like('n,y\n"38,038",a\n"12,34",a\n"1,500",a\n', 'n,y\n"1,200",a\n"2,400,000",b\n')
    assert [table.column("n").cell(row) for row in range(3)] == [38038, None, 1500]


def test_trainings_order_of_dates_outweighs_a_stray_cell_but_not_many(like):
    def first_day(*more):
        cells = [*(f"03/{day:02}/2024" for day in range(4, 13)), *more]
        days = like("d,y\n" + "".join(f"{cell},a\n" for cell in cells), "d,y\n01/30/2024,a\n").column("d")
        return days.export(days.cell(0))

    assert first_day("25/03/2024") == "2024-03-04"
    assert first_day(*(f"{day}/03/2024" for day in range(13, 25))) == "2024-04-03"


def test_a_quoted_empty_cell_alone_is_a_row_and_a_blank_line_is_not(like):
    table = like('sky\nsun\n""\n\nrain\n')
    assert [table.column("sky").cell(row) for row in table.rows] == ["sun", None, "rain"]


@pytest.mark.parametrize("order", [1, -1])
def test_stacked_files_each_keep_their_decimal_mark(order, write):
    files = [write("n,y\n3.75,a\n1.125,a\n", "us.csv"), write("n;y\n12,50;b\n1.250;b\n1,125;b\n", "de.csv")]
    table = read_table(find_sources(map(str, files[::order])), Options())
    assert sorted(table.column("n").data) == [1.125, 1.125, 3.75, 12.5, 1250]
