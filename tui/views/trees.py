"""A tree's summary, what a node holds, and the whole working."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from rich.text import Text

from whyso.arrays import Floats
from whyso.errors import plural
from whyso.progress import Progress
from whyso.trees.conditions import Path, describe, paths
from whyso.trees.experiment import Experiment
from whyso.trees.gains import gains_at
from whyso.trees.model import Model
from whyso.trees.params import AUTO_ROWS, TreeParams
from whyso.trees.stats import show_rows
from whyso.trees.tree import Tree
from whyso.tui.views import style
from whyso.tui.views.bars import bar
from whyso.tui.views.gains import gain_lines, impurity_line, working_lines
from whyso.tui.views.layout import percent, table, wrap
from whyso.tui.views.reasons import why_split, why_stopped
from whyso.tui.views.safe import Part, line

LISTED_CLASSES = 12


def size_of(tree: Tree) -> str:
    return f"{plural(len(tree), 'node')} · {plural(tree.leaves, 'leaf', 'leaves')}"


def params_name(params: TreeParams) -> str:
    details = [
        params.preset,
        f"seed {params.seed}" * (params.is_random),
        params.criterion * (params.criterion != "gain"),
        f"depth <= {params.max_depth}" * (params.max_depth is not None),
        f"leaves >= {params.min_leaf}" * (params.leaf_rows != params.algorithm.min_leaf),
        params.max_leaves and f"at most {plural(params.max_leaves, 'leaf', 'leaves')}",
        params.confidence and f"confidence {params.confidence:g}",
        "unpruned" * params.unpruned,
        "balanced" * params.balance,
    ]
    return ", ".join(str(each) for each in details if each)


def why_preset(asked: TreeParams, preset: str | None) -> str:
    """If none was named."""
    if asked.preset or asked.max_leaves:
        return ""
    return f"under {AUTO_ROWS} rows" if preset == asked.for_rows(0).preset else f"{AUTO_ROWS} rows or more"


def summary_lines(model: Model) -> list[Text]:
    tree, cause = model.tree, why_preset(model.params, model.preset)
    name = params_name(model.grown_with) + f" (the default for {cause})" * bool(cause)
    rows, decision = round(tree.rows[0]), tree.decision
    fit = (
        f"R² {tree.training_fit:.3f} on {rows:,}"
        if tree.numeric
        else f"right on {model.correct:,} of {rows:,}"
    )
    lines = [
        line("predicts ", (model.target, style.STRONG), f" · {name}"),
        line(f"{size_of(tree)} · depth {tree.height:,} · {fit} training rows"),
    ]
    if decision.threshold is not None and decision.threshold != 0.5:
        lines.append(line(f"answers '{decision.positive}' from a probability of {decision.threshold:.3g}"))
    return lines


def label_style(tree: Tree, node: int) -> str:
    return style.ACCENT if tree.numeric else style.series(tree.predicted[node])


def leaf_lines(tree: Tree, node: int, width: int, blend: Floats | None = None) -> list[Text]:
    """A node's mean and spread, or its classes' rows and probabilities; or a `blend` of several nodes'."""
    if tree.numeric:
        spread = tree.moments.show(float(tree.moments.variance[node]) ** 0.5)
        rows = plural(int(tree.rows[node]), "row")
        return wrap(
            line(f"{rows}: mean ", (tree.label(node), style.KEY), f", standard deviation {spread}"), width
        )
    counts = tree.counts.at(node).tolist()
    shares = tree.probabilities(np.array([node]))[0] if blend is None else blend
    likely = [i for i in np.argsort(-shares, kind="stable").tolist() if shares[i] >= 0.005 or counts[i]]
    cells: list[list[Part]] = [
        [
            tree.classes[i],
            show_rows(counts[i]) if blend is None else "",
            percent(shares[i]),
            bar(shares[i], width // 4, style.series(i)),
        ]
        for i in likely[:LISTED_CLASSES]
    ]
    names = max(5, *(line(row[0]).cell_len for row in cells))
    barred = 3 + (names + 23 + width // 4 <= width)  # the bars give way to long names
    header = ("class", "rows" * (blend is None), "probability" if names + 19 <= width else "prob.", "")
    return table([row[:barred] for row in cells], "<>>>"[:barred], header=header[:barred], width=width)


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


def full_working(experiment: Experiment, tree: Tree, width: int, progress: Progress) -> Iterator[Text]:
    """Every node's gain table and arithmetic."""
    params = experiment.params
    for node, path in paths(tree):
        yield from (line(), *wrap((describe(path) if node else "all rows", style.STRONG), width, 2))
        if tree.attribute[node] < 0:
            yield from wrap(f"→ {tree.label(node)}. {why_stopped(params, tree, node)}", width, 2)
            continue
        gains = gains_at(tree, node, experiment.training, params, progress)
        yield from (impurity_line(gains), *gain_lines(gains, width))
        if chosen := next((gain for gain in gains.gains if gain.chosen), None):
            yield line(f"gain of {chosen.test}:")
            working = working_lines(gains, chosen, gains.parts(chosen), width - 2, 6)
            yield from (line("  ", each) for each in working)
        if reason := why_split(params, tree, node, gains):
            yield from wrap(reason, width, 2)


def rules_json(tree: Tree) -> list[dict[str, Any]]:
    """A rule for each leaf, in the order of their segments."""
    split, rows = (tree.attribute >= 0).tolist(), tree.rows.tolist()
    if tree.numeric:
        thens: list[Any] = tree.moments.mean.tolist()
        more = [
            {"mean": mean, "variance": each}
            for mean, each in zip(thens, tree.moments.variance.tolist(), strict=True)
        ]
    else:
        thens, counts = [tree.classes[each] for each in tree.predicted.tolist()], tree.counts
        every = dict.fromkeys(tree.classes, 0) if len(tree.classes) <= LISTED_CLASSES else {}
        more = [{"counts": every.copy()} for _ in rows]
        for node, label, count in zip(
            counts.node.tolist(), counts.label.tolist(), counts.count.tolist(), strict=True
        ):
            more[node]["counts"][tree.classes[label]] = count
    leaves = ((node, path) for node, path in paths(tree) if not split[node])
    return [
        {
            "if": [*map(str, path.values())],
            "then": thens[node],
            "rows": rows[node],
            **more[node],
            "segment": number,
        }
        for number, (node, path) in enumerate(leaves, 1)
    ]
