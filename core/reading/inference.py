"""One column of cells to one typed column."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from whyso.arrays import Floats, Mask
from whyso.errors import UserError, listing, plural
from whyso.options import Options
from whyso.reading.doubts import TOTAL, total_note
from whyso.reading.header import FIGURE
from whyso.reading.plan import VERSION_NAME
from whyso.reading.scan import DistinctCells
from whyso.tables.dates import ISO, Dates, read_dates
from whyso.tables.frames import among_text, spelled, typed_column
from whyso.tables.numbers import (
    CURRENCY_NAMES,
    MISSING,
    NO_FIGURES,
    ZERO_AMOUNT,
    Numbers,
    is_mark,
    read_numbers,
    show_number,
)
from whyso.tables.respelling import as_exports_read, with_form
from whyso.tables.schema import missing_numbers
from whyso.tables.table import FEW_NUMBERS, Column, Kind, fold

NUMERIC_SHARE = 0.99
# All that could be a number or a date. A code such as A11 is neither.
FIGURES = re.compile(rf"(?:{CURRENCY_NAMES}|(?![A-Za-z_]+\d))\D{{0,24}}\d.{{0,400}}$|{ZERO_AMOUNT}")
WHOLE = re.compile(r"(-?\d+)(\.0)?")
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u309f\u3400-\u9fff]")  # Thai, hiragana and Han
PROBE_VALUES = 200  # distinct cells
PERCENTS = "12% is read as 12, not as 0.12"
UNSETTLED = "dmy or mdy"  # the form of dates that were left as words
Cells = Column | DistinctCells | pl.Series  # plain numbers, text, or cells with a type of their own


@dataclass
class TypeInference:
    """Gives one file's columns their kinds, and notes what it guessed or changed."""

    file: str
    options: Options
    decimal: str = ""  # the mark that the file's other columns show
    notes: list[str] = field(default_factory=list)

    def column(self, cells: Cells, requested_kind: Kind | None, declared: bool = False) -> Column:
        """`requested_kind` is the kind that the user or the format states, if any. Only text is guessed."""
        column = self._column(cells, requested_kind, declared)
        return self._without_marks(column, column)

    def _column(self, cells: Cells, requested_kind: Kind | None, declared: bool) -> Column:
        if isinstance(cells, Column):
            return cells
        if isinstance(cells, DistinctCells):
            return self._guessed(cells, requested_kind, declared)
        column = typed_column(cells)
        if column is None or requested_kind not in (None, column.kind):
            return self._guessed(self._as_text(cells), requested_kind, cells.dtype != pl.String)
        absent = cells.null_count() + int(cells.alias("").is_nan().sum() if cells.dtype.is_float() else 0)
        if column.ordered and (lost := int(column.missing().sum()) - absent):
            self.notes.append(f"'{cells.name}': {plural(lost, 'infinite value')} became missing")
        return column

    def conform(self, cells: Cells, like: Column) -> Column:
        """Read a test file's column as the training column was."""
        if isinstance(cells, pl.Series):
            typed = typed_column(cells) if like.ordered else None
            fits = typed and typed.ordered and (typed.kind == "date") == (like.kind == "date")
            cells = typed if typed and fits else self._as_text(cells)
        if isinstance(cells, Column):
            column = cells
        elif like.kind == "date":
            dates = read_dates(cells.distinct, self.options.date_order, like.form)
            if dates.doubt:
                fault = f"in '{cells.name}', {_either_order(dates)}"
                raise UserError(f"{self.file}: {fault}", {"date_order": "dmy"})
            column = self._dated(cells, dates)
        elif like.ordered:
            usual = self.decimal or like.form[:1] or "."
            numbers = read_numbers(cells.distinct, self.options.decimal, usual, like.units, like.thousands)
            if like.has_synonyms:
                numbers = as_exports_read(cells.distinct, numbers, like)
            column = self._numeric(cells, numbers, trained=True)
        else:
            return _in_known_words(cells, like)
        if ("%" in column.form) != ("%" in like.form) and not column.missing().all():
            where = "here, but not in training" if "%" in column.form else "in training, but not here"
            self.notes.append(f"'{like.name}' has percent signs {where}; {PERCENTS}")
        return replace(self._without_marks(column, like), name=like.name)

    def _without_marks(self, column: Column, like: Column) -> Column:
        """`missing` has taken out its marks as they are spelled. This finds the same numbers by value."""
        if not (marks := missing_numbers(self.options.missing, like)):
            return column
        labels = {value: label for value, label in column.labels.items() if value not in marks}
        return replace(column, data=np.where(np.isin(column.data, marks), np.nan, column.data), labels=labels)

    def _guessed(self, cells: DistinctCells, requested_kind: Kind | None, declared: bool) -> Column:
        if requested_kind is None and (version := _tenth_version(cells)):
            self.notes.append(f"'{cells.name}' holds words, so that {version} keeps its 0 (see `numeric`)")
            requested_kind = "nominal"
        figures = requested_kind is None and _may_be_figures(cells)
        if requested_kind == "numeric" or (figures and self._starts_with_numbers(cells)):
            numbers = read_numbers(cells.distinct, self.options.decimal, self.decimal or ".", None)
            if requested_kind or (_mostly(cells, numbers.values) and not numbers.codes):
                return self._numeric(cells, numbers)
            figures = not numbers.codes
        some_dates = figures and not np.isnan(read_dates(cells.distinct[:PROBE_VALUES]).values).all()
        if requested_kind == "date" or some_dates:
            dates = read_dates(cells.distinct, self.options.date_order)
            if dates.doubt and _mostly(cells, dates.values):
                self.notes.append(f"'{cells.name}' is left out: {_either_order(dates)}")
                return replace(self._words(cells, True), kind="id", form=UNSETTLED)
            if requested_kind or _mostly(cells, dates.values):
                return self._dated(cells, dates)
            self._note_strays(cells, dates.values, "is not read as dates", "missing")
        if requested_kind is None:
            self._note_near_miss(cells)
        column = self._words(cells, self.options.exact_case or declared)
        return replace(column, kind=requested_kind or _kind_of_words(cells, column.values))

    def _starts_with_numbers(self, cells: DistinctCells) -> bool:
        """Saves parsing a long column of dates or ids as numbers."""
        if len(cells.distinct) < 10 * PROBE_VALUES:
            return True
        return not np.isnan(read_numbers(cells.distinct[:PROBE_VALUES], known_units=None).values).all()

    def _as_text(self, cells: pl.Series) -> DistinctCells:
        decimal = self.options.decimal
        text = among_text(cells, decimal) if decimal and cells.dtype.is_numeric() else spelled(cells)
        return DistinctCells.of(text).stripped()

    def _numeric(self, cells: DistinctCells, numbers: Numbers, trained: bool = False) -> Column:
        odd = self._odd_cells(cells, np.isnan(numbers.values) & ~numbers.marks, "is numeric")
        words = cells.distinct.filter(np.isnan(numbers.values))[:PROBE_VALUES] if odd else ()
        self.notes += [total_note(cells.name, word) for word in words if TOTAL.fullmatch(word)]
        # A mark taken for thousands is always named; a point taken as decimal, if nothing else shows it.
        doubt = numbers.doubt if numbers.mixed or numbers.decimal not in numbers.doubt else ""
        if not (doubt or trained or self.decimal or self.options.decimal):
            doubt = read_numbers(cells.distinct, usual=",").doubt
        if doubt:
            self._note_doubt(cells, numbers, doubt)
        if numbers.units:
            self.notes.append(f"'{cells.name}' was read as numbers, without its {listing(numbers.units)}")
        if "%" in numbers.units and not cells.distinct.filter(numbers.values > 0).str.contains("%").all():
            self.notes.append(f"only some of '{cells.name}' has percent signs; {PERCENTS}")
        labels: dict[float, str] = {}
        if len(cells.distinct) <= 5 * FEW_NUMBERS:
            pairs = list(zip(numbers.values.tolist(), cells.distinct, strict=True))
            labels = {value: cell for value, cell in reversed(pairs) if not np.isnan(value)}  # the first wins
        column = Column(
            cells.name, "numeric", cells.spread(numbers.values, np.nan), labels=labels, unreadable=odd
        )
        return with_form(column, cells.distinct, numbers)

    def _dated(self, cells: DistinctCells, dates: Dates) -> Column:
        odd = self._odd_cells(cells, np.isnan(dates.values) & ~is_mark(cells.distinct), "holds dates")
        if dates.order and not self.options.date_order:
            first = "day" if dates.order == "dmy" else "month"
            self.notes.append(f"'{cells.name}' was read as dates with the {first} first (see `date_order`)")
        regular = bool(cells.distinct.filter(~np.isnan(dates.values)).str.contains(f"^{ISO}$").all())
        values = cells.spread(dates.values, np.nan)
        return Column(cells.name, "date", values, form=dates.order, regular=regular, unreadable=odd)

    def _odd_cells(self, cells: DistinctCells, odd: Mask, because: str) -> int:
        """Note them, and count them."""
        if count := int(cells.counts[odd].sum()):
            examples = listing(_listed(cells.distinct.filter(odd)))
            self.notes.append(
                f"'{cells.name}' {because}, so {plural(count, 'odd cell')} became missing: {examples}"
            )
        return count

    def _note_near_miss(self, cells: DistinctCells) -> None:
        """A footnote or one typing slip turns a short column of numbers into words."""
        some = cells.distinct[:PROBE_VALUES].to_list()
        if len(some) < 4 or sum(bool(FIGURE.fullmatch(cell)) for cell in some) < 0.75 * len(some):
            return
        numbers = read_numbers(cells.distinct, self.options.decimal)
        self._note_strays(cells, numbers.values, "is not numeric", "numeric")

    def _note_strays(self, cells: DistinctCells, values: Floats, fault: str, option: str) -> None:
        odd = np.isnan(values) & ~is_mark(cells.distinct)
        if 0 < odd.sum() <= len(odd) / 4:
            examples = listing(_listed(cells.distinct.filter(odd)), 3)
            self.notes.append(f"'{cells.name}' {fault}, because of {examples} (see `{option}`)")

    def _note_doubt(self, cells: DistinctCells, numbers: Numbers, doubt: str) -> None:
        value, other = numbers.values[cells.distinct.index_of(doubt)], ".,".replace(numbers.decimal, "")
        shown = show_number(float(value))
        self.notes.append(
            f"'{cells.name}': '{doubt}' could be read two ways, and was read as {shown}; "
            f"`decimal='{other}'` gives the other"
        )

    def _words(self, cells: DistinctCells, exact_case: bool) -> Column:
        values = tuple(_listed(cells.distinct))
        column = Column(cells.name, "nominal", cells.codes, values, exact_case=exact_case)
        if exact_case or len({*map(fold, values)}) == len(values):
            return column
        groups = defaultdict[str, list[int]](list)
        for code, value in enumerate(values):
            groups[fold(value)].append(code)
        if _case_is_meant({key: [values[code] for code in group] for key, group in groups.items()}):
            self.notes.append(f"'{cells.name}' looks like codes, so letter case keeps its values apart")
            return replace(column, exact_case=True)
        counts, recoded = cells.counts.tolist(), np.empty(len(values), np.int32)
        merged = [values[max(group, key=counts.__getitem__)] for group in groups.values()]
        for new_code, group in enumerate(groups.values()):
            recoded[group] = new_code
        spellings = {old: merged[new] for old, new in zip(values, recoded, strict=True) if old != merged[new]}
        self.notes.append(
            f"'{cells.name}': merged {listing([*spellings])} with other letter cases (see `exact_case`)"
        )
        return replace(column, data=cells.spread(recoded, -1), values=tuple(merged), spellings=spellings)


def type_column(
    cells: DistinctCells, requested_kind: Kind | None, options: Options, declared: bool, notes: list[str]
) -> Column:
    """A column by itself, with no other to settle its doubts."""
    return TypeInference(cells.name, options, notes=notes).column(cells, requested_kind, declared)


def _in_known_words(cells: DistinctCells, like: Column) -> Column:
    """With training's codes. New words follow the known ones."""
    new: dict[str, int] = {}
    codes = []
    for cell in _listed(cells.distinct):
        code = _known(like, cell)
        codes.append(new.setdefault(cell, len(like.values) + len(new)) if code is None else code)
    data = cells.spread(np.array(codes, np.int32), -1)
    return replace(like, data=data, values=(*like.values, *new), ignored=False, declared=())


def _known(like: Column, cell: str) -> int | None:
    """pandas writes the code 2 as 2.0 in a column with a gap, and Weka puts some words in single quotes."""
    if (code := like.code(cell)) is not None:
        return code
    if whole := WHOLE.fullmatch(cell):
        return like.code(whole[1] if whole[2] else f"{cell}.0")
    if cell == MISSING:  # ARFF's quoted ?, if training had none
        return -1
    return like.code(cell[1:-1]) if cell[0] == cell[-1] == "'" else None


def _case_is_meant(spellings: dict[str, list[str]]) -> bool:
    """As in the genotypes AA, Aa and aa, or the vowels of hid, hId, hed and hEd."""
    if len(spellings) == 1 or any(len(k) <= 2 and k != "no" and len(s) >= 3 for k, s in spellings.items()):
        return True
    short = (word for key, words in spellings.items() if len(key) <= 3 and words[1:] for word in words)
    return len({fold(word) for word in short if word[0].islower() and not word.islower()}) > 1


def _tenth_version(cells: DistinctCells) -> str | None:
    """3.10 beside 3.9, in a column named for versions. As a number it would be 3.1."""
    if not VERSION_NAME.search(cells.name) or not cells.distinct.str.contains(r"^\d+\.\d$").any():
        return None
    return next(iter(cells.distinct.filter(cells.distinct.str.contains(r"^\d+\.[1-9]\d*0$"))), None)


def _either_order(dates: Dates) -> str:
    return f"'{dates.doubt}' could have the day or the month first; give `date_order` dmy or mdy"


def _may_be_figures(cells: DistinctCells) -> bool:
    """A quick test on the first values, so that columns of words are not parsed as numbers and dates."""
    some = zip(cells.distinct[:PROBE_VALUES].to_list(), cells.counts[:PROBE_VALUES].tolist(), strict=True)
    words = sum(count for cell, count in some if not FIGURES.match(cell) and cell.lower() not in NO_FIGURES)
    return bool(words <= (1 - NUMERIC_SHARE) * cells.counts.sum())


def _mostly(cells: DistinctCells, values: Floats) -> bool:
    unread = np.isnan(values)
    read = cells.counts[~unread].sum()
    odd = cells.counts[unread][~is_mark(cells.distinct.filter(unread), NO_FIGURES)].sum()
    return bool(read and read >= NUMERIC_SHARE * (read + odd))


def _listed(cells: pl.Series) -> list[str]:
    """In slices, between which the screen's thread can run."""
    return [cell for start in range(0, len(cells), 50_000) for cell in cells.slice(start, 50_000).to_list()]


def _kind_of_words(cells: DistinctCells, values: tuple[str, ...]) -> Kind:
    filled, count = int(cells.counts.sum()), len(values)
    scattered = (filled >= 4 and count >= 0.8 * filled) or (count >= 50 and filled < 3 * count)
    if filled and (scattered or count > 100 or count == filled):
        # Three characters of a script without spaces say about as much as two words.
        some = [value[:2000] for value in values[:PROBE_VALUES]]
        if sum(len(each.split()) + len(UNSPACED.findall(each)) / 1.5 for each in some) >= 5 * len(some):
            return "text"
    return "id" if scattered else "nominal"
