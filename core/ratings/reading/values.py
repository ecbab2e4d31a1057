"""What the numbers in a ratings file stand for: which of them mean unrated, and the scale of the rest."""

from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.ratings.reading.column_sample import MAX_RATING
from whyso.tables.scales import range_holding

MIN_MARK_SHARE = 0.01  # of the cells; a rarer value that is off a stated scale is an error
STRAY_SHARE, STRAY_FACTOR = 0.001, 1.2  # so few ratings, so far beyond the scale of the rest, are slips
MIN_VALUES = 3  # fewer distinct ratings show no scale
HIGH_MARKS = 90  # above this, two marks may be neighbours, such as 98 and 99


@dataclass(frozen=True, eq=False)
class ValueCounts:
    values: Floats  # ascending
    counts: Floats | Ints

    @classmethod
    def of(cls, values: Floats, counts: Floats) -> "ValueCounts":
        """The values may repeat, and may be NaN."""
        known = ~np.isnan(values)
        distinct, which = np.unique(values[known], return_inverse=True)
        return cls(distinct, np.bincount(which, counts[known]).astype(float))

    def unrated_marks(self, stated: tuple[float, float] | None = None) -> tuple[float, ...]:
        """Values far outside the scale of the rest: 99 among -10..10, -1 among 1..10, or 45 for 4.5."""
        marks = [] if stated else self._strays()
        values = [value for value in self.values.tolist() if value not in marks]
        least_uses = MIN_MARK_SHARE * self.counts.sum() if stated else 0
        common = set(self.values[self.counts >= least_uses].tolist())
        top, bottom = -1, 0
        for end in (top, bottom, top):  # the top may have two marks
            rest = values[:-1] if end == top else values[1:]
            if end == top and rest and rest[-1] == values[-1] - 1 > HIGH_MARKS:
                rest = rest[:-1]
            enough = len(rest) >= (1 if stated else MIN_VALUES)
            if enough and values[end] in common and _is_mark(values[end], rest, stated):
                marks.append(values.pop(end))
        return tuple(sorted(marks))

    def _strays(self) -> list[float]:
        counts = np.where(self.values == 0, 0, self.counts)
        few = STRAY_SHARE * counts.sum()
        bulk = self.values[(counts.cumsum() > few) & (counts[::-1].cumsum()[::-1] > few)]
        if len(bulk) < MIN_VALUES or bulk[-1] > MAX_RATING:
            return []
        low, high = range_holding(bulk[0], bulk[-1])
        is_stray = (np.abs(self.values) >= STRAY_FACTOR * high) | ((self.values < 0) & (low >= 0))
        return [*self.values[is_stray].tolist()]

    def zero_is_filler(self) -> bool:
        """Whether, among more than two values, zero is more common than any other."""
        zeros, others = self.counts[self.values == 0].sum(), self.counts[self.values != 0]
        return len(self.values) > 2 and bool(zeros > others.max())


def _is_mark(value: float, rest: list[float], stated: tuple[float, float] | None) -> bool:
    """Whether a value lies too far from the `rest`, which are ascending, to be on their scale."""
    smallest, largest = rest[0], rest[-1]
    if largest > 0:  # a mark of -99 among the rest must not widen their scale, and so hide 99
        smallest = max(smallest, -largest)
    low, high = stated or range_holding(smallest, largest)
    if low <= value <= high:
        return False
    if value < 0 <= low:  # -3 among 1..5 is a dislike, and so is -1 among 0..2
        return (value == -1 and largest >= 4) or value < -1.5 * high
    return max(value - high, low - value) > 2 * (high - low)
