"""The quick way through a clean CSV file: whyso reads its first rows, while Polars streams the rest, typed.

Polars forgives some faults in silence. At any sign of one, `NotClean` sends the file the careful way.
"""

import csv
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import polars as pl

from whyso import limits
from whyso.errors import UserError
from whyso.progress import in_parallel
from whyso.reading.context import ReadContext
from whyso.reading.dialect import find_dialect
from whyso.reading.formats import is_text, renamed
from whyso.reading.formats.delimited import read_text
from whyso.reading.formats.intake import BYTES_PER_CELL
from whyso.reading.quoting import is_strict, paired_lines
from whyso.reading.scan import PADDED, DictionaryEncoder, DistinctCells, Part, Scan, Scanner
from whyso.reading.sheet import LINE, Block, Sheet
from whyso.reading.sources import Source
from whyso.reading.streaming import CsvStream, NotClean, WrongGuess

HEAD_LINES, HEAD_BYTES = 320, 1 << 20
EARLY_BYTES = 64 << 20  # a larger file has little to gain from a head start
SMALL_READ = 160 << 20  # of memory, that is not worth asking the system about


class CleanFile:
    """`head` is a sheet of the first rows, and `scan` reads them all."""

    def __init__(self, sources: Sequence[Source], context: ReadContext) -> None:
        path, options = _plain_path(sources, context), context.options
        lines, size = _first_lines(path), path.stat().st_size
        try:
            text = b"".join(lines).decode("utf-8-sig").replace("\r\n", "\n")
            dialect = find_dialect(text, options.delimiter)
            if "\r" in text or "\ufeff" in text:
                raise NotClean
            if not (dialect.standard and is_strict(text.encode(), dialect.delimiter)):
                raise NotClean
            self._stream, self._words = CsvStream.below(path, lines, dialect.delimiter), DictionaryEncoder()
            _require_room(size, cells=len(self._stream.types) * len(lines) * size // len(text))
            # A stream cannot be stopped, so only a guess that is likely to be right gets a head start.
            # Quotes take Polars to read the header, which would then wait behind the stream.
            stated = options.target or options.nominal or context.expected
            early = size < EARLY_BYTES and not stated and not self._stream.quotes
            self._started = {self._stream: self._stream.start(self._words.type)} if early else {}
            head = read_text(text, sources[0].name, context)
        except (UserError, UnicodeError, csv.Error):
            raise NotClean from None
        rows = pl.concat(block.load() for block in head.blocks)
        if head.dialect != dialect or not 1 < len(head.names) == len(self._stream.types) or len(rows) < 10:
            raise NotClean
        head = replace(head, blocks=(Block.of(rows),), format=f"UTF-8 text, {head.format}")
        self.head = renamed(head, context)
        *self._header_lines, below = text.encode().split(b"\n", rows[LINE][0] - 1)
        self._likely_rows = int(1.03 * len(rows) * size / len(below))

    def scan(self, scanner: Scanner) -> Scan:
        """As the first rows suggest or, if they mislead, with no guess at all."""
        for guess in (self._stream, self._stream.expecting_nothing()):
            stream = self._fitted(guess, scanner)
            with suppress(WrongGuess, pl.exceptions.PolarsError, OSError), ThreadPoolExecutor(1) as pool:
                checking = pool.submit(stream.check_text, self._header_lines)
                scan = scanner.gather(partial(self._parts, stream, scanner), self._words, self._likely_rows)
                checking.result()
                scan = _stripped(scan, stream)
                _check_rows(scan, stream, self.head)
                return scan
        raise NotClean

    def _fitted(self, stream: CsvStream, scanner: Scanner) -> CsvStream:
        """The header and the options have the last word on which columns are numbers."""
        return stream.with_decimals([scanner.plain.get(name) for name in self.head.names])

    def _parts(self, stream: CsvStream, scanner: Scanner) -> Iterator[Part]:
        def parse(frame: pl.DataFrame) -> Part:
            frame.columns = list(self.head.names)
            return scanner.parse(frame, self._words)

        stream = self._fitted(stream, scanner)  # again, since a column may have proved not to be plain
        frames = self._started.pop(stream, None) or stream.start(self._words.type)
        yield scanner.parse(self.head.blocks[0].load(), self._words)
        # What Polars has typed needs so little more work that threads would only slow it.
        yield from in_parallel(parse, frames) if pl.String in stream.types else map(parse, frames)


def _stripped(scan: Scan, stream: CsvStream) -> Scan:
    """Polars leaves spaces round a word. It also leaves a lone CR, a BOM, and unannounced quotes."""
    words = [cells for cells in scan.columns.values() if isinstance(cells, DistinctCells)]
    distinct = pl.concat([pl.Series(dtype=pl.String), *(cells.distinct for cells in words)])
    odd = r"[\r\x00\ufeff]" if stream.quotes else r'[\r\x00\ufeff"]'
    odd += rf"|\n.*\x{ord(stream.delimiter):02x}.*\n"  # a whole row in a cell, perhaps
    if not distinct.str.contains(f"{odd}|{PADDED}").any():  # one test for all, which most files pass
        return scan
    if distinct.str.contains(odd).any():
        raise NotClean if stream.quotes else WrongGuess
    return Scan(scan.rows, scan.columns | {cells.name: cells.stripped() for cells in words})


def _check_rows(scan: Scan, stream: CsvStream, head: Sheet) -> None:
    """Polars keeps an empty row, and pads a short one. Both end with a missing cell."""
    streamed = slice(head.blocks[0].most_rows, None)
    empty = scan.columns[head.names[-1]].missing(streamed)
    if not empty.any():
        return
    delimiters = stream.count_delimiters()
    for cells in scan.columns.values():
        empty &= cells.missing(streamed)
        if stream.quotes and isinstance(cells, DistinctCells):
            in_quotes = cells.distinct.str.count_matches(stream.delimiter, literal=True).to_numpy()
            delimiters -= int(cells.spread(in_quotes, 0)[streamed].sum())
    if empty.any() or delimiters != len(empty) * (len(head.names) - 1):
        raise WrongGuess if stream.mark else NotClean  # with no marks, a blank last line can be told apart


def _require_room(size: int, cells: int) -> None:
    """The careful way words the refusal, or draws a sample."""
    needed = 2 * size + BYTES_PER_CELL * cells
    if size > limits.MAX_BYTES or (needed > SMALL_READ and needed > limits.available_memory()):
        raise NotClean


def _plain_path(sources: Sequence[Source], context: ReadContext) -> Path:
    """One file of text that is not packed, and has no cells to change."""
    source, options = sources[0], context.options
    if len(sources) > 1 or source.label or options.encoding or options.missing or options.map:
        raise NotClean
    if not is_text(source) or not (path := source.plain_file):
        raise NotClean
    return path.absolute()


def _first_lines(path: Path) -> list[bytes]:
    """At least 20, and whole rows. A file that has no more than these is quick to read anyway."""
    with path.open("rb") as file:
        lines = [file.readline(HEAD_BYTES) for _ in range(20)]
        count = min(HEAD_LINES, 20 * HEAD_BYTES // sum(map(len, lines)))
        lines += islice(file, max(count - 20, 0))
        text, more = b"".join(lines), file.read(1)
    paired = paired_lines(text)
    if not (more and paired and all(line.endswith(b"\n") for line in lines)) or b"\0" in text:
        raise NotClean
    return lines[: len(lines) - text.count(b"\n", paired)]
