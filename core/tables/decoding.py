"""Bytes to text."""

import math
from dataclasses import dataclass

import charset_normalizer

from core.errors import UserError

# In order of trust: bytes that are valid UTF-8 are hardly ever anything else.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@dataclass(frozen=True)
class Decoded:
    text: str  # with LF line ends
    encoding: str
    bom: bool
    newline: str  # as the file has it


def decode(data: bytes, name: str, encoding: str | None = None) -> Decoded:
    if encoding:
        try:
            text = data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise UserError(f"{name}: cannot be read as {encoding}: {error}", {"encoding": None}) from None
        bom, text = text.startswith("\ufeff"), text.removeprefix("\ufeff")
    else:
        # No threshold: a table of codes and numbers looks like a mess to a judge of prose.
        matches = charset_normalizer.from_bytes(
            data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
        )
        match = min(matches, key=lambda each: ENCODINGS.index(each.encoding), default=None)
        if match is None or "\0" in str(match):
            raise UserError(
                f"{name}: not text in UTF-8, UTF-16 or Windows-1252; if it is text, give --encoding"
            )
        text, encoding, bom = str(match), match.encoding, match.bom
    newline = "\n"
    if "\r" in text:
        newline = "\r\n" if "\r\n" in text else "\r"
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, encoding, bom, newline)
