"""New ratings files: a copy with the edits in it, or an empty grid. Each is one CSV that needs no options."""

import numpy as np
import polars as pl

from core.ratings.matrix import Matrix
from core.ratings.ratings import Ratings
from core.ratings.scale import Scale, find_scale
from core.tables.numbers import show_number
from core.tables.writing import csv_text

MOST_GRID_CELLS = 1_000_000


def empty_grid(scale: str) -> str:
    return f"user({scale})\n"


def as_csv(ratings: Ratings, as_grid: bool, zero_is_rating: bool) -> str:
    """A grid if asked for and if one can hold these ratings, or else a rating a row."""
    matrix = ratings.flattened()
    present = np.unique(matrix.by_user.data)
    spellings = pl.Series([show_number(each) for each in present.tolist()], dtype=pl.String)
    cells = spellings.gather(present.searchsorted(matrix.by_user.data))
    stated = _stated(matrix.scale, find_scale(present, None, zero_is_rating), bool(len(present)))
    plain = matrix.items.labels == matrix.items.names and 0 not in present
    if as_grid and plain and len(matrix.users) * len(matrix.items) <= MOST_GRID_CELLS:
        return _grid(
            matrix, cells, f"user({matrix.scale})" if "user" in matrix.items.index else "user" + stated
        )
    return _long(matrix, cells, stated)


def _stated(scale: Scale, found: Scale, any_rating: bool) -> str:
    return "" if any_rating and str(found) == str(scale) else f"({scale})"


def _grid(matrix: Matrix, cells: pl.Series, corner: str) -> str:
    user, item, _ = matrix.triples()
    height = len(matrix.users)
    empty = pl.repeat(None, height * len(matrix.items), dtype=pl.String, eager=True)
    filled = empty.scatter(item.astype(np.int64) * height + user, cells) if len(cells) else empty
    columns = {name: filled.slice(i * height, height) for i, name in enumerate(matrix.items.names)}
    return csv_text(pl.DataFrame({corner: pl.Series(matrix.users.names, dtype=pl.String), **columns}))


def _long(matrix: Matrix, cells: pl.Series, stated: str) -> str:
    user, item, _ = matrix.triples()
    users = pl.DataFrame({"user": matrix.users.names}, {"user": pl.String})
    items = pl.DataFrame({"item": matrix.items.names}, {"item": pl.String})
    if matrix.items.labels != matrix.items.names:
        items = items.with_columns(title=pl.Series(matrix.items.labels))
    rated = users[user].hstack(items[item]).hstack([cells.alias("rating" + stated)])
    # A row without a rating keeps a name that has none.
    idle = (
        users.filter(np.diff(matrix.by_user.indptr) == 0),
        items.filter(np.diff(matrix.by_item.indptr) == 0),
    )
    return csv_text(pl.concat([rated, *idle], how="diagonal"))
