"""A tree's summary, why a node is as it is, and the whole working."""

from collections.abc import Iterator

from rich.text import Text

from core.errors import plural
from core.progress import Progress
from core.trees.conditions import describe, paths
from core.trees.gains import gains_at
from core.trees.study import Study
from core.trees.tree import State, Tree
from tui.views import style
from tui.views.gains import entropy_line, gain_lines, working_lines
from tui.views.layout import wrap
from tui.views.safe import line


def size_of(tree: Tree) -> str:
    return f"{plural(len(tree), 'node')} · {plural(tree.leaves, 'leaf', 'leaves')}"


def recipe_name(study: Study) -> str:
    recipe = study.recipe
    details = [
        recipe.preset,
        f"seed {recipe.seed}" * (recipe.preset == "random"),
        recipe.criterion * (recipe.criterion != "gain"),
        f"depth <= {recipe.max_depth}" * (recipe.max_depth is not None),
        f"leaves >= {recipe.min_leaf}" * (recipe.min_leaf > 1),
        "balanced" * recipe.balance,
    ]
    return ", ".join(filter(None, details))


def summary_lines(study: Study, tree: Tree) -> list[Text]:
    return [
        line("predicts ", (study.examples.target.name, style.STRONG), f" · {recipe_name(study)}"),
        line(
            f"{size_of(tree)} · depth {tree.height:,} · ",
            f"right on {tree.training_correct:,} of {tree.rows[0]:,} training rows",
        ),
    ]


def why_stopped(study: Study, tree: Tree, node: int) -> str:
    recipe = study.recipe
    if tree.state[node] == State.PRUNED:
        leaves, saved, price = int(tree.pruned_leaves[node]), tree.pruned_errors[node], tree.price or 0
        return (
            f"Pruned: {leaves:,} leaves here made {saved:z,.4g} fewer training errors, but at {price:.3g} "
            f"for each extra leaf they had to save {(leaves - 1) * price:,.4g}. "
            "That price did best on held-out rows."
        )
    return {
        State.OPEN: "Not grown yet.",
        State.PURE: f"Every row here is '{tree.label(node)}'.",
        State.ALIKE: "The classes differ, but no attribute does.",
        State.MAX_DEPTH: f"The depth limit is {recipe.max_depth}.",
        State.MIN_LEAF: f"No split leaves {plural(recipe.min_leaf, 'row')} in every part.",
        State.CUT_BY_HAND: "Cut back by hand.",
    }[State(tree.state[node])]


def full_working(study: Study, tree: Tree, width: int, progress: Progress) -> Iterator[Text]:
    """Every node's gain table and arithmetic."""
    for node, path in paths(tree):
        yield from (line(), *wrap((describe(path) if node else "all rows", style.STRONG), width, 2))
        if tree.attribute[node] < 0:
            yield from wrap(f"→ {tree.label(node)}. {why_stopped(study, tree, node)}", width, 2)
            continue
        gains = gains_at(tree, node, study.training, study.recipe, progress)
        yield from (entropy_line(gains), *gain_lines(gains, width, int(tree.attribute[node])))
        chosen = next(gain for gain in gains.gains if gain.attribute == tree.attribute[node])
        yield line(f"gain of {chosen.test}:")
        yield from (line("  ", each) for each in working_lines(gains, chosen, width - 2))
