"""One question put to a ratings file, as the command asks it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.ratings.ease import fit
from whyso.ratings.evaluation import RankingScore, evaluate, split
from whyso.ratings.methods import METHODS
from whyso.ratings.ratings import RatingEdit, Ratings
from whyso.ratings.reading import RatingsFile, open_ratings, open_test
from whyso.ratings.recommendations import (
    Agreement,
    Neighbours,
    Recommendations,
    agreement,
    neighbours,
    recommend,
)
from whyso.ratings.scale import MEANINGS
from whyso.reading.header import distinct_names
from whyso.reading.request import Request
from whyso.tables.numbers import parse_number

NEWCOMER = "Someone new"


@dataclass(frozen=True)
class RecommendQuery:
    user: str | None = None
    rate: Sequence[str] = ()
    count: int = 5
    include_rated: bool = False
    method: str = "auto"
    compare: bool = False
    neighbour: str | None = None
    holdout: float | None = None


@dataclass(frozen=True, eq=False)
class RecommendResult:
    file: RatingsFile
    query: RecommendQuery
    wanted: bool  # whether recommendations were asked for, and not only a score
    by_method: Mapping[str, Recommendations]
    neighbours: Neighbours
    agreement: Agreement | None
    evaluation: RankingScore | None

    @property
    def recommended(self) -> Recommendations:
        return self.by_method[self.query.method]


def answer(request: Request, query: RecommendQuery, progress: Progress) -> RecommendResult:
    request.check_holdout(query.holdout)
    file = open_ratings(request, progress)
    ratings, user = _with_ratings(file, query)
    other = ratings.users.find("user", query.neighbour, file.name) if query.neighbour else None
    methods = list(METHODS) if query.compare else [query.method]
    personal = bool(len(ratings.of_user(user)[0]))
    model = fit(file.matrix, progress) if "auto" in methods and personal else None
    evaluation = None
    if request.tests:
        evaluation = evaluate(file.matrix, open_test(request, file, progress), methods, progress, model=model)
    elif query.holdout:
        evaluation = evaluate(*split(file.matrix, query.holdout), methods, progress)
    return RecommendResult(
        file,
        query,
        wanted=bool(query.user or query.rate or not evaluation),
        by_method={m: recommend(ratings, user, m, model, query.count, query.include_rated) for m in methods},
        neighbours=neighbours(ratings, user),
        agreement=None if other is None else agreement(ratings, user, other),
        evaluation=evaluation,
    )


def _with_ratings(file: RatingsFile, query: RecommendQuery) -> tuple[Ratings, int]:
    users = file.matrix.users
    name = (query.user or "").strip()
    if not name:
        name = distinct_names([*users.names, NEWCOMER])[-1] if NEWCOMER in users.index else NEWCOMER
    elif not query.rate or users.alike(name, range(len(users))):
        name = users.names[users.find("user", name, file.name)]
    ratings = Ratings.of(file.matrix, [RatingEdit(name), *(_edit(file, name, each) for each in query.rate)])
    return ratings, ratings.users.index[name]


def _edit(file: RatingsFile, user: str, text: str) -> RatingEdit:
    title, equals, typed = text.rpartition("=")
    scale, typed = file.matrix.scale, typed.strip().replace("−", "-")
    words = {word: value for value, word in MEANINGS.items() if scale.worded}
    value = words.get(typed.casefold()) or parse_number(typed)
    if not equals or (typed and value is None):
        raise UserError(f"cannot read `rate='{text}'`; write ITEM=VALUE, with a value from {scale}")
    item = file.matrix.items.names[file.matrix.items.find("item", title, file.name)]
    return RatingEdit(user, item, None if value is None else scale.rating(value, file.zero_is_rating))
