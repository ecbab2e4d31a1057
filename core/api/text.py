"""`whyso.TextClassifier`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.validation import check_is_fitted

from whyso.api.inputs import as_frame, as_series
from whyso.api.reading import warn
from whyso.arrays import Array, Floats
from whyso.errors import UserError, listing
from whyso.progress import Progress
from whyso.saving import check_destination, save_file
from whyso.tables.table import Column
from whyso.text.corpus import Corpus
from whyso.text.labelling import Labelled
from whyso.text.labels import Labels
from whyso.text.methods import TextParams
from whyso.text.model_file import dumps
from whyso.text.rare_terms import for_saving
from whyso.text.sentiment import SentimentModel, train


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Labels or rates texts as they are written, and can say which words decided.

    The parameters are the options of `whyso sentiment`: `model` is `auto` or `bayes`, and `smoothing` is
    for `bayes`. `X` is a list, an array, a series or a one-column frame of texts. After `fit`, `classes_`
    holds the sorted classes.
    """

    def __init__(self, model: str = "auto", *, smoothing: str | None = None) -> None:
        self.model = model
        self.smoothing = smoothing

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """A pickle must not carry the training texts."""
        return {**super().__getstate__(), "_corpus": None}

    def fit(self, X: Any, y: Any) -> Self:
        """Train the model. Rows with no class or no word are left out."""
        method, texts, labels = TextParams.of(self.model, self.smoothing), _texts(X), _labels(y)
        if len(labels.codes) != len(texts):
            raise UserError(f"X has {len(texts):,} texts, but y has {len(labels.codes):,}")
        corpus = Corpus("X", texts, labels)
        trained = train(corpus, method)
        warn(trained.notes)
        return self._use(trained, corpus)

    def predict(self, X: Any) -> Array:
        """Each text's likeliest class. One with no known word gets the commonest."""
        likeliest = self._labelled(X).classes
        return np.asarray(self.classes_[self._places[likeliest]])

    def predict_proba(self, X: Any) -> Floats:
        """Each text's probability of each of `classes_`."""
        return self._labelled(X).probabilities[:, np.argsort(self._places)]

    def explain(self, X: Any) -> pl.DataFrame:
        """The columns of `whyso predict --why`: each `prediction`, its `probability`, and its top terms."""
        columns, names = self._labelled(X).columns(why=True), self.model_.ratings.names
        classes = _classes_of(self.model_.ratings).tolist()  # as `predict` gives them
        return columns.with_columns(pl.col("^(prediction|median)$").replace_strict(names, classes))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file that `whyso.load` and `whyso predict` read.

        It holds words of the training texts, and a warning says how many. Those seen in one text only are
        left out, unless that costs accuracy.
        """
        check_is_fitted(self)
        check_destination(Path(path), model=True)
        trained = self.model_
        if self._corpus is not None:
            trained, holds = for_saving(trained, self._corpus, Progress())
            warn([holds])
        save_file(Path(path), dumps(trained))

    def _use(self, trained: SentimentModel, corpus: Corpus | None) -> Self:
        self.model_, self._corpus = trained, corpus
        self.classes_, self._places = np.unique(_classes_of(trained.ratings), return_inverse=True)
        return self

    def _labelled(self, X: Any) -> Labelled:
        check_is_fitted(self)
        return Labelled.of(self.model_, _texts(X, self.model_.text_column))


def classifier_of(trained: SentimentModel) -> TextClassifier:
    return TextClassifier(trained.method.model, smoothing=trained.method.smoothing)._use(trained, None)


def _texts(X: Any, column: str | None = None) -> pl.Series:
    """Of a frame with several columns, the one that the model was trained on."""
    if isinstance(X, str | bytes):
        raise UserError("X is one text; give a list of texts")
    if not hasattr(X, "shape"):
        X = np.array([*X], object)
    if len(X.shape) == 2:
        frame = as_frame(X)
        if frame.width != 1 and column not in frame.columns:
            raise UserError(f"X has the columns {listing(frame.columns)}; give only the one of texts")
        X = frame.get_column(column) if column in frame.columns else frame.to_series()
    texts = as_series(X)
    if texts.is_empty():
        raise UserError("X has no texts")
    if texts.dtype.is_numeric() and texts.fill_nan(None).count():
        raise UserError("X holds numbers; give the texts themselves, with no vectorizer before")
    return (
        (texts.fill_nan(None) if texts.dtype.is_float() else texts)
        .cast(pl.String)
        .fill_null("")
        .alias(_name(X, "text"))
    )


def _labels(y: Any) -> Labels:
    cells, name = as_series(column_or_1d(np.asarray(y, object), warn=True)), _name(y, "label")
    if cells.dtype.is_numeric():
        numbers = cells.cast(pl.Float64).to_numpy()
        return Labels.of(Column(name, "numeric", np.where(np.isfinite(numbers), numbers, np.nan)))
    words = cells.cast(pl.String)
    distinct = words.drop_nulls().unique().sort()
    codes = words.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
    labels = Labels.of(Column(name, "nominal", codes, tuple(distinct)))
    return replace(labels, boolean=cells.dtype == pl.Boolean)


def _name(cells: Any, default: str) -> str:
    name = getattr(cells, "name", None)
    return name if name and isinstance(name, str) else default


def _classes_of(ratings: Labels) -> Array:
    """In the model's order: as numbers or truth values, if they were given as those."""
    if ratings.boolean:
        return np.array([name == "true" for name in ratings.names])
    if ratings.numbers is None:
        return np.array(ratings.names, object)
    return ratings.numbers if (ratings.numbers % 1).any() else ratings.numbers.astype(np.int64)
