import gzip

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from tests.core.ratings.making import BOOKS, cells, opened
from whyso.data import make_ratings
from whyso.errors import UserError
from whyso.ratings.editing.saving import why_not_saveable
from whyso.ratings.reading.ratings_file import open_ratings
from whyso.ratings.reading.roles import NeedsColumn
from whyso.reading.request import Request
from whyso.workspace.guessing import guess_lab

EXPECTED = {("Ada", "Dune"): 5, ("Ada", "Emma"): -3, ("Kim Lee", "Emma"): 1, ("Kim Lee", "I, Robot"): 3}
LONG = 'user,item,rating\nAda,Dune,5\nAda,Emma,-3\nKim Lee,Emma,1\nKim Lee,"I, Robot",3\n'
GRID = 'reader,Dune,Emma,"I, Robot"\nAda,5,-3,\nKim Lee,0,1,3\n'
LISTED = "Ada\n5 -3 0\nKim Lee\n0 1 3\n"
PAIRS = 'Ada,Dune,5,Emma,-3\nKim Lee,Dune,0,Emma,1,"I, Robot",3\n'
THREE_LINES = "Ada\nDune\n5\nAda\nEmma\n-3\nKim Lee\nEmma\n1\nKim Lee\nI, Robot\n3\n"
UNSAVED_FORMS = [
    ("pairs", PAIRS),
    (
        "pairs",
        "Our club\nuser;title;rating;title;rating\nAda;Dune;5;Emma;-3;;\n\nKim Lee;Emma;1;I, Robot;3;;",
    ),
    ("pairs", "Ada\tDune\t5\tEmma\t-3\nKim Lee\tEmma\t1\tI, Robot\t3\n"),
    ("pairs", 'Our club,,\nAda,Dune,5,Emma,-3,"I, Robot",0\nKim Lee,Dune,0,Emma,1,"I, Robot",3\n'),
    ("pairs", f"```text\n{PAIRS}Total\n```\n"),
    ("three-lines", f"```\n{THREE_LINES}```\n"),
    ("three-lines", THREE_LINES),
    ("three-lines", "Our club\n\n" + THREE_LINES.replace("\nKim", "\n\nKim")),
]
FORMS = [
    ("long", LONG),
    ("long", LONG.partition("\n")[2]),
    ("long", "Our club\n\n" + LONG.replace("user,item,rating", "USER,Book,Stars") + ",,\n"),
    (
        "long",
        "when;Rating;Title;Reader\nx;5,0;Dune;Ada\nx;−3;Emma;Ada\nx;1;Emma;Kim Lee\nx;3;I, Robot;Kim Lee\n",
    ),
    ("long", "".join(f",{line}\n" for line in LONG.splitlines())),
    ("long", "Ada::Dune::5::1\nAda::Emma::-3::2\nKim Lee::Emma::1::3\nKim Lee::I, Robot::3::4\n"),
    ("long", "".join(f",{line}\n" for line in LONG.splitlines()[1:])),
    ("long", LONG + "Total,,6\nAverage,,1.5\n"),
    ("long", LONG.replace("rating", "value") + "Grand Total,,600\n"),
    ("long", LONG + ",Total,6\nAvg,all,1.5\nTOTAL:,-,6\n"),
    ("listed", LISTED + "Total\n5 -2 3\n"),
    ("listed", "Ada,5 -3 0\nKim Lee,0 1 3\nAverage,5 -1 3\n"),
    ("listed", f"```\n{LISTED}```\n"),
    ("grid", GRID),
    ("grid", "".join(f",,{line},\n" for line in GRID.splitlines())),
    ("grid", "Our club\n" + GRID.replace("reader", "")),
    ("grid", 'Timestamp,Name,Dune,Emma,"I, Robot"\nMon 9:00,Ada,5,-3,\nTue 9:30,Kim Lee,,1,3\n'),
    ("grid", 'who,Dune,,Emma,"I, Robot",Total\nAda,5,,-3,,2\nKim Lee,,,1,3,4\nTotal,5,,-2,3,6\n'),
    ("listed", LISTED),
    ("listed", "Our club\n\nAda\n5\t-3\t0\n\nKim Lee\n0\t1\t3"),
    ("listed", "Ada,,\n5,-3,0\nKim Lee,,\n0,1,3\n"),
    ("listed", "Ada,5 -3 0\nKim Lee,0 1 3\n"),
    ("listed", 'Our club\n"Ada";"5 -3 0"\n"Kim Lee";"0 1 3"\n'),
    ("listed", "Ada,5,-3,\nKim Lee,,1,3\n"),
]


@pytest.mark.parametrize("layout, text", FORMS + UNSAVED_FORMS)
@pytest.mark.parametrize("pack", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_every_layout_gives_the_same_ratings(write, layout, text, pack):
    write(BOOKS, "books.txt")
    file = opened(write(pack(text)))
    assert (file.layout, cells(file)) == (layout, EXPECTED)
    assert file.matrix.scale.meaning(-3) == "disliked"


def test_archives_and_several_files(write):
    first, second = write(gzip.compress(LONG.encode()), "a.csv.gz"), write("user,item,rating\nAda,Dune,1\n")
    file = open_ratings(Request.of([str(first), str(second)]))
    assert cells(file) == {**EXPECTED, ("Ada", "Dune"): 1}
    assert "the last stands" in file.notes[-1]


def test_ids_show_a_long_file_whose_names_do_not(write):
    assert cells(opened(write("Kunde,Artikel,Note\n1,4711,5\n2,12,3\n"))) == {
        ("1", "4711"): 5,
        ("2", "12"): 3,
    }


def test_items_may_be_named_by_numbers(write):
    assert cells(opened(write("reader,1984,2001\nAda,5,1\nBo,2,\n"))) == {
        ("Ada", "1984"): 5,
        ("Ada", "2001"): 1,
        ("Bo", "1984"): 2,
    }


def test_ids_are_text_and_take_titles_from_a_table_beside_them(write):
    write('movieId,title,genres\n1,"Fly, The",x\n2,Up,y\n3,Unseen,z\n', "movies.csv")
    matrix = opened(write("007\t2\t4\t881250949\n7\t1\t3\t881250950\n7\t2\t5\t881250951\n")).matrix
    assert matrix.users.names == ("007", "7")
    assert (matrix.items.names, matrix.items.labels) == (("2", "1", "3"), ("Up", "Fly, The", "Unseen"))
    assert matrix.items.find("item", "fly, the") == matrix.items.find("item", "1") == 1


@pytest.mark.parametrize(
    "ratings, options, scale, count",
    [
        ([1, 1, 0, 0, 0], {}, "0..1", 5),
        ([2, 4], {}, "1..5", 2),
        ([0.5, 4], {}, "0.5..5", 2),
        ([0, 4, 4, 2], {}, "0..5", 4),
        ([0, 0, 0, 7, 2], {}, "1..10", 2),
        ([0, 0, 0, 7, 2], {"zero": "rating"}, "0..10", 5),
        ([0, -2, 1], {}, "-2..2", 2),
        ([30, 80], {}, "0..100", 2),
        ([2, 4], {"scale": "1..7"}, "1..7", 2),
    ],
)
def test_the_scale_and_the_meaning_of_zero(write, ratings, options, scale, count):
    text = "user,item,rating\n" + "".join(f"u,i{i},{each}\n" for i, each in enumerate(ratings))
    matrix = opened(write(text), **options).matrix
    assert (str(matrix.scale), len(matrix)) == (scale, count)


def test_where_keeps_some_rows(write):
    assert cells(opened(write(LONG), where=("rating>1",))) == {("Ada", "Dune"): 5, ("Kim Lee", "I, Robot"): 3}


@pytest.mark.parametrize(
    "text, options, message",
    [
        (LONG.replace("Emma,1", "Emma,good"), {}, "line 4: 'good' is not a rating"),
        ("1 1 two\n1 2 3\n2 1 4\n2 2 5\n", {}, "line 1: 'two' is not a rating"),
        (GRID.replace("0,1", "0,{x}"), {}, "line 3: '{x}' is not a rating"),
        (LISTED.replace("0 1 3", "0 one 3"), {}, "line 4: 'one' is not a rating"),
        (LISTED.replace("0 1 3", "0 1"), {}, "line 4: Kim Lee has 2 ratings, but books.txt lists 3"),
        ("Ada,5 -3\nKim,0 1 3\n", {}, "line 1: Ada has 2 ratings"),
        (LISTED.replace("0 1 3", "0 1 3 5"), {}, "line 4: Kim Lee has 4 ratings"),
        (LISTED + "Bo\n", {}, "line 5: 'Bo' has no line of ratings"),
        (LONG, {"scale": "1..5"}, "line 3: -3 is off the scale 1..5"),
        (LONG, {"scale": "five"}, "write LOW..HIGH"),
        (LONG.replace("Ada,Emma", ",Emma"), {}, "line 3: the rating -3 lacks its user"),
        ("user,item\nAda,Dune\n", {"implicit": False}, "holds the rating"),
        (PAIRS + "Bo,I, Robot,3,Emma,1\n", {}, "line 3: titles and ratings do not pair up"),
        (PAIRS + "Bo,Dune,3,Emma,good\n", {}, "line 3: 'good' is not a rating"),
        (THREE_LINES.replace("Emma\n1", "1"), {}, "line 9: a user, a title and a rating"),
        ("title,rating\nDune,5\nEmma,3\n", {}, "it has no user column"),
        ("movieId,title,genres\n1,Up,a\n2,Us,b\n3,It,a\n4,Oz,a\n", {}, "it has no user column"),
        ("author,title,rating\nA,Up,1\nB,Us,2\nA,It,3\nA,Oz,4\n", {}, "it has no user column"),
        ("Dune,Emma,Kim\n5,3,\n,1,2\n5,2,2\n5,,1\n4,4,4\n", {}, "it has no user column"),
        ("user,rating\nAda,5\nAda,3\nBo,1\nBo,1\n", {}, "it has no item column"),
    ],
)
def test_a_fault_names_its_line(write, text, options, message):
    write(BOOKS, "books.txt")
    with pytest.raises(UserError) as raised:
        opened(write(text), **options)
    assert message in str(raised.value)


def test_listed_ratings_ask_for_their_list(write):
    with pytest.raises(UserError, match="`items"):
        opened(write(LISTED))


@given(st.lists(st.sampled_from([*'5 0,;\t"\n\n?', "-3", "Ada", "user", "rating", "5 1 3"]), max_size=30))
def test_any_text_gives_ratings_or_a_clear_error(tmp_path_factory, pieces):
    folder = tmp_path_factory.mktemp("any")
    (folder / "books.txt").write_text(BOOKS)
    (path := folder / "ratings.txt").write_text("".join(pieces))
    try:
        matrix = opened(path).matrix
    except UserError as error:
        assert "ratings.txt" in str(error)
    else:
        assert matrix.by_user.shape == (len(matrix.users), len(matrix.items))


def test_the_samples_are_what_their_script_writes():
    for name, text in make_ratings.files().items():
        assert (make_ratings.FOLDER / name).read_text(encoding="utf-8") == text
    matrix = opened("book-club").matrix
    assert (len(matrix.users), len(matrix.items)) == (100, 60)


def test_a_workbook_is_read_but_not_saved(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "club.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(
            [["reader", "Dune", "Emma", "I, Robot"], ["Ada", 5, -3], ["Kim Lee", None, 1, 3]]
        ):
            sheet.write_row(number, 0, row)
    assert cells(file := opened(path)) == EXPECTED
    assert "does not write" in why_not_saveable(file)


def test_a_grid_may_start_with_only_its_items(write):
    matrix = opened(write("reader,Dune,Emma\n")).matrix
    assert (len(matrix.users), matrix.items.names) == (0, ("Dune", "Emma"))


BOUGHT = [(f"m{i // 3}", ["tea", "jam", "milk", "nuts", "dip"][i * 7 % 5]) for i in range(60)]


def log(header, row):
    rows = (
        row.format(user=user, item=item, i=i, few=1 + i % 4, day=13 + i % 9)
        for i, (user, item) in enumerate(BOUGHT)
    )
    return "\n".join([header, *rows]) + "\n"


@pytest.mark.parametrize(
    "header, row, options",
    [
        ("user,item", "{user},{item}", {}),
        ("", "{user},{item}", {}),
        ("", "{user},2015-07-{day},{item}", {}),
        ("", "{user} {item} 8812509{day}", {}),
        ("Member_number,Date,itemDescription", "{user},{day}-07-2015,{item}", {}),
        ("Kunde,Datum,Artikel", "{user},{day}.07.2015,{item}", {}),
        ("member,item,quantity", "{user},{item},{few}", {}),
        ("user,song,Umsatz", "{user},{item},{i}7", {}),
        ("who,what,n", "{user},{item},{few}", {"implicit": True}),
        ("user,item,rating", "{user},{item},-{few}", {"implicit": True}),
        (
            "InvoiceNo,StockCode,Quantity,InvoiceDate,UnitPrice,CustomerID,Country",
            "5{i},{item},-{few},12/{day}/2010 8:26,2.5,{user},UK",
            {},
        ),
    ],
)
def test_every_row_of_a_log_is_a_like(write, header, row, options):
    file = opened(write(log(header, row)), **options)
    assert (cells(file), file.matrix.scale.implicit) == (dict.fromkeys(BOUGHT, 1), True)


def test_a_log_may_have_repeats_guests_and_titles(write):
    file = opened(write("customer,sku,description,qty\nAda,1,Tea,2\nAda,1,Tea,9\n,2,Jam,1\nBo,2,Jam,1\n"))
    assert cells(file) == {("Ada", "Tea"): 1, ("Bo", "Jam"): 1}
    assert {"1 row without a user or an item", "1 like given more than once; each counts once"} < {
        *file.notes
    }


def test_a_grid_of_ticks_or_counts_can_be_likes(write):
    file = opened(write("name,a,b,c\nAda,x,,12\nBo,x,no,0\n"), implicit=True)
    assert cells(file) == {("Ada", "a"): 1, ("Ada", "c"): 1, ("Bo", "a"): 1}


@pytest.mark.parametrize(
    "header, row, options",
    [
        ("id,who,what,stars", "{i},{user},{item},{few}", {}),
        ("who,what,Note,a,b,c,d,e,f,g", "{user},{item},{few},1,0,1,0,1,0,1", {}),
        (
            "review_id,user_id,business_id,stars,useful,funny,cool,text,date",
            "r{i},{user},{item},{few},1,0,1,Fine,",
            {},
        ),
        ("user_id,name,item,price,rating", "{user},Mr {user},{item},250,{few}", {}),
        ("shop,who,what,stars", "s{few},{user},{item},{few}", {"user_column": "who", "item_column": "WHAT"}),
        ("member,item,quantity", "{user},{item},{few}", {"implicit": False}),
    ],
)
def test_a_long_file_with_more_columns_is_no_grid(write, header, row, options):
    assert cells(opened(write(log(header, row)), **options)) == {
        cell: 1 + i % 4 for i, cell in enumerate(BOUGHT)
    }


def test_unclear_columns_are_asked_for(write):
    path = write(log("shop,who,what,stars", "s{few},{user},{item},{few}"))
    for options, role, likely in [
        ({}, "user", "'shop', 'who', 'what'"),
        ({"user_column": "who"}, "item", "'shop', 'what'"),
    ]:
        with pytest.raises(NeedsColumn, match=f"{role}s could be in any of {likely}; .* `{role}_column`"):
            opened(path, **options)


def test_a_grid_without_users_can_go_by_its_lines(write):
    file = opened(write("Dune,Emma,Kim\n5,3,\n,1,2\n5,2,2\n5,,1\n4,4,4\n"), layout="grid")
    assert (cells(file)["3", "Kim"], len(file.matrix)) == (2, 12)
    assert "does not name its users" in why_not_saveable(file)


@pytest.mark.parametrize(
    "ratings, options, marks, scale",
    [
        ([-10, -3.5, 2, 10, 99, 99], {}, (99,), "-10..10"),
        ([-1, -1, 1, 6, 10], {}, (-1,), "1..10"),
        ([-1, 2, 3, 5], {}, (-1,), "1..5"),
        ([-99, 1, 3, 5, 99], {}, (-99, 99), "1..5"),
        ([-1, 1, 3, 5, 98, 99], {}, (-1, 98, 99), "1..5"),
        ([20, 50, 90, 999], {}, (999,), "0..100"),
        ([3, 99], {"scale": "1..5"}, (99,), "1..5"),
        ([20, 30, 45, 99], {}, (), "0..100"),
        ([-1, 1, 2, 2], {}, (), "-2..2"),
        ([-3, 1, 3, 5], {}, (), "-5..5"),
        ([-2, -1, 3, 5], {}, (), "-5..5"),
        ([1, 2, 3, 10], {}, (), "1..10"),
        ([1, 2, 3] * 40 + [55], {}, (55,), "1..5"),
        ([1, 2, 3, 5] * 1500 + [-3, 7, 44, 45], {}, (-3, 7, 44, 45), "1..5"),
        ([1, 2, 3, 5] * 500 + [0.5], {}, (), "0.5..5"),
        ([-9.5, 2, 9.5] * 500 + [10], {}, (), "-10..10"),
        ([-1, 2, 3, 5], {"scale": "-5..5"}, (), "-5..5"),
    ],
)
def test_a_value_far_off_the_scale_marks_unrated(write, ratings, options, marks, scale):
    file = opened(
        write("user,item,rating\n" + "".join(f"u,i{i},{r}\n" for i, r in enumerate(ratings))), **options
    )
    assert sorted(cells(file).values()) == sorted(each for each in ratings if each not in marks)
    assert (str(file.matrix.scale), any("marks unrated" in note for note in file.notes)) == (
        scale,
        bool(marks),
    )


def test_titles_come_from_movies_dat(write):
    write(
        '1::Toy Story: II (1995)::Comedy|Drama\n2::Café "Noir", Le::Drama\n3::It\'s::War\n'.encode("latin-1"),
        "movies.dat",
    )
    file = opened(write("1::1::5::978300760\n1::2::3::978302109\n2::1::4::978301968\n", "ratings.dat"))
    assert cells(file) == {
        ("1", "Toy Story: II (1995)"): 5,
        ("1", 'Café "Noir", Le'): 3,
        ("2", "Toy Story: II (1995)"): 4,
    }


def test_a_wide_form_with_repeated_answers_and_an_item_called_player_is_a_grid(write):
    rows = (f"2026-01-13,p{i},{'FM'[i % 2]},{'ABC'[i % 3]},{1 + i % 5},3,,4,5\n" for i in range(60))
    file = opened(write("Timestamp,Name,Gender,Class,Dune,Emma,Kim,Mort,Heat\n" + "".join(rows)))
    assert (file.layout, len(file.matrix)) == ("grid", 240)
    rows = (f"p{i},{1 + i % 5},3,,4,5\n" for i in range(60))
    assert cells(opened(write("who,Player,Emma,Kim,Mort,Heat\n" + "".join(rows))))["p1", "Player"] == 2


def test_a_total_under_a_log_is_nobody(write):
    file = opened(write("customer,product,quantity\nAda,tea,1\nSum,tea,2\nAda,jam,4\nTotal,,7\n"))
    assert file.matrix.users.names == ("Ada", "Sum")
    assert "left out the row 'Total', which holds totals and is not a user" in file.notes
    assert any(note.startswith("'Sum' is read as a user; if it is a row of totals") for note in file.notes)


@pytest.mark.parametrize("named", [False, True])
def test_jesters_count_of_each_rows_ratings_is_no_item(write, named):
    rows = [[(user * item % 37 - 18) / 2 or 1 for item in range(3, 15 + user)] for user in range(1, 9)]
    lines = [[len(row), *row, *[99] * (20 - len(row))] for row in rows]
    if named:
        lines = [["user", "n", *(f"j{i}" for i in range(20))], *([f"u{row[0]}", *row] for row in lines)]
    path = write("".join(",".join(map(str, line)) + "\n" for line in lines))
    if not named:
        with pytest.raises(UserError, match="no user column"):
            opened(path)
    file = opened(path, layout="grid")
    assert file.matrix.by_user.data.tolist() == [rating for row in rows for rating in row]
    assert any("counts each row's ratings" in note for note in file.notes)


@pytest.mark.parametrize("days", [(1, 2, 3), (3, 1, 2)])
def test_a_like_dates_from_the_first_purchase(write, days):
    path = write("user,item,time\n" + "".join(f"Ada,tea,{day}\n" for day in days) + "Ada,jam,5\n")
    file = open_ratings(Request.of([str(path)]), time_column="time")
    assert file.times.by_user.data.tolist() == [1, 5]


@pytest.mark.parametrize(
    "text, lab",
    [
        (PAIRS, "ratings"),
        (THREE_LINES, "ratings"),
        (LISTED, "ratings"),
        ("Member_number,Date,itemDescription\n1808,21-07-2015,pip fruit\n2552,05-01-2015,milk\n", "ratings"),
        (
            "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID,Country\n"
            "536365,85123A,WHITE HEART,6,12/14/2010 8:26,2.55,17850,France\n",
            "ratings",
        ),
        ("customer,product,price,returned\nAda,tea,3,yes\nBo,jam,4,no\n", "tree"),
        ("name,smokes,age,drinks,risk\nAda,yes,30,no,1\nBo,no,41,yes,2\nCy,no,52,no,1\n", "tree"),
    ],
)
def test_only_plain_ratings_and_logs_open_in_their_lab_unasked(write, text, lab):
    write(BOOKS, "books.txt")
    assert guess_lab(Request.of([str(write(text, "file.txt"))])) == lab


@pytest.mark.parametrize(("header", "row"), [(",Name", "{i},u{i}"), ("Name,Age", "u{i},2{i}")])
def test_a_grids_index_or_age_is_no_item(header, row, write):
    file = opened(write(f"{header},Dune,Emma\n" + "".join(f"{row.format(i=i)},5,3\n" for i in range(4))))
    assert (file.matrix.items.names, str(file.matrix.scale)) == (("Dune", "Emma"), "1..5")
