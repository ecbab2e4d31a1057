import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyso.text import encoding
from whyso.text.encoding import BREAK, encode
from whyso.text.words import join_words, spans_of, words_of

PIECES = [
    *"aB é\u0301'’-.,3\n\t好ก\u0e31ש😀\ufe0f\u00a0\u00ad\u200d@<>/",
    "<br />",
    "&amp;",
    "&#39;",
    "&eacute;",
    "www.x",
    "<url>",
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Isn’t it blue-green?", ["isn't", "it", "blue-green"]),
        ("'quoted' -- dash- -x a--b", ["quoted", "dash", "x", "a", "b"]),
        (
            "3.5, 1,000. 3-4 a.b mp3 covid-19 90's",
            ["3.5", "1,000", "3", "4", "a", "b", "mp3", "covid", "19", "90", "s"],
        ),
        ("café cafe\u0301's snake_case", ["café", "café's", "snake", "case"]),
        ("किताब; שָׁלוֹם مرحبا", ["किताब", "שָׁלוֹם", "مرحبا"]),
        ("好书abcコーヒー กัน 한국어", ["好", "书", "abc", "コ", "ー", "ヒ", "ー", "กั", "น", "한국어"]),
        ("❤\ufe0f❤ok😀 。™ 👍🏽🇫🇷👩\u200d🏫", ["❤", "❤", "ok", "😀", "👍🏽", "🇫🇷", "👩\u200d🏫"]),
        ("pack\u00adaging jo\u200din mi\u200cravam", ["packaging", "join", "miravam"]),
        ("didn&#39;t it&amp;#x27;s caf&eacute;&nbsp;R&amp;D", ["didn't", "it's", "café", "r", "d"]),
        (
            'a<br /><BR>b <a href="http://x.org"\ntitle=y>c</a>&lt;p&gt;<!-- no --><style>p {}</style>',
            ["a", "b", "c"],
        ),
        ("x<y and y>z, I <3 it", ["x", "y", "and", "y", "z", "i", "3", "it"]),
        ("(HTTPS://t.co/A?b=1&amp;c) www.x.de bit.ly/z http://a.cn好", ["<url>"] * 4 + ["好"]),
        ("awww.so amazon.com and/or", ["awww", "so", "amazon", "com", "and", "or"]),
        (".@Ann_1: @5 ada@example.org <user>", ["<user>", "5", "ada", "example", "org", "<user>"]),
        ("bad\udcffbyte", ["bad", "byte"]),
    ],
)
def test_what_a_word_is(text, words):
    assert words_of(text) == words


def test_unspaced_words_are_joined_without_spaces():
    assert join_words(["好", "书", "ok", "café", "好"]) == "好书 ok café 好"


@given(texts)
def test_spans_point_at_the_same_words(text):
    spans = spans_of(text)
    assert [span.word for span in spans] == words_of(text)
    assert [words_of(text[span.start : span.stop]) for span in spans] == [[span.word] for span in spans]


@given(st.lists(texts, min_size=1, max_size=8))
def test_encoding_keeps_every_word_of_every_text(documents):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoding, "BLOCK_BYTES", 40)
        encoded = encode(pl.Series(documents))
    decoded = [[] for _ in documents]
    for token, document in zip(encoded.tokens, encoded.documents, strict=True):
        decoded[document] += [] if token == BREAK else [encoded.vocabulary[token]]
    assert decoded == [words_of(each) for each in documents]
    assert encoded.vocabulary == sorted(encoded.vocabulary)
