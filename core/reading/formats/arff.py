"""Weka's ARFF, dense and sparse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import polars as pl

from whyso import limits
from whyso.errors import UserError, plural
from whyso.reading.context import ReadContext
from whyso.reading.decoding import TextStream
from whyso.reading.formats.records import Records, records_of, sheet_of
from whyso.reading.header import Header, distinct_names
from whyso.reading.quoting import is_strict, whole_lines
from whyso.reading.sheet import Sheet
from whyso.reading.sources import PIECE, Source
from whyso.tables.dates import iso_spelling
from whyso.tables.table import Kind

QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
CELL = re.compile(rf"\s*+({QUOTED}|[^,]*+)\s*+(?:,|$)")
SPACED_CELL = re.compile(rf"{QUOTED}|\S+")
SPARSE_CELL = re.compile(rf"\s*(\d{{1,9}})\s+({QUOTED}|[^,]*+)\s*(?:,|$)")
BEFORE_COMMENT = re.compile(rf"(?:{QUOTED}|[^%]|(?<=[^\s'\"}}])%)*+")
WEIGHT = re.compile(r",\s*\{\s*[\d.]+\s*\}$")
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
DATA = re.compile(rb"^[ \t]*@data\b.*\n", re.IGNORECASE | re.MULTILINE)
ESCAPES = {"n": "\n", "r": "\n", "t": "\t"}
KINDS: dict[str, Kind] = {
    "numeric": "numeric",
    "real": "numeric",
    "integer": "numeric",
    "string": "text",
    "date": "date",
}


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind
    zero: str  # what a sparse row means by leaving it out
    pattern: str = ""  # of its dates, as Java writes one


def claims(start: bytes, suffix: str) -> bool:
    return suffix == ".arff" or bool(re.match(rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s", start))


def read(source: Source, context: ReadContext) -> Sheet:
    name, stream = source.name, TextStream(source, context.options.encoding)
    pieces, head, marker = whole_lines(stream, name), b"", None
    while not marker and len(head) < 16 * PIECE and (piece := next(pieces, b"")):
        head += piece
        marker = DATA.search(head, len(head) - len(piece))
    lines = head[: marker.start() if marker else None].decode().split("\n")
    attributes = [
        _attribute(line.strip(), f"{name}, line {number}")
        for number, line in enumerate(lines, 1)
        if line.lstrip().lower().startswith("@attribute")
    ]
    if not marker or not attributes:
        raise UserError(f"{name}: not valid ARFF: it has no {'@attribute' if marker else '@data'} line")
    limits.require_width(len(attributes), name)

    rows, names = _Rows(name, attributes), distinct_names([each.name for each in attributes])
    runs = rows.runs(chain([head[marker.end() :]], pieces), len(lines) + 1)
    sheet = sheet_of(name, Header(0, names, frozenset(), ()), runs, context, lambda: stream.share)
    by_name = dict(zip(names, attributes, strict=True))
    if patterns := {column: each.pattern for column, each in by_name.items() if each.pattern}:
        sheet = sheet.then(
            lambda frame: pl.DataFrame(
                [
                    iso_spelling(cells, patterns[cells.name]) if cells.name in patterns else cells
                    for cells in frame
                ]
            )
        )
    notes = [f"ignored the weights of {plural(rows.weighted, 'row')}"] if rows.weighted else []
    declared = {column: each.kind for column, each in by_name.items()}
    return replace(sheet, declared=declared, format="ARFF", notes=(*sheet.notes, *notes))


class _Rows:
    """Writes ARFF's rows again as strict CSV."""

    def __init__(self, name: str, attributes: list[Attribute]) -> None:
        self._name, self._zeros = name, [_csv_cell(each.zero) for each in attributes]
        self.weighted = 0

    def runs(self, pieces: Iterator[bytes], line: int) -> Iterator[Records]:
        for piece in filter(None, pieces):
            if plain := self._as_it_stands(piece):
                yield replace(plain, lines=plain.lines + line)
                line += len(plain.lines)
                continue
            lines = piece.decode().split("\n")[:-1]
            step = max(PIECE // len(self._zeros), 200)  # a short sparse row stands for a long dense one
            for start in range(0, len(lines), step):
                rows = [self._row(text, line + i) for i, text in enumerate(lines[start : start + step])]
                records, _ = records_of("\n".join([*rows, ""]).encode(), ",")
                yield replace(records, lines=np.arange(line, line + len(rows)))
                line += len(rows)

    def _as_it_stands(self, piece: bytes) -> Records | None:
        """Most rows are CSV already, but for the kind of quote."""
        text = piece.replace(b"'", b'"')
        if any(mark in piece for mark in b'"{%\\') or not is_strict(text, ","):
            return None
        records, lines = records_of(text, ",")
        whole = (records.widths == len(self._zeros)) | (np.diff(records.starts) == 1)
        return records if len(records.lines) == lines and whole.all() else None

    def _row(self, text: str, line: int) -> str:
        text = _uncommented(text)
        if text.endswith("}") and (weight := WEIGHT.search(text)):
            text, self.weighted = text[: weight.start()].rstrip(), self.weighted + 1
        if text.startswith("{"):
            return self._sparse_row(text, f"{self._name}, line {line}")
        if "," in text and "'" not in text and '"' not in text:
            return text
        cells = CELL.findall(text)[:-1]
        if len(cells) < len(self._zeros) == len(spaced := SPACED_CELL.findall(text)):
            cells = [cell.removesuffix(",") for cell in spaced]  # Weka takes white space for a comma
        return ",".join(_csv_cell(_unquote(cell.strip())) for cell in cells)

    def _sparse_row(self, text: str, where: str) -> str:
        cells, position, inside = self._zeros.copy(), 0, text[1:-1].strip()
        while position < len(inside) or not text.endswith("}"):
            if not (found := SPARSE_CELL.match(inside, position)):
                raise UserError(f"{where}: a sparse row is written {{index value, index value}}")
            if int(found[1]) >= len(cells):
                raise UserError(f"{where}: there is no attribute number {found[1]}")
            cells[int(found[1])], position = _csv_cell(_unquote(found[2].strip())), found.end()
        # A row is never empty, even if it leaves out nothing but strings.
        return ",".join(cells) if any(cells) else ",".join("?" * len(cells))


def _attribute(line: str, where: str) -> Attribute:
    found = ATTRIBUTE.match(line)
    if not found or not (declared := _uncommented(found[2])):
        raise UserError(f"{where}: an @attribute needs a name and a type")
    name = _unquote(found[1]).strip()
    if declared.startswith("{"):
        return Attribute(name, "nominal", _unquote(CELL.findall(declared[1:].rpartition("}")[0])[0].strip()))
    word, *rest = declared.split(maxsplit=1)
    if word.lower() == "relational":
        raise UserError(
            f"{where}: '{name}' is relational; whyso reads flat tables, so flatten it in Weka first"
        )
    if (kind := KINDS.get(word.lower())) is None:
        raise UserError(f"{where}: '{word}' is not an ARFF type; use numeric, string, date or {{values}}")
    if kind == "date":
        return Attribute(name, kind, "1970-01-01", _unquote("".join(rest)))
    return Attribute(name, kind, "0" if kind == "numeric" else "")


def _uncommented(text: str) -> str:
    found = BEFORE_COMMENT.match(text) if "%" in text else None
    return (found[0] if found else text).strip()


def _csv_cell(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if "," in cell or '"' in cell or "\n" in cell else cell


def _unquote(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    if "\\" not in cell:
        return cell[1:-1]
    return re.sub(r"\\(.)", lambda found: ESCAPES.get(found[1], found[1]), cell[1:-1])
