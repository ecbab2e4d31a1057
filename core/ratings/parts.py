"""One file of any layout as rows of user, item and rating, each still as it is spelled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from whyso import limits
from whyso.options import Options
from whyso.progress import Progress, in_parallel
from whyso.ratings.content import Content, checksum
from whyso.ratings.item_list import ItemList
from whyso.ratings.layouts import Layout, find_layout
from whyso.reading.build import build_table
from whyso.reading.context import ReadContext
from whyso.reading.sheet import LINE, Block, Sheet
from whyso.reading.sources import Source
from whyso.tables.conditions import select_rows


@dataclass(frozen=True, eq=False)
class RatingsPart:
    """What is kept of one file."""

    cells: pl.DataFrame  # user, item, rating and line; a row without a rating only brings in its names
    layout: str
    scale: str | None
    item_list: ItemList | None
    titles: dict[str, str]
    is_text: bool
    checksum: int
    mapped: frozenset[str]
    notes: tuple[str, ...]


def read_part(
    source: Source,
    options: Options,
    lists: Sequence[Source],
    codes: dict[str, pl.Categorical],
    progress: Progress,
) -> RatingsPart:
    progress.report(f"Reading {source.name}")
    content = Content(source, options.encoding)
    if not options.sample:
        limits.require_size(source.size(), source.name)
    before = checksum(source)  # taken first, so that a change during the reading is noticed at the save
    layout = find_layout(content, lists, ReadContext(options, progress))
    sheet = _selected(layout.sheet, options, progress)
    schema = pl.Schema({**codes, LINE: pl.Int32()})

    def load(block: Block) -> pl.DataFrame:
        frame = block.load()
        if layout.name == "long":
            return (
                frame.select(LINE, user=layout.user, item=layout.item, rating=layout.rating)
                .select(schema.names())
                .cast(schema)
            )
        return _unpivoted(frame, layout, options.zero == "rating").cast(schema)

    headings = pl.DataFrame({"item": layout.items}, {"item": pl.String})
    frames = [
        headings.with_columns(**dict.fromkeys(("user", "rating", LINE))).select(schema.names()).cast(schema)
    ]
    for frame in in_parallel(load, sheet.blocks):
        frames.append(frame)
        progress.report(f"Reading {source.name}", len(frames) / (len(sheet.blocks) + 1))
    titles = {}
    if layout.title:
        pairs = (
            sheet.frame([layout.item, layout.title]).drop(LINE).drop_nulls().unique(layout.item, keep="last")
        )
        titles = dict(pairs.iter_rows())
    notes = (*(note for note in sheet.notes if "col0" not in note), *layout.notes)
    return RatingsPart(
        pl.concat(frames),
        layout.name,
        layout.stated_scale,
        layout.item_list,
        titles,
        content.is_text,
        before,
        sheet.mapped,
        notes,
    )


def _unpivoted(frame: pl.DataFrame, layout: Layout, zeros: bool) -> pl.DataFrame:
    """A row for each user, and then one for each filled cell, in the order of the file."""
    users = frame.select(
        user=layout.user, item=pl.lit(None, pl.String), rating=pl.lit(None, pl.String), **{LINE: LINE}
    )
    if not layout.items or not len(frame):
        return users
    cells = pl.concat([frame[name] for name in layout.items])
    filled = np.flatnonzero((cells.is_not_null() if zeros else (cells != "0").fill_null(False)).to_numpy())
    filled = filled[np.argsort(filled % len(frame), kind="stable")]
    column, row = np.divmod(filled, len(frame))
    rated = users[row].with_columns(item=pl.Series(layout.items).gather(column), rating=cells.gather(filled))
    return pl.concat([users, rated])


def _selected(sheet: Sheet, options: Options, progress: Progress) -> Sheet:
    """Apply `where` and `sample`."""
    if not options.where and options.sample is None:
        return sheet
    table = select_rows(build_table(sheet, replace(options, target=None), progress), options)
    notes = [note for note in table.notes if note.startswith("using a random")]
    return replace(sheet, blocks=(Block.of(sheet.frame()[table.rows]),), notes=(*sheet.notes, *notes))
