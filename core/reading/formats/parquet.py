"""Parquet: a file, or a folder of them whose subfolders name the values of more columns."""

import base64
import binascii
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from json import JSONDecodeError
from typing import Any
from urllib.parse import unquote

import polars as pl

from whyso import limits
from whyso.errors import UserError
from whyso.reading.context import ReadContext
from whyso.reading.formats.pandas_types import unwrapped
from whyso.reading.formats.typed import BLOCK_CELLS, sheet_of_frames
from whyso.reading.sheet import Sheet
from whyso.reading.sources import Source
from whyso.tables.frames import spelled

SUFFIXES = (".parquet", ".pq", ".parq")
DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, binascii.Error, JSONDecodeError)
NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def claims(start: bytes, suffix: str) -> bool:
    return start.startswith(b"PAR1") and (suffix in SUFFIXES or b"\0" in start)


def is_folder(source: Source) -> bool:
    """Whether it is a folder of Parquet files."""
    return source.is_folder and bool(_parts(source))


def read(source: Source, context: ReadContext) -> Sheet:
    name, parts = source.name, _parts(source) if source.is_folder else [source]
    try:
        scans = [_scan(part) for part in parts]
        count = sum(scan.select(pl.len()).collect().item() for scan, _ in scans)
        width = max(len(scans[0][0].collect_schema()), 1)
        if not context.options.sample:
            limits.require_size(count * width * 8, name)

        def frames() -> Iterator[pl.DataFrame]:
            for part, (scan, pandas) in zip(parts, scans, strict=True):
                seen = 0
                for frame in scan.collect_batches(chunk_size=max(BLOCK_CELLS // width, 500)):
                    rows = len(frame)
                    leading = [*_partitions(part, source, rows), *_named_range(pandas, seen, rows)]
                    yield _restored(frame, leading, pandas)
                    seen += rows

        return replace(sheet_of_frames(name, frames(), context, lambda rows: rows / count), format="Parquet")
    except DAMAGE as error:
        if "_interval" in str(error):
            raise UserError(f"{name}: whyso does not read SQL's INTERVAL type; save it as seconds") from None
        raise UserError(f"{name}: not Parquet that can be read: it is damaged or cut short") from None


def _parts(folder: Source) -> list[Source]:
    """Hive gives its files no suffix."""
    files = folder.files()
    parts = [each for each in files if each.suffix in SUFFIXES]
    return parts or (files if files and not files[0].suffix and claims(files[0].start(), "") else [])


def _scan(source: Source) -> tuple[pl.LazyFrame, dict[str, Any]]:
    """Its rows, and what pandas wrote about them."""
    data = path.absolute() if (path := source.plain_file) else source.read()
    stated = pl.read_parquet_metadata(data)
    # Polars refuses a zone such as +05:30. Moments are stored in UTC, so the zone's name can change alone.
    arrow = base64.b64decode(stated.get("ARROW:schema", ""))
    if (in_utc := re.sub(rb"(?<=\x06\0\0\0)[-+]\d\d:\d\d(?=\0)", b"+00:00", arrow)) != arrow:
        data = source.read().replace(base64.b64encode(arrow), base64.b64encode(in_utc))
    return pl.scan_parquet(data, glob=False, hive_partitioning=False), json.loads(stated.get("pandas", "{}"))


def _partitions(part: Source, folder: Source, rows: int) -> Iterator[pl.Series]:
    """The columns that a path such as `year=2026/town=Ayr` states."""
    for step in part.path.relative_to(folder.path).parts[:-1] if part.path and folder.path else ():
        key, equals, value = map(unquote, step.partition("="))
        if equals:
            cell = None if value == NO_PARTITION else value
            yield pl.repeat(cell, rows, dtype=pl.String, eager=True).alias(key)


def _named_range(pandas: Mapping[str, Any], seen: int, rows: int) -> Iterator[pl.Series]:
    """Of an index in even steps, such as years, pandas stores only the name and the steps."""
    for index in pandas.get("index_columns", ()):
        if isinstance(index, dict) and index.get("name"):
            steps = pl.int_range(seen, seen + rows, eager=True)
            yield (index["start"] + steps * index["step"]).alias(str(index["name"]))


def _restored(frame: pl.DataFrame, leading: list[pl.Series], pandas: Mapping[str, Any]) -> pl.DataFrame:
    """pandas stores its index last, in the place of a target, and categories of numbers as numbers."""
    index = pandas.get("index_columns", ())
    stated = pandas.get("columns", ())
    categories = {each.get("field_name") for each in stated if each["pandas_type"] == "categorical"}
    categories -= {cells.name for cells in frame if cells.dtype == pl.Categorical}
    columns = [spelled(c).cast(pl.Categorical) if c.name in categories else c for c in map(unwrapped, frame)]
    columns.sort(key=lambda cells: cells.name not in index and not cells.name.startswith("__index_level_"))
    leading = [cells for cells in leading if cells.name not in frame.columns]
    return pl.DataFrame([*leading, *(flat for cells in columns for flat in _flattened(cells))])


def _flattened(cells: pl.Series) -> Iterator[pl.Series]:
    """The fields of a struct become columns such as `address.city`."""
    if not isinstance(cells.dtype, pl.Struct):
        yield cells
        return
    for inner in cells.struct.unnest():
        yield from _flattened(unwrapped(inner).alias(f"{cells.name}.{inner.name}"))
