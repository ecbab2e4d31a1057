"""One user's recommendations with their reasons, and the users who agree with them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.errors import plural
from whyso.ratings.ease import Ease
from whyso.ratings.methods import LEFT_OUT, Scorer, ScoreTerms, best, method_named, similarities
from whyso.ratings.ratings import Ratings
from whyso.tables.numbers import show_number


@dataclass(frozen=True)
class Reason:
    """`share` is `factor` times `value`. The entry that gathers the small ones has only a share."""

    name: str
    share: float
    title: str | None = None
    rating: float | None = None
    value: float = 0
    factor: float = 0


@dataclass(frozen=True, eq=False)
class Recommendations:
    ratings: Ratings
    user: int
    method: str  # `popular` where there is nothing personal to go on
    scorer: Scorer
    items: Ints  # best first
    scores: Floats  # of all items, rated ones too
    personal: bool
    message: str  # why the list is empty, or is not the method's own

    def reasons(self, items: Ints, most: int) -> Iterator[tuple[Reason, ...]]:
        """For each item the largest shares of its score, and the rest gathered in a last entry."""
        return (self._gathered(terms, most) for terms in self.scorer.terms(self.user, items))

    def _gathered(self, terms: ScoreTerms, most: int) -> tuple[Reason, ...]:
        shares = terms.shares
        kept = best(np.abs(shares), most + (len(shares) == most + 1))
        reasons = [self._reason(terms, i, float(shares[i])) for i in kept.tolist()]
        if rest := len(shares) - len(kept):
            noun = "other user" if self.method in ("weighted", "average") else "other rating"
            reasons.append(Reason(plural(rest, noun), float(np.delete(shares, kept).sum())))
        return tuple(reasons)

    def _reason(self, terms: ScoreTerms, i: int, share: float) -> Reason:
        names = self.ratings.items if self.method == "auto" else self.ratings.users
        who, rating, factor = int(terms.who[i]), float(terms.ratings[i]), float(terms.factors[i])
        name, title = names.names[who], names.title(who)
        if self.method == "popular":
            name = f"{plural(int(factor), 'rating')} of {show_number(rating)}"
        return Reason(name, share, title, rating, float(terms.values[i]), factor)


@dataclass(frozen=True, eq=False)
class Neighbours:
    ratings: Ratings
    user: int
    others: Ints  # most similar first
    similarity: Floats  # of all users
    overlaps: bool


@dataclass(frozen=True, eq=False)
class Agreement:
    """The terms of two users' dot product, largest first."""

    ratings: Ratings
    user: int
    other: int
    items: Ints
    own: Floats
    theirs: Floats
    products: Floats


def recommend(
    ratings: Ratings,
    user: int,
    method: str,
    model: Ease | None = None,
    count: int = 5,
    include_rated: bool = False,
) -> Recommendations:
    """`auto` needs a `model`, which may have been fitted before this user's edits. A count of 0 is all."""
    name, message = ratings.users.names[user], ""
    rated, _ = ratings.of_user(user)
    personal = bool(len(rated)) and (method == "average" or overlaps(ratings, user))
    if not personal and method != "average":
        cause = "overlaps with nobody" if len(rated) else "has rated nothing yet"
        method, message = "popular", f"{name} {cause}, so these are well-liked, much-rated items"
    scorer = method_named(method, ratings, model)
    scores = scorer.scores([user])[:, 0] + 0.0
    open_to = scores.copy()
    open_to[rated[: 0 if include_rated else None]] = LEFT_OUT
    items = best(open_to, count)
    if not len(items):
        message = _why_none(ratings, user, method, len(rated) == len(ratings.items) and not include_rated)
    elif personal and method != "nearest" and method != "average" and not open_to[items].any():
        message = f"Nothing that {name} has rated speaks for these items, so they are in file order"
    return Recommendations(ratings, user, method, scorer, items, scores, personal, message)


def overlaps(ratings: Ratings, user: int) -> bool:
    """Whether anyone else has rated an item that this user has."""
    return bool((ratings.counts[ratings.of_user(user)[0]] > 1).any())


def neighbours(ratings: Ratings, user: int, count: int = 0) -> Neighbours:
    similarity = similarities(ratings, [user], own=LEFT_OUT)[:, 0] + 0.0
    return Neighbours(ratings, user, best(similarity, count), similarity, overlaps(ratings, user))


def agreement(ratings: Ratings, user: int, other: int) -> Agreement:
    (items, own), (their_items, theirs) = ratings.of_user(user), ratings.of_user(other)
    both, mine, yours = np.intersect1d(items, their_items, assume_unique=True, return_indices=True)
    own, theirs, midpoint = own[mine], theirs[yours], ratings.scale.midpoint
    products = (own - midpoint) * (theirs - midpoint) + 0.0
    order = best(products, 0)
    return Agreement(ratings, user, other, both[order], own[order], theirs[order], products[order])


def _why_none(ratings: Ratings, user: int, method: str, rated_all: bool) -> str:
    name = ratings.users.names[user]
    if not len(ratings):
        return "Nobody has rated anything yet"
    if rated_all:
        return f"{name} has rated everything"
    if method == "nearest":
        nearest = ratings.users.names[neighbours(ratings, user, 1).others[0]]
        return f"{nearest}, the nearest user, liked nothing that {name} has not rated"
    return f"{name} has rated everything that anyone has"
