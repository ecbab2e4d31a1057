"""The quick way through a clean CSV file: whyso reads its first rows, and Polars the rest, typed.

At any sign that the careful way would read a cell otherwise, or has something to note, this gives up.
"""

import mmap
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from whyso import limits
from whyso.errors import UserError
from whyso.progress import in_parallel
from whyso.reading.context import ReadContext
from whyso.reading.dialect import Dialect
from whyso.reading.formats import is_text, renamed
from whyso.reading.formats.delimited import read_text
from whyso.reading.quoting import is_strict, paired_lines, strict_delimiter
from whyso.reading.scan import PROBE_ROWS, DictionaryEncoder, Scan
from whyso.reading.sheet import LINE, Sheet
from whyso.reading.sources import Source
from whyso.tables.numbers import EITHER, EXACT_WHOLE, MISSING, NUMBER_MARKS

HEAD_LINES, HEAD_BYTES, SLICE = 320, 1 << 20, 1 << 18
BYTES_PER_BYTE = 12  # of memory, for a file of one-digit numbers
WHOLE = re.compile(r"(?:-?(?:0|[1-9]\d{0,14})\n)+", re.ASCII)  # a column's cells, a line each
PLAIN = re.compile(r"(?:-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]\d+)?\n)+", re.ASCII)


def read_head(sources: Sequence[Source], context: ReadContext) -> Sheet | None:
    """The first rows, if the file may be clean."""
    source, options = sources[0], context.options
    edits = options.encoding or options.decimal == "," or options.missing or options.map
    if sources[1:] or source.label or edits or not is_text(source) or not (path := source.plain_file):
        return None
    size = source.size()
    if size > limits.MAX_BYTES or (
        size > limits.SMALL_JOB and size * BYTES_PER_BYTE > limits.available_memory()
    ):
        return None
    with path.open("rb") as file:
        *lines, _ = file.read(HEAD_BYTES).split(b"\n", HEAD_LINES)
    text = b"\n".join([*lines, b""]).replace(b"\r\n", b"\n")
    if len(lines) < (HEAD_LINES if size < HEAD_BYTES else 15) or b"\r" in text or b"\0" in text:
        return None
    with suppress(UserError, UnicodeError):
        head = read_text(text[: paired_lines(text)].decode("utf-8-sig"), source.name, context)
        if head.dialect and head.dialect == Dialect(strict_delimiter(head.dialect).replace(" ", ",")):
            return renamed(replace(head, format=f"UTF-8 text, {head.format}"), context)
    return None


def scan_clean(path: Path, head: Sheet, candidates: Collection[str]) -> Scan | None:
    """`candidates` may be numbers."""
    assert head.dialect
    probe, delimiter = head.blocks[0].load()[:PROBE_ROWS], head.dialect.delimiter
    cells = {name: [cell for cell in probe.get_column(name).to_list() if cell] for name in head.names}
    marks = {
        name: [cell for cell in set(each) if cell.lower() in NUMBER_MARKS] for name, each in cells.items()
    }
    lines = {name: "".join(f"{c}\n" for c in each if c not in marks[name]) for name, each in cells.items()}
    doubtful = r"(?m)^\W{0,4}[\d.]*\d,\d" + f"|{EITHER}" * (
        delimiter == ";"
    )  # decimal marks need the full rules
    if len(probe) < 10 or any(
        ("," in each or delimiter == ";") and re.search(doubtful, each) for each in lines.values()
    ):
        return None
    numeric = [name for name in head.names if name in candidates and PLAIN.fullmatch(lines[name])]
    whole = [name for name in numeric if WHOLE.fullmatch(lines[name])]
    words, skipped = DictionaryEncoder(), probe[LINE][0] - 1
    with path.open("rb") as file:
        text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    start = re.compile(rb"(?:\xef\xbb\xbf)?(?:[^\n]*\n){%d}" % skipped).match(text).end()  # type: ignore[union-attr]
    if text.find(b'"', start) >= 0 and not all(
        in_parallel(lambda rows: is_strict(rows, delimiter), _slices(text, start))
    ):
        return None
    attempts = [
        dict.fromkeys(whole, words.type)
    ]  # as text, where a fraction or a code such as 007 comes late
    if whole and not any(in_parallel(lambda rows: _has_padded_number(rows, delimiter), _slices(text, start))):
        attempts.insert(0, dict.fromkeys(whole, pl.Int64()))  # type: ignore[arg-type]
    for types in attempts:
        schema = dict.fromkeys(head.names, words.type) | dict.fromkeys(numeric, pl.Float64()) | types
        usual = next((each[0] for name in numeric if (each := marks[name])), MISSING)
        nulls = {name: (*marks[name], usual)[0] for name in numeric if schema[name] != words.type}
        with suppress(pl.exceptions.PolarsError, OSError):
            frame = pl.read_csv(
                path.absolute(), has_header=False, separator=delimiter, skip_lines=skipped, glob=False,
                schema={str(i): dtype for i, dtype in enumerate(schema.values())},
                null_values={str(i): nulls[n] for i, n in enumerate(head.names) if n in nulls} or None,
            )  # fmt: skip
            frame.columns = list(head.names)
            return _checked(frame, words, delimiter, _slices(text, start))
    return None


def _checked(
    frame: pl.DataFrame, words: DictionaryEncoder, delimiter: str, text: Iterator[bytes]
) -> Scan | None:
    rows = len(frame)
    if frame[:, -1].has_nulls():
        while len(frame) and not any(cell is not None for cell in frame.row(-1)):
            frame = frame[:-1]  # blank lines at the end
    numbers, cells = {}, {}
    for column in frame:
        if column.dtype == words.type:
            cells[column.name] = words.cells(column.name, words.encode(column))
        else:
            numbers[column.name] = column.cast(pl.Float64).to_numpy(writable=True)
    if not all(in_parallel(_are_plain, numbers.values())):
        return None
    if frame[:, -1].has_nulls():  # Polars pads a short row in silence
        inside = sum(
            each.distinct.str.count_matches(delimiter, literal=True).to_numpy() @ each.counts
            for each in cells.values()
        )
        found = (
            sum(np.count_nonzero(np.frombuffer(each, np.uint8) == ord(delimiter)) for each in text) - inside
        )
        if found not in (rows * (frame.width - 1), len(frame) * (frame.width - 1)):
            return None
    for name, each in cells.items():
        if each.distinct.str.contains_any(["\r", "\0"]).any() or (not numbers and name in each.distinct):
            return None  # other line ends, no text, or a repeat of the header
        cells[name] = each.stripped()
    empty = np.ones(len(frame), bool)
    for gaps in (*(each.codes < 0 for each in cells.values()),):
        empty &= gaps
    if empty.any() and np.logical_and.reduce([np.isnan(each[empty]) for each in numbers.values()]).any():
        return None  # the careful way tells an empty row from one of missing marks
    return Scan(len(frame), numbers, dict.fromkeys(numbers, "."), "", cells.pop)


def _are_plain(values: np.ndarray) -> bool:
    values += 0.0  # turns -0.0 into 0.0
    return not (np.fmax.reduce(values) >= EXACT_WHOLE or np.fmin.reduce(values) <= -EXACT_WHOLE)


def _slices(text: mmap.mmap, start: int) -> Iterator[bytes]:
    """Whole lines, few enough to stay in the processor's cache."""
    while start < len(text):
        stop = text.find(b"\n", start + SLICE) + 1 or len(text)
        yield text[start:stop] if text[stop - 1] == ord("\n") else text[start:stop] + b"\n"
        start = stop


def _has_padded_number(rows: bytes, delimiter: str) -> bool:
    """Whether any cell may start as 007 does."""
    codes = np.frombuffer(b"\n" + rows, np.uint8)
    before = codes[:-2]
    starts = (before == ord(delimiter)) | (before <= ord('"'))
    return bool((starts & (codes[1:-1] == ord("0")) & (codes[2:] - ord("0") < 10)).any())
