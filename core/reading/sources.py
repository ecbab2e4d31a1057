"""Where bytes come from: a path, standard input or a bundled sample."""

import glob
import gzip
import io
import os
import pkgutil
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from whyso import limits
from whyso.errors import UserError
from whyso.reading.samples import TEST_SUFFIX, find_sample, samples

GZIP = b"\x1f\x8b"
PIECE = 1 << 21


@dataclass(frozen=True)
class Source:
    name: str  # for messages
    path: Path | None = None
    label: str | None = None  # the class of every row, from `LABEL=FILE`
    make: Callable[[], bytes] | None = None  # stands in for a path
    bundled: bool = False

    @property
    def suffix(self) -> str:
        """`.csv` for `a.CSV` and for `a.csv.gz`."""
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @property
    def plain_file(self) -> Path | None:
        """Its path, if a library can read it from there."""
        with self._packed() as packed:
            return None if isinstance(packed, io.BytesIO) or _is_gzip(packed) else self.path

    @contextmanager
    def open(self) -> Iterator[io.BufferedIOBase]:
        """The bytes, unpacked as they are read."""
        with self._packed() as packed:
            yield gzip.GzipFile(fileobj=packed) if _is_gzip(packed) else packed

    def size(self) -> int:
        """How many bytes `open` gives. For an archive this is an estimate, made in little time and memory."""
        with self._packed() as packed:
            length = packed.seek(0, os.SEEK_END)
            return _unpacked_size(packed, length) if _is_gzip(packed) else length

    def read(self) -> bytes:
        """All the bytes, unpacked."""
        size = self.size()
        with self.open() as stream:
            return _read_whole(stream, self.name, size)

    @contextmanager
    def _packed(self) -> Iterator[io.BufferedIOBase]:
        path = Path(self.path or self.name)
        try:
            if self.make or path.is_fifo() or path.is_char_device():
                yield io.BytesIO(self._made)
            else:
                with path.open("rb") as file:
                    yield file
        except FileNotFoundError:
            raise UserError(f"{self.name}: no such file{self._suggestion()}") from None
        except IsADirectoryError:
            raise UserError(f"{self.name}: this is a folder; name a file in it") from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise UserError(f"{self.name}: the archive is damaged or cut short") from None
        except OSError as error:
            raise UserError(f"{self.name}: cannot be read: {error.strerror}") from None

    @cached_property
    def _made(self) -> bytes:
        return self.make() if self.make else _piped(Path(self.path or self.name))

    def _suggestion(self) -> str:
        path = Path(self.name)
        nearby = [*samples(), *map(str, islice(path.parent.glob(f"*{glob.escape(path.suffix)}"), 2000))]
        close = get_close_matches(self.name, nearby, n=1, cutoff=0.8)
        return f"; did you mean '{close[0]}'?" if close else ""


@cache
def standard_input() -> bytes:
    return _read_whole(sys.stdin.buffer, "standard input")


@cache
def _piped(path: Path) -> bytes:
    """A pipe can be read only once, and the app reads again whenever an option changes."""
    with path.open("rb") as stream:
        return _read_whole(stream, str(path))


def _read_whole(stream: io.BufferedIOBase | BinaryIO, name: str, size: int = 0) -> bytes:
    whole = io.BytesIO()
    most = limits.MAX_BYTES
    while max(size, whole.tell()) <= most:
        if whole.tell() == PIECE * 16 or (size > PIECE * 16 and not whole.tell()):
            most = min(most, limits.available_memory() // 3)  # the bytes, their text, and what is made of it
        if not (piece := stream.read(PIECE)):
            return whole.getvalue()
        whole.write(piece)
    raise UserError(
        f"{name}: more than the {limits.show_bytes(most)} that can be held whole; "
        "use a part of it, or give a table as a file, with `sample=N`"
    )


def _is_gzip(packed: io.BufferedIOBase) -> bool:
    packed.seek(0)
    start = packed.read(len(GZIP))
    packed.seek(0)
    return start == GZIP


def _unpacked_size(packed: io.BufferedIOBase, length: int) -> int:
    """An archive states its size only modulo 4 GiB, so a large one is judged by how its start unpacks."""
    stream, unpacked = gzip.GzipFile(fileobj=packed), 0
    while piece := stream.read(PIECE):
        unpacked += len(piece)
        guess = unpacked * length // packed.tell()
        if guess < limits.MAX_BYTES // 2:
            packed.seek(-4, os.SEEK_END)
            return min(int.from_bytes(packed.read(4), "little"), 2 * guess)  # noise, if it is cut short
        if unpacked >= 128 * PIECE:
            return guess
    return unpacked


def split_label(file: str) -> tuple[str | None, str]:
    """`LABEL=FILE`, unless that is an existing path."""
    label, equals, path = file.partition("=")
    return (label, path) if equals and label and not os.path.lexists(file) else (None, file)


def find_sources(files: Iterable[str]) -> list[Source]:
    """What FILE arguments stand for."""
    return [source for file in files for source in _sources(file)]


def _sources(file: str) -> list[Source]:
    label, name = split_label(file)
    if name == "-":
        return [Source("standard input", label=label, make=standard_input)]
    sample = find_sample(name)
    if sample is None:
        return [Source(name, Path(os.path.expanduser(name)), label)]  # noqa: PTH111 (no error for `~x`)
    if sample.maker:
        return [Source(sample.name, label=label, make=pkgutil.resolve_name(sample.maker), bundled=True)]
    parts = sample.tests if name.endswith(TEST_SUFFIX) else sample.files
    if not parts:
        raise UserError(f"the sample '{sample.name}' has no test files")
    return [
        Source(part, sample.folder / part, label or own_label, bundled=True)
        for own_label, part in map(split_label, parts)
    ]
