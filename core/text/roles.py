"""Which columns hold the text, the rating and the group: as the user says, by name, or by content."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from whyso.errors import UserError, listing
from whyso.options import Options
from whyso.reading.ids import IDENTIFIER
from whyso.reading.inference import type_column
from whyso.reading.scan import DistinctCells
from whyso.reading.sheet import Sheet
from whyso.tables.conditions import split_cut, split_names
from whyso.tables.table import FEW_NUMBERS
from whyso.text.words import split_words

# Each from the most telling name to the least.
TEXT = ("text", "review", "reviews", "comment", "comments", "sentence", "body", "content", "message", "tweet")
RATING = (
    "label",
    "rating",
    "stars",
    "sentiment",
    "score",
    "overall",
    "polarity",
    "class",
    "target",
    "category",
)
GROUP = ("group", "gender", "sex")
WEIGHT = ("weight", "count", "frequency", "freq", "population")
PROBE_ROWS, PROBE_CHARACTERS = 1000, 400
FEW_GROUPS = 12
NEARLY_EMPTY = 0.2  # of the rows with a text; a column filled in fewer is no rating or group unasked
SHORT_TERMS = 5  # words


@dataclass(frozen=True)
class Roles:
    text: str
    rating: str | None = None
    cut: str | None = None  # from a target of `COL>V`
    group: str | None = None
    weight: str | None = None  # of a list of terms
    passed_over: str | None = None  # a column named like a rating, but nearly empty

    def doubts(self, columns: Sequence[str], options: Options) -> list[str]:
        """A note that names the columns, unless the user or their own names leave no other choice."""
        roles = (
            ("text", self.text, options.text_column, TEXT),
            ("rating", self.rating, options.target, RATING),
            ("group", self.group, options.group, GROUP),
        )
        guessed = any(
            name and not given and [each for each in columns if is_named(each, names)] != [name]
            for _, name, given, names in roles
        )
        said = ", ".join(f"the {role} is '{name}'" for role, name, _, _ in roles if name)
        notes = [f"{said} (see `text_column`, `target`, `group`)"] if guessed and len(columns) > 1 else []
        if self.passed_over:
            notes.append(
                f"'{self.passed_over}' is nearly empty, so it was not taken for the rating (see `target`)"
            )
        return notes


@dataclass(frozen=True)
class Profile:
    """What some rows of a column look like."""

    numeric: bool
    distinct: int
    rows: int
    filled: int
    words: float  # in a cell, on average

    @classmethod
    def of(cls, cells: pl.Series, options: Options) -> "Profile":
        some = DistinctCells.of(cells.str.head(PROBE_CHARACTERS))
        column = type_column(some, None, options, False, [])
        words = split_words(some.distinct[:100]).list.len().to_numpy()
        distinct = len(some.distinct if column.ordered else column.values)
        filled = int((~column.missing()).sum())
        return cls(column.ordered, distinct, len(cells), filled, words.mean() if len(words) else 0)

    def has_few(self, most: int) -> bool:
        return 0 < self.distinct <= most and self.words <= 3 and (self.numeric or self.repeats)

    @property
    def repeats(self) -> bool:
        return self.distinct <= max(self.filled / 2, 3)


def is_named(column: str, names: Sequence[str]) -> bool:
    return _rank(column, names) < len(names)


def find_roles(sheet: Sheet, frame: pl.DataFrame, options: Options, like: Roles | None = None) -> Roles:
    """`like` are the roles in the training file, which a test file keeps where it has those columns."""
    target, cut = split_cut(options.target, sheet.names) if options.target else (None, None)
    asked = [options.text_column, target, options.group]
    ignored = [*split_names(options.ignore, sheet.names)]
    if like:
        own = {name.casefold() for name in sheet.names}
        asked = [name if name and name.casefold() in own else None for name in (like.text, like.rating, None)]
        ignored, cut = [name for name in ignored if name.casefold() in own], like.cut
    text, rating, group = (sheet.find(name) if name else None for name in asked)
    if text and text in (rating, group):
        raise UserError(f"{sheet.name}: '{text}' cannot be both the text and its rating or group")
    if len(sheet.names) == 1 and not rating and not group and options.layout != "terms":
        return Roles(sheet.names[0])
    taken = {text, rating, group, *map(sheet.find, ignored)}
    taken |= {name for name, kind in sheet.declared.items() if kind == "id"}

    def profiles(rows: pl.DataFrame) -> dict[str, Profile]:
        probe = rows.gather_every(len(rows) // PROBE_ROWS + 1)
        return {name: Profile.of(probe[name], options) for name in sheet.names if name not in taken}

    free = profiles(frame)
    text = text or _text_column(sheet, free)
    if 0 < frame[text].null_count() < len(frame):  # only rows with a text will count
        frame = frame.filter(frame[text].is_not_null())
        free = profiles(frame)
    prose = free.pop(text, None)
    if not rating and (weight := _weight_column(sheet, frame, free, prose, options)):
        return Roles(text, weight=weight)
    sparse = [name for name, each in free.items() if each.filled < NEARLY_EMPTY * each.rows]
    labels = {name: each for name, each in free.items() if name not in sparse and not IDENTIFIER.search(name)}
    group = group or _named([n for n, each in labels.items() if each.has_few(FEW_GROUPS)], GROUP)
    labels.pop(group or "", None)
    passed_over = None if rating or _named([*labels], RATING) else _named(sparse, RATING)
    rating = rating or _rating_column(labels, sheet)
    labels.pop(rating or "", None)
    others = (n for n, each in labels.items() if each.has_few(FEW_GROUPS) and each.distinct > 1)
    group = group or next((n for n in others if not labels[n].numeric), None)
    return Roles(text, rating, cut, group, passed_over=passed_over)


def _rank(column: str, names: Sequence[str]) -> int:
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", column)
    return min((names.index(p.lower()) for p in parts if p.lower() in names), default=len(names))


def _named(columns: Sequence[str], names: Sequence[str]) -> str | None:
    fitting = [column for column in columns if is_named(column, names)]
    return min(fitting, key=lambda column: (_rank(column, names), len(column)), default=None)


def _text_column(sheet: Sheet, free: dict[str, Profile]) -> str:
    """The column with the most words a cell. One named like a text counts threefold."""

    def could_be(name: str, column: Profile) -> bool:
        alone = len(free) <= 2 and not is_named(name, (*RATING, *GROUP))
        return column.words >= 2 or not column.repeats or is_named(name, TEXT) or alone

    wordy = {
        name: each.words * (3 if is_named(name, TEXT) else 1)
        for name, each in free.items()
        if each.filled and not each.numeric and could_be(name, each)
    }
    if not wordy:
        raise UserError(
            f"{sheet.name}: no column holds text among {listing(sheet.names)}; give `text_column`"
        )
    return max(wordy, key=wordy.__getitem__)


def _rating_column(labels: dict[str, Profile], sheet: Sheet) -> str | None:
    short = [name for name, each in labels.items() if each.words <= 3 or name == "label"]
    # Under a header, a column with no name only numbers the rows.
    counters = sheet.unnamed if len(sheet.unnamed) < len(sheet.names) else ()
    few = [name for name, each in labels.items() if each.has_few(FEW_NUMBERS) and name not in counters]
    numeric = [name for name in few if labels[name].numeric and labels[name].distinct > 1]
    only = [name for name in short if labels[name].repeats] if len(sheet.names) == 2 else []
    return _named(short, RATING) or next(reversed(numeric or few or only), None)


def _weight_column(
    sheet: Sheet, frame: pl.DataFrame, free: dict[str, Profile], prose: Profile | None, options: Options
) -> str | None:
    numeric = [name for name, each in free.items() if each.numeric]
    if options.layout == "terms":
        if not numeric:
            raise UserError(f"{sheet.name}: a list of terms needs a number beside each", {"layout": None})
        return _named(numeric, WEIGHT) or numeric[0]
    if options.layout or len(sheet.names) != 2 or not numeric:
        return None
    name, tabbed = numeric[0], sheet.dialect is not None and sheet.dialect.delimiter == "\t"
    short = prose is not None and prose.words < SHORT_TERMS
    other = is_named(name, RATING) or IDENTIFIER.search(name)
    listed = not other and (short or (tabbed and name == sheet.names[0]))
    return name if is_named(name, WEIGHT) or (listed and frame[name].n_unique() > FEW_NUMBERS) else None
