"""A corpus's ratings and groups, and the bands that ratings fall into."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.errors import UserError
from whyso.tables.conditions import threshold_of
from whyso.tables.scales import parse_range, range_holding
from whyso.tables.table import Column

BANDS = ("low", "medium", "high")
BAND_TOPS = (2, 3.5)  # on a five-point scale
OUTLIER_FACTOR, MIN_ROWS_FOR_OUTLIER = 3, 20  # times the next highest rating; ratings
# Labels that everyone would put in order, from low to high.
POLARITIES = (
    ("very negative", "very bad", "terrible"),
    ("negative", "neg", "bad", "poor", "low", "no", "false", "dislike", "rotten"),
    ("neutral", "neu", "mixed", "ok", "okay", "average", "medium"),
    ("positive", "pos", "good", "high", "yes", "true", "like", "fresh"),
    ("very positive", "very good", "excellent"),
)


@dataclass(frozen=True, eq=False)
class Labels:
    """One of a few values for each document, or -1."""

    column: str
    names: tuple[str, ...]  # from low to high if they have an order, or else alphabetical
    codes: Ints
    numbers: Floats | None = None  # each name's value, if they are numbers
    heights: Floats | None = None  # each name's place from low to high, if they have an order
    cut: str | None = None  # from `COL>V`
    boolean: bool = False  # whether Python gave them as truth values

    @classmethod
    def of(cls, column: Column, cut: str | None = None) -> "Labels":
        present, codes = ~column.missing(), np.full(len(column.data), -1, np.int32)
        if cut is not None:
            above = threshold_of(column, cut)
            codes[present] = column.data[present] > above
            names = (f"<={column.show(above)}", f">{column.show(above)}")
            return cls(column.name, names, codes, heights=np.arange(2.0), cut=cut)
        distinct, codes[present] = np.unique(column.data[present], return_inverse=True)
        if column.ordered:
            spelled = tuple(column.labels.get(value) or column.show(value) for value in distinct.tolist())
            return cls(column.name, spelled, codes, distinct, distinct)
        words = [column.values[code] for code in distinct]
        heights = _heights(words)
        order = sorted(
            range(len(words)), key=lambda i: (heights[i] if heights else 0, words[i].lower(), words[i])
        )
        codes[present] = np.argsort(order)[codes[present]]
        ordered = np.array(sorted(heights)) if heights else None
        return cls(column.name, tuple(words[i] for i in order), codes, heights=ordered)

    def only(self, codes: Ints) -> "Labels":
        """Some of the values, and no documents."""
        numbers, heights = (None if each is None else each[codes] for each in (self.numbers, self.heights))
        names = tuple(self.names[code] for code in codes)
        return replace(self, names=names, codes=np.empty(0, np.int32), numbers=numbers, heights=heights)


def without_outlier(ratings: Column, notes: list[str]) -> Column:
    """One number far above all the others, such as a total or 44 for 4, would move every band."""
    values = np.sort(ratings.data[~ratings.missing()]) if ratings.ordered else np.empty(0)
    if len(values) < MIN_ROWS_FOR_OUTLIER or not 0 < OUTLIER_FACTOR * values[-2] < values[-1]:
        return ratings
    stray = f"{ratings.show(float(values[-1]))} is far above every other '{ratings.name}'"
    notes.append(f"{stray}, so its row counts as unrated (see `scale`)")
    return replace(ratings, data=np.where(ratings.data == values[-1], np.nan, ratings.data))


def bands_of(ratings: Labels, scale: str | None, notes: list[str]) -> Labels:
    """Low, medium and high. Labels that are words are their own bands."""
    if ratings.numbers is None:
        return ratings
    least, most = float(ratings.numbers[0]), float(ratings.numbers[-1])
    low, high = parse_range(scale) if scale else range_holding(least, most)
    if least < low or most > high:
        span = f"{ratings.names[0]} to {ratings.names[-1]}"
        raise UserError(f"'{ratings.column}' runs from {span}, outside `scale={scale}`", {"scale": None})
    if not scale and (low < 0 or high not in (1, 5)):
        notes.append(f"bands take '{ratings.column}' to run from {low:g} to {high:g} (see `scale`)")
    points = np.round(1 + 4 * (ratings.numbers - low) / (high - low), 9)
    bands = np.append(np.searchsorted(BAND_TOPS, points), -1).astype(np.int32)
    return Labels(ratings.column, BANDS, bands[ratings.codes])


def _heights(words: Sequence[str]) -> list[float] | None:
    """For labels such as `neg` and `pos`, or `1 star` to `5 stars`."""
    known = {word: float(height) for height, alike in enumerate(POLARITIES) for word in alike}
    heights = [known.get(word.lower().replace("_", " "), math.nan) for word in words]
    numbered = [re.fullmatch(r"(\D*)(\d{1,3}(?:\.\d+)?)(.*?)s?", word) for word in words]
    if len({each and (each[1], each[3]) for each in numbered}) == 1 and len(words) <= 11:
        heights = [float(each[2]) for each in numbered if each] or heights
    return heights if len(set(heights)) == len(words) and not np.isnan(heights).any() else None
