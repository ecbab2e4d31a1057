"""Bytes to text: chardet names the encoding, and Python's own codec reads it."""

import codecs
import io
from collections.abc import Iterator

from whyso import limits
from whyso.errors import UserError
from whyso.reading.sources import PIECE, Source

ENCODINGS = {"utf-8": "UTF-8", "utf-8-sig": "UTF-8", "utf-16": "UTF-16", "cp1252": "Windows-1252"}


class TextStream:
    """A file as pieces of UTF-8 with LF line ends, so that none of any size is held, or decoded, at once."""

    def __init__(self, source: Source, encoding: str | None = None) -> None:
        self.source, self._sure = source, bool(encoding)
        self.encoding = encoding or "utf-8"  # until a piece that is not ASCII says otherwise
        self.size, self.share = source.size(), 0.0  # how much of it has been read

    def __iter__(self) -> Iterator[bytes]:
        name = self.source.name
        try:
            for text in filter(None, self._decoded()):
                if "\0" in text:
                    raise UserError(f"{name}: not text; if it is, give its `encoding`")
                # Files that were joined with `cat` each bring a byte order mark.
                yield text.removeprefix("\ufeff").replace("\n\ufeff", "\n").encode(errors="replace")
        except LookupError:
            fault = f"there is no encoding '{self.encoding}'; give a name such as latin-1 or shift-jis"
            raise UserError(f"{name}: {fault}", {"encoding": None}) from None
        except UnicodeError:
            fault = f"not all of it is {ENCODINGS.get(self.encoding, self.encoding)} text"
            other = "cp1252" if self.encoding == "utf-8" else None
            raise UserError(f"{name}: {fault}; give the right `encoding`", {"encoding": other}) from None

    def whole(self) -> bytearray:
        """Appended piece by piece, because one large join would stall the screen."""
        text = bytearray()
        for piece in self:
            text += piece
            limits.require_size(len(text), self.source.name)
        return text

    def _decoded(self) -> Iterator[str]:
        " ".encode(self.encoding)  # refuses a codec that is not for text, such as hex
        decoder = codecs.getincrementaldecoder(self.encoding)()
        line_ends = io.IncrementalNewlineDecoder(None, translate=True)
        with self.source.open() as stream:
            while piece := stream.read(PIECE):
                if not self._sure and not piece.isascii():
                    piece += stream.read(4)  # the rest of a last character
                    self.encoding, self._sure = _encoding_of(piece), True
                    decoder = codecs.getincrementaldecoder(self.encoding)()
                self.share = min(stream.tell() / max(self.size, 1), 1)
                yield line_ends.decode(decoder.decode(piece))
        yield line_ends.decode(decoder.decode(b"", final=True), final=True)


def _encoding_of(piece: bytes) -> str:
    import chardet

    found = chardet.detect(piece, max_bytes=len(piece), include_encodings=ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"
