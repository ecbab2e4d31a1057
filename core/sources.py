"""Where bytes come from: a path, standard input or a bundled sample."""

import gzip
import io
import os
import pkgutil
import sys
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from core.errors import UserError
from core.samples import TEST_SUFFIX, find_sample, samples

GZIP = b"\x1f\x8b"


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

    def read(self) -> bytes:
        """All the bytes, unpacked."""
        try:
            data = self.make() if self.make else Path(self.path or self.name).read_bytes()
            return gzip.GzipFile(fileobj=io.BytesIO(data)).read() if data.startswith(GZIP) else data
        except FileNotFoundError:
            raise UserError(f"{self.name}: no such file{self._suggestion()}") from None
        except IsADirectoryError:
            raise UserError(f"{self.name}: this is a folder; name a file in it") from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise UserError(f"{self.name}: the archive is damaged or cut short") from None
        except OSError as error:
            raise UserError(f"{self.name}: cannot be read: {error.strerror}") from None

    def _suggestion(self) -> str:
        path = Path(self.name)
        nearby = [*samples(), *map(str, path.parent.glob(f"*{path.suffix}"))]
        close = get_close_matches(self.name, nearby, n=1, cutoff=0.8)
        return f"; did you mean '{close[0]}'?" if close else ""


@cache
def standard_input() -> bytes:
    return sys.stdin.buffer.read()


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
