"""What a branch, or a whole path, asks of a row."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from whyso.arrays import Ints
from whyso.tables.ordering import in_order
from whyso.tables.table import MISSING_LABEL, Column
from whyso.trees.tree import HIGH_KEY, LOW_KEY, MISSING_KEY, Tree


@dataclass(slots=True)  # not frozen, which would triple the cost of the million that a large tree has
class Condition:
    """On one attribute: a number in (`low`, `high`], or one of `codes`; or missing, if that is allowed."""

    column: Column
    missing: bool = False
    codes: tuple[int, ...] = ()
    low: float = math.inf
    high: float = -math.inf
    _text: str = field(default="", compare=False, repr=False)

    def __and__(self, other: "Condition") -> "Condition":
        codes = tuple(filter(set(self.codes).__contains__, other.codes)) if self.codes else ()
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Condition(self.column, self.missing and other.missing, codes, low, high)

    @property
    def has_numbers(self) -> bool:
        return self.low < self.high

    @property
    def words(self) -> list[str]:
        return [self.column.values[code] for code in in_order(self.column, self.codes)]

    def holds(self, value: float) -> bool:
        """For a number or a code; NaN is missing."""
        return self.missing if math.isnan(value) else self.low < value <= self.high or value in self.codes

    def brief(self, most: int | None = None) -> str:
        """Without the attribute's name: `sunny`, `<= 70`. It lists at most `most` words."""
        if self.has_numbers:
            bounds = [(">", self.low), ("<=", self.high)]
            text = " and ".join(f"{sign} {self.column.show(at)}" for sign, at in bounds if math.isfinite(at))
        else:
            text = ", ".join(self.words[:most])
            if most and len(self.codes) > most:
                text += f" +{len(self.codes) - most}"
        if not self.missing:
            return text
        return f"{text} or missing" if text else MISSING_LABEL

    def __str__(self) -> str:
        return self.text

    @property
    def text(self) -> str:
        """Kept, since the rules of all the leaves below a branch repeat it."""
        self._text = self._text or self._spelled()
        return self._text

    def _spelled(self) -> str:
        name, show = self.column.name, self.column.show
        if self.low == -math.inf:
            text = _cut_text(name, LOW_KEY, show(self.high))
        elif self.high == math.inf:
            text = _cut_text(name, HIGH_KEY, show(self.low))
        elif self.has_numbers:
            text = f"{show(self.low)} < {name} <= {show(self.high)}"
        elif len(self.codes) > 1:
            text = f"{name} in {{{', '.join(self.words)}}}"
        elif self.codes:
            text = f"{name} = {self.words[0]}"
        else:
            return f"{name} = {MISSING_LABEL}"
        return f"({text} or missing)" if self.missing else text


Path = Mapping[int, Condition]  # by attribute, in the order first asked


def route_attributes(tree: Tree) -> Ints:
    """The attribute that each route asks about."""
    return tree.attribute[tree.parent[tree.route_child]]


def branch(tree: Tree, child: int) -> Condition:
    keys, starts = tree.routes
    parent = tree.parent[child]
    return _condition(
        tree.column(parent), float(tree.threshold[parent]), keys[starts[child] : starts[child + 1]].tolist()
    )


def branches(tree: Tree, children: Ints | None = None) -> Iterator[tuple[int, Condition]]:
    """Of some nodes or else, in preorder, of all but the root. Quicker than `branch` for many."""
    keys, starts = (each.tolist() for each in tree.routes)
    children = tree.preorder[1:] if children is None else children
    parents = tree.parent[children]
    attributes, thresholds = tree.attribute[parents].tolist(), tree.threshold[parents].tolist()
    for child, attribute, threshold in zip(children.tolist(), attributes, thresholds, strict=True):
        own_keys = keys[starts[child] : starts[child + 1]]
        yield child, _condition(tree.attributes[attribute], threshold, own_keys)


def branch_texts(tree: Tree) -> list[str]:
    """Each node's condition as text. Plain cuts, which most of a large tree is, need no `Condition`."""
    keys, starts = tree.routes
    texts, children = [""] * len(tree), np.arange(1, len(tree))
    parents, first_keys = tree.parent[children], keys[starts[children]]
    is_cut = (
        (np.diff(starts)[children] == 1) & (first_keys != MISSING_KEY) & ~np.isnan(tree.threshold[parents])
    )
    for attribute in tree.used if is_cut.any() else ():
        column, own = tree.attributes[attribute], is_cut & (tree.attribute[parents] == attribute)
        thresholds = tree.threshold[parents[own]].tolist()
        shown = {threshold: column.show(threshold) for threshold in set(thresholds)}
        for child, key, threshold in zip(
            children[own].tolist(), first_keys[own].tolist(), thresholds, strict=True
        ):
            texts[child] = _cut_text(column.name, key, shown[threshold])
    for child, condition in branches(tree, children[~is_cut]):
        texts[child] = str(condition)
    return texts


def narrowed(path: Path, attribute: int, condition: Condition) -> Path:
    """Tests of one attribute merge, so a path is never longer than the table is wide."""
    return {**path, attribute: path[attribute] & condition if attribute in path else condition}


def path_to(tree: Tree, node: int) -> Path:
    path: Path = {}
    for child in tree.path(node)[1:]:
        path = narrowed(path, int(tree.attribute[tree.parent[child]]), branch(tree, child))
    return path


def paths(tree: Tree) -> Iterator[tuple[int, Path]]:
    """Every node with its path, in preorder."""
    depth, asked = tree.depth.tolist(), tree.attribute[tree.parent].tolist()
    above: list[Path] = [{}]
    yield 0, {}
    for node, condition in branches(tree):
        above[depth[node] :] = [narrowed(above[depth[node] - 1], asked[node], condition)]
        yield node, above[-1]


def describe(path: Path) -> str:
    return " and ".join([each.text for each in path.values()]) or "always"


def _condition(column: Column, threshold: float, keys: list[int]) -> Condition:
    missing = MISSING_KEY in keys
    if math.isnan(threshold):
        return Condition(column, missing, tuple(key for key in keys if key != MISSING_KEY))
    if LOW_KEY in keys:
        return Condition(column, missing, low=-math.inf, high=threshold)
    if HIGH_KEY in keys:
        return Condition(column, missing, low=threshold, high=math.inf)
    return Condition(column, missing)


def _cut_text(name: str, key: int, threshold: str) -> str:
    return f"{name} <= {threshold}" if key == LOW_KEY else f"{name} > {threshold}"
