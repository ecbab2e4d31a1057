"""Packed files: gzip, bzip2, xz, and a zip archive with one table inside."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from pathlib import PurePosixPath
from typing import Any

from whyso import limits
from whyso.errors import UserError, listing

MAGIC = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh\d(?:1AY|\x17rE)",
    "xz": rb"\xfd7zXZ\0",
    "zip": rb"PK(?:\x03\x04|\x05\x06)",
}
CODECS: dict[str, Any] = {"gzip": gzip, "bzip2": bz2, "xz": lzma}
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
DOCUMENT_PARTS = ("xl/", "[Content_Types].xml", "mimetype")  # of a zip file that is a workbook or the like
SYSTEM_FILE = re.compile(r"(^|/)(\.[^/]|__MACOSX/|Thumbs\.db$)|/$")
ABOUT_THE_DATA = re.compile(r"(?i)(^|/)(readme|licen[cs]e|index$)|\.(names|md|pdf|html?|docx?)$")


def packing_of(file: io.BufferedIOBase) -> str:
    """One of `MAGIC`, or empty."""
    start = file.read(8)
    packing = next((name for name, magic in MAGIC.items() if re.match(magic, start)), "")
    if packing == "zip" and any(name.startswith(DOCUMENT_PARTS) for name in zipfile.ZipFile(file).namelist()):
        packing = ""
    file.seek(0)
    return packing


def unpacked(file: io.BufferedIOBase, name: str) -> Any:
    """A stream of the bytes inside. That of a zip archive has the name of its member."""
    if (packing := packing_of(file)) != "zip":
        return CODECS[packing].open(file) if packing else file
    archive = zipfile.ZipFile(file)
    members = [each for each in archive.namelist() if not SYSTEM_FILE.search(each)]
    members = [each for each in members if not ABOUT_THE_DATA.search(each)] or members
    if len(members) != 1:
        held = listing([PurePosixPath(each).name for each in members]) or "no file"
        raise UserError(f"{name}: the archive holds {held}; unpack it, and name the table")
    try:
        return archive.open(members[0])
    except RuntimeError:
        raise UserError(
            f"{name}: the archive has a password or a rare compression; unpack it first"
        ) from None


def unpacked_size(file: io.BufferedIOBase, length: int, name: str) -> int:
    """What an archive states of its size is not used: gzip counts only its last part, and modulo 4 GiB."""
    stream, size = unpacked(file, name), 0
    if stream is file:
        return length
    start = file.tell()
    while piece := stream.read(1 << 20):
        size += len(piece)
        guess = size * (length - start) // max(file.tell() - start, 1)
        # Libraries read ahead, so judge by enough of it; and look further before a refusal.
        if (file.tell() - start >= 1 << 18 and guess < limits.MAX_BYTES // 2) or size >= 1 << 28:
            return guess
    return size


def packed(data: bytes, packing: str) -> bytes:
    if packing == "gzip":
        return gzip.compress(data, 6, mtime=0)
    return bytes(CODECS[packing].compress(data)) if packing else data
