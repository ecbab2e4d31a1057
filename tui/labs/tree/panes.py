"""The lab's panes: which of them are in view, and how large."""

from collections.abc import Callable

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from whyso.trees.params import TreeParams
from whyso.tui.lab import Lab
from whyso.tui.labs.tree.explain import ExplainPanes
from whyso.tui.labs.tree.outline import Outline
from whyso.tui.labs.tree.room import BORDERS, FRAME, Focus, Needs, Room, share_room
from whyso.tui.labs.tree.what_if import WhatIf
from whyso.tui.views.layout import hints
from whyso.tui.widgets.pane import Pane


class TreePanes:
    """The tree and its scores stand beside or above the explanation, whose place what-if can take."""

    def __init__(self, lab: Lab, score_lines: Callable[[int, int], list[Text]]) -> None:
        """`score_lines` is called with the width and the height that the scores may have."""
        self.outline, self.scores = Outline(), Pane("Scores", cursor=False, id="scores")
        self.explain, self.what_if = ExplainPanes(lab), WhatIf(lab, self.outline)
        self.scores.can_focus = self.scores.display = self.what_if.display = False
        self.scores.set_status(hints(("v", "scores")))
        self.zoomed = False
        self.params = TreeParams()  # of the tree in view, which decide the gain table's columns
        self._lab, self._score_lines = lab, score_lines
        self._left = Vertical(self.outline, self.scores, id="left")
        self._widest = 0  # of this table's trees, so that the panes stay put while one is cut or grown

    def compose(self) -> ComposeResult:
        yield from (self._left, self.explain, self.what_if)

    def clear(self) -> None:
        self.outline.forget()
        self.explain.clear()
        self._widest = 0
        self.close_what_if()
        self.arrange()

    def open_what_if(self) -> None:
        self.what_if.display, self.zoomed = True, False
        self.outline.show_scores(False)
        self.arrange()
        self._lab.screen.set_focus(self.what_if.form)

    def close_what_if(self) -> None:
        if self.what_if.display:
            self._lab.cancel("what if")
            self.what_if.display = False
            self.outline.light(None)
            self.outline.show_scores(True)
            self.arrange()
            self._lab.screen.set_focus(self.outline)

    def toggle_zoom(self) -> None:
        self.zoomed = not self.zoomed
        self._lab.screen.set_focus(self.outline)
        self.arrange()

    def arrange(self) -> None:
        """A pane with nothing to show gives up its room."""
        lines, left = self.outline.lines, self._left.styles
        self.explain.display = bool(lines) and not (self.zoomed or self.what_if.display)
        if lines is None or self.zoomed:
            left.width = left.height = "1fr"
            self.scores.display = False
            return
        self._widest = max(self._widest, lines.wanted_width)
        width, height = self._lab.size
        room = share_room(Needs.of(lines.tree, self.params, self._widest), width, height, self._focus)
        self._lab.set_class(room.stacked, "stacked")
        left.width, left.height = ("1fr", room.tree) if room.stacked else (room.tree, "1fr")
        for pane in (self.explain.gains, self.explain.cuts, self.what_if.form):
            if room.stacked:
                pane.styles.width, pane.styles.height = room.gains, "1fr"
            else:
                pane.styles.width = "1fr"
                pane.styles.height = "1fr" if pane is self.explain.cuts else room.gains
        self._arrange_scores(room)

    def _arrange_scores(self, room: Room) -> None:
        width, most = self._lab.size.width if room.stacked else room.tree, room.scores - BORDERS
        lines = self._score_lines(width - FRAME, most) if room.scores else []
        self.scores.display = bool(lines)
        if lines:
            self.scores.styles.height = len(lines) + BORDERS
            self.scores.show(lambda width: self._score_lines(width, most))

    @property
    def _focus(self) -> Focus:
        if self.what_if.display:
            return "what if"
        return "working" if self.explain.has_focus_within else "tree"
