"""Workbooks: xlsx, xlsm, xlsb, xls and ods."""

import io
import re
import zipfile
import zlib
from typing import TYPE_CHECKING

import polars as pl

from whyso import limits
from whyso.errors import UserError, find_name, listing
from whyso.reading.context import ReadContext
from whyso.reading.formats.intake import FrameRows
from whyso.reading.header import find_header, head_rows
from whyso.reading.sheet import LINE, Sheet, strip_cells, without_empty_edges
from whyso.reading.sources import Source

if TYPE_CHECKING:
    import fastexcel

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="(?:[A-Z]+(\d+):)?([A-Z]{1,3})(\d+)"')
BYTES_PER_CELL = 100  # the library holds every cell of a sheet's rectangle, filled or not
BLOCK_CELLS = 500_000


def claims(start: bytes, suffix: str) -> bool:
    return start.startswith((ZIP, OLD_EXCEL))


def read(source: Source, context: ReadContext) -> Sheet:
    import fastexcel

    name, options, data = source.name, context.options, source.read()
    try:
        if data.startswith(ZIP):
            _require_room(zipfile.ZipFile(io.BytesIO(data)), name)
        book = fastexcel.read_excel(data)
        title, cells = _chosen_sheet(book, name, context)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise UserError(
            f"{name}: not a workbook that can be read: it is damaged, or has a password"
        ) from None

    lines = pl.int_range(1, len(cells) + 1, eager=True).alias(LINE)
    cells = cells.hstack([lines])[options.skip or 0 :]
    cells = cells.filter(pl.any_horizontal(pl.col(pl.String).is_not_null()))
    if cells.is_empty():
        raise UserError(f"{name}: the sheet '{title}' has no rows", {"skip": None} if options.skip else None)
    head = [[cell or "" for cell in row[:-1]] for row in cells[: head_rows(cells.width)].iter_rows()]
    header = find_header(head, options.header, options.skip is None, context.expected, context.familiar)
    cells.columns = [*header.names, LINE]
    runs = cells[header.start :].iter_slices(BLOCK_CELLS // cells.width + 1)
    blocks = tuple(FrameRows(run).block(lambda frame: frame) for run in runs)
    notes = list(header.notes)
    if not options.sheet and (others := [each for each in book.sheet_names if each != title]):
        notes.insert(0, f"read the sheet '{title}'; `sheet` chooses another: {listing(others)}")
    sheet = Sheet(
        name, header.names, blocks, tuple(notes), header.unnamed, format=f"workbook, sheet '{title}'"
    )
    return without_empty_edges(sheet, len(context.expected))


def _require_room(archive: zipfile.ZipFile, name: str) -> None:
    """Judge by what the archive states, before anything is unpacked."""
    parts = [part for part in archive.infolist() if part.filename.startswith(("xl/", "content.xml"))]
    if not parts:
        raise UserError(f"{name}: a zip archive, not a workbook; unpack it first")
    size, cells = sum(part.file_size for part in parts), 0
    for part in parts:
        if part.filename.startswith("xl/worksheets/"):
            with archive.open(part) as stream:
                extent = EXTENT.search(stream.read(4096))
            if extent:
                columns = sum(26**i * (letter - 64) for i, letter in enumerate(extent[2][::-1]))
                cells = max(cells, columns * (int(extent[3]) - int(extent[1] or 1) + 1))
    try:
        limits.require_size(size, name)
        limits.require_memory(max(size, cells * BYTES_PER_CELL), f"{name}: reading it")
    except UserError as error:
        fault = str(error).rpartition(";")[0]
        raise UserError(
            f"{fault}; a workbook is read whole, so save it as CSV, where `sample` works"
        ) from None


def _chosen_sheet(book: "fastexcel.ExcelReader", name: str, context: ReadContext) -> tuple[str, pl.DataFrame]:
    """The one asked for, or else the first in view that holds a table and not just a line or two."""
    titles, wanted = book.sheet_names, context.options.sheet
    if wanted and wanted not in titles and wanted.isdecimal() and 1 <= int(wanted) <= len(titles):
        titles = [titles[int(wanted) - 1]]
    elif wanted:
        try:
            titles = [titles[find_name("sheet", wanted, titles, name)]]
        except UserError as error:
            raise UserError(str(error), {"sheet": None}) from None
    best = None
    for title in titles:
        context.progress.report(f"Reading {name}")
        sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
        rank = (sheet.height > 1 and sheet.width > 1, sheet.width > 0, sheet.visible == "visible")
        if best is None or rank > best[0]:
            best = rank, sheet
        if all(rank):
            break
    if best is None or not best[1].width:
        raise UserError(f"{name}: {f'the sheet {titles[0]!r}' if wanted else 'the workbook'} is empty")
    title, words = best[1].name, pl.DataFrame(best[1])
    del best, sheet
    context.progress.report(f"Reading {name}", 0.25)
    numbers = pl.DataFrame(book.load_sheet(title, header_row=None, skip_rows=0, dtypes="float"))
    return title, strip_cells(pl.DataFrame([_spelled(*pair) for pair in zip(words, numbers, strict=True)]))


def _spelled(words: pl.Series, numbers: pl.Series) -> pl.Series:
    """As text, the library rounds numbers to nine decimals, and gives dates a time and times a date."""
    rounded = (words.cast(pl.Float64, strict=False) != numbers).fill_null(False) & numbers.is_finite()
    cells = numbers.cast(pl.String).zip_with(rounded.fill_null(False), words) if rounded.any() else words
    return cells.str.replace(r"^1899-12-3[01] ([\d:.]+)$|^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}${2}")
