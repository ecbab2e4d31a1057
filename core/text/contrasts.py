"""Phrases that one group's reviews use more than the others' do, at the same rating.

Comparing within bands keeps a group that is merely rated higher from owning every kind word.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from whyso.arrays import Floats, Ints
from whyso.errors import UserError
from whyso.progress import Progress, in_parallel
from whyso.text.corpus import Corpus
from whyso.text.encoding import repeat, runs
from whyso.text.ngrams import ROOM, Grams, grams_up_to

FALSE_DISCOVERIES = 0.05
MIN_EXPECTED = 5  # reviews on each side; below it the normal approximation finds differences in noise
BLOCK_CELLS = 1 << 20


@dataclass(frozen=True)
class Contrast:
    term: str
    group: str  # that uses it more
    band: str | None  # if it stands out most in one band, and not over all of them
    reviews: int  # of that group, that have the phrase
    rate: float
    others: float  # the other groups' rate, had they this group's mix of bands
    z: float
    q: float  # the false discovery rate at which it would just be listed


@dataclass(frozen=True)
class Contrasts:
    found: tuple[Contrast, ...]  # surest first
    tested: int
    folded: int  # longer phrases that only repeat a shorter one's difference
    noun: str


def find_contrasts(corpus: Corpus, longest: int = 3, progress: Progress | None = None) -> Contrasts:
    if corpus.groups is None or len(corpus.groups.names) < 2:
        lack = f"'{corpus.groups.column}' has one value" if corpus.groups else "it has no group column"
        raise UserError(f"{corpus.name}: contrasts need two groups, and {lack}; name one with `group`")
    progress, groups = progress or Progress(), corpus.groups.names
    bands = [*(corpus.bands.names if corpus.bands else [None]), None]
    every, parts = grams_up_to(corpus.words, longest, ROOM // len(corpus)), []
    for some in in_parallel(lambda grams: pl.concat(_test(corpus, grams, len(groups))), every):
        parts.append(some)
        progress.report("Comparing groups", len(parts) / longest)
    # Of two that tie, the shorter stays first.
    tested = pl.concat(parts).sort("p", "z", descending=[False, True], maintain_order=True)
    # Benjamini and Hochberg's step-up rule.
    rates = (pl.col("p") * pl.len() / pl.int_range(1, pl.len() + 1)).cum_min(reverse=True)
    discovered = tested.with_columns(p=rates).filter(pl.col("p") <= FALSE_DISCOVERIES)
    found, surer = [], set()
    for words, band, group, *figures in discovered.iter_rows():
        if not any((part, group) in surer for part in _parts(tuple(words))):
            found.append(Contrast(corpus.words.spell(words), groups[group], bands[band], *figures))
        surer.add((tuple(words), group))
    return Contrasts(tuple(found), len(tested), len(discovered) - len(found), corpus.noun)


def _parts(words: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    return (words[start:stop] for stop in range(1, len(words) + 1) for start in range(stop))


def _test(corpus: Corpus, grams: Grams, groups: int) -> Iterator[pl.DataFrame]:
    """Count the reviews in each cell that have each common phrase, a block of phrases at a time."""
    uses = grams.keys[grams.whole] * len(corpus) + corpus.words.documents[grams.whole]
    uses.sort()
    keys, documents = np.divmod(uses[runs(uses)[0]], len(corpus))
    starts, counts = runs(keys)
    common = counts >= 2 * MIN_EXPECTED
    cells, width = corpus.cells[documents[repeat(common, counts)]], len(corpus.cell_names) + 1
    phrases, counts = grams.numbers(keys[starts[common]]), counts[common]
    edges, step = np.append(0, np.cumsum(counts)), BLOCK_CELLS // width + 1
    for first in range(0, max(len(counts), 1), step):
        some = counts[first : first + step]
        places = repeat(np.arange(len(some)) * width, some) + cells[edges[first] : edges[first + len(some)]]
        table = np.bincount(places, minlength=len(some) * width).reshape(len(some), width)[:, :-1]
        hits = table.reshape(len(some), (width - 1) // groups, groups).astype(float)
        yield _compare(phrases[first : first + step], hits, corpus.cell_sizes.reshape(-1, groups))


def _compare(phrases: Ints, hits: Floats, sizes: Ints) -> pl.DataFrame:
    """Each group against the rest, in each band and over all (Cochran, Mantel and Haenszel's test).

    `hits` is [phrase, band, group]. A phrase keeps its smallest p-value, with a Bonferroni correction.
    """
    everyone, users = sizes.sum(1, keepdims=True), hits.sum(2, keepdims=True)
    share, rest = sizes / np.maximum(everyone, 1), everyone - sizes
    compared = (sizes > 0) & (rest > 0)

    def with_total(values: Floats) -> Floats:
        values = np.broadcast_to(values * compared, hits.shape)
        return np.concatenate([values, values.sum(1, keepdims=True)], axis=1)

    seen, expected = with_total(hits), with_total(users * share)
    variance = with_total(users * share * (1 - share) * (everyone - users) / np.maximum(everyone - 1, 1))
    enough = (np.minimum(expected, with_total(users * (1 - share))) >= MIN_EXPECTED) & (variance > 0)
    if len(sizes) == 1:
        enough[:, 0] = False  # the only band is the total
    z = np.where(enough, (seen - expected - 0.5) / np.sqrt(np.maximum(variance, 1e-12)), -np.inf)
    tests = enough.sum((1, 2))
    rows = np.flatnonzero(tests)
    band, group = np.divmod(z.reshape(len(z), math.prod(z.shape[1:]))[rows].argmax(1), sizes.shape[1])
    best = rows, band, group
    reviews = with_total(sizes.astype(float))[best]
    others = with_total((users - hits) / np.maximum(rest, 1) * sizes)[best]
    tails = np.array([math.erfc(score / math.sqrt(2)) / 2 for score in z[best].tolist()], float)
    return pl.DataFrame(
        {
            "words": pl.Series(phrases[rows], dtype=pl.Array(pl.Int64, phrases.shape[1])).arr.to_list(),
            "band": band,  # one past the last, for all bands together
            "group": group,
            "reviews": seen[best].astype(np.int64),
            "rate": seen[best] / reviews,
            "others": others / reviews,
            "z": z[best],
            "p": np.minimum(tests[rows] * tails, 1),
        }
    )
