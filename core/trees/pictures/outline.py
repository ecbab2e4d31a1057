"""A tree as an indented outline with a row for each node, for a tree whose cards would not fit."""

from collections.abc import Iterator
from functools import cached_property

from whyso.trees.pictures.labels import BAR_HEIGHT, LINE, MARGIN, Labels
from whyso.trees.pictures.svg import (
    BOLD,
    DIM,
    DIMMED,
    TINT,
    svg_rect,
    svg_start,
    svg_text,
    text_width,
    wrapped,
)
from whyso.trees.reading_order import reading_order
from whyso.trees.tree import Tree

TEST_COLUMNS, MAX_TEST_LINES, FIGURE_COLUMNS = 44, 6, 28
INDENT, MAX_INDENTS = 16, 320  # a very deep tree has smaller steps, so that they add up to no more
ROW_PADDING, COLUMN_GAP, BAR_WIDTH = 3, 14, 90


class OutlineDrawing:
    """Its columns are the test, the rows, a bar, the rate and, for a leaf, the answer and the segment."""

    def __init__(self, tree: Tree, target: str) -> None:
        self._tree = tree
        self._depth: list[int] = tree.depth.tolist()
        self._labels = labels = Labels(tree, target)
        self._order = nodes = reading_order(tree).tolist()
        self._indent = min(INDENT, MAX_INDENTS / max(tree.height, 1))
        self._tests = {node: wrapped(labels.tests[node], TEST_COLUMNS, MAX_TEST_LINES) for node in nodes}
        self._rates = {node: wrapped(labels.rate(node), FIGURE_COLUMNS, 1)[0] for node in nodes}
        self._answers = {node: wrapped(labels.answer(node), FIGURE_COLUMNS + 10, 1)[0] for node in nodes}

        tests_end = max(self._left(node) + max(map(text_width, self._tests[node])) for node in nodes)
        self._sizes_end = tests_end + COLUMN_GAP + text_width(labels.size(0))
        self._bars_start = self._sizes_end + COLUMN_GAP
        self._rates_start = self._bars_start + BAR_WIDTH + COLUMN_GAP
        self._answers_start = self._rates_start + max(map(text_width, self._rates.values())) + COLUMN_GAP
        answers_width = max(text_width(each, bold=True) for each in self._answers.values())
        self.width = round(self._answers_start + answers_width + text_width(f" #{tree.leaves}") + MARGIN)

    def lines(self) -> Iterator[str]:
        return self._svg(self._order, *self._labels.heading(self.width))

    def strips(self, rows: int) -> Iterator[str]:
        """The same picture as several SVGs, to be stacked."""
        yield from self._svg(self._order[:rows], *self._labels.heading(self.width))
        for first in range(rows, len(self._order), rows):
            yield from self._svg(self._order[first : first + rows], [], 0)

    def _svg(self, nodes: list[int], heading: list[str], top: int) -> Iterator[str]:
        yield from svg_start(self.width, top + sum(map(self._height, nodes)))
        yield from heading
        for node in nodes:
            yield f'<g transform="translate(0 {top})">{self._labels.tooltips[node]}'
            yield from self._row(node)
            yield "</g>"
            top += self._height(node)
        yield "</svg>"

    def _left(self, node: int) -> float:
        return MARGIN + self._indent * self._depth[node]

    def _height(self, node: int) -> int:
        return LINE * len(self._tests[node]) + 2 * ROW_PADDING

    def _row(self, node: int) -> Iterator[str]:
        labels, left, baseline = self._labels, self._left(node), ROW_PADDING + LINE - 3
        if self._answers[node]:
            yield svg_rect(left - 2, 1, self.width - left, self._height(node) - 2, TINT)
        if node:
            yield f'<path d="{self._links(node)}" fill="none" stroke="{DIM}"/>'
        for i, text in enumerate(self._tests[node]):
            yield svg_text(left, baseline + i * LINE, text)
        yield svg_text(self._sizes_end, baseline, labels.size(node), f'text-anchor="end" {DIMMED}')
        yield from labels.bar(node, self._bars_start, baseline - BAR_HEIGHT - 1, BAR_WIDTH)
        yield svg_text(self._rates_start, baseline, self._rates[node], DIMMED)
        if self._answers[node]:
            yield svg_text(self._answers_start, baseline, self._answers[node], BOLD)
            yield svg_text(
                self.width - MARGIN / 2, baseline, labels.number(node), f'text-anchor="end" {DIMMED}'
            )

    def _links(self, node: int) -> str:
        """The elbow from its parent, and the lines that pass by on their way to later branches."""
        stems = f" 0v{self._height(node)}M".join([*self._passing[node], self._stems[self._depth[node]]])
        return f"M{stems} 0v{ROW_PADDING + LINE / 2:g}h{self._indent / 2:.1f}"

    @cached_property
    def _stems(self) -> list[str]:
        """For each depth, where the line from a node's parent comes down."""
        lefts = (MARGIN + self._indent * depth for depth in range(self._tree.height + 1))
        return [f"{left - self._indent * 0.7:.1f}" for left in lefts]

    @cached_property
    def _passing(self) -> dict[int, list[str]]:
        """For each node, its stem and those of its ancestors that go on down to a younger sibling."""
        parent = self._tree.parent.tolist()
        youngest = {parent[node]: node for node in self._order}
        passing: dict[int, list[str]] = {0: []}
        for node in self._order[1:]:
            above, stem = passing[parent[node]], self._stems[self._depth[node]]
            passing[node] = above if node == youngest[parent[node]] else [*above, stem]
        return passing
