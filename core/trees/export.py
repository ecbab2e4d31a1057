"""A tree as text: indented, as if/else rules, or for Graphviz. `code` has Python and SQL."""

from collections.abc import Iterator

from whyso.trees.code import python_lines, sql_lines
from whyso.trees.conditions import branches
from whyso.trees.model import Model
from whyso.trees.tree import Tree

FORMATS = ("text", "rules", "python", "sql", "dot")


def exported(model: Model, form: str) -> Iterator[str]:
    if form in ("python", "sql"):
        return (python_lines if form == "python" else sql_lines)(model)
    return {"text": text_lines, "rules": rule_lines, "dot": dot_lines}[form](model.tree)


def outcomes(tree: Tree) -> list[str]:
    """For each node, `yes (4)`, or `yes (3 of 4)` if it has other rows too."""
    right = tree.counts.correct.tolist()
    return [
        f"{tree.counts.classes[label]} ({rows:,})"
        if hits == rows
        else f"{tree.counts.classes[label]} ({hits:,} of {rows:,})"
        for label, hits, rows in zip(tree.counts.majority.tolist(), right, tree.rows.tolist(), strict=True)
    ]


def text_lines(tree: Tree) -> Iterator[str]:
    ends, depth, split = outcomes(tree), tree.depth.tolist(), (tree.attribute >= 0).tolist()
    if len(tree) == 1:
        yield f"always: {ends[0]}"
    for node, condition in branches(tree):
        yield f"{'|  ' * (depth[node] - 1)}{condition}{'' if split[node] else ': ' + ends[node]}"


def rule_lines(tree: Tree) -> Iterator[str]:
    """Each `else` is for values that training never showed there."""
    ends, depth = outcomes(tree), tree.depth.tolist()
    waiting: list[int] = []  # splits whose `else` is yet to come

    def close(down_to: int) -> Iterator[str]:
        while waiting and depth[waiting[-1]] >= down_to:
            node = waiting.pop()
            yield f"{'  ' * depth[node]}else: {tree.label(node)}"

    if len(tree) == 1:
        yield ends[0]
    for node, condition in branches(tree):
        yield from close(depth[node])
        first = not waiting or waiting[-1] != tree.parent[node]
        if first:
            waiting.append(int(tree.parent[node]))
        end = "" if tree.attribute[node] >= 0 else f" {ends[node]}"
        yield f"{'  ' * (depth[node] - 1)}{'if' if first else 'else if'} {condition}:{end}"
    yield from close(0)


def dot_lines(tree: Tree) -> Iterator[str]:
    ends = outcomes(tree)
    yield "digraph tree {"
    yield '  node [shape=box, style=rounded, fontname="sans-serif"];'
    yield '  edge [fontname="sans-serif"];'
    for node in tree.preorder.tolist():
        if tree.attribute[node] >= 0:
            yield f"  n{node} [label={_dot_string(tree.column(node).name + '?')}];"
        else:
            yield f'  n{node} [label={_dot_string(ends[node])}, style="rounded,filled"];'
    for node, condition in branches(tree):
        yield f"  n{tree.parent[node]} -> n{node} [label={_dot_string(condition.brief(12))}];"
    yield "}"


def _dot_string(text: str) -> str:
    """Graphviz reads backslash escapes and HTML entities in labels."""
    plain = "".join(char if char.isprintable() else " " for char in text)
    return '"' + plain.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'
