"""Delimited text."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

from core import limits
from core.errors import UserError
from core.sources import PIECE, Source
from core.tables.decoding import TextStream
from core.tables.dialect import SAMPLE_CHARACTERS, find_dialect
from core.tables.header import find_header, head_rows
from core.tables.quoting import strict_runs
from core.tables.readers.reading import Reading
from core.tables.readers.records import Records, find_records, sheet_of
from core.tables.sheet import Sheet, without_empty_edges


def read(source: Source, reading: Reading) -> Sheet:
    stream = TextStream(source, reading.options.encoding)
    sheet = _read(iter(stream), source.name, reading, lambda: stream.share)
    guessed = stream.encoding == "cp1252" and not reading.options.encoding
    notes = ["it is not UTF-8, so it was read as Windows-1252 (see --encoding)"] if guessed else []
    return replace(sheet, format=f"{stream.about} text, {sheet.format}", notes=(*notes, *sheet.notes))


def read_text(text: str, name: str, reading: Reading) -> Sheet:
    """Text that is already decoded, with LF line ends."""
    pieces = (text[start : start + PIECE].encode() for start in range(0, len(text), PIECE))
    return _read(pieces, name, reading, lambda: 1.0)


def _read(pieces: Iterator[bytes], name: str, reading: Reading, done: Callable[[], float]) -> Sheet:
    options = reading.options
    first, line = _start(pieces, options.skip or 0)
    dialect = find_dialect(
        first[:SAMPLE_CHARACTERS].decode(errors="ignore"), options.delimiter, reading.delimiters
    )
    runs = find_records(strict_runs(chain([first], pieces), dialect, name), dialect.delimiter, line)
    top = next(runs, None)
    if top is None or not any(map(any, head := _head(top, name))):
        if options.skip:
            raise UserError(f"{name}: no rows below line {options.skip}", {"skip": None})
        raise UserError(f"{name}: the table has no rows")
    header = find_header(head, options.header, options.skip is None, reading.expected, reading.familiar)
    sheet = sheet_of(name, header, chain([top.part(header.start)], runs), reading, done)
    if dialect.delimiter == " " and not options.delimiter and len(sheet.names) > 1:
        sheet = replace(
            sheet, notes=("spaces were taken to separate the cells (see --delimiter)", *sheet.notes)
        )
    return without_empty_edges(replace(sheet, dialect=dialect, format=dialect.about), len(reading.expected))


def _start(pieces: Iterator[bytes], skip: int) -> tuple[bytes, int]:
    """The first text below the skipped lines and any blank ones, and the number of its line."""
    line = 1
    for piece in pieces:
        if (ends := piece.count(b"\n") if line <= skip else 0) < skip - line + 1:
            line += ends
            continue
        if line <= skip:
            piece, line = piece.split(b"\n", skip - line + 1)[-1], skip + 1
        text = piece.lstrip(b"\n")
        line += len(piece) - len(text)
        if text:
            return text if len(text) > SAMPLE_CHARACTERS else text + next(pieces, b""), line
    return b"", line


def _head(run: Records, name: str) -> list[list[str]]:
    head = run.part(0, head_rows(run.width))
    width = int(head.widths.max())
    limits.require_width(width, name)
    rows = head.cells([str(i) for i in range(width)]).iter_rows()
    return [[cell or "" for cell in row[:count]] for row, count in zip(rows, head.widths, strict=True)]
