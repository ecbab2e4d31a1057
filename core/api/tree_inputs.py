"""An estimator's `X` and `y` as the tables and columns that a tree takes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from whyso.api.inputs import TableLike, as_frame, as_series, named_columns
from whyso.arrays import Array, Floats, first_seen
from whyso.errors import UserError, listing
from whyso.progress import in_parallel
from whyso.reading.frames import table_like, table_of
from whyso.tables.frames import BOOLEAN
from whyso.tables.numbers import EXACT_WHOLE, parse_number, show_number
from whyso.tables.table import Column, Table
from whyso.trees.model import Model

BLOCK_ROWS = 8192
FORM_OF_KIND = {"b": BOOLEAN, "i": ".", "u": ".", "f": "."}  # so that `load` gives classes of the same type


def training_table(X: TableLike) -> Table:
    if _is_number_matrix(X):
        table = _number_table(X, [f"col{i}" for i in range(X.shape[1])])
        if table is not None:
            return table
    table = table_of(as_frame(X), "X")
    if left_out := [column.name for column in table.columns if not column.usable]:
        return table.noting(
            f"trees leave out names, ids and prose: {listing(left_out)} (a category stays in)"
        )
    return table


def table_for(model: Model, X: TableLike, by_name: bool, estimator: str) -> Table:
    """Only the columns that the tree uses, each read as it was in training."""
    used, features = [model.tree.attributes[each] for each in model.tree.used], feature_names(model)
    names = [column.name for column in used]
    as_they_are = not model.schema.replacements() and all(c.kind == "numeric" and c.form == "." for c in used)
    if as_they_are and _is_number_matrix(X) and X.shape[1] == len(features):
        views = dict(zip(features, X.astype(np.float64, copy=False).T, strict=True))
        if not np.isinf(X).any():
            return _table_of_numbers({name: views[name] for name in names}, len(X))

    columns = named_columns(X)
    if not by_name:
        if len(columns) != len(features):  # scikit-learn's checks ask for these very words
            raise UserError(
                f"X has {len(columns)} features, but {estimator} is expecting "
                f"{len(features)} features as input"
            )
        columns = dict(zip(features, columns.values(), strict=True))
    if absent := [name for name in names if name not in columns]:
        raise UserError(f"X: the tree needs {listing(absent)}, but it has {listing([*columns])}")
    frame = pl.DataFrame([as_series(columns[name]).alias(name) for name in names])
    table = table_like(frame, replace(model.schema, columns=tuple(used)), "X")
    return table.view(np.arange(len(next(iter(columns.values()), ()))))  # a single leaf uses no column


def feature_names(model: Model) -> list[str]:
    target = model.target_column
    return [column.name for column in model.schema.columns if column is not target]


def class_column(name: str, y: Array) -> tuple[Column, Array]:
    """The target, and its classes in the column's order and with the type that `y` has."""
    codes = np.full(len(y), -1, np.int32)
    if y.dtype.kind in "biuf":
        is_known = np.isfinite(y)
    elif (cells := as_series(y)).dtype == pl.String:  # NumPy is slow to sort words
        words = cells.drop_nulls().unique(maintain_order=True)
        codes[:] = cells.cast(pl.Enum(words)).to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
        return Column(name, "nominal", codes, tuple(words)), np.array(words.to_list(), y.dtype)
    else:
        present = cells.is_finite().fill_null(False) if cells.dtype.is_float() else cells.is_not_null()
        is_known = present.to_numpy()
    known = y[is_known]
    if known.dtype == object:
        known = np.array(known.tolist())
    if known.dtype.kind == "f" and (known % 1).any():
        raise UserError("y is continuous, but a classifier needs classes; `TreeRegressor` predicts numbers")
    classes = first_seen(known)
    order = np.argsort(classes)
    codes[is_known] = order[classes[order].searchsorted(known)]
    labels = tuple(map(class_label, classes.tolist()))
    return Column(name, "nominal", codes, labels, form=FORM_OF_KIND.get(known.dtype.kind, "")), classes


def number_column(name: str, y: Array) -> Column:
    cells = as_series(y)
    if not (cells.dtype.is_numeric() or cells.dtype == pl.Boolean):
        raise UserError("y must hold numbers; `TreeClassifier` predicts classes")
    return Column(name, "numeric", cells.cast(pl.Float64).to_numpy(writable=True), form=".")


def class_label(value: object) -> str:
    return show_number(value) if isinstance(value, float) else str(value)


def classes_of(model: Model) -> Array:
    """A saved model's labels, as numbers or truth values if its target held those."""
    labels, target = model.tree.counts.classes, model.target_column
    if target.form == BOOLEAN:
        return np.array([label.lower() == "true" for label in labels])
    numbers = [parse_number(label) for label in labels]
    if not (target.ordered or target.form) or None in numbers:
        return np.array(labels, object)
    values = np.array(numbers)
    return values if (values % 1).any() else values.astype(np.int64)


def _is_number_matrix(X: Any) -> bool:
    """Not of float32, whose values the reader takes by their shortest spelling."""
    if type(X) is not np.ndarray or X.ndim != 2 or not X.size:
        return False
    return X.dtype == np.float64 or X.dtype.kind in "iu"


def _number_table(matrix: Array, names: Sequence[str]) -> Table | None:
    """The quick way, with no data frame between. `None` if a number is infinite or too large to be exact."""
    data = np.empty(matrix.shape[::-1])

    def transpose(first: int) -> bool:
        """A block of rows, which stays in the processor's cache. Returns whether its numbers are exact."""
        block = matrix[first : first + BLOCK_ROWS] + 0.0  # -0.0 becomes 0.0
        data[:, first : first + BLOCK_ROWS] = block.T
        return bool(np.fmax.reduce(np.abs(block, out=block), None, initial=0) < EXACT_WHOLE)

    firsts = range(0, len(matrix), BLOCK_ROWS)
    if not all(map(transpose, firsts) if len(firsts) == 1 else in_parallel(transpose, firsts)):
        return None
    return _table_of_numbers(dict(zip(names, data, strict=True)), len(matrix))


def _table_of_numbers(columns: dict[str, Floats], rows: int) -> Table:
    return Table(
        "X", tuple(Column(name, "numeric", data, form=".") for name, data in columns.items()), np.arange(rows)
    )
