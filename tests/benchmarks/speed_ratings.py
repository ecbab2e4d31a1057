"""The ratings rows of the speed table. Run as a module, it times the large sizes, which have no peer."""

import math
import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from tests.benchmarks.harness import Case, Skip

EDITS = (1.0, 5.0)


def write_ratings(path, count, users, items, heavy=0):
    """Half stars from users and items with tastes and long tails. The first user rates `heavy` items."""
    import numpy as np
    import polars as pl

    rng = np.random.default_rng(0)
    user = np.sort((users * rng.random(count) ** 1.3).astype(np.int32))
    item = (items * rng.random(count) ** 4).astype(np.int32)
    fond = rng.random(count) < 0.6
    item = np.where(fond, np.minimum(item - item % 8 + user % 8, items - 1), item)
    if count <= 3 * items:
        item[rng.permutation(count)[:items]] = np.arange(items)
    user[:heavy], item[:heavy] = 0, rng.permutation(items)[:heavy]
    rating = np.clip(np.round(2 * rng.normal(2.5 + 1.5 * fond, 0.9)) / 2, 0.5, 5)
    stamps = rng.integers(10**9, 2 * 10**9, count)
    pl.DataFrame({"user": user, "item": item, "rating": rating, "timestamp": stamps}).write_csv(path)


def films(inputs):
    """MovieLens if it is there, or else as many ratings of its shape."""
    try:
        return inputs.find("movielens-small/ratings.csv")
    except Skip:
        return inputs.generated("films.csv", lambda path: write_ratings(path, 125_000, 670, 9000))


def read(path):
    from whyso.ratings.reading.ratings_file import open_ratings
    from whyso.reading.request import Request

    return open_ratings(Request.of([str(path)])).matrix


def held_out(inputs, share):
    from whyso.evaluation.splits import SplitPlan
    from whyso.ratings.recommending.evaluation import splits

    return next(splits(read(films(inputs)), SplitPlan(share)))


def our_edit(inputs):
    from whyso.ratings.ratings import RatingEdit, Ratings
    from whyso.ratings.recommending.recommendations import ListSpec, recommend

    ratings = Ratings.of(read(films(inputs)))
    user, item = ratings.users.names[1], ratings.items.names[0]
    return lambda: len(recommend(ratings.edited(RatingEdit(user, item, 5.0)), 1, ListSpec("weighted")).items)


def surprise_edit(inputs):
    """It cannot take in one rating, so it fits again; its training set is built outside the timing."""
    import pandas as pd
    from surprise import Dataset, KNNBasic, Reader

    frame = pd.read_csv(films(inputs)).iloc[:, :3]
    training = Dataset.load_from_df(frame, Reader(rating_scale=(0.5, 5))).build_full_trainset()

    def work():
        model = KNNBasic(verbose=False).fit(training)
        rated = {item for item, _ in training.ur[1]}
        unrated = (item for item in training.all_items() if item not in rated)
        user = training.to_raw_uid(1)
        return len(sorted(model.predict(user, training.to_raw_iid(item)).est for item in unrated)[-5:])

    return work


class Fitted:
    """Crosses to the benchmark's process as its nDCG@10, which is so worked out after the timing."""

    def __init__(self, training, test, scorer):
        self.parts = training, test, scorer

    def __reduce__(self):
        from tests.benchmarks.quality_ratings import ndcg

        return float, (ndcg(*self.parts),)


def our_fit(inputs):
    from tests.benchmarks.quality_ratings import auto

    training, test = held_out(inputs, 0.05)
    return lambda: Fitted(training, test, auto(training))


def implicit_fit(inputs):
    import implicit  # noqa: F401

    from tests.benchmarks.quality_ratings import als

    training, test = held_out(inputs, 0.05)
    return lambda: Fitted(training, test, als(training, 64, 30, 1))


def our_all(inputs):
    """With a reason for each, which the peer does not give. BLAS has one thread, as in the command."""
    from threadpoolctl import threadpool_limits

    from whyso.progress import Progress
    from whyso.ratings.ratings import Ratings
    from whyso.ratings.recommending.all_users import as_csv, recommend_all
    from whyso.ratings.recommending.recommendations import ListSpec

    threadpool_limits(1, "blas")
    ratings = Ratings.of(read(films(inputs)))
    return lambda: "".join(as_csv(recommend_all(ratings, ListSpec(), None, Progress()))).count("\n")


def implicit_all(inputs):
    import implicit  # noqa: F401
    import numpy as np
    import pandas as pd
    from scipy.sparse import csr_matrix

    from tests.benchmarks.quality_ratings import als

    matrix = read(films(inputs))
    users, rated = np.arange(len(matrix.users)), csr_matrix(matrix.by_user)

    def work():
        items, scores = als(matrix, 64, 30, 1).model.recommend(users, rated, N=5)
        rows = pd.DataFrame({"user": users.repeat(5), "item": items.ravel(), "score": scores.ravel()})
        return rows.to_csv().count("\n")

    return work


def our_pearson(inputs):
    from whyso.evaluation.measures import root_mean_squared_error
    from whyso.progress import Progress
    from whyso.ratings.ratings import Ratings
    from whyso.ratings.recommending.methods import make_scorer

    training, test = held_out(inputs, 0.2)
    users, items, given = test.triples()
    return lambda: root_mean_squared_error(
        given, make_scorer("pearson", Ratings.of(training)).predict(users, items, Progress())
    )


def surprise_pearson(inputs):
    import pandas as pd
    from surprise import Dataset, KNNWithMeans, Reader, accuracy

    training, test = held_out(inputs, 0.2)
    frame = pd.DataFrame(dict(zip("uir", training.triples(), strict=True)))
    rows = Dataset.load_from_df(frame, Reader(rating_scale=(0.5, 5))).build_full_trainset()
    held = list(zip(*(each.tolist() for each in test.triples()), strict=True))
    model = KNNWithMeans(sim_options={"name": "pearson"}, verbose=False)
    return lambda: float(accuracy.rmse(model.fit(rows).test(held), verbose=False))


CASES = [
    Case(
        "A user's top 5 after one edit, 100k ratings",
        "Surprise k-NN",
        50,
        our_edit,
        surprise_edit,
        int.__eq__,
        films,
    ),
    Case(
        "`auto` recommender, fit on 100k ratings",
        "`implicit` ALS",
        2,
        our_fit,
        implicit_fit,
        float.__ge__,
        films,
    ),
    Case(
        "`recommend --all`, 100k ratings, fit included",
        "`implicit` ALS",
        3,
        our_all,
        implicit_all,
        int.__eq__,
        films,
    ),
    Case(
        "`pearson`, scoring a fifth of 100k ratings",
        "Surprise `KNNWithMeans`",
        5,
        our_pearson,
        surprise_pearson,
        math.isclose,
        films,
    ),
]


def time_size(path, everyone):
    """An edit's time is for all that the lab asks: the top five, their reasons and the neighbours."""
    from whyso.progress import Progress
    from whyso.ratings.ratings import RatingEdit, Ratings
    from whyso.ratings.recommending.all_users import as_csv, recommend_all
    from whyso.ratings.recommending.ease import fit
    from whyso.ratings.recommending.neighbours import neighbours
    from whyso.ratings.recommending.recommendations import ListSpec, recommend

    def timed(work):
        start = time.perf_counter()
        return work(), time.perf_counter() - start

    def answer(method, user, item):
        edited = ratings.edited(
            RatingEdit(ratings.users.names[user], ratings.items.names[item], EDITS[item % 2])
        )
        recommended = recommend(edited, user, ListSpec(method), model)
        return recommended.because(recommended.items), neighbours(edited, user)

    matrix, opening = timed(lambda: read(path))
    (model, fitting), ratings = timed(lambda: fit(matrix)), Ratings.of(matrix)
    print(f"{len(matrix.users):,} users x {len(matrix.items):,} items, {len(matrix):,} ratings")
    print(f"  open {opening:.2f} s, fit auto {fitting:.2f} s")
    for method in ("weighted", "auto"):
        for user in (0, len(matrix.users) // 2):
            seconds = statistics.median(timed(lambda: answer(method, user, i))[1] for i in range(5))  # noqa: B023
            print(f"  edit, {method}, a user with {len(ratings.of_user(user)[0]):,}: {1000 * seconds:.0f} ms")
    print(f"  peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")
    if everyone:
        lists, linking = timed(lambda: recommend_all(ratings, ListSpec(), model, Progress()))
        rows, writing = timed(lambda: sum(text.count("\n") for text in as_csv(lists)))
        print(f"  everyone: links {linking:.1f} s, {rows:,} rows {writing:.1f} s")


def main():
    """`--huge` adds 25 million ratings, and `--all` every user's list."""
    sizes = [(300_000, 25_000, 100_000, 20_000), (28_800_000, 162_000, 60_000, 20_000)]
    with tempfile.TemporaryDirectory() as scratch:
        for size in sizes[: 1 + ("--huge" in sys.argv)]:
            path = Path(scratch, "ratings.csv")
            with ProcessPoolExecutor(1, get_context("spawn")) as maker:  # its memory is not ours
                maker.submit(write_ratings, path, *size).result()
            time_size(path, "--all" in sys.argv)


if __name__ == "__main__":
    main()
