"""JSON Lines: an object a line. A JSON array of objects reads the same way."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from whyso import limits
from whyso.errors import UserError, listing, plural
from whyso.reading.context import ReadContext
from whyso.reading.decoding import TextStream
from whyso.reading.formats.intake import FrameRows, load_rows
from whyso.reading.header import distinct_names
from whyso.reading.quoting import whole_lines
from whyso.reading.sheet import LINE, Sheet
from whyso.reading.sources import Source

BLOCK_CELLS = 100_000
# Numbers keep their spelling, as in any other file.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
BETWEEN = re.compile(r"[\s,]*")
Row = tuple[int, dict[str, Any]]  # a line and its object


def claims(start: bytes, suffix: str) -> bool:
    objects = re.match(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"[^"]*"\s*:', start)
    return suffix in (".jsonl", ".ndjson", ".json") or (bool(objects) and suffix not in (".csv", ".tsv"))


def read(source: Source, context: ReadContext) -> Sheet:
    name, stream = source.name, TextStream(source, context.options.encoding)
    pieces, keys, bad = iter(stream), dict[str, str](), list[int]()
    first = next(pieces)
    if first.lstrip().startswith(b"["):
        limits.require_memory(stream.size * 4, f"{name}: reading it")
        rows = _array(b"".join([first, *pieces]).decode(), name)
    else:
        rows = _lines(whole_lines(chain([first], pieces), name), context.options.skip or 0, bad)
    loaded = load_rows(_runs(_unfolded(rows), keys, name), name, context, lambda: stream.share)
    fault = f"{plural(len(bad), 'line')} with no JSON object (line {listing(bad, 5)})"
    if bad and not loaded.rows:
        raise UserError(f'{name}: not JSON Lines, which has one object such as {{"a": 1}} on each line')
    if bad and not context.options.skip_bad_rows:
        raise UserError(
            f"{name}: {fault}; mend the file or give `skip_bad_rows=True`", {"skip_bad_rows": True}
        )
    # A null where other rows have an object is no column of its own.
    parents = {key[:dot] for key in keys for dot, char in enumerate(key) if char == "."}
    for key in parents & keys.keys():
        if not any(keys[key] in run.frame.columns and run.frame[keys[key]].count() for run in loaded.runs):
            del keys[key]
    names = distinct_names([key.encode(errors="replace").decode().replace("\0", "").strip() for key in keys])
    limits.require_memory(loaded.rows * loaded.share * len(names) * 10, f"{name}: reading it", loaded.rows)

    def as_cells(frame: pl.DataFrame) -> pl.DataFrame:
        absent = pl.repeat(None, len(frame), dtype=pl.String, eager=True)
        columns = [frame.get_column(place, default=absent) for place in keys.values()]
        return pl.DataFrame([*map(pl.Series.alias, columns, names), frame[LINE]])

    blocks = tuple(run.block(as_cells) for run in loaded.runs if names)
    return loaded.noted_on(Sheet(name, names, blocks, (f"left out {fault}",) if bad else (), format="JSON"))


def _lines(pieces: Iterable[bytes], skip: int, bad: list[int]) -> Iterator[Row]:
    lines = chain.from_iterable(piece.decode().split("\n")[:-1] for piece in pieces)
    for number, text in islice(enumerate(lines, 1), skip, None):
        try:
            row = DECODER.decode(text)
        except (ValueError, RecursionError):
            row = None
        if isinstance(row, dict):
            yield number, row
        elif text.strip():
            bad.append(number)


def _array(text: str, name: str) -> Iterator[Row]:
    """An object at a time, since one call for the whole text would stall the screen."""
    line, counted, position = 1, 0, text.index("[") + 1
    while True:
        position += len(BETWEEN.match(text, position)[0])  # type: ignore[index]
        line, counted = line + text.count("\n", counted, position), position
        if text.startswith("]", position) and not text[position + 1 :].strip():
            return
        try:
            row, position = DECODER.raw_decode(text, position)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise UserError(f"{name}, line {line}: a JSON table is a list of objects, or an object a line")
        yield line, row


def _unfolded(rows: Iterator[Row]) -> Iterator[Row]:
    """pandas' `to_json` writes one object, of columns by row number or of rows by their number."""
    start = list(islice(rows, 2))
    line, whole = start[0] if len(start) == 1 else (0, {})
    if whole and all(each and isinstance(each, dict) for each in whole.values()):
        numbers = dict.fromkeys(chain.from_iterable(whole.values()))
        if all(map(str.isdecimal, numbers)):
            whole = {i: {name: cells.get(i) for name, cells in whole.items()} for i in numbers}
        if all(map(str.isdecimal, whole)):
            return enumerate(whole.values(), line)
    return chain(start, rows)


def _runs(rows: Iterator[Row], keys: dict[str, str], name: str) -> Iterator[FrameRows]:
    """`keys` gathers every key, with the name of its column in the runs."""
    while batch := list(islice(rows, max(BLOCK_CELLS // max(len(keys), 100), 100))):
        objects = [row if set(map(type, row.values())) == {str} else _flat(row) for _, row in batch]
        present = dict.fromkeys(chain.from_iterable(objects))
        limits.require_width(len(keys.keys() | present.keys()), name)
        columns = [
            _series(keys.setdefault(key, str(len(keys))), [each.get(key) for each in objects])
            for key in present
        ]
        yield FrameRows(pl.DataFrame([*columns, pl.Series(LINE, [line for line, _ in batch])]))


def _series(name: str, cells: list[str | None]) -> pl.Series:
    try:
        return pl.Series(name, cells, pl.String)
    except UnicodeError:  # half of a pair of surrogates
        return pl.Series(name, [cell and cell.encode(errors="replace").decode() for cell in cells], pl.String)


def _flat(row: dict[str, Any]) -> dict[str, str | None]:
    """The fields of an inner object become columns such as `address.city`, and a list stays JSON."""
    cells: dict[str, str | None] = {}
    waiting = list(reversed(row.items()))
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [(f"{key}.{inner}", each) for inner, each in reversed(value.items())]
        else:
            cells[key] = (
                value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            )
    return cells
