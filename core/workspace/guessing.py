"""Which lab a file belongs in, when the user names none, and which others can use it."""

import re
from contextlib import suppress
from dataclasses import replace

from whyso.errors import UserError
from whyso.options import Options
from whyso.ratings.clues import COUNT, ITEM, RATING, TIME, TITLE, USER, named
from whyso.ratings.item_list import find_item_files
from whyso.ratings.line_layouts import looks_paired, looks_three_lined, starts_paired
from whyso.ratings.listed import looks_listed
from whyso.reading.build import read_table
from whyso.reading.decoding import TextStream
from whyso.reading.dialect import Dialect
from whyso.reading.formats import parquet
from whyso.reading.request import Request
from whyso.reading.sources import START_BYTES, Source
from whyso.tables.table import Column, Table
from whyso.text.roles import TEXT, is_named
from whyso.workspace.session import SLOTS, SLOTS_OF_OPTION

PROSE_WORDS = 6  # a line or a cell, on average
PROBED_ROWS = 200
SMALL_FILE = 2_000_000  # bytes; one that has no first lines to go by is read whole
# What else a shop's log says of a purchase. Any other column may be something to predict.
OF_A_SALE = re.compile(r"(invoice|order|transaction|receipt|session)(id|no|number)?|country|store|category")
LAB_OF_LAYOUT = dict.fromkeys(("table", "lines", "paragraphs", "terms"), "text")
# A column of these names is what its file is about. One of comments or notes may be an aside.
MAIN_TEXT = ("text", "tweet", "review", "sentence", "message", "body", "content")
MOSTLY_FILLED = 0.8


def guess_lab(request: Request) -> str:
    """From the options, or else the first file's first lines. In any doubt, it is a table."""
    given = request.options.given()
    if "layout" in given:
        return LAB_OF_LAYOUT.get(given["layout"], "ratings")
    if labs := [slots[0] for option, slots in SLOTS_OF_OPTION.items() if option in given and len(slots) == 1]:
        return labs[0]
    with suppress(UserError):  # the lab will say what is wrong
        source = request.sources()[0]
        if source.is_folder:
            return "tree" if parquet.is_folder(source) else "text"
        return _by_content(source, request.options)
    return "tree"


def require_fit(lab: str, request: Request) -> None:
    """Refuse a file that a lab could read only by taking its columns for what they are not."""
    source, options = request.sources()[0], request.options
    if SLOTS[lab] == SLOTS[guess_lab(request)]:
        return
    head = b"" if source.is_folder else _head(source, options)
    table = None if _is_lines_of_ratings(source, head) else _first_rows(source, head, options)
    if table is None and not head and SLOTS[lab] == "table":
        return  # a large workbook or the like, which only reading will tell
    if lab == "text" and not (table and any(_is_prose(table, column) for column in table.columns)):
        raise UserError("it has no column of sentences, such as reviews or tweets")
    if lab == "ratings" and not (table and _names_ratings(table)):
        raise UserError("it has no columns that say which user rated, or bought, which item")
    if SLOTS[lab] == "table" and not (table and len(table.columns) > 1):
        raise UserError("it is not laid out as a table, with a column for each attribute")


def _head(source: Source, options: Options) -> bytes:
    """The first whole lines, or nothing of a file that is not text, such as a workbook."""
    with suppress(UserError):
        head = next(iter(TextStream(source, options.encoding)), b"")[:START_BYTES]
        return head[: head.rfind(b"\n") + 1] or head
    return b""


def _first_rows(source: Source, head: bytes, options: Options) -> Table | None:
    options = replace(options, where=(), target=None, sample=None)
    with suppress(UserError):
        return read_table([Source(source.name, make=lambda: head)], replace(options, encoding="utf-8"))
    with suppress(UserError):  # not text, or cut inside a record
        if source.size() <= SMALL_FILE:
            return read_table([source], options)
    return None


def _is_lines_of_ratings(source: Source, head: bytes) -> bool:
    text = head.decode(errors="ignore")
    listed = looks_listed(text, 0) and find_item_files(source, None)
    return bool(listed or looks_three_lined(text, 0) or (starts_paired(text) and looks_paired(text, 0)))


def _by_content(source: Source, options: Options) -> str:
    head = _head(source, options)
    if head.startswith(b"__label__"):
        return "text"
    if _is_lines_of_ratings(source, head):
        return "ratings"
    lines = [line for line in head.decode(errors="ignore").split("\n") if line.strip()]
    table = _first_rows(source, head, options)
    if table is not None and not options.target and _is_log(table):
        return "ratings"
    prose = sum(word.isalpha() for line in lines for word in line.split()) >= PROSE_WORDS * len(lines) > 0
    uneven = len({len(line.split()) for line in lines}) > 1
    if table is None or len(table.columns) <= 2 or (uneven and Dialect(" ").about in table.format):
        terms = table is not None and [column.kind for column in table.columns] == ["numeric", "id"]
        if terms or (prose and source.suffix != ".arff"):
            return "text"
    if table is None:
        return "tree"
    attributes = sum(column.usable for column in table.columns)
    if any(column.kind == "text" for column in table.columns) and attributes <= 2:
        return "text"
    if not options.target and any(_is_main_text(table, column) for column in table.columns):
        return "text"
    named_so = source.name.lower().rpartition("/")[2].startswith("ratings") and _mostly_numbers(table)
    return "ratings" if named_so or (len(table.names) <= 4 and _names_ratings(table)) else "tree"


def _texts(table: Table, column: Column) -> list[str]:
    cells = () if column.usable else (column.cell(row) for row in table.rows[:PROBED_ROWS])
    return [column.show(cell) for cell in cells if cell is not None]


def _is_prose(table: Table, column: Column) -> bool:
    texts = _texts(table, column)
    words = sum(len(text.split()) for text in texts)
    return bool(texts) and (is_named(column.name, TEXT) or words >= PROSE_WORDS * len(texts))


def _is_main_text(table: Table, column: Column) -> bool:
    """As in a file of tweets: named so, or in the last place, where a target would be."""
    filled = len(_texts(table, column)) >= MOSTLY_FILLED * min(len(table), PROBED_ROWS)
    unnamed_last = column is table.columns[-1] and re.fullmatch(r"col\d+", column.name)
    is_main = is_named(column.name, MAIN_TEXT) or unnamed_last
    return bool(column.kind == "text" and filled and is_main and _is_prose(table, column))


def _mostly_numbers(table: Table) -> bool:
    return sum(not column.ordered for column in table.columns) <= 1


def _names_ratings(table: Table) -> bool:
    return all(named(role, table.names) for role in (USER, ITEM, RATING))


def _is_log(table: Table) -> bool:
    """Whether it names users and items, and says nothing else but when, how many and the like."""
    user = named(USER, table.names)
    others = [name for name in table.names if name != user]
    roles = (ITEM, TITLE, COUNT, TIME, OF_A_SALE)
    return bool(user and named(ITEM, others)) and all(any(named(r, [n]) for r in roles) for n in others)
