"""The commonest phrases that start with what has been typed."""

import heapq
from collections.abc import Sequence

import numpy as np

from whyso.arrays import Ints
from whyso.text import LONGEST
from whyso.text.corpus import Corpus
from whyso.text.encoding import BREAK, EncodedTexts, largest, runs
from whyso.text.words import words_of

SHORTEST_LIMIT = 3
JOINERS = ("'", "’", "-", ".", ",")


def completions(
    corpus: Corpus, prefix: str, most: int = 10, longest: int | None = None
) -> Sequence[tuple[str, float]]:
    """The `most` heaviest (0 for all), by weight and then by code point."""
    if corpus.terms:
        return corpus.terms.starting(prefix, most)
    words = words_of(prefix)
    longest = longest or min(max(2 * len(words), SHORTEST_LIMIT), LONGEST)
    if not words or prefix[-1].isspace():
        return [] if prefix.strip() and not words else _search(corpus.words, words, "", most, longest)
    *finished, last = words
    # Someone who has typed `don'` is in the middle of a word, if there is such a word.
    joined = last + prefix[-1].replace("’", "'")
    inside = _search(corpus.words, finished, joined, most, longest) if prefix.endswith(JOINERS) else []
    return inside or _search(corpus.words, finished, last, most, longest)


def _search(
    words: EncodedTexts, finished: Sequence[str], unfinished: str, most: int, longest: int
) -> list[tuple[str, int]]:
    """Best first. A phrase is never commoner than its start, so only those already listed need extending."""
    stem, allowed = tuple(map(words.number, finished)), words.starting(unfinished)
    if len(stem) >= longest or not allowed:
        return []
    waiting: list[tuple[int, str, tuple[int, ...]]] = []
    found: list[tuple[str, int]] = []
    places: dict[tuple[int, ...], tuple[Ints, Ints]] = {}  # a phrase's positions, and the word after each

    def offer(start: tuple[int, ...], numbers: Ints, counts: Ints) -> None:
        best = largest(counts, most and most - len(found))
        for number, count in zip(numbers[best].tolist(), counts[best].tolist(), strict=True):
            heapq.heappush(waiting, (-count, words.spell(phrase := (*start, number)), phrase))

    def extend(phrase: tuple[int, ...], allowed: range) -> None:
        if parent := places.get(phrase[:-1]):
            positions = parent[0][parent[1] == phrase[-1]]
        else:
            positions = words.positions(phrase)
        following = words.tokens[len(phrase) :][positions]
        places[phrase] = positions, following
        ordered = np.sort(following)
        ordered = ordered[
            slice(*ordered.searchsorted(np.array([allowed.start, allowed.stop], ordered.dtype)))
        ]
        starts, counts = runs(ordered)
        offer(phrase, ordered[starts], counts)

    if stem:
        extend(stem, allowed)
    else:
        offer(
            (),
            np.arange(allowed.start, allowed.stop),
            np.diff(words.index[1][allowed.start : allowed.stop + 1]),
        )
    while waiting:
        weight, term, phrase = heapq.heappop(waiting)
        found.append((term, -weight))
        if len(found) == most:
            break
        if len(phrase) < longest:
            extend(phrase, range(BREAK + 1, len(words.vocabulary)))
    return found
