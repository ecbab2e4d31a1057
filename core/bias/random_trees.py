"""The same audit over many random-attribute trees, because one tree from a small table says little."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.bias.audit import AuditMeasures
from whyso.bias.causes import Flow, largest_first
from whyso.bias.decisions import Decisions
from whyso.bias.rates import comparable_groups
from whyso.bias.spec import AuditSpec
from whyso.evaluation.validation import QuietProgress
from whyso.progress import Progress, in_parallel
from whyso.trees.experiment import Experiment
from whyso.trees.fit import PREVIEW_SECONDS
from whyso.trees.kernels.engine import INTERPRETED, Engine, engine_for
from whyso.trees.tree import Tree

FEW_CELLS = 2000  # trees on a table this small never wait for the compiler


@dataclass(frozen=True, eq=False)
class RandomTreesAudit(AuditMeasures):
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


def random_tree(spec: AuditSpec, seed: int, progress: Progress, engine: Engine | None = None) -> Tree:
    return spec.experiment.with_params(preset="random", seed=seed).fit(progress, engine)


def gain_experiment(experiment: Experiment) -> Experiment:
    """The experiment whose tree the random ones are set beside."""
    return experiment.with_params(preset="id3") if experiment.asked.is_random else experiment


def audit_random_trees(
    spec: AuditSpec, count: int, progress: Progress, watch: Callable[[RandomTreesAudit], object] | None = None
) -> RandomTreesAudit:
    """No tree is kept: a seed grows it again. `watch` sees the spread as trees are added."""
    experiment, names = spec.experiment, spec.groups.names
    cells = len(experiment.training) * len(experiment.training.attributes)
    engine = INTERPRETED if spec.small and cells <= FEW_CELLS else engine_for(count * cells, progress)
    first_seed = experiment.params.seed * count  # so that no two runs share a tree
    seeds = range(first_seed, first_seed + count)
    # Which two groups are compared is known only at the end, so the moves of all that may be are kept.
    compared, quiet = comparable_groups(names, spec.sizes.sum(axis=1), spec.pair), QuietProgress(progress)
    selected = np.zeros_like(spec.sizes)
    moves, chosen = np.zeros((len(experiment.training.attributes), len(compared))), list[Ints]()
    flips = correct = 0

    def one(seed: int) -> tuple[Decisions, Floats, int]:
        decisions = Decisions.of(spec, random_tree(spec, seed, quiet, engine))
        flow = Flow.of(decisions.tree, decisions.stops, decisions.chosen, spec.groups, compared)
        return decisions, flow.splits + flow.last_steps, decisions.flips(quiet)

    def so_far() -> RandomTreesAudit:
        trees = len(chosen)
        rates = spec.rates(selected, trees)
        gap = rates.gap
        assert gap
        first, second = (names.index(name) for name in gap.between)
        each = np.array(chosen) / spec.sizes.sum(axis=1)
        shares = (moves[:, compared.index(first)] - moves[:, compared.index(second)]) / trees
        causes = [
            (experiment.training.attributes[i].name, float(shares[i])) for i in largest_first(shares, gap)
        ]
        accuracy = correct / trees / spec.labelled if spec.labelled else None
        flip_rate, gaps = flips / trees / len(spec.actual), each[:, first] - each[:, second]
        return RandomTreesAudit(rates, flip_rate, accuracy, count, seeds[:trees], gaps, tuple(causes))

    progress.report(f"Growing {count:,} random trees", 0.0)
    last = 0.0
    for decisions, moved, flipped in in_parallel(one, seeds) if engine.compiled else map(one, seeds):
        split = decisions.tree.attribute >= 0
        np.add.at(moves, decisions.tree.attribute[split], moved[split])
        selected += decisions.selected
        chosen.append(decisions.selected.sum(axis=1))
        flips, correct = flips + flipped, correct + decisions.correct
        progress.report(f"Growing {count:,} random trees", len(chosen) / count)
        if watch and time.monotonic() > last + PREVIEW_SECONDS:
            watch(so_far())
            last = time.monotonic()
    return so_far()
