"""One reader for each format: `read(data, name, reading) -> Sheet`. A new format is one more file."""

from collections.abc import Sequence
from dataclasses import replace

from core.errors import UserError
from core.sources import Source
from core.tables.readers import arff, delimited
from core.tables.readers.reading import Reading
from core.tables.sheet import Sheet, stack, with_label

FORMATS = (arff,)  # each has `claims(data, suffix)`; whatever none claims is delimited text


def read_sheet(source: Source, reading: Reading) -> Sheet:
    reading.progress.report(f"Reading {source.name}")
    data = source.read()
    if not data or data.isspace():
        raise UserError(f"{source.name}: the file is empty")
    reader = next((each for each in FORMATS if each.claims(data, source.suffix)), delimited)
    sheet: Sheet = reader.read(data, source.name, reading)
    return sheet if source.label is None else with_label(sheet, source.label)


def read_sheets(sources: Sequence[Source], reading: Reading) -> Sheet:
    """Several files stacked, before `--map` and `--missing`."""
    first = read_sheet(sources[0], reading)
    later = replace(reading, expected=reading.expected or [n for n in first.names if n not in first.unnamed])
    return stack([first, *(read_sheet(source, later) for source in sources[1:])])
