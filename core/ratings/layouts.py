"""Which layout a ratings file has, and which of its columns hold what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from whyso.errors import UserError, listing, plural
from whyso.options import Options
from whyso.ratings import listed
from whyso.ratings.content import Content
from whyso.ratings.item_list import TITLE, ItemList, read_titles
from whyso.reading.context import ReadContext
from whyso.reading.formats import read_sheet
from whyso.reading.header import distinct_names
from whyso.reading.sheet import LINE, Block, Sheet, edit_cells
from whyso.reading.sources import Source
from whyso.tables.numbers import read_numbers

LAYOUTS = ("long", "grid", "listed")
PEOPLE = ("user", "reader", "customer", "person", "member", "student", "rater", "reviewer", "viewer")
USER = re.compile(rf"({'|'.join(PEOPLE)})s?(id|name)?|uid|name")
ITEM = re.compile(
    r"(item|movie|book|film|product|song|track|game|article|anime)s?(id|name)?|iid|isbn|asin|sku"
)
RATING = re.compile(r"(user|book|movie|item|star)?(ratings?|scores?|stars?)|value|grade|vote|overall")
# A header cell such as `reader(-5..5)` states the scale, which a few ratings could not show.
STATED_SCALE = re.compile(r"\((-?[\d.]+\.\.[\d.]+)\)$")
TOTAL = r"(?i)^((grand )?totals?|sum|average|mean):?$"
NO_ITEM = re.compile(rf"{TOTAL}|^(timestamp|e-?mail( address)?|comments?)$")
MAX_RATING = 100
HEAD_ROWS = 500
FORM_COLUMNS = 4  # at either end of a grid, where a form puts a timestamp, an address or a comment
MAX_LONG_COLUMNS = 8  # unless their names show the layout


@dataclass(frozen=True, eq=False)
class Layout:
    name: str
    sheet: Sheet
    user: str  # the column, like the next three
    item: str = ""
    rating: str = ""
    title: str = ""
    items: tuple[str, ...] = ()  # of a grid or a listed file: a column each
    item_list: ItemList | None = None
    entries: Sequence[listed.Entry] = ()
    notes: tuple[str, ...] = ()

    @property
    def stated_scale(self) -> str | None:
        found = STATED_SCALE.search(self.rating or self.user)
        return found[1] if found else None


def find_layout(content: Content, lists: Sequence[Source], context: ReadContext) -> Layout:
    """One of `lists` may be its item list."""
    source, options, requested_kind = content.source, context.options, context.options.layout
    if requested_kind and requested_kind not in LAYOUTS:
        raise UserError(
            f"ratings are laid out as {listing(LAYOUTS)}, not '{requested_kind}'", {"layout": None}
        )
    if content.is_text and (
        requested_kind == "listed" if requested_kind else listed.looks_listed(content.head, options.skip or 0)
    ):
        return _listed(source, content.text, lists, options)

    def read(**changes: object) -> Sheet:
        how = replace(context, options=options.changed(changes))
        return edit_cells(read_sheet(source, how), options)

    if re.fullmatch(r"\w+" + STATED_SCALE.pattern, content.head[:80].partition("\n")[0]):
        return _grid(read(header=True, delimiter=","), pl.DataFrame(), options)  # one that has no items yet
    if not options.delimiter and re.match(r"[^:\n]+::[^:\n]+::", content.head):  # as MovieLens 1M has it
        options = options.changed({"delimiter": ":"})
    sheet = read()
    head = sheet.blocks[0].load()[:HEAD_ROWS] if sheet.blocks else pl.DataFrame()
    if (
        options.header is None
        and _unheaded(sheet)
        and len(head)
        and _is_grid_header(head.select(_used(sheet, head, options)).row(0), requested_kind)
    ):
        sheet = read(header=True)
        head = sheet.blocks[0].load()[:HEAD_ROWS]
    if requested_kind == "long" or (not requested_kind and _is_long(sheet, head, lists, options)):
        return _long(sheet, head, options)
    if requested_kind == "listed" or (_unheaded(sheet) and (lists or not requested_kind)):
        return (
            _listed(source, content.text, lists, options) if content.is_text else _listed_sheet(sheet, lists)
        )
    return _grid(sheet, head, options)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", STATED_SCALE.sub("", name)).casefold()


def _named(pattern: re.Pattern[str], names: Sequence[str]) -> str:
    """The column whose name fits a role. If several do, one named as an id wins."""
    found = [name for name in names if pattern.fullmatch(_key(name))]
    return min(found, key=lambda name: (not _key(name).endswith("id"), _key(name) == "name"), default="")


def _unheaded(sheet: Sheet) -> bool:
    return sheet.unnamed.issuperset(sheet.names)


def _is_grid_header(row: Sequence[str | None], requested_kind: str | None) -> bool:
    """A header with items such as `1984` looks like data to the reader of tables."""
    if not row[0] or _named(USER, [cell for cell in (row[0], *row[2:]) if cell]):
        return requested_kind != "listed"
    words = [bool(cell) and not listed.NUMBER.fullmatch(cell or "") for cell in row[1:]]
    like_a_rating_row = len(row) <= 5 and words[1:2] == [False]
    return sum(words) >= 2 and (requested_kind == "grid" or (not requested_kind and not like_a_rating_row))


def _numeric_share(cells: pl.Series) -> float:
    """Of the filled cells; 1 if there are none."""
    numbers = read_numbers(cells.drop_nulls().str.replace("−", "-"))
    filled = ~numbers.marks
    return float(np.isfinite(numbers.values[filled]).mean()) if filled.any() else 1.0


def _largest(cells: pl.Series) -> float:
    return float(np.nanmax(cells.cast(pl.Float64, strict=False).to_numpy(), initial=0))


def _is_long(sheet: Sheet, head: pl.DataFrame, lists: Sequence[Source], options: Options) -> bool:
    """By the names of its columns if they tell, or else by what the first three hold."""
    names = _used(sheet, head, options)
    user, rating = _named(USER, names), _named(RATING, names)
    item = _named(ITEM, names) or _named(TITLE, [name for name in names if name != user])
    if item and (rating or (user and len(names) < 6)):
        return True
    if not 3 <= len(names) <= MAX_LONG_COLUMNS or not len(head):
        return False
    first, second, third = head[user or names[0]].drop_nulls(), head[names[1]], head[names[2]]
    repeats = len(first) > 3 and first.n_unique() <= 0.75 * len(first)
    if repeats or rating == names[2]:
        return True
    if _largest(second) > MAX_RATING >= _largest(third):  # the second holds ids
        return True
    if _numeric_share(second) < 0.5 <= _numeric_share(third):
        return user != names[1] and (len(names) == 3 or _unheaded(sheet))
    if not _unheaded(sheet) or len(names) > 4:
        return False
    return not any(each.suffix == ".txt" and len(read_titles(each).names) == len(names) - 1 for each in lists)


def _used(sheet: Sheet, head: pl.DataFrame, options: Options) -> list[str]:
    """The columns that are neither ignored nor mere spacing."""
    ignored = set(map(sheet.find, options.ignore))
    ignored |= {name for name in sheet.unnamed & set(head.columns) if len(head) and not head[name].count()}
    return [name for name in sheet.names if name not in ignored]


def _long(sheet: Sheet, head: pl.DataFrame, options: Options) -> Layout:
    free = _used(sheet, head, options)
    if len(free) < 3:
        raise UserError(
            f"{sheet.name}: ratings need a user, an item and a rating, but it has {listing(free)}"
        )
    rating = sheet.find(options.target) if options.target else _named(RATING, free)
    user = _named(USER, free)
    title = _named(TITLE, [name for name in free if name != user])
    item = _named(ITEM, free) or title
    rest = [name for name in free if name not in (user, item, rating, title)]
    if len(rest) < [user, item, rating].count(""):
        raise UserError(f"{sheet.name}: none of {listing(free)} holds the rating; name it with `target`")
    user, item = user or rest.pop(0), item or rest.pop(0)
    rating = rating or next((name for name in rest if _numeric_share(head[name]) >= 0.5), rest[0])
    notes = (
        ()
        if len(sheet.names) == 3 or _named(RATING, [rating])
        else (f"the ratings are in '{rating}' (see `target`)",)
    )
    return Layout("long", sheet, user, item, rating, title if title != item else "", notes=notes)


def _grid(sheet: Sheet, head: pl.DataFrame, options: Options) -> Layout:
    names = _used(sheet, head, options)
    if not names:
        raise UserError(f"{sheet.name}: no column is left to read ratings from")
    wordy = [name for name in names[:MAX_LONG_COLUMNS] + names[-1:] if len(head) and _is_words(head[name])]
    user = _named(USER, [names[0], *wordy]) or names[0]
    names.remove(user)
    if (not names and not STATED_SCALE.search(user)) or (len(names) == 1 and _named(RATING, names)):
        raise UserError(
            f"{sheet.name}: no column of {listing([user, *names])} names an item; see `delimiter`"
        )
    ends = names[:FORM_COLUMNS] + names[FORM_COLUMNS:][-FORM_COLUMNS:]
    other = [name for name in ends if len(head) and (_is_words(head[name]) or NO_ITEM.match(name))]
    if other == names:
        other = []  # leave the words in, so that the error names the first of them
    notes = [f"left out {plural(len(other), 'column')} of words or totals: {listing(other)}"] * bool(other)
    is_total = pl.col(user).str.contains(TOTAL).fill_null(False)
    if sheet.blocks and len(totals := sheet.blocks[-1].load().filter(is_total)):
        notes.append(f"left out the row {listing(totals[user].to_list())}")
        sheet = sheet.then(lambda frame: frame.filter(~is_total))
    return Layout("grid", sheet, user, items=tuple(n for n in names if n not in other), notes=tuple(notes))


def _is_words(cells: pl.Series) -> bool:
    return cells.count() > 1 and not _numeric_share(cells)


def _item_list(name: str, lists: Sequence[Source]) -> ItemList:
    if not lists:
        raise UserError(f"{name}: nothing names its items; give their list with `items`, or see `layout`")
    return read_titles(lists[0])


def _listed(source: Source, text: str, lists: Sequence[Source], options: Options) -> Layout:
    items = _item_list(source.name, lists)
    entries = listed.read_entries(text, source.name, options.skip or 0)
    rows = listed.fitted(entries, len(items.names), source.name, items.source.name)
    user = distinct_names([*items.names, "user"])[-1]
    cells = pl.Series([cell or None for row in rows for cell in row], dtype=pl.String)
    columns = {name: cells.gather_every(len(items.names), i) for i, name in enumerate(items.names)}
    users = pl.Series([entry.name for entry in entries], dtype=pl.String)
    frame = pl.DataFrame({user: users, **columns, LINE: [entry.line for entry in entries]})
    sheet = edit_cells(Sheet(source.name, (user, *items.names), (Block.of(frame),)), options)
    return Layout("listed", sheet, user, items=items.names, item_list=items, entries=entries)


def _listed_sheet(sheet: Sheet, lists: Sequence[Source]) -> Layout:
    """A workbook's rows, say, with their item list in a file of its own."""
    items, (user, *columns) = _item_list(sheet.name, lists), sheet.names
    if len(columns) != len(items.names):
        raise UserError(
            f"{sheet.name}: its rows have {plural(len(columns), 'rating')}, "
            f"but {items.source.name} lists {plural(len(items.names), 'item')}"
        )
    renamed = sheet.then(lambda frame: frame.rename(dict(zip(columns, items.names, strict=True))))
    return Layout(
        "listed", replace(renamed, names=(user, *items.names)), user, items=items.names, item_list=items
    )
