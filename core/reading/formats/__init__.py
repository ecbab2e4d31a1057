"""One reader for each format: `read(source, context) -> Sheet`. A new format is one more file."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from whyso import limits
from whyso.errors import UserError, listing, plural
from whyso.reading.context import ReadContext
from whyso.reading.formats import arff, delimited, excel, jsonl, parquet, refused, sqlite, statistics
from whyso.reading.header import NO_HEADER, distinct_names
from whyso.reading.sheet import Sheet, with_label
from whyso.reading.sources import Source
from whyso.reading.stacking import stack

# Each has `claims(start, suffix)`; whatever none claims is delimited text.
FORMATS = (excel, parquet, sqlite, statistics, refused, arff, jsonl)
MARKUP = re.compile(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|table|\?xml)\b")


def is_text(source: Source) -> bool:
    """Whether it is plain or delimited text, and no other format."""
    return _reader(source) is delimited


def read_sheet(source: Source, context: ReadContext) -> Sheet:
    """With every cell as text."""
    return read_typed(source, context).as_text(context.options.decimal)


def read_typed(source: Source, context: ReadContext) -> Sheet:
    context.progress.report(f"Reading {source.name}")
    reader = _reader(source)
    if reader is delimited and MARKUP.match(source.start()):
        raise UserError(f"{source.name}: whyso does not read HTML or XML; save the table as CSV")
    if not context.options.sample:
        limits.require_size(source.size(), source.name)
    sheet: Sheet = reader.read(source, context)
    if not sheet.blocks:
        raise UserError(f"{source.name}: the table has no rows")
    sheet = renamed(sheet, context)
    return sheet if source.label is None else with_label(sheet, source.label)


def read_sheets(sources: Sequence[Source], context: ReadContext) -> Sheet:
    """Several files stacked, with the types that they have, before `map` and `missing`."""
    first = read_typed(sources[0], context)
    later = replace(context, expected=context.expected or [n for n in first.names if n not in first.unnamed])
    return stack([first, *(read_typed(source, later) for source in sources[1:])], context.options)


def renamed(sheet: Sheet, context: ReadContext) -> Sheet:
    """Apply `names`. A test file that lacks a column goes by its own header, or by places."""
    given = [name.strip() for name in (context.options.names or "").split(",")]
    if not context.options.names or (context.expected and len(given) != len(sheet.names)):
        return sheet
    if len(given) != len(sheet.names):
        fault = f"`names` has {plural(len(given), 'name')} for {plural(len(sheet.names), 'column')}"
        raise UserError(f"{sheet.name}: {fault}: {listing(given)}", {"names": None})
    notes = tuple(note for note in sheet.notes if note != NO_HEADER)
    return replace(sheet.renamed(distinct_names(given)), unnamed=frozenset(), notes=notes)


def _reader(source: Source) -> Any:
    if parquet.is_folder(source):
        return parquet
    start, suffix = source.start(), source.suffix
    if not start.removeprefix(codecs.BOM_UTF8).strip() and source.size() == len(start):
        raise UserError(f"{source.name}: the file is empty")
    return next((each for each in FORMATS if each.claims(start, suffix)), delimited)
