"""`whyso.TreeClassifier` and `whyso.load`."""

import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from whyso.api.inputs import as_frame, as_series
from whyso.api.reading import warn
from whyso.arrays import Array, Floats, first_seen
from whyso.errors import UserError, listing, not_found
from whyso.options import Options
from whyso.reading.frames import table_like, table_of
from whyso.reading.header import distinct_names
from whyso.store import write_atomically
from whyso.tables.dataset import Dataset, dataset_of
from whyso.tables.frames import BOOLEAN
from whyso.tables.numbers import parse_number, show_number
from whyso.tables.schema import Schema
from whyso.tables.table import Column
from whyso.trees.batch import Batch
from whyso.trees.export import FORMATS, exported
from whyso.trees.fit import fit
from whyso.trees.model import Model
from whyso.trees.params import TreeParams
from whyso.workspace.tree_files import load_model

FORM_OF_KIND = {"b": BOOLEAN, "i": ".", "u": ".", "f": "."}  # so that `load` gives classes of the same type


class TreeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A decision tree that takes words, dates and gaps as they are, and can say why.

    The parameters are the options of `whyso tree`. `X` is a pandas or Polars frame, a NumPy array or a list
    of rows. After `fit`, `classes_` holds the sorted classes.
    """

    def __init__(
        self,
        preset: str = "auto",
        *,
        criterion: str = "gain",
        seed: int = 0,
        max_depth: int | None = None,
        min_leaf: int = 1,
        balance: bool = False,
    ) -> None:
        self.preset = preset
        self.criterion = criterion
        self.seed = seed
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.balance = balance

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Grow the tree. Rows with no class are left out."""
        # A search over a NumPy range passes NumPy's numbers, which JSON cannot hold.
        params = TreeParams(
            **{k: v.item() if isinstance(v, np.generic) else v for k, v in self.get_params().items()}
        )
        frame = as_frame(X)
        validate_data(self, X, y, skip_check_array=True)
        dataset, classes = _dataset(frame, y)
        tree, schema = fit(dataset, params), Schema.of(dataset.table, Options())
        # The fitted tree refers to the training columns, and the estimator must not keep their rows.
        bare = {column.name: column for column in schema.columns}
        tree = replace(tree, attributes=tuple(bare[column.name] for column in tree.attributes))
        warn(dataset.table.notes)
        return self._use(Model(tree, schema, dataset.target.name, params, None), classes)

    def predict(self, X: Any) -> Array:
        """Each row's class."""
        batch = self._batch(X)
        return np.asarray(self.classes_[self._places[batch.tree.counts.majority[batch.nodes]]])

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of `classes_`."""
        batch = self._batch(X)
        nodes, node_of_row = np.unique(batch.nodes, return_inverse=True)
        by_node = np.zeros((len(nodes), len(self.classes_)))
        by_node[:, self._places] = [[*batch.tree.counts.probabilities(node).values()] for node in nodes]
        return by_node[node_of_row]

    def explain(self, X: Any) -> pl.DataFrame:
        """Each row's `prediction`, its `probability`, and `why`: the rule that decided."""
        return self._batch(X).columns(why=True)

    def export(self, format: str = "text") -> str:
        """The tree as `text`, `rules`, `python`, `sql` or `dot`."""
        check_is_fitted(self)
        if format not in FORMATS:
            raise not_found("`format`", format, FORMATS)
        return "\n".join(exported(self.model_, format)) + "\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file that `whyso.load` and `whyso predict` read."""
        check_is_fitted(self)
        write_atomically(Path(path), self.model_.dumps().encode())

    def _use(self, model: Model, classes: Array) -> Self:
        """`classes` are in the model's order."""
        self.model_ = model
        self.classes_, self._places = np.unique(classes, return_inverse=True)
        return self

    def _batch(self, X: Any) -> Batch:
        """Named columns are matched by name, in any order. Others go by position."""
        check_is_fitted(self)
        frame, schema = as_frame(X), self.model_.schema
        if not (_has_names(X) and hasattr(self, "feature_names_in_")):
            if frame.width != self.n_features_in_:
                raise UserError(
                    f"X has {frame.width} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input"
                )
            frame = frame.rename(dict(zip(frame.columns, _feature_names(self.model_), strict=True)))
        tree = self.model_.tree
        used = replace(schema, columns=tuple(tree.attributes[each] for each in tree.used))
        if absent := [column.name for column in used.columns if column.name not in frame.columns]:
            raise UserError(f"X: the tree needs {listing(absent)}, but it has {listing(frame.columns)}")
        table = table_like(frame, used, "X")
        warn(table.notes)
        return Batch(tree, table)


def load(path: str | os.PathLike[str]) -> TreeClassifier:
    """A fitted estimator, from a model file that the app, `whyso tree --save` or `save` wrote."""
    model = load_model(os.fspath(path))
    estimator, names = TreeClassifier(**asdict(model.params)), _feature_names(model)
    estimator.n_features_in_, estimator.feature_names_in_ = len(names), np.array(names, object)
    return estimator._use(model, _classes_of(model))


def _dataset(frame: pl.DataFrame, y: Any) -> tuple[Dataset, Array]:
    """Also the classes as `y` has them, in the order first seen."""
    name = getattr(y, "name", None)
    name = distinct_names([*frame.columns, name if isinstance(name, str) and name else "label"])[-1]
    labels = column_or_1d(np.asarray(y), warn=True)
    if len(labels) != len(frame):
        raise UserError(f"X has {len(frame):,} rows, but y has {len(labels):,}")
    cells = as_series(labels)
    known = (cells.is_finite() if cells.dtype.is_float() else cells.is_not_null()).fill_null(False).to_numpy()
    present = labels[known]
    if present.dtype == object and cells.dtype != pl.String:
        present = np.array(present.tolist())
    if present.dtype.kind == "f" and (present % 1).any():
        raise UserError("y is continuous, but a classifier needs classes")
    codes, classes = np.full(len(labels), -1, np.int32), first_seen(present)
    codes[known] = np.argsort(classes)[np.unique(present, return_inverse=True)[1]]
    spelled = [show_number(each) if isinstance(each, float) else str(each) for each in classes.tolist()]
    target = Column(name, "nominal", codes, tuple(spelled), form=FORM_OF_KIND.get(present.dtype.kind, ""))
    table = table_of(frame, "X")
    if left_out := [column.name for column in table.columns if not column.usable]:
        table = table.noting(
            f"trees leave out names, ids and prose: {listing(left_out)} (a category stays in)"
        )
    return dataset_of(replace(table, columns=(*table.columns, target))), classes


def _has_names(X: Any) -> bool:
    return hasattr(X, "columns") and all(isinstance(name, str) for name in X.columns)


def _target_column(model: Model) -> Column:
    by_name = {column.name: column for column in model.schema.columns}
    return by_name.get(model.target) or by_name[model.schema.target]


def _feature_names(model: Model) -> list[str]:
    target = _target_column(model)
    return [column.name for column in model.schema.columns if column is not target]


def _classes_of(model: Model) -> Array:
    """The model's labels, as numbers or truth values if its target held those."""
    labels, target = model.tree.counts.classes, _target_column(model)
    if target.form == BOOLEAN:
        return np.array([label.lower() == "true" for label in labels])
    numbers = [parse_number(label) for label in labels]
    if not (target.ordered or target.form) or None in numbers:
        return np.array(labels, object)
    values = np.array(numbers)
    return values if (values % 1).any() else values.astype(np.int64)
