"""A picture of a tree, as SVG. Each node is a card with its test, its rows, its rate and a bar."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from unicodedata import east_asian_width

import numpy as np

from whyso.arrays import Floats
from whyso.trees.conditions import Condition, branches, describe, paths
from whyso.trees.stats import show_rows
from whyso.trees.tree import State, Tree

# Okabe and Ito's colours, which colour-blind readers can tell apart. Further classes share the grey.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
GREY, INK, DIM = "#b8bec6", "#1c2128", "#57606a"
CARD_CHARACTERS, MIN_CARD_WIDTH, MIN_WIDTH, LINE, PADDING, BAR = 24, 96, 390, 15, 7, 7
MARGIN, SIBLING_GAP, LEVEL_GAP = 14, 9, 22
NARROW, WIDE = " .,:;'!|()·ijlftr", "MWmw%@"
MAX_TEST_LINES = 8
MAX_LEAVES = 100  # in a report or a notebook
MAX_LEAVES_ACROSS = 5  # a larger tree grows to the right, so that its leaves run down the page
MAX_LEAVES_CENTRED = 20  # in a larger tree a parent is level with its first child, so the root is in view


@dataclass(frozen=True)
class Card:
    test: list[str]
    figures: list[str]
    answer: list[str]  # of a leaf

    @property
    def width(self) -> int:
        longest = max(map(text_width, (*self.test, *self.figures)))
        bold = max(map(text_width, self.answer), default=0) * 1.12
        return max(round(max(longest, bold)) + 2 * PADDING, MIN_CARD_WIDTH)

    @property
    def height(self) -> int:
        return 2 * PADDING + LINE * (len(self.test) + len(self.figures) + len(self.answer)) + BAR + 3


def svg_lines(tree: Tree, target: str) -> Iterator[str]:
    """It stands alone: no script, no style sheet and no font to fetch."""
    tests = {0: ["all rows"]} | {node: _test(condition) for node, condition in branches(tree)}
    cards = [
        Card(tests[node], _figures(tree, node), _answer(tree, node) if tree.attribute[node] < 0 else [])
        for node in range(len(tree))
    ]
    heights, downwards = np.array([card.height for card in cards]), tree.leaves <= MAX_LEAVES_ACROSS
    widths = np.array([card.width for card in cards])
    for nodes in () if downwards else tree.levels:  # a column's cards line up
        widths[nodes] = widths[nodes].max()
    x, y = _corners(tree, widths, heights, downwards)
    colours = _class_colours(tree)
    width = max((x + widths).max(), MIN_WIDTH) + 2 * MARGIN
    heading, top = _heading(tree, target, colours, width)
    x, y = x + MARGIN, y + top
    height = (y + heights).max() + MARGIN

    yield from svg_start(width, height)
    yield from heading
    for child, parent in enumerate(tree.parent[1:].tolist(), 1):
        if downwards:
            route = f"M{x[parent] + widths[parent] / 2:g} {y[parent] + heights[parent]:g}"
            route += f"V{y[child] - LEVEL_GAP / 2:g}H{x[child] + widths[child] / 2:g}V{y[child]:g}"
        else:
            route = f"M{x[parent] + widths[parent]:g} {y[parent] + heights[parent] / 2:g}"
            route += f"H{x[child] - LEVEL_GAP / 2:g}V{y[child] + heights[child] / 2:g}H{x[child]:g}"
        yield f'<path d="{route}" fill="none" stroke="{DIM}"/>'
    for node, path in paths(tree):
        yield f'<g transform="translate({x[node]:g} {y[node]:g})"><title>{_safe(describe(path))}</title>'
        yield from _card(cards[node], int(widths[node]), _bar_parts(tree, node, colours))
        yield "</g>"
    yield "</svg>"


def top_of(tree: Tree) -> Tree:
    """The tree or, if it is too large to take in, as many of its first levels as are not."""
    if tree.leaves <= MAX_LEAVES:
        return tree
    ended = np.bincount(tree.depth[tree.attribute < 0], minlength=tree.height + 1)
    leaves = np.bincount(tree.depth) + ended.cumsum() - ended  # if it were cut at each depth
    depth = max(np.count_nonzero(leaves <= MAX_LEAVES) - 1, 1)
    splits = np.flatnonzero((tree.depth == depth) & (tree.attribute >= 0))
    return tree.cut(splits, State.OPEN) if len(splits) else tree


def svg_start(width: float, height: float) -> Iterator[str]:
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    yield '<rect width="100%" height="100%" fill="white"/>'


def svg_text(x: float, y: float, text: str, attributes: str = "") -> str:
    return (
        f'<text x="{round(x, 1):g}" y="{round(y, 1):g}"{attributes and " " + attributes}>{_safe(text)}</text>'
    )


def _corners(tree: Tree, widths: Floats, heights: Floats, downwards: bool) -> tuple[Floats, Floats]:
    """Each branch has a band of its own, and a parent sits midway between its outer children."""
    breadth, length = (widths, heights) if downwards else (heights, widths)
    band, filled = breadth + float(SIBLING_GAP), np.zeros(len(tree))
    for nodes, parents, eldest in tree.upwards():
        filled[parents] = np.add.reduceat(band[nodes], eldest)
        band[parents] = np.maximum(band[parents], filled[parents])
    start = np.zeros(len(tree))
    splits = np.flatnonzero(tree.attribute >= 0).tolist()
    for node in splits:
        children = tree.children(node)
        start[children] = (
            start[node] + (band[node] - filled[node]) / 2 + band[children].cumsum() - band[children]
        )
    across = start.copy()
    for node in reversed(splits):
        outer = [tree.children(node)[0], tree.children(node)[-1 if tree.leaves <= MAX_LEAVES_CENTRED else 0]]
        middle = (across[outer] + breadth[outer] / 2).mean()
        room = band[node] - SIBLING_GAP - breadth[node]
        across[node] = np.clip(middle - breadth[node] / 2, start[node], start[node] + room)
    steps = np.array([length[nodes].max() + LEVEL_GAP for nodes in tree.levels])
    along = (steps.cumsum() - steps)[tree.depth]
    return (across, along) if downwards else (along, across)


def _test(condition: Condition) -> list[str]:
    """The attribute and what is asked of it, on one line if they fit."""
    asked = condition.brief()
    sign = "is" if asked.startswith(("<", ">", "=")) else "="
    asked = asked.replace("<=", "≤") if condition.has_numbers else f"{sign} {asked}"
    return _wrapped(f"{condition.column.name} {asked}", MAX_TEST_LINES)


def _figures(tree: Tree, node: int) -> list[str]:
    rows = tree.rows[node].item()
    size = f"{show_rows(rows)} {'row' if rows == 1 else 'rows'}"
    if not rows:
        return [size]
    if tree.numeric:
        return _beside(size, f"mean {tree.label(node)}")
    label = int(tree.predicted[node]) if tree.positive is None else tree.positive
    name = tree.classes[label]
    name = name if name[:1].isalpha() else f"are {name}"  # "38% 1" reads as one number
    return _beside(size, f"{tree.counts.at(node)[label] / rows:.0%} {name}")


def _beside(first: str, second: str) -> list[str]:
    both = _wrapped(f"{first} · {second}")
    return both if len(both) == 1 else [first, *_wrapped(second)]


def _answer(tree: Tree, node: int) -> list[str]:
    return _wrapped(f"predicts {tree.label(node)}" + " so far" * int(tree.state[node] == State.OPEN))


def _class_colours(tree: Tree) -> dict[int, str]:
    """For the positive class and then the commonest."""
    if tree.numeric:
        return {}
    counts = tree.counts.at(0)
    ranked = sorted(np.flatnonzero(counts).tolist(), key=lambda each: (each != tree.positive, -counts[each]))
    return dict(zip(ranked, COLOURS, strict=False))


def _bar_parts(tree: Tree, node: int, colours: dict[int, str]) -> list[tuple[float, str]]:
    """Shares of the bar with their colours: the classes, or where the mean lies among all nodes' means."""
    if tree.numeric:
        means = tree.moments.mean
        return [(float((means[node] - means.min()) / (np.ptp(means) or 1)), COLOURS[0])]
    shares = tree.counts.at(node) / (tree.rows[node] or 1)
    return [(float(shares[label]), colour) for label, colour in colours.items() if shares[label]]


def _card(card: Card, width: int, parts: list[tuple[float, str]]) -> Iterator[str]:
    fill, stroke = ("#f3f6fa", INK) if card.answer else ("white", GREY)
    yield f'<rect width="{width}" height="{card.height}" rx="5" fill="{fill}" stroke="{stroke}"/>'
    styled = [(text, "") for text in card.test] + [(text, f'fill="{DIM}"') for text in card.figures]
    styled += [(text, 'font-weight="bold"') for text in card.answer]
    for number, (text, style) in enumerate(styled, 1):
        yield svg_text(PADDING, PADDING + number * LINE - 4, text, style)
    left, top, whole = float(PADDING), card.height - PADDING - BAR, width - 2 * PADDING
    yield f'<rect x="{left:g}" y="{top}" width="{whole}" height="{BAR}" fill="{GREY}"/>'
    for share, colour in parts:
        yield f'<rect x="{left:.1f}" y="{top}" width="{share * whole:.1f}" height="{BAR}" fill="{colour}"/>'
        left += share * whole


def _heading(tree: Tree, target: str, colours: dict[int, str], width: float) -> tuple[list[str], int]:
    """The title and the legend, and how much height they take."""
    if tree.numeric:
        low, high = (tree.moments.show(each) for each in (tree.moments.mean.min(), tree.moments.mean.max()))
        legend = [(f"mean, from {low} to {high}", COLOURS[0])]
    else:
        legend = [(_wrapped(tree.classes[label], 1)[0], colour) for label, colour in colours.items()]
        if np.count_nonzero(tree.counts.at(0)) > len(colours):
            legend.append(("other classes", GREY))
    title = f"{_wrapped(target, 1)[0]} · {tree.leaves:,} {'leaf' if tree.leaves == 1 else 'leaves'}"
    x, y = MARGIN, MARGIN + 2 * LINE + 4
    lines = [svg_text(x, MARGIN + 12, title, 'font-size="15" font-weight="bold"')]
    for text, colour in legend:
        room = 28 + text_width(text)
        if x > MARGIN and x + room > width:
            x, y = MARGIN, y + LINE
        lines.append(f'<rect x="{x}" y="{y - 10}" width="11" height="11" fill="{colour}"/>')
        lines.append(svg_text(x + 15, y, text))
        x += room
    return lines, y + LINE


def _wrapped(text: str, most: int = 2) -> list[str]:
    """To a card's width. What is left out is still in the card's tooltip."""
    characters = CARD_CHARACTERS * len(text) // max(_columns(text), 1)
    lines = textwrap.wrap(text, characters) or [""]
    return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1][: characters - 1] + "…"]


def text_width(text: str) -> int:
    """In pixels, for the broadest of the usual sans-serif fonts, since the reader's is not known."""
    usual = sum(
        4.6 if char in NARROW else 11.6 if char in WIDE else 8.6 if char.isupper() else 7.4 for char in text
    )
    return round(usual + 5 * (_columns(text) - len(text)))


def _columns(text: str) -> int:
    return sum(2 if east_asian_width(char) in "WF" else 1 for char in text)


def _safe(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return escape("".join(char if char.isprintable() else " " for char in text))
