"""The same audit over many random-attribute trees, because one tree from a small table says little."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.bias.audit import Measures, largest_first
from whyso.bias.case import Case
from whyso.bias.decisions import Decisions
from whyso.bias.rates import contenders
from whyso.progress import Progress, in_parallel
from whyso.trees.kernels.engine import INTERPRETED, Engine, engine_for
from whyso.trees.study import GLIMPSE_SECONDS, Study
from whyso.trees.tree import Tree

FEW_CELLS = 2000  # trees on a table this small never wait for the compiler


@dataclass(frozen=True, eq=False)
class Spread(Measures):
    """The means over the trees grown so far."""

    wanted: int
    seeds: range
    gaps: Floats  # each tree's, between the same two groups
    causes: tuple[tuple[str, float], ...]  # attributes and their mean shares, largest first

    def __len__(self) -> int:
        return len(self.gaps)

    @property
    def median(self) -> float:
        return float(np.median(self.gaps))

    @property
    def worst(self) -> int:
        """The tree with the widest gap, either way."""
        return int(np.abs(self.gaps).argmax())


class _Quiet(Progress):
    """One tree among hundreds has nothing to report, but it stops when they are cancelled."""

    def __init__(self, outer: Progress) -> None:
        super().__init__()
        self._outer = outer

    def check(self) -> None:
        self._outer.check()


def random_tree(case: Case, seed: int, progress: Progress, engine: Engine | None = None) -> Tree:
    return case.study.with_recipe(preset="random", seed=seed).fit(progress, engine)


def gain_study(study: Study) -> Study:
    """The study whose tree the random ones are set beside."""
    return study.with_recipe(preset="id3") if study.asked.preset == "random" else study


def grow_spread(
    case: Case, count: int, progress: Progress, watch: Callable[[Spread], object] | None = None
) -> Spread:
    """No tree is kept: a seed grows it again. `watch` sees the spread as it fills in."""
    study, names = case.study, case.groups.names
    cells = len(study.training) * len(study.training.attributes)
    engine = INTERPRETED if case.small and cells <= FEW_CELLS else engine_for(count * cells, progress)
    seeds = range(study.recipe.seed * count, (study.recipe.seed + 1) * count)  # no two runs share a tree
    # Which two groups are compared is known only at the end, so the moves of all that may be are kept.
    contest, quiet = contenders(names, case.sizes, case.pair), _Quiet(progress)
    selected = np.zeros_like(case.sizes)
    moves, chosen = np.zeros((len(study.training.attributes), len(contest))), list[Ints]()
    flips = correct = 0

    def one(seed: int) -> tuple[Decisions, Floats, int]:
        decisions = Decisions.of(case, random_tree(case, seed, quiet, engine))
        return decisions, decisions.moves(contest), decisions.flips(quiet)

    def so_far() -> Spread:
        trees = len(chosen)
        rates = case.rates(selected, trees)
        gap = rates.gap
        assert gap
        first, second = (names.index(name) for name in gap.between)
        each = np.array(chosen) / case.sizes.sum(axis=1)
        shares = (moves[:, contest.index(first)] - moves[:, contest.index(second)]) / trees
        causes = [(study.training.attributes[i].name, float(shares[i])) for i in largest_first(shares, gap)]
        accuracy = correct / trees / case.labelled if case.labelled else None
        flip_rate, gaps = flips / trees / len(case.actual), each[:, first] - each[:, second]
        return Spread(rates, flip_rate, accuracy, count, seeds[:trees], gaps, tuple(causes))

    progress.report(f"Growing {count:,} random trees", 0.0)
    last = 0.0
    for decisions, moved, flipped in in_parallel(one, seeds) if engine.compiled else map(one, seeds):
        split = decisions.tree.attribute >= 0
        np.add.at(moves, decisions.tree.attribute[split], moved[split])
        selected += decisions.selected
        chosen.append(decisions.selected.sum(axis=1))
        flips, correct = flips + flipped, correct + decisions.correct
        progress.report(f"Growing {count:,} random trees", len(chosen) / count)
        if watch and time.monotonic() > last + GLIMPSE_SECONDS:
            watch(so_far())
            last = time.monotonic()
    return so_far()
