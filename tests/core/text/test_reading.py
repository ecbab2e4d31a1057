import gzip
import io

import polars as pl
import pytest

from whyso import limits
from whyso.errors import UserError
from whyso.options import Options
from whyso.reading import decoding
from whyso.reading.formats import intake
from whyso.reading.request import Request
from whyso.text.reading import open_corpus

ROWS = [
    ("5", "W", "Clear, kind and très drôle"),
    ("1.5", "M", "He never came to class"),
    ("3", "W", "It was fine I suppose"),
    ("4", "M", "Good notes and fair exams"),
]


def table(delimiter=",", header=("Rating", "Gender", "Comment"), rows=ROWS):
    lines = [header, *rows] if header else rows
    return "".join(delimiter.join(f'"{c}"' if delimiter in c else c for c in row) + "\n" for row in lines)


def content(corpus):
    ratings, groups = corpus.ratings, corpus.groups
    rows = zip(ratings.numbers[ratings.codes], groups.codes, corpus.texts, strict=True)
    return [(f"{rating:g}", groups.names[group], text) for rating, group, text in rows]


SAVED = {
    "commas": table(),
    "semicolons and decimal commas": table(";").replace("1.5", "1,5"),
    "tabs": table("\t"),
    "bars": table("|"),
    "no header": table(header=None),
    "other names": table(header=("a", "b", "c")),
    "text first": table(header=("TEXT", "SEX", "STARS"), rows=[row[::-1] for row in ROWS]),
    "an id column": table(
        header=("id", "score", "group", "body"), rows=[(str(i), *r) for i, r in enumerate(ROWS)]
    ),
    "a title and empty rows": "Spring reviews,,\n\n" + table().replace("\n3", "\n,,\n\n3"),
    "windows": table().replace("\n", "\r\n").encode("cp1252"),
    "utf-16": table("\t").encode("utf-16"),
    "packed": gzip.compress(table().encode()),
}


@pytest.mark.parametrize("name", ["reviews.csv", "reviews.txt"])
@pytest.mark.parametrize("saved", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, saved, name):
    assert content(read(SAVED[saved], name)) == ROWS


@pytest.mark.parametrize(
    ("text", "options", "documents"),
    [
        ("one two\nthree\n\nfour\n", {}, ["one two three", "four"]),
        ("one two\nthree\n\nfour\n", {"layout": "lines"}, ["one two", "three", "four"]),
        ("one\ntwo\n\n\n", {}, ["one", "two"]),
        ("a\n" * 60 + "\nb\n", {}, ["a"] * 60 + ["b"]),
        (
            "Well, no.\nWell, yes.\nOh, why?\nOh, dear.\n",
            {},
            ["Well, no.", "Well, yes.", "Oh, why?", "Oh, dear."],
        ),
        ('1 of 3\n2 "of 3\n3 of\x853\n', {}, ["1 of 3", '2 "of 3', "3 of\x853"]),
        ("Title\none\ntwo\n", {"skip": 1}, ["one", "two"]),
    ],
)
def test_plain_text(read, text, options, documents):
    corpus = read(text, "plain.txt", **options)
    assert (corpus.texts.to_list(), corpus.ratings, corpus.groups) == (documents, None, None)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "jsonl"])
def test_other_formats(read, suffix):
    frame, saved = pl.read_csv(table().encode()), io.BytesIO()
    {"xlsx": frame.write_excel, "parquet": frame.write_parquet, "jsonl": frame.write_ndjson}[suffix](saved)
    assert content(read(saved.getvalue(), f"reviews.{suffix}")) == ROWS


def test_one_column_from_a_spreadsheet(read):
    corpus = read('Review\n"Good, very good"\nBad, sadly\n"Two\nlines"\n')
    assert corpus.texts.to_list() == ["Good, very good", "Bad, sadly", "Two\nlines"]


def test_a_file_for_each_class_has_a_document_a_line(write):
    good, bad = write("1, 2\n\n3, 4\n5, 6", "a.txt"), write("bad", "b.txt")
    files = [f"pos={good}", f"neg={bad}"]
    corpus, _ = open_corpus(Request.of(files))
    assert (corpus.ratings.names, corpus.ratings.codes.tolist()) == (("neg", "pos"), [1, 1, 1, 0])


def test_many_different_numbers_make_a_list_of_terms(read):
    lines = [f"  {100 + i}\tTown {i}, Land\n" for i in range(21)]
    assert read("21\n" + "".join(lines), "towns.txt").terms.starting("town 2", 1) == [("Town 20, Land", 120)]
    assert read("".join(lines[:20]), "towns.txt").terms is None
    assert read("".join(lines[:3]), "towns.txt", layout="terms").terms.starting("", 1) == [
        ("Town 2, Land", 102)
    ]


@pytest.mark.parametrize(
    ("ratings", "options", "bands"),
    [
        ("1 2 2.5 3.5 4", {}, "low low medium medium high"),
        ("0 1", {}, "low high"),
        ("1 3 4 6 7 10", {}, "low low medium medium high high"),
        ("-2 0 1", {}, "low medium high"),
        ("25 26 62 63", {}, "low medium medium high"),
        ("1 4 5", {"scale": "1..10"}, "low medium medium"),
        ("Pos neg pos", {"exact_case": False}, "Pos neg Pos"),
        ("1 4 5", {"target": "RATING>4"}, "<=4 <=4 >4"),
    ],
)
def test_bands(read, ratings, options, bands):
    corpus = read("rating,text\n" + "".join(f"{each},some words\n" for each in ratings.split()), **options)
    assert [corpus.bands.names[code] for code in corpus.bands.codes] == bands.split()


@pytest.mark.parametrize(
    "names",
    [("negative", "neutral", "positive"), ("1 star", "2 stars", "10 stars"), ("cats", "dogs", "eels")],
)
def test_word_labels_are_put_in_order(read, names):
    ratings = read(
        "label,text\n" + "".join(f"{each},some more words here\n" for each in reversed(names))
    ).ratings
    assert (ratings.names, ratings.levels is None) == (names, "cats" in names)


def test_unrated_rows_are_kept_and_counted(read):
    corpus = read("rating,text\n" + "4,a b\n" * 8 + "N/A,c d\n,e f\nunrated,g h\n")
    assert (len(corpus), corpus.ratings.names) == (11, ("4",))
    assert any("3 rows" in note for note in corpus.notes)


def test_columns_can_be_named_and_rows_chosen(read):
    text = "stars,ease,dept,gender,title,review\n"
    text += "1,5,art,M,No,far too dull\n5,2,law,W,Yes,a fine class\n4,2,art,W,Eh,ok\n"
    corpus = read(text)
    assert (corpus.texts.name, corpus.ratings.column, corpus.groups.column) == ("review", "stars", "gender")
    corpus = read(text, target="Ease", group="dept", text_column="title", where=("gender=W",))
    assert (corpus.texts.to_list(), corpus.ratings.names, corpus.groups.names) == (
        ["Yes", "Eh"],
        ("2",),
        ("art", "law"),
    )
    assert len(read(text, sample=2)) == 2
    corpus = read(text, ignore=("Stars,gender",))
    assert {corpus.ratings.column, corpus.groups.column}.isdisjoint({"stars", "gender"})


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "empty"),
        ("\ufeff \n", {}, "empty"),
        ("rating,text\n", {}, "no text"),
        ("a,b\n1,2\n3,4\n", {}, "no column holds text"),
        ("rating,group,review\n" + "1,M,\n2,W,\n" * 3, {}, "no column holds text"),
        (table(), {"group": "gendr"}, "did you mean 'Gender'"),
        (table(), {"layout": "grid"}, "is for ratings"),
        (table(), {"scale": "1..3"}, "outside `scale"),
        (table(), {"scale": "five"}, "LOW..HIGH"),
        (table(), {"map": ("x=y",)}, "matches no cell"),
        (table() + "2,M,too,many\n", {}, "`skip_bad_rows"),
    ],
)
def test_mistakes_name_their_cause(read, text, options, message):
    with pytest.raises(UserError, match=message):
        read(text, **options)


def test_a_test_file_is_matched_by_name(write):
    training = write("stars,ease,text\n1,5,a b\n5,2,c d\n")
    test = write("TEXT,Ease,stars\ne f,3,1\n", "test.csv")
    _, read = open_corpus(Request.of([str(training)], Options(target="ease"), [str(test)]))
    assert (read.texts.to_list(), read.ratings.names) == (["e f"], ("3",))


def test_one_outlying_rating_does_not_move_the_scale(read):
    corpus = read("text,rating\n" + "so good,5\nso bad,1\n" * 10 + "so so,60\n")
    assert (corpus.ratings.names, corpus.cell_sizes.tolist()) == (("1", "5"), [10, 0, 10])
    assert any("60 is far above" in note for note in corpus.notes)


def test_a_header_that_reads_like_a_text_is_pointed_out(read):
    text = "pos\tit was a great film\nneg\tit was an awful film\n"
    assert any("`header=False`" in note for note in read(text).notes)
    assert len(read(text, header=False)) == 2


@pytest.mark.parametrize("layout", ["lines", "paragraphs"])
@pytest.mark.parametrize("piece", [8, 50, 1000])
def test_plain_text_reads_the_same_in_pieces_of_any_size(read, monkeypatch, layout, piece):
    monkeypatch.setattr(decoding, "PIECE", piece)
    paragraphs = [[f"line {j} of part {i}" for j in range(1 + i % 4)] for i in range(12)]
    text = "title\n\n\n" + "\n \n".join(map("\n".join, paragraphs))
    wanted = [*map(" ".join, paragraphs)] if layout == "paragraphs" else [x for p in paragraphs for x in p]
    assert read(text, "book.txt", layout=layout, skip=1).texts.to_list() == wanted


@pytest.mark.parametrize("gap", ["\n", "\nand its end\n\n"])
def test_a_sample_gets_plain_text_past_the_size_limit(read, monkeypatch, gap):
    monkeypatch.setattr(decoding, "PIECE", 50_000)
    monkeypatch.setattr(intake, "POOL_BYTES", 50_000)
    monkeypatch.setattr(limits, "MAX_BYTES", 200_000)
    text = "".join(f"this is text number {i}{gap}" for i in range(20_000))
    with pytest.raises(UserError, match="`sample") as refusal:
        read(text, "book.txt")
    assert "sample" in refusal.value.suggested_options
    texts = read(text, "book.txt", sample=100).texts
    numbers = texts.str.extract(r"(\d+)").cast(int)
    assert len(texts) == 100 and numbers.min() < 2000 and numbers.max() > 18_000
    assert texts.str.ends_with("end").all() == ("end" in gap)


def test_groups_are_alphabetical_in_any_letter_case(read):
    corpus = read(table(rows=[(rating, group.replace("M", "m"), text) for rating, group, text in ROWS]))
    assert corpus.groups.names == ("m", "W")


def test_bands_of_a_signed_scale_are_noted(read):
    corpus = read("rating,text\n-1,a bad day\n0,a plain day\n1,a good day\n")
    assert corpus.bands.codes.tolist() == [0, 1, 2]
    assert "from -1 to 1" in corpus.notes[-1]


def test_a_list_of_terms_has_no_note_about_columns(read):
    corpus = read("".join(f"{i + 100}\tCity {i}\n" for i in range(30)), "cities.txt")
    assert corpus.terms and not corpus.notes


def test_rows_with_no_text_bring_no_rating(read):
    corpus = read("my rating,my review\n5,a warm story\n1,far too long\n" + "0,\n" * 30)
    assert (len(corpus), corpus.ratings.names, corpus.notes) == (
        2,
        ("1", "5"),
        ("left out 30 rows with no text",),
    )


@pytest.mark.parametrize("gap", ["", "NA"])
def test_a_nearly_empty_column_is_not_the_rating(read, gap):
    rows = [f"{i % 5 + 1},{i % 2 if i < 4 else gap},some words {i}\n" for i in range(100)]
    corpus = read("mood,label,text\n" + "".join(rows))
    assert corpus.ratings.column == "mood"
    assert "'label' is nearly empty" in corpus.notes[-1]
    assert read("mood,label,text\n" + "".join(rows), target="label").ratings.names == ("0", "1")


@pytest.mark.parametrize("name", ["a.txt", "a.train", "a.csv"])
def test_fasttext_lines(read, name):
    corpus = read(
        "__label__b , so dull, so long\n\n__label__a __label__b fine, yes\n__label__a\nnone\n", name
    )
    assert corpus.texts.to_list() == ["so dull, so long", "fine, yes", "none"]
    assert (corpus.ratings.names, corpus.ratings.codes.tolist()) == (("a", "b"), [1, 0, -1])
    assert "several labels in 1 line" in corpus.notes[0]


@pytest.fixture
def folder(tmp_path):
    files = {
        "neg/1.txt": b"dull,\r\n\r\nlong",
        "neg/.DS_Store": b"hidden",
        "neg/picture.png": b"\x89PNG\0\0\1",
        "pos/2024/2": "tr\xe8s dr\xf4le".encode("cp1252"),
        "pos/empty.txt": b"",
        "README": b"about these",
    }
    for name, content in files.items():
        (tmp_path / "reviews" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "reviews" / name).write_bytes(content)
    (tmp_path / "reviews/pos/back").symlink_to(tmp_path / "reviews/pos")
    return tmp_path / "reviews"


def test_a_folder_for_each_class(folder):
    corpus, _ = open_corpus(Request.of([str(folder)]))
    assert corpus.texts.to_list() == ["dull,\n\nlong", "très drôle"]
    assert (corpus.ratings.names, corpus.ratings.codes.tolist(), corpus.groups) == (
        ("neg", "pos"),
        [0, 1],
        None,
    )
    assert [
        name in note for name, note in zip(["README", "picture.png", "1 row"], corpus.notes, strict=True)
    ] == [True] * 3


def test_a_folder_under_a_label_or_with_none(folder):
    corpus, _ = open_corpus(Request.of([f"5={folder}/pos", f"1={folder}/neg"]))
    assert corpus.ratings.numbers[corpus.ratings.codes].tolist() == [5, 1]
    assert open_corpus(Request.of([f"{folder}/neg"]))[0].ratings is None


def test_train_and_test_are_no_classes(tmp_path):
    for part in ("train", "test"):
        (tmp_path / part / "pos").mkdir(parents=True)
        (tmp_path / part / "pos/1.txt").write_text("fine")
    with pytest.raises(UserError, match="name the one that holds the classes"):
        open_corpus(Request.of([str(tmp_path)]))


@pytest.mark.parametrize("first", ["__label__1", "__label__1 __label__2"])
@pytest.mark.parametrize("gap", [" ", "\t"])
def test_fasttext_labels_lose_their_prefix_before_a_space_or_a_tab(read, first, gap):
    corpus = read(
        f"{first}{gap}so very dull\n__label__5{gap}a fine story\n__label__3{gap}it will do\n", "a.txt"
    )
    assert corpus.texts.to_list() == ["so very dull", "a fine story", "it will do"]
    assert corpus.ratings.numbers[corpus.ratings.codes].tolist() == [1, 5, 3]


@pytest.mark.parametrize(("words", "documents"), [(lambda i: 2 + i % 13, 100), (lambda i: 13 + i % 2, 5)])
def test_a_few_blank_lines_part_only_wrapped_prose(read, words, documents):
    lines = ["word " * words(i) + "\n" * (i % 20 == 19) for i in range(100)]
    assert len(read("\n".join(lines), "a.txt")) == documents


def test_fasttext_labels_lose_their_prefix_in_a_table_too(read):
    assert read("text,label\nso very dull,__label__1\na fine story,__label__5\n").ratings.names == ("1", "5")


def test_a_last_row_of_totals_is_no_review(read):
    corpus = read("review,rating\ntotal,1\nvery good,5\nso dull,2\nTotal,8\n")
    assert (corpus.texts.to_list(), corpus.ratings.names) == (
        ["total", "very good", "so dull"],
        ("1", "2", "5"),
    )
    assert corpus.notes == ("left out the last row, 'Total', which looks like a total",)


def test_a_rating_may_be_spelled_out_as_shops_do(read):
    rows = "".join(f"{n}.0 out of 5 stars,it was like number {i} to me\n" for i, n in enumerate("515151"))
    assert read("rating,review\n" + rows).ratings.levels.tolist() == [1, 5]
