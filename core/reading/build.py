"""Cells to a table. Whatever is guessed or changed on the way becomes a note."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from whyso import limits
from whyso.errors import UserError, listing
from whyso.options import Options
from whyso.progress import Progress
from whyso.reading.classes import without_blank_classes
from whyso.reading.clean import CleanFile
from whyso.reading.context import ReadContext
from whyso.reading.doubts import doubts_about
from whyso.reading.formats import read_sheets
from whyso.reading.ids import is_counter
from whyso.reading.inference import UNSETTLED, TypeInference
from whyso.reading.plan import ColumnPlan
from whyso.reading.replacing import edit_cells
from whyso.reading.scan import DistinctCells, Scan, Scanner
from whyso.reading.sheet import Sheet
from whyso.reading.sources import Source
from whyso.reading.streaming import NotClean
from whyso.tables.conditions import select_rows, split_test, with_test_column
from whyso.tables.table import Column, Table

MAX_NOTES = 200  # about single columns; a wide table could have thousands


def read_table(sources: Sequence[Source], options: Options, progress: Progress | None = None) -> Table:
    context = ReadContext(options, progress or Progress())
    with suppress(NotClean):
        clean = CleanFile(sources, context)
        return select_rows(build_table(clean.head, options, context.progress, scan=clean.scan), options)
    table = build_table(edit_cells(read_sheets(sources, context), options), options, context.progress)
    limits.release_memory()  # the file's text
    return select_rows(table, options)


def build_table(
    sheet: Sheet,
    options: Options,
    progress: Progress,
    like: Mapping[str, Column] | None = None,
    scan: Callable[[Scanner], Scan] = Scanner.scan,
) -> Table:
    """`like` gives, by this sheet's names, the training columns that a test file's must follow."""
    like = like or {}
    plan = ColumnPlan(sheet, options, like)
    scanner = Scanner(sheet, plan, options.decimal, progress)
    scanned = scan(scanner)
    found = scanned.columns | sheet.typed_columns()
    if not scanned.rows:
        hint = "; if its one line is data, give `header=False`"
        guessed = options.header is None and sheet.dialect
        raise UserError(f"{sheet.name}: the table has no rows{hint if guessed else ''}")

    inference = TypeInference(sheet.name, options, scanner.decimal)
    # With no header at all, a missing name says nothing about a column.
    unnamed = frozenset() if sheet.headless else sheet.unnamed
    columns: list[Column] = []
    for name in sheet.names:
        progress.check()
        cells, kind, trained = found[name], plan.kinds.get(name), like.get(name)
        if name == plan.target and isinstance(cells, DistinctCells) and (not like or name in sheet.roles):
            classes = trained.values if trained else sheet.values.get(name)
            cells = without_blank_classes(cells, classes, inference.notes)
        if trained:
            column = inference.conform(cells, trained)
        else:
            column = inference.column(cells, kind, sheet.declared.get(name) == "nominal")
        if name in plan.numeric and column.missing().all():
            rest = [each for each in plan.numeric if each != name]
            fault = f"'{name}' has no numbers, so it cannot be `numeric`"
            raise UserError(f"{sheet.name}: {fault}", {"numeric": rest})
        if column.kind == "numeric" and not kind and is_counter(column, name in unnamed, not columns):
            column = replace(column, kind="id")
        if column.kind == "nominal" and name in sheet.values:
            column = replace(column, declared=sheet.values[name])
        columns.append(replace(column, ignored=True) if name in plan.ignored else column)
    notes = (*sheet.notes, *_notes(columns, inference, plan.target if not like else None))
    rows = np.arange(scanned.rows)
    table = Table(sheet.name, tuple(columns), rows, notes, sheet.mapped, sheet.format, plan.target)
    if options.target and split_test(options.target, sheet.names)[1] not in ("", ">"):
        return replace(with_test_column(table, options.target), target=options.target.strip())
    return table


def _notes(columns: Sequence[Column], inference: TypeInference, target: str | None) -> list[str]:
    """`target` is `None` for a test file, of which trees use what training chose."""
    notes = [*inference.notes, *(note for column in columns for note in doubts_about(column))]
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"and {len(notes) - MAX_NOTES:,} more notes like these"]
    commas = [
        c.name for c in columns if c.ordered and c.form.startswith(",") and (c.data[:9999] % 1 > 0).any()
    ]
    if commas and not inference.options.decimal:
        notes.append(f"read with decimal commas: {listing(commas)} (see `decimal`)")
    left_out = [
        c.name
        for c in columns
        if c.kind in ("id", "text") and c.name != target and c.form != UNSETTLED and not c.ignored
    ]
    if left_out and target is not None:
        notes.append(f"trees leave out names, ids and prose: {listing(left_out)} (`nominal` puts one back)")
    return notes
