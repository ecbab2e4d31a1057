"""Recommendations for every user from one fit, a block of rows at a time.

`auto` is quickest from a table of the links between items. Where that table would be too large, the items
are taken in stripes: a pass over all users for each stripe, whose lists are merged with the best so far.
"""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import polars as pl

from whyso.arrays import Ints
from whyso.errors import UserError
from whyso.progress import Progress, in_parallel
from whyso.ratings.matrix import batches
from whyso.ratings.ratings import Ratings
from whyso.ratings.recommending import ease
from whyso.ratings.recommending.ease import Ease, LinkTable
from whyso.ratings.recommending.methods import make_scorer
from whyso.ratings.recommending.ranking import TIE_DECIMALS, best
from whyso.ratings.recommending.recommendations import ListSpec, because, overlaps
from whyso.ratings.recommending.scorer import Ranking, Scorer
from whyso.tables.writing import csv_text

SCHEMA = pl.Schema(
    {
        "user": pl.String(),
        "rank": pl.Int64(),
        "item": pl.String(),
        "title": pl.String(),
        "score": pl.Float64(),
        "because": pl.String(),
    }
)
BLOCK_ROWS, BLOCK_USERS = 50_000, 1024  # the most in one block
SCORE_DECIMALS = 6
MAX_MERGED_ROWS = 5_000_000  # held from one pass to the next
LONG_WORK = 200_000_000_000  # cells gone through: some minutes on two cores


def recommend_all(
    ratings: Ratings, spec: ListSpec, model: Ease | None, progress: Progress, most_rated: int | None = None
) -> Iterator[pl.DataFrame]:
    """Each user's list, as `recommend` gives it, or else drawn only from so many `most_rated` items.

    The blocks are computed as they are read. A `model` must have been fitted on these same ratings.
    """
    ratings = Ratings.of(ratings.flattened)
    if spec.method != "auto":
        if most_rated:
            raise UserError(f"`most_rated` is for `method=auto`, not {spec.method}")
        return map(_finished, _ListMaker(ratings, spec, None, progress).blocks())
    model = model or ease.fit(ratings.matrix, progress)
    if stripes := _stripes(ratings, spec.count, most_rated, progress):
        return map(_finished, _in_passes(ratings, spec, model, stripes, progress))
    links = ease.fastest_for(model, len(ratings.users), progress)
    return map(_finished, _ListMaker(ratings, spec, links, progress).blocks())


def as_csv(blocks: Iterable[pl.DataFrame]) -> Iterator[str]:
    """The header, and then each block without its own."""
    yield csv_text(SCHEMA.to_frame())
    yield from (csv_text(block).partition("\n")[2] for block in blocks)


def _stripes(ratings: Ratings, count: int, most_rated: int | None, progress: Progress) -> list[Ints]:
    """The items of each pass.

    There are none if one table holds all the links, or if it is better to score each user with no table.
    """
    users, items = len(ratings.users), len(ratings.items)
    ranked, width = (
        best(ratings.counts.astype(float), most_rated or 0),
        max(ease.MAX_TABLE_CELLS // max(items, 1), 1),
    )
    stripes = [np.sort(ranked[start : start + width]) for start in range(0, len(ranked), width)]
    if len(ranked) < items:
        return stripes
    if ease.fits_a_table(items):
        return []
    # Linking one item goes through all the ratings, and scoring a user with no table takes twice as long.
    item_work = len(ratings) + items
    striped_work = items * (item_work + len(stripes) * users)
    tableless_work = 2 * users * item_work
    if min(striped_work, tableless_work) > LONG_WORK:
        slow = f"Ranking {items:,} items for {users:,} users will take a while"
        progress.announce(f"{slow}; `most_rated={width}` ranks only so many of them, far sooner")
    return stripes if striped_work < tableless_work and 0 < users * count <= MAX_MERGED_ROWS else []


def _in_passes(
    ratings: Ratings, spec: ListSpec, model: Ease, stripes: list[Ints], progress: Progress
) -> Iterator[pl.DataFrame]:
    """The blocks come during the last pass."""
    best_so_far: dict[int, pl.DataFrame] = {}
    for number, stripe in enumerate(stripes, 1):
        with progress.part(f"Pass {number} of {len(stripes)}"):
            blocks = _ListMaker(ratings, spec, model.link_table(stripe, progress), progress).blocks()
            for index, block in enumerate(blocks):
                best_so_far[index] = _merged(best_so_far.get(index, block.clear()), block, spec.count)
                if number == len(stripes):
                    yield best_so_far.pop(index)


def _merged(first: pl.DataFrame, second: pl.DataFrame, count: int) -> pl.DataFrame:
    """Each user's `count` best items out of two blocks. A list of popular items is the same in both."""
    both = pl.concat([first, second]).unique(["user_position", "item_position"])
    ranked = both.sort("user_position", -pl.col("score").round(TIE_DECIMALS), "item_position")
    ranked = ranked.with_columns(rank=pl.int_range(1, pl.len() + 1).over("user_position"))
    return ranked.filter(pl.col("rank") <= count)


def _finished(block: pl.DataFrame) -> pl.DataFrame:
    scores = block["score"].to_numpy().round(SCORE_DECIMALS) + 0.0
    return block.select(SCHEMA.names()).with_columns(score=scores)


class _ListMaker:
    def __init__(
        self, ratings: Ratings, spec: ListSpec, links: Ease | LinkTable | None, progress: Progress
    ) -> None:
        self._ratings, self._spec, self._progress = ratings, spec, progress
        self._scorers = {
            method: make_scorer(method, ratings, links, spec.raters) for method in (spec.method, "popular")
        }
        self._users = pl.Series(ratings.users.names, dtype=pl.String)
        self._items = pl.Series(ratings.items.names, dtype=pl.String)
        self._titles = pl.Series(ratings.items.labels, dtype=pl.String)
        self._users_done = 0

    def blocks(self) -> Iterator[pl.DataFrame]:
        ratings, method = self._ratings, self._spec.method
        rows_per_user = self._spec.count or len(ratings.items) or 1
        size = int(np.clip(BLOCK_ROWS // rows_per_user, 1, BLOCK_USERS))
        for start in range(0, len(ratings.users), size):
            users = range(start, min(start + size, len(ratings.users)))
            by_method: dict[str, list[int]] = {}
            for user in users:  # as in `recommend`, someone with nothing to go on gets the popular items
                personal = method == "average" or overlaps(ratings, user)
                by_method.setdefault(method if personal else "popular", []).append(user)
            frames = [self._lists(name, np.array(some)) for name, some in by_method.items()]
            yield pl.concat(frames).sort("user_position", maintain_order=True)

    def _lists(self, method: str, users: Ints) -> pl.DataFrame:
        """The columns of `SCHEMA`, and the positions by which blocks are sorted and merged."""
        scorer = self._scorers[method]
        top = self._ranking(scorer, users)
        columns = {
            "user": self._users[top.users],
            "rank": top.ranks + 1,
            "item": self._items[top.items],
            "title": self._titles[top.items],
            "score": top.scores,
            "because": because(method, scorer, top.users, top.items),
        }
        return pl.DataFrame(columns, SCHEMA).with_columns(user_position=top.users, item_position=top.items)

    def _ranking(self, scorer: Scorer, users: Ints) -> Ranking:
        rank = partial(scorer.ranking, count=self._spec.count, include_rated=self._spec.include_rated)
        groups = [users[batch] for batch in batches(len(users), self._ratings.longest_side)]
        total, rankings = len(self._ratings.users), []
        for group, ranking in zip(groups, in_parallel(rank, groups), strict=True):
            rankings.append(ranking)
            self._users_done += len(group)
            self._progress.report(f"Recommending to {total:,} users", self._users_done / total)
        return Ranking(*map(np.concatenate, zip(*rankings, strict=True)))
