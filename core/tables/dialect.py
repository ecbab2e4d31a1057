"""Which characters separate and quote the cells of delimited text."""

import re
from dataclasses import dataclass

import polars as pl
from clevercsv.consistency import ConsistencyDetector
from clevercsv.dialect import SimpleDialect

from core.errors import UserError

DELIMITERS = ",\t;| "  # the first wins a tie
NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "bar": "|"}
SAMPLE_LINES, SAMPLE_CHARACTERS = 40, 60_000


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str = '"'


def find_dialect(text: str, delimiter: str | None = None, among: str = DELIMITERS) -> Dialect:
    if delimiter:
        among = NAMED.get(delimiter.lower(), delimiter)
        if len(among.encode()) != 1 or among in '"\n\r':
            raise UserError(f"--delimiter takes one plain character, 'tab' or 'space', not '{delimiter}'")
    sample = "\n".join([line for line in text[:SAMPLE_CHARACTERS].split("\n") if line.strip()][:SAMPLE_LINES])
    candidates = [SimpleDialect(each, quote, "") for each in among for quote in "\"'"]
    scores = ConsistencyDetector().compute_consistency_scores(sample, candidates)
    best = max(candidates, key=lambda each: scores[each].Q or 0)
    return Dialect(str(best.delimiter), str(best.quotechar))


def standardise(text: str, dialect: Dialect) -> str:
    """The same cells on the same lines as strict CSV: paired double quotes only, and a final line end."""
    text = text if text.endswith("\n") else text + "\n"
    if dialect.quote != '"' or ('"' in text and not _is_strict(text, dialect.delimiter)):
        text = _requote(text, dialect)
    if dialect.delimiter == " " and (text[0] == " " or any(gap in text for gap in ("  ", " \n", "\n "))):
        text = pl.Series([text]).str.replace_all(r'(?m)("[^"]*")|^ +| +$|( ) +', "${1}${2}").item()
    return text


def _is_strict(text: str, delimiter: str) -> bool:
    end = rf"\x{ord(delimiter):02x}\n"
    return bool(pl.Series([text]).str.contains(rf'\A(?:(?:"(?:[^"]|"")*"|[^"{end}]*)[{end}])*\z').item())


def _requote(text: str, dialect: Dialect) -> str:
    """Quotes count only in pairs round a whole cell; any others are ordinary characters."""
    end = re.escape(dialect.delimiter) + r"\n"
    pad = "" if dialect.delimiter == " " else " *+"
    pairs = "|".join(f"{q}(?:[^{q}]++|{q}{q})*+{q}" for q in dict.fromkeys(['"', dialect.quote]))
    bare = re.compile(f"[^{end}]*+")
    cell = re.compile(rf'(?<![^{end}])(?:{pad}({pairs}){pad}(?=[{end}])|[^{end}"]*+"[^{end}]*+)')
    pieces, position = [], 0
    while found := cell.search(text, position):
        quoted, start = found[1], found.start()
        if quoted and not _swallows_rows(text, start, found.end(), dialect.delimiter):
            content, stop = quoted[1:-1].replace(quoted[0] * 2, quoted[0]), found.end()
        else:
            content = bare.match(text, start)[0]  # type: ignore[index]
            stop = start + len(content)
        pieces += [text[position:start], '"', content.replace('"', '""'), '"']
        position = stop
    return "".join([*pieces, text[position:]])


def _swallows_rows(text: str, start: int, stop: int, delimiter: str) -> bool:
    """Whether two quotes on different lines pair up only by chance: every line between is a row by itself."""
    if text.find("\n", start, stop) < 0:
        return False
    lines = text[text.rfind("\n", 0, start) + 1 : text.index("\n", stop)].split("\n")
    widths = {line.count(delimiter) for line in lines if line.strip()}
    return len(widths) == 1 and widths != {0}
