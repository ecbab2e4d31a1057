"""Runs of strict CSV. Polars parses the cells; this finds the rows, so that a fault can name its line."""

import os
import re
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

import numpy as np
import polars as pl

from whyso.arrays import Ints, Mask
from whyso.errors import plural
from whyso.progress import in_parallel
from whyso.reading.context import ReadContext
from whyso.reading.formats.intake import bad_rows_note, load_rows, on_lines
from whyso.reading.header import Header
from whyso.reading.sheet import LINE, Block, Sheet, drop_empty_rows, strip_cells

HELD_BYTES = 40 << 20  # any more of a file's text waits on disk
# What SQL clients print round a table, and Markdown's fence.
FRAMING = re.compile(
    rb"\s*(\+[-=+]+\+|-+(\+-+)+|```|~~~|\(\d+ rows?[ a-z]*\)|\d+ rows? in set.*|Time: [\d.]+ ms.*)\s*"
)


@dataclass(frozen=True)
class Records:
    """A run of whole rows."""

    text: Callable[[], bytes]
    delimiter: str
    starts: Ints  # one more than there are rows
    widths: Ints
    lines: Ints
    padded: bool  # whether a cell may need stripping

    @property
    def size(self) -> int:
        return int(self.starts[-1] - self.starts[0])

    @cached_property
    def width(self) -> int:
        return int(np.median(self.widths[:1000])) if len(self.widths) else 0

    def part(self, first: int, stop: int | None = None) -> "Records":
        first, stop, _ = slice(first, stop).indices(len(self.lines))
        rows = slice(first, stop)
        return replace(
            self, starts=self.starts[first : stop + 1], widths=self.widths[rows], lines=self.lines[rows]
        )

    def keep(self, rows: Mask) -> "Records":
        lengths = np.diff(self.starts)
        codes = np.frombuffer(self.text(), np.uint8)[self.starts[0] : self.starts[-1]]
        text = codes[np.repeat(rows, lengths)].tobytes()
        starts = np.concatenate([[0], np.cumsum(lengths[rows])])
        return Records(lambda: text, self.delimiter, starts, self.widths[rows], self.lines[rows], self.padded)

    def without(self, row: bytes) -> "Records":
        """All rows but those with this text."""
        same = np.diff(self.starts) == len(row)
        if not same.any() or self.text().find(row, self.starts[0]) < 0:
            return self
        same[[i for i, text in self.rows(same) if text != row]] = False
        return self.keep(~same)

    def rows(self, which: Mask) -> Iterator[tuple[int, bytes]]:
        """Their indices and their text."""
        text = self.text() if which.any() else b""
        return ((i, text[self.starts[i] : self.starts[i + 1]]) for i in np.flatnonzero(which).tolist())

    def cells(self, names: Sequence[str]) -> pl.DataFrame:
        """Every row, padded or cut to fit the names."""
        # Polars takes the width from the first line, so give it one that is right.
        first = self.delimiter.join(['"x"'] * len(names)).encode() + b"\n"
        frame = pl.read_csv(
            first + memoryview(self.text())[self.starts[0] : self.starts[-1]],
            has_header=False,
            separator=self.delimiter,
            schema=dict.fromkeys(names, pl.String),
            truncate_ragged_lines=True,
        )[1:]
        return (strip_cells(frame) if self.padded else frame).hstack([pl.Series(LINE, self.lines)])


class Spool:
    """A nameless file, private to the user, that is gone with the last run that it holds."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it outlives this call)
        weakref.finalize(self, self._file.close)

    def hold(self, text: bytes) -> Callable[[], bytes]:
        place = os.lseek(self._file.fileno(), 0, os.SEEK_END)
        if os.write(self._file.fileno(), text) < len(text):
            raise OSError
        return partial(self._read, len(text), place)

    def _read(self, length: int, place: int) -> bytes:
        return os.pread(self._file.fileno(), length, place)


def find_records(runs: Iterable[bytes], delimiter: str, line: int = 1) -> Iterator[Records]:
    for records, count in in_parallel(partial(records_of, delimiter=delimiter), runs):
        yield replace(records, lines=records.lines + line)
        line += count


def records_of(text: bytes, delimiter: str) -> tuple[Records, int]:
    """The rows, with their lines counted from 0, and the number of lines."""
    codes = np.frombuffer(text, np.uint8)
    line_ends = ends = np.flatnonzero(codes == ord("\n"))
    cuts = codes == ord(delimiter)
    # As signed bytes, white space and everything beyond ASCII lie below "!".
    blanks = np.count_nonzero(codes.view(np.int8) <= ord(" ")) - len(line_ends)
    empty_quotes = False
    if b'"' in text:
        quotes = codes == ord('"')
        outside = ~np.logical_xor.accumulate(quotes)
        cuts, ends = cuts & outside, line_ends[outside[line_ends]]
        empty_quotes = bool((quotes[1:] & quotes[:-1]).any())
    blanks -= np.count_nonzero(cuts) if delimiter <= " " else 0
    starts = np.concatenate([[0], ends + 1]).astype(np.int32)
    widths = (np.diff(np.searchsorted(np.flatnonzero(cuts), starts)) + 1).astype(np.int32)
    padded = bool(blanks) or empty_quotes or len(ends) < len(line_ends)
    lines = np.searchsorted(line_ends, starts[:-1])
    return Records(lambda: text, delimiter, starts, widths, lines, padded), len(line_ends)


def sheet_of(
    name: str, header: Header, runs: Iterable[Records], context: ReadContext, done: Callable[[], float]
) -> Sheet:
    """The rows under a header, with short ones padded and long ones refused."""
    loaded = load_rows(runs if context.options.sample else _spooled(runs), name, context, done)
    width, notes = len(header.names), []
    # Cells that the header ends with, but does not name, need not be there.
    named = max((i + 1 for i, each in enumerate(header.names) if each not in header.unnamed), default=width)
    framing = [_framing_lines(run, width) for run in loaded.runs]
    framed = {line for lines in framing for line in lines}
    long = [_long_lines(run, width) for run in loaded.runs]
    if short := [line for run in loaded.runs for line in _short_lines(run, named) if line not in framed]:
        notes.append(f"padded {on_lines(short, 'short row', 'with missing cells')}")
    if joined := [line for run in loaded.runs for line in _joined_lines(run, width)]:
        notes.append(f"{on_lines(joined, 'quoted cell', 'may hold whole rows')}; is a quote not closed?")
    if framed:
        notes.append(f"skipped {on_lines(sorted(framed), 'line', 'of borders or footers')}")
    notes += bad_rows_note(name, f"with more than {plural(width, 'cell')}", [*chain(*long)], context)
    blocks = tuple(
        Block(len(run.lines), partial(_load, run, header.names, [*bad, *borders]))
        for run, bad, borders in zip(loaded.runs, long, framing, strict=True)
    )
    return loaded.noted_on(header.over(Sheet(name, header.names, blocks, tuple(notes))))


def _spooled(runs: Iterable[Records]) -> Iterator[Records]:
    spool, held = None, 0
    for run in runs:
        held += run.size
        if held > HELD_BYTES:
            with suppress(OSError):  # with no room on disk, it stays in memory
                spool = spool or Spool()
                run = replace(run, text=spool.hold(run.text()))
        yield run


def _load(run: Records, names: Sequence[str], bad_lines: Sequence[int]) -> pl.DataFrame:
    frame = run.cells(names)
    if len(names) > 1:
        frame = drop_empty_rows(frame)
    else:  # CSV writers quote a lone empty cell, to tell it from a blank line
        quoted = [int(run.lines[i]) for i, row in run.rows(np.diff(run.starts) == 3) if row == b'""\n']
        frame = frame.filter(pl.nth(0).is_not_null() | pl.col(LINE).is_in(quoted))
    return frame.filter(~pl.col(LINE).is_in(bad_lines)) if bad_lines else frame


def _framing_lines(run: Records, width: int) -> list[int]:
    alone = (run.widths == 1) & (np.diff(run.starts) > 1)
    alone[: 0 if width > 1 else -4] = False  # in a table of one column, only its end
    return [int(run.lines[i]) for i, row in run.rows(alone) if FRAMING.fullmatch(row)]


def _joined_lines(run: Records, width: int) -> list[int]:
    """Two stray quotes make one valid cell of all the rows between them."""
    if width == 1:
        return []
    gap, tall = run.delimiter.encode(), np.diff(run.lines, append=np.inf) > 2
    return [
        int(run.lines[i])
        for i, row in run.rows(tall)
        if row.count(b"\n") > 2 and all(line.count(gap) == width - 1 for line in row.splitlines())
    ]


def _short_lines(run: Records, width: int) -> list[int]:
    blank = f' \t\n"{run.delimiter}'.encode()
    short = (run.widths < width) & (np.diff(run.starts) > run.widths)
    return [int(run.lines[i]) for i, row in run.rows(short) if row.strip(blank)]


def _long_lines(run: Records, width: int) -> list[int]:
    """Empty cells at the end of a row do not make it long."""
    blank, delimiter = f" \t\n{run.delimiter}".encode(), run.delimiter.encode()
    lines = []
    for i, text in run.rows(run.widths > width):
        row = text.replace(delimiter + b'""', delimiter)
        if run.widths[i] - row.count(delimiter, len(row.rstrip(blank))) > width:
            lines.append(int(run.lines[i]))
    return lines
