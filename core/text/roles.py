"""Which columns hold the text, the rating and the group: as the user says, by name, or by content."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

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

# The usual names of each role's column, from the most telling to the least.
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
NEARLY_EMPTY = 0.2  # of the rows with a text; a column filled in fewer is not guessed to be a label
LABEL_WORDS = 3  # at most, on average, in a cell of ratings or groups
TERM_WORDS = 5  # a list of terms has fewer in a cell, on average
SENTENCE = 4  # words, from which a column's name is probably a text


@dataclass(frozen=True)
class Roles:
    text: str
    rating: str | None = None
    cut: str | None = None  # from a target of `COL>V`
    group: str | None = None
    weight: str | None = None  # of a list of terms
    passed_over: str | None = None  # a column named like a rating, but nearly empty

    def notes(self, columns: Sequence[str], options: Options) -> list[str]:
        """What was guessed. Nothing was, if the user or the columns' own names leave no other choice."""

        def is_guess(column: str | None, given: str | None, usual_names: Sequence[str]) -> bool:
            candidates = [each for each in columns if is_named(each, usual_names)]
            return bool(column) and not given and candidates != [column]

        notes = []
        if len(columns) > 1 and (
            is_guess(self.text, options.text_column, TEXT)
            or is_guess(self.rating, options.target, RATING)
            or is_guess(self.group, options.group, GROUP)
        ):
            chosen = {"text": self.text, "rating": self.rating, "group": self.group}
            said = ", ".join(f"the {role} is '{column}'" for role, column in chosen.items() if column)
            notes.append(f"{said} (see `text_column`, `target`, `group`)")
        if self.passed_over:
            empty = f"'{self.passed_over}' is nearly empty"
            notes.append(f"{empty}, so it was not taken for the rating (see `target`)")
        if options.header is None and len(self.text.split()) >= SENTENCE and not self.text.endswith("?"):
            notes.append(
                "the first row was taken for a header, though it reads like a text (see `header=False`)"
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
        return 0 < self.distinct <= most and self.words <= LABEL_WORDS and (self.numeric or self.repeats)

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
        ignored = [name for name in ignored if name.casefold() in own]
        cut = like.cut
    text, rating, group = (sheet.find(name) if name else None for name in asked)
    if text and text in (rating, group):
        raise UserError(f"{sheet.name}: '{text}' cannot be both the text and its rating or group")
    if len(sheet.names) == 1 and not rating and not group and options.layout != "terms":
        return Roles(sheet.names[0])

    ids = [name for name, kind in sheet.declared.items() if kind == "id"]
    taken = {text, rating, group, *map(sheet.find, ignored), *ids}
    free_names = [name for name in sheet.names if name not in taken]
    free = _profiles(frame, free_names, options)
    text = text or _text_column(sheet, free)
    if 0 < frame[text].null_count() < len(frame):  # only rows with a text will count
        frame = frame.filter(frame[text].is_not_null())
        free = _profiles(frame, free_names, options)
    text_profile = free.pop(text, None)
    weight = None if rating else _weight_column(sheet, frame, free, text_profile, options)
    if weight:
        return Roles(text, weight=weight)
    return _with_rating_and_group(Roles(text, rating, cut, group), sheet, free)


def _profiles(frame: pl.DataFrame, names: Sequence[str], options: Options) -> dict[str, Profile]:
    probe = frame.gather_every(len(frame) // PROBE_ROWS + 1)
    return {name: Profile.of(probe[name], options) for name in names}


def _with_rating_and_group(given: Roles, sheet: Sheet, free: dict[str, Profile]) -> Roles:
    """A column named like a group is set aside first, so that it is not taken for the rating."""
    sparse = [name for name, each in free.items() if each.filled < NEARLY_EMPTY * each.rows]
    usable = {name: each for name, each in free.items() if name not in sparse and not IDENTIFIER.search(name)}
    few_values = [name for name, each in usable.items() if each.has_few(FEW_GROUPS)]
    group = given.group or _named(few_values, GROUP)
    usable = {name: each for name, each in usable.items() if name != group}
    passed_over = None if given.rating or _named([*usable], RATING) else _named(sparse, RATING)
    rating = given.rating or _rating_column(usable, sheet)
    if not group:
        of_words = [name for name in few_values if not free[name].numeric and free[name].distinct > 1]
        group = next((name for name in of_words if name != rating), None)
    return replace(given, rating=rating, group=group, passed_over=passed_over)


def _rank(column: str, names: Sequence[str]) -> int:
    """The first of `names` that is a word of the column's name, as in `review_text` or `reviewText`."""
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", column)
    return min((names.index(p.lower()) for p in parts if p.lower() in names), default=len(names))


def _named(columns: Sequence[str], names: Sequence[str]) -> str | None:
    """The column with the most telling name, and of several the shortest."""
    fitting = [column for column in columns if is_named(column, names)]
    return min(fitting, key=lambda column: (_rank(column, names), len(column)), default=None)


def _text_column(sheet: Sheet, free: dict[str, Profile]) -> str:
    """The column with the most words a cell. One named like a text counts threefold."""

    def could_be(name: str, column: Profile) -> bool:
        no_other_use = len(free) <= 2 and not is_named(name, (*RATING, *GROUP))
        return column.words >= 2 or not column.repeats or is_named(name, TEXT) or no_other_use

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


def _rating_column(columns: dict[str, Profile], sheet: Sheet) -> str | None:
    """By its name, or else the last column with few values. Numbers are preferred to words."""
    short = [
        name
        for name, each in columns.items()
        if each.words <= LABEL_WORDS or name == "label" or (is_named(name, RATING) and each.repeats)
    ]
    # Under a header, a column with no name only numbers the rows.
    row_numbers = sheet.unnamed if len(sheet.unnamed) < len(sheet.names) else ()
    few = [name for name, each in columns.items() if each.has_few(FEW_NUMBERS) and name not in row_numbers]
    few_numbers = [name for name in few if columns[name].numeric and columns[name].distinct > 1]
    beside_text = [name for name in short if columns[name].repeats] if len(sheet.names) == 2 else []
    candidates = few_numbers or few or beside_text
    return _named(short, RATING) or (candidates[-1] if candidates else None)


def _weight_column(
    sheet: Sheet, frame: pl.DataFrame, free: dict[str, Profile], text: Profile | None, options: Options
) -> str | None:
    """The numbers beside a list of terms, if the file is one."""
    numeric = [name for name, each in free.items() if each.numeric]
    if options.layout == "terms":
        if not numeric:
            raise UserError(f"{sheet.name}: a list of terms needs a number beside each", {"layout": None})
        return _named(numeric, WEIGHT) or numeric[0]
    if options.layout or len(sheet.names) != 2 or not numeric:
        return None
    name = numeric[0]
    if is_named(name, WEIGHT):
        return name
    if is_named(name, RATING) or IDENTIFIER.search(name):
        return None
    short_terms = text is not None and text.words < TERM_WORDS
    number_then_tab = name == sheet.names[0] and sheet.dialect is not None and sheet.dialect.delimiter == "\t"
    return name if (short_terms or number_then_tab) and frame[name].n_unique() > FEW_NUMBERS else None
