"""Turning rows of user, item and rating, which are still text, into a matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from whyso import limits
from whyso.arrays import Floats, Ints, Mask
from whyso.errors import UserError, listing, plural
from whyso.options import Options
from whyso.ratings.matrix import Matrix
from whyso.ratings.names import Names
from whyso.ratings.reading.column_sample import MAX_RATING
from whyso.ratings.reading.item_list import ItemList
from whyso.ratings.reading.layouts import ROW_LAYOUTS
from whyso.ratings.reading.parts import RatingsPart
from whyso.ratings.reading.totals import doubtful_totals
from whyso.ratings.reading.values import ValueCounts
from whyso.ratings.scale import LIKES, Scale, find_scale
from whyso.reading.sheet import LINE
from whyso.tables.dates import read_dates
from whyso.tables.numbers import read_numbers, show_number
from whyso.tables.scales import parse_range

BYTES_PER_RATING = 70  # at the peak, while they are sorted


@dataclass(frozen=True)
class Spelling:
    """How a file writes its ratings."""

    zero_is_rating: bool
    marks: tuple[float, ...]  # other numbers that mean unrated
    decimal: str


@dataclass(frozen=True, eq=False)
class IndexedRatings:
    name: str
    matrix: Matrix
    times: Matrix | None  # when each rating was given, -inf where that is not known
    spelling: Spelling
    item_list: ItemList | None
    notes: tuple[str, ...]

    @property
    def zero_is_rating(self) -> bool:
        return self.spelling.zero_is_rating

    def test_options(self, options: Options) -> Options:
        """The options for test ratings, in which a zero and a row must mean what they do here."""
        zero = "rating" if self.zero_is_rating else "unrated"
        return replace(options, zero=zero, implicit=self.matrix.scale.implicit)


class Indexer:
    """It takes over the parts' cells, so that they can be freed before the matrix is made."""

    def __init__(self, parts: Sequence[RatingsPart], options: Options) -> None:
        first, self._options = parts[0], options
        self._cells = pl.concat([part.cells for part in parts])
        self._files, self._ends = [part.name for part in parts], np.cumsum([len(p.cells) for p in parts])
        self._by_rows, self._implicit = first.layout in ROW_LAYOUTS, first.implicit
        self._stated_scale, self._item_list = options.scale or first.scale, first.item_list
        self._titles = {key: title for part in parts for key, title in part.titles.items()}
        self._notes = [note for part in parts for note in part.notes]

    def index(
        self,
        id_table: Callable[[set[str]], ItemList | None] = lambda ids: None,
        marks: tuple[float, ...] | None = None,
    ) -> IndexedRatings:
        """`id_table` finds titles for the items. `marks` for unrated are looked for unless given."""
        name, rows = self._files[0], len(self._cells)
        limits.require_memory(BYTES_PER_RATING * rows, f"{name}: indexing the ratings", rows)
        spellings, spelled = _encode(self._cells["rating"])
        values, spelling, scale = self._values(spellings, spelled, marks)
        user_names, user = _encode(self._cells["user"], blank="?")
        item_names, item = _encode(self._cells["item"], blank="?")
        rated = ~np.isnan(values)[spelled]
        self._check_rows(rated, named=(user >= 0) & (item >= 0))
        users, (items, item_list) = Names.of(user_names), self._items(item_names, id_table)
        times = self._times()[rated] if "time" in self._cells.columns else None
        self._cells = self._cells.clear()
        if not rated.all():
            user, item, spelled = user[rated], item[rated], spelled[rated]
        matrix = Matrix.of(users, items, scale, user, item, values[spelled])
        time_matrix = None
        if times is not None:
            # Of repeats, the last in this order stands. A like dates from its first row, so that comes last.
            order = np.argsort(-times) if scale.implicit else np.arange(len(times))
            time_matrix = Matrix.of(users, items, scale, user[order], item[order], times[order])
        notes = [*self._notes, *doubtful_totals(users)]
        notes += [*_note_on_lookalikes("users", users), *_note_on_lookalikes("items", items)]
        if repeats := len(user) - len(matrix):
            noun, outcome = ("like", "each counts once") if scale.implicit else ("rating", "the last stands")
            notes.append(f"{plural(repeats, noun)} given more than once; {outcome}")
        return IndexedRatings(name, matrix, time_matrix, spelling, item_list, tuple(notes))

    def _check_rows(self, rated: Mask, named: Mask) -> None:
        name, nameless = self._files[0], rated & ~named
        if nameless.any():
            raise self._fault(nameless, "the rating {cell} lacks its user or its item")
        if self._implicit and not rated.any():
            raise UserError(f"{name}: no row has both a user and an item")
        if self._by_rows and not (self._stated_scale or rated.any()):
            raise UserError(f"{name}: it holds no ratings; to start from nothing, give `scale`")

    def _items(
        self, ids: list[str], id_table: Callable[[set[str]], ItemList | None]
    ) -> tuple[Names, ItemList | None]:
        """The items with their titles. A table of titles also brings in those that nobody has rated."""
        item_list, titles = self._item_list, self._titles
        if not item_list:
            item_list = id_table(set(ids))
            if item_list:
                titles |= zip(item_list.names, item_list.titles, strict=True)
                ids = list(dict.fromkeys([*ids, *item_list.names]))
        labels = [titles.get(each) or each for each in ids] if titles else None
        return Names.of(ids, labels), item_list

    def _values(
        self, spellings: Sequence[str], spelled: Ints, marks: tuple[float, ...] | None
    ) -> tuple[Floats, Spelling, Scale]:
        """The rating that each spelling stands for, or NaN. One more NaN, at index -1, is for empty cells."""
        texts = pl.Series(spellings, dtype=pl.String).str.replace("−", "-")
        numbers = read_numbers(texts, self._options.decimal)
        values = np.append(numbers.values, np.nan)
        if self._implicit:
            return values, Spelling(False, (), numbers.decimal), LIKES
        is_word = np.append(np.isnan(numbers.values) & ~numbers.marks, False)
        if is_word.any():
            fault = "'{cell}' is not a rating; mend it, or see `missing`, `map` and `implicit`"
            raise self._fault(is_word[spelled], fault)
        uses = np.roll(np.bincount(spelled + 1, minlength=len(values)), -1).astype(float)  # of each value
        if self._by_rows and (blank := int(uses[np.isnan(values)].sum())):
            self._notes.append(f"{plural(blank, 'row')} without a rating")
        stated = parse_range(self._stated_scale) if self._stated_scale else None
        if marks is None:
            marks = ValueCounts.of(values, uses).unrated_marks(stated)
        self._clear_marks(values, uses, marks)
        zero_is_rating = self._settle_zero(values, uses, stated)
        if stated:
            self._check_scale(values, spelled, *stated)
        scale = find_scale(np.unique(values[~np.isnan(values)]), stated, zero_is_rating)
        if not stated and scale.low >= 0 and scale.high > MAX_RATING:
            fault = f"no usual scale holds {show_number(scale.high)}"
            self._notes.append(f"{fault}, so it is {scale} (see `scale` and `implicit`)")
        return values, Spelling(zero_is_rating, marks, numbers.decimal), scale

    def _clear_marks(self, values: Floats, uses: Floats, marks: tuple[float, ...]) -> None:
        is_mark = np.isin(values, marks)
        if is_mark.any():
            shown, cells = " or ".join(map(show_number, marks[:5])), plural(int(uses[is_mark].sum()), "cell")
            self._notes.append(f"{shown} marks unrated here, in {cells} (see `scale`)")
            values[is_mark] = np.nan

    def _settle_zero(self, values: Floats, uses: Floats, stated: tuple[float, float] | None) -> bool:
        """Whether zero is a rating. If it is not, it is cleared from `values`."""
        asked = self._options.zero
        if asked:
            is_rating = asked == "rating"
        else:
            signed = bool(stated and stated[0] < 0) or bool((values < 0).any())
            is_rating = self._by_rows and not signed and not ValueCounts.of(values, uses).zero_is_filler()
        if not is_rating and (values == 0).any():
            values[values == 0] = np.nan
            if self._by_rows and not asked:
                self._notes.append("zero counts as unrated here (see `zero`)")
        return is_rating

    def _check_scale(self, values: Floats, spelled: Ints, low: float, high: float) -> None:
        off = (values < low) | (values > high)
        if off.any():
            remedy: dict[str, object] = {"scale": None} if values[off].any() else {"zero": "unrated"}
            fault = f"{{cell}} is off the scale {self._stated_scale}"
            raise self._fault(off[spelled], fault, remedy if self._options.scale else None)

    def _times(self) -> Floats:
        """The time of each row as a number, or -inf."""
        cells = self._cells["time"]
        times = cells.cast(pl.Float64, strict=False)
        if times.count() <= cells.count() / 2:  # not mostly numbers, so they should be dates
            distinct = cells.drop_nulls().unique()
            dates = read_dates(distinct, self._options.date_order)
            if dates.doubt:
                fault = f"'{dates.doubt}' could have the day or the month first; give `date_order`"
                raise UserError(f"{self._files[0]}: {fault}", {"date_order": "dmy"})
            times = cells.replace_strict(distinct, dates.values, default=None, return_dtype=pl.Float64)
        if not times.is_finite().any():
            raise UserError(f"{self._files[0]}: `time_column` needs dates or numbers, and it holds neither")
        return times.fill_nan(None).fill_null(-np.inf).to_numpy()

    def _fault(self, rows: Mask, what: str, hint: dict[str, object] | None = None) -> UserError:
        """An error that names the line of the first of these rows. `{cell}` stands for its rating."""
        row, more = int(rows.argmax()), int(rows.sum()) - 1
        where = f"{self._files[int(self._ends.searchsorted(row, 'right'))]}, line {self._cells[LINE][row]}"
        what = what.format(cell=str(self._cells["rating"][row])[:40])
        return UserError(f"{where}: {what}" + (f" (and {more:,} more like it)" if more else ""), hint)


def _encode(cells: pl.Series, blank: str | None = None) -> tuple[list[str], Ints]:
    """The distinct cells in the order first seen, and each cell's place among them, or -1 if it is empty."""
    distinct = cells.unique(maintain_order=True).drop_nulls()
    distinct = distinct.filter(distinct.cast(pl.String) != blank) if blank else distinct
    codes = cells.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
    places = np.full(codes.max(initial=0) + 2, -1, np.int32)
    places[distinct.to_physical().to_numpy()] = np.arange(len(distinct))
    return distinct.cast(pl.String).to_list(), places[codes]


def _note_on_lookalikes(what: str, names: Names) -> list[str]:
    spellings = pl.Series(names.names, dtype=pl.String)
    folded = spellings.str.normalize("NFKC").str.to_lowercase().str.replace(r"\.0?$", "")
    alike = folded.is_duplicated()
    if not alike.any():
        return []
    pair = spellings.filter(folded == folded.filter(alike).first()).to_list()
    return [f"{what} that differ only in letter case or form, such as {listing(pair, 2)}, are kept apart"]
