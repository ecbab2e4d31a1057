"""From a file in any layout to a matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from whyso import limits
from whyso.arrays import Floats, Ints, Mask
from whyso.errors import UserError, listing, plural
from whyso.options import Options
from whyso.progress import Progress
from whyso.ratings.item_list import ItemList, find_item_files, read_id_table
from whyso.ratings.matrix import Matrix
from whyso.ratings.names import Names
from whyso.ratings.parts import read_part
from whyso.ratings.scale import find_scale
from whyso.reading.request import Request
from whyso.reading.sheet import LINE, check_maps
from whyso.reading.sources import Source
from whyso.tables.numbers import read_numbers, show_number
from whyso.tables.scales import parse_range

BYTES_A_RATING = 70  # at the peak, while they are sorted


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
    parts = [read_part(source, options, lists, codes, progress) for source in sources]
    first, name = parts[0], sources[0].name
    cells = pl.concat([part.cells for part in parts])
    ends = np.cumsum([len(part.cells) for part in parts])

    def fault(rows: Mask, what: str, hint: dict[str, object] | None = None) -> UserError:
        row, more = int(rows.argmax()), int(rows.sum()) - 1
        where = f"{sources[int(ends.searchsorted(row, 'right'))].name}, line {cells[LINE][row]}"
        what = what.format(cell=str(cells["rating"][row])[:40])
        return UserError(f"{where}: {what}" + (f" (and {more:,} more like it)" if more else ""), hint)

    progress.report(f"Indexing {name}")
    limits.require_memory(BYTES_A_RATING * len(cells), f"{name}: indexing the ratings", len(cells))
    spellings, spelled = _numbered(cells["rating"])
    numbers = read_numbers(pl.Series(spellings, dtype=pl.String).str.replace("−", "-"), options.decimal)
    values = np.append(numbers.values, np.nan)  # the last is for an empty cell, which is numbered -1
    if (words := np.append(np.isnan(numbers.values) & ~numbers.marks, False)).any():
        raise fault(words[spelled], "'{cell}' is not a rating; mend it, or see `missing` and `map`")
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
            notes.append("zero counts as unrated here (see `zero`)")
    if stated and (off := (values < stated[0]) | (values > stated[1])).any():
        hint: dict[str, object] = {"scale": None} if values[off].any() else {"zero": "unrated"}
        raise fault(off[spelled], f"{{cell}} is off the scale {text}", hint if options.scale else None)
    scale = find_scale(np.unique(values[~np.isnan(values)]), stated, zero_is_rating)

    (users, user), (item_names, item) = _numbered(cells["user"], "?"), _numbered(cells["item"], "?")
    rated = ~np.isnan(values)[spelled]
    if (nameless := rated & ((user < 0) | (item < 0))).any():
        raise fault(nameless, "the rating {cell} lacks its user or its item")
    if not stated and not rated.any() and first.layout == "long":
        raise UserError(f"{name}: it holds no ratings; to start from nothing, give `scale`")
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
        notes.append(f"no usual scale holds {show_number(scale.high)}, so it is {scale} (see `scale`)")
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
            raise UserError(f"{each.name}: it has none of the items of {name}; `items` takes ids and titles")
    return None
