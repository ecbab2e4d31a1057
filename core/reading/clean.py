"""The quick way through a clean CSV file: whyso reads its first rows, and Polars the rest, typed.

At any sign that the careful way would read a cell otherwise, or has something to note, this gives up.
"""

import codecs
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
import polars as pl

from whyso import limits
from whyso.errors import UserError
from whyso.progress import in_parallel, threads
from whyso.reading.context import ReadContext
from whyso.reading.dialect import Dialect
from whyso.reading.formats import is_text, renamed
from whyso.reading.formats.delimited import read_text
from whyso.reading.quoting import QUOTE, is_strict, paired_lines, strict_delimiter
from whyso.reading.scan import PROBE_ROWS, DictionaryEncoder, DistinctCells, Scan
from whyso.reading.sheet import LINE, Block, Sheet
from whyso.reading.sources import Source
from whyso.tables.numbers import EITHER, EXACT_WHOLE, NUMBER_MARKS

HEAD_LINES, HEAD_BYTES, SLICE = 300, 1 << 20, 1 << 18
BYTES_PER_BYTE = 12  # of memory, for a file of one-digit numbers
DECIMAL_COMMA = re.compile(r"(?m)^\W{0,4}[\d.]*\d,\d")  # like the next, for a column's cells, a line each
PLAIN = re.compile(r"(?:-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]\d+)?\n)+", re.ASCII)


def read_head(sources: Sequence[Source], context: ReadContext) -> Sheet | None:
    """The first rows, if the file may be clean."""
    source, options = sources[0], context.options
    edits = options.encoding or options.decimal == "," or options.missing or options.map
    if sources[1:] or source.label or edits or not is_text(source) or not (path := source.plain_file):
        return None
    size = source.size()
    short_of_memory = size > limits.SMALL_JOB and size * BYTES_PER_BYTE > limits.available_memory()
    if size > limits.MAX_BYTES or short_of_memory:
        return None
    with path.open("rb") as file:
        lines = list(islice(iter(partial(file.readline, HEAD_BYTES), b""), 20))
        lines += islice(file, max(min(HEAD_LINES, 20 * HEAD_BYTES // sum(map(len, lines)) - 20), 0))
        text, more = b"".join(lines).replace(b"\r\n", b"\n"), file.read(1)
    if not more or not text.endswith(b"\n") or b"\r" in text or b"\0" in text:
        return None
    with suppress(UserError, UnicodeError):
        head = read_text(text[: paired_lines(text)].decode("utf-8-sig"), source.name, context)
        if head.dialect and head.dialect == Dialect(strict_delimiter(head.dialect).replace(" ", ",")):
            blocks = (Block.of(head.blocks[0].load()),)
            return renamed(replace(head, blocks=blocks, format=f"UTF-8 text, {head.format}"), context)
    return None


def scan_clean(path: Path, head: Sheet, candidates: Collection[str]) -> Scan | None:
    """`candidates` may be numbers."""
    probe, delimiter = head.blocks[0].load()[:PROBE_ROWS], head.dialect.delimiter if head.dialect else ","
    if len(probe) < 10 or not (plain := _plain_columns(probe, candidates, delimiter)):
        return None
    (types, marks), skipped = plain, probe[LINE][0] - 1
    places, text = {name: str(i) for i, name in enumerate(head.names)}, partial(_slices, path, skipped)
    # Whole numbers are read as text if a code such as 007 may be among them, or a fraction comes late.
    fractions = {name: dtype for name, dtype in types.items() if dtype.is_float()}

    def attempt(numeric: Mapping[str, pl.DataType], quotes: bool) -> Scan | None:
        words, usual, whole = DictionaryEncoder(), min(marks.values(), default=None), numeric != fractions
        scan = pl.scan_csv(
            path.absolute(), glob=False, has_header=False, skip_lines=skipped,
            separator=delimiter, quote_char='"' if quotes else None,
            schema={place: numeric.get(name, pl.String) for name, place in places.items()},
            null_values={places[n]: marks.get(n, usual) for n in numeric} if usual and numeric else None,
        )  # fmt: skip
        with suppress(pl.exceptions.PolarsError, OSError), ThreadPoolExecutor(1) as pool:
            parsed = pool.submit(scan.cast({pl.String: words.type}).collect)
            for rows in text() if quotes or whole else ():  # while Polars parses
                if (quotes and not is_strict(rows, delimiter)) or (whole and _has_padded(rows, delimiter)):
                    return None
            frame = parsed.result()
            frame.columns = list(head.names)
            return _checked(frame, words, delimiter, ["\r", "\0", *'"' * (not quotes)], text())
        return None

    top = next(text())
    first = fractions if _has_padded(top, delimiter) else types, QUOTE in top
    if scan := attempt(*first):
        return scan
    second = fractions, any(QUOTE in rows for rows in text())
    return attempt(*second) if second != first else None


def _plain_columns(
    probe: pl.DataFrame, candidates: Collection[str], delimiter: str
) -> tuple[dict[str, pl.DataType], dict[str, str]] | None:
    """The type of each column of plain numbers, and any mark that it has for a missing one."""
    types, marks = dict[str, pl.DataType](), dict[str, str]()
    for column in probe.get_columns()[:-1]:
        seen = set(column.to_list()) - {None}
        blanks = {cell for cell in seen if len(cell) < 9 and cell.lower() in NUMBER_MARKS}
        lines = "\n".join([*seen - blanks, ""])
        doubtful = delimiter == ";" and re.search(f"(?m){EITHER}", lines)
        if doubtful or ("," in lines and DECIMAL_COMMA.search(lines)):
            return None  # decimal marks need the full rules
        if column.name in candidates and PLAIN.fullmatch(lines):
            types[column.name] = pl.Float64() if "." in lines or "e" in lines.lower() else pl.Int64()
            marks |= {column.name: min(blanks)} if blanks else {}
    return types, marks


def _checked(
    frame: pl.DataFrame, words: DictionaryEncoder, delimiter: str, odd: list[str], text: Iterator[bytes]
) -> Scan | None:
    """No cell may hold an `odd` character. `text` is the file below its header."""
    lines, gaps = len(frame), frame[:, -1].has_nulls()
    while gaps and len(frame) and not any(cell is not None for cell in frame.row(-1)):
        frame = frame[:-1]  # blank lines at the end
    # One large array gets large pages of memory, which are far quicker to come by.
    numeric = [name for name, dtype in frame.schema.items() if dtype.is_numeric()]
    numbers = dict(zip(numeric, np.empty((len(numeric), len(frame))), strict=True))
    cells: dict[str, DistinctCells] = {}

    def take(columns: Sequence[pl.Series]) -> bool:
        for column in columns:
            if column.name not in numbers:
                own = cells[column.name] = words.cells(column.name, words.encode(column))
                if own.distinct.str.contains_any(odd).any():
                    return False
            else:
                filled = column.alias("").fill_null(np.nan) if column.has_nulls() else column  # for speed
                values = np.add(filled.to_numpy(), 0.0, out=numbers[column.name])  # turns -0.0 into 0.0
                if np.fmax.reduce(values) >= EXACT_WHOLE or np.fmin.reduce(values) <= -EXACT_WHOLE:
                    return False
        return True

    columns = frame.get_columns()
    if not len(frame) or not all(in_parallel(take, [columns[i :: threads()] for i in range(threads())])):
        return None
    if gaps:  # Polars pads a short row in silence
        inside = sum(
            c.distinct.str.count_matches(delimiter, literal=True).to_numpy() @ c.counts
            for c in cells.values()
        )
        found = sum(np.count_nonzero(np.frombuffer(rows, np.uint8) == ord(delimiter)) for rows in text)
        if found - inside not in (lines * (frame.width - 1), len(frame) * (frame.width - 1)):
            return None
    cells = {name: each.stripped() for name, each in cells.items()}
    empty = np.ones(len(frame), bool)
    for missing in chain((each.codes < 0 for each in cells.values()), map(np.isnan, numbers.values())):
        if not (empty := empty & missing).any():
            break
    # The careful way tells an empty row from one of missing marks, and finds repeats of the header.
    if empty.any() or (not numbers and frame.columns[0] in cells[frame.columns[0]].distinct):
        return None
    return Scan(len(frame), numbers, dict.fromkeys(numbers, "."), "", cells.pop)


def _slices(path: Path, skipped: int) -> Iterator[bytes]:
    """Whole lines below the skipped ones, few enough to stay in the processor's cache."""
    with path.open("rb") as file:
        file.seek(sum(map(len, islice(file, skipped))) or 3 * (file.read(3) == codecs.BOM_UTF8))
        while rows := file.read(SLICE) + file.readline():
            yield rows if rows.endswith(b"\n") else rows + b"\n"


def _has_padded(rows: bytes, delimiter: str) -> bool:
    """Whether any cell may start as 007 does."""
    codes = np.frombuffer(b"\n" + rows, np.uint8)
    before = codes[:-2]
    starts = (before == ord(delimiter)) | (before <= ord('"'))
    return bool((starts & (codes[1:-1] == ord("0")) & (codes[2:] - ord("0") < 10)).any())
