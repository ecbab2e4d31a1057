"""JSON: an object a line, an array of objects or of arrays, or one object that holds a table."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import polars as pl

from whyso import limits
from whyso.errors import UserError
from whyso.reading.context import ReadContext
from whyso.reading.decoding import TextStream
from whyso.reading.formats.intake import bad_rows_note
from whyso.reading.formats.pandas_types import oriented_rows
from whyso.reading.formats.typed import header_of_grid, sheet_of_frames, sheet_of_grid
from whyso.reading.quoting import whole_lines
from whyso.reading.sheet import LINE, Sheet
from whyso.reading.sources import Source
from whyso.tables.frames import series_of

BLOCK_CELLS = 100_000
BYTES_PER_BYTE = 10  # of a file that is parsed whole
NO_TABLE = 'a JSON table is a list of rows, or has an object such as {"a": 1} on each line'
LINE_SUFFIXES, LINES = (".jsonl", ".ndjson"), re.compile(rb"\}\s*\n\s*\{|^\{.*\n\{")
Row = tuple[int, dict[str, Any]]  # a line and its object


def claims(start: bytes, suffix: str) -> bool:
    rows = re.match(rb'(?:\xef\xbb\xbf)?\s*(?:(?:\[\s*)?\{\s*"[^"]*"\s*:|\[\s*\[\s*["\d-])', start)
    return suffix in (*LINE_SUFFIXES, ".json") or (bool(rows) and suffix not in (".csv", ".tsv"))


def read(source: Source, context: ReadContext) -> Sheet:
    name, stream = source.name, TextStream(source, context.options.encoding)
    bad, categories, start = list[int](), set[str](), next(iter(stream), b"").lstrip()
    lined = context.options.skip or source.suffix in LINE_SUFFIXES or LINES.search(start)
    if lined and not start.startswith(b"["):
        rows = _lines(whole_lines(stream, name), context.options.skip or 0, bad)
    else:
        limits.require_whole(stream.size * BYTES_PER_BYTE, name)
        whole = _parsed(stream.whole().decode(), name)
        if isinstance(whole, dict):
            whole, categories = oriented_rows(whole)
        elif not isinstance(whole, list) or len(kinds := set(map(type, whole))) > 1 or kinds - {dict, list}:
            raise UserError(f"{name}: {NO_TABLE}")
        elif kinds == {list}:
            header = header_of_grid(whole, max(map(len, whole)), context)
            return replace(sheet_of_grid(name, whole, len(whole), header, context), format="JSON")
        rows = enumerate(whole, 1)
    sheet = sheet_of_frames(name, _frames(rows, categories, name, context), context, lambda _: stream.share)
    if bad and not sheet.blocks:
        raise UserError(f"{name}: {NO_TABLE}")
    notes = bad_rows_note(name, "with no JSON object", bad, context, "line")
    return replace(sheet, notes=(*notes, *sheet.notes), format="JSON")


def _parsed(text: str, name: str) -> Any:
    try:  # the hook is a call into Python, which lets the screen's thread run
        return json.loads(text, object_hook=lambda row: row)
    except json.JSONDecodeError as error:
        raise UserError(f"{name}, line {error.lineno}: not valid JSON: {error.msg.lower()}") from None
    except (ValueError, RecursionError):
        raise UserError(f"{name}: {NO_TABLE}") from None


def _lines(pieces: Iterable[bytes], skip: int, bad: list[int]) -> Iterator[Row]:
    lines = chain.from_iterable(piece.decode().split("\n")[:-1] for piece in pieces)
    for number, text in islice(enumerate(lines, 1), skip, None):
        try:
            row = json.loads(text)
        except (ValueError, RecursionError):
            row = None
        if isinstance(row, dict):
            yield number, row
        elif text.strip():
            bad.append(number)


def _frames(
    rows: Iterator[Row], categories: set[str], name: str, context: ReadContext
) -> Iterator[pl.DataFrame]:
    keys: dict[str, None] = {}
    while batch := list(islice(rows, max(BLOCK_CELLS // max(len(keys), 100), 100))):
        objects = [
            row if {dict, list}.isdisjoint(map(type, row.values())) else _flat(row) for _, row in batch
        ]
        keys = dict.fromkeys(chain.from_iterable(objects))
        limits.require_width(len(keys), name)
        columns = {LINE: pl.Series([line for line, _ in batch])}
        for key in keys:
            cells = series_of([each.get(key) for each in objects], context.options.decimal)
            title = key.encode(errors="replace").decode().replace("\0", "")
            columns[title] = cells.cast(pl.String).cast(pl.Categorical) if key in categories else cells
        yield pl.DataFrame(columns)


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    """The fields of an inner object become columns such as `address.city`, and a list stays JSON."""
    cells, waiting = {}, list(reversed(row.items()))
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [(f"{key}.{inner}", each) for inner, each in reversed(value.items())]
        else:
            cells[key] = json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
    return cells
