"""Cells to a table. Whatever is guessed or changed on the way becomes a note."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from whyso import limits
from whyso.errors import UserError, listing
from whyso.options import Options
from whyso.progress import Progress
from whyso.reading.context import ReadContext
from whyso.reading.formats import read_sheets
from whyso.reading.inference import UNSETTLED, TypeInference, is_counter
from whyso.reading.scan import scan_sheet
from whyso.reading.sheet import Sheet, edit_cells
from whyso.reading.sources import Source
from whyso.tables.conditions import select_rows, split_cut
from whyso.tables.table import Column, Kind, Table

TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
MAX_NOTES = 200  # about single columns; a wide table could have thousands


def read_table(sources: Sequence[Source], options: Options, progress: Progress | None = None) -> Table:
    context = ReadContext(options, progress or Progress())
    table = build_table(edit_cells(read_sheets(sources, context), options), options, context.progress)
    limits.release_memory()  # the file's text
    return select_rows(table, options)


def build_table(
    sheet: Sheet, options: Options, progress: Progress, like: Mapping[str, Column] | None = None
) -> Table:
    """`like` gives, by this sheet's names, the training columns that a test file's must follow."""
    like = like or {}
    nominal, numeric, ignored = (_named(sheet, options, each) for each in ("nominal", "numeric", "ignore"))
    requested_kinds: dict[str, Kind] = {
        **sheet.declared,
        **{name: column.kind for name, column in like.items()},
    }
    requested_kinds |= {name: "nominal" if name in nominal else "numeric" for name in nominal | numeric}
    target = _target(sheet, options, ignored)
    # The target skips the fast path, so that its classes keep the spelling of their numbers.
    candidates = {
        name: like[name].form[:1] or "." if name in like else "."
        for name in sheet.names
        if requested_kinds.get(name, "numeric") == "numeric" and name != target
    }
    scan = scan_sheet(sheet, candidates, options.decimal, progress)
    if not scan.rows:
        hint = (
            "; if its one line is data, give `header=False`"
            if options.header is None and sheet.dialect
            else ""
        )
        raise UserError(f"{sheet.name}: the table has no rows{hint}")

    semicolons = sheet.dialect is not None and sheet.dialect.delimiter == ";"
    inference, columns = TypeInference(sheet.name, options, scan.decimal, semicolons), []
    # With no header at all, a missing name says nothing about a column.
    unnamed = frozenset() if sheet.headless else sheet.unnamed
    for name in sheet.names:
        progress.check()
        if name in scan.numbers:
            own_name = like[name].name if name in like else name
            column = Column(own_name, "numeric", scan.numbers[name], form=scan.decimals[name])
            if name in like:
                inference.compare_percent(column, like[name])
        elif name in like:
            column = inference.conform(scan.take(name), like[name])
        else:
            column = inference.column(
                scan.take(name), requested_kinds.get(name), sheet.declared.get(name) == "nominal"
            )
        if name in numeric and column.missing().all():
            rest = [each for each in options.numeric if sheet.find(each) != name]
            raise UserError(
                f"{sheet.name}: '{name}' has no numbers, so it cannot be `numeric`", {"numeric": rest}
            )
        if (
            column.kind == "numeric"
            and name not in requested_kinds
            and is_counter(name, name in unnamed, column.data)
        ):
            column = replace(column, kind="id")
        columns.append(replace(column, ignored=True) if name in ignored else column)
    notes = (*sheet.notes, *_notes(columns, inference, target if not like else None))
    return Table(sheet.name, tuple(columns), np.arange(scan.rows), notes, sheet.mapped, sheet.format)


def _named(sheet: Sheet, options: Options, option: str) -> set[str]:
    names = set()
    for name in (given := getattr(options, option)):
        try:
            names.add(sheet.find(name))
        except UserError as error:
            raise UserError(str(error), {option: [each for each in given if each != name]}) from None
    return names


def _target(sheet: Sheet, options: Options, ignored: set[str]) -> str:
    if not options.target:
        return next((name for name in reversed(sheet.names) if name not in ignored), sheet.names[-1])
    try:
        return sheet.find(split_cut(options.target, sheet.names)[0])
    except UserError as error:
        raise UserError(str(error), {"target": None}) from None


def _notes(columns: Sequence[Column], inference: TypeInference, target: str | None) -> list[str]:
    """`target` is `None` for a test file, of which trees use what training chose."""
    notes = inference.notes[:MAX_NOTES]
    if more := len(inference.notes) - len(notes):
        notes.append(f"and {more:,} more notes like these")
    for column in columns:
        last = column.cell(-1)
        if isinstance(last, str) and TOTAL.fullmatch(last) and (column.data == column.data[-1]).sum() == 1:
            notes.append(f"the last row, '{last}', looks like a total; it counts as data until it is deleted")
    commas = [
        c.name for c in columns if c.ordered and c.form.startswith(",") and (c.data[:9999] % 1 > 0).any()
    ]
    if commas and not inference.options.decimal:
        notes.append(f"read with decimal commas: {listing(commas)} (see `decimal`)")
    left_out = [
        c.name for c in columns if c.kind in ("id", "text") and c.name != target and c.form != UNSETTLED
    ]
    if left_out and target is not None:
        notes.append(f"trees leave out names, ids and prose: {listing(left_out)} (`nominal` puts one back)")
    return notes
