"""Bytes to text."""

import codecs
import io
import math
from collections.abc import Iterator
from dataclasses import dataclass

from core.errors import UserError
from core.sources import PIECE, Source

# In order of trust: bytes that are valid UTF-8 are hardly ever anything else.
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


@dataclass(frozen=True)
class Decoded:
    text: str  # with LF line ends
    encoding: str
    bom: bool
    newline: str  # as the file has it


def decode(data: bytes, name: str, encoding: str | None = None) -> Decoded:
    """A whole file."""
    encoding = encoding or _encoding_of(data, name)
    text = _decoded(_decoder(encoding, name), data, True, name, encoding)
    bom = text.startswith("\ufeff") or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
    text = text.removeprefix("\ufeff")
    if newline != "\n":
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, encoding, bom, newline)


class TextStream:
    """A file as pieces of UTF-8 with LF line ends, so that none of any size is held, or decoded, at once."""

    def __init__(self, source: Source, encoding: str | None = None) -> None:
        self.source, self.encoding = source, encoding
        self.size, self._read = source.size(), 0

    @property
    def share(self) -> float:
        """How much of the file has been read."""
        return self._read / max(self.size, self._read, 1)

    @property
    def about(self) -> str:
        return ENCODINGS.get(self.encoding or "utf_8", str(self.encoding))

    def __iter__(self) -> Iterator[bytes]:
        name, decoder, start = self.source.name, None, True
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        for piece, last in self._pieces():
            # ASCII is the same in UTF-8 and Windows-1252, so the first piece with more is judged.
            if not self.encoding and not piece.isascii():
                self.encoding = _encoding_of(piece, name)
            if self.encoding and not decoder:
                decoder = _decoder(self.encoding, name)
            text = _decoded(decoder or _decoder("ascii", name), piece, last, name, self.encoding)
            yield newlines.decode(text.removeprefix("\ufeff") if start else text, last).encode(
                errors="replace"
            )
            start = False

    def _pieces(self) -> Iterator[tuple[bytes, bool]]:
        """Cut at a line end and at an even length, so that no character is cut in two."""
        with self.source.open() as stream:
            piece = stream.read(PIECE)
            while more := stream.read(PIECE):
                cut = (piece.rfind(b"\n") + 1 or piece.rfind(b"\r") + 1) & ~1 or len(piece)
                self._read += cut
                yield piece[:cut], False
                piece = piece[cut:] + more
            self._read += len(piece)
            yield piece, True


def _encoding_of(data: bytes, name: str) -> str:
    import charset_normalizer

    # No threshold: a table of codes and numbers looks like a mess to a judge of prose.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=[*ENCODINGS], threshold=math.inf, preemptive_behaviour=False
    )
    if not matches:
        raise _not_text(name)
    return min((match.encoding for match in matches), key=[*ENCODINGS].index)


def _decoder(encoding: str, name: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)  # refuses codecs that are not about text, such as zip
        return codecs.getincrementaldecoder(encoding)()
    except (LookupError, ValueError):
        raise UserError(
            f"{name}: there is no encoding '{encoding}'; give a name such as latin-1 or shift-jis",
            {"encoding": None},
        ) from None


def _decoded(
    decoder: codecs.IncrementalDecoder, data: bytes, last: bool, name: str, encoding: str | None
) -> str:
    try:
        text = decoder.decode(data, last)
    except UnicodeError:
        raise UserError(
            f"{name}: not all of it is {ENCODINGS.get(str(encoding), encoding)}; give the right --encoding",
            {"encoding": "cp1252" if encoding == "utf_8" else None},
        ) from None
    if "\0" in text:
        raise _not_text(name)
    return text


def _not_text(name: str) -> UserError:
    return UserError(f"{name}: not text in UTF-8, UTF-16 or Windows-1252; if it is text, give --encoding")
