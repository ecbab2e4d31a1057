"""Parquet."""

import json
from collections.abc import Iterator

import polars as pl

from whyso import limits
from whyso.errors import UserError
from whyso.reading.context import ReadContext
from whyso.reading.formats.intake import BYTES_PER_CELL, FrameRows, load_rows
from whyso.reading.header import distinct_names
from whyso.reading.sheet import LINE, Sheet
from whyso.reading.sources import Source

MAGIC = b"PAR1"
BLOCK_CELLS = 500_000
PANDAS_INDEX = "__index_level_"


def claims(start: bytes, suffix: str) -> bool:
    return start.startswith(MAGIC) and (suffix in (".parquet", ".pq") or b"\0" in start)


def read(source: Source, context: ReadContext) -> Sheet:
    name = source.name
    try:
        path = source.plain_file
        scan = pl.scan_parquet(
            path.absolute() if path else source.read(), glob=False, hive_partitioning=False
        )
        given = [cells.name for cells in _flattened(pl.DataFrame(schema=scan.collect_schema()))]
        count, seen = scan.select(pl.len()).collect().item(), 0
        limits.require_width(len(given), name)
        if not context.options.sample:
            limits.require_size(count * len(given) * 8, name)
            limits.require_memory(count * len(given) * 2 * BYTES_PER_CELL, f"{name}: reading it", count)
        given = ["" if each.startswith(PANDAS_INDEX) else each.strip() for each in given]
        names = distinct_names(given)

        def runs() -> Iterator[FrameRows]:
            nonlocal seen
            for frame in scan.collect_batches(chunk_size=max(BLOCK_CELLS // len(names), 500)):
                columns = [cells.alias(each) for each, cells in zip(names, _flattened(frame), strict=True)]
                lines = pl.int_range(seen + 1, seen + len(frame) + 1, eager=True).alias(LINE)
                seen += len(frame)
                yield FrameRows(pl.DataFrame([*columns, lines]))

        loaded = load_rows(runs() if count and names else (), name, context, lambda: seen / count)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise UserError(f"{name}: not Parquet that can be read: it is damaged or cut short") from None
    blocks = tuple(run.block(_as_cells) for run in loaded.runs)
    unnamed = frozenset(each for each, cell in zip(names, given, strict=True) if not cell)
    return loaded.noted_on(Sheet(name, names, blocks, unnamed=unnamed, format="Parquet"))


def _flattened(frame: pl.DataFrame, prefix: str = "") -> Iterator[pl.Series]:
    """The fields of a struct become columns such as `address.city`.

    pandas stores its index last, where it would be taken for the target.
    """
    for cells in sorted(frame, key=lambda cells: not cells.name.startswith(PANDAS_INDEX)):
        if isinstance(cells.dtype, pl.Struct):
            yield from _flattened(cells.struct.unnest(), f"{prefix}{cells.name}.")
        else:
            yield cells.alias(prefix + cells.name)


def _as_cells(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(
        [cells if cells.name == LINE else _spelled(cells.alias("")).alias(cells.name) for cells in frame]
    )


def _spelled(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested():
        lists = (each and json.dumps(each, default=str, ensure_ascii=False) for each in cells.to_list())
        return pl.Series(cells.name, [each or None for each in lists], pl.String)
    if cells.dtype == pl.Binary:
        try:
            return cells.cast(pl.String)  # older writers store text this way
        except pl.exceptions.PolarsError:
            return cells.bin.encode("hex")
    if isinstance(cells.dtype, pl.Duration):
        return (cells.dt.total_microseconds() / 1e6).cast(pl.String)
    if isinstance(cells.dtype, pl.Time):
        return cells.dt.to_string("%H:%M:%S%.f")
    return cells.cast(pl.String)
