"""Why a node is a leaf, or is split as it is, in sentences."""

import numpy as np

from whyso.arrays import Ints
from whyso.errors import plural
from whyso.trees import c45
from whyso.trees.gains import GainTable
from whyso.trees.params import CONFIDENCE, TreeParams
from whyso.trees.stats import show_rows
from whyso.trees.tree import State, Tree

SUMMED_LEAVES = 5000  # a larger branch's estimate would hold up the screen


def leaves_under(tree: Tree, node: int) -> Ints:
    below = tree.preorder[tree.position[node] : tree.position[node] + tree.span[node]]
    return np.asarray(below[tree.attribute[below] < 0])


def why_stopped(params: TreeParams, tree: Tree, node: int) -> str:
    state, least = State(tree.state[node]), plural(params.leaf_rows, "row")
    if state == State.PRUNED:
        return (
            _pruned_by_estimate(params, tree, node) if tree.shares_missing else _pruned_by_price(tree, node)
        )
    return {
        State.OPEN: "Not grown yet.",
        State.PURE: f"Every row here is {_only_value(tree, node)}.",
        State.ALIKE: f"The {'numbers' if tree.numeric else 'classes'} differ, but no attribute does.",
        State.MAX_DEPTH: f"The depth limit is {params.max_depth}.",
        State.MIN_LEAF: f"No split leaves {least} in every part.",
        State.CUT_BY_HAND: "Cut back by hand.",
        State.MAX_LEAVES: "Cut back to keep within the limit on leaves: other splits help more.",
        State.NO_GAIN: f"No split with {least} in two parts gains more than luck would.",
        State.EMPTY: "No training row came this way, so it answers as its parent does.",
        State.COLLAPSED: "The branch that grew here got no more training rows right.",
    }[state]


def why_split(params: TreeParams, tree: Tree, node: int, gains: GainTable) -> str:
    """What the gain table alone does not say; or nothing."""
    if tree.state[node] == State.LOOKED_AHEAD:
        return _looked_ahead(tree, node, gains.gains[0].column.name)
    if not tree.shares_missing or params.unpruned or len(tree.open) or tree.span[node] > SUMMED_LEAVES:
        return ""
    leaves = leaves_under(tree, node).tolist()
    total = sum(c45.estimate(tree, leaf, params) for leaf in leaves)
    raised = "Pruning raised the heaviest branch to here, and sent it all these rows. "
    return (
        f"{raised * bool(tree.state[node] == State.RAISED)}Why not prune here? "
        f"{_estimate(params, tree, node)} Its {len(leaves):,} leaves' estimates sum to {_amount(total)}."
    )


def why_answer(tree: Tree, node: int) -> str:
    """Why a leaf's probability is not its share of rows, and its answer not its majority; or nothing."""
    if tree.numeric or not tree.rows[node]:
        return ""
    decision, notes = tree.decision, []
    if decision.smoothing and node:
        notes.append(
            f"A few rows are weak evidence, so probabilities count {decision.smoothing:g} more rows, "
            "shared between the classes as in the node above."
        )
    if decision.threshold not in (None, 0.5):
        notes.append(f"The answer is '{decision.positive}' from {100 * (decision.threshold or 0):.3g}%.")
    elif (tree.counts.weights != 1).any():
        notes.append("The answer weighs the classes equally.")
    return " ".join(notes)


def _pruned_by_price(tree: Tree, node: int) -> str:
    (leaves, errors, impurity), price = tree.rejected[node], tree.ccp_alpha
    if price is None:
        return "Pruned for now, at a usual price for a leaf."
    loss = "squared error" if tree.numeric else "loss"
    meaning = "" if tree.numeric else " Loss counts the wrong rows, and adds more where classes are mixed."
    ending = f"{meaning} That price of a leaf did best on held-out rows."
    rule = f"Pruned: an extra leaf must save {_amount(price)} in {loss}"
    if not leaves:
        wrong, mixed = (float(each[node]) for each in tree.stats.losses)
        parts = f" ({_amount(wrong)} wrong + {_amount(mixed)} for mixed classes)" * (not tree.numeric)
        whole = _amount(mixed if tree.numeric else wrong + mixed)
        return f"{rule}, and there is only {whole} here{parts}.{ending}"
    saved = _amount(-impurity)
    if not tree.numeric:
        parts = f"{_amount(-errors)} more right + {saved} for purer classes"
        saved = f"{_amount(-errors - impurity)} ({parts})"
    needed = f", short of {leaves:,.0f} × {_amount(price)} = {_amount(leaves * price)}" * bool(leaves > 1)
    return f"{rule}. The best branch here, of {leaves + 1:,.0f} leaves, saved {saved}{needed}.{ending}"


def _pruned_by_estimate(params: TreeParams, tree: Tree, node: int) -> str:
    leaves, errors, _ = tree.rejected[node]
    if not leaves:
        return "More rows joined this leaf when pruning raised a branch above it."
    branch = _amount(c45.estimate(tree, node, params) + errors)
    return (
        f"Pruned. {_estimate(params, tree, node)} The {leaves + 1:,.0f} leaves that grew here were "
        f"estimated at {branch}, and had to be lower by more than 0.1."
    )


def _estimate(params: TreeParams, tree: Tree, node: int) -> str:
    rows, errors = float(tree.stats.weight[node]), float(tree.stats.losses[0][node])
    estimate, confidence = c45.estimate(tree, node, params), params.confidence or CONFIDENCE
    return (
        f"One leaf gets {show_rows(errors)} of {show_rows(rows)} wrong. On new rows its error rate may be "
        f"up to {estimate / rows:.3f} (at confidence {confidence:g}), "
        f"so the estimate is {show_rows(rows)} × {estimate / rows:.3f} = {_amount(estimate)} errors."
    )


def _looked_ahead(tree: Tree, node: int, top: str) -> str:
    leaves, errors, impurity = tree.rejected[node]
    size = _counted(leaves, "leaf", "leaves")
    if tree.numeric:
        rows = _amount(abs(impurity) / tree.moments.variance[node])
        loss = f"{_amount(abs(impurity))} {_more(impurity)} squared error ({rows} typical rows' worth)"
    else:
        mixed = f"{_amount(abs(impurity))} {_more(impurity)} loss for mixed classes"
        loss = f"{_counted(errors, 'row', 'rows')} wrong and {mixed}"
    return (
        f"Looked ahead: {top} tops the gain table, which sees one step, but {tree.column(node).name} leads "
        f"to a better branch. The best that starts with {top} has {size}, and {loss}."
    )


def _counted(difference: float, one: str, many: str) -> str:
    if abs(difference) < 0.005:
        return f"as many {many}"
    amount = _amount(abs(difference))
    return f"{amount} {'more' if difference > 0 else 'fewer'} {one if amount == '1' else many}"


def _more(difference: float) -> str:
    return "more" if difference >= 0 else "less"


def _only_value(tree: Tree, node: int) -> str:
    return tree.label(node) if tree.numeric else f"'{tree.classes[int(np.argmax(tree.counts.at(node)))]}'"


def _amount(value: float) -> str:
    return (
        f"{value:z,.0f}"
        if abs(value) >= 100
        else f"{round(value, 2):zg}"
        if abs(value) >= 0.1
        else f"{value:z.2g}"
    )
