"""What a picture says of each node, whatever its layout."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyso.arrays import Ints
from whyso.errors import plural
from whyso.trees.conditions import branches, describe, paths
from whyso.trees.pictures.svg import BOLD, COLOURS, GREY, escaped, svg_rect, svg_text, text_width, wrapped
from whyso.trees.stats import show_rows
from whyso.trees.tree import State, Tree

MARGIN, LINE = 14, 15
BAR_HEIGHT, SWATCH = 7, 11
NAME_COLUMNS = 40  # of the target or a class, in the heading
MAX_LEAVES = 100  # in a report or a notebook


@dataclass(frozen=True)
class Labels:
    tree: Tree
    target: str

    @cached_property
    def tests(self) -> dict[int, str]:
        """What leads to each node."""
        tests = {0: "all rows"}
        for node, condition in branches(self.tree):
            asked = condition.brief()
            if condition.has_numbers:
                asked = asked.replace("<=", "≤")
            else:  # `status = <0` reads as a slip
                asked = f"is {asked}" if asked.startswith(("<", ">", "=")) else f"= {asked}"
            tests[node] = f"{condition.column.name} {asked}"
        return tests

    @cached_property
    def tooltips(self) -> dict[int, str]:
        """Each node's whole rule, as an element."""
        return {node: f"<title>{escaped(describe(path))}</title>" for node, path in paths(self.tree)}

    def size(self, node: int) -> str:
        rows = self._rows[node]
        return f"{show_rows(rows)} {'row' if rows == 1 else 'rows'}"

    def rate(self, node: int) -> str:
        """Of the positive class, or else of the node's own; or the mean. Empty for a node with no rows."""
        tree = self.tree
        if not self._rows[node]:
            return ""
        if tree.numeric:
            return f"mean {tree.label(node)}"
        label = int(tree.predicted[node]) if tree.positive is None else tree.positive
        name = tree.classes[label]
        if not name[:1].isalpha():  # "38% 1" reads as one number
            name = f"are {name}"
        return f"{self._rates[node]:.0%} {name}"

    def answer(self, node: int) -> str:
        """Empty for a split."""
        if self.tree.attribute[node] >= 0:
            return ""
        answer = f"predicts {self.tree.label(node)}"
        return f"{answer} so far" if self.tree.state[node] == State.OPEN else answer

    def number(self, node: int) -> str:
        """A leaf's segment. In a tree that is cut short, the numbers would not be those of the whole."""
        segment = self.tree.segment[node]
        return f"#{segment}" if segment and not len(self.tree.open) else ""

    def bar(self, node: int, x: float, y: float, width: float) -> Iterator[str]:
        """The node's classes, or where its mean lies among all nodes' means."""
        yield svg_rect(x, y, width, BAR_HEIGHT, GREY)
        if self.tree.numeric:
            low, high = self._range_of_means
            parts = [((self.tree.moments.mean[node] - low) / (high - low or 1), COLOURS[0])]
        else:
            parts = [(shares[node], colour) for colour, shares in self._coloured_shares if shares[node]]
        for share, colour in parts:
            yield svg_rect(x, y, share * width, BAR_HEIGHT, colour)
            x += share * width

    def heading(self, width: float) -> tuple[list[str], int]:
        """The title and the legend, and how much height they take."""
        title = f"{_short(self.target)} · {plural(self.tree.leaves, 'leaf', 'leaves')}"
        elements = [svg_text(MARGIN, MARGIN + 12, title, f'font-size="15" {BOLD}')]
        x, baseline = MARGIN, MARGIN + 2 * LINE + 4
        for text, colour in self._legend:
            room = SWATCH + text_width(text) + LINE
            if x > MARGIN and x + room > width:
                x, baseline = MARGIN, baseline + LINE
            elements.append(svg_rect(x, baseline - SWATCH + 1, SWATCH, SWATCH, colour))
            elements.append(svg_text(x + SWATCH + 4, baseline, text))
            x += room
        return elements, baseline + LINE

    @cached_property
    def _rows(self) -> list[float]:
        return [*self.tree.rows.tolist()]

    @cached_property
    def _rates(self) -> list[float]:
        return self._shares(self.tree.predicted if self.tree.positive is None else self.tree.positive)

    @cached_property
    def _coloured_shares(self) -> list[tuple[str, list[float]]]:
        return [(colour, self._shares(label)) for label, colour in self._colours.items()]

    def _shares(self, labels: Ints | int) -> list[float]:
        """Of each node's rows, those of one class, or of the class given for that node."""
        counts, rows = self.tree.counts.of_class(np.broadcast_to(labels, len(self.tree))), self.tree.rows
        return [*(counts / np.where(rows, rows, 1)).tolist()]

    @property
    def _legend(self) -> list[tuple[str, str]]:
        tree = self.tree
        if tree.numeric:
            low, high = map(tree.moments.show, self._range_of_means)
            return [(f"mean, from {low} to {high}", COLOURS[0])]
        legend = [(_short(tree.classes[label]), colour) for label, colour in self._colours.items()]
        if np.count_nonzero(tree.counts.at(0)) > len(legend):
            legend.append(("other classes", GREY))
        return legend

    @cached_property
    def _colours(self) -> dict[int, str]:
        """For the positive class and then the commonest, as far as the colours go."""
        counts, positive = self.tree.counts.at(0), self.tree.positive
        ranked = sorted(np.flatnonzero(counts).tolist(), key=lambda each: (each != positive, -counts[each]))
        return dict(zip(ranked, COLOURS, strict=False))

    @cached_property
    def _range_of_means(self) -> tuple[float, float]:
        means = self.tree.moments.mean
        return float(means.min()), float(means.max())


def top_of(tree: Tree) -> Tree:
    """The tree or, if it is too large to take in, as many of its first levels as are not."""
    if tree.leaves <= MAX_LEAVES:
        return tree
    leaves_at = np.bincount(tree.depth[tree.attribute < 0], minlength=tree.height + 1)
    leaves_if_cut_at = np.bincount(tree.depth) + leaves_at.cumsum() - leaves_at
    depth = max(np.count_nonzero(leaves_if_cut_at <= MAX_LEAVES) - 1, 1)
    splits = np.flatnonzero((tree.depth == depth) & (tree.attribute >= 0))
    return tree.cut(splits, State.OPEN) if len(splits) else tree


def _short(name: str) -> str:
    return wrapped(name, NAME_COLUMNS, 1)[0]
