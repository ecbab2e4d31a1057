"""Bytes to text: charset-normalizer names the encoding, and the standard codec reads it."""

import codecs
import io
import math
from collections.abc import Iterator
from dataclasses import dataclass

from whyso.errors import UserError
from whyso.reading.sources import PIECE, Source

# In order of trust: bytes that are valid UTF-8 are hardly ever anything else.
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


def find_encoding(data: bytes, name: str) -> str:
    import charset_normalizer

    # Its measure of mess is made for prose, so it neither rules an encoding out nor ranks them:
    # by that measure, a short UTF-8 table with `°` or `€` in it is often Windows-1252.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=[*ENCODINGS], threshold=math.inf, preemptive_behaviour=False
    )
    if not matches:
        raise _not_text(name)
    return min((match.encoding for match in matches), key=[*ENCODINGS].index)


@dataclass(frozen=True)
class Decoded:
    text: str  # with LF line ends
    encoding: str


def decode(data: bytes, name: str, encoding: str | None = None) -> Decoded:
    """A whole file."""
    encoding = encoding or find_encoding(data, name)
    return Decoded(_Decoder(name, encoding).decode(data, last=True), encoding)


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
        name = self.source.name
        decoder = _Decoder(name, self.encoding or "ascii")
        for piece, last in self._pieces():
            # A large file may show its first accent anywhere, and until then there is nothing to choose.
            if not self.encoding and not piece.isascii():
                self.encoding = find_encoding(piece, name)
                decoder.use(self.encoding)
            yield decoder.decode(piece, last).encode(errors="replace")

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


class _Decoder:
    """Python's own decoder, with LF line ends, no byte-order mark, and errors in the user's terms."""

    def __init__(self, name: str, encoding: str) -> None:
        self._name, self._mark = name, "\ufeff"
        self._newlines = io.IncrementalNewlineDecoder(None, translate=True)
        self.use(encoding)

    def use(self, encoding: str) -> None:
        try:
            "".encode(encoding)  # refuses codecs that are not about text, such as zip
            self._encoding, self._codec = encoding, codecs.getincrementaldecoder(encoding)()
        except (LookupError, ValueError):
            raise UserError(
                f"{self._name}: there is no encoding '{encoding}'; give a name such as latin-1 or shift-jis",
                {"encoding": None},
            ) from None

    def decode(self, data: bytes, last: bool) -> str:
        try:
            text, self._mark = self._codec.decode(data, last).removeprefix(self._mark), ""
        except UnicodeError:
            shown = ENCODINGS.get(self._encoding, self._encoding)
            raise UserError(
                f"{self._name}: not all of it is {shown}; give the right `encoding`",
                {"encoding": "cp1252" if self._encoding == "utf_8" else None},
            ) from None
        if "\0" in text:
            raise _not_text(self._name)
        return self._newlines.decode(text, last)


def _not_text(name: str) -> UserError:
    return UserError(f"{name}: not text in UTF-8, UTF-16 or Windows-1252; if it is text, give `encoding`")
