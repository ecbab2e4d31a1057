"""Phrases that one group's reviews use more than the others' do at the same rating, or that mark a label.

Comparing within bands keeps a group that is merely rated higher from owning every kind word.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import polars as pl

from whyso.arrays import Floats, Ints
from whyso.errors import UserError, find_name
from whyso.progress import Progress, in_parallel
from whyso.tables.table import FEW_NUMBERS
from whyso.text.corpus import Corpus
from whyso.text.encoding import EncodedTexts, repeat, runs
from whyso.text.ngrams import ROOM, Grams, grams_up_to

FALSE_DISCOVERIES = 0.05
MIN_EXPECTED = 5  # reviews on each side; below it the normal approximation finds differences in noise
SURE_Z = 3.09  # one side of 99.9%, as the top of the list is picked from thousands
ALIKE = 0.8  # a shorter phrase with this much of a longer one's difference stands for it
STOCK_WORDS = 3  # different people do write the same few words, such as `too expensive`
BLOCK_CELLS = 1 << 20


@dataclass(frozen=True)
class Contrast:
    term: str
    group: str  # that uses it more
    band: str | None  # if it stands out most in one band, and not over all of them
    reviews: int  # of that group, that have the phrase
    rate: float
    others: float  # the other groups' rate, had they this group's mix of bands
    at_least: float  # times as often as the others: the part of `rate / others` that is sure
    z: float
    q: float  # the false discovery rate at which it would just be listed


@dataclass(frozen=True)
class Contrasts:
    found: tuple[Contrast, ...]  # by `at_least`
    tested: int
    folded: int  # longer phrases that only repeat a shorter one's difference
    copies: int  # texts left out, as copies of another in the same group and band
    noun: str
    by: str  # "group" or "label"
    groups: tuple[str, ...]

    def listed(self, most: int = 0, only: str | None = None) -> list[Contrast]:
        """The first `most` (0 for all). Labels take turns, so that each has its share; they stay together."""
        groups = self.groups if only is None else [self.groups[find_name(self.by, only, self.groups)]]
        if self.by == "group":
            return [each for each in self.found if each.group in groups][: most or None]
        lists = [[each for each in self.found if each.group == group] for group in groups]
        turns = [each for each in chain(*zip_longest(*lists)) if each][: most or None]
        return sorted(turns, key=lambda each: groups.index(each.group))


def find_contrasts(
    corpus: Corpus, longest: int = 3, progress: Progress | None = None, by: str | None = None
) -> Contrasts:
    """`by` is "group" or "label"."""
    if not (possible := [each for each in comparisons(corpus) if by in (each, None)]):
        raise _nothing_to_compare(corpus, by)
    by, encoded, progress = possible[0], corpus.words, progress or Progress()
    corpus = _labels_as_groups(corpus) if by == "label" else corpus
    corpus, copies = _without_copies(corpus, encoded)
    groups = corpus.groups.names if corpus.groups else ()
    bands = [*(corpus.bands.names if corpus.bands else [None]), None]
    every, parts = grams_up_to(encoded, longest, ROOM // len(corpus)), []
    for some in in_parallel(lambda grams: pl.concat(_test(corpus, grams, len(groups))), every):
        parts.append(some)
        progress.report(f"Comparing the {by}s", len(parts) / longest)
    # Of two that tie, the shorter stays first.
    tested = pl.concat(parts).sort("p", "z", descending=[False, True], maintain_order=True)
    # Benjamini and Hochberg's step-up rule.
    rates = (pl.col("p") * pl.len() / pl.int_range(1, pl.len() + 1)).cum_min(reverse=True)
    discovered = tested.with_columns(p=rates).filter(pl.col("p") <= FALSE_DISCOVERIES)
    discovered = discovered.sort("at_least", descending=True, maintain_order=True)
    rows: list[Any] = [(tuple(words), *rest) for words, *rest in discovered.iter_rows()]
    sizes = dict(zip((row[:2] for row in rows), discovered["at_least"], strict=True))
    found = [
        Contrast(encoded.spell(words), groups[group], bands[band], *figures)
        for words, group, band, *figures in rows
        if all(sizes.get((part, group), 0) < ALIKE * sizes[words, group] for part in _parts(words))
    ]
    folded = len(discovered) - len(found)
    return Contrasts(tuple(found), len(tested), folded, copies, corpus.noun, by, groups)


def comparisons(corpus: Corpus) -> list[str]:
    """What a corpus has two or more of, among "group" and "label". The first is the default."""
    labels, groups = corpus.ratings, corpus.groups
    if groups and labels and groups.column == labels.column:
        groups = None
    return [by for by, each in (("group", groups), ("label", labels)) if each and len(each.names) > 1]


def _labels_as_groups(corpus: Corpus) -> Corpus:
    ratings = corpus.ratings
    many = ratings and ratings.numbers is not None and len(ratings.names) > FEW_NUMBERS
    return replace(corpus, groups=corpus.bands if many else ratings, bands=None)


def _without_copies(corpus: Corpus, words: EncodedTexts) -> tuple[Corpus, int]:
    """A text that repeats one of its group and band is no further evidence, so it loses its group."""
    assert corpus.groups
    first = pl.Series(corpus.cells.astype(np.int64) * len(words) + words.copies).is_first_distinct()
    copied = ~first.to_numpy() & (words.sizes - 1 > STOCK_WORDS) & (corpus.cells < len(corpus.cell_names))
    groups = replace(corpus.groups, codes=np.where(copied, -1, corpus.groups.codes))
    return replace(corpus, groups=groups), int(copied.sum())


def _nothing_to_compare(corpus: Corpus, by: str | None) -> UserError:
    needs = {"group": "two groups", "label": "two labels", None: "two groups or two labels"}[by]
    labels, option = (corpus.ratings, "target") if by == "label" else (corpus.groups, "group")
    lack = f"'{labels.column}' has one value" if labels and len(labels.names) < 2 else "it has no such column"
    return UserError(f"{corpus.name}: contrasts need {needs}, and {lack}; name one with `{option}`")


def _parts(words: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """The shorter phrases inside it."""
    return (
        words[start : start + size] for size in range(1, len(words)) for start in range(len(words) - size + 1)
    )


def _test(corpus: Corpus, grams: Grams, groups: int) -> Iterator[pl.DataFrame]:
    """Count the reviews in each cell that have each common phrase, a block of phrases at a time."""
    counted = grams.whole & repeat(corpus.cells < len(corpus.cell_names), grams.words.sizes)
    uses = grams.keys[counted] * len(corpus) + grams.words.documents[counted]
    uses.sort()
    keys, documents = np.divmod(uses[runs(uses)[0]], len(corpus))
    starts, counts = runs(keys)
    common = counts >= 2 * MIN_EXPECTED
    cells, width = corpus.cells[documents[repeat(common, counts)]], len(corpus.cell_names)
    phrases, counts = grams.numbers(keys[starts[common]]), counts[common]
    edges, step = np.append(0, np.cumsum(counts)), BLOCK_CELLS // width + 1
    for first in range(0, max(len(counts), 1), step):
        some = counts[first : first + step]
        places = repeat(np.arange(len(some)) * width, some) + cells[edges[first] : edges[first + len(some)]]
        table = np.bincount(places, minlength=len(some) * width)
        hits = table.reshape(len(some), width // groups, groups).astype(float)
        yield _compare(phrases[first : first + step], hits, corpus.cell_sizes.reshape(-1, groups))


def _compare(phrases: Ints, hits: Floats, sizes: Ints) -> pl.DataFrame:
    """Each group against the rest, in each band and over all (Cochran, Mantel and Haenszel's test).

    `hits` is [phrase, band, group]. A phrase keeps its smallest p-value, with a Bonferroni correction.
    """
    from scipy.special import ndtr, ndtri, pdtrc  # slow to import, and search must not wait for it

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
    # A small group expects few uses of any phrase. Over all bands, Poisson's tail bounds its chance.
    few = (expected < MIN_EXPECTED) & (with_total(users * (1 - share)) >= MIN_EXPECTED) & (variance > 0)
    few[:, :-1] = False
    z[few] = -ndtri(pdtrc(seen[few].clip(1) - 1, expected[few]).clip(1e-300, 0.5))
    z[few & (seen <= expected)] = 0
    tests = (enough | few).sum((1, 2))
    rows = np.flatnonzero(tests)
    band, group = np.divmod(z.reshape(len(z), math.prod(z.shape[1:]))[rows].argmax(1), sizes.shape[1])
    best = rows, band, group
    reviews = with_total(sizes.astype(float))[best]
    others = with_total((users - hits) / np.maximum(rest, 1) * sizes)[best]
    rest_uses, rest_reviews = with_total(users - hits)[best], with_total(rest.astype(float))[best]
    # The odds that a use would be the group's, if it used the phrase as the rest do. Half a use avoids 0 / 0.
    fair = (others + 0.5 * reviews / rest_reviews) / (rest_uses + 0.5)
    return pl.DataFrame(
        {
            "words": pl.Series(phrases[rows], dtype=pl.Array(pl.Int64, phrases.shape[1])).arr.to_list(),
            "group": group,
            "band": band,  # one past the last, for all bands together
            "reviews": seen[best].astype(np.int64),
            "rate": seen[best] / reviews,
            "others": others / reviews,
            "at_least": np.maximum(_least_odds(seen[best], rest_uses) / fair, 1),
            "z": z[best],
            "p": np.minimum(tests[rows] * ndtr(-z[best]), 1),
        }
    )


def _least_odds(own: Floats, others: Floats) -> Floats:
    """The lower end of Wilson's interval for the share of the uses that are the group's, as odds."""
    total = own + others
    least = own + SURE_Z**2 / 2 - SURE_Z * np.sqrt(own * others / total + SURE_Z**2 / 4)
    return np.asarray(least / (total + SURE_Z**2 - least))
