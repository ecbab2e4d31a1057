"""How well each method does on ratings that it has not seen: nDCG@10, and the error of predicted ratings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean

import numpy as np

from whyso import limits
from whyso.arrays import Floats, Ints, Mask, shuffled, sorted_distinct
from whyso.errors import UserError
from whyso.evaluation.measures import mean_absolute_error, ndcg, root_mean_squared_error
from whyso.evaluation.splits import SplitKeys, SplitPlan
from whyso.progress import Progress, in_parallel
from whyso.ratings.matrix import Matrix, batches
from whyso.ratings.ratings import Ratings
from whyso.ratings.recommending import ease, solvers
from whyso.ratings.recommending.ease import Ease
from whyso.ratings.recommending.methods import make_scorer
from whyso.ratings.recommending.scorer import Scorer
from whyso.ratings.recommending.user_knn import DEFAULT_RATERS, UserKnn

DEPTH = 10  # of the lists that nDCG is taken on
BASELINE, MEAN = "most rated", "the mean"
MAX_SCORING_WORK = 2_000_000_000  # users times the cells that one takes; beyond it, a sample is scored
WORK_PER_ITEM = 10  # ranking an item costs about as much as going through ten ratings
MIN_DRAWN_USERS = 1000
BYTES_PER_RATING = 90  # at the peak, while they are split


class NothingToScore(UserError):
    """The test ratings hold nothing that the methods could be right or wrong about."""


@dataclass(frozen=True)
class RatingError:
    rmse: float
    mae: float


@dataclass(frozen=True)
class Evaluation:
    users: int  # scored
    eligible: int  # in both parts, with a liked test item
    ratings: int  # held out
    ndcg: dict[str, float]  # by method, and for the baseline; empty if nobody is eligible
    errors: dict[str, RatingError] = field(default_factory=dict)  # by method, and for the mean


@dataclass(frozen=True, eq=False)
class _TestRatings:
    """Users and items go by their positions in the training ratings, and are -1 if they are not there."""

    users: Ints
    items: Ints
    ratings: Floats

    def where(self, kept: Mask) -> "_TestRatings":
        return _TestRatings(self.users[kept], self.items[kept], self.ratings[kept])


@dataclass(frozen=True)
class _MostRated(Scorer):
    def scores(self, users: Ints) -> Floats:
        return np.repeat(self.ratings.counts[:, None] + 0.0, len(users), axis=1)


def splits(matrix: Matrix, plan: SplitPlan, times: Floats | None = None) -> Iterator[tuple[Matrix, Matrix]]:
    """The training and the test ratings of each split. Each user's are divided alike, or else by `times`."""
    if len(matrix) < 2:
        raise UserError("there are too few ratings to hold any out")
    limits.require_memory(BYTES_PER_RATING * len(matrix), "holding ratings out", len(matrix))
    user, item, rating = matrix.triples()

    def part(kept: Mask) -> Matrix:
        return Matrix.of(matrix.users, matrix.items, matrix.scale, user[kept], item[kept], rating[kept])

    for train, test in plan.splits(user, SplitKeys(times=times)):
        if times is not None:  # a user with no earlier rating cannot be scored
            test = test & (np.bincount(user[train], minlength=len(matrix.users)) > 0)[user]
        yield part(train), part(test)


def mean_of_folds(folds: Sequence[Evaluation]) -> Evaluation:
    """Each measure's mean over the folds that have it. The numbers of users are those of an average fold."""
    ndcgs = [fold.ndcg for fold in folds if fold.ndcg]
    errors = [fold.errors for fold in folds if fold.errors]
    return Evaluation(
        users=round(fmean(fold.users for fold in folds)),
        eligible=round(fmean(fold.eligible for fold in folds)),
        ratings=sum(fold.ratings for fold in folds),
        ndcg={name: fmean(each[name] for each in ndcgs) for name in next(iter(ndcgs), ())},
        errors={
            name: RatingError(
                fmean(each[name].rmse for each in errors), fmean(each[name].mae for each in errors)
            )
            for name in next(iter(errors), ())
        },
    )


def evaluate(
    training: Matrix,
    test: Matrix,
    methods: Sequence[str],
    progress: Progress | None = None,
    *,
    model: Ease | None = None,
    raters: int = DEFAULT_RATERS,
    max_users: int | None = None,
) -> Evaluation:
    """Score the methods. `max_users` of 0 is all; `None` is as many as take a few seconds."""
    progress, ratings = progress or Progress(), Ratings.of(training)
    if max_users is None:
        max_users = _affordable_users(training, methods)
    max_users = min(max_users or len(training.users), len(training.users))
    links = None
    if "auto" in methods:
        links = ease.fastest_for(model or ease.fit(training, progress), max_users, progress)
    scorers = {name: make_scorer(name, ratings, links, raters) for name in methods}
    return measure(training, test, {**scorers, BASELINE: _MostRated(ratings)}, progress, max_users)


def measure(
    training: Matrix,
    test: Matrix,
    scorers: Mapping[str, Scorer],
    progress: Progress,
    max_users: int | None = None,
) -> Evaluation:
    users, items, ratings = test.triples()
    held = _TestRatings(
        training.users.positions(test.users)[users], training.items.positions(test.items)[items], ratings
    )
    liked = held.where((held.ratings > training.scale.midpoint) & (held.users >= 0))
    eligible = sorted_distinct(liked.users)
    predicting = {name: each for name, each in scorers.items() if isinstance(each, UserKnn)}
    if not len(eligible) and not (predicting and (held.users >= 0).any()):
        raise NothingToScore("no user has ratings to train on and a liked item to test on")
    scored = _sample(eligible, max_users)
    if predicting and len(scored) < len(eligible):
        # Errors are also taken on users who liked nothing, so they need a sample of their own.
        held = held.where(np.isin(held.users, _sample(sorted_distinct(held.users), max_users)))
    ndcgs = _mean_ndcgs(training, liked, scored, scorers, progress) if len(scored) else {}
    errors = _errors(training, held, predicting, progress) if predicting else {}
    return Evaluation(len(scored), len(eligible), len(test), ndcgs, errors)


def _mean_ndcgs(
    training: Matrix, liked: _TestRatings, users: Ints, scorers: Mapping[str, Scorer], progress: Progress
) -> dict[str, float]:
    # A liked item that training lacks can never be recommended, but it still counts in the ideal list.
    liked_counts = np.bincount(liked.users, minlength=len(training.users))
    known, width = liked.where(liked.items >= 0), len(training.items)
    # Each cell as one number, sorted. The -1 at the end is where a search past the last one lands.
    liked_cells = np.append(np.sort(known.users.astype(np.int64) * width + known.items), -1)

    def total(scorer: Scorer, group: Ints) -> float:
        top = scorer.ranking(group, DEPTH)
        cells = top.users.astype(np.int64) * width + top.items
        hits = np.zeros((len(group), DEPTH), bool)
        hits[group.searchsorted(top.users), top.ranks] = (
            liked_cells[liked_cells[:-1].searchsorted(cells)] == cells
        )
        return float(ndcg(hits, liked_counts[group], DEPTH).sum())

    means = dict.fromkeys(scorers, 0.0)
    groups = [users[batch] for batch in batches(len(users), max(training.by_user.shape))]
    for name, scorer in scorers.items():
        for done, gained in enumerate(in_parallel(partial(total, scorer), groups), 1):
            means[name] += gained / len(users)
            progress.report(f"Scoring {name}", done / len(groups))
    return means


def _errors(
    training: Matrix, held: _TestRatings, scorers: Mapping[str, Scorer], progress: Progress
) -> dict[str, RatingError]:
    predicted = {name: each.predict(held.users, held.items, progress) for name, each in scorers.items()}
    predicted[MEAN] = np.full(len(held.ratings), training.by_user.data.mean())
    return {
        name: RatingError(
            root_mean_squared_error(held.ratings, each), mean_absolute_error(held.ratings, each)
        )
        for name, each in predicted.items()
    }


def _affordable_users(training: Matrix, methods: Sequence[str]) -> int:
    """How many users can be scored in a few seconds, or 0 for all of them."""
    items = len(training.items)
    count = max(MIN_DRAWN_USERS, MAX_SCORING_WORK // (len(training) + WORK_PER_ITEM * items + 1))
    # Once the links between items are worked out, `auto` goes by a user's own ratings alone.
    linked = items <= max(solvers.MAX_INVERTED, count) and ease.fits_a_table(items)
    return 0 if linked and set(methods) <= {"auto", "average"} else count


def _sample(users: Ints, count: int | None) -> Ints:
    return np.sort(users[shuffled(len(users), 0)[:count]])
