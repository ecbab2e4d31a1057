"""One question put to a ratings file, as the command asks it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl

from whyso.errors import UserError
from whyso.evaluation.splits import SplitKeys, SplitPlan
from whyso.progress import Progress
from whyso.ratings.ratings import Ratings
from whyso.ratings.reading.ratings_file import RatingsFile, open_ratings, open_test
from whyso.ratings.recommending.all_users import recommend_all
from whyso.ratings.recommending.ease import Ease, fit
from whyso.ratings.recommending.evaluation import Evaluation, NothingToScore, evaluate, mean_of_folds, splits
from whyso.ratings.recommending.methods import check_method, compared_with, methods_for
from whyso.ratings.recommending.neighbours import Agreement, Neighbours, agreement, neighbours
from whyso.ratings.recommending.recommendations import ListSpec, Recommendations, overlaps, recommend
from whyso.ratings.typed_edits import TypedEdit, parse_edits, with_user
from whyso.reading.request import Request


@dataclass(frozen=True)
class RecommendQuery:
    """The options of `whyso recommend`."""

    spec: ListSpec = field(default_factory=ListSpec)
    user: str | None = None
    rate: Sequence[str] = ()
    edits: Sequence[TypedEdit] = ()
    compare: bool = False
    neighbour: str | None = None
    holdout: float | None = None
    cv: int | None = None
    time_column: str | None = None
    seed: int | None = None
    scored_users: int | None = None

    @property
    def plan(self) -> SplitPlan | None:
        if self.holdout and self.cv:
            raise UserError("give `holdout` or `cv`, not both")
        if not (self.holdout or self.cv or self.time_column):
            return None
        share = self.holdout or SplitPlan.holdout
        return SplitPlan(share, self.cv, seed=self.seed or 0, time_column=self.time_column)


@dataclass(frozen=True, eq=False)
class RecommendResult:
    file: RatingsFile
    query: RecommendQuery
    wants_list: bool  # false if only a score was asked for
    by_method: Mapping[str, Recommendations]
    neighbours: Neighbours
    agreement: Agreement | None
    evaluation: Evaluation | None

    @property
    def recommended(self) -> Recommendations:
        return self.by_method[self.query.spec.method]


def answer(request: Request, query: RecommendQuery, progress: Progress) -> RecommendResult:
    """One user's lists and neighbours, with an evaluation if the query or the request asks for one."""
    plan, spec = query.plan, query.spec
    if plan and request.tests:
        given = next(name for name in ("holdout", "cv", "time_column") if getattr(query, name))
        raise UserError(f"give `test` or `{given}`, not both")
    file, edited = _open(request, query, progress)
    ratings, user = with_user(file, edited, query.user, query.rate)
    other = ratings.users.find("user", query.neighbour, file.name) if query.neighbour else None
    methods = compared_with(spec.method, ratings.scale) if query.compare else [spec.method]
    model = None
    if "auto" in methods and overlaps(ratings, user):
        model = fit(edited.training_for(user).flattened, progress)
    evaluation = None
    if plan or request.tests:
        # With no unsaved edit, the model was fitted on just the ratings that a test file is scored with.
        evaluation = score_methods(request, query, file, edited, progress, None if edited.unsaved else model)
    if plan:
        file = replace(file, notes=(*file.notes, *plan.notes(SplitKeys(times=file.times_of(edited)))))
    near = neighbours(ratings, user, spec.method)
    return RecommendResult(
        file,
        query,
        wants_list=bool(query.user or query.rate or not evaluation),
        by_method={each: recommend(ratings, user, replace(spec, method=each), model) for each in methods},
        neighbours=near,
        agreement=None if other is None else agreement(near, other),
        evaluation=evaluation,
    )


def score_methods(
    request: Request,
    query: RecommendQuery,
    file: RatingsFile,
    ratings: Ratings,
    progress: Progress,
    model: Ease | None = None,
) -> Evaluation:
    """Score the query's method, or all with `compare`, by its plan or else on the request's test files."""
    methods = methods_for(ratings.scale) if query.compare else [query.spec.method]
    score = partial(
        evaluate, methods=methods, progress=progress, raters=query.spec.raters, max_users=query.scored_users
    )
    plan = query.plan
    if not plan:
        return score(ratings.flattened, open_test(request, file, progress), model=model)
    progress.report("Holding ratings out")
    folds, failure = [], None
    for number, (training, test) in enumerate(splits(ratings.flattened, plan, file.times_of(ratings)), 1):
        try:
            with progress.part(f"Fold {number} of {plan.cv}") if plan.cv else nullcontext():
                folds.append(score(training, test))
        except NothingToScore as error:  # a small fold may have nothing, while the others do
            failure = error
    if failure and not folds:
        raise failure
    return mean_of_folds(folds)


def answer_all(
    request: Request, query: RecommendQuery, progress: Progress, most_rated: int | None
) -> tuple[RatingsFile, Iterator[pl.DataFrame]]:
    file, ratings = _open(request, query, progress)
    return file, recommend_all(ratings, query.spec, None, progress, most_rated)


def _open(request: Request, query: RecommendQuery, progress: Progress) -> tuple[RatingsFile, Ratings]:
    file = open_ratings(request, progress, query.time_column)
    check_method(query.spec.method, file.matrix.scale)
    return file, Ratings.of(file.matrix, parse_edits(file, query.edits))
