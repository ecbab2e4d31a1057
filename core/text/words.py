"""What a word is. Everything that reads text goes through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import polars as pl

from whyso.text.markup import STAND_IN, ReadableText, places_of, readable

_JOINER = "\u200d"
_MARKS = rf"[\p{{M}}{_JOINER}]*"  # they belong to the character before them
_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ーｰ]&&[\p{L}\p{N}]]"
_ALPHA = rf"[\p{{L}}--{_UNSPACED}]"
_LETTER = _ALPHA + _MARKS
_DIGIT = rf"[\p{{N}}--{_UNSPACED}]"
_SPELLED = rf"{_UNSPACED}{_MARKS}|(?:{_LETTER}(?:['’-]{_LETTER})*|{_DIGIT}(?:[.,]{_DIGIT})*{_MARKS})+"
# After Unicode's UTS #51: a flag, or pictures with their skin tones and tags, joined into one.
_PICTURE = r"[\p{Extended_Pictographic}--[©®™\p{L}]][\p{Emoji_Modifier}\x{E0020}-\x{E007F}]*"
_EMOJI = rf"\p{{Regional_Indicator}}{{2}}|{_PICTURE}(?:{_JOINER}{_PICTURE})*"
# A bare host needs a path, so that `amazon.com` stays a name, and `good.me` a missing space.
_HOST = r"(?:[a-z0-9][a-z0-9-]{0,30}\.){1,3}(?:com|org|net|edu|gov|co|io|ly|gl|be|me|uk)/"
_ADDRESS = rf"(?i-u:https?://|ftp://|www\.|{_HOST})[[!-~{_ALPHA}\p{{M}}]--[<>\x22]]+"
_MENTION = rf"(?-u:\B)@[0-9_]*{_ALPHA}[0-9_\p{{M}}{_ALPHA}]*"  # not in `ada@example.org`
WORD = f"{STAND_IN}|{_ADDRESS}|{_MENTION}|{_SPELLED}|{_EMOJI}"


@dataclass(frozen=True)
class Span:
    """A word, and where it stands in a text as written."""

    word: str
    start: int
    stop: int


def fold(texts: pl.Series) -> pl.Series:
    """Lower case, NFC, one kind of apostrophe, and no joiner except in an emoji."""
    texts = texts.str.replace_all(rf"([\p{{L}}\p{{M}}\p{{N}}]){_JOINER}+", "${1}")
    return texts.str.to_lowercase().str.normalize("NFC").str.replace_all("’", "'", literal=True)


def split_words(texts: pl.Series) -> pl.Series:
    """A list of words for each text."""
    return fold(readable(texts)).str.extract_all(WORD).list.eval(_with_stand_ins(pl.element()))


def _with_stand_ins(words: pl.Expr) -> pl.Expr:
    """Each address and mention is new, and only that there is one tells anything."""
    address = words.str.contains("/", literal=True) | words.str.starts_with("www.")
    mention = words.str.starts_with("@")
    return pl.when(address).then(pl.lit("<url>")).when(mention).then(pl.lit("<user>")).otherwise(words)


def typed(text: str) -> pl.Series:
    """A command line may hold bytes that are not text."""
    return pl.Series([text.encode(errors="replace").decode()])


def words_of(text: str) -> list[str]:
    words: list[str] = split_words(typed(text))[0].to_list()
    return words


def spans_of(text: str) -> list[Span]:
    shown = ReadableText.of(typed(text).item())
    found = pl.Series([shown.text]).str.extract_all(WORD)[0]
    words = pl.select(_with_stand_ins(pl.lit(fold(found)))).to_series().to_list()
    return [
        Span(word, shown.written_place(start), shown.written_place(stop))
        for word, (start, stop) in zip(words, places_of(found, shown.text), strict=True)
    ]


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
