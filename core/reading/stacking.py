"""Rows from several parts or files as one sheet: their common types, and equal shares of each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from whyso.arrays import Ints, Mask
from whyso.errors import UserError, listing
from whyso.options import Options
from whyso.reading.scan import decimals_in
from whyso.reading.sheet import LINE, Sheet
from whyso.tables.frames import among_text
from whyso.tables.numbers import with_decimal_points

KEPT_TYPES = (pl.Boolean, pl.Categorical, pl.Enum, pl.Date, pl.Datetime, pl.Duration)  # besides numbers


def common_types(schemas: Iterable[Mapping[str, pl.DataType]]) -> dict[str, pl.DataType]:
    """For each column that is not text, a type that holds its cells from all these schemas."""
    found: dict[str, set[pl.DataType]] = {}
    for schema in schemas:
        for name, dtype in schema.items():
            found.setdefault(name, set()).add(dtype)
    types: dict[str, pl.DataType] = {}
    for name, (first, *others) in found.items():
        if not others and (first.is_numeric() or first in KEPT_TYPES):
            types[name] = first
        elif all(each.is_numeric() for each in (first, *others)):
            types[name] = pl.Int128() if all(each.is_integer() for each in (first, *others)) else pl.Float64()
        elif all(each in (pl.Date, pl.Datetime) for each in (first, *others)):
            types[name] = pl.Datetime("us")
    return types


def stack(sheets: Sequence[Sheet], options: Options | None = None) -> Sheet:
    """The rows of several sheets, with columns matched by name in any order and letter case."""
    first, *others = sheets
    if not others:
        return first
    options, spelling = options or Options(), {name.casefold(): name for name in first.names}
    share, known, parts = min(sheet.share for sheet in sheets), set(first.names), []
    for sheet in sheets:
        if sheet.share > share:  # or a small file would outweigh a large one in a sample
            sheet = sheet.then(
                lambda frame: frame.filter(drawn(frame[LINE].to_numpy(), share, options.sample_seed))
            )
        names = [name if name in known else spelling.get(name.casefold(), name) for name in sheet.names]
        if (odd := sorted(set(names) ^ known)) or len(set(names)) < len(names):
            fault = f"only one has {listing(odd)}" if odd else "their columns differ"
            raise UserError(f"{sheet.name} and {first.name} cannot be stacked: {fault}")
        parts.append(sheet.renamed(names))
    marks = [] if options.decimal else [*map(decimals_in, parts)]
    if {"."} in marks:  # or a cell such as 1.250 would be read by another file's mark
        parts = [_with_points(part) if own == {","} else part for part, own in zip(parts, marks, strict=True)]
    types = common_types({name: each.types.get(name, pl.String()) for name in each.names} for each in parts)

    def retyped(cells: pl.Series) -> pl.Series:
        dtype = types.get(cells.name)
        return cells.cast(dtype, strict=False) if dtype else among_text(cells, options.decimal)

    parts = [part if part.types == types else part.each_column(retyped) for part in parts]
    return replace(
        first,
        name=f"{first.name} +{len(others)}",
        blocks=tuple(block for part in parts for block in part.blocks),
        notes=tuple(f"{sheet.name}: {note}" for sheet in sheets for note in sheet.notes),
        dialect=None,
        share=share,
        types=types,
        missing=first.missing or others[-1].missing,
    )


def _with_points(sheet: Sheet) -> Sheet:
    return sheet.each_column(lambda cells: with_decimal_points(cells) if cells.dtype == pl.String else cells)


def drawn(lines: Ints, share: float, seed: int | None = None) -> Mask:
    """A random share of rows, by a hash of their lines (SplitMix64), so that smaller shares nest."""
    keys = (lines.astype(np.uint64) + np.uint64(((seed or 0) << 40) % 2**64)) * 0x9E3779B97F4A7C15
    keys = (keys ^ (keys >> 30)) * 0xBF58476D1CE4E5B9
    keys = (keys ^ (keys >> 27)) * 0x94D049BB133111EB
    return np.asarray(keys >> 11 < share * 2**53)
