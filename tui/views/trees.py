"""A tree's summary, why a node is as it is, and the whole working."""

import math
from collections.abc import Iterator

import numpy as np
from rich.text import Text

from whyso.errors import plural
from whyso.progress import Progress
from whyso.trees.conditions import Path, describe, paths
from whyso.trees.experiment import Experiment
from whyso.trees.gains import gains_at
from whyso.trees.split_score import score_split
from whyso.trees.tree import State, Tree
from whyso.tui.views import style
from whyso.tui.views.bars import bar
from whyso.tui.views.gains import entropy_line, gain_lines, split_score_lines, working_lines
from whyso.tui.views.layout import percent, table, wrap
from whyso.tui.views.safe import Part, line

LISTED_CLASSES = 12


def size_of(tree: Tree) -> str:
    return f"{plural(len(tree), 'node')} · {plural(tree.leaves, 'leaf', 'leaves')}"


def params_name(experiment: Experiment) -> str:
    params = experiment.params
    details = [
        params.preset,
        f"seed {params.seed}" * (params.is_random),
        params.criterion * (params.criterion != "gain"),
        f"depth <= {params.max_depth}" * (params.max_depth is not None),
        f"leaves >= {params.min_leaf}" * (params.min_leaf > 1),
        "balanced" * params.balance,
    ]
    return ", ".join(filter(None, details))


def summary_lines(experiment: Experiment, tree: Tree) -> list[Text]:
    return [
        line("predicts ", (experiment.dataset.target.name, style.STRONG), f" · {params_name(experiment)}"),
        line(
            f"{size_of(tree)} · depth {tree.height:,} · ",
            f"right on {tree.training_correct:,} of {tree.rows[0]:,} training rows",
        ),
    ]


def legend(tree: Tree) -> Text:
    """Which part of a class bar is which class."""
    commonest = np.argsort(-tree.counts.at(0), kind="stable")[:LISTED_CLASSES].tolist()
    named = [(i, tree.counts.classes[i]) for i in (commonest if len(commonest) > 3 else sorted(commonest))]
    return Text("  ").join(line((style.fill(i), style.series(i)), " ", label) for i, label in named)


def probability_lines(tree: Tree, node: int, width: int) -> list[Text]:
    counts, shares = tree.counts.at(node).tolist(), [*tree.counts.probabilities(node).values()]
    likeliest = sorted((i for i, count in enumerate(counts) if count), key=lambda i: -shares[i])
    rows: list[list[Part]] = [
        [
            tree.counts.classes[i],
            f"{counts[i]:,}",
            percent(shares[i]),
            bar(shares[i], width // 4, style.series(i)),
        ]
        for i in likeliest[:LISTED_CLASSES]
    ]
    return table(rows, "<>>>", width=width)


def where_of(path: Path) -> list[str] | None:
    """The `--where` tests that keep a path's rows, if there are such."""
    tests = []
    for each in path.values():
        name, show = each.column.name, each.column.show
        if len(each.codes) + each.missing + each.has_numbers != 1:
            return None
        if each.has_numbers:
            tests += [
                f"{name}{sign}{show(v)}"
                for sign, v in ((">", each.low), ("<=", each.high))
                if math.isfinite(v)
            ]
        else:
            tests.append(f"{name}={each.brief()}")
    return tests


def why_stopped(experiment: Experiment, tree: Tree, node: int) -> str:
    params = experiment.params
    if tree.state[node] == State.PRUNED:
        leaves, saved, ccp_alpha = (
            int(tree.pruned_leaves[node]),
            tree.pruned_errors[node],
            tree.ccp_alpha or 0,
        )
        return (
            f"Pruned: {leaves:,} leaves here made {_amount(saved)} fewer training errors, "
            f"but at {_amount(ccp_alpha)} for each extra leaf they had to save "
            f"{_amount((leaves - 1) * ccp_alpha)}. "
            "That price did best on held-out rows."
        )
    return {
        State.OPEN: "Not grown yet.",
        State.PURE: f"Every row here is '{tree.label(node)}'.",
        State.ALIKE: "The classes differ, but no attribute does.",
        State.MAX_DEPTH: f"The depth limit is {params.max_depth}.",
        State.MIN_LEAF: f"No split leaves {plural(params.min_leaf, 'row')} in every part.",
        State.CUT_BY_HAND: "Cut back by hand.",
    }[State(tree.state[node])]


def _amount(errors: float) -> str:
    return f"{errors:z,.0f}" if errors >= 100 else f"{round(errors, 2):zg}"


def full_working(experiment: Experiment, tree: Tree, width: int, progress: Progress) -> Iterator[Text]:
    """Every node's gain table and arithmetic."""
    for node, path in paths(tree):
        yield from (line(), *wrap((describe(path) if node else "all rows", style.STRONG), width, 2))
        if tree.attribute[node] < 0:
            yield from wrap(f"→ {tree.label(node)}. {why_stopped(experiment, tree, node)}", width, 2)
            continue
        gains = gains_at(tree, node, experiment.training, experiment.params, progress)
        yield from (entropy_line(gains), *gain_lines(gains, width))
        chosen = next(gain for gain in gains.gains if gain.chosen)
        yield line(f"gain of {chosen.test}:")
        yield from (line("  ", each) for each in working_lines(gains, chosen, width - 2))
        if gains.score_name and (
            split_score := score_split(gains, chosen, experiment.params, tree.counts.weights, progress)
        ):
            yield from split_score_lines(gains.score_name, split_score, width, 6)
