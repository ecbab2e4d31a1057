"""The ways of scoring items. Each scores several users at once, and can take a score apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.ratings.ease import Ease, weights_of
from whyso.ratings.ratings import Ratings

METHODS = {
    "auto": "links from the user's own ratings to items like them",
    "weighted": "everyone's ratings, weighted by their similarity",
    "nearest": "what the most similar user liked",
    "average": "the mean rating",
}
LEFT_OUT = -np.inf
TIE_DECIMALS = 9  # scores that agree this far are tied, whatever order their sums were taken in
BATCH_CELLS = 1 << 21


@dataclass(frozen=True, eq=False)
class ScoreTerms:
    """One score as a sum of `factors` times `values`. `who` are users, or for `auto` items."""

    who: Ints
    ratings: Floats
    values: Floats  # what each rating counts for
    factors: Floats

    @property
    def shares(self) -> Floats:
        return self.values * self.factors + 0.0


class Scorer(Protocol):
    def scores(self, users: Sequence[int]) -> Floats:
        """A row for each item and a column for each user. What cannot be recommended is `LEFT_OUT`."""

    def terms(self, user: int, items: Ints) -> Iterator[ScoreTerms]: ...


@dataclass(frozen=True)
class Average:
    ratings: Ratings

    def scores(self, users: Sequence[int]) -> Floats:
        return _for_all(self.ratings, self.ratings.sums / np.maximum(self.ratings.counts, 1), users)

    def terms(self, user: int, items: Ints) -> Iterator[ScoreTerms]:
        for raters, given in map(self.ratings.of_item, items):
            yield ScoreTerms(raters, given, given, np.full(len(raters), 1 / max(len(raters), 1)))


@dataclass(frozen=True)
class Popular:
    """The sum of shifted ratings, which is high only for items both well liked and much rated."""

    ratings: Ratings

    def scores(self, users: Sequence[int]) -> Floats:
        ratings = self.ratings
        return _for_all(ratings, ratings.sums - ratings.counts * ratings.scale.midpoint, users)

    def terms(self, user: int, items: Ints) -> Iterator[ScoreTerms]:
        """A term for each distinct rating."""
        for raters, given in map(self.ratings.of_item, items):
            values, first, counts = np.unique(given, return_index=True, return_counts=True)
            yield ScoreTerms(
                raters[first], values, values - self.ratings.scale.midpoint, counts.astype(float)
            )


@dataclass(frozen=True)
class Nearest:
    ratings: Ratings

    def scores(self, users: Sequence[int]) -> Floats:
        scores = np.full((len(self.ratings.items), len(users)), LEFT_OUT)
        for column, nearest in enumerate(self._nearest(users) if len(self.ratings.users) > 1 else ()):
            items, given = self.ratings.of_user(nearest)
            liked = given > self.ratings.scale.midpoint
            scores[items[liked], column] = given[liked]
        return scores

    def terms(self, user: int, items: Ints) -> Iterator[ScoreTerms]:
        nearest = self._nearest([user])
        for item in items:
            given = np.array([self.ratings.get(nearest[0], item)], float)
            yield ScoreTerms(nearest, given, given, np.ones(1))

    def _nearest(self, users: Sequence[int]) -> Ints:
        similar = similarities(self.ratings, users, own=LEFT_OUT).round(TIE_DECIMALS)
        return np.asarray(similar.argmax(axis=0))


@dataclass(frozen=True)
class Weighted:
    ratings: Ratings

    def scores(self, users: Sequence[int]) -> Floats:
        return self.ratings.over_users(similarities(self.ratings, users))

    def terms(self, user: int, items: Ints) -> Iterator[ScoreTerms]:
        similar = similarities(self.ratings, [user])[:, 0]
        for raters, given in map(self.ratings.of_item, items):
            raters, given = raters[raters != user], given[raters != user]
            yield ScoreTerms(raters, given, given - self.ratings.scale.midpoint, similar[raters])


@dataclass(frozen=True)
class Auto:
    ratings: Ratings
    model: Ease

    def scores(self, users: Sequence[int]) -> Floats:
        weights = np.zeros((len(self.ratings.items), len(users)))
        for column, (items, given) in enumerate(map(self.ratings.of_user, users)):
            weights[items, column] = weights_of(given, self.ratings.scale)
        return self.model.scores(weights)

    def terms(self, user: int, items: Ints) -> Iterator[ScoreTerms]:
        rated, given = self.ratings.of_user(user)
        weights, size = weights_of(given, self.ratings.scale), batch_size(self.ratings)
        for start in range(0, len(items), size):
            for links in self.model.links(items[start : start + size], len(self.ratings.items))[rated].T:
                yield ScoreTerms(rated, given, weights, links)


def method_named(name: str, ratings: Ratings, model: Ease | None) -> Scorer:
    if name == "auto":
        assert model is not None
        return Auto(ratings, model)
    plain: dict[str, Scorer] = {
        "average": Average(ratings),
        "nearest": Nearest(ratings),
        "weighted": Weighted(ratings),
        "popular": Popular(ratings),
    }
    return plain[name]


def similarities(ratings: Ratings, users: Sequence[int], own: float = 0) -> Floats:
    """The dot product of everyone's shifted ratings with each of these users'; with their own, `own`."""
    shifted = np.zeros((len(ratings.items), len(users)))
    for column, (items, given) in enumerate(map(ratings.of_user, users)):
        shifted[items, column] = given - ratings.scale.midpoint
    similar = ratings.over_items(shifted)
    similar[users, range(len(users))] = own
    return similar


def best(scores: Floats, count: int) -> Ints:
    """The positions of the highest scores, the first winning a tie. A count of 0 means all."""
    scores = scores.round(TIE_DECIMALS)
    floor = np.partition(scores, -count)[-count] if 0 < count < len(scores) else LEFT_OUT
    above = np.flatnonzero(scores > floor)
    above = above[np.argsort(-scores[above], kind="stable")]
    tied = np.flatnonzero(scores == floor)[: count - len(above)] if floor > LEFT_OUT else above[:0]
    return np.concatenate([above, tied])


def batch_size(ratings: Ratings) -> int:
    """How many columns of scores to hold at once."""
    return max(1, min(128, BATCH_CELLS // max(len(ratings.items), len(ratings.users), 1)))


def _for_all(ratings: Ratings, scores: Floats, users: Sequence[int]) -> Floats:
    return np.broadcast_to(np.where(ratings.counts, scores, LEFT_OUT)[:, None], (len(scores), len(users)))
