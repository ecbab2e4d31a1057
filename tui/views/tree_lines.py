"""A node as one line of the tree: its test, its answer, and its figures under their headings."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rich.text import Text

from whyso.arrays import Floats, Ints
from whyso.tables.ordering import places
from whyso.trees.conditions import Condition, branch, path_to
from whyso.trees.params import AUTO_ROWS
from whyso.trees.tree import MISSING_KEY, State, Tree
from whyso.tui.views import style
from whyso.tui.views.bars import bar
from whyso.tui.views.layout import fit, spread, wrap
from whyso.tui.views.reasons import leaves_under
from whyso.tui.views.safe import line
from whyso.tui.views.trees import label_style

CUT_BACK = (State.PRUNED, State.MAX_LEAVES, State.COLLAPSED)
MARKS = {State.OPEN: "○", State.CUT_BY_HAND: "✎", State.SPLIT_BY_HAND: "✎", **dict.fromkeys(CUT_BACK, "✂")}
MEASURED_NODES, MEASURED_WORDS = 150, 2
COUNTED_CLASSES = 3
ANSWER = "  answer"
MIN_BAR, MAX_BAR = 3, 10
MAX_WORDS = 40  # more never fit a line

Arrivals = tuple[Ints, Floats]  # as `TestSet.arrivals` gives them


@dataclass(frozen=True, eq=False)
class TreeLines:
    tree: Tree
    target: str
    arrivals: Arrivals | None = None
    ascii_only: bool = False

    @cached_property
    def least_width(self) -> int:
        """What the first lines need, with no bars, so that no name in them is cut."""
        return self._label_width + sum(self._rooms)

    def header(self, width: int) -> Text:
        """What the figures are of, and their headings."""
        names = ["rows", *self._counted(width), self._measure]
        names = ["test", "RMSE" if self.tree.numeric else "wrong"] if self.arrivals else names
        headings = self._columns([line(name) for name in names], line(), width)
        answer = "" if self.tree.numeric else ANSWER.ljust(self._answer_width)
        if self._subjects[-1].cell_len + len(answer) + headings.cell_len < width:
            headings = line(answer, headings)
        room = width - headings.cell_len - 1
        subject = next((each for each in self._subjects if each.cell_len <= room), self._subjects[-1])
        return spread(subject, line(headings, style=style.HEADING), width)

    def node_line(self, node: int, lead: Text, width: int, folded: bool = False, lit: bool = False) -> Text:
        """After `lead`, which has the guides. Answers line up, unless a long test pushes one along."""
        figures, answer = self._figures(node, width), self._answer(node, folded)
        room = width - figures.cell_len - lead.cell_len
        test = (
            _fitted_test(branch(self.tree, node), max(room - answer.cell_len, room // 2))
            if node
            else line("all rows")
        )
        test = line(test, style=style.KEY if lit else "")
        column = min(max(self._answer_width, answer.cell_len), room - test.cell_len)
        return line(lead, fit(test, room - column), fit(answer, column), figures)

    def _answer(self, node: int, folded: bool) -> Text:
        """Of many classes, a branch names its commonest too, since its rate is that one's."""
        tree, arrow = self.tree, " : " if self.ascii_only else " → "  # in ASCII an arrow looks like a test
        mark = f" {MARKS.get(State(tree.state[node]), '')}".rstrip()
        if tree.attribute[node] < 0 and not tree.numeric:  # a mean has its column
            return line(
                (arrow, style.MUTED), (tree.label(node), label_style(tree, node)), (mark, style.MUTED)
            )
        if tree.state[node] == State.SPLIT_BY_HAND and not folded:
            return line((f"   {tree.column(node).name}?{mark}", style.MUTED))
        if folded:
            return line((f" {len(leaves_under(tree, node)):,} leaves{mark}", style.MUTED))
        return line((f"  ({tree.label(node)}){mark}" if self._of_answer else mark, style.MUTED))

    def _figures(self, node: int, width: int) -> Text:
        tree, rows = self.tree, self.tree.rows[node]
        if self.arrivals:
            arrived, wrong = int(self.arrivals[0][node]), self.arrivals[1][node]
            error = (f"✗ {wrong:,.0f}", style.BAD) if wrong else ("✓" * bool(arrived), style.GOOD)
            if tree.numeric:
                error = tree.moments.show((wrong / arrived) ** 0.5) if arrived else "", ""
            return self._columns([line(f"{arrived:,}"), line(error)], line(), width)
        cells = [line(_count(rows))]
        if tree.numeric:
            low, high = self._means
            share = (tree.moments.mean[node] - low) / (high - low) if high > low else 1
            mean = line((tree.label(node), style.KEY if tree.attribute[node] < 0 else ""))
            return self._columns([*cells, mean], bar(share, self._bar_width(width)), width)
        counts = tree.counts.at(node).tolist()
        cells += [line((_count(count), style.MUTED)) for count in counts if self._counted(width)]
        label = tree.predicted[node] if tree.positive is None else tree.positive
        rate = counts[label] / rows if rows else 0
        drawn = bar(rate, self._bar_width(width), style.series(label))
        return self._columns([*cells, line(_rate(rate) if rows else "")], drawn, width)

    def _columns(self, cells: list[Text], drawn: Text, width: int) -> Text:
        rooms = self._rooms
        if counted := self._counted(width):
            rooms = [rooms[0], *map(self._count_room, counted), rooms[1]]
        fitted = (fit(cell, room, ">") for cell, room in zip(cells, rooms, strict=True))
        return line(*fitted, fit(line(" ", drawn), 0 if self.arrivals else self._bar_width(width) + 1))

    def _counted(self, width: int) -> tuple[str, ...]:
        """The classes that get a column of counts: those of a table small enough to work by hand."""
        tree = self.tree
        if tree.numeric or self.arrivals or tree.rows[0] >= AUTO_ROWS or len(tree.classes) > COUNTED_CLASSES:
            return ()
        room = sum(map(self._count_room, tree.classes))
        return tree.classes if self.least_width + room <= width else ()

    def _count_room(self, label: str) -> int:
        return max(line(label).cell_len, 4 if self.tree.shares_missing else 2) + 1

    def _bar_width(self, width: int) -> int:
        """-1 for none, which takes its space away too."""
        counts = sum(map(self._count_room, self._counted(width)))
        spare = width - self.least_width - counts - 1
        return min(max(spare, MIN_BAR), MAX_BAR) if spare >= MIN_BAR or width > 60 else -1

    @property
    def _of_answer(self) -> bool:
        """Whether a node's rate is of its own answer."""
        return not self.tree.numeric and self.tree.positive is None

    @property
    def _measure(self) -> str:
        return "mean" if self.tree.numeric else "right" if self._of_answer else "rate"

    @cached_property
    def _subjects(self) -> list[Text]:
        """From the fullest to the shortest."""
        tree = self.tree
        if self.arrivals:
            return [line((text, style.MUTED)) for text in ("the test rows that arrive", "arrivals")]
        if tree.numeric or tree.positive is None:
            return [line((f"predicts {self.target}", style.MUTED)), line((self.target, style.MUTED))]
        label = tree.classes[tree.positive]
        name = self.target.removesuffix(label) if label[:1] in "<>=" else self.target
        name += " = " * (name == self.target)
        shown = label, style.series(tree.positive)
        return [line((start, style.MUTED), shown) for start in (f"rate of {name}", name)]

    @cached_property
    def _means(self) -> tuple[float, float]:
        return float(self.tree.moments.mean.min()), float(self.tree.moments.mean.max())

    @cached_property
    def _rooms(self) -> list[int]:
        """Of the rows and of the measure, each with a space before it."""
        tree = self.tree
        rows = max(len(f"{self.arrivals[0][0] if self.arrivals else tree.rows[0]:,.0f}"), 4) + 1
        if not tree.numeric:
            return [rows, rows + 2 if self.arrivals else max(len(self._measure), 4) + 1]
        low, high = self._means
        ends = low, high, *(end + (high - low) / 7 for end in (low, high))  # the ends may be round numbers
        return [rows, max(4, *(len(tree.moments.show(each)) for each in ends)) + 2]

    @cached_property
    def _measured(self) -> set[int]:
        """The top of the tree, and the lines that are listed first."""
        return {*range(min(len(self.tree), MEASURED_NODES)), *self.tree.preorder[:MEASURED_NODES].tolist()}

    @cached_property
    def _answer_width(self) -> int:
        widths = (self._answer(node, False).cell_len for node in self._measured)
        return max(*widths, len(ANSWER))

    @cached_property
    def _label_width(self) -> int:
        tree = self.tree
        return max(
            min(int(tree.depth[node]), 8)
            + line(
                "  ", _test(branch(tree, node), MEASURED_WORDS, terse=True) if node else "all rows"
            ).cell_len
            + self._answer(node, False).cell_len
            for node in self._measured
        )


def _fitted_test(condition: Condition, width: int) -> Text:
    """As many whole words of a group as fit."""
    for most in range(min(max(len(condition.codes), 1), MAX_WORDS), 0, -1):
        for terse in (False, True):
            if (text := _test(condition, most, terse)).cell_len <= width:
                return text
    more = f" +{len(condition.codes) - 1}" * (len(condition.codes) > 1)
    return line(fit(text, width - len(more)), (more, style.MUTED))


def rule_lines(tree: Tree, node: int, width: int, height: int) -> list[Text]:
    """Every test on the way to a node. Long groups are shortened only to keep within `height` lines."""
    tests, lines = path_to(tree, node).values(), []
    for most in (MAX_WORDS, 6, 3, 1):
        spelled = (_test(each, most) for each in tests)
        rule = line(("if ", style.MUTED), line((" and ", style.MUTED)).join(spelled))
        if tree.attribute[node] < 0:
            answer = tree.label(node), label_style(tree, node)
            rule = line(line(rule, (" then ", style.MUTED)) if node else ("always ", style.MUTED), answer)
        if len(lines := wrap(rule, width) if tests or tree.attribute[node] < 0 else []) <= height:
            return lines
    return [*lines[: height - 1], line(("… d shows the whole rule", style.MUTED))]


def reading_order(tree: Tree) -> Ints:
    """The nodes as they are listed: where each word has a branch, in the words' declared or natural order."""
    keys, starts = tree.routes
    asked, rank = tree.attribute[tree.parent], np.zeros(len(tree), np.int64)
    grouped = np.isin(tree.parent, tree.parent[np.diff(starts) > 1])
    for attribute in tree.used:
        if (place := places(tree.attributes[attribute])) is not None:
            branches = np.flatnonzero((asked == attribute) & ~grouped & (tree.depth > 0))
            codes = keys[starts[branches]]
            rank[branches] = np.where(
                codes == MISSING_KEY, max(place) + 1, np.array(place)[codes.clip(min=0)]
            )
    if not rank.any():
        return tree.preorder
    # As `Tree.position`, with siblings sorted by rank. They are neighbours, so each family keeps its slots.
    order = np.lexsort((rank, np.append(0, tree.first_child[tree.parent[1:]])))
    starts_at = np.cumsum(tree.span[order]) - tree.span[order]
    before, position = np.zeros_like(rank), np.zeros_like(rank)
    before[order] = starts_at
    for nodes in tree.levels[1:]:
        parents = tree.parent[nodes]
        position[nodes] = position[parents] + 1 + before[nodes] - starts_at[tree.first_child[parents]]
    return np.argsort(position)


def _test(condition: Condition, most: int, terse: bool = False) -> Text:
    """With at most `most` words. A terse one writes a missing value as `?`."""
    column, low, high = condition.column, condition.low, condition.high
    name, words, more = column.name, condition.words[:most], len(condition.codes) - most
    if not (words or condition.has_numbers):
        return line((name, style.STRONG), " is missing")
    text = line(f"{name} = {', '.join(words)}" if words else Condition(column, False, (), low, high).text)
    start = text.plain.index(" < ") + 3 if math.isfinite(low) and math.isfinite(high) else 0
    text.stylize(style.STRONG, start, start + len(name))
    rest = (
        f" +{more}{' more' * (not terse)}" * (more > 0)
        + (" or ?" if terse else " or missing") * condition.missing
    )
    return line(text, (rest, style.MUTED))


def _count(rows: float) -> str:
    """C4.5's may be fractions."""
    return f"{rows:,.{0 if rows % 1 == 0 or rows >= 99.95 else 1}f}"


def _rate(rate: float) -> str:
    """In four characters, and 0% or 100% only if it is."""
    if 0 < rate < 0.0095:
        return f"{rate:.1%}" if rate >= 0.0005 else "<.1%"
    return ">99%" if 0.995 <= rate < 1 - 1e-9 else f"{rate:.0%}"
