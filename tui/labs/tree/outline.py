"""The tree pane: a line for each node that is not folded away."""

import numpy as np
from rich.text import Text
from textual.binding import Binding

from whyso.arrays import Ints
from whyso.trees.tree import Tree
from whyso.tui.views import style
from whyso.tui.views.safe import line
from whyso.tui.views.tree_lines import TreeLines, reading_order, rule_lines
from whyso.tui.widgets.pane import Lines, Pane

MIN_LINES = 3  # of the tree, which a long rule leaves in view
MIN_SCORED = 8  # a lower pane has room only for the tree and the rule


class Outline(Pane):
    """Nodes are remembered by key, so the cursor and the folds hold while the tree grows or is cut."""

    BINDINGS = [
        Binding("left,h", "fold", "fold", tooltip="Fold the branch, or go to its parent", show=False),
        Binding("right,l", "unfold", "unfold", tooltip="Unfold the branch, or go into it", show=False),
        Binding(
            "z",
            "fold_level",
            "fold level",
            tooltip="Fold all branches at this depth, or unfold all",
            show=False,
        ),
    ]

    def __init__(self) -> None:
        super().__init__("Tree", id="tree")
        self.lines: TreeLines | None = None
        self._scores: Lines = lambda width: ()
        self._lit: frozenset[int] = frozenset()
        self._folded: set[int] = set()
        self._order: Ints = np.zeros(1, np.int64)
        self._listed: Ints = self._order
        self._youngest: Ints = self._order
        self._shift = 0  # levels scrolled off to the left

    @property
    def shown_tree(self) -> Tree | None:
        return self.lines.tree if self.lines else None

    @property
    def node(self) -> int:
        return int(self._listed[self.cursor])

    def forget(self, message: str) -> None:
        self.lines, self._lit, self._shift = None, frozenset(), 0
        self.set_status("")
        self._folded.clear()
        self._listed = np.zeros(1, np.int64)
        self.say(message)

    def show_tree(self, lines: TreeLines, scores: Lines) -> None:
        """The cursor stays on its node or, if that is gone, on the nearest one above it."""
        tree, old, node = lines.tree, self.shown_tree, self.node
        if tree is not old:
            keys = tree.key[:1] if old is None else old.key[old.path(node)]
            node = tree.find(int(keys[np.isin(keys, tree.key)][-1])) or 0
            self._lit, self._order = frozenset(), reading_order(tree)
            self._youngest = np.zeros(len(tree), np.int64)  # each node's child that is listed last
            self._youngest[tree.parent[self._order[1:]]] = self._order[1:]
        self.lines, self._scores = lines, scores
        self._list(node)

    def go_to(self, node: int) -> None:
        assert self.shown_tree
        self._folded -= set(self.shown_tree.key[self.shown_tree.path(node)[:-1]].tolist())
        self._list(node)
        self.post_message(self.Highlighted(self, self.cursor))

    def light(self, node: int | None) -> None:
        """Mark the path to a node."""
        self._lit = frozenset(self.shown_tree.path(node) if self.shown_tree and node is not None else ())
        self.refresh()

    def move_to(self, index: int) -> None:
        super().move_to(index)
        self.repin()
        self._follow_depth()

    def action_select(self) -> None:
        if (tree := self.shown_tree) and tree.attribute[self.node] >= 0:
            self._folded ^= {int(tree.key[self.node])}
            self._list(self.node)

    def action_fold(self) -> None:
        if (tree := self.shown_tree) is None:
            return
        if tree.attribute[self.node] >= 0 and int(tree.key[self.node]) not in self._folded:
            self.action_select()
        elif self.node:
            self.move_to(self._line_of(int(tree.parent[self.node])))

    def action_unfold(self) -> None:
        if (tree := self.shown_tree) and tree.attribute[self.node] >= 0:
            if int(tree.key[self.node]) in self._folded:
                self.action_select()
            else:
                self.move_to(self.cursor + 1)

    def action_fold_level(self) -> None:
        if tree := self.shown_tree:
            level = tree.key[(tree.depth == tree.depth[self.node]) & (tree.attribute >= 0)]
            self._folded = set() if self._folded else set(level.tolist())
            self._list(self.node)

    def _line_of(self, node: int) -> int:
        return int(np.argmax(self._listed == node))

    def _list(self, node: int) -> None:
        assert self.lines
        tree, header = self.lines.tree, self.lines.header
        self._listed = self._order
        if self._folded:
            folded = np.flatnonzero(np.isin(tree.key, np.fromiter(self._folded, np.int64)))
            self._listed = self._listed[~tree.under(folded)[self._listed]]
        cursor = self._line_of(node)
        self.top += cursor - self.cursor  # the cursor keeps its place on screen as lines appear above it
        self.show_rows(
            len(self._listed),
            self._draw,
            header=lambda width: [header(width)],
            footer=self._rule_and_scores,
            cursor=cursor,
        )
        self._follow_depth()

    def _follow_depth(self) -> None:
        if tree := self.shown_tree:
            depth, room = int(tree.depth[self.node]), self._most_levels(self.text_width)
            if not self._shift + bool(self._shift) <= depth < self._shift + room:
                self._shift = 0 if depth < room else depth - room // 2
                self.refresh()

    def _most_levels(self, width: int) -> int:
        return max(4, width // 6)

    def _rule_and_scores(self, width: int) -> list[Text]:
        assert self.shown_tree
        scores, nodes = (self._scores(width), MIN_LINES) if self.size.height >= MIN_SCORED else ((), 1)
        height = max(self.size.height - 1 - nodes - len(scores), 1)
        return [*rule_lines(self.shown_tree, self.node, width, height), *scores]

    def _draw(self, index: int, width: int) -> Text:
        assert self.lines
        tree, node = self.lines.tree, int(self._listed[index])
        split, lit = tree.attribute[node] >= 0, node in self._lit
        folded = bool(split) and int(tree.key[node]) in self._folded
        marker = "▸ " if folded else "▾ " if split else "─ " * bool(node)
        guides = self._guides(tree, node, self._most_levels(width))
        lead = line(guides, ("● ", style.KEY) if lit else (marker, style.MUTED))
        return self.lines.node_line(node, lead, width, folded, lit)

    def _guides(self, tree: Tree, node: int, most: int) -> Text:
        depth, marks, above = int(tree.depth[node]), "", node
        for level in range(depth, max(self._shift, depth - most), -1):
            parent = int(tree.parent[above])
            last = above == int(self._youngest[parent])
            marks, above = ("├╰" if level == depth else "│ ")[last] + marks, parent
        if depth > self._shift + most:
            marks = "›" + marks[1:]
        return line(("‹" if 0 < self._shift > depth else marks, style.MUTED))
