"""Rates of selection and of errors by group, and the gaps between groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from whyso.arrays import Ints, Mask
from whyso.evaluation.measures import wilson
from whyso.tables.table import MISSING_LABEL

TINY_ROWS, SMALL_ROWS, SMALL_SHARE = 5, 30, Fraction(2, 100)
FOUR_FIFTHS = Fraction(4, 5)
UNKNOWN, NEGATIVE, POSITIVE = range(3)  # a row's true outcome: positive if to select it was right

Pair = tuple[str, str]


@dataclass(frozen=True)
class Measure:
    key: str  # in JSON
    name: str
    helps: bool  # whether a higher rate is to a group's gain, where to be selected is a benefit


SELECTION = Measure("rate", "selected", True)
FALSE_POSITIVES = Measure("false_positive_rate", "false positives", True)
FALSE_NEGATIVES = Measure("false_negative_rate", "false negatives", False)
PRECISION = Measure("precision", "precision", False)  # a higher one suggests a higher bar (Becker 1957)
ERRORS = (FALSE_POSITIVES, FALSE_NEGATIVES, PRECISION)


@dataclass(frozen=True)
class Proportion:
    count: Fraction  # over many trees, a mean
    of: Fraction

    @property
    def value(self) -> float | None:
        return float(self.count / self.of) if self.of else None

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(float(self.count), float(self.of))


@dataclass(frozen=True)
class Group:
    """Over many trees, the selections are means."""

    name: str
    rows: int
    selected: Fraction
    small: bool
    positives: int
    true_positives: Fraction
    negatives: int
    false_positives: Fraction
    one_sided: bool = False  # true outcomes are known only where it was selected, or only where it was not

    @property
    def rate(self) -> Fraction:
        return self.selected / self.rows

    def __getitem__(self, measure: Measure) -> Proportion:
        if self.one_sided and measure in (FALSE_POSITIVES, FALSE_NEGATIVES):
            return Proportion(Fraction(), Fraction())
        count, of = {
            SELECTION: (self.selected, Fraction(self.rows)),
            FALSE_POSITIVES: (self.false_positives, Fraction(self.negatives)),
            FALSE_NEGATIVES: (self.positives - self.true_positives, Fraction(self.positives)),
            PRECISION: (self.true_positives, self.true_positives + self.false_positives),
        }[measure]
        return Proportion(count, of)

    def fares(self, measure: Measure, adverse: bool) -> Proportion:
        """The rate, or else its complement, so that higher is better for the group."""
        own = self[measure]
        return own if measure.helps != adverse else Proportion(own.of - own.count, own.of)


@dataclass(frozen=True)
class Gap:
    """How much better the first group fares than the second. Above zero it always favours the first."""

    first: Group
    second: Group
    measure: Measure = SELECTION
    adverse: bool = False  # to be selected is a harm

    @property
    def between(self) -> Pair:
        return self.first.name, self.second.name

    @cached_property
    def _sides(self) -> list[Proportion]:
        return [group.fares(self.measure, self.adverse) for group in (self.first, self.second)]

    @cached_property
    def _rates(self) -> list[Fraction]:
        return [side.count / side.of for side in self._sides]

    @property
    def size(self) -> float:
        return float(self._rates[0] - self._rates[1])

    @property
    def interval(self) -> tuple[float, float]:
        """Newcombe's 95% interval, made from the two Wilson intervals."""
        a, b = map(float, self._rates)
        (a_low, a_high), (b_low, b_high) = (side.interval for side in self._sides)
        below, above = np.hypot(a - a_low, b_high - b), np.hypot(a_high - a, b - b_low)
        return self.size - float(below), self.size + float(above)

    @property
    def clear(self) -> bool:
        """Whether the interval leaves out zero."""
        low, high = self.interval
        return low > 0 or high < 0

    @property
    def upright(self) -> "Gap":
        """With the favoured group first, for a sentence."""
        return self if self.size >= 0 else Gap(self.second, self.first, self.measure, self.adverse)

    @property
    def ratio(self) -> Fraction | None:
        low, high = sorted(self._rates)
        return low / high if high else None

    @property
    def flagged(self) -> bool:
        return self.ratio is not None and self.ratio < FOUR_FIFTHS

    def __str__(self) -> str:
        if self.ratio is not None:
            return f"gap {towards(self.size, self.between)}"
        wording = "everybody selected in {} and {}" if self.adverse else "nobody selected in {} or {}"
        return wording.format(*self.between)


@dataclass(frozen=True)
class Rates:
    groups: tuple[Group, ...]  # in the order first seen
    pair: Pair | None = None  # the groups that the user wants compared
    adverse: bool = False

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        rows: Ints,
        selected: Ints,
        pair: Pair | None = None,
        trees: int = 1,
        adverse: bool = False,
    ) -> "Rates":
        """Both counts are from `count_outcomes`, and `selected` is summed over `trees`."""
        groups = tuple(
            Group(
                name,
                sum(had),
                Fraction(sum(got), trees),
                small,
                had[POSITIVE],
                Fraction(got[POSITIVE], trees),
                had[NEGATIVE],
                Fraction(got[NEGATIVE], trees),
            )
            for name, had, got, small in zip(
                names, rows.tolist(), selected.tolist(), _small(rows.sum(axis=1)).tolist(), strict=True
            )
        )
        return cls(groups, pair, adverse)

    @property
    def rows(self) -> int:
        return sum(group.rows for group in self.groups)

    @property
    def labelled(self) -> int:
        """How many rows have a true outcome."""
        return sum(group.positives + group.negatives for group in self.groups)

    @property
    def one_sided(self) -> bool:
        return self.groups[0].one_sided

    def as_one_sided(self) -> "Rates":
        return replace(self, groups=tuple(replace(group, one_sided=True) for group in self.groups))

    @property
    def accuracy(self) -> float | None:
        """The share of those that are selected if, and only if, that was right."""
        right = sum(each.true_positives + each.negatives - each.false_positives for each in self.groups)
        return float(right / self.labelled) if self.labelled and not self.one_sided else None

    @cached_property
    def gap(self) -> Gap | None:
        """The headline. `None` if there are no two groups to compare."""
        compared = self._comparable(self.pair)
        if not self.pair:
            compared.sort(key=lambda group: group.rate if self.adverse else -group.rate)
        return Gap(compared[0], compared[-1], SELECTION, self.adverse) if len(compared) > 1 else None

    @cached_property
    def error_gaps(self) -> list[Gap]:
        return [gap for measure in ERRORS if (gap := self._surest(measure))]

    @cached_property
    def also_low(self) -> list[Group]:
        """The groups outside the headline whose whole interval is below four fifths of the best rate."""
        if self.gap is None:
            return []
        fares = {group: group.fares(SELECTION, self.adverse) for group in self.groups}
        best = max(fares[group].count / group.rows for group in self._comparable(None))
        low = [
            group
            for group in self.groups
            if group.name not in self.gap.between and fares[group].interval[1] < FOUR_FIFTHS * best
        ]
        return sorted(low, key=lambda group: fares[group].count / group.rows)

    @property
    def flagged(self) -> bool:
        return bool(self.gap and (self.gap.flagged or self.also_low))

    def between(self, pair: Pair, measure: Measure = SELECTION) -> Gap:
        by_name = {group.name: group for group in self.groups}
        return Gap(by_name[pair[0]], by_name[pair[1]], measure, self.adverse)

    def _comparable(self, pair: Pair | None) -> list[Group]:
        names, sizes = [each.name for each in self.groups], np.array([each.rows for each in self.groups])
        return [self.groups[each] for each in comparable_groups(names, sizes, pair)]

    def _surest(self, measure: Measure) -> Gap | None:
        """Unless the user chose two groups, those whose intervals lie furthest apart.

        An error rate is of part of a group, so the highest and the lowest are often of a handful of rows.
        """
        compared = [group for group in self._comparable(self.pair) if group[measure].of]
        if len(compared) < 2:
            return None
        if self.pair:
            return self.between(self.pair, measure)
        ends = {group: group.fares(measure, self.adverse).interval for group in compared}
        best = max(compared, key=lambda group: ends[group][0])
        worst = min((group for group in compared if group is not best), key=lambda group: ends[group][1])
        return Gap(best, worst, measure, self.adverse).upright


def count_outcomes(groups: Ints, count: int, truth: Ints | int = UNKNOWN, chosen: Mask | None = None) -> Ints:
    """How many of the `chosen` rows there are in each [group, true outcome]."""
    cells = groups * 3 + truth
    return np.bincount(cells if chosen is None else cells[chosen], minlength=3 * count).reshape(count, 3)


def comparable_groups(names: Sequence[str], sizes: Ints, pair: Pair | None) -> list[int]:
    """The groups that the headline may be between. Neither a stray row nor blank cells should set it."""
    if pair:
        return [names.index(name) for name in pair if name in names]
    large, named = ~_small(sizes), np.array([MISSING_LABEL not in name for name in names])
    chosen = next((each for each in (large & named, large, named) if each.sum() > 1), np.ones_like(named))
    return [*map(int, np.flatnonzero(chosen))]


def towards(gap: float, pair: Pair) -> str:
    """`12.0 points towards Male`."""
    points = f"{abs(gap) * 100:.1f} points"
    return f"{points} towards {pair[0] if gap > 0 else pair[1]}" if gap else points


def _small(sizes: Ints) -> Mask:
    rare: Mask = sizes * SMALL_SHARE.denominator < sizes.sum() * SMALL_SHARE.numerator
    return np.asarray((sizes < TINY_ROWS) | (rare & (sizes < SMALL_ROWS)))
