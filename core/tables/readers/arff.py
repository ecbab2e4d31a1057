"""Weka's ARFF, dense and sparse."""

import re
from dataclasses import dataclass, replace

from core.errors import UserError
from core.tables.decoding import decode
from core.tables.dialect import Dialect
from core.tables.header import Header, distinct_names
from core.tables.readers.delimited import sheet_of, split_records
from core.tables.readers.reading import Reading
from core.tables.sheet import Sheet
from core.tables.table import Kind

QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
CELL = re.compile(rf"\s*({QUOTED}|[^,]*?)\s*(?:,|$)")
SPARSE_CELL = re.compile(rf"\s*(\d+)\s+({QUOTED}|[^,]*?)\s*(?:,|$)")
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
DATA = re.compile(r"^[ \t]*@data\b.*\n?", re.IGNORECASE | re.MULTILINE)
ESCAPES = {"n": "\n", "r": "\n", "t": "\t"}
KINDS: dict[str, Kind] = {
    "numeric": "numeric",
    "real": "numeric",
    "integer": "numeric",
    "string": "text",
    "date": "id",
}


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind
    zero: str  # what a sparse row means by leaving it out


def claims(data: bytes, suffix: str) -> bool:
    return suffix == ".arff" or bool(re.match(rb"(?i)(?:\s|%.*\n)*+@relation\s", data[:65536]))


def read(data: bytes, name: str, reading: Reading) -> Sheet:
    text = decode(data, name, reading.options.encoding).text
    marker = DATA.search(text)
    head = text[: marker.start() if marker else None].split("\n")
    attributes = [
        _attribute(line.strip(), f"{name}, line {number}")
        for number, line in enumerate(head, 1)
        if line.lstrip().lower().startswith("@attribute")
    ]
    if not marker or not attributes:
        raise UserError(f"{name}: not valid ARFF: it has no {'@attribute' if marker else '@data'} line")
    first_line, body = len(head) + 1, text[marker.end() :]
    if re.search(r"""['"{%]""", body):
        lines = enumerate(body.split("\n"), first_line)
        body = "\n".join(
            _as_csv(line.strip(), attributes, f"{name}, line {number}") for number, line in lines
        )
    names = distinct_names([each.name for each in attributes])
    runs = split_records(body, Dialect(","), first_line)
    sheet = sheet_of(name, Header(0, names, frozenset(), ()), runs, reading)
    return replace(sheet, declared={n: each.kind for n, each in zip(names, attributes, strict=True)})


def _attribute(line: str, where: str) -> Attribute:
    found = ATTRIBUTE.match(line)
    if not found or not found[2]:
        raise UserError(f"{where}: an @attribute needs a name and a type")
    name, declared = _unquote(found[1]).strip(), found[2]
    if declared.startswith("{"):
        return Attribute(name, "nominal", _unquote(CELL.findall(declared[1:].rpartition("}")[0])[0]))
    word = declared.split()[0].lower()
    if word == "relational":
        raise UserError(
            f"{where}: '{name}' is relational; whyso reads flat tables, so flatten it in Weka first"
        )
    if word not in KINDS:
        raise UserError(f"{where}: '{word}' is not an ARFF type; use numeric, string, date or {{values}}")
    return Attribute(name, KINDS[word], "0" if KINDS[word] == "numeric" else "")


def _as_csv(line: str, attributes: list[Attribute], where: str) -> str:
    if not line or line.startswith("%"):
        return ""
    if line.startswith("{"):
        cells = [each.zero for each in attributes]
        for index, cell in SPARSE_CELL.findall(line[1:].partition("}")[0]):
            if int(index) >= len(cells):
                raise UserError(f"{where}: there is no attribute number {index}")
            cells[int(index)] = _unquote(cell)
    elif "'" in line or '"' in line:
        cells = [_unquote(cell) for cell in CELL.findall(line)[:-1]]
    else:
        return line
    # A line end inside a cell would shift the numbers of all later lines.
    return ",".join('"' + cell.replace('"', '""').replace("\n", " ") + '"' for cell in cells)


def _unquote(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda found: ESCAPES.get(found[1], found[1]), cell[1:-1])
