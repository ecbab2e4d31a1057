"""N-grams as integers: each word is a digit, so sorting the integers sorts and counts the phrases."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from whyso.arrays import Ints, Mask
from whyso.progress import Progress, in_parallel
from whyso.text.encoding import BREAK, EncodedTexts, largest, repeat, runs

ROOM = 2**63


@dataclass(frozen=True, eq=False)
class Grams:
    """A key for the `length` words at each position. Keys sort as their words do."""

    words: EncodedTexts
    length: int
    keys: Ints
    whole: Mask  # false where the words run into a `BREAK`
    ranked: int  # once the digits overflow, this many leading words are replaced by their rank
    examples: Ints  # for each such rank, a position where those words stand

    def numbers(self, keys: Ints) -> Ints:
        """The words behind some keys, a row each."""
        numbers = np.empty((len(keys), self.length), np.int64)
        for place in reversed(range(self.ranked, self.length)):
            keys, numbers[:, place] = np.divmod(keys, len(self.words.vocabulary))
        if self.ranked:
            numbers[:, : self.ranked] = self.words.tokens[self.examples[keys, None] + np.arange(self.ranked)]
        return numbers


@dataclass(frozen=True)
class NgramCounts:
    length: int
    unique: int
    total: int
    top: tuple[tuple[str, int], ...]


def grams_up_to(words: EncodedTexts, longest: int, room: int = ROOM) -> Iterator[Grams]:
    """Keys stay below `room` where they can, for a caller that packs more beside them."""
    base, size = len(words.vocabulary), len(words.tokens)
    tokens = np.concatenate([words.tokens, np.full(longest, BREAK, words.tokens.dtype)])
    keys: Ints = words.tokens.astype(np.int64)
    whole, limit = words.tokens != BREAK, base
    ranked, examples = 0, keys[:0]
    for length in range(1, longest + 1):
        if length > 1:
            if limit * base > room:
                keys, examples = _ranks(keys)
                ranked, limit = length - 1, len(examples)
            following = tokens[length - 1 : length - 1 + size]
            keys, whole, limit = keys * base, whole & (following != BREAK), limit * base
            keys += following
        yield Grams(words, length, keys, whole, ranked, examples)


def count_ngrams(
    words: EncodedTexts, longest: int, most: int, progress: Progress | None = None
) -> list[NgramCounts]:
    """For each length up to `longest`: how many there are, and the `most` commonest (0 for all)."""

    def count(grams: Grams) -> NgramCounts:
        keys = grams.keys[grams.whole]
        keys.sort()
        starts, counts = runs(keys)
        best = largest(counts, most)
        terms = map(words.spell, grams.numbers(keys[starts[best]]).tolist())
        top = sorted(zip(terms, counts[best].tolist(), strict=True), key=lambda each: (-each[1], each[0]))
        return NgramCounts(grams.length, len(starts), len(keys), tuple(top))

    progress, counted = progress or Progress(), []
    for each in in_parallel(count, grams_up_to(words, longest)):
        counted.append(each)
        progress.report("Counting n-grams", len(counted) / longest)
    return counted


def _ranks(keys: Ints) -> tuple[Ints, Ints]:
    """Each key's rank among the distinct keys, and a position for each rank."""
    order = np.argsort(keys)
    starts, counts = runs(keys[order])
    ranks = np.empty(len(keys), np.int64)
    ranks[order] = repeat(np.arange(len(starts)), counts)
    return ranks, order[starts]
