"""How the lab's panes share the screen. Every size includes the pane's border."""

from dataclasses import dataclass

from whyso.trees.params import TreeParams
from whyso.trees.tree import Tree
from whyso.tui.labs.tree.outline import MIN_LINES
from whyso.tui.views.safe import line

FRAME = 4  # cells across a pane that hold no text: borders, padding and the scroll bar
MIN_SIDE, MAX_SIDE = 35, 46  # the width that the gain table and the working must have, and may insist on
MIN_WORKING = 37
WIDE, TALL = 110, 34
TREE_SHARES = {"tree": 0.64, "what if": 0.55, "working": 0.36}  # of the height, by what has the keys
BARS = 11
TREE_EXTRAS = 7  # lines of the tree's pane that are not nodes
MIN_SCORES = 5
MEASURED = 50  # attributes, and words of each


@dataclass(frozen=True)
class Needs:
    """What the panes have to show."""

    tree_width: int
    tree_lines: int
    attributes: int
    gain_width: int
    form_width: int  # of what-if

    @classmethod
    def of(cls, tree: Tree, params: TreeParams, tree_width: int) -> "Needs":
        columns = tree.attributes[:MEASURED]
        name = max((line(each.name).cell_len for each in columns), default=0)
        value = max((line(word).cell_len for each in columns for word in each.values[:MEASURED]), default=0)
        two_figures = params.algorithm.mdl or params.criterion == "ratio"
        figures = (17 if two_figures else 12) + 3 * tree.numeric  # with the marks before and after them
        gains = min(max(name + figures + FRAME, MIN_SIDE), MAX_SIDE)
        return cls(
            tree_width, len(tree), len(tree.attributes), gains, max(name + 2 + value + FRAME, MIN_SIDE)
        )


@dataclass(frozen=True)
class Room:
    """The tree is beside the other panes or, where its names need the whole width, `stacked` above them."""

    stacked: bool
    tree: int  # its width beside them, and its height above them
    gains: int  # or what-if's form: its height above the working, and its width beside it
    scores: int  # the most lines that the scores' pane may take


def share_room(needs: Needs, width: int, height: int, focus: str) -> Room:
    """`focus` is one of `TREE_SHARES`."""
    wanted, whole = needs.tree_width + FRAME, max(needs.tree_lines, MIN_LINES) + TREE_EXTRAS
    if wanted + needs.gain_width > width:
        most = round(height * TREE_SHARES[focus])
        scores = most - whole if height >= TALL and most - whole >= MIN_SCORES else 0
        gains = min(needs.gain_width, max(width - MIN_WORKING, width // 2)) if width < WIDE else width // 2
        gains = min(needs.form_width, width * 3 // 5) if focus == "what if" else gains
        return Room(True, min(whole + scores, most), gains, scores)
    side = needs.gain_width if width < WIDE else min(MAX_SIDE, width - wanted)
    return Room(
        False,
        min(max(wanted + BARS, width * 11 // 20), width - side),
        min(needs.attributes + 3, height * 2 // 5 + 1),
        max(height - whole, MIN_SCORES) * (height >= TALL),
    )
