"""How the lab's panes share the screen. Every size includes the pane's border."""

from dataclasses import dataclass

FRAME = 4  # cells across a pane that hold no text: borders, padding and the scroll bar
GAIN_FIGURES = 16  # cells in a line of the gain table beside the attribute's name
MIN_SIDE, MAX_SIDE = 34, 46  # the width that the gain table and the working must have, and may insist on
MIN_WORKING = 37
WIDE, TALL = 110, 34
STRIP = 8  # the height of a pane that is glanced at while another has the keys
TREE_EXTRAS = 7  # lines of the tree's pane that are not nodes
MIN_SCORES = 5


@dataclass(frozen=True)
class Needs:
    """What the panes have to show."""

    tree_width: int
    tree_lines: int
    attributes: int
    longest_name: int

    @property
    def gain_width(self) -> int:
        return min(max(self.longest_name + GAIN_FIGURES + FRAME, MIN_SIDE), MAX_SIDE)


@dataclass(frozen=True)
class Room:
    """The tree is beside the other panes or, where its names need the whole width, `stacked` above them."""

    stacked: bool
    tree: int  # its width beside them, and its height above them
    gains: int  # its height above the working, and its width beside it
    scores: int  # the most lines that the scores' pane may take


def share_room(needs: Needs, width: int, height: int, in_tree: bool) -> Room:
    """`in_tree` says that the tree has the keys."""
    wanted, whole = needs.tree_width + FRAME, needs.tree_lines + TREE_EXTRAS
    if width < WIDE and wanted + needs.gain_width > width:
        tree = (
            min(whole, max(height - STRIP, height * 3 // 5)) if in_tree else min(whole, height * 2 // 5 + 1)
        )
        return Room(True, tree, min(needs.gain_width, max(width - MIN_WORKING, width // 2)), 0)
    side = needs.gain_width if width < WIDE else MAX_SIDE
    return Room(
        False,
        min(max(wanted + 7 * (width >= WIDE), width * 11 // 20), width - side),
        min(needs.attributes + 3, height * 2 // 5 + 1),
        max(height - whole, MIN_SCORES) * (height >= TALL),
    )
