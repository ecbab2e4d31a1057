"""pandas, Polars and NumPy inputs as Polars, with their types. It imports neither pandas nor PyArrow."""

from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import issparse
from sklearn.utils import check_array

from whyso.errors import UserError
from whyso.reading.header import distinct_names
from whyso.tables.frames import series_of


def as_frame(cells: Any) -> pl.DataFrame:
    """Columns that have no names are called col0, col1 and so on, as in a file with no header."""
    if isinstance(cells, pl.DataFrame):
        return cells
    if hasattr(cells, "iloc") and cells.ndim == 2:
        names = [name if isinstance(name, str) else "" for name in cells.columns]
        columns = [column for _, column in cells.items()]
    else:
        if not issparse(cells):  # which `check_array` refuses by name
            cells = np.asarray(cells, dtype=object if isinstance(cells, list | tuple) else None)
        columns = [*check_array(cells, dtype=None, ensure_all_finite=False).T]
        names = [""] * len(columns)
    return pl.DataFrame([*map(pl.Series.alias, map(as_series, columns), distinct_names(names))])


def as_series(cells: Any) -> pl.Series:
    if isinstance(cells, pl.Series):
        return cells
    if hasattr(cells, "iloc"):
        return _from_pandas(cells)
    if cells.dtype.kind == "c":
        raise UserError("Complex data not supported")
    if cells.dtype.kind in "mM":
        return pl.Series(cells.astype(f"{cells.dtype.kind}8[us]"))
    if cells.dtype.kind in "biuf":
        return pl.Series(np.ascontiguousarray(cells))
    values = [
        None if _is_gap(cell) else cell.item() if isinstance(cell, np.generic) else cell
        for cell in cells.tolist()
    ]
    return series_of(values)


def _from_pandas(cells: Any) -> pl.Series:
    if cells.dtype == "category":
        names = pl.Series([*map(str, cells.cat.categories), None], dtype=pl.Categorical)
        return names.gather(cells.cat.codes.to_numpy(np.int64))
    if cells.dtype.kind == "M" and getattr(cells.dtype, "tz", None):
        cells = cells.dt.tz_convert(None)  # to UTC
    if isinstance(cells.dtype, np.dtype):
        return as_series(cells.to_numpy())
    return as_series(cells.to_numpy(object, na_value=None))


def _is_gap(cell: Any) -> bool:
    """None, or NaN, NaT or NA, none of which equals itself."""
    same = cell == cell
    return cell is None or not (same is True or same is np.True_)
