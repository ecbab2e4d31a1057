"""Documents as one array of word numbers, which counting, searching and learning all share."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from whyso.arrays import Array, Ints, Mask, starts_of
from whyso.progress import Progress, in_parallel
from whyso.text.markup import without_tags
from whyso.text.words import join_words, split_words

BREAK = 0  # ends each document, and stands for an unknown word, so that no phrase runs through either
BLOCK_BYTES = 1 << 21
REPEAT_CELLS = 1 << 19
LAST_CHARACTER = "\U0010ffff"


@dataclass(frozen=True, eq=False)
class EncodedTexts:
    vocabulary: Sequence[str]  # by code point, after an empty word for `BREAK`
    tokens: Ints
    sizes: Ints  # tokens in each document, its `BREAK` included

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def documents(self) -> Ints:
        """The document of each token."""
        return repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    @cached_property
    def index(self) -> tuple[Ints, Ints]:
        """Positions in `tokens`, sorted by word, and where each word's positions start."""
        packed = self.tokens.astype(np.int64) << 32
        packed |= np.arange(len(packed))
        packed.sort()
        return packed.astype(np.uint32), np.searchsorted(packed, np.arange(len(self.vocabulary) + 1) << 32)

    @cached_property
    def hashes(self) -> Array:
        """64 bits for each document, from its pairs of words, which are all that a model sees of it."""
        own, before = np.random.PCG64(0).random_raw((2, len(self.vocabulary)))
        pairs = own[self.tokens]
        pairs *= before[np.roll(self.tokens, 1)]
        return np.asarray(np.add.reduceat(pairs, starts_of(self.sizes)[:-1]))

    @cached_property
    def copies(self) -> Ints:
        """For each document, the first that has the same words: itself, unless it is a copy."""
        _, first, inverse = np.unique(self.hashes, return_index=True, return_inverse=True)
        return first[inverse]

    def number(self, word: str) -> int:
        return number_in(self.vocabulary, word)

    def starting(self, prefix: str) -> range:
        """The numbers of the words that start with `prefix`."""
        words = self.vocabulary
        return range(bisect_left(words, prefix, 1), bisect_left(words, prefix + LAST_CHARACTER, 1))

    def spell(self, numbers: Iterable[int]) -> str:
        return join_words([self.vocabulary[number] for number in numbers])

    def positions(self, phrase: Sequence[int]) -> Ints:
        """Where a sequence of words starts, ascending. The search sets out from its rarest word."""
        if not phrase or BREAK in phrase:
            return np.empty(0, np.int64)
        order, starts = self.index
        rarest = min(range(len(phrase)), key=lambda i: starts[phrase[i] + 1] - starts[phrase[i]])
        found = order[starts[phrase[rarest]] : starts[phrase[rarest] + 1]].astype(np.int64)
        found = found[np.searchsorted(found, rarest) :] - rarest if rarest else found
        for offset, word in enumerate(phrase):
            if offset != rarest:
                found = found[self.tokens[offset:][found] == word]  # the last `BREAK` ends any overrun
        return found

    def select(self, chosen: Mask) -> "EncodedTexts":
        """Some of the documents, with the same vocabulary."""
        return replace(self, tokens=self.tokens[repeat(chosen, self.sizes)], sizes=self.sizes[chosen])

    def numbered_as(self, vocabulary: Sequence[str]) -> "EncodedTexts":
        if self.vocabulary is vocabulary:
            return self
        numbers = np.array([number_in(vocabulary, word) for word in self.vocabulary], np.int32)
        return EncodedTexts(vocabulary, numbers[self.tokens], self.sizes)


def number_in(vocabulary: Sequence[str], word: str) -> int:
    place = bisect_left(vocabulary, word)
    return place if place < len(vocabulary) and vocabulary[place] == word else BREAK


def encode(texts: pl.Series, progress: Progress | None = None) -> EncodedTexts:
    """Texts are first cut at spaces, so that the rules for words run once on each distinct piece."""
    progress = progress or Progress()
    pieces, blocks = pl.Categories.random(), [*blocks_of(texts, BLOCK_BYTES)]

    def cut(block: pl.Series) -> pl.Series:
        # Tags go first, since they hold spaces. A line end is a piece that marks each document's end.
        lists = (without_tags(block).str.replace_all("\n", " ", literal=True) + " \n").str.split(" ")
        return lists.explode().cast(pl.Categorical(pieces))

    parts = []
    for part in in_parallel(cut, blocks):
        parts.append(part)
        progress.report("Splitting words", len(parts) / len(blocks))
    distinct = pieces.to_series()
    lists = split_words(distinct).zip_with(distinct != "\n", pl.Series([[""]]))
    counts = lists.list.len().to_numpy().astype(np.int32)
    words = lists.filter(counts > 0).explode()
    vocabulary = words.unique().sort()
    numbers = words.cast(pl.Enum(vocabulary)).to_physical().to_numpy().astype(np.int32)
    firsts = np.cumsum(counts, dtype=np.int32) - counts

    def expand(part: pl.Series) -> Ints:
        codes = part.to_physical().to_numpy().astype(np.intp)
        return numbers[_ranges(firsts[codes], counts[codes])]

    tokens = np.concatenate([*in_parallel(expand, parts)])
    return EncodedTexts(vocabulary.to_list(), tokens, np.diff(np.flatnonzero(tokens == BREAK), prepend=-1))


def repeat(values: Array, counts: Ints) -> Array:
    """`np.repeat` holds the GIL, so a long one is done in slices, between which the screen can draw."""
    step = len(values) * REPEAT_CELLS // max(int(counts.sum()), 1) + 1
    starts = range(0, max(len(values), 1), step)
    return np.concatenate([np.repeat(values[i : i + step], counts[i : i + step]) for i in starts])


def runs(ordered: Array) -> tuple[Ints, Ints]:
    """Where each run of equal values starts, and its length."""
    changes = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:-1])
    edges = np.flatnonzero(changes)
    return edges[:-1], np.diff(edges)


def largest(counts: Array, most: int) -> Ints:
    """The places of the `most` largest counts (0 for all), largest first; the earlier wins a tie."""
    if not 0 < most < len(counts):
        return np.argsort(-counts, kind="stable")
    least = np.partition(counts, -most)[-most]
    above = np.flatnonzero(counts > least)
    tied = np.flatnonzero(counts == least)[: most - len(above)]
    return np.concatenate([above[np.argsort(-counts[above], kind="stable")], tied])


def blocks_of(texts: pl.Series, size: int) -> Iterator[pl.Series]:
    """Of about `size` bytes each."""
    starts, lengths = runs(np.cumsum(texts.str.len_bytes().to_numpy(), dtype=np.int64) // size)
    return map(texts.slice, starts.tolist(), lengths.tolist())


def _ranges(starts: Ints, counts: Ints) -> Ints:
    """`range(start, start + count)` for each pair, end to end."""
    ends = np.cumsum(counts, dtype=np.int32)
    places: Ints = np.repeat(starts + counts - ends, counts)
    places += np.arange(len(places), dtype=np.int32)
    return places
