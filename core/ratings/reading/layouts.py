"""Which layout a ratings file has, and the file as a sheet with the roles of its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from whyso.errors import UserError, listing, plural
from whyso.options import Options
from whyso.ratings.reading import line_layouts, listed
from whyso.ratings.reading.column_names import NOT_AN_ITEM, RATING, STATED_SCALE, USER, named
from whyso.ratings.reading.columns import MAX_BARE_COLUMNS, MAX_LONG_COLUMNS, Columns
from whyso.ratings.reading.content import Content
from whyso.ratings.reading.item_list import ItemList, read_titles
from whyso.ratings.reading.roles import find_roles
from whyso.ratings.reading.totals import is_total, left_out_note, without_totals
from whyso.reading.context import ReadContext
from whyso.reading.formats import read_sheet
from whyso.reading.header import FIGURE, distinct_names
from whyso.reading.replacing import edit_cells
from whyso.reading.sheet import LINE, Block, Sheet, drop_empty_rows
from whyso.reading.sources import Source

ROW_LAYOUTS = ("long", "pairs", "three-lines")  # these name a user and an item for each rating
LAYOUTS = (*ROW_LAYOUTS, "grid", "listed")
# The layouts that no reader of tables could take, each with its test, in the order in which they are tried.
DETECTORS = {
    "three-lines": line_layouts.looks_three_lined,
    "pairs": line_layouts.looks_paired,
    "listed": listed.looks_listed,
}
LINE_READERS = {"three-lines": line_layouts.read_three_lines, "pairs": line_layouts.read_pairs}
FORM_COLUMNS = 4  # at either end of a grid, where a form puts a timestamp, an address or a comment


@dataclass(frozen=True, eq=False)
class Layout:
    """`user`, `item`, `rating` and `title` are columns of the sheet, or "" where it has none."""

    name: str
    sheet: Sheet
    user: str  # in a grid without one, users go by their line numbers
    item: str = ""
    rating: str = ""
    title: str = ""
    items: tuple[str, ...] = ()  # of a grid or a listed file: a column each
    item_list: ItemList | None = None
    entries: Sequence[listed.Entry] = ()
    notes: tuple[str, ...] = ()
    implicit: bool = False
    is_text: bool = True

    @property
    def stated_scale(self) -> str | None:
        found = STATED_SCALE.search(self.rating or self.user)
        return found[1] if found else None

    @property
    def why_copy_only(self) -> str:
        """Why edits cannot be written into such a file, if they cannot."""
        if not self.is_text:
            return "whyso reads this format but does not write it"
        if self.name in LINE_READERS:
            return f"whyso reads the {self.name} layout but does not write it"
        if self.implicit and not {self.user, self.item, self.title}.issuperset(self.sheet.names):
            return "a log is never changed"
        return "" if self.user else "it does not name its users"


def find_layout(content: Content, lists: Sequence[Source], context: ReadContext) -> Layout:
    """One of `lists` may be the file's item list."""
    layout = _layout(content, lists, context)
    return replace(
        layout, implicit=layout.implicit or bool(context.options.implicit), is_text=content.is_text
    )


def table_layout(sheet: Sheet, options: Options) -> Layout:
    """The layout of a table that comes from no file."""
    columns = Columns(sheet, options)
    bare_rows = columns.headless and len(columns.names) <= MAX_BARE_COLUMNS
    if options.layout == "long" or (not options.layout and (bare_rows or columns.is_long())):
        return _long(columns, options)
    return replace(_grid(columns, options), implicit=bool(options.implicit))


def _layout(content: Content, lists: Sequence[Source], context: ReadContext) -> Layout:
    options, kind = context.options, context.options.layout
    if kind and kind not in LAYOUTS:
        raise UserError(f"ratings are laid out as {listing(LAYOUTS)}, not '{kind}'", {"layout": None})
    if not kind and not options.item_column:
        kind = next((name for name, fits in DETECTORS.items() if fits(content.head, options.skip or 0)), None)
    if kind == "listed" and content.is_text:
        return _listed(content, lists, options)
    if kind in LINE_READERS:
        return _by_lines(kind, content, options)
    if re.fullmatch(r"\w+" + STATED_SCALE.pattern, content.head[:80].partition("\n")[0]):
        # A new grid, which has no items yet, and so no delimiter to find.
        return _grid(_read_columns(content, context, header=True, delimiter=","), options)
    columns = _read_columns(content, context)
    if options.header is None and columns.headless and len(columns.head):
        first_row = [columns.head[name][0] for name in columns.names]
        if _is_grid_header(first_row, kind):
            columns = _read_columns(content, context, header=True)
    if kind == "long" or (not kind and (columns.is_long() or _is_long_by_default(columns, lists))):
        return _long(columns, options)
    # With no header, only an item list can name the columns.
    needs_list = columns.headless and (lists or not (kind or columns.lacks_users()))
    if kind == "listed" or needs_list:
        return _listed(content, lists, options) if content.is_text else _listed_sheet(columns.sheet, lists)
    return _grid(columns, options)


def _read_columns(content: Content, context: ReadContext, **changes: object) -> Columns:
    sheet = read_sheet(content.source, replace(context, options=context.options.changed(changes)))
    return Columns(edit_cells(sheet.then(drop_empty_rows), context.options), context.options)


def _by_lines(kind: str, content: Content, options: Options) -> Layout:
    name = content.source.name
    if not content.is_text:
        raise UserError(f"{name}: the {kind} layout is read only from text", {"layout": None})
    sheet = edit_cells(LINE_READERS[kind](content.text, name, options.skip or 0), options)
    rating = "" if options.implicit else "rating"
    return Layout(kind, without_totals(sheet, "user", "item"), "user", "item", rating)


def _is_grid_header(row: Sequence[str | None], kind: str | None) -> bool:
    """Whether a row that the reader of tables took for data is a header, with an item such as "1984"."""
    if not row or not row[0] or named(USER, [cell for cell in (row[0], *row[2:]) if cell]):
        return kind != "listed"
    cells = [cell or "" for cell in row[1:]]
    is_word = [bool(cell) and not listed.NUMBER.fullmatch(cell) for cell in cells]
    if sum(is_word) < 2:
        return False
    if kind:
        return kind == "grid"
    # A row of a long table has words too, but it is short, and has a rating or a date.
    has_figure = not is_word[1] or any(map(FIGURE.fullmatch, cells))
    return not (len(cells) <= MAX_BARE_COLUMNS and has_figure)


def _is_long_by_default(columns: Columns, lists: Sequence[Source]) -> bool:
    """A few columns of numbers with no header, unless an item list beside them fits."""
    count = len(columns.names)
    if not columns.headless or not 3 <= count <= MAX_BARE_COLUMNS:
        return False
    titles = (read_titles(each) for each in lists if each.suffix == ".txt")
    if columns.sample(columns.names[0]).is_words:
        return not any(each.fits(count - 1) for each in titles)
    return not any(len(each.names) == count - 1 for each in titles)  # with ids, only an exact fit will do


def _long(columns: Columns, options: Options) -> Layout:
    sheet = without_totals(columns.sheet, *columns.sheet.names[:2])
    if sheet is not columns.sheet:  # sample again, or a total would make the ratings look like counts
        columns = Columns(sheet, options)
    roles = find_roles(columns)
    return Layout("long", columns.sheet, **vars(roles), implicit=not roles.rating)


def _grid(columns: Columns, options: Options) -> Layout:
    sheet, names = columns.sheet, [*columns.names]
    if not names:
        raise UserError(f"{sheet.name}: no column is left to read ratings from")
    if columns.lacks_users():
        if not options.layout:
            fault = f"{sheet.name}: it has no user column, as every column holds ratings"
            raise UserError(f"{fault}; `layout=grid` takes each row as a user", {"layout": "grid"})
        note = "no column names the users, so they go by their line numbers"
        return _grid_of(columns, "", names, [note])

    def is_words(name: str) -> bool:
        return columns.sample(name).is_words and not columns.is_ticks(name)

    with_words = filter(is_words, names[:MAX_LONG_COLUMNS] + names[-1:])
    user = columns.user if options.user_column else named(USER, [names[0], *with_words]) or names[0]
    names = [name for name in names if name != user]
    if (not names and not STATED_SCALE.search(user)) or (len(names) == 1 and named(RATING, names)):
        raise UserError(
            f"{sheet.name}: no column of {listing([user, *names])} names an item; see `delimiter`"
        )
    ends = names[:FORM_COLUMNS] + names[FORM_COLUMNS:][-FORM_COLUMNS:]
    counting = columns.count_column(names)  # which has a note of its own

    def is_extra(name: str) -> bool:
        is_aside = name != counting and columns.is_aside(name, names)
        return is_aside or is_words(name) or bool(NOT_AN_ITEM.match(name))

    extras = [*filter(is_extra, ends)] if len(columns.head) else []
    if extras == names:
        extras = []  # leave the words in, so that the error names the first of them
    note = f"left out {plural(len(extras), 'column')} of words, totals or other numbers: {listing(extras)}"
    return _grid_of(columns, user, [name for name in names if name not in extras], [note] if extras else [])


def _grid_of(columns: Columns, user: str, items: list[str], notes: list[str]) -> Layout:
    if counting := columns.count_column(items):
        items = [name for name in items if name != counting]
        notes = [*notes, f"left out '{counting}', which counts each row's ratings"]
    sheet = without_totals(columns.sheet, user) if user else columns.sheet
    return Layout("grid", sheet, user, items=tuple(items), notes=tuple(notes))


def _item_list(name: str, lists: Sequence[Source]) -> ItemList:
    if not lists:
        raise UserError(f"{name}: nothing names its items; give their list with `items`, or see `layout`")
    return read_titles(lists[0])


def _listed(content: Content, lists: Sequence[Source], options: Options) -> Layout:
    source = content.source
    items = _item_list(source.name, lists)
    entries = listed.read_entries(content.text, source.name, options.skip or 0)
    totals = [entry.name for entry in entries if is_total(entry.name)]
    entries = [entry for entry in entries if entry.name not in totals]
    rows = listed.aligned_rows(entries, items, source.name)
    user = distinct_names([*items.names, "user"])[-1]
    cells = pl.Series([cell or None for row in rows for cell in row], dtype=pl.String)
    columns = {name: cells.gather_every(len(items.names), i) for i, name in enumerate(items.names)}
    users = pl.Series([entry.name for entry in entries], dtype=pl.String)
    frame = pl.DataFrame({user: users, **columns, LINE: [entry.line for entry in entries]})
    sheet = edit_cells(Sheet(source.name, (user, *items.names), (Block.of(frame),)), options)
    notes = _note_on_later_items(items, len(entries[0].cells)) if entries else ()
    if totals:
        notes = (*notes, left_out_note(totals))
    return Layout("listed", sheet, user, items=items.names, item_list=items, entries=entries, notes=notes)


def _listed_sheet(sheet: Sheet, lists: Sequence[Source]) -> Layout:
    """A workbook's rows, say, with their item list in a file of its own."""
    items, (user, *columns) = _item_list(sheet.name, lists), sheet.names
    if not items.fits(len(columns)):
        raise UserError(
            f"{sheet.name}: its rows have {plural(len(columns), 'rating')}, "
            f"but {items.source.name} lists {plural(len(items.names), 'item')}"
        )
    blanks = [pl.lit(None, pl.String).alias(name) for name in items.names[len(columns) :]]
    titles = dict(zip(columns, items.names, strict=False))
    sheet = without_totals(sheet, user).then(lambda frame: frame.rename(titles).with_columns(blanks))
    sheet, notes = replace(sheet, names=(user, *items.names)), _note_on_later_items(items, len(columns))
    return Layout("listed", sheet, user, items=items.names, item_list=items, notes=notes)


def _note_on_later_items(items: ItemList, ratings: int) -> tuple[str, ...]:
    later = items.names[ratings:]
    note = f"{items.source.name} lists more items than its rows have, so these are unrated: {listing(later)}"
    return (note,) if later else ()
