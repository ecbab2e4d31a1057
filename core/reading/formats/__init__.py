"""One reader for each format: `read(source, reading) -> Sheet`. A new format is one more file."""

from collections.abc import Sequence
from dataclasses import replace

from whyso import limits
from whyso.errors import UserError
from whyso.reading.context import ReadContext
from whyso.reading.formats import arff, delimited, excel, jsonl, parquet
from whyso.reading.sheet import Sheet, stack, with_label
from whyso.reading.sources import Source

# Each has `claims(start, suffix)`; whatever none claims is delimited text.
FORMATS = (excel, parquet, arff, jsonl)
START_BYTES = 1 << 16
OTHER_ARCHIVES = (b"BZh91AY", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")


def read_sheet(source: Source, context: ReadContext) -> Sheet:
    context.progress.report(f"Reading {source.name}")
    with source.open() as stream:
        start = stream.read(START_BYTES)
    if len(start) < START_BYTES and not start.strip():
        raise UserError(f"{source.name}: the file is empty")
    if start.startswith(OTHER_ARCHIVES):
        raise UserError(f"{source.name}: of archives, only .gz is read; unpack this one first")
    if not context.options.sample:
        limits.require_size(source.size(), source.name)
    reader = next((each for each in FORMATS if each.claims(start, source.suffix)), delimited)
    sheet: Sheet = reader.read(source, context)
    if not sheet.blocks:
        raise UserError(f"{source.name}: the table has no rows")
    return sheet if source.label is None else with_label(sheet, source.label)


def read_sheets(sources: Sequence[Source], context: ReadContext) -> Sheet:
    """Several files stacked, before `map` and `missing`."""
    first = read_sheet(sources[0], context)
    later = replace(context, expected=context.expected or [n for n in first.names if n not in first.unnamed])
    return stack([first, *(read_sheet(source, later) for source in sources[1:])])
