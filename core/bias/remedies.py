"""Other ways to decide on the same rows, and what each trades for a smaller gap."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from whyso.arrays import Floats, Ints, Mask
from whyso.bias.audit import Audit
from whyso.bias.causes import Causes
from whyso.bias.decisions import Decisions
from whyso.bias.population import Population
from whyso.bias.rates import NEGATIVE, POSITIVE, UNKNOWN, Measure, Pair, Rates
from whyso.bias.recorded import DecisionSpec, Imitation
from whyso.bias.spec import AuditSpec, without_attributes
from whyso.errors import listing
from whyso.evaluation.splits import SplitPlan
from whyso.progress import Progress
from whyso.trees.batch import Batch
from whyso.trees.conditions import describe, path_to
from whyso.trees.params import PRESETS
from whyso.trees.tree import State

FOLDS, MAX_CUTS = 5, 200
FEWEST_ROWS = 10  # a group with fewer to set a threshold by keeps its decisions
KEPT = -1  # in place of a threshold

Option = tuple[str, Mask, str]  # a name, whom it selects, and what it does
Blind = Callable[[Sequence[str]], Mask]  # whom a tree selects that is grown without some columns


@dataclass(frozen=True, eq=False)
class Remedy:
    name: str
    rates: Rates
    changed: float  # the share of rows that get the other decision
    rule: str = ""  # what it does, in words


@dataclass(frozen=True, eq=False)
class Remedies:
    options: tuple[Remedy, ...]  # the first changes nothing
    pair: Pair  # every gap is between these
    scored: bool  # whether there is a score to set thresholds on

    def gap(self, remedy: Remedy, measure: Measure) -> float | None:
        """`None` if one of the two groups has no such rate."""
        gap = remedy.rates.between(self.pair, measure)
        return gap.size if gap.first[measure].of and gap.second[measure].of else None


@dataclass(frozen=True, eq=False)
class Scale:
    """Scores as places among at most `MAX_CUTS` cuts. A row is selected from its group's threshold up."""

    places: Ints
    cuts: Floats
    spell: Callable[[float], str]

    @classmethod
    def of(cls, score: Floats, spell: Callable[[float], str]) -> "Scale":
        if len(cuts := np.unique(score)) > MAX_CUTS:
            cuts = np.unique(np.quantile(score, np.linspace(0, 1, MAX_CUTS), method="lower"))
        return cls(np.searchsorted(cuts, score, side="right") - 1, cuts, spell)

    def rule(self, place: int) -> str:
        if place in (KEPT, 0, len(self.cuts)):
            return "as it is" if place == KEPT else "nobody" if place else "everybody"
        return self.spell(float(self.cuts[place]))


def tree_remedies(spec: AuditSpec, audit: Audit, progress: Progress) -> Remedies:
    tree, causes = audit.tree, audit.causes

    def pruned(node: int) -> Mask:
        return Decisions.of(spec, tree.cut(np.array([node]), State.CUT_BY_HAND)).chosen

    def blind(hidden: Sequence[str]) -> Mask:
        return Decisions.of(spec, without_attributes(spec.experiment, hidden).fit(progress)).chosen

    # A tree grown in full has only probabilities of 0 and 1, which no threshold would move.
    smoothing = tree.decision.smoothing or PRESETS["auto"].smoothing
    smoothed = replace(tree, decision=replace(tree.decision, smoothing=smoothing))
    score = Batch(smoothed, spec.groups.table).probabilities[:, spec.favourable]
    scale = Scale.of(score, lambda at: f"probability >= {np.floor(at * 1000) / 1000:g}")
    options = _cut_largest(spec, causes, pruned, blind)
    return _remedies(spec, Decisions.of(spec, tree).chosen, causes.gap.between, options, scale, progress)


def decision_remedies(
    spec: DecisionSpec, imitation: Imitation, proxies: Sequence[str], progress: Progress
) -> Remedies:
    """A tree that stands in for the decision is judged on folds."""
    causes, column, scale = imitation.causes, spec.decision.column, None

    def pruned(node: int) -> Mask:
        reach = causes.tree.under(np.array([node]))
        reach[node] = True
        return np.where(reach[imitation.stops], causes.flow.value[node] >= 0.5, spec.chosen)

    def blind(hidden: Sequence[str]) -> Mask:
        experiment = without_attributes(imitation.experiment, hidden)
        plan = replace(experiment.plan(min(FOLDS, len(spec.chosen))), time_column=None)
        found = experiment.out_of_fold(plan, progress)
        selects = np.array([label == "yes" for label in experiment.dataset.target.labels])
        return selects[found.classes[np.argsort(found.rows)]]

    if (score := spec.score) is not None:
        sign, operator = (1, ">=") if ">" in spec.decision.operator else (-1, "<=")
        scale = Scale.of(sign * score, lambda at: f"{column.name} {operator} {column.show(sign * at)}")
    options = [("decide blind", *_instead(blind, [*spec.groups.column_names, *proxies]))]
    options += _cut_largest(spec, causes, pruned, blind)
    if spec.unseen_side:  # another decision would turn on the very rows whose outcomes are unknown
        spec = replace(spec, truth=np.full_like(spec.truth, UNKNOWN))
    return _remedies(spec, spec.chosen, causes.gap.between, options, scale, progress)


def _cut_largest(
    rows: Population, causes: Causes, pruned: Callable[[int], Mask], blind: Blind
) -> list[Option]:
    """Cut at its root, a tree would decide nothing, so then another is grown without that column.

    The protected columns go too, or that tree would take them in its place.
    """
    if not causes:
        return []
    tree, node, name = causes.tree, int(causes.nodes[0]), "cut the largest cause"
    column = tree.column(node).name
    if not node:
        return [(name, *_instead(blind, [column, *rows.groups.column_names]))]
    where = describe(path_to(tree, node))
    return [
        (name, pruned(node), f"the split on '{column}' goes, and all rows where {where} get one decision")
    ]


def _instead(blind: Blind, hidden: Sequence[str]) -> tuple[Mask, str]:
    return blind(hidden), f"a tree grown without {listing([*dict.fromkeys(hidden)])} decides instead"


def level(scale: Scale, groups: Ints, count: int, chosen: Mask, among: Mask) -> Ints:
    """For each group, the threshold that selects most nearly as large a share `among` these rows as now."""
    width = len(scale.cuts) + 1
    at = np.bincount(groups[among] * width + scale.places[among], minlength=count * width).reshape(
        count, width
    )
    above = at[:, ::-1].cumsum(axis=1)[:, ::-1]
    wanted = chosen[among].sum() / max(among.sum(), 1)
    miss = np.abs(above / above[:, :1].clip(min=1) - wanted)
    return np.where(above[:, 0] >= FEWEST_ROWS, miss.argmin(axis=1), KEPT)


def _remedies(
    rows: Population, chosen: Mask, pair: Pair, options: list[Option], scale: Scale | None, progress: Progress
) -> Remedies:
    options = [("as it is", chosen, ""), *options]
    if scale:
        options += _levelled(rows, chosen, scale, progress)
    remedies = (
        Remedy(name, rows.rates(rows.count(decided)), float((decided != chosen).mean()), rule)
        for name, decided, rule in options
    )
    return Remedies(tuple(remedies), pair, scale is not None)


def _levelled(rows: Population, chosen: Mask, scale: Scale, progress: Progress) -> Iterator[Option]:
    """Each fold is decided by thresholds set on the others, so that no row helps to choose its own."""
    codes, names = rows.groups.codes, rows.groups.names
    folds = SplitPlan(cv=min(FOLDS, len(codes))).test_masks(codes * 3 + rows.truth)
    bases = {
        "level selection": np.ones(len(codes), bool),
        "level false positives": rows.truth == NEGATIVE,
        "level false negatives": rows.truth == POSITIVE,
    }
    for name, among in bases.items():
        if not among.any():
            continue
        progress.check()
        decided = chosen.copy()
        for held in folds:
            own = level(scale, codes, len(names), chosen, among & ~held)[codes[held]]
            decided[held] = np.where(own == KEPT, chosen[held], scale.places[held] >= own)
        places = level(scale, codes, len(names), chosen, among).tolist()
        rules = (f"{group}: {scale.rule(place)}" for group, place in zip(names, places, strict=True))
        yield name, decided, "; ".join(rules)
