"""Delimited text to strict CSV: the same cells on the same lines, with paired double quotes only."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from whyso.errors import UserError
from whyso.reading.dialect import Dialect

MIN_RUN, LONGEST_ROW = 1 << 20, 16 << 20
BYTES_PER_COLUMN = 1500  # a run costs something for each column, so a wide table gets longer ones
QUOTE, NEWLINE = b'"\n'


def whole_lines(pieces: Iterable[bytes], name: str) -> Iterator[bytes]:
    """Text that is cut anywhere, cut again after line ends."""
    rest = b""
    for piece in pieces:
        if end := piece.rfind(b"\n") + 1:
            yield rest + memoryview(piece)[:end]
            rest = piece[end:]
        elif len(rest := rest + piece) > LONGEST_ROW:
            raise UserError(f"{name}: not a table: it has a line of more than {LONGEST_ROW >> 20} MiB")
    if rest:
        yield rest + b"\n"


def strict_runs(pieces: Iterable[bytes], dialect: Dialect, name: str) -> Iterator[bytes]:
    """Text that is cut anywhere becomes runs of whole rows, each with a final line end."""
    held, least, usual = b"", MIN_RUN, 0
    for lines in whole_lines(pieces, name):
        held += lines
        usual = usual or _usual_count(held, dialect.delimiter.encode())
        if len(held) > least and (cut := _rows_end(held, dialect)):
            yield standardise(held[:cut], dialect, usual)
            held, least = held[cut:], min(MIN_RUN + BYTES_PER_COLUMN * usual, LONGEST_ROW)
    if held:
        yield standardise(held, dialect, usual)


def standardise(rows: bytes, dialect: Dialect, usual: int) -> bytes:
    """`rows` are whole, with a final line end. Most lines of the file have `usual` delimiters."""
    if dialect.quote != '"' or not is_strict(rows, dialect.delimiter):
        rows = _requote(rows.decode(), dialect, usual).encode()
    if dialect.delimiter == " " and (rows[:1] == b" " or any(gap in rows for gap in (b"  ", b" \n", b"\n "))):
        tidy = pl.Series([rows.decode()]).str.replace_all(r'(?m)("[^"]*")|^ +| +$|( ) +', "${1}${2}")
        rows = tidy.item().encode()
    return rows


def is_strict(rows: bytes, delimiter: str) -> bool:
    """Whether every quote opens a cell, closes one, or is doubled inside one."""
    if QUOTE not in rows:
        return True
    codes = np.frombuffer(rows, np.uint8)
    quotes = np.flatnonzero(codes == QUOTE)
    # Before the first byte comes, by wrapping round, the final line end.
    beside = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]])
    return len(quotes) % 2 == 0 and bool(
        ((beside == ord(delimiter)) | (beside == NEWLINE) | (beside == QUOTE)).all()
    )


def _usual_count(text: bytes, delimiter: bytes) -> int:
    counts = Counter(line.count(delimiter) for line in text.split(b"\n", 200)[:200] if line.strip())
    return max(counts, key=lambda count: (counts[count], count), default=0)


def _rows_end(text: bytes, dialect: Dialect) -> int:
    """The last line end that is not inside a cell, or 0 if more text is needed to tell."""
    end, quotes = len(text), list(dict.fromkeys(['"', dialect.quote]))
    if not any(quote.encode() in text for quote in quotes):
        return end
    if dialect.quote == '"':
        cut, odd = end, np.count_nonzero(np.frombuffer(text, np.uint8) == QUOTE) % 2
        while odd and cut:
            earlier = text.rfind(b"\n", 0, text.rfind(b'"', 0, cut)) + 1
            cut, odd = earlier, (odd + text.count(b'"', earlier, cut)) % 2
        if cut and is_strict(text[:cut], dialect.delimiter):
            return cut
    # Stray quotes defeat counting. An unclosed cell must have begun at the last undoubled quote.
    backwards, cut = text[::-1], end
    starts = re.compile(rf" *(?:[{re.escape(dialect.delimiter)}\n]|\Z)".encode())
    lone = [re.compile(f"(?<!{q})(?:{q}{q})*+{q}(?!{q})".encode()) for q in quotes]
    while cut:
        last = [found.end() for each in lone if (found := each.search(backwards, end - cut))]
        if not (opened := [after for after in last if starts.match(backwards, after)]):
            return cut
        cut = text.rfind(b"\n", 0, end - max(opened)) + 1
    return end if end > LONGEST_ROW // 2 else 0


def _requote(text: str, dialect: Dialect, usual: int) -> str:
    """Quotes count only in pairs round a whole cell; any others are ordinary characters."""
    end = re.escape(dialect.delimiter) + r"\n"
    pad = "" if dialect.delimiter == " " else " *+"
    pairs = "|".join(f"{q}(?:[^{q}]++|{q}{q})*+{q}" for q in dict.fromkeys(['"', dialect.quote]))
    bare = re.compile(f"[^{end}]*+")
    cell = re.compile(rf'(?<![^{end}])(?:{pad}({pairs}){pad}(?=[{end}])|[^{end}"]*+"[^{end}]*+)')
    pieces, position = [], 0
    while found := cell.search(text, position):
        quoted, start = found[1], found.start()
        if quoted and not _swallows_rows(text, start, found.end(), dialect.delimiter, usual):
            content, stop = quoted[1:-1].replace(quoted[0] * 2, quoted[0]), found.end()
        else:
            content = bare.match(text, start)[0]  # type: ignore[index]
            stop = start + len(content)
        pieces += [text[position:start], '"', content.replace('"', '""'), '"']
        position = stop
    return "".join([*pieces, text[position:]])


def _swallows_rows(text: str, start: int, stop: int, delimiter: str, usual: int) -> bool:
    """Whether two quotes on different lines pair up only by chance: every line between is a row by itself."""
    if text.find("\n", start, stop) < 0:
        return False
    lines = text[text.rfind("\n", 0, start) + 1 : text.index("\n", stop)].split("\n")
    return usual > 0 and all(line.count(delimiter) == usual for line in lines if line.strip())
