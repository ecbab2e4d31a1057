"""A scale's midpoint, and the steps along it."""

import math
from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats
from whyso.errors import UserError, listing
from whyso.tables.numbers import show_number
from whyso.tables.scales import range_holding

MEANINGS = {-5.0: "hated", -3.0: "disliked", 1.0: "so-so", 3.0: "liked", 5.0: "loved"}
DEFAULT_RANGE = 1.0, 5.0  # where there is no rating to go by


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    steps: tuple[float, ...]
    implicit: bool = False  # there are only likes, and nothing counts against

    def __str__(self) -> str:
        return f"{show_number(self.low)}..{show_number(self.high)}"

    @property
    def midpoint(self) -> float:
        return 0.0 if self.low < 0 or self.implicit else (self.low + self.high) / 2

    @property
    def half_range(self) -> float:
        """How far a shifted rating can be from 0."""
        return max(self.high - self.midpoint, self.midpoint - self.low)

    @property
    def has_words(self) -> bool:
        """Whether this is the scale from hated to loved."""
        return self.steps == tuple(MEANINGS)

    def meaning(self, rating: float) -> str:
        if self.implicit:
            return "liked"
        return MEANINGS.get(rating, "") if self.has_words else ""

    def rating(self, value: float, zero_is_rating: bool) -> float | None:
        """What a typed number stands for: `None` is unrated."""
        if value == 0 and not (zero_is_rating and self.low <= 0):
            return None
        if self.implicit and value != 1:
            raise UserError(f"there are only likes here, so give 1 or 0, not {show_number(value)}")
        if not self.low <= value <= self.high:
            raise UserError(f"{show_number(value)} is off the scale {self}; `scale=LOW..HIGH` sets another")
        return value

    def check_step(self, rating: float) -> None:
        """Refuse a rating between the steps from hated to loved, or the file would lose that scale."""
        if self.has_words and rating not in MEANINGS:
            raise UserError(f"{show_number(rating)} is not one of {listing([*map(int, MEANINGS)])}")

    def step(self, rating: float | None, direction: int) -> float | None:
        """The next step up or down. From unrated, that is the first on its side of the midpoint."""
        start = self.midpoint if rating is None else rating
        beyond = [each for each in self.steps[::direction] if (each - start) * direction > 0]
        return beyond[0] if beyond else rating


LIKES = Scale(0.0, 1.0, (1.0,), implicit=True)


def find_scale(present: Floats, stated: tuple[float, float] | None, zero_is_rating: bool) -> Scale:
    """The scale that holds the distinct ratings `present`, which are in ascending order."""
    values = [float(each) for each in present]
    smallest, largest = (values[0], values[-1]) if values else DEFAULT_RANGE
    low, high = map(float, stated or range_holding(smallest, largest))
    if (low, high) == (-5, 5) and set(values) <= MEANINGS.keys() and not zero_is_rating:
        return Scale(low, high, tuple(MEANINGS))
    if low < 0 and not stated:  # signed scales often skip numbers, so the steps are the ratings in use
        return Scale(low, high, tuple(sorted({*values, high})) if largest <= 0 else tuple(values))
    steps = [*np.arange(low, high, _step_size(low, high, values)).round(9).tolist(), high]
    return Scale(low, high, tuple(each + 0.0 for each in steps if each or zero_is_rating))  # no -0.0


def _step_size(low: float, high: float, values: list[float]) -> float:
    """Wholes, halves or tenths, times the power of ten that leaves at most 100 steps."""
    if all(each.is_integer() for each in (low, high, *values)):
        size = 1.0
    elif high <= 1:
        size = 0.1
    else:
        size = 0.5
    return size * 10.0 ** max(0, math.ceil(math.log10((high - low) / size)) - 2)
