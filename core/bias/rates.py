"""Selection rates by group, and the gap between two of the groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from whyso.arrays import Ints, Mask
from whyso.evaluation.measures import wilson

SMALL_ROWS, SMALL_SHARE = 5, Fraction(2, 100)
FOUR_FIFTHS = Fraction(4, 5)
UNKNOWN, UNFAVOURABLE, FAVOURABLE = range(3)  # a row's true outcome

Pair = tuple[str, str]


@dataclass(frozen=True)
class Group:
    """Over many trees, the selections are means."""

    name: str
    rows: int
    selected: Fraction
    small: bool
    positives: int  # rows whose true outcome is the favourable one
    true_positives: Fraction
    negatives: int
    false_positives: Fraction

    @property
    def rate(self) -> Fraction:
        return self.selected / self.rows

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(float(self.selected), self.rows)

    @property
    def true_positive_rate(self) -> float | None:
        return float(self.true_positives / self.positives) if self.positives else None

    @property
    def false_positive_rate(self) -> float | None:
        return float(self.false_positives / self.negatives) if self.negatives else None


@dataclass(frozen=True)
class Gap:
    """The first group's rate less the second's."""

    first: Group
    second: Group

    @property
    def between(self) -> Pair:
        return self.first.name, self.second.name

    @property
    def size(self) -> float:
        return float(self.first.rate - self.second.rate)

    @property
    def interval(self) -> tuple[float, float]:
        """Newcombe's 95% interval, made from the two Wilson intervals."""
        a, b = float(self.first.rate), float(self.second.rate)
        (a_low, a_high), (b_low, b_high) = self.first.interval, self.second.interval
        below, above = np.hypot(a - a_low, b_high - b), np.hypot(a_high - a, b - b_low)
        return self.size - float(below), self.size + float(above)

    @property
    def ratio(self) -> Fraction | None:
        low, high = sorted((self.first.rate, self.second.rate))
        return low / high if high else None

    @property
    def flagged(self) -> bool:
        return self.ratio is not None and self.ratio < FOUR_FIFTHS

    def __str__(self) -> str:
        if self.ratio is None:
            return f"nobody selected in {self.first.name} or {self.second.name}"
        return f"gap {towards(self.size, self.between)}"


@dataclass(frozen=True)
class Rates:
    groups: tuple[Group, ...]  # in the order first seen
    gap: Gap | None  # `None` if there are no two groups to compare

    @classmethod
    def of(
        cls, names: Sequence[str], rows: Ints, selected: Ints, pair: Pair | None = None, trees: int = 1
    ) -> "Rates":
        """Both counts are from `count_outcomes`, and `selected` is summed over `trees`."""
        groups = tuple(
            Group(
                name,
                sum(had),
                Fraction(sum(got), trees),
                small,
                had[FAVOURABLE],
                Fraction(got[FAVOURABLE], trees),
                had[UNFAVOURABLE],
                Fraction(got[UNFAVOURABLE], trees),
            )
            for name, had, got, small in zip(
                names, rows.tolist(), selected.tolist(), _small(rows).tolist(), strict=True
            )
        )
        compared = [groups[each] for each in comparable_groups(names, rows, pair)]
        if not pair:
            compared.sort(key=lambda group: -group.rate)
        return cls(groups, Gap(compared[0], compared[-1]) if len(compared) > 1 else None)

    @property
    def rows(self) -> int:
        return sum(group.rows for group in self.groups)

    @property
    def labelled(self) -> bool:
        """Whether there are true outcomes, and so error rates."""
        return any(group.positives or group.negatives for group in self.groups)

    def between(self, pair: Pair) -> Gap:
        by_name = {group.name: group for group in self.groups}
        return Gap(by_name[pair[0]], by_name[pair[1]])


def count_outcomes(groups: Ints, count: int, truth: Ints | int = UNKNOWN, chosen: Mask | None = None) -> Ints:
    """How many of the `chosen` rows there are in each [group, true outcome]."""
    cells = groups * 3 + truth
    return np.bincount(cells if chosen is None else cells[chosen], minlength=3 * count).reshape(count, 3)


def comparable_groups(names: Sequence[str], rows: Ints, pair: Pair | None) -> list[int]:
    """The groups that the headline may be between. One stray row must not set it."""
    if pair:
        return [names.index(name) for name in pair if name in names]
    large = np.flatnonzero(~_small(rows)).tolist()
    return large if len(large) > 1 else list(range(len(names)))


def towards(gap: float, pair: Pair) -> str:
    """`12.0 points towards Male`."""
    points = f"{abs(gap) * 100:.1f} points"
    return f"{points} towards {pair[0] if gap > 0 else pair[1]}" if gap else points


def _small(rows: Ints) -> Mask:
    sizes = rows.sum(axis=1)
    few: Mask = sizes * SMALL_SHARE.denominator < sizes.sum() * SMALL_SHARE.numerator
    return np.asarray(few | (sizes < SMALL_ROWS))
