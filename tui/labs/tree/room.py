"""How the lab's panes share the screen. Every size includes the pane's border."""

from dataclasses import dataclass

FRAME = 4  # cells across a pane that hold no text: borders, padding and the scroll bar
ONE_FIGURE, TWO_FIGURES = 12, 17  # cells in a line of the gain table beside the attribute's name
MIN_SIDE, MAX_SIDE = 35, 46  # the width that the gain table and the working must have, and may insist on
MIN_WORKING = 37
WIDE, TALL = 110, 34
TREE_SHARES = {"tree": 0.64, "what if": 0.55, "working": 0.36}  # of the height, by what has the keys
BARS = 11
TREE_EXTRAS = 7  # lines of the tree's pane that are not nodes
MIN_SCORES = 5


@dataclass(frozen=True)
class Needs:
    """What the panes have to show."""

    tree_width: int
    tree_lines: int
    attributes: int
    longest_name: int
    ranks_by_gain: bool  # so that the gain table has no second figure

    @property
    def gain_width(self) -> int:
        figures = ONE_FIGURE if self.ranks_by_gain else TWO_FIGURES
        return min(max(self.longest_name + figures + FRAME, MIN_SIDE), MAX_SIDE)


@dataclass(frozen=True)
class Room:
    """The tree is beside the other panes or, where its names need the whole width, `stacked` above them."""

    stacked: bool
    tree: int  # its width beside them, and its height above them
    gains: int  # or what-if's form: its height above the working, and its width beside it
    scores: int  # the most lines that the scores' pane may take


def share_room(needs: Needs, width: int, height: int, focus: str) -> Room:
    """`focus` is one of `TREE_SHARES`."""
    wanted, whole = needs.tree_width + FRAME, needs.tree_lines + TREE_EXTRAS
    if wanted + needs.gain_width > width:
        most = round(height * TREE_SHARES[focus])
        scores = most - whole if height >= TALL and most - whole >= MIN_SCORES else 0
        gains = min(needs.gain_width, max(width - MIN_WORKING, width // 2)) if width < WIDE else width // 2
        gains = width * 3 // 5 if focus == "what if" else gains
        return Room(True, min(whole + scores, most), gains, scores)
    side = needs.gain_width if width < WIDE else min(MAX_SIDE, width - wanted)
    return Room(
        False,
        min(max(wanted + BARS, width * 11 // 20), width - side),
        min(needs.attributes + 3, height * 2 // 5 + 1),
        max(height - whole, MIN_SCORES) * (height >= TALL),
    )
