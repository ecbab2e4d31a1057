"""One file of any layout as rows of user, item and rating, which are all still text."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from whyso.errors import UserError, plural
from whyso.options import Options
from whyso.progress import Progress, in_parallel
from whyso.ratings.reading.item_list import ItemList
from whyso.ratings.reading.layouts import Layout
from whyso.reading.build import build_table
from whyso.reading.header import NO_HEADER
from whyso.reading.sheet import LINE, Block, Sheet, pick
from whyso.tables.conditions import select_rows

Codes = Mapping[str, pl.Categorical]  # shared by the parts that are to be stacked
NOT_LIKED = r"(?i)^([-+]?0*[.,]?0*|no?|false|\?|n/?a|nan)$"  # in a grid of likes


@dataclass(frozen=True, eq=False)
class RatingsPart:
    """What is kept of one file."""

    name: str
    cells: pl.DataFrame  # user, item, rating and line; a row without a rating only brings in its names
    layout: str
    implicit: bool
    scale: str | None
    item_list: ItemList | None
    titles: dict[str, str]
    mapped: frozenset[str]  # the words that `map` replaced
    notes: tuple[str, ...]


def new_codes() -> Codes:
    return {name: pl.Categorical(pl.Categories.random()) for name in ("user", "item", "rating")}


def read_part(
    layout: Layout, options: Options, codes: Codes, progress: Progress, time_column: str | None = None
) -> RatingsPart:
    """With a `time_column`, the cells have `time` too."""
    sheet, has_item_column = _selected(layout.sheet, options, progress), bool(layout.item)
    if time_column and layout.name != "long":
        raise UserError(f"{sheet.name}: `time_column` needs a rating a row, and its layout is {layout.name}")
    time = time_column and sheet.find(time_column)
    schema = pl.Schema({**codes, LINE: pl.Int32(), **({"time": pl.String()} if time else {})})

    def load(block: Block) -> pl.DataFrame:
        frame = block.load()
        if not has_item_column:
            return _unpivoted(frame, layout, options.zero == "rating").cast(schema)
        user, item = frame[layout.user], frame[layout.item]
        rating = frame[layout.rating] if layout.rating else _likes(_is_name(user) & _is_name(item))
        columns = [user, item, rating, frame[LINE], *([frame[time]] if time else [])]
        return pl.DataFrame(dict(zip(schema, columns, strict=True))).cast(schema)

    # A grid's items come first, so that they keep the order of its columns, rated or not.
    headings = pl.DataFrame({"item": layout.items}, {"item": pl.String})
    frames = [pl.concat([schema.to_frame(), headings.cast({"item": codes["item"]})], how="diagonal")]
    for frame in in_parallel(load, sheet.blocks):
        frames.append(frame)
        progress.report(f"Reading {sheet.name}", len(frames) / (len(sheet.blocks) + 1))
    cells = pl.concat(frames)
    # A missing header is usual for ratings, so it needs no note.
    notes = [*(note for note in sheet.notes if note != NO_HEADER), *layout.notes]
    if has_item_column and layout.implicit and (nameless := cells["rating"].null_count()):
        notes.append(f"{plural(nameless, 'row')} without a user or an item")
    return RatingsPart(
        name=sheet.name,
        cells=cells,
        layout=layout.name,
        implicit=layout.implicit,
        scale=layout.stated_scale,
        item_list=layout.item_list,
        titles=_titles(sheet, layout),
        mapped=sheet.mapped,
        notes=tuple(notes),
    )


def _titles(sheet: Sheet, layout: Layout) -> dict[str, str]:
    if not layout.title:
        return {}
    columns = [layout.item, layout.title]
    pairs = pick(sheet.frame(columns), columns).drop_nulls().unique(layout.item, keep="last")
    return dict(pairs.iter_rows())


def _is_name(cells: pl.Series) -> pl.Series:
    return (cells != "?").fill_null(False)


def _likes(liked: pl.Series) -> pl.Series:
    return pl.Series([None, "1"]).gather(liked.cast(pl.UInt8))


def _unpivoted(frame: pl.DataFrame, layout: Layout, keep_zeros: bool) -> pl.DataFrame:
    """A row for each user, and then one for each filled cell, in the order of the file."""
    nothing = pl.lit(None, pl.String)
    users = frame.select(user=pl.col(layout.user or LINE).cast(pl.String), item=nothing, rating=nothing)
    users = users.with_columns(frame[LINE])
    if not layout.items or not len(frame):
        return users
    cells = pl.concat([frame[name] for name in layout.items])
    if layout.implicit:
        cells = _likes(~cells.str.contains(NOT_LIKED).fill_null(True))
    filled = np.flatnonzero(
        (cells.is_not_null() if keep_zeros else (cells != "0").fill_null(False)).to_numpy()
    )
    filled = filled[np.argsort(filled % len(frame), kind="stable")]  # row by row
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
