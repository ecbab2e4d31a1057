"""Growing, splitting and cutting the tree at the cursor."""

from collections.abc import Callable

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.trees.gains import GainTable
from whyso.trees.growth import ManualSplit
from whyso.trees.tree import State
from whyso.tui.jobs import UNTIL_DONE
from whyso.tui.labs.tree.panes import TreePanes
from whyso.tui.tree_editing_lab import TreeEditingLab
from whyso.tui.views.gains import gain_text
from whyso.tui.widgets.dialogs import Choice, Chooser
from whyso.workspace.edits import Cut, NodePath, Reopen, Split, Step, next_level, path_of


class TreeEditor:
    def __init__(self, lab: TreeEditingLab, panes: TreePanes) -> None:
        self._lab, self._panes = lab, panes

    def step(self, whole_level: bool) -> None:
        """Grow the open leaf under the cursor, or else the next one. A finished tree starts again."""
        lab = self._lab
        lab.trees.stop()
        tree, node = lab.history.tree, self._panes.outline.node
        if len(tree.open) and whole_level:
            lab.trees.edit(Step())
        elif len(tree.open):
            node = node if tree.state[node] == State.OPEN else next_level(tree)[0]
            lab.workspace.wanted_node = int(tree.key[node])
            lab.trees.edit(Step(path_of(tree, node)))
        elif lab.history.as_fitted:
            lab.trees.edit(Reopen())
            lab.notify("Back at the root: space grows a node, n a level, g all.")
        else:
            lab.notify("Every leaf is grown. g prunes it, if the preset prunes; r regrows a branch.")

    def grow(self) -> None:
        trees, history = self._lab.trees, self._lab.history
        if trees.busy:
            trees.stop()
        elif history.unfinished or history.as_fitted:
            trees.grow(afresh=history.as_fitted)
        else:
            self._lab.notify("Every leaf is grown. r regrows a branch.")

    def regrow(self) -> None:
        self._lab.trees.grow(self._path, afresh=True)

    def cut(self) -> None:
        tree, node = self._lab.history.tree, self._panes.outline.node
        if tree.attribute[node] < 0 and tree.state[node] != State.OPEN:
            self._lab.notify("This is a leaf already.", severity="warning")
        else:
            self._lab.trees.edit(Cut(self._path))

    def split(self) -> None:
        """On what the gain table's cursor points at, if that has the focus. Otherwise it asks."""

        def use(table: GainTable | None) -> None:
            if table is None or not any(gain.varies for gain in table.gains):
                raise UserError(
                    "there is nothing to split here: the rows agree on the target, or no attribute varies"
                )
            if pointed_at := self._panes.explain.manual_split:
                self._split(pointed_at)
            else:
                self._ask_for_split(table)

        self._with_gains(use)

    def take_other_side(self) -> None:
        def use(table: GainTable | None) -> None:
            attribute = int(self._lab.history.tree.attribute[self._panes.outline.node])
            if other := table and table.next_in_tie(attribute):
                self._split(ManualSplit(other.attribute, other.threshold))
            else:
                self._lab.notify("The split here ties with no other.", severity="warning")

        self._with_gains(use)

    def _with_gains(self, use: Callable[[GainTable | None], object]) -> None:
        """In a burst of keys, the cursor may have moved on before its gain table is ready."""
        history, explain = self._lab.history, self._panes.explain
        self._panes.close_what_if()
        explain.follow(history.experiment, history.tree, self._panes.outline.node)
        explain.when_ready(lambda: use(explain.table))

    def _ask_for_split(self, table: GainTable) -> None:
        def list_splits(progress: Progress) -> list[Choice[ManualSplit]]:
            return [
                Choice(ManualSplit(gain.attribute, gain.threshold), gain.test, gain_text(table, gain))
                for gain in table.gains
                if gain.varies
            ]

        def ask(choices: list[Choice[ManualSplit]]) -> None:
            self._lab.ask(Chooser("Split here on", choices), self._split)

        self._lab.run("splits", list_splits, ask, holds_keys=UNTIL_DONE)

    def _split(self, manual: ManualSplit) -> None:
        attribute = self._lab.history.tree.attributes[manual.attribute].name
        self._lab.trees.edit(Split(self._path, attribute, manual.threshold))
        self._lab.screen.set_focus(self._panes.outline)

    @property
    def _path(self) -> NodePath:
        return path_of(self._lab.history.tree, self._panes.outline.node)
