"""The columns that give the protected one away."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whyso.arrays import Ints
from whyso.bias.groups import Groups
from whyso.bias.recorded import DecisionSpec
from whyso.bias.spec import AuditSpec
from whyso.errors import find_name
from whyso.progress import Progress
from whyso.tables.dataset import Categories, Dataset
from whyso.tables.table import Column
from whyso.trees.gains import Gain, GainTable, gain_table

TELLING = 0.1  # a column that scores this much counts as a proxy
LARGE_CELL, WINDOW = 50, 128  # a count with a smaller mean than the first hardly ever spans the second


@dataclass(frozen=True)
class Proxy:
    gain: Gain  # for predicting the group
    chance: float  # the mean gain of parts of the same sizes, were the groups shuffled
    score: float

    @property
    def column(self) -> Column:
        return self.gain.column


@dataclass(frozen=True, eq=False)
class Proxies:
    ranked: tuple[Proxy, ...]
    table: GainTable

    def marked(self, names: Sequence[str] | None = None) -> tuple[str, ...]:
        """The columns that a blind tree must not see either: those named, or else the telling ones."""
        if names is None:
            return tuple(proxy.column.name for proxy in self.ranked if proxy.score >= TELLING)
        known = [proxy.column.name for proxy in self.ranked]
        return tuple(dict.fromkeys(known[find_name("proxy column", name, known)] for name in names))


def find_proxies(spec: AuditSpec | DecisionSpec, progress: Progress) -> Proxies:
    """On the file's rows, or on the test rows if only they have the protected column."""
    progress.report("Looking for proxies")
    if isinstance(spec, DecisionSpec):
        groups, aside = spec.groups, spec.aside
    else:
        groups = Groups.of(spec.experiment.table, spec.groups.asked) if spec.recorded else spec.groups
        aside = (spec.experiment.dataset.target.column.name,)
    table, aside = groups.table, (*aside, *groups.column_names)
    codes = np.full(len(groups.columns[0].data), -1, np.int32)
    codes[table.rows] = groups.codes
    columns = tuple(c for c in table.columns if c.name not in aside and c.kind not in ("id", "text"))
    dataset = Dataset(table, Categories(groups.columns[0], None, groups.names, codes), columns)
    if not columns or len(groups) < 2:
        return Proxies((), GainTable.empty(dataset))
    gains, proxies = gain_table(dataset, progress=progress), []
    for gain in sorted(gains.gains, key=lambda each: each.attribute):
        progress.check()
        chance = chance_gain(_part_sizes(gain, table.rows), np.bincount(dataset.classes))
        room = gains.impurity - chance  # none is left if every row is a part of its own
        proxies.append(
            Proxy(gain, chance, (gain.gain - chance) / room if gain.varies and room > 1e-9 else 0.0)
        )
    return Proxies(tuple(sorted(proxies, key=lambda proxy: -round(proxy.score, 9))), gains)


def chance_gain(parts: Ints, groups: Ints) -> float:
    """The expected mutual information, in bits, of two groupings of these sizes that are unrelated.

    The count that a part and a group have in common is hypergeometric. Its term, the mean of
    `count × log(count / mean)`, is summed in full where the mean is small, and is elsewhere
    close to variance / (2 × mean).
    """
    rows, total = float(groups.sum()), 0.0
    sizes, repeats = np.unique(parts[parts > 0].astype(np.float64), return_counts=True)
    for group, alike in zip(*np.unique(groups[groups > 0], return_counts=True), strict=True):
        mean = sizes * group / rows
        terms = (1 - group / rows) * (rows - sizes) / max(rows - 1, 1) / 2
        if (few := mean < LARGE_CELL).any():
            part = sizes[few, None]
            count = (part + group - rows).clip(min=0) + np.arange(WINDOW)
            step = (part - count).clip(min=0) * (group - count).clip(min=0)
            step /= (count + 1) * (rows - part - group + count + 1)
            odds = np.cumprod(np.hstack([np.ones_like(part), step[:, :-1]]), axis=1)
            term = count * np.log(count.clip(min=1) / mean[few, None])
            terms[few] = (odds * term).sum(axis=1) / odds.sum(axis=1)
        total += float(alike * (terms @ repeats))
    return total / rows / float(np.log(2))


def _part_sizes(gain: Gain, rows: Ints) -> Ints:
    data = gain.column.data[rows]
    if not gain.column.ordered:
        return np.bincount(data + 1)
    cut = np.inf if gain.threshold is None else gain.threshold
    low, high = np.count_nonzero(data <= cut), np.count_nonzero(data > cut)
    return np.array([low, high, len(data) - low - high])
