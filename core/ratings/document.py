"""A text file, changed a few cells at a time, so that all else stays as its owner wrote it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from whyso.reading.dialect import Dialect

LEAP = 1 << 16


@dataclass
class Record:
    """One row's cells as they are written, quotes and all."""

    start: int
    stop: int
    cells: list[str]

    def put(self, position: int, cell: str) -> None:
        self.cells += [""] * (position + 1 - len(self.cells))
        self.cells[position] = cell


class Document:
    """Offsets count bytes of UTF-8, in which every line has its end."""

    def __init__(self, utf8: bytearray, dialect: Dialect) -> None:
        self._utf8 = utf8
        self.dialect = dialect
        self.margin = 0  # columns to the left that the reader of tables has dropped
        self._changes: dict[int, tuple[int, str]] = {}  # by start: the stop, and what goes between
        self._added: list[str] = []

    def empty_columns(self) -> int:
        """The number of empty columns to the left of the table."""
        filled = [
            [i for i, cell in enumerate(each.cells) if self.unquoted(cell)]
            for each in islice(self.records(), 300)
        ]
        return min((each[0] for each in filled if len(each) > 1), default=0)

    def offsets(self, lines: Iterable[int]) -> Iterator[tuple[int, int]]:
        """Lines, counted from 1, in order, each with where it starts."""
        at, offset = 1, 0
        for line in sorted(set(lines)):
            while line - at > LEAP:
                at, offset = at + self._utf8.count(b"\n", offset, offset + LEAP), offset + LEAP
            while at < line:
                at, offset = at + 1, self._utf8.index(b"\n", offset) + 1
            yield line, offset

    def record(self, start: int) -> Record:
        cells, stop = self.dialect.row(self._utf8, start)
        return Record(start, stop - 1, [cell.decode() for cell in cells])

    def records(self, stop: int | None = None) -> Iterator[Record]:
        """The records that have at least one filled cell."""
        offset = 0
        while offset < (len(self._utf8) if stop is None else stop):
            record = self.record(offset)
            if any(map(self.unquoted, record.cells)):
                yield record
            offset = record.stop + 1

    def unquoted(self, cell: str) -> str:
        return self.dialect.content(cell.strip().encode()).decode().strip()

    def splice(self, offset: int, start: int, stop: int, text: str) -> None:
        """Replace some characters of the line that starts at `offset`."""
        end = self._utf8.index(b"\n", offset)
        line = self._utf8[offset:end].decode()
        self._changes[offset] = end, line[:start] + text + line[stop:]

    def replace(self, record: Record) -> None:
        self._changes[record.start] = record.stop, self.dialect.delimiter.join(record.cells)

    def remove(self, record: Record) -> None:
        self._changes[record.start] = record.stop + 1, ""

    def add_line(self, line: str) -> None:
        self._added.append(line + "\n")

    def add_row(self, cells: Sequence[str]) -> None:
        self.add_line(self.dialect.delimiter.join(map(self.dialect.written, [""] * self.margin + [*cells])))

    def pieces(self) -> Iterator[bytes]:
        """The new text. No piece is so long that copying it would hold up the screen."""
        offset, end = 0, len(self._utf8)
        for start, (stop, text) in [*sorted(self._changes.items()), (end, (end, ""))]:
            yield from (bytes(self._utf8[at : min(at + LEAP, start)]) for at in range(offset, start, LEAP))
            yield text.encode()
            offset = stop
        yield from map(str.encode, self._added)
