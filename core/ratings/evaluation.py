"""How well each method ranks ratings that it has not seen: mean nDCG@10."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from whyso.arrays import Floats, shuffled
from whyso.errors import UserError
from whyso.evaluation.measures import ndcg
from whyso.evaluation.splits import SplitPlan
from whyso.progress import Progress, in_parallel
from whyso.ratings.ease import Ease, fit
from whyso.ratings.matrix import Matrix, Sparse, stored
from whyso.ratings.methods import LEFT_OUT, batch_size, best, method_named
from whyso.ratings.ratings import Ratings

DEPTH = 10
BASELINE = "most rated"


@dataclass(frozen=True)
class RankingScore:
    users: int  # scored
    eligible: int  # in both parts, with a liked test item
    ratings: int  # held out
    ndcg: dict[str, float]  # by method, and for the baseline


def split(matrix: Matrix, share: float) -> tuple[Matrix, Matrix]:
    """Training and test ratings, with that share of each user's held out."""
    user, item, rating = matrix.triples()
    if len(rating) < 2:
        raise UserError("there are too few ratings to hold any out")
    (held,) = SplitPlan(share).test_masks(user)
    training, test = (
        Matrix.of(matrix.users, matrix.items, matrix.scale, user[part], item[part], rating[part])
        for part in (~held, held)
    )
    return training, test


def evaluate(
    training: Matrix,
    test: Matrix,
    methods: Sequence[str],
    progress: Progress | None = None,
    *,
    model: Ease | None = None,
    most_users: int | None = None,
) -> RankingScore:
    progress, ratings = progress or Progress(), Ratings.of(training)
    if model is None and "auto" in methods:
        model = fit(training, progress)
    scorers = {name: method_named(name, ratings, model).scores for name in methods}
    scorers[BASELINE] = lambda users: np.repeat(ratings.counts[:, None] + 0.0, len(users), axis=1)
    return measure(training, test, scorers, progress, most_users)


def measure(
    training: Matrix,
    test: Matrix,
    scorers: Mapping[str, Callable[[Sequence[int]], Floats]],
    progress: Progress,
    most_users: int | None = None,
) -> RankingScore:
    """A scorer gives a row for each item and a column for each of the users that it is passed."""
    liked, wanted = _liked(training, test)
    eligible = np.flatnonzero(wanted)
    if not len(eligible):
        raise UserError("no user has ratings to train on and a liked item to test on")
    users = np.sort(eligible[shuffled(len(eligible), 0)[:most_users]]).tolist()
    size = batch_size(Ratings.of(training))
    batches = [users[start : start + size] for start in range(0, len(users), size)]

    def total(scorer: Callable[[Sequence[int]], Floats], batch: Sequence[int]) -> float:
        gained = 0.0
        for user, scores in zip(batch, np.array(scorer(batch).T, order="C"), strict=True):
            scores[stored(training.by_user, user)[0]] = LEFT_OUT
            hits = np.equal.outer(best(scores, DEPTH), stored(liked, user)[0]).sum(axis=1)
            gained += ndcg(hits, int(wanted[user]), DEPTH)
        return gained

    means = dict.fromkeys(scorers, 0.0)
    for name, scorer in scorers.items():
        for done, gained in enumerate(in_parallel(partial(total, scorer), batches), 1):
            means[name] += gained / len(users)
            progress.report(f"Scoring {name}", done / len(batches))
    return RankingScore(len(users), len(eligible), len(test), means)


def _liked(training: Matrix, test: Matrix) -> tuple[Sparse, Floats]:
    """Liked test items by training's positions, and each user's count of them, unknown items included."""
    user, item, rating = test.triples()
    user = np.array([training.users.index.get(name, -1) for name in test.users.names], np.int32)[user]
    item = np.array([training.items.index.get(name, -1) for name in test.items.names], np.int32)[item]
    counted = (rating > training.scale.midpoint) & (user >= 0)
    known = counted & (item >= 0)
    liked = csr_array((np.ones(known.sum()), (user[known], item[known])), shape=training.by_user.shape)
    return liked, np.bincount(user[counted], minlength=len(training.users)).astype(float)
