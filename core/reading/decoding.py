"""Bytes to text: chardet names the encoding, and Python's own codec reads it."""

import io
from collections.abc import Iterator
from itertools import islice

from whyso import limits
from whyso.errors import UserError
from whyso.reading.sources import PIECE, Source

ENCODINGS = {"utf-8": "UTF-8", "utf-8-sig": "UTF-8", "utf-16": "UTF-16", "cp1252": "Windows-1252"}
PACKED_PIECES = 32  # of an archive, that are unpacked in search of its first accent


class TextStream:
    """A file as pieces of UTF-8 with LF line ends, so that none of any size is held, or decoded, at once."""

    def __init__(self, source: Source, encoding: str | None = None) -> None:
        self.source, self.encoding = source, encoding
        self.size, self.share = source.size(), 0.0  # how much of it has been read

    def __iter__(self) -> Iterator[bytes]:
        name, self.encoding = self.source.name, self.encoding or _detected(self.source)
        with self.source.open() as stream:
            try:
                text, mark = io.TextIOWrapper(stream, self.encoding), "\ufeff"  # type: ignore[type-var]
                while piece := text.read(PIECE):
                    if "\0" in piece:
                        raise UserError(f"{name}: not text; if it is, give its `encoding`")
                    self.share = min(stream.tell() / max(self.size, 1), 1)
                    yield piece.removeprefix(mark).encode(errors="replace")
                    mark = ""
            except LookupError:
                fault = f"there is no encoding '{self.encoding}'; give a name such as latin-1 or shift-jis"
                raise UserError(f"{name}: {fault}", {"encoding": None}) from None
            except UnicodeError:
                shown = ENCODINGS.get(self.encoding, self.encoding)
                raise UserError(
                    f"{name}: not all of it is {shown} text; give the right `encoding`",
                    {"encoding": "cp1252" if self.encoding == "utf-8" else None},
                ) from None

    def whole(self) -> bytearray:
        """Appended piece by piece, because one large join would stall the screen."""
        text = bytearray()
        for piece in self:
            text += piece
            limits.require_size(len(text), self.source.name)
        return text


def _detected(source: Source) -> str:
    """From the first piece that is not ASCII, which a large file may have anywhere."""
    with source.open() as stream:
        pieces = islice(iter(lambda: stream.read(PIECE), b""), PACKED_PIECES if source.packing else None)
        if not (telling := next((piece + stream.read(4) for piece in pieces if not piece.isascii()), b"")):
            return "utf-8"
    import chardet

    found = chardet.detect(telling, max_bytes=len(telling), include_encodings=ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"
