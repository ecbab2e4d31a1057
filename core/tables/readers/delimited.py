"""Delimited text. Polars parses the cells; this finds the rows, so that a fault can name its line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from core.arrays import Ints
from core.errors import UserError, listing, plural
from core.tables.decoding import decode
from core.tables.dialect import Dialect, find_dialect, standardise
from core.tables.header import Header, find_header
from core.tables.readers.reading import Reading
from core.tables.sheet import LINE, Block, Sheet, drop_empty_rows, strip_cells

BLOCK_BYTES = 1 << 21
HEAD_ROWS, HEAD_CELLS = 300, 200_000


@dataclass(frozen=True)
class Records:
    """A run of whole rows of strict CSV."""

    data: memoryview
    delimiter: str
    starts: Ints  # one more than there are rows
    widths: Ints
    lines: Ints

    def __len__(self) -> int:
        return len(self.widths)

    def row(self, index: int) -> bytes:
        return bytes(self.data[self.starts[index] : self.starts[index + 1]])

    def part(self, first: int, stop: int | None = None) -> "Records":
        first, stop, _ = slice(first, stop).indices(len(self))
        rows = slice(first, stop)
        return replace(
            self, starts=self.starts[first : stop + 1], widths=self.widths[rows], lines=self.lines[rows]
        )

    def cells(self, names: Sequence[str]) -> pl.DataFrame:
        """Every row, padded or cut to fit the names."""
        # Polars takes the width from the first line, so give it one that is right.
        data = b"".join(
            [
                self.delimiter.join("x" * len(names)).encode(),
                b"\n",
                self.data[self.starts[0] : self.starts[-1]],
            ]
        )
        frame = pl.read_csv(
            data,
            has_header=False,
            separator=self.delimiter,
            schema=dict.fromkeys(names, pl.String),
            truncate_ragged_lines=True,
        )[1:]
        padding = [b" ", b'"', b"\t"]
        if not data.isascii() or any(each in data for each in padding if each != self.delimiter.encode()):
            frame = strip_cells(frame)
        return frame.hstack([pl.Series(LINE, self.lines)])


def read(data: bytes, name: str, reading: Reading) -> Sheet:
    return read_text(decode(data, name, reading.options.encoding).text, name, reading)


def read_text(text: str, name: str, reading: Reading) -> Sheet:
    options = reading.options
    skip = options.skip or 0
    text = text.split("\n", skip)[-1] if not skip or text.count("\n") >= skip else ""
    dialect = find_dialect(text, options.delimiter, reading.delimiters)
    runs = split_records(text, dialect, first_line=skip + 1)
    head = _head(runs[0])
    if not any(map(any, head)):
        raise UserError(f"{name}: no rows{f' below line {skip}' if skip else ''}")
    header = find_header(head, options.header, options.skip is None, reading.expected)
    sheet = sheet_of(name, header, [runs[0].part(header.start), *runs[1:]], reading)
    return _without_empty_tail(replace(sheet, dialect=dialect))


def split_records(text: str, dialect: Dialect, first_line: int = 1) -> list[Records]:
    return list(_runs(standardise(text, dialect).encode(), dialect.delimiter, first_line))


def sheet_of(name: str, header: Header, runs: Sequence[Records], reading: Reading) -> Sheet:
    """The rows under a header, with short ones padded and long ones refused."""
    width, notes = len(header.names), list(header.notes)
    short = [line for run in runs for line in _short_lines(run, width)]
    long = [line for run in runs for line in _long_lines(run, width)]
    if short:
        notes.append(
            f"padded {plural(len(short), 'short row')} with missing cells (line {listing(short, 5)})"
        )
    if long:
        fault = f"{plural(len(long), 'row')} with more than {plural(width, 'cell')} (line {listing(long, 5)})"
        if not reading.options.skip_bad_rows:
            raise UserError(
                f"{name}: {fault}; mend the file or give --skip-bad-rows", {"skip_bad_rows": True}
            )
        notes.append(f"left out {fault}")
    blocks = tuple(Block(len(run), partial(_load, run, header.names, long)) for run in runs)
    return Sheet(name, header.names, blocks, tuple(notes), header.unnamed)


def _load(run: Records, names: Sequence[str], bad_lines: Sequence[int]) -> pl.DataFrame:
    frame = drop_empty_rows(run.cells(names))
    return frame.filter(~pl.col(LINE).is_in(bad_lines)) if bad_lines else frame


def _runs(data: bytes, delimiter: str, line: int) -> Iterator[Records]:
    start, size = 0, BLOCK_BYTES
    while start < len(data):
        stop = data.index(b"\n", min(start + size, len(data) - 1)) + 1
        quoted = data.find(b'"', start, stop) >= 0
        quotes = data.count(b'"', start, stop) if quoted else 0
        while quotes % 2:  # that line end was inside a cell
            further = data.index(b"\n", stop) + 1
            quotes, stop = quotes + data.count(b'"', stop, further), further
        view = memoryview(data)[start:stop]
        codes = np.frombuffer(view, np.uint8)
        line_ends = ends = np.flatnonzero(codes == ord("\n"))
        cuts = codes == ord(delimiter)
        if quoted:
            outside = ~np.bitwise_xor.accumulate(codes == ord('"'))
            cuts, ends = cuts & outside, line_ends[outside[line_ends]]
        starts = np.concatenate([[0], ends + 1])
        widths = np.diff(np.searchsorted(np.flatnonzero(cuts), starts)) + 1
        yield Records(view, delimiter, starts, widths, line + np.searchsorted(line_ends, starts[:-1]))
        # A block costs something for each column, so a wide table gets larger ones.
        start, line, size = stop, line + len(line_ends), max(BLOCK_BYTES, 4096 * int(widths[-1]))


def _head(run: Records) -> list[list[str]]:
    width = int(run.widths[:HEAD_ROWS].max())
    head = run.part(0, max(10, min(HEAD_ROWS, HEAD_CELLS // width)))
    rows = head.cells([str(i) for i in range(width)]).iter_rows()
    return [[cell or "" for cell in row[:count]] for row, count in zip(rows, head.widths, strict=True)]


def _short_lines(run: Records, width: int) -> list[int]:
    blank = f' \t\n"{run.delimiter}'.encode()
    return [int(run.lines[i]) for i in np.flatnonzero(run.widths < width).tolist() if run.row(i).strip(blank)]


def _long_lines(run: Records, width: int) -> list[int]:
    """Empty cells at the end of a row do not make it long."""
    blank, delimiter = f" \t\n{run.delimiter}".encode(), run.delimiter.encode()
    lines = []
    for i in np.flatnonzero(run.widths > width).tolist():
        row = run.row(i).replace(delimiter + b'""', delimiter)
        if run.widths[i] - row.count(delimiter, len(row.rstrip(blank))) > width:
            lines.append(int(run.lines[i]))
    return lines


def _without_empty_tail(sheet: Sheet) -> Sheet:
    names = list(sheet.names)
    if names[-1] not in sheet.unnamed:
        return sheet
    empty = set(sheet.unnamed)
    for block in sheet.blocks:
        frame = block.load()
        empty = {name for name in empty if frame[name].null_count() == len(frame)}
        if names[-1] not in empty:
            return sheet
    while len(names) > 1 and names[-1] in empty:
        names.pop()
    return replace(sheet.then(lambda frame: frame[[*names, LINE]]), names=tuple(names))
