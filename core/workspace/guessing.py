"""Which lab a file belongs in, when the user names none."""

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
from whyso.tables.table import Table

PROSE_WORDS = 6  # a line, on average
# What else a shop's log says of a purchase. Any other column may be something to predict.
OF_A_SALE = re.compile(r"(invoice|order|transaction|receipt|session)(id|no|number)?|country|store|category")
LAB_OF_OPTION = {
    **dict.fromkeys(("text_column", "group"), "text"),
    **dict.fromkeys(("zero", "user_column", "item_column", "implicit"), "ratings"),
}
LAB_OF_LAYOUT = dict.fromkeys(("table", "lines", "paragraphs", "terms"), "text")


def guess_lab(request: Request) -> str:
    """From the options, or else the first file's first lines. In any doubt, it is a table."""
    given = request.options.given()
    if "layout" in given:
        return LAB_OF_LAYOUT.get(given["layout"], "ratings")
    if labs := [lab for option, lab in LAB_OF_OPTION.items() if option in given]:
        return labs[0]
    with suppress(UserError):  # the lab will say what is wrong
        source = request.sources()[0]
        if source.is_folder:
            return "tree" if parquet.is_folder(source) else "text"
        head = next(iter(TextStream(source, request.options.encoding)), b"")[:START_BYTES]
        if head.startswith(b"__label__"):
            return "text"
        return _by_content(source, head[: head.rfind(b"\n") + 1] or head, request.options)
    return "tree"


def _by_content(source: Source, head: bytes, options: Options) -> str:
    text = head.decode(errors="ignore")
    listed = looks_listed(text, 0) and find_item_files(source, None)
    if listed or looks_three_lined(text, 0) or (starts_paired(text) and looks_paired(text, 0)):
        return "ratings"
    lines = [line for line in text.split("\n") if line.strip()]
    try:
        table = read_table(
            [Source(source.name, make=lambda: head)],
            replace(options, where=(), target=None, encoding="utf-8"),
        )
    except UserError:
        table = None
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
    named_so = source.name.lower().rpartition("/")[2].startswith("ratings") and _mostly_numbers(table)
    return "ratings" if named_so or _has_rating_columns(table) else "tree"


def _mostly_numbers(table: Table) -> bool:
    return sum(not column.ordered for column in table.columns) <= 1


def _has_rating_columns(table: Table) -> bool:
    return len(table.names) <= 4 and all(named(role, table.names) for role in (USER, ITEM, RATING))


def _is_log(table: Table) -> bool:
    """Whether it names users and items, and says nothing else but when, how many and the like."""
    user = named(USER, table.names)
    others = [name for name in table.names if name != user]
    roles = (ITEM, TITLE, COUNT, TIME, OF_A_SALE)
    return bool(user and named(ITEM, others)) and all(any(named(r, [n]) for r in roles) for n in others)
