"""From a file in any layout to a matrix."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from core.arrays import Floats, Ints, Mask
from core.errors import UserError, listing, plural
from core.options import Options
from core.progress import Progress, in_parallel
from core.ratings.document import Packing
from core.ratings.item_list import ItemList, find_item_files, read_id_table
from core.ratings.layouts import Layout, find_layout
from core.ratings.matrix import Matrix
from core.ratings.names import Names
from core.ratings.scale import find_scale, parse_range
from core.request import Request
from core.sources import Source
from core.tables.build import build_table
from core.tables.conditions import select_rows
from core.tables.decoding import decode
from core.tables.numbers import read_numbers, show_number
from core.tables.readers import FORMATS
from core.tables.readers.reading import Reading
from core.tables.sheet import LINE, Block, Sheet, check_maps


@dataclass(eq=False)
class Content:
    """What one file holds now."""

    source: Source
    checksum: int
    text: str | None  # if it is plain text, which alone can be saved back
    packing: Packing | None


@dataclass(frozen=True, eq=False)
class RatingsFile:
    sources: Sequence[Source]
    layout: str
    matrix: Matrix
    item_list: ItemList | None
    zero_is_rating: bool
    decimal: str
    is_text: bool
    checksum: int
    mapped: frozenset[str]
    notes: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.sources[0].name

    def author(self, item: int) -> str:
        authors = self.item_list.authors if self.item_list else ()
        return authors[item] if item < len(authors) else ""


def read_content(source: Source, options: Options) -> Content:
    data = source.read()
    if not data or data.isspace():
        raise UserError(f"{source.name}: the file is empty")
    if any(each.claims(data, source.suffix) for each in FORMATS):
        return Content(source, zlib.crc32(data), None, None)
    decoded = decode(data, source.name, options.encoding)
    packing = Packing.of(decoded, data, source.name.lower().endswith(".gz"))
    return Content(source, zlib.crc32(data), decoded.text, packing)


def layout_of(content: Content, items: str | None, reading: Reading) -> Layout:
    return find_layout(content.source, content.text, find_item_files(content.source, items), reading)


def open_ratings(request: Request, progress: Progress | None = None) -> RatingsFile:
    file = read_ratings(request.sources(), request.options, request.settings.get("items"), progress)
    if not request.tests:
        check_maps(request.options, file.mapped)
    return file


def open_test(request: Request, training: RatingsFile, progress: Progress | None = None) -> Matrix:
    """The test files, read with the training file's item list and its meaning of zero."""
    zero = "rating" if training.zero_is_rating else "unrated"
    options = request.options.changed({"zero": zero, "where": (), "sample": None})
    lists = [training.item_list.source] if training.item_list and training.layout == "listed" else []
    test = read_ratings(
        request.test_sources(), options.changed({"layout": None}), None, progress, lists=lists
    )
    check_maps(options, training.mapped | test.mapped)
    return test.matrix


def read_ratings(
    sources: Sequence[Source],
    options: Options,
    items: str | None = None,
    progress: Progress | None = None,
    *,
    lists: Sequence[Source] | None = None,
) -> RatingsFile:
    """`lists` stand in for the item files that `items` names, or that lie beside the ratings."""
    lists = find_item_files(sources[0], items) if lists is None else lists
    progress = progress or Progress()
    codes = {name: pl.Categorical(pl.Categories.random()) for name in ("user", "item", "rating")}
    parts = [_read_part(source, options, lists, codes, progress) for source in sources]
    first, name = parts[0], sources[0].name
    cells = pl.concat([part.cells for part in parts])
    ends = np.cumsum([len(part.cells) for part in parts])

    def fault(rows: Mask, what: str, cure: dict[str, object] | None = None) -> UserError:
        row, more = int(rows.argmax()), int(rows.sum()) - 1
        where = f"{sources[int(ends.searchsorted(row, 'right'))].name}, line {cells[LINE][row]}"
        what = what.format(cell=str(cells["rating"][row])[:40])
        return UserError(f"{where}: {what}" + (f" (and {more:,} more like it)" if more else ""), cure)

    progress.report(f"Indexing {name}")
    spellings, spelled = _numbered(cells["rating"])
    numbers = read_numbers(pl.Series(spellings, dtype=pl.String).str.replace("−", "-"), options.decimal)
    values = np.append(numbers.values, np.nan)  # the last is for an empty cell, which is numbered -1
    if (words := np.append(np.isnan(numbers.values) & ~numbers.marks, False)).any():
        raise fault(words[spelled], "'{cell}' is not a rating; mend it, or see --missing and --map")
    stated = parse_range(text) if (text := options.scale or first.scale) else None
    signed = bool(stated and stated[0] < 0) or bool((values < 0).any())
    zero_is_rating = options.zero == "rating" or (
        not options.zero and first.layout == "long" and not signed and not _zero_is_filler(values, spelled)
    )
    notes = [note for part in parts for note in part.notes]
    if first.layout == "long" and (blank := int(np.isnan(values)[spelled].sum())):
        notes.append(f"{plural(blank, 'row')} without a rating")
    if not zero_is_rating and (values == 0).any():
        values[values == 0] = np.nan
        if first.layout == "long" and not options.zero:
            notes.append("zero counts as unrated here (see --zero)")
    if stated and (off := (values < stated[0]) | (values > stated[1])).any():
        cure: dict[str, object] = {"scale": None} if values[off].any() else {"zero": "unrated"}
        raise fault(off[spelled], f"{{cell}} is off the scale {text}", cure if options.scale else None)
    scale = find_scale(np.unique(values[~np.isnan(values)]), stated, zero_is_rating)

    (users, user), (item_names, item) = _numbered(cells["user"], "?"), _numbered(cells["item"], "?")
    rated = ~np.isnan(values)[spelled]
    if (nameless := rated & ((user < 0) | (item < 0))).any():
        raise fault(nameless, "the rating {cell} lacks its user or its item")
    if not stated and not rated.any() and first.layout == "long":
        raise UserError(f"{name}: it holds no ratings; to start from nothing, give --scale")
    item_list, titles = first.item_list, {key: t for part in parts for key, t in part.titles.items()}
    if not item_list and (item_list := _id_table(name, lists, bool(items), set(item_names))):
        titles |= zip(item_list.names, item_list.titles, strict=True)
        item_names = list(dict.fromkeys([*item_names, *item_list.names]))
    labels = [titles.get(each) or each for each in item_names] if titles else None
    mapped = frozenset().union(*(part.mapped for part in parts))
    layout, is_text, checksum = first.layout, first.is_text, first.checksum
    cells = cells.clear()
    del parts, first
    if not rated.all():
        user, item, spelled = user[rated], item[rated], spelled[rated]
    matrix = Matrix.of(Names.of(users), Names.of(item_names, labels), scale, user, item, values[spelled])
    notes += [*_lookalikes("users", matrix.users), *_lookalikes("items", matrix.items)]
    if repeats := len(user) - len(matrix):
        notes.append(f"{plural(repeats, 'rating')} given more than once; the last stands")
    if not stated and scale.low >= 0 and scale.high > 100:
        notes.append(f"no usual scale holds {show_number(scale.high)}, so it is {scale} (see --scale)")
    return RatingsFile(
        sources,
        layout,
        matrix,
        item_list,
        zero_is_rating,
        numbers.decimal,
        is_text,
        checksum,
        mapped,
        tuple(notes),
    )


@dataclass(frozen=True, eq=False)
class _Part:
    """What is kept of one file once its text is let go."""

    cells: pl.DataFrame  # user, item, rating and line; a row without a rating only brings in its names
    layout: str
    scale: str | None
    item_list: ItemList | None
    titles: dict[str, str]
    is_text: bool
    checksum: int
    mapped: frozenset[str]
    notes: tuple[str, ...]


def _read_part(
    source: Source,
    options: Options,
    lists: Sequence[Source],
    codes: dict[str, pl.Categorical],
    progress: Progress,
) -> _Part:
    progress.report(f"Reading {source.name}")
    content = read_content(source, options)
    layout = find_layout(source, content.text, lists, Reading(options, progress))
    is_text, checksum = content.text is not None, content.checksum
    del content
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
    return _Part(
        pl.concat(frames),
        layout.name,
        layout.stated_scale,
        layout.item_list,
        titles,
        is_text,
        checksum,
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
    """Apply `--where` and `--sample`."""
    if not options.where and options.sample is None:
        return sheet
    table = select_rows(build_table(sheet, replace(options, target=None), progress), options)
    notes = [note for note in table.notes if note.startswith("using a random")]
    return replace(sheet, blocks=(Block.of(sheet.frame()[table.rows]),), notes=(*sheet.notes, *notes))


def _numbered(cells: pl.Series, blank: str | None = None) -> tuple[list[str], Ints]:
    """The distinct cells in the order first seen, and each cell's place among them, or -1 if it is empty."""
    distinct = cells.unique(maintain_order=True).drop_nulls()
    distinct = distinct.filter(distinct.cast(pl.String) != blank) if blank else distinct
    codes = cells.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
    places = np.full(codes.max(initial=0) + 2, -1, np.int32)
    places[distinct.to_physical().to_numpy()] = np.arange(len(distinct))
    return distinct.cast(pl.String).to_list(), places[codes]


def _zero_is_filler(values: Floats, spelled: Ints) -> bool:
    """Whether, among more than two values, zero is more common than any other."""
    if not (values == 0).any():
        return False
    uses, known = np.bincount(spelled + 1, minlength=len(values))[1:], ~np.isnan(values[:-1])
    distinct, which = np.unique(values[:-1][known], return_inverse=True)
    counts = np.bincount(which, uses[known])  # the first is zero's
    return len(distinct) > 2 and bool(counts[0] > counts[1:].max())


def _lookalikes(what: str, names: Names) -> list[str]:
    spellings = pl.Series(names.names, dtype=pl.String)
    folded = spellings.str.normalize("NFKC").str.to_lowercase()
    alike = folded.is_duplicated()
    pair = spellings.filter(folded == folded.filter(alike).first()).to_list() if alike.any() else []
    return [
        f"{what} that differ only in letter case or form, such as {listing(pair, 2)}, are kept apart"
    ] * bool(pair)


def _id_table(name: str, lists: Sequence[Source], named: bool, ids: set[str]) -> ItemList | None:
    """A file that only happens to lie beside the ratings must not stop them from opening."""
    for each in lists:
        try:
            if (named or each.suffix == ".csv") and (found := read_id_table(each, ids)):
                return found
        except UserError:
            if named:
                raise
        if named:
            raise UserError(f"{each.name}: it has none of the items of {name}; --items takes ids and titles")
    return None
