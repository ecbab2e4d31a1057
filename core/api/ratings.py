"""`whyso.Recommender`."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from whyso.api.inputs import as_frame
from whyso.api.ratings_input import RatingsInput, as_name, as_names, read_input
from whyso.api.reading import warn
from whyso.arrays import Floats
from whyso.errors import UserError
from whyso.options import Options
from whyso.progress import Progress
from whyso.ratings.ratings import Ratings
from whyso.ratings.recommending.all_users import SCHEMA, recommend_all
from whyso.ratings.recommending.ease import Ease, fit
from whyso.ratings.recommending.evaluation import evaluate
from whyso.ratings.recommending.methods import check_method, make_scorer
from whyso.ratings.recommending.neighbours import neighbours
from whyso.ratings.recommending.recommendations import ListSpec, Recommendations, recommend
from whyso.ratings.typed_edits import with_user


class Recommender(BaseEstimator):  # type: ignore[misc]
    """Recommends items from ratings, or from a log of likes, and can say why.

    The parameters are the options of `whyso recommend`. Those that are `None` are guessed from the data, and
    a guess that could be wrong is reported as a warning.

    Parameters
    ----------
    method : {"auto", "weighted", "nearest", "average", "pearson", "cosine"}, default="auto"
        How items are scored. "auto" is item-to-item ridge regression (EASE), and makes the best lists.
        "pearson" and "cosine" are user-based nearest neighbours, whose scores are predicted ratings.
    raters : int, default=40
        How many of an item's most similar raters "pearson" and "cosine" use.
    implicit : bool, optional
        Whether every row is a like, as in a log of purchases, rather than a rating.
    user_column : str, optional
        The column that names the users.
    item_column : str, optional
        The column that names the items, in a table with a row for each rating.
    target : str, optional
        The column of ratings in such a table.
    layout : {"long", "grid"}, optional
        Whether `X` has a row for each rating, or a row for each user and a column for each item.
    scale : str, optional
        The lowest and the highest rating, as in "1..5".
    zero : {"rating", "unrated"}, optional
        What a zero means.

    Attributes
    ----------
    users_, items_ : polars.Series
        The users and the items that `fit` saw, in the order in which it met them.

    Examples
    --------
    >>> ratings = [("Ada", "Dune", 5), ("Ada", "Kim", 4), ("Bo", "Dune", 5)]
    >>> Recommender().fit(ratings).recommend("Bo")["item"].to_list()
    ['Kim']
    """

    users_: pl.Series
    items_: pl.Series
    _input: RatingsInput
    _model: Ease | None
    _options: Options
    _ratings: Ratings
    _spec: ListSpec

    def __init__(
        self,
        method: str = "auto",
        *,
        raters: int = ListSpec.raters,
        implicit: bool | None = None,
        user_column: str | None = None,
        item_column: str | None = None,
        target: str | None = None,
        layout: str | None = None,
        scale: str | None = None,
        zero: str | None = None,
    ) -> None:
        self.method = method
        self.raters = raters
        self.implicit = implicit
        self.user_column = user_column
        self.item_column = item_column
        self.target = target
        self.layout = layout
        self.scale = scale
        self.zero = zero

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from ratings.

        Parameters
        ----------
        X : pandas or Polars frame, NumPy array, SciPy sparse matrix or list of rows
            Either a user, an item and perhaps a rating in each row, or a grid with a row for each user. In
            a matrix with no names, users and items go by their positions, from 0.
        y : array-like, optional
            The rating of each row, if `X` has only users and items.

        Returns
        -------
        self
        """
        if not isinstance(self.raters, Integral) or self.raters < 1:
            raise UserError(f"`raters` must be a whole number, 1 or more, not {self.raters!r}")
        options = Options(
            **{name: value for name, value in self.get_params().items() if hasattr(Options, name)}
        )
        given = read_input(X, y, options)
        matrix = given.indexed.matrix
        check_method(self.method, matrix.scale)
        self._model = fit(matrix) if self.method == "auto" else None
        self._options, self._input, self._ratings = options, given, Ratings.of(matrix)
        self._spec = ListSpec(self.method, raters=int(self.raters))
        self.users_ = self._with_given_types(pl.DataFrame({"user": matrix.users.names}))["user"]
        self.items_ = self._with_given_types(pl.DataFrame({"item": matrix.items.names}))["item"]
        warn(given.indexed.notes)
        return self

    def recommend(
        self,
        user: object = None,
        k: int = 5,
        *,
        rate: Mapping[Any, float | None] | None = None,
        include_rated: bool = False,
    ) -> pl.DataFrame:
        """A user's best items.

        Parameters
        ----------
        user : str or int, optional
            Whom to recommend to. The default is someone new.
        k : int, default=5
            How many items to list, or 0 for all.
        rate : mapping of item to rating, optional
            Ratings to add for this user, who may then be new. They need no new fit. `None` clears one.
        include_rated : bool, default=False
            Whether items that a user has rated are ranked too.

        Returns
        -------
        polars.DataFrame
            `rank`, `item`, `title`, `score`, and `because`, which names what adds most to the score.
        """
        found = self._recommend(user, rate, self._list_spec(k, include_rated))
        warn(filter(None, [found.message]))
        items, positions = found.ratings.items, found.items.tolist()
        columns = {
            "rank": range(1, len(positions) + 1),
            "item": [items.names[each] for each in positions],
            "title": [items.labels[each] for each in positions],
            "score": found.scores[found.items],
            "because": found.because(found.items),
        }
        return self._with_given_types(pl.DataFrame(columns, {name: SCHEMA[name] for name in columns}))

    def recommend_all(
        self, k: int = 5, *, include_rated: bool = False, most_rated: int | None = None
    ) -> pl.DataFrame:
        """Every user's best items, as `whyso recommend --all` writes them.

        Parameters
        ----------
        k : int, default=5
            How many items to list for each user, or 0 for all.
        include_rated : bool, default=False
            Whether items that a user has rated are ranked too.
        most_rated : int, optional
            Rank only so many of the most rated items, which is far quicker for very many ratings.

        Returns
        -------
        polars.DataFrame
            `user`, and the columns of `recommend`.
        """
        spec = self._list_spec(k, include_rated)
        if most_rated is not None and (not isinstance(most_rated, Integral) or most_rated < 1):
            raise UserError(f"`most_rated` takes a whole number from 1, not {most_rated!r}")
        progress = Progress(lambda message: warn([message]))
        blocks = recommend_all(self._ratings, spec, self._model, progress, most_rated)
        return self._with_given_types(pl.concat([SCHEMA.to_frame(), *blocks]))

    def explain(
        self, user: object, item: object, *, rate: Mapping[Any, float | None] | None = None
    ) -> pl.DataFrame:
        """Take one score apart.

        Parameters
        ----------
        user : str or int
            Whose score it is. `None` is someone new.
        item : str or int
            The item's name, id or title.
        rate : mapping of item to rating, optional
            Ratings to add for this user, who may then be new. They need no new fit. `None` clears one.

        Returns
        -------
        polars.DataFrame
            Each `reason`, the `rating` behind it, and its `share`. The shares sum to the score.
        """
        found = self._recommend(user, rate, self._list_spec(1, True))
        position = found.ratings.items.find("item", as_name(item), "X")
        reasons = next(found.reasons(np.array([position]), 0)) if np.isfinite(found.scores[position]) else ()
        rows = [(each.title or each.name, each.rating, each.share) for each in reasons]
        return pl.DataFrame(
            rows, {"reason": pl.String, "rating": pl.Float64, "share": pl.Float64}, orient="row"
        )

    def neighbours(self, user: object) -> pl.DataFrame:
        """The other users, the most similar first.

        Parameters
        ----------
        user : str or int
            Whose neighbours they are.

        Returns
        -------
        polars.DataFrame
            `user` and `similarity`.
        """
        check_is_fitted(self)
        users = self._ratings.users
        near = neighbours(self._ratings, users.find("user", as_name(user), "X"), self._spec.method)
        names = pl.Series(users.names, dtype=pl.String).gather(near.others)
        return self._with_given_types(
            pl.DataFrame({"user": names, "similarity": near.similarity[near.others]})
        )

    def predict(self, X: Any) -> Floats:
        """Score pairs of a user and an item.

        Parameters
        ----------
        X : frame, array or list of rows
            A user and an item in each row: in the columns that `fit` used, or else in the first two.

        Returns
        -------
        numpy.ndarray
            Each row's score, or NaN where there is none. For "pearson" and "cosine" it is a predicted rating,
            which for an unknown user or item is the mean of all ratings.
        """
        check_is_fitted(self)
        frame, ratings = as_frame(X), self._ratings
        fitted = self._input.key_columns
        columns = fitted if {*fitted} <= {*frame.columns} else frame.columns[:2]
        if len(columns) < 2:
            raise UserError("X needs a column of users and one of items")
        users, items = (
            np.array([names.index.get(name, -1) for name in as_names(frame[column]).str.strip_chars()], int)
            for names, column in zip((ratings.users, ratings.items), columns, strict=True)
        )
        scorer = make_scorer(self._spec.method, ratings, self._model, self._spec.raters)
        return scorer.predict(users, items, Progress())

    def score(self, X: Any, y: Any = None) -> float:
        """The mean nDCG@10 of the users' lists, on ratings that `fit` has not seen.

        Parameters
        ----------
        X : frame, array, sparse matrix or list of rows
            The test ratings, in any form that `fit` takes.
        y : array-like, optional
            The rating of each row, if `X` has only users and items.

        Returns
        -------
        float
            From 0 to 1; higher is better. On very large data it is taken over 1,000 or more random users.
        """
        check_is_fitted(self)
        training, spec = self._input.indexed, self._spec
        test = read_input(X, y, training.test_options(self._options), training.spelling.marks).indexed
        found = evaluate(training.matrix, test.matrix, [spec.method], model=self._model, raters=spec.raters)
        return float(found.ndcg.get(spec.method, np.nan))

    def _list_spec(self, k: int, include_rated: bool) -> ListSpec:
        check_is_fitted(self)
        if k < 0:
            raise UserError(f"`k` must be 0 or more, not {k}")
        return replace(self._spec, count=k, include_rated=include_rated)

    def _recommend(
        self, user: object, rate: Mapping[Any, float | None] | None, spec: ListSpec
    ) -> Recommendations:
        typed = [f"{as_name(item)}={as_name(value)}" for item, value in (rate or {}).items()]
        ratings, position = with_user(self._input.indexed, self._ratings, as_name(user), typed)
        return recommend(ratings, position, spec, self._model)

    def _with_given_types(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Users and items that were given as integers go back as integers."""
        return frame.cast({name: pl.Int64 for name in self._input.integer_roles if name in frame.columns})
