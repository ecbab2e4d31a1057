"""One column of cells to one typed column."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from core.arrays import Array, Floats, Ints
from core.errors import listing, plural
from core.options import Options
from core.tables.numbers import MISSING, Numbers, read_numbers
from core.tables.table import Column, Kind

NUMERIC_SHARE = 0.99
FEW_NUMBERS = 20  # a numeric column with no more values can be a class
IDENTIFIER = re.compile(r"(?i:^(index|key|no\.?|nr\.?|#|row)$|(^|[\W_])id$|^id[\W_])|[a-z](Id|ID)$")


@dataclass(frozen=True)
class Cells:
    """A column with each distinct cell held once, so that the rules run on few."""

    name: str
    codes: Ints
    distinct: pl.Series
    counts: Ints

    @classmethod
    def of(cls, cells: pl.Series) -> "Cells":
        distinct = cells.unique(maintain_order=True).drop_nulls()
        distinct = distinct.filter(distinct != MISSING)
        codes = (
            cells.cast(pl.Enum(distinct), strict=False).to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
        )
        return cls(cells.name, codes, distinct, np.bincount(codes + 1, minlength=len(distinct) + 1)[1:])

    def spread(self, values: Array, missing: float) -> Array:
        """A value for each distinct cell becomes one for each row."""
        return np.append(values, np.array(missing, values.dtype))[self.codes]


def type_column(
    cells: Cells, wish: Kind | None, options: Options, declared: bool, notes: list[str]
) -> Column:
    """`wish` is the kind that the user or the format states, if any."""
    if wish in (None, "numeric"):
        numbers = read_numbers(cells.distinct, options.decimal)
        read = cells.counts[~np.isnan(numbers.values)].sum()
        telling = cells.counts[~numbers.marks].sum()
        if wish or (read and read >= NUMERIC_SHARE * telling and not numbers.codes):
            return _numeric(cells, numbers, notes)
    column = _words(cells, options.exact_case or declared, notes)
    return replace(column, kind=wish or _kind_of_words(cells, len(column.values)))


def conform_column(cells: Cells, like: Column, options: Options, notes: list[str]) -> Column:
    """Read a test file's column as the training column was read. New words follow the known ones."""
    if like.ordered:
        return replace(_numeric(cells, read_numbers(cells.distinct, options.decimal), notes), name=like.name)
    new: dict[str, int] = {}
    codes = [
        new.setdefault(cell, len(like.values) + len(new)) if (code := like.code(cell)) is None else code
        for cell in cells.distinct
    ]
    return replace(like, data=cells.spread(np.array(codes, np.int32), -1), values=(*like.values, *new))


def is_counter(name: str, unnamed: bool, values: Floats) -> bool:
    """Whole numbers that only number the rows."""
    if len(values) < 2 or not (values[:100] == np.floor(values[:100])).all():
        return False
    if unnamed or IDENTIFIER.search(name):
        return bool((values == np.floor(values)).all()) and len(np.unique(values)) == len(values)
    return len(values) >= 100 and values[99] - values[0] == 99 and bool((np.diff(values) == 1).all())


def _numeric(cells: Cells, numbers: Numbers, notes: list[str]) -> Column:
    odd = np.isnan(numbers.values) & ~numbers.marks
    if odd.any():
        count, examples = int(cells.counts[odd].sum()), cells.distinct.filter(odd).to_list()
        notes.append(
            f"'{cells.name}' is numeric, so {plural(count, 'odd cell')} became missing: {listing(examples)}"
        )
    if numbers.decimal == ",":
        notes.append(f"'{cells.name}' was read with decimal commas")
    labels: dict[float, str] = {}
    if len(cells.distinct) <= 5 * FEW_NUMBERS:
        spelled = zip(numbers.values.tolist(), cells.distinct, strict=True)
        labels = {value: cell for value, cell in reversed(list(spelled)) if not np.isnan(value)}
    return Column(
        cells.name, "numeric", cells.spread(numbers.values, np.nan), form=numbers.decimal, labels=labels
    )


def _words(cells: Cells, exact_case: bool, notes: list[str]) -> Column:
    values = tuple(cells.distinct.to_list())
    column = Column(cells.name, "nominal", cells.codes, values, exact_case=exact_case)
    if exact_case or cells.distinct.str.to_lowercase().n_unique() == len(values):
        return column
    groups = defaultdict[str, list[int]](list)
    for code, value in enumerate(values):
        groups[value.lower()].append(code)
    if len(groups) == 1 or any(len(key) <= 2 and key != "no" and len(g) >= 3 for key, g in groups.items()):
        notes.append(f"'{cells.name}' looks like codes, so letter case keeps its values apart")
        return replace(column, exact_case=True)
    merged, recoded = [], np.empty(len(values), np.int32)
    spellings: dict[str, str] = {}
    for new_code, group in enumerate(groups.values()):
        commonest = max(group, key=lambda code: cells.counts[code])
        merged.append(values[commonest])
        recoded[group] = new_code
        spellings |= {values[code]: values[commonest] for code in group if code != commonest}
    notes.append(f"'{cells.name}': merged {listing([*spellings])} with other letter cases (see --exact-case)")
    return replace(column, data=cells.spread(recoded, -1), values=tuple(merged), spellings=spellings)


def _kind_of_words(cells: Cells, values: int) -> Kind:
    filled = int(cells.counts.sum())
    if not filled:
        return "nominal"
    # Three characters of a script without spaces say about as much as two words.
    some = cells.distinct[:1000]
    words = some.str.count_matches(r"\S+") + some.str.count_matches(r"[\p{Han}\p{Hiragana}\p{Thai}]") / 1.5
    scattered = (filled >= 4 and values >= 0.8 * filled) or (values >= 50 and filled < 3 * values)
    if words.sum() >= 5 * len(some) and (scattered or values > 100 or values == filled):
        return "text"
    return "id" if scattered else "nominal"
