"""What `whyso predict` writes for a tree: the file's rows with their predictions, as CSV or JSON."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from whyso.arrays import Ints
from whyso.errors import UserError, plural
from whyso.progress import in_parallel
from whyso.reading.header import distinct_names
from whyso.reading.sheet import Sheet
from whyso.tables.writing import csv_header, csv_rows, without_formulas
from whyso.trees.batch import Batch

PIECE_ROWS = 20_000


def require_known(batch: Batch) -> None:
    """Refuse rows that the tree could only guess at."""
    tree, table, faults = batch.tree, batch.table, []
    if len(unseen := np.flatnonzero(batch.unseen)):
        column = table.column(tree.column(batch.nodes[unseen[0]]).name)
        cell = column.show(column.cell(int(table.rows[unseen[0]])))
        faults.append(
            f"{plural(len(unseen), 'row')} met a value unseen in training, first '{cell}' in '{column.name}'"
        )
    faults += batch.gaps_taken_for_words
    for each in tree.used:
        column = table.column(tree.attributes[each].name)
        if column.unreadable:
            faults.append(f"{plural(column.unreadable, 'cell')} of '{column.name}' could not be read")
    if faults:
        raise UserError(f"{table.name}: {'; '.join(faults)}; without `strict` they get the tree's best guess")


def top_rows(batch: Batch, count: int) -> Batch:
    """The rows likeliest to be positive, or with the highest numbers. Ties keep the file's order."""
    tree = batch.tree
    if tree.numeric:
        values = batch.numbers
    elif tree.positive is None:
        raise UserError("`top` ranks rows by one class; name it with `positive`")
    else:
        values = batch.probabilities[:, tree.positive]
    return Batch(tree, batch.table.view(batch.table.rows[np.argsort(-values, kind="stable")[:count]]))


def csv_pieces(sheet: Sheet, batch: Batch, why: bool) -> Iterator[bytes]:
    """The files' own cells, and then the new columns."""
    distinct, places = batch.distinct()
    added = distinct.columns(why)
    names = [*sheet.names, *distinct_names([*sheet.names, *added.columns])[len(sheet.names) :]]
    added.columns = names[len(sheet.names) :]
    added = without_formulas(added).cast(pl.String)  # each outcome is spelled once
    if names[0] in sheet.unnamed and not sheet.headless:  # an index, as pandas writes it
        names[0] = ""
    yield csv_header(names)

    numbers = {c.name for c in batch.table.columns if c.ordered and c.form == "." and not c.unreadable}

    def piece(block: tuple[int, pl.DataFrame]) -> bytes:
        first, cells = block
        safe = without_formulas(cells, known_harmless=numbers)
        return csv_rows(safe.hstack(added[places[first : first + len(cells)]]))

    yield from in_parallel(piece, _cells(sheet, batch))


def _cells(sheet: Sheet, batch: Batch) -> Iterator[tuple[int, pl.DataFrame]]:
    """The batch's rows as text, in blocks, each with the number of rows before it."""
    rows = batch.table.rows
    if np.array_equal(rows, np.arange(len(batch.table.columns[0].data))):
        yield from _blocks(sheet)
        return
    wanted = np.sort(rows)
    picked = []
    for first, cells in _blocks(sheet):
        start, stop = wanted.searchsorted([first, first + len(cells)])
        picked.append(cells[wanted[start:stop] - first])
    yield 0, pl.concat(picked)[wanted.searchsorted(rows)]


def _blocks(sheet: Sheet) -> Iterator[tuple[int, pl.DataFrame]]:
    first = 0
    for frame in in_parallel(lambda block: block.load(), sheet.as_text().blocks):
        for cells in pl.DataFrame([frame.get_column(name) for name in sheet.names]).iter_slices(PIECE_ROWS):
            yield first, cells
            first += len(cells)


def json_pieces(batch: Batch, why: bool, numbered: bool = False) -> Iterator[str]:
    """One object of lists, each with an entry for every row. `numbered` adds `rows`, counted from 1."""
    distinct, places = batch.distinct()
    tree = batch.tree
    lists: dict[str, Sequence[Any]] = {"predictions": distinct.predictions().to_list()}
    if not tree.numeric:
        rows = distinct.probabilities.tolist()
        lists["probabilities"] = [dict(zip(tree.classes, row, strict=True)) for row in rows]
    lists |= {"unseen": distinct.unseen_attributes(), "segments": distinct.segments().to_list()}
    if why:
        lists["why"] = distinct.rules()
    for i, (key, values) in enumerate(lists.items()):
        yield f'{", " if i else "{"}"{key}": ['
        yield from _json_entries(values, places)
        yield "]"
    if numbered:
        yield f', "rows": {(batch.table.rows + 1).tolist()}'
    yield "}\n"


def _json_entries(values: Sequence[Any], places: Ints) -> Iterator[str]:
    spelled = np.array([*map(json.JSONEncoder(allow_nan=False).encode, values)], object)
    for first in range(0, len(places), PIECE_ROWS):
        yield (", " if first else "") + ", ".join(spelled[places[first : first + PIECE_ROWS]].tolist())
