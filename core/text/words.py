"""What a word is. Everything that reads text goes through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import polars as pl

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ーｰ]&&[\p{L}\p{N}]]"
_LETTER = rf"[\p{{L}}--{_UNSPACED}]\p{{M}}*"
_DIGIT = rf"[\p{{N}}--{_UNSPACED}]"
# A mark belongs to the character before it, so the selector after an emoji starts no word.
WORD = rf"{_UNSPACED}\p{{M}}*|(?:{_LETTER}(?:['’-]{_LETTER})*|{_DIGIT}(?:[.,]{_DIGIT})*\p{{M}}*)+"


@dataclass(frozen=True)
class Span:
    """A word, and where it stands in a text as written."""

    word: str
    start: int
    stop: int


def fold(texts: pl.Series) -> pl.Series:
    """Lower case, NFC, and one kind of apostrophe."""
    return texts.str.to_lowercase().str.normalize("NFC").str.replace_all("’", "'", literal=True)


def split_words(texts: pl.Series) -> pl.Series:
    """A list of words for each text."""
    return fold(texts).str.extract_all(WORD)


def typed(text: str) -> pl.Series:
    """A command line may hold bytes that are not text."""
    return pl.Series([text.encode(errors="replace").decode()])


def words_of(text: str) -> list[str]:
    words: list[str] = split_words(typed(text))[0].to_list()
    return words


def spans_of(text: str) -> list[Span]:
    written = typed(text).str.extract_all(WORD)[0]
    spans, stop = [], 0
    for spelling, word in zip(written.to_list(), fold(written).to_list(), strict=True):
        start = text.index(spelling, stop)
        stop = start + len(spelling)
        spans.append(Span(word, start, stop))
    return spans


@lru_cache(maxsize=1 << 16)
def _is_unspaced(character: str) -> bool:
    return character >= "\u0e00" and bool(pl.Series([character]).str.contains(_UNSPACED).item())


def join_words(words: Sequence[str]) -> str:
    """With spaces, except between characters of a script that has none."""
    spaced = " ".join(words)
    if spaced.isascii():
        return spaced
    tight = (_is_unspaced(left[0]) and _is_unspaced(right[0]) for left, right in pairwise(words))
    return words[0] + "".join(w if close else f" {w}" for w, close in zip(words[1:], tight, strict=True))
