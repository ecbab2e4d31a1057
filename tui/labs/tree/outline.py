"""The tree pane: a line for each node that is not folded away."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from rich.text import Text
from textual.binding import Binding

from whyso.arrays import Floats, Ints
from whyso.trees.conditions import branch
from whyso.trees.tree import State, Tree
from whyso.tui.views import style
from whyso.tui.views.bars import bar, class_bar
from whyso.tui.views.layout import fit
from whyso.tui.views.safe import line
from whyso.tui.views.trees import label_style, shows_rates
from whyso.tui.widgets.pane import Lines, Pane

CUT_BACK = (State.PRUNED, State.MAX_LEAVES, State.COLLAPSED)
LEAF_MARKS = {State.OPEN: " ○", State.CUT_BY_HAND: " ✎", **dict.fromkeys(CUT_BACK, " ✂")}
SHOWN_WORDS, MEASURED_NODES = 3, 15
ROOMY = 50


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

    def __init__(self, ascii_only: bool) -> None:
        super().__init__("Tree", id="tree")
        self._ascii = ascii_only
        self.shown_tree: Tree | None = None
        self.arrivals: tuple[Ints, Floats] | None = None  # as `TestSet.arrivals` gives them
        self._lit: frozenset[int] = frozenset()
        self._folded: set[int] = set()
        self._listed: Ints = np.zeros(1, np.int64)
        self._shift = 0  # levels scrolled off to the left

    @property
    def node(self) -> int:
        return int(self._listed[self.cursor])

    def forget(self, message: str) -> None:
        self.shown_tree, self.arrivals, self._lit, self._shift = None, None, frozenset(), 0
        self._folded.clear()
        self._listed = np.zeros(1, np.int64)
        self.say(message)

    def show_tree(self, tree: Tree, footer: Lines) -> None:
        """The cursor stays on its node or, if that is gone, on the nearest one above it."""
        old, node = self.shown_tree, 0
        if old is not None and self.node:
            keys = old.key[old.path(self.node)]
            node = tree.find(int(keys[np.isin(keys, tree.key)][-1])) or 0
        if tree is not old:
            self.arrivals, self._lit = None, frozenset()
        self.shown_tree, self._footer = tree, footer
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
        tree = self.shown_tree
        assert tree
        self._listed = tree.preorder
        if self._folded:
            folded = np.flatnonzero(np.isin(tree.key, np.fromiter(self._folded, np.int64)))
            self._listed = self._listed[~tree.under(folded)[self._listed]]
        cursor = self._line_of(node)
        self.top += cursor - self.cursor  # the cursor keeps its place on screen as lines appear above it
        self.show_rows(len(self._listed), self._draw, footer=self._footer, cursor=cursor)
        self._follow_depth()

    def _follow_depth(self) -> None:
        if tree := self.shown_tree:
            depth, room = int(tree.depth[self.node]), self._most_levels(self.text_width)
            if not self._shift + bool(self._shift) <= depth < self._shift + room:
                self._shift = 0 if depth < room else depth - room // 2
                self.refresh()
            self.set_status(f"depth {depth:,}" * (depth >= room))

    def _most_levels(self, width: int) -> int:
        return max(4, width // 6)

    def _draw(self, index: int, width: int) -> Text:
        tree = self.shown_tree
        assert tree
        node = int(self._listed[index])
        figures = self._figures(tree, node, width)
        guides = self._guides(tree, node, self._most_levels(width))
        label = self._label(tree, node, width - figures.cell_len - guides.cell_len)
        return line(guides, label, figures)

    def _guides(self, tree: Tree, node: int, most: int) -> Text:
        depth, marks, above = int(tree.depth[node]), "", node
        for level in range(depth, max(self._shift, depth - most), -1):
            parent = int(tree.parent[above])
            last = above == tree.children(parent)[-1]
            marks, above = ("├╰" if level == depth else "│ ")[last] + marks, parent
        if depth > self._shift + most:
            marks = "›" + marks[1:]
        return line(("‹" if 0 < self._shift > depth else marks, style.MUTED))

    def _label(self, tree: Tree, node: int, width: int) -> Text:
        state = State(tree.state[node])
        if tree.attribute[node] >= 0:
            marker = "▸ " if int(tree.key[node]) in self._folded else "▾ "
            name, mark = (
                line((tree.column(node).name, style.STRONG)),
                "?" + " ✎" * (state == State.SPLIT_BY_HAND),
            )
        else:
            marker = "─ " * bool(node)
            name, mark = (
                line((tree.label(node), label_style(tree, node))),
                LEAF_MARKS.get(state, ""),
            )
        text = line(("● ", style.KEY) if node in self._lit else (marker, style.MUTED))
        room = width - text.cell_len - len(mark)
        if node:
            test = line(branch(tree, node).brief(SHOWN_WORDS), style=style.KEY if node in self._lit else "")
            arrow = ": " if self._ascii else " → "  # in ASCII an arrow would look like a test
            room -= len(arrow)
            test = fit(test, min(test.cell_len, max(room - name.cell_len, room * 3 // 5)))
            text, room = line(text, test, (arrow, style.MUTED)), room - test.cell_len
        return fit(line(text, fit(name, min(name.cell_len, room)), (mark, style.MUTED)), width)

    def _figures(self, tree: Tree, node: int, width: int) -> Text:
        digits, narrow = len(f"{tree.rows[0]:,.0f}"), width < ROOMY
        if self.arrivals:
            return self._arrived(tree, node, digits, *self.arrivals)
        rows = (
            f"{tree.rows[node]:,.{0 if narrow or tree.rows[node] % 1 == 0 or tree.rows[node] >= 100 else 1}f}"
        )
        if narrow and digits > 5:
            digits, rows = 4, _rounded(round(tree.rows[node]))
        text = line(fit(rows, max(digits, 4 * tree.shares_missing) + 1, ">"), " ")
        if tree.numeric:
            low, high, room = _means(tree)
            share = (tree.moments.mean[node] - low) / (high - low) if high > low else 1
            shown = tree.label(node) * bool(tree.attribute[node] >= 0)  # a leaf's is beside its test
            return line(
                text,
                fit(shown, room, ">") if not narrow else "",
                " " * (not narrow),
                bar(share, 4 if narrow else 10),
            )
        counts: Sequence[float] = tree.counts.at(node).tolist()
        if (positive := tree.positive) is not None and shows_rates(tree):
            rate = counts[positive] / tree.rows[node] if tree.rows[node] else None
            figure = "" if rate is None else f"{rate:.1%}"[1:] if 0 < rate < 0.0095 else f"{rate:.0%}"
            return line(
                text, fit(figure, 4, ">"), " ", bar(rate or 0, 3 if narrow else 10, style.series(positive))
            )
        text.append_text(fit(class_bar(counts, cells := 4 if narrow else 10), cells))
        room = len(":".join(f"{count:.0f}" for count in tree.counts.at(0).tolist()))
        if room <= (width - 20) // 4:
            text.append_text(fit((" " + ":".join(f"{count:.0f}" for count in counts), style.MUTED), room + 1))
        return text

    def _arrived(self, tree: Tree, node: int, digits: int, arrivals: Ints, errors: Floats) -> Text:
        arrived, wrong = int(arrivals[node]), errors[node]
        if tree.numeric:
            error = f"±{tree.moments.show((wrong / arrived) ** 0.5)}" if arrived else ""
            return line(fit(f"{arrived:,}", digits + 1, ">"), " ", fit(error, _means(tree)[2] + 1))
        mark = (f"✗ {wrong:,.0f}", style.BAD) if wrong else ("✓" * bool(arrived), style.GOOD)
        return line(fit(f"{arrived:,}", digits + 1, ">"), " ", fit(mark, digits + 2))


def longest_label(tree: Tree) -> int:
    """The length of a test and what follows it, among the first few nodes."""
    nodes = range(1, min(len(tree), MEASURED_NODES))
    names = (tree.column(node).name if tree.attribute[node] >= 0 else tree.label(node) for node in nodes)
    return max(
        (len(branch(tree, n).brief(SHOWN_WORDS) + name) for n, name in zip(nodes, names, strict=True)),
        default=0,
    )


@lru_cache(1)
def _means(tree: Tree) -> tuple[float, float, int]:
    """The lowest and the highest, and the room that any takes."""
    low, high = float(tree.moments.mean.min()), float(tree.moments.mean.max())
    ends = low, high, *(end + (high - low) / 7 for end in (low, high))  # the ends may be round numbers
    return low, high, max(len(tree.moments.show(each)) for each in ends)


def _rounded(rows: int) -> str:
    """In four characters."""
    return str(rows) if rows < 10_000 else f"{rows / 1e3:.0f}k" if rows < 999_500 else f"{rows / 1e6:.2g}M"
