"""`whyso.TreeClassifier` and `whyso.TreeRegressor`."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from whyso.api import tree_inputs
from whyso.api.advice import advising_no_options, without_options
from whyso.api.inputs import ColumnLike, TableLike
from whyso.api.reading import warn
from whyso.arrays import Array, Floats
from whyso.errors import UserError
from whyso.options import Options
from whyso.reading.header import distinct_names
from whyso.saving import save_file
from whyso.tables.dataset import dataset_of
from whyso.tables.schema import Schema
from whyso.tables.table import Column, Table
from whyso.trees.batch import Batch
from whyso.trees.export import exported
from whyso.trees.fit import fit
from whyso.trees.held_out import TestSet
from whyso.trees.model import Model, Origin
from whyso.trees.model_file import model_text
from whyso.trees.params import TreeParams
from whyso.trees.pictures.choice import picture_lines
from whyso.trees.pictures.labels import top_of
from whyso.trees.segments import importance, segments


class TreeEstimator(BaseEstimator):  # type: ignore[misc]
    """What trees of classes and of numbers share. A subclass gives `predict` and reads the target."""

    model_: Model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def fit(self, X: TableLike, y: ColumnLike) -> Self:
        """Grow the tree.

        Parameters
        ----------
        X : pandas or Polars frame, NumPy array or list of rows
            Words, dates and gaps need no encoding. A text column of names, ids or prose is left out, with
            a warning; make it a category to keep it.
        y : series, array or list
            The target of each row. Rows that have none are left out, with a warning.
        """
        asked, table = self._tree_params(), tree_inputs.training_table(X)
        validate_data(self, X, y, skip_check_array=True)
        target = self._fit_target(_target_name(y, table), _one_for_each_row(y, table))
        table = replace(table, columns=(*table.columns, target))
        with advising_no_options():
            dataset = dataset_of(table, numeric=[target.name] if target.ordered else [])
            params = asked.for_dataset(dataset)
            tree = fit(dataset, params)
        model = Model(
            tree=tree,
            schema=Schema.of(dataset.table, Options()),
            target=target.name,
            params=asked,
            holdout=None,
            preset=str(params.preset),
            origin=Origin("X", _checksum(table)),
        )
        self.model_ = _without_rows(model.counted_on(dataset))
        warn(map(without_options, dataset.table.notes))
        return self

    def explain(self, X: TableLike) -> pl.DataFrame:
        """Say why each row gets its prediction.

        Parameters
        ----------
        X : frame, array or list of rows
            As for `predict`.

        Returns
        -------
        A row for each of `X`, with its `prediction`, `why` (the rule that decided) and `segment`. A
        classifier adds that prediction's `probability` and, for up to ten classes, `p_CLASS` for each.
        """
        distinct, places = self._batch(X).distinct()
        return distinct.columns(why=True)[places]

    def segments(self, X: TableLike | None = None, y: ColumnLike | None = None) -> pl.DataFrame:
        """List the leaves, from the highest rate or mean.

        Parameters
        ----------
        X, y : optional
            Held-out rows and their targets. They add each leaf's rows and its rate or mean among them.

        Returns
        -------
        A row for each leaf, with its `segment` number, its `rule`, its training `rows` and their `share`, its
        `rate` or `mean`, that figure's 95% interval from `low` to `high`, and its `lift`.
        """
        check_is_fitted(self)
        if (X is None) != (y is None):
            raise UserError("give both X and y, or neither")
        held = None if X is None else self._test_set(X, y)
        records = [each.record() for each in segments(self.model_.tree, held)]
        frame = pl.DataFrame(records, infer_schema_length=None)
        return frame if held else frame.drop("^held_out_.*$")

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the gain in the whole tree."""
        check_is_fitted(self)
        shares = dict(importance(self.model_.tree, self.model_.params.criterion))
        return np.array([shares.get(name, 0.0) for name in tree_inputs.feature_names(self.model_)])

    def export(self, format: str = "text", *, returns: str | None = None, dialect: str | None = None) -> str:
        """Give the tree as text, code or a picture. Code that could not match `predict` is refused.

        Parameters
        ----------
        format : {"text", "rules", "python", "sql", "dot", "svg"}, default "text"
        returns : {"label", "probability", "segment"}, optional
            What Python or SQL gives for a row. The default is the label, or a regression tree's mean.
        dialect : {"sqlite", "duckdb", "postgres", "mysql"}, optional
            The database that is to run the SQL. The default is SQLite.
        """
        check_is_fitted(self)
        with advising_no_options():
            return "\n".join(exported(self.model_, format, returns, dialect)) + "\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file that `whyso.load`, `whyso predict` and the app read.

        Parameters
        ----------
        path : str or path
            A file that is there already is replaced only if it holds a model.
        """
        check_is_fitted(self)
        save_file(Path(path), model_text(self.model_))

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, str]:
        """A notebook prefers HTML to SVG, so the drawing takes the place of scikit-learn's diagram."""
        bundle: dict[str, str] = super()._repr_mimebundle_(**kwargs)
        if "text/html" in bundle and self.__sklearn_is_fitted__():
            svg = "\n".join(picture_lines(top_of(self.model_.tree), self.model_.target))
            bundle |= {"text/html": f'<div style="overflow-x: auto">{svg}</div>', "image/svg+xml": svg}
        return bundle

    def _repr_html_(self) -> str | None:
        return self._repr_mimebundle_().get("text/html")

    def _target(self, name: str, y: Array) -> Column:
        raise NotImplementedError

    def _fit_target(self, name: str, y: Array) -> Column:
        """As `_target`, and keeps what `predict` needs to know of it."""
        return self._target(name, y)

    def _tree_params(self) -> TreeParams:
        given = self.get_params()
        for name, value in given.items():
            if isinstance(value, np.generic):  # from a search over a NumPy range; JSON cannot hold it
                given[name] = value.item()
        if given.get("positive") is not None:
            given["positive"] = tree_inputs.class_label(given["positive"])
        if isinstance(given.get("cost"), tuple | list):
            given["cost"] = ":".join(map(str, given["cost"]))
        return TreeParams(**given)

    def _batch(self, X: TableLike) -> Batch:
        check_is_fitted(self)
        has_names = hasattr(X, "columns") and all(isinstance(name, str) for name in X.columns)
        by_name = has_names and hasattr(self, "feature_names_in_")
        with advising_no_options():
            table = tree_inputs.table_for(self.model_, X, by_name, type(self).__name__)
        warn(map(without_options, table.notes))
        return Batch(self.model_.tree, table)

    def _test_set(self, X: TableLike, y: ColumnLike) -> TestSet:
        table, name = self._batch(X).table, self.model_.target_column.name
        target = self._target(name, _one_for_each_row(y, table))
        labelled = replace(table, columns=(*table.columns, target))
        return TestSet.matching(labelled, name, name, self.model_.classes)


class TreeClassifier(ClassifierMixin, TreeEstimator):  # type: ignore[misc]
    """A decision tree that takes words, dates and gaps as they are, and can say why.

    Parameters
    ----------
    preset : {"auto", "c45", "cart", "id3", "random"}, default "auto"
        `auto` grows the small tree that best predicts unseen rows. `c45` is Weka's J48, `id3` is the
        textbook's unpruned tree, `cart` is the same with two-way splits, and `random`
        splits on attributes that it draws.
    criterion : {"gain", "ratio", "gini"}, default "gain"
        What ranks the splits: information gain, the gain ratio or the Gini index.
    seed : int, default 0
        The seed for all that is drawn.
    max_leaves : int, optional
        Grow the best tree with at most this many leaves.
    max_depth : int, optional
        The most splits on the way to a leaf.
    min_leaf : int, optional
        The fewest rows in a leaf. The default is the preset's.
    confidence : float, optional
        For `c45`: a lower one prunes more. The default is 0.25.
    unpruned : bool, default False
        For `c45`: do not prune.
    balance : bool, default False
        Weigh the classes equally in choosing splits and labels. Probabilities stay the real rates.
    positive : a class, optional
        The class whose rate matters. Of two, the default is yes, true or 1, or else the rarer.
    threshold : float, optional
        Of two classes, answer the positive one from this probability. The default is one half.
    cost : (float, float) or "FP:FN", optional
        The costs of a false positive and a false negative, which set the threshold.

    Attributes
    ----------
    classes_ : array
        The classes, sorted.
    feature_importances_ : array
        Each feature's share of the gain in the whole tree.
    n_features_in_, feature_names_in_
        The number of columns in `fit`, and their names if they had any.
    """

    def __init__(
        self,
        preset: str = "auto",
        *,
        criterion: str = "gain",
        seed: int = 0,
        max_leaves: int | None = None,
        max_depth: int | None = None,
        min_leaf: int | None = None,
        confidence: float | None = None,
        unpruned: bool = False,
        balance: bool = False,
        positive: str | float | None = None,
        threshold: float | None = None,
        cost: str | tuple[float, float] | None = None,
    ) -> None:
        self.preset = preset
        self.criterion = criterion
        self.seed = seed
        self.max_leaves = max_leaves
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.confidence = confidence
        self.unpruned = unpruned
        self.balance = balance
        self.positive = positive
        self.threshold = threshold
        self.cost = cost

    def predict(self, X: TableLike) -> Array:
        """Give each row's class.

        Parameters
        ----------
        X : pandas or Polars frame, NumPy array or list of rows
            Named columns are matched by name, in any order, and others by position.
        """
        codes = self._batch(X).classes
        return np.asarray(self.classes_[self._sorted_places][codes])

    def predict_proba(self, X: TableLike) -> Floats:
        """Give each row's probability of each of `classes_`.

        Parameters
        ----------
        X : frame, array or list of rows
            As for `predict`.
        """
        return self._batch(X).probabilities[:, np.argsort(self._sorted_places)]

    def _target(self, name: str, y: Array) -> Column:
        return tree_inputs.class_column(name, y)[0]

    def _fit_target(self, name: str, y: Array) -> Column:
        target, classes = tree_inputs.class_column(name, y)
        self._set_classes(classes)
        return target

    def _set_classes(self, classes: Array) -> None:
        """The model has its classes in the order first seen, and scikit-learn wants them sorted."""
        self.classes_, self._sorted_places = np.unique(classes, return_inverse=True)


class TreeRegressor(RegressorMixin, TreeEstimator):  # type: ignore[misc]
    """A regression tree, whose leaves predict their means. It takes words, dates and gaps as they are.

    Parameters
    ----------
    preset : {"auto", "cart", "id3", "random"}, default "auto"
        `auto` grows the small tree that best predicts unseen rows. `id3` and `cart` do not prune, and
        `random` splits on attributes that it draws.
    criterion : {"gain"}, default "gain"
        What ranks the splits. For numbers, the gain is the fall in variance.
    seed : int, default 0
        The seed for all that is drawn.
    max_leaves : int, optional
        Grow the best tree with at most this many leaves.
    max_depth : int, optional
        The most splits on the way to a leaf.
    min_leaf : int, optional
        The fewest rows in a leaf. The default is the preset's.

    Attributes
    ----------
    feature_importances_ : array
        Each feature's share of the gain in the whole tree.
    n_features_in_, feature_names_in_
        The number of columns in `fit`, and their names if they had any.
    """

    def __init__(
        self,
        preset: str = "auto",
        *,
        criterion: str = "gain",
        seed: int = 0,
        max_leaves: int | None = None,
        max_depth: int | None = None,
        min_leaf: int | None = None,
    ) -> None:
        self.preset = preset
        self.criterion = criterion
        self.seed = seed
        self.max_leaves = max_leaves
        self.max_depth = max_depth
        self.min_leaf = min_leaf

    def predict(self, X: TableLike) -> Floats:
        """Give each row's number.

        Parameters
        ----------
        X : pandas or Polars frame, NumPy array or list of rows
            Named columns are matched by name, in any order, and others by position.
        """
        return self._batch(X).numbers

    def _target(self, name: str, y: Array) -> Column:
        return tree_inputs.number_column(name, y)


def estimator_of(model: Model) -> TreeClassifier | TreeRegressor:
    """A fitted estimator around a saved model."""
    estimator: TreeClassifier | TreeRegressor
    if model.tree.numeric:
        estimator = TreeRegressor(**model.grown_with.given())
    else:
        estimator = TreeClassifier(**model.grown_with.given())
        estimator._set_classes(tree_inputs.classes_of(model))
    names = tree_inputs.feature_names(model)
    estimator.model_ = model
    estimator.n_features_in_, estimator.feature_names_in_ = len(names), np.array(names, object)
    return estimator


def _target_name(y: ColumnLike, table: Table) -> str:
    name = getattr(y, "name", None)
    if not (name and isinstance(name, str)):
        name = "label"
    return distinct_names([*table.names, name])[-1]


def _one_for_each_row(y: ColumnLike, table: Table) -> Array:
    values: Array = np.asarray(y)
    if values.ndim != 1:
        values = column_or_1d(values, warn=True)
    if len(values) != len(table):
        raise UserError(f"X has {len(table):,} rows, but y has {len(values):,}")
    return values


def _without_rows(model: Model) -> Model:
    """A fitted tree refers to the training columns, and an estimator must not keep their rows."""
    attributes = tuple(replace(column, data=column.data[:0].copy()) for column in model.tree.attributes)
    return replace(model, tree=replace(model.tree, attributes=attributes))


def _checksum(table: Table) -> str:
    digest = hashlib.sha256()
    for column in table.columns:
        digest.update(ascii((column.name, column.values)).encode())
        digest.update(np.ascontiguousarray(column.data).data)
    return digest.hexdigest()
