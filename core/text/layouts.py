"""Whether a file is a table, lines, paragraphs or a folder. Each becomes a `Sheet`."""

import re
from dataclasses import replace

import polars as pl

from whyso.errors import UserError
from whyso.reading.context import ReadContext
from whyso.reading.decoding import TextStream
from whyso.reading.formats import is_text, parquet, read_sheet
from whyso.reading.formats.delimited import read_text
from whyso.reading.sheet import LINE, Sheet, with_label
from whyso.reading.sources import Source
from whyso.text.folders import files_in, read_folder
from whyso.text.plain import LABEL_PREFIX, read_plain
from whyso.text.roles import GROUP, RATING, TEXT, is_named

LAYOUTS = ("table", "lines", "paragraphs", "terms")
DELIMITERS = ",\t;|"  # never a space
TABLE_SUFFIXES = (".csv", ".tsv")
FASTTEXT_LINE = re.compile(rf"\s*{LABEL_PREFIX}\S+(?: (?!\t)| *\t[^\t\n]*$)", re.MULTILINE)  # no third cell
PROBE_LINES, PROBE_CHARACTERS = 200, 200_000


def read_layout(source: Source, context: ReadContext, bytes_per_byte: int) -> Sheet:
    """`bytes_per_byte` is the memory that the text will need, so that too large a file is refused unread."""
    options = context.options
    if options.layout not in (None, *LAYOUTS):
        fault = f"`layout={options.layout}` is for ratings; a corpus is table, lines, paragraphs or terms"
        raise UserError(fault, {"layout": None})
    context.progress.report(f"Reading {source.name}")
    if source.path and source.is_folder and not parquet.is_folder(source):
        return read_folder(source, source.path, files_in(source.path), context)
    if not is_text(source):
        return read_sheet(source, context)
    top = next(iter(TextStream(source, options.encoding)), b"").decode()
    if as_table := _table_reading(top, source, replace(context, delimiters=_delimiters(top))):
        return read_sheet(source, as_table)
    sheet = read_plain(source, context, bytes_per_byte)
    return sheet if source.label is None else with_label(sheet, source.label)


def _delimiters(text: str) -> str:
    """Text is full of commas and has no tabs, so a tab inside nearly every line settles it."""
    lines = [line for each in text[:PROBE_CHARACTERS].split("\n")[:PROBE_LINES] if (line := each.strip())]
    return "\t" if sum("\t" in line for line in lines) >= 0.9 * len(lines) else DELIMITERS


def _table_reading(text: str, source: Source, context: ReadContext) -> ReadContext | None:
    """How to read a file that starts with `text` as a table, if it is one."""
    options, tabular = context.options, source.suffix in TABLE_SUFFIXES
    if options.layout in ("lines", "paragraphs"):
        return None
    asked = options.layout or options.delimiter or options.text_column
    if not asked and source.label is not None and not tabular:
        return None
    if not (asked or options.names) and FASTTEXT_LINE.match(text):
        return None
    if options.delimiter or _has_columns(text, source, context):
        return context
    first = text.lstrip().partition("\n")[0].strip('" \t,;')
    wished = (options.text_column or "text", *context.expected)
    headed = options.header or first.lower() in (*TEXT, *map(str.lower, wished))
    if (tabular or asked) and "\t" not in text:
        # One column, as a spreadsheet saves it: its commas separate nothing, but its quotes count.
        alone = replace(options, delimiter="\t", header=headed if options.header is None else options.header)
        return replace(context, options=alone)
    return context if asked else None


def _has_columns(text: str, source: Source, context: ReadContext) -> bool:
    """Prose has commas too. A table has rows of one width, and a telling header or a column of labels."""
    lines = text[:PROBE_CHARACTERS].split("\n")[: PROBE_LINES + (context.options.skip or 0)]
    lenient = replace(context, options=replace(context.options, skip_bad_rows=True, sample=None))
    try:
        sheet = read_text("\n".join(lines), source.name, lenient)
    except UserError:
        return False
    frame = sheet.frame().drop(LINE)
    if frame.width < 2:
        return False
    wished = (context.options.text_column, context.options.target, context.options.group, *context.expected)
    known = {*TEXT, *RATING, *GROUP, *(name.lower() for name in wished if name)}
    if sum(name.lower() in known for name in sheet.names if name not in sheet.unnamed) >= 2:
        return True
    rows = frame.filter(pl.sum_horizontal(pl.all().is_not_null()) >= 2)
    spanned = rows.select(pl.sum_horizontal(pl.all().str.count_matches("\n+")).sum()).item()
    filled = sum(1 for each in lines[context.options.skip or 0 :] if each.strip(" " + DELIMITERS))
    tabular = source.suffix in TABLE_SUFFIXES or context.options.layout is not None
    delimiter = sheet.dialect.delimiter if sheet.dialect else ","
    # A row whose text was left blank has one cell, but still its delimiter.
    gaps = sum(delimiter in (each[:1], each[-1:]) for each in lines) if tabular or delimiter == "\t" else 0
    if rows.is_empty() or len(rows) + gaps + spanned + 1 < (0.5 if tabular else 0.7) * filled:
        return False
    tight = any(each.count(delimiter) > each.count(delimiter + " ") for each in lines[-3:] + lines[:1])
    if delimiter == "\t" or (tabular and tight):
        return True
    return any(_holds_labels(cells, tight) or (tight and is_named(cells.name, TEXT)) for cells in rows)


def _holds_labels(cells: pl.Series, tight: bool) -> bool:
    """`tight` says that no space follows the delimiter, as one would in prose."""
    cells = cells.drop_nulls()
    if cells.is_empty():
        return False
    numbers = cells.str.contains(r"^[-+]?[\d.,]+$").sum() >= 0.9 * len(cells)
    repeats = (
        len(cells) >= (2 if tight else 10) * cells.n_unique() and not cells.str.contains(r"\s.*\s").any()
    )
    return (numbers and (tight or len(cells) >= 3)) or (repeats and cells.n_unique() > 1)
